//! Lines and planes of meshes, arrays and expressions.

mod cut;
mod layers;
mod levels;
mod plot;
mod section;
mod slice;
mod values;

pub use self::cut::Cut;
pub use self::layers::usual_layers;
pub use self::plot::{FieldPlot, Transform};
pub use self::section::Section;
pub use self::values::{Field, PARTS, Reading};
