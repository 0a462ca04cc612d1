//! The zoom, the cursor and the box of a histogram, whose axes have no cells to go by.

use ratatui::layout::Rect;
use widgets::{Axis, Plot};

use crate::browser::keys::{Direction, Stride};

/// The ends of a box along each axis, as fractions of it.
type Fractions = [[f64; 2]; 2];

pub struct Viewport {
    /// The ends of each axis, in its unit; none unless zoomed.
    pub zoom: Vec<[f64; 2]>,
    /// In fractions of the axes, as is the corner where a box was begun.
    pub cursor: [f64; 2],
    pub corner: Option<[f64; 2]>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { zoom: Vec::new(), cursor: [0.5; 2], corner: None }
    }
}

impl Viewport {
    /// From the corner to the cursor, with the cells of the screen that those are in. On a spectrum
    /// it has the full height.
    pub fn outline(&self, plot: &Plot, canvas: Rect) -> Option<Fractions> {
        let corner = self.corner?;
        let side = |side: usize, cells: u16| {
            let (a, b, half) = (corner[side], self.cursor[side], 0.5 / f64::from(cells.max(1)));
            if side < axes(plot).len() { [a.min(b) - half, a.max(b) + half] } else { [0.0, 1.0] }
        };
        Some([side(0, canvas.width), side(1, canvas.height)])
    }

    /// The values at the ends of a box, for each quantity of the plot.
    pub fn ranges(&self, fractions: Fractions, plot: &Plot) -> Vec<[f64; 2]> {
        // The zoom is ahead of the plot while that is being read.
        let range = |(side, axis): (usize, &Axis)| {
            let [start, end] = self.zoom.get(side).copied().unwrap_or([axis.start, axis.end]);
            fractions[side].map(|fraction| start + fraction * (end - start))
        };
        axes(plot).into_iter().enumerate().map(range).collect()
    }

    pub fn zoom_to(&mut self, fractions: Fractions, plot: &Plot) {
        let ranges = self.ranges(fractions, plot);
        let is_resolvable = |&[low, high]: &[f64; 2]| {
            (high - low).is_finite() && high - low > 1e-12 * low.abs().max(high.abs())
        };
        if ranges.iter().all(is_resolvable) {
            (self.zoom, self.corner) = (ranges, None);
        }
    }

    /// What is under the cursor stays there.
    pub fn zoom(&mut self, closer: bool, plot: &Plot) {
        let factor = if closer { 0.5 } else { 2.0 };
        self.zoom_to(self.cursor.map(|at| [at - at * factor, at + (1.0 - at) * factor]), plot);
    }

    /// A leap pans a plot that is zoomed, unless a box is being drawn.
    pub fn move_cursor(&mut self, direction: Direction, stride: Stride, plot: &Plot, canvas: Rect) {
        let side = usize::from(!direction.is_sideways());
        let sign = if matches!(direction, Direction::East | Direction::North) { 1.0 } else { -1.0 };
        if stride == Stride::Leap && self.corner.is_none() && !self.zoom.is_empty() {
            let mut window = [[0.0, 1.0]; 2];
            window[side] = window[side].map(|end| end + sign / 4.0);
            return self.zoom_to(window, plot);
        }
        let cell = 1.0 / f64::from([canvas.width, canvas.height][side].max(1));
        let moved = self.cursor[side] + sign * [cell, cell.max(0.125), 1.0][stride as usize];
        self.cursor[side] = moved.clamp(cell / 2.0, 1.0 - cell / 2.0);
    }
}

fn axes(plot: &Plot) -> Vec<&Axis> {
    match plot {
        Plot::Heatmap(heatmap) => vec![&heatmap.x, &heatmap.y],
        Plot::Chart(chart) => vec![&chart.x],
    }
}
