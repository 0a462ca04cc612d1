//! Lines around a part of a plot.

/// A level or upright line from its lower to its upper end, in fractions of the two axes.
pub(crate) type Segment = [[f64; 2]; 2];

/// The four sides of a box, which is given as a pair of fractions on each axis.
pub(crate) fn frame([[left, right], [bottom, top]]: [[f64; 2]; 2]) -> [Segment; 4] {
    [
        [[left, bottom], [right, bottom]],
        [[left, top], [right, top]],
        [[left, bottom], [left, top]],
        [[right, bottom], [right, top]],
    ]
}

/// The lines between the places of a grid that are `inside` and those that are not.
pub(super) fn boundary(size: [usize; 2], inside: impl Fn(usize, usize) -> bool) -> Vec<Segment> {
    let [columns, rows] = size;
    let fractions = |x: usize, y: usize| [x as f64 / columns as f64, y as f64 / rows as f64];
    let mut segments = Vec::new();
    for y in 1..rows {
        let runs = runs((0..columns).map(|x| inside(x, y - 1) != inside(x, y)));
        segments.extend(runs.map(|ends| ends.map(|x| fractions(x, y))));
    }
    for x in 1..columns {
        let runs = runs((0..rows).map(|y| inside(x - 1, y) != inside(x, y)));
        segments.extend(runs.map(|ends| ends.map(|y| fractions(x, y))));
    }
    segments
}

/// Where each stretch of true flags starts and ends.
fn runs(flags: impl Iterator<Item = bool>) -> impl Iterator<Item = [usize; 2]> {
    let mut start = None;
    flags.chain([false]).enumerate().filter_map(move |(at, flag)| {
        if flag {
            start.get_or_insert(at);
            None
        } else {
            start.take().map(|start| [start, at])
        }
    })
}
