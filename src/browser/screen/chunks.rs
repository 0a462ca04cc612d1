//! How an array is cut into chunks or blocks: their list, their map, and the one under the cursor.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::widgets::Widget;
use store::{Piece, Region};
use widgets::{Axis, Grid, Heatmap, Label, Look, Plot, PlotView, Sample, State, Theme};

use super::{list, message, pane};
use crate::browser::jobs::{Row, Tone};
use crate::browser::state::Session;
use crate::text;
use crate::view::{Field, Section};

pub fn draw(session: &mut Session, field: &Field, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let Some(layout) = session.slots.chunks.output().cloned() else {
        return message(&pane::state(&session.slots.chunks), theme, area, buffer);
    };
    let pieces = &layout.pieces[..];
    if pieces.is_empty() {
        return message(
            &Row::new("nothing of it was ever written", Tone::Warning),
            theme,
            area,
            buffer,
        );
    }
    let listed = (pieces.len().min((area.height / 3).into())) as u16;
    let heights = [
        Constraint::Length(1),
        Constraint::Length(listed),
        Constraint::Fill(1),
        Constraint::Length(1),
    ];
    let [summary, rows, plots, facts] = Layout::vertical(heights).areas(area);
    let stored = pieces.iter().map(bytes).fold(0, u64::saturating_add);
    format!("{}, {} stored", text::counted(pieces.len() as u64, "chunk"), text::bytes(stored))
        .fg(theme.muted)
        .render(summary, buffer);
    list::rows(
        session,
        pieces.len(),
        |number| describe(number, pieces, &field.shape),
        theme,
        rows,
        buffer,
    );

    let section = session.chunk_section(field).filter(|section| !section.shown.is_empty());
    let shares = [Constraint::Fill(section.is_some().into()), Constraint::Fill(1)];
    let [left, right] = if plots.width >= 64 {
        Layout::horizontal(shares).spacing(2)
    } else {
        Layout::vertical(shares)
    }
    .areas(plots);
    if let Some(section) = section {
        map(pieces, session.row, field, &section, theme, left, buffer);
    }
    let slot = &session.slots.scene;
    pane::scene_or_state(session.scene(), slot, theme, right, buffer, |scene, buffer| {
        PlotView::new(&scene.plot, session.look(), theme).draw(right, buffer)
    });
    if let Some(scene) = slot.output() {
        let mut parts = super::facts::of_scene(scene, slot.busy(), theme);
        parts.push(text::escape(&scene.place).fg(theme.accent));
        super::facts::flowed(parts, facts, buffer);
    }
}

fn bytes(piece: &Piece) -> u64 {
    piece.extent().map_or(0, |extent| extent.length)
}

fn describe(number: usize, pieces: &[Piece], shape: &[u64]) -> Row {
    let Piece { region, writer, range, .. } = &pieces[number];
    let ranges = (0..region.rank()).map(|axis| {
        let digits = shape.get(axis).map_or(0, |extent| extent.to_string().len());
        format!("{:>digits$}:{:<digits$}", region.range(axis).start, region.range(axis).end)
    });
    let size = pieces[number].extent().map(|extent| format!("{:>7}", text::bytes(extent.length)));
    let hint = range
        .map(|ends| <[_; 2]>::from(ends).map(text::number::exact))
        .map(|[min, max]| format!("stored range {min} to {max}"));
    let parts = [
        Some(format!("[{}]", text::join(ranges, ", "))),
        size,
        writer.map(|writer| format!("writer {writer}")),
        hint,
    ];
    Row::new(
        &format!(
            "{number:>0$}  {1}",
            pieces.len().to_string().len(),
            text::join(parts.into_iter().flatten(), "  ")
        ),
        Tone::Plain,
    )
}

/// The chunks in a plane through the chosen one, coloured by their size, with gaps between them.
fn map(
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
