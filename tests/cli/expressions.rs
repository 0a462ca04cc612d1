//! Expressions, regions and cuts, against what `dump` gives of the stored values.

use serde_json::{Value, json};

use crate::common::{Folder, assert_close, assert_mentions, column, numbers};

const C: f64 = 299_792_458.0;

fn demo() -> Folder {
    Folder::fixture("../../assets/demo")
}

/// Those columns of the beam in the last iteration.
fn beam<const N: usize>(names: [&str; N]) -> [Vec<f64>; N] {
    let rows = demo().rows(&format!("dump . beam {}", names.join(" ")));
    names.map(|name| numbers(&column(&rows, name)))
}

fn last(expression: &str, flags: &str) -> Value {
    demo().row(&format!("trend . '{expression}' -i last {flags}"))[expression].clone()
}

#[test]
fn a_slash_divides_unless_it_leads_to_a_member() {
    let line = |what: &str| demo().values(&format!(". '{what}' --si --slice 5,7"));
    let pairs = || line("E/x").into_iter().zip(line("B/y"));
    assert_close(&line("E/x/c - B/y"), &pairs().map(|(e, b)| e / C - b).collect::<Vec<_>>(), 1e-12);
    assert_close(
        &line("(-Ex^2/c^2 * 2^-1)"),
        &pairs().map(|(e, _)| -(e / C).powi(2) / 2.0).collect::<Vec<_>>(),
        1e-12,
    );
    assert_close(&line("E/x in GV/m"), &pairs().map(|(e, _)| e / 1e9).collect::<Vec<_>>(), 1e-12);
}

#[test]
fn units_carry_through() {
    for (expression, unit) in [
        ("abs(E)", json!("V/m")),
        ("E/x^2", json!("V²/m²")),
        ("integral(eps0*E/x^2, x, z)", json!("J/m")),
        ("rho/q_e in cm^-3", json!("cm^-3")),
        ("E/x/(c*B/y)", json!(null)),
        ("2*beam/energy - 1MeV", json!("eV")),
    ] {
        assert_eq!(
            demo().row(&format!("stats . '{expression}' -i last"))["unit"],
            unit,
            "{expression}"
        );
    }
}

#[test]
fn a_mistake_is_named_and_pointed_at() {
    for (expression, parts) in [
        ("E/x + B/y", &["E/x is in V/m, but B/y is in T", "  ^^^^^^^^^\n"][..]),
        ("E/x * (2 +", &["expected a name", "\n            ^\n"]),
        ("2*beam/uzz", &["did you mean uz", "\n    ^^^^^^^^\n"]),
        ("E/x + E_rz/z", &["E/x and E_rz/z do not lie on one grid"]),
        ("E/x*beam/x", &["cannot be paired"]),
        ("max(x)", &["x is a coordinate only beside a mesh"]),
        ("max(E)", &["E is a vector"]),
        ("max(E/x, w)", &["has no axis w"]),
        ("sqr(E/x)", &["did you mean sqrt"]),
        ("sin(E/x)", &["must be a pure number"]),
        ("2c*B/y", &["c is no unit"]),
        ("E/x in kg", &["cannot be given in kg"]),
        (&format!("{}1{}", "(".repeat(65), ")".repeat(65)), &["at most 64 levels"]),
        (&["E/x"; 257].join("+"), &["at most 256"]),
    ] {
        assert_mentions(&demo().refusal(&format!("dump . '{expression}'")), parts);
    }
}

#[test]
fn code_units_do_not_mix_with_si() {
    let folder = Folder::fixture("codes/hipace-norm");
    assert_mentions(&folder.refusal("trend . 'sum(witness/q)'"), &["the weight is in code units"]);
    assert_mentions(&folder.refusal("hist . witness uz --where 'x<2um'"), &["x is in code units"]);
}

#[test]
fn particles_are_reduced_by_their_weights() {
    let [z, w, energy] = beam(["z", "w", "energy"]);
    let passing =
        || z.iter().zip(&w).zip(&energy).filter(|(_, energy)| **energy > 7e7).map(|(pair, _)| pair);
    let weight: f64 = passing().map(|(_, w)| w).sum();
    let mean = passing().map(|(z, w)| z * w).sum::<f64>() / weight;
    let spread = (passing().map(|(z, w)| w * (z - mean).powi(2)).sum::<f64>() / weight).sqrt();
    for (expression, expected) in
        [("mean(beam/z)", mean), ("std(beam/z + 1km)", spread), ("sum(beam/z/z)", weight)]
    {
        assert_close(&numbers(&last(expression, "--where 'energy>70MeV'")), &[expected], 1e-6);
    }
    assert_eq!(
        [last("sum(beam/z)", "--where 'uz<0'"), last("max(beam/z)", "--where 'uz<0'")],
        [json!(0.0), json!(null)]
    );
}

