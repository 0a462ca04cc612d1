//! A line to type into, with or without choices that it narrows down.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::browser::jobs::{Action, Choice, Choices, Search};
use crate::browser::loader::{Same, Slot};

/// What typed text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    GoTo,
    Filter,
    Save,
}

enum Kind {
    Choose(Choices),
    Ask(Purpose),
}

pub struct Dialog {
    pub title: &'static str,
    pub input: Input,
    /// What was wrong with the last answer.
    pub complaint: Option<String>,
    pub cursor: usize,
    /// Where the choices were last drawn, and the first of them there.
    pub drawn: (Rect, usize),
    kind: Kind,
    matches: Slot<Search>,
    /// Enter may come before the matches of the last letter do.
    accepted: bool,
}

impl Dialog {
    fn new(title: &'static str, kind: Kind, text: &str) -> Self {
        Self {
            title,
            input: text.into(),
            complaint: None,
            cursor: 0,
            drawn: Default::default(),
            kind,
            matches: Slot::default(),
            accepted: false,
        }
    }

    pub fn search(title: &'static str, choices: Choices) -> Self {
        Self::new(title, Kind::Choose(choices), "")
    }

    pub fn choose(title: &'static str, choices: impl IntoIterator<Item = Choice>) -> Self {
        Self::search(title, Choices::Listed(Same(choices.into_iter().collect())))
    }

    pub fn ask(title: &'static str, purpose: Purpose, suggestion: &str) -> Self {
        Self::new(title, Kind::Ask(purpose), suggestion)
    }

    pub fn matches(&self) -> &[Choice] {
        self.matches.shown().map_or(&[], |matches| matches)
    }

    /// The lines that it may need beneath the input, which do not change with each letter.
    pub fn room(&self) -> usize {
        match &self.kind {
            Kind::Choose(Choices::Listed(choices)) => choices.len(),
            Kind::Choose(Choices::Page(_)) => usize::MAX,
            Kind::Ask(_) => 2 * usize::from(self.complaint.is_some()),
        }
    }

    /// Whether a choice has been made from matches that are not in yet.
    pub fn is_deciding(&self) -> bool {
        self.accepted && self.matches.busy()
    }

    /// Matches what has been typed, and gives the action once one is chosen.
    pub fn update(&mut self) -> Option<Action> {
        let Kind::Choose(choices) = &self.kind else {
            return None;
        };
        self.matches
            .want(Some(Search { choices: choices.clone(), query: self.input.value().into() }));
        let matches = self.matches.output()?;
        self.cursor = self.cursor.min(matches.len().saturating_sub(1));
        matches
            .get(self.cursor)
            .filter(|_| std::mem::take(&mut self.accepted))
            .map(|choice| choice.action.clone())
    }

    /// Takes a key, and gives free text when it is entered.
    pub fn press(&mut self, key: KeyEvent) -> Option<(Purpose, String)> {
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        (self.accepted, self.complaint) = (key.code == KeyCode::Enter, None);
        match (key.code, &self.kind) {
            (KeyCode::Enter, &Kind::Ask(purpose)) => {
                return Some((purpose, self.input.value().trim().into()));
            }
            (KeyCode::Down | KeyCode::Tab, _) => self.cursor += 1,
            (KeyCode::Char('n'), _) if control => self.cursor += 1,
            (KeyCode::Up | KeyCode::BackTab, _) => self.cursor = self.cursor.saturating_sub(1),
            (KeyCode::Char('p'), _) if control => self.cursor = self.cursor.saturating_sub(1),
            _ if self.input.handle_event(&Event::Key(key)).is_some_and(|change| change.value) => {
                self.cursor = 0
            }
            _ => {}
        }
        None
    }

    pub fn paste(&mut self, text: &str) {
        for letter in text.chars().filter(|letter| !letter.is_control()).take(4096) {
            self.input.handle(InputRequest::InsertChar(letter));
        }
    }

    pub fn point(&mut self, mouse: MouseEvent) {
        let (area, first) = self.drawn;
        match mouse.kind {
            MouseEventKind::ScrollDown => self.cursor += 1,
            MouseEventKind::ScrollUp => self.cursor = self.cursor.saturating_sub(1),
            MouseEventKind::Down(_) if area.contains(Position::new(mouse.column, mouse.row)) => {
                (self.cursor, self.accepted) = (first + usize::from(mouse.row - area.y), true);
            }
            _ => {}
        }
    }
}
