//! Which line or plane of a field is shown, and where the cursor is.

use std::collections::BTreeMap;

use series::{Grid, Place, Result};
use store::{Region, Shape, Span};

use super::section::Section;
use super::values::Field;

/// The fewest cells along an axis that zooming in leaves.
const CLOSEST: u64 = 4;

/// What the user has chosen. All else follows from the field, so a cut outlives a change of shape.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cut {
    /// The axes that may be shown; all, if it is empty.
    plane: Vec<usize>,
    /// The cursor's index by axis, which is also where the hidden axes are sliced.
    cursor: BTreeMap<usize, u64>,
    /// The zoom by axis.
    windows: BTreeMap<usize, Span>,
    /// The coordinates at which hidden axes are to be interpolated.
    points: BTreeMap<usize, f64>,
}

impl Cut {
    /// The cut that shows a place, or a plane of it if it has more axes.
    pub fn of(place: &Place, field: &Field) -> Result<Self> {
        let grid = Grid { geometry: "".into(), axes: field.axes.clone(), modes: None };
        let shape = &field.shape;
        let (selection, points) = place.resolve(Some(&grid), shape)?;
        let mut cut = Self { points: points.into_iter().collect(), ..Self::default() };
        for (axis, (&span, &extent)) in selection.ascending().spans.iter().zip(shape).enumerate() {
            if span.dropped {
                cut.cursor.insert(axis, span.start);
            } else {
                cut.plane.push(axis);
                cut.zoom_to(axis, span, extent);
            }
        }
        Ok(cut)
    }

    pub fn section(&self, field: &Field) -> Section {
        let shown = field.orient(&self.plane);
        let windows: Vec<_> = field
            .shape
            .iter()
            .enumerate()
            .map(|(axis, &extent)| self.window(axis, extent))
            .collect();
        let nearest = |(axis, window): (usize, &Span)| {
            let index = self.cursor.get(&axis).copied().unwrap_or_else(|| field.home(axis));
            window.at((index.saturating_sub(window.start) / window.step)
                .min(window.count.saturating_sub(1)))
        };
        let cursor: Shape = windows.iter().enumerate().map(nearest).collect();
        let span = |axis: usize| {
            if shown.contains(&axis) { windows[axis] } else { Span::index(cursor[axis]) }
        };
        // On an even grid no sample lies on the axis, and half a cell off it a laser leaks into E_z.
        let point = |axis: usize| match self.cursor.contains_key(&axis) {
            true => self.points.get(&axis).copied(),
            false => {
                Some(0.0).filter(|_| !field.is_indexed(axis) && cursor[axis] == field.home(axis))
            }
        };
        let hidden = (0..windows.len()).filter(|axis| !shown.contains(axis));
        let points = hidden.filter_map(|axis| Some((axis, point(axis)?)));
        let between = points.filter(|&(axis, point)| field.lies_between(axis, point)).collect();
        Section { selection: (0..windows.len()).map(span).collect(), shown, cursor, between }
    }

    /// The same slice, zoom and cursor on another grid, by their coordinates.
    pub fn moved(&self, from: &Field, to: &Field) -> Self {
        let (section, mut moved) = (self.section(from), Self::default());
        for (axis, origin) in to.origins_in(from).unwrap_or_default().into_iter().enumerate() {
            moved.plane.extend(self.plane.contains(&origin).then_some(axis));
            moved.points.extend(self.points.get(&origin).map(|&point| (axis, point)));
            let own = &from.axes[origin];
            if self.cursor.contains_key(&origin) {
                let cell = to.cells_between(axis, [own.coordinate(section.cursor[origin]); 2]);
                moved.cursor.extend(cell.map(|cell| (axis, cell.start)));
            }
            if self.windows.contains_key(&origin) {
                let window = self.window(origin, from.shape[origin]);
                let ends = [(0, -0.5), (window.count.saturating_sub(1), 0.5)];
                let ends = ends.map(|(at, edge)| own.coordinate(window.at(at)) + edge * own.step);
                if let Some(cells) = to.cells_between(axis, ends) {
                    moved.zoom_to(axis, Span::range(cells), to.shape[axis]);
                }
            }
        }
        moved
    }

    /// The same picture wherever the cursor is in it, which thus need not be read again.
    pub fn without_cursor(mut self, field: &Field) -> Self {
        let shown = field.orient(&self.plane);
        self.cursor.retain(|axis, _| !shown.contains(axis));
        self
    }

