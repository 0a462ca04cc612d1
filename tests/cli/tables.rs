//! `trend`, and `dump` as a table, in every format.

use std::fs;

use parquet::file::reader::SerializedFileReader;
use serde_json::json;

use crate::common::{Folder, assert_close, assert_mentions, column, copy, numbers};
use crate::scans::scan;

fn series() -> Folder {
    Folder::copy_of("series")
}

/// The header of an `.npy` file, and the words that follow it.
fn npy(bytes: &[u8]) -> (String, Vec<[u8; 8]>) {
    let (header, data) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert_eq!(header.len() % 64, 0);
    (String::from_utf8_lossy(header).replace(' ', ""), data.as_chunks().0.to_vec())
}

#[test]
fn a_trend_has_a_row_for_each_iteration() {
    let text = series().text("trend h5 'max(rho)' 'sum(rho, x, y)' --format csv -i :100");
    let [ten, fifty] = [10.0, 50.0].map(|femtoseconds| format!("{:e}", femtoseconds * 1e-15));
    assert_eq!(
        Vec::from_iter(text.lines()),
        [
            "series,iteration,time,time_unit,max(rho),\"sum(rho, x, y)\"",
            "h5/sim_%03T.h5,0,0,s,23,276",
            &format!("h5/sim_%03T.h5,20,{ten},s,43,756"),
            &format!("h5/sim_%03T.h5,100,{fifty},s,NaN,NaN"),
        ]
    );
}

#[test]
fn the_text_of_a_trend_says_what_is_constant_once() {
    let text = series().text("trend h5 'max(rho)' '2*pi' 'min(rho) + 0*std(rho) + 0*mean(rho)'");
    insta::assert_snapshot!(text);
}

#[test]
fn many_columns_still_fit_a_terminal() {
    let columns: String = (1..30).map(|factor| format!(" '{factor}.5*max(rho)'")).collect();
    let text = series().text(&format!("trend h5{columns}"));
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    assert_eq!(text.matches("29.5*max(rho)").count(), 2);
}

#[test]
fn an_unreadable_iteration_costs_its_row() {
    let folder = series();
    folder.truncate("h5/sim_020.h5", 900);
    let run = folder.run("trend h5 'min(rho)' --json").exits(1);
    assert_eq!(column(&run.rows(), "iteration"), json!([0, 100, 5000]));
    assert_mentions(&run.message, &["iteration 20", "sim_020.h5"]);

    let run = folder.run("dump h5 rho --slice 0,:2 -i all --format npy").exits(1);
    let (header, cells) = npy(&run.stdout);
    assert_mentions(&header, &["'shape':(4,2,)"]);
    let values: Vec<_> = cells.into_iter().map(f64::from_ne_bytes).collect();
    assert_close(&values, &[0.0, 1.0, f64::NAN, f64::NAN, 100.0, 101.0, 5000.0, 5001.0], 0.0);
}

#[test]
fn what_an_iteration_lacks_is_null_and_what_a_series_lacks_passes_it_over() {
    let (folder, fixtures) = (scan([1, 2]), Folder::fixture("series"));
    // Iteration 0 of this run has particles and no mesh.
    copy(&fixtures.join("beam.h5"), &folder.join("scan/run1/diags/openpmd/sim_000.h5"));
    copy(&fixtures.join("beam.h5"), &folder.join("scan/run2/diags/openpmd/beam.h5"));
    let rows = folder.rows("trend scan 'max(rho)'");
    assert_eq!(column(&rows, "max(rho)"), json!([null, 43.0, 43.0]));
    let rows = folder.rows("trend scan/run1 'max(rho)' 'sum(e/uz > 1)'");
    assert_eq!(column(&rows, "sum(e/uz > 1)"), json!([6e6, null]));
    assert_mentions(&folder.refusal("trend scan 'max(roh)'"), &["roh"]);
    assert_mentions(&folder.refusal("trend scan/run1 'max(rho)' 'max(roh)'"), &["roh"]);
}

