//! Describing objects in HDF5's own terms, a bounded number at a time.

use std::ffi::{CStr, CString};

use hdf5_sys::h5d::H5Dget_space;
use hdf5_sys::h5i::H5I_type_t;
use hdf5_sys::h5o::{H5O_INFO_BASIC, H5O_INFO_TIME, H5Oexists_by_name, H5Oget_comment};
use hdf5_sys::h5p::H5P_DEFAULT;

use super::dataset::Dataset;
use super::datatype::Bytes;
use super::handle::{Handle, check, name};
use super::object::{Link, Object, Target};
use super::shortcut::Shortcut;
use super::{Result, attribute, describe, driver, sources, storage};
use crate::hdf5::{self, Details, Entry, Kind, Lookup, Member, Resolution, Scope};
use crate::{Cause, Selection, limits, worker};

/// A dataset up to this size brings its values along.
const SMALL_BYTES: u64 = 16 << 10;
/// How many bytes of values count as one object against the budget.
const BYTES_PER_OBJECT: usize = 512;

pub(super) struct Surveyor<'a> {
    file: &'a Handle,
    length: u64,
    /// The number of `file`.
    home: u64,
    scope: Scope,
    shortcut: Option<Shortcut>,
    /// How much of the budget is used.
    spent: usize,
}

impl<'a> Surveyor<'a> {
    pub(super) fn new(
        file: &'a Handle,
        length: u64,
        shortcut: Option<Shortcut>,
        scope: Scope,
    ) -> Result<Self> {
        Ok(Self {
            file,
            length,
            shortcut: shortcut.filter(|_| !scope.details && !scope.values),
            home: Object::identity(file)?.0,
            scope,
            spent: 0,
        })
    }

    pub(super) fn lookup(mut self, path: &[u8], follow: bool) -> Result<Lookup> {
        let path = CString::new(path).map_err(Cause::damaged)?;
        let (link, opens_to_link) = driver::count_opens(|| match path.to_bytes() {
            b"/" => Ok(Link { name: path.clone(), target: Target::Hard(0) }),
            _ => Link::find(self.file, &path),
        });
        let mut lookup = Lookup {
            link: None,
            resolution: Resolution::Missing,
            elsewhere: None,
            opens_to_link,
            opens: 0,
        };
        let Ok(link) = link else {
            return Ok(lookup);
        };
        lookup.link = symbolic(self.file, &link)?;
        if lookup.link.is_none() || follow {
            lookup.resolution = self.resolve(&path, &mut lookup).unwrap_or_else(Resolution::Broken);
        }
        Ok(lookup)
    }

    fn resolve(&mut self, path: &CStr, lookup: &mut Lookup) -> Result<Resolution> {
        let object;
        (object, lookup.opens) = driver::count_opens(|| Object::open(self.file, path));
        let object = match object {
            Err(cause) if lookup.link.is_some() => {
                // SAFETY: the path is terminated.
                return match check(unsafe {
                    H5Oexists_by_name(self.file.id(), path.as_ptr(), H5P_DEFAULT)
                }) {
                    Ok(0) => Ok(Resolution::Missing),
                    Ok(_) => Err(cause),
                    Err(_) => Ok(Resolution::Astray),
                };
            }
            object => object?,
        };
        if Object::identity(&object.0)?.0 != self.home {
            lookup.elsewhere = Some(object.0.file_name()?);
        }
        Ok(Resolution::Found(Box::new(self.object(object, 0)?)))
    }

    pub(super) fn describe(
        mut self,
        neighbour: &Object,
        addresses: &[u64],
    ) -> Vec<Result<hdf5::Object>> {
        let describe = |&address| self.object(Object::open_at(&neighbour.0, address)?, 0);
        addresses.iter().map(describe).collect()
    }

    fn object(&mut self, object: Object, level: usize) -> Result<hdf5::Object> {
        worker::progress();
        self.spent += 1;
        let time = if self.scope.details { H5O_INFO_TIME } else { 0 };
        let ((file, address), info) = Object::info(&object.0, H5O_INFO_BASIC | time)?;
        let details =
            self.scope.details.then(|| self.details(&object.0, info.mtime)).transpose()?;
        let enters =
            level < self.scope.depth.min(limits::NESTING as usize) && (level == 0 || info.rc == 1);
        let kind = match object.class() {
            H5I_type_t::H5I_GROUP => {
                Kind::Group(enters.then(|| self.members(&object, file, level + 1)).transpose()?)
            }
            H5I_type_t::H5I_DATASET => Kind::Dataset(Box::new(self.dataset(object)?)),
            _ => Kind::Type(Box::new(describe::datatype(&object.0)?)),
        };
        Ok(hdf5::Object { address, links: info.rc, kind, details, elsewhere: file != self.home })
    }

