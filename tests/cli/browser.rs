//! The browser in a real pseudo-terminal.

use std::fs;
use std::time::Duration;

use crate::common::terminal::Terminal;
use crate::common::{Folder, assert_mentions, copy};
use insta::assert_snapshot;

const ESCAPE: &str = "\x1b";

fn demo() -> Folder {
    Folder::fixture("../../assets/demo")
}

/// Iterations 0, 20, 100 and 5000 of a mesh that counts up from the number, with a NaN in 100.
fn ramps() -> Folder {
    Folder::copy_of("series/h5")
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn the_views_of_a_mesh() {
    let mut screen = demo().browse("");
    assert_snapshot!("heatmap", screen.settled("V/m"));
    screen.press("x").until("the line", |screen| {
        ["x = 0 m, y = 0 m", "min "].iter().all(|text| screen.text().contains(text))
    });
    assert_snapshot!("lineout", screen.settled("[48,6,128]"));
    assert_snapshot!(
        "values",
        screen
            .press("2\t")
            .until("numbers", |screen| !screen.text().contains(['…', '▾']))
            .settled("stored values")
    );
    assert_snapshot!(
        "chunks",
        screen.press("4").shows("4 chunks, ").press("j").settled("max 3.263607e11")
    );
    assert_snapshot!("time", screen.press("5").settled("here min"));
    assert_snapshot!("space", screen.press("6").settled("by species"));
    assert_snapshot!("help", screen.press("?").settled("Keys"));
    assert_eq!(screen.press("q").end(), 0);
}

#[test]
fn without_a_terminal_it_lists() {
    assert_eq!(demo().text(". E -i 400"), demo().text("ls . E -i 400"));
    assert_mentions(&demo().refusal("-i 400 ls"), &["behind the command"]);
}

#[test]
fn a_species_shows_its_phase_space_and_its_spectrum() {
    let mut screen = demo().browse(". beam");
    screen.shows("uz: mean").press("e").shows("energy (MeV)");
    assert_snapshot!("spectrum", screen.press("fenergy>60MeV\r").settled("of 4,000"));
    screen
        .press("f,,nonsense\r")
        .shows("'nonsense'")
        .press(ESCAPE)
        .until("dialog", |screen| !screen.text().contains("nonsense"));
    screen.press("Xx\rYux\r").shows("emittance");
}

#[test]
fn the_first_nan_is_one_key_away() {
    let folder = ramps();
    assert_snapshot!(
        "nan",
        folder
            .browse("")
            .press("n")
            .shows("first NaN: iteration 100, meshes/rho at [2, 3]")
            .settled("1 NaN   NaN at")
    );
}

#[test]
fn a_short_file_costs_only_its_own_iteration() {
    let folder = ramps();
    folder.truncate("sim_5000.h5", 900);
    let mut screen = folder.browse("");
    screen.shows("min 100  max 123").press("]").shows("iteration 5000").shows("900");
    assert_snapshot!("check", screen.press("7").settled("last whole iteration: 100"));
}

#[test]
fn the_slice_and_the_zoom_survive_a_step() {
    let mut screen = demo().browse("lwfa_000800.h5 E/z");
    screen.shows("iteration 800").press(".+]").shows("iteration 1200");
    screen.press("ycommand\r").shows("meshes/E/z --slice='24:73,7,64:192' -i 1200");
    assert!(contains(&screen.sent, "\x1b]52;c;"));
}

#[test]
fn search_finds_paths_and_attributes() {
    let mut screen = demo().browse("");
    screen.press("/beamweight\r").shows("min 4672");
    screen
        .press("/thetaMode\r")
        .shows("θ = 0°")
        .press(">")
        .shows("θ = 45°")
        .press("m.")
        .shows("mode 1 cos");
}

#[test]
fn the_mouse_picks_rows_iterations_and_cells() {
    let mut screen = demo().browse("");
    screen
        .shows("V/m")
        .click(6, 11)
        .shows("meshes/rho  y = 0 m")
        .click(5, 1)
        .shows("iteration 400");
    screen.shows("min ").click(31, 17).shows("C/m³ at z=50.");
}

#[test]
fn a_running_job_grows_on_screen() {
    let (folder, source) = (ramps(), Folder::fixture("series/h5"));
    fs::remove_file(folder.join("sim_5000.h5")).unwrap();
    let mut screen = folder.browse("");
    screen.shows("max 123").press("F").shows("following");
    fs::write(folder.join("sim_5000.h5"), &fs::read(source.join("sim_5000.h5")).unwrap()[..900])
        .unwrap();
    screen.shows("! 5000").shows("iteration 100");
    copy(&source.join("sim_5000.h5"), &folder.join("sim_5000.h5"));
    screen.shows("max 5023");
}

#[test]
fn series_below_the_folder_can_be_opened() {
    demo()
        .browse("")
        .shows("HDF5")
        .press("o")
        .shows("Open a series")
        .press("slice\r")
        .shows("bp5/slice_%06T.bp5")
        .shows("V/m");
    Folder::fixture("series")
        .browse(". rho")
        .shows("Open a series")
        .press("groups\r")
        .shows("meshes/rho");
}

#[test]
fn a_partial_view_says_so_and_does_not_delay_quitting() {
    let folder = Folder::hollow();
    let mut screen = folder.browse("hollow.h5 plane");
    assert_eq!(screen.shows("% of the data").shows("max 7.25").press("q").end(), 0);
}

#[test]
fn a_picture_is_written_but_nothing_overwritten() {
    let folder = ramps();
    let mut screen = folder.browse("");
    screen
        .shows("max 5023")
        .press("w\r")
        .shows("wrote rho_5000.png")
        .press("w\r")
        .shows("wrote rho_5000-2.png")
        .press("wrho_5000.png")
        .shows("exists already");
    assert!(fs::read(folder.join("rho_5000.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn signals_and_mistakes_leave_the_terminal_as_it_was() {
    for signal in ["TERM", "HUP", "KILL"] {
        let mut screen = demo().browse("");
        let process = screen.shows("V/m").process();
        demo().shell(&format!("kill -{signal} {process}")).exits(0);
        assert_ne!(screen.end(), 0);
    }
    let mut screen = demo().browse(". rhoo");
    assert_eq!(screen.end(), 2);
    assert_mentions(&screen.text(), &["did you mean meshes/rho"]);
}

#[test]
fn ctrl_z_lends_the_terminal_to_the_shell() {
    let shell = r#"/bin/bash -mc '"$0" . rho; echo asleep; read; fg'"#;
    let mut screen = Terminal::start(&demo(), shell, "", [80, 24]);
    let before = screen.settled("C/m³");
    screen.press("\x1a").wait_for("asleep", |screen| screen.text().contains("asleep"));
    assert!(!screen.screen().alternate_screen() && !screen.screen().hide_cursor());
    assert_eq!(screen.press("\n").settled("C/m³"), before);
    assert_eq!(screen.press("[").shows("2800").press("q").end(), 0);
}

#[test]
fn colours_and_graphics_follow_the_terminal_and_the_flags() {
    let cases = [
        ("", "", "\x1b[38;5;"),
        ("COLORTERM=truecolor", "", "\x1b[38;2;"),
        ("", "--graphics kitty", "\x1b_G"),
        ("", "--graphics sixel", "\x1bP"),
    ];
    for (variables, flags, sequence) in cases {
        Terminal::start(&demo(), variables, flags, [80, 24])
            .shows("V/m")
            .until(sequence, |screen| contains(&screen.sent, sequence));
    }
    assert!(
        Terminal::start(&demo(), "LANG=en_US.ISO-8859-1", "", [80, 24]).settled("V/m").is_ascii()
    );
}

#[test]
fn an_idle_browser_sends_nothing() {
    let mut screen = demo().browse("");
    screen.settled("V/m");
    assert!(!screen.receive(Duration::from_millis(1500)));
}

#[test]
fn behind_ssh_a_frame_waits_for_the_receipt_of_the_last() {
    let mut screen = Terminal::start(&demo(), "SSH_TTY=/dev/pts/0", "", [200, 50]);
    let await_question = |screen: &mut Terminal| {
        while !screen.sent.ends_with(b"\x1b[6n") {
            assert!(screen.receive(Duration::from_secs(30)));
        }
    };
    await_question(&mut screen);
    let before = screen.sent.len();
    screen.press("[[[").receive(Duration::from_millis(300));
    assert_eq!(screen.sent.len(), before);
    while !screen.text().contains("iteration 2000") {
        screen.sent.clear();
        screen.press("\x1b[1;1R").receive(Duration::from_secs(1));
    }
}

#[test]
fn no_keys_at_any_size_end_the_browser() {
    let keys: Vec<_> = "hjkljjllHJKL\t\r[]{}1234567xp,.<>+-0mvesc%rnN"
        .chars()
        .map(String::from)
        .chain(["/\r", "Y\r", "y\r\r", "??"].map(String::from))
        .collect();
    let sizes = [[80, 24], [1, 1], [20, 5], [57, 3], [200, 50], [3, 40], [60, 9]];
    let mut seed = 1u64;
    for series in
        ["../../../assets/demo", "storage.h5", "modes.h5", "steering.h5", "beam.h5", "smilei.h5"]
    {
        let mut screen = Folder::fixture("series").browse(series);
        screen.shows("1plot");
        for size in sizes {
            screen.resize(size);
            for _ in 0..40 {
                seed = seed
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1_442_695_040_888_963_407);
                screen
                    .press(&keys[(seed >> 33) as usize % keys.len()])
                    .receive(Duration::from_millis(2));
            }
        }
        let status = screen.press("\x03").end();
        assert_eq!(
            status,
            0,
            "{series}: {:?}",
            String::from_utf8_lossy(&screen.sent).rsplit("\x1b[?1049l").next()
        );
    }
}
