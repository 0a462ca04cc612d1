//! NumPy's `.npy` format, written as a stream.

use std::io::Write;

use anyhow::Result;
use store::{Dtype, Slab};

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The cells start at a multiple of this.
const ALIGNMENT: usize = 64;

pub(super) fn write_header(out: &mut impl Write, dtype: Dtype, shape: &[u64]) -> Result<()> {
    // NumPy's letter for a kind of type is the first of its name.
    let (kind, order) = (&dtype.name()[..1], if cfg!(target_endian = "big") { '>' } else { '<' });
    let extents: String = shape.iter().map(|extent| format!("{extent},")).collect();
    let header = format!(
        "{{'descr': '{order}{kind}{}', 'fortran_order': False, 'shape': ({extents})}}",
        dtype.size()
    );
    let before = MAGIC.len() + size_of::<u16>();
    let length = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before;
    out.write_all(&[MAGIC, &(length as u16).to_le_bytes()].concat())?;
    Ok(writeln!(out, "{header:0$}", length - 1)?)
}

/// Writes the cells, with NaN for those that are unwritten if the type has it.
pub(super) fn write_cells(out: &mut impl Write, block: &Slab) -> Result<()> {
    let cells = block.cells();
    let nan: &[u8] = match cells.dtype() {
        Dtype::Float16 => &store::f16::NAN.to_ne_bytes(),
        Dtype::Float32 | Dtype::Complex64 => &f32::NAN.to_ne_bytes(),
        Dtype::Float64 | Dtype::Complex128 => &f64::NAN.to_ne_bytes(),
        _ => &[],
    };
    let Some(written) = block.written().filter(|_| !nan.is_empty()) else {
        return Ok(out.write_all(cells.bytes())?);
    };
    let mut first = 0;
    for run in written.chunk_by(|a, b| a == b) {
        let bytes = cells.slice(first..first + run.len()).bytes();
        if run[0] {
            out.write_all(bytes)?
        } else {
            out.write_all(&nan.repeat(bytes.len() / nan.len()))?
        }
        first += run.len();
    }
    Ok(())
}
