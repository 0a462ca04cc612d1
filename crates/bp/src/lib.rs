//! Reads the metadata of the ADIOS2 formats BP3, BP4 and BP5.
//!
//! A [`Dataset`] is a sequence of steps. Each step has [`Variable`]s, each variable has
//! [`Block`]s, and a block says where its bytes lie and which [`Operator`] encoded them. Reading
//! and decoding those bytes is left to the caller, and so is the file system: everything comes
//! through a [`Source`].
//!
//! Opening reads the index alone. A step is decoded when it is asked for, through a bounded cache,
//! and no content of a file causes a panic or an allocation out of proportion to that file.
//!
//! ```
//! use bp::{Container, Dataset, Part, Source};
//! use std::{fs::File, io, os::unix::fs::FileExt, path::PathBuf, sync::Arc};
//!
//! struct Disk(PathBuf);
//!
//! impl Source for Disk {
//!     fn size(&self, part: Part) -> io::Result<u64> {
//!         Ok(part.path(&self.0).metadata()?.len())
//!     }
//!
//!     fn read(&self, part: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
//!         File::open(part.path(&self.0))?.read_exact_at(buffer, offset)
//!     }
//! }
//!
//! let path = "../../tests/fixtures/bp/adios2.12-bp5-4writers-2subfiles-mixed.bp";
//! let dataset = Dataset::open(Arc::new(Disk(path.into())), Container::Folder)?;
//! let variables = dataset.variables(dataset.steps() - 1)?;
//! let grid = variables.iter().find(|variable| variable.name == b"g2d").unwrap();
//! assert_eq!(grid.shape[..], [8, 6]);
//! grid.blocks(|block| println!("rank {} wrote {:?}", block.writer, block.count))?;
//! # Ok::<(), bp::Error>(())
//! ```

#![forbid(unsafe_code)]

mod attribute;
mod block;
mod bp4;
mod bp5;
mod cursor;
mod dataset;
mod element;
mod error;
mod header;
mod isolate;
pub mod long_double;
mod operator;
mod reader;
mod shape;
mod source;
mod summary;
mod variable;
mod window;
mod zfp;

pub use attribute::{Attribute, Values};
pub use block::{Block, MAX_RANK, Payload};
pub use bp5::Section;
pub use dataset::{Container, Dataset};
pub use element::{Number, Type};
pub use error::{Cause, Damage, Error, Result};
pub use header::{FOOTER_LEN, Format, Header, Version, is_bp3_footer};
pub use isolate::ISOLATED_NAME;
pub use long_double::from_x87;
pub use operator::{Encoding, Operator};
pub use shape::{Kind, Shape};
pub use source::{Part, Source};
pub use variable::Variable;
pub use zfp::{Zfp, ZfpMode};
