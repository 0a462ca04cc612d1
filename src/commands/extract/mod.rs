//! `opmd extract`: take a part of a series home, as openPMD in HDF5.

mod target;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{
    Detail, Estimate, Extract, ExtractFile, ExtractOptions, ExtractPlan, LeftOut, Origin, Patterns,
    Place, Role, Series,
};
use store::write::WriteError;
use store::{Progress, Slice, Stat};

use self::target::Target;
use crate::arguments::{self, Components, FilterArgs, Iterations};
use crate::output::Draft;
use crate::progress::Meter;
use crate::{status, text};

/// Write a part of a series as openPMD in HDF5
///
/// Each value that is kept has the place and the unit that it had, also for other readers.
/// A region applies to meshes, and a cut or a sample to particles.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd extract assets/demo E rho --at y=0 --float32 --compress -o plane.h5
  opmd extract assets/demo beam --where 'energy>20MeV' --select-at last -o trapped.h5
  opmd extract assets/demo/bp5 -o 'slice_%06T.h5'")]
pub struct ExtractCommand {
    #[command(flatten)]
    components: Components,

    /// The new file; with %T or %06T in its name, one for each iteration
    #[arg(short, long, value_name = "FILE.h5")]
    output: PathBuf,

    #[command(flatten)]
    iterations: Iterations,

    /// Indices by NumPy's rules on the stored axes, such as :,256,0:100:2
    #[arg(long, value_name = "SLICE", allow_hyphen_values = true)]
    slice: Option<Slice>,

    /// Samples by axis label: the nearest, or those in a range, such as y=0,z=2:10um
    #[arg(long, value_name = "PLACE")]
    at: Option<series::Coordinates>,

    /// Keep every Nth cell along each spatial axis
    #[arg(long, value_name = "N")]
    stride: Option<NonZero<u64>>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Keep this share of the macroparticles, with their weights raised to match
    #[arg(long, value_name = "FRACTION", value_parser = share)]
    sample: Option<f64>,

    /// Store meshes in single precision
    #[arg(long)]
    float32: bool,

    /// Shuffle and gzip the arrays
    #[arg(long)]
    compress: bool,
}

fn share(text: &str) -> Result<f64> {
    let share: f64 = text.parse()?;
    ensure!(share > 0.0 && share <= 1.0, "expected a number above 0 and up to 1");
    Ok(share)
}

/// What [`write`] has to say on its way.
pub enum Message {
    /// How much it is about to write.
    Size(String),
    /// What it leaves out, and why.
    LeftOut(String),
}

impl ExtractCommand {
    pub fn run(self) -> Result<()> {
        let (names, patterns) = arguments::split(&self.components.words, 0);
        let (series, meter) = (arguments::open(&names)?, Meter::start());
        let positions = self.iterations.or_all(&series)?;
        // A name that is taken should not have to wait for the selection of particles.
        Target::new(&self.output)?
            .check(positions.iter().map(|&at| series.entries()[at].number))?;
        let options = ExtractOptions {
            place: Place {
                slice: self.slice.clone(),
                at: self.at.clone().unwrap_or_default(),
                ..Place::default()
            },
            stride: self.stride.map(NonZero::get),
            filter: self.filter.resolve(
                &series,
                &self.followed(&series, &patterns)?,
                meter.progress(),
            )?,
            sample: self.sample.filter(|&share| share < 1.0),
            float32: self.float32,
            compress: self.compress,
        };
        let words = std::env::args_os()
            .skip(1)
            .map(|word| text::quote(&word.to_string_lossy()).into_owned());
        let command = format!("opmd {}", text::join(words, " "));
        let tell = &mut |message| match message {
            Message::Size(size) => status::note(size),
            Message::LeftOut(why) => status::problem(why),
        };
        let extract = Extract { positions, patterns, options };
        status::note(write(&series, &extract, &self.output, &command, meter.progress(), tell)?);
        Ok(())
    }

