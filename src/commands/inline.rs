//! A plot as lines of text, for commands that leave it in the terminal's scrollback.

use std::io::{self, Write};

use crossterm::style::{Colors, ResetColor, SetColors};
use ratatui::backend::IntoCrossterm;
use ratatui::{buffer::Buffer, layout::Rect, style::Color, widgets::Widget};
use unicode_width::UnicodeWidthStr;
use widgets::{Look, Plot, PlotView, Theme, escape};

use crate::appearance::{Appearance, Graphics};
use crate::output::Output;
use crate::view::{Scene, Style};

/// Lines that are left to the text around the plot, and to the prompt.
const SPARE_LINES: u16 = 8;

/// Prints a scene: what it is of and when, its plot, and its facts.
pub fn print_scene(
    scene: &Scene,
    moment: &str,
    style: &Style,
    appearance: &Appearance,
    out: &mut Output,
) -> anyhow::Result<()> {
    let look = style.look_of(scene.plot.value())?;
    let heading = [&scene.title, moment, &scene.place].into_iter().filter(|part| !part.is_empty());
    writeln!(out, "{}", escape(&crate::text::join(heading, ", ")))?;
    print(&scene.plot, &look, appearance, out)?;
    Ok(scene.facts.iter().try_for_each(|fact| writeln!(out, "{}", escape(fact)))?)
}

/// Prints a plot as wide as the terminal, within reason.
pub fn print(
    plot: &Plot,
    look: &Look,
    appearance: &Appearance,
    out: &mut Output,
) -> anyhow::Result<()> {
    let theme: Theme = appearance.theme(out.is_terminal())?;
    let (columns, rows) =
        out.is_terminal().then(crossterm::terminal::size).and_then(Result::ok).unwrap_or((80, 28));
    let tallest = if matches!(plot, Plot::Heatmap(_)) { 32 } else { 20 };
    let mut buffer = Buffer::empty(Rect::new(
        0,
        0,
        columns.clamp(20, 140),
        rows.saturating_sub(SPARE_LINES).clamp(8, tallest),
    ));
    PlotView::new(plot, look, &theme).render(buffer.area, &mut buffer);
    if appearance.graphics() == Some(Graphics::Ascii) {
        widgets::to_ascii(&mut buffer);
    }
    Ok(buffer.area.rows().try_for_each(|row| write_row(&buffer, row, out))?)
}

fn write_row(buffer: &Buffer, row: Rect, out: &mut impl Write) -> io::Result<()> {
    const PLAIN: (Color, Color) = (Color::Reset, Color::Reset);
    let (mut line, mut colors) = (Vec::new(), PLAIN);
    let mut cells = row.positions().map(|place| &buffer[place]);
    while let Some(cell) = cells.next() {
        if colors != (cell.fg, cell.bg) {
            colors = (cell.fg, cell.bg);
            crossterm::queue!(
                line,
                SetColors(Colors::new(cell.fg.into_crossterm(), cell.bg.into_crossterm()))
            )?;
        }
        line.extend(cell.symbol().bytes());
        if cell.symbol().width() > 1 {
            cells.next();
        }
    }
    if colors != PLAIN {
        crossterm::queue!(line, ResetColor)?;
    }
    out.write_all(&[line.trim_ascii_end(), b"\n"].concat())
}
