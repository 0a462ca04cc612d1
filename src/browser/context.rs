//! What all panes work with: the open series, the cursor, and the room that they have.

use std::sync::Arc;

use ratatui::layout::Rect;
use series::{Cut, Error, Filter, Item, Role, Scope};
use widgets::Theme;

use super::cursor::{Cursor, Focus};
use super::dialog::Vocabulary;
use super::loader::{Activity, Same};
use super::open_series::{Hold, OpenSeries, Page, SecondRun};
use super::report::{Row, Tone};
use crate::text;
use crate::view::{Field, ReadBudget, Reader, Reading};

/// The bytes that a view may read before it waits for a key.
pub const BUDGET: u64 = 1 << 30;

/// What the cursor's path turns out to be in its iteration.
pub enum Selected {
    /// The iteration has not been read, or lacks it.
    Nothing,
    Group,
    /// A species, or an expression that has a value for each of its particles.
    Particles,
    Field(Box<Field>),
    Number,
    Faulty(Error),
}

pub struct Context {
    pub run: OpenSeries,
    pub second: Option<SecondRun>,
    pub cursor: Cursor,
    pub selected: Selected,
    /// What that was worked out from, which takes a search through all items.
    resolved: Option<(Same<Page>, String, Reading)>,
    /// The bytes that the view may read.
    pub budget: u64,
    /// The inside of the large pane.
    pub area: Rect,
    /// The most samples across and up that the screen can show.
    pub sharpness: [usize; 2],
    pub theme: Theme,
    /// What the footer says until the next key.
    pub notice: Option<Row>,
}

impl Context {
    pub fn new(run: OpenSeries, cursor: Cursor, theme: Theme) -> Self {
        Self {
            run,
            second: None,
            cursor,
            selected: Selected::Nothing,
            resolved: None,
            budget: BUDGET,
            area: Rect::ZERO,
            sharpness: ReadBudget::CELLS,
            theme,
            notice: None,
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = &OpenSeries> {
        [&self.run].into_iter().chain(self.second.as_ref().map(|second| &second.run))
    }

    /// Whether an iteration is still being opened, in either run.
    pub fn is_opening(&self) -> bool {
        self.run.page.is_busy()
            || self.second.as_ref().is_some_and(|own| own.activity() == Activity::Busy)
    }

    pub fn page(&self) -> Option<&Arc<Page>> {
        self.run.page.output()
    }

    /// The selected item, if it has been read and is in this iteration. An expression is none.
    pub fn item(&self) -> Option<&Item> {
        Some(self.page()?.get(&self.cursor.path)?.1)
    }

    /// The iteration that the selection is read from.
    pub fn reader(&self) -> Option<&Arc<Reader>> {
        Some(self.page()?.reader_of(&self.cursor.path))
    }

    pub fn field(&self) -> Option<&Field> {
        if let Selected::Field(field) = &self.selected { Some(field) } else { None }
    }

    /// The species that the selection is, belongs to, or names.
    pub fn species(&self) -> Option<&Item> {
        let iteration = &self.reader()?.iteration;
        if let Some(item) = self.item() {
            return iteration.ancestry(item).find(|item| item.role == Role::Species);
        }
        let is_named =
            |own: &&Item| self.cursor.path.contains(&format!("{}/", series::quoted(own.name())));
        iteration.with_role(Role::Species).filter(is_named).max_by_key(|own| own.name().len())
    }

    /// The selection as it is typed in an expression.
    pub fn expression(&self) -> String {
        let path = &self.cursor.path;
        match self.cursor.expressions.contains(path) {
            true => path.clone(),
            false => series::quoted(text::short_path(path)),
        }
    }

    pub fn vocabulary(&self) -> Option<Vocabulary> {
        let species = self.species().map(|species| species.path.clone());
        Some(Vocabulary { reader: self.reader()?.clone(), species })
    }

    /// Brings [`Context::selected`] up to date with the cursor and the page.
    pub fn resolve(&mut self) {
        let page = self.page().map(|page| Same(page.clone()));
        let now = page.map(|page| (page, self.cursor.path.clone(), self.cursor.reading()));
        if now != self.resolved {
            (self.selected, self.resolved) =
                (self.selection().unwrap_or_else(Selected::Faulty), now);
        }
    }

    fn selection(&self) -> series::Result<Selected> {
        let (Some(page), path) = (self.page(), &self.cursor.path) else {
            return Ok(Selected::Nothing);
        };
        let iteration = &page.reader_of(path).iteration;
        let field = || {
            Field::of(iteration, path, self.cursor.reading()).map(|own| Selected::Field(own.into()))
        };
        match self.item() {
            Some(item) if item.role == Role::Species => Ok(Selected::Particles),
            Some(item) if matches!(item.role, Role::Broken(_) | Role::Link(_)) => {
                iteration.component(item).map(|_| Selected::Group)
            }
            Some(item) if item.component.is_some() => field(),
            Some(item) if item.role == Role::Mesh && !iteration.below(item).is_empty() => field(),
            Some(_) => Ok(Selected::Group),
            None if page.is_derived(path) => field(),
            None if self.cursor.expressions.contains(path) => {
                match Scope::new(iteration).bind(path)? {
                    quantity if quantity.is_number() => Ok(Selected::Number),
                    quantity if quantity.species().is_some() => Ok(Selected::Particles),
                    _ => field(),
                }
            }
            None => Ok(Selected::Nothing),
        }
    }

    /// Those of the selected species.
    pub fn cuts(&self) -> &[Cut] {
        self.species()
            .and_then(|species| self.cursor.filters.get(&species.path))
            .map_or(&[], Vec::as_slice)
    }

    /// Where they have been judged in a run, if the particles that passed are held.
    pub fn hold<'a>(&self, run: &'a OpenSeries) -> Option<&'a Hold> {
        run.held.job().filter(|hold| self.species().is_some_and(|own| own.path == hold.species))
    }

