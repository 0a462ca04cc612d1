use std::io::Write;
use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::codec::filters::{Filter, Pipeline};
use crate::format::Source;
use crate::region::tests::{indices, region, seeded};
use crate::{
    Budget, DataFile, Dtype, Error, Extent, Latency, Layout, Piece, Progress, Region, Result,
    Selection, Slice, Traffic, parallel,
};

const SHAPE: [u64; 3] = [8, 9, 7];

fn value(piece: usize, index: &[u64]) -> u32 {
    index
        .iter()
        .fold(piece as u32 + 1, |value, &index| value.wrapping_mul(100).wrapping_add(index as u32))
}

/// Pieces that lie side by side in one file, with the file that must outlive them.
struct Stored {
    dataset: Dataset,
    regions: Vec<Region>,
    _file: tempfile::NamedTempFile,
}

impl Stored {
    fn new(shape: &[u64], regions: Vec<Region>, is_compressed: impl Fn(usize) -> bool) -> Self {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (data, mut offset) = (DataFile::new(file.path()), 0);
        let zstd = Arc::new(Pipeline(vec![Filter {
            id: 32015,
            label: String::new(),
            parameters: Vec::new(),
        }]));
        let mut layout = Layout::default();
        for (number, region) in regions.iter().enumerate() {
            let raw: Vec<u8> = indices(region)
                .iter()
                .flat_map(|index| value(number, index).to_ne_bytes())
                .collect();
            let stored =
                if is_compressed(number) { zstd::bulk::compress(&raw, 1).unwrap() } else { raw };
            file.write_all(&stored).unwrap();
            let extent = Extent { file: data.clone(), offset, length: stored.len() as u64 };
            offset += extent.length;
            let source = if is_compressed(number) {
                Source::Encoded(extent, zstd.clone())
            } else {
                Source::Raw(extent)
            };
            layout.pieces.push(Piece::new(region.clone(), source));
        }
        Self {
            dataset: Dataset::new(Dtype::UInt32, shape.into(), layout).unwrap(),
            regions,
            _file: file,
        }
    }

    fn mixed(regions: Vec<Region>) -> Self {
        Self::new(&SHAPE, regions, |number| number % 2 == 1)
    }

    fn chunked(shape: &[u64], chunk: &[u64], is_compressed: bool) -> Self {
        Self::new(shape, chunks(shape, chunk), |_| is_compressed)
    }

    /// The value that was written last.
    fn expected(&self, index: &[u64]) -> Option<u32> {
        let holds = |region: &Region| {
            (0..index.len()).all(|axis| region.range(axis).contains(&index[axis]))
        };
        self.regions.iter().rposition(holds).map(|piece| value(piece, index))
    }

    fn read(&self, selection: &Selection) -> Result<Vec<Option<u32>>> {
        let slab = self.dataset.read(selection, &Progress::default())?;
        let is_written = |at: usize| slab.written().is_none_or(|written| written[at]);
        Ok(slab
            .cells()
            .typed::<u32>()
            .iter()
            .enumerate()
            .map(|(at, &cell)| is_written(at).then_some(cell))
            .collect())
    }
}

fn chunks(shape: &[u64], chunk: &[u64]) -> Vec<Region> {
    let tiles = Region::whole(shape).tiles_of(&Region::whole(chunk), 1);
    (0..tiles.count()).map(|at| Region { count: chunk.into(), ..tiles.get(at) }).collect()
}

fn slice() -> impl Strategy<Value = Slice> {
    let subscript = "[0-6]|-[1-7]|(-?[0-9])?:(-?[0-9])?(:-?[1-3])?|:|:|::-1";
    prop::collection::vec(subscript, 3).prop_map(|subscripts| subscripts.join(",").parse().unwrap())
}

fn layout() -> impl Strategy<Value = Vec<Region>> {
    prop_oneof![
        prop::collection::vec(region(), 0..30),
        [1..10u64, 1..10u64, 1..10u64].prop_map(|chunk| chunks(&SHAPE, &chunk))
    ]
}

fn order() -> impl Strategy<Value = Order> {
    prop::sample::select(vec![
        Order::Any,
        Order::Everywhere,
        Order::Rows,
        Order::Scattered { budget: u64::MAX },
    ])
}

fn budget(threads: usize, latency: Latency) -> Budget {
    Budget { threads, lanes: 4, latency: Some(latency), ..Budget::default() }
}

