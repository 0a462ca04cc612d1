//! Reading an object's attributes. One that cannot be read costs only itself.

use std::ffi::{CStr, CString, c_char, c_void};

use compact_str::CompactString;
use hdf5_sys::h5::{H5_index_t, H5_iter_order_t, herr_t};
use hdf5_sys::h5a::{H5A_info_t, H5Aget_space, H5Aget_type, H5Aiterate2, H5Aopen, H5Aread};
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::H5P_DEFAULT;
use smallvec::{SmallVec, smallvec};

use super::datatype::{Bytes, Datatype};
use super::handle::{Handle, check};
use super::{Result, describe};
use crate::hdf5::{Attribute, Scope};
use crate::{Attributes, Cause, Value, Walk, cells, limits};

/// The attributes that `walk` wants, by name.
pub(super) fn read_all(object: &Handle, walk: &Walk) -> Attributes {
    let mut attributes = Attributes::default();
    if walk.attributes.as_ref().is_some_and(Vec::is_empty) {
        return attributes;
    }
    let unreadable = |cause: Cause| Value::Unreadable(cause.to_string());
    let mut names = Vec::new();
    let listed = list(object, &mut names);
    names.sort_unstable();
    for stored in names {
        let name = CompactString::from_utf8_lossy(stored.to_bytes());
        if walk.wants(&name) {
            let (value, variable_length) =
                read(object, &stored).unwrap_or_else(|cause| (unreadable(cause), false));
            if variable_length {
                attributes.mark_variable_length(name.clone());
            }
            attributes.push(name, value);
        }
    }
    if let Err(cause) = listed {
        attributes.push("(attributes)", unreadable(cause));
    }
    attributes
}

fn list(object: &Handle, names: &mut Vec<CString>) -> Result<()> {
    unsafe extern "C" fn collect(
        _: hid_t,
        name: *const c_char,
        _: *const H5A_info_t,
        names: *mut c_void,
    ) -> herr_t {
        // SAFETY: the library passes a terminated name, and our pointer to the list.
        unsafe { (*names.cast::<Vec<CString>>()).push(CStr::from_ptr(name).to_owned()) };
        0
    }
    let (index, order) = (H5_index_t::H5_INDEX_NAME, H5_iter_order_t::H5_ITER_NATIVE);
    // SAFETY: the callback gets the pointer that it expects, and does not keep it.
    check(unsafe {
        H5Aiterate2(
            object.id(),
            index,
            order,
            std::ptr::null_mut(),
            Some(collect),
            std::ptr::from_mut(names).cast(),
        )
    })
    .map(drop)
}

/// All attributes by name, in HDF5's own terms.
pub(super) fn describe_all(object: &Handle, scope: Scope) -> Vec<Result<Attribute>> {
    let describe = |name: CString| {
        let (attribute, datatype, space) = open(object, &name)?;
        let values = || {
            fits(&datatype, &space.shape()?)?;
            // SAFETY: `values` passes room for all of them.
            datatype.values(&attribute, &space, scope.raw, |memory, buffer| unsafe {
                H5Aread(attribute.id(), memory, buffer)
            })
        };
        Ok(Attribute {
            name: name.into_bytes(),
            space: describe::space(&space)?,
            datatype: describe::datatype(&datatype.handle)?,
            values: scope.values.then(|| Box::new(values())),
        })
    };
    let mut names = Vec::new();
    let listed = list(object, &mut names);
    names.sort_unstable();
    names.into_iter().map(describe).chain(listed.err().map(Err)).collect()
}

/// An attribute, its type and its dataspace.
fn open(object: &Handle, name: &CStr) -> Result<(Handle, Datatype, Handle)> {
    crate::worker::progress();
    // SAFETY: the name is terminated, and the attribute is open when it is asked.
    unsafe {
        let attribute = Handle::new(H5Aopen(object.id(), name.as_ptr(), H5P_DEFAULT))?;
        let datatype = Datatype::new(H5Aget_type(attribute.id()))?;
        let space = Handle::new(H5Aget_space(attribute.id()))?;
        Ok((attribute, datatype, space))
    }
}

fn fits(datatype: &Datatype, shape: &[u64]) -> Result<()> {
    let bytes = cells(shape).saturating_mul(datatype.size as u64);
    limits::check("the size of an attribute", bytes, limits::ATTRIBUTE_BYTES)
}

/// The value, and whether it is made of strings of variable length.
fn read(object: &Handle, name: &CStr) -> Result<(Value, bool)> {
    let (attribute, datatype, space) = open(object, name)?;
    let mut shape = space.shape()?;
    let count = cells(&shape);
    fits(&datatype, &shape)?;
    // SAFETY: both callers pass room for all values of the attribute in the memory type.
    let read = |memory, buffer| unsafe { H5Aread(attribute.id(), memory, buffer) };

    let array = if datatype.dtype.is_numeric() { None } else { datatype.array()? };
    let (dtype, bytes) = match array {
        Some((element, extents))
            if element.dtype.is_numeric() && element.bytes != Bytes::Converted =>
        {
            shape.extend(extents);
            (element.dtype, element.bytes)
        }
        _ if datatype.dtype.is_numeric() => (datatype.dtype, datatype.bytes),
        _ => {
            let mut texts =
                datatype.texts(&attribute, &space, read)?.into_iter().map(CompactString::from);
            let value = if shape.is_empty() {
                Value::Text(texts.next().unwrap_or_default())
            } else {
                Value::Texts(texts.collect())
            };
            return Ok((value, datatype.is_variable_string()));
        }
    };
    let length = cells(&shape) as usize * dtype.size();
    let mut buffer: SmallVec<[u8; 64]> = smallvec![0; length.max(count as usize * datatype.size)];
    check(read(datatype.memory(), buffer.as_mut_ptr().cast()))?;
    if bytes == Bytes::Swapped {
        dtype.swap_bytes(&mut buffer);
    }
    Ok((Value::from_cells(dtype, shape, &buffer[..length]), false))
}
