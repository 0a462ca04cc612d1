//! Unfinished and damaged datasets.

use bp::Part;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{Memory, sample};

const BP5: &str = "2.12-bp5-4writers-2subfiles-mixed";
const BP4: &str = "2.12-bp4-4writers-2subfiles-mixed";
const BP3: &str = "2.11-bp3-4writers-2subfiles-mixed";

fn changed(name: &str, part: Part, change: impl FnOnce(&mut Vec<u8>)) -> Memory {
    let mut files = sample(name);
    change(files.0.get_mut(&part).unwrap());
    files
}

fn patched(name: &str, part: Part, at: usize, bytes: &[u8]) -> Memory {
    changed(name, part, |file| file[at..][..bytes.len()].copy_from_slice(bytes))
}

fn message(files: &Memory) -> String {
    files.walk().unwrap_err().to_string()
}

#[test]
fn the_complete_steps_of_an_unfinished_writer_are_whole() {
    for (name, steps) in [
        ("2.12-bp5-2writers-killed", 2),
        ("2.12-bp5-2writers-torn-index", 1),
        ("2.12-bp4-2writers-torn-index", 1),
    ] {
        let dataset = sample(name).open().unwrap();
        assert_eq!((dataset.steps(), dataset.header().unfinished), (steps, true), "{name}");
        sample(name).walk().unwrap();
    }
}

#[test]
fn a_running_step_whose_metadata_lags_is_left_out() {
    let files = changed("2.12-bp5-2writers-killed", Part::Metadata, |file| _ = file.pop());
    assert_eq!(files.open().unwrap().steps(), 1);
}

#[test]
fn zeros_after_a_crash_end_the_index() {
    for name in [BP5, BP4] {
        let dataset = changed(name, Part::Index, |file| file.extend([0; 500])).open().unwrap();
        assert_eq!((dataset.steps(), dataset.header().unfinished), (4, true));
    }
}

#[test]
fn a_closed_dataset_that_is_cut_short_keeps_its_early_steps() {
    for name in [BP5, BP4] {
        let files = changed(name, Part::Metadata, |file| file.truncate(file.len() - 2000));
        assert!(message(&files).starts_with("md.0: cut short"));
        assert_eq!(files.open().unwrap().variables(1).unwrap().len(), 11);
    }
}

#[test]
fn each_fault_names_its_file_and_cause() {
    let huge = u64::MAX.to_le_bytes();
    for (files, expected) in [
        (sample("2.12-bp5-2writers-killed-in-first-step"), "md.idx: empty"),
        (patched(BP5, Part::Index, 36, &[1]), "md.idx: the byte order of a big-endian writer"),
        (patched(BP5, Part::Index, 37, &[6]), "md.idx: this version of BP is not supported"),
        (patched(BP5, Part::Index, 73, &huge), "md.idx: damaged: the number of writers is absurd"),
        (patched(BP4, Part::Index, 64, &huge), "md.idx: damaged: the number of a step is absurd"),
        (patched(BP5, Part::Metadata, 8, &huge), "md.0: damaged: a record is longer than its step"),
        (changed(BP5, Part::Formats, Vec::clear), "mmd.0: damaged: it lacks the layout"),
        (
            changed(BP3, Part::Main, |file| _ = file.pop()),
            "the metadata file: damaged: it does not end",
        ),
    ] {
        let message = message(&files);
        assert!(message.starts_with(expected), "{message}");
    }
}

fn any_sample() -> impl Strategy<Value = &'static str> {
    select(&[BP5, BP4, BP3, "2.8-bp5-append-by-2.12", "2.7-bp4-2writers-bzip2-zfp-png"][..])
}

/// Numbers that overflow when they are added, multiplied or narrowed.
fn awkward_number() -> impl Strategy<Value = u64> {
    prop_oneof![0..70u64, (0..64).prop_map(|bit| 1u64 << bit), u64::MAX - 40.., any::<u64>()]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_wrong_number_causes_a_panic(
        name in any_sample(),
        faults in prop::collection::vec((any::<Index>(), any::<Index>(), awkward_number()), 1..12),
    ) {
        let mut files = sample(name);
        let parts: Vec<Part> = files.0.keys().copied().collect();
        for (part, at, number) in faults {
            let file = files.0.get_mut(part.get(&parts)).unwrap();
            let at = at.index(file.len() / 8) * 8;
            file[at..at + 8].copy_from_slice(&number.to_le_bytes());
        }
        // The walk holds the assertions; a fault may or may not be noticed.
        let _ = files.walk();
    }

    #[test]
    fn an_index_cut_anywhere_gives_whole_steps(name in select(&[BP5, BP4][..]), len in any::<Index>()) {
        let files = changed(name, Part::Index, |file| file.truncate(64 + len.index(file.len() - 64)));
        prop_assert!(files.open().unwrap().steps() < 4);
        prop_assert!(files.walk().is_ok());
    }
}
