//! `opmd ls`: components with their type, shape, unit and size.

mod folded;
mod json;
mod listing;
mod options;

use std::io::Write;

use anyhow::Result;
use clap::Args;
use series::{Detail, Sweep};

use self::listing::Listing;
pub use self::options::Options;
use super::sweep::{self, Visit};
use crate::arguments::{Components, Iterations};
use crate::output::Output;

/// Room for a usual line of JSON.
const LINE_BYTES: usize = 384;

/// List components with their type, shape, unit and size
#[derive(Args)]
#[command(after_help = "Examples:
  opmd ls assets/demo
  opmd ls assets/demo E -i last -la
  opmd ls assets/demo 'momentum/*' --each")]
pub struct Ls {
    #[command(flatten)]
    pub components: Components,

    #[command(flatten)]
    pub iterations: Iterations,

    #[command(flatten)]
    pub options: Options,
}

impl Ls {
    pub fn run(self) -> Result<()> {
        let ((series, patterns), options) = (self.components.open()?, self.options);
        let positions = self.iterations.or_all(&series)?;
        let folded = !(options.each || options.json || options.blocks) && positions.len() > 1;
        let detail =
            Detail { attributes: options.attributes, storage: options.long, ..Detail::PHYSICS };
        let sweep = Sweep::new(&series, positions).with_outside().detail(detail);
        let mut out = Output::stdout()?;
        if folded {
            let mut all = Listing::default();
            sweep::run(
                &sweep,
                |visit| Listing::new(visit.iteration, &options.choose(visit, &patterns), options),
                |listing| {
                    all.merge(listing);
                    Ok(())
                },
            )?;
            all.write(&mut out, options)?;
        } else {
            let print = |visit: &mut Visit<'_>| {
                let listed = options.choose(visit, &patterns);
                let mut text = Vec::with_capacity(LINE_BYTES * listed.len());
                match options.json {
                    true => listed
                        .iter()
                        .for_each(|listed| json::push(&mut text, visit.iteration, listed, options)),
                    false => {
                        Listing::new(visit.iteration, &listed, options).write(&mut text, options)?
                    }
                }
                Ok(text)
            };
            let mut first = true;
            sweep::run(&sweep, print, |text: Result<Vec<u8>>| {
                let text = text?;
                if !text.is_empty() && !std::mem::take(&mut first) && !options.json {
                    writeln!(out)?;
                }
                Ok(out.write_all(&text)?)
            })?;
        }
        out.finish()?;
        Ok(patterns.require_matched()?)
    }
}
