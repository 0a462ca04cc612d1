//! What a list is about.

use std::sync::Arc;

use series::{IterationRef, Result, Sweep};
use store::Progress;

use crate::browser::context::Context;
use crate::browser::loader::Job;
use crate::browser::open_series::{Cache, Snapshot};
use crate::browser::report::{Report, Row, Tone};

/// A job that makes a report.
pub trait Topic: Job<Output = Report> {
    /// What is kept from one job to the next.
    type Memory: Default;
    /// Whether it is about all iterations, and not about the selection.
    const OF_SERIES: bool;

    fn wanted(context: &Context, memory: &Self::Memory) -> Option<Self>;

    /// The command that prints the same.
    fn command(context: &Context) -> String;
}

/// What was read outside of all iterations and in each, by number.
pub type Parts<T> = Vec<(Option<u64>, Result<Arc<T>>)>;

/// A report on a whole series, which fills in as that is read.
pub fn of_series<T: Send + Sync>(
    snapshot: &Snapshot,
    cache: &Cache<T>,
    progress: &Progress,
    publish: &dyn Fn(Report),
    read: impl Fn(IterationRef<'_>) -> Result<T> + Sync,
    report: impl Fn(Parts<T>) -> Report,
) -> Result<Report> {
    let sweep = Sweep::all(&snapshot.series).with_outside();
    let so_far = || {
        let numbers = sweep.iterations().iter().map(|which| which.number());
        let parts: Parts<T> =
            numbers.filter_map(|number| Some((number, cache.get(snapshot, number)?))).collect();
        let done = parts.iter().filter(|(number, _)| number.is_some()).count();
        let (mut report, all) = (report(parts), snapshot.series.entries().len());
        if done < all {
            let text = format!("from {done} of {all} iterations…");
            report.heading.insert(0, Row::new(&text, Tone::Warning));
        }
        report
    };
    cache.fill(snapshot, &sweep, progress, |which| read(which).map(Some), || publish(so_far()))?;
    Ok(so_far())
}
