//! What every pane does, and the little that all of them draw alike.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use widgets::Look;

use crate::browser::context::Context;
use crate::browser::dialog::{Action, Dialog};
use crate::browser::keys::Command;
use crate::browser::loader::Activity;
use crate::browser::paint;
use crate::browser::pixels::Picture;
use crate::browser::report::{Row, Target};
use crate::figure::Figure;
use crate::text;
use crate::view::Subject;

/// A key, and what it does.
pub type Hint = (&'static str, &'static str);

/// What a pane has made of a command.
pub enum Reply {
    Done,
    /// It means nothing here.
    Unused,
    Ask(Box<Dialog>),
    Go(Target),
}

impl Reply {
    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Unused) { next() } else { self }
    }
}

impl From<Option<Dialog>> for Reply {
    fn from(dialog: Option<Dialog>) -> Self {
        dialog.map_or(Self::Done, |dialog| Self::Ask(dialog.into()))
    }
}

/// What the left button or the wheel has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Press,
    Drag,
    Wheel { up: bool },
}

pub trait Behavior {
    /// Asks for what it has to show, and takes in what has been read.
    fn update(&mut self, context: &mut Context);

    /// Stops reading, since another pane takes its place.
    fn hide(&mut self);

    fn activity(&self) -> Activity;

    fn draw(&self, context: &Context, buffer: &mut Buffer);

    /// Forgets what was chosen for the data of the former selection.
    fn reselect(&mut self) {}

    /// Lets the range of colours or heights follow the data again.
    fn unlock(&mut self) {}

    fn apply(&mut self, _: Command, _: &mut Context) -> Reply {
        Reply::Unused
    }

    /// Takes the answer to a dialog of its own.
    fn perform(&mut self, _: Action, _: &mut Context) {}

    fn point(&mut self, _: Gesture, _: Position, _: &mut Context) -> Reply {
        Reply::Unused
    }

    /// The most useful first, since a narrow screen has room for only a few.
    fn hints(&self, _: &Context) -> Vec<Hint> {
        Vec::new()
    }

    fn look(&self) -> Look {
        Look::default()
    }

    /// What it plots, if that is of one iteration.
    fn subject(&self, _: &Context) -> Option<Subject> {
        None
    }

    /// What it plots, if that is no subject.
    fn figure(&self, _: &Context) -> Option<Figure> {
        None
    }

    /// The command that shows the same, if it is not the one that plots the subject.
    fn command(&self, _: &Context) -> Option<String> {
        None
    }

    /// Its heatmap, if nothing is drawn over it, so that it can be pixels.
    fn picture(&self, _: &Context) -> Option<Picture> {
        None
    }
}

/// A sentence in place of data.
impl Behavior for Row {
    fn update(&mut self, _: &mut Context) {}

    fn hide(&mut self) {}

    fn activity(&self) -> Activity {
        Activity::Idle
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        heading("", None, context, buffer);
        paint::message(self, &context.theme, context.body(), buffer);
    }
}

/// The first line of a pane: the selection, where it is cut, and a remark or else its type.
pub fn heading(place: &str, remark: Option<&str>, context: &Context, buffer: &mut Buffer) {
    let (path, theme) = (&context.cursor.path, &context.theme);
    let is_cramped = path.len() + place.len() + 2 > context.area.width.into();
    let name = match path.as_str() {
        "" => "iteration".into(),
        _ if is_cramped => text::escape(text::short_path(path)),
        _ => text::escape(path),
    };
    let left =
        Line::from_iter([name.bold(), format!("  {}", text::escape(place)).fg(theme.accent)]);
    let component = context.run.page.shown().and_then(|page| page.get(path)?.1.component.as_ref());
    let kind = component.map(|component| {
        let shape = component.shape.as_deref().map(text::shape).unwrap_or_default();
        format!("{} {shape}", component.dtype.name())
    });
    let right = remark.map(String::from).or(kind).unwrap_or_default().fg(theme.muted);
    let line = Rect { height: context.area.height.min(1), ..context.area };
    paint::split_line(left, right.into(), line, buffer);
}

/// What follows `current` in a ring of choices.
pub fn after<T: Copy + PartialEq>(ring: &[T], current: T) -> T {
    ring[ring.iter().position(|&choice| choice == current).map_or(0, |at| (at + 1) % ring.len())]
}
