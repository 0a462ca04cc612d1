//! All that the browser knows. Nothing here touches a file or the terminal.

mod commands;
mod content;
mod dialog;
mod errands;
mod journey;
mod mouse;
mod movement;
mod offers;
mod requests;
mod session;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use crossterm::event::{Event, KeyEvent, KeyEventKind};
use ratatui::layout::Rect;
use widgets::Theme;

pub use self::content::Content;
pub use self::dialog::{Dialog, Purpose};
pub use self::session::{Areas, Focus, Lineouts, Session};
use super::Browse;
use super::jobs::{Action, Choice, ListSeries, Open, Opened, Tone};
use super::keys::{self, Command, Direction};
use super::loader::Slot;
use super::pixels::Pixels;
use crate::view::ReadBudget;

/// How often the screen is drawn while something is being read.
const PROGRESS: Duration = Duration::from_millis(100);

/// How long a key waits for the iteration that it acts on.
const TYPE_AHEAD: Duration = Duration::from_secs(1);

/// What lies over the panes and takes the keys.
pub enum Overlay {
    /// The keys, scrolled by so many lines.
    Help(usize),
    /// Text that has been copied, in case the clipboard did not get it.
    Copied(String),
    Dialog(Box<Dialog>),
}

pub struct App {
    pub theme: Theme,
    pub pixels: Option<Pixels>,
    pub session: Option<Session>,
    pub overlay: Option<Overlay>,
    /// Text that is yet to be sent to the clipboard.
    pub clipboard: Option<String>,
    pub quit: bool,
    /// The command line, whose path and region hold for the first series that is opened.
    arguments: Browse,
    pub opening: Slot<Open>,
    neighbours: Slot<ListSeries>,
    /// Whether a series has been chosen on screen. Until then, a failure to open ends the program.
    chosen: bool,
    /// The most samples across and up that a plot is read with.
    sharpness: [usize; 2],
    /// Keys that were typed ahead of what they act on, with the time until which each waits.
    typed: VecDeque<(KeyEvent, Instant)>,
}

impl App {
    pub fn new(arguments: Browse, theme: Theme) -> Self {
        let mut opening = Slot::default();
        opening.want(Some(Open {
            words: arguments.words.clone(),
            pick: arguments.iterations.pick.clone(),
        }));
        Self {
            theme,
            pixels: None,
            session: None,
            overlay: None,
            clipboard: None,
            quit: false,
            arguments,
            opening,
            neighbours: Slot::default(),
            chosen: false,
            sharpness: ReadBudget::CELLS,
            typed: VecDeque::new(),
        }
    }

    /// Takes in what has been read and typed, and asks for what is needed now.
    pub fn update(&mut self, screen: Rect) -> Result<()> {
        self.sharpness = if self.pixels.is_some() { ReadBudget::PIXELS } else { sharpness(screen) };
        self.settle()?;
        while let Some(&(key, _)) =
            self.typed.front().filter(|(key, until)| !self.must_wait(*key, *until))
        {
            self.typed.pop_front();
            self.press(key);
            self.settle()?;
        }
        Ok(())
    }

    /// A stalled read holds up keys only for a moment, and quitting not at all.
    fn must_wait(&self, key: KeyEvent, until: Instant) -> bool {
        let mut commands = self.typed.iter().filter_map(|&(key, _)| keys::command(key));
        let quitting = commands.find(|command| *command == Command::Quit || command.opens_dialog())
            == Some(Command::Quit);
        let session = self.session.as_ref().filter(|_| until > Instant::now());
        match (&self.overlay, keys::command(key)) {
            (Some(Overlay::Dialog(dialog)), _) => dialog.is_deciding(),
            (_, None | Some(Command::Help | Command::Back)) => false,
            _ if quitting => false,
            _ if self.opening.busy() => true,
            (_, Some(Command::Step(_) | Command::Show(_) | Command::Move(_) | Command::Play)) => {
                session.is_some_and(Session::is_starting)
            }
            _ => session.is_some_and(|session| session.slots.page.busy()),
        }
    }

    fn settle(&mut self) -> Result<()> {
        self.opening.receive();
        match self.opening.news() {
            Some(Ok(opened)) => self.enter(&opened),
            Some(Err(error)) => self.fail(error)?,
            None => {}
        }
        self.neighbours.receive();
        if let Some(Ok(patterns)) = self.neighbours.news() {
            self.offer_series(&patterns);
            self.neighbours.want(None);
        }
        if let Some(Overlay::Dialog(dialog)) = &mut self.overlay
            && let Some(action) = dialog.update()
        {
            self.overlay = None;
            self.perform(action);
        }
        while let Some(Err(error)) =
            self.session.as_mut().map(|session| session.update(self.sharpness))
        {
            self.fail(error)?;
        }
        Ok(())
    }

    fn fail(&mut self, error: series::Error) -> Result<()> {
        ensure!(self.chosen, error);
        self.session.iter_mut().for_each(|session| session.say(&error.to_string(), Tone::Error));
        Ok(())
    }

