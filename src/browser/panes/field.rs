//! View 1 of a mesh or an array: a plane with its lineouts, or a line.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use widgets::Look;

use super::behavior::{Behavior, Gesture, Hint, Reply, after, heading};
use super::cells::ReadCells;
use super::plots::{Overlay, SubjectPlot, fractions, restyle};
use super::slicing;
use crate::browser::context::Context;
use crate::browser::cursor::{Focus, Lineouts};
use crate::browser::keys::{Command, Direction, Stride};
use crate::browser::layout::split_off_lines;
use crate::browser::loader::{Activity, Slot};
use crate::browser::paint;
use crate::browser::pixels::Picture;
use crate::view::{Cut, Field, Subject};

/// In a lower pane, lineouts beneath a plane would be too flat to read.
const ROOM_FOR_LINEOUTS: u16 = 26;

#[derive(Default)]
pub struct FieldPane {
    look: Look,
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

    fn subject_of(&self, field: &Field, cut: Cut) -> Subject {
        Subject::Field(crate::view::FieldPlot::new(field, cut.without_cursor(field)))
    }

    /// The line through the cursor across the plane, or up.
    fn lineout(&self, side: usize, context: &Context) -> Option<Subject> {
        let field = context.field()?;
        let cut = context.cursor.cut(field);
        let plane: [usize; 2] = cut.section(field).shown.try_into().ok()?;
        Some(self.subject_of(field, cut.along(plane[side])))
    }

    /// A step is a cell of the screen.
    fn move_cursor(&self, direction: Direction, stride: Stride, context: &mut Context) {
        let canvas = self.canvas(context);
        let Some(Ok(field)) = &context.field else { return };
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

impl Behavior for FieldPane {
    fn update(&mut self, context: &mut Context) {
        self.main.update(self.subject(context), context);
        for side in 0..2 {
            let wanted = context.cursor.lineouts == Lineouts::Both;
            let subject = self.lineout(side, context).filter(|_| wanted);
            self.lineouts[side].update(subject, context);
        }
        self.cells.want(ReadCells::around_cursor(context).filter(|_| shows_cursor(context)));
    }

    fn hide(&mut self) {
        *self = Self::new(self.look);
    }

    fn activity(&self) -> Activity {
        let plots = self.lineouts.iter().chain([&self.main]);
        plots.map(SubjectPlot::activity).fold(self.cells.activity(), Activity::max)
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let (areas, field) = (self.areas(context), context.field());
        let section = field.map(|field| context.cursor.section(field));
        let cursor = section.as_ref().filter(|_| shows_cursor(context)).map(|section| {
            let [across, up] = section.cursor_fractions();
            let turned = section.shown.len() == 2 && context.cursor.lineouts == Lineouts::Only(1);
            if turned { [up, across] } else { [across, up] }
        });
        self.main.draw(&self.look, Overlay { cursor, outline: None }, areas.main, context, buffer);
        for (side, area) in areas.lineouts.into_iter().flatten().enumerate() {
            let over = Overlay { cursor: cursor.map(|cursor| [cursor[side], 0.0]), outline: None };
            self.lineouts[side].draw(&self.look, over, area, context, buffer);
        }
        let readout = self.cells.readout(context).filter(|_| shows_cursor(context));
        paint::flowed(self.main.facts(context).into_iter().chain(readout), areas.facts, buffer);
        let zoomed = field.filter(|field| context.cursor.cut(field).is_zoomed());
        heading(self.main.place(), zoomed.map(|_| "zoomed (0 resets)"), context, buffer);
    }

    fn reselect(&mut self) {
        self.look.lock = None;
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        match command {
            Command::Move(direction, stride) => self.move_cursor(direction, stride, context),
            Command::Lineouts => {
                let mut ring =
                    vec![Lineouts::None, Lineouts::Both, Lineouts::Only(0), Lineouts::Only(1)];
                ring.retain(|&own| {
                    own != Lineouts::Both || context.area.height >= ROOM_FOR_LINEOUTS
                });
                context.cursor.lineouts = after(&ring, context.cursor.lineouts);
            }
            _ => {
                return restyle(
                    &mut self.look,
                    command,
                    self.main.scene().map(|scene| &scene.plot),
                )
                .or_else(|| slicing::apply(command, context));
            }
        }
        Reply::Done
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        let (Some(fractions), Some(Ok(field))) =
            (fractions(place, self.canvas(context)), &context.field)
        else {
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
        hints.extend(is_plane.then_some(("x", "lineouts")));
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
            context.field().map(|field| self.subject_of(field, context.cursor.cut(field)))
        })
    }

    fn picture(&self, context: &Context) -> Option<Picture> {
        self.main
            .picture(&self.look, self.areas(context).main, context)
            .filter(|_| !shows_cursor(context))
    }
}
