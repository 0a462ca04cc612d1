//! What `-o` refuses, and what it leaves behind.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::common::{Folder, OPMD, assert_mentions, copy, repository};

#[test]
fn no_data_is_overwritten() {
    let folder = Folder::copy_of("series");
    copy(&repository("tests/fixtures/bp/openpmd0.17-bp4-variable.bp"), &folder.join("other.bp"));
    copy(&repository("tests/fixtures/bp/openpmd0.15-bp3-3writers-adios1-file"), &folder.join("3"));
    symlink("h5/sim_000.h5", folder.join("alias")).unwrap();
    folder.truncate("json/sim_000.json", 300);
    folder
        .shell(
            "head -c 2000 beam.h5 >half; : >empty.h5; : >other.bp/data.1; head -c 9 /dev/zero >raw",
        )
        .exits(0);
    for target in [
        "h5/sim_000.h5",
        "alias",
        "half",
        "empty.h5",
        "raw",
        "json/sim_000.json",
        "json/sim_020.json",
        "other.bp/data.0",
        "other.bp/data.1",
        "other.bp/data.2",
        "other.bp/md.idx",
        "3/data_010.bp",
        "3/data_010.bp.dir/data_010.bp.0",
    ] {
        let before = fs::read(folder.join(target)).ok();
        let message = folder.refusal(&format!("dump h5 rho --format csv -o {target}"));
        assert_mentions(&message, &[target, "never overwrites"]);
        assert_eq!(fs::read(folder.join(target)).ok(), before);
    }
    let run = folder.shell("echo keep >a.csv; chmod a-w a.csv; opmd dump h5 rho -o a.csv").exits(2);
    assert_mentions(&run.message, &["a.csv is read-only"]);
    assert_eq!(fs::read(folder.join("a.csv")).unwrap(), b"keep\n");
}

#[test]
fn earlier_results_are_replaced() {
    let folder = Folder::copy_of("series");
    for command in
        ["dump h5 rho -o a.json", "dump h5 rho --format npy -o a", "plot h5 rho -o a.png"]
    {
        let file = folder.join(command.rsplit(' ').next().unwrap());
        let [first, last] = ["first", "last"].map(|iteration| {
            folder.text(&format!("{command} -i {iteration}"));
            fs::read(&file).unwrap()
        });
        assert_ne!(first, last);
    }
}

#[test]
fn an_ending_never_promises_another_format() {
    let folder = Folder::copy_of("series");
    for (flags, name) in [
        ("", "a.h5"),
        ("", "a.NPZ"),
        ("", "a.bp"),
        ("", "a.tsv"),
        ("--format csv", "a.npy"),
        ("--json", "a.csv"),
    ] {
        assert_mentions(&folder.refusal(&format!("dump h5 rho {flags} -o {name}")), &[name]);
        assert!(fs::read(folder.join(name)).is_err());
    }
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::copy_of("series");
    folder.shell("mkdir out; printf old >out/kept.csv").exits(0);
    folder.refusal("dump storage.h5 unknown -o out/kept.csv");
    let full = folder.shell("ulimit -f 1; opmd dump storage.h5 blocks -o out/kept.csv").exits(2);
    assert_mentions(&full.message, &["out/kept.csv", "too large"]);
    assert_eq!(folder.shell("ls -A out; cat out/*").text(), "kept.csv\nold");
    assert_mentions(&folder.refusal("dump h5 rho -o /dev/full"), &["/dev/full", "No space"]);
}

#[test]
fn a_signal_leaves_no_file_and_an_ignored_one_stays_ignored() {
    let folder = Folder::empty();
    copy(&repository("tests/fixtures/hollow.head"), &folder.join("hollow.h5"));
    folder.truncate("hollow.h5", 5 << 30);
    for (signals, fatal) in [("USR1", 10), ("TERM", 15), ("HUP TERM", 15)] {
        let mut child = Command::new("sh")
            .args(["-c", "trap '' HUP; exec \"$0\" dump hollow.h5 plane -o a.csv", OPMD])
            .current_dir(folder.join("."))
            .spawn()
            .unwrap();
        let files = || fs::read_dir(folder.join(".")).unwrap().count();
        while files() < 2 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        folder.shell(&format!("for name in {signals}; do kill -$name {}; done", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(fatal));
        assert_eq!(files(), 1);
    }
}
