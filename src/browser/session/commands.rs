//! What the commands do that are not a pane's own.

use std::time::Instant;

use series::Role;

use super::nan_search::FindNan;
use super::{Session, dialogs, saving};
use crate::browser::cursor::{Focus, Lineouts, Playback};
use crate::browser::dialog::{Action, Dialog};
use crate::browser::keys::{Command, Direction, Stride, View};
use crate::browser::loader::Same;
use crate::browser::panes::{Pane, Reply};
use crate::browser::report::Tone;

impl Session {
    /// Does what a command asks, or returns the dialog that has to come first.
    pub fn apply(&mut self, command: Command) -> Option<Dialog> {
        let (in_tree, context) = (!self.context.is_focused(), &mut self.context);
        context.notice = None;
        match command {
            Command::Move(direction, stride) if in_tree => self.move_in_tree(direction, stride),
            Command::Open | Command::Back => return self.open_or_back(command),
            Command::SwitchFocus if in_tree => context.cursor.focus = Focus::View,
            Command::SwitchFocus => self.leave_view(),
            Command::Show(view) => self.show(view),
            Command::Step(steps) => context.step(steps),
            Command::Play if matches!(context.cursor.playback, Playback::Playing(_)) => {
                context.cursor.playback = Playback::Stopped;
            }
            Command::Play => context.cursor.playback = Playback::Playing(Instant::now()),
            Command::Follow if context.cursor.playback == Playback::Following => {
                context.cursor.playback = Playback::Stopped;
            }
            Command::Follow => context.cursor.playback = Playback::Following,
            Command::FindNan { everywhere } => {
                let path = if everywhere { String::new() } else { context.cursor.path.clone() };
                let is_expression = !everywhere && context.item().is_none();
                self.tasks.nan_search.restart(FindNan {
                    series: Same(context.run.snapshot.series.clone()),
                    path,
                    is_expression,
                });
            }
            Command::ReadRest => context.budget = u64::MAX,
            Command::Search => return dialogs::search(context),
            Command::GoTo => return Some(dialogs::go_to(context)),
            Command::Copy => return Some(dialogs::copy(&*self.panes.shown, context)),
            Command::Save => return saving::dialog(&*self.panes.shown, context),
            Command::Expression => return dialogs::expression(context),
            Command::Difference => match &mut context.second {
                Some(second) => {
                    second.is_subtracted = !second.is_subtracted;
                    self.panes.unlock();
                }
                None => {
                    context.say("O opens a second run to take the difference with", Tone::Warning)
                }
            },
            Command::Filter => {
                self.select_species(command)?;
                return dialogs::filter(&self.context);
            }
            Command::Hold if context.species().is_some() => {
                // A box that is being drawn is what is meant.
                self.panes.shown.apply(Command::Hold, context);
                context.toggle_hold();
            }
            Command::Spectrum | Command::Quantity(_) | Command::Box => {
                self.select_species(command)?;
                return self.apply_in_pane(command);
            }
            Command::Lineouts | Command::Transform(_) if context.field().is_some() => {
                self.show(View::Plot);
                return self.apply_in_pane(command);
            }
            _ => return self.apply_in_pane(command),
        }
        None
    }

    /// Takes the answer to a dialog.
    pub fn perform(&mut self, action: Action) {
        let context = &mut self.context;
        match action {
            Action::Go(target) if target.path.is_none() => context.cursor.go_to(target.number),
            Action::Go(target) => self.travel(target),
            Action::Filter(cuts) => context.set_cuts(cuts),
            Action::Show(expression) => self.show_expression(&expression),
            Action::CloseSecondRun => context.second = None,
            Action::Write { file, all_iterations } => {
                self.tasks.saving.want(saving::job(
                    file,
                    all_iterations,
                    &*self.panes.shown,
                    context,
                ));
            }
            action => self.panes.shown.perform(action, context),
        }
    }

    /// The view or the selection may just have changed, so the pane is brought up to date first.
    fn apply_in_pane(&mut self, command: Command) -> Option<Dialog> {
        self.context.resolve();
        self.panes.update(&mut self.context);
        let reply = self.panes.shown.apply(command, &mut self.context);
        let is_silent = matches!(command, Command::Move(..)) || self.context.page().is_none();
        if matches!(reply, Reply::Unused) && !is_silent {
            self.context.say("that key does nothing in this view; ? lists the keys", Tone::Warning);
        }
        self.heed(reply)
    }

    pub(super) fn heed(&mut self, reply: Reply) -> Option<Dialog> {
        match reply {
            Reply::Ask(dialog) => return Some(*dialog),
            Reply::Go(target) => self.travel(target),
            Reply::Done | Reply::Unused => {}
        }
        None
    }

    /// A box that is being drawn takes these two keys even while the tree has the focus.
    fn open_or_back(&mut self, command: Command) -> Option<Dialog> {
        let asks_pane = self.context.is_focused() || matches!(self.panes.shown, Pane::Particles(_));
        match asks_pane.then(|| self.panes.shown.apply(command, &mut self.context)) {
            None | Some(Reply::Unused) if command == Command::Back => self.back(),
            None | Some(Reply::Unused) => self.open_in_tree(),
            Some(reply) => return self.heed(reply),
        }
        None
    }

    /// Undoes one thing: what is running, then the focus, then the view.
    fn back(&mut self) {
        if self.tasks.running(&self.context).is_some() {
            self.tasks.stop(&mut self.context);
        } else if matches!(self.context.cursor.playback, Playback::Playing(_)) {
            self.context.cursor.playback = Playback::Stopped;
        } else if self.context.is_focused() {
            self.leave_view();
        } else {
            (self.context.cursor.lineouts, self.context.cursor.transform) = (Lineouts::None, None);
            self.show(View::Plot);
        }
    }

    fn leave_view(&mut self) {
        if self.context.cursor.view.is_of_series() {
            self.show(View::Plot);
        }
        self.context.cursor.focus = Focus::Tree;
    }

    pub(super) fn open_in_tree(&mut self) {
        match self.tree.is_open().filter(|_| !self.context.is_focused()) {
            Some(open) => self.tree.set_open(!open),
            None => self.context.cursor.focus = Focus::View,
        }
    }

    pub(super) fn move_in_tree(&mut self, direction: Direction, stride: Stride) {
        match direction {
            Direction::West => self.tree.ascend(),
            Direction::East => self.tree.descend(),
            _ => self.tree.step(stride.distance(direction, self.areas.inside_tree().height.into())),
        }
        self.select_from_tree();
    }

    pub(super) fn select_from_tree(&mut self) {
        if let Some(path) = self.tree.selected().map(|node| node.path.clone()) {
            self.select(&path);
        }
    }

    /// Selects the species that the selection is in, or else the electrons.
    fn select_species(&mut self, command: Command) -> Option<()> {
        let keeps_view = command == Command::Filter
            && matches!(self.context.cursor.view, View::Values | View::Time);
        let keeps_expression = matches!(command, Command::Filter | Command::Box);
        let iteration = &self.context.page()?.main().iteration;
        let is_expression = self.context.item().is_none() && self.context.species().is_some();
        let electrons = || {
            let all = iteration.with_role(Role::Species);
            all.min_by_key(|species| !species.name().to_lowercase().contains("elec"))
        };
        let Some(path) = self.context.species().or_else(electrons).map(|own| own.path.clone())
        else {
            self.context.say("this iteration has no particles", Tone::Warning);
            return None;
        };
        if !keeps_view && self.context.cursor.view != View::Plot {
            self.show(View::Plot);
        }
        if !(is_expression && keeps_expression) {
            self.reveal(&path);
        }
        Some(())
    }
}
