//! View 1 of a mesh or an array: a plane with its lineouts, or a line.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::Span;
use widgets::Look;

use super::behavior::{Behavior, Gesture, Hint, Reply, after, heading};
use super::cells::ReadCells;
use super::look::restyle;
use super::plots::{Overlay, SubjectPlot};
use super::{layers, slicing};
use crate::browser::context::{Context, Selected};
use crate::browser::cursor::{Focus, Lineouts};
use crate::browser::dialog::Action;
use crate::browser::keys::{Command, Direction, Stride};
use crate::browser::layout::split_off_lines;
use crate::browser::loader::{Activity, Slot};
use crate::browser::paint;
use crate::browser::pixels::Picture;
use crate::browser::report::Tone;
use crate::figure::Figure;
use crate::view::{Field, FieldPlot, Subject, Transform};

/// In a lower pane, lineouts beneath a plane would be too flat to read.
const ROOM_FOR_LINEOUTS: u16 = 26;

#[derive(Default)]
pub struct FieldPane {
    look: Look,
    /// The meshes, expressions and species that lie over the plane.
    layers: Vec<String>,
    /// How often a patch has been zoomed to.
    patches_visited: usize,
    main: SubjectPlot,
    lineouts: [SubjectPlot; 2],
    cells: Slot<ReadCells>,
}

struct Areas {
    main: Rect,
    lineouts: Option<[Rect; 2]>,
    facts: Rect,
}

impl FieldPane {
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    fn areas(&self, context: &Context) -> Areas {
        let [plots, facts] = split_off_lines(context.body(), 2);
        let is_plane = context.field().map_or(self.lineouts[0].scene().is_some(), |field| {
            context.cursor.section(field).shown.len() == 2
        });
        if !is_plane || context.cursor.lineouts != Lineouts::Both {
            return Areas { main: plots, lineouts: None, facts };
        }
        let [main, lower] = Layout::vertical(Constraint::from_fills([3, 2])).areas(plots);
        let lineouts = Layout::horizontal(Constraint::from_fills([2, 1])).spacing(1).areas(lower);
        Areas { main, lineouts: Some(lineouts), facts }
    }

    fn canvas(&self, context: &Context) -> Rect {
        self.main.canvas(&self.look, self.areas(context).main, context)
    }

    /// The line through the cursor across the plane, or up.
    fn lineout(&self, side: usize, context: &Context) -> Option<Subject> {
        let field = context.field()?;
        let cut = context.cursor.cut(field);
        let plane: [usize; 2] = cut.section(field).shown.try_into().ok()?;
        let plot = FieldPlot::new(field, cut.along(plane[side]).without_cursor(field));
        Some(Subject::Field(FieldPlot { transform: context.cursor.transform, ..plot }))
    }

    /// Zooms to each patch in turn, and then out again.
    fn next_patch(&mut self, context: &mut Context) {
        let patches = self.main.scene().map_or(&[][..], |scene| &scene.patches);
        let Selected::Field(field) = &context.selected else { return };
        let cut = context.cursor.cut_mut(field);
        self.patches_visited = if cut.is_zoomed() { self.patches_visited + 1 } else { 0 };
        match patches.get(self.patches_visited) {
            Some(patch) => cut.confine(field, patch),
            None if patches.is_empty() => {
                context.say("there is no finer patch to zoom to", Tone::Warning)
            }
            None => cut.reset(),
        }
    }

