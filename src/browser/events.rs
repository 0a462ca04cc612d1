//! The event loop: draw because something changed, then sleep until something does.

use std::io;
use std::task::Poll;
use std::time::Instant;

use anyhow::Result;
use crossterm::event::{Event, EventStream};
use futures_util::StreamExt;
use ratatui::buffer::Buffer;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::{JoinHandle, spawn_blocking};

use super::app::App;
use super::loader::WAKE_UP;
use super::opening::Open;
use super::pixels::{self, Pixels};
use super::session::Start;
use super::supervisor::ENDINGS;
use super::terminal::Terminal;
use super::{keys, screen};
use crate::appearance::{Appearance, Graphics, variable};

/// A frame of this many bytes takes a slow link long enough to be worth a receipt.
const LARGE_FRAME: usize = 8 << 10;

/// Runs the browser until it is told to quit, or until a signal comes, which it returns.
pub async fn run(open: Open, start: Start, appearance: &Appearance) -> Result<Option<i32>> {
    let (theme, graphics) = (appearance.theme(true)?, appearance.graphics());
    let mut signals = Signals::new()?;
    let mut input = Input::new(Pixels::worth_asking(graphics, &theme));
    let mut app = App::new(open, start, theme);
    app.pixels = Pixels::forced(graphics);
    let mut terminal = Terminal::take()?;
    let (mut dirty, mut suspending) = (true, false);
    loop {
        app.update(terminal.area())?;
        if app.quit {
            return Ok(None);
        }
        if let Some(text) = app.clipboard.take() {
            terminal.copy(&text)?;
        }
        // The rest of a frame, or an answer to it, must not reach the shell.
        if suspending && terminal.ready() && input.answer.is_none() {
            terminal.suspend()?;
            (dirty, suspending) = (true, false);
            app.pixels.iter_mut().for_each(Pixels::forget);
        }
        if dirty && terminal.ready() && !input.awaits_receipt {
            let mut frame = Buffer::empty(terminal.area());
            screen::draw(&app, &mut frame);
            if graphics == Some(Graphics::Ascii) {
                widgets::to_ascii(&mut frame);
            }
            terminal.show(frame)?;
            dirty = false;
        }
        // Playing waits for the screen, so that it goes no faster than the link.
        let alarm = app.alarm().filter(|_| !dirty);
        tokio::select! {
            biased;
            signal = signals.next() => return Ok(Some(signal)),
            heard = input.next() => match heard? {
                Heard::Event(Event::Resize(columns, rows)) => terminal.resize(columns, rows)?,
                Heard::Event(Event::Key(key)) if keys::is_suspension(key) => suspending = true,
                Heard::Event(event) => app.handle(&event),
                Heard::Graphics(pixels) => app.pixels = pixels.map(|pixels| *pixels),
                Heard::Receipt => continue,
            },
            bytes = terminal.written() => {
                input.after_frame(bytes?);
                continue;
            }
            () = WAKE_UP.notified() => {}
            () = sleep_until(alarm) => app.tick(),
        }
        dirty = true;
    }
}

async fn sleep_until(alarm: Option<Instant>) {
    match alarm {
        Some(alarm) => tokio::time::sleep_until(alarm.into()).await,
        None => std::future::pending().await,
    }
}

struct Signals(Vec<(i32, Signal)>);

impl Signals {
    fn new() -> io::Result<Self> {
        let listen = |number| Ok((number, signal(SignalKind::from_raw(number))?));
        ENDINGS.into_iter().map(listen).collect::<io::Result<_>>().map(Self)
    }

    async fn next(&mut self) -> i32 {
        std::future::poll_fn(|context| {
            let received = self.0.iter_mut().find_map(|(number, signal)| {
                signal.poll_recv(context).is_ready().then_some(*number)
            });
            received.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

enum Heard {
    Event(Event),
    Graphics(Option<Box<Pixels>>),
    /// The frames so far have reached the terminal.
    Receipt,
}

/// The terminal's input: keys, and now and then the answer to a question, for which keys wait.
struct Input {
    events: Option<EventStream>,
    /// Whether to ask after the next frame, which is the first.
    asks_for_graphics: bool,
    awaits_receipt: bool,
    answer: Option<JoinHandle<Option<Heard>>>,
    /// sshd takes megabytes before a write blocks, so behind it only an answer from the terminal
    /// shows that a frame has arrived. A multiplexer would answer in the terminal's place.
    receipts: bool,
}

impl Input {
    fn new(asks_for_graphics: bool) -> Self {
        Self {
            events: None,
            asks_for_graphics,
            awaits_receipt: false,
            answer: None,
            receipts: variable("SSH_TTY").is_some() && !pixels::is_multiplexed(),
        }
    }

    fn after_frame(&mut self, bytes: usize) {
        let ask: fn() -> Option<Heard> = if std::mem::take(&mut self.asks_for_graphics) {
            || Some(Heard::Graphics(Pixels::ask().map(Box::new)))
        } else if self.receipts && bytes >= LARGE_FRAME && self.answer.is_none() {
            self.awaits_receipt = true;
            || crossterm::cursor::position().ok().map(|_| Heard::Receipt)
        } else {
            return;
        };
        self.events = None;
        self.answer = Some(spawn_blocking(ask));
    }

    async fn next(&mut self) -> io::Result<Heard> {
        if let Some(answer) = &mut self.answer {
            let heard = answer.await?;
            (self.answer, self.awaits_receipt) = (None, false);
            self.receipts &= heard.is_some();
            return Ok(heard.unwrap_or(Heard::Receipt));
        }
        let event = self.events.get_or_insert_default().next().await;
        event.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())).map(Heard::Event)
    }
}
