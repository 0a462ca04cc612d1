//! Lines over time as a heatmap: their axis runs across, and time upward.

use widgets::{Axis, Grid, Heatmap, Label, Plot, Sample};

/// The most samples of a line, and of the picture across.
const COLUMNS: usize = 1024;
/// The rows of the picture. When there are twice as many lines, neighbours merge.
const ROWS: usize = 640;

/// Takes any number of lines of any length, in bounded memory.
#[derive(Clone, Debug)]
pub struct Waterfall {
    time: Label,
    value: Label,
    lines: Vec<Line>,
    /// How many of the lines that are pushed go into one that is kept.
    stride: usize,
    pushed: usize,
}

#[derive(Clone, Debug)]
struct Line {
    /// The first and the last time that went into it.
    times: [f64; 2],
    axis: Axis,
    samples: Grid,
}

impl Line {
    fn onto(&self, axis: &Axis, columns: usize) -> Grid {
        let row = Axis::counting("", 0, 0);
        self.samples.placed([&self.axis, &row], [axis, &row], [columns, 1])
    }

    fn merge(&self, later: &Self) -> Self {
        let (axis, columns) = common_axis(self, [later]);
        let [a, b] = [self, later].map(|line| line.onto(&axis, columns));
        let samples =
            Grid::from_fn(columns, 1, |column, _| a.get(column, 0).merge(b.get(column, 0)));
        Self { times: [self.times[0], later.times[1]], axis, samples }
    }

    fn time(&self) -> f64 {
        f64::midpoint(self.times[0], self.times[1])
    }
}

impl Waterfall {
    pub fn new(time: Label, value: Label) -> Self {
        Self { time, value, lines: Vec::new(), stride: 1, pushed: 0 }
    }

    /// Adds the next line, of `count` samples that are evenly spread over `axis`.
    pub fn push_samples(
        &mut self,
        time: f64,
        axis: Axis,
        count: usize,
        sample: impl Fn(usize) -> Sample,
    ) {
        let columns = count.min(COLUMNS);
        let samples = Grid::from_fn(columns, 1, |column, _| {
            let cells = column * count / columns..(column + 1) * count / columns;
            cells.map(&sample).fold(Sample::default(), Sample::merge)
        });
        let line = Line { times: [time; 2], axis, samples };
        match self.lines.last_mut().filter(|_| !self.pushed.is_multiple_of(self.stride)) {
            Some(last) => *last = last.merge(&line),
            None => self.lines.push(line),
        }
        self.pushed += 1;
        if self.pushed == 2 * ROWS * self.stride {
            self.lines = self.lines.as_chunks().0.iter().map(|[a, b]| a.merge(b)).collect();
            self.stride *= 2;
        }
    }

    /// Each line fills the times that are nearer to it than to any other.
    pub fn plot(&self) -> Plot {
        let mut lines: Vec<_> = self.lines.iter().filter(|line| line.time().is_finite()).collect();
        lines.sort_by(|a, b| a.time().total_cmp(&b.time()));
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else {
            let [x, y] =
                [Label::default(), self.time.clone()].map(|label| Axis::new(label, 0.0, 1.0));
            return Plot::Heatmap(Heatmap::new(x, y, self.value.clone(), Grid::default()));
        };
        let (x, columns) = common_axis(first, lines.iter().copied());
        let step = (last.time() - first.time()) / (lines.len() - 1).max(1) as f64;
        let room =
            [step, first.time().abs()].into_iter().find(|&step| step > 0.0).unwrap_or(1.0) / 2.0;
        let y = Axis::new(self.time.clone(), first.time() - room, last.time() + room);

        let row_between = |a: &Line, b: &Line| {
            (y.fraction(f64::midpoint(a.time(), b.time())) * ROWS as f64).round() as usize
        };
        let mut samples = vec![Sample::default(); ROWS * columns];
        for (number, line) in lines.iter().enumerate() {
            let start = number.checked_sub(1).map_or(0, |before| row_between(lines[before], line));
            let end = lines.get(number + 1).map_or(ROWS, |next| row_between(line, next));
            let (start, placed) = (start.min(ROWS - 1), line.onto(&x, columns));
            let rows = &mut samples[start * columns..end.max(start + 1) * columns];
            for (sample, &more) in rows.iter_mut().zip(placed.samples().iter().cycle()) {
                *sample = sample.merge(more);
            }
        }
        let grid = Grid::from_fn(columns, ROWS, |column, row| samples[row * columns + column]);
        Plot::Heatmap(Heatmap::new(x, y, self.value.clone(), grid))
    }
}

/// The axis that holds all lines, and the number of samples that resolves the first on it.
fn common_axis<'a>(first: &'a Line, others: impl IntoIterator<Item = &'a Line>) -> (Axis, usize) {
    let ends = others.into_iter().chain([first]).flat_map(|line| [line.axis.start, line.axis.end]);
    let (start, end) = ends
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), end| (low.min(end), high.max(end)));
    let stretch = (end - start) / (first.axis.end - first.axis.start).abs();
    let columns = (first.samples.size()[0] as f64 * stretch).round() as usize;
    (Axis { start, end, ..first.axis.clone() }, columns.clamp(1, COLUMNS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_in_one_of_many_moving_lines_keeps_its_place() {
        let mut waterfall = Waterfall::new(Label::default(), Label::default());
        for step in 0..5000 {
            let values = [0.0, if step == 3000 { 7.0 } else { 0.0 }, 0.0];
            let start = f64::from(step) / 1000.0;
            let axis = Axis::new(Label::default(), start, start + 3.0);
            waterfall.push_samples(step.into(), axis, 3, |index| Sample::of(values[index]));
        }
        assert!(waterfall.lines.len() < 2 * ROWS);
        let Plot::Heatmap(heatmap) = waterfall.plot() else { unreachable!() };
        let [columns, rows] = heatmap.grid().size();
        let at = |axis: &Axis, value, count| (axis.fraction(value) * count as f64) as usize;
        let column = at(&heatmap.x, 4.5, columns);
        let peaks: Vec<_> =
            (0..rows).filter(|&row| heatmap.grid().get(column, row).max == 7.0).collect();
        assert!(matches!(peaks[..], [row] if row.abs_diff(at(&heatmap.y, 3000.0, rows)) <= 1));
    }
}
