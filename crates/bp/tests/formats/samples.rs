//! Whole datasets.

use std::collections::BTreeMap;

use bp::{Dataset, Encoding, Kind, Number, Part, Payload, Type, Values, Variable, ZfpMode};

use crate::{Memory, sample};

const MIXED: [&str; 3] = [
    "2.12-bp5-4writers-2subfiles-mixed",
    "2.12-bp4-4writers-2subfiles-mixed",
    "2.11-bp3-4writers-2subfiles-mixed",
];

fn variable(dataset: &Dataset, step: usize, name: &str) -> Option<Variable> {
    dataset.variables(step).unwrap().into_iter().find(|found| found.name == name.as_bytes())
}

fn real(number: Number) -> f64 {
    match number {
        Number::Signed(value) => value as f64,
        Number::Unsigned(value) => value as f64,
        Number::Float(value) | Number::Complex(value, _) => value,
    }
}

fn numbers(element: Type, bytes: &[u8]) -> Vec<f64> {
    bytes.chunks(element.size()).map(|bytes| real(element.number(bytes).unwrap())).collect()
}

/// The start and the values of each block.
fn blocks(files: &Memory, step: usize, name: &str) -> Vec<(Vec<u64>, Vec<f64>)> {
    let variable = variable(&files.open().unwrap(), step, name).unwrap();
    let mut found = Vec::new();
    let visited = variable.blocks(|block| {
        let bytes = match block.payload {
            Payload::Inline(bytes) => bytes,
            Payload::Stored { part, offset, len, .. } => files.bytes(part, offset, len),
            Payload::Absent => panic!("{name} has no payload"),
        };
        found.push((block.start.to_vec(), numbers(variable.element, bytes)));
    });
    visited.unwrap();
    found
}

fn ramp(first: f64, len: u32) -> Vec<f64> {
    (0..len).map(|index| first + f64::from(index)).collect()
}

/// The attributes that hold in a step, as text.
fn attributes(dataset: &Dataset, step: usize) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for step in 0..=step {
        let visited = dataset.attributes(step, |attribute| {
            let text = match attribute.values {
                Values::Numbers(element, bytes) => format!("{:?}", numbers(element, bytes)),
                Values::Strings(strings) => strings.join(&b'|').escape_ascii().to_string(),
            };
            found.insert(attribute.name.escape_ascii().to_string(), text);
        });
        visited.unwrap();
    }
    found
}