    /// The value under the cursor, unless the plot shows other values than those of the field.
    fn readout(&self, context: &Context) -> Option<Span<'static>> {
        let (field, reader) =
            context.field().zip(context.reader()).filter(|_| reads_cells(context))?;
        let mut readout = self.cells.readout(context)?;
        let level = field.level(&reader.iteration).filter(|_| field.reading.level.is_none());
        readout.content.to_mut().extend(level.map(|level| format!(" on level {level}")));
        Some(readout)
    }

    /// A step is a cell of the screen.
    fn move_cursor(&self, direction: Direction, stride: Stride, context: &mut Context) {
        let canvas = self.canvas(context);
        let Selected::Field(field) = &context.selected else { return };
        let (axes, section) = (screen_axes(field, context), context.cursor.section(field));
        let (axis, forward, places) = match (&axes[..], direction) {
            ([], _) => return,
            (&[only], _) => (only, direction.is_forward(), canvas.width),
            (_, Direction::West | Direction::East) => {
                (axes[0], direction.is_forward(), canvas.width)
            }
            _ => (axes[1], direction == Direction::North, 2 * canvas.height),
        };
        let (cut, sign) = (context.cursor.cut_mut(field), if forward { 1 } else { -1 });
        let cells = section.selection.spans[axis].count / u64::from(places.max(1));
        match stride {
            Stride::Step => cut.shift(field, axis, sign * cells.max(1) as i64),
            Stride::Leap => cut.pan(field, axis, sign as f64 / 4.0),
            Stride::End => cut.shift(field, axis, sign * i64::MAX),
        }
    }
}

/// The axis that runs across the main plot, and then the other one of the plane.
fn screen_axes(field: &Field, context: &Context) -> Vec<usize> {
    let mut axes = context.cursor.section(field).shown;
    if context.cursor.lineouts == Lineouts::Only(1) {
        axes.reverse();
    }
    axes
}

fn shows_cursor(context: &Context) -> bool {
    context.is_focused() || context.cursor.lineouts != Lineouts::None
}

fn reads_cells(context: &Context) -> bool {
    shows_cursor(context) && context.cursor.transform.is_none() && context.second.is_none()
}

impl Behavior for FieldPane {
    fn update(&mut self, context: &mut Context) {
        let second = context.second.as_ref();
        self.main.update(self.subject(context), second, context);
        for side in 0..2 {
            let wanted = context.cursor.lineouts == Lineouts::Both;
            let subject = self.lineout(side, context).filter(|_| wanted);
            self.lineouts[side].update(subject, second, context);
        }
        self.cells.want(ReadCells::around_cursor(context).filter(|_| reads_cells(context)));
    }

    fn hide(&mut self) {
        *self = Self { layers: std::mem::take(&mut self.layers), ..Self::new(self.look) };
    }

    fn activity(&self) -> Activity {
        let plots = self.lineouts.iter().chain([&self.main]);
        plots.map(SubjectPlot::activity).fold(self.cells.activity(), Activity::max)
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let (areas, field) = (self.areas(context), context.field());
        let section = field.map(|field| context.cursor.section(field));
        let cursor = section
            .as_ref()
            .filter(|_| {
                shows_cursor(context) && context.cursor.transform != Some(Transform::Spectrum)
            })
            .map(|section| {
                let [across, up] = section.cursor_fractions();
                let turned =
                    section.shown.len() == 2 && context.cursor.lineouts == Lineouts::Only(1);
                if turned { [up, across] } else { [across, up] }
            });
        self.main.draw(&self.look, Overlay { cursor, outline: None }, areas.main, context, buffer);
        for (side, area) in areas.lineouts.into_iter().flatten().enumerate() {
            let over = Overlay { cursor: cursor.map(|cursor| [cursor[side], 0.0]), outline: None };
            self.lineouts[side].draw(&self.look, over, area, context, buffer);
        }
        // What is assumed for a stored mesh is bookkeeping, but an expression's notes are its own.
        let notes =
            self.main.notes(|_| context.cursor.expressions.contains(&context.cursor.path), context);
        let readout = self.readout(context);
        paint::flowed(
            self.main.facts(context).into_iter().chain(readout).chain(notes),
            areas.facts,
            buffer,
        );
        let zoomed = field.filter(|field| context.cursor.cut(field).is_zoomed());
        heading(&self.main.place(context), zoomed.map(|_| "zoomed (0 resets)"), context, buffer);
    }

