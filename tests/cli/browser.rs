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
    assert_snapshot!("time", screen.press("5vextr\r").settled("max 326"));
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
        .shows("no quantity nonsense")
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
    assert_mentions(&screen.text(), &["did you mean rho"]);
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
    let keys: Vec<_> = "hjkljjllHJKL\t\r[]{}1234567xpP,.<>+-0mRESebBzdsc%rnN"
        .chars()
        .map(String::from)
        .chain(["/\r", "Y\r", "y\r\r", "??", "v\r", "a\r", "O\r", "=\t\r"].map(String::from))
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

/// Presses `y`, and runs the command that is copied.
fn run_copied(screen: &mut Terminal, folder: &Folder, flags: &str) -> String {
    use base64::Engine;
    screen.sent.clear();
    screen.press("ycommand\r").shows("Sent to the clipboard").press("\r");
    let sent = String::from_utf8_lossy(&screen.sent).into_owned();
    let encoded = sent.split("\x1b]52;c;").nth(1).unwrap().split(['\x1b', '\x07']).next().unwrap();
    let command = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap();
    folder.shell(&format!("{} {flags}", String::from_utf8(command).unwrap())).exits(0).text()
}

#[test]
fn an_expression_is_completed_corrected_recalled_and_kept_in_the_tree() {
    let folder = ramps();
    let mut screen = folder.browse("");
    screen.shows("max 5023").press("=rh\t*2 + rhho").shows("did you mean rho");
    let row =
        screen.text().lines().position(|line| line.contains("rhho") && line.contains('›')).unwrap();
    let cells = (0..80).filter_map(|column| screen.screen().cell(row.try_into().unwrap(), column));
    assert_eq!(
        String::from_iter(cells.filter(|cell| cell.underline()).map(|cell| cell.contents())),
        "rhho"
    );
    screen.press("\x7f\x7f\x7f\x7f1\r").shows("max 10047").shows("= rho*2 + 1");
    screen.press("=\x1b[A0\r").shows("max 10056").press("k{").shows("max 47");
    screen.press("=max(rho) - min(rho)\r").shows("23").press("5").shows("over time");
    assert_eq!(run_copied(&mut screen, &folder, "--json").matches(":23.0").count(), 3);
}

#[test]
fn bare_names_are_those_of_the_selected_species() {
    let (folder, name) = (demo(), "mean(beam/energy) in MeV");
    let mean = folder.rows(&format!("trend . '{name}' -i last"))[0][name].as_f64().unwrap();
    let mut screen = folder.browse(". beam");
    screen
        .shows("uz: mean")
        .press("=mean(energy) in MeV\r")
        .shows(name)
        .shows(&format!("{} MeV", widgets::number(mean, 10)));
    screen.press("/beam\rXux/uz\r").shows("ux/uz: mean");
}

#[test]
fn particles_in_a_box_are_held_through_time_in_every_view() {
    let folder = Folder::copy_of("../../assets/demo");
    let mut screen = folder.browse(". beam");
    screen.shows("uz: mean").press("bllllkkk").shows("stretch").press("B").shows("held: step");
    let footer = screen.text().lines().last().unwrap().to_owned();
    let count = footer.split_whitespace().next().unwrap();
    assert!(!["0", "4,000"].contains(&count), "{footer}");
    screen.press("{").shows("iteration 400").shows(", 25 of 2,974");
    screen.press("}").shows(&format!(", {count} of 4,000"));
    screen.press("2").shows("held at 3200").shows(&format!("{count} of 4,000 macroparticles"));
    let rows = run_copied(&mut screen, &folder, "--json").lines().count();
    assert_eq!(rows.to_string(), count.replace(',', ""));
    screen.press("5").shows("energy over time").shows(&format!(" {count} macroparticles"));
    screen.press("1w").shows("filtered").press("held.h5\r").shows("wrote held.h5");
    assert_eq!(folder.rows("dump held.h5 beam").len(), rows);
}

