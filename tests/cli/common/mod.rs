//! Running the real binary in a scratch folder.

pub mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// The binary under test.
pub const OPMD: &str = env!("CARGO_BIN_EXE_opmd");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder in which opmd runs.
pub struct Folder {
    path: PathBuf,
    scratch: Option<TempDir>,
}

impl Folder {
    /// A folder below tests/fixtures, to be left as it is.
    pub fn fixture(name: &str) -> Self {
        Self { path: repository("tests/fixtures").join(name), scratch: None }
    }

    /// An empty scratch folder.
    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        Self { path: scratch.path().to_owned(), scratch: Some(scratch) }
    }

    /// A scratch copy of a folder below tests/fixtures.
    pub fn copy_of(name: &str) -> Self {
        let folder = Self::empty();
        copy(&Self::fixture(name).path, &folder.path);
        folder
    }

    /// A path inside it.
    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// Cuts one of its files short.
    pub fn truncate(&self, name: &str, length: u64) {
        assert!(self.scratch.is_some());
        fs::File::options().write(true).open(self.join(name)).unwrap().set_len(length).unwrap();
    }

    /// Runs a line of `sh` in it, with the binary as `opmd`.
    pub fn shell(&self, line: &str) -> Run {
        let script = format!("opmd() {{ \"$OPMD\" \"$@\"; }}; {line}");
        Run::new(
            Command::new("sh")
                .args(["-c", &script])
                .env("OPMD", OPMD)
                .current_dir(&self.path)
                .output()
                .unwrap(),
        )
    }

    /// Runs opmd with arguments as a shell reads them.
    pub fn run(&self, arguments: &str) -> Run {
        self.shell(&format!("opmd {arguments}"))
    }

    /// The output of a run that succeeds.
    pub fn text(&self, arguments: &str) -> String {
        self.run(arguments).exits(0).text()
    }

    /// The JSON lines of a run that succeeds.
    pub fn rows(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("{arguments} --json")).exits(0).rows()
    }

    /// The only JSON line of a run that succeeds.
    pub fn row(&self, arguments: &str) -> Value {
        let [row] = <[Value; 1]>::try_from(self.rows(arguments)).unwrap();
        row
    }

    /// The numbers that `opmd dump` gives, flattened, with NaN for null.
    pub fn values(&self, arguments: &str) -> Vec<f64> {
        numbers(&self.row(&format!("dump {arguments}"))["values"])
    }

    /// The message of a run that can do nothing.
    pub fn refusal(&self, arguments: &str) -> String {
        self.run(arguments).exits(2).message
    }
}

/// How a run ended.
pub struct Run {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub message: String,
}

impl Run {
    pub fn new(output: Output) -> Self {
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!message.contains("panicked") && !message.contains("HDF5-DIAG"), "{message}");
        Self { status: output.status.code(), stdout: output.stdout, message }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.text(), self.message);
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn rows(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Copies a file, or a folder with all in it.
pub fn copy(from: &Path, to: &Path) {
    if let Ok(entries) = fs::read_dir(from) {
        fs::create_dir_all(to).unwrap();
        entries
            .map(Result::unwrap)
            .for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    } else {
        fs::write(to, fs::read(from).unwrap()).unwrap();
    }
}

/// The numbers in nested lists, with NaN for null.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(text) => vec![text.parse().unwrap()],
        Value::Bool(value) => vec![f64::from(*value)],
        other => vec![other.as_f64().unwrap_or(f64::NAN)],
    }
}

/// One key of each row.
pub fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let scale = expected.iter().fold(0.0f64, |scale, value| scale.max(value.abs()));
    let close =
        |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * scale || a.is_nan() && b.is_nan();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(close),
        "{found:?} is not {expected:?}"
    );
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} not all in: {text}");
}
