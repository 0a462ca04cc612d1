//! Groups, datasets and named types, and the links between them.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;

use hdf5_sys::h5::{H5_index_t, H5_iter_order_t, herr_t};
use hdf5_sys::h5i::{H5I_type_t, H5Iget_type, hid_t};
use hdf5_sys::h5l::{H5L_info2_t, H5L_type_t, H5Lexists, H5Lget_val, H5Literate2};
use hdf5_sys::h5o::{
    H5O_INFO_BASIC, H5O_info2_t, H5O_token_t, H5Oget_info3, H5Oopen, H5Oopen_by_token,
};
use hdf5_sys::h5p::H5P_DEFAULT;

use super::Result;
use super::handle::{Handle, check};

/// An open group, dataset or named type.
pub(super) struct Object(pub(super) Handle);

/// Tells an object from all others that are open: the number of its file, and its address there.
pub(super) type Identity = (u64, u64);

/// A member of a group.
pub(super) struct Link {
    pub(super) name: CString,
    pub(super) target: Target,
}

pub(super) enum Target {
    /// The address of an object in the same file.
    Hard(u64),
    /// A path, with the length of its stored value.
    Soft(usize),
    /// A file and a path, with the length of their stored value.
    External(usize),
}

impl Object {
    pub(super) fn open(parent: &Handle, path: &CStr) -> Result<Self> {
        // SAFETY: the path is terminated.
        Handle::new(unsafe { H5Oopen(parent.id(), path.as_ptr(), H5P_DEFAULT) }).map(Self)
    }

    /// Opens the object at an address in the file that `neighbour` is in.
    pub(super) fn open_at(neighbour: &Handle, address: u64) -> Result<Self> {
        // SAFETY: a token is 16 plain bytes, in native files the address followed by zeros.
        let token = unsafe {
            std::mem::transmute::<[u8; 16], H5O_token_t>(u128::from(address).to_le_bytes())
        };
        // SAFETY: a wrong address gives an error.
        Handle::new(unsafe { H5Oopen_by_token(neighbour.id(), token) }).map(Self)
    }

    /// Whether `path` names a link below `parent`.
    pub(super) fn exists(parent: &Handle, path: &CStr) -> Result<bool> {
        // SAFETY: the path is terminated.
        check(unsafe { H5Lexists(parent.id(), path.as_ptr(), H5P_DEFAULT) }).map(|found| found > 0)
    }

    pub(super) fn class(&self) -> H5I_type_t {
        // SAFETY: the identifier is open.
        unsafe { H5Iget_type(self.0.id()) }
    }

    /// The identity of an object, or of a file's root.
    pub(super) fn identity(handle: &Handle) -> Result<Identity> {
        // SAFETY: all zeros are a valid value of each field.
        let mut info: H5O_info2_t = unsafe { std::mem::zeroed() };
        // SAFETY: `info` is valid.
        check(unsafe { H5Oget_info3(handle.id(), &raw mut info, H5O_INFO_BASIC) })?;
        // SAFETY: as in `open_at`.
        Ok((
            info.fileno,
            u128::from_le_bytes(unsafe { std::mem::transmute::<H5O_token_t, [u8; 16]>(info.token) })
                as u64,
        ))
    }

    /// The members of a group, by name.
    pub(super) fn links(&self) -> Result<Vec<Link>> {
        unsafe extern "C" fn collect(
            _: hid_t,
            name: *const c_char,
            info: *const H5L_info2_t,
            links: *mut c_void,
        ) -> herr_t {
            // SAFETY: the library passes a terminated name, valid information and our pointer to
            // the list. The union starts with the address, or else with the length of the value.
            let (name, kind, word, links) = unsafe {
                let kind = (&raw const (*info).type_).cast::<i32>().read();
                (
                    CStr::from_ptr(name),
                    kind,
                    (&raw const (*info).u).cast::<u64>().read(),
                    &mut *links.cast::<Vec<Link>>(),
                )
            };
            let target = match kind {
                _ if kind == H5L_type_t::H5L_TYPE_HARD as i32 => Target::Hard(word),
                _ if kind == H5L_type_t::H5L_TYPE_SOFT as i32 => Target::Soft(word as usize),
                _ => Target::External(word as usize),
            };
            links.push(Link {
                name: name.to_owned(),
                target,
            });
            crate::worker::progress();
            0
        }
        let mut links: Vec<Link> = Vec::new();
        let (index, order) = (H5_index_t::H5_INDEX_NAME, H5_iter_order_t::H5_ITER_NATIVE);
        // SAFETY: the callback gets the pointer that it expects, and does not keep it.
        check(unsafe {
            H5Literate2(
                self.0.id(),
                index,
                order,
                null_mut(),
                Some(collect),
                (&raw mut links).cast(),
            )
        })?;
        links.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(links)
    }

    /// Where a soft or external link in this group points: `PATH` or `FILE:PATH`.
    pub(super) fn link_text(&self, link: &Link) -> Result<String> {
        // An external link starts with a byte of flags.
        let (length, skip) = match link.target {
            Target::Hard(_) => return Ok(String::new()),
            Target::Soft(length) => (length, 0),
            Target::External(length) => (length, 1),
        };
        let mut value = vec![0u8; length];
        // SAFETY: the buffer has the length that is passed.
        check(unsafe {
            H5Lget_val(
                self.0.id(),
                link.name.as_ptr(),
                value.as_mut_ptr().cast(),
                length,
                H5P_DEFAULT,
            )
        })?;
        Ok(
            String::from_utf8_lossy(value.get(skip..).unwrap_or_default())
                .trim_end_matches('\0')
                .replace('\0', ":"),
        )
    }
}
