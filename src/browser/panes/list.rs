//! The cursor of a list of rows.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::behavior::{Gesture, Reply};
use crate::browser::context::Context;
use crate::browser::cursor::Focus;
use crate::browser::keys::{Command, Direction, Stride};
use crate::browser::layout::first_row;
use crate::browser::paint;
use crate::browser::report::Row;

#[derive(Default)]
pub struct List {
    pub row: usize,
    count: usize,
    area: Rect,
}

impl List {
    /// Says how many rows there are, and where they go.
    pub fn fit(&mut self, count: usize, area: Rect) {
        (self.count, self.area) = (count, area);
        self.row = self.row.min(count.saturating_sub(1));
    }

    /// The first row on screen.
    pub fn top(&self) -> usize {
        first_row(self.row, self.count, self.area.height)
    }

    pub fn apply(&mut self, command: Command) -> Reply {
        let Command::Move(direction, stride) = command else { return Reply::Unused };
        if !direction.is_sideways() {
            let rows = stride.distance(direction, self.area.height.into());
            self.row = self.row.saturating_add_signed(rows);
        }
        Reply::Done
    }

    /// Follows the mouse, and says whether it has clicked on the row that had the cursor already.
    pub fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> bool {
        match gesture {
            Gesture::Wheel { up } => {
                drop(self.apply(Command::Move(Direction::vertical(up), Stride::Step)))
            }
            Gesture::Press if self.area.contains(place) => {
                let row = self.top() + usize::from(place.y - self.area.y);
                let again = row == self.row && context.is_focused();
                (self.row, context.cursor.focus) = (row, Focus::View);
                return again;
            }
            _ => {}
        }
        false
    }

    /// Draws the rows that are near the cursor.
    pub fn draw(&self, row: impl Fn(usize) -> Row, context: &Context, buffer: &mut Buffer) {
        for (line, number) in self.area.rows().zip(self.top()..self.count) {
            paint::clipped(&paint::styled(&row(number), &context.theme), line, buffer);
            if number == self.row && context.is_focused() {
                buffer.set_style(line, context.theme.selected());
            }
        }
    }
}
