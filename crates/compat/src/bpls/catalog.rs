//! What the steps of a file add up to for each name.

use std::collections::{BTreeMap, BTreeSet};

use bp::{Block, Format, Kind, Number, Payload, Type, Values, Variable};
use store::Result;
use store::{Bp, Shape};

use super::Bpls;
use super::masks::Masks;
use super::style::Style;

/// The extent of an axis that differs between steps or blocks. The original takes 0 for that too.
pub(super) const VARIES: u64 = 0;

#[derive(Default)]
pub(super) struct Catalog {
    /// By name.
    pub(super) entries: Vec<(Vec<u8>, Entry)>,
    pub(super) operators: BTreeSet<&'static str>,
    /// Of the steps that could not be read. Each costs only itself.
    pub(super) errors: Vec<store::Error>,
}

/// A variable that the masks admit.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) name: &'a [u8],
    pub(super) element: Type,
    pub(super) facts: &'a Facts,
}

/// A variable hides an attribute of its name.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) variable: Option<Listed<Box<Facts>>>,
    /// With the text of its value.
    pub(super) attribute: Option<Listed<Vec<u8>>>,
}

/// Every name widens the columns, but only those that the masks admit have more to them.
pub(super) struct Listed<T> {
    pub(super) element: Type,
    pub(super) admitted: Option<T>,
}

/// A variable over all the steps that have it.
pub(super) struct Facts {
    pub(super) kind: Kind,
    pub(super) steps: u64,
    last_step: usize,
    /// The shape, or the blocks' common extent in a local array.
    pub(super) signature: Shape,
    /// The number of blocks in a step.
    pub(super) blocks: u64,
    /// The extents from which the original takes the width of a block's indices.
    pub(super) widest: Shape,
    /// The first value, if it is in the metadata.
    pub(super) value: Vec<u8>,
    pub(super) range: Range,
    /// Only for `-d` and `-D`.
    pub(super) occurrences: Vec<Occurrence>,
}

/// A variable in one step, which is several if the steps are flattened.
pub(super) struct Occurrence {
    pub(super) step: usize,
    pub(super) variables: Vec<Variable>,
}

/// The extremes of the stored ranges.
#[derive(Clone, Copy, Default)]
pub(super) struct Range {
    extremes: Option<(Number, Number)>,
    incomplete: bool,
}

/// What to gather.
pub(super) struct Gatherer<'a> {
    pub(super) bp: &'a Bp,
    pub(super) flags: &'a Bpls,
    pub(super) masks: &'a Masks,
    pub(super) style: &'a Style<'a>,
}

type Entries = BTreeMap<Vec<u8>, Entry>;

impl Gatherer<'_> {
    /// The catalog of some consecutive steps.
    pub(super) fn gather(&self, steps: std::ops::Range<usize>) -> Catalog {
        let (mut catalog, mut entries) = (Catalog::default(), Entries::new());
        let flags = self.flags;
        let counted = flags.verbose > 0 && !flags.timestep;
        for step in steps {
            let mut outcome = Ok(());
            if flags.attrs || flags.attrsonly || counted {
                outcome = self.add_attributes(step, &mut entries);
            }
            if !flags.attrsonly || counted || flags.list_operators {
                outcome =
                    outcome.and(self.add_variables(step, &mut entries, &mut catalog.operators));
            }
            catalog.errors.extend(outcome.err());
        }
        catalog.entries.extend(entries);
        catalog
    }

    fn add_attributes(&self, step: usize, entries: &mut Entries) -> Result<()> {
        let visited = self.bp.metadata().attributes(step, |attribute| {
            let element = if let Values::Numbers(element, _) = attribute.values {
                element
            } else {
                Type::String
            };
            let admitted =
                self.masks.admit(attribute.name).then(|| self.style.attribute(&attribute));
            entries.entry(attribute.name.to_vec()).or_default().attribute =
                Some(Listed { element, admitted });
        });
        visited.map_err(|error| self.bp.blame(error))
    }

    fn add_variables(
        &self,
        step: usize,
        entries: &mut Entries,
        operators: &mut BTreeSet<&'static str>,
    ) -> Result<()> {
        let Self { bp, flags, .. } = *self;
        let flatten = bp.metadata().header().flatten && !flags.ignore_flatten && !flags.timestep;
        for mut variable in bp.metadata().variables(step).map_err(|error| bp.blame(error))? {
            if flags.list_operators {
                operators.extend(bp.operator(&variable)?);
            }
            let (name, element) = (std::mem::take(&mut variable.name), variable.element);
            let is_admitted = !flags.attrsonly && self.masks.admit(&name);
            let facts = is_admitted.then(|| {
                Facts::of(bp, variable, if flatten { 0 } else { step }, flags).map(Box::new)
            });
            let later = Entry {
                variable: Some(Listed { element, admitted: facts.transpose()? }),
                attribute: None,
            };
            entries.entry(name).or_default().extend(later, self.style.is_bp5);
        }
        Ok(())
    }
}

impl Catalog {
    /// Adds the catalog of the steps that follow.
    pub(super) fn extend(&mut self, mut later: Self, is_bp5: bool) {
        self.operators.append(&mut later.operators);
        self.entries.append(&mut later.entries);
        self.entries.sort_by(|a, b| a.0.cmp(&b.0));
        self.entries.dedup_by(|(name, later), (kept_name, kept)| {
            if name == kept_name {
                kept.extend(std::mem::take(later), is_bp5);
            }
            name == kept_name
        });
    }

