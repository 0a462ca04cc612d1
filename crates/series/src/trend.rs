//! What expressions come to in one iteration: a row of numbers, or one line of a waterfall.

use store::{Part, Progress, Selection};

use crate::{
    Column, Detail, Error, Filter, Item, Iteration, Place, Quantity, Result, Role, Scope, Series,
    Table,
};

/// The most samples in a line, which is held in memory.
const LINE_SAMPLES: u64 = 1 << 24;
/// With so many iterations, it pays to open one more and learn what need not be read of the others.
const MANY: usize = 8;

/// Expressions to follow over time.
#[derive(Clone, Default)]
pub struct Trend {
    /// Each reduces to a number, or the only one to a line.
    pub expressions: Vec<String>,
    /// The part of the meshes that they see.
    pub place: Place,
    /// The particles that they see.
    pub filter: Filter,
    /// Whether a line's coordinates count from the first of its mesh, as in a moving window.
    pub comoving: bool,
}

impl Trend {
    /// A column for each expression; for a line, its coordinates and its values.
    ///
    /// An expression of something that the iteration lacks is null, and `lacks` gets its position
    /// and the reason. If that goes for all, the result is [`Error::Absent`].
    pub fn measure(
        &self,
        iteration: &Iteration,
        progress: &Progress,
        mut lacks: impl FnMut(usize, &Error),
    ) -> Result<Table> {
        let scope = Scope::new(iteration).at(&self.place).filter(&self.filter);
        let (mut positions, mut quantities, mut absent) = (Vec::new(), Vec::new(), None);
        for (at, text) in self.expressions.iter().enumerate() {
            match scope.bind(text) {
                Ok(quantity) => {
                    positions.push(at);
                    quantities.push(quantity);
                }
                Err(error) if error.is_absent() => lacks(at, absent.insert(error)),
                Err(error) => return Err(error),
            }
        }
        match absent {
            Some(error) if quantities.is_empty() => return Err(error),
            Some(_) => {}
            None => self.require_use(iteration, &quantities)?,
        }
        let mut notes = Vec::new();
        for (&at, quantity) in positions.iter().zip(&mut quantities) {
            let text = &self.expressions[at];
            self.require_shape(text, quantity)?;
            if quantity.dtype().is_complex() {
                notes.push(format!("{text} is complex, and this is its modulus"));
                *quantity = quantity.clone().part(Part::Modulus);
            }
            notes.extend(quantity.code_units().then(|| format!("{text} is in code units")));
        }
        let table = match &quantities[..] {
            [line] if !line.is_number() => self.line(&scope, iteration, line, progress)?,
            _ => {
                let mut columns: Vec<_> = self
                    .expressions
                    .iter()
                    .map(|text| Column::floats(text, None, [None]))
                    .collect();
                let numbers = scope.numbers(&quantities, progress)?;
                for ((at, quantity), number) in positions.into_iter().zip(&quantities).zip(numbers)
                {
                    let unit = quantity.unit();
                    columns[at] = Column::floats(&self.expressions[at], unit.as_deref(), [number]);
                }
                Table::new(columns)
            }
        };
        notes.extend(scope.notes());
        Ok(Table { notes, ..table })
    }

    /// The least that must be read of each iteration of a series.
    pub fn detail(&self, series: &Series) -> Detail {
        let (light, count) =
            (Detail { meshes_only: true, ..Detail::PHYSICS }, series.entries().len());
        let suffices = |sample: Iteration| {
            let scope = Scope::new(&sample).at(&self.place);
            !self.names_species(&sample)
                && self.expressions.iter().all(|text| scope.bind(text).is_ok())
        };
        let is_enough = count >= MANY && series.iteration(count / 2, light).is_ok_and(suffices);
        if is_enough { light } else { Detail::PHYSICS }
    }

    /// Fails if the cuts or the coordinates have nothing to apply to, and so would seem to have worked.
    fn require_use(&self, iteration: &Iteration, quantities: &[Quantity]) -> Result<()> {
        let items: Vec<_> = quantities.iter().flat_map(Quantity::items).collect();
        let is_record = |&id: &usize| {
            iteration.ancestry(&iteration.items[id]).any(|own| own.role == Role::Species)
        };
        let is_placed = !self.place.at.is_empty() || self.place.theta.is_some();
        let has_records = items.iter().any(is_record) || self.names_species(iteration);
        let message = if self.filter != Filter::default() && !has_records {
            "cuts choose among particles, and no expression is of any"
        } else if is_placed && has_records && items.iter().all(is_record) {
            "coordinates choose among cells, and no expression is of a mesh; use a cut such as z>1um"
        } else {
            return Ok(());
        };
        Err(Error::Request(message.into()))
    }

    /// Constant records are read from no array, so only the text tells of them.
    fn names_species(&self, iteration: &Iteration) -> bool {
        let mut names = iteration.with_role(Role::Species).map(Item::name);
        names.any(|name| {
            self.expressions
                .iter()
                .any(|text| ["/", "\""].iter().any(|end| text.contains(&format!("{name}{end}"))))
        })
    }

    fn require_shape(&self, text: &str, quantity: &Quantity) -> Result<()> {
        let labels: Vec<_> = quantity.axes().into_iter().map(|axis| axis.label).collect();
        let problem = match quantity.shape()[..] {
            [] if self.comoving => "is a number, and only a waterfall can be comoving".into(),
            [] => return Ok(()),
            _ if quantity.species().is_some() => {
                format!("has a value for each particle; reduce it, as in mean({text})")
            }
            [samples] if samples > LINE_SAMPLES => {
                format!("has {samples} samples, beyond the {LINE_SAMPLES} of a waterfall")
            }
            [_] if self.expressions.len() == 1 => return Ok(()),
            [_] => "keeps an axis, and a waterfall is of one expression alone".into(),
            _ => format!(
                "keeps the axes {}; reduce it to a number, as in max({text}), or to one axis",
                labels.join(", ")
            ),
        };
        Err(Error::Request(format!("{text} {problem}")))
    }

    fn line(
        &self,
        scope: &Scope<'_>,
        iteration: &Iteration,
        line: &Quantity,
        progress: &Progress,
    ) -> Result<Table> {
        let (text, shape, axis) = (&self.expressions[0], line.shape(), line.axes().remove(0));
        let mut origin = 0.0;
        if self.comoving {
            // The place may have cut the start of the mesh away.
            let whole = Place { theta: self.place.theta, ..Place::default() };
            let axes = Scope::new(iteration).at(&whole).bind(text)?.axes();
            origin = axes.iter().find(|own| own.label == axis.label).unwrap_or(&axis).coordinate(0);
        }
        let coordinates = (0..shape[0]).map(|index| Some(axis.coordinate(index) - origin));
        let name = if axis.label.is_empty() { "index" } else { &axis.label };
        let mut columns = vec![Column::floats(name, axis.unit.as_deref(), coordinates)];
        let slab = scope.read(line, &Selection::all(&shape), progress)?;
        columns.extend(Column::of_slab(text, line.unit().as_deref(), &slab));
        Ok(Table { along: Some(0), ..Table::new(columns) })
    }
}
