//! Which steps set which attributes.
//!
//! BP stores an attribute only when it changes. Keeping just the step numbers takes four bytes a
//! change, and the attributes that hold in any step come from the few steps that set them last.

use foldhash::HashMap;

#[derive(Default)]
pub(super) struct History {
    /// For each name, ascending.
    changes: HashMap<Box<[u8]>, Changes>,
}

struct Changes {
    steps: Vec<u32>,
    of_iteration: bool,
}

impl History {
    /// Steps are noted in order.
    pub(super) fn note(&mut self, name: &[u8], step: usize, of_iteration: impl FnOnce() -> bool) {
        let step = step as u32;
        match self.changes.get_mut(name) {
            Some(Changes { steps, .. }) if steps.last() == Some(&step) => {}
            Some(Changes { steps, .. }) => steps.push(step),
            None => {
                _ = self.changes.insert(
                    name.into(),
                    Changes { steps: vec![step], of_iteration: of_iteration() },
                )
            }
        }
    }

    /// The steps whose attributes, applied in order, give those that hold in `step`.
    pub(super) fn steps_behind(&self, step: usize) -> Vec<usize> {
        distinct(self.changes.values().filter_map(|Changes { steps, .. }| {
            // What changes at all mostly does so in every step, and needs no search.
            let regular = steps.get(step).filter(|&&own| own as usize == step);
            regular.or_else(|| steps[..steps.partition_point(|&own| own as usize <= step)].last())
        }))
    }

    /// The same for the last step, and for what belongs to no iteration.
    pub(super) fn steps_behind_root(&self) -> Vec<usize> {
        distinct(
            self.changes
                .values()
                .filter(|changes| !changes.of_iteration)
                .filter_map(|changes| changes.steps.last()),
        )
    }
}

fn distinct<'a>(steps: impl Iterator<Item = &'a u32>) -> Vec<usize> {
    let mut steps: Vec<usize> = steps.map(|&step| step as usize).collect();
    steps.sort_unstable();
    steps.dedup();
    steps
}
