//! An open series, a cursor in it, and the pane that shows what is there.

mod commands;
mod dialogs;
mod extract;
mod mouse;
mod nan_search;
mod saving;
mod tasks;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::layout::Rect;
use series::{Result, Series};
use store::Part;
use widgets::{Theme, Tree};

use self::tasks::Tasks;
use super::context::{BUDGET, Context, Selected};
use super::cursor::{Cursor, Focus, Playback};
use super::dialog::Action;
use super::keys::View;
use super::layout::Areas;
use super::loader::Activity;
use super::open_series::{OpenSeries, Page, SecondRun};
use super::panes::Panes;
use super::report::{Target, Tone};
use crate::arguments::RegionArgs;
use crate::view::{Cut, Reading, Style};

const FRAME_TIME: Duration = Duration::from_millis(160);

/// What the command line asks for, which has to wait for the first iteration.
#[derive(Clone, Default)]
pub struct Start {
    pub path: Option<String>,
    pub region: RegionArgs,
    pub part: Part,
    pub style: Style,
}

pub struct Session {
    pub context: Context,
    pub panes: Panes,
    pub tree: Tree,
    pub areas: Areas,
    start: Option<Start>,
    /// Where to go once its iteration is read.
    target: Option<Target>,
    pub tasks: Tasks,
}

impl Session {
    pub fn new(run: OpenSeries, number: Option<u64>, start: Start, theme: Theme) -> Self {
        let reading = Reading { block: None, ..Reading::of(&start.region.place(), start.part) };
        let playback = number.map_or(Playback::SeekingNewest, |_| Playback::Stopped);
        let view = if start.region.block.is_some() { View::Chunks } else { View::Plot };
        let cursor = Cursor { number, playback, view, reading, ..Cursor::default() };
        Self {
            context: Context::new(run, cursor, theme),
            panes: Panes::new(start.style.look),
            tree: Tree::default(),
            areas: Areas::default(),
            start: Some(start),
            target: None,
            tasks: Tasks::default(),
        }
    }

    /// Takes in results, lays the screen out, and asks for what is missing. It fails if the command
    /// line named a path or a region that is not there.
    pub fn update(&mut self, screen: Rect, sharpness: [usize; 2]) -> Result<()> {
        self.context.run.catch_up();
        if let Some(target) = self.tasks.finish(&mut self.context) {
            self.travel(target);
        }
        self.open_iteration()?;
        let reached = self.target.take_if(|_| !self.context.run.page.is_busy());
        reached.iter().for_each(|target| self.reach(target));

        let context = &mut self.context;
        context.second.iter_mut().for_each(|second| second.keep_to(context.run.page.output()));
        context.resolve();
        self.areas =
            Areas::new(screen, &context.cursor, self.tree.rows(), context.run.series().entries());
        (context.area, context.sharpness) = (self.areas.inside_pane(), sharpness);
        self.tree.scroll_into(self.areas.inside_tree().height.into());
        self.panes.update(context);
        if let Some(target) = reached {
            self.panes.shown.perform(Action::Go(target), context);
            self.panes.shown.update(context);
        }
        self.look_ahead();
        Ok(())
    }

    pub fn compare_with(&mut self, series: Arc<Series>, name: &str) {
        let name = if name == self.context.run.name { format!("{name} (2)") } else { name.into() };
        self.context.second = Some(SecondRun::new(series, name));
        self.context.release();
    }

    /// Whether something on screen is waiting for a read.
    pub fn is_busy(&self) -> bool {
        self.activity() != Activity::Idle || self.tasks.running(&self.context).is_some()
    }

    /// Whether the first iteration is still being read.
    pub fn is_starting(&self) -> bool {
        self.start.is_some() && self.context.run.page.is_busy()
    }

    /// Steps on when it is time, from the last iteration to the first.
    pub fn play_on(&mut self) {
        let is_due =
            matches!(self.context.cursor.playback, Playback::Playing(due) if due <= Instant::now());
        if is_due && (self.activity() == Activity::Idle || self.shows_all_iterations()) {
            let Context { run, cursor, .. } = &mut self.context;
            let next = run.snapshot.numbers().find(|&number| Some(number) > cursor.number);
            cursor.move_to(next.or(run.snapshot.numbers().next()));
            (cursor.playback, cursor.forward) =
                (Playback::Playing(Instant::now() + FRAME_TIME), true);
        }
    }

    fn activity(&self) -> Activity {
        let Context { run, second, .. } = &self.context;
        let holds = self.context.runs().map(|run| run.held.activity());
        let pages = second.iter().map(SecondRun::activity).chain([run.page.activity()]);
        holds.chain(pages).fold(self.panes.shown.activity(), Activity::max)
    }

    fn shows_all_iterations(&self) -> bool {
        self.context.cursor.view == View::Time || self.context.cursor.view.is_of_series()
    }

