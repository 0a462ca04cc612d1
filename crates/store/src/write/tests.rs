//! What is written, as libhdf5 reads it back.

use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::format::Source;
use crate::region::tests::seeded;
use crate::{
    Attributes, Dataset, Dtype, GAP_F64, Layout, Piece, Progress, Region, Selection, Span,
};

/// An array whose cells hold their own positions, with only the first `rows` written.
fn ramp(shape: &[u64], rows: u64) -> Dataset {
    let region = Region::whole(shape).with_range(0, 0..rows);
    let bytes = (0..region.cells()).flat_map(|cell| (cell as f64).to_ne_bytes()).collect();
    let pieces = vec![Piece::new(region, Source::Memory(Arc::new(bytes), 0))];
    Dataset::new(Dtype::Float64, shape.into(), Layout { pieces, ..Layout::default() }).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..seeded() })]

    #[test]
    fn an_excerpt_reads_back_cell_for_cell(
        shape in [2..120u64, 1..90u64, 1..90u64],
        missing in prop_oneof![Just(0), 0..100u64],
        step in 1..3u64,
        compress: bool,
    ) {
        let rows = shape[0].saturating_sub(missing).max(1);
        let mut selection = Selection::all(&shape);
        selection.spans[2] = Span { count: shape[2].div_ceil(step), step, ..selection.spans[2] };
        let excerpt = Excerpt::new(ramp(&shape, rows), &selection).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let writer = Writer::new(file.as_file(), file.path()).unwrap();
        let array = writer.array("a/b", excerpt.plan(Dtype::Float64, compress), &Attributes::default());
        excerpt.copy_to(&array.unwrap(), &Progress::default()).unwrap();
        writer.close().unwrap();

        let read: Vec<f64> = hdf5::File::open(file.path())?.dataset("a/b")?.read_raw()?;
        let all = Region::whole(&selection.counts());
        prop_assert_eq!(read.len() as u64, all.cells());
        for (position, value) in (0..).zip(read) {
            let [z, y, x] = selection.stored_index(&all.index_at(position))[..] else { unreachable!() };
            let expected = if z < rows { ((z * shape[1] + y) * shape[2] + x) as f64 } else { GAP_F64 };
            prop_assert_eq!(value.to_bits(), expected.to_bits());
        }
    }
}
