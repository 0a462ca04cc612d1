//! The mouse: what is clicked, dragged or scrolled goes by where things were last drawn.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use widgets::Timeline;

use super::movement::Stride;
use super::{Content, Focus, Lineouts, Session};
use crate::browser::keys::Direction;

impl Session {
    pub fn point(&mut self, mouse: MouseEvent) {
        let place = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => self.click(place),
            MouseEventKind::Drag(MouseButton::Left) => self.drag(place),
            MouseEventKind::ScrollUp => self.scroll(place, Direction::North),
            MouseEventKind::ScrollDown => self.scroll(place, Direction::South),
            _ => {}
        }
    }

    /// A click on what is selected already opens it.
    fn click(&mut self, place: Position) {
        self.notice = None;
        let (tree, (list, first)) = (self.areas.tree, self.areas.list);
        if let Some(&(_, view)) = self.areas.tabs.iter().find(|(tab, _)| tab.contains(place)) {
            self.show(view);
        } else if tree.contains(place) {
            let before = self.path.clone();
            self.focus = Focus::Tree;
            self.tree.point((place.y - tree.y).into());
            self.select_from_tree();
            if self.path == before && self.tree.is_open().is_some() {
                self.open();
            }
        } else if list.contains(place) {
            let row = (first + usize::from(place.y - list.y))
                .min(self.rows().unwrap_or(0).saturating_sub(1));
            let again = std::mem::replace(&mut self.row, row) == row;
            if std::mem::replace(&mut self.focus, Focus::View) == Focus::View && again {
                self.open();
            }
        } else {
            self.drag(place);
        }
    }

    fn drag(&mut self, place: Position) {
        let (timeline, canvas) = (self.areas.timeline, self.areas.canvas);
        if timeline.contains(place) {
            return self.steer_to(Timeline::index_at(
                self.series.entries().len(),
                timeline,
                place.x,
            ));
        }
        if !canvas.contains(place) {
            return;
        }
        let across = (f64::from(place.x - canvas.x) + 0.5) / f64::from(canvas.width);
        let up = (f64::from(canvas.bottom() - place.y) - 0.5) / f64::from(canvas.height);
        match (&self.content, self.series.entries()) {
            (Content::Field(..), _) => {
                let skipped = usize::from(self.lineouts == Lineouts::Only(1));
                let sides = if matches!(self.lineouts, Lineouts::Only(_)) { 1 } else { 2 };
                self.focus = Focus::View;
                self.with_cut(|cut, field, section| {
                    for (&axis, fraction) in section
                        .shown
                        .iter()
                        .rev()
                        .take(2 - skipped)
                        .rev()
                        .zip([across, up])
                        .take(sides)
                    {
                        let span = section.selection.spans[axis];
                        cut.point(field, axis, span.at((fraction * span.count as f64) as u64));
                    }
                });
            }
            (Content::Trend(_), [first, .., last]) => {
                let number = first.number as f64 + across * (last.number - first.number) as f64;
                let entries = self.series.entries();
                let distance = |&position: &usize| entries[position].number.abs_diff(number as u64);
                self.steer_to((0..entries.len()).min_by_key(distance).unwrap_or(0));
            }
            _ => {}
        }
    }

    fn scroll(&mut self, place: Position, direction: Direction) {
        let upward = direction == Direction::North;
        if self.areas.timeline.contains(place) {
            self.steer_to(self.position.saturating_add_signed(if upward { -1 } else { 1 }));
        } else if self.areas.canvas.contains(place) && matches!(self.content, Content::Field(..)) {
            let focus = self.focus;
            self.drag(place);
            self.with_cut(|cut, field, _| cut.zoom(field, upward));
            self.focus = focus;
        } else {
            let under = if self.areas.pane.contains(place) { Focus::View } else { Focus::Tree };
            let focus = std::mem::replace(&mut self.focus, under);
            self.shift(direction, Stride::Step);
            self.focus = focus;
        }
    }
}
