//! Moving through time: stepping, playing, jumping to a place, and keeping up with a running job.

use std::sync::Arc;
use std::time::{Duration, Instant};

use series::{Result, Series};
use widgets::Mark;

use super::session::{BUDGET, Start};
use super::{Focus, Session};
use crate::browser::jobs::{Page, Survey, Target, Tone, is_unfinished};
use crate::browser::keys::View;
use crate::browser::loader::Same;
use crate::view::{Cut, Field};

const FRAME_TIME: Duration = Duration::from_millis(160);
/// How many of the newest iterations are opened unasked, to mark the unreadable ones. All of a
/// long series would be a burden on a shared file system.
const SURVEYED: usize = 64;

impl Session {
    pub(super) fn go_to(&mut self, position: usize) {
        let position = position.min(self.series.entries().len().saturating_sub(1));
        if position != self.position {
            self.heading = if position > self.position { 1 } else { -1 };
            self.position = position;
            self.start.iter_mut().for_each(|start| start.fallbacks = 0);
            if self.view != View::Time {
                self.budget = BUDGET;
            }
        }
    }

    /// Goes to an iteration at the user's own wish, which ends playing and following.
    pub(super) fn steer_to(&mut self, position: usize) {
        (self.playing, self.following) = (None, false);
        self.go_to(position);
    }

    /// Steps on when it is time, from the last iteration to the first.
    pub fn play_on(&mut self) {
        if self.playing.is_some_and(|due| due <= Instant::now())
            && !self.slots.page.busy()
            && !self.slots.scene.busy()
        {
            self.go_to((self.position + 1) % self.series.entries().len().max(1));
            (self.playing, self.heading) = (Some(Instant::now() + FRAME_TIME), 1);
        }
    }

    /// Takes in an iteration that has been read, or why it cannot be.
    pub(super) fn arrive(&mut self, outcome: Result<Arc<Page>>) -> Result<()> {
        let page = match outcome {
            Ok(page) => page,
            Err(error) => {
                self.marks.insert(self.position, Mark::Unreadable);
                if let Some(start) =
                    self.start.as_mut().filter(|start| start.fallbacks > 0 && self.position > 0)
                {
                    (start.fallbacks, self.position) = (start.fallbacks - 1, self.position - 1);
                    self.say(&error.to_string(), Tone::Warning);
                }
                return Ok(());
            }
        };
        self.mark(
            self.position,
            is_unfinished(&self.series, self.position, &page.main().iteration)
                .then_some(Mark::Unfinished),
        );
        self.tree.set_nodes(page.nodes.clone());
        if let Some(start) = self.start.take() {
            self.begin(&page, start)?;
        }
        // Where the selection is absent, the cursor rests on the nearest thing above it.
        let above = self.path.rmatch_indices('/').map(|(end, _)| &self.path[..end]);
        [self.path.as_str()].into_iter().chain(above).any(|path| self.tree.reveal(path));
        Ok(())
    }

    fn begin(&mut self, page: &Page, Start { path, region, .. }: Start) -> Result<()> {
        self.survey_from(0);
        self.path =
            path.as_deref().map_or(Ok(page.highlight()), |typed| page.resolve(typed))?.into();
        self.tree.reveal(&self.path);
        self.tree.set_open(true);
        if let Some((reader, item)) = page
            .get(&self.path)
            .filter(|_| region.block.is_none() && (region.slice.is_some() || region.at.is_some()))
        {
            let field = Field::of(&reader.iteration, item, self.reading)?;
            *self.cut_mut(&field) = Cut::of(&region, &reader.iteration, &field)?;
        }
        Ok(())
    }

    pub(super) fn position_of(&self, number: u64) -> usize {
        self.series.entries().partition_point(|entry| entry.number < number)
    }

    /// Sets out for a place, which is reached once its iteration is read.
    pub(super) fn travel(&mut self, target: Target) {
        if let Some(number) = target.number {
            self.steer_to(self.position_of(number));
        }
        if matches!(self.view, View::Space | View::Check) || target.index.is_some() {
            self.show(View::Plot);
        }
        let summed = |path| self.page()?.get(path)?.1.component.as_ref()?.angle();
        if target.index.is_some()
            && target.path.as_deref().is_none_or(|path| {
                summed(path).is_some() || self.page().is_none_or(|page| page.get(path).is_none())
            })
        {
            // The index is one of the stored modes.
            self.reading.theta = None;
        }
        self.focus = if target.index.is_some() { Focus::View } else { Focus::Tree };
        self.target = Some(target);
    }

    pub(super) fn reach_target(&mut self) {
        let Some(Target { path: Some(path), index, .. }) =
            self.target.take_if(|_| !self.slots.page.busy())
        else {
            return;
        };
        self.reveal(&path);
        let field = self
            .item()
            .and_then(|(reader, item)| Field::of(&reader.iteration, item, self.reading).ok());
        if let Some((field, index)) =
            field.zip(index).filter(|(field, index)| field.shape.len() == index.len())
        {
            index
                .iter()
                .enumerate()
                .for_each(|(axis, &index)| self.cut_mut(&field).point(&field, axis, index));
        }
    }

    /// Sets the mark of an iteration that has been opened. That says nothing against a NaN in it.
    pub(super) fn mark(&mut self, position: usize, mark: Option<Mark>) {
        match (mark, self.marks.get(&position)) {
            (Some(mark), _) => drop(self.marks.insert(position, mark)),
            (None, Some(Mark::NotFinite)) => {}
            (None, _) => drop(self.marks.remove(&position)),
        }
    }

    pub(super) fn mark_number(&mut self, number: u64, mark: Option<Mark>) {
        self.mark(self.position_of(number), mark);
    }

    fn survey_from(&mut self, first: usize) {
        let positions = (first..self.series.entries().len()).rev().take(SURVEYED).collect();
        self.slots.survey.want(Some(Survey { series: Same(self.series.clone()), positions }));
    }

    /// Takes in what a running job has written.
    pub(super) fn watch_series(&mut self) {
        if let Some(series) = self.poller.news() {
            self.adopt(series);
        }
        self.slots.survey.receive();
        let Some(Ok(marks)) = self.slots.survey.news() else {
            return;
        };
        marks.iter().for_each(|&(number, mark)| self.mark_number(number, mark));
        let readable = marks.iter().find(|(_, mark)| *mark != Some(Mark::Unreadable));
        if let Some(&(newest, _)) = readable.filter(|_| self.following) {
            self.go_to(self.position_of(newest));
        }
    }

    fn adopt(&mut self, series: Arc<Series>) {
        let (number, former) = (self.number(), std::mem::replace(&mut self.series, series));
        let known = former.entries().len();
        // What is finished is not read again, so that a slow view is not restarted at every poll.
        if self.position + 1 >= known
            || self.marks.contains_key(&self.position)
            || self.page().is_none()
        {
            self.revision += 1;
        }
        self.position = number
            .map_or(0, |number| self.position_of(number))
            .min(self.series.entries().len().saturating_sub(1));
        for (position, mark) in std::mem::take(&mut self.marks) {
            former
                .entries()
                .get(position)
                .inspect(|entry| self.mark_number(entry.number, Some(mark)));
        }
        self.outside = Arc::default();
        let doubtful =
            self.marks.range(known.saturating_sub(4)..).next().map(|(&position, _)| position);
        self.survey_from(doubtful.unwrap_or(known).min(known.saturating_sub(1)));
    }
}
