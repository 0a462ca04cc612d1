use std::io::Write;

use proptest::prelude::*;

use super::*;
use crate::codec::filters::{Filter, Pipeline};
use crate::region::tests::{indices, region, seeded};
use crate::{DataFile, Extent, Slice};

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
            let block = dataset.read(&selection.narrow(&window), &Progress::default()).unwrap();
            let written = |at: usize| block.written().is_none_or(|written| written[at]);
            found.extend(block.cells().typed::<u32>().iter().enumerate().map(|(at, &cell)| written(at).then_some(cell)));
        }
        prop_assert_eq!(dataset.cost(&selection).unwrap().written, expected.iter().flatten().count() as u64);
        prop_assert_eq!(found, expected);
    }
}
