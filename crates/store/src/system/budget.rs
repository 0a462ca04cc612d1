//! How much of the machine opmd may take, and what it knows of the file system's latency.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustix::process::{Resource, getrlimit};

/// Set to `high` or `low`, it replaces the measured [`Latency`].
const LATENCY_VARIABLE: &str = "OPMD_LATENCY";
/// An open that takes longer than this went over a network or to a disk.
const ROUND_TRIP: Duration = Duration::from_micros(200);
/// That many slow opens in a row mean high latency: a busy machine can delay any one of them.
const SLOW_OPENS: u8 = 3;
/// A login node is shared.
const POLITE_THREADS: usize = 8;
/// At 5 ms a request, `info` of 200 files takes 0.20 s with these, 0.27 s with 32, and no less with 96.
const LANES: usize = 52;
/// Each costs a few megabytes.
const WORKERS: usize = 16;
const MEMORY: u64 = 2 << 30;
/// The address space to allow for each thread, with its stack and its small buffers.
const THREAD_BYTES: u64 = 64 << 20;
/// Left to the standard streams, the terminal's event loop and the output.
pub(super) const RESERVED_DESCRIPTORS: usize = 22;

/// The limits on all reading. The default is polite, and fits the limits of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Threads that decode or fold at once.
    pub threads: usize,
    /// Threads that work at once while the latency is high. Most of them only wait.
    pub lanes: usize,
    /// Threads that fit into the address space, which bounds the two above.
    pub most_threads: usize,
    /// Bytes for the buffers of large pieces. A piece that alone needs more is still read.
    pub memory: u64,
    /// Data files that are open at once.
    pub open_files: usize,
    /// Processes that run libhdf5.
    pub workers: usize,
    /// `None` has it measured, by timing each open.
    pub latency: Option<Latency>,
}

/// How long the file system takes to answer a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latency {
    /// As long as a system call takes.
    Low,
    /// A round trip, so requests should be large, and many should be in flight.
    High,
}

/// What some work asked of the file system and of the decoders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Files opened.
    pub opens: u64,
    /// Reads, without those of the libraries.
    pub reads: u64,
    /// The bytes that they gave.
    pub read_bytes: u64,
    /// Requests to the libraries.
    pub requests: u64,
    /// The bytes that came out of the decoders.
    pub decoded_bytes: u64,
    /// The most bytes that were reserved at once.
    pub peak_memory: u64,
}

impl Default for Budget {
    fn default() -> Self {
        let limit = |resource| getrlimit(resource).current.unwrap_or(u64::MAX);
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let descriptors = spare_descriptors();
        Self {
            threads: cores.min(POLITE_THREADS),
            lanes: LANES.min(descriptors / 2),
            most_threads: (limit(Resource::As) / THREAD_BYTES).max(1) as usize,
            memory: MEMORY.min(limit(Resource::As).min(limit(Resource::Data)) / 4),
            open_files: descriptors / 2,
            workers: WORKERS.min(descriptors / 3).max(2),
            latency: match std::env::var(LATENCY_VARIABLE).as_deref() {
                Ok("high") => Some(Latency::High),
                Ok("low") => Some(Latency::Low),
                _ => None,
            },
        }
    }
}

/// The descriptors that data files and workers share.
pub(super) fn spare_descriptors() -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    limit.saturating_sub(RESERVED_DESCRIPTORS as u64).clamp(4, 512) as usize
}

static PROCESS: OnceLock<Ledger> = OnceLock::new();
thread_local!(static OWN: Cell<Option<&'static Ledger>> = const { Cell::new(None) });

impl Budget {
    /// Makes it the budget of the process. It has effect only before the first read.
    pub fn install(self) {
        PROCESS.get_or_init(|| Ledger::new(self));
    }

    /// Runs `work` and its helpers within this budget, and counts what they ask for.
    ///
    /// It is meant for tests: each call leaks a few words.
    pub fn measure<T>(self, work: impl FnOnce() -> T) -> (T, Traffic) {
        let ledger = Box::leak(Box::new(Ledger::new(self)));
        let outer = OWN.replace(Some(ledger));
        let outcome = work();
        OWN.set(outer);
        let traffic = Traffic {
            opens: ledger.opens.load(Relaxed),
            reads: ledger.reads.load(Relaxed),
            read_bytes: ledger.read_bytes.load(Relaxed),
            requests: ledger.requests.load(Relaxed),
            decoded_bytes: ledger.decoded_bytes.load(Relaxed),
            peak_memory: ledger.memory.used.lock().peak,
        };
        (outcome, traffic)
    }
}

/// Whether requests wait on the file system, so that many should be in flight.
pub fn high_latency() -> bool {
    ledger().high_latency()
}

/// A budget, and how much of it is in use.
#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) budget: Budget,
    /// Helper threads that exist, less the callers that are idle until their helpers finish.
    pub(super) helpers: AtomicIsize,
    pub(super) cores: Gate<usize>,
    pub(super) memory: Gate<Reserved>,
    /// How many of the latest opens in a row were slow.
    slow_opens: AtomicU8,
    opens: AtomicU64,
    reads: AtomicU64,
    read_bytes: AtomicU64,
    requests: AtomicU64,
    decoded_bytes: AtomicU64,
}

/// Something that threads take, and wait for.
#[derive(Default)]
pub(super) struct Gate<T> {
    pub(super) used: Mutex<T>,
    pub(super) freed: Condvar,
}

#[derive(Default)]
pub(super) struct Reserved {
    pub(super) bytes: u64,
    /// The threads that have a part of them.
    pub(super) holders: usize,
    pub(super) peak: u64,
}

/// The ledger that this thread works under.
pub(crate) fn ledger() -> &'static Ledger {
    OWN.get().unwrap_or_else(|| PROCESS.get_or_init(|| Ledger::new(Budget::default())))
}

impl Ledger {
    fn new(budget: Budget) -> Self {
        // The first open of a run is often its only one for a while, so it counts in full.
        Self { budget, slow_opens: AtomicU8::new(SLOW_OPENS - 1), ..Self::default() }
    }

    /// Puts a new thread under it.
    pub(super) fn adopt_thread(&'static self) {
        OWN.set(Some(self));
    }

    pub(crate) fn high_latency(&self) -> bool {
        match self.budget.latency {
            Some(latency) => latency == Latency::High,
            None => self.slow_opens.load(Relaxed) >= SLOW_OPENS,
        }
    }

    /// How many threads should work at once, counting those that wait on the file system.
    pub(crate) fn lanes(&self) -> usize {
        let Budget { threads, lanes, most_threads, .. } = self.budget;
        if self.high_latency() { lanes.max(threads) } else { threads }.min(most_threads)
    }

    pub(super) fn count_open(&self, took: Duration) {
        let slow =
            if took < ROUND_TRIP { 0 } else { self.slow_opens.load(Relaxed).saturating_add(1) };
        self.slow_opens.store(slow, Relaxed);
        self.opens.fetch_add(1, Relaxed);
    }

    pub(super) fn count_read(&self, bytes: usize) {
        self.reads.fetch_add(1, Relaxed);
        self.read_bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn count_request(&self) {
        self.requests.fetch_add(1, Relaxed);
    }

    pub(crate) fn count_decoded(&self, bytes: usize) {
        self.decoded_bytes.fetch_add(bytes as u64, Relaxed);
    }
}
