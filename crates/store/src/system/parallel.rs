//! Spreading work over the allowed cores, and over many more threads while they only wait.
//!
//! The calling thread always works, and helpers join it for the length of one call. So calls can
//! nest, a stalled read holds up nothing but its own call, and a refused thread costs only speed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::budget::{Ledger, ledger};
pub use super::cores::compute;
use super::cores::is_computing;
use super::memory::{self, HelperMemory};

/// Jobs are taken several at a time while together they need less than this.
const BATCH_TIME: Duration = Duration::from_micros(800);
const LARGEST_BATCH: u64 = 32;
/// Results may be as large as the buffers that made them, so a batch of large jobs is short.
const BATCH_BYTES: u64 = 4 << 20;
/// The finished batches of each thread that may wait for an earlier one.
const BATCHES_AHEAD: usize = 2;
/// The buffers of one call that has more threads than cores. More in flight gains no bandwidth.
const BYTES_IN_FLIGHT: u64 = 32 << 20;
const STACK_BYTES: usize = 1 << 20;

thread_local!(static IN_JOB: Cell<bool> = const { Cell::new(false) });

/// How many cores are used.
pub fn threads() -> usize {
    ledger().budget.threads
}

/// Runs `work` for each job below `jobs` in parallel, and hands the results to `sink` in order.
///
/// The first error of `sink` ends it. Only a few results are held at a time.
pub fn ordered<R: Send, E>(
    jobs: usize,
    work: impl Fn(usize) -> R + Sync,
    sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    ordered_with(jobs as u64, Needs::default(), |(): &mut (), job| work(job as usize), sink)
}

