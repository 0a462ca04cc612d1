//! Reading in the background. The drawing thread says what it wants, and never waits for it.
//!
//! Each part of the screen has a [`Slot`]. A [`Job`] is its own identity: asking for the same one
//! again costs nothing, and asking for another cancels the one before.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use series::Result;
use store::{Cause, Progress};
use tokio::sync::{Notify, watch};
use tokio::task::{JoinHandle, spawn_blocking};

/// How long a job waits for its cancelled predecessor. Holding a key thus starts no crowd of
/// threads, and a read that is stalled for good delays its successor only once.
const HANDOVER: Duration = Duration::from_millis(50);
/// How long an outdated result stays on screen, so that a quick read does not flicker.
const GRACE: Duration = Duration::from_millis(200);
/// A job that takes longer than this lets keys and frames go first.
const LONG_JOB: Duration = Duration::from_millis(200);

/// Wakes the event loop when a job has something new.
pub static WAKE_UP: Notify = Notify::const_new();

/// Blocking work that is described by its value.
pub trait Job: Clone + PartialEq + Send + 'static {
    type Output: Send + Sync + 'static;

    /// Does the work, and may `publish` what it has so far.
    fn run(&self, progress: &Progress, publish: &dyn Fn(Self::Output)) -> Result<Self::Output>;
}

/// A part of a job that is equal only to its own clones.
pub struct Same<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A part of a job that is left out of its identity.
#[derive(Clone)]
pub struct Uncompared<T>(pub T);

impl<T> PartialEq for Uncompared<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Lets a job publish a few times a second, and less often if that takes long.
pub struct Throttle(Cell<Instant>);

impl Throttle {
    const PAUSE: Duration = Duration::from_millis(120);

    pub fn new() -> Self {
        Self(Cell::new(Instant::now() + Self::PAUSE))
    }

    pub fn when_due(&self, publish: impl FnOnce()) {
        let start = Instant::now();
        if start >= self.0.get() {
            publish();
            self.0.set(start + Self::PAUSE.max(10 * start.elapsed()));
        }
    }
}

/// What a slot waits for. That of several is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Idle,
    Busy,
    /// The file was rewritten under the job, so the iteration has to be opened again.
    FileReplaced,
}

/// Drops something on another thread, since closing a file is I/O too.
fn discard(value: Option<impl Send + 'static>) {
    if let Some(value) = value {
        spawn_blocking(move || drop(value));
    }
}

/// What a job has produced, and whether that is all.
type Update<T> = Option<(Result<Arc<T>>, bool)>;

/// A job that has been started.
struct Task<J: Job> {
    job: J,
    progress: Arc<Progress>,
    updates: watch::Receiver<Update<J::Output>>,
    /// The update that the screen goes by, which changes only between frames.
    seen: Update<J::Output>,
    handle: JoinHandle<()>,
    started: Instant,
}

impl<J: Job> Task<J> {
    fn start(job: J, predecessor: Option<JoinHandle<()>>) -> Self {
        let (sender, updates) = watch::channel(None);
        let progress = Arc::new(Progress::default());
        let (own_job, own_progress) = (job.clone(), progress.clone());
        let work = move || {
            let send = |outcome: Result<J::Output>, finished| {
                sender.send_replace(Some((outcome.map(Arc::new), finished)));
                WAKE_UP.notify_one();
            };
            let publish = |partial| send(Ok(partial), false);
            send(own_progress.check().and_then(|()| own_job.run(&own_progress, &publish)), true);
        };
        let handle = tokio::spawn(async move {
            if let Some(predecessor) = predecessor {
                let _ = tokio::time::timeout(HANDOVER, predecessor).await;
            }
            let _ = spawn_blocking(work).await;
        });
        Self { job, progress, updates, seen: None, handle, started: Instant::now() }
    }

    fn cancel(self) -> JoinHandle<()> {
        self.progress.cancel();
        discard(Some((self.job, self.updates, self.seen)));
        self.handle
    }

    fn receive(&mut self) -> bool {
        if self.started.elapsed() > LONG_JOB {
            self.progress.give_way();
        }
        let update = self.updates.borrow_and_update();
        let fresh = update.has_changed();
        if fresh {
            self.seen.clone_from(&update);
        }
        fresh
    }

    fn output(&self) -> Option<&Arc<J::Output>> {
        self.seen.as_ref()?.0.as_ref().ok()
    }

    fn has_failed(&self) -> bool {
        matches!(*self.updates.borrow(), Some((Err(_), _)))
    }
}

