//! What the codes write, against their own diagnostics and inputs.

use serde_json::{Value, json};

use crate::common::{Folder, assert_close, assert_mentions, column, numbers};

const CHARGE: f64 = 1.602_176_634e-19;

/// Output of the real codes.
pub fn codes() -> Folder {
    Folder::fixture("codes")
}

/// What write_physics.py writes.
pub fn made() -> Folder {
    Folder::fixture("physics")
}

fn axes(row: &Value, key: &str) -> Value {
    column(row["axes"].as_array().unwrap(), key)
}

fn mean(histogram: &Value) -> f64 {
    histogram["axes"][0]["mean"].as_f64().unwrap()
}

#[test]
fn warpx_ions_carry_their_ionisation() {
    let row = codes().row("hist foil3d nitrogen ionizationLevel");
    assert!(mean(&row) > 2.0);
    assert_close(
        &numbers(&row["charge"]),
        &[numbers(&row["weight"])[0] * mean(&row) * CHARGE],
        1e-12,
    );
}

#[test]
fn warpx_weights_in_two_dimensions_are_per_metre() {
    assert_eq!(made().row("ls warpx.h5 weighting")["unit"], "1/m");
    assert_eq!(codes().row("ls foil3d nitrogen/weighting")["unit"], Value::Null);
}

#[test]
fn filler_outside_of_refined_patches_is_unwritten() {
    // The same run in ADIOS2 has blocks of that many cells.
    for path in ["E_lvl1/z", "rho_lvl1"] {
        assert_eq!(codes().row(&format!("stats mr2d {path}"))["count"], 896);
    }
    // Zeros inside of two patches are data, and those between them are not.
    let rho = made().row("stats warpx.h5 rho_lvl1");
    assert_eq!(json!([rho["count"], rho["mean"]]), json!([256, 0.5]));
    assert_eq!(
        made().row("dump warpx.h5 rho_lvl1 --slice 10,7:11")["values"],
        json!([null, 0.0, 0.0, 128.0])
    );
}

#[test]
fn a_half_filled_snapshot_is_told_from_a_finished_one() {
    let findings = |number| codes().run(&format!("check btd --deep -i {number}")).text();
    assert_mentions(&findings(2), &["possibly unwritten", "0:18"]);
    assert!(!findings(1).contains("possibly"));
}

#[test]
fn normalised_units_hold_for_the_whole_series() {
    for (folder, series) in
        [(made(), "hipace"), (codes(), "hipace-norm"), (codes(), "hipace-norm-fields")]
    {
        assert_eq!(folder.row(&format!("info {series}"))["time_unit"], Value::Null);
        let mesh = folder.row(&format!("ls {series} Ez -i first"));
        assert_eq!(json!([mesh["unit"], axes(&mesh, "unit")]), json!([null, [null, null]]));
    }
    assert_close(&[mean(&made().row("hist hipace beam uz"))], &[1000.0], 1e-12);
}

#[test]
fn hipace_fields_in_si_have_units() {
    assert_eq!(codes().row("ls hipace-si ExmBy")["unit"], "V/m");
    assert_eq!(codes().row("ls hipace-laser Ez")["unit"], "V/m");
}

#[test]
fn early_impactx_has_its_path_length_with_the_beam() {
    assert_close(&numbers(&codes().row("info impactx-24")["time"]), &[6.0, 6.0], 1e-12);
    assert_mentions(&codes().text("hist impactx-24 beam pt"), &["minus the energy deviation"]);
}

#[test]
fn wake_t_has_a_pure_potential_and_sliced_particles() {
    assert_eq!(codes().row("ls wake-t a")["unit"], Value::Null);
    assert_eq!(made().values("wake_t.h5 position/z --slice 137:190:23"), [137.0, 160.0, 183.0]);
    let plasma = made().row("hist wake_t.h5 plasma z");
    assert_close(&[mean(&plasma)], &[(2.0 * 599.0 + 1.0) / 3.0 + 0.5], 1e-12);
}

#[test]
fn beam_physics_names_bunches_ions_and_field_maps() {
    assert_eq!(codes().row("hist beamphysics-named bunch1 x")["particles"], 680);
    for species in ["pbar", "hydride", "stated"] {
        for command in [format!("beam ions.h5 {species}"), format!("hist ions.h5 {species} uz")] {
            assert_close(&numbers(&made().row(&command)["charge"]), &[-1e-9], 1e-12);
        }
        assert_close(
            &[mean(&made().row(&format!("hist ions.h5 {species} energy")))],
            &[432.9e6],
            1e-3,
        );
    }
    let peak = codes().values("beamphysics-fieldmesh electricField/z --si --at r=0,z=0");
    assert_close(&[peak[0].hypot(peak[1])], &[25e6], 1e-12);
}

#[test]
fn smilei_has_dual_samples_before_and_real_envelopes() {
    assert_close(&numbers(&axes(&made().row("ls smilei.h5 Ex"), "start")), &[-0.5e-6, 0.0], 1e-15);
    assert_eq!(made().values("smilei.h5 Env_A_abs_mode_0 --slice 0"), [3.0, 4.0, 2.0, 1.0]);
}

#[test]
fn picongpu_has_its_slides_and_its_stagger_counted() {
    for path in ["E/x", "J/x"] {
        assert_eq!(
            axes(&made().row(&format!("ls picongpu.h5 {path}")), "start"),
            json!([0.0, 0.5])
        );
    }
    assert_close(
        &numbers(&axes(&made().row("ls picongpu.h5 ypy"), "start")),
        &[3200.5e-7, -0.5e-22],
        1e-15,
    );
}
