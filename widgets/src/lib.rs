//! Terminal widgets for fields, curves, trees and timelines.
//!
//! A widget gets plain data and a [`Theme`], and reads no file. A [`Plot`] says what is shown and a
//! [`Look`] how; [`PlotView`] draws the two into a ratatui buffer.
//!
//! ```
//! use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
//! use widgets::{Axis, Depth, Grid, Heatmap, Label, Look, Plot, PlotView, Sample, Theme};
//!
//! let axis = |name| Axis::new(Label::new(name, "m"), 0.0, 1e-5);
//! let grid = Grid::from_fn(8, 8, |column, row| Sample::of((column * row) as f64));
//! let plot = Plot::Heatmap(Heatmap::new(axis("z"), axis("x"), Label::new("E", "V/m"), grid));
//!
//! let mut buffer = Buffer::empty(Rect::new(0, 0, 60, 16));
//! let theme = Theme::default().at(Depth::Indexed);
//! PlotView::new(&plot, &Look::default(), &theme).render(buffer.area, &mut buffer);
//! assert!(buffer.content.iter().any(|cell| cell.symbol() == "▀"));
//! ```

mod color;
mod colormap;
mod draw;
mod escape;
mod number;
mod plot;
mod theme;
mod timeline;
mod tree;

pub use color::{Depth, Rgb};
pub use colormap::Colormap;
pub use draw::{PlotView, to_ascii};
pub use escape::{escape, steers};
pub use number::{number, prefixed, si, thousands};
pub use plot::{
    Axis, Chart, Curve, Grid, Heatmap, Label, Limits, Look, Plot, Sample, Scale, Shade, Shader,
    State, Tick, Ticks,
};
pub use theme::{Theme, ThemeError};
pub use timeline::{Mark, Timeline};
pub use tree::{Kind, Node, Tree, TreeView};
