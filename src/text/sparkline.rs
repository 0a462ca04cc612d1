//! The course of some values in a few characters.

use std::ops::Range;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const CELLS: usize = 20;

/// Bars for values within `scale`. Where several share a cell it shows the greatest, and `!` if
/// one is not finite.
pub fn sparkline(values: &[Option<f64>], scale: Range<f64>) -> String {
    let cells = values.len().min(CELLS);
    let bar = |cell: usize| {
        let own = &values[cell * values.len() / cells..(cell + 1) * values.len() / cells];
        let own = own.iter().flatten().copied();
        if own.clone().any(|value| !value.is_finite()) {
            return '!';
        }
        own.reduce(f64::max).map_or(' ', |value| {
            let height = (value - scale.start) / (scale.end - scale.start);
            BARS[((height * 7.0).round() as usize).min(7)]
        })
    };
    (0..cells).map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_and_blow_ups_show() {
        let values = [Some(2.0), None, Some(9.0), Some(f64::NAN), Some(5.0)];
        assert_eq!(sparkline(&values, 2.0..9.0), "▁ █!▄");
        let mut long = vec![Some(0.0); 1000];
        long[999] = Some(1.0);
        assert_eq!(sparkline(&long, 0.0..1.0), "▁".repeat(19) + "█");
    }
}
