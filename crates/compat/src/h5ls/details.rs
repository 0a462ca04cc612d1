//! What is said of one object: its extents, and the lines that `-v` and `-d` add.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use store::cells;
use store::hdf5::{
    Attribute, Class, Dataset, Details, Kind, Object, Segment, Space, Storage, Type,
};

use super::printer::{Printer, Site, place};
use super::text::{Text, plural};
use super::types::Describer;

impl Printer<'_> {
    pub(super) fn extents(&mut self, space: &Space) {
        let text = &mut self.text;
        text.put(" {");
        for (axis, (&extent, &maximum)) in space.shape.iter().zip(&space.maximum).enumerate() {
            write!(text, "{}{extent}", if axis > 0 { ", " } else { "" });
            if maximum == Space::UNLIMITED {
                text.put("/Inf");
            } else if maximum != extent || self.flags.verbose {
                write!(text, "/{maximum}");
            }
        }
        if space.shape.is_empty() {
            text.put(if space.null { "NULL" } else { "SCALAR" });
        }
        text.put("}");
    }

    /// The lines below an object's name. `file` is the number for its `Location:`.
    pub(super) fn details(&mut self, site: Site<'_>, object: &Object, file: u64) -> Result<()> {
        if let Some(details) = &object.details {
            for attribute in &details.attributes {
                match attribute {
                    Ok(attribute) => self.attribute(site, attribute)?,
                    Err(cause) => self.problem(format_args!(
                        "{}: an attribute: {cause}",
                        place(site.file, site.path)
                    ))?,
                }
            }
            writeln!(
                self.text,
                "    Location:  {file}:{}\n    Links:     {}",
                object.address, object.links
            );
            self.remarks(details);
        }
        match &object.kind {
            Kind::Type(datatype) if self.flags.verbose => self.datatype(4, datatype, site),
            Kind::Dataset(dataset) => {
                if let (Some(storage), Some(datatype)) = (&dataset.storage, &dataset.datatype) {
                    layout(&mut self.text, storage, datatype);
                    usage(&mut self.text, dataset, storage, datatype);
                    self.datatype(4, datatype, site);
                    self.text.extend(&storage.addresses);
                }
                if self.flags.data {
                    self.dataset_data(site, object, dataset)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn attribute(&mut self, site: Site<'_>, attribute: &Attribute) -> Result<()> {
        let (text, space) = (&mut self.text, &attribute.space);
        text.put("    Attribute: ");
        text.name(&attribute.name);
        if space.shape.is_empty() {
            text.put(if space.null { " null\n" } else { " scalar\n" });
        } else {
            text.put(" {");
            text.list(&space.shape, ", ");
            text.put("}\n");
        }
        self.datatype(8, &attribute.datatype, site);
        self.attribute_data(site, attribute)
    }

    fn remarks(&mut self, details: &Details) {
        if let Some(time) =
            details.modified.and_then(|seconds| Timestamp::from_second(seconds).ok())
        {
            let (zone, format) = match self.flags.simple {
                true => (TimeZone::UTC, "%F %T GMT"),
                false => (TimeZone::system(), "%F %T %Z"),
            };
            writeln!(self.text, "    Modified:  {}", time.to_zoned_datetime(zone).strftime(format));
        }
        if !details.comment.is_empty() {
            self.text.put("    Comment:   ");
            self.text.quoted(&details.comment);
            self.text.put("\n");
        }
    }

    fn datatype(&mut self, indent: usize, datatype: &Type, site: Site<'_>) {
        self.text.spaces(indent);
        self.text.put("Type:      ");
        Describer { text: &mut self.text, c_names: !self.flags.simple, file: site.number }
            .describe(datatype, 15);
        self.text.put("\n");
    }
}

fn layout(text: &mut Text, storage: &Storage, datatype: &Type) {
    if let Some(chunk) = &storage.chunk {
        text.put("    Chunks:    {");
        text.list(chunk, ", ");
        writeln!(text, "}} {} bytes", cells(chunk).saturating_mul(datatype.size as u64));
    }
    if !storage.external.is_empty() {
        external(text, &storage.external);
    }
    if !storage.sources.is_empty() {
        writeln!(text, "    Maps:      {{{}}} Source {{", storage.sources.len());
        for (file, dataset) in &storage.sources {
            text.spaces(22);
            text.name(file);
            text.spaces(3);
            text.name(dataset);
            text.put("\n");
        }
        text.spaces(15);
        text.put("}\n");
    }
}

fn external(text: &mut Text, segments: &[Segment]) {
    let widths = segments.iter().map(|segment| Text::new(None).name(&segment.file));
    let rule = format!(
        "        ---- ---------- ---------- ---------- {}\n",
        "-".repeat(widths.max().unwrap_or(0))
    );
    writeln!(text, "    Extern:    {} external file{}", segments.len(), plural(segments.len()));
    write!(text, "          ID  DSet-Addr  File-Addr      Bytes File\n{rule}");
    let mut start = 0u64;
    for (number, Segment { file, offset, length }) in segments.iter().enumerate() {
        let bytes = if *length == Space::UNLIMITED { "INF".into() } else { length.to_string() };
        write!(text, "        #{number:03} {start:10} {offset:10} {bytes:>10} ");
        text.name(file);
        text.put("\n");
        start = start.saturating_add(*length);
    }
    text.put(&rule);
}

fn usage(text: &mut Text, dataset: &Dataset, storage: &Storage, datatype: &Type) {
    text.put("    Storage:   ");
    let (logical, allocated) =
        (dataset.space.cells().saturating_mul(datatype.size as u64), storage.bytes);
    match datatype.class {
        Class::Sequence(_) => text.put("information not available"),
        Class::Reference(_) => text.put("reference information not available"),
        _ => {
            write!(
                text,
                "{logical} logical byte{}, {allocated} allocated byte{}",
                plural(logical),
                plural(allocated)
            );
            if allocated > 0 {
                write!(text, ", {:.2}% utilization", logical as f64 * 100.0 / allocated as f64);
            }
        }
    }
    text.put("\n");
    for (position, filter) in storage.filters.iter().enumerate() {
        write!(text, "    {:10} ", format!("Filter-{position}:"));
        text.verbatim(if filter.name.is_empty() { b"method" } else { filter.name.as_bytes() });
        write!(text, "-{} {} {{", filter.id, if filter.optional { "OPT" } else { "" });
        text.list(&filter.parameters, ", ");
        text.put("}\n");
    }
}
