//! stats, hist, thetaMode, du, check and diff: the physics and the verdicts.

use std::f64::consts::PI;
use std::fs;

use crate::common::{Folder, assert_close, assert_mentions, column, numbers};
use serde_json::{Value, json};

fn series() -> Folder {
    Folder::fixture("series")
}

fn keys(row: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| row[key].clone()).collect()
}

#[test]
fn stats_keep_nan_inf_and_unwritten_apart() {
    let row = series().row("stats storage.h5 sparse");
    assert_eq!(
        keys(&row, "count min max mean std nan inf unwritten first_nan"),
        json!([8, 3.0, 5.0, 4.0, 1.0, 4, 4, 48, [4, 1]])
    );
    assert_eq!(series().row("stats storage.h5 sparse --slice 7:4:-1")["first_nan"], json!([5, 1]));
}

#[test]
fn stats_lose_no_precision() {
    assert_eq!(
        keys(&series().row("stats storage.h5 ids"), "max std"),
        json!([(1u64 << 63) + 3, 1.0])
    );
    assert_close(&numbers(&series().row("stats storage.h5 tiny")["std"]), &[1e-200], 1e-15);
}

#[test]
fn a_sparse_mesh_costs_only_what_is_written() {
    assert_eq!(
        keys(&series().row("stats storage.h5 vast"), "count max unwritten"),
        json!([64, 7.0, (1u64 << 39) - 64])
    );
    assert_eq!(series().rows("diff storage.h5 storage.h5 vast"), [Value::Null; 0]);
}

#[test]
fn stats_say_where_the_first_nan_is() {
    assert_mentions(
        &series().text("stats groups.h5"),
        &["first NaN in meshes/rho: iteration 100, index [2, 3], y = 2 µm, x = 6 µm"],
    );
}

#[test]
fn shards_merge_into_one_run() {
    let folder = Folder::copy_of("series/h5");
    folder.shell("for k in 0 1 2; do SLURM_PROCID=$k SLURM_STEP_NUM_TASKS=3 opmd stats . --shard slurm --json > part$k; done").exits(0);
    assert_eq!(fs::read_to_string(folder.join("part0")).unwrap().lines().count(), 2);
    for format in ["", "--json"] {
        assert_eq!(
            folder.text(&format!("stats --merge part2 part0 part1 {format}")),
            folder.text(&format!("stats . {format}"))
        );
    }
    assert_mentions(&folder.refusal("stats --merge part0 part0"), &["twice"]);
    folder.truncate("part1", 20);
    assert_mentions(&folder.run("stats --merge part0 part1").exits(1).message, &["part1: line 1"]);
}

#[test]
fn modes_are_summed_in_both_axis_orders() {
    let summed = |power: i32, r: i32, z: i32, angle: f64| {
        let stored = |plane: i32| f64::from(plane * 12 + r * 4 + z).powi(power);
        stored(0)
            + (1..3)
                .map(|m| {
                    stored(2 * m - 1) * (f64::from(m) * angle).cos()
                        + stored(2 * m) * (f64::from(m) * angle).sin()
                })
                .sum::<f64>()
    };
    let rows =
        [(2, PI), (1, PI), (0, PI), (0, 0.0), (1, 0.0), (2, 0.0)].map(|(r, side)| (r, 0.3 + side));
    let plane = |value: &dyn Fn(i32, i32, f64) -> f64| {
        rows.iter()
            .flat_map(|&(r, angle)| (0..4).map(move |z| value(r, z, angle)))
            .collect::<Vec<_>>()
    };
    for mesh in ["rz", "zr"] {
        let dump = |rest: &str| series().values(&format!("modes.h5 {mesh}/{rest} --theta 0.3"));
        assert_close(&dump("r"), &plane(&|r, z, angle| summed(1, r, z, angle)), 1e-14);
        let y = plane(&|r, z, angle| {
            summed(1, r, z, angle) * angle.sin() + summed(2, r, z, angle) * angle.cos()
        });
        assert_close(&dump("y"), &y, 1e-14);
        assert_close(&dump("y --at r=-1.4"), &y[4..8], 1e-14);
    }
    assert_mentions(&series().refusal("dump h5 rho --theta 0"), &["no azimuthal modes"]);
}

