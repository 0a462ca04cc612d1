//! The state, driven by keys and read without a terminal.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;
use widgets::{Mark, Theme};

use super::app::App;
use super::cursor::Playback;
use super::loader::WAKE_UP;
use super::opening::Open;
use super::panes::Pane;
use super::screen;
use super::session::{Session, Start};

const SCREEN: Rect = Rect::new(0, 0, 120, 40);
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// A browser on a scratch folder of openPMD JSON, which needs no worker process.
struct Browser {
    app: App,
    folder: TempDir,
}

/// Writes an iteration whose one mesh holds `values`.
fn write(folder: &Path, number: u64, mesh: &str, values: [Option<f64>; 4]) {
    let attribute = |datatype: &str, value: serde_json::Value| serde_json::json!({"datatype": datatype, "value": value});
    let text = |text: &str| attribute("STRING", text.into());
    let document = serde_json::json!({
        "attributes": {
            "openPMD": text("1.1.0"), "basePath": text("/data/%T/"), "meshesPath": text("meshes/"),
            "iterationEncoding": text("fileBased"), "iterationFormat": text("d_%T"),
        },
        "data": {number.to_string(): {"meshes": {mesh: {"datatype": "DOUBLE", "data": [&values[..2], &values[2..]]}}}},
    });
    fs::write(folder.join(format!("d_{number}.json")), document.to_string()).unwrap();
}

fn flat(folder: &Path, number: u64, value: f64) {
    write(folder, number, "rho", [Some(value); 4]);
}

fn cut_short(folder: &Path, number: u64) {
    fs::write(folder.join(format!("d_{number}.json")), r#"{"attributes": {"openPMD": {"#).unwrap();
}

impl Browser {
    /// Each iteration holds 1000 more than its number.
    fn on(numbers: &[u64], prepare: impl FnOnce(&Path)) -> Self {
        let folder = TempDir::new().unwrap();
        numbers.iter().for_each(|&number| flat(folder.path(), number, 1000.0 + number as f64));
        prepare(folder.path());
        let open = Open { words: vec![folder.path().into()], pick: None };
        Self { app: App::new(open, Start::default(), Theme::default()), folder }
    }

    fn session(&self) -> &Session {
        self.app.session.as_ref().unwrap()
    }

    fn text(&self) -> String {
        let mut buffer = Buffer::empty(SCREEN);
        screen::draw(&self.app, &mut buffer);
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
            self.app.handle(&Event::Key(code.into()));
        }
        self
    }

    async fn until(&mut self, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            self.app.update(SCREEN).unwrap();
            if self.app.alarm().is_none() && holds(self) {
                return self;
            }
            assert!(Instant::now() < deadline, "{}", self.text());
            // Other tests share the signal, and may take it.
            let _ = tokio::time::timeout(Duration::from_millis(20), WAKE_UP.notified()).await;
        }
    }

    async fn shows(&mut self, text: &str) -> &mut Self {
        self.until(|browser| browser.text().contains(text)).await
    }
}

#[tokio::test]
async fn a_pane_keeps_its_look_while_another_is_shown() {
    let mut browser = Browser::on(&[0, 10], |_| {});
    browser.press("c").shows("max 1010").await;
    let look = browser.session().panes.shown.look();
    assert!(look.colormap.is_some());
    browser.press("5").shows("over time").await;
    assert!(matches!(browser.session().panes.shown, Pane::Trend(_)));
    assert_eq!(browser.session().panes.shown.look().colormap, None);
    browser.press("1[").shows("max 1000").await;
    assert_eq!(browser.session().panes.shown.look(), look);
}

#[tokio::test]
async fn it_waits_for_a_job_that_has_written_nothing() {
    let mut browser = Browser::on(&[], |_| {});
    browser.shows("waiting for output").await;
    flat(browser.folder.path(), 0, 4321.0);
    browser.shows("max 4321").await;
}

#[tokio::test]
async fn following_rests_on_the_newest_readable_iteration() {
    let mut browser = Browser::on(&[10, 20], |folder| cut_short(folder, 30));
    browser.press("{").shows("max 1010").await.press("F").shows("max 1020").await;
    flat(browser.folder.path(), 30, 77.0);
    browser.shows("max 77").await;
    assert_eq!(browser.session().context.cursor.playback, Playback::Following);
}

