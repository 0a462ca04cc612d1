use std::io::Write;

use proptest::prelude::*;

use super::*;
use crate::codec::filters::{Filter, Pipeline};
use crate::region::tests::{indices, region, seeded};
use crate::{DataFile, Extent, Picture, Sitting, Slice};

const SHAPE: [u64; 3] = [8, 9, 7];

fn value(piece: usize, index: &[u64]) -> u32 {
    index.iter().fold(piece as u32 + 1, |value, &index| value * 100 + index as u32)
}

/// Overlapping pieces in one file, raw and compressed in turn.
fn dataset(regions: &[Region], file: &mut tempfile::NamedTempFile) -> Dataset {
    let (data, mut offset) = (DataFile::new(file.path()), 0);
    let zstd = Arc::new(Pipeline(vec![Filter {
        id: 32015,
        label: String::new(),
        parameters: Vec::new(),
    }]));
    let mut layout = Layout::default();
    for (number, region) in regions.iter().enumerate() {
        let raw: Vec<u8> =
            indices(region).iter().flat_map(|index| value(number, index).to_ne_bytes()).collect();
        let stored = if number % 2 == 0 { raw } else { zstd::bulk::compress(&raw, 1).unwrap() };
        file.write_all(&stored).unwrap();
        let extent = Extent { file: data.clone(), offset, length: stored.len() as u64 };
        offset += extent.length;
        let source = if number % 2 == 0 {
            Source::Raw(extent)
        } else {
            Source::Encoded(extent, zstd.clone())
        };
        layout.pieces.push(Piece::new(region.clone(), source));
    }
    Dataset::new(Dtype::UInt32, SHAPE.into_iter().collect(), layout).unwrap()
}

fn slice() -> impl Strategy<Value = Slice> {
    let subscript = "[0-6]|-[1-7]|(-?[0-9])?:(-?[0-9])?(:-?[1-3])?|:|::-1";
    prop::collection::vec(subscript, 3).prop_map(|subscripts| subscripts.join(",").parse().unwrap())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn windows_give_the_last_written_value_of_each_cell(regions in prop::collection::vec(region(), 0..30), slice in slice(), window in 1..200u64) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (dataset, selection) = (dataset(&regions, &mut file), slice.resolve(&SHAPE).unwrap());
        let expected: Vec<_> = indices(&Region::whole(&selection.counts())).iter().map(|position| {
            let index = selection.stored_index(position);
            let holds = |region: &Region| (0..3).all(|axis| region.range(axis).contains(&index[axis]));
            regions.iter().rposition(holds).map(|piece| value(piece, &index))
        }).collect();

        let mut found = Vec::new();
        for window in windows(&[&dataset], &selection, window) {
            let block = dataset.read(&selection.narrow(&window), &Watch::default()).unwrap();
            let written = |at: usize| block.written().is_none_or(|written| written[at]);
            found.extend(block.cells().typed::<u32>().iter().enumerate().map(|(at, &cell)| written(at).then_some(cell)));
        }
        prop_assert_eq!(dataset.cost(&selection).unwrap().written, expected.iter().flatten().count() as u64);
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_picture_keeps_the_extremes_of_each_bin(regions in prop::collection::vec(region(), 0..30), slice in slice(), size in [1..9usize, 1..9usize]) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (dataset, selection) = (dataset(&regions, &mut file), slice.resolve(&SHAPE).unwrap().ascending());
        let &[rows, columns] = &selection.shape()[..] else { return Ok(()) };
        let watch = &Watch::default();
        let sitting = Sitting { selection: &selection, size, budget: u64::MAX, watch, preview: &|_| {} };
        let direct = Picture::of(&dataset, Part::Real, 1.0, sitting).unwrap();
        let computed = Picture::of_magnitude(&[(&dataset, -1.0)], sitting).unwrap();

        let (block, mut values) = (dataset.read(&selection, watch).unwrap(), Vec::new());
        block.widen(Part::Real, 1.0, &mut values);
        let mut expected = std::collections::HashMap::new();
        for (at, &value) in (0..).zip(&values).filter(|(_, value)| !value.is_nan()) {
            let bin = |cell: u64, cells: u64, side: usize| (2 * cell + 1) as usize * direct.size()[side] / (2 * cells as usize);
            let span = expected.entry((bin(at / columns, rows, 0), bin(at % columns, columns, 1))).or_insert((value, value));
            *span = (span.0.min(value), span.1.max(value));
        }
        for picture in [direct, computed] {
            prop_assert_eq!((picture.share(), picture.unwritten), (1.0, block.unwritten()));
            let [rows, columns] = picture.size();
            for place in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                prop_assert_eq!(picture.bin(place.0, place.1).map(|bin| (bin.min, bin.max)), expected.get(&place).copied());
            }
        }
    }
}

#[test]
fn a_budget_gives_a_picture_of_scattered_pieces() {
    let slabs: Vec<_> = (0..8).map(|at| Region::whole(&SHAPE).with_range(0, at..at + 1)).collect();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let (dataset, selection) =
        (dataset(&slabs, &mut file), "..., 0".parse::<Slice>().unwrap().resolve(&SHAPE).unwrap());
    let budget = dataset.cost(&selection).unwrap().bytes / 4;
    let sitting = Sitting {
        selection: &selection,
        size: [2, 1],
        budget,
        watch: &Watch::default(),
        preview: &|_| {},
    };
    let picture = Picture::of(&dataset, Part::Real, 1.0, sitting).unwrap();
    assert_eq!(picture.share(), 0.25);
    assert!(picture.bin(0, 0).is_some() && picture.bin(1, 0).is_some());
}