/// Each window of a job, with the cells that it read of each operand.
type Visited = Vec<(Region, Vec<Vec<Option<u32>>>)>;

fn job(
    arrays: &[&Stored],
    selection: &Selection,
    order: Order,
    whole: &[usize],
    cells: u64,
) -> Visited {
    let operands: Vec<_> = arrays.iter().map(|array| (&array.dataset, selection.clone())).collect();
    let windows = Windows::new(&selection.counts(), &operands, order, whole, cells).unwrap();
    let read = |(): &mut (), window: &Region| {
        let cells = arrays.iter().map(|array| array.read(&selection.narrow(window)));
        Ok((window.clone(), cells.collect::<Result<_>>()?))
    };
    let mut visited = Vec::new();
    let keep = |window| {
        visited.push(window);
        Ok::<_, Error>(())
    };
    windows.run(&Progress::default(), read, keep).unwrap();
    visited
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn windows_give_the_last_written_value_of_each_cell_once(layouts in [layout(), layout()], slice in slice(), order in order(), cells in 1..200u64) {
        let ([a, b], selection) = (layouts.map(Stored::mixed), slice.resolve(&SHAPE).unwrap());
        let visited = job(&[&a, &b], &selection, order, &[], cells);
        prop_assert!(visited.iter().all(|(window, _)| window.cells() <= cells));
        let mut found: Vec<_> = visited.iter().flat_map(|(window, cells)| {
            indices(window).into_iter().enumerate().map(|(at, position)| (position, [cells[0][at], cells[1][at]]))
        }).collect();
        let mut expected: Vec<_> = indices(&Region::whole(&selection.counts())).into_iter().map(|position| {
            let index = selection.stored_index(&position);
            (position, [a.expected(&index), b.expected(&index)])
        }).collect();
        let written = expected.iter().filter(|(_, cells)| cells[0].is_some()).count();
        prop_assert_eq!(a.dataset.cost(&selection).unwrap().written, written as u64);
        if order != Order::Rows {
            found.sort();
        }
        if !matches!(order, Order::Rows | Order::Everywhere) {
            for list in [&mut found, &mut expected] {
                list.retain(|(_, cells)| *cells != [None; 2]);
            }
        }
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_job_decodes_each_piece_once_and_is_the_same_on_any_machine(layouts in [layout(), layout()], slice in slice(), order in order(), whole in prop::option::of(0..3usize), cells in 1..200u64) {
        let ([a, b], selection) = (layouts.map(|regions| Stored::new(&SHAPE, regions, |_| true)), slice.resolve(&SHAPE).unwrap());
        let run = || job(&[&a, &b], &selection, order, whole.as_slice(), cells);
        let (here, there) = (budget(2, Latency::Low).measure(run), budget(1, Latency::High).measure(run));
        let once = a.dataset.cost(&selection).unwrap().bytes + b.dataset.cost(&selection).unwrap().bytes;
        prop_assert_eq!([here.1.decoded_bytes, there.1.decoded_bytes], [once; 2]);
        prop_assert!(here.0.iter().all(|(window, _)| whole.is_none_or(|axis| window.count[axis] == selection.counts()[axis])));
        prop_assert_eq!(here.0, there.0);
    }
}

fn traffic(latency: Latency, work: impl FnOnce()) -> Traffic {
    budget(1, latency).measure(work).1
}

#[test]
fn an_operand_with_another_count_is_read_whole_along_that_axis() {
    let modes = Stored::chunked(&[3, 8, 8], &[1, 8, 4], true);
    let (up, down) = (
        Selection::all(&[3, 8, 8]),
        ":, ::-1".parse::<Slice>().unwrap().resolve(&[3, 8, 8]).unwrap(),
    );
    let operands = [(&modes.dataset, up), (&modes.dataset, down)];
    let windows = Windows::new(&[1, 8, 8], &operands, Order::Any, &[], 4).unwrap();
    let read = |(): &mut (), window: &Region| {
        operands
            .iter()
            .try_for_each(|(_, all)| modes.read(&all.narrow(&window.with_range(0, 0..3))).map(drop))
    };
    let used =
        traffic(Latency::Low, || windows.run(&Progress::default(), read, Ok::<_, Error>).unwrap());
    assert_eq!(used.decoded_bytes, 3 * 8 * 8 * 4);
}

#[test]
fn crossed_pieces_beyond_the_memory_are_decoded_again_and_still_right() {
    let shape = [64, 64];
    let (rows, columns) =
        (Stored::chunked(&shape, &[1, 64], true), Stored::chunked(&shape, &[64, 2], true));
    let run = || job(&[&rows, &columns], &Selection::all(&shape), Order::Any, &[], 16);
    assert_eq!(Budget { memory: 1, ..budget(1, Latency::Low) }.measure(run).0, run());
}

#[test]
fn a_budget_gives_windows_from_all_over_and_decodes_only_their_pieces() {
    let array = Stored::chunked(&[1600], &[100], true);
    let run =
        || job(&[&array], &Selection::all(&[1600]), Order::Scattered { budget: 1600 }, &[], 10);
    let (visited, used) = budget(1, Latency::Low).measure(run);
    assert_eq!((visited.len(), used.decoded_bytes), (40, 1600));
    assert!(
        [0..800, 800..1600]
            .iter()
            .all(|half| visited.iter().any(|(window, _)| half.contains(&window.start[0])))
    );
}

#[test]
fn a_budget_holds_for_a_plane_whose_cells_lie_far_apart() {
    let (shape, file) = ([256, 256, 1 << 10], tempfile::NamedTempFile::new().unwrap());
    file.as_file().set_len(256 << 20).unwrap();
    let extent = Extent { file: DataFile::new(file.path()), offset: 0, length: 256 << 20 };
    let pieces = vec![Piece::new(Region::whole(&shape), Source::Raw(extent))];
    let dataset =
        Dataset::new(Dtype::UInt32, shape[..].into(), Layout { pieces, ..Layout::default() });
    let array = Stored { dataset: dataset.unwrap(), regions: Vec::new(), _file: file };
    let plane = "..., 7".parse::<Slice>().unwrap().resolve(&shape).unwrap();
    let used = traffic(Latency::High, || {
        drop(job(&[&array], &plane, Order::Scattered { budget: 16 << 20 }, &[], 1 << 18))
    });
    assert!((8 << 20..=24 << 20).contains(&used.read_bytes), "{used:?}");
}

#[test]
fn zooming_into_a_kept_piece_decodes_it_once() {
    let array = Stored::chunked(&[40, 40], &[40, 40], true);
    let zoom = || {
        for slice in ["5:9", ":, 3", "30:, ::-2"] {
            array.read(&slice.parse::<Slice>().unwrap().resolve(&[40, 40]).unwrap()).unwrap();
        }
    };
    assert_eq!(traffic(Latency::Low, zoom).decoded_bytes, 3 * 6400);
    array.dataset.keep_decoded(1);
    assert_eq!(traffic(Latency::Low, zoom).decoded_bytes, 6400);
}

#[test]
fn threads_that_want_one_kept_piece_decode_it_once() {
    let array = Stored::chunked(&[40, 40], &[40, 40], true);
    array.dataset.keep_decoded(1);
    let read = || parallel::map(&[(); 16], |()| array.read(&Selection::all(&[40, 40])).unwrap());
    assert_eq!(budget(2, Latency::High).measure(read).1.decoded_bytes, 6400);
}

#[test]
fn small_neighbours_take_one_request() {
    for is_compressed in [false, true] {
        let array = Stored::chunked(&[16, 16, 64], &[4, 4, 16], is_compressed);
        let plane = "..., 20".parse::<Slice>().unwrap().resolve(&[16, 16, 64]).unwrap();
        let used = traffic(Latency::High, || drop(array.read(&plane).unwrap()));
        assert_eq!((used.opens, used.reads), (1, 1));
    }
}

#[test]
fn many_blocks_of_one_box_cost_only_the_last() {
    let array = Stored::new(&[4], vec![Region::whole(&[4]); 20_000], |_| false);
    let (cells, used) =
        budget(1, Latency::Low).measure(|| array.read(&Selection::all(&[4])).unwrap());
    assert_eq!((cells[3], used.read_bytes), (Some(value(19_999, &[3])), 16));
}

#[test]
fn a_failed_allocation_is_no_verdict_on_the_file() {
    let array = Stored::new(&[1 << 56], Vec::new(), |_| false);
    assert!(matches!(array.read(&Selection::all(&[1 << 56])), Err(Error::Resources(_))));
}
