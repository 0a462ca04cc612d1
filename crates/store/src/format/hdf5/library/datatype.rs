//! What an HDF5 type is in our terms, and reading values of it.

use std::ffi::c_uint;

use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5t::H5T_class_t::{
    H5T_ARRAY, H5T_BITFIELD, H5T_COMPLEX, H5T_COMPOUND, H5T_ENUM, H5T_FLOAT, H5T_INTEGER,
    H5T_STRING,
};
use hdf5_sys::h5t::{self as h5t, H5T_order_t, H5T_sign_t};

use super::handle::{Handle, check};
use super::{Result, describe};
use crate::hdf5::Float;
use crate::{Dtype, Shape};

/// How the bytes of a type relate to those of its [`Dtype`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bytes {
    Same,
    Swapped,
    /// An odd precision or layout, which libhdf5 must convert.
    Converted,
}

pub(super) struct Datatype {
    pub(super) handle: Handle,
    pub(super) dtype: Dtype,
    pub(super) bytes: Bytes,
    pub(super) size: usize,
}

impl Datatype {
    /// Takes over the type that a call returned.
    pub(super) fn new(id: hid_t) -> Result<Self> {
        let handle = Handle::new(id)?;
        // SAFETY: the identifier is an open type.
        let (class, size) = unsafe { (h5t::H5Tget_class(id), h5t::H5Tget_size(id)) };
        let mut datatype = Self { handle, dtype: Dtype::Other, bytes: Bytes::Same, size };
        (datatype.dtype, datatype.bytes) = match class {
            H5T_INTEGER | H5T_BITFIELD => datatype.integer(class == H5T_INTEGER),
            H5T_FLOAT => datatype.float(),
            H5T_ENUM => datatype.enumeration()?,
            H5T_COMPLEX => complex(&datatype.base()?),
            H5T_COMPOUND => {
                datatype.pair()?.map_or((Dtype::Other, Bytes::Same), |part| complex(&part))
            }
            H5T_STRING => (Dtype::Text, Bytes::Same),
            _ => (Dtype::Other, Bytes::Same),
        };
        Ok(datatype)
    }

    pub(super) fn id(&self) -> hid_t {
        self.handle.id()
    }

    /// The type to read with, so that the bytes are those of `dtype`, swapped or not.
    pub(super) fn memory(&self) -> hid_t {
        match (self.bytes, self.dtype) {
            (Bytes::Converted, Dtype::Int64) => *h5t::H5T_NATIVE_INT64,
            (Bytes::Converted, Dtype::UInt64) => *h5t::H5T_NATIVE_UINT64,
            (Bytes::Converted, _) => *h5t::H5T_NATIVE_DOUBLE,
            _ => self.id(),
        }
    }

    pub(super) fn is_variable_string(&self) -> bool {
        // SAFETY: the type is open.
        unsafe { h5t::H5Tis_variable_str(self.id()) > 0 }
    }

    /// The element type and the shape, if this is an array type.
    pub(super) fn array(&self) -> Result<Option<(Self, Shape)>> {
        // SAFETY: the type is open.
        if unsafe { h5t::H5Tget_class(self.id()) } != H5T_ARRAY {
            return Ok(None);
        }
        Ok(Some((self.base()?, describe::array_shape(self.id())?)))
    }

    fn base(&self) -> Result<Self> {
        // SAFETY: the type is open.
        Self::new(unsafe { h5t::H5Tget_super(self.id()) })
    }

    /// Whether the bytes are in this machine's order, if the type has `bits` bits from the lowest on.
    fn order(&self, bits: usize) -> Option<Bytes> {
        let native = if cfg!(target_endian = "little") {
            H5T_order_t::H5T_ORDER_LE
        } else {
            H5T_order_t::H5T_ORDER_BE
        };
        // SAFETY: the type is open.
        let (order, precision) =
            unsafe { (h5t::H5Tget_order(self.id()), h5t::H5Tget_precision(self.id())) };
        match order {
            _ if precision != bits || order == H5T_order_t::H5T_ORDER_VAX => None,
            _ if order == native || self.size == 1 => Some(Bytes::Same),
            _ => Some(Bytes::Swapped),
        }
    }

