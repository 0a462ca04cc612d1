//! `opmd h5ls` beside what the real h5ls printed, and where it means to differ.

use std::fs;
use std::io::Read;

use crate::common::{Folder, OPMD, assert_mentions};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};

/// Each command line in golden.txt, with its output and a last line that holds its exit status.
fn golden(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let transcript = fs::read(folder.join("golden.txt")).expect("the transcript");
    let mut cases: Vec<(String, Vec<u8>)> = Vec::new();
    for line in transcript.split_inclusive(|&byte| byte == b'\n') {
        match (line.strip_prefix(b"$ "), cases.last_mut()) {
            (Some(command), _) => {
                cases.push((String::from_utf8_lossy(command).trim().into(), Vec::new()))
            }
            (None, Some((_, output))) => output.extend(line),
            (None, None) => {}
        }
    }
    cases
}

#[test]
fn a_link_named_h5ls_prints_the_same_bytes_as_the_original() {
    let (folder, bin) = (Folder::fixture("h5ls"), Folder::empty());
    std::os::unix::fs::symlink(OPMD, bin.join("h5ls")).unwrap();
    let setting = format!("unset COLUMNS; export TZ=CET-1 PATH='{}':$PATH", bin.join("").display());
    let cases = golden(&folder);
    assert!(cases.len() > 30);
    for (command, expected) in cases {
        let found = folder.shell(&format!("{setting}; {command}; echo \"[exit $?]\"")).stdout;
        let lines = |text: &[u8]| -> Vec<String> {
            text.split(|&byte| byte == b'\n').map(|line| line.escape_ascii().to_string()).collect()
        };
        for (number, (found, expected)) in lines(&found).iter().zip(&lines(&expected)).enumerate() {
            assert_eq!(found, expected, "line {} of {command}", number + 1);
        }
        assert_eq!(found.len(), expected.len(), "{command}");
    }
}

#[test]
fn wrong_and_foreign_flags_are_refused_by_name() {
    let folder = Folder::fixture("h5ls");
    for (flags, named) in [
        ("--vfd=ros3", "--vfd"),
        ("--vol-name=daos", "--vol-name"),
        ("--endpoint-url=x", "--endpoint-url"),
        ("--page-buffer-size=1", "--page-buffer-size"),
        ("-rg", "--group"),
        ("--no-dangling-links", "--follow-symlinks"),
        ("-Q", "-Q"),
    ] {
        let run = folder.run(&format!("h5ls {flags} target.h5")).exits(1);
        assert_mentions(&run.message, &[named]);
        assert_eq!(run.text(), "");
    }
    assert_mentions(&folder.text("h5ls -h"), &["--follow-symlinks", "Examples:"]);
}

#[test]
fn data_that_cannot_be_read_is_a_failure_that_costs_only_itself() {
    let folder = Folder::copy_of("h5ls");
    let listing = folder.text("h5ls -va storage.h5/gzip");
    let chunk = listing.lines().last().unwrap().split_whitespace().nth(2).unwrap();
    let mut bytes = fs::read(folder.join("storage.h5")).unwrap();
    bytes[chunk.parse::<usize>().unwrap() + 5] ^= 0xff;
    fs::write(folder.join("storage.h5"), bytes).unwrap();
    fs::remove_file(folder.join("target.h5")).unwrap();

    let run = folder.run("h5ls -d storage.h5").exits(1);
    assert_mentions(&run.message, &["storage.h5/gzip: ", "storage.h5/virtual: target.h5"]);
    assert_eq!(run.text().matches("Unable to print data.").count(), 2);
    assert_mentions(&run.text(), &["0.25, 0.25, 0.25"]);
}

#[test]
fn a_short_file_is_named_with_the_cause() {
    let folder = Folder::copy_of("h5ls");
    folder.truncate("types.h5", 5000);
    let run = folder.run("h5ls types.h5/probes target.h5").exits(1);
    assert_mentions(&run.message, &["types.h5: cut short"]);
    assert_mentions(&run.text(), &["beam"]);
}

fn on_terminal(arguments: &str) -> String {
    let terminal = native_pty_system().openpty(PtySize::default()).expect("a terminal");
    let mut command = CommandBuilder::new(OPMD);
    command.args(arguments.split(' '));
    command.cwd(Folder::fixture("h5ls").join(""));
    let mut child = terminal.slave.spawn_command(command).expect("opmd");
    drop(terminal.slave);
    let mut screen = String::new();
    let mut reader = terminal.master.try_clone_reader().expect("a reader");
    reader.read_to_string(&mut screen).expect("UTF-8");
    assert!(child.wait().expect("a status").success());
    screen.replace("\r\n", "\n")
}

#[test]
fn a_terminal_gets_no_control_characters() {
    let screen = on_terminal("h5ls -rvdl links.h5 types.h5");
    assert_mentions(&screen, &[r"Soft Link {/\u{1b}[2J}", r#"it\'s a \"\302\265\"\?"#]);
    assert!(!screen.contains(|char: char| char.is_control() && char != '\n'));
}

#[test]
fn a_terminal_gets_the_digits_of_a_hexdump() {
    let screen = on_terminal("h5ls -dx numbers.h5/int8 numbers.h5/uint16 types.h5/notes");
    assert_mentions(&screen, &["0x80, 0x00, 0x41", "00:41, 00:22", r#"{1, "first"}"#]);
}

#[test]
fn a_reference_inside_a_value_shows_its_address() {
    let folder = Folder::fixture("h5ls");
    let listing = folder.text("h5ls -v scales.h5/x");
    let location = listing.lines().find_map(|line| line.strip_prefix("    Location:  ")).unwrap();
    assert_mentions(
        &folder.text("h5ls -vd scales.h5/grid"),
        &[&format!("(DATASET-{location} \"/x\"), ()")],
    );
}

#[test]
fn dump_and_ls_show_values_of_any_type() {
    let folder = Folder::fixture("h5ls");
    for (arguments, first) in [
        (
            "types.h5 probes",
            r#"{name: "left", at: {x: 0.1, y: 0.3333333333333333}, counts: [0, 1111, 2222, 3333, 4444, 5555], on: TRUE}"#,
        ),
        ("types.h5 nested", "[[0, 1], [2, 3], [4, 5]]"),
        ("types.h5 tracks", "[1]"),
        ("types.h5 notes", r#"{id: 1, text: "first"}"#),
        ("types.h5 opaque", "01:02:ff"),
        ("types.h5 unset", ""),
        ("references.h5 objects", "&/grid"),
        ("references.h5 regions", "&/grid (a region)"),
    ] {
        assert_eq!(folder.row(&format!("dump {arguments}"))["values"][0], first);
    }
    assert_mentions(&folder.text("ls -a scales.h5"), &["[&/x]", "{dataset: &/grid, dimension: 0}"]);
}