#[test]
fn a_place_that_a_mesh_reaches_only_later_is_null_before() {
    let (folder, fixtures) = (Folder::empty(), Folder::fixture("series"));
    let first = fs::read_to_string(fixtures.join("json/sim_000.json")).unwrap();
    fs::write(folder.join("sim_000.json"), first.replace("1e-06", "1e-07")).unwrap();
    copy(&fixtures.join("json/sim_020.json"), &folder.join("sim_020.json"));
    assert_eq!(column(&folder.rows("trend . rho --at x=10um,y=0"), "rho"), json!([null, 25.0]));
    assert_mentions(&folder.refusal("trend . rho --at x=1m,y=0"), &["outside"]);
}

#[test]
fn a_long_series_gives_the_rows_of_a_short_one() {
    let folder = Folder::fixture("../../assets");
    for text in ["max(E/z)", "max(E/z) * mean(beam/q)", "sum(beam/w)", "t"] {
        let values = |runs: &str| {
            let rows = folder.rows(&format!("trend {runs} '{text}'"));
            column(&rows[..2], text)
        };
        assert_eq!(values("demo"), values("demo/lwfa_000400.h5 demo/lwfa_000800.h5"), "{text}");
    }
}

#[test]
fn a_trend_is_of_numbers_or_of_one_line() {
    let folder = series();
    assert_mentions(&folder.refusal("trend h5 rho"), &["y, x", "max(rho)"]);
    assert_mentions(&folder.refusal("trend beam.h5 e/uz"), &["mean(e/uz)"]);
    assert_mentions(&folder.refusal("trend h5 'max(rho, x)' 'max(rho)'"), &["alone"]);
    assert_mentions(&folder.refusal("trend h5 'max(rho)' --columns 'min(rho)'"), &["max(rho)"]);
    let row = folder.row("trend h5 -i 0 'max(rho, x, y)' 'min(rho)' --columns 'max(rho, x, y)'");
    assert_eq!((&row["max(rho, x, y)"], row.get("min(rho)")), (&json!(23.0), None));
}

#[test]
fn a_waterfall_can_move_with_its_mesh() {
    let folder = series();
    let rows = folder.rows("trend h5 'max(rho, x)' -i 0,20");
    assert_eq!(
        column(&rows, "max(rho, x)"),
        json!([5.0, 11.0, 17.0, 23.0, 25.0, 31.0, 37.0, 43.0])
    );
    let x = |flags: &str| {
        numbers(&column(&folder.rows(&format!("trend fortran.h5 E/x --slice 0,1:3 {flags}")), "x"))
    };
    assert_close(&x(""), &[13e-6, 15e-6], 1e-12);
    assert_close(&x("--comoving"), &[2e-6, 4e-6], 1e-12);
    folder.text("trend h5 'max(rho, x)' -o fall.svg");
    assert_mentions(
        &fs::read_to_string(folder.join("fall.svg")).unwrap(),
        &["<image", "max(rho, x)"],
    );
}

#[test]
fn a_picture_names_its_curves() {
    let folder = scan([1, 10]);
    folder.text("trend scan 'max(rho)' -o scan.svg");
    assert_mentions(&fs::read_to_string(folder.join("scan.svg")).unwrap(), &["run10", "max(rho)"]);
}

#[test]
fn shards_of_a_trend_merge_into_one_run() {
    let folder = series();
    for what in ["h5 groups.h5 beam.h5 'max(rho)' 'integral(rho)'", "h5 'max(rho, x)'"] {
        let line = format!("for k in 0 1 2; do opmd trend {what} --shard $k/3 --json >.$k; done");
        folder.shell(&line).exits(0);
        for format in ["text", "csv", "json", "npy", "parquet"] {
            let output = |words: &str| {
                folder.run(&format!("trend {words} --format {format}")).exits(0).stdout
            };
            assert_eq!(output("--merge .2 .0 .1"), output(what), "{what} as {format}");
        }
    }
    assert_mentions(&folder.run("trend --merge .0 .2").exits(1).message, &["shard 1/3 is missing"]);
    assert_mentions(&folder.refusal("trend --merge .0 .0 .1 .2"), &["twice"]);
    folder.text("trend h5 'max(rho, x)' --slice :,:2 --shard 1/3 -o .other.json");
    assert_mentions(&folder.refusal("trend --merge .0 .other.json .2"), &["different commands"]);
    folder.text("trend h5 --threads=1 -o .again.json --shard=1/3 'max(rho, x)'");
    assert_eq!(folder.rows("trend --merge .0 .again.json .2").len(), 16);
    let killed = folder.shell("head -n 6 .0 >.cut; opmd trend --merge .cut .1 .2 --json").exits(1);
    assert_mentions(&killed.message, &["lack 1 of 4 iterations"]);
    assert_eq!(killed.rows().len(), 12);
}