    /// When [`App::tick`] is next due; never, if nothing is going on.
    pub fn alarm(&self) -> Option<Instant> {
        let waiting = !self.typed.is_empty() || self.session.as_ref().is_some_and(Session::busy);
        if waiting { Some(Instant::now() + PROGRESS) } else { self.session.as_ref()?.playing }
    }

    pub fn tick(&mut self) {
        self.session.iter_mut().for_each(Session::play_on);
    }

    pub fn handle(&mut self, event: &Event) {
        match (event, &mut self.overlay, &mut self.session) {
            (&Event::Key(key), ..) if keys::is_interrupt(key) => self.quit = true,
            (&Event::Key(key), ..) if key.kind != KeyEventKind::Release => {
                self.typed.push_back((keys::normal(key), Instant::now() + TYPE_AHEAD))
            }
            (Event::Paste(text), Some(Overlay::Dialog(dialog)), _) => dialog.paste(text),
            (&Event::Mouse(mouse), Some(Overlay::Dialog(dialog)), _) => dialog.point(mouse),
            (&Event::Mouse(mouse), None, Some(session)) => session.point(mouse),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        let command = keys::command(key);
        match (self.overlay.take(), command) {
            (Some(Overlay::Dialog(_)), Some(Command::Back)) => self.quit = self.session.is_none(),
            (Some(Overlay::Dialog(dialog)), _) => self.type_into(dialog, key),
            (_, Some(Command::Quit)) => self.quit = true,
            (
                Some(Overlay::Help(scroll)),
                Some(Command::Move(direction) | Command::Leap(direction)),
            ) => {
                let down = matches!(direction, Direction::South | Direction::East);
                self.overlay =
                    Some(Overlay::Help(scroll.saturating_add_signed(if down { 4 } else { -4 })));
            }
            (Some(_), None | Some(Command::Back | Command::Open))
            | (Some(Overlay::Help(_)), Some(Command::Help))
            | (None, None) => {}
            // A key that was read off the help works at once.
            (_, Some(command)) => self.apply(command),
        }
    }

    fn type_into(&mut self, mut dialog: Box<Dialog>, key: KeyEvent) {
        let answered = match (dialog.press(key), &mut self.session) {
            (Some((purpose, text)), Some(session)) => session
                .answer(purpose, &text)
                .map_err(|error| dialog.complaint = Some(error.to_string()))
                .is_ok(),
            _ => false,
        };
        self.overlay = (!answered).then_some(Overlay::Dialog(dialog));
    }

    fn apply(&mut self, command: Command) {
        match (command, &mut self.session) {
            (Command::Help, _) => self.overlay = Some(Overlay::Help(0)),
            (Command::ChooseSeries, session) => {
                let named =
                    self.arguments.words.first().filter(|_| self.chosen || session.is_none());
                let own = || session.as_ref()?.series.pattern().parent().map(PathBuf::from);
                self.neighbours
                    .want(Some(ListSeries(named.cloned().or_else(own).unwrap_or_default())));
            }
            (_, Some(session)) => {
                self.overlay = session.apply(command).map(|dialog| Overlay::Dialog(dialog.into()))
            }
            (_, None) => {}
        }
    }

    fn perform(&mut self, action: Action) {
        match (action, &mut self.session) {
            (Action::Open(pattern), session) => {
                let first = self.opening.output().filter(|_| session.is_none());
                let path = first.and_then(|opened| opened.path()).map(PathBuf::from);
                let pick = self.arguments.iterations.pick.clone().filter(|_| first.is_some());
                self.chosen = true;
                self.opening.want(None);
                self.opening
                    .want(Some(Open { words: [pattern].into_iter().chain(path).collect(), pick }));
            }
            (Action::Copy(text), _) => {
                self.clipboard = Some(text.clone());
                self.overlay = Some(Overlay::Copied(text));
            }
            (action, Some(session)) => session.perform(action),
            (_, None) => {}
        }
    }

    fn enter(&mut self, opened: &Opened) {
        match opened {
            Opened::Several(patterns, _) => self.offer_series(patterns),
            Opened::One(series, position, path) => {
                self.session =
                    Some(Session::new(series.clone(), *position, path.clone(), &self.arguments));
                self.arguments.region = Default::default();
            }
        }
    }

    fn offer_series(&mut self, patterns: &[PathBuf]) {
        let choice = |pattern: &PathBuf| {
            Choice::new(&pattern.to_string_lossy(), "", Action::Open(pattern.clone()))
        };
        self.overlay = Some(Overlay::Dialog(
            Dialog::choose("Open a series", patterns.iter().map(choice)).into(),
        ));
    }
}

/// Half as many samples again as there are half blocks, in steps so that few resizes need a read.
fn sharpness(screen: Rect) -> [usize; 2] {
    let (across, up) = (usize::from(screen.width) * 3 / 2, usize::from(screen.height) * 3);
    [
        across.max(1).next_multiple_of(ReadBudget::CELLS[0]),
        up.max(1).next_multiple_of(ReadBudget::CELLS[1]),
    ]
}
