//! Listing and dumping: storage layouts, the openPMD model, and output formats.

use crate::common::{Folder, assert_close, assert_mentions, column, numbers};
use serde_json::{Value, json};

fn series() -> Folder {
    Folder::fixture("series")
}

fn grid(row: &Value, key: &str) -> Value {
    column(row["axes"].as_array().map_or(&[], Vec::as_slice), key)
}

#[test]
fn every_codec_and_layout_gives_the_same_values() {
    let listed = series().rows("ls storage.h5 alike");
    assert_eq!(listed.len(), 17);
    let expected: Vec<f64> = (5..69)
        .rev()
        .step_by(3)
        .flat_map(|row| (30..90).map(move |column| f64::from((row * 90 + column) / 7)))
        .collect();
    for row in listed {
        assert_eq!(
            series().values(&format!("storage.h5 {} --slice 68:4:-3,30:", row["path"])),
            expected,
            "{}",
            row["path"]
        );
    }
}

#[test]
fn headers_say_what_libhdf5_says() {
    // With -l the library describes everything; without, most of it is read from object headers.
    let files = std::fs::read_dir(series().join(".")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "h5")).collect();
    assert!(files.len() > 10);
    for file in files {
        let [short, long] = ["", "-l"]
            .map(|flag| series().run(&format!("ls '{}' -a {flag} --json", file.display())).rows());
        assert!(!short.is_empty() && short.len() == long.len(), "{}", file.display());
        for (short, long) in short.iter().zip(&long) {
            assert!(
                short.as_object().unwrap().iter().all(|(key, value)| long[key] == *value),
                "{short} {long}"
            );
        }
    }
}

#[test]
fn parts_of_a_blosc_chunk_are_right() {
    for (slice, expected) in [
        ("-1", &[600.0][..]),
        ("299999:300001", &[299.0, 300.0]),
        ("::250000", &[0.0, 250.0, 500.0]),
    ] {
        assert_eq!(series().values(&format!("storage.h5 blocks --slice {slice}")), expected);
    }
}

#[test]
fn an_unknown_codec_is_named() {
    assert_eq!(series().row("ls storage.h5 unknown -l")["codecs"], json!(["filter 40123"]));
    assert_mentions(&series().refusal("dump storage.h5 unknown"), &["storage.h5", "40123"]);
}

#[test]
fn unwritten_cells_are_never_data() {
    let dump = |format: &str| {
        series().run(&format!("dump storage.h5 sparse --slice 3:5,3:5 --format {format}")).exits(0)
    };
    assert_eq!(dump("json").rows()[0]["values"], json!([[null, null], [5.0, null]]));
    assert_eq!(dump("csv").text(), ",\n5,\n");
    assert!(dump("text").text().ends_with("-- --\n5 --\n"));
    let npy = dump("npy");
    let cells: Vec<f64> = npy.stdout[npy.stdout.len() - 16..]
        .as_chunks()
        .0
        .iter()
        .map(|&cell| f32::from_ne_bytes(cell).into())
        .collect();
    assert_close(&cells, &[f64::NAN, f64::NAN, 5.0, f64::NAN], 0.0);
    assert_mentions(&npy.text(), &["'descr': '<f4'", "'shape': (2,2,)"]);
    assert_mentions(&npy.message, &["3 of 4 cells"]);
}

#[test]
fn stored_types_are_kept() {
    assert_eq!(
        series().text("dump storage.h5 ids --format csv"),
        "9223372036854775809\n9223372036854775811\n"
    );
    assert_eq!(series().text("dump storage.h5 complex --format csv"), "3+4j\n1-2j\n");
    assert_eq!(series().row("dump storage.h5 flags")["values"], json!([true, false]));
}

#[test]
fn blocks_are_listed_and_read_one_by_one() {
    let blocks = &series().row("ls groups.h5 -i 20 -D")["blocks"];
    assert_eq!(
        column(blocks.as_array().unwrap(), "start"),
        json!([[0, 0], [0, 4], [3, 0], [3, 4]])
    );
    assert_eq!(series().values("groups.h5 rho -i 20 --block 3"), [42.0, 43.0]);
}

#[test]
fn axes_are_in_si_with_stagger_and_fortran_order() {
    let row = series().row("ls fortran.h5 E");
    assert_eq!(
        json!([row["path"], row["stored"], row["unit"], row["unitSI"]]),
        json!(["meshes/E/x", "/data/0/fields/E/x", "V/m", 4.0])
    );
    assert_eq!(grid(&row, "label"), json!(["y", "x"]));
    assert_close(
        &numbers(&json!([grid(&row, "start"), grid(&row, "step")])),
        &[20e-6, 11e-6, 3e-6, 2e-6],
        1e-15,
    );
    assert_eq!(series().values("fortran.h5 Ex --at x=15um --si"), [8.0, 32.0, 56.0, 80.0]);
}

