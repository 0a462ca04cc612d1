//! Spreading work over the allowed cores, and over many more threads while they only wait.
//!
//! The calling thread always works, and helpers join it for the length of one call. So calls can
//! nest, a stalled read holds up nothing but its own call, and a refused thread costs only speed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use rustix::process::{Resource, getrlimit};

use crate::system::files;

/// Cores used unless [`set_threads`] says otherwise: a login node is shared.
const POLITE_THREADS: usize = 8;
/// Requests kept in flight on a distant file system.
const DISTANT_LANES: usize = 52;
const STANDSTILL: Duration = Duration::from_millis(3);
/// Jobs are taken several at a time while together they need less than this.
const BATCH_TIME: Duration = Duration::from_micros(800);
const LARGEST_BATCH: u64 = 32;
const STACK_BYTES: usize = 1 << 20;
/// The address space to allow for each thread.
const THREAD_BYTES: u64 = 64 << 20;

static ALL_CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
static THREADS: OnceLock<usize> = OnceLock::new();
/// Helpers that exist, less the callers that are idle until their helpers finish.
static HELPERS: AtomicIsize = AtomicIsize::new(0);
static CORES: Mutex<Cores> = Mutex::new(Cores { taken: 0, returns: 0 });
static CORE_RETURNED: Condvar = Condvar::new();

/// The cores on which helpers compute.
struct Cores {
    taken: usize,
    /// How often one was given back.
    returns: u64,
}

thread_local!(static HAS_CORE: Cell<bool> = const { Cell::new(false) });

/// The threads that fit under `ulimit -v`, with their stacks and buffers.
static AFFORDABLE: LazyLock<usize> = LazyLock::new(|| {
    getrlimit(Resource::As)
        .current
        .map_or(usize::MAX, |bytes| (bytes / THREAD_BYTES).max(1) as usize)
});

/// Sets how many cores to use. It has effect only before the first read.
pub fn set_threads(threads: NonZero<usize>) {
    THREADS.get_or_init(|| threads.get());
}

/// How many cores are used.
pub fn threads() -> usize {
    *THREADS.get_or_init(|| ALL_CORES.min(POLITE_THREADS))
}

/// How many threads should work at once, counting those that wait on the file system.
pub(crate) fn lanes() -> usize {
    let waiting =
        if files::high_latency() { DISTANT_LANES.min(*files::DESCRIPTORS / 2) } else { 0 };
    waiting.max(threads()).min(*AFFORDABLE)
}

fn take_core() {
    // With nothing to leave to other users, the kernel shares out the cores at less cost.
    if threads() >= *ALL_CORES {
        return;
    }
    let mut cores = CORES.lock();
    while cores.taken >= threads() {
        let before = cores.returns;
        // If none comes back, their holders may be waiting for a lock that this thread has.
        if CORE_RETURNED.wait_for(&mut cores, STANDSTILL).timed_out() && cores.returns == before {
            break;
        }
    }
    cores.taken += 1;
    HAS_CORE.set(true);
}

fn leave_core() -> bool {
    let had_core = HAS_CORE.replace(false);
    if had_core {
        let mut cores = CORES.lock();
        (cores.taken, cores.returns) = (cores.taken - 1, cores.returns + 1);
        CORE_RETURNED.notify_one();
    }
    had_core
}

/// Runs something that blocks, while another helper may use this thread's core.
pub fn waiting<T>(block: impl FnOnce() -> T) -> T {
    let had_core = leave_core();
    let outcome = block();
    if had_core {
        take_core();
    }
    outcome
}

/// A helper's place among the [`lanes`].
struct Lane;

impl Lane {
    fn take() -> Option<Self> {
        let free = |helpers: isize| (helpers + 1 < lanes() as isize).then_some(helpers + 1);
        HELPERS.fetch_update(Relaxed, Relaxed, free).ok().map(|_| Self)
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        HELPERS.fetch_sub(1, Relaxed);
    }
}

struct Queue<R> {
    /// The next job to start, and the next to hand over.
    started: u64,
    delivered: u64,
    /// The batches that are started and not handed over.
    pending: usize,
    /// The results of batches, by their first job.
    finished: BTreeMap<u64, Vec<R>>,
    stopped: bool,
}

struct Shared<R> {
    queue: Mutex<Queue<R>>,
    changed: Condvar,
    jobs: u64,
    most: usize,
}

/// What one thread keeps between its batches.
#[derive(Default)]
struct Hand<S> {
    scratch: S,
    /// How many jobs to take beyond the first. Handing over costs as much as a short job.
    extra: u64,
}

impl<S> Hand<S> {
    fn run<R>(&mut self, batch: Range<u64>, work: &impl Fn(&mut S, u64) -> R) -> Vec<R> {
        let start = Instant::now();
        let results = batch.map(|job| work(&mut self.scratch, job)).collect();
        self.extra = if start.elapsed() < BATCH_TIME {
            (2 * self.extra + 1).min(LARGEST_BATCH - 1)
        } else {
            self.extra / 2
        };
        results
    }
}

impl<R> Shared<R> {
    /// Claims a batch of jobs, unless too many results already wait for an earlier one.
    fn claim(&self, queue: &mut Queue<R>, extra: u64) -> Option<Range<u64>> {
        let (first, lanes) = (queue.started, lanes().min(self.most));
        (first < self.jobs && queue.pending < 3 * lanes).then(|| {
            // Towards the end, the others need their share.
            queue.started += 1 + extra.min((self.jobs - first) / (4 * lanes as u64));
            queue.pending += 1;
            first..queue.started
        })
    }

