//! The JSON and TOML files of openPMD-api.
//!
//! Both spell the same tree: an object for each group, with `attributes`, and in an array's
//! object a `datatype` and nested lists as `data`. Opening a file only finds and counts those
//! lists; the numbers of each are parsed when they are wanted.

mod document;
mod lists;
mod scalar;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteVec;

use self::tree::Builder;
use super::{Format, Groups, Store};
use crate::{Array, Cause, DataFile, Layout, Node, Result, Selection, Walk, limits};

/// A JSON or TOML file.
pub struct Json {
    file: Arc<DataFile>,
    format: Format,
    text: String,
    root: Node,
    /// Where the lists of each array are in the text, by [`Array::key`]; a template has none.
    spans: Vec<Option<Range<usize>>>,
}

impl Json {
    /// Parses the whole file.
    pub fn open(file: Arc<DataFile>, format: Format) -> Result<Self> {
        let (length, limit) = (
            file.length()?,
            if format == Format::Json { limits::JSON_BYTES } else { limits::TOML_BYTES },
        );
        limits::check(&format!("the size of a {format} file"), length, limit)
            .map_err(|cause| file.blame(cause))?;
        let text = file.read(0, length)?.into_string_lossy();
        // Folders hold other JSON too; this tells a damaged series from none at all.
        if !["openPMD", "\"datatype\"", "platform_byte_widths"]
            .iter()
            .any(|word| text.contains(word))
        {
            return Err(file.blame(Cause::Foreign));
        }
        let document = if format == Format::Json {
            document::from_json(&text)
        } else {
            document::from_toml(&text)
        };
        let mut builder = Builder { text: &text, format, spans: Vec::new() };
        let root = builder.root(document.map_err(|cause| file.blame(cause))?);
        if root.attributes.get("openPMD").is_none() {
            return Err(file.blame(Cause::Foreign));
        }
        Ok(Self { spans: builder.spans, file, format, text, root })
    }
}

impl Groups for Json {
    fn walk(&self, walk: &Walk) -> Result<Option<Node>> {
        Ok(self.root.find(&walk.path).and_then(|node| node.excerpt(walk.depth)))
    }
}

impl Store for Json {
    fn layout(self: Arc<Self>, _: &str, array: &Array) -> Result<Layout> {
        let (Some(Some(span)), Some(shape)) = (self.spans.get(array.key as usize), &array.shape)
        else {
            return Ok(Layout::default());
        };
        lists::layout(&self.text[span.clone()], self.format, array.dtype, shape)
            .map_err(|cause| self.file.blame(cause))
    }

    fn texts(&self, path: &str, _: &Array, _: &Selection) -> Result<Vec<String>> {
        Err(self
            .file
            .blame(Cause::Unsupported(format!("{path} has a datatype that is not numeric"))))
    }
}
