//! Curves in braille dots, and bars in eighths of a cell.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Color,
    symbols::Marker,
    widgets::{
        Widget,
        canvas::{self, Canvas},
    },
};

use super::frame::Frame;
use super::legend;
use super::pen::{Pen, lacking};
use crate::{Chart, Depth, Sample, Scale, State, Theme};

const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// Points that are at least so far apart get a dot each.
const CELLS_FOR_A_DOT: usize = 4;

pub(super) fn draw(pen: &Pen, chart: &Chart, frame: &Frame, buffer: &mut Buffer) {
    let (canvas, theme, y) = (frame.canvas, pen.theme, &chart.y(pen.look));
    if y.scale != Scale::Log && y.start < 0.0 && y.end > 0.0 {
        let zero = "·".repeat(canvas.width.into());
        buffer.set_string(canvas.x, frame.row(y.fraction(0.0)), zero, theme.border);
    }
    if let Some([x, _]) = pen.cursor {
        for row in canvas.top()..canvas.bottom() {
            let cell = &mut buffer[(frame.column(x), row)];
            cell.set_char('┊').set_fg(theme.accent);
        }
    }
    let colors: Vec<_> = match chart.curves.len() <= theme.curves.len() {
        true => theme.curves.into(),
        false => chart.inks().map(|ink| theme.depth.rgb(ink)).collect(),
    };
    let (width, per_cell) = (usize::from(canvas.width), if chart.bars { 1 } else { 2 });
    for (number, (curve, &color)) in chart.curves.iter().zip(&colors).enumerate() {
        let columns = chart.columns(curve, y, per_cell * width);
        if chart.bars {
            draw_bars(&columns, color, canvas, buffer);
        } else {
            draw_curve(&columns, color, theme, canvas, buffer);
            if curve.points.len() * CELLS_FOR_A_DOT <= width {
                draw_dots(&columns, color, canvas, buffer);
            }
        }
        for (x, [below, above]) in (canvas.x..).zip(chart.saturated(curve, y, width)) {
            let ends = [(below, '▼', canvas.bottom() - 1), (above, '▲', canvas.top())];
            for (_, arrow, row) in ends.into_iter().filter(|end| end.0) {
                buffer[(x, row)].set_char(arrow).set_fg(theme.warning);
            }
        }
        mark_gaps(columns.chunks(per_cell), theme, canvas, buffer);
        let last = columns.iter().rposition(|sample| sample.span().is_some());
        if let Some(last) = last.filter(|_| theme.depth == Depth::Plain && !curve.name.is_empty()) {
            let place = (canvas.x + (last / per_cell) as u16, frame.row(columns[last].max));
            buffer[place].set_char(legend::letter(number));
        }
    }
    let names = chart.curves.iter().map(|curve| curve.name.as_str());
    legend::draw(names.zip(colors), theme, frame.legend(), buffer);
}

fn draw_bars(columns: &[Sample], color: Color, canvas: Rect, buffer: &mut Buffer) {
    for (x, sample) in (canvas.x..).zip(columns) {
        // Rounded up, so that one particle in a million still shows.
        let mut left = (sample.max * f64::from(canvas.height) * 8.0).ceil() as usize;
        for y in (canvas.top()..canvas.bottom()).rev() {
            if left > 0 {
                buffer[(x, y)].set_char(EIGHTHS[left.min(8)]).set_fg(color);
            }
            left = left.saturating_sub(8);
        }
    }
}

fn draw_curve(columns: &[Sample], color: Color, theme: &Theme, canvas: Rect, buffer: &mut Buffer) {
    let strokes = Chart::strokes(columns);
    Canvas::default()
        .marker(Marker::Braille)
        .background_color(theme.background)
        .x_bounds([0.0, (columns.len() - 1) as f64])
        .y_bounds([0.0, 1.0])
        .paint(|context| {
            for &[(x1, y1), (x2, y2)] in &strokes {
                context.draw(&canvas::Line::new(x1 as f64, y1, x2 as f64, y2, color));
            }
        })
        .render(canvas, buffer);
}

fn draw_dots(columns: &[Sample], color: Color, canvas: Rect, buffer: &mut Buffer) {
    for (column, sample) in columns.iter().enumerate().filter(|(_, sample)| sample.span().is_some())
    {
        // The cell in which the braille of the curve lies, which has four dots up.
        let dot = ((1.0 - sample.max) * (4.0 * f64::from(canvas.height) - 1.0)).round();
        let place = (canvas.x + (column / 2) as u16, canvas.y + (dot / 4.0) as u16);
        buffer[place].set_char('•').set_fg(color);
    }
}

/// Says along the top edge where numbers are lacking.
fn mark_gaps<'a>(
    cells: impl Iterator<Item = &'a [Sample]>,
    theme: &Theme,
    canvas: Rect,
    buffer: &mut Buffer,
) {
    for (x, samples) in (canvas.x..).zip(cells) {
        let state = samples.iter().map(|sample| sample.state).max();
        let (state, color) = match state {
            Some(state @ State::NotFinite) => (state, theme.not_finite),
            Some(state @ (State::Unread | State::Unwritten)) => (state, theme.border),
            _ => continue,
        };
        buffer[(x, canvas.y)].set_char(lacking(state)).set_fg(color);
    }
}