    /// What the particles of a run must pass; `None` while those to hold are being chosen.
    pub fn filter(&self, run: &OpenSeries) -> Option<Filter> {
        Some(match self.hold(run) {
            Some(_) => Filter { held: Some(run.held.output()?.clone()), ..Filter::default() },
            None => Filter { cuts: self.cuts().to_vec(), ..Filter::default() },
        })
    }

    pub fn filter_in_words(&self) -> String {
        let cuts = text::join(self.cuts(), ", ");
        match self.hold(&self.run) {
            Some(hold) => {
                format!("held at {}: {cuts}", hold.number).trim_end_matches([':', ' ']).into()
            }
            None => cuts,
        }
    }

    /// Gives the selected species other cuts, which lets go of the particles that are held.
    pub fn set_cuts(&mut self, cuts: Vec<Cut>) {
        let species = self.species().map(|species| species.path.clone());
        self.cursor.filters.extend(species.map(|species| (species, cuts)));
        self.release();
    }

    /// Holds the particles that pass in this iteration, or lets go of those that are held.
    pub fn toggle_hold(&mut self) {
        let species = self.species().filter(|_| self.hold(&self.run).is_none());
        let Some(species) = species.map(|own| own.path.clone()) else { return self.release() };
        let cuts = self.cuts().to_vec();
        self.runs_mut().for_each(|run| run.hold(&species, &cuts));
    }

    pub fn release(&mut self) {
        self.runs_mut().for_each(|run| run.held.want(None));
    }

    pub fn runs_mut(&mut self) -> impl Iterator<Item = &mut OpenSeries> {
        [&mut self.run].into_iter().chain(self.second.as_mut().map(|second| &mut second.run))
    }

    pub fn is_focused(&self) -> bool {
        self.cursor.focus == Focus::View
    }

    /// The pane without its heading.
    pub fn body(&self) -> Rect {
        let heading = self.area.height.min(1);
        Rect { y: self.area.y + heading, height: self.area.height - heading, ..self.area }
    }

    pub fn step(&mut self, steps: isize) {
        let next = self.cursor.number.and_then(|number| self.run.snapshot.step(number, steps));
        self.cursor.go_to(next);
    }

    pub fn say(&mut self, text: &str, tone: Tone) {
        self.notice = Some(Row::new(text, tone));
    }
}
