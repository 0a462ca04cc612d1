//! The reader on files from the real library. `tests/fixtures/bp/README.md` has the true values.

#![cfg(test)]

mod damage;
mod memory;
mod samples;

use std::path::Path;

use bp::Part;
use memory::Memory;

/// The fixture `adios<name>.bp`.
fn sample(name: &str) -> Memory {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/bp");
    let path = fixtures.join(format!("adios{name}.bp"));
    assert!(path.try_exists().unwrap(), "no fixture {name}");
    let data = (0..4).flat_map(|number| [Part::Data(number), Part::Subfile(number)]);
    let parts = [Part::Index, Part::Formats, Part::Metadata, Part::Main].into_iter().chain(data);
    Memory(parts.filter_map(|part| Some((part, std::fs::read(part.path(&path)).ok()?))).collect())
}