#[test]
fn ids_stay_exact_in_every_format() {
    let (folder, ids) = (series(), [(1u64 << 63) + 1, (1 << 63) + 2]);
    let dump = "dump lost.h5 ids id x --where 'x > 0.5'";
    assert_eq!(column(&folder.rows(dump), "id"), json!(ids));
    assert_eq!(
        folder.text(&format!("{dump} --format csv")),
        format!("id,x\n{},1\n{},2\n", ids[0], ids[1])
    );
    assert_mentions(&folder.text(dump), &["x [m]", &ids[1].to_string()]);

    folder.text(&format!("{dump} -o a.npy"));
    let file = fs::read(folder.join("a.npy")).unwrap();
    assert_eq!(folder.run(&format!("{dump} --format npy")).stdout, file);
    let (header, words) = npy(&file);
    assert_mentions(&header, &["[('id','<u8'),('x','<f8'),]", "'shape':(2,)"]);
    assert_eq!(words[2..], [ids[1].to_ne_bytes(), 2f64.to_ne_bytes()]);

    folder.text(&format!("{dump} -o a.parquet"));
    let reader =
        SerializedFileReader::new(fs::File::open(folder.join("a.parquet")).unwrap()).unwrap();
    let rows: Vec<_> = reader.into_iter().map(|row| row.unwrap().to_string()).collect();
    assert_eq!(
        rows,
        [format!("{{id: {}, x: 1.0}}", ids[0]), format!("{{id: {}, x: 2.0}}", ids[1])]
    );
}

#[test]
fn no_flag_is_ignored_in_silence() {
    let folder = series();
    assert_mentions(&folder.refusal("dump h5 rho --where 'rho > 3'"), &["particles"]);
    assert_mentions(&folder.refusal("trend h5 'max(rho)' --where 'x > 0'"), &["particles"]);
    assert_mentions(&folder.refusal("trend h5 'max(rho)' --comoving"), &["waterfall"]);
    assert_mentions(&folder.refusal("dump beam.h5 e --at z=0"), &["--where"]);
    assert_mentions(&folder.refusal("dump beam.h5 e/uz --at z=0"), &["--where"]);
    assert_mentions(&folder.refusal("trend beam.h5 'max(e/uz)' --at z=0"), &["cut"]);
    for (record, stored) in [("e/positionOffset/z", json!([1, 2])), ("e/mass", json!([1.0, 1.0]))] {
        let rows = folder.rows(&format!("dump beam.h5 {record} --where 'uz > 50'"));
        assert_eq!(column(&rows, record), stored);
    }
    assert_mentions(&folder.refusal("dump h5 rho x"), &["no species"]);
}

#[test]
fn a_file_gets_the_same_array_as_a_pipe() {
    let folder = series();
    for what in [
        "alike/gzip_int16 --slice ::-3,5:",
        "'2 * gzip_float64'",
        "sparse",
        "vast --slice 4090:4110,:99,:99",
    ] {
        let piped = folder.run(&format!("dump storage.h5 {what} --format npy")).exits(0);
        let filed = folder.run(&format!("dump storage.h5 {what} -o a.npy")).exits(0);
        assert!(fs::read(folder.join("a.npy")).unwrap() == piped.stdout, "{what}");
        assert_eq!(filed.message, piped.message);
    }
}

#[test]
fn a_cut_that_nothing_passes_leaves_the_header() {
    assert_eq!(series().text("dump beam.h5 e uz w --where 'uz < 0' --format csv"), "uz,w\n");
}

