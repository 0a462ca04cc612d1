//! What charts and heatmaps are drawn with.

use ratatui::style::Style;

use crate::{Look, State, Theme};

pub(super) struct Pen<'a> {
    pub look: &'a Look,
    pub theme: &'a Theme,
    /// In fractions of the two axes.
    pub cursor: Option<[f64; 2]>,
}

impl Pen<'_> {
    /// That of the cursor and of a selection.
    pub fn marker(&self) -> Style {
        Style::new().fg(self.theme.selected_text).bg(self.theme.selection)
    }
}

/// The character that stands where there is no number.
pub(super) fn lacking(state: State) -> char {
    match state {
        State::Empty | State::Finite => ' ',
        State::Unwritten => '╱',
        State::Unread => '░',
        State::NotFinite => '×',
    }
}
