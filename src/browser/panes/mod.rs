//! What the large pane shows. Each kind owns its requests, its look, its keys and its drawing.

mod behavior;
mod cells;
mod chunk_map;
mod chunks;
mod field;
mod list;
mod particles;
mod plots;
mod report;
mod slicing;
mod trend;
mod values;

use std::mem::discriminant;
use std::ops::{Deref, DerefMut};

use series::Role;
use widgets::Look;

pub use self::behavior::{Behavior, Gesture, Hint, Reply};
use self::chunks::ChunksPane;
use self::field::FieldPane;
use self::particles::ParticlesPane;
pub use self::report::attribute_groups;
use self::report::{Attributes, Check, Contents, ReportPane, Space};
use self::trend::TrendPane;
use self::values::ValuesPane;
use super::context::Context;
use super::keys::View;
use super::report::{Row, Tone};
use crate::text;
use crate::view::Field;

#[expect(clippy::large_enum_variant, reason = "there is at most one of each")]
pub enum Pane {
    Message(Row),
    Field(FieldPane),
    Particles(ParticlesPane),
    Contents(ReportPane<Contents>),
    Values(ValuesPane),
    Attributes(ReportPane<Attributes>),
    Chunks(ChunksPane),
    Trend(TrendPane),
    Space(ReportPane<Space>),
    Check(ReportPane<Check>),
}

impl Deref for Pane {
    type Target = dyn Behavior;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Message(pane) => pane,
            Self::Field(pane) => pane,
            Self::Particles(pane) => pane,
            Self::Contents(pane) => pane,
            Self::Values(pane) => pane,
            Self::Attributes(pane) => pane,
            Self::Chunks(pane) => pane,
            Self::Trend(pane) => pane,
            Self::Space(pane) => pane,
            Self::Check(pane) => pane,
        }
    }
}

impl DerefMut for Pane {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Message(pane) => pane,
            Self::Field(pane) => pane,
            Self::Particles(pane) => pane,
            Self::Contents(pane) => pane,
            Self::Values(pane) => pane,
            Self::Attributes(pane) => pane,
            Self::Chunks(pane) => pane,
            Self::Trend(pane) => pane,
            Self::Space(pane) => pane,
            Self::Check(pane) => pane,
        }
    }
}

/// The pane on screen, and those that were before, which keep their looks.
pub struct Panes {
    pub shown: Pane,
    hidden: Vec<Pane>,
    /// The look that a plot starts with.
    look: Look,
}

impl Panes {
    pub fn new(look: Look) -> Self {
        Self { shown: note("reading…"), hidden: Vec::new(), look }
    }

    /// Puts the pane that suits the view and the selection on screen, and updates it.
    pub fn update(&mut self, view: View, context: &mut Context) {
        match self.suiting(view, context) {
            Some(message @ Pane::Message(_)) => self.replace(message),
            Some(new) if discriminant(&new) != discriminant(&self.shown) => {
                let old =
                    self.hidden.iter().position(|old| discriminant(old) == discriminant(&new));
                let pane = old.map_or(new, |at| self.hidden.swap_remove(at));
                self.replace(pane);
            }
            _ => {}
        }
        self.shown.update(context);
    }

    pub fn reselect(&mut self) {
        self.hidden.iter_mut().chain([&mut self.shown]).for_each(|pane| pane.reselect());
    }

    fn replace(&mut self, pane: Pane) {
        let mut old = std::mem::replace(&mut self.shown, pane);
        old.hide();
        self.hidden.extend((!matches!(old, Pane::Message(_))).then_some(old));
    }

    /// A new pane of the right kind; `None` if the one on screen is to stay.
    fn suiting(&self, view: View, context: &Context) -> Option<Pane> {
        let Some((reader, item)) = context.item().filter(|_| !view.is_of_series()) else {
            return self.without_selection(view, context);
        };
        Some(match (view, &item.role, &context.field) {
            (View::Attributes, ..) => Pane::Attributes(ReportPane::default()),
            (View::Time, ..) if reader.iteration.number.is_none() => {
                note("this lies outside of all iterations")
            }
            (View::Time, ..) => Pane::Trend(TrendPane::new(self.look)),
            (_, Role::Broken(_) | Role::Link(_), _) => {
                Pane::Message(Row::error(&reader.iteration.component(item).err()?))
            }
            (View::Plot, Role::Species, _) => Pane::Particles(ParticlesPane::new(self.look)),
            (View::Chunks, ..) if item.component.is_none() => {
                note("select a component to see its chunks")
            }
            (_, _, Some(Ok(field))) => self.of_field(view, field, context),
            (_, _, Some(Err(error))) => Pane::Message(Row::error(error)),
            (_, _, None) => Pane::Contents(ReportPane::default()),
        })
    }

    fn without_selection(&self, view: View, context: &Context) -> Option<Pane> {
        Some(match (view, &self.shown, context.run.page.outcome()) {
            (View::Space, ..) => Pane::Space(ReportPane::default()),
            (View::Check, ..) => Pane::Check(ReportPane::default()),
            // A trend is not about this iteration, so stepping does not disturb it.
            (View::Time, Pane::Trend(_), _) => return None,
            (_, Pane::Message(_) | Pane::Trend(_) | Pane::Space(_) | Pane::Check(_), None) => {
                note("reading…")
            }
            (.., None) => return None,
            (.., Some(Err(error))) => Pane::Message(Row::error(error)),
            (.., Some(Ok(_))) => {
                note(&format!("{} is absent from this iteration", context.cursor.path))
            }
        })
    }

    fn of_field(&self, view: View, field: &Field, context: &Context) -> Pane {
        let component = context.item().and_then(|(_, item)| item.component.as_ref());
        if let Some(value) = component.and_then(|component| component.constant) {
            let value = widgets::number(field.value(value), 10);
            Pane::Message(Row::new(
                &format!("constant  {value} {}", field.label.unit),
                Tone::Heading,
            ))
        } else if view == View::Chunks || component.is_some_and(|own| own.shape.is_none()) {
            Pane::Chunks(ChunksPane::new(self.look))
        } else if field.shape.contains(&0) {
            note(&format!("empty: its shape is {}", text::shape(&field.shape)))
        } else if view == View::Values || !field.dtype.is_numeric() || field.free_axes().is_empty()
        {
            Pane::Values(ValuesPane::default())
        } else {
            Pane::Field(FieldPane::new(self.look))
        }
    }
}

fn note(text: &str) -> Pane {
    Pane::Message(Row::new(text, Tone::Muted))
}
