//! Messages on standard error, and the exit status that they add up to.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use store::Mistake;
use unicode_width::UnicodeWidthStr;

use crate::progress;
use crate::text::{escape, join};

static INCOMPLETE: AtomicBool = AtomicBool::new(false);

/// The failure of a command that has already said all there is to say.
#[derive(Debug)]
pub struct Reported;

impl Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("nothing could be read")
    }
}

impl std::error::Error for Reported {}

/// Tells the user something that changes no status.
pub fn note(message: impl Display) {
    let line = format!("opmd: {}\n", escape(&message.to_string()));
    // With standard error gone there is nowhere left to complain.
    progress::suspend(|| drop(io::stderr().write_all(line.as_bytes())));
}

/// Tells the user of a part that failed, while the command goes on.
pub fn problem(message: impl Display) {
    note(message);
    set_incomplete();
}

/// The notes of many iterations, each told once.
#[derive(Default)]
pub struct Notes {
    iterations: usize,
    /// Each note, where it first came up, and in how many iterations.
    notes: Vec<(String, String, usize)>,
    dropped: bool,
}

impl Notes {
    /// Notes that hold a count may differ in every iteration.
    const KEPT: usize = 12;

    /// Takes those of one iteration, which `place` names.
    pub fn add(&mut self, place: impl Fn() -> String, notes: &[String]) {
        self.iterations += 1;
        for note in notes {
            match self.notes.iter().position(|(own, ..)| own == note) {
                Some(at) => self.notes[at].2 += 1,
                None if self.notes.len() < Self::KEPT => {
                    self.notes.push((note.clone(), place(), 1))
                }
                None => self.dropped = true,
            }
        }
    }

    /// Each note, with where it holds unless that is everywhere.
    pub fn lines(&self) -> Vec<String> {
        let line = |(note, place, count): &(String, String, usize)| match *count {
            all if all >= self.iterations => note.clone(),
            1 => format!("{note} ({place})"),
            some => format!("{note} ({place} and {} more)", some - 1),
        };
        let more = self.dropped.then(|| "there are more notes; choose iterations with -i".into());
        self.notes.iter().map(line).chain(more).collect()
    }
}

/// Makes a command that ends well exit with 1.
pub fn set_incomplete() {
    INCOMPLETE.store(true, Relaxed);
}

/// A line of what was typed, and under it carets at the mistake.
fn pointer(Mistake { text, span, .. }: &Mistake) -> String {
    /// The characters that are shown of each part.
    const SHOWN: usize = 72;
    let (before, own, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let before: String =
        before.chars().skip(before.chars().count().saturating_sub(SHOWN)).collect();
    let [own, after] = [own, after].map(|part| part.chars().take(SHOWN).collect::<String>());
    let [before, own, after] = [&before, &own, &after].map(|part| escape(part));
    let (indent, carets) = (" ".repeat(before.width()), "^".repeat(own.width().max(1)));
    format!("  {before}{own}{after}\n  {indent}{carets}\n")
}

/// Reports how a command ended: 0 if all was done, 1 if a part was not, 2 if nothing was.
pub fn conclude(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::from(u8::from(INCOMPLETE.load(Relaxed)));
    };
    if error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let exit = error.downcast_ref::<compat::Exit>();
    if !error.is::<Reported>() {
        note(join(error.chain().skip(exit.is_some().into()), ": "));
    }
    if let Some(series::Error::Mistake(mistake)) = error.downcast_ref() {
        progress::suspend(|| drop(io::stderr().write_all(pointer(mistake).as_bytes())));
    }
    ExitCode::from(exit.map_or(2, |exit| exit.0))
}
