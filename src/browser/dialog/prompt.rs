//! The line, its history, and the cursor among the choices.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use series::Result;
use store::Progress;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::choices::{Action, Choice, Mistake, Suggestions, rank};
use crate::browser::layout::first_row;
use crate::browser::loader::{Job, Same, Slot};

const WIDTH: u16 = 76;
/// The most lines beneath the input.
pub const TALL: usize = 12;

/// Takes the text, and the byte that the caret is at.
type Suggester = dyn Fn(&str, usize, &Progress) -> Result<Suggestions> + Send + Sync;

#[derive(Clone, PartialEq)]
pub struct Suggest {
    suggester: Same<Suggester>,
    text: String,
    caret: usize,
}

impl Job for Suggest {
    type Output = Suggestions;

    fn run(&self, progress: &Progress, _: &dyn Fn(Suggestions)) -> Result<Suggestions> {
        (self.suggester)(&self.text, self.caret, progress)
    }
}

/// A key that may come before the suggestions for the last letter do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Decision {
    Accept,
    Complete,
}

pub struct Dialog {
    pub title: &'static str,
    pub input: Input,
    pub cursor: usize,
    pub suggestions: Slot<Suggest>,
    /// What was entered here before, oldest first.
    pub history: Vec<String>,
    /// How far back in the history the input is from.
    recalled: usize,
    /// The most lines beneath the input, which stays in its place however many there are.
    lines: u16,
    suggester: Same<Suggester>,
    decision: Option<Decision>,
}

/// Where the parts of a dialog go.
pub struct DialogAreas {
    pub window: Rect,
    pub input: Rect,
    pub mistake: Rect,
    pub choices: Rect,
}

impl Dialog {
    pub fn new(
        title: &'static str,
        lines: usize,
        suggester: impl Fn(&str, usize, &Progress) -> Result<Suggestions> + Send + Sync + 'static,
    ) -> Self {
        Self {
            title,
            input: Input::default(),
            cursor: 0,
            suggestions: Slot::default(),
            history: Vec::new(),
            recalled: 0,
            lines: lines.clamp(1, TALL) as u16,
            suggester: Same(Arc::new(suggester)),
            decision: None,
        }
    }

    /// A list that typing narrows down.
    pub fn choose(title: &'static str, choices: Vec<Choice>) -> Self {
        Self::new(title, choices.len(), move |text, _, progress| {
            Ok(rank(text, choices.iter().cloned(), progress)?.into())
        })
    }

    pub fn with_text(self, text: &str) -> Self {
        Self { input: text.into(), ..self }
    }

    pub fn choices(&self) -> &[Choice] {
        self.suggestions.shown().map_or(&[], |suggestions| &suggestions.choices)
    }

    pub fn mistake(&self) -> Option<&Mistake> {
        self.suggestions.shown()?.mistake.as_ref()
    }

    pub fn areas(&self, screen: Rect) -> DialogAreas {
        let mistake = if self.mistake().is_some() { 2 } else { 0 };
        let room = screen.centered(Constraint::Length(WIDTH), Constraint::Length(self.lines + 3));
        let needed = (self.choices().len().min(TALL) as u16 + mistake).max(1) + 3;
        let (window, mistake) =
            (Rect { height: room.height.min(needed), ..room }, Constraint::Length(mistake));
        let [input, mistake, choices] =
            Layout::vertical([Constraint::Length(1), mistake, Constraint::Fill(1)])
                .areas(window.inner(Margin::new(2, 1)));
        DialogAreas { window, input, mistake, choices }
    }

    /// Whether a choice has been made from suggestions that are not in yet.
    pub fn is_deciding(&self) -> bool {
        self.decision.is_some()
    }

    /// Asks for the suggestions of what has been typed, and gives the action once one is chosen.
    pub fn update(&mut self) -> Option<Action> {
        let text = self.input.value().to_owned();
        let caret = text.char_indices().nth(self.input.cursor()).map_or(text.len(), |(at, _)| at);
        self.suggestions.want(Some(Suggest { suggester: self.suggester.clone(), text, caret }));
        let suggestions = self.suggestions.outcome()?.clone().unwrap_or_default();
        let (choices, last) = (&suggestions.choices, suggestions.choices.len().saturating_sub(1));
        self.cursor = self.cursor.min(last);
        let decision = self.decision.take()?;
        let fits = |action: &&Action| {
            decision == Decision::Accept || matches!(action, Action::Complete(..))
        };
        match choices.iter().skip(self.cursor).map(|choice| &choice.action).find(fits) {
            Some(Action::Complete(bytes, word)) => {
                let mut text = self.input.value().to_owned();
                text.replace_range(bytes.clone(), word);
                let caret = text[..bytes.start + word.len()].chars().count();
                (self.input, self.cursor) = (Input::new(text).with_cursor(caret), 0);
                self.update()
            }
            Some(action) => Some(action.clone()),
            None => {
                self.cursor = last.min(self.cursor + 1);
                None
            }
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Enter => self.decision = Some(Decision::Accept),
            KeyCode::Tab => self.decision = Some(Decision::Complete),
            KeyCode::Down => self.down(),
            KeyCode::Char('n') if control => self.down(),
            KeyCode::Up | KeyCode::BackTab => self.up(),
            KeyCode::Char('p') if control => self.up(),
            _ if self.input.handle_event(&Event::Key(key)).is_some_and(|change| change.value) => {
                (self.cursor, self.recalled) = (0, 0);
            }
            _ => {}
        }
    }

    /// Above the first choice lies the history.
    fn up(&mut self) {
        match self.cursor.checked_sub(1) {
            Some(above) => self.cursor = above,
            None if self.recalled < self.history.len() => self.recall(self.recalled + 1),
            None => {}
        }
    }

    fn down(&mut self) {
        match self.recalled.checked_sub(1) {
            Some(newer) => self.recall(newer),
            None => self.cursor += 1,
        }
    }

    fn recall(&mut self, back: usize) {
        let text = self.history.get(self.history.len() - back).cloned().unwrap_or_default();
        (self.input, self.recalled) = (Input::new(text), back);
    }

    pub fn paste(&mut self, text: &str) {
        for letter in text.chars().filter(|letter| !letter.is_control()).take(4096) {
            self.input.handle(InputRequest::InsertChar(letter));
        }
    }

    pub fn point(&mut self, mouse: MouseEvent, screen: Rect) {
        let (area, count) = (self.areas(screen).choices, self.choices().len());
        match mouse.kind {
            MouseEventKind::ScrollDown => self.cursor += 1,
            MouseEventKind::ScrollUp => self.cursor = self.cursor.saturating_sub(1),
            MouseEventKind::Down(_) if area.contains(Position::new(mouse.column, mouse.row)) => {
                let row =
                    first_row(self.cursor, count, area.height) + usize::from(mouse.row - area.y);
                if row < count {
                    (self.cursor, self.decision) = (row, Some(Decision::Accept));
                }
            }
            _ => {}
        }
    }
}
