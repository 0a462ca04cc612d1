//! From a subject to its line.

use series::{Axis, Component, Item, Iteration, Place, Quantity, Result, Scope, Stats};
use store::Progress;

use super::line::Line;
use super::subject::Subject;
use crate::json::Float;
use crate::text;

const MODES_NOTE: &str = "these are mode coefficients; their sum, over all angles, is the field";

/// How the subjects of one iteration are measured.
pub struct Measure<'a> {
    pub iteration: &'a Iteration,
    pub place: &'a Place,
    /// Whether components are wanted in SI, as expressions always are.
    pub si: bool,
    pub progress: &'a Progress,
}

impl Measure<'_> {
    pub fn line(&self, subject: &Subject<'_>) -> Result<Line> {
        match subject {
            Subject::Component(item) => {
                let component = self.iteration.component(item)?;
                let is_summed = self.place.theta.is_some() && modes(component) > 0;
                if is_summed || self.place.interpolate && component.grid.is_some() {
                    self.derived(&item.path, component)
                } else {
                    self.stored(item, component)
                }
            }
            Subject::Cartesian(path, radial) => {
                self.derived(path, self.iteration.component(radial)?)
            }
            Subject::Expression(text) => {
                let scope = self.scope();
                let quantity = scope.bind(text)?;
                let line = self.computed(text, &scope, &quantity, None)?;
                Ok(Line {
                    unit: quantity.unit().map(Into::into),
                    scale: quantity.code_units().then(|| "code units".into()),
                    ..line
                })
            }
        }
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(self.iteration).at(self.place)
    }

    /// The factor that a component's numbers get, if they are to be in SI.
    fn factor(&self, component: &Component) -> Option<f64> {
        (self.si && !component.scale.code_units).then(|| component.scale.factor())
    }

    fn with_unit(&self, line: Line, component: &Component) -> Line {
        let (scale, si) = (&component.scale, self.factor(component).is_some());
        let unit = if si { scale.unit.as_deref() } else { scale.stored_unit() };
        let worth =
            Some(text::unit(scale)).filter(|worth| !si && unit.is_none() && !worth.is_empty());
        Line { unit: unit.map(Into::into), scale: worth, ..line }
    }

    /// The cells as the file has them. A local array is all of its blocks.
    fn stored(&self, item: &Item, component: &Component) -> Result<Line> {
        let datasets = match (self.place.block, &component.shape) {
            (Some(number), _) => vec![self.iteration.block(item, number)?],
            (None, Some(_)) => vec![self.iteration.dataset(item)?],
            (None, None) => self.iteration.blocks(item)?,
        };
        let grid = component.grid.as_ref().filter(|_| self.place.block.is_none());
        let selections = datasets.iter().map(|dataset| self.place.select(grid, dataset.shape()));
        let selections = selections
            .collect::<Result<Vec<_>>>()
            .map_err(|error| series::Error::Request(format!("{}: {error}", item.path)))?;
        let stats = Stats::of_parts(datasets.iter().zip(&selections), self.progress)?;
        let axes: &[Axis] = grid.map_or(&[], |grid| &grid.axes);
        let (factor, complex) = (self.factor(component), component.dtype.is_complex());
        let mut line = Line::new(self.iteration, &item.path, stats, factor, axes, complex);
        line.notes.splice(..0, component.notes.iter().cloned());
        if let (2.., [dataset], [selection], Some(_)) =
            (modes(component), &datasets[..], &selections[..], grid)
        {
            line.notes.push(MODES_NOTE.into());
            if selection.spans[0].count == dataset.shape()[0] && line.count > 0 {
                let factor = factor.unwrap_or(1.0);
                let range = series::summed_range(dataset, selection, self.progress)?;
                let range = range.map(|(min, max)| (min * factor, max * factor));
                (line.summed_min, line.summed_max) =
                    range.map(|(a, b)| (Float(a.min(b)), Float(a.max(b)))).unzip();
            }
        }
        Ok(self.with_unit(line, component))
    }

    /// A component whose cells are sums of modes, or lie between samples.
    fn derived(&self, path: &str, component: &Component) -> Result<Line> {
        let scope = self.scope();
        let line = self.computed(path, &scope, &scope.stored(path)?, self.factor(component))?;
        Ok(self.with_unit(line, component))
    }

    fn computed(
        &self,
        name: &str,
        scope: &Scope<'_>,
        quantity: &Quantity,
        factor: Option<f64>,
    ) -> Result<Line> {
        let stats = Stats::of_quantity(scope, quantity, self.progress)?;
        let axes = if quantity.species().is_some() { Vec::new() } else { quantity.axes() };
        let mut line =
            Line::new(self.iteration, name, stats, factor, &axes, quantity.dtype().is_complex());
        line.notes.extend(scope.notes());
        line.notes.extend(
            quantity.species().map(|_| "macroparticles count alike, whatever their weight".into()),
        );
        Ok(line)
    }
}

/// The azimuthal modes of a thetaMode component, or else 0.
fn modes(component: &Component) -> u64 {
    component.grid.as_ref().and_then(|grid| grid.modes).map_or(0, |modes| modes.count)
}