    fn help<S: Default>(&self, work: &impl Fn(&mut S, u64) -> R) {
        let _stop = StopOnDrop { shared: self, only_on_panic: true };
        let mut hand = Hand::<S>::default();
        let mut queue = self.queue.lock();
        while !queue.stopped && queue.started < self.jobs {
            let Some(batch) = self.claim(&mut queue, hand.extra) else {
                self.changed.wait(&mut queue);
                continue;
            };
            let first = batch.start;
            let results = MutexGuard::unlocked(&mut queue, || {
                take_core();
                let results = hand.run(batch, work);
                leave_core();
                results
            });
            queue.finished.insert(first, results);
            self.changed.notify_all();
        }
    }

    /// The caller's next step: results that are due, or else jobs. `None` at the end, or if a helper panicked.
    fn next(&self, extra: u64) -> Option<Step<R>> {
        let mut queue = self.queue.lock();
        while !queue.stopped && queue.delivered < self.jobs {
            let due = queue.delivered;
            if let Some(results) = queue.finished.remove(&due) {
                queue.delivered += results.len() as u64;
                queue.pending -= 1;
                self.changed.notify_all();
                return Some(Step::Deliver(results));
            }
            if let Some(batch) = self.claim(&mut queue, extra) {
                return Some(Step::Work(batch));
            }
            // The jobs that we wait for may want helpers of their own.
            HELPERS.fetch_sub(1, Relaxed);
            self.changed.wait(&mut queue);
            HELPERS.fetch_add(1, Relaxed);
        }
        None
    }
}

enum Step<R> {
    Deliver(Vec<R>),
    Work(Range<u64>),
}

/// Releases the other threads of a call when this one leaves it.
struct StopOnDrop<'a, R> {
    shared: &'a Shared<R>,
    only_on_panic: bool,
}

impl<R> Drop for StopOnDrop<'_, R> {
    fn drop(&mut self) {
        // Helpers need a core to finish their job, and we are about to wait for them.
        leave_core();
        if !self.only_on_panic || thread::panicking() {
            self.shared.queue.lock().stopped = true;
            self.shared.changed.notify_all();
        }
    }
}

/// Runs `work` for each job below `jobs` in parallel, and hands the results to `sink` in order.
///
/// The first error of `sink` ends it. Only a few results are held at a time.
pub fn ordered<R: Send, E>(
    jobs: usize,
    work: impl Fn(usize) -> R + Sync,
    sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    ordered_with(jobs as u64, usize::MAX, |(): &mut (), job| work(job as usize), sink)
}

/// Maps a list in parallel.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    let Ok(()) = ordered(
        items.len(),
        |job| work(&items[job]),
        |result| {
            results.push(result);
            Ok::<_, std::convert::Infallible>(())
        },
    );
    results
}

/// Like [`ordered`], on at most `most` threads, each of which keeps an `S` between its jobs.
pub fn ordered_with<S: Default, R: Send, E>(
    jobs: u64,
    most: usize,
    work: impl Fn(&mut S, u64) -> R + Sync,
    mut sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut hand = Hand::<S>::default();
    if jobs <= 1 || most <= 1 {
        return (0..jobs).try_for_each(|job| sink(work(&mut hand.scratch, job)));
    }
    let queue = Mutex::new(Queue {
        started: 0,
        delivered: 0,
        pending: 0,
        finished: BTreeMap::new(),
        stopped: false,
    });
    let shared = &Shared { queue, changed: Condvar::new(), jobs, most };
    let (work, had_core) = (&work, HAS_CORE.get());
    let outcome = thread::scope(|scope| {
        let _stop = StopOnDrop { shared, only_on_panic: false };
        let mut helpers = 0;
        while let Some(step) = waiting(|| shared.next(hand.extra)) {
            match step {
                Step::Deliver(results) => results.into_iter().try_for_each(&mut sink)?,
                Step::Work(batch) => {
                    // Tried before each batch, since lanes come free and latency shows only with time.
                    let wanted = (jobs - batch.end).min(most as u64 - 1);
                    while helpers < wanted
                        && let Some(lane) = Lane::take()
                    {
                        let helper = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(
                            scope,
                            move || {
                                let _lane = lane;
                                shared.help(work);
                            },
                        );
                        helpers = if helper.is_ok() { helpers + 1 } else { u64::MAX };
                    }
                    let (first, results) = (batch.start, hand.run(batch, work));
                    shared.queue.lock().finished.insert(first, results);
                }
            }
        }
        Ok(())
    });
    if had_core {
        take_core();
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_calls_keep_their_order() {
        let rows: Vec<usize> = (0..50).collect();
        let table = map(&rows, |&row| map(&rows, |&column| row * 50 + column));
        assert_eq!(table.concat(), (0..2500).collect::<Vec<_>>());
    }

    #[test]
    fn an_error_of_the_sink_ends_the_work() {
        let outcome =
            ordered(usize::MAX, |job| job, |job| if job < 10 { Ok(()) } else { Err(job) });
        assert_eq!(outcome, Err(10));
    }
}
