//! `opmd bpls`: the flags, output and exit status of ADIOS2's bpls 2.12.
//!
//! `catalog` folds the steps into one line's worth of facts per name, `listing` and `blocks`
//! print those, `dump` selects values and `values` lays them out.
//! Oddities of the original are kept wherever a script could rely on them.

mod blocks;
mod c;
mod catalog;
mod dump;
mod flags;
mod listing;
mod masks;
mod style;
mod values;
mod xml;

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::{Context, Result};
use store::{Bp, parallel};

use self::catalog::{Catalog, Gatherer};
pub use self::flags::Bpls;
use self::listing::{Flow, Printer};
use self::masks::Masks;
use self::style::Style;
use crate::{Console, Exit};

/// The release whose output this is.
const RELEASE: &str = "2.12.1";
const FAILED: Exit = Exit(1);
const BAD_MASK: Exit = Exit(2);
const NOT_FOUND: Exit = Exit(4);
const BAD_OUTPUT: Exit = Exit(30);

impl Bpls {
    /// Runs the command.
    pub fn run(self, console: &dyn Console) -> Result<()> {
        self.list(console)
            .map_err(|error| if error.is::<Exit>() { error } else { error.context(FAILED) })
    }

    fn list(mut self, console: &dyn Console) -> Result<()> {
        self.refused.check()?;
        let masks = Masks::new(&self.masks, self.regexp).context(BAD_MASK)?;
        let mut out = console.open(None)?;
        let Some(path) = &self.file else {
            writeln!(out, "{RELEASE}")?;
            return out.finish();
        };
        let bp = Bp::open(path).context(NOT_FOUND)?;
        if self.version {
            listing::write_version(&mut out, bp.metadata().header())?;
            return out.finish();
        }
        let file = self.output.as_deref().map(|output| console.open(Some(output)));
        let file = file.transpose().context(BAD_OUTPUT)?;
        if self.list_operators && std::mem::take(&mut self.timestep) {
            console.note(&"--list_operators needs all steps at once, so -t is ignored");
        }
        let style = Style::new(
            &self,
            bp.metadata().header().format,
            file.as_ref().unwrap_or(&out).escape(),
        );
        let mut printer = Printer::new(&bp, &self, &style, out, file);
        let outcome = self.print(console, &bp, &masks, &style, &mut printer);
        let matched = printer.finish(outcome)?;
        if !matched && !self.masks.is_empty() {
            return Err(anyhow::anyhow!(
                "no variable or attribute matches {}",
                self.masks.join(" or ")
            )
            .context(NOT_FOUND));
        }
        Ok(())
    }

    fn print(
        &self,
        console: &dyn Console,
        bp: &Bp,
        masks: &Masks,
        style: &Style<'_>,
        printer: &mut Printer<'_>,
    ) -> Result<()> {
        let (gatherer, steps) = (Gatherer { bp, flags: self, masks, style }, bp.metadata().steps());
        let stretch = if self.timestep { 1 } else { steps.div_ceil(parallel::threads()).max(1) };
        let gather = |number: usize| {
            (number, gatherer.gather(number * stretch..steps.min((number + 1) * stretch)))
        };
        // The process ends with the listing, and freeing a million names would only delay that.
        let mut catalog = ManuallyDrop::new(Catalog::default());
        if self.timestep {
            printer.file_info(None)?;
        }
        parallel::ordered(steps.div_ceil(stretch), gather, |(number, mut later)| {
            later.errors.drain(..).for_each(|error| console.problem(&error));
            catalog.extend(later, style.is_bp5);
            if self.timestep {
                writeln!(printer.stdout(), "Step {number}:")?;
                let _: Flow = printer.entries(&catalog)?;
                catalog.forget_variables();
            }
            anyhow::Ok(())
        })?;
        if !self.timestep {
            printer.file_info(Some(&catalog))?;
            if printer.entries(&catalog)?.is_continue() && self.list_operators {
                printer.operators(&catalog)?;
            }
        }
        Ok(())
    }
}
