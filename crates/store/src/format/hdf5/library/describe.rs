//! Turning libhdf5's types and dataspaces into plain data.

use std::ffi::{CStr, c_char, c_uint};
use std::ptr::null_mut;

use hdf5_sys::h5::H5free_memory;
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::H5P_DEFAULT;
use hdf5_sys::h5s::{H5S_class_t, H5Sget_simple_extent_dims, H5Sget_simple_extent_type};
use hdf5_sys::h5t::{
    self as h5t, H5T_class_t, H5T_cset_t, H5T_norm_t, H5T_order_t, H5T_pad_t, H5T_sign_t, H5T_str_t,
};

use super::Result;
use super::handle::{Handle, check};
use super::object::Object;
use crate::hdf5::{
    Bits, Class, Field, Float, Normalization, Order, Pad, Padding, ReferenceKind, Space, Type,
};
use crate::{Shape, limits};

pub(super) fn space(space: &Handle) -> Result<Space> {
    let [mut shape, mut maximum] = [[0; limits::RANK as usize]; 2];
    // SAFETY: no dataspace has more axes than the lists have room for.
    let rank = check(unsafe {
        H5Sget_simple_extent_dims(space.id(), shape.as_mut_ptr(), maximum.as_mut_ptr())
    })?;
    let axes = |extents: &[u64]| extents.iter().copied().take(rank as usize).collect();
    Ok(Space {
        shape: axes(&shape),
        maximum: axes(&maximum),
        // SAFETY: the dataspace is open.
        null: rank == 0
            && unsafe { H5Sget_simple_extent_type(space.id()) } == H5S_class_t::H5S_NULL,
    })
}

pub(super) fn datatype(handle: &Handle) -> Result<Type> {
    Part { handle, level: 0 }.describe()
}

/// An open type, and how deep it lies inside another.
struct Part<'a> {
    handle: &'a Handle,
    level: u64,
}

impl Part<'_> {
    fn describe(&self) -> Result<Type> {
        limits::check("the nesting of a type", self.level, limits::NESTING)?;
        let id = self.handle.id();
        // SAFETY: the type is open.
        let (size, committed) = unsafe { (h5t::H5Tget_size(id), h5t::H5Tcommitted(id) > 0) };
        let identity = committed.then(|| Object::identity(self.handle)).transpose()?;
        Ok(Type { size, committed: identity.map(|(_, address)| address), class: self.class()? })
    }

    fn class(&self) -> Result<Class> {
        let id = self.handle.id();
        // SAFETY: the type is open, and each call suits its class.
        Ok(unsafe {
            match h5t::H5Tget_class(id) {
                H5T_class_t::H5T_INTEGER => Class::Integer {
                    bits: self.bits(),
                    signed: h5t::H5Tget_sign(id) == H5T_sign_t::H5T_SGN_2,
                },
                H5T_class_t::H5T_BITFIELD => Class::Bitfield(self.bits()),
                H5T_class_t::H5T_FLOAT => Class::Float(self.bits(), float(id)),
                H5T_class_t::H5T_COMPLEX => Class::Complex(self.base()?),
                H5T_class_t::H5T_STRING => Class::Text {
                    variable: h5t::H5Tis_variable_str(id) > 0,
                    padding: match h5t::H5Tget_strpad(id) {
                        H5T_str_t::H5T_STR_NULLTERM => Padding::Terminator,
                        H5T_str_t::H5T_STR_SPACEPAD => Padding::Spaces,
                        _ => Padding::Zeros,
                    },
                    utf8: h5t::H5Tget_cset(id) == H5T_cset_t::H5T_CSET_UTF8,
                },
                H5T_class_t::H5T_COMPOUND => {
                    Class::Compound(self.members(|member| self.field(member))?)
                }
                H5T_class_t::H5T_ENUM => self.enumeration()?,
                H5T_class_t::H5T_ARRAY => Class::Array(self.base()?, array_shape(id)?),
                H5T_class_t::H5T_VLEN => Class::Sequence(self.base()?),
                H5T_class_t::H5T_OPAQUE => Class::Opaque(take(h5t::H5Tget_tag(id))),
                H5T_class_t::H5T_REFERENCE => Class::Reference(match () {
                    () if h5t::H5Tequal(id, *h5t::H5T_STD_REF_OBJ) > 0 => ReferenceKind::Object,
                    () if h5t::H5Tequal(id, *h5t::H5T_STD_REF_DSETREG) > 0 => ReferenceKind::Region,
                    () => ReferenceKind::Standard,
                }),
                other => Class::Other(other as i32),
            }
        })
    }

    /// Describes the type that a call returned.
    fn inner(&self, id: hid_t) -> Result<Type> {
        Part { handle: &Handle::new(id)?, level: self.level + 1 }.describe()
    }

    fn base(&self) -> Result<Box<Type>> {
        // SAFETY: the type is open.
        self.inner(unsafe { h5t::H5Tget_super(self.handle.id()) }).map(Box::new)
    }

    fn bits(&self) -> Bits {
        let id = self.handle.id();
        let [mut below, mut above] = [H5T_pad_t::H5T_PAD_ZERO; 2];
        // SAFETY: the type is open, and the pointers are valid.
        unsafe {
            h5t::H5Tget_pad(id, &raw mut below, &raw mut above);
            Bits {
                order: match h5t::H5Tget_order(id) {
                    H5T_order_t::H5T_ORDER_BE => Order::Big,
                    H5T_order_t::H5T_ORDER_VAX => Order::Vax,
                    _ => Order::Little,
                },
                precision: h5t::H5Tget_precision(id),
                offset: h5t::H5Tget_offset(id).max(0) as usize,
                pad: [below, above].map(pad),
            }
        }
    }

    fn members<T>(&self, member: impl Fn(c_uint) -> Result<T>) -> Result<Vec<T>> {
        // SAFETY: the type is open.
        let count = check(unsafe { h5t::H5Tget_nmembers(self.handle.id()) })?;
        (0..count as c_uint).map(member).collect()
    }

    fn field(&self, member: c_uint) -> Result<Field> {
        let id = self.handle.id();
        // SAFETY: the compound has this member.
        unsafe {
            Ok(Field {
                name: take(h5t::H5Tget_member_name(id, member)),
                offset: h5t::H5Tget_member_offset(id, member),
                datatype: self.inner(h5t::H5Tget_member_type(id, member))?,
            })
        }
    }

    fn enumeration(&self) -> Result<Class> {
        let (id, base) = (self.handle.id(), self.base()?);
        let signed = matches!(base.class, Class::Integer { signed: true, .. });
        let wide = if signed { *h5t::H5T_NATIVE_INT64 } else { *h5t::H5T_NATIVE_UINT64 };
        // SAFETY: the type is open.
        let stored = Handle::new(unsafe { h5t::H5Tget_super(id) })?;
        let names = self.members(|member| {
            let mut words = vec![0u64; base.size / size_of::<u64>() + 1];
            let buffer = words.as_mut_ptr().cast();
            // SAFETY: the member exists, and the buffer holds its value before and after widening.
            let name = unsafe {
                check(h5t::H5Tget_member_value(id, member, buffer))?;
                check(h5t::H5Tconvert(stored.id(), wide, 1, buffer, null_mut(), H5P_DEFAULT))?;
                take(h5t::H5Tget_member_name(id, member))
            };
            Ok((name, if signed { words[0].cast_signed().into() } else { words[0].into() }))
        })?;
        Ok(Class::Enum(base, names))
    }
}

