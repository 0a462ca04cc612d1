//! One file of an extract.

use std::fs::File;
use std::path::Path;

use store::write::{Excerpt, WriteError, Writer};
use store::{Attributes, Progress, parallel};

use super::attributes::{AttributeMap, text, uint32};
use super::node::{Content, Node};
use super::particles::Particles;
use super::plan::Plan;
use crate::{Component, PRODUCER_MARK, rules};

type Result<T> = std::result::Result<T, WriteError>;

const BASE_PATH: &str = "/data/%T/";
const GROUPS: [&str; 2] = ["meshes", "particles"];
/// Arrays up to this size are copied side by side. A larger one has all cores to itself.
const SMALL_BYTES: u64 = 2 << 20;

/// What an extract says of itself.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The series that it was taken from.
    pub source: &'a str,
    /// The command that made it.
    pub command: &'a str,
    /// The name of its files, with `%T`, if each iteration has its own.
    pub file_pattern: Option<&'a str>,
}

/// A file that takes iterations. Call [`ExtractFile::close`].
pub struct ExtractFile<'a> {
    writer: Writer<'a>,
    origin: Origin<'a>,
    /// The attributes of the series, and the name of its producer, as the first iteration has them.
    source: Option<(Attributes, &'static str)>,
    /// The iterations so far, and which of [`GROUPS`] each has.
    written: Vec<(u64, [bool; 2])>,
    follows_pic_rules: bool,
    needs_pic_rules: bool,
}

impl<'a> ExtractFile<'a> {
    /// Starts to write into an empty file, which messages call `name`.
    pub fn new(file: &'a File, name: &'a Path, origin: Origin<'a>) -> Result<Self> {
        Ok(Self {
            writer: Writer::new(file, name)?,
            origin,
            source: None,
            written: Vec::new(),
            follows_pic_rules: true,
            needs_pic_rules: false,
        })
    }

    /// Writes an iteration. If its source fails, it is left out, and the file can take others.
    pub fn add(&mut self, number: u64, plan: &Plan<'_>, progress: &Progress) -> Result<()> {
        let base = format!("/data/{number}");
        let present = [!plan.meshes.is_empty(), !plan.species.is_empty()];
        self.writer.group(&base, &plan.root.to_attributes())?;
        if let Err(error) = self.fill(&base, plan, present, progress) {
            if matches!(error, WriteError::Source(_)) {
                self.writer.remove(&base)?;
            }
            return Err(error);
        }
        let iteration = &plan.iteration;
        self.source.get_or_insert_with(|| (iteration.series.clone(), iteration.producer_name));
        self.written.push((number, present));
        if rules::declares_pic(&iteration.series) {
            self.follows_pic_rules &= plan.follows_pic_rules();
            self.needs_pic_rules |= plan.needs_pic_rules();
        }
        Ok(())
    }

    fn fill(
        &self,
        base: &str,
        plan: &Plan<'_>,
        present: [bool; 2],
        progress: &Progress,
    ) -> Result<()> {
        let is_needed = |node: &&Node| {
            GROUPS.iter().zip(present).all(|(name, is_there)| is_there || node.path != *name)
        };
        let mut nodes: Vec<_> =
            plan.others.iter().filter(is_needed).chain(plan.meshes.iter().flatten()).collect();
        let particles =
            plan.species.iter().map(|species| Particles::count(plan, species, progress));
        let particles = particles.collect::<crate::Result<Vec<_>>>()?;
        let records: Vec<_> = particles.iter().map(Particles::nodes).collect();
        nodes.extend(records.iter().flatten());

        let path = |node: &Node| node.path_below(base);
        let (mut small, mut large) = (Vec::new(), Vec::new());
        for node in nodes {
            match &node.content {
                Content::Group | Content::Constant => {
                    self.writer.group(&path(node), &node.attributes.to_attributes())?
                }
                Content::Copy { item, selection, dtype } => {
                    let item = &plan.iteration.items[*item];
                    let is_small =
                        item.component.as_ref().map_or(0, Component::logical_bytes) <= SMALL_BYTES;
                    if is_small { &mut small } else { &mut large }
                        .push((node, item, selection, *dtype));
                }
                Content::Column(_) => {}
            }
        }
        let copy = |&(node, item, selection, dtype): &(&Node, _, _, _)| {
            let excerpt = Excerpt::new(plan.iteration.dataset(item)?, selection)?;
            let array = excerpt.plan(dtype, plan.options.compress);
            excerpt.copy_to(
                &self.writer.array(&path(node), array, &node.attributes.to_attributes())?,
                progress,
            )
        };
        parallel::ordered(small.len(), |job| copy(&small[job]), |outcome| outcome)?;
        large.iter().try_for_each(copy)?;
        particles.iter().try_for_each(|own| own.write_columns(&self.writer, base, progress))
    }

    /// Completes the file.
    pub fn close(self) -> Result<()> {
        let (source, producer) = self.source.clone().unwrap_or_default();
        let mut root = AttributeMap::new(&source, &[rules::ROOT]);
        for (kind, name) in GROUPS.into_iter().enumerate() {
            let attribute = format!("{name}Path");
            root.remove(&attribute);
            // A group that the root names must be in every iteration.
            if self.written.iter().any(|(_, present)| present[kind]) {
                root.set(&attribute, text(format!("{name}/")));
                for (number, _) in self.written.iter().filter(|(_, present)| !present[kind]) {
                    self.writer.group(&format!("/data/{number}/{name}"), &Attributes::default())?;
                }
            }
        }
        let Origin { source: name, command, file_pattern } = self.origin;
        let is_pic =
            rules::declares_pic(&source) && (self.follows_pic_rules || self.needs_pic_rules);
        let encoding = if file_pattern.is_some() { "fileBased" } else { "groupBased" };
        root.set("openPMDextension", uint32(is_pic.into()));
        for (attribute, value) in [
            ("openPMD", "1.1.0"),
            ("basePath", BASE_PATH),
            ("iterationEncoding", encoding),
            ("iterationFormat", file_pattern.unwrap_or(BASE_PATH)),
            (PRODUCER_MARK, producer),
            ("opmdSource", name),
            ("opmdCommand", command),
            ("opmdVersion", env!("CARGO_PKG_VERSION")),
        ] {
            root.set(attribute, text(value));
        }
        root.remove("externalFieldPath");
        if let Some(date) =
            root.get("date").filter(|date| !date.text().is_some_and(rules::is_date)).cloned()
        {
            root.remove("date");
            root.set("opmdSourceDate", date);
        }
        self.writer.annotate_root(&root.to_attributes())?;
        self.writer.close()
    }
}
