//! szip, as HDF5 drives it: the adaptive Rice coding of CCSDS 121.0-B, a scanline at a time.

use super::Decoded;
use super::shuffle::unshuffle;

const MOST_SIGNIFICANT_FIRST: u32 = 16;
const NEAREST_NEIGHBOUR: u32 = 32;
/// A run of zero blocks ends with the segment of this many blocks that it starts in.
const SEGMENT: usize = 64;
const ENDS_EARLY: &str = "the stream ends too early";

/// Decodes a chunk into the start of `out`. `parameters` are those of the filter.
pub(super) fn decode(input: &[u8], parameters: &[u32], out: &mut [u8]) -> Decoded {
    let &[options, block @ 2..=64, bits @ (1..=32 | 64), line @ 1..=4096] = parameters else {
        return Err("its parameters are out of range".into());
    };
    let (&length, stream) = input.split_first_chunk().ok_or(ENDS_EARLY)?;
    let out = super::room(out, u32::from_le_bytes(length).into())?;
    let mut decoder = Decoder {
        stream: Bits { bytes: stream, position: 0 },
        bits,
        block: block as usize,
        line: line as usize,
        predicted: options & NEAREST_NEIGHBOUR != 0,
        big_endian: options & MOST_SIGNIFICANT_FIRST != 0,
        samples: Vec::new(),
    };
    if bits < 32 {
        decoder.fill(out)?;
    } else {
        // Wide cells are shuffled, and coded as bytes.
        let mut planes = vec![0; out.len()];
        Decoder { bits: 8, ..decoder }.fill(&mut planes)?;
        unshuffle(&planes, bits as usize / 8, out);
    }
    Ok(out.len())
}

struct Decoder<'a> {
    stream: Bits<'a>,
    /// Bits in a sample.
    bits: u32,
    /// Samples in a block.
    block: usize,
    /// Samples in a scanline, which is padded to whole blocks.
    line: usize,
    /// Whether each sample but a scanline's first is coded as its distance from the one before.
    predicted: bool,
    big_endian: bool,
    /// The current scanline.
    samples: Vec<u64>,
}

impl Decoder<'_> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), &'static str> {
        let size = self.bits.div_ceil(8).next_power_of_two() as usize;
        let largest = (1 << self.bits) - 1;
        for line in out.chunks_mut(self.line * size) {
            self.samples.clear();
            while self.samples.len() < line.len().div_ceil(size) {
                self.read_block().filter(|()| self.stream.is_inside()).ok_or(ENDS_EARLY)?;
            }
            if self.samples.iter().any(|&sample| sample > largest) {
                return Err("a sample has too many bits");
            }
            if self.predicted {
                undo_prediction(&mut self.samples, largest);
            }
            for (cell, sample) in line.chunks_mut(size).zip(&self.samples) {
                cell.iter_mut().zip(sample.to_le_bytes()).for_each(|(to, from)| *to = from);
                if self.big_endian {
                    cell.reverse();
                }
            }
        }
        Ok(())
    }

    /// Appends a block, or a run of zero blocks, to the samples.
    fn read_block(&mut self) -> Option<()> {
        let Self { stream, samples, bits, block, .. } = self;
        let (first, end) = (samples.len(), samples.len() + *block);
        let option_bits = (*bits).max(8).next_power_of_two().ilog2();
        let option = stream.take(option_bits) as u32;
        let is_paired = option == 0 && stream.take(1) == 1;
        if self.predicted && first == 0 {
            samples.push(stream.take(*bits));
        }
        let coded = samples.len();
        if option == (1 << option_bits) - 1 {
            samples.resize_with(end, || stream.take(*bits));
        } else if let Some(low_bits) = option.checked_sub(1) {
            for _ in coded..end {
                samples.push(stream.unary()?.saturating_mul(1 << low_bits));
            }
            samples[coded..].iter_mut().for_each(|sample| *sample |= stream.take(low_bits));
        } else if is_paired {
            while samples.len() < end {
                // Cantor's pairing. The reference sample takes the place of the first pair's first.
                let code = stream.unary()?;
                let sum = ((8 * code + 1).isqrt() - 1) / 2;
                let second = code - sum * (sum + 1) / 2;
                samples.extend(&[sum - second, second][samples.len() % 2..]);
            }
        } else {
            let done = first / *block;
            let rest = (self.line.div_ceil(*block) - done).min(SEGMENT - done % SEGMENT);
            let blocks = match stream.unary()? as usize {
                code @ ..4 => code + 1,
                4 => rest,
                code => code.min(SEGMENT),
            };
            samples.resize(first + blocks * *block, 0);
        }
        Some(())
    }
}

/// Distances alternate in sign for as long as there is room on both sides of the sample before.
fn undo_prediction(samples: &mut [u64], largest: u64) {
    let Some((&mut mut last, rest)) = samples.split_first_mut() else {
        return;
    };
    for sample in rest {
        last = match *sample {
            code if code > 2 * last => code,
            code if code > 2 * (largest - last) => largest - code,
            code if code.is_multiple_of(2) => last + code / 2,
            code => last - code.div_ceil(2),
        };
        *sample = last;
    }
}

/// A stream of bits, the highest of each byte first. Past its end it gives zeros.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// How many bits of [`Bits::peek`] are always from the stream.
    const WINDOW: u32 = 56;

    fn is_inside(&self) -> bool {
        self.position <= 8 * self.bytes.len()
    }

    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(padded))
            << (self.position % 8)
    }

    fn take(&mut self, count: u32) -> u64 {
        let value = self.peek().unbounded_shr(u64::BITS - count);
        self.position += count as usize;
        value
    }

    /// The number of zeros before the next one.
    fn unary(&mut self) -> Option<u64> {
        let start = self.position;
        while self.is_inside() {
            let zeros = self.peek().leading_zeros().min(Self::WINDOW);
            self.position += zeros as usize;
            if zeros < Self::WINDOW {
                self.position += 1;
                return Some((self.position - 1 - start) as u64);
            }
        }
        None
    }
}
