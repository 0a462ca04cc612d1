//! What the start of a file says about its addresses and its writer.

use super::pages::{Pages, number};

pub(crate) const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";

const WRITING: u8 = 1;
/// Releases before 1.8 left both this and [`WRITING`] in every file.
const CONSISTENT: u8 = 1 << 1;
const SINGLE_WRITER: u8 = 1 << 2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Superblock {
    /// Addresses count from the start of the file, and they and lengths have 8 bytes.
    pub(super) is_usual: bool,
    /// A writer has opened the file and not closed it.
    pub(super) is_open: bool,
    /// That writer keeps the file readable at all times (SWMR), but not the length stated here.
    pub(super) is_swmr: bool,
    /// The file is longer than stated here. That is the only sign of a writer that uses MPI.
    pub(super) has_grown: bool,
}

/// Where a superblock may start: at 0, or behind a block of the user's own.
pub(crate) fn starts(length: u64) -> impl Iterator<Item = u64> {
    let later = (9..u64::BITS).map(|power| 1 << power);
    [0].into_iter().chain(later).take_while(move |&start| start < length)
}

impl Superblock {
    /// One that cannot be read says no to everything.
    pub(super) fn read(file: &mut Pages) -> Self {
        let mut head = [0; 64];
        let start = starts(file.length)
            .find(|&start| file.read(start, &mut head).is_err() || head.starts_with(SIGNATURE));
        let (sizes, flags, addresses) = match (start, head[8]) {
            (Some(_), version @ (0 | 1)) => (13, 20, 24 + 4 * usize::from(version)),
            (Some(_), 2 | 3) => (9, 11, 12),
            _ => return Self::default(),
        };
        let size = usize::from(head[sizes]).min(8);
        let [base, end] = [0, 2].map(|field| number(&head, addresses + field * size, size));
        let is_open = head[flags] & (WRITING | CONSISTENT) == WRITING;
        Self {
            is_usual: (start, base) == (Some(0), Some(0)) && head[sizes..][..2] == [8, 8],
            is_open,
            is_swmr: is_open && head[flags] & SINGLE_WRITER != 0,
            has_grown: end.is_some_and(|end| end < file.length),
        }
    }
}
