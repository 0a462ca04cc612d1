//! ADIOS2 output through the commands. `fixtures/bp/README.md` has the true values.

#![cfg(test)]

use std::fs;

use crate::common::{Folder, assert_close, assert_mentions, column, copy, repository};
use serde_json::{Value, json};

const MIXED: [&str; 3] = [
    "adios2.12-bp5-4writers-2subfiles-mixed.bp",
    "adios2.12-bp4-4writers-2subfiles-mixed.bp",
    "adios2.11-bp3-4writers-2subfiles-mixed.bp",
];
const LOSSY: [&str; 2] =
    ["adios2.12-bp5-2writers-bzip2-zfp-png.bp", "adios2.7-bp4-2writers-bzip2-zfp-png.bp"];
/// Series with the iterations 0, 10 and 20, and perhaps more.
const ENCODINGS: [&str; 8] = [
    "openpmd0.17-bp5-file",
    "openpmd0.17-bp5-group-steps.bp",
    "openpmd0.17-bp4-group-nosteps.bp",
    "openpmd0.15-bp5-3writers-group-append.bp",
    "openpmd0.17-bp4-variable.bp",
    "openpmd0.17-bp5-variable-append.bp",
    "openpmd0.14-bp4-variable-schema2021.bp",
    "openpmd0.14-bp4-group-schema2021.bp",
];

fn samples() -> Folder {
    Folder::fixture("bp")
}

/// A scratch folder with a sample as `sim.bp`.
fn scratch(sample: &str) -> Folder {
    let folder = Folder::empty();
    copy(&samples().join(sample), &folder.join("sim.bp"));
    folder
}

fn attributes<'a>(rows: &'a [Value], path: &str) -> Vec<&'a Value> {
    rows.iter().filter(|row| row["path"] == path).map(|row| &row["attributes"]).collect()
}

/// The first rank's rows of `E/x` in an iteration.
fn field(iteration: u32) -> Vec<f64> {
    (0..160).map(|cell| f64::from(iteration + cell / 80 + cell % 80)).collect()
}

/// Both ranks' blocks of a compressed variable.
fn staircase(cells: usize) -> Vec<f64> {
    (0..cells).map(|cell| (cell % (cells / 2) / 7 % 50 + cell / (cells / 2)) as f64).collect()
}

#[test]
fn each_iteration_has_its_own_values_and_attributes() {
    for series in ENCODINGS {
        assert_eq!(
            samples().values(&format!("{series} E/x -i 10 --slice :4")),
            field(10),
            "{series}"
        );
        assert_eq!(
            samples().values(&format!("{series} E/z -i 20 --slice 0,0")),
            [20.0],
            "{series}"
        );
        let rows = samples().rows(&format!("ls {series} -a -i 0:20"));
        let own = |name: &str| {
            attributes(&rows, "").iter().map(|own| own[name].clone()).collect::<Value>()
        };
        assert_close(&crate::common::numbers(&own("time")), &[0.0, 5.0, 10.0], 0.0);
        assert_eq!(own("flag"), json!([true, false, true]), "{series}");
        assert_eq!(attributes(&rows, "/")[0]["strs"], json!(["a", "bcd"]), "{series}");
        assert!(
            rows.iter().all(|row| !row.to_string().contains("__")),
            "{series} shows bookkeeping"
        );
    }
}

#[test]
fn species_come_and_go_and_constants_become_arrays() {
    for series in ENCODINGS {
        let info = samples().row(&format!("info {series}"));
        assert_eq!(info["species"], json!(["e", "ions"]), "{series}");
        assert_eq!(
            column(&samples().rows(&format!("ls {series} ions/charge rho")), "iteration"),
            json!([10, 10]),
            "{series}"
        );
        let weights = samples().rows(&format!("ls {series} e/weighting -a -i 0,20"));
        assert_close(&crate::common::numbers(&weights[0]["value"]), &[2.0], 0.0);
        assert!(
            weights[1]["value"].is_null() && weights[1]["attributes"]["shape"].is_null(),
            "{series}"
        );
        assert_eq!(
            samples().row(&format!("ls {series} e/position/x -i 10"))["shape"],
            json!([0]),
            "{series}"
        );
    }
}

#[test]
fn an_iteration_over_several_steps_has_all_its_blocks() {
    for series in ["openpmd0.17-bp5-file-newstep", "openpmd0.17-bp5-variable-newstep.bp"] {
        assert_eq!(samples().values(&format!("{series} E/y -i 10")), field(10), "{series}");
    }
    assert_eq!(
        samples().row("info openpmd0.17-bp5-variable-newstep.bp")["iterations"],
        json!([0, 10])
    );
}

