//! The `Data:` of a dataset or an attribute.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use series::hdf5::{
    Attribute, Class, Dataset, Datum, File, Kind, Object, Packed, Reference, Referent, Resolution,
    Scope, Selected, Space, Type, Values,
};
use series::{Shape, parallel};

use super::Printer;
use super::cell::{Style, referent};
use super::lines::{BREAK, Lines};
use super::listing::{Site, place};
use super::text::Text;
use super::types::{Describer, constant};
use crate::text::join;

/// How many values a thread formats at a time.
const STRETCH: usize = 8192;
/// How many references may lead to each other before their targets are left out.
const DEEPEST_LEVEL: usize = 12;

/// A list of values that is being printed.
struct List {
    lines: Lines,
    style: Style,
    /// What follows each value but the last.
    separator: &'static str,
    /// How many values are still to come.
    left: u64,
    /// Whether a line may end inside a value.
    breakable: bool,
    references: bool,
}

impl Printer<'_> {
    pub(super) fn dataset_data(
        &mut self,
        site: Site<'_>,
        object: &Object,
        dataset: &Dataset,
    ) -> Result<()> {
        let Some(datatype) = &dataset.datatype else {
            return Ok(());
        };
        let margins = if self.flags.simple { [8, 9] } else { [9, 9] };
        let mut list = self.list(site, datatype, &dataset.space, margins, 1);
        list.lines.heading(&mut self.text, "    Data:\n");
        let outcome = self.cells(&mut list, site, object, dataset);
        self.conclude(&mut list, &place(site.file, site.path), outcome)
    }

    pub(super) fn attribute_data(&mut self, site: Site<'_>, attribute: &Attribute) -> Result<()> {
        let Some(values) = attribute.values.as_deref() else {
            return Ok(());
        };
        let margins = if self.flags.simple { [8, 8] } else { [9, 10] };
        let mut list = self.list(site, &attribute.datatype, &attribute.space, margins, 2);
        list.lines.heading(&mut self.text, "        Data:\n");
        list.lines.level += 1;
        let outcome = match values {
            // h5ls says so of an attribute without a dataspace, and succeeds.
            Ok(_) if attribute.space.null && !list.references => {
                self.give_up(&mut list);
                Ok(())
            }
            Ok(values) => self.values(&mut list, values),
            Err(cause) => Err(cause.clone().into()),
        };
        let name = String::from_utf8_lossy(&attribute.name);
        self.conclude(
            &mut list,
            &format!("{}, attribute {name}", place(site.file, site.path)),
            outcome,
        )
    }

    fn list(
        &self,
        site: Site<'_>,
        datatype: &Type,
        space: &Space,
        margins: [usize; 2],
        level: usize,
    ) -> List {
        let flags = self.flags;
        let characters = flags.string
            && !flags.hexdump
            && datatype.size == 1
            && matches!(datatype.class, Class::Integer { .. });
        List {
            lines: Lines::new(
                if flags.simple { 0 } else { self.width },
                margins,
                level,
                characters,
            ),
            style: Style {
                simple: flags.simple,
                label: flags.label,
                characters,
                colons: (flags.hexdump && !self.text.is_for_terminal()).then_some(datatype.size),
                file: site.number,
            },
            separator: if characters {
                ""
            } else if flags.simple {
                " "
            } else {
                ","
            },
            left: space.cells(),
            breakable: matches!(
                datatype.class,
                Class::Compound(_) | Class::Array(..) | Class::Sequence(_)
            ),
            references: matches!(datatype.class, Class::Reference(_)),
        }
    }

    fn conclude(&mut self, list: &mut List, place: &str, outcome: Result<()>) -> Result<()> {
        match outcome {
            Ok(()) => {
                self.text.put(if list.references { "\n\n" } else { "\n" });
                Ok(())
            }
            Err(error) if error.is::<std::io::Error>() => Err(error),
            Err(error) => {
                self.give_up(list);
                self.text.put("\n");
                match error.downcast_ref().and_then(series::Error::cause) {
                    Some(cause) => self.problem(format_args!("{place}: {cause}")),
                    None => self.problem(format_args!("{place}: {error}")),
                }
            }
        }
    }

    fn give_up(&mut self, list: &mut List) {
        list.lines.end_line();
        list.lines
            .word(&mut self.text, b"        Unable to print data.");
    }

    fn cells(
        &mut self,
        list: &mut List,
        site: Site<'_>,
        object: &Object,
        dataset: &Dataset,
    ) -> Result<()> {
        let raw = self.scope(0).raw;
        site.file
            .read(&object.at(site.path), dataset, raw, |values| {
                self.values(list, values)
            })
    }

    /// Formats values on all cores. Only where the lines end is decided in order.
    fn values(&mut self, list: &mut List, values: &Values) -> Result<()> {
        let (all, terminal) = (values.all(), self.text.is_for_terminal());
        if list.references {
            let mut references = all.iter().enumerate();
            return references
                .try_for_each(|(position, datum)| self.reference(list, datum, position == 0));
        }
        let List {
            lines,
            style,
            separator,
            left,
            breakable,
            ..
        } = list;
        let (count, level) = (all.count(), lines.level);
        *left = left.saturating_sub(count as u64);
        let format = |stretch: usize| {
            let range = stretch * STRETCH..count.min((stretch + 1) * STRETCH);
            let mut stretch = Stretch {
                text: Text::new(terminal),
                ends: Vec::with_capacity(range.len()),
            };
            stretch.fill(all, range, style, level, separator, *left == 0);
            stretch
        };
        parallel::ordered(count.div_ceil(STRETCH), format, |stretch| {
            let mut start = 0;
            for end in stretch.ends {
                let value = &stretch.text[std::mem::replace(&mut start, end)..end];
                match breakable {
                    true => lines.value(&mut self.text, value),
                    false => lines.word(&mut self.text, value),
                }
            }
            self.spill()
        })
    }

    /// A reference that is a value of its own gets a line, and below it what it points to.
    fn reference(&mut self, list: &mut List, datum: Datum<'_>, first: bool) -> Result<()> {
        const BYTES_IN_MEMORY: usize = 64;
        let mut title = Text::new(self.text.is_for_terminal());
        match datum {
            Datum::Reference(reference) if list.style.colons.is_none() => {
                write!(title, "{} \"", referent(reference));
                title.verbatim(&[&reference.file[..], &reference.path].concat());
                if let Referent::Attribute(name) = &reference.referent {
                    title.put("/");
                    title.verbatim(name);
                }
                title.put("\"");
            }
            _ => {
                _ = Style {
                    colons: list.style.colons.and(Some(BYTES_IN_MEMORY)),
                    ..list.style
                }
                .push(&mut title, datum, 0)
            }
        }
        list.lines.end_line();
        list.lines.word(&mut self.text, &title);
        match datum {
            Datum::Reference(reference) if list.lines.level < DEEPEST_LEVEL => {
                self.target(list, reference, first)
            }
            _ => Ok(()),
        }
    }

    fn target(&mut self, outer: &List, reference: &Reference, first: bool) -> Result<()> {
        if !matches!(reference.referent, Referent::Dataset | Referent::Region(_))
            || reference.path.is_empty()
        {
            return Ok(());
        }
        let file = File::open(OsStr::from_bytes(&reference.file).as_ref())?;
        let lookup = file.lookup(
            &reference.path,
            true,
            Scope {
                details: false,
                ..self.scope(0)
            },
        )?;
        let site = Site {
            file: &file,
            path: &reference.path,
            number: outer.style.file,
        };
        let Resolution::Found(object) = lookup.resolution else {
            anyhow::bail!("{} cannot be read", place(&file, site.path));
        };
        let Kind::Dataset(dataset) = &object.kind else {
            return Ok(());
        };
        let Some(datatype) = &dataset.datatype else {
            return Ok(());
        };
        let mut lines = outer.lines.clone();
        let mut line = |printer: &mut Self, level: usize, content: &[u8]| {
            lines.level = outer.lines.level + level;
            lines.end_line();
            lines.value(&mut printer.text, content);
        };
        if let Referent::Region(selected) = &reference.referent {
            let brace = if matches!(selected, Selected::Points(_)) {
                "{"
            } else {
                " {"
            };
            outer.lines.append(&mut self.text, brace, !first);
            for content in region(
                selected,
                datatype,
                &dataset.space,
                self.text.is_for_terminal(),
            ) {
                line(self, 1, &content);
            }
            line(self, 0, b"}");
            return Ok(());
        }
        line(self, 1, b"DATA {");
        let mut list = self.list(site, datatype, &dataset.space, [0; 2], 0);
        (list.lines, list.style.characters, list.separator) =
            (outer.lines.clone(), false, outer.separator);
        list.lines.level += if list.references { 2 } else { 1 };
        list.lines.nested = !list.references;
        list.lines.end_line();
        self.cells(&mut list, site, &object, dataset)?;
        line(self, 1, b"}");
        Ok(())
    }
}

