//! One line or plane of one field: read, turned the right way up and given axes.

use series::{Error, Picture, PictureRequest, Quantity, Result, Scope};
use store::{Selection, Span};
use widgets::{Axis, Chart, Grid, Heatmap, Plot, Sample, State};

use super::section::Section;
use super::values::Field;
use crate::view::reader::Reader;
use crate::view::scene::ReadBudget;

/// A plot of cells, and what it does not show of them.
pub(super) struct Slice {
    pub plot: Plot,
    pub nan: u64,
    pub inf: u64,
    /// The share of the cells that is known never to have been written.
    pub unwritten: f64,
    /// The share of the cells that has been read.
    pub share: f64,
    /// What was assumed of the operands.
    pub notes: Vec<String>,
    /// What the values went without, such as the gaps in a reduction.
    pub omissions: Vec<String>,
}

/// Where the values of slices come from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub reader: &'a Reader,
    /// The run whose values are taken off.
    pub less: Option<&'a Reader>,
    pub budget: ReadBudget<'a>,
}

impl Source<'_> {
    /// `preview` is shown unfinished slices.
    pub fn slice(
        &self,
        field: &Field,
        section: &Section,
        preview: Option<&dyn Fn(Slice)>,
    ) -> Result<Slice> {
        if field.shape.contains(&0) || section.selection.cells() == 0 {
            return Err(Error::Request(format!("{} has no cells here", field.path)));
        }
        let scope = field.narrow(self.reader.scope());
        let quantity = on_section(field, section, &scope)?;
        let twin = self.less.map(|other| twin_of(field, other)).transpose()?;
        let other =
            twin.as_ref().zip(self.less).map(|(twin, other)| (twin, twin.narrow(other.scope())));
        let less = other
            .as_ref()
            .map(|(twin, scope)| Ok::<_, Error>((scope, on_section(twin, section, scope)?)));
        let less = less.transpose()?;

        let spans = section.selection.spans.iter().copied().enumerate();
        let spans = spans.filter(|&(axis, _)| section.point(axis).is_none());
        let [across, up] = self.budget.size;
        let request = PictureRequest {
            selection: &spans.map(|(_, span): (usize, Span)| span).collect::<Selection>(),
            less: less.as_ref().map(|(scope, quantity)| (*scope, quantity)),
            size: match section.shown[..] {
                [a, b] if a < b => [across, up],
                [_, _] => [up, across],
                _ => [1, 4 * across],
            },
            budget: self.budget.budget,
            progress: self.budget.progress,
            preview: &|picture| {
                preview.into_iter().for_each(|show| show(Slice::of(field, section, picture)))
            },
        };
        let notes = scope.notes();
        let picture = Picture::of(&scope, &quantity, request)?;
        let omissions = scope.notes().into_iter().filter(|note| !notes.contains(note)).collect();
        Ok(Slice { notes, omissions, ..Slice::of(field, section, &picture) })
    }
}

/// The real values of a field, without the axes along which they are interpolated.
fn on_section(field: &Field, section: &Section, scope: &Scope<'_>) -> Result<Quantity> {
    let points = section.between.iter().rev();
    let values =
        points.fold(field.bind(scope)?, |values, &(axis, point)| values.interpolated(axis, point));
    Ok(values.part(field.reading.part))
}

/// The same field in another run, which must have it on the same grid and in the same unit.
pub(super) fn twin_of(field: &Field, other: &Reader) -> Result<Field> {
    let twin = Field::within(&other.iteration, &field.path, field.reading, &field.place)?;
    let alike = |((own, its), &extent): ((&series::Axis, &series::Axis), &u64)| {
        let is_near =
            |index| (own.coordinate(index) - its.coordinate(index)).abs() <= 1e-3 * own.step.abs();
        own.label == its.label && is_near(0) && is_near(extent - 1)
    };
    let grid = |field: &Field| {
        let side = |(axis, extent): (&series::Axis, _)| {
            format!("{} {extent} × {:.4e} from {:.4e}", axis.label, axis.step, axis.start)
        };
        crate::text::join(field.axes.iter().zip(&field.shape).map(side), ", ")
    };
    let name = &field.label.name;
    if twin.shape != field.shape || !field.axes.iter().zip(&twin.axes).zip(&field.shape).all(alike)
    {
        let (own, its) = (grid(field), grid(&twin));
        return Err(Error::Request(format!(
            "the runs have {name} on different grids: ({own}) and ({its})"
        )));
    }
    if twin.label.unit != field.label.unit {
        let (own, its) = (&field.label.unit, &twin.label.unit);
        return Err(Error::Request(format!(
            "the runs have {name} in different units: '{own}' and '{its}'"
        )));
    }
    Ok(twin)
}

impl Slice {
    fn of(field: &Field, section: &Section, picture: &Picture) -> Self {
        let lacking = if picture.share() < 1.0 { State::Unread } else { State::Unwritten };
        let sample = |row, column| {
            picture.bin(row, column).map_or(Sample::without_value(lacking), |bin| Sample {
                min: bin.min,
                max: bin.max,
                state: if bin.not_finite { State::NotFinite } else { State::Finite },
            })
        };
        let ([rows, columns], value) = (picture.size(), field.label.clone());
        let axis = |axis| section.axis(field, axis);
        let plot = match section.shown[..] {
            [across, up] => {
                let grid = match across < up {
                    true => Grid::from_fn(rows, columns, sample),
                    false => Grid::from_fn(columns, rows, |x, y| sample(y, x)),
                };
                Plot::Heatmap(Heatmap::new(axis(across), axis(up), value, grid))
            }
            _ => {
                let x = section
                    .shown
                    .first()
                    .copied()
                    .map_or_else(|| Axis::counting("index", 0, 0), axis);
                Plot::Chart(Chart::even(x, value, (0..columns).map(|column| sample(0, column))))
            }
        };
        Self {
            plot,
            nan: picture.nan,
            inf: picture.inf,
            unwritten: picture.unwritten as f64 / section.selection.cells() as f64,
            share: picture.share(),
            notes: Vec::new(),
            omissions: Vec::new(),
        }
    }
}
