//! Reductions as plots. The browser, `plot` and `hist` all show the [`Scene`] of a [`Subject`].

mod export;
mod field;
mod histogram;
mod reader;
mod recipe;
mod scene;
mod style;
mod subject;
mod trend;
mod waterfall;

pub use self::export::{Export, run_name};
pub use self::field::{Cut, Field, FieldPlot, PARTS, Reading, Section, Transform, usual_layers};
pub use self::histogram::{HistogramPlot, Hold, usual_quantities};
pub use self::reader::Reader;
pub use self::recipe::Recipe;
pub use self::scene::{ReadBudget, Scene};
pub use self::style::Style;
pub use self::subject::Subject;
pub use self::trend::{Trace, charts as trend_charts};
pub use self::waterfall::Waterfall;
