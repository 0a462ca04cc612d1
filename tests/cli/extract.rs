//! `opmd extract`: what is kept has the place, the value and the unit that it had.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::common::{Folder, assert_close, assert_mentions, column, numbers, repository};

/// A scratch folder with links to the demo and to the fixtures.
fn scratch() -> Folder {
    let folder = Folder::empty();
    symlink(repository("assets/demo"), folder.join("demo")).unwrap();
    for name in ["codes", "series", "bp"] {
        symlink(repository("tests/fixtures").join(name), folder.join(name)).unwrap();
    }
    folder
}

/// Those keys of each row, in turn.
fn table(rows: &[Value], keys: &str) -> Vec<Value> {
    keys.split(' ').map(|key| column(rows, key)).collect()
}

/// The first coordinate and the step of each axis.
fn axes(folder: &Folder, arguments: &str) -> Vec<f64> {
    let row = folder.row(&format!("dump {arguments}"));
    table(row["axes"].as_array().unwrap(), "start step").iter().flat_map(numbers).collect()
}

#[test]
fn a_copy_of_each_code_has_the_same_meshes_and_follows_the_standard() {
    let folder = scratch();
    let codes = "mr2d rz lasy-rt wake-t hipace-norm hipace-laser hipace-si";
    let sources = codes.split(' ').map(|name| format!("codes/{name}"));
    let others = ["smilei", "smilei_unscaled", "picongpu", "fortran"]
        .map(|name| format!("series/{name}.h5"));
    for source in sources.chain(others) {
        folder
            .shell(&format!("rm -f a.h5; opmd extract {source} meshes -o a.h5 --compress"))
            .exits(0);
        let [ours, theirs] = ["a.h5", &source].map(|series| {
            let stats = folder.rows(&format!("stats {series} meshes --si"));
            let times = table(&folder.rows(&format!("info {series}")), "time time_unit");
            (table(&stats, "path count min max unwritten nan unit"), times)
        });
        assert_eq!(ours, theirs, "{source}");
        for path in ours.0[0].as_array().unwrap().iter().filter_map(Value::as_str) {
            assert_close(
                &axes(&folder, &format!("a.h5 {path}")),
                &axes(&folder, &format!("{source} {path}")),
                1e-13,
            );
        }
        let findings = folder.text("check a.h5 --deep");
        assert!(
            !findings.contains("lacks") && !findings.contains(", not "),
            "{source}: {findings}"
        );
    }
}

#[test]
fn a_field_map_becomes_meshes() {
    let folder = scratch();
    folder.text("extract codes/beamphysics-fieldmesh -o a.h5");
    let [ours, theirs] =
        ["a.h5 meshes/electricField/z", "codes/beamphysics-fieldmesh electricField/z"];
    assert_eq!(folder.values(&format!("{ours} --si")), folder.values(&format!("{theirs} --si")));
    assert_eq!(axes(&folder, ours), axes(&folder, theirs));
}

#[test]
fn a_beam_is_corrected_once() {
    let folder = scratch();
    for (source, species) in [
        ("foil3d", "nitrogen"),
        ("impactx-24", "beam"),
        ("hipace-norm", "driver"),
        ("beamphysics-particles", "electron"),
    ] {
        folder
            .shell(&format!("rm -f a.h5; opmd extract codes/{source} {species} -o a.h5"))
            .exits(0);
        let [ours, theirs] = ["a.h5".into(), format!("codes/{source}")].map(|series| {
            table(
                &folder.rows(&format!("beam {series} {species}")),
                "time time_unit charge energy sigma_x",
            )
        });
        assert_eq!(ours, theirs, "{source}");
    }
}

#[test]
fn an_ions_charge_is_written_out_for_other_readers() {
    let folder = scratch();
    folder.text("extract codes/foil3d nitrogen -o a.h5");
    let levels = folder.values("a.h5 nitrogen/ionizationLevel");
    let charges: Vec<_> = levels.iter().map(|level| level * 1.602_176_634e-19).collect();
    assert!(levels.iter().any(|&level| level > 1.0));
    assert_close(&folder.values("a.h5 nitrogen/charge --si"), &charges, 1e-12);
}

#[test]
fn momenta_are_those_of_real_particles_for_other_readers() {
    let folder = scratch();
    folder.text("extract series/beam.h5 -o a.h5");
    let momenta = numbers(&column(&folder.rows("dump series/beam.h5 e pz"), "pz"));
    assert_close(&folder.values("a.h5 e/momentum/z --si"), &momenta, 1e-12);
    assert_close(&numbers(&column(&folder.rows("dump a.h5 e pz"), "pz")), &momenta, 1e-12);
}

#[test]
fn a_mesh_that_the_window_has_left_is_named_with_its_iterations() {
    let folder = scratch();
    let z = axes(&folder, "demo E/x -i first")[2];
    let run = folder.run(&format!("extract demo E/x --at z={z} -o a.h5")).exits(1);
    assert_mentions(&run.message, &["left out of iteration 3200: meshes/E/x", "is outside"]);
}

