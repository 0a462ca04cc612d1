//! A heatmap in half blocks: each cell shows two values, both in their exact colours.

use ratatui::{
    buffer::{Buffer, Cell},
    layout::Rect,
    style::{Color, Modifier, Style},
    widgets::{Block, Widget},
};

use super::{Frame, PlotView};
use crate::{Depth, Heatmap, Shade, Shader, State, Theme, colormap::pick};

const RAMP: &[u8] = b".,:-=+*#%@";
/// Round letters below zero, and sharp signs above.
const DIVERGING_RAMP: &[u8] = b"@Oo-.:+*#";

pub(super) fn draw(
    view: &PlotView,
    heatmap: &Heatmap,
    shader: &Shader,
    frame: &Frame,
    buffer: &mut Buffer,
) {
    let (canvas, theme) = (frame.canvas, view.theme);
    if canvas.is_empty() {
        return;
    }
    let halves = if theme.depth == Depth::Plain { 1 } else { 2 };
    let rows = halves * usize::from(canvas.height);
    let grid = heatmap.grid().resized(canvas.width.into(), rows);
    let top_half = |y: u16| halves * usize::from(canvas.bottom() - y) - 1;
    for place in canvas.positions() {
        let shade = |row| shader.shade(grid.get(usize::from(place.x - canvas.x), row));
        let row = top_half(place.y);
        let shades = [shade(row), shade(row + 1 - halves)];
        paint(&mut buffer[place], shades, shader, theme);
    }
    for place in frame.bar.positions() {
        let shade = |row| Shade::Level((row as f64 + 0.5) / rows as f64);
        let row = top_half(place.y);
        let shades = [shade(row), shade(row + 1 - halves)];
        paint(&mut buffer[place], shades, shader, theme);
    }

    let marker = Style::new().fg(theme.selected_text).bg(theme.selection);
    if let Some([[left, right], [bottom, top]]) = view.outline {
        let (x, y) = (frame.column(left), frame.row(top - 1e-9));
        let width = frame.column(right - 1e-9).saturating_sub(x) + 1;
        let height = frame.row(bottom).saturating_sub(y) + 1;
        let outline = Block::bordered().border_style(marker);
        outline.render(Rect::new(x, y, width, height), buffer);
    }
    if let Some([x, y]) = view.cursor {
        let style = marker.add_modifier(Modifier::REVERSED | Modifier::BOLD);
        let place = (frame.column(x), frame.row(y));
        buffer[place].set_char('┼').set_style(style);
    }
}

fn paint(cell: &mut Cell, shades: [Shade; 2], shader: &Shader, theme: &Theme) {
    use Shade::{Lacking, Level};
    let color = |level| shader.colormap.color(level, theme.depth);
    match shades {
        [Lacking(State::NotFinite), _] | [_, Lacking(State::NotFinite)] => {
            let ink = theme.depth.fit(Color::Indexed(16));
            cell.set_char('×').set_fg(ink).set_bg(theme.not_finite)
        }
        [Level(level), _] if theme.depth == Depth::Plain => {
            let ramp = if shader.diverging { DIVERGING_RAMP } else { RAMP };
            cell.set_char(pick(ramp, level).into())
        }
        [Level(top), Level(bottom)] => cell.set_char('▀').set_fg(color(top)).set_bg(color(bottom)),
        [Level(top), _] => cell.set_char('▀').set_fg(color(top)),
        [_, Level(bottom)] => cell.set_char('▄').set_fg(color(bottom)),
        [Lacking(top), Lacking(bottom)] => {
            cell.set_char(super::lacking(top.max(bottom))).set_fg(theme.border)
        }
    };
}
