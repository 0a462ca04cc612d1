//! The program's side: lending workers out, and replacing those that die.

use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::process::{Death, Worker};
use crate::system::ledger;
use crate::{Cause, DataFile, Error, Result};

/// After waiting this long for a busy worker, assume that it is stalled and start another.
const STALL: Duration = Duration::from_millis(150);
/// How often a request tries to start a worker while there is none, with a [`STALL`] between.
const SPAWN_TRIES: u32 = 3;
/// Under a limit that leaves less than this, libraries crash on sound files too.
const TIGHT_MEMORY: u64 = 128 << 20;

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), alive: 0 });
static RETURNED: Condvar = Condvar::new();

/// Whether a worker will have to wait for the file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reads {
    /// All of the file is in the page cache.
    Cached,
    Uncached,
}

struct Pool {
    /// Least recently used first.
    idle: Vec<Worker>,
    alive: usize,
}

pub(super) fn ask(file: &DataFile, reads: Reads, message: &[u8]) -> Result<Vec<u8>> {
    let (mut worker, mut is_retry) = (take(file.id(), reads)?, false);
    loop {
        if let Some(answer) = worker.ask(file, message).transpose() {
            POOL.lock().idle.push(worker);
            RETURNED.notify_one();
            return answer;
        }
        let death = worker.reap();
        if is_retry || death == Death::Deadline {
            vacate();
            return Err(verdict(death, file));
        }
        // An earlier file or a person may have done it. A new worker has nothing but this request
        // to die of, which an idle one cannot promise.
        worker = Worker::spawn().or_else(|_| {
            vacate();
            take(file.id(), reads)
        })?;
        is_retry = true;
    }
}

fn verdict(death: Death, file: &DataFile) -> Error {
    let damaged = |what| file.blame(Cause::damaged(format!("the library that reads it {what}")));
    match death {
        Death::Deadline => damaged("does not come to an end"),
        Death::Crash if ledger().budget.memory < TIGHT_MEMORY => {
            Cause::out_of_memory().at_no_file()
        }
        Death::Crash => damaged("crashed or ran out of memory"),
        Death::Killed => Error::Resources(format!(
            "the process that reads {} was killed twice, perhaps for want of memory",
            file.path().display()
        )),
    }
}

/// Gives up the place of a worker that is gone.
fn vacate() {
    POOL.lock().alive -= 1;
    RETURNED.notify_one();
}

/// An idle worker, best the one that holds `file`, or else a new one.
fn take(file: u64, reads: Reads) -> Result<Worker> {
    let (ledger, mut pool) = (ledger(), POOL.lock());
    let (mut stalled, mut failures) = (false, 0);
    while pool.idle.is_empty() {
        let wanted = match reads {
            _ if stalled => usize::MAX,
            _ if failures > 0 => 0,
            Reads::Cached => ledger.budget.threads,
            Reads::Uncached => ledger.lanes(),
        };
        if pool.alive >= wanted.min(ledger.budget.workers) {
            stalled = RETURNED.wait_for(&mut pool, STALL).timed_out();
            continue;
        }
        pool.alive += 1;
        let error = match MutexGuard::unlocked(&mut pool, Worker::spawn) {
            Ok(worker) => return Ok(worker),
            Err(error) => Cause::from(error),
        };
        // The system may have room again soon, so a failure is not remembered.
        (pool.alive, stalled, failures) = (pool.alive - 1, false, failures + 1);
        if pool.alive == 0 && failures >= SPAWN_TRIES {
            return Err(Error::Resources(format!(
                "cannot start a process to read HDF5 or ADIOS2 in: {error}; is `ulimit -u` reached?"
            )));
        }
    }
    let holder = pool.idle.iter().position(|worker| worker.file == Some(file));
    Ok(pool.idle.remove(holder.unwrap_or(0)))
}
