//! A progress bar on standard error, for work that turns out to take over a second.

use std::io::{IsTerminal, stderr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use store::Progress;

use crate::text::bytes;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
const LENGTH: u64 = 1000;

/// The bar, while it is on screen.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn shown() -> MutexGuard<'static, Option<ProgressBar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the bar off the screen while something else is written there.
pub fn suspend<T>(write: impl FnOnce() -> T) -> T {
    match &*shown() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// The progress of a command. The bar goes away when this does.
pub struct Meter {
    progress: Arc<Progress>,
    /// Dropping the sender ends the thread that draws.
    drawing: Option<(mpsc::Sender<()>, std::thread::JoinHandle<()>)>,
}

impl Meter {
    /// Starts to follow the work.
    pub fn start() -> Self {
        let progress = Arc::new(Progress::default());
        let drawing = stderr().is_terminal().then(|| {
            let ((sender, done), progress) = (mpsc::channel(), progress.clone());
            Some((sender, std::thread::Builder::new().spawn(move || draw(&progress, &done)).ok()?))
        });
        Self { progress, drawing: drawing.flatten() }
    }

    /// What reads and sweeps report to.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.drawing.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn draw(progress: &Progress, done: &mpsc::Receiver<()>) {
    let start = Instant::now();
    let running = |wait| done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
    if !running(DELAY) {
        return;
    }
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(LENGTH).with_style(style);
    *shown() = Some(bar.clone());
    loop {
        let ((read, planned), (finished, steps)) = (progress.bytes(), progress.steps());
        let (mut fraction, mut parts) = (read as f64 / planned.max(1) as f64, Vec::new());
        // One iteration, with what lies outside of it, is better measured in bytes.
        if steps > 2 {
            fraction = finished as f64 / steps as f64;
            parts.push(format!("{finished} of {steps} iterations"));
        }
        if read > 0 {
            parts.push(format!(
                "{} at {}/s",
                bytes(read),
                bytes((read as f64 / start.elapsed().as_secs_f64()) as u64)
            ));
        }
        bar.set_position((fraction * LENGTH as f64) as u64);
        bar.set_message(parts.join(", "));
        if !running(TICK) {
            break;
        }
    }
    shown().take();
    bar.finish_and_clear();
}
