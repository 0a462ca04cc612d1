//! The `Data:` of a dataset or an attribute.

use anyhow::Result;
use store::hdf5::{Attribute, Class, Dataset, Object, Space, Type, Values};
use store::parallel;

use super::cell::Style;
use super::lines::Lines;
use super::printer::{Printer, Site, place};
use super::text::Text;

/// How many values a thread formats at a time.
const STRETCH: usize = 8192;

/// A list of values that is being printed.
pub(super) struct List {
    pub(super) lines: Lines,
    pub(super) style: Style,
    /// What follows each value but the last.
    pub(super) separator: Option<u8>,
    /// How many values are still to come.
    left: u64,
    /// Whether a line may end inside a value.
    breakable: bool,
    pub(super) references: bool,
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
        self.conclude(&mut list, outcome, || place(site.file, site.path))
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
        self.conclude(&mut list, outcome, || {
            format!("{}, attribute {name}", place(site.file, site.path))
        })
    }

    pub(super) fn list(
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
            separator: (!characters).then_some(if flags.simple { b' ' } else { b',' }),
            left: space.cells(),
            breakable: matches!(
                datatype.class,
                Class::Compound(_) | Class::Array(..) | Class::Sequence(_)
            ),
            references: matches!(datatype.class, Class::Reference(_)),
        }
    }

    fn conclude(
        &mut self,
        list: &mut List,
        outcome: Result<()>,
        place: impl Fn() -> String,
    ) -> Result<()> {
        match outcome {
            Ok(()) => {
                self.text.put(if list.references { "\n\n" } else { "\n" });
                Ok(())
            }
            Err(error) if error.is::<std::io::Error>() => Err(error),
            Err(error) => {
                self.give_up(list);
                self.text.put("\n");
                match error.downcast_ref().and_then(store::Error::cause) {
                    Some(cause) => self.problem(format_args!("{}: {cause}", place())),
                    None => self.problem(format_args!("{}: {error}", place())),
                }
            }
        }
    }

    fn give_up(&mut self, list: &mut List) {
        list.lines.end_line();
        list.lines.word(&mut self.text, b"        Unable to print data.");
    }

    pub(super) fn cells(
        &mut self,
        list: &mut List,
        site: Site<'_>,
        object: &Object,
        dataset: &Dataset,
    ) -> Result<()> {
        let raw = self.scope(0).raw;
        site.file.read(&object.at(site.path), dataset, raw, |values| self.values(list, values))
    }

    /// Formats values on all cores. Only where the lines end is decided in order.
    fn values(&mut self, list: &mut List, values: &Values) -> Result<()> {
        let (all, escape) = (values.all(), self.text.escape);
        if list.references {
            let mut references = all.iter().enumerate();
            return references
                .try_for_each(|(position, datum)| self.reference(list, datum, position == 0));
        }
        let List { lines, style, separator, left, breakable, .. } = list;
        let (count, level) = (all.count(), lines.level);
        *left = left.saturating_sub(count as u64);
        let last = (*left == 0).then(|| count.saturating_sub(1));
        let format = |stretch: usize| {
            let mut text = Text::new(escape);
            let push = |position| {
                style.push(&mut text, all.get(position), level);
                text.extend(separator.filter(|_| Some(position) != last));
                text.len()
            };
            let ends: Vec<_> =
                (stretch * STRETCH..count.min((stretch + 1) * STRETCH)).map(push).collect();
            (text, ends)
        };
        parallel::ordered_on_cores(count.div_ceil(STRETCH), format, |(text, ends)| {
            let mut start = 0;
            for end in ends {
                let value = &text[std::mem::replace(&mut start, end)..end];
                if *breakable {
                    lines.value(&mut self.text, value);
                } else {
                    lines.word(&mut self.text, value);
                }
            }
            self.spill()
        })
    }
}
