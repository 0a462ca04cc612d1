//! HDF5's filter pipelines, undone without libhdf5 so that chunks decode in parallel.

use serde::{Deserialize, Serialize};

use super::shuffle::{fletcher32, unshuffle};
use super::{Codec, Scratch, Wanted, blosc, blosc_ffi, expect_size, frame};
use crate::cell::Buffer;
use crate::{Cause, Result};

const DEFLATE: u32 = 1;
const SHUFFLE: u32 = 2;
const FLETCHER32: u32 = 3;
const SZIP: u32 = 4;
const NBIT: u32 = 5;
const SCALE_OFFSET: u32 = 6;
const LZF: u32 = 32000;
const BLOSC: u32 = 32001;
const ZSTD: u32 = 32015;
const BLOSC2: u32 = 32026;

/// The filters that we decode and libhdf5 does not.
pub(crate) const PLUGINS: [u32; 4] = [LZF, BLOSC, ZSTD, BLOSC2];

/// One step of a pipeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Filter {
    pub(crate) id: u32,
    /// What the file calls it; often nothing.
    pub(crate) label: String,
    pub(crate) parameters: Vec<u32>,
}

impl Filter {
    pub(crate) fn name(&self) -> String {
        let known = match self.id {
            DEFLATE => "gzip",
            SHUFFLE => "shuffle",
            FLETCHER32 => "fletcher32",
            SZIP => "szip",
            NBIT => "nbit",
            SCALE_OFFSET => "scaleoffset",
            LZF => "lzf",
            BLOSC => "blosc",
            ZSTD => "zstd",
            BLOSC2 => "blosc2",
            // Plugins follow their name with a description and a link.
            id => match self.label.split([';', ':']).next().filter(|name| !name.is_empty()) {
                Some(name) => return format!("filter {id} ({name})"),
                None => return format!("filter {id}"),
            },
        };
        known.to_owned()
    }

    /// Whether it works on values, which only libhdf5 can undo.
    pub(crate) fn needs_library(&self) -> bool {
        matches!(self.id, NBIT | SCALE_OFFSET)
    }

    /// Undoes it into the start of `out`, and returns the length of the result.
    pub(crate) fn undo(&self, input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
        let corrupt =
            |why: &dyn ToString| Cause::Damaged(format!("{}: {}", self.name(), why.to_string()));
        let too_long = || corrupt(&"more bytes than a chunk holds");
        let mut copy = |bytes: &[u8]| {
            out.get_mut(..bytes.len()).ok_or_else(too_long)?.copy_from_slice(bytes);
            Ok(bytes.len())
        };
        match self.id {
            FLETCHER32 => {
                let (data, &sum) =
                    input.split_last_chunk().ok_or_else(|| corrupt(&"no checksum"))?;
                let (stored, actual) = (u32::from_le_bytes(sum), fletcher32(data));
                // Before HDF5 1.6.3 the bytes of each half were swapped.
                if stored != actual && stored != actual.swap_bytes().rotate_left(16) {
                    return Err(corrupt(&"the checksum does not match"));
                }
                copy(data)
            }
            SHUFFLE => {
                let cell_size = self.parameters.first().map_or(1, |&size| size as usize);
                unshuffle(input, cell_size, out.get_mut(..input.len()).ok_or_else(too_long)?);
                Ok(input.len())
            }
            DEFLATE => libdeflater::Decompressor::new()
                .zlib_decompress(input, out)
                .map_err(|error| corrupt(&error)),
            LZF => {
                let bytes = lzf::decompress(input, out.len()).map_err(|error| corrupt(&error))?;
                out.get_mut(..bytes.len()).ok_or_else(too_long)?.copy_from_slice(&bytes);
                Ok(bytes.len())
            }
            ZSTD => zstd::bulk::decompress_to_buffer(input, out).map_err(|error| corrupt(&error)),
            BLOSC => blosc_ffi::decode_chunk(input, out),
            BLOSC2 => frame::decode(input, out),
            _ => Err(Cause::Unsupported(format!(
                "the data is compressed with {}, which opmd cannot decode; h5repack with that filter's plugin can remove it",
                self.name()
            ))),
        }
    }
}

/// The filters that were applied to a chunk, in the order of writing.
pub(crate) struct Pipeline(pub(crate) Vec<Filter>);

impl Pipeline {
    fn undo(&self, input: &mut Buffer, spare: &mut Buffer, out: &mut [u8]) -> Result<(), Cause> {
        let Some((first, later)) = self.0.split_first() else {
            return Ok(());
        };
        for filter in later.iter().rev() {
            // An earlier filter can have grown the chunk by a checksum or a header.
            let length = filter.undo(input, spare.reset(out.len() + out.len() / 16 + 1024)?)?;
            spare.truncate(length);
            std::mem::swap(input, spare);
        }
        expect_size(&first.name(), first.undo(input, out)?, out.len())
    }
}

impl Codec for Pipeline {
    fn divisible(&self) -> bool {
        matches!(self.0[..], [Filter { id: BLOSC, .. }])
    }

    fn read(&self, wanted: &Wanted<'_>, out: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        if self.divisible() {
            return blosc::read(wanted, out, scratch);
        }
        wanted.decode_whole(out, scratch, |input, spare, out| self.undo(input, spare, out))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::region::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_bytes_are_refused_or_fit(input in prop::collection::vec(prop_oneof![0..4u8, any::<u8>()], 0..120), room in 0..400usize) {
            for id in [DEFLATE, SHUFFLE, FLETCHER32, LZF, BLOSC, ZSTD, BLOSC2] {
                let filter = Filter { id, label: String::new(), parameters: vec![room as u32 % 9] };
                prop_assert!(filter.undo(&input, &mut vec![0; room]).unwrap_or(0) <= room);
            }
        }
    }
}
