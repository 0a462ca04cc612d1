//! All that the browser reads or writes, as jobs for the loader.

mod audit;
mod cells;
mod open;
mod page;
mod report;
mod scan;
mod scene;
mod search;
mod trend;

pub use self::audit::{Check, Space};
pub use self::cells::{Cell, ReadCells};
pub use self::open::{ListSeries, Open, Opened, Poller};
pub use self::page::{Page, ReadPage};
pub use self::report::{Describe, Report, Row, Target, Tone, attribute_groups};
pub use self::scan::{FindNan, Survey, is_unfinished};
pub use self::scene::{Picture, ReadChunks, ReadScene, Save};
pub use self::search::{Action, Choice, Choices, Search};
pub use self::trend::{Measure, ReadTrend};
