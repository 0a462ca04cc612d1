//! The scene of a field: its picture, turned the right way up and given axes.

use series::{Error, Picture, PictureRequest, Result};
use widgets::{Axis, Chart, Grid, Heatmap, Label, Plot, Sample, State};

use super::{Cut, Field, ReadBudget, Reader, Scene, Section};
use crate::text;

/// Enough for every digit of a single-precision number to matter.
const DIGITS: usize = 7;

pub fn scene(reader: &Reader, field: &Field, cut: &Cut, effort: ReadBudget<'_>) -> Result<Scene> {
    let section = cut.section(field);
    if field.shape.contains(&0) || section.selection.cells() == 0 {
        return Err(Error::Request(format!("{} has no cells here", field.path)));
    }
    let [across, up] = effort.size;
    let size = match section.shown[..] {
        [a, b] if a < b => [across, up],
        [_, _] => [up, across],
        _ => [1, 4 * across],
    };
    let preview = |picture: &Picture| {
        effort.publish.into_iter().for_each(|publish| publish(stage(field, &section, picture)))
    };
    let request = PictureRequest {
        selection: &section.selection,
        size,
        budget: effort.budget,
        progress: effort.progress,
        preview: &preview,
    };
    Ok(stage(field, &section, &field.picture(reader, request)?))
}

fn stage(field: &Field, section: &Section, picture: &Picture) -> Scene {
    let lacking = if picture.share() < 1.0 { State::Unread } else { State::Unwritten };
    let sample = |row, column| {
        picture.bin(row, column).map_or(Sample::without_value(lacking), |bin| Sample {
            min: bin.min,
            max: bin.max,
            state: if bin.not_finite { State::NotFinite } else { State::Finite },
        })
    };
    let ([rows, columns], value) = (picture.size(), field.label.clone());
    let plot = match section.shown[..] {
        [across, up] => {
            let grid = if across < up {
                Grid::from_fn(rows, columns, sample)
            } else {
                Grid::from_fn(columns, rows, |x, y| sample(y, x))
            };
            Plot::Heatmap(Heatmap::new(
                section.axis(field, across),
                section.axis(field, up),
                value,
                grid,
            ))
        }
        _ => {
            let x = section
                .shown
                .first()
                .map_or_else(|| Axis::counting("index", 0, 0), |&axis| section.axis(field, axis));
            Plot::Chart(Chart::even(x, value, (0..columns).map(|column| sample(0, column))))
        }
    };
    Scene {
        title: field.path.clone(),
        place: section.place(field),
        plot,
        facts: facts(field, section, picture),
        share: picture.share(),
    }
}

fn facts(field: &Field, section: &Section, picture: &Picture) -> Vec<String> {
    let mut facts = Vec::new();
    if let Some((min, max)) = picture.range() {
        let counts = !field.dtype.is_float() && !field.dtype.is_complex() && field.factor == 1.0;
        let [min, max] =
            [min, max].map(|value| widgets::number(value, if counts { 15 } else { DIGITS }));
        facts.push(format!("min {min}  max {max} {}", field.label.unit).trim_end().into());
    }
    let odd =
        [(picture.nan, "NaN"), (picture.inf, "Inf")].into_iter().filter(|&(count, _)| count > 0);
    facts.extend(odd.map(|(count, what)| format!("× {} {what}", text::count(count))));
    if picture.unwritten > 0 {
        facts.push(format!(
            "╱ {} unwritten",
            text::percent(picture.unwritten as f64 / section.selection.cells() as f64)
        ));
    }
    facts
}

impl Section {
    /// Where the hidden axes are cut: `y = 0 m`.
    pub fn place(&self, field: &Field) -> String {
        let hidden = (0..field.shape.len()).filter(|axis| !self.shown.contains(axis));
        let angle = field
            .reading
            .theta
            .map(|theta| format!("θ = {}°", widgets::number(theta.to_degrees(), 4)));
        let block = field.reading.block.map(|number| format!("block {number}"));
        text::join(
            block
                .into_iter()
                .chain(angle)
                .chain(hidden.map(|axis| field.place(axis, self.cursor[axis]))),
            ", ",
        )
    }

    /// A shown axis from edge to edge. Uneven cells are drawn evenly, so they go by index.
    pub fn axis(&self, field: &Field, axis: usize) -> Axis {
        let (own, span) = (&field.axes[axis], self.selection.spans[axis]);
        let (first, last) = (span.start, span.at(span.count.saturating_sub(1)));
        let uneven = |edges: &[f64]| {
            edges.windows(2).any(|cell| ((cell[1] - cell[0]) / own.step - 1.0).abs() > 1e-3)
        };
        if own.edges.as_deref().is_some_and(uneven) {
            return Axis::counting(format!("{} bin", own.label), first, last);
        }
        // A plane through a mesh that starts off the axis has a hole in the middle.
        let astray = |index: u64| {
            (own.coordinate(index) - own.start - index as f64 * own.step).abs() > own.step.abs()
        };
        if own.samples.as_deref().is_some_and(|samples| astray(samples.len() as u64 / 2)) {
            return Axis::counting(format!("{} row", own.label), first, last);
        }
        let half = own.step * span.step as f64 / 2.0;
        let label = Label::new(own.label.as_str(), own.unit.as_deref().unwrap_or_default());
        Axis {
            counts: field.is_indexed(axis),
            ..Axis::new(label, own.coordinate(first) - half, own.coordinate(last) + half)
        }
    }
}
