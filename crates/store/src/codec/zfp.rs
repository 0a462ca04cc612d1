//! zfp streams, which have no header of their own in HDF5 or in ADIOS2.

use bp::{Zfp, ZfpMode};
use zfp_rs::{
    ZfpBitStream, ZfpConfig, ZfpDimensionality, ZfpFieldMetadata, ZfpFieldMut, ZfpHeader,
    ZfpHeaderMask, ZfpScalar, ZfpScalarType, ZfpStreamAlignment,
};

use super::{Decoded, room};
use crate::Dtype;

/// Undoes HDF5's filter into the start of `out`. Its parameters are a version and zfp's header.
pub(super) fn decode_chunk(stream: &[u8], parameters: &[u32], out: &mut [u8]) -> Decoded {
    let header = |to_bytes: fn(u32) -> [u8; 4]| {
        let bytes: Vec<u8> = parameters.iter().skip(1).flat_map(|&word| to_bytes(word)).collect();
        match ZfpBitStream::from_bytes(&bytes).ok()?.read_header(ZfpHeaderMask::FULL) {
            Ok(ZfpHeader { metadata, config, .. }) => metadata.zip(config),
            Err(_) => None,
        }
    };
    // A big-endian writer leaves the header swapped, and its dataset's type expects the cells so.
    let (native, swapped) = (header(u32::to_le_bytes), header(u32::to_be_bytes));
    let (field, config) = native.or(swapped).ok_or("its parameters are no header of zfp")?;
    let size = field.scalar_type.size();
    let bytes = extents(&field).fold(size as u64, |bytes, n| bytes.saturating_mul(n as u64));
    let out = room(out, bytes)?;
    decode(stream, &config, field, out)?;
    if native.is_none() {
        out.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    Ok(out.len())
}

/// Decodes an ADIOS2 block, whose cells fill `out`.
pub(super) fn decode_block(
    stream: &[u8],
    zfp: &Zfp,
    dtype: Dtype,
    count: &[u64],
    out: &mut [u8],
) -> Decoded {
    let scalar_type = match dtype {
        Dtype::Float32 | Dtype::Complex64 => ZfpScalarType::F32,
        Dtype::Float64 | Dtype::Complex128 => ZfpScalarType::F64,
        Dtype::Int32 => ZfpScalarType::I32,
        Dtype::Int64 => ZfpScalarType::I64,
        _ => return Err("it has no such type".into()),
    };
    let mut outcome = Err("it has no such shape".into());
    for axes in zfp.possible_axes(count, dtype.is_complex()) {
        let rank = ZfpDimensionality::try_from(axes.len() as u32)?;
        let config = match zfp.mode {
            ZfpMode::Accuracy(tolerance) => ZfpConfig::fixed_accuracy(tolerance),
            ZfpMode::Rate(rate) => {
                ZfpConfig::fixed_rate(rate, scalar_type, rank, ZfpStreamAlignment::Unaligned)?
            }
            ZfpMode::Precision(planes) => ZfpConfig::fixed_precision(planes),
            ZfpMode::Default => ZfpConfig::new(),
        };
        let dims = std::array::from_fn(|axis| axes.get(axis).map_or(0, |&extent| extent as usize));
        outcome = decode(stream, &config, ZfpFieldMetadata { scalar_type, dims }, out);
        if outcome.is_ok() {
            break;
        }
    }
    outcome.map(|()| out.len())
}

fn extents(field: &ZfpFieldMetadata) -> impl Iterator<Item = usize> {
    field.dims.into_iter().filter(|&extent| extent > 0)
}

/// zfp decodes any bits. Only that it ends where the stream does tells of damage, or of wrong axes.
fn decode(
    stream: &[u8],
    config: &ZfpConfig,
    field: ZfpFieldMetadata,
    out: &mut [u8],
) -> Decoded<()> {
    const MISFIT: &str = "the stream does not fit its cells";
    // Past the end of a stream zfp decodes zeros, into as much memory as a damaged count claims.
    let blocks = extents(&field).fold(1, |blocks, n| n.div_ceil(4).saturating_mul(blocks));
    if blocks.saturating_mul(config.min_bits().max(1) as usize) / 8 > stream.len() {
        return Err(MISFIT.into());
    }
    let decode = match field.scalar_type {
        ZfpScalarType::F32 => decode_as::<f32>,
        ZfpScalarType::F64 => decode_as::<f64>,
        ZfpScalarType::I32 => decode_as::<i32>,
        ZfpScalarType::I64 => decode_as::<i64>,
    };
    // A writer's words have 8 bits or 64, and ours 64.
    if decode(stream, config, field.dims, out)? != stream.len().next_multiple_of(8) {
        return Err(MISFIT.into());
    }
    Ok(())
}

/// Returns how many bytes of the stream it took.
fn decode_as<T: ZfpScalar>(
    stream: &[u8],
    config: &ZfpConfig,
    dims: [usize; 4],
    out: &mut [u8],
) -> Decoded {
    let cells: &mut [T] = bytemuck::try_cast_slice_mut(out).map_err(|error| error.to_string())?;
    Ok(ZfpBitStream::from_bytes(stream)?.decompress(config, &mut ZfpFieldMut::new(cells, dims)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_the_stream_cannot_hold_is_refused_before_decoding() {
        let mut cells = vec![1.0f64; 4096];
        let field = ZfpFieldMetadata { scalar_type: ZfpScalarType::F64, dims: [64, 64, 0, 0] };
        let out = bytemuck::cast_slice_mut(&mut cells);
        assert!(decode(&[0; 8], &ZfpConfig::fixed_accuracy(0.1), field, out).is_err());
        assert!(cells.iter().all(|&cell| cell == 1.0));
    }
}
