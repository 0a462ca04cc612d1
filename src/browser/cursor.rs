//! Where the user is. It outlives a change of view, of iteration and of the series' files.

use std::collections::HashMap;
use std::time::Instant;

use super::keys::View;
use crate::view::{Cut, Field, Reading, Section, Transform};

/// Where the arrow keys go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Tree,
    View,
}

/// What moves the cursor through time, other than keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Playback {
    #[default]
    Stopped,
    /// The next step is due at this time.
    Playing(Instant),
    /// Until the first iteration that can be read is on screen.
    SeekingNewest,
    Following,
}

/// The lines through the cursor that are shown of a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lineouts {
    #[default]
    None,
    /// Both, beneath the plane.
    Both,
    /// One in its place: 0 runs across, and 1 up.
    Only(usize),
}

#[derive(Default)]
pub struct Cursor {
    /// `None` in a file that has no iterations.
    pub number: Option<u64>,
    /// Whether time was last stepped forward, which decides what is prefetched.
    pub forward: bool,
    pub playback: Playback,
    /// The selection: a path, which may be absent from this iteration, or one of the expressions.
    pub path: String,
    /// Those that have joined the tree.
    pub expressions: Vec<String>,
    pub view: View,
    pub focus: Focus,
    pub reading: Reading,
    pub lineouts: Lineouts,
    pub transform: Option<Transform>,
    /// By the labels of their axes, so that a slice carries over from one mesh to the next.
    pub cuts: HashMap<String, Cut>,
    /// What particles must pass to be counted, by species.
    pub filters: HashMap<String, Vec<series::Cut>>,
}

impl Cursor {
    /// Goes to an iteration at the user's own wish, which ends playing and following.
    pub fn go_to(&mut self, number: Option<u64>) {
        self.playback = Playback::Stopped;
        self.move_to(number);
    }

    pub fn move_to(&mut self, number: Option<u64>) {
        if number.is_some() && number != self.number {
            (self.forward, self.number) = (number > self.number, number);
        }
    }

    /// Chunks are those of the stored modes, whatever the other views show.
    pub fn reading(&self) -> Reading {
        Reading { theta: self.reading.theta.filter(|_| self.view != View::Chunks), ..self.reading }
    }

    pub fn cut(&self, field: &Field) -> Cut {
        self.cuts.get(&family(field)).cloned().unwrap_or_default()
    }

    pub fn cut_mut(&mut self, field: &Field) -> &mut Cut {
        self.cuts.entry(family(field)).or_default()
    }

    pub fn section(&self, field: &Field) -> Section {
        self.cut(field).section(field)
    }
}

/// What fields have in common that share a cut. Without coordinates, only siblings do.
fn family(field: &Field) -> String {
    let labels = crate::text::join(field.axes.iter().map(|axis| &axis.label), ",");
    if (0..field.axes.len()).all(|axis| field.is_indexed(axis)) {
        format!("{labels} in {}", field.path.rsplit_once('/').map_or("", |(parent, _)| parent))
    } else {
        format!("{labels} on {:?}", field.reading.level)
    }
}
