//! One module for each command. They print what the library works out.

pub mod about;

pub mod beam;
pub mod check;
pub mod diff;
pub mod du;
pub mod dump;

pub mod extract;
pub mod hist;
pub mod info;
mod inline;
pub mod laser;
pub mod ls;
mod over_time;
pub mod plot;
mod shard;
pub mod stand_in;
pub mod stats;
mod sweep;
pub mod trend;
