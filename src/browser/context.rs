//! What all panes work with: the open series, the cursor, and the room that they have.

use std::sync::Arc;

use ratatui::layout::Rect;
use series::{Item, Result, Role};
use widgets::Theme;

use super::cursor::{Cursor, Focus};
use super::open_series::{OpenSeries, Page};
use super::report::{Row, Tone};
use crate::view::{Field, Reader};

/// The bytes that a view may read before it waits for a key.
pub const BUDGET: u64 = 1 << 30;

pub struct Context {
    pub run: OpenSeries,
    pub cursor: Cursor,
    /// The selection as an array, if it is one and its iteration has been read.
    pub field: Option<Result<Field>>,
    /// The bytes that the view may read.
    pub budget: u64,
    /// The inside of the large pane.
    pub area: Rect,
    /// The most samples across and up that the screen can show.
    pub sharpness: [usize; 2],
    pub theme: Theme,
    /// What the footer says until the next key.
    pub notice: Option<Row>,
}

impl Context {
    pub fn page(&self) -> Option<&Arc<Page>> {
        self.run.page.output()
    }

    /// The selected item, if it has been read and is in this iteration.
    pub fn item(&self) -> Option<(&Arc<Reader>, &Item)> {
        self.page()?.get(&self.cursor.path)
    }

    pub fn reader(&self) -> Option<&Arc<Reader>> {
        Some(self.item()?.0)
    }

    pub fn field(&self) -> Option<&Field> {
        self.field.as_ref()?.as_ref().ok()
    }

    /// The species that the selection is, or belongs to.
    pub fn species(&self) -> Option<&Item> {
        let (reader, item) = self.item()?;
        reader.iteration.ancestry(item).find(|item| item.role == Role::Species)
    }

    /// Brings [`Context::field`] up to date with the cursor and the page.
    pub fn resolve(&mut self) {
        self.field = self.item().and_then(|(reader, item)| {
            let is_vector = item.role == Role::Mesh && !reader.iteration.below(item).is_empty();
            (item.component.is_some() || is_vector)
                .then(|| Field::of(&reader.iteration, &item.path, self.cursor.reading))
        });
    }

    pub fn is_focused(&self) -> bool {
        self.cursor.focus == Focus::View
    }

    /// The pane without its heading.
    pub fn body(&self) -> Rect {
        let heading = self.area.height.min(1);
        Rect { y: self.area.y + heading, height: self.area.height - heading, ..self.area }
    }

    pub fn step(&mut self, steps: isize) {
        let next = self.cursor.number.and_then(|number| self.run.snapshot.step(number, steps));
        self.cursor.go_to(next);
    }

    pub fn say(&mut self, text: &str, tone: Tone) {
        self.notice = Some(Row::new(text, tone));
    }
}
