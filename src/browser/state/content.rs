//! What the large pane shows, which follows from the view and the kind of the selection.

use series::{Item, Iteration, Role, Species};
use widgets::PlotView;

use super::{Lineouts, Session};
use crate::browser::jobs::{Cell, Measure, Page, Row, Tone};
use crate::browser::keys::View;
use crate::text;
use crate::view::{Field, Reader, Section, Subject, usual_quantities};

#[derive(Clone, Debug)]
pub enum Content {
    /// The iteration is being read.
    Waiting,
    Message(Row),
    /// A line or plane.
    Field(Field, Section),
    /// The cells around the cursor.
    Values(Field, Section),
    /// A histogram in these quantities.
    Particles(Vec<String>),
    Chunks(Field),
    Trend(Measure),
    /// The arrays below a group.
    Contents,
    Attributes,
    /// A report on the whole series.
    Survey,
}

impl Content {
    /// Which of the session's looks it has.
    pub(super) fn look(&self) -> usize {
        match self {
            Self::Particles(quantities) if quantities.len() > 1 => 1,
            Self::Particles(_) => 2,
            Self::Trend(_) => 3,
            _ => 0,
        }
    }

    /// Whether it is a field with two axes on show.
    pub fn is_plane(&self) -> bool {
        matches!(self, Self::Field(_, section) if section.shown.len() == 2)
    }

    fn note(text: &str) -> Self {
        Self::Message(Row::new(text, Tone::Muted))
    }

    fn error(error: &series::Error) -> Self {
        Self::Message(Row::new(&error.to_string(), Tone::Error))
    }
}

impl Session {
    pub(super) fn current_content(&self) -> Content {
        match self.slots.page.outcome() {
            _ if matches!(self.view, View::Space | View::Check) => Content::Survey,
            // A trend is not about this iteration, so stepping does not disturb it.
            None | Some(Err(_))
                if self.view == View::Time && matches!(self.content, Content::Trend(_)) =>
            {
                self.content.clone()
            }
            None => Content::Waiting,
            Some(Err(error)) => Content::error(error),
            Some(Ok(page)) => self.content_of(page),
        }
    }

    pub(super) fn content_of(&self, page: &Page) -> Content {
        let Some((reader, item)) = page.get(&self.path) else {
            return match &self.content {
                trend @ Content::Trend(_) if self.view == View::Time => trend.clone(),
                _ => Content::note(&format!("{} is absent from this iteration", self.path)),
            };
        };
        let iteration = &reader.iteration;
        let has_cells = item.component.is_some()
            || item.role == Role::Mesh && !iteration.below(item).is_empty();
        match (self.view, &item.role) {
            (View::Attributes, _) => Content::Attributes,
            (View::Time, _) if iteration.number.is_none() => {
                Content::note("this lies outside of all iterations")
            }
            (View::Time, _) => Content::Trend(
                self.measure
                    .clone()
                    .unwrap_or_else(|| Measure::all_for(iteration, item).swap_remove(0)),
            ),
            (_, Role::Broken(_) | Role::Link(_)) => iteration
                .component(item)
                .map_or_else(|error| Content::error(&error), |_| Content::Contents),
            (View::Plot, Role::Species) => self.histogram(iteration, item),
            (View::Chunks, _) if item.component.is_none() => {
                Content::note("select a component to see its chunks")
            }
            _ if has_cells => Field::of(iteration, item, self.reading)
                .map_or_else(|error| Content::error(&error), |field| self.cells(item, field)),
            _ => Content::Contents,
        }
    }

    fn cells(&self, item: &Item, field: Field) -> Content {
        let component = item.component.as_ref();
        if let Some(value) = component.and_then(|component| component.constant) {
            let value = widgets::number(field.value(value), 10);
            return Content::Message(Row::new(
                &format!("constant  {value} {}", field.label.unit),
                Tone::Heading,
            ));
        }
        if self.view == View::Chunks || component.is_some_and(|component| component.shape.is_none())
        {
            return Content::Chunks(field);
        }
        if field.shape.contains(&0) {
            return Content::note(&format!("empty: its shape is {}", text::shape(&field.shape)));
        }
        let section = self.cut(&field).section(&field);
        if self.view == View::Values || !field.dtype.is_numeric() || section.shown.is_empty() {
            Content::Values(field, section)
        } else {
            Content::Field(field, section)
        }
    }

    fn histogram(&self, iteration: &Iteration, item: &Item) -> Content {
        let species = match Species::find(iteration, &item.path) {
            Ok(species) if species.is_empty() => return Content::note("there are no particles"),
            Ok(species) => species,
            Err(error) => return Content::error(&error),
        };
        let known = species.quantities();
        let chosen = Some(self.quantities.clone())
            .filter(|chosen| !chosen.is_empty() && chosen.iter().all(|name| known.contains(name)));
        chosen.or_else(|| usual_quantities(&known)).map_or(Content::Contents, Content::Particles)
    }

    /// What the main plot is of. Without a number of `bins`, a histogram has as many as fit.
    pub(super) fn subject(&self, content: &Content, bins: Option<usize>) -> Option<Subject> {
        match content {
            Content::Field(field, section) => Some(match self.lineouts {
                Lineouts::Only(side) if section.shown.len() == 2 => {
                    self.lineout(field, section.shown[side])
                }
                _ => Subject::Field {
                    path: field.path.clone(),
                    reading: field.reading,
                    cut: self.cut(field).without_cursor(field),
                },
            }),
            Content::Particles(quantities) => {
                let fitting = PlotView::resolution(self.areas.histogram, quantities.len() > 1);
                let bins = fitting.map(|fitting| bins.unwrap_or(fitting.clamp(1, 400)));
                Some(Subject::histogram(&self.path, quantities, bins, &self.filter))
            }
            _ => None,
        }
    }

    pub fn is_zoomed(&self) -> bool {
        matches!(&self.content, Content::Field(field, _) if self.cut(field).is_zoomed())
    }

    /// The exact value at an index near the cursor, once it has been read.
    pub fn cell(&self, field: &Field, index: &[u64]) -> Option<&Cell> {
        self.slots.cells.shown()?.get(self.item()?.0, field, index)
    }

    /// The line through the cursor along `axis`.
    pub(super) fn lineout(&self, field: &Field, axis: usize) -> Subject {
        Subject::Field {
            path: field.path.clone(),
            reading: field.reading,
            cut: self.cut(field).along(axis).without_cursor(field),
        }
    }

    /// The preview of the chunk under the list's cursor: a plane through its middle.
    pub(super) fn chunk_subject(&self, reader: &Reader, field: &Field) -> Option<Subject> {
        let piece = self.slots.chunks.output()?.pieces.get(self.row)?;
        let is_local =
            reader.iteration.items[field.components[0]].component.as_ref()?.shape.is_none();
        let (mut reading, mut cut) = (field.reading, self.cut(field));
        match is_local {
            true => reading.block = Some(self.row),
            false => cut.confine(field, &piece.region),
        }
        Some(Subject::Field { path: field.path.clone(), reading, cut })
    }

    /// The axes of the chunk map, and where its other axes are cut: through the chosen chunk.
    pub fn chunk_section(&self, field: &Field) -> Option<Section> {
        let (piece, mut cut) = (self.slots.chunks.output()?.pieces.get(self.row)?, self.cut(field));
        (piece.region.rank() == field.shape.len()).then(|| {
            cut.confine(field, &piece.region);
            let cursor = cut.section(field).cursor;
            cut.reset();
            Section { cursor, ..cut.section(field) }
        })
    }
}
