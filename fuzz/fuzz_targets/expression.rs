//! Parses an expression, binds it to a small series, and computes it.

#![no_main]

use std::sync::LazyLock;

use series::{Cut, Detail, Iteration, Scope};
use store::{Progress, Selection};

static ITERATION: LazyLock<Iteration> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/series/json");
    let series = series::locate(&[folder.into()]).unwrap().remove(0).open().unwrap();
    series.iteration(0, Detail::PHYSICS).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (text.parse::<Cut>(), series::parse_range(text, Some("V/m")));
    let scope = Scope::new(&ITERATION);
    if let Ok(quantity) = scope.bind(text) {
        let all = Selection::all(&quantity.shape());
        scope.read(&quantity, &all, &Progress::default()).unwrap();
    }
});
