//! Reusable bytes that are aligned for every cell type.

use std::ops::{Deref, DerefMut};

use crate::Cause;

/// Bytes whose storage only grows, so that a thread allocates once for all its pieces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer {
    words: Vec<u64>,
    length: usize,
}

impl Buffer {
    /// Makes it `length` bytes long. They are zeros in a new buffer, and stale in a used one.
    pub(crate) fn reset(&mut self, length: usize) -> Result<&mut [u8], Cause> {
        let words = length.div_ceil(size_of::<u64>());
        if self.words.len() < words {
            (self.words, self.length) = (Vec::new(), 0);
            // Fresh zero pages cost nothing until touched, whatever size a damaged file claims.
            self.words = bytemuck::try_zeroed_vec(words).map_err(|()| Cause::out_of_memory())?;
        }
        self.length = length;
        Ok(self)
    }

    pub(crate) fn capacity(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }
}

impl From<Vec<f64>> for Buffer {
    fn from(values: Vec<f64>) -> Self {
        Self { length: size_of_val(&values[..]), words: bytemuck::cast_vec(values) }
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.length]
    }
}
