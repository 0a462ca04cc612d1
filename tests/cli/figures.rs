//! What a picture shows: expressions, levels, layers, differences, and its defaults.

use std::fs;

use crate::common::{Folder, assert_close, assert_mentions, repository};

fn demo() -> Folder {
    Folder::fixture("../../assets/demo")
}

fn codes() -> Folder {
    Folder::fixture("codes")
}

/// The least and the greatest value beneath a plot.
fn extremes(text: &str) -> [f64; 2] {
    let line = text.lines().find(|line| line.starts_with("min ")).unwrap();
    [1, 3].map(|word| line.split_whitespace().nth(word).unwrap().parse().unwrap())
}

fn range(values: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|extreme| values.iter().copied().reduce(extreme).unwrap())
}

/// The SVG of a command whose series is given from the repository's root.
fn svg(command: &str, series: &str, rest: &str) -> String {
    let folder = Folder::empty();
    folder.text(&format!("{command} '{}' {rest} -o a.svg", repository(series).display()));
    fs::read_to_string(folder.join("a.svg")).unwrap()
}

#[test]
fn an_expression_is_drawn_as_it_is_dumped() {
    for arguments in [
        "'E/x - c*B/y' --at y=0",
        "'max(abs(E/z), y) in GV/m'",
        "'mean(E/z, x, y)' --at x=-2:2um",
        "'envelope(E/x, z)' --at x=0.1um,y=0 --interpolate",
    ] {
        let drawn = extremes(&demo().text(&format!("plot . {arguments}")));
        assert_close(&drawn, &range(&demo().values(&format!(". {arguments}"))), 1e-6);
    }
    assert_mentions(
        &codes().text("plot mr2d 'mean(E_lvl1/z, x)'"),
        &["unwritten values are left out"],
    );
    assert_mentions(&demo().refusal("plot . 'max(E/z)'"), &["one number", "trend"]);
    assert_mentions(&demo().refusal("plot . 'E/z + rho'"), &["V/m", "C/m³"]);
}

#[test]
fn the_usual_cut_lies_on_the_axis_and_not_beside_it() {
    let text = codes().text("plot foil3d rho_nitrogen");
    assert_mentions(&text, &["y = 0 m (interpolated)"]);
    let on_axis = codes().values("foil3d rho_nitrogen --at y=0 --interpolate --si");
    assert_close(&extremes(&text), &range(&on_axis), 1e-6);
    assert!(!codes().text("plot foil3d rho_nitrogen --at y=0").contains("interpolated"));
}

#[test]
fn each_place_comes_from_the_finest_level() {
    let level = |number: u32| extremes(&codes().text(&format!("plot mr2d E/z --level {number}")));
    let composed = codes().text("plot mr2d E/z");
    assert_mentions(&composed, &["levels 0 to 1", "┌──", "──┘"]);
    assert!(level(1)[1] > 1.001 * level(0)[1] && extremes(&composed)[1] == level(1)[1]);
    assert_close(
        &extremes(&codes().text("plot mr2d '2*E/z'")),
        &extremes(&composed).map(|end| 2.0 * end),
        1e-6,
    );
    // The mean of a patch is not that of the mesh.
    assert_mentions(&codes().text("plot mr2d 'E/z - mean(E/z)'"), &["level 0"]);
    assert_mentions(&demo().text("plot . rho --at x=0,y=0"), &["levels 0 to 1"]);
    assert_mentions(&demo().text("plot . rho --at y=5um"), &["level 0"]);
    assert_mentions(&codes().refusal("plot mr2d E/z --level 2"), &["no refinement level 2"]);
}

#[test]
fn layers_lie_where_the_laser_and_the_beam_are() {
    let text = demo().text("plot . rho --over laser --over beam");
    assert_mentions(&text, &["A laser (transverse E), up to 9.1 TV/m", "B beam"]);
    let axis = text.lines().find(|line| line.contains("BB")).unwrap();
    assert!(axis.rfind('B').unwrap() < axis.find("AAA").unwrap());
    assert_mentions(
        &codes().text("plot wake-t rho --over laser --over bunch"),
        &["A |a|", "B bunch"],
    );
    assert_mentions(&demo().text("plot . E/z --at x=0,y=0 --over E/x"), &["A E/z", "B E/x"]);
    assert_mentions(&demo().refusal("plot . E/z --at x=0,y=0 --over rho"), &["another unit"]);
    for beneath in ["'integral(rho, y)'", "'rho - mean(rho)' --at y=0"] {
        assert_mentions(
            &demo().text(&format!("plot . {beneath} --over laser")),
            &["up to 9.1 TV/m", "AAA"],
        );
    }
    assert_mentions(&demo().refusal("plot . rho --over bean"), &["bean"]);
}

