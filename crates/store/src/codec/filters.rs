//! HDF5's filter pipelines, undone without libhdf5 so that chunks decode in parallel.

use serde::{Deserialize, Serialize};

use super::shuffle::{fletcher32, unshuffle};
use super::{
    Codec, Decoded, Scratch, Wanted, blosc, copy, expect_size, frame, lz4, room, szip, zfp,
};
use crate::cell::Buffer;
use crate::{Cause, Result};

const DEFLATE: u32 = 1;
const SHUFFLE: u32 = 2;
const FLETCHER32: u32 = 3;
const SZIP: u32 = 4;
const NBIT: u32 = 5;
const SCALE_OFFSET: u32 = 6;
const BZIP2: u32 = 307;
const LZF: u32 = 32000;
const BLOSC: u32 = 32001;
const LZ4: u32 = 32004;
const BITSHUFFLE: u32 = 32008;
const ZFP: u32 = 32013;
const ZSTD: u32 = 32015;
const BLOSC2: u32 = 32026;

/// The filters that need no plugin.
pub(crate) const BUILT_IN: [(u32, &str); 14] = [
    (DEFLATE, "gzip"),
    (SHUFFLE, "shuffle"),
    (FLETCHER32, "fletcher32"),
    (NBIT, "nbit"),
    (SCALE_OFFSET, "scaleoffset"),
    (SZIP, "szip"),
    (BZIP2, "bzip2"),
    (LZF, "lzf"),
    (BLOSC, "blosc"),
    (LZ4, "lz4"),
    (BITSHUFFLE, "bitshuffle"),
    (ZFP, "zfp"),
    (ZSTD, "zstd"),
    (BLOSC2, "blosc2"),
];

/// Those of them that libhdf5 lacks.
pub(crate) const LENT: [u32; 9] = [SZIP, BZIP2, LZF, BLOSC, LZ4, BITSHUFFLE, ZFP, ZSTD, BLOSC2];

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
        let known = BUILT_IN.iter().find(|(id, _)| *id == self.id);
        // Plugins follow their name with a description and a link.
        match (known, self.label.split([';', ':']).next()) {
            (Some((_, name)), _) => (*name).to_owned(),
            (None, None | Some("")) => format!("filter {}", self.id),
            (None, Some(name)) => format!("filter {} ({name})", self.id),
        }
    }

    /// Whether only libhdf5 can undo it, by itself or through a plugin.
    pub(crate) fn needs_library(&self) -> bool {
        !matches!(self.id, DEFLATE | SHUFFLE | FLETCHER32) && !LENT.contains(&self.id)
    }

    /// Undoes it into the start of `out`, and returns the length of the result.
    pub(crate) fn undo(&self, input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
        let parameters = &self.parameters[..];
        let decoded: Decoded = match self.id {
            BLOSC => return blosc::decode_chunk(input, out),
            BLOSC2 => return frame::decode(input, out),
            DEFLATE => {
                libdeflater::Decompressor::new().zlib_decompress(input, out).map_err(Into::into)
            }
            SHUFFLE => room(out, input.len() as u64).map(|out| {
                unshuffle(input, parameters.first().map_or(1, |&size| size as usize), out);
                out.len()
            }),
            FLETCHER32 => verified(input).and_then(|data| copy(data, out)),
            SZIP => szip::decode(input, parameters, out),
            BZIP2 => super::bzip2(input, out),
            LZF => match lzf::decompress(input, out.len()) {
                Ok(bytes) => copy(&bytes, out),
                Err(error) => Err(error.to_string().into()),
            },
            LZ4 => lz4::decode(input, out),
            BITSHUFFLE => lz4::decode_bitshuffle(input, parameters, out),
            ZFP => zfp::decode_chunk(input, parameters, out),
            ZSTD => zstd::bulk::decompress_to_buffer(input, out).map_err(Into::into),
            _ => return Err(self.missing()),
        };
        decoded.map_err(|error| Cause::Damaged(format!("{}: {error}", self.name())))
    }

    /// What to say if there is no plugin for it.
    pub(crate) fn missing(&self) -> Cause {
        Cause::Unsupported(format!(
            "compressed with {}, which needs its plugin; set HDF5_PLUGIN_PATH to a folder that has it",
            self.name()
        ))
    }
}

/// What precedes a Fletcher-32 checksum, if that is right.
fn verified(input: &[u8]) -> Decoded<&[u8]> {
    let (data, &sum) = input.split_last_chunk().ok_or("no checksum")?;
    let (stored, actual) = (u32::from_le_bytes(sum), fletcher32(data));
    // Before HDF5 1.6.3 the bytes of each half were swapped.
    if stored != actual && stored != actual.swap_bytes().rotate_left(16) {
        return Err("the checksum does not match".into());
    }
    Ok(data)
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
        fn any_bytes_are_refused_or_fit(input in prop::collection::vec(prop_oneof![0..4u8, any::<u8>()], 0..120), parameters in prop::collection::vec(0..40u32, 4..6), room in 0..400usize) {
            for (id, _) in BUILT_IN {
                let filter = Filter { id, label: String::new(), parameters: parameters.clone() };
                prop_assert!(filter.undo(&input, &mut vec![0; room]).unwrap_or(0) <= room);
            }
        }
    }
}
