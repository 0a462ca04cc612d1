//! The line for each name, and what frames the listing.

use std::io::Write;
use std::ops::ControlFlow;

use anyhow::Result;
use bp::{Format, Header, Kind, Type, Version};
use store::{Bp, parallel};

use super::Bpls;
use super::blocks::{Lines, push_range};
use super::catalog::{Catalog, Entry, Subject, VARIES};
use super::style::{Style, push_index, type_name};
use crate::Output;

/// Whether the listing goes on. The original stops, with success, at a selection it cannot dump.
pub(super) type Flow = ControlFlow<()>;

const TYPE_WIDTH: usize = 7;

pub(super) struct Printer<'a> {
    pub(super) bp: &'a Bp,
    pub(super) flags: &'a Bpls,
    pub(super) style: &'a Style<'a>,
    stdout: Box<dyn Output>,
    /// With `-o`. Headings and complaints go to standard output even then.
    file: Option<Box<dyn Output>>,
    matched: bool,
}

pub(super) fn write_version(out: &mut dyn Write, header: &Header) -> Result<()> {
    let Version(major, minor, patch) = header.version.unwrap_or(Version(0, 0, 0));
    // The writers of BP4 and BP5 make one character of each number, so that 12 reads as `<`.
    let digit = |number: u8| char::from(b'0'.saturating_add(number).min(b'~'));
    let (format, release) = match header.format {
        Format::Bp3 => ("3", format!("{major}.{minor}.{patch}")),
        Format::Bp4 => ("4", format!("{}.{}.{} ", digit(major), digit(minor), digit(patch))),
        Format::Bp5 => ("5.2", format!("{}.{}.{} ", digit(major), digit(minor), digit(patch))),
    };
    let flatten = if header.flatten { "- flatten_steps " } else { "" };
    Ok(writeln!(out, "ADIOS-BP Version {format} Little Endian - ADIOS v{release}{flatten}")?)
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        bp: &'a Bp,
        flags: &'a Bpls,
        style: &'a Style<'a>,
        stdout: Box<dyn Output>,
        file: Option<Box<dyn Output>>,
    ) -> Self {
        Self { bp, flags, style, stdout, file, matched: false }
    }

    pub(super) fn stdout(&mut self) -> &mut Box<dyn Output> {
        &mut self.stdout
    }

    pub(super) fn out(&mut self) -> &mut Box<dyn Output> {
        self.file.as_mut().unwrap_or(&mut self.stdout)
    }

    /// Keeps the file only if all went well, and says whether anything was listed.
    pub(super) fn finish(self, outcome: Result<()>) -> Result<bool> {
        outcome.and(self.stdout.finish())?;
        self.file.map(Output::finish).transpose()?;
        Ok(self.matched)
    }

    pub(super) fn file_info(&mut self, catalog: Option<&Catalog>) -> Result<()> {
        if self.flags.verbose == 0 {
            return Ok(());
        }
        writeln!(self.stdout, "File info:")?;
        if let Some(catalog) = catalog {
            let count = |has: fn(&Entry) -> bool| {
                catalog.entries.iter().filter(|(_, entry)| has(entry)).count()
            };
            writeln!(self.stdout, "  of variables:  {}", count(|entry| entry.variable.is_some()))?;
            writeln!(self.stdout, "  of attributes: {}", count(|entry| entry.attribute.is_some()))?;
        }
        if self.flags.long {
            writeln!(self.stdout, "  statistics:    Min / Max ")?;
        }
        Ok(writeln!(self.stdout)?)
    }

    pub(super) fn operators(&mut self, catalog: &Catalog) -> Result<()> {
        writeln!(self.stdout, "Operators used in this file:")?;
        Ok(catalog
            .operators
            .iter()
            .try_for_each(|operator| writeln!(self.stdout, " * {operator}"))?)
    }

    pub(super) fn entries(&mut self, catalog: &Catalog) -> Result<Flow> {
        let flags = self.flags;
        let shown = catalog.entries.iter().filter_map(|(name, entry)| {
            let variable = entry.variable.as_ref().filter(|_| !flags.attrsonly);
            let attribute = entry
                .attribute
                .as_ref()
                .filter(|_| variable.is_none() && (flags.attrs || flags.attrsonly));
            let element =
                variable.map(|listed| listed.element).or(attribute.map(|listed| listed.element))?;
            Some((
                name,
                element,
                variable.and_then(|listed| listed.admitted.as_ref()),
                attribute.and_then(|listed| listed.admitted.as_ref()),
            ))
        });
        let widths = |(types, names): (usize, usize), (name, element, ..): (&Vec<u8>, _, _, _)| {
            (types.max(type_name(element).len()), names.max(name.len()))
        };
        let (type_width, name_width) = shown.clone().fold((TYPE_WIDTH, 4), widths);
        let mut line = Vec::new();
        for (name, element, facts, attribute) in
            shown.filter(|(.., facts, attribute)| facts.is_some() || attribute.is_some())
        {
            self.matched = true;
            line.clear();
            line.extend([self.style.comment, b' ']);
            line.extend(type_name(element).as_bytes());
            line.resize(2 + type_width + 2, b' ');
            self.style.push_text(&mut line, name);
            line.extend(std::iter::repeat_n(b' ', name_width - name.len()));
            if let Some(value) = attribute {
                line.extend(b"  attr");
                if flags.long || flags.dump {
                    line.extend(b"   = ");
                    line.extend_from_slice(value);
                }
                line.push(b'\n');
                self.out().write_all(&line)?;
            } else if let Some(facts) = facts
                && self.variable(Subject { name, element, facts }, &mut line)?.is_break()
            {
                return Ok(Flow::Break(()));
            }
        }
        Ok(Flow::Continue(()))
    }

    fn variable(&mut self, subject: Subject<'_>, line: &mut Vec<u8>) -> Result<Flow> {
        // Of a struct the original prints no more, not even the end of the line.
        if matches!(subject.element, Type::Struct(_)) {
            self.out().write_all(line)?;
            return Ok(Flow::Continue(()));
        }
        self.describe(subject, line);
        self.out().write_all(line)?;
        let Bpls { dump, decomp, .. } = *self.flags;
        if decomp || dump && subject.facts.kind == Kind::LocalArray {
            self.decomposition(subject)?;
        }
        if !dump || decomp {
            return Ok(Flow::Continue(()));
        }
        let flow = if subject.facts.kind == Kind::LocalArray {
            Ok(Flow::Continue(()))
        } else {
            self.dump_variable(subject)
        };
        writeln!(self.out())?;
        flow
    }

    fn describe(&self, Subject { element, facts, .. }: Subject<'_>, line: &mut Vec<u8>) {
        let push_extent = |line: &mut Vec<u8>, extent| {
            if extent == VARIES { line.extend(b"__") } else { push_index(line, extent, 0) }
        };
        line.extend(b"  ");
        if facts.steps > 1 {
            push_index(line, facts.steps, 0);
            line.push(b'*');
        }
        if facts.kind == Kind::LocalArray {
            line.push(b'[');
            push_extent(line, facts.blocks);
            line.extend(b"]*");
        }
        for (axis, &extent) in facts.signature.iter().enumerate() {
            line.extend(if axis == 0 { &b"{"[..] } else { b", " });
            push_extent(line, extent);
        }
        line.extend(if facts.signature.is_empty() { &b"scalar"[..] } else { b"}" });
        let has_order =
            !matches!(element, Type::Char | Type::String | Type::ComplexF32 | Type::ComplexF64);
        let long = self.flags.long && !self.flags.timestep;
        if long && facts.kind == Kind::GlobalValue && facts.steps == 1 {
            line.extend(b" = ");
            self.style.push_listed(line, element, &facts.value);
        } else if long && (has_order || !self.style.is_bp5) {
            push_range(self.style, line, element, facts.range.get(), b"");
        }
        line.push(b'\n');
    }

    fn decomposition(&mut self, subject: Subject<'_>) -> Result<()> {
        let (bp, occurrences) = (self.bp, &subject.facts.occurrences);
        let mut lines = Lines::new(self.flags, self.style, subject);
        if self.flags.dump && subject.facts.kind != Kind::GlobalValue {
            return (0..occurrences.len())
                .try_for_each(|position| self.dump_blocks(&mut lines, position));
        }
        let text = |position: usize| lines.of_step(position).map_err(|error| bp.blame(error));
        // Threads pay only where there are many lines.
        if occurrences.len() as u64 * subject.facts.blocks.max(1) < 1000 {
            return (0..occurrences.len())
                .try_for_each(|position| Ok(self.out().write_all(&text(position)?)?));
        }
        parallel::ordered(occurrences.len(), text, |text| Ok(self.out().write_all(&text?)?))
    }
}
