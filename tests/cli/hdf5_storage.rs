//! The ways in which HDF5 stores cells: chunk indexes, filters, other files, and live writers.

use std::os::unix::fs::FileExt;

use hdf5::dataset::{AllocTime, Layout};
use hdf5::{Extent, SimpleExtents};
use proptest::prelude::*;
use serde_json::json;

use crate::common::{Folder, assert_close, assert_mentions};

const UNWRITTEN: f64 = f64::NAN;

fn storage() -> Folder {
    Folder::fixture("storage")
}

#[derive(Clone, Debug)]
struct Axis {
    length: usize,
    chunk: usize,
    /// How much longer it may get; `None` is without a bound.
    room: Option<usize>,
}

/// Between them, these choose each of libhdf5's six chunk indexes and its other layouts.
#[derive(Clone, Debug)]
struct Case {
    axes: Vec<Axis>,
    layout: Layout,
    latest: bool,
    early: bool,
    compressed: bool,
    user_block: bool,
}

fn case() -> impl Strategy<Value = Case> {
    let room = prop_oneof![3 => Just(Some(0)), 2 => (1..9usize).prop_map(Some), 2 => Just(None)];
    let axis = (1..10usize, 1..10usize, room).prop_map(|(length, chunk, room)| Axis {
        length,
        chunk: chunk.min(length),
        room,
    });
    let layout = prop_oneof![
        10 => Just(Layout::Chunked),
        1 => Just(Layout::Contiguous),
        1 => Just(Layout::Compact),
    ];
    let flags = (prop::bool::weighted(0.8), any::<[bool; 2]>(), prop::bool::weighted(0.1));
    (prop::collection::vec(axis, 1..4), layout, flags).prop_map(
        |(axes, layout, (latest, [early, compressed], user_block))| Case {
            axes,
            layout,
            latest,
            early,
            compressed,
            user_block,
        },
    )
}

/// Writes `a.h5` with the array `a`, and returns what libhdf5 reads of it.
fn write(folder: &Folder, case: &Case) -> hdf5::Result<Vec<f64>> {
    let mut file = hdf5::File::with_options();
    file.with_fcpl(|file| file.userblock(if case.user_block { 1024 } else { 0 }));
    file.with_fapl(|file| if case.latest { file.libver_latest() } else { file.libver_earliest() });
    let file = file.create(folder.join("a.h5"))?;
    let is_chunked = case.layout == Layout::Chunked;
    let extent = |axis: &Axis| {
        let room = if is_chunked { axis.room } else { Some(0) };
        Extent::new(axis.length, room.map(|room| axis.length + room))
    };
    let mut array = file.new_dataset::<f64>().layout(case.layout);
    if is_chunked {
        array = array.chunk(case.axes.iter().map(|axis| axis.chunk).collect::<Vec<_>>());
        array = array.alloc_time(case.early.then_some(AllocTime::Early));
        array = if case.compressed { array.shuffle().deflate(1) } else { array };
    }
    let array =
        array.shape(SimpleExtents::from_vec(case.axes.iter().map(extent).collect())).create("a")?;
    array.write_raw(&(1..=array.size()).map(|cell| cell as f64).collect::<Vec<_>>())?;
    array.read_raw()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_layout_and_chunk_index_reads_as_in_libhdf5(case in case()) {
        let folder = Folder::empty();
        let expected = write(&folder, &case).unwrap();
        prop_assert_eq!(folder.values("a.h5 a"), expected);
    }
}

#[test]
fn chunks_of_a_large_index_are_found_alone_and_together() {
    let bounds = [[Some(0), Some(3)], [None, Some(0)], [Some(5), None], [None, None]];
    let kinds = bounds.map(|rooms| (rooms, true, false));
    for (rooms, latest, early) in
        kinds.into_iter().chain([(bounds[0], true, true), (bounds[2], false, false)])
    {
        let axes = rooms.map(|room| Axis { length: 261, chunk: 2, room }).into();
        let layout = Layout::Chunked;
        let case = Case { axes, layout, latest, early, compressed: false, user_block: !latest };
        let folder = Folder::empty();
        let expected = write(&folder, &case).unwrap();
        assert_eq!(folder.values("a.h5 a"), expected, "{case:?}");
        let column: Vec<f64> = expected.into_iter().skip(200).step_by(261).collect();
        assert_eq!(folder.values("a.h5 a --slice :,200"), column, "{case:?}");
    }
}

