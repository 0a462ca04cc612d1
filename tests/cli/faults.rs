//! Bad input, tight limits and dying workers.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::common::{Folder, OPMD, Run, assert_mentions, column, copy};
use serde_json::json;

/// A series of that many files, all with the same content.
fn many_files(count: usize) -> Folder {
    let (folder, source) =
        (Folder::empty(), Folder::fixture("series").join("converted/simData_0000.h5"));
    (0..count)
        .for_each(|number| symlink(&source, folder.join(format!("sim_{number}.h5"))).unwrap());
    folder
}

#[test]
fn a_bad_file_costs_only_its_iteration() {
    type Spoil = fn(&Folder, &Path);
    let faults: [(Spoil, &str); 6] = [
        (|folder, _| folder.truncate("sim_020.h5", 3000), "3000 of at least"),
        (|folder, _| folder.truncate("sim_020.h5", 0), "empty"),
        (|_, path| fs::write(path, "text").unwrap(), "not an HDF5"),
        (
            |folder, _| drop(folder.shell("rm sim_020.h5; mkfifo sim_020.h5").exits(0)),
            "not an HDF5",
        ),
        (|folder, _| drop(folder.shell("ln -sf nowhere sim_020.h5").exits(0)), "No such file"),
        (
            |folder, _| drop(folder.shell("rm sim_020.h5; ln -s sim_020.h5 sim_020.h5").exits(0)),
            "symbolic links",
        ),
    ];
    for (spoil, cause) in faults {
        let folder = Folder::copy_of("series/h5");
        spoil(&folder, &folder.join("sim_020.h5"));
        let run = folder.run("stats --json").exits(1);
        assert_eq!(column(&run.rows(), "iteration"), json!([0, 100, 5000]));
        assert_eq!(run.message.lines().count(), 1, "{}", run.message);
        assert_mentions(&run.message, &["sim_020.h5", cause]);
    }
}

#[test]
fn a_series_opens_with_both_ends_broken() {
    let folder = Folder::copy_of("series/h5");
    folder.truncate("sim_000.h5", 50);
    folder.truncate("sim_5000.h5", 0);
    assert_eq!(
        folder.run("info --json").exits(1).rows()[0]["iterations"],
        json!([0, 20, 100, 5000])
    );
}

#[test]
fn tight_limits_cost_only_speed() {
    let folder = many_files(300);
    for limit in ["ulimit -n 32", "ulimit -v 300000"] {
        assert_eq!(
            folder.shell(&format!("{limit}; opmd stats --json --threads 16")).exits(0).rows().len(),
            300,
            "{limit}"
        );
    }
    assert_eq!(folder.rows("ls --threads 1").len(), 300);
}

#[test]
fn nesting_beyond_the_limit_is_refused() {
    let folder = Folder::empty();
    let nested = |key: &str| {
        format!(
            "{{\"attributes\":{{\"openPMD\":\"1.1.0\"}},\"a\":{}1{}}}",
            format!("{{\"{key}\":").repeat(50_000),
            "}".repeat(50_000)
        )
    };
    for key in ["group", "data"] {
        fs::write(folder.join("deep.json"), nested(key)).unwrap();
        assert_mentions(&folder.refusal("ls deep.json"), &["deep.json", "limit"]);
    }
}

/// opmd on many files, held up by a full pipe once its workers have started.
fn held_up(folder: &Folder, binary: &Path) -> (Child, BufReader<impl Read + use<>>) {
    let mut child = Command::new(binary)
        .args(["ls", "-a", "--json"])
        .current_dir(folder.join("."))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap());
    out.read_line(&mut String::new()).unwrap();
    (child, out)
}

fn workers(parent: &Child) -> Vec<String> {
    let is_child = |pid: &String| {
        fs::read_to_string(format!("/proc/{pid}/status"))
            .is_ok_and(|status| status.contains(&format!("PPid:\t{}\n", parent.id())))
    };
    let found: Vec<_> = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(is_child)
        .collect();
    assert!(!found.is_empty());
    found
}

/// Reads the rest, and returns how many meshes were listed.
fn finish(child: Child, out: impl BufRead) -> (usize, Run) {
    let meshes =
        out.lines().filter(|line| line.as_ref().unwrap().contains("\"meshes/ey\"")).count();
    (meshes, Run::new(child.wait_with_output().unwrap()))
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = many_files(500);
    let (child, out) = held_up(&folder, OPMD.as_ref());
    drop(out);
    assert_eq!(Run::new(child.wait_with_output().unwrap()).exits(0).message, "");
}

#[test]
fn workers_that_are_killed_or_stopped_are_replaced_even_without_the_binary() {
    let (folder, home) = (many_files(500), Folder::empty());
    for signal in ["KILL", "STOP"] {
        home.shell("cp \"$OPMD\" opmd").exits(0);
        let (child, out) = held_up(&folder, &home.join("opmd"));
        home.shell(&format!("rm opmd; kill -{signal} {}", workers(&child).join(" "))).exits(0);
        let (meshes, run) = finish(child, out);
        assert_eq!((meshes, run.exits(0).message.as_str()), (500, ""));
    }
}

#[test]
fn no_worker_outlives_the_program() {
    let folder = many_files(500);
    let (mut child, _out) = held_up(&folder, OPMD.as_ref());
    let workers = workers(&child);
    folder.shell(&format!("kill -STOP {}", workers.join(" "))).exits(0);
    child.kill().unwrap();
    child.wait().unwrap();
    let alive = |pid: &String| {
        fs::read_to_string(format!("/proc/{pid}/status"))
            .is_ok_and(|status| !status.contains("State:\tZ"))
    };
    let ended = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !workers.iter().any(alive)
    });
    assert!(ended);
}

#[test]
fn files_that_change_during_a_run_cost_only_themselves() {
    let folder = many_files(500);
    let (child, out) = held_up(&folder, OPMD.as_ref());
    for name in ["sim_480.h5", "sim_481.h5", "sim_499.h5"] {
        fs::remove_file(folder.join(name)).unwrap();
    }
    copy(&folder.join("sim_0.h5"), &folder.join("sim_481.h5"));
    folder.truncate("sim_481.h5", 2000);
    let (meshes, run) = finish(child, out);
    assert_eq!(meshes, 498);
    assert_mentions(&run.exits(1).message, &["sim_480.h5: No such file", "sim_481.h5: cut short"]);
}
