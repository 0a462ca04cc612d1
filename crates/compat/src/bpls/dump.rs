//! Which values `-d` prints, given `-s` and `-c`, and reading them.

use std::io::Write;

use anyhow::{Result, bail};
use bp::{Block, Kind, Payload, Type, Variable};
use store::{Dataset, Progress, Region, Selection, Shape};

use super::Bpls;
use super::blocks::Lines;
use super::catalog::{Occurrence, Subject, VARIES};
use super::flags::Indices;
use super::listing::{Flow, Printer};
use super::style::index_width;
use super::values::Table;
use crate::join;

/// The cells that are read at a time.
const WINDOW: u64 = 1 << 20;

impl Bpls {
    /// The start and the count along an axis. They may reach outside it, and the count may be negative.
    fn span(&self, axis: usize, extent: u64) -> (i128, i128) {
        let given = |indices: &Option<Indices>| Some(i128::from(*indices.as_ref()?.0.get(axis)?));
        let (start, count, extent) =
            (given(&self.start).unwrap_or(0), given(&self.count).unwrap_or(-1), i128::from(extent));
        let start = if start < 0 { extent + start } else { start };
        (start, if count < 0 { extent + count + 1 - start } else { count })
    }

    /// The selection along the axes from `first` on, as far as it lies inside `shape`, and whether all of it does.
    fn region(&self, first: usize, shape: &[u64]) -> (Region, bool) {
        let (mut region, mut inside) = (Region::whole(shape), true);
        for (axis, &extent) in shape.iter().enumerate() {
            let (start, count) = self.span(first + axis, extent);
            let kept = if start < 0 { 0 } else { count.min(i128::from(extent) - start).max(0) };
            inside &= start >= 0 && kept == count && start <= extent.into();
            (region.start[axis], region.count[axis]) =
                (start.clamp(0, extent.into()) as u64, kept as u64);
        }
        (region, inside)
    }
}

