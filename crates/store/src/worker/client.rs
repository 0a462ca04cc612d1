//! Asking a worker, and reading its answer.

use std::any::type_name;
use std::os::unix::ffi::OsStrExt;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::pool::{self, Reads};
use super::request::{HeldFile, Request};
use super::serve;
use crate::system::ledger;
use crate::{Cause, DataFile, Result};

/// Has a worker answer a request. `T` is the type that the request is documented to give.
pub(crate) fn ask<T: DeserializeOwned, R: Request>(
    file: &DataFile,
    reads: Reads,
    request: &R,
) -> Result<T> {
    ledger().count_request();
    let answer = if serve::is_enabled() {
        let message =
            postcard::to_stdvec(&(file.path().as_os_str().as_bytes(), type_name::<R>(), request));
        pool::ask(file, reads, &message.map_err(|error| file.blame(Cause::Io(error.to_string())))?)?
    } else {
        ask_here(file, request)?
    };
    let answer: Result<T, Cause> =
        postcard::from_bytes(&answer).unwrap_or_else(|error| Err(Cause::damaged(error)));
    answer.map_err(|cause| file.blame(cause))
}

fn ask_here(file: &DataFile, request: &impl Request) -> Result<Vec<u8>> {
    static HELD: Mutex<Option<(u64, HeldFile)>> = Mutex::new(None);
    // Whoever writes HDF5 in this process holds the same lock.
    let (_library, mut held) = (hdf5_sys::LOCK.lock(), HELD.lock());
    held.take_if(|(id, _)| *id != file.id());
    let (_, held) = match &mut *held {
        Some(held) => held,
        none => {
            let copy = file.descriptor()?.try_clone().map_err(|error| file.blame(error.into()))?;
            none.insert((file.id(), HeldFile::new(file.path(), copy)))
        }
    };
    request.answer(held).map_err(|cause| file.blame(cause))
}
