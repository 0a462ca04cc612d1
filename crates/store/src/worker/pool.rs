//! The program's side: starting workers, lending them out, and replacing those that die.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::serve::{ARGUMENT, Session};
use super::{Reads, Request, wire};
use crate::system::files::DESCRIPTORS;
use crate::{Cause, DataFile, Result, parallel};

/// Each costs a few megabytes.
const MOST_WORKERS: usize = 16;
/// After waiting this long for a busy worker, assume that it is stalled and start another.
const STALL: Duration = Duration::from_millis(150);
/// How often to look whether a silent worker was stopped by a signal.
const PULSE: Duration = Duration::from_secs(2);

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), alive: 0, ceiling: 0 });
static RETURNED: Condvar = Condvar::new();

struct Pool {
    /// Least recently used first.
    idle: Vec<Worker>,
    alive: usize,
    /// How many the system lets us have; none until workers are enabled.
    ceiling: usize,
}

struct Worker {
    child: Child,
    socket: UnixStream,
    /// The [`DataFile::id`] of the file that it holds.
    file: Option<u64>,
}

pub(super) fn enable() {
    POOL.lock().ceiling = usize::MAX;
}

pub(super) fn ask(file: &DataFile, reads: Reads, request: &Request) -> Result<Vec<u8>> {
    let message = postcard::to_stdvec(&(file.path().as_os_str().as_bytes(), request));
    let message = message.map_err(|error| file.blame(Cause::Io(error.to_string())))?;
    // A worker that someone else killed is not the file's fault, so others get a try.
    let mut tries = 0;
    loop {
        let Some(mut worker) = take(file.id(), reads) else {
            return ask_here(file, request);
        };
        let answer = worker.ask(file, &message);
        if let Some(answer) = answer.transpose() {
            POOL.lock().idle.push(worker);
            RETURNED.notify_one();
            return answer;
        }
        let signal = worker.bury();
        tries += 1;
        if signal == Some(libc::SIGVTALRM) {
            return Err(
                file.blame(Cause::damaged("the library that reads it does not come to an end"))
            );
        } else if signal != Some(libc::SIGKILL) && signal != Some(libc::SIGTERM) && tries > 1
            || tries > MOST_WORKERS
        {
            return Err(file
                .blame(Cause::damaged("the library that reads it crashed or ran out of memory")));
        }
    }
}

/// An idle or new worker; `None` if there can be none.
fn take(file: u64, reads: Reads) -> Option<Worker> {
    let mut pool = POOL.lock();
    let mut stalled = false;
    while pool.ceiling > 0 {
        if !pool.idle.is_empty() {
            let holder = pool.idle.iter().position(|worker| worker.file == Some(file));
            return Some(pool.idle.remove(holder.unwrap_or(0)));
        }
        let wanted = match reads {
            _ if stalled => usize::MAX,
            Reads::Cached => parallel::threads(),
            Reads::Uncached => parallel::lanes(),
        };
        let affordable = MOST_WORKERS.max(parallel::threads()).min((*DESCRIPTORS / 3).max(2));
        if pool.alive < wanted.min(affordable).min(pool.ceiling) {
            pool.alive += 1;
            drop(pool);
            if let Ok(worker) = Worker::start() {
                return Some(worker);
            }
            pool = POOL.lock();
            pool.alive -= 1;
            pool.ceiling = pool.alive;
            RETURNED.notify_all();
        } else {
            stalled = RETURNED.wait_for(&mut pool, STALL).timed_out();
        }
    }
    None
}

fn ask_here(file: &DataFile, request: &Request) -> Result<Vec<u8>> {
    static HERE: LazyLock<Mutex<(Option<u64>, Session)>> = LazyLock::new(Mutex::default);
    let (held, session) = &mut *HERE.lock();
    if *held != Some(file.id()) {
        let copy = file.descriptor()?.try_clone().map_err(|error| file.blame(error.into()))?;
        session.switch(file.path(), copy);
        *held = Some(file.id());
    }
    Ok(session.answer(request))
}

impl Worker {
    fn start() -> io::Result<Self> {
        type Order = mpsc::Sender<io::Result<Worker>>;
        // A worker is killed when the thread that started it ends, so one thread starts them all.
        static STARTER: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
            let (sender, orders) = mpsc::channel::<Order>();
            let start = move || orders.iter().for_each(|order| drop(order.send(Worker::spawn())));
            // Without the thread, orders fail and the work is done in this process.
            let _ = std::thread::Builder::new().stack_size(128 << 10).spawn(start);
            sender
        });
        let (order, delivery) = mpsc::channel();
        STARTER.send(order).map_err(|_| io::ErrorKind::WouldBlock)?;
        delivery.recv().map_err(io::Error::other)?
    }

    fn spawn() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PULSE))?;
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
    fn ask(&mut self, file: &DataFile, message: &[u8]) -> Result<Option<Vec<u8>>> {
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

    /// Ends the worker, and returns the signal that it died of.
    fn bury(mut self) -> Option<i32> {
        let _ = self.child.kill();
        let status = self.child.wait();
        POOL.lock().alive -= 1;
        RETURNED.notify_one();
        status.ok()?.signal()
    }
}
