//! The terminal: taking it over, sending it frames without blocking, and giving it back.

use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::{cursor, execute, queue, style::ResetColor};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::{buffer::Buffer, layout::Rect};
use rustix::process::{Signal, kill_current_process_group};
use tokio::task::{JoinHandle, spawn_blocking};

/// Clicks, drags and the wheel. crossterm's own command would report every movement as well.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";
/// How long leaving waits for a terminal that takes no more output.
const PATIENCE: Duration = Duration::from_secs(1);

static TAKEN: AtomicBool = AtomicBool::new(false);

/// The alternate screen in raw mode, until this is dropped or the program panics.
pub struct Terminal {
    /// What is on screen once the write in flight is done.
    shown: Buffer,
    /// What goes out with the next frame.
    pending: Vec<u8>,
    writing: Option<JoinHandle<io::Result<usize>>>,
}

impl Terminal {
    pub fn take() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            std::process::exit(101);
        }));
        let mut this = Self { shown: Buffer::default(), pending: Vec::new(), writing: None };
        this.enter()?;
        Ok(this)
    }

    fn enter(&mut self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        TAKEN.store(true, Relaxed);
        queue!(self.pending, terminal::EnterAlternateScreen, cursor::Hide, EnableBracketedPaste)?;
        self.pending.extend(MOUSE_ON.bytes());
        let (columns, rows) = terminal::size()?;
        self.resize(columns, rows)
    }

    /// Gives the terminal back to the shell and stops, with the workers, until `fg`.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        kill_current_process_group(Signal::TSTP)?;
        self.enter()
    }

    /// Starts again from an empty screen of that size.
    pub fn resize(&mut self, columns: u16, rows: u16) -> io::Result<()> {
        self.shown = Buffer::empty(Rect::new(0, 0, columns, rows));
        queue!(self.pending, Clear(ClearType::All))
    }

    pub fn area(&self) -> Rect {
        self.shown.area
    }

    /// Asks the terminal to put `text` on the clipboard of the machine that the user sits at.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        queue!(self.pending, CopyToClipboard::to_clipboard_from(text))
    }

    /// Whether the last frame is out. Until then no other is drawn, so a slow link skips frames.
    pub fn ready(&self) -> bool {
        self.writing.is_none()
    }

    /// Sends what differs from the last frame, which may be nothing.
    pub fn show(&mut self, frame: Buffer) -> io::Result<()> {
        let changes = self.shown.diff(&frame);
        if !changes.is_empty() {
            queue!(self.pending, BeginSynchronizedUpdate)?;
            CrosstermBackend::new(&mut self.pending).draw(changes.into_iter())?;
            queue!(self.pending, EndSynchronizedUpdate)?;
        }
        self.shown = frame;
        let bytes = std::mem::take(&mut self.pending);
        self.writing = (!bytes.is_empty()).then(|| spawn_blocking(move || send(&bytes)));
        Ok(())
    }

    /// Waits until the frame in flight is out, and gives its size. Without one it waits for ever.
    pub async fn written(&mut self) -> io::Result<usize> {
        let Some(writing) = &mut self.writing else {
            return std::future::pending().await;
        };
        let outcome = writing.await;
        self.writing = None;
        outcome?
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Waits until the terminal is gone, as when the connection drops.
pub fn wait_for_hangup() -> io::Result<()> {
    let (mut poll, mut events) = (mio::Poll::new()?, mio::Events::with_capacity(1));
    let terminal = &mut mio::unix::SourceFd(&io::stdout().as_raw_fd());
    poll.registry().register(terminal, mio::Token(0), mio::Interest::READABLE)?;
    while !events.iter().any(mio::event::Event::is_read_closed) {
        match poll.poll(&mut events, None) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

fn send(bytes: &[u8]) -> io::Result<usize> {
    let mut out = io::stdout().lock();
    if TAKEN.load(Relaxed) {
        out.write_all(bytes)?;
        out.flush()?;
    }
    Ok(bytes.len())
}

/// Errors are ignored: the terminal may be gone, and there is nobody left to tell.
fn restore() {
    if !TAKEN.swap(false, Relaxed) {
        return;
    }
    let leave = || {
        let mut out = io::stdout().lock();
        let _ = out.write_all(MOUSE_OFF.as_bytes());
        let _ = execute!(
            out,
            DisableBracketedPaste,
            ResetColor,
            terminal::LeaveAlternateScreen,
            cursor::Show
        );
    };
    let (left, wait) = mpsc::channel();
    let leave_and_tell = move || {
        leave();
        left.send(())
    };
    match std::thread::Builder::new().spawn(leave_and_tell) {
        Ok(_) => drop(wait.recv_timeout(PATIENCE)),
        Err(_) => leave(),
    }
    let _ = terminal::disable_raw_mode();
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    const CHILD: &str = "OPMD_TEST_PANICS";

    /// It runs itself again in a pseudo-terminal, where a job panics while the screen is taken.
    #[test]
    fn a_panic_gives_the_terminal_back_before_it_prints() {
        if std::env::var_os(CHILD).is_some() {
            let terminal = Terminal::take().unwrap();
            send(&terminal.pending).unwrap();
            let _ = std::thread::spawn(|| panic!("the reason")).join();
            std::process::abort();
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "a_panic_gives_the_terminal_back"]);
        command.env(CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut sent = Vec::new();
        // The end of a pseudo-terminal may be an error.
        let _ = pty.master.try_clone_reader().unwrap().read_to_end(&mut sent);
        assert_eq!(child.wait().unwrap().exit_code(), 101);

        assert!(String::from_utf8_lossy(&sent).contains(MOUSE_ON));
        let mut parser = vt100::Parser::default();
        parser.process(&sent);
        let screen = parser.screen();
        assert!(screen.contents().contains("the reason"), "{}", screen.contents());
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert!(format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON"));
    }
}
