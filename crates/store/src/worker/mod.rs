//! Running the C libraries in processes of their own.
//!
//! libhdf5 has one global lock, cannot be interrupted, and on damaged files may crash, spin or ask
//! for gigabytes. So the program starts copies of itself, and loses only a copy. A program that has
//! not called [`init`](crate::init), or that may start no process, does the same work itself,
//! one request at a time.

mod guard;
mod pool;
mod serve;
mod wire;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use guard::{allow, progress};
pub(crate) use serve::init;

use crate::format::{bp, hdf5};
use crate::{Cause, DataFile, Result, parallel};

/// What a worker can be asked about a file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    Hdf5(hdf5::Request),
    Adios2(bp::library::Request),
}

/// Whether a worker will have to wait for the file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reads {
    /// All of the file is in the page cache.
    Cached,
    Uncached,
}

/// Has a worker answer a request. `T` is the type that the request is documented to give.
pub(crate) fn ask<T: DeserializeOwned>(
    file: &DataFile,
    reads: Reads,
    request: &Request,
) -> Result<T> {
    let answer = parallel::waiting(|| pool::ask(file, reads, request))?;
    let answer: Result<T, Cause> =
        postcard::from_bytes(&answer).unwrap_or_else(|error| Err(Cause::damaged(error)));
    answer.map_err(|cause| file.blame(cause))
}

/// The bytes that [`ask`] turns back into `answer`.
pub(crate) fn encode<T: Serialize>(answer: &Result<T, Cause>) -> Vec<u8> {
    postcard::to_stdvec(answer).unwrap_or_default()
}
