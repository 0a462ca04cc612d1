//! References that are values of their own. Each gets a line, and below it what it points to.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Result, bail};
use store::Shape;
use store::hdf5::{
    Dataset, Datum, File, Kind, Object, Reference, Referent, Resolution, Scope, Selected, Space,
    Type,
};

use super::cell::{Style, referent};
use super::data::List;
use super::lines::{BREAK, Lines};
use super::printer::{Printer, Site, place};
use super::text::Text;
use super::types::{Describer, constant};
use crate::join;

/// References may lead around in a circle, so from this level on their targets are left out.
const DEEPEST_LEVEL: usize = 8;
/// The size of a reference in memory, which is what `-x` goes by.
const HANDLE_BYTES: usize = 64;

impl Printer<'_> {
    pub(super) fn reference(
        &mut self,
        list: &mut List,
        datum: Datum<'_>,
        first: bool,
    ) -> Result<()> {
        let mut title = Text::new(self.text.escape);
        let colons = list.style.colons.and(Some(HANDLE_BYTES));
        if let (Datum::Reference(reference), None) = (datum, colons) {
            write!(title, "{} \"", referent(reference));
            title.verbatim(&reference.file);
            title.verbatim(&reference.path);
            if let Referent::Attribute(name) = &reference.referent {
                title.put("/");
                title.verbatim(name);
            }
            title.put("\"");
        } else {
            Style { colons, ..list.style }.push(&mut title, datum, 0);
        }
        list.lines.end_line();
        list.lines.word(&mut self.text, &title);
        match datum {
            Datum::Reference(reference)
                if list.lines.level < DEEPEST_LEVEL && !reference.path.is_empty() =>
            {
                self.target(list, reference, first)
            }
            _ => Ok(()),
        }
    }

    fn target(&mut self, list: &List, reference: &Reference, first: bool) -> Result<()> {
        let (values, details) = match reference.referent {
            Referent::Group | Referent::Type | Referent::Region(Selected::Trivial) => return Ok(()),
            Referent::Dataset => (true, false),
            Referent::Region(_) | Referent::Attribute(_) => (false, true),
        };
        let file = File::open(OsStr::from_bytes(&reference.file).as_ref())?;
        let scope = Scope { values, details, addresses: false, ..self.scope(0) };
        let site = Site { file: &file, path: &reference.path, number: list.style.file };
        let Resolution::Found(object) = file.lookup(site.path, true, scope)?.resolution else {
            bail!("{} cannot be read", place(&file, site.path));
        };
        match (&reference.referent, &object.kind) {
            (Referent::Attribute(name), _) => {
                let mut attributes =
                    object.details.iter().flat_map(|details| &details.attributes).flatten();
                if let Some(attribute) = attributes.find(|attribute| attribute.name == *name) {
                    list.lines.append(&mut self.text, " {", false);
                    self.outline(&list.lines, &attribute.datatype, &attribute.space);
                }
            }
            (Referent::Region(selected), Kind::Dataset(dataset)) => {
                let Some(datatype) = &dataset.datatype else { return Ok(()) };
                let brace = if matches!(selected, Selected::Points(_)) { "{" } else { " {" };
                list.lines.append(&mut self.text, brace, !first);
                self.line(&list.lines, 1, region(selected).as_bytes());
                self.outline(&list.lines, datatype, &dataset.space);
            }
            (_, Kind::Dataset(dataset)) => self.content(list, site, &object, dataset)?,
            _ => {}
        }
        Ok(())
    }

    /// All values of a dataset that a reference in `outer` points to.
    fn content(
        &mut self,
        outer: &List,
        site: Site<'_>,
        object: &Object,
        dataset: &Dataset,
    ) -> Result<()> {
        let Some(datatype) = &dataset.datatype else {
            return Ok(());
        };
        self.line(&outer.lines, 1, b"DATA {");
        let mut list = self.list(site, datatype, &dataset.space, [0; 2], 0);
        (list.style.characters, list.separator) = (false, outer.separator);
        list.lines = outer.lines.below(if list.references { 2 } else { 1 });
        list.lines.nested = !list.references;
        self.cells(&mut list, site, object, dataset)?;
        self.line(&outer.lines, 1, b"}");
        Ok(())
    }

    /// A type and a shape in the manner of h5dump, and the closing brace.
    fn outline(&mut self, lines: &Lines, datatype: &Type, space: &Space) {
        let mut text = Text::new(self.text.escape);
        text.put("DATATYPE  ");
        match constant(datatype) {
            Some(constant) => text.put(&constant),
            None => Describer { text: &mut text, c_names: false, file: 0 }.describe(datatype, 15),
        }
        self.line(lines, 1, &text);
        let bound = |&extent: &u64| match extent {
            Space::UNLIMITED => "H5S_UNLIMITED".into(),
            _ => extent.to_string(),
        };
        let (shape, maximum) =
            (join(&space.shape, ", "), join(space.maximum.iter().map(bound), ", "));
        let extents = match &space.shape[..] {
            [] if space.null => "DATASPACE  NULL".into(),
            [] => "DATASPACE  SCALAR".into(),
            _ => format!("DATASPACE  SIMPLE {{ ( {shape} ) / ( {maximum} ) }}"),
        };
        self.line(lines, 1, extents.as_bytes());
        self.line(lines, 0, b"}");
    }

    fn line(&mut self, lines: &Lines, levels: usize, content: &[u8]) {
        lines.below(levels).value(&mut self.text, content);
    }
}

fn region(selected: &Selected) -> String {
    let index = |index: &Shape| format!("({})", join(index, ","));
    let (kind, parts): (_, Vec<_>) = match selected {
        Selected::Blocks(blocks) => {
            let block = |(number, [first, last]): (usize, &[Shape; 2])| {
                format!("Blk{number}: {}-{}", index(first), index(last))
            };
            ("BLOCK", blocks.iter().enumerate().map(block).collect())
        }
        Selected::Points(points) => {
            let point = |(number, point)| format!("Pt{number}: {}", index(point));
            ("POINT", points.iter().enumerate().map(point).collect())
        }
        Selected::Trivial => return String::new(),
    };
    format!("REGION_TYPE {kind}  {}", parts.join(&format!(",{} ", char::from(BREAK))))
}
