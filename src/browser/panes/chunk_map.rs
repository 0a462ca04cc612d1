//! The map of an array's chunks.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use store::{Piece, Region};
use widgets::{Axis, Grid, Heatmap, Label, Look, Plot, PlotView, Sample, State, Theme};

use crate::view::{Field, Section};

pub fn bytes(piece: &Piece) -> u64 {
    piece.extent().map_or(0, |extent| extent.length)
}

/// The chunks in a plane through the chosen one, coloured by their size, with gaps between them.
pub fn draw(
    pieces: &[Piece],
    chosen: usize,
    field: &Field,
    section: &Section,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    let size = PlotView::resolution(area, true);
    let fractions = |region: &Region| {
        [0, 1].map(|side| {
            section.shown.get(side).map_or([0.0, 1.0], |&axis| {
                [region.range(axis).start, region.range(axis).end]
                    .map(|index| (index as f64 / field.shape[axis] as f64).min(1.0))
            })
        })
    };
    let in_plane = |piece: &&Piece| {
        piece.region.cells() > 0
            && (0..field.shape.len()).all(|axis| {
                section.shown.contains(&axis)
                    || piece.region.range(axis).contains(&section.cursor[axis])
            })
    };
    let mut samples = vec![Sample::without_value(State::Unwritten); size[0] * size[1]];
    for piece in pieces.iter().filter(in_plane) {
        let [columns, rows] = [0, 1].map(|side| {
            let [start, end] = fractions(&piece.region)[side]
                .map(|fraction| (fraction * size[side] as f64).round() as usize);
            start.min(size[side].saturating_sub(1))..end.max(start + 1).min(size[side])
        });
        let is_gap =
            |at: usize, all: &std::ops::Range<usize>| all.len() > 2 && at == all.start && at > 0;
        for (column, row) in
            rows.clone().flat_map(|row| columns.clone().map(move |column| (column, row)))
        {
            samples[row * size[0] + column] = if is_gap(column, &columns) || is_gap(row, &rows) {
                Sample::default()
            } else {
                Sample::of(bytes(piece) as f64)
            };
        }
    }
    let axis = |side: usize| {
        section.shown.get(side).map_or(Axis::new(Label::default(), f64::NAN, f64::NAN), |&axis| {
            section.axis(field, axis)
        })
    };
    let grid = Grid::from_fn(size[0], size[1], |column, row| samples[row * size[0] + column]);
    let plot = Plot::Heatmap(Heatmap::new(axis(0), axis(1), Label::new("stored", "B"), grid));
    let look = Look {
        lock: Some(
            plot.limits(&Look { clip: Some(0.0), ..Look::default() })
                .union(widgets::Limits::between(0.0, 0.0)),
        ),
        colormap: Some(widgets::Colormap::Cividis),
        ..Look::default()
    };
    PlotView::new(&plot, &look, theme)
        .outline(pieces.get(chosen).map(|piece| fractions(&piece.region)))
        .render(area, buffer);
}
