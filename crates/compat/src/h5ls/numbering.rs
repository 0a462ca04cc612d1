//! The file numbers in `Location:` lines.
//!
//! libhdf5 gives a file the next number each time it is opened, and an external link opens one
//! each time it is crossed. So the numbers that h5ls prints tell how often it has walked each path.
//! Our workers walk fewer, and this keeps the count that h5ls would have.

use store::hdf5::Lookup;

#[derive(Default)]
pub(super) struct Numbering {
    opens: u64,
    /// The files that h5ls would hold open, with their numbers. `None` is the one that was named.
    held: Vec<(Option<Vec<u8>>, u64)>,
}

impl Numbering {
    /// Opens the next file on the command line.
    pub(super) fn start(&mut self) {
        self.opens += 1;
        self.held = vec![(None, self.opens)];
    }

    /// Opens files and closes them again.
    pub(super) fn pass(&mut self, opens: u64) {
        self.opens += opens;
    }

    /// Walks a path once, and returns the number that the file at its end has meanwhile.
    pub(super) fn walk(&mut self, path: &Lookup) -> u64 {
        self.pass(path.opens);
        let held = self.held.iter().find(|(file, _)| *file == path.elsewhere);
        held.map_or(self.opens, |&(_, number)| number)
    }

    /// Like [`Numbering::walk`], and keeps the file open until [`Numbering::release`].
    pub(super) fn hold(&mut self, path: &Lookup) -> u64 {
        let number = self.walk(path);
        self.held.push((path.elsewhere.clone(), number));
        number
    }

    pub(super) fn release(&mut self) {
        self.held.pop();
    }
}
