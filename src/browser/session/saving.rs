//! Writing what is on screen to a file: as a picture, or as an extract of its data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use store::{Progress, Stat};

use super::extract::Part;
use crate::browser::context::Context;
use crate::browser::dialog::{Action, Choice, Dialog, Suggestions};
use crate::browser::loader::{Job, Same};
use crate::browser::panes::{Behavior, one_range};
use crate::browser::report::{Row, Tone};
use crate::figure::{Format, Page, free_name};
use crate::output::Output;
use crate::text;
use crate::view::Export;

const EXTRACT: &str = "h5";

/// Writes a file, and says what it has written. On the way it may say how large that will be.
type Writer = dyn Fn(&Path, &Progress, &dyn Fn(&str)) -> Result<String> + Send + Sync;

#[derive(Clone, PartialEq)]
pub struct Save {
    pub file: PathBuf,
    writer: Same<Writer>,
}

impl Job for Save {
    type Output = Row;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Row)) -> series::Result<Row> {
        let tell = |size: &str| publish(Row::new(size, Tone::Plain));
        Ok(
            match require_free(&self.file).and_then(|()| (self.writer)(&self.file, progress, &tell))
            {
                Ok(message) => Row::new(&message, Tone::Heading),
                Err(error) => Row::new(&format!("{error:#}"), Tone::Error),
            },
        )
    }
}

fn require_free(file: &Path) -> Result<()> {
    ensure!(Stat::of(file).is_err(), "{} exists already; choose another name", file.display());
    Ok(())
}

/// A kind of file that is on offer.
struct Kind {
    stem: String,
    ending: &'static str,
    what: String,
    all_iterations: bool,
}

impl Kind {
    fn all(pane: &dyn Behavior, context: &Context) -> Vec<Self> {
        let words =
            text::short_path(&context.cursor.path).split(|own: char| !own.is_alphanumeric());
        let name = text::join(words.filter(|word| !word.is_empty()).take(6), "_");
        let kind = |ending, what: &str, all_iterations: bool| {
            let when = context
                .cursor
                .number
                .filter(|_| !all_iterations)
                .map(|number| format!("_{number}"));
            let name = if name.is_empty() { "iteration" } else { &name };
            Self {
                stem: format!("{name}{}", when.unwrap_or_default()),
                ending,
                what: what.into(),
                all_iterations,
            }
        };
        let (has_subject, mut kinds) = (pane.subject(context).is_some(), Vec::new());
        if has_subject || pane.figure(context).is_some() {
            kinds.extend(["png", "svg"].map(|ending| kind(ending, "this plot", !has_subject)));
        }
        if has_subject && context.second.is_none() {
            kinds.push(kind("gif", "this plot through all iterations", true));
        }
        if let Some(part) = Part::on_screen(context) {
            kinds.push(kind(EXTRACT, &format!("openPMD, this iteration: {part}"), false));
            kinds.push(kind(EXTRACT, &format!("openPMD, all iterations: {part}"), true));
        }
        kinds
    }

    fn choice(&self, file: PathBuf) -> Choice {
        let (name, all_iterations) = (file.to_string_lossy().into_owned(), self.all_iterations);
        Choice::new(&name, &self.what, Action::Write { file, all_iterations })
    }
}

/// Offers a free name for each kind of file, or takes the one that is typed.
pub fn dialog(pane: &dyn Behavior, context: &mut Context) -> Option<Dialog> {
    let kinds = Kind::all(pane, context);
    if kinds.is_empty() {
        context.say("there is nothing to write here", Tone::Warning);
        return None;
    }
    Some(Dialog::new("Write a file: pick one, or type a name", kinds.len(), move |typed, _, _| {
        let (stem, file) = (typed.trim().trim_end_matches('.'), Path::new(typed.trim()));
        let ending = file.extension().unwrap_or_default();
        let named = kinds.iter().filter(|kind| ending.eq_ignore_ascii_case(kind.ending));
        let named: Vec<_> = named.map(|kind| kind.choice(file.into())).collect();
        if !named.is_empty() {
            return Ok(require_free(file).map_or_else(Suggestions::refusal, |()| named.into()));
        }
        let free =
            |kind: &Kind| free_name(if stem.is_empty() { &kind.stem } else { stem }, kind.ending);
        Ok(Vec::from_iter(kinds.iter().map(|kind| kind.choice(free(kind)))).into())
    }))
}

pub fn job(
    file: PathBuf,
    all_iterations: bool,
    pane: &dyn Behavior,
    context: &Context,
) -> Option<Save> {
    let (look, series) = (pane.look(), context.run.snapshot.series.clone());
    let positions = match all_iterations {
        true => Vec::from_iter(0..series.entries().len()),
        false => Vec::from_iter(
            context.cursor.number.and_then(|number| context.run.snapshot.position(number)),
        ),
    };
    let writer: Arc<Writer> = if file.extension()?.eq_ignore_ascii_case(EXTRACT) {
        let part = Part::on_screen(context)?;
        let command = part.command(&file, all_iterations, context);
        Arc::new(move |file, progress, tell| {
            part.write(&series, positions.clone(), file, &command, progress, tell)
        })
    } else if let Some(figure) = pane.figure(context) {
        let look = one_range(&look, figure.plots.iter());
        Arc::new(move |file, _, _| {
            write_picture(file, |format, out| {
                figure.write(&look, &Page::default(), format, out).map(|()| Vec::new())
            })
        })
    } else {
        let subject = pane.subject(context)?;
        Arc::new(move |file, progress, _| {
            let (style, page) = (&look.into(), &Page::default());
            let export = Export {
                series: &series,
                less: None,
                positions: &positions,
                subject: &subject,
                style,
                page,
                progress,
            };
            write_picture(file, |format, out| export.write(format, out))
        })
    };
    Some(Save { file, writer: Same(writer) })
}

/// `draw` gives the errors of the iterations that it has gone without.
fn write_picture(
    file: &Path,
    draw: impl FnOnce(Format, &mut Output) -> Result<Vec<series::Error>>,
) -> Result<String> {
    let format = Format::of(file)?;
    let mut out = Output::create(Some(file), format.ending())?;
    let skipped = draw(format, &mut out)?;
    out.finish()?;
    let count = text::counted(skipped.len() as u64, "iteration");
    let lacking = skipped.first().map(|why| format!(" without {count}: {why}"));
    Ok(format!("wrote {}{}", file.display(), lacking.unwrap_or_default()))
}
