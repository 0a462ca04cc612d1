//! ADIOS2's operators. Each block is compressed alone, and its head says how.

use bp::{Encoding, Operator, Type, long_double};

use super::{Codec, Decoded, Scratch, Wanted, blosc, bzip2, expect_size, raw, zfp};
use crate::format::bp::{dtype, library};
use crate::{Cause, Extent, Result, Shape, cells};

/// Enough for the head of any payload.
const HEAD_BYTES: u64 = 1 << 10;
/// A block up to this size is read in one request, however little of it is wanted.
const SMALL_BYTES: u64 = 64 << 10;
/// What one Blosc chunk can hold. A larger block has several.
const CHUNK_BYTES: u64 = i32::MAX as u64 - 32;

/// The operator of one block.
pub(crate) struct Operated {
    operator: Operator,
    element: Type,
    count: Shape,
    divisible: bool,
}

/// Reads the head of a payload.
pub(crate) fn encoding(operator: &Operator, stored: &Extent) -> Result<Encoding> {
    let head = stored.file.read(stored.offset, stored.length.min(HEAD_BYTES))?;
    operator.encoding(&head).map_err(|damage| stored.file.blame(Cause::damaged(damage)))
}

impl Operated {
    /// `divisible` may be a guess: a wrong one costs only time.
    pub(crate) fn new(operator: Operator, element: Type, count: &[u64], divisible: bool) -> Self {
        let divisible =
            divisible && cells(count).saturating_mul(element.size() as u64) <= CHUNK_BYTES;
        Self { operator, element, count: Shape::from_slice(count), divisible }
    }

    fn decode(&self, stored: &Extent, payload: &[u8], out: &mut [u8]) -> Result<(), Cause> {
        match self.operator.encoding(payload).map_err(Cause::damaged)? {
            Encoding::Raw { offset } => take(&payload[offset..], out),
            Encoding::Blosc { offset } => blosc_chunks(&payload[offset..], out),
            Encoding::Bzip2 { offset } => filled("bzip2", bzip2(&payload[offset..], out), out),
            Encoding::Zfp { offset, zfp } => {
                let (stream, dtype) = (&payload[offset..], dtype(self.element));
                filled("zfp", zfp::decode_block(stream, &zfp, dtype, &self.count, out), out)
            }
            Encoding::Foreign { name } => {
                let isolated = self.operator.isolate(self.element, &self.count, payload).ok_or_else(|| {
                    Cause::Unsupported(format!("compressed with {name} in a form that only its writer's release of ADIOS reads; copy it with that release"))
                })?;
                library::decode(&stored.file, name, isolated, self.element.size(), out)
            }
        }
    }
}

impl Codec for Operated {
    fn divisible(&self) -> bool {
        self.divisible
    }

    fn read(&self, wanted: &Wanted<'_>, out: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        let stored = wanted.stored;
        if self.divisible
            && (out.len() as u64) < wanted.size
            && stored.length.max(wanted.size / 16) > SMALL_BYTES
        {
            let after = |head: usize| Extent {
                file: stored.file.clone(),
                offset: stored.offset + head as u64,
                length: stored.length - head as u64,
            };
            match encoding(&self.operator, stored)? {
                Encoding::Blosc { offset } => {
                    return blosc::read(
                        &Wanted { stored: &after(offset), ..*wanted },
                        out,
                        scratch,
                    );
                }
                Encoding::Raw { offset } if after(offset).length >= wanted.size => {
                    return raw::read(
                        &stored.file,
                        after(offset).offset,
                        wanted.runs,
                        out,
                        scratch,
                    );
                }
                _ => {}
            }
        }
        wanted.decode_whole(out, scratch, |payload, _, out| self.decode(stored, payload, out))
    }
}

fn blosc_chunks(mut chunks: &[u8], mut out: &mut [u8]) -> Result<(), Cause> {
    while !out.is_empty() {
        let (size, stored_size) =
            blosc::sizes(chunks).filter(|&(size, _)| size > 0).unwrap_or((usize::MAX, 0));
        match (chunks.split_off(..stored_size), out.split_off_mut(..size)) {
            (Some(chunk), Some(out)) => blosc::decode(chunk, out)?,
            _ => {
                return Err(Cause::damaged("blosc: the chunks do not add up to their block"));
            }
        }
    }
    Ok(())
}

/// Fills `out` from the start of `cells`.
fn take(cells: &[u8], out: &mut [u8]) -> Result<(), Cause> {
    expect_size("the block", cells.len().min(out.len()), out.len())?;
    out.copy_from_slice(&cells[..out.len()]);
    Ok(())
}

fn filled(operator: &str, decoded: Decoded, out: &[u8]) -> Result<(), Cause> {
    let length = decoded.map_err(|error| Cause::Damaged(format!("{operator}: {error}")))?;
    expect_size(operator, length, out.len())
}

/// A block of long doubles, with its operator. It takes all of them to tell their format.
pub(crate) struct LongDoubles(pub(crate) Option<Operated>);

impl Codec for LongDoubles {
    fn divisible(&self) -> bool {
        false
    }

    fn read(&self, wanted: &Wanted<'_>, out: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        wanted.decode_whole(out, scratch, |payload, _, out| {
            match &self.0 {
                Some(operated) => operated.decode(wanted.stored, payload, out)?,
                None => take(payload, out)?,
            }
            long_double::to_x87(out).map_err(|doubt| Cause::Unsupported(doubt.to_string()))
        })
    }
}