/// The newest job of a kind, and perhaps the one that is likely to follow.
pub struct Slot<J: Job> {
    current: Option<Task<J>>,
    ahead: Option<Task<J>>,
    /// The last output of an earlier job, and since when it has been outdated.
    outdated: Option<(Arc<J::Output>, Instant)>,
    /// Whether the current job has an update that [`Slot::news`] has not given out.
    fresh: bool,
}

impl<J: Job> Default for Slot<J> {
    fn default() -> Self {
        Self { current: None, ahead: None, outdated: None, fresh: false }
    }
}

impl<J: Job> Drop for Slot<J> {
    fn drop(&mut self) {
        self.want(None);
        self.prefetch(None);
    }
}

impl<J: Job> Slot<J> {
    /// Makes `job` the current one, and takes in what it has produced.
    pub fn want(&mut self, job: Option<J>) {
        let wanted = job.is_some();
        if self.job() != job.as_ref() {
            self.outdate();
            let predecessor = self.current.take().map(Task::cancel);
            // What made a prefetch fail may be long over.
            let prepared =
                self.ahead.take_if(|task| Some(&task.job) == job.as_ref() && !task.has_failed());
            self.fresh = prepared.is_some();
            self.current = prepared.or_else(|| Some(Task::start(job?, predecessor)));
            self.prefetch(None);
        }
        discard(self.outdated.take_if(|_| !wanted));
        self.receive();
    }

    /// Starts `job` even if it is the current one.
    pub fn restart(&mut self, job: J) {
        self.want(None);
        self.want(Some(job));
    }

    /// Takes in what the jobs have produced.
    pub fn receive(&mut self) {
        self.fresh |= self.current.as_mut().is_some_and(Task::receive);
        self.ahead.as_mut().map(Task::receive);
        if self.outcome().is_some() {
            discard(self.outdated.take());
        }
    }

    /// Without a job, the one that is wanted is taken to be not yet known.
    pub fn want_or_suspend(&mut self, job: Option<J>) {
        if job.is_some() { self.want(job) } else { self.suspend() }
    }

    /// Cancels the current job while its successor is not yet known, and keeps what is prefetched.
    pub fn suspend(&mut self) {
        self.outdate();
        self.current.take().map(Task::cancel);
    }

    fn outdate(&mut self) {
        let shown = self.output().map(|output| (output.clone(), Instant::now()));
        self.outdated = shown.or(self.outdated.take());
    }

    /// Starts on a job that may be wanted soon.
    pub fn prefetch(&mut self, job: Option<J>) {
        if self.ahead.as_ref().map(|task| &task.job) != job.as_ref() {
            let predecessor = self.ahead.take().map(Task::cancel);
            self.ahead = job.map(|job| Task::start(job, predecessor));
        }
    }

    pub fn prefetched(&self) -> Option<&Arc<J::Output>> {
        self.ahead.as_ref()?.output()
    }

    pub fn job(&self) -> Option<&J> {
        self.current.as_ref().map(|task| &task.job)
    }

    /// What the current job has produced so far.
    pub fn outcome(&self) -> Option<&Result<Arc<J::Output>>> {
        Some(&self.current.as_ref()?.seen.as_ref()?.0)
    }

    /// The outcome, once for each time that it changes.
    pub fn news(&mut self) -> Option<Result<Arc<J::Output>>> {
        self.receive();
        self.outcome().cloned().filter(|_| std::mem::take(&mut self.fresh))
    }

    pub fn output(&self) -> Option<&Arc<J::Output>> {
        self.current.as_ref()?.output()
    }

    /// The output, or for a moment the one before it.
    pub fn shown(&self) -> Option<&Arc<J::Output>> {
        let recent = self.outdated.as_ref().filter(|(_, since)| since.elapsed() < GRACE);
        self.output().or(recent.map(|(output, _)| output))
    }

    pub fn is_busy(&self) -> bool {
        self.current.as_ref().is_some_and(|task| !matches!(task.seen, Some((_, true))))
    }

    pub fn activity(&self) -> Activity {
        match self.outcome() {
            Some(Err(error)) if error.cause() == Some(&Cause::Replaced) => Activity::FileReplaced,
            _ if self.is_busy() => Activity::Busy,
            _ => Activity::Idle,
        }
    }

    /// The share of its planned bytes that the current job has read.
    pub fn progress(&self) -> Option<f64> {
        let (done, planned) = self.current.as_ref()?.progress.bytes();
        (planned > 0).then(|| done as f64 / planned as f64)
    }
}
