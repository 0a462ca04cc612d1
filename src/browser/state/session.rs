//! One open series: where the user is in it, and how they like it shown.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use ratatui::layout::Rect;
use series::{Item, Series};
use widgets::{Look, Mark, Tree};

use super::Content;
use super::requests::Slots;
use crate::arguments::RegionArgs;
use crate::browser::Browse;
use crate::browser::jobs::{Measure, Page, Poller, Row, Target, Tone};
use crate::browser::keys::View;
use crate::view::{Cut, Field, Reader, Reading};

/// The bytes that a view may read before it waits for a key.
pub const BUDGET: u64 = 1 << 30;

/// Where the arrow keys go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Tree,
    View,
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

/// Where things were last drawn, for the mouse and for steps of one cell.
#[derive(Clone, Debug, Default)]
pub struct Areas {
    pub timeline: Rect,
    pub tree: Rect,
    pub tabs: Vec<(Rect, View)>,
    /// The inside of the large pane.
    pub pane: Rect,
    /// The room that a histogram has, with its axes.
    pub histogram: Rect,
    /// The main plot without its axes.
    pub canvas: Rect,
    /// The rows of a list, and the first of them there.
    pub list: (Rect, usize),
}

/// What the command line asked for, which has to wait for the first iteration.
pub(super) struct Start {
    pub path: Option<String>,
    pub region: RegionArgs,
    /// How many more unreadable iterations may be passed over on the way back from the last.
    pub fallbacks: usize,
}

pub struct Session {
    pub series: Arc<Series>,
    /// The iteration's place among the entries of the series.
    pub position: usize,
    /// The selection, which may be absent from this iteration.
    pub path: String,
    pub tree: Tree,
    pub view: View,
    pub focus: Focus,
    /// What follows from all that for the large pane.
    pub content: Content,
    /// The cursor of a list.
    pub row: usize,
    pub lineouts: Lineouts,
    /// When the next step is due, while playing.
    pub playing: Option<Instant>,
    pub following: bool,
    /// By position.
    pub marks: BTreeMap<usize, Mark>,
    /// What the footer says until the next key.
    pub notice: Option<Row>,
    pub areas: Areas,
    pub slots: Slots,
    /// The most samples across and up that the screen can show.
    pub(super) sharpness: [usize; 2],
    pub(super) reading: Reading,
    /// The quantities of a histogram; none for the usual phase space.
    pub(super) quantities: Vec<String>,
    pub(super) filter: Vec<String>,
    pub(super) measure: Option<Measure>,
    pub(super) budget: u64,
    /// The way in which time was last stepped, where the next iteration is prefetched.
    pub(super) heading: isize,
    pub(super) revision: u64,
    /// The series as it was when a view of all of it was opened, so that it is not restarted.
    pub(super) snapshot: Arc<Series>,
    pub(super) outside: Arc<OnceLock<Option<Arc<Reader>>>>,
    pub(super) start: Option<Start>,
    /// Where to go once its iteration is read.
    pub(super) target: Option<Target>,
    pub(super) poller: Poller,
    /// By the labels of their axes, so that a slice carries over from one mesh to the next.
    cuts: HashMap<String, Cut>,
    /// For fields, phase spaces, spectra and trends.
    looks: [Look; 4],
}

impl Session {
    pub fn new(
        series: Arc<Series>,
        position: Option<usize>,
        path: Option<String>,
        arguments: &Browse,
    ) -> Self {
        let (look, region) = (arguments.look.look(), arguments.region.clone());
        Self {
            position: position.unwrap_or(series.entries().len().saturating_sub(1)),
            path: String::new(),
            tree: Tree::default(),
            view: if region.block.is_some() { View::Chunks } else { View::Plot },
            focus: Focus::Tree,
            content: Content::Waiting,
            row: region.block.unwrap_or(0),
            lineouts: Lineouts::None,
            playing: None,
            following: false,
            marks: BTreeMap::new(),
            notice: None,
            areas: Areas::default(),
            slots: Slots::default(),
            sharpness: crate::view::ReadBudget::CELLS,
            reading: Reading { block: None, ..Reading::of(&region, arguments.part.part) },
            quantities: Vec::new(),
            filter: Vec::new(),
            measure: None,
            budget: BUDGET,
            heading: -1,

            revision: 0,
            snapshot: series.clone(),
            outside: Arc::default(),
            start: Some(Start { path, region, fallbacks: if position.is_some() { 0 } else { 3 } }),
            target: None,
            poller: Poller::start(series.clone()),
            cuts: HashMap::new(),
            looks: [look; 4],
            series,
        }
    }

    /// The iteration's number; `None` in a file that has no iterations.
    pub fn number(&self) -> Option<u64> {
        self.series.entries().get(self.position).map(|entry| entry.number)
    }

    /// Whether the first iteration is still being read.
    pub fn is_starting(&self) -> bool {
        self.start.is_some() && self.slots.page.busy()
    }

    pub fn page(&self) -> Option<&Arc<Page>> {
        self.slots.page.output()
    }

    /// The selected item, if it has been read and is in this iteration.
    pub fn item(&self) -> Option<(&Arc<Reader>, &Item)> {
        self.page()?.get(&self.path)
    }

    pub(super) fn say(&mut self, text: &str, tone: Tone) {
        self.notice = Some(Row::new(text, tone));
    }

    /// Selects a path. What was chosen for the data of another does not carry over.
    pub(super) fn select(&mut self, path: &str) {
        if path != self.path {
            (self.path, self.budget, self.measure) = (path.into(), BUDGET, None);
            self.looks.iter_mut().for_each(|look| look.lock = None);
            if !matches!(self.view, View::Space | View::Check) {
                self.row = 0;
            }
        }
    }

    pub(super) fn reveal(&mut self, path: &str) {
        self.select(path);
        self.tree.reveal(path);
    }

    pub(super) fn cut(&self, field: &Field) -> Cut {
        self.cuts.get(&family(field)).cloned().unwrap_or_default()
    }

    pub(super) fn cut_mut(&mut self, field: &Field) -> &mut Cut {
        self.cuts.entry(family(field)).or_default()
    }

    pub fn look(&self) -> &Look {
        &self.looks[self.content.look()]
    }

    pub(super) fn look_mut(&mut self) -> &mut Look {
        &mut self.looks[self.content.look()]
    }
}

/// What fields have in common that share a cut. Without coordinates, only siblings do.
fn family(field: &Field) -> String {
    let labels = crate::text::join(field.axes.iter().map(|axis| &axis.label), ",");
    match (0..field.axes.len()).all(|axis| field.is_indexed(axis)) {
        true => {
            format!("{labels} in {}", field.path.rsplit_once('/').map_or("", |(parent, _)| parent))
        }
        false => labels,
    }
}