    fn reselect(&mut self) {
        self.layers.clear();
    }

    fn unlock(&mut self) {
        self.look.lock = None;
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        match command {
            Command::Move(direction, stride) => self.move_cursor(direction, stride, context),
            Command::Transform(transform) => {
                slicing::toggle_transform(transform, context);
                self.unlock();
            }
            Command::ZoomToBox => self.next_patch(context),
            Command::Add => return layers::dialog(&self.layers, context).into(),
            Command::Lineouts => {
                let mut ring =
                    vec![Lineouts::None, Lineouts::Both, Lineouts::Only(0), Lineouts::Only(1)];
                ring.retain(|&own| {
                    own != Lineouts::Both || context.area.height >= ROOM_FOR_LINEOUTS
                });
                context.cursor.lineouts = after(&ring, context.cursor.lineouts);
                let is_plane = !matches!(context.cursor.lineouts, Lineouts::Only(_));
                context.cursor.transform.take_if(|own| *own == Transform::Spectrum && is_plane);
            }
            _ => {
                return restyle(&mut self.look, command, self.main.plots())
                    .or_else(|| slicing::apply(command, context));
            }
        }
        Reply::Done
    }

    fn perform(&mut self, action: Action, _: &mut Context) {
        if let Action::Layers(layers) = action {
            self.layers = layers;
        }
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        let (Some(fractions), Selected::Field(field)) = (
            self.main.fractions(place, &self.look, self.areas(context).main, context),
            &context.selected,
        ) else {
            return Reply::Unused;
        };
        let (axes, section) = (screen_axes(field, context), context.cursor.section(field));
        let sides = if matches!(context.cursor.lineouts, Lineouts::Only(_)) { 1 } else { 2 };
        let cut = context.cursor.cut_mut(field);
        for (axis, fraction) in axes.into_iter().zip(fractions).take(sides) {
            let span = section.selection.spans[axis];
            cut.point(field, axis, span.at((fraction * span.count as f64) as u64));
        }
        match gesture {
            Gesture::Wheel { up } => cut.zoom(field, up),
            _ => context.cursor.focus = Focus::View,
        }
        Reply::Done
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        let is_plane = self.lineout(0, context).is_some();
        let mut hints = vec![("Tab", if context.is_focused() { "tree" } else { "cursor" })];
        let is_line = !is_plane || matches!(context.cursor.lineouts, Lineouts::Only(_));
        hints.extend(
            context
                .second
                .as_ref()
                .map(|own| ("d", if own.is_subtracted { "both" } else { "difference" })),
        );
        hints.extend(is_plane.then_some(("x", "lineouts")));
        if context.field().is_some_and(|field| !field.levels.is_empty()) {
            hints.extend([("R", "level"), ("z", "patch")]);
        }
        hints.extend(if is_line {
            vec![("E", "envelope"), ("S", "spectrum")]
        } else {
            vec![("a", "layers")]
        });
        hints.extend(slicing::hints(context));
        hints.extend([("+ -", "zoom"), ("s", "scale"), ("c", "colours"), ("r", "lock")]);
        hints
    }

    fn look(&self) -> Look {
        self.look
    }

    fn subject(&self, context: &Context) -> Option<Subject> {
        let line = match context.cursor.lineouts {
            Lineouts::Only(side) => self.lineout(side, context),
            _ => None,
        };
        line.or_else(|| {
            let field = context.field()?;
            let plot = FieldPlot::new(field, context.cursor.cut(field).without_cursor(field));
            Some(Subject::Field(FieldPlot {
                transform: context.cursor.transform,
                over: self.layers.clone(),
                ..plot
            }))
        })
    }

    fn figure(&self, context: &Context) -> Option<Figure> {
        self.main.figure(context)
    }

    fn picture(&self, context: &Context) -> Option<Picture> {
        self.main
            .picture(&self.look, self.areas(context).main, context)
            .filter(|_| !shows_cursor(context))
    }
}
