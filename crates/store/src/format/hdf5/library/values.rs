//! Reading values of any type, and copying what their pointers lead to.

use std::ffi::{CStr, c_char, c_void};

use hdf5_sys::h5::herr_t;
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::H5P_DEFAULT;
use hdf5_sys::h5t::{H5T_direction_t, H5Tget_native_type, H5Treclaim};

use super::datatype::Datatype;
use super::handle::{Handle, check};
use super::{Result, describe, reference};
use crate::cell::Buffer;
use crate::hdf5::{Class, Datum, Type, Values};
use crate::{Cause, Dtype, cells};

const WORD: usize = size_of::<usize>();

impl Datatype {
    /// Reads the values in `space`, through a call that fills a buffer with them in a given type.
    ///
    /// `owner` is their dataset or attribute. With `raw`, values of a fixed size stay as stored.
    pub(super) fn values(
        &self,
        owner: &Handle,
        space: &Handle,
        raw: bool,
        read: impl FnOnce(hid_t, *mut c_void) -> herr_t,
    ) -> Result<Values> {
        let raw = raw && !describe::datatype(&self.handle)?.is_indirect();
        let native = (!raw && self.dtype != Dtype::Text).then(|| {
            // SAFETY: the type is open.
            unsafe { H5Tget_native_type(self.id(), H5T_direction_t::H5T_DIR_DEFAULT) }
        });
        let native = native.map(Handle::new).transpose()?;
        let memory = native.as_ref().unwrap_or(&self.handle);
        let mut datatype = describe::datatype(memory)?;
        if raw {
            datatype.class = Class::Opaque(Vec::new());
        }
        let mut buffer = Buffer::default();
        let length = (cells(&space.shape()?) as usize).saturating_mul(datatype.size);
        if length > 0 {
            check(read(memory.id(), buffer.reset(length)?.as_mut_ptr().cast()))?;
        }
        let mut bytes = buffer.to_vec();
        if bytes.is_empty() || !datatype.is_indirect() {
            return Ok(Values::new(datatype, bytes));
        }
        let mut values = Values::new(datatype.clone(), Vec::new());
        // SAFETY: libhdf5 has just filled the buffer in this type, and frees it only afterwards.
        unsafe {
            let outcome = detach(&mut values, owner, &datatype, &mut bytes);
            H5Treclaim(memory.id(), space.id(), H5P_DEFAULT, buffer.as_mut_ptr().cast());
            outcome.map(|()| Values { bytes, ..values })
        }
    }

    /// Like [`Datatype::values`], with a line of text for each.
    pub(super) fn texts(
        &self,
        owner: &Handle,
        space: &Handle,
        read: impl FnOnce(hid_t, *mut c_void) -> herr_t,
    ) -> Result<Vec<String>> {
        let text = |datum| match datum {
            Datum::Null if self.dtype == Dtype::Text => String::new(),
            datum => datum.text(),
        };
        Ok(self.values(owner, space, false, read)?.all().iter().map(text).collect())
    }
}

/// Replaces the pointers in `packed` by positions in `values`, to which their targets are added.
///
/// # Safety
/// `packed` holds values of `datatype` as libhdf5 read them, whose pointers are still valid.
unsafe fn detach(
    values: &mut Values,
    owner: &Handle,
    datatype: &Type,
    packed: &mut [u8],
) -> Result<()> {
    let misfit = || Cause::damaged("a member lies outside its type");
    for cell in packed.chunks_exact_mut(datatype.size.max(1)) {
        // SAFETY: the caller promises that each part of a cell is what its type says.
        unsafe {
            match (&datatype.class, &mut *cell.as_chunks_mut::<WORD>().0) {
                (Class::Text { variable: true, .. }, [pointer]) if *pointer != [0; WORD] => {
                    let text = CStr::from_ptr(usize::from_ne_bytes(*pointer) as *const c_char);
                    *pointer = (values.heap.len() + 1).to_ne_bytes();
                    values.heap.extend(text.to_bytes_with_nul());
                }
                (Class::Sequence(element), [length, pointer]) if *pointer != [0; WORD] => {
                    let [count, start] = [*length, *pointer].map(usize::from_ne_bytes);
                    let mut items =
                        std::slice::from_raw_parts(start as *const u8, count * element.size)
                            .to_vec();
                    if element.is_indirect() {
                        detach(values, owner, element, &mut items)?;
                    }
                    *pointer = values.heap.len().to_ne_bytes();
                    values.heap.append(&mut items);
                }
                (Class::Reference(kind), words) if words.iter().any(|word| *word != [0; WORD]) => {
                    values.references.push(reference::resolve(owner, *kind, cell)?);
                    cell[..WORD].copy_from_slice(&values.references.len().to_ne_bytes());
                }
                (Class::Array(element, _), _) => detach(values, owner, element, cell)?,
                (Class::Compound(fields), _) => {
                    for field in fields.iter().filter(|field| field.datatype.is_indirect()) {
                        let range = field.offset..field.offset.saturating_add(field.datatype.size);
                        detach(
                            values,
                            owner,
                            &field.datatype,
                            cell.get_mut(range).ok_or_else(misfit)?,
                        )?;
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}
