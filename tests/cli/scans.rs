//! Several series at once, and choosing iterations by time.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::common::{Folder, assert_mentions, column, copy};

/// Runs that each hold the first file of a series.
pub fn scan(runs: impl IntoIterator<Item = u32>) -> Folder {
    let (folder, file) = (Folder::empty(), Folder::fixture("series").join("h5/sim_020.h5"));
    for run in runs {
        let diags = folder.join(format!("scan/run{run}/diags/openpmd"));
        fs::create_dir_all(&diags).unwrap();
        copy(&file, &diags.join("sim_020.h5"));
    }
    folder
}

#[test]
fn a_large_scan_is_found_whole() {
    let folder = scan(0..150);
    let names = json!(Vec::from_iter((0..150).map(|run| format!("run{run}"))));
    for scan in ["scan", "scan/*", "'scan/run*'", "'scan/*/diags/openpmd/sim_%T.h5'"] {
        assert_eq!(column(&folder.rows(&format!("info {scan}")), "series"), names, "{scan}");
    }
    assert_mentions(&folder.refusal("ls scan"), &["150 series", "run19/", "opmd info"]);
}

#[test]
fn folders_files_and_patterns_mix() {
    let folder = scan([1, 2, 10]);
    let named = "scan/run10 scan/run1/diags/openpmd/sim_020.h5 scan/run2/diags/openpmd/sim_%T.h5";
    let rows = folder.rows(&format!("du {named} rho"));
    assert_eq!(column(&rows, "series"), json!(["run1", "run2", "run10"]));
    assert_eq!(column(&rows, "logical_bytes"), json!([192, 192, 192]));
    assert_mentions(&folder.text("du scan"), &["576 B", "all series"]);
    assert_eq!(folder.rows("info scan scan/run1").len(), 3);
}

#[test]
fn what_a_scan_leaves_out_is_named() {
    let folder = scan([1, 2]);
    fs::create_dir(folder.join("scan/queued")).unwrap();
    let run = folder.run("info scan/* --json").exits(0);
    assert_eq!(run.rows().len(), 2);
    assert_mentions(&run.message, &["scan/queued: no HDF5"]);
    assert_mentions(&folder.run("info scan/run1 scan/run3").exits(1).message, &["scan/run3"]);
    // A loop of links cannot be listed even by root.
    symlink("knot", folder.join("scan/knot")).unwrap();
    for scan in ["scan", "'scan/*/diags/openpmd/sim_%T.h5'", "'scan/*/diags/openpmd/*.h5'"] {
        let run = folder.run(&format!("info {scan} --json")).exits(1);
        assert_eq!(run.rows().len(), 2);
        assert_mentions(&run.message, &["scan/knot"]);
    }
}

#[test]
fn an_input_file_does_not_hide_the_output_of_its_run() {
    let folder = scan([1, 2]);
    copy(&Folder::fixture("series").join("beam.h5"), &folder.join("scan/run1/beam.h5"));
    for scan in ["scan", "scan/run*"] {
        let names = column(&folder.rows(&format!("info {scan}")), "series");
        assert_eq!(names, json!(["run1/beam.h5", "run1/diags", "run2/diags"]));
    }
    assert_eq!(folder.row("info scan/run1")["pattern"], "scan/run1/beam.h5");
}

#[test]
fn a_folder_named_like_a_pattern_stays_a_pattern() {
    let folder = Folder::copy_of("series/h5");
    fs::create_dir(folder.join("rho")).unwrap();
    assert_eq!(folder.run("du . rho").exits(0).message, "");
}

#[test]
fn plotfiles_are_called_what_they_are() {
    let folder = Folder::empty();
    fs::create_dir_all(folder.join("diags/diag1000100/Level_0")).unwrap();
    fs::write(folder.join("diags/diag1000100/Header"), "HyperCLaw-V1.1\n").unwrap();
    for name in [".", "diags", "diags/diag1000100"] {
        let message = folder.refusal(&format!("info {name}"));
        assert_mentions(&message, &["diag1000100", "AMReX plotfile", "format = openpmd"]);
    }
}

#[test]
fn iterations_are_picked_by_time() {
    // The iterations 0, 20, 100 and 5000 are at 0, 10, 50 and 2500 fs.
    let folder = Folder::copy_of("series/h5");
    let picked = |pick: &str| column(&folder.rows(&format!("ls . -i {pick}")), "iteration");
    assert_eq!(picked("12fs"), json!([20]));
    assert_eq!(picked("2.4PS,First"), json!([0, 5000]));
    assert_eq!(picked("10:50fs"), json!([20, 100]));
    assert_eq!(picked("11fs:LAST"), json!([100, 5000]));
    assert_eq!(picked(":1e-14s"), json!([0, 20]));
    assert_mentions(&folder.refusal("ls . -i 5ps"), &["2.5000e-12 s"]);
    assert_mentions(&folder.refusal("ls . -i 4.2m"), &["in s, not in m"]);
    assert_mentions(&folder.refusal("ls . -i lsat"), &["last"]);
    folder.truncate("sim_100.h5", 100);
    assert_eq!(picked("2ps"), json!([5000]));
}

#[test]
fn a_batch_script_is_no_task_of_srun() {
    let line = "SLURM_PROCID=0 SLURM_NTASKS=4 opmd stats h5 --shard slurm";
    assert_mentions(&Folder::fixture("series").shell(line).exits(2).message, &["srun"]);
}

#[test]
fn merging_stats_tells_of_a_missing_shard() {
    let folder = Folder::copy_of("series/h5");
    folder.shell("for k in 0 1 2 3 4 5; do opmd stats . --shard $k/6 --json >.$k; done").exits(0);
    assert_eq!(folder.rows("stats --merge .0 .1 .2 .3").len(), 4);
    assert_mentions(&folder.run("stats --merge .0 .1 .3 .4 .5").exits(1).message, &["shard 2/6"]);
}