#[test]
fn a_region_keeps_its_coordinates() {
    let folder = scratch();
    folder.text("extract demo E -i last --slice 5:40,3,1: --stride 2 --float32 -o cut_%05T.h5");
    for path in ["E/x", "E/z"] {
        let (ours, theirs) =
            (format!("cut_03200.h5 {path}"), format!("demo {path} --slice 5:40:2,3,1::2"));
        assert_close(&folder.values(&ours), &folder.values(&theirs), 1e-7);
        assert_close(&axes(&folder, &ours), &axes(&folder, &theirs), 1e-13);
    }
    assert_mentions(&folder.refusal("extract codes/rz E --slice 0 -o a.h5"), &["modes"]);
    assert_mentions(&folder.refusal("extract demo --at q=0 -o a.h5"), &["labelled q"]);
    folder.text("extract codes/rz E --stride 3 -o a.h5");
    assert_eq!(folder.values("a.h5 E/z"), folder.values("codes/rz E/z --slice :,::3,::3"));
}

#[test]
fn selected_particles_are_those_that_dump_gives() {
    let (folder, cut) = (scratch(), "--where 'ux>0' --select-at last");
    folder.text(&format!("extract demo beam {cut} --compress -o a.h5"));
    let ours = folder.rows("dump a.h5 beam -i all");
    assert!(!ours.is_empty());
    assert_eq!(ours, folder.rows(&format!("dump demo beam -i all {cut}")));
    folder.text("extract demo beam --where 'energy<0' -o none.h5");
    assert_eq!(folder.row("beam none.h5 beam -i last")["particles"], 0);
}

#[test]
fn a_sample_keeps_the_charge_and_its_particles() {
    let folder = scratch();
    folder.text("extract demo beam --sample 0.25 -o a.h5");
    let [few, all] =
        ["a.h5", "demo"].map(|series| folder.row(&format!("beam {series} beam -i last")));
    assert_close(&numbers(&few["charge"]), &numbers(&all["charge"]), 0.15);
    assert_close(&[4.0 * numbers(&few["particles"])[0]], &numbers(&all["particles"]), 0.15);
    let ids = |arguments: &str| -> BTreeSet<_> {
        folder.rows(&format!("dump {arguments}")).iter().map(|row| row["id"].as_u64()).collect()
    };
    // The beam gains particles on its way.
    let (first, last) = (ids("a.h5 beam id -i first"), ids("a.h5 beam id -i last"));
    assert_eq!(first, &last & &ids("demo beam id -i first"));
}

#[test]
fn a_species_is_not_written_without_its_weights() {
    let message = scratch().refusal("extract series/torn.h5 -o a.h5");
    assert_mentions(&message, &["weighting has the shape [4] beside 5 particles"]);
}

#[test]
fn a_mesh_that_was_only_declared_is_no_loss() {
    let folder = scratch();
    folder.text("extract bp/openpmd0.17-bp5-group-steps.bp -o a.h5");
    assert!(
        folder.text("check bp/openpmd0.17-bp5-group-steps.bp; true").contains("meshes/unwritten")
    );
    assert_eq!(folder.row("info a.h5")["iterations"], json!([0, 10, 20]));
}

#[test]
fn an_unreadable_iteration_is_named_and_left_out() {
    let folder = Folder::copy_of("bp/openpmd0.17-bp5-file");
    folder.truncate("data_010.bp/data.0", 8);
    for name in ["all.h5", "each_%T.h5"] {
        let run = folder.run(&format!("extract 'data_%T.bp' -o {name}")).exits(1);
        assert_mentions(&run.message, &["iteration 10 is left out", "data.0"]);
        assert_eq!(folder.row(&format!("info {name}"))["iterations"], json!([0, 20]));
    }
}

#[test]
fn nothing_is_overwritten_or_left_half_written() {
    let folder = Folder::copy_of("series/h5");
    let before = fs::read(folder.join("sim_100.h5")).unwrap();
    assert_mentions(&folder.refusal("extract . -o sim_%T.h5"), &["sim_100.h5"]);
    assert_eq!(fs::read(folder.join("sim_100.h5")).unwrap(), before);
    assert_mentions(&folder.refusal("extract . -o a.csv"), &[".h5"]);
    let demo = repository("assets/demo").display().to_string();
    for (arguments, blocks, reason) in [
        (".".into(), 4, "too large"),
        (format!("{demo} --compress"), 100, "too large"),
        (demo, 100, "`ulimit -f` allows"),
    ] {
        let run = folder.shell(&format!("ulimit -f {blocks}; opmd extract {arguments} -o a.h5"));
        assert_mentions(&run.exits(2).message, &["a.h5", reason]);
    }
    assert_eq!(fs::read_dir(folder.join(".")).unwrap().count(), 4);
}
