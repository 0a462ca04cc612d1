//! Cutting boxes of cells into chunks, and compressing those.

use std::path::Path;

use hdf5::{DatasetBuilderEmptyShape, H5Type};
use libdeflater::{CompressionLvl, Compressor};

use super::error::{Result, locked};
use super::plan::ArrayPlan;
use super::raw;
use crate::{Dtype, GAP_F32, GAP_F64, Region, parallel};

/// Shuffled floats shrink hardly more at higher levels, which take several times as long.
const GZIP_LEVEL: u8 = 1;

/// Gives a chunked dataset its filters and its fill value.
pub(super) fn configure(
    mut builder: DatasetBuilderEmptyShape,
    plan: &ArrayPlan,
) -> DatasetBuilderEmptyShape {
    #[derive(H5Type)]
    #[repr(C)]
    struct Complex<T: H5Type> {
        r: T,
        i: T,
    }
    if plan.compress {
        builder = builder.shuffle().deflate(GZIP_LEVEL);
    }
    match plan.dtype {
        _ if plan.gap.is_none() => builder,
        Dtype::Float32 => builder.fill_value(GAP_F32),
        Dtype::Complex64 => builder.fill_value(Complex { r: GAP_F32, i: GAP_F32 }),
        Dtype::Complex128 => builder.fill_value(Complex { r: GAP_F64, i: GAP_F64 }),
        Dtype::Int64 => builder.fill_value(GAP_F64.to_bits().cast_signed()),
        Dtype::UInt64 => builder.fill_value(GAP_F64.to_bits()),
        _ => builder.fill_value(GAP_F64),
    }
}

/// Stores the chunks that a box is made of, but for those that are all gap.
pub(super) fn write(
    dataset: &hdf5::Dataset,
    file: &Path,
    plan: &ArrayPlan,
    region: &Region,
    bytes: &[u8],
) -> Result<()> {
    let count = plan.unit();
    let grid = region.count.iter().zip(&count).map(|(all, &side)| 0..all.div_ceil(side));
    let grid: Region = grid.collect();
    let store = |number: usize| {
        let index = grid.index_at(number as u64);
        let start = (0..index.len()).map(|axis| region.start[axis] + index[axis] * count[axis]);
        let chunk = Region { start: start.collect(), count: count.clone() };
        match parallel::compute(|| encode(plan, &chunk, region, bytes)) {
            Some(stored) => locked(file, || raw::write_chunk(dataset, &chunk.start, &stored?)),
            None => Ok(()),
        }
    };
    parallel::ordered_on_cores(grid.cells() as usize, store, |outcome| outcome)
}

/// The bytes to store for one chunk of the cells in `region`, unless it is all gap.
fn encode(
    plan: &ArrayPlan,
    chunk: &Region,
    region: &Region,
    bytes: &[u8],
) -> Option<hdf5::Result<Vec<u8>>> {
    let (size, inside) = (plan.dtype.size(), chunk.intersect(region)?);
    let mut cells = vec![0; inside.cells() as usize * size];
    plan.runs(region, &inside).gather(bytes, &mut cells);
    if plan.gap.as_ref().is_some_and(|gap| cells.chunks_exact(size).all(|cell| cell == gap)) {
        return None;
    }
    if inside != *chunk {
        let mut padded = vec![0; chunk.cells() as usize * size];
        plan.runs(chunk, &inside).scatter(&cells, &mut padded);
        cells = padded;
    }
    Some(if plan.compress { compress(cells, size) } else { Ok(cells) })
}

fn compress(mut cells: Vec<u8>, size: usize) -> hdf5::Result<Vec<u8>> {
    let mut shuffled = Vec::with_capacity(cells.len());
    for byte in 0..size {
        shuffled.extend(cells.chunks_exact(size).map(|cell| cell[byte]));
    }
    let mut gzip = Compressor::new(CompressionLvl::new(GZIP_LEVEL.into()).unwrap_or_default());
    cells.resize(gzip.zlib_compress_bound(shuffled.len()), 0);
    let length = gzip.zlib_compress(&shuffled, &mut cells).map_err(|error| error.to_string())?;
    cells.truncate(length);
    Ok(cells)
}
