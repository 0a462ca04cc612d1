//! The dialogs that choose a series.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use series::Found;

use super::dialog::{Action, Choice, Dialog, Run, TALL, rank};

/// How many folders are looked into for other series.
const FOLDERS: usize = 256;

impl Run {
    fn title(self) -> &'static str {
        match self {
            Self::First => "Open a series: pick one, or type a path",
            Self::Second => "Open a second run beside this one: pick one, or type a path",
        }
    }

    fn choice(self, pattern: &Path) -> Choice {
        Choice::new(&pattern.to_string_lossy(), "", Action::Open(pattern.into(), self))
    }
}

/// Offers the series that `find` gives. It is called once, in the background.
pub fn dialog(
    run: Run,
    extra: Option<Choice>,
    find: impl Fn() -> Vec<PathBuf> + Send + Sync + 'static,
) -> Dialog {
    let found = OnceLock::new();
    Dialog::new(run.title(), TALL, move |text, _, progress| {
        let is_path = text.starts_with(['/', '.', '~']);
        let patterns = if is_path { &[][..] } else { found.get_or_init(&find) };
        let listed =
            extra.iter().cloned().chain(patterns.iter().map(|pattern| run.choice(pattern)));
        let mut choices = rank(text, listed, progress)?;
        if !text.is_empty() && (is_path || choices.is_empty()) {
            let home = std::env::home_dir().zip(text.strip_prefix("~/"));
            let path = home.map_or(text.into(), |(home, rest)| home.join(rest));
            choices = [run.choice(&path)].into_iter().chain(completions(text, &path)).collect();
        }
        Ok(choices.into())
    })
}

/// The folders whose names begin with the last part of what has been typed.
fn completions(text: &str, path: &Path) -> Vec<Choice> {
    let start = text.rfind('/').map_or(0, |slash| slash + 1);
    let parent = if start == text.len() { path } else { path.parent().unwrap_or(path) };
    let names = folders_in(parent).filter_map(|name| name.into_os_string().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.starts_with(&text[start..])).collect();
    names.sort_by(|a, b| series::natural_order(a, b));
    let choice = |name| {
        Choice::new(
            &format!("{name}/"),
            "",
            Action::Complete(start..text.len(), format!("{name}/")),
        )
    };
    names.into_iter().map(choice).collect()
}

/// Their names. An ADIOS2 folder is a file of a series, and so is none of them.
fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let is_plain = |name: &str| !name.contains(".bp") && !name.starts_with('.');
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| PathBuf::from(entry.file_name()))
        .filter(move |name| is_plain(&name.to_string_lossy()))
}

/// The patterns of the series in some folders and below them.
pub fn series_below(tops: &[PathBuf]) -> Vec<PathBuf> {
    let mut patterns = Vec::new();
    for top in tops {
        let own = if top == Path::new("") { ".".into() } else { top.clone() };
        for folder in
            [own].into_iter().chain(folders_in(top).take(FOLDERS).map(|name| top.join(name)))
        {
            let found = series::locate(&[folder]).into_iter().flatten();
            patterns.extend(found.filter(Found::is_series).map(|found| found.pattern));
        }
    }
    patterns.sort_by(|a, b| series::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    patterns.dedup();
    patterns
}
