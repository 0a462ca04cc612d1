//! Types and attributes, spelled as h5py and openPMD-api spell them.

use hdf5::types::{CompoundField, CompoundType, EnumMember, EnumType, IntSize, TypeDescriptor};
use hdf5::{Datatype, H5Type, Location};

use super::raw;
use crate::{Attributes, Dtype, Value, with_real};

/// The HDF5 type of numeric cells.
pub(super) fn descriptor(dtype: Dtype) -> hdf5::Result<TypeDescriptor> {
    fn complex<T: H5Type>() -> TypeDescriptor {
        let part = size_of::<T>();
        TypeDescriptor::Compound(CompoundType {
            fields: vec![
                CompoundField::typed::<T>("r", 0, 0),
                CompoundField::typed::<T>("i", part, 1),
            ],
            size: 2 * part,
        })
    }
    Ok(match dtype {
        // openPMD-api knows a boolean by the order of these two.
        Dtype::Bool => TypeDescriptor::Enum(EnumType {
            size: IntSize::U1,
            signed: true,
            members: [("TRUE", 1), ("FALSE", 0)]
                .map(|(name, value)| EnumMember { name: name.into(), value })
                .into(),
        }),
        Dtype::Complex64 => complex::<f32>(),
        Dtype::Complex128 => complex::<f64>(),
        real => with_real!(real, T => T::type_descriptor(),
            else return Err(format!("{} cannot be written", real.name()).into())),
    })
}

/// Writes all but the unreadable ones. Strings get a fixed length.
pub(super) fn write_all(location: &Location, attributes: &Attributes) -> hdf5::Result<()> {
    for (name, value) in attributes.iter() {
        let ((descriptor, bytes), shape) = match value {
            Value::Numbers { dtype, shape, numbers } => {
                let dtype = dtype.decoded();
                let bytes = numbers.iter().flat_map(|&number| dtype.cell(number)).collect();
                ((descriptor(dtype)?, bytes), shape.iter().map(|&n| n as usize).collect())
            }
            Value::Text(text) => (padded(std::slice::from_ref(text)), Vec::new()),
            Value::Texts(texts) => (padded(texts), vec![texts.len()]),
            Value::Unreadable(_) => continue,
        };
        let datatype = Datatype::from_descriptor(&descriptor)?;
        let attribute =
            location.new_attr_builder().empty_as(&datatype).shape(shape).create(name)?;
        raw::write_attribute(&attribute, &datatype, &bytes)?;
    }
    Ok(())
}

fn padded(texts: &[impl AsRef<str>]) -> (TypeDescriptor, Vec<u8>) {
    let texts = || texts.iter().map(AsRef::as_ref);
    let width = texts().map(str::len).max().unwrap_or(0).max(1);
    let bytes = texts().flat_map(|text| text.bytes().chain(std::iter::repeat(0)).take(width));
    let descriptor = match texts().all(str::is_ascii) {
        true => TypeDescriptor::FixedAscii(width),
        false => TypeDescriptor::FixedUnicode(width),
    };
    (descriptor, bytes.collect())
}