/// Like [`ordered`], for jobs that read nothing, and so gain nothing from more threads than cores.
pub fn ordered_on_cores<R: Send, E>(
    jobs: usize,
    work: impl Fn(usize) -> R + Sync,
    sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let needs = Needs { most_threads: threads(), ..Needs::default() };
    ordered_with(jobs as u64, needs, |(): &mut (), job| work(job as usize), sink)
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

/// Waits until there is memory for what this thread's job is about to build, and counts it until
/// that job ends. Outside a job nothing runs beside it, and nothing is counted.
pub(crate) fn reserve_for_job(bytes: u64) {
    if IN_JOB.get() {
        memory::add(bytes);
    }
}

/// What the threads of a call need.
#[derive(Clone, Copy)]
pub struct Needs {
    /// The buffers of each.
    pub bytes: u64,
    /// More than these would be of no use.
    pub most_threads: usize,
}

impl Default for Needs {
    fn default() -> Self {
        Self { bytes: 0, most_threads: usize::MAX }
    }
}

/// Like [`ordered`], on the threads that memory allows, each of which keeps an `S` between its jobs.
pub fn ordered_with<S: Default, R: Send, E>(
    jobs: u64,
    needs: Needs,
    work: impl Fn(&mut S, u64) -> R + Sync,
    mut sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let _memory = memory::reserve(needs.bytes);
    let mut runner = Runner::<S>::default();
    if jobs <= 1 || needs.most_threads <= 1 || is_computing() {
        return (0..jobs).try_for_each(|job| sink(runner.run_job(job, &work)));
    }
    let queue = Mutex::new(Queue {
        threads: 1,
        started: 0,
        delivered: 0,
        pending: 0,
        finished: BTreeMap::new(),
        stopped: false,
    });
    let largest_batch = (BATCH_BYTES / needs.bytes.max(1)).clamp(1, LARGEST_BATCH);
    let most_ahead = if largest_batch < LARGEST_BATCH { threads() } else { usize::MAX };
    let (work, call) =
        (&work, &Call { queue, changed: Condvar::new(), jobs, largest_batch, most_ahead });
    thread::scope(|scope| {
        let _stop = StopOnDrop { call, only_on_panic: false };
        let useful = (BYTES_IN_FLIGHT / needs.bytes.max(1)).max(self::threads() as u64);
        let (mut threads, mut most_threads) = (1, useful.min(needs.most_threads as u64));
        while let Some(step) = call.next(runner.extra) {
            let batch = match step {
                Step::Work(batch) => batch,
                Step::Deliver(results) => {
                    results.into_iter().try_for_each(&mut sink)?;
                    continue;
                }
            };
            // Tried before each batch, since lanes come free and latency shows only with time.
            while threads < most_threads.min(jobs - batch.end + 1)
                && let Some(lane) = Lane::take(needs.bytes)
            {
                let helper = thread::Builder::new().stack_size(STACK_BYTES);
                match helper.spawn_scoped(scope, move || call.help(&lane, work)) {
                    Ok(_) => threads += 1,
                    Err(_) => most_threads = threads,
                }
            }
            let (first, results) = (batch.start, runner.run(batch, work));
            call.queue.lock().finished.insert(first, results);
        }
        Ok(())
    })
}

/// A helper's place among the threads that may work at once, with its memory.
struct Lane {
    ledger: &'static Ledger,
    memory: HelperMemory,
}

impl Lane {
    fn take(bytes: u64) -> Option<Self> {
        let ledger = ledger();
        let free = |helpers: isize| (helpers + 1 < ledger.lanes() as isize).then_some(helpers + 1);
        free(ledger.helpers.load(Relaxed))?;
        let memory = HelperMemory::try_reserve(bytes)?;
        ledger.helpers.fetch_update(Relaxed, Relaxed, free).ok().map(|_| Self { ledger, memory })
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.ledger.helpers.fetch_sub(1, Relaxed);
    }
}

/// What the threads of one call share.
struct Call<R> {
    queue: Mutex<Queue<R>>,
    changed: Condvar,
    jobs: u64,
    largest_batch: u64,
    /// How many threads may work ahead. Where results are large, only as many as there are cores.
    most_ahead: usize,
}

struct Queue<R> {
    threads: usize,
    /// The next job to start, and the next to hand over.
    started: u64,
    delivered: u64,
    /// The batches that are started and not handed over.
    pending: usize,
    /// The results of batches, by their first job.
    finished: BTreeMap<u64, Vec<R>>,
    stopped: bool,
}

/// What one thread keeps between its batches.
#[derive(Default)]
struct Runner<S> {
    state: S,
    /// How many jobs to take beyond the first. Handing over costs as much as a short job.
    extra: u64,
}

impl<S> Runner<S> {
    fn run<R>(&mut self, batch: Range<u64>, work: &impl Fn(&mut S, u64) -> R) -> Vec<R> {
        let start = Instant::now();
        let results = batch.map(|job| self.run_job(job, work)).collect();
        self.extra = if start.elapsed() < BATCH_TIME {
            (2 * self.extra + 1).min(LARGEST_BATCH)
        } else {
            self.extra / 2
        };
        results
    }

    fn run_job<R>(&mut self, job: u64, work: &impl Fn(&mut S, u64) -> R) -> R {
        let (_memory, nested) = (memory::reserve(0), IN_JOB.replace(true));
        let result = work(&mut self.state, job);
        IN_JOB.set(nested);
        result
    }
}

impl<R> Call<R> {
    /// Claims a batch of jobs, unless too many results already wait for an earlier one.
    fn claim(&self, queue: &mut Queue<R>, extra: u64) -> Option<Range<u64>> {
        let first = queue.started;
        (first < self.jobs
            && queue.pending < queue.threads + BATCHES_AHEAD * queue.threads.min(self.most_ahead))
        .then(|| {
            // Towards the end, the others need their share.
            let share = (self.jobs - first) / (4 * ledger().lanes() as u64);
            queue.started += 1 + extra.min(share).min(self.largest_batch - 1);
            queue.pending += 1;
            first..queue.started
        })
    }

    fn help<S: Default>(&self, lane: &Lane, work: &impl Fn(&mut S, u64) -> R) {
        lane.ledger.adopt_thread();
        lane.memory.adopt();
        let _stop = StopOnDrop { call: self, only_on_panic: true };
        let mut runner = Runner::<S>::default();
        let mut queue = self.queue.lock();
        queue.threads += 1;
        while !queue.stopped && queue.started < self.jobs {
            let Some(batch) = self.claim(&mut queue, runner.extra) else {
                self.changed.wait(&mut queue);
                continue;
            };
            let first = batch.start;
            let results = MutexGuard::unlocked(&mut queue, || runner.run(batch, work));
            queue.finished.insert(first, results);
            if first == queue.delivered {
                self.changed.notify_all();
            }
        }
    }

    /// The caller's next step: results that are due, or else jobs. `None` at the end, or if a
    /// helper panicked.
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
            ledger().helpers.fetch_sub(1, Relaxed);
            self.changed.wait(&mut queue);
            ledger().helpers.fetch_add(1, Relaxed);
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
    call: &'a Call<R>,
    only_on_panic: bool,
}

impl<R> Drop for StopOnDrop<'_, R> {
    fn drop(&mut self) {
        if !self.only_on_panic || thread::panicking() {
            self.call.queue.lock().stopped = true;
            self.call.changed.notify_all();
        }
    }
}
