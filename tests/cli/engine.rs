//! What reading costs, and what it does on a slow file system, with little memory or a failing library.

use std::fs;

use series::{Detail, Series};
use store::{Budget, Latency, Progress, Selection, Slice, Traffic};

use crate::common::{Folder, assert_mentions};

fn traffic(work: impl FnOnce()) -> Traffic {
    Budget { latency: Some(Latency::Low), ..Budget::default() }.measure(work).1
}

#[test]
fn opening_a_series_costs_the_same_for_any_number_of_files() {
    let opening = |files: u32| {
        let (folder, source) =
            (Folder::empty(), Folder::fixture("series").join("converted/simData_0000.h5"));
        for number in 0..files {
            std::os::unix::fs::symlink(&source, folder.join(format!("sim_{number}.h5"))).unwrap();
        }
        traffic(|| {
            let series = series::locate(&[folder.join(".")]).unwrap().remove(0).open().unwrap();
            assert_eq!(series.entries().len(), files as usize);
        })
    };
    let (few, many) = (opening(10), opening(500));
    assert_eq!((many.opens, many.reads, many.requests), (few.opens, few.reads, few.requests));
    assert!(many.opens <= 6, "{many:?}");
}

#[test]
fn a_plane_costs_only_the_chunks_that_it_cuts() {
    let series = Series::open_file(&Folder::fixture("series").join("storage.h5")).unwrap();
    let iteration = series.outside(Detail::PHYSICS).unwrap();
    let dataset = iteration.dataset(iteration.find("alike/gzip_int16").unwrap()).unwrap();
    let read = |selection: Selection| {
        traffic(|| drop(dataset.read(&selection, &Progress::default()).unwrap()))
    };
    let plane = read("0".parse::<Slice>().unwrap().resolve(dataset.shape()).unwrap());
    let all = read(Selection::all(dataset.shape()));
    assert_eq!((plane.opens, plane.requests, plane.reads), (0, 0, 1));
    assert!(
        0 < plane.decoded_bytes && 2 * plane.decoded_bytes <= all.decoded_bytes,
        "{plane:?} {all:?}"
    );
}

#[test]
fn latency_and_threads_change_no_result() {
    let folder = Folder::fixture("series");
    for command in [
        "stats h5",
        "stats storage.h5 blocks gzip_int16",
        "stats modes.h5 --theta 1",
        "hist beam.h5 e z",
        "diff h5 json",
        "check h5 --deep",
    ] {
        let usual = folder.run(&format!("{command} --json"));
        assert!(usual.status < Some(2), "{command}: {}", usual.message);
        for threads in [1, 5] {
            let slow = folder.shell(&format!(
                "OPMD_LATENCY=high timeout 60 \"$OPMD\" {command} --json --threads {threads}"
            ));
            assert_eq!((slow.status, slow.text()), (usual.status, usual.text()), "{command}");
        }
    }
}

#[test]
fn libhdf5_never_runs_without_a_worker() {
    let run = Folder::fixture("series").shell("ulimit -n 5; opmd ls beam.h5").exits(2);
    assert_mentions(&run.message, &["cannot start a process"]);
}

/// The message for a block that needs ADIOS2, where loading that library runs some C; and how often it ran.
fn with_library(statement: &str) -> (String, usize) {
    let folder = Folder::empty();
    let source = format!(
        r#"#include <signal.h>
        #include <stdio.h>
        __attribute__((constructor)) static void load(void) {{
            FILE *log = fopen("loads", "a"); fputc('.', log); fclose(log); {statement}
        }}"#
    );
    fs::write(folder.join("library.c"), source).unwrap();
    folder.shell("cc -shared -fPIC library.c -o library.so").exits(0);
    let data = Folder::fixture("bp").join("adios2.12-bp5-2writers-bzip2-zfp-png.bp");
    let line =
        format!("OPMD_ADIOS2_LIBRARY=$PWD/library.so \"$OPMD\" dump '{}' png", data.display());
    let message = folder.shell(&line).exits(2).message;
    (message, fs::read(folder.join("loads")).unwrap_or_default().len())
}

#[test]
fn a_library_that_spins_is_stopped_and_not_tried_again() {
    let (message, loads) = with_library("for (volatile int i = 0;; i++);");
    assert_mentions(&message, &["damaged", "does not come to an end"]);
    assert_eq!(loads, 1);
}

#[test]
fn a_library_that_crashes_twice_blames_the_file() {
    let (message, loads) = with_library("*(volatile int *)8 = 0;");
    assert_mentions(&message, &["damaged", "crashed"]);
    assert_eq!(loads, 2);
}

#[test]
fn a_worker_that_is_killed_twice_blames_no_file() {
    let (message, loads) = with_library("raise(SIGKILL);");
    assert_mentions(&message, &["killed", "memory"]);
    assert_eq!((loads, message.contains("damaged")), (2, false));
}
