//! What can be plotted over time, and measuring it in one iteration.

use series::{
    BeamRequest, Column, Detail, Filter, Item, Iteration, Place, Result, Role, Scope, Series,
    Stats, Table, Time, Trend,
};
use store::Progress;
use widgets::{Chart, Plot};

use crate::view::{ReadBudget, Reader, Reading, Subject};

/// The numbers of an attribute that are offered.
const NUMBERS: usize = 8;
/// How finely the lines of a waterfall are kept.
const LINE_SIZE: [usize; 2] = [128, 1];

/// What one pass over an iteration finds. All its columns are kept, so choosing another is free.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The extremes and NaNs of an expression.
    Extremes(String, Reading, Filter),
    /// An expression that reduces to a number.
    Number(String, Filter),
    Beam(BeamRequest),
    /// The laser in a mesh.
    Laser(String),
    /// A line of a waterfall.
    Line(Box<Subject>),
    /// The numeric attributes of an item and of what it belongs to.
    Attributes(String),
}

/// What a source has given in one iteration.
#[derive(Default)]
pub struct Point {
    pub time: Option<Time>,
    /// One row, or none if the iteration lacks what is measured.
    pub table: Table,
    pub line: Option<Chart>,
    /// Which part of the mesh was measured, if not all.
    pub place: Option<String>,
    /// Whether a NaN or an infinity was met.
    pub not_finite: bool,
}

impl Source {
    /// The least that must be read of each iteration.
    pub fn detail(&self, series: &Series) -> Detail {
        match self {
            Self::Extremes(text, _, filter) | Self::Number(text, filter) => {
                trend_of(text, filter).detail(series)
            }
            Self::Attributes(_) => Detail { attributes: true, ..Detail::PHYSICS },
            Self::Beam(_) | Self::Laser(_) | Self::Line(_) => Detail::PHYSICS,
        }
    }

    /// About how many bytes [`Source::measure`] reads.
    pub fn cost(&self, iteration: &Iteration) -> u64 {
        let items: Vec<&Item> = match self {
            Self::Extremes(text, ..) | Self::Number(text, _) => {
                let ids = Scope::new(iteration).bind(text).map(|quantity| quantity.items());
                ids.into_iter().flatten().map(|id| &iteration.items[id]).collect()
            }
            Self::Beam(BeamRequest { species: path, .. }) | Self::Laser(path) => {
                let top = iteration.find(path).into_iter();
                top.flat_map(|top| iteration.below(top).iter().chain([top])).collect()
            }
            Self::Line(_) | Self::Attributes(_) => Vec::new(),
        };
        let stored =
            items.iter().flat_map(|item| &item.component).filter(|own| own.constant.is_none());
        stored.map(series::Component::logical_bytes).fold(0, u64::saturating_add)
    }

    pub fn measure(&self, iteration: Iteration, progress: &Progress) -> Result<Point> {
        let empty = Point { time: iteration.time, ..Point::default() };
        match self.read(iteration, progress) {
            Err(error) if error.is_absent() => Ok(empty),
            outcome => Ok(Point { time: empty.time, ..outcome? }),
        }
    }

    fn read(&self, iteration: Iteration, progress: &Progress) -> Result<Point> {
        let table = match self {
            Self::Extremes(text, reading, filter) => {
                let place = Place { theta: reading.theta, ..Place::default() };
                return extremes(
                    &Scope::new(&iteration).at(&place).filter(filter),
                    text,
                    *reading,
                    progress,
                );
            }
            Self::Number(text, filter) => {
                trend_of(text, filter).measure(&iteration, progress, |_, _| {})?
            }
            Self::Line(subject) => {
                let scene = subject
                    .scene(&Reader::new(iteration), ReadBudget::whole(LINE_SIZE, progress))?;
                let place =
                    (!scene.place.is_empty()).then(|| format!("the line at {}", scene.place));
                let line = if let Plot::Chart(chart) = scene.plot { Some(chart) } else { None };
                return Ok(Point { line, place, ..Point::default() });
            }
            Self::Beam(request) => series::beam(&iteration, request, progress)?,
            Self::Laser(mesh) => series::laser(&iteration, Some(mesh), progress)?,
            Self::Attributes(path) if path.is_empty() => {
                Table::new(attributes(&iteration, &iteration.items[0]))
            }
            Self::Attributes(path) if !iteration.contains(path) => Table::default(),
            Self::Attributes(path) => Table::new(attributes(&iteration, iteration.find(path)?)),
        };
        Ok(Point { table, ..Point::default() })
    }
}

fn trend_of(expression: &str, filter: &Filter) -> Trend {
    Trend { expressions: vec![expression.into()], filter: filter.clone(), ..Trend::default() }
}

fn extremes(scope: &Scope<'_>, text: &str, reading: Reading, progress: &Progress) -> Result<Point> {
    let quantity = scope.bind(text)?.part(reading.part);
    let stats = Stats::of_quantity(scope, &quantity, progress)?;
    let unit = if quantity.code_units() { Some("code units".into()) } else { quantity.unit() };
    let columns = vec![
        Column::floats("min", unit.as_deref(), [stats.range.map(|(min, _)| min.to_f64())]),
        Column::floats("max", unit.as_deref(), [stats.range.map(|(_, max)| max.to_f64())]),
        Column::counts("NaN count", [Some(stats.nan)]),
    ];
    let iteration = scope.iteration();
    let items = quantity.items().into_iter().map(|id| &iteration.items[id]).collect::<Vec<_>>();
    let has_modes = items.iter().any(|item| {
        item.component.iter().flat_map(|own| &own.grid).any(|grid| grid.modes.is_some())
    });
    let angle = widgets::number(reading.theta.unwrap_or(0.0).to_degrees(), 4);
    let level = items.first().and_then(|&item| {
        iteration.levels(item).into_iter().find(|level| level.item.id == item.id)
    });
    let place = level.map(|level| format!("on level {} alone", level.number));
    Ok(Point {
        table: Table::new(columns),
        place: has_modes.then(|| format!("in the plane at θ = {angle}°")).or(place),
        not_finite: stats.nan + stats.inf > 0,
        ..Point::default()
    })
}

pub fn attributes(iteration: &Iteration, item: &Item) -> Vec<Column> {
    let species = iteration.ancestry(item).find(|item| item.role == Role::Species);
    let count =
        |species| Column::counts("stored macroparticles", [iteration.particle_count(species)]);
    let mut columns = Vec::from_iter(species.map(count));
    for (name, value) in iteration.ancestry(item).flat_map(|item| item.attributes.iter()) {
        for (index, number) in value.numbers().iter().take(NUMBERS).enumerate() {
            let name = if index == 0 { name.into() } else { format!("{name}[{index}]") };
            columns.push(Column::floats(name, None, [Some(number.to_f64())]));
        }
    }
    columns
}
