//! Telling a file's format from its content.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::hdf5::superblock::{self, SIGNATURE as HDF5_SIGNATURE};
use crate::{Cause, DataFile, Result};

const HEAD_BYTES: u64 = 4096;

/// The formats that a series can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have no other names")]
pub enum Format {
    Hdf5,
    Bp(bp::Format),
    Json,
    Toml,
}

impl Format {
    /// The endings of file names by which openPMD-api knows it.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Hdf5 => &["h5"],
            Self::Bp(_) => &["bp", "bp4", "bp5"],
            Self::Json => &["json"],
            Self::Toml => &["toml"],
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hdf5 => "HDF5",
            Self::Bp(format) => return write!(f, "ADIOS2 {format}"),
            Self::Json => "JSON",
            Self::Toml => "TOML",
        })
    }
}

/// What a path holds, as far as can be told without parsing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// HDF5.
    Hdf5,
    /// One of the formats of ADIOS2.
    Bp(bp::Container),
    /// JSON or TOML.
    Text(Format),
}

/// What lies at `path`, and the file that told. A folder is foreign unless it has a BP index.
pub fn recognise(path: &Path) -> Result<(Content, Arc<DataFile>)> {
    let index = DataFile::new(bp::Part::Index.path(path));
    let folder = (Content::Bp(bp::Container::Folder), Arc::clone(&index));
    // Where the name suggests BP, opening the index at once saves the round trips for its folder.
    let named_bp =
        path.extension().is_some_and(|ending| ending.as_encoded_bytes().starts_with(b"bp"));
    if named_bp && index.length().is_ok() {
        return Ok(folder);
    }
    let file = DataFile::new(path);
    match file.length() {
        Ok(length) => Ok((recognise_file(&file, length)?, file)),
        // The index may be unreadable or, beside the rest of a dataset, gone: that is the cause to name.
        Err(error) if error.cause() == Some(&Cause::Foreign) && is_bp_folder(path, named_bp) => {
            index.length().map(|_| folder)
        }
        Err(error) => Err(error),
    }
}

fn is_bp_folder(path: &Path, named_bp: bool) -> bool {
    let has = |part: bp::Part| crate::Stat::of(part.path(path)).is_ok();
    has(bp::Part::Index) || named_bp && (has(bp::Part::Metadata) || has(bp::Part::Data(0)))
}

fn recognise_file(file: &DataFile, length: u64) -> Result<Content> {
    let head = file.read(0, length.min(HEAD_BYTES))?;
    if head.is_empty() {
        return Err(file.blame(Cause::Empty));
    } else if HDF5_SIGNATURE.starts_with(&head) || head.starts_with(HDF5_SIGNATURE) {
        return Ok(Content::Hdf5);
    }
    let text = String::from_utf8_lossy(&head);
    let ends_in =
        |ending| file.path().extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    Ok(if head.contains(&0) && has_bp3_footer(file, length)? {
        Content::Bp(bp::Container::File)
    } else if text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('{') {
        Content::Text(Format::Json)
    } else if has_user_block(file, length)? {
        Content::Hdf5
    } else if ends_in("toml") || has_toml_table(&text) {
        Content::Text(Format::Toml)
    } else if ends_in("json") {
        // It is not valid, and the parser will say why.
        Content::Text(Format::Json)
    } else if (ends_in("h5") || ends_in("hdf5"))
        && head.iter().take(HDF5_SIGNATURE.len()).all(|&byte| byte == 0)
    {
        // Through MPI, the start of a file is the last to be written.
        return Err(file.blame(Cause::Unfinished("it starts with zeros".into())));
    } else {
        return Err(file.blame(Cause::Foreign));
    })
}

fn has_bp3_footer(file: &DataFile, length: u64) -> Result<bool> {
    let size = length.min(bp::FOOTER_LEN as u64);
    Ok(bp::is_bp3_footer(&file.read(length - size, size)?))
}

/// HDF5 may start at 512 bytes or any power of two above, after a block of the user's own.
fn has_user_block(file: &DataFile, length: u64) -> Result<bool> {
    let size = HDF5_SIGNATURE.len() as u64;
    // Each try is a round trip for every log file in the folder, so stop at 1 MiB.
    for offset in superblock::starts((length + 1).saturating_sub(size).min(2 << 20)).skip(1) {
        if file.read(offset, size)? == HDF5_SIGNATURE {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_toml_table(text: &str) -> bool {
    let tables = ["[attributes", "[data.", "[platform_byte_widths]", "[__openPMD_internal]"];
    text.lines().any(|line| tables.iter().any(|table| line.starts_with(table)))
}
