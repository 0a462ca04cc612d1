//! Writing what is on screen to a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use store::{Progress, Stat};

use crate::browser::context::Context;
use crate::browser::dialog::{Action, Choice, Dialog, Suggestions};
use crate::browser::loader::{Job, Same};
use crate::browser::panes::Behavior;
use crate::browser::report::{Row, Tone};
use crate::figure::{Format, Page, free_name};
use crate::output::Output;
use crate::text;
use crate::view::Export;

/// Writes a file, and says what it has written.
type Writer = dyn Fn(&Path, &Progress) -> Result<String> + Send + Sync;

#[derive(Clone, PartialEq)]
pub struct Save {
    pub file: PathBuf,
    writer: Same<Writer>,
}

impl Job for Save {
    type Output = Row;

    fn run(&self, progress: &Progress, _: &dyn Fn(Row)) -> series::Result<Row> {
        Ok(match require_free(&self.file).and_then(|()| (self.writer)(&self.file, progress)) {
            Ok(message) => Row::new(&message, Tone::Heading),
            Err(error) => Row::new(&format!("{error:#}"), Tone::Error),
        })
    }
}

fn require_free(file: &Path) -> Result<()> {
    ensure!(Stat::of(file).is_err(), "{} exists already; choose another name", file.display());
    Ok(())
}

/// Offers a free name for each kind of file, or takes the one that is typed.
pub fn dialog(pane: &dyn Behavior, context: &mut Context) -> Option<Dialog> {
    let mut kinds = vec![("png", "this plot"), ("svg", "this plot")];
    let name = text::short_path(&context.cursor.path);
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = text::join(words.take(6), "_");
    if pane.subject(context).is_some() {
        kinds.extend(
            context.second.is_none().then_some(("gif", "this plot through all iterations")),
        );
        stem.extend(context.cursor.number.map(|number| format!("_{number}")));
    } else if pane.figure(context).is_some() {
        stem += "_over_time";
    } else {
        context.say("there is no plot to write", Tone::Warning);
        return None;
    }
    Some(Dialog::new("Write a file: pick one, or type a name", kinds.len(), move |typed, _, _| {
        let choice = |file: PathBuf, what| {
            Choice::new(&file.to_string_lossy(), what, Action::Write(file.clone()))
        };
        let (typed, file) = (typed.trim(), Path::new(typed.trim()));
        let kind = kinds.iter().find(|(ending, _)| {
            file.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
        });
        Ok(match kind {
            Some((_, what)) => require_free(file)
                .map_or_else(Suggestions::refusal, |()| vec![choice(file.into(), what)].into()),
            None => {
                let stem = if typed.is_empty() { &stem } else { typed.trim_end_matches('.') };
                Vec::from_iter(
                    kinds.iter().map(|(ending, what)| choice(free_name(stem, ending), what)),
                )
                .into()
            }
        })
    }))
}

pub fn job(file: PathBuf, pane: &dyn Behavior, context: &Context) -> Option<Save> {
    let (look, snapshot, number) =
        (pane.look(), context.run.snapshot.clone(), context.cursor.number);
    let writer: Arc<Writer> = match pane.figure(context) {
        Some(figure) => Arc::new(move |file, _| {
            write_picture(file, |format, out| {
                figure.write(&look, &Page::default(), format, out).map(|()| Vec::new())
            })
        }),
        None => {
            let subject = pane.subject(context)?;
            Arc::new(move |file, progress| {
                write_picture(file, |format, out| {
                    let (series, page) = (&*snapshot.series, &Page::default());
                    let positions = &match format {
                        Format::Gif => Vec::from_iter(0..series.entries().len()),
                        _ => Vec::from_iter(number.and_then(|number| snapshot.position(number))),
                    };
                    Export {
                        series,
                        less: None,
                        positions,
                        subject: &subject,
                        style: &look.into(),
                        page,
                        progress,
                    }
                    .write(format, out)
                })
            })
        }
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