#[test]
fn histograms_are_of_real_particles_in_si() {
    let hist = |arguments: &str| series().row(&format!("hist beam.h5 e {arguments}"));
    assert_eq!(
        keys(&hist("uz --bins 3 --range 0:240"), "counts particles"),
        json!([[1e6, 2e6, 4e6], 3])
    );
    assert_close(
        &numbers(&hist("z --bins 2")["axes"][0]["edges"]),
        &[0.5e-6, 1.5e-6, 2.5e-6],
        1e-15,
    );
    let energies = numbers(&hist("energy --bins 1")["axes"][0]["edges"]);
    for (energy, u) in energies.into_iter().zip([0.01f64, 200.0]) {
        assert_close(&[energy], &[(u.hypot(1.0) - 1.0) * 510_998.95], 1e-6);
    }
    assert_eq!(
        hist("z uz --bins 2 --where 'energy>20MeV'")["counts"],
        json!([[2e6, 0.0], [0.0, 4e6]])
    );
}

#[test]
fn moments_charge_and_emittance_are_weighted() {
    let (weights, z, u) = ([1.0, 2.0, 4.0], [0.5e-6, 1.5e-6, 2.5e-6], [0.01, 100.0, 200.0]);
    let mean =
        |value: &dyn Fn(usize) -> f64| (0..3).map(|at| weights[at] * value(at)).sum::<f64>() / 7.0;
    let covariance = |a: [f64; 3], b: [f64; 3]| {
        mean(&|at| a[at] * b[at]) - mean(&|at| a[at]) * mean(&|at| b[at])
    };
    let emittance = (covariance(z, z) * covariance(u, u) - covariance(z, u).powi(2)).sqrt();
    for momentum in ["uz", "momentum/z"] {
        let row = series().row(&format!("hist beam.h5 e z {momentum}"));
        assert_close(
            &numbers(&keys(&row["axes"][0], "mean rms")),
            &[mean(&|at| z[at]), covariance(z, z).sqrt()],
            1e-12,
        );
        assert_close(&numbers(&row["charge"]), &[-7e6 * 1.602_176_634e-19], 1e-12);
        assert_close(&numbers(&row["emittance"]), &[emittance], 1e-3);
    }
}

#[test]
fn what_is_missing_is_named_beside_what_is_there() {
    assert_mentions(&series().refusal("hist beam.h5 protons z"), &["e, none"]);
    assert_mentions(&series().refusal("hist beam.h5 e spin"), &["gamma", "weighting"]);
    assert_mentions(&series().refusal("hist beam.h5 none energy"), &["momentum/x", "position/x"]);
    assert_mentions(&series().refusal("hist torn.h5 e z"), &["weighting", "position/z"]);
    assert_eq!(series().row("hist beam.h5 none x")["particles"], 0);
}

#[test]
fn a_record_that_is_lost_is_not_taken_to_be_absent() {
    assert_mentions(&series().refusal("hist lost.h5 unweighted x"), &["gone.h5", "missing"]);
    assert_mentions(&series().refusal("hist lost.h5 unplaced x"), &["/gone", "missing"]);
    assert_mentions(&series().refusal("hist lost.h5 mixed x"), &["positionOffset/x", "SI"]);
    assert_mentions(
        &series().run("check lost.h5").exits(1).text(),
        &["error: lost.h5", "whole iteration: none"],
    );
}

#[test]
fn cuts_on_ids_are_exact() {
    let counted = |sign: &str| {
        series().row(&format!("hist lost.h5 ids x --where 'id{sign}{}'", (1u64 << 63) + 1))["particles"].clone()
    };
    assert_eq!(["==", ">", "<="].map(counted), [1, 1, 2]);
}

#[test]
fn check_finds_iterations_that_the_series_hides() {
    let folder = Folder::copy_of("series/h5");
    crate::common::copy(&series().join("groups.h5"), &folder.join("sim_020.h5"));
    crate::common::copy(&folder.join("sim_100.h5"), &folder.join("sim_0100.h5"));
    assert_mentions(
        &folder.run("check sim_%03T.h5").exits(1).text(),
        &["sim_020.h5 holds 4 iterations", "sim_0100.h5"],
    );
}

#[test]
fn snapshots_of_different_iterations_can_be_alike() {
    let run = series().run("diff counted/dump0.h5 counted/dump1.h5 --atol 500").exits(0);
    assert_mentions(&run.message, &["500 with iteration 1000"]);
}

