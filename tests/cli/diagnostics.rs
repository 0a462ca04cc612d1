//! `beam`, `laser` and `--density`, against the codes' own diagnostics and against known answers.

use serde_json::{Value, json};

use crate::common::{assert_close, assert_mentions, column, numbers};
use crate::producers::{codes, made};

const C: f64 = 299_792_458.0;

/// Each of the columns is within a relative tolerance of its value.
#[track_caller]
fn assert_columns(row: &Value, tolerance: f64, expected: &[(&str, f64)]) {
    for (name, value) in expected {
        let found = row[name].as_f64().unwrap_or(f64::NAN);
        assert!((found / value - 1.0).abs() <= tolerance, "{name} is {found:e}, not {value:e}");
    }
}

#[test]
fn a_beam_is_as_warpx_reports_it() {
    let reported = [
        ("charge", -1e-11),
        ("gamma", 99.997_350_737),
        ("mean_z", 3.320_674_750e-6),
        ("sigma_x", 1.001_540_159e-6),
        ("norm_emittance_y", 2.706_489_886e-7),
    ];
    assert_columns(&codes().row("beam rz beam"), 1e-7, &reported);
}

#[test]
fn a_beam_in_two_dimensions_has_a_charge_per_metre_and_no_second_plane() {
    let row = codes().row("beam mr2d beam");
    assert_columns(
        &row,
        1e-7,
        &[("charge", -1.428_571_429e-5), ("norm_emittance_x", 1.118_802_668e-6)],
    );
    assert_eq!(json!([row["sigma_y"], row["emittance_y"]]), json!([null, null]));
    assert_mentions(&codes().text("beam mr2d beam"), &["µC/m", "A/m", "no axis y"]);
}

#[test]
fn a_beam_is_as_impactx_reports_it() {
    let reported = [
        ("time", 2.4),
        ("charge", 7.38e-11),
        ("emittance_x", 5.433_952_386e-7),
        ("norm_emittance_x", 1.579_147_269e-7),
        ("alpha_x", -0.802_879_116_5),
        ("beta_x", 3.648_131_652),
        ("dispersion_x", 0.061_510_422_86),
    ];
    assert_columns(&codes().row("beam impactx-losses/monitor.h5 beam -i last"), 1e-8, &reported);
    assert_mentions(
        &codes().text("beam impactx-losses/monitor.h5 beam"),
        &["transmission", "73.8"],
    );
    let lost = codes().row("beam impactx-losses/particles_lost.h5 beam");
    assert_eq!(
        json!([lost["particles"], lost["energy"], lost["charge"]]),
        json!([131, null, null])
    );
}

#[test]
fn monitors_join_along_the_beam_line() {
    let rows = made().rows("beam monitors beam");
    assert_eq!(column(&rows, "time"), json!([0.5, 2.5, 4.5]));
    assert_mentions(rows[1]["series"].as_str().unwrap(), &["middle"]);
    assert_mentions(&made().text("beam monitors beam"), &["75 to 100 %"]);
}

#[test]
fn a_bunch_at_a_screen_is_as_beam_physics_reports_it() {
    let row = codes().row("beam beamphysics-particles electron");
    let reported = [
        ("charge", -9.519_071_416e-11),
        ("energy_spread", 404_622.546_5),
        ("sigma_t", 2.013_316_026e-12),
        ("sigma_xp", 6.090_209_047e-5),
        ("beta_x", 9.514_800_18),
        ("dispersion_x", -0.007_218_834_959),
    ];
    assert_columns(&row, 1e-6, &reported);
    // It is a Gaussian in time.
    let peak = 9.519e-11 / (2.013e-12 * std::f64::consts::TAU.sqrt());
    assert_columns(&row, 0.1, &[("peak_current", peak)]);
    assert_eq!(
        codes().row("beam beamphysics-particles electron --where 'particleStatus!=1'")["particles"],
        50
    );
}

#[test]
fn a_picongpu_beam_runs_along_y() {
    let row = made().row("beam picongpu.h5 beam");
    assert_columns(&row, 1e-12, &[("norm_emittance_z", 6.0), ("sigma_zp", 0.03)]);
}

