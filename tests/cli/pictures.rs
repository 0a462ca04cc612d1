//! `opmd plot`, the drawing of `opmd hist`, and themes.

use std::fs;

use crate::common::{Folder, assert_mentions};
use insta::assert_snapshot;

fn demo() -> Folder {
    Folder::fixture("../../assets/demo")
}

#[test]
fn plots_in_a_pipe_are_plain_text() {
    assert_snapshot!("plot", demo().text("plot . E/z --at x=0,y=0"));
    assert_mentions(&demo().text("plot . beam"), &["z (µm)", "emittance"]);
    assert_snapshot!("hist", demo().text("hist . beam energy --bins 36"));
}

#[test]
fn the_extremes_are_those_of_the_cells() {
    for (field, region) in
        [("E/z", "--at y=0"), ("rho", "--slice 10:90:3,5,::-1"), ("E_rz/x", "--theta 1")]
    {
        let values = demo().values(&format!(". {field} {region} --si"));
        let [min, max] = [f64::min, f64::max]
            .map(|extreme| widgets::number(values.iter().copied().reduce(extreme).unwrap(), 7));
        assert_mentions(
            &demo().text(&format!("plot . {field} {region}")),
            &[&format!("min {min}  max {max}")],
        );
    }
}

#[test]
fn a_magnitude_is_the_same_in_cartesian_and_summed_components() {
    let peak = |arguments: &str| -> f64 {
        demo().text(arguments).rsplit(' ').nth(1).unwrap().parse().unwrap()
    };
    assert!((peak("plot . E") / peak("plot . E_rz") - 1.0).abs() < 0.02);
}

#[test]
fn gaps_and_nans_are_counted_apart_from_numbers() {
    let series = Folder::fixture("series");
    assert_mentions(
        &series.text("plot storage.h5 sparse"),
        &["min 3  max 5", "4 NaN", "4 Inf", "75% unwritten"],
    );
    assert_mentions(&series.text("plot storage.h5 vast --slice :,9,:"), &["max 7"]);
    assert_mentions(&series.text("plot storage.h5 complex --part imaginary"), &["min -2  max 4"]);
}

#[test]
fn a_gif_has_a_frame_for_each_readable_iteration() {
    let folder = Folder::copy_of("series/h5");
    folder.truncate("sim_020.h5", 900);
    assert_mentions(&folder.run("plot . rho -i all -o a.gif").exits(1).message, &["sim_020.h5"]);
    let frames =
        gif::Decoder::new(fs::File::open(folder.join("a.gif")).unwrap()).unwrap().into_iter();
    let bar = |frame: gif::Frame<'_>| -> Vec<u8> {
        frame
            .buffer
            .chunks(1280)
            .skip(100)
            .flat_map(|row| row[1110..].to_vec())
            .take(170 * 550)
            .collect()
    };
    let bars: Vec<_> = frames.map(|frame| bar(frame.unwrap())).collect();
    assert!(bars.len() == 3 && bars.iter().all(|bar| *bar == bars[0]));
    assert_mentions(&folder.refusal("plot . rho -i all -o a.png"), &[".gif"]);
    assert_mentions(&folder.refusal("plot . rho -o a.pdf"), &[".svg"]);
}

#[test]
fn an_svg_has_its_lettering_as_text() {
    let folder = Folder::empty();
    folder
        .text(&format!("hist '{}' beam z uz --where 'uz<500' -o a.svg", demo().join("").display()));
    assert_mentions(
        &fs::read_to_string(folder.join("a.svg")).unwrap(),
        &["z (µm)", "uz&lt;500", "iteration 3200", "<image"],
    );
}

#[test]
fn a_theme_in_the_config_folder_applies_and_its_mistakes_have_a_line() {
    let folder = Folder::copy_of("series/h5");
    let plot = || folder.shell("export XDG_CONFIG_HOME=\"$PWD\"; opmd plot . rho --colors 256");
    fs::create_dir(folder.join("opmd")).unwrap();
    fs::write(folder.join("opmd/theme.toml"), "\u{feff}[colors]\r\nborder = 99\r\n").unwrap();
    assert_mentions(&plot().exits(0).text(), &["38;5;99"]);
    fs::write(folder.join("opmd/theme.toml"), "[colors]\n\nborder = 'grene'").unwrap();
    assert_mentions(&plot().exits(2).message, &["theme.toml: line 3", "grene"]);
}
