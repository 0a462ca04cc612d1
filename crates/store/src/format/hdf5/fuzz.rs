//! A way into the parsers of headers, for the target in `fuzz/`.

use std::fs::File;
use std::io::{self, Write};

use rustix::fs::{MemfdFlags, memfd_create};

use super::header::{self, Attribute, Header};
use super::locate::locate;
use super::members;
use super::pages::Pages;
use super::superblock::Superblock;
use crate::{Array, Dtype};

/// Reads all that opmd itself does of an object. The input is a file, and two bytes of address.
pub fn object_header(input: &[u8]) -> io::Result<()> {
    let (bytes, &address) = input.split_last_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut file = File::from(memfd_create("input", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    let (mut file, key) =
        (Pages::of_open(file, bytes.len() as u64), u16::from_le_bytes(address).into());
    Superblock::read(&mut file);
    let mut header = Header::default();
    header.read(&mut file, key).ok_or(io::ErrorKind::InvalidData)?;
    header.links();
    members::list(&mut file, &header, false);
    for attribute in header.all(header::ATTRIBUTE).filter_map(Attribute::parse) {
        header::shape(attribute.dataspace);
    }
    let shape = header.dataspace().and_then(header::shape);
    locate(&mut file, &Array { dtype: Dtype::Float32, shape, key, storage: None });
    Ok(())
}
