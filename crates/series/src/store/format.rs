//! Telling a file's format from its content.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::{Cause, DataFile, Result};

const HDF5_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
const HEAD_BYTES: u64 = 4096;

/// The formats that a series can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have no other names")]
pub enum Format {
    Hdf5,
    Json,
    Toml,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hdf5 => "HDF5",
            Self::Json => "JSON",
            Self::Toml => "TOML",
        })
    }
}

/// The format of what lies at `path`, and the file that told.
pub(crate) fn recognise(path: &Path) -> Result<(Format, Arc<DataFile>)> {
    let file = DataFile::new(path);
    let length = file.length()?;
    let head = file.read(0, length.min(HEAD_BYTES))?;
    let text = String::from_utf8_lossy(&head);
    let format = if head.is_empty() {
        return Err(file.blame(Cause::Empty));
    } else if HDF5_SIGNATURE.starts_with(&head) || head.starts_with(HDF5_SIGNATURE) {
        Format::Hdf5
    } else if text
        .trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
        .starts_with('{')
    {
        Format::Json
    } else if has_user_block(&file, length)? {
        Format::Hdf5
    } else if path.extension().is_some_and(|ending| ending == "toml") || has_toml_table(&text) {
        Format::Toml
    } else {
        return Err(file.blame(Cause::Foreign));
    };
    Ok((format, file))
}

/// HDF5 may start at 512 bytes or any power of two above, after a block of the user's own.
fn has_user_block(file: &DataFile, length: u64) -> Result<bool> {
    let size = HDF5_SIGNATURE.len() as u64;
    // Each try is a round trip for every log file in the folder, so stop at 1 MiB.
    for offset in (9..=20)
        .map(|power| 1 << power)
        .take_while(|offset| offset + size <= length)
    {
        if file.read(offset, size)? == HDF5_SIGNATURE {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_toml_table(text: &str) -> bool {
    let tables = [
        "[attributes",
        "[data.",
        "[platform_byte_widths]",
        "[__openPMD_internal]",
    ];
    text.lines()
        .any(|line| tables.iter().any(|table| line.starts_with(table)))
}
