//! Going through the groups below one argument.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Result, bail};
use store::hdf5::{Entry, Kind, Lookup, Member, Object, Resolution, Scope};
use store::{Cause, limits, parallel};

use super::printer::{Printer, Site, Subject, place};

const NAME_COLUMNS: usize = 24;

/// The file that a link names, if it is external, and the path.
pub(super) type Target = (Option<Vec<u8>>, Vec<u8>);

pub(super) struct Listing<'a, 'f> {
    pub(super) printer: &'a mut Printer<'f>,
    pub(super) subject: &'a Subject,
    /// How many bytes at the start of a path are not shown.
    hidden: usize,
    /// The links that were followed.
    pub(super) followed: HashSet<Target>,
    /// How many groups are being listed inside each other.
    level: u64,
}

/// The groups that hard links lead to from one start. They all lie in one file.
struct Tree<'a> {
    start: &'a Lookup,
    /// The number of that file.
    file: u64,
    /// The first path of each object that has several.
    first: HashMap<u64, Vec<u8>>,
    entered: HashSet<u64>,
}

impl<'a, 'f> Listing<'a, 'f> {
    pub(super) fn new(printer: &'a mut Printer<'f>, subject: &'a Subject) -> Self {
        Self {
            printer,
            subject,
            hidden: subject.object.len().min(1),
            followed: HashSet::new(),
            level: 0,
        }
    }

    pub(super) fn print(mut self) -> Result<()> {
        let Subject { file, object, lookup } = self.subject;
        let Printer { flags, text, numbering, shows_root, .. } = &mut *self.printer;
        if flags.verbose {
            text.put("Opened \"");
            text.verbatim(file.path().as_os_str().as_bytes());
            text.put("\" with sec2 driver.\n");
        }
        numbering.start();
        numbering.pass(lookup.opens_to_link);
        *shows_root |= flags.recursive && object.is_empty();
        let path = if object.is_empty() { b"/" } else { &object[..] };
        match (&lookup.link, &lookup.resolution) {
            (Some(link), _) => self.link(path, link, lookup.opens_to_link)?,
            (None, Resolution::Found(object)) => self.start(path, lookup, object, false)?,
            (None, Resolution::Broken(cause)) => self.broken(path, cause)?,
            (None, Resolution::Missing | Resolution::Astray) => {
                self.name(path, "**NOT FOUND**");
                if self.printer.text.is_for_terminal() {
                    self.printer.text.put("\n");
                }
                bail!("{}: no such object", place(file, path));
            }
        }
        // A person wants to see each file as it comes.
        if self.printer.text.is_for_terminal() {
            self.printer.flush()
        } else {
            self.printer.spill()
        }
    }

    /// Lists what an argument names, or what a link leads to.
    pub(super) fn start(
        &mut self,
        path: &[u8],
        lookup: &Lookup,
        object: &Object,
        linked: bool,
    ) -> Result<()> {
        let file = self.printer.numbering.walk(lookup);
        let Kind::Group(Some(members)) = &object.kind else {
            return self.object(path, object, lookup, file, linked);
        };
        let named = &self.subject.object;
        self.hidden = named.strip_suffix(b"/").unwrap_or(named).len();
        if !linked {
            self.printer.numbering.hold(lookup);
        }
        let file = self.printer.numbering.walk(lookup);
        if linked || self.printer.shows_root {
            self.object(path, object, lookup, file, linked)?;
        }
        let mut tree = Tree {
            start: lookup,
            file: self.printer.numbering.hold(lookup),
            first: (object.links > 1)
                .then(|| (object.address, path.to_owned()))
                .into_iter()
                .collect(),
            entered: [object.address].into(),
        };
        self.members(&mut tree, path, object, members)?;
        self.printer.numbering.release();
        Ok(())
    }

    fn members(
        &mut self,
        tree: &mut Tree<'_>,
        path: &[u8],
        group: &Object,
        members: &[Member],
    ) -> Result<()> {
        if self.level > limits::NESTING {
            let (what, found, limit) =
                ("the nesting of groups".into(), self.level, limits::NESTING);
            return self.problem(path, Cause::Limit { what, found, limit });
        }
        self.level += 1;
        let is_pending = |member: &Member| matches!(member.entry, Entry::Pending(_));
        let (ready, rest) =
            members.split_at(members.iter().position(is_pending).unwrap_or(members.len()));
        self.batch(tree, path, ready, &[])?;
        if !rest.is_empty() {
            self.pending(tree, path, group, rest)?;
        }
        self.level -= 1;
        Ok(())
    }