/// The fields of an open floating-point type.
pub(super) fn float(id: hid_t) -> Float {
    let [mut sign_at, mut exponent_at, mut exponent, mut mantissa_at, mut mantissa] = [0; 5];
    // SAFETY: the pointers are valid, and a wrong identifier gives an error.
    unsafe {
        h5t::H5Tget_fields(
            id,
            &raw mut sign_at,
            &raw mut exponent_at,
            &raw mut exponent,
            &raw mut mantissa_at,
            &raw mut mantissa,
        );
        Float {
            sign_at,
            exponent_at,
            exponent,
            mantissa_at,
            mantissa,
            bias: h5t::H5Tget_ebias(id),
            normalization: match h5t::H5Tget_norm(id) {
                H5T_norm_t::H5T_NORM_IMPLIED => Normalization::Implied,
                H5T_norm_t::H5T_NORM_MSBSET => Normalization::Set,
                _ => Normalization::None,
            },
            pad: pad(h5t::H5Tget_inpad(id)),
        }
    }
}

/// The shape of an open array type.
pub(super) fn array_shape(id: hid_t) -> Result<Shape> {
    let mut extents = [0; limits::RANK as usize];
    // SAFETY: no type has more axes than `extents` has room for.
    let rank = check(unsafe { h5t::H5Tget_array_dims2(id, extents.as_mut_ptr()) })?;
    Ok(extents.iter().copied().take(rank as usize).collect())
}

fn pad(pad: H5T_pad_t) -> Pad {
    match pad {
        H5T_pad_t::H5T_PAD_ONE => Pad::One,
        H5T_pad_t::H5T_PAD_BACKGROUND => Pad::Background,
        _ => Pad::Zero,
    }
}

/// Copies and frees a string; null gives an empty one.
///
/// # Safety
/// `text` is null, or terminated and allocated by libhdf5 for the caller.
pub(super) unsafe fn take(text: *mut c_char) -> Vec<u8> {
    if text.is_null() {
        return Vec::new();
    }
    // SAFETY: the caller promises both.
    unsafe {
        let copy = CStr::from_ptr(text).to_bytes().to_owned();
        H5free_memory(text.cast());
        copy
    }
}
