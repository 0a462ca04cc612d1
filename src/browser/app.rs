//! All that the browser knows: a session or the wait for one, what lies over it, and the keys that
//! are yet to act. Nothing here touches a file or the terminal.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use crossterm::event::{Event, KeyEvent, KeyEventKind};
use ratatui::layout::Rect;
use widgets::Theme;

use super::chooser::{self, series_below};
use super::cursor::Playback;
use super::dialog::{Action, Choice, Dialog, Run};
use super::keys::{self, Command};
use super::loader::Slot;
use super::open_series::OpenSeries;
use super::opening::{Open, Opened};
use super::pixels::Pixels;
use super::report::{Row, Tone};
use super::session::{Session, Start};
use crate::view::ReadBudget;

/// How often the screen is drawn while something is being read.
const PROGRESS: Duration = Duration::from_millis(100);
/// How long a key waits for the iteration that it acts on.
const TYPE_AHEAD: Duration = Duration::from_secs(1);
/// The lines that the help scrolls by, and no fewer than it has in one column.
const HELP_STEP: usize = 4;
const HELP_LINES: usize = 48;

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
    screen: Rect,
    /// What the command line named.
    named: Open,
    /// Its region holds for the first series that is opened.
    start: Start,
    opening: Slot<Open>,
    opens_as: Run,
    /// Whether a series has been chosen on screen. Until then, a failure to open ends the program.
    chosen: bool,
    /// What has been entered, by the title of the dialog.
    history: HashMap<&'static str, Vec<String>>,
    /// Keys that were typed ahead of what they act on, with the time until which each waits.
    typed: VecDeque<(KeyEvent, Instant)>,
}

impl App {
    pub fn new(named: Open, start: Start, theme: Theme) -> Self {
        let mut opening = Slot::default();
        opening.want(Some(named.clone()));
        Self {
            theme,
            pixels: None,
            session: None,
            overlay: None,
            clipboard: None,
            quit: false,
            screen: Rect::ZERO,
            named,
            start,
            opening,
            opens_as: Run::First,
            chosen: false,
            history: HashMap::new(),
            typed: VecDeque::new(),
        }
    }

    /// Takes in what has been read and typed, and asks for what is needed now.
    pub fn update(&mut self, screen: Rect) -> Result<()> {
        self.screen = screen;
        self.settle()?;
        while let Some(&(key, _)) =
            self.typed.front().filter(|&&(key, until)| !self.must_wait(key, until))
        {
            self.typed.pop_front();
            self.press(key);
            self.settle()?;
        }
        if let Some(pixels) = &mut self.pixels {
            let session = self.session.as_ref().filter(|_| self.overlay.is_none());
            pixels
                .update(session.and_then(|session| session.panes.shown.picture(&session.context)));
        }
        Ok(())
    }

    /// How opening a series is going, unless it has gone well.
    pub fn opening(&self) -> Option<Row> {
        let name = self.opening.job()?.words.first().map(|name| format!(" {}", name.display()));
        match self.opening.outcome().map(|outcome| outcome.as_deref()) {
            None => Some(Row::new(&format!("opening{}…", name.unwrap_or_default()), Tone::Muted)),
            Some(Ok(Opened::NotYet(why))) => {
                Some(Row::new(&format!("waiting for output; {why}"), Tone::Warning))
            }
            Some(Err(error)) if self.session.is_none() => {
                Some(Row::new(&format!("{error}; press o for another series"), Tone::Error))
            }
            Some(_) => None,
        }
    }

    /// When [`App::tick`] is next due; never, if nothing is going on.
    pub fn alarm(&self) -> Option<Instant> {
        let suggesting =
            matches!(&self.overlay, Some(Overlay::Dialog(dialog)) if dialog.suggestions.is_busy());
        if suggesting
            || !self.typed.is_empty()
            || self.session.as_ref().is_some_and(Session::is_busy)
        {
            return Some(Instant::now() + PROGRESS);
        }
        match self.session.as_ref()?.context.cursor.playback {
            Playback::Playing(due) => Some(due),
            _ => None,
        }
    }

    pub fn tick(&mut self) {
        self.session.iter_mut().for_each(Session::play_on);
    }

    pub fn handle(&mut self, event: &Event) {
        match (event, &mut self.overlay, &mut self.session) {
            (&Event::Key(key), ..) if keys::is_interrupt(key) => self.quit = true,
            (&Event::Key(key), ..) if key.kind != KeyEventKind::Release => {
                self.typed.push_back((keys::normal(key), Instant::now() + TYPE_AHEAD));
            }
            (Event::Paste(text), Some(Overlay::Dialog(dialog)), _) => dialog.paste(text),
            (&Event::Mouse(mouse), Some(Overlay::Dialog(dialog)), _) => {
                dialog.point(mouse, self.screen)
            }
            (&Event::Mouse(mouse), None, Some(session)) => session.point(mouse),
            _ => {}
        }
    }

    /// A stalled read holds up keys only for a moment, and quitting not at all.
    fn must_wait(&self, key: KeyEvent, until: Instant) -> bool {
        let mut commands = self.typed.iter().filter_map(|&(key, _)| keys::command(key));
        let decisive = commands.find(|command| *command == Command::Quit || command.opens_dialog());
        let session = self.session.as_ref().filter(|_| until > Instant::now());
        match (&self.overlay, keys::command(key)) {
            (_, Some(Command::Back)) if until <= Instant::now() => false,
            (Some(Overlay::Dialog(dialog)), _) => dialog.is_deciding(),
            (_, None | Some(Command::Help | Command::Back)) => false,
            _ if decisive == Some(Command::Quit) => false,
            _ if self.opening.is_busy() && self.opening.outcome().is_none() => true,
            (_, Some(Command::Step(_) | Command::Show(_) | Command::Move(..) | Command::Play)) => {
                session.is_some_and(Session::is_starting)
            }
            _ => session.is_some_and(|session| session.context.is_opening()),
        }
    }