impl Printer<'_> {
    /// Prints a global array or value, with its steps as the first axis if it has several.
    pub(super) fn dump_variable(&mut self, subject: Subject<'_>) -> Result<Flow> {
        let (facts, name) = (subject.facts, String::from_utf8_lossy(subject.name));
        let timed = Vec::from_iter((facts.steps > 1).then_some(facts.steps));
        let (start, count) =
            if timed.is_empty() { (0, 1) } else { self.flags.span(0, facts.steps) };
        if (0..=facts.steps.into()).contains(&start) && start + count > facts.steps.into() {
            let steps = facts.steps;
            writeln!(
                self.stdout(),
                "ERROR: The sum of start step ({start}) and step count ({count}) is larger than the number of steps available ({steps})"
            )?;
            return Ok(Flow::Break(()));
        }
        if count > 1 && facts.signature.contains(&VARIES) {
            self.explain_changing_shape(subject)?;
            return Ok(Flow::Break(()));
        }
        let first = usize::try_from(start)
            .ok()
            .and_then(|start| facts.occurrences.get(start)?.variables.last());
        let shape = match first {
            Some(first) if !(facts.kind == Kind::JoinedArray && self.style.is_bp5) => &first.shape,
            _ => &facts.signature[..],
        };
        let whole = [&timed[..], shape].concat();
        let (region, inside) = self.flags.region(0, &whole);
        if !inside {
            bail!("-s and -c reach outside of {name}, whose extent is {{{}}}", join(&whole, ", "));
        }
        self.write_slice(&region, &whole)?;
        let cells = Region {
            start: Shape::from_slice(&region.start[timed.len()..]),
            count: Shape::from_slice(&region.count[timed.len()..]),
        };
        let mut table = Table::new(self.flags, self.style, subject.element, region);
        for occurrence in facts.occurrences.iter().skip(start as usize).take(count as usize) {
            if matches!(facts.kind, Kind::GlobalValue | Kind::LocalValue) {
                self.write_inline(&mut table, occurrence, &cells)?;
            } else {
                let dataset = self.bp.array(&Vec::from_iter(&occurrence.variables), shape)?;
                self.write_cells(&mut table, &dataset, &cells)?;
            }
        }
        table.finish(self.out())?;
        Ok(Flow::Continue(()))
    }

    fn explain_changing_shape(&mut self, Subject { name, facts, .. }: Subject<'_>) -> Result<()> {
        let mut shown = Vec::new();
        self.style.push_text(&mut shown, name);
        let (name, rank) = (String::from_utf8_lossy(&shown), facts.signature.len());
        let (start, count, last) = (",0".repeat(rank), ",-1".repeat(rank), facts.steps - 1);
        Ok(writeln!(
            self.stdout(),
            "ERROR: This variable has a changing shape over time, so bpls cannot dump it as a global array. \n\
             You can dump a single step with\n    bpls -d {name} -s \"T{start}\" -c \"1{count}\"\n\
             where T is a number between 0 and {last},\n\
             or dump each block separately with \n    bpls -dD {name}"
        )?)
    }

    /// Prints the line of each block of one step, and below it the selected part of that block.
    pub(super) fn dump_blocks(&mut self, lines: &mut Lines<'_>, position: usize) -> Result<()> {
        let (facts, bp) = (lines.subject.facts, self.bp);
        let (start, count) = if facts.steps > 1 { self.flags.span(0, facts.steps) } else { (0, 1) };
        let selected = (start..start + count).contains(&(position as i128));
        let (occurrence, mut text, mut outcome) =
            (&facts.occurrences[position], Vec::new(), Ok(()));
        let width = index_width(occurrence.block_count());
        let mut read_last = None;
        lines.push_heading(&mut text, position, b"\n");
        let visited = occurrence.blocks(|number, variable, block| {
            if outcome.is_ok() {
                lines.push_block(&mut text, number, width, block);
                outcome = self.out().write_all(&text).map_err(Into::into);
                text.clear();
            }
            let (region, _) = self.flags.region((facts.steps > 1).into(), block.count);
            if outcome.is_ok() && selected && region.cells() > 0 {
                outcome = self.dump_block(variable, block, &region);
                read_last = Some(region.count);
            }
        });
        if let Some(count) = read_last {
            lines.follow(&count);
        }
        outcome.and(visited.map_err(|error| bp.blame(error).into()))
    }

    fn dump_block(
        &mut self,
        variable: &Variable,
        block: &Block<'_>,
        region: &Region,
    ) -> Result<()> {
        if variable.kind != Kind::LocalArray {
            self.write_slice(region, block.count)?;
        }
        let mut table = Table::new(self.flags, self.style, variable.element, region.clone());
        match block.payload {
            Payload::Inline(bytes) => table.write_one(self.out(), bytes)?,
            _ => self.write_cells(&mut table, &self.bp.block(variable, block)?, region)?,
        }
        Ok(table.finish(self.out())?)
    }

    fn write_slice(&mut self, region: &Region, whole: &[u64]) -> Result<()> {
        if region.count[..] != *whole {
            let ranges = (0..whole.len())
                .map(|axis| region.range(axis))
                .map(|range| format!("{}:{}", range.start, range.end.wrapping_sub(1)));
            let comment = char::from(self.style.comment);
            writeln!(self.out(), "{comment}   slice ({})", join(ranges, ", "))?;
        }
        Ok(())
    }

    /// Like the original, this shows a cell that no block covers as 0.
    fn write_cells(
        &mut self,
        table: &mut Table<'_>,
        dataset: &Dataset,
        region: &Region,
    ) -> Result<()> {
        let selection = Selection::all(dataset.shape()).narrow(region);
        dataset.read_rows(&selection, WINDOW, &Progress::default(), |_, slab| {
            Ok(table.write(self.out(), slab.cells().bytes())?)
        })
    }

    /// Values lie in the metadata. Of a global one the first counts.
    fn write_inline(
        &mut self,
        table: &mut Table<'_>,
        occurrence: &Occurrence,
        region: &Region,
    ) -> Result<()> {
        let mut values = std::collections::HashMap::new();
        let visited = occurrence.blocks(|_, _, block| {
            if let Payload::Inline(bytes) = block.payload {
                values
                    .entry(block.start.first().copied().unwrap_or(0))
                    .or_insert_with(|| bytes.to_vec());
            }
        });
        visited.map_err(|error| self.bp.blame(error))?;
        let missing =
            vec![
                0;
                occurrence.variables.first().map_or(Type::String, |first| first.element).size()
            ];
        let mut indices = if region.rank() == 0 { 0..1 } else { region.range(0) };
        Ok(indices.try_for_each(|index| {
            table.write_one(self.out(), values.get(&index).unwrap_or(&missing))
        })?)
    }
}
