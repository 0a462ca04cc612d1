//! Turning a piece's stored bytes into the wanted runs of its cells.

pub(crate) mod blosc;
pub(crate) mod blosc_ffi;
pub(crate) mod filters;
mod frame;
mod lz4;
pub(crate) mod operator;
pub(crate) mod raw;
mod shuffle;
mod snappy;
mod szip;
mod zfp;

use crate::cell::Buffer;
use crate::region::Runs;
use crate::system::extent::Preloaded;
use crate::system::ledger;
use crate::{Cause, Error, Extent, Result, limits, parallel};

/// A way in which pieces are compressed.
pub(crate) trait Codec: Send + Sync {
    /// Whether a part of a piece costs less than all of it. If not, a piece is read in one go.
    fn divisible(&self) -> bool;

    /// Fills `out` with the wanted runs.
    fn read(&self, wanted: &Wanted<'_>, out: &mut [u8], scratch: &mut Scratch) -> Result<()>;
}

/// What is wanted of a stored piece.
pub(crate) struct Wanted<'a> {
    pub(crate) stored: &'a Extent,
    /// The length of all of it, decoded.
    pub(crate) size: u64,
    pub(crate) runs: &'a Runs,
}

/// A thread's buffers.
#[derive(Default)]
pub(crate) struct Scratch {
    stored: Buffer,
    decoded: Buffer,
    spare: Buffer,
    pub(crate) preloaded: Preloaded,
}

/// Runs a decoder that makes `bytes` bytes, on one of the allowed cores.
fn run_decoder<T>(bytes: usize, decode: impl FnOnce() -> T) -> T {
    ledger().count_decoded(bytes);
    parallel::compute(decode)
}

impl Wanted<'_> {
    /// Reads all of the piece, and keeps the wanted runs of what `decode` makes of it.
    ///
    /// `decode` gets the stored bytes, a spare buffer, and the output, which it must fill.
    pub(crate) fn decode_whole(
        &self,
        out: &mut [u8],
        scratch: &mut Scratch,
        decode: impl FnOnce(&mut Buffer, &mut Buffer, &mut [u8]) -> Result<(), Cause>,
    ) -> Result<()> {
        let Extent { file, offset, length } = self.stored;
        let blame = |cause| self.blame(cause);
        limits::check("the decoded size of a piece", self.size, limits::PIECE_BYTES)
            .map_err(blame)?;
        match scratch.preloaded.get(file, *offset, *length) {
            Some(bytes) => scratch.stored.reset(bytes.len()).map_err(blame)?.copy_from_slice(bytes),
            None => {
                self.stored.require()?;
                file.read_into(*offset, scratch.stored.reset(*length as usize).map_err(blame)?)?;
            }
        }
        let decode = |out: &mut [u8]| {
            run_decoder(out.len(), || decode(&mut scratch.stored, &mut scratch.spare, out))
                .map_err(blame)
        };
        if out.len() as u64 == self.size {
            return decode(out);
        }
        let decoded = scratch.decoded.reset(self.size as usize).map_err(blame)?;
        decode(decoded)?;
        self.runs.gather(decoded, out);
        Ok(())
    }

    /// An error about this piece.
    pub(crate) fn blame(&self, cause: Cause) -> Error {
        self.stored.file.blame(match cause {
            Cause::Damaged(what) => {
                Cause::Damaged(format!("{what} in the piece at byte {}", self.stored.offset))
            }
            other => other,
        })
    }
}

/// Fails unless a decoder gave as many bytes as the metadata promises.
pub(crate) fn expect_size(codec: &str, found: usize, expected: usize) -> Result<(), Cause> {
    if found != expected {
        return Err(Cause::Damaged(format!("{codec} gives {found} bytes instead of {expected}")));
    }
    Ok(())
}

/// What a decoder gives: the length of its result, or what is wrong with its input.
type Decoded<T = usize> = Result<T, Box<dyn std::error::Error>>;

/// The start of `out`, for a result of the length that the input claims.
fn room(out: &mut [u8], length: u64) -> Decoded<&mut [u8]> {
    Ok(out.get_mut(..length as usize).ok_or("it gives more bytes than the piece holds")?)
}

fn copy(input: &[u8], out: &mut [u8]) -> Decoded {
    room(out, input.len() as u64)?.copy_from_slice(input);
    Ok(input.len())
}

fn expect_filled(length: usize, block: &[u8]) -> Decoded<()> {
    if length == block.len() { Ok(()) } else { Err("a block gives too few bytes".into()) }
}

/// Decodes streams that follow each other into the start of `out`.
fn bzip2(streams: &[u8], mut out: &mut [u8]) -> Decoded {
    Ok(std::io::copy(&mut bzip2::bufread::MultiBzDecoder::new(streams), &mut out)? as usize)
}
