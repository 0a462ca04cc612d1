//! The examples in the help texts and in the manual run as they are written.

use std::fs;
use std::os::unix::fs::symlink;

use crate::common::{Folder, assert_mentions, repository};

fn beside_the_demo() -> Folder {
    let folder = Folder::empty();
    symlink(repository("assets"), folder.join("assets")).unwrap();
    folder
}

fn run_all<'a>(folder: &Folder, lines: impl Iterator<Item = &'a str>) -> usize {
    let examples = lines.map(str::trim).filter(|line| line.starts_with("opmd "));
    examples.map(|line| assert_eq!(folder.shell(line).status, Some(0), "{line}")).count()
}

#[test]
fn every_help_ends_with_examples_that_work() {
    let folder = beside_the_demo();
    let help = folder.text("--help");
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 10);
    for command in commands.into_iter().chain([""]) {
        let help = folder.text(&format!("{command} --help"));
        let (_, examples) = help.rsplit_once("Examples:\n").unwrap();
        assert_eq!(run_all(&folder, examples.lines()), examples.lines().count(), "{command}");
    }
}

#[test]
fn the_examples_in_the_manual_work() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|page| page.unwrap().path());
    let (folder, mut count) = (beside_the_demo(), 0);
    for page in pages.chain([repository("README.md")]) {
        let text = fs::read_to_string(page).unwrap();
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        count += run_all(&folder, blocks.flat_map(str::lines));
    }
    assert!(count > 20);
}

#[test]
fn the_version_says_what_is_inside() {
    let text =
        Folder::empty().shell("OPMD_ADIOS2_LIBRARY=missing.so opmd --version -v").exits(0).text();
    assert_mentions(
        &text,
        &[env!("CARGO_PKG_VERSION"), "HDF5", "Blosc2", "not found", "missing.so"],
    );
}
