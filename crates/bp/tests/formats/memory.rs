//! Datasets in memory, and a walk over all that the crate can say about one.
//!
//! The fuzz target uses this file too.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use bp::{Container, Dataset, Part, Payload, Source};

#[derive(Clone, Default)]
pub struct Memory(pub BTreeMap<Part, Vec<u8>>);

impl Memory {
    pub fn open(&self) -> bp::Result<Dataset> {
        let is_bp3 = self.0.contains_key(&Part::Main);
        let container = if is_bp3 { Container::File } else { Container::Folder };
        Dataset::open(Arc::new(self.clone()), container)
    }

    /// As much of a range as there is.
    pub fn bytes(&self, part: Part, offset: u64, len: u64) -> &[u8] {
        let rest = self.0.get(&part).and_then(|file| file.get(offset as usize..));
        rest.map_or(&[], |rest| &rest[..rest.len().min(len as usize)])
    }

    /// Reads everything, carrying on after a fault as a caller would. Returns the first one.
    pub fn walk(&self) -> bp::Result<()> {
        let dataset = self.open()?;
        let mut outcome = Ok(());
        // A wrong step number can add a million empty steps, which teach nothing.
        for step in (0..dataset.steps().min(64)).chain(dataset.steps().checked_sub(1)) {
            let (attributes, variables) =
                (dataset.attributes(step, |_| {}), self.visit(&dataset, step));
            outcome = outcome.and(attributes).and(variables);
        }
        outcome
    }

    fn visit(&self, dataset: &Dataset, step: usize) -> bp::Result<()> {
        let mut outcome = Ok(());
        for variable in dataset.variables(step)? {
            let mut blocks = 0;
            let visited = variable.blocks(|block| {
                blocks += 1;
                if let Payload::Stored { part, offset, len, operator: Some(operator) } =
                    block.payload
                {
                    let _ = operator.encoding(self.bytes(part, offset, len));
                }
            });
            assert_eq!(visited.is_err(), variable.damaged);
            assert!(variable.damaged || blocks == variable.block_count);
            outcome = outcome.and(visited);
        }
        outcome
    }
}

impl Source for Memory {
    fn size(&self, part: Part) -> io::Result<u64> {
        Ok(self.0.get(&part).ok_or(io::ErrorKind::NotFound)?.len() as u64)
    }

    fn read(&self, part: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        buffer.copy_from_slice(self.bytes(part, offset, buffer.len() as u64));
        Ok(())
    }
}