    /// Lists members that are still to be described, which all workers share.
    fn pending(
        &mut self,
        tree: &mut Tree<'_>,
        path: &[u8],
        group: &Object,
        members: &[Member],
    ) -> Result<()> {
        let (file, flags, group) = (&self.subject.file, self.printer.flags, group.at(path));
        // The work is already divided, so a batch had best be described in one go.
        let scope = Scope { budget: 4096, ..self.printer.scope(flags.depth()) };
        let size = (members.len() / (64 * parallel::threads())).clamp(2, 64);
        let batches: Vec<_> = members.chunks(size).collect();
        let describe = |batch: &[Member]| {
            let addresses: Vec<_> = batch
                .iter()
                .filter_map(|member| match member.entry {
                    Entry::Pending(address) => Some(address),
                    _ => None,
                })
                .collect();
            file.describe(&group, &addresses, scope)
        };
        flags.in_order(
            &batches,
            |&batch| (batch, describe(batch)),
            |(batch, described)| self.batch(tree, path, batch, &described),
        )
    }

    /// Lists members, of which those that are pending are `described`.
    fn batch(
        &mut self,
        tree: &mut Tree<'_>,
        parent: &[u8],
        members: &[Member],
        described: &[Result<Object, Cause>],
    ) -> Result<()> {
        let mut path = [parent.strip_suffix(b"/").unwrap_or(parent), b"/"].concat();
        let (stem, mut described) = (path.len(), described.iter());
        for member in members {
            path.truncate(stem);
            path.extend(&member.name);
            let object = match &member.entry {
                Entry::Object(object) => Some(&**object),
                Entry::Pending(_) => described.next(),
                Entry::Link(link) => {
                    self.link(&path, link, tree.start.opens)?;
                    None
                }
            };
            match object {
                Some(Ok(object)) => self.member(tree, &path, object)?,
                Some(Err(cause)) => self.broken(&path, cause)?,
                None => {}
            }
            self.printer.spill()?;
        }
        Ok(())
    }

    fn member(&mut self, tree: &mut Tree<'_>, path: &[u8], object: &Object) -> Result<()> {
        if let Some(first) = tree.first.get(&object.address) {
            self.name(path, "");
            write!(self.printer.text, "{}, same as ", kind(object));
            self.printer.text.name(first);
            self.printer.text.put("\n");
            return Ok(());
        }
        if object.links > 1 {
            tree.first.insert(object.address, path.to_owned());
        }
        self.object(path, object, tree.start, tree.file, false)?;
        match &object.kind {
            Kind::Group(members)
                if self.printer.flags.recursive && tree.entered.insert(object.address) =>
            {
                match members {
                    Some(members) => self.members(tree, path, object, members),
                    None => self.enter(tree, path, object),
                }
            }
            _ => Ok(()),
        }
    }

    /// Lists the members of a group that was described without them.
    fn enter(&mut self, tree: &mut Tree<'_>, path: &[u8], group: &Object) -> Result<()> {
        let scope = self.printer.scope(usize::MAX);
        match self.subject.file.describe(&group.at(path), &[group.address], scope).pop() {
            Some(Ok(Object { kind: Kind::Group(Some(members)), .. })) => {
                self.members(tree, path, group, &members)
            }
            Some(Err(cause)) => self.problem(path, cause),
            _ => self.problem(path, Cause::Replaced),
        }
    }

    /// Shows one object, which lies in the same file as `near`.
    fn object(
        &mut self,
        path: &[u8],
        object: &Object,
        near: &Lookup,
        file: u64,
        linked: bool,
    ) -> Result<()> {
        if linked {
            self.printer.text.put("{");
        } else {
            self.name(path, "");
        }
        let printer = &mut *self.printer;
        printer.text.put(kind(object));
        if let Kind::Dataset(dataset) = &object.kind {
            printer.extents(&dataset.space);
        }
        if !linked || printer.flags.verbose {
            printer.text.put("\n");
        }
        let site = Site { file: &self.subject.file, path, number: printer.numbering.walk(near) };
        printer.details(site, object, file)?;
        if linked {
            printer.text.put("}\n");
        }
        Ok(())
    }

    /// The first column, with `remark` at its right edge.
    pub(super) fn name(&mut self, path: &[u8], remark: &str) {
        let Printer { flags, text, .. } = &mut *self.printer;
        let shown = path.get(self.hidden..).unwrap_or_default();
        let width = if !flags.full && !flags.recursive {
            text.name(shown.rsplit(|&byte| byte == b'/').next().unwrap_or(shown))
        } else if flags.files.len() > 1 {
            text.name(self.subject.file.path().as_os_str().as_bytes())
                + text.name(b"/")
                + text.name(shown)
        } else {
            text.name(shown)
        };
        text.spaces(NAME_COLUMNS.saturating_sub(width + remark.len()));
        text.put(remark);
        text.put(" ");
    }

    pub(super) fn broken(&mut self, path: &[u8], cause: &Cause) -> Result<()> {
        self.name(path, "");
        self.printer.text.put("*ERROR*\n");
        self.problem(path, cause)
    }

    pub(super) fn problem(&mut self, path: &[u8], cause: impl Display) -> Result<()> {
        self.printer.problem(format_args!("{}: {cause}", place(&self.subject.file, path)))
    }
}

fn kind(object: &Object) -> &'static str {
    match object.kind {
        Kind::Group(_) => "Group",
        Kind::Dataset(_) => "Dataset",
        Kind::Type(_) => "Type",
    }
}