    pub(super) fn forget_variables(&mut self) {
        self.entries.retain_mut(|(_, entry)| {
            entry.variable = None;
            entry.attribute.is_some()
        });
    }
}

impl Entry {
    fn extend(&mut self, later: Self, is_bp5: bool) {
        self.attribute = later.attribute.or(self.attribute.take());
        match (&mut self.variable, later.variable) {
            (
                Some(Listed { admitted: Some(facts), .. }),
                Some(Listed { admitted: Some(later), .. }),
            ) => facts.extend(*later, is_bp5),
            (own, later) => *own = later.or(own.take()),
        }
    }
}

impl Facts {
    fn of(bp: &Bp, variable: Variable, step: usize, flags: &Bpls) -> Result<Self> {
        let (format, kind) = (bp.metadata().header().format, variable.kind);
        let (mut signature, mut widest) =
            (Shape::from_slice(&variable.shape), Shape::from_slice(&variable.shape));
        let (mut value, mut range, mut first) = (Vec::new(), Range::default(), true);
        let visited = variable.blocks(|block| {
            match kind {
                Kind::LocalArray if first => {
                    (signature, widest) = (block.count.into(), block.count.into())
                }
                Kind::LocalArray => keep_common(&mut signature, block.count),
                // Over all steps the original shows the last writer's shape, and reads with the first's.
                Kind::GlobalArray if !flags.timestep && !signature.iter().eq(block.shape) => {
                    signature = block.shape.into()
                }
                _ => {}
            }
            if let (Payload::Inline(bytes), true) = (block.payload, first) {
                value = bytes.to_vec();
            }
            if first || kind != Kind::GlobalValue || format == Format::Bp4 {
                range.add_block(block, format == Format::Bp5);
            }
            first = false;
        });
        visited.map_err(|error| bp.blame(error))?;
        let blocks = variable.block_count as u64;
        let occurrences = Vec::from_iter(
            (flags.dump || flags.decomp).then(|| Occurrence { step, variables: vec![variable] }),
        );
        Ok(Self {
            kind,
            steps: 1,
            last_step: step,
            signature,
            blocks,
            widest,
            value,
            range,
            occurrences,
        })
    }

    fn extend(&mut self, mut later: Self, is_bp5: bool) {
        let (flattened, is_local) =
            (later.last_step == self.last_step, self.kind == Kind::LocalArray);
        // Of these the original knows only the last shape.
        let last_counts = if is_bp5 { Kind::JoinedArray } else { Kind::LocalValue };
        if !is_local && flattened || self.kind == last_counts {
            self.signature = later.signature;
        } else {
            keep_common(&mut self.signature, &later.signature);
        }
        if !is_local && !is_bp5 {
            self.widest = later.widest;
        }
        self.range.incomplete |= later.range.incomplete;
        later.range.extremes.into_iter().for_each(|extremes| self.range.add(extremes));
        if flattened {
            self.blocks += later.blocks;
            if let (Some(own), Some(later)) = (self.occurrences.last_mut(), later.occurrences.pop())
            {
                own.variables.extend(later.variables);
            }
        } else {
            self.blocks = if self.blocks == later.blocks { self.blocks } else { VARIES };
            self.occurrences.append(&mut later.occurrences);
            (self.steps, self.last_step) = (self.steps + later.steps, later.last_step);
        }
    }
}

impl Occurrence {
    pub(super) fn block_count(&self) -> u64 {
        self.variables.iter().map(|variable| variable.block_count as u64).sum()
    }

    /// Visits the blocks, with their numbers.
    pub(super) fn blocks(
        &self,
        mut visit: impl FnMut(u64, &Variable, &Block<'_>),
    ) -> bp::Result<()> {
        let mut numbers = 0..;
        self.variables.iter().try_for_each(|variable| {
            variable.blocks(|block| visit(numbers.next().unwrap_or(0), variable, block))
        })
    }
}

fn keep_common(signature: &mut [u64], extents: &[u64]) {
    for (own, _) in signature.iter_mut().zip(extents).filter(|(own, other)| **own != **other) {
        *own = VARIES;
    }
}

/// The stored range of a block. BP5's reader passes over a NaN in it, and the older ones do not.
pub(super) fn range_of(block: &Block<'_>, is_bp5: bool) -> Option<(Number, Number)> {
    match block.range? {
        (Number::Float(min), Number::Float(max)) if is_bp5 && (min.is_nan() || max.is_nan()) => {
            let known = Some(min.max(max)).filter(|known| !known.is_nan()).map(Number::Float);
            known.zip(known)
        }
        _ if is_bp5 => block.usable_range(),
        stored => Some(stored),
    }
}

impl Range {
    /// None unless each block with elements has one.
    pub(super) fn get(self) -> Option<(Number, Number)> {
        self.extremes.filter(|_| !self.incomplete)
    }

    fn add_block(&mut self, block: &Block<'_>, is_bp5: bool) {
        self.incomplete |= block.range.is_none() && !block.is_empty();
        if let Some(extremes) = range_of(block, is_bp5) {
            self.add(extremes);
        }
    }

    fn add(&mut self, (min, max): (Number, Number)) {
        let by_size = |number| match number {
            Number::Complex(real, imaginary) => Number::Float(real.hypot(imaginary)),
            real => real,
        };
        let (low, high) = self.extremes.get_or_insert((min, max));
        if by_size(min) < by_size(*low) {
            *low = min;
        }
        if by_size(max) > by_size(*high) {
            *high = max;
        }
    }
}