#[test]
fn a_range_keeps_its_ends_and_a_point_can_be_interpolated() {
    let row = demo().row("dump . E/z --at x=0,y=0");
    let at = |index: f64| {
        row["axes"][0]["start"].as_f64().unwrap() + index * row["axes"][0]["step"].as_f64().unwrap()
    };
    let line = demo().values(". E/z --si --at x=0,y=0");
    let range = format!(". E/z --si --at x=0,y=0,z={}:{}um", at(3.0) * 1e6, at(6.0) * 1e6);
    assert_close(&demo().values(&range), &line[3..=6], 0.0);
    let between =
        demo().values(&format!(". E/z --si --slice 5,7 --at z={} --interpolate", at(3.25)));
    let line = demo().values(". E/z --si --slice 5,7");
    assert_close(&between, &[0.75 * line[3] + 0.25 * line[4]], 1e-9);
}

#[test]
fn a_histogram_takes_weights_sums_and_a_unit_on_one_end() {
    let [w, uz] = beam(["w", "uz"]);
    let weighted = demo().row("hist . beam 'z - c*t' --weight uz");
    assert_close(
        &numbers(&weighted["weight"]),
        &[w.iter().zip(uz).map(|(w, uz)| w * uz).sum()],
        1e-12,
    );

    let each = demo().rows("hist . beam energy --range 20:100MeV --bins 4 -i all");
    assert_eq!(each[0]["axes"][0]["edges"], json!([2e7, 4e7, 6e7, 8e7, 1e8]));
    let added: Vec<f64> =
        (0..4).map(|bin| each.iter().map(|row| numbers(&row["counts"])[bin]).sum()).collect();
    assert_close(
        &numbers(&demo().row("hist . beam energy --range 20:100MeV --bins 4 --sum")["counts"]),
        &added,
        1e-12,
    );
    let particles = numbers(&column(&demo().rows("hist . beam energy -i all"), "particles"));
    assert_eq!(
        numbers(&demo().row("hist . beam energy --sum")["particles"]),
        [particles.iter().sum::<f64>()]
    );
}

#[test]
fn a_histogram_is_drawn_in_the_units_of_the_field() {
    assert_mentions(&demo().text("hist . beam energy"), &["dQ/dE", "C/MeV"]);
    assert_mentions(&demo().text("hist . beam z"), &["current (A)", "1000┤"]);
}

#[test]
fn chosen_particles_are_followed_by_id() {
    let ids = |flags: &str| {
        let mut ids = numbers(&column(
            &demo().rows(&format!("dump . beam id --where 'uz>145' {flags}")),
            "id",
        ));
        ids.sort_by(f64::total_cmp);
        ids
    };
    let (chosen, before) = (ids("-i last"), ids("--select-at last -i 2800"));
    assert!(before.len() > 10 && before.iter().all(|id| chosen.contains(id)));
    assert_eq!(
        demo().row("hist . beam uz --where 'uz>145' --select-at last -i 2800")["particles"],
        before.len()
    );
}

#[test]
fn large_ids_are_compared_and_subtracted_exactly() {
    let folder = Folder::fixture("codes/impactx-24");
    let ids = |flags: &str| -> Vec<u64> {
        let rows = folder.rows(&format!("dump . beam id {flags}"));
        rows.iter().map(|row| row["id"].as_u64().unwrap()).collect()
    };
    let highest = ids("").into_iter().max().unwrap();
    assert!(highest > 1 << 63);
    assert_eq!(ids("--where 'id == max(id)'"), [highest]);
    assert!(ids(&format!("--where 'id == {}'", highest + 1)).is_empty());
    assert_eq!(ids(&format!("--where '{} - id == 1'", highest + 1)), [highest]);
}

#[test]
fn the_axis_of_a_spectrum_is_a_coordinate() {
    let centroid = "sum(k_z*spectrum(E/x, z)^2)/sum(spectrum(E/x, z)^2)";
    let line = demo().row("dump . 'spectrum(E/x, z)^2' --at x=0,y=0");
    let (step, power) = (line["axes"][0]["step"].as_f64().unwrap(), numbers(&line["values"]));
    let k: Vec<_> = (0..power.len()).map(|index| index as f64 * step).collect();
    let expected =
        k.iter().zip(&power).map(|(k, power)| k * power).sum::<f64>() / power.iter().sum::<f64>();
    assert_close(&numbers(&last(centroid, "--at x=0,y=0")), &[expected], 1e-9);
}

#[test]
fn a_field_map_has_a_magnitude() {
    let folder = Folder::fixture("codes/beamphysics-fieldmesh");
    let [r, z] = ["r", "z"].map(|name| folder.values(&format!(". 'abs(electricField/{name})'")));
    let expected: Vec<_> = r.iter().zip(z).map(|(r, z)| r.hypot(z)).collect();
    assert_close(&folder.values(". 'abs(electricField)'"), &expected, 1e-12);
}

#[test]
fn a_trend_of_a_mesh_is_the_same_beside_one_of_particles() {
    let peak = |more: &str| column(&demo().rows(&format!("trend . 'max(E/z)' {more}")), "max(E/z)");
    assert_eq!(peak(""), peak("'max(rho)' 'mean(beam/z)'"));
}
