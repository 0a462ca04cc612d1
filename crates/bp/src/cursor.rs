//! Checked reading of little-endian fields.

use crate::error::{Damage, Parsed};

const OVERRUN: Damage = Damage("a count, length or offset reaches past the end of its record");

/// The bytes that are not read yet.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn at(bytes: &'a [u8], offset: u64) -> Parsed<Self> {
        let mut cursor = Self(bytes);
        cursor.take(offset)?;
        Ok(cursor)
    }

    pub fn take(&mut self, len: u64) -> Parsed<&'a [u8]> {
        let len = usize::try_from(len).map_err(|_| OVERRUN)?;
        self.0.split_off(..len).ok_or(OVERRUN)
    }

    /// `count` items of `size` bytes each.
    pub fn items(&mut self, count: u64, size: u64) -> Parsed<&'a [u8]> {
        self.take(count.saturating_mul(size))
    }

    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let (head, rest) = self.0.split_first_chunk().ok_or(OVERRUN)?;
        self.0 = rest;
        Ok(*head)
    }

    pub fn u8(&mut self) -> Parsed<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Parsed<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn u64s<const N: usize>(&mut self) -> Parsed<[u64; N]> {
        let mut numbers = [0; N];
        for number in &mut numbers {
            *number = self.u64()?;
        }
        Ok(numbers)
    }

    /// Bytes after a `u8` length.
    pub fn str8(&mut self) -> Parsed<&'a [u8]> {
        let len = self.u8()?;
        self.take(len.into())
    }

    /// Bytes after a `u16` length.
    pub fn str16(&mut self) -> Parsed<&'a [u8]> {
        let len = self.u16()?;
        self.take(len.into())
    }

    /// The bytes up to the next NUL.
    pub fn cstr(self) -> Parsed<&'a [u8]> {
        Ok(&self.0[..memchr::memchr(0, self.0).ok_or(OVERRUN)?])
    }
}

/// The whole `u64`s in `bytes`.
pub fn words(bytes: &[u8]) -> impl ExactSizeIterator<Item = u64> + Clone {
    let (words, _) = bytes.as_chunks();
    words.iter().map(|word| u64::from_le_bytes(*word))
}
