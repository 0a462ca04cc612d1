//! From the state to the jobs that it needs, and from their results back to the state.

use series::Result;
use widgets::Mark;

use super::{Content, Focus, Lineouts, Session};
use crate::browser::jobs::*;
use crate::browser::keys::View;
use crate::browser::loader::{Aside, Same, Slot};
use crate::view::{Field, Reader, Subject};

/// What is being read, or has been.
#[derive(Default)]
pub struct Slots {
    pub page: Slot<ReadPage>,
    pub scene: Slot<ReadScene>,
    pub lineouts: [Slot<ReadScene>; 2],
    pub cells: Slot<ReadCells>,
    pub chunks: Slot<ReadChunks>,
    pub trend: Slot<ReadTrend>,
    pub description: Slot<Describe>,
    pub space: Slot<Space>,
    pub check: Slot<Check>,
    pub hunt: Slot<FindNan>,
    pub save: Slot<Save>,
    pub(super) survey: Slot<Survey>,
}

impl Session {
    /// Takes in results and asks for what is missing. It fails if the command line named a path
    /// or a region that is not there.
    pub fn update(&mut self, sharpness: [usize; 2]) -> Result<()> {
        self.sharpness = sharpness;
        self.watch_series();
        self.watch_errands();
        self.slots.page.want(Some(self.page_at(self.position)));
        if let Some(outcome) = self.slots.page.news() {
            self.arrive(outcome)?;
            return self.update(sharpness);
        }
        self.reach_target();
        self.content = self.current_content();
        self.request_reports();
        match self.item().map(|(reader, _)| Same(reader.clone())) {
            Some(reader) => self.request_data(&reader),
            None => self.slots.suspend(),
        }
        self.request_trend();
        self.prefetch();
        Ok(())
    }

    /// Whether something on screen is waiting for a read.
    pub fn busy(&self) -> bool {
        let Slots {
            page,
            scene,
            lineouts,
            cells,
            chunks,
            trend,
            description,
            space,
            check,
            hunt,
            save,
            ..
        } = &self.slots;
        let plots = [
            scene.busy(),
            lineouts[0].busy(),
            lineouts[1].busy(),
            cells.busy(),
            chunks.busy(),
            trend.busy(),
        ];
        plots.contains(&true)
            || [
                page.busy(),
                description.busy(),
                space.busy(),
                check.busy(),
                hunt.busy(),
                save.busy(),
            ]
            .contains(&true)
    }

    fn page_at(&self, position: usize) -> ReadPage {
        ReadPage {
            series: Aside(self.series.clone()),
            number: self.series.entries().get(position).map(|entry| entry.number),
            revision: self.revision,
            // Chunks are those of the stored modes.
            theta: self.reading.theta.filter(|_| self.view != View::Chunks),
            outside: Aside(self.outside.clone()),
        }
    }

    fn scene_job(&self, reader: &Same<Reader>, subject: Subject) -> ReadScene {
        ReadScene { reader: reader.clone(), subject, size: self.sharpness, budget: self.budget }
    }

    fn request_data(&mut self, reader: &Same<Reader>) {
        let chunks = matches!(self.content, Content::Chunks(_))
            .then(|| ReadChunks { reader: reader.clone(), path: self.path.clone() });
        self.slots.chunks.want(chunks);
        self.row = self.row.min(self.rows().map_or(usize::MAX, |rows| rows.saturating_sub(1)));

        let (mut subject, mut lineouts, mut cells) =
            (self.subject(&self.content, None), [None, None], None);
        match &self.content {
            Content::Chunks(field) => subject = self.chunk_subject(reader, field),
            Content::Values(field, section) => {
                cells = Some(ReadCells::around(reader.clone(), field, section))
            }
            Content::Field(field, section) => {
                cells =
                    self.shows_cursor().then(|| ReadCells::around(reader.clone(), field, section));
                if let (Lineouts::Both, &[across, up]) = (self.lineouts, &section.shown[..]) {
                    lineouts = [across, up]
                        .map(|axis| Some(self.scene_job(reader, self.lineout(field, axis))));
                }
            }
            _ => {}
        }
        self.slots.scene.want(subject.map(|subject| self.scene_job(reader, subject)));
        self.slots.lineouts.iter_mut().zip(lineouts).for_each(|(slot, job)| slot.want(job));
        self.slots.cells.want(cells);

        let attributes = matches!(self.content, Content::Attributes);
        let position = self.item().map(|(_, item)| item.id);
        let described =
            position.filter(|_| attributes || matches!(self.content, Content::Contents));
        self.slots.description.want(described.map(|position| Describe {
            reader: reader.clone(),
            position,
            attributes,
        }));
    }

