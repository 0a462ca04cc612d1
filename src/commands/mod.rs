//! One module for each command. They print what the library works out.

pub mod about;
pub mod bpls;
pub mod check;
pub mod diff;
pub mod du;
pub mod dump;
pub mod h5ls;
pub mod hist;
pub mod info;
pub mod ls;
pub mod plot;
pub mod stats;
mod sweep;
