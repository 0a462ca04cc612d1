//! The arguments that several commands share: the series, its iterations, and a region.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{
    Coordinates, Cut, Detail, Filter, Found, Held, Item, Iteration, Patterns, Pick, Place, Role,
    Scope, Series,
};
use store::{Progress, Slice, Stat};

use crate::status::{self, Reported};
use crate::text::{self, quote};

/// How many series a message offers to choose from.
const CHOICES: usize = 20;

/// Splits positional arguments into those that name the series and the others, of which a
/// command needs at least `needed`. Without any left for it, the series is the current folder.
pub fn split(words: &[PathBuf], needed: usize) -> (Vec<PathBuf>, Vec<String>) {
    split_by(words, needed, series::names_data)
}

/// Like [`split`], for a command that takes several series, which may be folders.
pub fn split_several(words: &[PathBuf], needed: usize) -> (Vec<PathBuf>, Vec<String>) {
    // In `du . electrons` and `du diags particles`, a folder of that name is only chance.
    let takes_folders = words.first().is_some_and(|first| first != Path::new("."));
    split_by(words, needed, |word| {
        let is_group = ["meshes", "particles"].iter().any(|group| word.as_os_str() == *group);
        series::names_data(word)
            || takes_folders && !is_group && Stat::of(word).is_ok_and(Stat::is_folder)
    })
}

fn split_by(
    words: &[PathBuf],
    needed: usize,
    is_series: impl Fn(&Path) -> bool,
) -> (Vec<PathBuf>, Vec<String>) {
    let available = &words[..words.len().saturating_sub(needed)];
    let taken = available.len().min(1)
        + available.iter().skip(1).take_while(|word| is_series(word)).count();
    let names = if taken == 0 { vec![".".into()] } else { words[..taken].to_vec() };
    let as_typed = |word: &PathBuf| {
        let word = word.to_string_lossy();
        word.strip_prefix(' ').filter(|rest| rest.starts_with('-')).unwrap_or(&word).to_owned()
    };
    (names, words[taken..].iter().map(as_typed).collect())
}

/// Opens the one series that the names stand for.
pub fn open(names: &[PathBuf]) -> Result<Series> {
    let (found, folders): (Vec<_>, _) =
        series::locate(names)?.into_iter().partition(Found::is_series);
    folders.into_iter().filter_map(|folder| folder.open().err()).for_each(status::note);
    match <[Found; 1]>::try_from(found) {
        Ok([only]) => Ok(only.open()?),
        Err(several) => {
            let patterns = several.iter().map(|found| found.pattern.to_string_lossy());
            let listed = patterns.take(CHOICES).map(|pattern| quote(&pattern).into_owned());
            let more = (several.len() > CHOICES).then(|| "… (opmd info lists all)".into());
            let choices = text::join(listed.chain(more), " ");
            bail!("there are {} series; name one of them: {choices}", several.len())
        }
    }
}

/// One of several series.
pub struct Named {
    /// The part of its path that tells it from the others.
    pub name: String,
    pub series: Series,
}

/// Opens every series that the names stand for, and tells of those that fail. At least one opens.
pub fn open_all(names: &[PathBuf]) -> Result<Vec<Named>> {
    let (found, mut all) = (series::locate(names)?, Vec::new());
    let alone = found.len() == 1;
    for found in found {
        let name = found.name.clone();
        match found.open() {
            Ok(series) => all.push(Named { name, series }),
            Err(error) if alone => bail!(error),
            Err(error @ series::Error::Absent(_)) => status::note(error),
            Err(error) => status::problem(error),
        }
    }
    ensure!(!all.is_empty(), Reported);
    Ok(all)
}

/// A series, and patterns that choose among its components.
#[derive(Args)]
pub struct Components {
    /// The series, then paths or globs such as E/x, electrons or 'rho*' [default: . and everything]
    #[arg(value_name = "SERIES [PATTERN]")]
    pub words: Vec<PathBuf>,
}

impl Components {
    /// Opens the series, and reads the patterns.
    pub fn open(&self) -> Result<(Series, Patterns)> {
        let (names, patterns) = split(&self.words, 0);
        Ok((open(&names)?, Patterns::new(patterns)))
    }
}

/// The choice of iterations.
#[derive(Args, Clone, Default)]
pub struct Iterations {
    /// Iterations: 100, first, last, all, 100,300, 100:500, or by time as in 1.2ps or 1:4.2m
    #[arg(short = 'i', long = "iteration", value_name = "ITERATIONS")]
    pub pick: Option<Pick>,
}

