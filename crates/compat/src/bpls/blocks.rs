//! The lines of `-D`: the steps of a variable, and the blocks of each.

use bp::{Block, Kind, Number, Payload, Type};

use super::Bpls;
use super::catalog::{Subject, range_of};
use super::style::{Style, index_width, push_index};

/// Appends ` = min / max`. Strings have no range, and show `string` twice.
pub(super) fn push_range(
    style: &Style<'_>,
    out: &mut Vec<u8>,
    element: Type,
    range: Option<(Number, Number)>,
    string: &[u8],
) {
    let unset_chars = (Number::Signed(if style.is_bp5 { -1 } else { 0 }), Number::Signed(0));
    let range = range.or((element == Type::Char).then_some(unset_chars));
    for (separator, bound) in
        [(b" = ", range.map(|range| range.0)), (b" / ", range.map(|range| range.1))]
    {
        out.extend(separator);
        match bound {
            Some(number) => style.push_listed_number(out, element, number),
            None if element == Type::String => style.push_listed(out, element, string),
            None => out.extend(b"N/A"),
        }
    }
}

/// The lines of `-D` for one variable.
pub(super) struct Lines<'a> {
    flags: &'a Bpls,
    style: &'a Style<'a>,
    pub(super) subject: Subject<'a>,
    /// Of the indices along each axis.
    widths: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(flags: &'a Bpls, style: &'a Style<'a>, subject: Subject<'a>) -> Self {
        let widths = widths(&subject.facts.widest);
        Self { flags, style, subject, widths }
    }

    /// With BP5 the original takes a local array's widths from what it read last, step by step.
    pub(super) fn follow(&mut self, read_last: &[u64]) {
        if self.style.is_bp5 && self.subject.facts.kind == Kind::LocalArray {
            self.widths = widths(read_last);
        }
    }

    pub(super) fn of_step(&self, position: usize) -> bp::Result<Vec<u8>> {
        let occurrence = &self.subject.facts.occurrences[position];
        let mut out = Vec::with_capacity(80 * occurrence.block_count() as usize);
        if self.subject.facts.kind == Kind::GlobalValue {
            self.push_instances(&mut out, position)?;
        } else {
            self.push_heading(&mut out, position, b"\n");
            let width = index_width(occurrence.block_count());
            occurrence
                .blocks(|number, _, block| self.push_block(&mut out, number, width, block))?;
        }
        Ok(out)
    }

    /// BP5's reader counts only the steps that have the variable, and the older ones count all.
    pub(super) fn push_heading(&self, out: &mut Vec<u8>, position: usize, ending: &[u8]) {
        if !self.flags.timestep {
            let step = if self.style.is_bp5 {
                position
            } else {
                self.subject.facts.occurrences[position].step
            };
            let last = if self.style.is_bp5 {
                self.subject.facts.steps
            } else {
                self.subject.facts.occurrences.last().map_or(0, |last| last.step as u64) + 1
            };
            out.push(self.style.comment);
            out.extend(b"       step ");
            push_index(out, step as u64, index_width(last));
            out.extend([b": ", ending].into_iter().flatten());
        }
    }

    pub(super) fn push_block(
        &self,
        out: &mut Vec<u8>,
        number: u64,
        width: usize,
        block: &Block<'_>,
    ) {
        out.push(self.style.comment);
        out.extend_from_slice(b"         block ");
        push_index(out, number, width);
        out.extend_from_slice(b": [");
        for (axis, &count) in block.count.iter().enumerate() {
            let (start, width) =
                (block.start.get(axis), self.widths.get(axis).copied().unwrap_or(0));
            out.extend_from_slice(if axis > 0 { b", " } else { b"" });
            if count == 0 {
                out.extend(format!("{:1$}", "null", 2 * width + 1).as_bytes());
                continue;
            }
            push_index(out, start.copied().unwrap_or(0), start.map_or(0, |_| width));
            out.push(b':');
            push_index(out, start.unwrap_or(&0).saturating_add(count - 1), width);
        }
        out.push(b']');
        if self.flags.long {
            let string = match block.payload {
                Payload::Inline(bytes) if !self.style.is_bp5 => bytes,
                _ => b"(null)",
            };
            push_range(
                self.style,
                out,
                self.subject.element,
                range_of(block, self.style.is_bp5),
                string,
            );
        }
        out.push(b'\n');
    }

    /// A global value has one instance for each rank that wrote it.
    fn push_instances(&self, out: &mut Vec<u8>, position: usize) -> bp::Result<()> {
        let (occurrence, element) =
            (&self.subject.facts.occurrences[position], self.subject.element);
        let (count, columns) = (occurrence.block_count(), self.flags.columns());
        if count > 1 {
            self.push_heading(out, position, format!("{count} instances available\n").as_bytes());
        }
        occurrence.blocks(|number, _, block| {
            let Payload::Inline(bytes) = block.payload else {
                return;
            };
            if count == 1 && !self.flags.timestep {
                self.push_heading(out, position, b" = ");
                self.style.push_value(out, element, bytes);
                out.push(b'\n');
            }
            if !self.flags.dump {
                return;
            }
            if number % columns == 0 && !self.flags.timestep {
                out.extend([b' '; 15]);
            } else if number % columns == 0 && !self.flags.noindex {
                out.extend(format!("    ({number:0$})    ", index_width(count)).as_bytes());
            }
            self.style.push_value(out, element, bytes);
            out.push(if number + 1 == count || (number + 1) % columns == 0 { b'\n' } else { b' ' });
        })
    }
}

fn widths(extents: &[u64]) -> Vec<usize> {
    extents.iter().map(|&extent| index_width(extent)).collect()
}
