//! Moving the cursor of the tree, a list, a plot or the table, and moving the slice.

use super::{Content, Focus, Lineouts, Session};
use crate::browser::jobs::Tone;
use crate::browser::keys::Direction;
use crate::view::{Cut, Field, Section};

/// In degrees.
const ANGLE_STEP: f64 = 5.0;

/// How far a key moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stride {
    Step,
    Leap,
    End,
}

impl Session {
    pub(super) fn shift(&mut self, direction: Direction, stride: Stride) {
        let forward = matches!(direction, Direction::South | Direction::East);
        let sideways = matches!(direction, Direction::West | Direction::East);
        let distance = |leap: usize| {
            let distance = [1, leap.max(1) as isize, isize::MAX][stride as usize];
            if forward { distance } else { -distance }
        };
        match (self.focus, &self.content) {
            (Focus::Tree, _) => {
                match direction {
                    Direction::West => self.tree.ascend(),
                    Direction::East => self.tree.descend(),
                    _ => self.tree.step(distance(self.areas.tree.height.into())),
                }
                self.select_from_tree();
            }
            (_, Content::Field(..) | Content::Values(..)) => self.move_cursor(direction, stride),
            (_, Content::Trend(_)) => self.steer_to(
                self.position.saturating_add_signed(distance(self.series.entries().len() / 10)),
            ),
            _ if sideways => {}
            _ => {
                let row = self.row.saturating_add_signed(distance(self.areas.list.0.height.into()));
                self.row = row.min(self.rows().unwrap_or(usize::MAX).saturating_sub(1));
            }
        }
    }

    pub(super) fn select_from_tree(&mut self) {
        if let Some(path) = self.tree.selected().map(|node| node.path.clone()) {
            self.select(&path);
        }
    }

    /// In a plot a step is a cell of the screen, and in the table one of the array.
    fn move_cursor(&mut self, direction: Direction, stride: Stride) {
        let (table, canvas, lineouts) =
            (matches!(self.content, Content::Values(..)), self.areas.canvas, self.lineouts);
        let sideways = matches!(direction, Direction::West | Direction::East);
        self.with_cut(|cut, field, section| {
            let (axis, forward) = match (&section.shown[..], lineouts) {
                ([], _) => return,
                (&[only], _) => (only, matches!(direction, Direction::East | Direction::South)),
                (shown, Lineouts::Only(1)) if !table => (
                    shown[usize::from(sideways)],
                    matches!(direction, Direction::East | Direction::North),
                ),
                (shown, _) if sideways => (shown[0], direction == Direction::East),
                (shown, _) => (shown[1], (direction == Direction::North) != table),
            };
            let (count, sign) = (section.selection.spans[axis].count, if forward { 1 } else { -1 });
            let places = if sideways { canvas.width } else { 2 * canvas.height };
            match stride {
                Stride::Step if table => cut.shift(field, axis, sign),
                Stride::Step => {
                    cut.shift(field, axis, sign * (count / u64::from(places.max(1))).max(1) as i64)
                }
                Stride::Leap if table => cut.shift(field, axis, sign * 20),
                Stride::Leap => cut.pan(field, axis, sign as f64 / 4.0),
                Stride::End => cut.shift(field, axis, sign * i64::MAX),
            }
        });
    }

    /// Changes the cut of the field on screen.
    pub(super) fn with_cut(&mut self, change: impl FnOnce(&mut Cut, &Field, &Section)) {
        match self.content.clone() {
            Content::Field(field, section) | Content::Values(field, section) => {
                change(self.cut_mut(&field), &field, &section)
            }
            Content::Chunks(field) => {
                let section = self.cut(&field).section(&field);
                change(self.cut_mut(&field), &field, &section);
            }
            Content::Waiting => {}
            _ => self.say("that key is for the plot of a mesh or an array", Tone::Warning),
        }
    }

    pub(super) fn field(&self) -> Option<&Field> {
        match &self.content {
            Content::Field(field, _) | Content::Values(field, _) => Some(field),
            _ => None,
        }
    }

    pub(super) fn move_slice(&mut self, steps: i64) {
        let turning = self.field().is_some_and(|field| field.reading.theta.is_some());
        if let Some(theta) = self.reading.theta.as_mut().filter(|_| turning) {
            let degrees = (theta.to_degrees() / ANGLE_STEP).round() * ANGLE_STEP
                + steps.clamp(-9, 9) as f64 * ANGLE_STEP;
            return *theta = degrees.rem_euclid(360.0).to_radians();
        }
        self.with_cut(|cut, field, section| {
            let hidden = (0..field.shape.len())
                .rfind(|axis| !section.shown.contains(axis) && field.shape[*axis] > 1);
            if let Some(axis) = hidden {
                let far = (field.shape[axis] / 10).max(2) as i64;
                cut.shift(field, axis, if steps.abs() > 1 { far * steps.signum() } else { steps });
            }
        });
    }
}