#[test]
fn blocks_lie_where_each_rank_wrote_them() {
    let others = [
        ("2.12-bp5-append-2then3writers", 5, 3),
        ("2.8-bp5-append-by-2.12", 3, 2),
        ("2.8-bp5-append-by-2.12", 4, 2),
        ("2.12-bp4-2writers-subblockstats", 2, 2),
    ];
    for (name, step, ranks) in MIXED.map(|name| (name, 3, 4)).into_iter().chain(others) {
        let expected = (0..ranks).flat_map(|rank| {
            let first = (100 * step as u64 + 10 * rank) as f64;
            [(vec![2 * rank, 0], ramp(first, 6)), (vec![2 * rank, 3], ramp(-first, 6))]
        });
        assert_eq!(blocks(&sample(name), step, "g2d"), expected.collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn every_format_has_the_same_kinds_shapes_and_ranges() {
    for name in MIXED {
        let dataset = sample(name).open().unwrap();
        let described = |step, name| {
            let found = variable(&dataset, step, name)?;
            Some((
                found.kind,
                found.shape.to_vec(),
                found.range.map(|(min, max)| (real(min), real(max))),
            ))
        };
        assert_eq!(dataset.steps(), 4);
        assert_eq!(described(2, "grow_1_2"), Some((Kind::GlobalArray, vec![12], Some((2.0, 7.0)))));
        assert_eq!(described(1, "local"), Some((Kind::LocalArray, vec![], Some((7.0, 17.0)))));
        assert_eq!(described(1, "lval"), Some((Kind::LocalValue, vec![4], Some((10.0, 13.0)))));
        assert_eq!(described(0, "gval"), Some((Kind::GlobalValue, vec![], Some((0.0, 3.0)))));
        // The range leaves out the empty block of rank 1.
        assert_eq!(described(0, "zeroblock"), Some((Kind::GlobalArray, vec![8], Some((5.0, 9.0)))));
        assert_eq!(described(2, "odd steps"), None);
    }
}

#[test]
fn joined_blocks_are_laid_end_to_end() {
    for name in &MIXED[..2] {
        let files = sample(name);
        assert_eq!(variable(&files.open().unwrap(), 1, "joined").unwrap().shape[..], [14, 2]);
        let starts: Vec<_> = blocks(&files, 1, "joined").into_iter().map(|block| block.0).collect();
        assert_eq!(starts, [[0, 0], [2, 0], [5, 0], [9, 0]]);
    }
}

#[test]
fn column_major_axes_are_reversed() {
    for name in ["2.12-bp5-2writers-colmajor", "2.12-bp4-2writers-colmajor"] {
        let files = sample(name);
        assert_eq!(variable(&files.open().unwrap(), 0, "g2d").unwrap().shape[..], [6, 4]);
        assert_eq!(blocks(&files, 0, "g2d")[3], (vec![3, 2], ramp(-10.0, 6)));
    }
}

#[test]
fn flushes_inside_a_step_lose_no_block() {
    for name in ["2.12-bp5-3writers-flush", "2.12-bp4-3writers-flush"] {
        let mut found = blocks(&sample(name), 3, "x");
        found.sort_by_key(|block| block.0[0]);
        let written = (0..9).filter(|&n| n != 4);
        let expected = written.map(|n| (vec![3 * n], ramp((300 + n / 3 * 10 + n % 3) as f64, 3)));
        assert_eq!(found, expected.collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn empty_steps_are_counted() {
    for name in ["2.12-bp5-2writers-emptysteps", "2.12-bp4-2writers-emptysteps"] {
        let dataset = sample(name).open().unwrap();
        let counts = (0..dataset.steps()).map(|step| dataset.variables(step).unwrap().len());
        assert_eq!(counts.collect::<Vec<_>>(), [0, 4, 0, 4]);
        let empty = variable(&dataset, 1, "shape0x3").unwrap();
        assert_eq!((empty.kind, empty.shape.to_vec()), (Kind::GlobalArray, vec![0, 3]));
    }
}

#[test]
fn every_type_reads_as_array_value_and_attribute() {
    for name in ["2.12-bp5-2writers-types", "2.12-bp4-2writers-types"] {
        let files = sample(name);
        let attributes = attributes(&files.open().unwrap(), 1);
        for element in "i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 f128 c64 c128 char".split(' ') {
            assert_eq!(blocks(&files, 1, &format!("a/{element}"))[1].1, ramp(14.0, 3));
            assert_eq!(blocks(&files, 1, &format!("v/{element}"))[0].1, [8.0]);
            assert_eq!(attributes[&format!("aa/{element}")], "[65.0, 66.0, 67.0]");
        }
        assert_eq!(attributes["aa/str"], "x||zz");
    }
}

#[test]
fn attributes_change_from_step_to_step() {
    for name in [MIXED[0], MIXED[1], "2.12-bp5-2writers-oldattrs-mixed", "2.8-bp5-append-by-2.12"] {
        let dataset = sample(name).open().unwrap();
        let (early, late) = (attributes(&dataset, 1), attributes(&dataset, 3));
        assert_eq!((&*early["mod"], early.get("late")), ("[1.5]", None), "{name}");
        assert_eq!([&late["mod"], &late["late"], &late["title"]], ["[4.5]", "[2.0]", "first"]);
    }
}

#[test]
fn no_range_is_made_up() {
    let range = |name, of| variable(&sample(name).open().unwrap(), 0, of).unwrap().range;
    assert_eq!(range("2.12-bp5-2writers-nostats", "g2d"), None);
    assert_eq!(range("2.12-bp4-2writers-types", "nan"), None);
    assert_eq!(range("2.12-bp5-2writers-types", "a/c64"), None);
}

#[test]
fn a_struct_does_not_hide_its_neighbours() {
    let files = sample("2.12-bp5-2writers-struct");
    assert_eq!(variable(&files.open().unwrap(), 0, "my_struct").unwrap().element, Type::Struct(24));
    assert_eq!(blocks(&files, 0, "after")[1], (vec![1], vec![1.0]));
}

/// The first block of a variable: its operator, count and payload.
fn compressed<'a>(files: &'a Memory, name: &str) -> (bp::Operator, Vec<u64>, &'a [u8]) {
    let mut found = Vec::new();
    let visited = variable(&files.open().unwrap(), 0, name).unwrap().blocks(|block| {
        if let Payload::Stored { part, offset, len, operator } = block.payload {
            found.push((operator.unwrap(), block.count.to_vec(), files.bytes(part, offset, len)));
        }
    });
    visited.unwrap();
    found.swap_remove(0)
}

#[test]
fn operators_are_told_with_and_without_a_tag() {
    for name in ["2.12-bp5-2writers-bzip2-zfp-png", "2.7-bp4-2writers-bzip2-zfp-png"] {
        let files = sample(name);
        let encoding = |name| {
            let (operator, _, payload) = compressed(&files, name);
            (operator.encoding(payload).unwrap(), payload)
        };
        assert!(
            matches!(encoding("bzip2"), (Encoding::Bzip2 { offset }, payload) if payload[offset..].starts_with(b"BZh"))
        );
        assert!(
            matches!(encoding("zfp_rate").0, Encoding::Zfp { zfp, .. } if zfp.mode == ZfpMode::Rate(8.0))
        );
        assert!(matches!(
            encoding("zfp_prec").0,
            Encoding::Zfp { zfp, .. } if zfp.mode == ZfpMode::Precision(20)
        ));
        assert_eq!(encoding("png").0, Encoding::Foreign { name: "png" });
    }
}

#[test]
fn an_isolated_block_is_a_dataset_of_its_own() {
    let files = sample("2.12-bp5-2writers-bzip2-zfp-png");
    let (operator, count, payload) = compressed(&files, "png");
    let alone = Memory([(Part::Main, operator.isolate(Type::U8, &count, payload).unwrap())].into());
    let (found, found_count, found_payload) = compressed(&alone, bp::ISOLATED_NAME);
    assert_eq!((found.name(), found_count, found_payload), (Some("png"), count, payload));
}