#[test]
fn an_iteration_that_a_restart_wrote_again_counts_once() {
    for (series, bytes) in [
        ("openpmd0.15-bp5-3writers-group-append.bp", 1920),
        ("openpmd0.17-bp5-variable-append.bp", 640),
    ] {
        assert_eq!(samples().row(&format!("info {series}"))["iterations"], json!([0, 10, 20, 30]));
        assert_eq!(samples().row(&format!("du {series} E/x -i 20"))["stored_bytes"], bytes);
        let findings = samples().run(&format!("check {series} --json")).rows();
        assert!(
            findings.iter().any(|finding| finding["iteration"] == 20 && finding["path"] == ""),
            "{findings:?}"
        );
    }
}

#[test]
fn adios1_output_opens_without_its_bookkeeping() {
    let series = "openpmd0.15-bp3-3writers-adios1-file";
    assert_eq!(samples().values(&format!("{series} E/x --slice :4")), field(10));
    assert!(!samples().text(&format!("ls -a {series}")).contains("__adios__"));
}

#[test]
fn a_plain_file_is_alike_in_every_format() {
    for file in MIXED {
        assert_eq!(samples().row(&format!("info {file}"))["iterations"], json!([0, 1, 2, 3]));
        let rows = samples().rows(&format!("ls {file} -i 1 g2d gval local 'odd steps'"));
        assert_eq!(column(&rows, "stored"), json!(["g2d", "gval", "local", "odd steps"]));
        assert_eq!(column(&rows, "shape"), json!([[8, 6], [], null, [8]]));
        assert_eq!(
            samples().values(&format!("{file} g2d --slice 3")),
            [313.0, 314.0, 315.0, -307.0, -306.0, -305.0]
        );
        assert_eq!(
            samples().values(&format!("{file} local --block 1 -i 2")),
            [15.0, 16.0, 17.0, 18.0]
        );
        assert_eq!(samples().values(&format!("{file} gval")), [1.5]);
        assert_eq!(
            samples().row(&format!("dump {file} lstr --slice 1::2"))["values"],
            json!(["r1", "r3"])
        );
        assert_eq!(samples().row(&format!("stats {file} lastrank -i 0"))["unwritten"], 5);
    }
}

#[test]
fn a_plain_step_has_the_attributes_set_so_far() {
    for file in &MIXED[..2] {
        let rows = samples().rows(&format!("ls -a {file}"));
        let own = |name: &str| {
            attributes(&rows, "").iter().map(|own| own[name].clone()).collect::<Value>()
        };
        assert_close(&crate::common::numbers(&own("mod")), &[0.0, 1.5, 1.5, 4.5], 0.0);
        assert_eq!(own("late"), json!([null, null, 2, 2]));
    }
}

#[test]
fn flattened_steps_are_one_in_which_later_blocks_win() {
    let file = "adios2.12-bp5-2writers-flatten.bp";
    assert_eq!(samples().row(&format!("info {file}"))["iterations"], json!([0]));
    assert_eq!(samples().values(&format!("{file} g2d --slice 0,:2")), [300.0, 301.0]);
}

#[test]
fn blocks_show_their_writer_and_only_a_range_that_was_stored() {
    assert_mentions(
        &samples().text(&format!("ls -D {} g2d -i 0", MIXED[0])),
        &["[6:8, 3:6]", "writer 3", "-30 … -25"],
    );
    let row = samples().row("ls -l adios2.12-bp5-2writers-nostats.bp g2d -i 0");
    assert!(row["min"].is_null() && row["max"].is_null());
}

#[test]
fn every_blosc_codec_and_shuffle_is_built_in() {
    for file in ["adios2.10-bp5-2writers-blosc.bp", "adios2.7-bp4-2writers-blosc.bp"] {
        let rows = samples().rows(&format!("ls {file}"));
        let names = rows
            .iter()
            .map(|row| row["path"].as_str().unwrap())
            .filter(|name| !name.ends_with("zero"));
        for name in names {
            let values = samples().values(&format!("{file} {name}"));
            assert_eq!(values, staircase(values.len()), "{name} in {file}");
        }
        assert_eq!(
            samples().values(&format!("{file} multiblock --slice 29000:31000")),
            staircase(60_022)[29_000..31_000]
        );
    }
}

#[test]
fn bzip2_and_zfp_are_built_in() {
    for file in LOSSY {
        assert_eq!(samples().values(&format!("{file} bzip2")), staircase(1200));
        for (name, cells) in [("zfp_acc", 600), ("zfp_rate", 420), ("zfp_prec", 200)] {
            assert_close(&samples().values(&format!("{file} {name}")), &staircase(cells), 0.01);
        }
    }
}

#[test]
fn a_foreign_operator_is_named_with_how_to_get_it() {
    let run = samples()
        .shell(&format!("export OPMD_ADIOS2_LIBRARY=/nowhere; opmd stats {} --json", LOSSY[0]))
        .exits(1);
    assert_mentions(&run.message, &["png", "OPMD_ADIOS2_LIBRARY", "/nowhere"]);
    assert_eq!(run.rows().len(), 6);
}