#[test]
fn moments_and_currents_hold_far_away_and_beside_a_straggler() {
    let current = 1e-12 * C / 2e-6;
    let far = made().row("beam beams.h5 far");
    assert_columns(&far, 1e-6, &[("sigma_z", 2e-6 / 12f64.sqrt())]);
    assert_eq!(far["dispersion_x"], 0.0);
    for row in [far, made().row("beam beams.h5 straggler")] {
        assert_columns(&row, 0.01, &[("peak_current", current)]);
    }
    let slices = made().rows("beam beams.h5 far --slices 4");
    assert_eq!(column(&slices, "particles"), json!([500, 500, 500, 500]));
    assert_close(&numbers(&column(&slices, "current")), &[current; 4], 1e-3);
}

#[test]
fn what_has_no_value_is_null() {
    let cold = made().row("beam beams.h5 cold");
    assert_eq!(json!([cold["energy"], cold["sigma_xp"], cold["beta_x"]]), json!([0.0, null, null]));
    let none = made().row("beam beams.h5 far --where 'uz<0'");
    assert_eq!(json!([none["particles"], none["charge"], none["energy"]]), json!([0, 0.0, null]));
    assert_mentions(&made().refusal("beam beams.h5 far --slices 0"), &["slices"]);
}

#[test]
fn the_text_of_a_beam_fits_a_terminal() {
    let text = codes().text("beam impactx-losses beam");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn a_density_turns_a_normalised_run_into_its_twin_in_si() {
    assert_eq!(codes().row("beam hipace-norm witness")["charge"], Value::Null);
    let twin = codes().row("beam hipace-si witness");
    let names = ["time", "charge", "energy", "sigma_z", "norm_emittance_x", "peak_current"];
    let expected = names.map(|name| (name, twin[name].as_f64().unwrap()));
    assert_columns(&codes().row("beam hipace-norm witness --density 1e17cm^-3"), 1e-5, &expected);
    // The cold wave-breaking field and the charge density of 1e23 /m³.
    for (mesh, unit) in [("Ez", 3.040_82e10), ("rho", 1.602_177e4)] {
        let peak = |flags| {
            numbers(&codes().row(&format!("stats hipace-norm-fields {mesh} {flags}"))["max"])[0]
        };
        assert_close(&[peak("--si --density 1e23") / peak("")], &[unit], 1e-5);
    }
    assert_mentions(&codes().refusal("ls hipace-norm --density 0"), &["--density"]);
}

#[test]
fn envelopes_are_as_lasy_reports_them() {
    let reported = [
        ("a0", 0.994_767_9),
        ("peak_field", 3.992_378e12),
        ("waist", 2.828_86e-5),
        ("duration", 1.500_15e-14),
        ("energy", 1.0),
    ];
    assert_columns(&codes().row("laser lasy-xyt"), 1e-4, &reported);
    // Its spot lies off the axis, in three complex modes.
    assert_columns(
        &codes().row("laser lasy-rt"),
        5e-3,
        &[("a0", 1.404_776), ("waist", 2e-5), ("energy", 1.0)],
    );
}

#[test]
fn a_slice_of_an_envelope_has_no_energy() {
    let row = codes().row("laser hipace-laser");
    assert_columns(&row, 0.02, &[("a0", 1.5), ("waist", 25e-6), ("duration", 5e-6 / C)]);
    assert_eq!(row["energy"], Value::Null);
}

#[test]
fn resolved_modes_give_the_laser_of_the_input() {
    let input = [("a0", 2.5), ("wavelength", 3.2e-6), ("waist", 7e-6), ("duration", 7e-15)];
    assert_columns(&codes().row("laser rz"), 0.06, &input);
    assert_columns(&codes().row("laser rz E/x"), 0.06, &input);
    assert_eq!(codes().row("laser rz E/y")["a0"], Value::Null);
}

#[test]
fn a_wake_and_a_bunch_do_not_pass_for_the_laser() {
    let pulse = [
        ("a0", 2.0 * (-1f64 / 64.0).exp()),
        ("wavelength", 0.8e-6),
        ("waist", 6e-6),
        ("duration", 1.5e-6 / C),
        ("center", 38e-6),
    ];
    assert_columns(&made().row("laser lasers.h5"), 0.01, &pulse);
    assert_eq!(made().row("laser lasers.h5 dark")["a0"], Value::Null);
    assert_mentions(&codes().refusal("laser hipace-si"), &["neither a laser envelope"]);
}
