//! What each command does to the session.

use std::sync::Arc;
use std::time::Instant;

use widgets::{Colormap, Scale};

use super::movement::Stride;
use super::session::BUDGET;
use super::{Content, Dialog, Focus, Lineouts, Session};
use crate::browser::jobs::{FindNan, Report, Tone};
use crate::browser::keys::{Command, View};
use crate::browser::loader::Same;
use crate::view::{PARTS, Scene};

/// The shares of values that saturate at each end, in the order of the key.
const CLIPS: [Option<f64>; 5] = [None, Some(0.0), Some(0.001), Some(0.01), Some(0.05)];

impl Session {
    /// Does what a command asks, or returns the dialog that has to come first.
    pub fn apply(&mut self, command: Command) -> Option<Dialog> {
        self.notice = None;
        match command {
            Command::Move(direction) => self.shift(direction, Stride::Step),
            Command::Leap(direction) => self.shift(direction, Stride::Leap),
            Command::Extreme(direction) => self.shift(direction, Stride::End),
            Command::Open => self.open(),
            Command::Back => self.back(),
            Command::SwitchFocus if self.focus == Focus::Tree => self.focus = Focus::View,
            Command::SwitchFocus => self.leave_view(),
            Command::Show(view) => self.show(view),
            Command::Step(steps) => self.steer_to(self.position.saturating_add_signed(steps)),
            Command::Play => {
                (self.playing, self.following) = (self.playing.xor(Some(Instant::now())), false)
            }
            Command::Follow => self.follow(),
            Command::FindNan { everywhere } => {
                let path = if everywhere { String::new() } else { self.path.clone() };
                self.slots.hunt.want(Some(FindNan { series: Same(self.series.clone()), path }));
            }
            Command::Lineouts => self.next_lineouts(),
            Command::Plane => self.with_cut(|cut, field, _| cut.turn(field)),
            Command::Slice(steps) => self.move_slice(steps),
            Command::Zoom { closer } => self.with_cut(|cut, field, _| cut.zoom(field, closer)),
            Command::Reset => self.with_cut(|cut, _, _| cut.reset()),
            Command::Modes => self.switch_modes(),
            Command::Variant if self.view != View::Time => self.next_part(),
            Command::Spectrum => self.spectrum(),
            Command::Scale => {
                let scale = self.scene().map(|scene| scene.plot.scale(self.look()));
                self.look_mut().scale = Some(after(&Scale::ALL, scale.unwrap_or_default()));
            }
            Command::Colormap => {
                let maps: Vec<_> = [None].into_iter().chain(Colormap::ALL.map(Some)).collect();
                self.look_mut().colormap = after(&maps, self.look().colormap);
            }
            Command::Clip => self.look_mut().clip = after(&CLIPS, self.look().clip),
            Command::Lock => {
                let range = self.scene().map(|scene| scene.plot.limits(self.look()));
                self.look_mut().lock = range.filter(|_| self.look().lock.is_none());
            }
            Command::ReadRest => self.budget = u64::MAX,
            _ => return self.offer(command),
        }
        None
    }

    /// The main plot, or for a moment the one before it.
    pub fn scene(&self) -> Option<&Scene> {
        match self.content {
            Content::Trend(_) => self.slots.trend.shown().map(|trend| &trend.scene),
            _ => self.slots.scene.shown().map(Arc::as_ref),
        }
    }

    /// The list that the pane shows.
    pub fn report(&self) -> Option<&Arc<Report>> {
        match (&self.content, self.view) {
            (Content::Survey, View::Space) => self.slots.space.shown(),
            (Content::Survey, _) => self.slots.check.shown(),
            (Content::Contents | Content::Attributes | Content::Waiting, _) => {
                self.slots.description.shown()
            }
            _ => None,
        }
    }

    /// The length of the list that has the cursor.
    pub(super) fn rows(&self) -> Option<usize> {
        match self.content {
            Content::Chunks(_) => self.slots.chunks.output().map(|layout| layout.pieces.len()),
            _ => self.report().map(|report| report.rows.len()),
        }
    }

    pub(super) fn show(&mut self, view: View) {
        if matches!(self.view, View::Space | View::Check) {
            self.focus = Focus::Tree;
        }
        if matches!(view, View::Space | View::Check) {
            (self.focus, self.snapshot) = (Focus::View, self.series.clone());
        }
        (self.view, self.row, self.budget) = (view, usize::from(view == View::Space), BUDGET);
    }

    fn leave_view(&mut self) {
        if matches!(self.view, View::Space | View::Check) {
            self.show(View::Plot);
        }
        self.focus = Focus::Tree;
    }

    /// Undoes one thing: what is running, then the focus, then the view.
    fn back(&mut self) {
        if self.slots.hunt.busy() || self.slots.save.busy() || self.playing.take().is_some() {
            self.slots.hunt.want(None);
            self.slots.save.want(None);
        } else if self.focus == Focus::View {
            self.leave_view();
        } else {
            self.lineouts = Lineouts::None;
            self.show(View::Plot);
        }
    }

    pub(super) fn open(&mut self) {
        match (self.focus, self.tree.is_open()) {
            (Focus::Tree, Some(open)) => self.tree.set_open(!open),
            (Focus::Tree, None) => self.focus = Focus::View,
            (Focus::View, _) => {
                let target =
                    self.report().and_then(|report| report.rows.get(self.row)?.target.clone());
                target.into_iter().for_each(|target| self.travel(target));
            }
        }
    }

    fn follow(&mut self) {
        let following = !self.following;
        if following {
            self.steer_to(usize::MAX);
        }
        self.following = following;
    }

    fn next_lineouts(&mut self) {
        self.lineouts = after(
            &[Lineouts::None, Lineouts::Both, Lineouts::Only(0), Lineouts::Only(1)],
            self.lineouts,
        );
        if self.view != View::Plot {
            self.show(View::Plot);
        }
    }

    fn switch_modes(&mut self) {
        self.reading.theta = self.reading.theta.xor(Some(0.0));
        let how = if self.reading.theta.is_some() {
            "summed; , and . turn the plane"
        } else {
            "shown mode by mode; , and . step through them"
        };
        self.say(&format!("thetaMode meshes are {how}"), Tone::Heading);
    }

    fn next_part(&mut self) {
        match self.field().is_some_and(|field| field.dtype.is_complex()) {
            true => self.reading.part = after(&PARTS.map(|(part, _)| part), self.reading.part),
            false => self.say("these values are not complex", Tone::Warning),
        }
    }
}

/// What follows `current` in a ring of choices.
fn after<T: Copy + PartialEq>(ring: &[T], current: T) -> T {
    ring[ring.iter().position(|&choice| choice == current).map_or(0, |at| (at + 1) % ring.len())]
}