#[test]
#[ignore = "needs OPMD_ADIOS2_LIBRARY to name a libadios2_c.so with PNG, which .ci/run installs"]
fn the_sites_library_decodes_a_foreign_operator() {
    for file in LOSSY {
        // The library itself crashes without a home folder.
        let run = samples().shell(&format!("unset HOME; opmd dump {file} png --json")).exits(0);
        assert_eq!(crate::common::numbers(&run.rows()[0]["values"]), staircase(2400));
    }
}

#[test]
fn zfp_takes_the_axes_that_its_writer_gave_it() {
    for (name, first) in
        [("2.12-column-major", 0), ("2.7-axis-of-one", 100), ("2.10-four-axes", 100)]
    {
        let values = Folder::fixture("odd-bp").values(&format!("zfp-{name}.bp a"));
        let expected: Vec<f64> = (first..).take(values.len().max(2)).map(f64::from).collect();
        crate::common::assert_close(&values, &expected, 1e-6);
    }
}

#[test]
fn long_doubles_of_other_machines_are_right() {
    for machine in ["arm", "power"] {
        let values = Folder::fixture("odd-bp").values(&format!("long-double-{machine}.bp a"));
        assert_eq!(values, [1.0, 0.1, 2.5e-7]);
    }
}

#[test]
fn an_unfinished_writer_is_said_to_be_and_not_waited_for() {
    assert_mentions(&samples().text("info adios2.12-bp5-2writers-killed.bp"), &["unfinished"]);
    assert_eq!(samples().values("adios2.12-bp4-2writers-torn-index.bp gval"), [0.0]);
    let folder = scratch("adios2.12-bp5-2writers-killed-in-first-step.bp");
    for series in [".", "sim.bp"] {
        assert_mentions(&folder.refusal(&format!("ls {series}")), &["sim.bp/md.idx", "first step"]);
    }
}

#[test]
fn steps_of_an_iteration_that_was_not_ended_are_left_out() {
    let folder = scratch("openpmd0.17-bp5-variable-newstep.bp");
    folder.truncate(
        "sim.bp/md.idx",
        store::Stat::of(folder.join("sim.bp/md.idx")).unwrap().length - 1,
    );
    assert_eq!(folder.row("info")["iterations"], json!([0]));
    assert_eq!(folder.values("E/x"), field(0));
}

#[test]
fn a_bad_file_costs_only_what_is_in_it() {
    let folder = Folder::copy_of("bp/openpmd0.17-bp5-file");
    folder.truncate("data_000.bp/data.0", 10);
    fs::remove_file(folder.join("data_010.bp/md.idx")).unwrap();
    let run = folder.run("stats . E/x --json").exits(1);
    assert_eq!(column(&run.rows(), "iteration"), json!([20]));
    assert_mentions(&run.message, &["data_000.bp/data.0: cut short", "data_010.bp/md.idx"]);
}

#[test]
fn metadata_that_is_cut_short_keeps_the_iterations_before_the_cut() {
    for series in ["openpmd0.17-bp5-group-steps.bp", "openpmd0.17-bp4-variable.bp"] {
        let folder = scratch(series);
        folder.truncate(
            "sim.bp/md.0",
            store::Stat::of(folder.join("sim.bp/md.0")).unwrap().length - 200,
        );
        for command in ["ls", "info", "stats", "check"] {
            let run = folder.run(command).exits(1);
            assert_mentions(&(run.text() + &run.message), &["md.0", "cut short"]);
        }
        assert_eq!(folder.values("E/x -i 10"), field(10));
    }
}

#[test]
fn a_few_descriptors_are_enough_for_many_files() {
    let folder = Folder::empty();
    for number in 0..40 {
        copy(
            &repository("tests/fixtures/bp/openpmd0.17-bp5-file/data_010.bp"),
            &folder.join(format!("sim_{number}.bp")),
        );
    }
    assert_eq!(folder.shell("ulimit -n 32; opmd stats . E/x --json").exits(0).rows().len(), 40);
}

#[test]
fn a_running_job_is_seen_to_grow() {
    let folder = scratch("openpmd0.17-bp5-variable-append.bp");
    let (path, index) = (folder.join("sim.bp"), fs::read(folder.join("sim.bp/md.idx")).unwrap());
    folder.truncate("sim.bp/md.idx", index.len() as u64 - 1);
    let series = series::Series::open_file(&path).unwrap();
    let mut watcher = series::Watcher::new(&series);
    let mut poll = || watcher.poll(&series, &series::Watched::default()).unwrap();
    poll();
    assert!(poll().is_none() && series.unfinished());
    fs::write(path.join("md.idx"), index).unwrap();
    let grown = poll().unwrap().series;
    assert_eq!((series.entries().len(), grown.entries().len(), grown.unfinished()), (3, 4, false));
}
