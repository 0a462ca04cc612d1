//! Finding a series, and choosing its iterations and components.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::common::{Folder, assert_mentions, column, copy};
use serde_json::json;

#[test]
fn every_way_to_name_a_series() {
    for ending in ["h5", "json", "toml"] {
        let folder = Folder::copy_of(&format!("series/{ending}"));
        fs::write(folder.join("view.pmd"), format!("\u{feff}sim_%03T.{ending}\r\n")).unwrap();
        fs::write(folder.join("job_1.log"), "done\n").unwrap();
        fs::write(folder.join("settings.json"), "{\"steps\": 5000}").unwrap();
        fs::write(folder.join(format!("._sim_000.{ending}")), b"\0\x05\x16\x07").unwrap();
        let patterns = ["sim_%T.E", "sim_%03T.E", "sim_%T.%E", "'sim_*.E'", "sim_*"]
            .map(|name| name.replace(".E", &format!(".{ending}")));
        for name in patterns.iter().map(String::as_str).chain([".", "./", "view.pmd"]) {
            assert_eq!(
                folder.row(&format!("info {name}"))["iterations"],
                json!([0, 20, 100, 5000]),
                "{name}"
            );
            assert_eq!(
                folder.values(&format!("{name} rho -i 20 --slice 1,:2")),
                [26.0, 27.0],
                "{name}"
            );
        }
    }
}

#[test]
fn iterations_are_picked_by_number() {
    let folder = Folder::fixture("series");
    for series in ["h5", "groups.h5"] {
        let picked =
            |pick: &str| column(&folder.rows(&format!("ls {series} -i {pick}")), "iteration");
        assert_eq!(picked("20:100"), json!([20, 100]));
        assert_eq!(picked("last,first"), json!([0, 5000]));
        assert_eq!(picked("21:"), json!([100, 5000]));
        assert_mentions(&folder.refusal(&format!("ls {series} -i 50")), &["20 and 100"]);
    }
    assert_eq!(
        column(&folder.rows("ls h5/sim_100.h5 h5/sim_000.h5 rho"), "iteration"),
        json!([0, 100])
    );
}

#[test]
fn numbers_come_from_inside_unless_they_collide() {
    let folder = Folder::fixture("series");
    assert_eq!(folder.row("info counted")["iterations"], json!([500, 1000]));
    assert_eq!(folder.row("info converted")["iterations"], json!([0, 1, 14]));
    assert_eq!(folder.row("info converted/simData_0014.h5")["iterations"], json!([1]));
    assert_eq!(folder.values("converted ey -i 14 --slice 0,0"), [14.0]);
}

#[test]
fn names_are_labels_of_iterations_in_natural_order() {
    let info = Folder::fixture("series").row("info beamphysics.h5");
    assert_eq!((&info["iterations"], &info["labels"]), (&json!([0, 1]), &json!(["YAG2", "YAG10"])));
    assert_eq!(info["species"], json!(["electron"]));
}

#[test]
fn several_series_are_never_mixed_or_guessed() {
    let folder = Folder::copy_of("series/h5");
    for name in ["Fields0.h5", "Fields1.h5"] {
        copy(&Folder::fixture("series").join("groups.h5"), &folder.join(name));
    }
    assert_eq!(
        column(&folder.rows("info ."), "pattern"),
        json!(["Fields0.h5", "Fields1.h5", "sim_%03T.h5"])
    );
    assert_mentions(&folder.refusal("ls ."), &["Fields0.h5", "sim_%03T.h5"]);
}

#[test]
fn a_series_is_found_below_a_folder_without_one() {
    let folder = Folder::empty();
    copy(&Folder::fixture("series").join("h5"), &folder.join("diags/diag1"));
    assert_eq!(folder.row("info")["pattern"], "diags/diag1/sim_%03T.h5");
}

#[test]
fn names_need_not_be_utf8() {
    let folder = Folder::empty();
    for number in ["000", "020"] {
        let name = [b"caf\xe9_", number.as_bytes(), b".h5"].concat();
        copy(
            &Folder::fixture("series/h5").join(format!("sim_{number}.h5")),
            &folder.join(OsStr::from_bytes(&name)),
        );
    }
    assert_eq!(folder.values(". rho --slice 0,0"), [20.0]);
    assert_eq!(folder.row("info *.h5")["iterations"], json!([0, 20]));
}

#[test]
fn mistakes_get_a_hint() {
    let folder = Folder::fixture("series");
    assert_mentions(&folder.refusal("ls h5/simulation_%T.h5"), &["h5/sim_%03T.h5"]);
    assert_mentions(&folder.refusal("dump h5 roh"), &["did you mean rho"]);
    assert_mentions(&folder.refusal("ls h5 'E*'"), &["E*", "meshes/rho"]);
    assert_mentions(&folder.refusal("dump beam.h5 z"), &["ambiguous", "momentum/z"]);
    assert_mentions(&folder.refusal("dump beam.h5 momentum"), &["group", "momentum/z"]);
    assert_mentions(&folder.refusal("dump modes.h5 rz/x"), &["--theta"]);
    assert_mentions(&folder.refusal("plot h5 rho --slice 1,2"), &["one number"]);
    assert_mentions(
        &folder.refusal("dump h5 rho -o nowhere/a.csv"),
        &["nowhere/a.csv: No such file"],
    );
    assert_mentions(&folder.refusal("dump h5 rho --at q=0"), &["y, x"]);
    assert_mentions(&folder.refusal("dump h5 rho --at x=1mm"), &["outside"]);
}

#[test]
fn patterns_are_paths_tails_and_globs() {
    let paths = |pattern: &str| {
        column(&Folder::fixture("series").rows(&format!("ls beam.h5 {pattern}")), "path")
    };
    assert_eq!(paths("none"), json!(["particles/none/position/x"]));
    assert_eq!(
        paths("'position*/z' mass"),
        json!(["particles/e/mass", "particles/e/position/z", "particles/e/positionOffset/z"])
    );
}