    /// The line through the cursor along `axis`.
    pub fn along(&self, axis: usize) -> Self {
        Self { plane: vec![axis], ..self.clone() }
    }

    /// Whether it fixes every axis.
    pub(super) fn is_one_cell(&self, field: &Field) -> bool {
        self.cursor.len() == field.shape.len()
    }

    pub fn is_zoomed(&self) -> bool {
        !self.windows.is_empty()
    }

    /// Turns to the next plane through the cursor.
    pub fn turn(&mut self, field: &Field) {
        let (free, shown) = (field.free_axes(), field.orient(&self.plane));
        let pairs = free
            .iter()
            .enumerate()
            .flat_map(|(at, &a)| free[at + 1..].iter().map(move |&b| vec![a, b]));
        let planes: Vec<_> = pairs.collect();
        let current = planes.iter().position(|plane| field.orient(plane) == shown);
        self.plane =
            planes.iter().cycle().nth(current.map_or(0, |at| at + 1)).cloned().unwrap_or_default();
    }

    /// Puts the cursor at `index`, and pans as little as keeps it in sight.
    pub fn point(&mut self, field: &Field, axis: usize, index: u64) {
        let extent = field.shape[axis];
        let (index, window) = (index.min(extent.saturating_sub(1)), self.window(axis, extent));
        let reach = window.count.saturating_sub(1) * window.step;
        self.cursor.insert(axis, index);
        self.points.remove(&axis);
        self.zoom_to(
            axis,
            Span { start: window.start.clamp(index.saturating_sub(reach), index), ..window },
            extent,
        );
    }

    /// Moves the cursor along `axis` by a number of the cells on show.
    pub fn shift(&mut self, field: &Field, axis: usize, cells: i64) {
        let step = self.window(axis, field.shape[axis]).step as i64;
        self.point(
            field,
            axis,
            self.section(field).cursor[axis].saturating_add_signed(cells.saturating_mul(step)),
        );
    }

    /// Moves the window along `axis` by a share of its length, and the cursor with it.
    pub fn pan(&mut self, field: &Field, axis: usize, share: f64) {
        let (extent, cursor) = (field.shape[axis], self.section(field).cursor[axis]);
        let window = self.window(axis, extent);
        let cells = ((window.count as f64 * share.abs()).ceil().copysign(share) as i64)
            .saturating_mul(window.step as i64);
        self.zoom_to(
            axis,
            Span { start: window.start.saturating_add_signed(cells), ..window },
            extent,
        );
        self.point(field, axis, cursor.saturating_add_signed(cells));
    }

    /// Halves or doubles the shown axes around the cursor.
    pub fn zoom(&mut self, field: &Field, closer: bool) {
        let Section { shown, selection, cursor, .. } = self.section(field);
        for axis in shown {
            let length = selection.spans[axis].count * selection.spans[axis].step;
            let length = if closer { length.div_ceil(2).max(CLOSEST) } else { length * 2 };
            let start = cursor[axis].saturating_sub(length / 2);
            self.zoom_to(axis, Span::range(start..start + length), field.shape[axis]);
        }
    }

    /// Zooms in on a box, and cuts through its middle.
    pub fn confine(&mut self, field: &Field, region: &Region) {
        self.points.clear();
        for (axis, &extent) in field.shape.iter().enumerate() {
            let range = region.range(axis);
            let inside = Span::range(range.start..range.end.min(extent));
            self.zoom_to(axis, inside, extent);
            self.cursor.insert(axis, inside.at(inside.count / 2));
        }
    }

    /// Zooms out, and puts the cursor and the slice back on axis.
    pub fn reset(&mut self) {
        self.cursor.clear();
        self.points.clear();
        self.windows.clear();
    }

    fn zoom_to(&mut self, axis: usize, window: Span, extent: u64) {
        if window.step == 1 && window.count >= extent {
            self.windows.remove(&axis);
        } else {
            self.windows.insert(axis, window);
        }
    }

    /// The zoom along an axis, moved and cut to fit.
    fn window(&self, axis: usize, extent: u64) -> Span {
        let Some(&window) = self.windows.get(&axis).filter(|_| extent > 0) else {
            return Span::range(0..extent);
        };
        let count = window.count.min(extent.div_ceil(window.step));
        Span {
            start: window.start.min(extent - 1 - count.saturating_sub(1) * window.step),
            count,
            ..window
        }
    }
}