#[test]
fn beams_of_other_codes_are_read_in_their_own_terms() {
    let mean = |row: &Value| numbers(&row["axes"][0]["mean"]);
    let hipace = series().row("hist hipace.h5 beam uz z");
    assert_close(&mean(&hipace), &[1000.0], 1e-12);
    assert_eq!(hipace["axes"][1]["unit"], Value::Null);

    assert_eq!(
        series().row("hist impactx.h5 beam x --bins 1")["axes"][0]["edges"],
        json!([-1e-3, 1e-3])
    );
    assert_mentions(&series().refusal("hist impactx.h5 beam ux"), &["reference particle"]);
    assert_mentions(&series().text("ls impactx.h5"), &["s = 1 m"]);

    let bunch = series().row("hist beamphysics.h5 electron energy");
    assert_close(&mean(&bunch), &[1e9f64.hypot(510_998.95) - 510_998.95], 1e-9);
    assert_eq!(keys(&bunch, "particles charge"), json!([2, -2e-12]));
}

#[test]
fn du_sums_over_iterations() {
    assert_eq!(
        keys(&series().row("du groups.h5"), "stored_bytes logical_bytes"),
        json!([4 * 4 * 12 * 8, 4 * 24 * 8])
    );
}

#[test]
fn check_names_the_broken_iteration_and_the_last_whole_one() {
    for ending in ["h5", "json", "toml"] {
        let folder = Folder::copy_of(&format!("series/{ending}"));
        assert_mentions(&folder.text("check --deep"), &["no errors", "last whole iteration: 5000"]);
        folder.truncate(&format!("sim_5000.{ending}"), 100);
        let findings = folder.run("check --json").exits(1).rows();
        assert!(
            findings
                .iter()
                .all(|finding| (finding["severity"] == "error") == (finding["iteration"] == 5000)),
            "{findings:?}"
        );
        assert_mentions(&folder.run("check").text(), &["sim_5000", "last whole iteration: 100"]);
    }
}

#[test]
fn only_a_deep_check_decodes() {
    let folder = Folder::copy_of("series");
    let mut bytes = fs::read(folder.join("linked.h5")).unwrap();
    let frame = bytes.windows(4).position(|magic| magic == b"\x28\xb5\x2f\xfd").unwrap();
    bytes[frame] = 0;
    fs::write(folder.join("linked.h5"), bytes).unwrap();
    folder.run("check linked.h5").exits(0);
    assert_mentions(&folder.run("check linked.h5 --deep").exits(1).text(), &["zstd", "/far"]);
}

#[test]
fn check_explains_why_openpmd_api_refuses() {
    assert_mentions(
        &series().text("check converted"),
        &["simData_0000.h5 holds iteration 1", "openPMD-api"],
    );
    assert_mentions(
        &series().text("check beamphysics.h5"),
        &["iterationEncoding", "openPMDextension", "refuses"],
    );
}

#[test]
fn diff_works_across_formats_and_chunks() {
    for other in ["groups.h5", "json", "toml"] {
        assert_eq!(series().rows(&format!("diff h5 {other}")), [Value::Null; 0], "{other}");
    }
}

#[test]
fn diff_gives_the_largest_difference_and_its_place() {
    let folder = Folder::copy_of("series");
    let text = fs::read_to_string(folder.join("toml/sim_020.toml")).unwrap();
    fs::write(
        folder.join("toml/sim_020.toml"),
        text.replace("35.0", "35.5").replace("21.0", "21.25"),
    )
    .unwrap();
    let rows = folder.run("diff h5 toml --json").exits(1).rows();
    assert_eq!(
        rows.iter()
            .map(|row| keys(row, "iteration path differing largest index"))
            .collect::<Value>(),
        json!([[20, "meshes/rho", 2, 0.5, [2, 3]]])
    );
    assert_eq!(
        column(&folder.run("diff h5 toml --atol 0.3 --json").rows(), "differing"),
        json!([1])
    );
    folder.run("diff h5 toml --rtol 0.02").exits(0);
    let squares: f64 = folder.values("toml rho -i 20").iter().map(|value| value * value).sum();
    let measures = numbers(&keys(&rows[0], "relative_l2 largest_over_peak"));
    assert_close(&measures, &[(0.3125 / squares).sqrt(), 0.5 / 43.0], 1e-12);
    folder.run("diff h5 toml --peak-tol 0.011").exits(1);
    folder.run("diff h5 toml --peak-tol 0.012").exits(0);
    fs::remove_file(folder.join("toml/sim_100.toml")).unwrap();
    assert_mentions(
        &folder.run("diff h5 toml -i 100").exits(1).text(),
        &["iteration 100: only in h5"],
    );
}
