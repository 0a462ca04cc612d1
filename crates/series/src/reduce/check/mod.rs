//! Whether a series is whole, whether it is openPMD, and why other readers refuse it.

mod integrity;
mod standard;
mod verdict;

use store::Progress;

pub use self::verdict::{Group, Verdict};
use crate::{Detail, Error, Item, Iteration, IterationRef, Numbering, Result, Series};

/// What checks need to know of an iteration.
const DETAIL: Detail = Detail { attributes: true, ..Detail::PHYSICS };

/// How bad a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Data is lost, unreadable or inconsistent.
    Error,
    /// The file departs from the standard, or something deserves a look.
    Warning,
}

impl Severity {
    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// How bad it is.
    pub severity: Severity,
    /// `None` if it concerns the series.
    pub iteration: Option<u64>,
    /// The item's path; `""` for the iteration and `"/"` for the series.
    pub path: String,
    /// What is wrong, and what follows from it.
    pub message: String,
    /// Whether it means that data is missing, so that the iteration is not whole.
    loss: Loss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    None,
    Possible,
    Certain,
}

impl Finding {
    /// That a series cannot even be opened.
    pub fn unopened(error: &Error) -> Self {
        let (path, message) = ("/".into(), error.to_string());
        Self { severity: Severity::Error, iteration: None, path, message, loss: Loss::Certain }
    }
}

/// Collects the findings of one iteration.
struct Findings {
    iteration: Option<u64>,
    list: Vec<Finding>,
}

impl Findings {
    fn add(&mut self, severity: Severity, path: &str, message: impl ToString) {
        self.list.push(Finding {
            severity,
            iteration: self.iteration,
            path: path.to_owned(),
            message: message.to_string(),
            loss: if severity == Severity::Error { Loss::Certain } else { Loss::None },
        });
    }

    fn warn(&mut self, item: &Item, message: impl ToString) {
        self.add(Severity::Warning, &item.path, message);
    }

    fn error(&mut self, item: &Item, message: impl ToString) {
        self.add(Severity::Error, &item.path, message);
    }

    /// Warns of data that was declared and never written, which loses nothing that was there.
    fn gap(&mut self, item: &Item, loss: Loss, message: impl ToString) {
        self.warn(item, message);
        self.list.last_mut().into_iter().for_each(|finding| finding.loss = loss);
    }

    /// Makes a finding of any error that says something of the files.
    fn attempt<T>(&mut self, path: &str, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error @ (Error::Cancelled | Error::Resources(_))) => Err(error),
            outcome => Ok(outcome.map_err(|error| self.add(Severity::Error, path, error)).ok()),
        }
    }
}

/// Checks an iteration, or the series' own attributes and what lies outside of its iterations.
/// `deep` also decodes every piece. It fails only for reasons that are not the files'.
pub fn check(at: IterationRef<'_>, deep: bool, progress: &Progress) -> Result<Vec<Finding>> {
    let IterationRef { series, position } = at;
    let mut findings = Findings { iteration: at.number(), list: Vec::new() };
    let root = if position.is_some() { "" } else { "/" };
    if let Some(iteration) = findings.attempt(root, at.open(DETAIL))? {
        match position {
            Some(_) => {
                naming(series, &iteration, &mut findings);
                standard::iteration(&iteration, &mut findings);
            }
            None => standard::series(series, &iteration, &mut findings),
        }
        if iteration.unfinished && position.is_some() == (series.files().len() > 1) {
            let message = format!(
                "{}: the writer has not closed it, so it is still running or was killed; its finished steps are usable",
                iteration.file.display()
            );
            findings.add(Severity::Warning, root, message);
        }
        integrity::check(&iteration, deep, progress, &mut findings)?;
    }
    Ok(findings.list)
}

/// Whether the file's name, the series and the file itself agree on which iteration this is.
fn naming(series: &Series, iteration: &Iteration, findings: &mut Findings) {
    let Some(entry) = &iteration.entry else {
        return;
    };
    if entry.copies > 1 {
        findings.add(Severity::Warning, "", format!("it was written {} times, as by a restart; opmd reads the last copy, and openPMD-api may read another or a mix", entry.copies));
    }
    if iteration.in_file > 1 && series.files().len() > 1 {
        let (file, count) = (iteration.file.display(), iteration.in_file);
        findings.add(Severity::Error, "", format!("{file} holds {count} iterations, of which the series shows only this one; open it by itself"));
    }
    let named = series
        .number_in_name(&iteration.file)
        .filter(|&named| named != entry.number && crate::model::is_openpmd(&iteration.series));
    if let Some(named) = named {
        // Where the ends of the series agree with their names, this file is the odd one out.
        let severity = if series.numbering() == Numbering::Names {
            Severity::Error
        } else {
            Severity::Warning
        };
        let (file, inside) = (iteration.file.display(), entry.number);
        findings.add(severity, "", format!("{file} holds iteration {inside}, not the {named} of its name; given a %T pattern, openPMD-api looks for {named} in it and fails"));
    }
}