#[test]
fn a_chunk_that_a_large_index_lacks_is_unwritten() {
    let folder = Folder::empty();
    let file = hdf5::File::create(folder.join("a.h5")).unwrap();
    let create = |name| file.new_dataset::<f64>().chunk(1).shape(1 << 20).create(name).unwrap();
    create("one").write_slice(&[7.0], 5..6).unwrap();
    create("none");
    file.close().unwrap();
    let near = |name: &str| folder.values(&format!("a.h5 {name} --slice 4:7"));
    assert_close(&near("one"), &[UNWRITTEN, 7.0, UNWRITTEN], 0.0);
    assert_close(&near("none"), &[UNWRITTEN; 3], 0.0);
}

#[test]
fn common_filters_are_built_in() {
    let staircase = (0..23 * 45).map(|at| f64::from(at / 200 + at * at % 97 * (at / 300) / 3));
    let (expected, listed): (Vec<f64>, _) = (staircase.collect(), storage().rows("ls filters.h5"));
    assert_eq!(listed.len(), 18);
    for path in listed.iter().map(|row| row["path"].as_str().unwrap()) {
        let tolerance = if path == "zfp-lossy" { 1e-8 } else { 0.0 };
        assert_close(&storage().values(&format!("filters.h5 {path}")), &expected, tolerance);
    }
}

#[test]
fn a_blosc2_frame_of_zeros_holds_no_chunk() {
    assert_eq!(storage().values("zeros.h5 a"), [0.0; 600]);
}

#[test]
fn another_filter_asks_for_its_plugin() {
    for folder in ["", "/nowhere"] {
        let run =
            storage().shell(&format!("export HDF5_PLUGIN_PATH={folder}; opmd dump plugin.h5 a"));
        assert_mentions(&run.exits(2).message, &["32024", "HDF5_PLUGIN_PATH"]);
    }
}

#[test]
#[ignore = "needs the plugins of hdf5plugin, which .ci/run installs"]
fn a_plugin_decodes_another_filter() {
    let row = storage().row("stats plugin.h5");
    assert_eq!(row["count"], 23 * 45);
    assert_close(&[row["max"].as_f64().unwrap()], &[100.0], 1e-4);
}

#[test]
fn what_no_source_gives_a_virtual_dataset_is_unwritten() {
    const U: f64 = UNWRITTEN;
    for (name, expected) in [
        ("gap", &[1.0, 2.0, 3.0, 4.0, U, U, U, U][..]),
        ("woven", &[1.0, U, 2.0, U, 3.0, 7.0, 4.0, 8.0]),
        ("nested", &[3.0, 4.0, U, U]),
        ("uneven", &[0.0, 0.0, 1.0, U, 2.0]),
        ("numbered", &[1.0, 2.0, 3.0, 4.0, U, 11.0, 12.0, 13.0, 14.0, U, 21.0, 22.0, 23.0, 24.0]),
    ] {
        assert_close(&storage().values(&format!("virtual.h5 {name}")), expected, 0.0);
    }
}

