//! The time from a key to its whole frame while 4 GiB are being read: `cargo bench --bench key_to_frame`.
//!
//! The key changes the colour map, so that the whole heatmap of a 200x50 terminal is drawn again.

#[path = "../tests/cli/common/mod.rs"]
#[allow(dead_code, clippy::unwrap_used, reason = "it borrows a part of what the tests use")]
mod common;

use std::time::{Duration, Instant};

use common::Folder;
use common::terminal::Terminal;
use widgets::Colormap;

const SAMPLES: usize = 300;
/// About how fast a held key repeats.
const PAUSE: Duration = Duration::from_millis(30);
const READING: &str = "of the data…";

fn main() {
    let (folder, mut times) = (Folder::hollow(), Vec::new());
    while times.len() < SAMPLES {
        let mut screen = Terminal::start(&folder, "", "hollow.h5 plane", [200, 50]);
        screen.press("!").shows(READING);
        for map in Colormap::ALL.map(Some).into_iter().chain([None]).cycle() {
            let start = Instant::now();
            screen.press("c");
            let Some(map) = map else {
                // The default map is not named on screen. Its frame must not count towards the next key.
                while start.elapsed() < PAUSE && screen.receive(PAUSE) {}
                continue;
            };
            let elapsed =
                screen.shows(map.name()).text().contains(READING).then(|| start.elapsed());
            let Some(elapsed) = elapsed else { break };
            times.push(elapsed);
            std::thread::sleep(PAUSE);
        }
    }
    times.sort_unstable();
    for percentile in [50, 90, 99] {
        println!(
            "{percentile}% of {} keys within {:.1?}",
            times.len(),
            times[times.len() * percentile / 100]
        );
    }
}
