//! All that a picture of a field is made from, and its scene.

use series::{Error, Iteration, Place, Result};
use store::Span;

use super::cut::Cut;
use super::layers::{self, Layer};
use super::section::Section;
use super::slice::{Slice, Source};
use super::values::{Field, Reading};
use crate::text;
use crate::view::reader::Reader;
use crate::view::scene::{ReadBudget, Scene};

/// Enough for every digit of a single-precision number to matter.
const DIGITS: usize = 7;

/// A line or plane of an array, of the magnitude of a vector, or of an expression.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldPlot {
    /// A path or an expression.
    pub expression: String,
    pub reading: Reading,
    /// The part of each operand that goes in, which a reduction runs over.
    pub place: Place,
    /// The part of the result that is shown.
    pub cut: Cut,
    pub transform: Option<Transform>,
    /// Paths, expressions, species or `laser`.
    pub over: Vec<String>,
}

/// What is done to a field before it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    /// The integral along the hidden axes.
    Projection,
    /// Along the axis that runs across.
    Envelope,
    /// Along the axis that runs across, whatever the zoom.
    Spectrum,
}

impl FieldPlot {
    pub fn new(field: &Field, cut: Cut) -> Self {
        Self { expression: field.path.clone(), reading: field.reading, cut, ..Self::default() }
    }

    /// The plot of a place as it is typed. It fails for what could not be drawn in this iteration.
    pub fn at(
        iteration: &Iteration,
        text: &str,
        reading: Reading,
        place: &Place,
        over: &[String],
    ) -> Result<Self> {
        let whole = Field::of(iteration, text, reading)?;
        let mut plot = Self { reading, over: over.into(), ..Self::new(&whole, Cut::default()) };
        // Where it makes no difference, the result is cut, since that carries over to finer levels.
        if whole.is_cellwise && (whole.array.is_some() || !place.interpolate) {
            plot.cut = Cut::of(place, &whole)
                .map_err(|error| Error::Request(format!("{}: {error}", whole.path)))?;
        } else {
            plot.place = place.clone();
        }
        let field = Field::within(iteration, text, reading, &plot.place)?;
        if field.array.is_none() && field.shape.is_empty()
            || !whole.shape.is_empty() && plot.cut.is_one_cell(&field)
        {
            return Err(Error::Request(
                "that is one number; opmd dump gives it, and opmd trend draws it over time".into(),
            ));
        }
        if let Some(level) =
            reading.level.filter(|&level| field.reading.level.is_none() && level > 0)
        {
            return Err(Error::Absent(format!(
                "{} has no refinement level {level}",
                field.label.name
            )));
        }
        for name in over {
            Layer::named(iteration, name, &field)?;
        }
        Ok(plot)
    }

    /// The field that is drawn, once it is transformed, and the part of it.
    pub(in crate::view) fn resolve(&self, iteration: &Iteration) -> Result<(Field, Section)> {
        let field = Field::within(iteration, &self.expression, self.reading, &self.place)?;
        let mut section = self.cut.section(&field);
        let hidden = field.free_axes().into_iter().filter(|axis| !section.shown.contains(axis));
        let (function, axes): (_, Vec<_>) = match (self.transform, section.shown.first()) {
            (Some(Transform::Projection), _) => ("integral", hidden.collect()),
            (Some(Transform::Envelope), Some(&across)) => ("envelope", vec![across]),
            (Some(Transform::Spectrum), Some(&across)) => ("spectrum", vec![across]),
            _ => ("", Vec::new()),
        };
        if axes.is_empty() {
            return Ok((field, section));
        }
        let is_spectrum = self.transform == Some(Transform::Spectrum);
        let operand = if is_spectrum { field.expression.clone() } else { field.real_expression() };
        let result = field.along(iteration, function, &operand, &axes)?;
        if is_spectrum {
            section.selection.spans[axes[0]] = Span::range(0..result.shape[axes[0]]);
            return Ok((result, section));
        }
        let section = section.carried(&field, &result);
        Ok((
            result,
            section.ok_or_else(|| {
                Error::Request("its axes cannot be told apart by their labels".into())
            })?,
        ))
    }

    pub(in crate::view) fn scene(
        &self,
        reader: &Reader,
        less: Option<&Reader>,
        budget: ReadBudget<'_>,
    ) -> Result<Scene> {
        let (mut field, section) = self.resolve(&reader.iteration)?;
        let finer = field.finer(&reader.iteration)?;
        if !finer.is_empty() {
            field.drop_level_from_label(&reader.iteration);
        }
        let source = Source { reader, less, budget };
        let preview = budget.publish.map(|publish| {
            let (field, section) = (&field, &section);
            move |slice| publish(scene_of(field, section, slice))
        });
        let mut slice =
            source.slice(&field, &section, preview.as_ref().map(|show| show as &dyn Fn(Slice)))?;
        let drawn = source.refine(&mut slice, &field, &section)?;
        let mut scene = scene_of(&field, &section, slice);

        let own = field.level(&reader.iteration);
        let levels = own.map(|own| match drawn.last() {
            Some(finest) => format!("levels {own} to {finest}"),
            None => format!("level {own}"),
        });
        scene.place = text::join(
            [scene.place].into_iter().chain(levels).filter(|part| !part.is_empty()),
            ", ",
        );
        for finer in finer {
            scene.patches.extend(field.patch(&finer, reader)?);
        }
        for reader in [reader].into_iter().chain(less) {
            let gap = reader.possibly_unwritten(budget.progress)?;
            if let Some(gap) =
                gap.filter(|gap| field.axes.iter().any(|axis| axis.label == gap.axis))
            {
                let [first, last] = gap.ends.map(|end| widgets::si(end, "m", 4));
                scene
                    .facts
                    .push(format!("{} from {first} to {last} is possibly unwritten", gap.axis));
            }
        }
        for name in self.layers() {
            let source = Source { reader, less: None, budget: budget.quiet() };
            match layers::lay(name, &mut scene, (&field, &section), source) {
                // A beam may not have been made yet.
                Err(error) if error.is_absent() => scene.notes.push(error.to_string()),
                other => other?,
            }
        }
        Ok(scene)
    }

    /// Nothing lies over a spectrum, whose axis is no longer a place.
    pub(in crate::view) fn layers(&self) -> &[String] {
        if self.transform == Some(Transform::Spectrum) { &[] } else { &self.over }
    }
}

fn scene_of(field: &Field, section: &Section, slice: Slice) -> Scene {
    let mut facts = Vec::new();
    let extremes = slice.plot.extremes();
    if extremes.min <= extremes.max {
        let counts = !field.dtype.is_float() && !field.dtype.is_complex() && field.factor == 1.0;
        let digits = if counts { 15 } else { DIGITS };
        let [min, max] = [extremes.min, extremes.max].map(|value| widgets::number(value, digits));
        facts.push(format!("min {min}  max {max} {}", field.label.unit).trim_end().into());
    }
    let odd = [(slice.nan, "NaN"), (slice.inf, "Inf")].into_iter().filter(|&(count, _)| count > 0);
    facts.extend(odd.map(|(count, what)| format!("× {} {what}", text::count(count))));
    if slice.unwritten > 0.0 {
        facts.push(format!("╱ {} unwritten", text::percent(slice.unwritten)));
    }
    facts.extend(slice.omissions);
    Scene {
        title: field.label.name.clone(),
        place: section.plotted_place(field),
        plot: slice.plot,
        facts,
        notes: slice.notes,
        patches: Vec::new(),
        share: slice.share,
    }
}