#[test]
fn cells_come_with_their_coordinates() {
    let folder = series();
    let rows = folder.rows("dump h5 rho --slice 1:3,::-5 --coordinates -i 0,20");
    assert_eq!(column(&rows, "iteration"), json!([0, 0, 0, 0, 20, 20, 20, 20]));
    assert_eq!(column(&rows[..4], "rho"), json!([11.0, 6.0, 17.0, 12.0]));
    assert_close(&numbers(&column(&rows[..4], "y")), &[1e-6, 1e-6, 2e-6, 2e-6], 1e-12);
    assert_close(&numbers(&column(&rows[..4], "x")), &[1e-5, 0.0, 1e-5, 0.0], 1e-12);
    assert_eq!(
        folder.text("dump storage.h5 complex --coordinates --format csv"),
        "index,real(complex),imag(complex)\n0,3,4\n1,1,-2\n"
    );
    let run = folder.run("dump storage.h5 sparse --slice 3:5,0 --coordinates --json").exits(0);
    assert_eq!(column(&run.rows(), "sparse"), json!([null, 3.0]));
    assert_mentions(&run.message, &["never written"]);
}

#[test]
fn a_mesh_as_json_says_what_it_is() {
    let row = series().row("dump fortran.h5 'E/x in kV/m' --slice 0,1:3");
    assert_eq!((&row["unit"], &row["axes"][0]["label"]), (&json!("kV/m"), &json!("x")));
    assert_close(&numbers(&row["axes"][0]["start"]), &[13e-6], 1e-12);
    assert_close(&numbers(&row["values"]), &[4e-3, 8e-3], 1e-12);
    let stored = series().row("dump fortran.h5 E/x");
    assert_eq!((&stored["unit"], &stored["scale"]), (&json!(null), &json!("×4 V/m")));
    assert_mentions(&series().text("dump fortran.h5 E/x --coordinates"), &["E/x [×4 V/m]"]);
}

#[test]
fn a_name_from_a_file_stays_text_in_a_header() {
    let folder = Folder::empty();
    let json = fs::read_to_string(Folder::fixture("series").join("json/sim_000.json")).unwrap();
    fs::write(folder.join("=a.json"), json.replace("\"y\"", r#""=cmd|'\u001b'""#)).unwrap();
    let text = folder.text("trend =a.json rho --slice :1,0 --format csv");
    assert_eq!(text, "series,iteration,time,time_unit,'=cmd|'\\u{1b}',rho\n'=a.json,0,0,s,0,0\n");
    let bytes = folder.run("dump =a.json rho --coordinates --format npy").exits(0).stdout;
    assert_mentions(&npy(&bytes).0, &[r"'=cmd|\U00000027\U0000001b\U00000027'"]);
}

#[test]
fn an_expression_may_start_with_a_minus() {
    let folder = series();
    assert_eq!(folder.values("h5 '-rho*2' --slice 0,1 -i 0"), [-2.0]);
    assert_eq!(folder.row("trend h5 '-max(rho)' '-min(rho)' -i 20")["-min(rho)"], json!(-20.0));
    assert_mentions(&folder.refusal("dump h5 rho -si"), &["unexpected argument"]);
}

#[test]
fn digits_are_added_for_small_changes_but_not_for_rounding() {
    let text = series().text("trend h5 'pi + min(rho)/1e6' 'pi + min(rho)/1e15' -i :100");
    assert_mentions(&text, &["3.1416127", " 3.142\n"]);
}

#[test]
fn stats_take_expressions() {
    let rows = series().rows("stats h5 rho '2*rho + 1' -i 20");
    assert_eq!(column(&rows, "path"), json!(["meshes/rho", "2*rho + 1"]));
    assert_eq!(column(&rows, "max"), json!([43.0, 87.0]));
    assert_close(&numbers(&rows[1]["time"]), &[1e-14], 1e-12);
    assert_mentions(&series().refusal("stats h5 'abs(roh)'"), &["rho"]);
    assert_mentions(&series().refusal("stats h5 'abs(rho'"), &["^"]);
}

#[test]
fn stats_of_modes_give_the_range_of_the_field_too() {
    let (folder, row) = (series(), series().row("stats modes.h5 rz/r"));
    assert_eq!(row["max"], json!(59.0));
    let plane =
        |theta: u32| folder.values(&format!("modes.h5 rz/r --theta {}", f64::from(theta) / 8.0));
    let peak = (0..26).flat_map(plane).fold(0.0, f64::max);
    assert_close(&numbers(&row["summed_max"]), &[peak], 0.01);
    assert_mentions(&folder.text("stats modes.h5 rz/r"), &["mode coefficients", "summed"]);
}