#[test]
fn the_command_of_every_view_runs() {
    let folder = demo();
    let mut screen = folder.browse("");
    let views = [
        ("P", "integral(E/z, y)", "integral(E/z, y)"),
        ("P/E/x\rxE", "envelope(", "envelope("),
        ("S", "spectrum(", "spectrum("),
        ("S5", "waterfall over time", "E/x"),
        ("va0\r", "a0 over time", "a0"),
        ("2", "stored values", "0"),
        ("3", "unitSI", "unitSI"),
        ("4", "chunks, ", "E/x"),
        ("6", "by species", "beam"),
        ("7", "checked", "checked"),
        ("1xx/rho\ra\r", "laser (", "laser ("),
        ("/beam\r5acharge\r", "energy, charge over time", "charge"),
    ];
    for (keys, shown, printed) in views {
        screen.press(keys).settled(shown);
        assert_mentions(&run_copied(&mut screen, &folder, ""), &[printed]);
    }
}

#[test]
fn a_refined_mesh_has_a_key_for_its_levels_and_one_for_its_patch() {
    let mut screen = demo().browse(". rho");
    screen.shows("levels 0 to 1").press("z").shows("zoomed").press("R").shows("level 0");
    screen.press("R").shows("rho_lvl1 (").press("R").shows("levels 0 to 1");
}

#[test]
fn a_second_run_keeps_to_the_time_of_the_first() {
    let (folder, source) = (ramps(), Folder::fixture("series/h5"));
    fs::create_dir(folder.join("short")).unwrap();
    for name in ["sim_000.h5", "sim_020.h5"] {
        copy(&source.join(name), &folder.join("short").join(name));
    }
    let mut screen = Terminal::start(&folder, "NO_COLOR=1", "", [160, 40]);
    screen
        .shows("max 5023")
        .press("O./short\r")
        .shows("short: min 20  max 43")
        .shows("short is at iteration 20");
    screen.press("d").shows("min 4980  max 4980").press("{").shows("min 0  max 0");
    assert_mentions(&run_copied(&mut screen, &folder, ""), &["min 0  max 0"]);
    screen.press("Onone\r").shows("min 0  max 23");
}

#[test]
fn the_chooser_says_opening_only_while_it_does() {
    assert!(!Folder::fixture("series").browse("").shows("groups").text().contains("opening"));
}

/// `setsid` keeps the hangup's signal away, so only the terminal itself can tell.
#[test]
fn it_ends_when_its_terminal_is_gone() {
    use std::io::Read;
    use std::process::Stdio;

    let pty = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let end =
        || fs::File::options().read(true).write(true).open(pty.master.tty_name().unwrap()).unwrap();
    let mut command = std::process::Command::new("setsid");
    command.arg(crate::common::OPMD).arg(demo().join("")).stdin(end()).stdout(end());
    let mut browser = command.stderr(Stdio::piped()).spawn().unwrap();
    pty.master.try_clone_reader().unwrap().read_exact(&mut [0; 1000]).unwrap();
    drop((command, pty));
    // The pipe is closed once the browser, its supervisor and its workers have all ended.
    browser.stderr.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
    assert!(!browser.wait().unwrap().success());
}

#[test]
fn a_restart_that_rewrites_a_file_is_shown_without_a_key() {
    let folder = ramps();
    let mut screen = folder.browse(". rho -i 20");
    screen.shows("max 43");
    fs::write(folder.join("sim_020.h5"), fs::read(folder.join("sim_100.h5")).unwrap()).unwrap();
    screen.shows("max 123");
}

#[test]
fn a_key_that_comes_with_a_resize_is_not_lost() {
    let folder = ramps();
    let mut screen = folder.browse("");
    let supervisor = screen.shows("max 5023").process();
    let signal = |name: &str| {
        let browser = format!("$(cat /proc/{supervisor}/task/{supervisor}/children)");
        folder.shell(&format!("kill -{name} {browser}")).exits(0)
    };
    for (width, key, shown) in [(90, "[", "max 123"), (100, "[", "max 43"), (110, "[", "max 23")] {
        signal("STOP");
        screen.resize([width, 30]);
        screen.press(key);
        signal("CONT");
        screen.until(shown, |screen| {
            let text = screen.text();
            text.contains(shown)
                && text.lines().any(|line| line.chars().count() == usize::from(width))
        });
    }
}
