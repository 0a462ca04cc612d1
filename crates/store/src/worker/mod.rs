//! Running the C libraries in processes of their own.
//!
//! libhdf5 has one global lock, cannot be interrupted, and on damaged files may crash, spin or ask
//! for gigabytes. So the program starts copies of itself, and loses only a copy. A program that has
//! not called [`init`](crate::init), such as a test, does the same work itself, one request at a time.

mod client;
mod guard;
mod pool;
mod process;
mod request;
mod serve;
mod wire;

pub(crate) use self::client::ask;
pub(crate) use self::guard::{allow, progress};
pub(crate) use self::pool::Reads;
pub(crate) use self::request::{HeldFile, Request, Service, encode};
pub(crate) use self::serve::init;
