//! The JSON and TOML files of openPMD-api.
//!
//! Both spell the same tree: an object for each group, with `attributes`, and in an array's
//! object a `datatype` and nested lists as `data`. Opening a file only counts those lists; their
//! numbers are parsed when the first is wanted.

mod document;
mod tree;

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeSeed;

use self::document::{Document, Reader};
use super::{Format, Groups, Store};
use crate::{Array, Cause, DataFile, Layout, Node, Result, Selection, Walk, limits};

/// A JSON or TOML file.
pub(crate) struct Json {
    file: Arc<DataFile>,
    format: Format,
    root: Node,
    /// By [`Array::key`].
    layouts: OnceLock<Result<Vec<Result<Layout, Cause>>>>,
}

impl Json {
    pub(crate) fn open(file: Arc<DataFile>, format: Format) -> Result<Self> {
        let (root, _) = tree::build(parse(&file, format, false)?);
        if root.attributes.get("openPMD").is_none() {
            return Err(file.blame(Cause::Foreign));
        }
        Ok(Self {
            file,
            format,
            root,
            layouts: OnceLock::new(),
        })
    }
}

fn parse(file: &DataFile, format: Format, numbers: bool) -> Result<Document> {
    let (length, limit) = (
        file.length()?,
        if format == Format::Json {
            limits::JSON_BYTES
        } else {
            limits::TOML_BYTES
        },
    );
    limits::check(&format!("the size of a {format} file"), length, limit)
        .map_err(|cause| file.blame(cause))?;
    let bytes = file.read(0, length)?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    if !text.contains("openPMD")
        && !text.contains("\"datatype\"")
        && !text.contains("platform_byte_widths")
    {
        return Err(file.blame(Cause::Foreign));
    }
    let reader = Reader::new(numbers);
    let document = if format == Format::Json {
        let mut parser = serde_json::Deserializer::from_str(text);
        match reader.deserialize(&mut parser) {
            // A second value follows: lines of JSON, such as opmd's own output.
            Ok(_) if parser.end().is_err() => Err(Cause::Foreign),
            Ok(document) => Ok(document),
            Err(error) if error.is_eof() => Err(Cause::Short {
                found: length,
                needed: length + 1,
            }),
            Err(error) => Err(Cause::Damaged(format!("not valid JSON: {error}"))),
        }
    } else {
        toml::Deserializer::parse(text)
            .and_then(|parser| reader.deserialize(parser))
            .map_err(|error| {
                let before = text
                    .as_bytes()
                    .iter()
                    .take(error.span().map_or(0, |span| span.start));
                let line = before.filter(|&&byte| byte == b'\n').count() + 1;
                Cause::Damaged(format!(
                    "not valid TOML: {} at line {line}",
                    error.message()
                ))
            })
    };
    document.map_err(|cause| file.blame(cause))
}

impl Groups for Json {
    fn walk(&self, walk: &Walk) -> Result<Option<Node>> {
        Ok(self
            .root
            .find(&walk.path)
            .and_then(|node| node.excerpt(walk.depth)))
    }
}

impl Store for Json {
    fn layout(self: Arc<Self>, _: &str, array: &Array) -> Result<Layout> {
        let layouts = self
            .layouts
            .get_or_init(|| Ok(tree::build(parse(&self.file, self.format, true)?).1));
        let layout = layouts
            .as_ref()
            .map_err(Clone::clone)?
            .get(array.key as usize)
            .cloned();
        layout
            .unwrap_or(Err(Cause::Replaced))
            .map_err(|cause| self.file.blame(cause))
    }

    fn texts(&self, path: &str, _: &Array, _: &Selection) -> Result<Vec<String>> {
        Err(self.file.blame(Cause::Unsupported(format!(
            "{path} has a datatype that is not numeric"
        ))))
    }
}