    fn details(&mut self, object: &Handle, modified: i64) -> Result<Details> {
        let attributes = attribute::describe_all(object, self.scope);
        let values =
            attributes.iter().flatten().filter_map(|attribute| attribute.values.as_deref());
        self.spent += values.flatten().map(weight).sum::<usize>();
        Ok(Details {
            attributes,
            modified: (modified > 0).then_some(modified),
            // SAFETY: the buffer has the size that is passed.
            comment: name(|buffer, size| unsafe { H5Oget_comment(object.id(), buffer, size) })?,
        })
    }

    /// `file` is the number of the one that the group is in.
    fn members(&mut self, group: &Object, file: u64, level: usize) -> Result<Vec<Member>> {
        let links = group.links()?;
        // The members of a large group are all left to others, who can then start at once.
        let large = self.spent + links.len() > self.scope.budget;
        let member = |link: Link| {
            let entry = match link.target {
                Target::Hard(address) if large || self.spent > self.scope.budget => {
                    Entry::Pending(address)
                }
                Target::Hard(address) => {
                    let bare = (file == self.home).then(|| self.bare_dataset(address)).flatten();
                    Entry::Object(Box::new(bare.map_or_else(
                        || self.object(Object::open_at(&group.0, address)?, level),
                        Ok,
                    )))
                }
                _ => Entry::Link(symbolic(&group.0, &link)?.unwrap_or(hdf5::Link::UserDefined)),
            };
            Ok(Member { name: link.name.into_bytes(), entry })
        };
        links.into_iter().map(member).collect()
    }

    /// The dataset at an address, if its header has all that is wanted of it.
    fn bare_dataset(&mut self, address: u64) -> Option<hdf5::Object> {
        let (space, links) = self.shortcut.as_mut()?.space(address)?;
        worker::progress();
        self.spent += 1;
        let kind = Kind::Dataset(Box::new(bare(space)));
        Some(hdf5::Object { address, links, kind, details: None, elsewhere: false })
    }

    fn dataset(&mut self, object: Object) -> Result<hdf5::Dataset> {
        // SAFETY: the dataset is open.
        let space = describe::space(&Handle::new(unsafe { H5Dget_space(object.0.id()) })?)?;
        let mut described = bare(space);
        if !self.scope.details && !self.scope.values {
            return Ok(described);
        }
        let dataset = Dataset::new(object)?;
        let (datatype, dtype) = (&dataset.datatype, dataset.datatype.dtype);
        described.datatype = Some(describe::datatype(&datatype.handle)?);
        described.dtype = Some(dtype).filter(|_| {
            dtype.is_numeric() && dtype.decoded() == dtype && datatype.bytes != Bytes::Converted
        });
        if self.scope.details {
            described.storage = Some(storage::describe(&dataset, self.scope.addresses)?);
        }
        let bytes = described.space.cells().saturating_mul(datatype.size as u64);
        if self.scope.values
            && (1..=SMALL_BYTES).contains(&bytes)
            && !sources::are_elsewhere(&dataset)?
        {
            // What fails here is tried again, and reported, when the values are asked for.
            described.values = dataset
                .values(&Selection::all(&described.space.shape), self.length, self.scope.raw)
                .ok();
            self.spent += described.values.as_ref().map_or(0, weight);
        }
        Ok(described)
    }
}

fn bare(space: hdf5::Space) -> hdf5::Dataset {
    hdf5::Dataset { space, datatype: None, storage: None, dtype: None, values: None }
}

fn weight(values: &hdf5::Values) -> usize {
    (values.bytes.len() + values.heap.len()) / BYTES_PER_OBJECT
}

/// What a link below `parent` names, unless it is a hard one.
fn symbolic(parent: &Handle, link: &Link) -> Result<Option<hdf5::Link>> {
    let value = link.value(parent)?;
    let mut parts = value.split(|&byte| byte == 0).map(Vec::from);
    let mut next = || parts.next().unwrap_or_default();
    Ok(match link.target {
        Target::Hard(_) => None,
        Target::Soft(_) => Some(hdf5::Link::Soft(next())),
        Target::External(_) => Some(hdf5::Link::External(next(), next())),
        Target::UserDefined => Some(hdf5::Link::UserDefined),
    })
}
