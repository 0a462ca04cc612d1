//! `opmd check` over several series, and how it words its findings.

use serde_json::json;

use crate::common::{Folder, assert_mentions, column, copy, repository};

#[test]
fn each_series_of_a_scan_gets_its_verdict() {
    let folder = Folder::empty();
    for run in ["run1", "run2", "run3"] {
        copy(&repository("tests/fixtures/series/h5"), &folder.join(run));
    }
    assert_mentions(&folder.text("check ."), &["== run2", "3 series checked: no errors"]);
    folder.truncate("run2/sim_020.h5", 3000);
    let text = folder.run("check run1 run2 run3").exits(1).text();
    assert_mentions(&text, &["not whole: 20", "3 series checked: errors in run2\n"]);
    let mut rows = folder.run("check . --json").exits(1).rows();
    rows.retain(|row| row["severity"] == "error");
    assert_eq!(
        [column(&rows, "series"), column(&rows, "iteration")],
        [json!(["run2"]), json!([20])]
    );
}

#[test]
fn findings_with_other_numbers_stay_apart() {
    let folder = Folder::copy_of("series/h5");
    folder.truncate("sim_020.h5", 3000);
    folder.truncate("sim_100.h5", 4000);
    let text = folder.run("check").exits(1).text();
    assert_mentions(&text, &["3000 of", "in iteration 20\n", "4000 of", "in iteration 100\n"]);
}

#[test]
fn a_half_filled_snapshot_is_not_called_whole() {
    let text = Folder::fixture("codes/btd").text("check -i 2 --deep");
    assert_mentions(&text, &["(cells 0:18) is possibly unwritten", "possibly not whole: 2"]);
}
