//! Running the C libraries in processes of their own.
//!
//! libhdf5 has one global lock, cannot be interrupted, and on damaged files may crash, spin or ask
//! for gigabytes. So the program starts copies of itself, and loses only a copy. A program that has
//! not called [`init`](crate::init), such as a test, does the same work itself, one request at a time.

mod guard;
mod pool;
mod process;
mod serve;
mod wire;

use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use guard::{allow, progress};
pub(crate) use serve::init;

use crate::format::{bp, hdf5};
use crate::system::ledger;
use crate::{Cause, DataFile, Result};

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
    ledger().count_request();
    let answer = if serve::is_enabled() {
        let message = postcard::to_stdvec(&(file.path().as_os_str().as_bytes(), request));
        pool::ask(file, reads, &message.map_err(|error| file.blame(Cause::Io(error.to_string())))?)?
    } else {
        ask_here(file, request)?
    };
    let answer: Result<T, Cause> =
        postcard::from_bytes(&answer).unwrap_or_else(|error| Err(Cause::damaged(error)));
    answer.map_err(|cause| file.blame(cause))
}

fn ask_here(file: &DataFile, request: &Request) -> Result<Vec<u8>> {
    static HERE: LazyLock<Mutex<(Option<u64>, serve::Session)>> = LazyLock::new(Mutex::default);
    let (held, session) = &mut *HERE.lock();
    let _library = hdf5_sys::LOCK.lock();
    if *held != Some(file.id()) {
        let copy = file.descriptor()?.try_clone().map_err(|error| file.blame(error.into()))?;
        session.switch(file.path(), copy);
        *held = Some(file.id());
    }
    Ok(session.answer(request))
}

/// The bytes that [`ask`] turns back into `answer`.
pub(crate) fn encode<T: Serialize>(answer: &Result<T, Cause>) -> Vec<u8> {
    postcard::to_stdvec(answer).unwrap_or_default()
}
