//! Seeded damage to copies of the fixtures: no crash, no hang, no allocation out of proportion.
//!
//! `OPMD_DAMAGE=10000 cargo test --release --test cli damage` tries that many copies, and
//! `OPMD_DAMAGE=500..600` those seeds.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::common::{Folder, copy, repository};

const SEEDS: Range<u64> = 0..60;
/// `$F` is the damaged copy of `$ORIGINAL`, in which `$A` is an array and `$S` a species.
const COMMANDS: &[&str] = &[
    "info $F",
    "ls -laD $F",
    "ls --json $F",
    "du $F",
    "stats $F",
    "check --deep $F",
    r#"diff $F "$ORIGINAL""#,
    r#"dump $F "$A""#,
    r#"plot $F "$A""#,
    r#"trend $F "max(abs(\"$A\"))" "mean(\"$A\")""#,
    "laser $F",
    "extract $F -o extract.h5",
];
const SPECIES_COMMANDS: &[&str] =
    &[r#"hist $F "$S" z uz"#, r#"dump $F "$S" --where 'uz>0'"#, r#"beam $F "$S""#];
/// The most data that a process may map, in kilobytes. Every fixture is below 500.
const MEMORY: u64 = 1 << 20;

/// Files and ADIOS2 folders, at any depth.
fn originals(folder: &Path, found: &mut Vec<PathBuf>) {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("h5" | "json" | "toml" | "bp" | "bp4" | "bp5") => found.push(path),
            Some("dir") => {}
            _ => originals(&path, found),
        }
    }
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

/// The paths of an array and of a species in a sound file, as far as it has them.
fn subjects(original: &Path, random: &mut TestRng) -> (String, Option<String>) {
    let rows = Folder::empty().run(&format!("ls --json '{}'", original.display())).rows();
    let path = |row: &Value| Some(row["path"].as_str()?.to_owned());
    let arrays: Vec<_> =
        rows.iter().filter(|row| row["value"].is_null()).filter_map(path).collect();
    let species = arrays.iter().find_map(|path| Some(path.strip_suffix("/momentum/z")?.to_owned()));
    (arrays.get(random.random_range(..arrays.len().max(1))).cloned().unwrap_or_default(), species)
}

/// What went wrong with the copy that `seed` makes, if anything did.
fn failure(seed: u64, originals: &[PathBuf]) -> Option<String> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let (folder, original) = (Folder::empty(), &originals[random.random_range(..originals.len())]);
    let name = original.file_name().unwrap().to_str().unwrap();
    copy(original, &folder.join(name));
    let subfiles = original.with_added_extension("dir");
    if subfiles.try_exists().unwrap() {
        copy(&subfiles, &folder.join(name).with_added_extension("dir"));
    }
    spoil(&folder.join(name), &mut random);
    let (array, species) = subjects(original, &mut random);
    let own = if name.contains(".bp") { "bpls -laD $F" } else { "h5ls -rv $F" };
    let of_species = SPECIES_COMMANDS.iter().filter(|_| species.is_some());
    let quoted = |text: &str| shlex::try_quote(text).unwrap().into_owned();
    let variables = format!(
        "F={name} ORIGINAL={} A={} S={}",
        quoted(original.to_str().unwrap()),
        quoted(&array),
        quoted(species.as_deref().unwrap_or_default())
    );
    COMMANDS.iter().chain(of_species).chain([&own]).find_map(|command| {
        // A damaged shape can ask for any amount of output, which ends with its pipe.
        let run = format!("timeout 60 \"$OPMD\" {command} 2>errors; echo $? >status");
        folder.shell(&format!(
            "{variables}; ulimit -d {MEMORY}; ({run}) | head -c 1000000 >/dev/null"
        ));
        let text =
            |name| String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap()).into_owned();
        let (status, errors) = (text("status").trim().parse::<u8>().unwrap(), text("errors"));
        // Rust says the second before it aborts.
        let survived = status < 100
            && !errors.contains("panicked")
            && !errors.contains("memory allocation of");
        (!survived)
            .then(|| format!("seed {seed}: {variables}: {command}: status {status}: {errors}"))
    })
}

#[test]
fn damaged_files_get_an_answer() {
    let seeds = std::env::var("OPMD_DAMAGE").map_or(SEEDS, |seeds| {
        let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
        first.parse().unwrap()..end.parse().unwrap()
    });
    let mut files = Vec::new();
    for folder in ["series", "storage", "bp", "odd-bp", "codes"] {
        originals(&repository("tests/fixtures").join(folder), &mut files);
    }
    let failures = store::parallel::map(&seeds.collect::<Vec<_>>(), |&seed| failure(seed, &files));
    let failures: Vec<_> = failures.into_iter().flatten().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
