//! Finding out what a reference points to.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};

use hdf5_sys::h5::{H5_index_t, H5_iter_order_t, herr_t};
use hdf5_sys::h5i::{H5I_type_t, hid_t};
use hdf5_sys::h5l::{H5L_info2_t, H5Lvisit2};
use hdf5_sys::h5p::H5P_DEFAULT;
use hdf5_sys::h5r::{self as h5r, H5R_ref_t, H5R_type_t};
use hdf5_sys::h5s::{self as h5s, H5S_sel_type};
use parking_lot::Mutex;

use super::Result;
use super::handle::{Handle, check, name};
use super::object::{Object, Target};
use crate::hdf5::{Reference, ReferenceKind, Referent, Selected};
use crate::{Shape, worker};

type Paths = HashMap<u64, Vec<u8>>;

/// # Safety
/// `cell` is a reference of that kind which libhdf5 read from `owner`, and has not yet freed.
pub(super) unsafe fn resolve(
    owner: &Handle,
    kind: ReferenceKind,
    cell: &[u8],
) -> Result<Reference> {
    worker::progress();
    // A member of a packed compound need not be aligned.
    let mut aligned = [0u64; h5r::H5R_REF_BUF_SIZE / size_of::<u64>()];
    let room = bytemuck::bytes_of_mut(&mut aligned);
    room.iter_mut().zip(cell).for_each(|(to, from)| *to = *from);
    let standard = aligned.as_mut_ptr().cast::<H5R_ref_t>();
    let old = standard.cast::<c_void>();
    // SAFETY: the caller promises the kind, and each call suits it.
    let (object, part) = unsafe {
        let dereference =
            |kind| Handle::new(h5r::H5Rdereference2(owner.id(), H5P_DEFAULT, kind, old));
        match kind {
            ReferenceKind::Object => (dereference(H5R_type_t::H5R_OBJECT1)?, None),
            ReferenceKind::Region => {
                let kind = H5R_type_t::H5R_DATASET_REGION1;
                (dereference(kind)?, Some(region(h5r::H5Rget_region(owner.id(), kind, old))?))
            }
            ReferenceKind::Standard => (
                Handle::new(h5r::H5Ropen_object(standard, H5P_DEFAULT, H5P_DEFAULT))?,
                match h5r::H5Rget_type(standard) {
                    H5R_type_t::H5R_DATASET_REGION2 => {
                        Some(region(h5r::H5Ropen_region(standard, H5P_DEFAULT, H5P_DEFAULT))?)
                    }
                    H5R_type_t::H5R_ATTR => Some(Referent::Attribute(name(|buffer, size| {
                        h5r::H5Rget_attr_name(standard, buffer, size)
                    })?)),
                    _ => None,
                },
            ),
        }
    };
    let ((file, address), object) = (Object::identity(&object)?, Object(object));
    Ok(Reference {
        file: object.0.file_name()?,
        path: path(&object, file, address)?,
        address,
        referent: part.unwrap_or(match object.class() {
            H5I_type_t::H5I_GROUP => Referent::Group,
            H5I_type_t::H5I_DATASET => Referent::Dataset,
            _ => Referent::Type,
        }),
    })
}

/// The selection in the dataspace that a call returned.
fn region(id: hid_t) -> Result<Referent> {
    let space = Handle::new(id)?;
    let rank = space.shape()?.len().max(1);
    let indices = |count: u64, list: &dyn Fn(*mut u64) -> herr_t| -> Result<Vec<Shape>> {
        let mut numbers = vec![0; count as usize * rank];
        check(list(numbers.as_mut_ptr()))?;
        Ok(numbers.chunks_exact(rank).map(Shape::from).collect())
    };
    // SAFETY: each list has room for that many indices, of which a block has two.
    Ok(Referent::Region(unsafe {
        match h5s::H5Sget_select_type(id) {
            H5S_sel_type::H5S_SEL_POINTS => {
                let count = check(h5s::H5Sget_select_elem_npoints(id))? as u64;
                Selected::Points(indices(count, &|out| {
                    h5s::H5Sget_select_elem_pointlist(id, 0, count, out)
                })?)
            }
            H5S_sel_type::H5S_SEL_HYPERSLABS => {
                let count = check(h5s::H5Sget_select_hyper_nblocks(id))? as u64;
                let corners = indices(2 * count, &|out| {
                    h5s::H5Sget_select_hyper_blocklist(id, 0, count, out)
                })?;
                Selected::Blocks(corners.as_chunks().0.to_vec())
            }
            _ => Selected::Trivial,
        }
    }))
}

/// The first path to an object. libhdf5 would search the whole file for each reference anew.
fn path(object: &Object, file: u64, address: u64) -> Result<Vec<u8>> {
    static KNOWN: Mutex<Option<(u64, Paths)>> = Mutex::new(None);
    let mut known = KNOWN.lock();
    let (_, paths) = match &mut *known {
        Some(known) if known.0 == file => known,
        other => other.insert((file, paths(&Object::open(&object.0, c"/")?)?)),
    };
    Ok(paths.get(&address).cloned().unwrap_or_default())
}

fn paths(root: &Object) -> Result<Paths> {
    unsafe extern "C" fn note(
        _: hid_t,
        path: *const c_char,
        info: *const H5L_info2_t,
        paths: *mut c_void,
    ) -> herr_t {
        // SAFETY: the library passes a terminated path, valid information and our pointer.
        unsafe {
            if let Target::Hard(address) = Target::new(info) {
                let first = || [b"/", CStr::from_ptr(path).to_bytes()].concat();
                (*paths.cast::<Paths>()).entry(address).or_insert_with(first);
            }
        }
        worker::progress();
        0
    }
    let mut paths = Paths::from([(Object::identity(&root.0)?.1, b"/".into())]);
    let (index, order) = (H5_index_t::H5_INDEX_NAME, H5_iter_order_t::H5_ITER_NATIVE);
    // SAFETY: the callback gets the pointer that it expects, and does not keep it.
    check(unsafe { H5Lvisit2(root.0.id(), index, order, Some(note), (&raw mut paths).cast()) })?;
    Ok(paths)
}
