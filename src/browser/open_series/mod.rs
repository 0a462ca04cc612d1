//! A series that is open, and what keeps all that has been read of it true while a job writes.

mod cache;
mod hold;
mod page;
mod run;
mod second;
mod snapshot;

pub use self::cache::Cache;
pub use self::hold::Hold;
pub use self::page::Page;
pub use self::run::OpenSeries;
pub use self::second::SecondRun;
pub use self::snapshot::Snapshot;
