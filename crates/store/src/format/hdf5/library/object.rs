//! Groups, datasets and named types, and the links between them.

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use hdf5_sys::h5::{H5_index_t, H5_iter_order_t, herr_t};
use hdf5_sys::h5i::{H5I_type_t, H5Iget_type, hid_t};
use hdf5_sys::h5l::{H5L_info2_t, H5L_type_t, H5Lexists, H5Lget_info2, H5Lget_val, H5Literate2};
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
    UserDefined,
}

impl Target {
    /// # Safety
    /// libhdf5 has filled in `info`.
    pub(super) unsafe fn new(info: *const H5L_info2_t) -> Self {
        // SAFETY: the union starts with the address, or else with the length of the value.
        let (kind, word) = unsafe {
            (
                (&raw const (*info).type_).cast::<i32>().read(),
                (&raw const (*info).u).cast::<u64>().read(),
            )
        };
        match kind {
            _ if kind == H5L_type_t::H5L_TYPE_HARD as i32 => Self::Hard(word),
            _ if kind == H5L_type_t::H5L_TYPE_SOFT as i32 => Self::Soft(word as usize),
            _ if kind == H5L_type_t::H5L_TYPE_EXTERNAL as i32 => Self::External(word as usize),
            _ => Self::UserDefined,
        }
    }
}

impl Link {
    /// The link at the end of a path below `parent`, with that path as its name.
    pub(super) fn find(parent: &Handle, path: &CStr) -> Result<Self> {
        let mut info = MaybeUninit::<H5L_info2_t>::zeroed();
        // SAFETY: the path is terminated, and `info` is read only after it was filled in.
        let target = unsafe {
            check(H5Lget_info2(parent.id(), path.as_ptr(), info.as_mut_ptr(), H5P_DEFAULT))?;
            Target::new(info.as_ptr())
        };
        Ok(Self { name: path.to_owned(), target })
    }

    /// Where a soft or external link in `parent` points: `PATH` or `FILE:PATH`.
    pub(super) fn text(&self, parent: &Handle) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.value(parent)?).trim_end_matches('\0').replace('\0', ":"))
    }

    /// The terminated path of a soft link, or file and path of an external one.
    pub(super) fn value(&self, parent: &Handle) -> Result<Vec<u8>> {
        // An external link starts with a byte of flags.
        let (length, skip) = match self.target {
            Target::Hard(_) | Target::UserDefined => return Ok(Vec::new()),
            Target::Soft(length) => (length, 0),
            Target::External(length) => (length, 1),
        };
        let mut value = vec![0u8; length];
        // SAFETY: the buffer has the length that is passed.
        check(unsafe {
            H5Lget_val(
                parent.id(),
                self.name.as_ptr(),
                value.as_mut_ptr().cast(),
                length,
                H5P_DEFAULT,
            )
        })?;
        Ok(value.split_off(skip.min(length)))
    }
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

    /// Like [`Object::open`], with `None` if a link on the way does not exist.
    pub(super) fn find(parent: &Handle, path: &CStr) -> Result<Option<Self>> {
        let cause = match Self::open(parent, path) {
            Ok(object) => return Ok(Some(object)),
            Err(cause) => cause,
        };
        let path = path.to_bytes();
        for end in (1..=path.len()).filter(|&end| path.get(end).is_none_or(|&byte| byte == b'/')) {
            let part = CString::new(&path[..end]).unwrap_or_default();
            // SAFETY: the path is terminated.
            if check(unsafe { H5Lexists(parent.id(), part.as_ptr(), H5P_DEFAULT) })? == 0 {
                return Ok(None);
            }
        }
        Err(cause)
    }

    pub(super) fn class(&self) -> H5I_type_t {
        // SAFETY: the identifier is open.
        unsafe { H5Iget_type(self.0.id()) }
    }

    /// The identity of an object, or of a file's root.
    pub(super) fn identity(handle: &Handle) -> Result<Identity> {
        Self::info(handle, H5O_INFO_BASIC).map(|(identity, _)| identity)
    }

    /// Its identity, and those `fields` of what its header says.
    pub(super) fn info(handle: &Handle, fields: c_uint) -> Result<(Identity, H5O_info2_t)> {
        // SAFETY: all zeros are a valid value of each field.
        let mut info: H5O_info2_t = unsafe { std::mem::zeroed() };
        // SAFETY: `info` is valid.
        check(unsafe { H5Oget_info3(handle.id(), &raw mut info, fields) })?;
        // SAFETY: as in `open_at`.
        let token = unsafe { std::mem::transmute::<H5O_token_t, [u8; 16]>(info.token) };
        Ok(((info.fileno, u128::from_le_bytes(token) as u64), info))
    }

    /// The members of a group, by name.
    pub(super) fn links(&self) -> Result<Vec<Link>> {
        unsafe extern "C" fn collect(
            _: hid_t,
            name: *const c_char,
            info: *const H5L_info2_t,
            links: *mut c_void,
        ) -> herr_t {
            // SAFETY: the library passes a terminated name, valid information and our pointer.
            let (name, target, links) = unsafe {
                (CStr::from_ptr(name), Target::new(info), &mut *links.cast::<Vec<Link>>())
            };
            links.push(Link { name: name.to_owned(), target });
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
}