    /// Settles which iteration the cursor is at, and takes that in once it is read.
    fn open_iteration(&mut self) -> Result<()> {
        loop {
            let keeps_budget = self.shows_all_iterations();
            let Context { run, cursor, budget, .. } = &mut self.context;
            let newest = run.newest_readable();
            if cursor.playback == Playback::SeekingNewest {
                cursor.move_to(newest);
            } else if cursor.playback == Playback::Following {
                cursor.move_to(newest.filter(|&number| run.is_probed(number)));
            }
            // The iteration may have been deleted.
            cursor.number = run.snapshot.step(cursor.number.unwrap_or(u64::MAX), 0);
            if run.page.job().is_some_and(|job| job.number != cursor.number) && !keeps_budget {
                *budget = BUDGET;
            }
            match run.open(cursor.number) {
                Some(Ok(page)) => return self.arrive(&page),
                Some(Err(error))
                    if cursor.playback == Playback::SeekingNewest
                        && run.newest_readable().is_some() =>
                {
                    self.context.say(&error.to_string(), Tone::Warning);
                }
                Some(Err(_)) => {}
                None => return Ok(()),
            }
        }
    }

    fn arrive(&mut self, page: &Page) -> Result<()> {
        if self.context.cursor.playback == Playback::SeekingNewest {
            self.context.cursor.playback = Playback::Stopped;
        }
        self.tree.set_nodes(page.nodes_with(&self.context.cursor.expressions));
        if let Some(start) = self.start.take() {
            self.begin(page, start)?;
        }
        // Where the selection is absent, the tree's cursor rests on the nearest thing above it.
        let path = self.context.cursor.path.as_str();
        let above = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
        [path].into_iter().chain(above).any(|path| self.tree.reveal(path));
        Ok(())
    }

    fn begin(&mut self, page: &Page, Start { path, region, style, .. }: Start) -> Result<()> {
        match path.as_deref().map(|typed| (typed, page.resolve(typed))) {
            None => self.reveal(page.highlight()),
            Some((_, Ok(path))) => self.reveal(path),
            Some((typed, Err(_))) => {
                page.main().scope().bind(typed).map(|_| self.show_expression(typed))?
            }
        }
        self.tree.set_open(true);
        let context = &mut self.context;
        context.resolve();
        let label = context.field().map(|field| field.label.clone()).unwrap_or_default();
        self.panes = Panes::new(style.look_of(&label)?);
        if region.block.is_some() {
            self.target = Some(Target { block: region.block, ..Target::default() });
        } else if let Selected::Field(field) = &context.selected
            && (region.slice.is_some() || region.at.is_some())
        {
            *context.cursor.cut_mut(field) = Cut::of(&region.place(), field)?;
        }
        Ok(())
    }

    /// Selects an expression, which joins the tree unless it is only a path.
    fn show_expression(&mut self, expression: &str) {
        let Some(page) = self.context.page().cloned() else { return };
        let (path, expressions) =
            (page.resolve(expression).ok(), &mut self.context.cursor.expressions);
        if path.is_none() && !expressions.iter().any(|own| own == expression) {
            expressions.push(expression.into());
            self.tree.set_nodes(page.nodes_with(expressions));
        }
        self.reveal(path.unwrap_or(expression));
        if !matches!(self.context.cursor.view, View::Values | View::Time) {
            self.show(View::Plot);
        }
    }

    /// Sets out for a place, which is reached once its iteration is read.
    fn travel(&mut self, target: Target) {
        if target.number.is_some() {
            self.context.cursor.go_to(target.number);
        }
        if self.context.cursor.view.is_of_series() || target.index.is_some() {
            self.show(View::Plot);
        }
        self.context.cursor.focus = if target.index.is_some() { Focus::View } else { Focus::Tree };
        self.target = Some(target);
    }

    fn reach(&mut self, Target { path, index, block, .. }: &Target) {
        path.iter().for_each(|path| self.reveal(path));
        let Some(index) = index.as_ref().filter(|_| block.is_none()) else { return };
        let context = &mut self.context;
        context.resolve();
        if let Selected::Field(field) = &context.selected
            && field.shape.len() == index.len()
        {
            let cut = context.cursor.cut_mut(field);
            index.iter().enumerate().for_each(|(axis, &index)| cut.point(field, axis, index));
        }
    }

    /// Selects a path. What was chosen for the data of another does not carry over.
    fn select(&mut self, path: &str) {
        if path != self.context.cursor.path {
            (self.context.cursor.path, self.context.budget) = (path.into(), BUDGET);
            self.panes.reselect();
        }
    }

    fn reveal(&mut self, path: &str) {
        self.select(path);
        self.tree.reveal(path);
    }

    fn show(&mut self, view: View) {
        if view.is_of_series() || self.context.cursor.view.is_of_series() {
            self.context.cursor.focus = if view.is_of_series() { Focus::View } else { Focus::Tree };
        }
        (self.context.cursor.view, self.context.budget) = (view, BUDGET);
    }

    /// Once all on screen is read, opens the iteration that is likely to come next.
    fn look_ahead(&mut self) {
        let (activity, all) = (self.activity(), self.shows_all_iterations());
        let Context { run, second, cursor, .. } = &mut self.context;
        let next = cursor
            .number
            .and_then(|now| run.snapshot.step(now, if cursor.forward { 1 } else { -1 }));
        let next = next.filter(|&next| Some(next) != cursor.number);
        if let (Some(next), Activity::Idle) = (next, activity) {
            run.prefetch(next);
        }
        let shown = cursor.number.into_iter().chain(next).collect();
        run.look_around(shown, all, activity);
        if let Some(SecondRun { run, .. }) = second {
            let shown = Vec::from_iter(run.page.job().and_then(|job| job.number));
            run.look_around(shown, all, activity);
        }
    }
}
