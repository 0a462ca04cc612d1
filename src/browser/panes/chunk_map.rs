//! The chunks of an array, and their map. There may be millions, so both are jobs.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use series::Result;
use store::{Cause, Piece, Progress, Region, Shape};
use widgets::{
    Axis, Colormap, Grid, Heatmap, Label, Limits, Look, Plot, PlotView, Sample, State, Theme,
};

use crate::browser::loader::{Job, Same};
use crate::view::{Field, Reader, Section};

#[derive(Clone, PartialEq)]
pub struct ReadChunks {
    pub reader: Same<Reader>,
    pub path: String,
}

pub struct Chunks {
    pub pieces: Vec<Piece>,
    pub stored: u64,
}

impl Job for ReadChunks {
    type Output = Chunks;

    fn run(&self, _: &Progress, _: &dyn Fn(Chunks)) -> Result<Chunks> {
        let iteration = &self.reader.iteration;
        let item = iteration.find(&self.path)?;
        let (pieces, shape) = (iteration.layout(item)?.pieces, &iteration.component(item)?.shape);
        if shape.iter().any(|shape| pieces.iter().any(|piece| piece.region.rank() != shape.len())) {
            let cause = Cause::Damaged("a piece has other axes than its array".into());
            return Err(cause.at(&iteration.file));
        }
        Ok(Chunks { stored: pieces.iter().map(bytes).fold(0, u64::saturating_add), pieces })
    }
}

fn bytes(piece: &Piece) -> u64 {
    piece.extent().map_or(0, |extent| extent.length)
}

/// The chunks in a plane, coloured by their size, with gaps between them.
#[derive(Clone, PartialEq)]
pub struct MapChunks {
    chunks: Same<Chunks>,
    shape: Shape,
    /// The axes of the array that are shown, and how they are lettered.
    shown: Vec<(usize, Axis)>,
    /// The others, and where they are cut.
    hidden: Vec<(usize, u64)>,
    size: [usize; 2],
}

impl MapChunks {
    pub fn new(chunks: Same<Chunks>, field: &Field, section: &Section, area: Rect) -> Self {
        let hidden = section.cursor.iter().copied().enumerate();
        Self {
            chunks,
            shape: field.shape.clone(),
            shown: section.shown.iter().map(|&axis| (axis, section.axis(field, axis))).collect(),
            hidden: hidden.filter(|(axis, _)| !section.shown.contains(axis)).collect(),
            size: PlotView::resolution(area, true),
        }
    }

    /// Draws a map, with a frame around one chunk.
    pub fn draw(&self, map: &Plot, chosen: usize, theme: &Theme, area: Rect, buffer: &mut Buffer) {
        let all = map.limits(&Look { clip: Some(0.0), ..Look::default() });
        let lock = Some(all.union(Limits::between(0.0, 0.0)));
        let look = Look { lock, colormap: Some(Colormap::Cividis), ..Look::default() };
        let outline = self.chunks.pieces.get(chosen).map(|piece| self.fractions(&piece.region));
        PlotView::new(map, &look, theme).outline(outline).render(area, buffer);
    }

    fn fractions(&self, region: &Region) -> [[f64; 2]; 2] {
        [0, 1].map(|side| {
            self.shown.get(side).map_or([0.0, 1.0], |&(axis, _)| {
                let ends = [region.range(axis).start, region.range(axis).end];
                ends.map(|index| (index as f64 / self.shape[axis] as f64).min(1.0))
            })
        })
    }
}

impl Job for MapChunks {
    type Output = Plot;

    fn run(&self, _: &Progress, _: &dyn Fn(Plot)) -> Result<Plot> {
        let in_plane = |Piece { region, .. }: &&Piece| {
            region.cells() > 0
                && self.hidden.iter().all(|(axis, index)| region.range(*axis).contains(index))
        };
        let is_gap =
            |at: usize, all: &std::ops::Range<usize>| all.len() > 2 && at == all.start && at > 0;
        let size = self.size;
        let mut samples = vec![Sample::without_value(State::Unwritten); size[0] * size[1]];
        for piece in self.chunks.pieces.iter().filter(in_plane) {
            let fractions = self.fractions(&piece.region);
            let [columns, rows] = [0, 1].map(|side| {
                let [start, end] =
                    fractions[side].map(|end| (end * size[side] as f64).round() as usize);
                start.min(size[side].saturating_sub(1))..end.max(start + 1).min(size[side])
            });
            for (column, row) in
                rows.clone().flat_map(|row| columns.clone().map(move |column| (column, row)))
            {
                let is_blank = is_gap(column, &columns) || is_gap(row, &rows);
                samples[row * size[0] + column] =
                    if is_blank { Sample::default() } else { Sample::of(bytes(piece) as f64) };
            }
        }
        let none = || Axis::new(Label::default(), f64::NAN, f64::NAN);
        let [x, y] =
            [0, 1].map(|side| self.shown.get(side).map_or_else(none, |(_, axis)| axis.clone()));
        let grid = Grid::from_fn(size[0], size[1], |column, row| samples[row * size[0] + column]);
        Ok(Plot::Heatmap(Heatmap::new(x, y, Label::new("stored", "B"), grid)))
    }
}
