//! Where the parts of the screen go. Requests, the mouse and drawing all go by this.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use series::Entry;

use super::cursor::{Cursor, Focus};
use super::keys::View;

/// Below this width the tree gives way to a view that has the focus.
const ROOMY: u16 = 110;
/// Below this width there is room for only one of them.
const NARROW: u16 = 56;
/// In a sidebar below this height, attributes get only the room that the tree leaves.
const TALL: u16 = 28;

#[derive(Clone, Debug, Default)]
pub struct Areas {
    pub header: Rect,
    /// The number of the first iteration, the line, and the number of the last with the count.
    pub timeline: [Rect; 3],
    /// These three include their frames.
    pub tree: Rect,
    pub attributes: Rect,
    pub pane: Rect,
    pub footer: Rect,
}

impl Areas {
    pub fn new(screen: Rect, cursor: &Cursor, tree_rows: usize, entries: &[Entry]) -> Self {
        let bar = |least: u16| Constraint::Length((screen.height >= least).into());
        let [header, timeline, body, footer] =
            Layout::vertical([bar(2), bar(12), Constraint::Fill(1), bar(8)]).areas(screen);
        let side = match cursor.focus {
            _ if cursor.view.is_of_series() => 0,
            Focus::View if screen.width < ROOMY => 0,
            Focus::Tree if screen.width < NARROW => screen.width,
            _ => (screen.width / 5 + 8).min(48),
        };
        let [sidebar, pane] =
            Layout::horizontal([Constraint::Length(side), Constraint::Fill(1)]).areas(body);
        let lower = match sidebar.height {
            height @ TALL.. => height * 2 / 5,
            height => Some(usize::from(height).saturating_sub(tree_rows + 2))
                .filter(|&left| left > 4)
                .unwrap_or(0) as u16,
        };
        let [tree, attributes] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(lower)]).areas(sidebar);
        let [first, last] =
            timeline_ends(entries, 0).map(|text| Constraint::Length(text.len() as u16));
        let timeline = Layout::horizontal([first, Constraint::Fill(1), last])
            .spacing(1)
            .horizontal_margin(1)
            .areas(timeline);
        Self { header, timeline, tree, attributes, pane, footer }
    }

    pub fn inside_tree(&self) -> Rect {
        self.tree.inner(Margin::new(1, 1))
    }

    pub fn inside_pane(&self) -> Rect {
        self.pane.inner(Margin::new(if self.pane.width >= 70 { 2 } else { 1 }, 1))
    }

    /// Each tab's place in the pane's frame, with its key and its name as they are padded there.
    pub fn tabs(&self) -> impl Iterator<Item = (Rect, View, [String; 2])> {
        let line = Rect { height: self.pane.height.min(1), ..self.pane.inner(Margin::new(1, 0)) };
        let (gap, mut x) = (if line.width >= 72 { " " } else { "" }, line.x);
        (1..).zip(View::TABS).map(move |(key, (view, name))| {
            let texts = [format!("{gap}{key}{gap}"), format!("{name}{gap}")];
            let width = (texts[0].len() + texts[1].len()) as u16;
            let place = Rect { x, width, ..line }.intersection(line);
            x = x.saturating_add(width + 1);
            (place, view, texts)
        })
    }
}

/// What stands at the two ends of the timeline. Its width does not depend on the position.
pub fn timeline_ends(entries: &[Entry], position: usize) -> [String; 2] {
    let Some((first, last)) = entries.first().zip(entries.last()) else {
        return Default::default();
    };
    let count = entries.len().to_string();
    let place = format!("{:>1$}/{count}", position + 1, count.len());
    [first.number.to_string(), format!("{}  {place}", last.number)]
}

/// An area without its last lines, and those. They take no more than a quarter of it.
pub fn split_off_lines(area: Rect, lines: u16) -> [Rect; 2] {
    Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.min(area.height / 4))])
        .areas(area)
}

/// Room for so many things, one above the other as long as each gets `least_height`.
pub fn grid(area: Rect, count: usize, least_height: u16) -> Vec<Rect> {
    let columns = count.div_ceil(usize::from(area.height / least_height).max(1));
    let [rows, columns] =
        [count.div_ceil(columns), columns].map(|parts| vec![Constraint::Fill(1); parts]);
    let columns = Layout::horizontal(columns).spacing(1);
    Layout::vertical(rows).split(area).iter().flat_map(|&row| columns.split(row).to_vec()).collect()
}

/// The first row to show of a list so that its cursor stays near the middle.
pub fn first_row(cursor: usize, rows: usize, height: u16) -> usize {
    cursor.saturating_sub(usize::from(height / 2)).min(rows.saturating_sub(height.into()))
}
