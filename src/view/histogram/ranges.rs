//! The axes that several histograms share.

use widgets::Axis;

/// A bunch that would fill less than this share of the axis of all frames is followed instead.
const NARROWEST: f64 = 0.25;

/// For the axes of each frame of a GIF, the ranges that keep the frames comparable: the same in
/// all or, along a path that the particles travel, of the same length. A frame without particles
/// has no axes.
pub fn steady_ranges(frames: &[Vec<Axis>]) -> Vec<Vec<[f64; 2]>> {
    let Some(first) = frames.iter().find(|axes| !axes.is_empty()) else {
        return vec![Vec::new(); frames.len()];
    };
    let steady = |side: usize| {
        let axes = || frames.iter().filter_map(move |axes| axes.get(side));
        let [start, end] = hull(axes());
        let widest = axes().map(|axis| axis.end - axis.start).fold(0.0, f64::max);
        let travels = matches!(&*first[side].label.unit, "m" | "s" | "code units")
            && widest < NARROWEST * (end - start);
        move |own: Option<&Axis>| match travels {
            true => {
                let middle = own.map_or(start, |own| own.start.midpoint(own.end));
                // The widest frame must not lose its outermost particles to rounding.
                [-1.0, 1.0].map(|sign| middle + sign * 0.501 * widest)
            }
            false => [start, end],
        }
    };
    let sides: Vec<_> = (0..first.len()).map(steady).collect();
    let ranges = |axes: &Vec<Axis>| {
        sides.iter().enumerate().map(|(side, range)| range(axes.get(side))).collect()
    };
    frames.iter().map(ranges).collect()
}

fn hull<'a>(axes: impl Iterator<Item = &'a Axis>) -> [f64; 2] {
    axes.fold([f64::INFINITY, f64::NEG_INFINITY], |[start, end], axis| {
        [start.min(axis.start), end.max(axis.end)]
    })
}

#[cfg(test)]
mod tests {
    use widgets::Label;

    use super::*;

    #[test]
    fn a_travelling_bunch_is_followed_while_its_momentum_keeps_one_axis() {
        let frame = |z: f64, width: f64, uz: f64| {
            vec![
                Axis::new(Label::new("z", "m"), z - width, z + width),
                Axis::new(Label::new("uz", ""), uz, uz + 1.0),
            ]
        };
        let ranges = steady_ranges(&[Vec::new(), frame(0.0, 250.0, 5.0), frame(1e4, 500.0, 50.0)]);
        assert_eq!(ranges[1..], [[[-501.0, 501.0], [5.0, 51.0]], [[9499.0, 10501.0], [5.0, 51.0]]]);
        assert_eq!(ranges[0][1], [5.0, 51.0]);
    }
}