    fn settle(&mut self) -> Result<()> {
        match self.opening.news() {
            Some(Ok(opened)) => self.enter(&opened),
            Some(Err(error)) => self.fail(error)?,
            None => {}
        }
        if let Some(Overlay::Dialog(dialog)) = &mut self.overlay
            && let Some(action) = dialog.update()
        {
            let (entered, history) =
                (dialog.input.value(), self.history.entry(dialog.title).or_default());
            history.retain(|earlier| earlier != entered);
            history.extend((!entered.is_empty()).then(|| entered.into()));
            self.overlay = None;
            self.perform(action);
        }
        let sharpness =
            if self.pixels.is_some() { ReadBudget::PIXELS } else { sharpness(self.screen) };
        while let Some(Err(error)) =
            self.session.as_mut().map(|session| session.update(self.screen, sharpness))
        {
            self.fail(error)?;
        }
        Ok(())
    }

    fn fail(&mut self, error: series::Error) -> Result<()> {
        ensure!(self.chosen, error);
        self.session
            .iter_mut()
            .for_each(|session| session.context.notice = Some(Row::error(&error)));
        Ok(())
    }

    fn press(&mut self, key: KeyEvent) {
        match (self.overlay.take(), keys::command(key)) {
            (Some(Overlay::Dialog(_)), Some(Command::Back)) => {
                self.quit = self.session.is_none() && !self.opening.is_busy();
            }
            (Some(Overlay::Dialog(mut dialog)), _) => {
                dialog.press(key);
                self.overlay = Some(Overlay::Dialog(dialog));
            }
            (_, Some(Command::Quit)) => self.quit = true,
            (Some(Overlay::Help(scroll)), Some(Command::Move(direction, _))) => {
                let scroll =
                    scroll.saturating_add_signed(keys::Stride::Leap.distance(direction, HELP_STEP));
                self.overlay = Some(Overlay::Help(scroll.min(HELP_LINES)));
            }
            (Some(_), None | Some(Command::Back | Command::Open))
            | (Some(Overlay::Help(_)), Some(Command::Help))
            | (None, None) => {}
            // A key that was read off the help works at once.
            (_, Some(command)) => self.apply(command),
        }
    }

    fn apply(&mut self, command: Command) {
        let dialog = match (command, &mut self.session) {
            (Command::Help, _) => return self.overlay = Some(Overlay::Help(0)),
            (Command::ChooseSeries, _) => Some(self.neighbours(Run::First)),
            (Command::ChooseSecondRun, Some(_)) => Some(self.neighbours(Run::Second)),
            (Command::Back, Some(_)) if self.opening.is_busy() => return self.opening.want(None),
            (_, session) => session.as_mut().and_then(|session| session.apply(command)),
        };
        self.overlay = dialog.map(|mut dialog| {
            dialog.history = self.history.get(dialog.title).cloned().unwrap_or_default();
            Overlay::Dialog(dialog.into())
        });
    }

    /// Offers the series in the folder that was named, or else in that of the open one. Another run
    /// is looked for in the current folder too.
    fn neighbours(&self, run: Run) -> Dialog {
        let context = self.session.as_ref().map(|session| &session.context);
        let own = context
            .filter(|_| !self.chosen)
            .and_then(|context| context.run.series().pattern().parent());
        let folder =
            own.map(PathBuf::from).or(self.named.words.first().cloned()).unwrap_or_default();
        let mut folders = vec![folder];
        folders.extend((run == Run::Second).then(PathBuf::new));
        let second =
            context.and_then(|context| context.second.as_ref()).filter(|_| run == Run::Second);
        let close = second.map(|own| {
            Choice::new("none", &format!("close {}", own.run.name), Action::CloseSecondRun)
        });
        chooser::dialog(run, close, move || series_below(&folders))
    }

    fn perform(&mut self, action: Action) {
        match (action, &mut self.session) {
            (Action::Open(pattern, run), session) => {
                let path = self.start.path.take().map(PathBuf::from);
                let pick = self.named.pick.clone().filter(|_| session.is_none());
                (self.chosen, self.opens_as) = (true, run);
                self.opening
                    .restart(Open { words: [pattern].into_iter().chain(path).collect(), pick });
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
        match (opened, self.session.as_mut().filter(|_| self.opens_as == Run::Second)) {
            (Opened::NotYet(_), _) => {}
            (Opened::Several(patterns, path), _) => {
                self.start.path.clone_from(path);
                let patterns = patterns.clone();
                let dialog = chooser::dialog(self.opens_as, None, move || patterns.clone());
                self.overlay = Some(Overlay::Dialog(dialog.into()));
            }
            (Opened::One { series, name, .. }, Some(session)) => {
                session.compare_with(series.clone(), name)
            }
            (Opened::One { series, name, number, path }, None) => {
                let start = Start { path: path.clone(), ..self.start.clone() };
                self.start.region = Default::default();
                let mut session = Session::new(
                    OpenSeries::new(series.clone(), name.clone()),
                    *number,
                    start,
                    self.theme.clone(),
                );
                let before = self.session.take().map(|before| before.context.cursor.expressions);
                session.context.cursor.expressions = before.unwrap_or_default();
                self.session = Some(session);
            }
        }
    }
}

/// Half as many samples again as there are half blocks, in steps so that few resizes need a read.
fn sharpness(screen: Rect) -> [usize; 2] {
    let wanted = [usize::from(screen.width) * 3 / 2, usize::from(screen.height) * 3];
    [0, 1].map(|side| wanted[side].max(1).next_multiple_of(ReadBudget::CELLS[side]))
}