#[test]
fn a_virtual_dataset_may_have_more_sources_than_fit_into_memory() {
    const SOURCES: usize = 800;
    let folder = Folder::empty();
    let file = hdf5::File::create(folder.join("a.h5")).unwrap();
    let mut array = file.new_dataset::<f64>();
    for number in 0..SOURCES {
        let name = format!("{number}.h5");
        crate::common::copy(
            &storage().join(format!("source{}.h5", number % 3)),
            &folder.join(&name),
        );
        array = array.virtual_map(name, "a", 4, .., (4, SOURCES), (.., number..number + 1));
    }
    array.shape((4, SOURCES)).create("a").unwrap();
    file.close().unwrap();
    let row =
        |first: usize| (1..SOURCES).step_by(2).map(move |number| (first + number % 3 * 10) as f64);
    assert_eq!(folder.values("a.h5 a --slice 1::2,1::2"), Vec::from_iter(row(2).chain(row(4))));
    assert_eq!(folder.row("stats a.h5")["count"], 4 * SOURCES);
}

#[test]
fn a_lost_or_short_source_is_named() {
    let folder = Folder::copy_of("storage");
    assert_mentions(&folder.refusal("dump virtual.h5 lost"), &["source1.h5:renamed", "missing"]);
    folder.truncate("source0.h5", 500);
    assert_mentions(&folder.refusal("dump virtual.h5 nested"), &["source0.h5", "cut short"]);
    std::fs::remove_file(folder.join("source0.h5")).unwrap();
    assert_mentions(&folder.refusal("dump virtual.h5 gap"), &["source0.h5", "missing"]);
}

#[test]
fn external_storage_is_found_beside_its_file_and_never_padded() {
    assert_eq!(Folder::fixture("").values("storage/external.h5 a"), [5.0, 6.0, 7.0, 0.0, 1.0, 2.0]);
    let folder = Folder::copy_of("storage");
    folder.truncate("raw.bin", 56);
    assert_mentions(&folder.refusal("dump external.h5 a"), &["raw.bin", "cut short"]);
}

#[test]
fn cells_with_the_mark_of_a_gap_are_unwritten_and_other_nans_are_not() {
    let row = storage().row("stats gaps.h5");
    assert_eq!(
        [&row["unwritten"], &row["nan"], &row["mean"]],
        [&json!(12), &json!(1), &json!(6.0)]
    );
}

#[test]
fn a_killed_writer_is_not_called_damage() {
    assert_eq!(storage().values("swmr.h5 a"), [1.0; 500]);
    assert_mentions(&storage().text("info swmr.h5"), &["unfinished"]);
    assert_mentions(&storage().refusal("ls unflushed.h5"), &["may be unfinished"]);
    let folder = Folder::empty();
    std::fs::write(folder.join("parallel.h5"), [0; 5000]).unwrap();
    assert_mentions(&folder.refusal("ls parallel.h5"), &["may be unfinished"]);
}

#[test]
fn a_chunk_that_does_not_decode_is_damaged_only_once_its_file_is_closed() {
    let folder = Folder::empty();
    let file = hdf5::File::create(folder.join("a.h5")).unwrap();
    let array = file
        .new_dataset_builder()
        .with_data(&[1.5; 100])
        .chunk(100)
        .deflate(1)
        .create("a")
        .unwrap();
    file.flush().unwrap();
    let bytes = std::fs::File::options().write(true).open(folder.join("a.h5")).unwrap();
    bytes.write_all_at(&[0; 8], array.chunk_info(0).unwrap().addr).unwrap();
    assert_mentions(&folder.refusal("dump a.h5 a"), &["may be unfinished", "gzip"]);
    drop((array, file));
    assert_mentions(&folder.refusal("dump a.h5 a"), &["damaged", "gzip"]);
}

#[test]
fn a_large_group_is_listed_alike_on_a_slow_file_system() {
    let folder = Folder::empty();
    let file = hdf5::File::with_options()
        .with_fapl(|file| file.libver_earliest())
        .create(folder.join("a.h5"))
        .unwrap();
    for number in 0..600 {
        file.new_dataset_builder().with_data(&[0.5; 500]).create(&*format!("a{number}")).unwrap();
    }
    file.close().unwrap();
    let slow = folder.shell("export OPMD_LATENCY=high; opmd ls a.h5 --json").exits(0).rows();
    assert_eq!((slow.len(), &slow), (600, &folder.rows("ls a.h5")));
}
