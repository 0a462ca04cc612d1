//! Everything that calls libhdf5 to read. It runs in a worker, or else under one lock.
//!
//! The library is not thread-safe, which is why nothing here is reachable but through a session.
#![expect(unsafe_code, reason = "the edge to libhdf5")]

mod attribute;
mod chunks;
mod dataset;
mod datatype;
mod describe;
mod driver;
mod external;
mod file;
mod handle;
mod mapping;
mod object;
mod placement;
mod plugins;
mod properties;
mod reference;
mod selection;
mod session;
mod shortcut;
mod sources;
mod storage;
mod survey;
mod values;
mod walk;

type Result<T> = std::result::Result<T, crate::Cause>;