    /// The species that `--select-at` chooses among.
    fn followed(&self, series: &Series, patterns: &[String]) -> Result<Vec<String>> {
        let positions = self.filter.select_at.as_ref().map(|pick| pick.positions(series));
        let Some(&position) = positions.transpose()?.unwrap_or_default().first() else {
            return Ok(Vec::new());
        };
        let iteration = series.iteration(position, Detail::PHYSICS)?;
        let chosen = Patterns::new(patterns.to_vec()).choose(&iteration);
        let above = chosen.into_iter().flat_map(|item| iteration.ancestry(item));
        let mut paths: Vec<_> =
            above.filter(|item| item.role == Role::Species).map(|item| item.path.clone()).collect();
        paths.dedup();
        Ok(paths)
    }
}

/// Writes an extract that records `command`, and says what was written.
pub fn write(
    series: &Series,
    extract: &Extract,
    output: &Path,
    command: &str,
    progress: &Progress,
    tell: &mut dyn FnMut(Message),
) -> Result<String> {
    let target = Target::new(output)?;
    let estimate = extract.estimate(series, progress)?;
    target.check(estimate.numbers())?;
    target.require_room(&estimate)?;
    tell(Message::Size(describe(&estimate, &extract.options)));
    for LeftOut { why, iterations, .. } in &estimate.left_out {
        let plural = if iterations.len() == 1 { "" } else { "s" };
        let iterations = text::iterations(iterations);
        tell(Message::LeftOut(format!("left out of iteration{plural} {iterations}: {why}")));
    }
    let mut leave_out = |number: u64, why: &series::Error| {
        tell(Message::LeftOut(format!("iteration {number} is left out: {why}")));
    };
    estimate.unreadable.iter().for_each(|(number, why)| leave_out(*number, why));

    let source = std::path::absolute(series.pattern())?;
    let file_pattern = target.pattern;
    let origin = Origin { source: &source.to_string_lossy(), command, file_pattern };
    let (mut iterations, mut bytes) = (0, 0);
    // Whether the iteration is in the file. Only what is wrong with its source may cost just itself.
    let mut add = |file: &mut ExtractFile<'_>, number, plan: series::Result<ExtractPlan<'_>>| {
        match plan.map_err(WriteError::from).and_then(|plan| file.add(number, &plan, progress)) {
            Ok(()) => iterations += 1,
            Err(WriteError::Source(why)) if why.cause().is_some() => {
                leave_out(number, &why);
                return Ok(false);
            }
            Err(error) => bail!(error),
        }
        Ok(true)
    };
    if file_pattern.is_some() {
        extract.for_each(series, &estimate, progress, |number, plan| {
            bytes += write_file(&target.name(number), origin, |file| add(file, number, plan))?;
            anyhow::Ok(())
        })?;
    } else {
        bytes = write_file(output, origin, |file| {
            let mut any = false;
            extract.for_each(series, &estimate, progress, |number, plan| {
                add(file, number, plan).map(|added| any |= added)
            })?;
            Ok(any)
        })?;
    }
    ensure!(iterations > 0, "no iteration could be read, so nothing was written");
    let (iterations, bytes) = (text::counted(iterations, "iteration"), text::bytes(bytes));
    Ok(format!("wrote {}: {iterations}, {bytes}", output.display()))
}

/// Keeps the file if `fill` says that it has added something, and returns its size.
fn write_file(
    path: &Path,
    origin: Origin<'_>,
    fill: impl FnOnce(&mut ExtractFile<'_>) -> Result<bool>,
) -> Result<u64> {
    let draft = Draft::create(path, "h5")?;
    let mut file = ExtractFile::new(draft.file(), path, origin)?;
    if !fill(&mut file)? {
        return Ok(0);
    }
    file.close()?;
    draft.finish()?;
    Ok(Stat::of(path)?.length)
}

fn describe(estimate: &Estimate, options: &ExtractOptions) -> String {
    format!(
        "writing {}, {} {}",
        text::counted(estimate.numbers().len() as u64, "iteration"),
        if options.may_shrink() { "up to" } else { "about" },
        text::bytes(estimate.most_bytes)
    )
}
