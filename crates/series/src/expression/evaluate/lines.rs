//! Turning each line along an axis into another: weighted sums, envelopes and spectra.

use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};
use store::Span;

use super::block::Block;
use crate::expression::node::{Along, Transform};

/// Lines that are transformed together, since their samples share cache lines.
const NEIGHBOURS: usize = 8;

impl Along {
    /// The `wanted` part of each new line, from blocks of `counts` that hold the old ones whole.
    pub(super) fn apply(&self, parts: &[Block], counts: &[u64], wanted: Span) -> Block {
        match &self.transform {
            Transform::Blend(weights) => blend(&parts[0], counts, self.axis, weights, wanted),
            _ => self.fourier(parts, counts, wanted),
        }
    }

    fn fourier(&self, parts: &[Block], counts: &[u64], wanted: Span) -> Block {
        let (length, inner) =
            (counts[self.axis] as usize, store::cells(&counts[self.axis + 1..]) as usize);
        let (outer, count) = (store::cells(&counts[..self.axis]) as usize, wanted.count as usize);
        let (mut fourier, source) = (Fourier::new(length), &parts[0]);
        let mut values = vec![0.0; outer * count * inner];
        let mut written = source.written.as_ref().map(|_| vec![true; values.len()]);
        let mut lines = Vec::new();
        for (outer, first) in (0..outer)
            .flat_map(|outer| (0..inner).step_by(NEIGHBOURS).map(move |first| (outer, first)))
        {
            let width = NEIGHBOURS.min(inner - first);
            let from = |line: usize, at: usize| (outer * length + at) * inner + first + line;
            let to = |line: usize, at: usize| (outer * count + at) * inner + first + line;
            lines.resize(width * length, Complex64::ZERO);
            for at in 0..length {
                for line in 0..width {
                    let cell = from(line, at);
                    let value = Complex64::new(
                        source.values[cell],
                        parts.get(1).map_or(0.0, |own| own.values[cell]),
                    );
                    lines[line * length + at] =
                        if source.is_written(cell) { value } else { Complex64::ZERO };
                }
            }
            let is_envelope = self.transform == Transform::Envelope;
            if is_envelope {
                fourier.analytic(&mut lines)
            } else {
                fourier.forward(&mut lines, parts.len() > 1)
            }
            for at in 0..count {
                let index = wanted.at(at as u64) as usize;
                (0..width).for_each(|line| {
                    values[to(line, at)] = lines[line * length + index].norm_sqr().sqrt()
                });
            }
            let Some(written) = &mut written else { continue };
            for line in 0..width {
                let any = (0..length).any(|at| source.is_written(from(line, at)));
                let own = |at: usize| source.is_written(from(line, wanted.at(at as u64) as usize));
                for at in (0..count).filter(|&at| if is_envelope { !own(at) } else { !any }) {
                    (values[to(line, at)], written[to(line, at)]) = (f64::NAN, false);
                }
            }
        }
        Block { values, written }.tidy()
    }
}

/// Transforms lines of one length, which follow each other in memory.
struct Fourier {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    scratch: Vec<Complex64>,
}

impl Fourier {
    fn new(length: usize) -> Self {
        let mut planner = FftPlanner::new();
        let (forward, inverse) =
            (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        let scratch = forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len());
        Self { forward, inverse, scratch: vec![Complex64::ZERO; scratch] }
    }

    /// If `centred`, the negative frequencies come first.
    fn forward(&mut self, lines: &mut [Complex64], centred: bool) {
        let length = self.forward.len();
        self.forward.process_with_scratch(lines, &mut self.scratch);
        if centred {
            lines.chunks_exact_mut(length).for_each(|line| line.rotate_right(length / 2));
        }
    }

    /// The analytic signal has the positive frequencies twice, and no negative ones.
    fn analytic(&mut self, lines: &mut [Complex64]) {
        let length = self.forward.len();
        self.forward(lines, false);
        for line in lines.chunks_exact_mut(length) {
            line[..=length / 2].iter_mut().for_each(|own| *own *= 1.0 / length as f64);
            line[1..length.div_ceil(2)].iter_mut().for_each(|own| *own *= 2.0);
            line[length / 2 + 1..].fill(Complex64::ZERO);
        }
        self.inverse.process_with_scratch(lines, &mut self.scratch);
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
