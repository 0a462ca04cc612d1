//! zfp as ADIOS2 drives it: a stream without a header, over axes of its own choosing.

use bp::ZfpMode;
use zfp_rs::{
    ZfpBitStream, ZfpConfig, ZfpDimensionality, ZfpFieldMut, ZfpScalar, ZfpStreamAlignment,
};

use crate::{Cause, Dtype};

const MOST_AXES: usize = 4;

/// Decodes a block of `count` cells, which fill `out`.
pub(super) fn decode(
    stream: &[u8],
    mode: ZfpMode,
    dtype: Dtype,
    count: &[u64],
    out: &mut [u8],
) -> Result<(), Cause> {
    let axes = axes(count, dtype.is_complex());
    match dtype {
        Dtype::Float32 | Dtype::Complex64 => decode_as::<f32>(stream, mode, &axes, out),
        Dtype::Float64 | Dtype::Complex128 => decode_as::<f64>(stream, mode, &axes, out),
        Dtype::Int32 => decode_as::<i32>(stream, mode, &axes, out),
        Dtype::Int64 => decode_as::<i64>(stream, mode, &axes, out),
        _ => Err("it has no such type".into()),
    }
    .map_err(|error| Cause::Damaged(format!("zfp: {error}")))
}

/// ADIOS2 drops axes of one cell, merges surplus leading ones and doubles the last for complex
/// cells. It passes them slowest first although zfp takes the fastest first, so we must too.
fn axes(count: &[u64], is_complex: bool) -> Vec<usize> {
    let mut axes: Vec<usize> =
        count.iter().filter(|&&extent| extent != 1).map(|&extent| extent as usize).collect();
    let merged =
        axes.drain(..axes.len().saturating_sub(MOST_AXES - 1).max(1).min(axes.len())).product();
    axes.insert(0, merged);
    if let Some(last) = axes.last_mut().filter(|_| is_complex) {
        *last *= 2;
    }
    axes
}

fn decode_as<T: ZfpScalar>(
    stream: &[u8],
    mode: ZfpMode,
    axes: &[usize],
    out: &mut [u8],
) -> Result<(), Box<dyn std::error::Error>> {
    let rank = ZfpDimensionality::try_from(axes.len() as u32)?;
    let config = match mode {
        ZfpMode::Accuracy(tolerance) => ZfpConfig::fixed_accuracy(tolerance),
        ZfpMode::Rate(rate) => {
            ZfpConfig::fixed_rate(rate, T::SCALAR_TYPE, rank, ZfpStreamAlignment::Unaligned)?
        }
        ZfpMode::Precision(planes) => ZfpConfig::fixed_precision(planes),
        ZfpMode::Default => ZfpConfig::new(),
    };
    // Past the end of a stream zfp decodes zeros, into as much memory as a damaged count claims.
    let blocks: usize = axes.iter().map(|extent| extent.div_ceil(4)).product();
    if blocks.saturating_mul(config.min_bits().max(1) as usize) / 8 > stream.len() {
        return Err("the stream is too short for its block".into());
    }
    let padded: [usize; MOST_AXES] =
        std::array::from_fn(|axis| axes.get(axis).copied().unwrap_or(0));
    let cells: &mut [T] = bytemuck::try_cast_slice_mut(out).map_err(|error| error.to_string())?;
    ZfpBitStream::from_bytes(stream)?.decompress(&config, &mut ZfpFieldMut::new(cells, padded)?)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_the_stream_cannot_hold_is_refused_before_decoding() {
        let mut cells = vec![1.0f64; 4096];
        let out = bytemuck::cast_slice_mut(&mut cells);
        assert!(decode(&[0; 8], ZfpMode::Accuracy(0.1), Dtype::Float64, &[64, 64], out).is_err());
        assert!(cells.iter().all(|&cell| cell == 1.0));
    }

    #[test]
    fn axes_are_those_that_adios2_passes() {
        assert_eq!(axes(&[10, 1, 30], false), [10, 30]);
        assert_eq!(axes(&[2, 3, 4, 5], false), [2, 3, 4, 5]);
        assert_eq!(axes(&[2, 3, 4, 5, 6, 7], false), [24, 5, 6, 7]);
        assert_eq!(axes(&[5, 6, 1], true), [5, 12]);
    }
}
