//! A heatmap in half blocks: each cell shows two values, both in their exact colours.

use ratatui::{
    buffer::{Buffer, Cell},
    style::{Color, Modifier},
};

use super::frame::Frame;
use super::pen::{Pen, lacking};
use super::{legend, outline};
use crate::{Depth, Heatmap, Shade, Shader, State, Theme, colormap::pick};

const RAMP: &[u8] = b".,:-=+*#%@";
/// Round letters below zero, and sharp signs above.
const DIVERGING_RAMP: &[u8] = b"@Oo-.:+*#";

pub(super) fn draw(pen: &Pen, heatmap: &Heatmap, frame: &Frame, buffer: &mut Buffer) {
    let (canvas, theme) = (frame.canvas, pen.theme);
    let shader = &heatmap.shader(pen.look, theme);
    let halves = if theme.depth == Depth::Plain { 1 } else { 2 };
    let (columns, rows) = (usize::from(canvas.width), halves * usize::from(canvas.height));
    let shades = heatmap.shades(shader, [columns, rows]);
    let rows_at = |y: u16| {
        let top = halves * usize::from(canvas.bottom() - y) - 1;
        [top, top + 1 - halves]
    };
    for place in canvas.positions() {
        let shade = |row| shades[row * columns + usize::from(place.x - canvas.x)];
        paint(&mut buffer[place], rows_at(place.y).map(shade), shader, theme);
    }
    for place in frame.bar.positions() {
        let shade = |row| Shade::Level((row as f64 + 0.5) / rows as f64);
        paint(&mut buffer[place], rows_at(place.y).map(shade), shader, theme);
    }
    let ends = [frame.bar.rows().next_back(), frame.bar.rows().next()];
    for ((row, saturated), (arrow, level)) in
        ends.into_iter().zip(shader.saturated).zip([('▼', 0.0), ('▲', 1.0)])
    {
        for place in row.filter(|_| saturated).into_iter().flat_map(|row| row.positions()) {
            let color = theme.depth.fit(shader.color(level, theme.depth));
            buffer[place].set_char(arrow).set_fg(theme.muted).set_bg(color);
        }
    }

    outline::draw(&heatmap.outlines, theme.text.into(), frame, buffer);
    let layers = heatmap.layers.iter().map(|layer| (&*layer.name, theme.depth.rgb(layer.ink)));
    legend::draw(layers, theme, frame.legend(), buffer);
    if let Some([x, y]) = pen.cursor {
        let style = pen.marker().add_modifier(Modifier::REVERSED | Modifier::BOLD);
        let place = (frame.column(x), frame.row(y));
        buffer[place].set_char('┼').set_style(style);
    }
}

fn paint(cell: &mut Cell, shades: [Shade; 2], shader: &Shader, theme: &Theme) {
    use Shade::{Lacking, Level, Tinted};
    let color = |shade| match shade {
        Level(level) => shader.color(level, theme.depth),
        Tinted(rgb, _) => theme.depth.rgb(rgb),
        Lacking(_) => theme.background,
    };
    match shades {
        [Lacking(State::NotFinite), _] | [_, Lacking(State::NotFinite)] => {
            let ink = theme.depth.fit(Color::Indexed(16));
            cell.set_char('×').set_fg(ink).set_bg(theme.not_finite)
        }
        [Lacking(top), Lacking(bottom)] => {
            cell.set_char(lacking(top.max(bottom))).set_fg(theme.border)
        }
        [Level(level), _] if theme.depth == Depth::Plain => {
            let ramp = if shader.diverging { DIVERGING_RAMP } else { RAMP };
            cell.set_char(pick(ramp, shader.along_map(level)).into())
        }
        [Tinted(_, layer), _] if theme.depth == Depth::Plain => {
            cell.set_char(layer.map_or('\'', legend::letter))
        }
        [top, Lacking(_)] => cell.set_char('▀').set_fg(color(top)),
        [Lacking(_), bottom] => cell.set_char('▄').set_fg(color(bottom)),
        [top, bottom] => cell.set_char('▀').set_fg(color(top)).set_bg(color(bottom)),
    };
}
