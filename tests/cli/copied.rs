//! What `y` copies is run as it is, and gives what was on screen.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::common::terminal::Terminal;
use crate::common::{Folder, assert_close, assert_mentions};

/// What is copied as `kind` once `keys` have led to a screen with `sign`.
fn copied(folder: &Folder, arguments: &str, keys: &str, sign: &str, kind: &str) -> String {
    let mut screen = Terminal::start(folder, "", arguments, [160, 40]);
    screen.settled("max");
    screen.press(keys).settled(sign);
    let clipboard = |screen: &Terminal| {
        let sent = String::from_utf8_lossy(&screen.sent);
        let (encoded, _) = sent.split_once("\x1b]52;c;")?.1.split_once(['\x1b', '\x07'])?;
        String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
    };
    screen.press(&format!("y{kind}\r")).wait_for("copy", |screen| clipboard(screen).is_some());
    clipboard(&screen).unwrap()
}

/// The words that Python prints of `expression` after `lines`, in another folder.
fn python(lines: &str, expression: &str) -> Vec<String> {
    let folder = Folder::empty();
    fs::write(folder.join("copied.py"), format!("{lines}\nprint(*({expression}).tolist())"))
        .unwrap();
    let printed = folder.shell("timeout 60 python3 copied.py").exits(0).text();
    printed.split_whitespace().map(String::from).collect()
}

#[test]
fn the_copied_command_draws_the_same_extremes() {
    let folder = Folder::fixture("codes");
    for (arguments, keys, sign) in [
        ("mr2d E/z", "+", "zoomed"),
        ("rz E/z", ">", "45°"),
        ("foil3d rho_nitrogen", "", "interpolated"),
        ("lasy-xyt laserEnvelope", "v", "rad"),
    ] {
        let mut screen = Terminal::start(&folder, "", arguments, [160, 40]);
        screen.settled("max");
        let shown = screen.press(keys).shows(sign).settled("min ");
        let drawn =
            folder.shell(&copied(&folder, arguments, keys, sign, "command")).exits(0).text();
        assert_mentions(&shown, &[drawn.lines().find(|line| line.starts_with("min ")).unwrap()]);
    }
}

#[test]
#[ignore = "needs numpy and openpmd-api, which .ci/run installs"]
fn the_copied_python_loads_the_values_of_a_mesh() {
    let folder = Folder::fixture("codes");
    for (arguments, region, library) in [
        ("fbpic E/z", "--theta 0 --si", "subprocess"),
        ("wake-t rho", "--theta 0", "subprocess"),
        ("lasy-rt laserEnvelope", "--theta 0", "subprocess"),
        ("lasy-xyt laserEnvelope", "--at y=0", "openpmd_api"),
        ("btd E/z --slice 3:40:2,5", "", "openpmd_api"),
        ("btd-killed E/z -i 1", "", "subprocess"),
        ("hipace-norm Ez", "", "subprocess"),
        ("foil3d rho_nitrogen", "--at y=0 --interpolate", "subprocess"),
    ] {
        let lines = copied(&folder, arguments, "", "max", "Python");
        assert_mentions(&lines, &[library]);
        let loaded = python(&lines, "values.ravel().view(np.float64)");
        let loaded: Vec<f64> = loaded.iter().map(|value| value.parse().unwrap()).collect();
        assert_close(&loaded, &folder.values(&format!("{arguments} {region}")), 1e-15);
    }
}

#[test]
#[ignore = "needs numpy and openpmd-api, which .ci/run installs"]
fn the_copied_python_keeps_the_cut_and_every_digit_of_an_id() {
    let folder = Folder::fixture("codes");
    for (series, species, cut, column) in [
        ("rz", "beam", "x>0", "id"),
        ("fbpic", "electrons", "uz>0.1", "id"),
        ("wake-t", "bunch", "x>0", "uz"),
    ] {
        let keys = format!("/{species}\rf{cut}\r");
        let lines = copied(&folder, series, &keys, " of ", "Python");
        let table =
            folder.text(&format!("dump {series} {species} {column} --where '{cut}' --format csv"));
        let expected: Vec<_> = table.lines().skip(1).collect();
        assert!(expected.len() > 10);
        assert_eq!(python(&lines, &format!("particles['{column}']")), expected);
    }
}