/// Values as text, one after the other.
struct Stretch {
    text: Text,
    ends: Vec<usize>,
}

impl Stretch {
    fn fill(
        &mut self,
        values: Packed<'_>,
        range: Range<usize>,
        style: &Style,
        level: usize,
        separator: &str,
        ends_list: bool,
    ) {
        let last = ends_list.then(|| values.count() - 1);
        for position in range {
            style.push(&mut self.text, values.get(position), level);
            if Some(position) != last {
                self.text.put(separator);
            }
            self.ends.push(self.text.len());
        }
    }
}

/// The lines that describe a part of a dataset.
fn region(selected: &Selected, datatype: &Type, space: &Space, terminal: bool) -> [Text; 3] {
    let [mut parts, mut named, mut extents] = [(); 3].map(|()| Text::new(terminal));
    let index = |index: &Shape| format!("({})", join(index, ","));
    let separator = format!(",{} ", char::from(BREAK));
    match selected {
        Selected::Blocks(blocks) => {
            parts.put("REGION_TYPE BLOCK  ");
            let block = |(number, [first, last]): (usize, &[Shape; 2])| {
                format!("Blk{number}: {}-{}", index(first), index(last))
            };
            parts.list(blocks.iter().enumerate().map(block), &separator);
        }
        Selected::Points(points) => {
            parts.put("REGION_TYPE POINT  ");
            parts.list(
                points
                    .iter()
                    .enumerate()
                    .map(|(number, point)| format!("Pt{number}: {}", index(point))),
                &separator,
            );
        }
        Selected::Trivial => {}
    }
    named.put("DATATYPE  ");
    match constant(datatype) {
        Some(constant) => named.put(&constant),
        None => Describer {
            text: &mut named,
            c_names: false,
            file: 0,
        }
        .describe(datatype, 15),
    }
    let bound = |&extent: &u64| {
        if extent == Space::UNLIMITED {
            "H5S_UNLIMITED".into()
        } else {
            extent.to_string()
        }
    };
    write!(
        extents,
        "DATASPACE  SIMPLE {{ ( {} ) / ( {} ) }}",
        join(&space.shape, ", "),
        join(space.maximum.iter().map(bound), ", ")
    );
    [parts, named, extents]
}
