//! Undoing an operator that is not built in, through the site's ADIOS2 in a worker.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::LazyLock;

use adios2_sys::{LIBRARY_VARIABLE, Library};
use rustix::fs::{MemfdFlags, memfd_create};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::worker::{self, HeldFile, Reads};
use crate::{Cause, DataFile, limits};

/// Lossy decoders keep several copies of a block, and MGARD is slow.
const EFFORT: u64 = 4;

/// A block to decode. The answer is its cells, as a `ByteBuf`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    operator: String,
    /// What [`bp::Operator::isolate`] made of it.
    isolated: ByteBuf,
    cell_size: usize,
    size: usize,
}

/// Fills `out` with the cells of an isolated block that came from `file`.
pub(crate) fn decode(
    file: &DataFile,
    operator: &str,
    isolated: Vec<u8>,
    cell_size: usize,
    out: &mut [u8],
) -> Result<(), Cause> {
    let request = Request {
        operator: operator.to_owned(),
        isolated: isolated.into(),
        cell_size,
        size: out.len(),
    };
    let cells: ByteBuf =
        worker::ask(file, Reads::Cached, &request).map_err(|error| error.within(file.path()))?;
    crate::codec::expect_size(operator, cells.len(), out.len())?;
    out.copy_from_slice(&cells);
    Ok(())
}

impl worker::Request for Request {
    fn answer(&self, _: &mut HeldFile) -> Result<Vec<u8>, Cause> {
        Ok(worker::encode(&self.decode()))
    }
}

impl Request {
    fn decode(&self) -> Result<ByteBuf, Cause> {
        static LIBRARY: LazyLock<Result<Library, adios2_sys::Error>> = LazyLock::new(Library::load);
        let operator = &self.operator;
        limits::check("the decoded size of a piece", self.size as u64, limits::PIECE_BYTES)?;
        worker::allow(u64::MAX, self.size as u64 * EFFORT);
        let library = LIBRARY.as_ref().map_err(|error| {
            Cause::Unsupported(format!(
                "compressed with {operator}, which needs ADIOS2, and {error}; load your site's ADIOS2 module, \
                 or set {LIBRARY_VARIABLE} to a libadios2_c.so built with {operator}"
            ))
        })?;
        // The library opens only paths, and this one leaves nothing behind on any disk.
        let mut file =
            File::from(memfd_create("block", MemfdFlags::CLOEXEC).map_err(std::io::Error::from)?);
        file.write_all(&self.isolated)?;
        let path = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let mut cells = bytemuck::try_zeroed_vec(self.size).map_err(|()| Cause::out_of_memory())?;
        #[expect(unsafe_code, reason = "the edge to ADIOS2")]
        // SAFETY: `decode`'s caller wrote the file, with elements of `cell_size` bytes.
        let outcome = unsafe { library.read(&path, bp::ISOLATED_NAME, self.cell_size, &mut cells) };
        outcome.map(|()| cells.into()).map_err(|error| {
            let library = library.name().display();
            Cause::Unsupported(format!("{library} cannot decode {operator} ({error}); it was built without {operator}, or the block is damaged"))
        })
    }
}
