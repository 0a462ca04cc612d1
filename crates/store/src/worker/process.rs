//! One worker process, as the program sees it.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::serve::ARGUMENT;
use super::wire;
use crate::{DataFile, Result};

/// How often to look whether a silent worker was stopped by a signal.
const POLL: Duration = Duration::from_secs(2);
/// The status with which the dynamic loader gives up.
const NOT_LOADED: i32 = 127;

pub(super) struct Worker {
    child: Child,
    socket: UnixStream,
    /// The [`DataFile::id`] of the file that it holds.
    pub(super) file: Option<u64>,
}

/// How a worker came to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Death {
    /// It ran past its deadline.
    Deadline,
    /// A library failed in it.
    Crash,
    /// The system or a person ended it.
    Killed,
}

impl Worker {
    pub(super) fn spawn() -> io::Result<Self> {
        type Reply = mpsc::Sender<io::Result<Worker>>;
        // A worker is killed when the thread that started it ends, so one thread starts them all.
        static SPAWNER: Mutex<Option<mpsc::Sender<Reply>>> = Mutex::new(None);
        let spawner = match &mut *SPAWNER.lock() {
            Some(spawner) => spawner.clone(),
            none => {
                let (spawner, replies) = mpsc::channel::<Reply>();
                let serve = move || replies.iter().for_each(|to| drop(to.send(Self::spawn_here())));
                std::thread::Builder::new().stack_size(128 << 10).spawn(serve)?;
                none.insert(spawner).clone()
            }
        };
        let (reply, worker) = mpsc::channel();
        spawner.send(reply).map_err(|_| io::ErrorKind::BrokenPipe)?;
        worker.recv().map_err(io::Error::other)?
    }

    fn spawn_here() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(POLL))?;
        // This link still leads to the running program after an update has replaced its file.
        let child = Command::new("/proc/self/exe")
            .arg0("opmd")
            .arg(ARGUMENT)
            // ADIOS2 crashes without it.
            .env("HOME", std::env::var_os("HOME").unwrap_or("/".into()))
            .stdin(OwnedFd::from(theirs))
            .spawn()?;
        Ok(Self { child, socket, file: None })
    }

    /// The answer, or `None` if the worker is dead.
    pub(super) fn ask(&mut self, file: &DataFile, message: &[u8]) -> Result<Option<Vec<u8>>> {
        let descriptor = if self.file == Some(file.id()) { None } else { Some(file.descriptor()?) };
        self.file = Some(file.id());
        if wire::send(&self.socket, message, descriptor.as_ref().map(AsFd::as_fd)).is_err() {
            return Ok(None);
        }
        drop(descriptor);
        loop {
            match wire::receive(&self.socket) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && !self.is_stopped() => {}
                outcome => return Ok(outcome.ok().map(|(answer, _)| answer)),
            }
        }
    }

    fn is_stopped(&self) -> bool {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
        matches!(waitid(WaitId::Pid(Pid::from_child(&self.child)), options), Ok(Some(_)))
    }

    /// Ends a worker that gave no answer.
    pub(super) fn reap(mut self) -> Death {
        let _ = self.child.kill();
        let status = self.child.wait().ok();
        match status.map(|status| (status.signal(), status.code())) {
            Some((Some(libc::SIGVTALRM), _)) => Death::Deadline,
            Some((Some(libc::SIGKILL | libc::SIGTERM), _) | (_, Some(NOT_LOADED))) => Death::Killed,
            _ => Death::Crash,
        }
    }
}