#[tokio::test]
async fn a_mark_stays_with_its_iteration_until_that_is_whole() {
    let marks = |browser: &Browser| Vec::from_iter(browser.session().context.run.marks.clone());
    let mut browser = Browser::on(&[0, 10, 30, 40], |folder| cut_short(folder, 20));
    browser.shows("max 1040").await.until(|browser| !marks(browser).is_empty()).await;
    fs::remove_file(browser.folder.path().join("d_10.json")).unwrap();
    browser.shows("4/4").await.until(|browser| marks(browser) == [(20, Mark::Unreadable)]).await;
    flat(browser.folder.path(), 20, 55.0);
    browser.until(|browser| marks(browser).is_empty()).await.press("[[").shows("max 55").await;
}

#[tokio::test]
async fn views_of_the_series_keep_up_with_a_restart() {
    let mut browser = Browser::on(&[0, 10, 20, 30], |_| {});
    browser.press("5").shows("max 1030").await;
    flat(browser.folder.path(), 10, 8765.0);
    browser.press("g10\n").shows("max 8765").await.press("7").shows("4 iterations").await;
    flat(browser.folder.path(), 40, 1.0);
    browser.shows("5 iterations").await.press("1").shows("max 8765").await;
}

#[tokio::test]
async fn a_longer_file_of_another_date_is_not_taken_for_the_old_one_with_more() {
    let write_all = |folder: &Path, date: &str, values: &[f64]| {
        let text = |text: &str| serde_json::json!({"datatype": "STRING", "value": text});
        let iteration = |(number, value): (usize, &f64)| {
            let mesh = serde_json::json!({"datatype": "DOUBLE", "data": [value, value]});
            (number.to_string(), serde_json::json!({"meshes": {"rho": mesh}}))
        };
        let document = serde_json::json!({
            "attributes": {"openPMD": text("1.1.0"), "meshesPath": text("meshes/"), "date": text(date)},
            "data": serde_json::Map::from_iter(values.iter().enumerate().map(iteration)),
        });
        fs::write(folder.join("all.json"), document.to_string()).unwrap();
    };
    let mut browser = Browser::on(&[], |folder| write_all(folder, "Monday", &[11.0, 12.0, 13.0]));
    browser.press("5").shows("max 13").await;
    write_all(browser.folder.path(), "Monday", &[11.0, 12.0, 13.0, 14.0]);
    browser.shows("3/4").await.press("}").shows("max 14").await;
    write_all(browser.folder.path(), "Tuesday", &[71.0, 72.0, 73.0, 74.0, 75.0]);
    browser.shows("max 74").await.press("{");
    browser.until(|browser| browser.text().contains("1/5")).await;
    assert!(browser.text().contains("max 71"));
}

#[tokio::test]
async fn it_says_when_the_folder_is_gone() {
    let mut browser = Browser::on(&[0, 10], |_| {});
    browser.shows("max 1010").await;
    let (folder, elsewhere) = (browser.folder.path().to_owned(), TempDir::new().unwrap());
    fs::rename(&folder, elsewhere.path()).unwrap();
    browser.shows("moved or deleted").await;
    fs::rename(elsewhere.path(), &folder).unwrap();
    browser.until(|browser| !browser.text().contains("moved or deleted")).await;
}

#[tokio::test]
async fn the_search_for_nan_counts_nulls_and_unreadable_iterations() {
    let mut browser = Browser::on(&[0, 20], |folder| cut_short(folder, 10));
    browser.press("n").shows("1 part could not be read").await;
    write(browser.folder.path(), 20, "rho", [Some(1.0), Some(2.0), None, Some(3.0)]);
    browser.shows("max 3").await.press("n").shows("iteration 20, meshes/rho at [1, 0]").await;
}

#[tokio::test]
async fn a_name_in_a_file_steers_neither_the_terminal_nor_a_shell() {
    let name = "rho\u{202e}\x1b[201~'; echo typed\r";
    let mut browser = Browser::on(&[], |folder| write(folder, 0, name, [Some(1.0); 4]));
    assert!(!browser.shows("max 1").await.text().contains(widgets::steers));
    browser.press("ypath\n").until(|browser| browser.app.clipboard.is_some()).await;
    let copied = browser.app.clipboard.take().unwrap();
    assert!(!copied.contains(widgets::steers));
    let shell =
        std::process::Command::new("bash").args(["-c", &format!("printf %s {copied}")]).output();
    assert_eq!(shell.unwrap().stdout, format!("meshes/{name}").as_bytes());
}
