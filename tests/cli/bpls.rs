//! `opmd bpls`: like the original wherever that is right, and right where it is not.

#![cfg(test)]

use std::io::Read;

use crate::common::{Folder, OPMD, assert_mentions, repository};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};

const MIXED: &str = "adios2.12-bp5-4writers-2subfiles-mixed.bp";

/// `fixtures/bpls/renew.py` wrote the transcript with the real bpls.
#[test]
fn output_and_status_are_those_of_the_original() {
    let expected = std::fs::read(repository("tests/fixtures/bpls/expected.txt")).unwrap();
    let lines: Vec<&[u8]> = expected.split_inclusive(|&byte| byte == b'\n').collect();
    assert!(lines.len() > 500);
    for case in lines.chunk_by(|_, next| !next.starts_with(b"$ ")) {
        let arguments = str::from_utf8(&case[0][2..]).unwrap();
        let run = Folder::fixture("bp").run(&format!("bpls {arguments}"));
        let found = [run.stdout, format!("[exit {}]\n", run.status.unwrap()).into_bytes()].concat();
        let expected = case[1..].concat();
        assert_eq!(
            String::from_utf8_lossy(&found),
            String::from_utf8_lossy(&expected),
            "{arguments}"
        );
        assert_eq!(found, expected, "{arguments}");
    }
}

#[test]
fn a_link_named_bpls_is_bpls() {
    let folder = Folder::copy_of("bpls");
    std::os::unix::fs::symlink(OPMD, folder.join("bpls")).unwrap();
    assert_eq!(
        folder.shell("./bpls -l oddities.bp").exits(0).text(),
        folder.text("bpls -l oddities.bp")
    );
}

#[test]
fn no_range_is_made_up() {
    let folder = Folder::fixture("bp");
    assert_mentions(
        &folder.text("bpls -l adios2.12-bp5-2writers-nostats.bp g2d"),
        &["= N/A / N/A\n"],
    );
    for name in [MIXED, "adios2.12-bp4-4writers-2subfiles-mixed.bp"] {
        assert_mentions(
            &folder.text(&format!("bpls -lD {name} zeroblock")),
            &["4*{8} = 5 / 9\n", "[null] = N/A / N/A\n"],
        );
    }
}

#[test]
fn what_the_original_crashes_on_waits_for_or_loses_is_listed() {
    let folder = Folder::fixture("bp");
    assert_mentions(
        &folder.text("bpls -l adios2.12-bp4-2writers-emptysteps.bp x"),
        &["2*{4} = 1 / 6"],
    );
    assert_eq!(folder.text("bpls -t adios2.12-bp5-2writers-killed.bp").matches("Step ").count(), 2);
    let flushed = |format| folder.text(&format!("bpls -d adios2.12-{format}-3writers-flush.bp"));
    assert_eq!(flushed("bp4"), flushed("bp5"));
    let empty = folder.run("bpls adios2.12-bp5-2writers-killed-in-first-step.bp").exits(4);
    assert_mentions(&empty.message, &["md.idx", "first step"]);
}

#[test]
fn values_that_are_not_there_are_a_failure() {
    let folder = Folder::copy_of(&format!("bp/{MIXED}"));
    assert_mentions(
        &folder.run("bpls -d . g2d -s 0,7 -c 1,2").exits(1).message,
        &["g2d", "{4, 8, 6}"],
    );
    folder.truncate("data.1", 10);
    assert_mentions(&folder.run("bpls -d . g2d").exits(1).message, &["data.1", "cut short"]);
}

#[test]
fn formats_cannot_reach_into_memory_and_fit_any_type() {
    let folder = Folder::fixture("bp");
    for format in ["%n", "%*d", "'%2$s'", "%p", "%9999999f"] {
        assert_mentions(
            &folder.run(&format!("bpls -d -f {format} {MIXED}")).exits(1).message,
            &["--format"],
        );
    }
    let dumped = |format| folder.text(&format!("bpls -dy -f {format} {MIXED} lval -c 1"));
    assert!(dumped("%.1f").ends_with("\n0.0 1.0 2.0 3.0 \n\n"));
    assert!(dumped("%2s").ends_with("\n 0  1  2  3 \n\n"));
}

#[test]
fn flags_for_the_library_are_refused_by_name() {
    let run = Folder::fixture("bp").run(&format!("bpls -P SelectSteps=0 {MIXED}")).exits(1);
    assert_mentions(&run.message, &["--engine-params", "not supported"]);
}

#[test]
fn a_file_gets_the_listing_and_an_input_is_never_one() {
    let folder = Folder::copy_of("bpls");
    assert!(folder.text("bpls -v oddities.bp -o listing").starts_with("File info:"));
    assert_eq!(
        std::fs::read_to_string(folder.join("listing")).unwrap(),
        folder.text("bpls oddities.bp")
    );
    assert_mentions(
        &folder.run("bpls oddities.bp -o oddities.bp/md.0").exits(30).message,
        &["md.0"],
    );
}

#[test]
fn a_terminal_gets_no_control_characters() {
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(OPMD);
    command.args(["bpls", "-lA", "oddities.bp", "escape"]);
    command.cwd(repository("tests/fixtures/bpls"));
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);
    let mut shown = String::new();
    terminal.master.try_clone_reader().unwrap().read_to_string(&mut shown).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(shown.contains(r"\u{1b}[2J") && !shown.contains('\x1b'), "{shown:?}");
}
