//! Files that grow, or are written anew, after their metadata was read.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use series::{Detail, Iteration, Series};
use store::{Cause, Dataset, Progress, Selection};

use crate::common::{Folder, copy};

const STEPS: &str = "openpmd0.17-bp5-group-steps.bp";

fn first_iteration(path: &Path) -> Iteration {
    Series::open_file(path).unwrap().iteration(0, Detail::PHYSICS).unwrap()
}

/// The first array that has bytes in the file.
fn stored(iteration: &Iteration) -> Dataset {
    let mut datasets = iteration.items.iter().filter_map(|item| iteration.dataset(item).ok());
    datasets.find(|dataset| dataset.constant().is_none()).unwrap()
}

fn read(dataset: &Dataset) -> Result<Vec<u8>, Option<Cause>> {
    let slab = dataset.read(&Selection::all(dataset.shape()), &Progress::default());
    slab.map(|slab| slab.cells().bytes().to_vec()).map_err(|error| error.cause().cloned())
}

fn append(path: &Path) {
    File::options().append(true).open(path).unwrap().write_all(&[0; 100]).unwrap();
}

#[test]
fn a_file_that_grows_is_still_read() {
    let (hdf5, bp) = (Folder::copy_of("series/h5"), Folder::copy_of(&format!("bp/{STEPS}")));
    for (path, growing) in
        [(hdf5.join("sim_000.h5"), hdf5.join("sim_000.h5")), (bp.join(""), bp.join("md.idx"))]
    {
        let iteration = first_iteration(&path);
        let dataset = stored(&iteration);
        let before = read(&dataset).unwrap();
        append(&growing);
        assert_eq!([read(&dataset), read(&stored(&iteration))], [Ok(before.clone()), Ok(before)]);
    }
}

#[test]
fn another_dataset_at_the_same_address_is_not_read() {
    let folder = Folder::copy_of("series");
    let path = folder.join("storage.h5");
    let iteration = Series::open_file(&path).unwrap().outside(Detail::PHYSICS).unwrap();
    let open = || iteration.dataset(iteration.find("alike/gzip_int16").unwrap()).unwrap();
    let kept = open();
    kept.keep_decoded(1 << 20);
    read(&kept).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let names: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"gzip")).collect();
    names.into_iter().for_each(|at| bytes[at + 3] = b'q');
    fs::write(&path, bytes).unwrap();
    append(&path);
    assert_eq!([read(&kept), read(&open())], [const { Err(Some(Cause::Replaced)) }; 2]);
}

#[test]
fn a_folder_that_is_written_anew_is_not_read_at_its_old_offsets() {
    let folder = Folder::copy_of(&format!("bp/{STEPS}"));
    // No data file is open yet, so only the index can tell.
    let dataset = stored(&first_iteration(&folder.join("")));
    copy(&Folder::fixture("bp").join("openpmd0.17-bp5-variable-newstep.bp"), &folder.join(""));
    assert_eq!(read(&dataset), Err(Some(Cause::Replaced)));
}
