//! The keys of a plot's look, and the colours of the facts beneath it.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;
use widgets::{Colormap, Look, Plot, Scale, Theme};

use super::behavior::{Reply, after};
use crate::browser::keys::Command;
use crate::text;

/// The shares of values that saturate at each end, in the order of the key.
const CLIPS: [Option<f64>; 5] = [None, Some(0.0), Some(0.001), Some(0.01), Some(0.05)];

/// Facts in their colours, behind the share of the data that they are from if that is not all.
pub fn facts<'a>(facts: &'a [String], share: f64, busy: bool, theme: &Theme) -> Vec<Span<'a>> {
    let rest = if busy { "…" } else { "; ! reads the rest" };
    let partial = (share < 1.0)
        .then(|| format!("from {} of the data{rest}", text::percent(share)).fg(theme.warning));
    let fact = |fact: &'a String| {
        let alarming = fact.starts_with('×').then(|| Style::from(theme.not_finite).bold());
        Span::styled(text::escape(fact), alarming.unwrap_or_default())
    };
    partial.into_iter().chain(facts.iter().map(fact)).collect()
}

/// Changes the look of a plot, if the command is one for that.
pub fn restyle<'a>(
    look: &mut Look,
    command: Command,
    mut plots: impl Iterator<Item = &'a Plot>,
) -> Reply {
    match command {
        Command::Scale => {
            let current = plots.next().map(|plot| plot.scale(look)).or(look.scale);
            look.scale = Some(after(&Scale::ALL, current.unwrap_or_default()));
        }
        Command::Colormap => {
            let maps: Vec<_> = [None].into_iter().chain(Colormap::ALL.map(Some)).collect();
            look.colormap = after(&maps, look.colormap);
        }
        Command::Clip => look.clip = after(&CLIPS, look.clip),
        Command::Lock if look.lock.is_some() => look.lock = None,
        Command::Lock => *look = look.shared(plots),
        _ => return Reply::Unused,
    }
    Reply::Done
}

/// The look with one range for all plots, if they are heatmaps or spectra in one unit.
pub fn one_range<'a>(look: &Look, plots: impl Iterator<Item = &'a Plot> + Clone) -> Look {
    let unit = plots.clone().nth(1).map(|plot| &plot.value().unit);
    let is_alike = |plot: &Plot| {
        Some(&plot.value().unit) == unit && !matches!(plot, Plot::Chart(chart) if !chart.bars)
    };
    if plots.clone().all(is_alike) { look.shared(plots) } else { *look }
}
