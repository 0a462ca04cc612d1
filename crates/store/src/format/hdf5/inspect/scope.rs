//! How much a request asks for.

use serde::{Deserialize, Serialize};

/// How much to find out about objects.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    /// How many levels of groups to enter.
    pub depth: usize,
    /// About how many objects one answer describes. The rest are [`Entry::Pending`](super::Entry::Pending).
    pub budget: usize,
    /// Whether [`Details`](super::Details) and [`Storage`](super::Storage) are wanted.
    pub details: bool,
    /// Whether [`Storage::addresses`](super::Storage::addresses) is wanted.
    pub addresses: bool,
    /// Whether values are wanted.
    pub values: bool,
    /// Whether values of a fixed size come as the bytes that are stored.
    pub raw: bool,
}
