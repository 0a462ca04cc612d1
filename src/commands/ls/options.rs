//! What a listing shows, and of which items.

use clap::Args;
use series::{Item, Patterns};
use store::Piece;

use crate::commands::sweep::Visit;

/// What to show of each component.
#[derive(Args, Clone, Copy, Default)]
pub struct Options {
    /// Add the stored size, chunks, codec and the range that the writer recorded
    #[arg(short, long)]
    pub(super) long: bool,

    /// Add attributes, and the groups that have them
    #[arg(short, long)]
    pub(super) attributes: bool,

    /// Add each stored block or chunk, with its box, writer and recorded range
    #[arg(short = 'D', long)]
    pub(super) blocks: bool,

    /// List each iteration by itself, instead of each component once
    #[arg(long)]
    pub(super) each: bool,

    /// Print a line of JSON for each component in each iteration
    #[arg(long)]
    pub(super) json: bool,
}

/// An item to list, with its pieces if they were asked for.
pub(super) struct Listed<'a> {
    pub(super) item: &'a Item,
    pub(super) pieces: Option<Vec<Piece>>,
}

impl Options {
    pub(super) fn choose<'a>(self, visit: &mut Visit<'a>, patterns: &Patterns) -> Vec<Listed<'a>> {
        let iteration = visit.iteration;
        let chosen = patterns.choose(iteration);
        visit.report_broken(&chosen);
        let pieces = |item: &'a Item| {
            let stored =
                item.component.as_ref().is_some_and(|component| component.constant.is_none());
            let layout = (self.blocks && stored)
                .then(|| visit.attempt(&item.path, iteration.layout(item)))
                .flatten();
            Listed { item, pieces: layout.map(|layout| layout.pieces) }
        };
        chosen.into_iter().map(pieces).collect()
    }
}