    pub fn shows_cursor(&self) -> bool {
        self.focus == Focus::View || self.lineouts != Lineouts::None
    }

    fn request_reports(&mut self) {
        let series = || Same(self.snapshot.clone());
        match self.view {
            View::Space => self.slots.space.want(Some(Space(series()))),
            _ => self.slots.space.rest(),
        }
        match self.view {
            View::Check => self.slots.check.want(Some(Check(series()))),
            _ => self.slots.check.rest(),
        }
        if let Some(Ok(report)) = self.slots.check.news() {
            report
                .broken
                .iter()
                .for_each(|&number| self.mark_number(number, Some(Mark::Unreadable)));
        }
    }

    fn request_trend(&mut self) {
        let Content::Trend(measure) = &self.content else {
            return self.slots.trend.rest();
        };
        let former =
            self.slots.trend.job().filter(|job| job.path == self.path && job.measure == *measure);
        let field = self.item().and_then(|(reader, item)| {
            let array = [item]
                .into_iter()
                .chain(reader.iteration.below(item))
                .find(|item| item.component.is_some())?;
            Field::of(&reader.iteration, array, self.reading).ok()
        });
        let (theta, unit) = match (field, former) {
            (Some(field), _) => (field.reading.theta, field.label.unit),
            (None, former) => former.map(|job| (job.theta, job.unit.0.clone())).unwrap_or_default(),
        };
        let known = self
            .slots
            .trend
            .output()
            .filter(|_| former.is_some_and(|job| job.theta == theta))
            .cloned();
        let (series, path) = (Same(self.series.clone()), self.path.clone());
        self.slots.trend.want(Some(ReadTrend {
            series,
            path,
            measure: measure.clone(),
            theta,
            unit: Aside(unit),
            budget: self.budget,
            known: Aside(known),
        }));
        if let Some(Ok(trend)) = self.slots.trend.news() {
            trend
                .points
                .iter()
                .filter(|(_, point)| point.mark.is_some())
                .for_each(|(&number, point)| self.mark_number(number, point.mark));
        }
    }

    /// Once all on screen is read, reads the same view of the next iteration.
    fn prefetch(&mut self) {
        let next = self
            .position
            .checked_add_signed(self.heading)
            .filter(|&next| next < self.series.entries().len());
        let (Some(next), false) = (next, self.busy()) else {
            return;
        };
        let Some(page) = self.slots.page.prefetch(Some(self.page_at(next))).cloned() else {
            return;
        };
        let job = page.get(&self.path).zip(self.subject(&self.content_of(&page), None));
        let whole = self.scene().is_some_and(|scene| scene.share == 1.0);
        let job = job.map(|((reader, _), subject)| self.scene_job(&Same(reader.clone()), subject));
        self.slots.scene.prefetch(job.filter(|job| whole && job.budget < u64::MAX));
    }
}

impl Slots {
    /// Stops reading the data of a selection that is not at hand.
    fn suspend(&mut self) {
        self.scene.suspend();
        self.lineouts.iter_mut().for_each(Slot::suspend);
        self.cells.suspend();
        self.chunks.suspend();
        self.description.suspend();
    }
}