#[test]
fn two_runs_are_subtracted_cell_by_cell() {
    assert_eq!(extremes(&demo().text("plot . E/z --minus 'lwfa_%T.h5'")), [0.0; 2]);
    let [a, b] =
        ["hipace-norm", "hipace-norm-fields"].map(|run| codes().values(&format!("{run} Ez")));
    let difference: Vec<_> = a.iter().zip(b).map(|(a, b)| a - b).collect();
    let text = codes().text("plot hipace-norm Ez --minus hipace-norm-fields");
    assert_close(&extremes(&text), &range(&difference), 1e-6);
    assert_mentions(&demo().refusal("plot . E/z --minus bp5"), &["different grids"]);
    assert_mentions(&demo().refusal("plot . E/z --minus bp5 -i 400"), &["no iteration 400"]);
}

#[test]
fn limits_take_the_unit_of_what_is_drawn() {
    let plot = |rest: &str| demo().text(&format!("plot . {rest}"));
    assert_eq!(plot("E/z --limits -100:100GV/m"), plot("E/z --limits -1e11:1e11"));
    assert_eq!(
        plot("'E/z in GV/m' --limits -0.1:0.1TV/m"),
        plot("'E/z in GV/m' --limits -100:100")
    );
    assert_mentions(&plot("E/z --limits -100:100GV/m"), &["▲", "▼"]);
    assert_mentions(&demo().refusal("plot . E/z --limits 0:1T"), &["V/m"]);
}

#[test]
fn first_looks_show_the_physics() {
    let blowout = |flags: &str| codes().text(&format!("plot hipace-norm rho {flags}"));
    assert!(blowout("").contains('▼') && !blowout("--clip 0").contains('▼'));
    assert_mentions(&codes().text("hist fbpic electrons energy"), &["log"]);
    assert!(!demo().text("hist . beam energy").contains("log"));
    assert_mentions(&codes().text("plot beamphysics-particles electron"), &["uz against t"]);
    assert_mentions(&codes().text("plot lasy-xyt laserEnvelope"), &["t (fs)", "x (µm)"]);
    assert_mentions(&codes().text("plot btd E/z"), &["µm is possibly unwritten"]);
    assert_mentions(&codes().run("plot btd-killed E/z").text(), &["iteration 1"]);
}

#[test]
fn a_figure_names_its_run_and_its_numbers() {
    let beam = svg("hist", "assets/demo", "beam x ux");
    assert_mentions(&beam, &["demo: beam, ux against x", "charge -2.99", "emittance in x", "log)"]);
    let own = svg("plot", "assets/demo", "E/z --title 'a<b\u{202e}' --size 640x900");
    assert_mentions(&own, &["a&lt;b\\u{202e}", "width=\"640\" height=\"900\""]);
    for size in ["200x200", "4096x200", "200x4096"] {
        assert_mentions(
            &svg("plot", "assets/demo", &format!("rho --over beam --size {size}")),
            &["</svg>"],
        );
    }
}

#[test]
fn the_axes_of_a_histogram_stand_still_through_a_gif() {
    let folder = Folder::empty();
    let demo = repository("assets/demo");
    folder.text(&format!("hist '{}' beam energy -i all --size 640x400 -o a.gif", demo.display()));
    let frames = gif::Decoder::new(fs::File::open(folder.join("a.gif")).unwrap()).unwrap();
    let lettering = |frame: gif::Frame<'_>| -> Vec<u8> {
        let rows = frame.buffer.chunks(640).enumerate().take(370).skip(50);
        rows.flat_map(|(y, row)| if y > 338 { row } else { &row[..60] }).copied().collect()
    };
    let axes: Vec<_> = frames.into_iter().map(|frame| lettering(frame.unwrap())).collect();
    assert!(axes.len() == 8 && axes.iter().all(|own| *own == axes[0]));
}
