//! Holding the plots of two runs against each other.

use ratatui::style::Stylize;
use ratatui::text::Span;
use widgets::{Axis, Chart, Curve, Plot};

use crate::browser::context::Context;
use crate::browser::open_series::SecondRun;
use crate::text;
use crate::view::{Field, Reader, Subject};

/// The same slice by its coordinates, or the particles that are held in that run.
pub fn in_second_run(
    subject: &Subject,
    second: &SecondRun,
    reader: &Reader,
    context: &Context,
) -> Option<Subject> {
    let mut subject = subject.clone();
    match &mut subject {
        Subject::Field(plot) => {
            let other = Field::of(&reader.iteration, &plot.expression, plot.reading).ok();
            if let Some((own, other)) = context.field().zip(other) {
                let shown = plot.cut.section(own).shown;
                plot.cut = plot.cut.moved(own, &other);
                // A line stays one, even if the grids have no coordinates in common.
                let along = other.axes.iter().position(
                    |axis| matches!(shown[..], [only] if own.axes[only].label == axis.label),
                );
                plot.cut = along.map_or(plot.cut.clone(), |axis| plot.cut.along(axis));
            }
        }
        Subject::Histogram(plot) => {
            if let Some(held) = &mut plot.held {
                held.filter = context.filter(&second.run)?;
            }
        }
    }
    Some(subject)
}

/// The curves of two runs in one chart.
pub fn together(charts: [&Chart; 2], context: &Context) -> Plot {
    let [a, b] = charts.map(|chart| &chart.x);
    let x = Axis { start: a.start.min(b.start), end: a.end.max(b.end), ..a.clone() };
    let curves = charts.into_iter().zip(context.runs()).flat_map(|(chart, run)| {
        chart.curves.iter().map(|curve| Curve {
            name: format!("{} {}", run.name, curve.name).trim_end().into(),
            ..curve.clone()
        })
    });
    Plot::Chart(Chart::new(x, charts[0].value.clone(), curves.collect()))
}

/// The name of each run, and its iteration.
pub fn captions(context: &Context) -> impl Iterator<Item = String> {
    context.runs().map(|run| {
        let moment = run.page.shown().map(|page| page.main().moment());
        format!("{}, {}", run.name, moment.unwrap_or_default())
    })
}

/// Says so if the second run has no iteration at the time of the first.
pub fn lag(second: &SecondRun, context: &Context) -> Option<Span<'static>> {
    let (own, other) = (context.page()?.main(), second.run.page.output()?.main());
    let times = [own, other].map(|reader| reader.iteration.time.map(text::time));
    let words = format!("{} is at {}", text::escape(&second.run.name), other.moment());
    (times[0] != times[1]).then(|| words.fg(context.theme.warning))
}

/// The fraction of an axis of `to` at which a value lies that is at `fraction` in `from`.
pub fn carry(fraction: f64, side: usize, from: &Plot, to: &Plot) -> f64 {
    match (side, from, to) {
        (0, ..) => to.x().fraction(from.x().value(fraction)),
        (_, Plot::Heatmap(from), Plot::Heatmap(to)) => to.y.fraction(from.y.value(fraction)),
        _ => fraction,
    }
}
