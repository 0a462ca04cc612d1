//! Reading in the background. The drawing thread says what it wants, and never waits for it.
//!
//! Each part of the screen has a [`Slot`]. A [`Job`] is its own identity: asking for the same one
//! again costs nothing, and asking for another cancels the one before.

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use series::Result;
use store::Progress;
use tokio::sync::{Notify, watch};
use tokio::task::{JoinHandle, spawn_blocking};

/// How long a job waits for its cancelled predecessor. Holding a key thus starts no crowd of
/// threads, and a read that is stalled for good delays its successor only once.
const HANDOVER: Duration = Duration::from_millis(50);
/// How long an outdated result stays on screen, so that a quick read does not flicker.
const GRACE: Duration = Duration::from_millis(200);

/// A job that takes longer than this lets keys and frames go first.
const SPRINT: Duration = Duration::from_millis(200);

/// Wakes the event loop when a job has something new.
pub static NEWS: Notify = Notify::const_new();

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
pub struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Drops something on another thread, since closing a file is I/O too.
fn discard(value: Option<impl Send + 'static>) {
    if let Some(value) = value {
        spawn_blocking(move || drop(value));
    }
}

/// What a job has produced, and whether that is all.
type Update<T> = Option<(Result<Arc<T>>, bool)>;

struct Run<J: Job> {
    job: J,
    progress: Arc<Progress>,
    updates: watch::Receiver<Update<J::Output>>,
    /// The update that the screen goes by, which changes only between frames.
    seen: Update<J::Output>,
    task: JoinHandle<()>,
    started: Instant,
}

impl<J: Job> Run<J> {
    fn start(job: J, predecessor: Option<JoinHandle<()>>) -> Self {
        let (sender, updates) = watch::channel(None);
        let progress = Arc::new(Progress::default());
        let (own_job, own_progress) = (job.clone(), progress.clone());
        let work = move || {
            let send = |outcome: Result<J::Output>, finished| {
                sender.send_replace(Some((outcome.map(Arc::new), finished)));
                NEWS.notify_one();
            };
            let publish = |partial| send(Ok(partial), false);
            send(own_progress.check().and_then(|()| own_job.run(&own_progress, &publish)), true);
        };
        let task = tokio::spawn(async move {
            if let Some(predecessor) = predecessor {
                let _ = tokio::time::timeout(HANDOVER, predecessor).await;
            }
            let _ = spawn_blocking(work).await;
        });
        Self { job, progress, updates, seen: None, task, started: Instant::now() }
    }

    fn retire(self) -> JoinHandle<()> {
        self.progress.cancel();
        discard(Some((self.job, self.updates, self.seen)));
        self.task
    }

    fn receive(&mut self) -> bool {
        if self.started.elapsed() > SPRINT {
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

    fn finished(&self) -> bool {
        matches!(self.seen, Some((_, true)))
    }
}

/// The newest job of a kind, and perhaps the one that is likely to follow.
pub struct Slot<J: Job> {
    current: Option<Run<J>>,
    ahead: Option<Run<J>>,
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
            let predecessor = self.current.take().map(Run::retire);
            let prepared = self.ahead.take_if(|run| Some(&run.job) == job.as_ref());
            self.fresh = prepared.is_some();
            self.current = prepared.or_else(|| Some(Run::start(job?, predecessor)));
            self.prefetch(None);
        }
        discard(self.outdated.take_if(|_| !wanted));
        self.receive();
    }

    /// Takes in what the current job has produced.
    pub fn receive(&mut self) {
        self.fresh |= self.current.as_mut().is_some_and(Run::receive);
        if self.outcome().is_some() {
            discard(self.outdated.take());
        }
    }

    /// Cancels the current job while its successor is not yet known, and keeps what is prefetched.
    pub fn suspend(&mut self) {
        self.outdate();
        self.current.take().map(Run::retire);
    }

    fn outdate(&mut self) {
        let shown = self.output().map(|output| (output.clone(), Instant::now()));
        self.outdated = shown.or(self.outdated.take());
    }

    /// Cancels the current job unless it has finished, so that coming back to it costs nothing.
    pub fn rest(&mut self) {
        if self.busy() {
            self.want(None);
        }
    }

    /// Starts on a job that may be wanted soon, and gives its output once there is one.
    pub fn prefetch(&mut self, job: Option<J>) -> Option<&Arc<J::Output>> {
        if self.ahead.as_ref().map(|run| &run.job) != job.as_ref() {
            let predecessor = self.ahead.take().map(Run::retire);
            self.ahead = job.map(|job| Run::start(job, predecessor));
        }
        let run = self.ahead.as_mut()?;
        run.receive();
        run.output()
    }

    pub fn job(&self) -> Option<&J> {
        self.current.as_ref().map(|run| &run.job)
    }

    /// What the current job has produced so far.
    pub fn outcome(&self) -> Option<&Result<Arc<J::Output>>> {
        Some(&self.current.as_ref()?.seen.as_ref()?.0)
    }

    /// The outcome, once for each time that it changes.
    pub fn news(&mut self) -> Option<Result<Arc<J::Output>>> {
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

    pub fn busy(&self) -> bool {
        self.current.as_ref().is_some_and(|run| !run.finished())
    }

    /// The share of its planned bytes that the current job has read.
    pub fn progress(&self) -> Option<f64> {
        let (done, planned) = self.current.as_ref()?.progress.bytes();
        (planned > 0).then(|| done as f64 / planned as f64)
    }
}
