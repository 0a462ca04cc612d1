//! What can be plotted over time, and measuring it in one iteration.

use series::{Column, Detail, Item, Iteration, Result, Role, Stats, Table};
use store::{Progress, Selection};

use crate::browser::context::Context;

/// The numbers of an attribute that are offered.
const NUMBERS: usize = 8;

/// What one pass over an iteration finds. All its columns are kept, so choosing another is free.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The extremes and NaNs of the arrays at and below a path, with modes summed at an angle.
    Arrays(String, Option<f64>),
    /// The numeric attributes of an item and of what it belongs to.
    Attributes(String),
}

/// Some columns of a source, under the name that the user chooses them by.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub name: String,
    pub source: Source,
    pub columns: Vec<String>,
}

impl Measure {
    /// Those that suit the selection, the usual one first.
    pub fn offered(context: &Context) -> Vec<Self> {
        let Some((reader, item)) = context.item() else { return Vec::new() };
        let arrays = Source::Arrays(
            item.path.clone(),
            context.field().and_then(|field| field.reading.theta),
        );
        let mut measures = Vec::new();
        if reader.iteration.record_of(item).is_some() || item.component.is_some() {
            let columns = vec!["min".into(), "max".into()];
            measures.push(Self { name: "extremes".into(), source: arrays.clone(), columns });
        }
        let attributes = attributes(&reader.iteration, item).into_iter();
        measures.extend(
            attributes.map(|own| Self::column(own.name, Source::Attributes(item.path.clone()))),
        );
        measures.insert(measures.len().min(1), Self::column("NaN count".into(), arrays));
        measures
    }

    fn column(name: String, source: Source) -> Self {
        Self { columns: vec![name.clone()], name, source }
    }
}

impl Source {
    pub fn detail(&self) -> Detail {
        Detail { attributes: matches!(self, Self::Attributes(_)), ..Detail::PHYSICS }
    }

    /// About how many bytes [`Source::measure`] reads.
    pub fn cost(&self, iteration: &Iteration) -> u64 {
        let Self::Arrays(path, _) = self else { return 0 };
        let components = arrays(iteration, path).flat_map(|item| &item.component);
        let stored = components.filter(|component| component.constant.is_none());
        stored.map(series::Component::logical_bytes).fold(0, u64::saturating_add)
    }

    /// One row, and whether a NaN or an infinity was met.
    pub fn measure(&self, iteration: Iteration, progress: &Progress) -> Result<(Table, bool)> {
        match self {
            Self::Arrays(path, theta) => extremes(
                &theta.map(|theta| iteration.at_angle(theta)).unwrap_or(iteration),
                path,
                progress,
            ),
            Self::Attributes(path) => {
                Ok((Table::new(attributes(&iteration, iteration.find(path)?)), false))
            }
        }
    }
}

/// The item at `path` and all below it that hold numbers.
fn arrays<'a>(iteration: &'a Iteration, path: &str) -> impl Iterator<Item = &'a Item> {
    let top = iteration.items.iter().find(|item| item.path == path).into_iter();
    let items = top.flat_map(|top| [top].into_iter().chain(iteration.below(top)));
    items.filter(|item| item.component.as_ref().is_some_and(|own| own.dtype.is_numeric()))
}

fn extremes(iteration: &Iteration, path: &str, progress: &Progress) -> Result<(Table, bool)> {
    let (mut ends, mut nan, mut inf, mut unit) = (Vec::new(), 0, 0, None);
    for item in arrays(iteration, path) {
        let component = iteration.component(item)?;
        let datasets = match component.shape {
            Some(_) => vec![iteration.dataset(item)?],
            None => iteration.blocks(item)?,
        };
        let wholes: Vec<_> =
            datasets.iter().map(|dataset| Selection::all(dataset.shape())).collect();
        let stats = Stats::of_parts(datasets.iter().zip(&wholes), progress)?;
        let range = stats.clone().scaled(component.scale.factor()).range;
        ends.extend(range.into_iter().flat_map(<[_; 2]>::from).map(|end| end.to_f64()));
        (nan, inf, unit) = (nan + stats.nan, inf + stats.inf, component.scale.unit.as_deref());
    }
    let columns = vec![
        Column::floats("min", unit, [ends.iter().copied().reduce(f64::min)]),
        Column::floats("max", unit, [ends.iter().copied().reduce(f64::max)]),
        Column::counts("NaN count", arrays(iteration, path).next().map(|_| Some(nan))),
    ];
    Ok((Table::new(columns), nan + inf > 0))
}

fn attributes(iteration: &Iteration, item: &Item) -> Vec<Column> {
    let species = iteration.ancestry(item).find(|item| item.role == Role::Species);
    let count = species
        .map(|species| Column::counts("macroparticles", [iteration.particle_count(species)]));
    let mut columns: Vec<_> = count.into_iter().collect();
    for (name, value) in iteration.ancestry(item).flat_map(|item| item.attributes.iter()) {
        for (index, number) in value.numbers().iter().take(NUMBERS).enumerate() {
            let name = if index == 0 { name.into() } else { format!("{name}[{index}]") };
            columns.push(Column::floats(name, None, [Some(number.to_f64())]));
        }
    }
    columns
}
