//! Seeded damage to copies of the fixtures: no crash, no hang, no allocation out of proportion.
//!
//! `OPMD_DAMAGE=10000 cargo test --release --test damage` tries that many copies.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Folder, copy, repository};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

const COPIES: u64 = 120;
const COMMANDS: [&str; 6] = ["info", "ls -laD", "stats", "check --deep", "du", "ls --json"];
/// The most data that a process may map, in kilobytes. Every fixture is below 200.
const MEMORY: u64 = 1 << 20;

/// Files and ADIOS2 folders.
fn originals() -> Vec<PathBuf> {
    let folders = ["series", "series/h5", "series/json", "series/toml", "bp"]
        .map(|name| repository("tests/fixtures").join(name));
    let entries = folders
        .iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries
        .filter(|path| {
            path.extension().is_some_and(|ending| {
                ["h5", "json", "toml", "bp"].iter().any(|known| ending == *known)
            })
        })
        .collect();
    paths.sort();
    paths
}

fn spoil(path: &Path, random: &mut TestRng) {
    if let Ok(entries) = fs::read_dir(path) {
        let mut parts: Vec<_> = entries
            .map(|entry| entry.unwrap().path())
            .filter(|part| !part.ends_with("profiling.json"))
            .collect();
        parts.sort();
        return spoil(&parts[random.random_range(..parts.len())], random);
    }
    let mut bytes = fs::read(path).unwrap();
    for _ in 0..random.random_range(1..8) {
        // Most of a small file is padding, so aim next to bytes that are in use.
        let Some(at) = (0..20)
            .map(|_| random.random_range(..=bytes.len()))
            .find(|&at| bytes.get(at).is_some_and(|&byte| byte != 0))
        else {
            break;
        };
        let end = bytes.len().min(at + random.random_range(1..9));
        match random.random_range(0..20) {
            0 => bytes.truncate(at),
            1..5 => bytes[at..end].fill(0xff),
            5..8 => bytes[at..end].fill(0),
            8..14 => bytes[end - 1] = random.random(),
            _ => bytes[at] ^= 1 << random.random_range(0..8),
        }
    }
    fs::write(path, bytes).unwrap();
}

#[test]
fn damaged_files_get_an_answer() {
    let copies = std::env::var("OPMD_DAMAGE").map_or(COPIES, |count| count.parse().unwrap());
    let originals = originals();
    let failure = |&seed: &u64| {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let (folder, original) =
            (Folder::empty(), &originals[random.random_range(..originals.len())]);
        let name = original.file_name().unwrap().to_str().unwrap();
        copy(original, &folder.join(name));
        let subfiles = original.with_added_extension("dir");
        if subfiles.try_exists().unwrap() {
            copy(&subfiles, &folder.join(name).with_added_extension("dir"));
        }
        spoil(&folder.join(name), &mut random);
        let own = if name.ends_with(".bp") { "bpls -laD" } else { "h5ls -rv" };
        COMMANDS.iter().chain([&own]).find_map(|command| {
            let run = folder.shell(&format!("ulimit -d {MEMORY}; timeout 60 \"$OPMD\" {command} {name} 2>errors >/dev/null; status=$?; grep -c panicked errors; exit $status"));
            let survived = run.status.is_some_and(|status| status < 100) && run.text() == "0\n";
            (!survived).then(|| format!("seed {seed}: {command} {name}: status {:?}: {}", run.status, fs::read_to_string(folder.join("errors")).unwrap_or_default()))
        })
    };
    let failures: Vec<_> = store::parallel::map(&(0..copies).collect::<Vec<_>>(), failure)
        .into_iter()
        .flatten()
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
