//! Turning each line along an axis into another: weighted sums, envelopes and spectra.

use rustfft::FftPlanner;
use rustfft::num_complex::Complex64;
use store::Span;

use super::block::{Block, Layout};
use crate::expression::node::{Along, Transform};

impl Along {
    /// The `wanted` part of each new line, from blocks of `counts` that hold the old ones whole.
    pub(super) fn apply(&self, parts: &[Block], counts: &[u64], wanted: Span) -> Block {
        match &self.transform {
            Transform::Blend(weights) => blend(&parts[0], counts, self.axis, weights, wanted),
            _ => self.fourier(parts, counts, wanted),
        }
    }

    fn fourier(&self, parts: &[Block], counts: &[u64], wanted: Span) -> Block {
        // With the axis moved to the end, each line is in one piece.
        let by_line = |counts: &[u64]| {
            let mut layout = Layout::whole(counts);
            layout.counts[self.axis..].rotate_left(1);
            layout.strides[self.axis..].rotate_left(1);
            layout
        };
        let parts: Vec<_> = parts.iter().map(|part| part.gather(&by_line(counts))).collect();
        let length = counts[self.axis] as usize;
        let mut planner = FftPlanner::new();
        let (forward, inverse) =
            (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        let mut scratch =
            vec![
                Complex64::ZERO;
                forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len())
            ];
        let (mut line, mut values, mut written) = (Vec::new(), Vec::new(), Vec::new());
        for first in (0..parts[0].values.len()).step_by(length) {
            let is_written = |at: usize| parts[0].is_written(first + at);
            let part = |part: usize, at| {
                parts.get(part).filter(|_| is_written(at)).map_or(0.0, |own| own.values[first + at])
            };
            line.clear();
            line.extend((0..length).map(|at| Complex64::new(part(0, at), part(1, at))));
            forward.process_with_scratch(&mut line, &mut scratch);
            if self.transform == Transform::Envelope {
                // The analytic signal has the positive frequencies twice, and no negative ones.
                line[1..length.div_ceil(2)].iter_mut().for_each(|own| *own *= 2.0);
                line[length / 2 + 1..].fill(Complex64::ZERO);
                inverse.process_with_scratch(&mut line, &mut scratch);
            } else if parts.len() > 1 {
                line.rotate_right(length / 2);
            }
            let any = (0..length).any(is_written);
            for at in (0..wanted.count).map(|at| wanted.at(at) as usize) {
                let (scale, known) = match self.transform {
                    Transform::Envelope => (1.0 / length as f64, is_written(at)),
                    _ => (1.0, any),
                };
                values.push(if known { line[at].norm_sqr().sqrt() * scale } else { f64::NAN });
                written.push(known);
            }
        }
        let mut counts = counts.to_vec();
        counts[self.axis] = wanted.count;
        let mut result = Block::unwritten(store::cells(&counts));
        result.scatter(&by_line(&counts), &Block::new(values, written));
        result.tidy()
    }
}

fn blend(block: &Block, counts: &[u64], axis: usize, weights: &[Vec<f64>], wanted: Span) -> Block {
    let (length, inner) = (counts[axis] as usize, store::cells(&counts[axis + 1..]) as usize);
    let (mut result, mut sums) = (Block::default(), vec![0.0; inner]);
    for first in (0..block.values.len()).step_by((length * inner).max(1)) {
        let rows = (0..length).map(|row| first + row * inner);
        let written: Option<Vec<_>> = (block.written.as_ref()).map(|written| {
            (0..inner).map(|at| rows.clone().all(|row| written[row + at])).collect()
        });
        for at in 0..wanted.count {
            sums.fill(0.0);
            for (row, weight) in rows.clone().zip(&weights[wanted.at(at) as usize % weights.len()])
            {
                sums.iter_mut()
                    .zip(&block.values[row..])
                    .for_each(|(sum, value)| *sum += weight * value);
            }
            result.extend(&sums, written.as_deref());
        }
    }
    result
}
