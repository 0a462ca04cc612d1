//! The data behind what is on screen, for `opmd extract`.

use std::fmt;
use std::path::Path;

use series::{Coordinates, Extract, ExtractOptions, Filter, Item, Place, Role, Series};
use store::{Progress, Span};

use crate::browser::context::{Context, Selected};
use crate::browser::panes::CommandLine;
use crate::commands::extract::{self, Message};
use crate::text;
use crate::view::{Field, Transform};

pub struct Part {
    /// Those of meshes, their components or a species; none for everything.
    paths: Vec<String>,
    at: Coordinates,
    filter: Filter,
}

impl Part {
    pub fn on_screen(context: &Context) -> Option<Self> {
        let reader = context.reader().filter(|reader| reader.iteration.number.is_some())?;
        let iteration = &reader.iteration;
        let items: Vec<&Item> = match (context.species(), context.item(), &context.selected) {
            (.., Selected::Nothing | Selected::Faulty(_)) => return None,
            (Some(item), ..) | (_, Some(item), _) => vec![item],
            _ => {
                let operands = reader.scope().bind(&context.expression()).ok()?.items();
                operands.into_iter().map(|id| &iteration.items[id]).collect()
            }
        };
        let is_physics = |item: &&Item| item.role != Role::Other;
        let levels =
            |item| iteration.levels(item).into_iter().map(|level| level.item).chain([item]);
        let mut paths: Vec<_> =
            items.iter().copied().flat_map(levels).map(|item| item.path.clone()).collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| !path.is_empty());
        // A reduction needs all of its operands, and a finer level may not reach the slice.
        let field =
            context.field().filter(|field| field.levels.is_empty() && context.item().is_some());
        let at = field
            .filter(|_| context.species().is_none())
            .and_then(|field| coordinates(field, context));
        let filter = context.filter(&context.run)?;
        items.iter().all(is_physics).then(|| Self { paths, at: at.unwrap_or_default(), filter })
    }

    pub fn command(&self, file: &Path, all_iterations: bool, context: &Context) -> String {
        let line = self
            .paths
            .iter()
            .fold(CommandLine::new("extract", context), |line, path| line.word(path));
        let line = if self.at.is_empty() { line } else { line.flag("at", &self.at) };
        let line = line.filter().word("--compress").flag("output", file.display());
        if all_iterations { line } else { line.here() }.into()
    }

    /// Says what it has written, and tells the size before.
    pub fn write(
        &self,
        series: &Series,
        positions: Vec<usize>,
        file: &Path,
        command: &str,
        progress: &Progress,
        tell: &dyn Fn(&str),
    ) -> anyhow::Result<String> {
        let place = Place { at: self.at.clone(), ..Place::default() };
        let options = ExtractOptions {
            place,
            filter: self.filter.clone(),
            compress: true,
            ..Default::default()
        };
        let (request, mut left_out) =
            (Extract { positions, patterns: self.paths.clone(), options }, Vec::new());
        let written =
            extract::write(
                series,
                &request,
                file,
                command,
                progress,
                &mut |message| match message {
                    Message::Size(size) => tell(&size),
                    Message::LeftOut(why) => left_out.push(why),
                },
            )?;
        Ok(text::join([written].into_iter().chain(left_out), "; "))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = text::join(self.paths.iter().map(|path| text::short_path(path)), " ");
        let how = match (self.at.is_empty(), self.filter == Filter::default()) {
            (false, _) => ", as sliced and zoomed",
            (_, false) => ", filtered",
            _ => "",
        };
        write!(f, "{}{how}", if names.is_empty() { "everything" } else { &names })
    }
}

/// The slice and the zoom. Where the plot cuts between two samples, both are kept.
fn coordinates(field: &Field, context: &Context) -> Option<Coordinates> {
    let section = context.cursor.section(field);
    let is_projected = context.cursor.transform == Some(Transform::Projection);
    let range = |(axis, span): (usize, &Span)| {
        let own = &field.axes[axis];
        // The radii of a summed plane are not those that are stored.
        let stays_whole = *span == Span::range(0..field.shape[axis])
            || field.is_indexed(axis)
            || Some(axis) == field.mode_axis
            || field.reading.theta.is_some() && own.label == "r"
            || is_projected && span.dropped;
        let [first, last] = [0, span.count.saturating_sub(1)].map(|at| own.coordinate(span.at(at)));
        let place = match section.between.iter().find(|&&(between, _)| between == axis) {
            Some((_, point)) => {
                format!("{:e}:{:e}", point - 0.99 * own.step, point + 0.99 * own.step)
            }
            None if span.dropped => format!("{first:e}"),
            None => format!("{first:e}:{last:e}"),
        };
        (!stays_whole).then(|| format!("{}={place}", own.label))
    };
    text::join(section.selection.spans.iter().enumerate().filter_map(range), ",").parse().ok()
}