#[test]
fn the_draft_standard_has_units_per_axis_and_may_lack_factors() {
    let row = series().row("ls draft.h5");
    assert_eq!(
        json!([grid(&row, "unit"), grid(&row, "step"), row["unit"]]),
        json!([["m", "s"], [1e-6, 1e-15], null])
    );
    assert_mentions(&series().refusal("dump draft.h5 a --si"), &["code units"]);
}

#[test]
fn constants_take_the_length_of_their_species() {
    assert_eq!(series().values("beam.h5 e/mass"), [1.0; 3]);
    let empty = series().row("dump beam.h5 none/position/x");
    assert_eq!([&empty["shape"], &empty["values"]], [&json!([0]), &json!([])]);
}

#[test]
fn nothing_in_a_file_is_hidden() {
    let rows = series().rows("ls fortran.h5");
    assert_eq!(
        json!([column(&rows, "path"), column(&rows, "iteration")]),
        json!([["/extra/table", "meshes/E/x"], [null, 0]])
    );
    assert_eq!(series().values("fortran.h5 table --slice 0,0"), [1.0]);
    assert_mentions(
        &series().text("ls storage.h5"),
        &["/loop/back -> /loop", "/dangling -> /nowhere"],
    );
}

#[test]
fn attributes_come_with_their_groups() {
    let rows = series().rows("ls h5 -i 20 -a");
    assert_eq!(column(&rows, "path"), json!(["/", "", "meshes", "meshes/rho"]));
    assert_eq!(
        json!([rows[0]["attributes"]["openPMD"], rows[1]["attributes"]["time"]]),
        json!(["1.1.0", 10.0])
    );
}

#[test]
fn text_from_a_file_stays_text() {
    for command in ["info", "ls", "ls -a", "ls -a --json", "stats", "du", "check"] {
        let text = series().text(&format!("{command} steering.h5"));
        assert!(text.contains("[31mb") && !text.contains(['\x1b', '\x07']), "{command}: {text}");
    }
    assert_eq!(
        series().text("dump storage.h5 names --format csv"),
        "'=1+1\n\"a,\"\"b\"\"\"\n\\u{1b}[2J\n"
    );
}

#[test]
fn the_text_is_compact_and_aligned() {
    let commands = [
        "info beam.h5",
        "ls beam.h5",
        "ls groups.h5 -l",
        "ls fortran.h5 -a",
        "stats h5",
        "stats storage.h5 sparse ids",
        "du groups.h5",
        "check torn.h5",
        "diff h5/sim_000.h5 json/sim_020.json",
    ];
    insta::assert_snapshot!(
        commands
            .map(|command| format!("$ opmd {command}\n{}", series().run(command).text()))
            .join("\n")
    );
}

#[test]
fn smilei_is_read_in_its_own_terms() {
    let rows = series().rows("ls smilei.h5");
    assert_eq!(
        column(&rows, "stored"),
        json!(["/data/0000000100/Er_mode_1", "/data/0000000100/Ex"])
    );
    assert_eq!(json!([rows[0]["shape"], grid(&rows[0], "label")]), json!([[4, 3], ["x", "r"]]));
    assert_close(&numbers(&grid(&rows[1], "start")), &[10e-6, 0.0], 1e-15);
    assert_eq!(series().values("smilei.h5 Er_mode_1 --slice 1,1"), [8.0, 9.0]);
    assert_eq!(series().row("ls smilei.h5 E/x")["path"], "meshes/Ex");
}

#[test]
fn code_units_are_never_labelled_as_si() {
    for arguments in ["smilei_unscaled.h5", "hipace.h5 Ez"] {
        let row = series().row(&format!("ls {arguments}"));
        assert_eq!(
            json!([row["unit"], grid(&row, "unit"), grid(&row, "step")]),
            json!([null, [null, null], [1.0, 1.0]])
        );
        assert_mentions(&series().text(&format!("ls {arguments}")), &["code units"]);
    }
}

#[test]
fn picongpu_plugins_have_their_own_axes() {
    let phase = series().row("ls picongpu.h5 phase");
    assert_eq!(
        json!([grid(&phase, "unit"), grid(&phase, "step")]),
        json!([["m", "kg·m/s"], [1e-7, 1e-22]])
    );
    assert_eq!(series().values("picongpu.h5 binned --at E=4.1"), [2.0]);
}
