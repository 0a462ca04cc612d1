//! openPMD series, on top of the arrays that `store` reads. Nothing here knows a command line.
//!
//! Data flows one way. The *model* reads a file as a [`Series`] of [`Iteration`]s, an *expression*
//! computes what no file stores, and *reductions* and *diagnostics* fold that into a few numbers. A
//! [`Sweep`] does so for many iterations. Every call blocks.
//!
//! ```
//! use series::{Detail, Scope};
//! use store::Progress;
//!
//! store::init();
//! let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/demo");
//! let series = series::locate(&[demo.into()])?.remove(0).open()?;
//! let iteration = series.iteration(series.entries().len() - 1, Detail::PHYSICS)?;
//! let scope = Scope::new(&iteration);
//! let energy = scope.bind("mean(beam/energy) in MeV")?;
//! assert!(scope.numbers(&[energy], &Progress::default())?[0] > Some(50.0));
//! # Ok::<(), series::Error>(())
//! ```

mod diagnostics;
mod expression;
mod extract;
mod model;
mod natural;
mod reduce;
mod rules;
mod sweep;
mod table;
mod trend;

pub use store::{Error, Result};

pub use self::diagnostics::*;
pub use self::expression::*;
pub use self::extract::*;
pub use self::model::*;
pub use self::natural::natural_order;
pub use self::reduce::*;
pub use self::sweep::{IterationRef, LastReadable, Shard, Sweep, sweep};
pub use self::table::{Column, Table, Values};
pub use self::trend::Trend;

/// Property tests try the same cases each time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