    fn integer(&self, may_have_sign: bool) -> (Dtype, Bytes) {
        // SAFETY: the type is an open integer.
        let signed =
            may_have_sign && unsafe { h5t::H5Tget_sign(self.id()) } == H5T_sign_t::H5T_SGN_2;
        let (types, bytes) = match (self.size, self.order(8 * self.size)) {
            (1, Some(bytes)) => ([Dtype::UInt8, Dtype::Int8], bytes),
            (2, Some(bytes)) => ([Dtype::UInt16, Dtype::Int16], bytes),
            (4, Some(bytes)) => ([Dtype::UInt32, Dtype::Int32], bytes),
            (8, Some(bytes)) => ([Dtype::UInt64, Dtype::Int64], bytes),
            (..=8, _) if may_have_sign => ([Dtype::UInt64, Dtype::Int64], Bytes::Converted),
            _ => return (Dtype::Other, Bytes::Same),
        };
        (types[usize::from(signed)], bytes)
    }

    fn float(&self) -> (Dtype, Bytes) {
        let Float { sign_at, exponent_at, exponent, mantissa_at, mantissa, bias, .. } =
            describe::float(self.id());
        let dtype = match (self.size, exponent, mantissa, bias) {
            (2, 5, 10, 15) => Some(Dtype::Float16),
            (4, 8, 23, 127) => Some(Dtype::Float32),
            (8, 11, 52, 1023) => Some(Dtype::Float64),
            (16, 15, 64, 16383) => Some(Dtype::Float128),
            _ => None,
        };
        let packed = (mantissa_at, exponent_at, sign_at) == (0, mantissa, mantissa + exponent);
        let order = self.order(sign_at + 1).or_else(|| self.order(8 * self.size));
        dtype.filter(|_| packed).zip(order).unwrap_or((Dtype::Float64, Bytes::Converted))
    }

    /// h5py and openPMD-api store booleans as an enumeration of two; others show their numbers.
    fn enumeration(&self) -> Result<(Dtype, Bytes)> {
        let base = self.base()?;
        let mut names = self.member_names(2)?;
        names.sort();
        Ok(match base.bytes {
            _ if base.size == 1 && names == ["false", "true"] => (Dtype::Bool, Bytes::Same),
            bytes => (base.dtype, bytes),
        })
    }

    /// The type of both members, if this compound is a complex number.
    fn pair(&self) -> Result<Option<Self>> {
        let abbreviates = |name: &str, word: &str| !name.is_empty() && word.starts_with(name);
        let names = self.member_names(2)?;
        if !matches!(&names[..], [r, i] if abbreviates(r, "real") && abbreviates(i, "imaginary")) {
            return Ok(None);
        }
        // SAFETY: the compound has these two members.
        let (real, imaginary, offsets) = unsafe {
            let offsets = [0, 1].map(|member| h5t::H5Tget_member_offset(self.id(), member));
            (
                Self::new(h5t::H5Tget_member_type(self.id(), 0))?,
                Self::new(h5t::H5Tget_member_type(self.id(), 1))?,
                offsets,
            )
        };
        let alike = (real.dtype, real.bytes) == (imaginary.dtype, imaginary.bytes);
        Ok((alike && offsets == [0, real.size] && self.size == 2 * real.size).then_some(real))
    }

    /// The members' names in lower case, if there are `count` of them.
    fn member_names(&self, count: c_uint) -> Result<Vec<String>> {
        // SAFETY: the type is an open enumeration or compound.
        let found = check(unsafe { h5t::H5Tget_nmembers(self.id()) })? as c_uint;
        let name = |member| {
            // SAFETY: each name is null or terminated, and ours to free.
            let name = unsafe { describe::take(h5t::H5Tget_member_name(self.id(), member)) };
            String::from_utf8_lossy(&name).to_lowercase()
        };
        Ok((0..if found == count { count } else { 0 }).map(name).collect())
    }
}

fn complex(part: &Datatype) -> (Dtype, Bytes) {
    match (part.dtype, part.bytes) {
        (_, Bytes::Converted) => (Dtype::Other, Bytes::Same),
        (Dtype::Float32, bytes) => (Dtype::Complex64, bytes),
        (Dtype::Float64, bytes) => (Dtype::Complex128, bytes),
        (Dtype::Float128, bytes) => (Dtype::Complex256, bytes),
        _ => (Dtype::Other, Bytes::Same),
    }
}