impl Iterations {
    /// The positions of the chosen iterations, by default all.
    pub fn or_all(&self, series: &Series) -> series::Result<Vec<usize>> {
        self.pick.as_ref().unwrap_or(&Pick::all()).positions(series)
    }

    /// The positions of the chosen iterations, by default the last.
    pub fn or_last(&self, series: &Series) -> series::Result<Vec<usize>> {
        self.pick.as_ref().unwrap_or(&Pick::last()).positions(series)
    }

    /// The positions of the chosen iterations, by default the last that can be opened.
    pub fn or_last_readable(&self, series: &Series) -> series::Result<Vec<usize>> {
        if self.pick.is_some() || series.entries().len() < 2 {
            return self.or_last(series);
        }
        let last = series.last_readable(Detail::PHYSICS, &Progress::default(), |_| Ok(()))?;
        if let Some((_, newest)) = last.skipped.first() {
            let number = series.entries()[last.position].number;
            status::note(format_args!("{newest}; iteration {number} is the last readable one"));
        }
        Ok(vec![last.position])
    }
}

/// The iteration at `position` if it has `path`, or else what lies outside of all if that has it.
pub fn holder(
    series: &Series,
    position: Option<usize>,
    path: &str,
    detail: Detail,
) -> series::Result<Iteration> {
    let Some(position) = position else {
        return series.outside(detail);
    };
    let iteration = series.iteration(position, detail);
    if iteration.as_ref().is_ok_and(|iteration| iteration.contains(path)) {
        return iteration;
    }
    series.outside(detail).ok().filter(|outside| outside.contains(path)).map_or(iteration, Ok)
}

/// A part of an array.
#[derive(Args, Clone, Default)]
pub struct RegionArgs {
    /// Indices by NumPy's rules on the stored axes, such as :,256,0:100:2
    #[arg(long, value_name = "SLICE", allow_hyphen_values = true)]
    pub slice: Option<Slice>,

    /// The nearest samples or a range, by axis label, such as y=0,z=2:10um
    #[arg(long, value_name = "PLACE")]
    pub at: Option<Coordinates>,

    /// Take each point of --at from the line between its two nearest samples
    #[arg(long, requires = "at")]
    pub interpolate: bool,

    /// One stored block or chunk, counted from 0, as an array of its own
    #[arg(long, value_name = "N", conflicts_with = "at")]
    pub block: Option<usize>,

    /// Sum thetaMode meshes into the plane through the axis at this angle, such as 90deg; adds E/x and E/y
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, conflicts_with = "block", value_parser = angle)]
    pub theta: Option<f64>,
}

fn angle(text: &str) -> Result<f64> {
    let number = series::parse_value(text, Some("rad"))?;
    ensure!(number.is_finite(), "expected a finite number");
    Ok(number)
}

impl RegionArgs {
    /// What the flags say.
    pub fn place(&self) -> Place {
        let Self { slice, at, interpolate, block, theta } = self.clone();
        Place { slice, at: at.unwrap_or_default(), interpolate, theta, block }
    }
}

/// The choice of particles.
#[derive(Args, Clone, Default)]
pub struct FilterArgs {
    /// Take only particles that pass, such as 'uz>50' or 'energy>20MeV and r<2um'; all must hold
    #[arg(long = "where", value_name = "CUT", allow_hyphen_values = true)]
    pub cuts: Vec<String>,

    /// Judge the cuts at this iteration, and take the same particles, by id, in every other
    #[arg(long, value_name = "ITERATION")]
    pub select_at: Option<Pick>,
}

impl FilterArgs {
    /// The filter for the species that `words` name, by themselves or in expressions. Without
    /// words, it is for all species.
    pub fn resolve(
        &self,
        series: &Series,
        words: &[impl AsRef<str>],
        progress: &Progress,
    ) -> series::Result<Filter> {
        let cuts = self.cuts.iter().map(|cut| cut.parse()).collect::<Result<Vec<Cut>, _>>()?;
        let Some(pick) = &self.select_at else {
            return Ok(Filter { cuts, ..Filter::default() });
        };
        let &[position] = &pick.positions(series)?[..] else {
            return Err(series::Error::Request("--select-at takes one iteration".into()));
        };
        let iteration = series.iteration(position, Detail::PHYSICS)?;
        let species = match Scope::new(&iteration).species_in(words) {
            _ if words.is_empty() => iteration.with_role(Role::Species).map(Item::name).collect(),
            // Asking for the first word says what there is instead.
            none if none.is_empty() => vec![words[0].as_ref()],
            species => species,
        };
        let mut held = Held::default();
        for species in species {
            held = held.and(Held::of(&iteration, species, &cuts, progress)?);
        }
        Ok(Filter { held: Some(Arc::new(held)), ..Filter::default() })
    }
}
