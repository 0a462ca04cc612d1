//! The mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use widgets::Timeline;

use super::Session;
use crate::browser::cursor::Focus;
use crate::browser::keys::{Direction, Stride};
use crate::browser::panes::Gesture;

impl Session {
    pub fn point(&mut self, mouse: MouseEvent) {
        let gesture = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => Gesture::Press,
            MouseEventKind::Drag(MouseButton::Left) => Gesture::Drag,
            MouseEventKind::ScrollUp => Gesture::Wheel { up: true },
            MouseEventKind::ScrollDown => Gesture::Wheel { up: false },
            _ => return,
        };
        let place = Position::new(mouse.column, mouse.row);
        let (timeline, tree) = (self.areas.timeline[1], self.areas.inside_tree());
        let tab = self.areas.tabs().find(|(tab, ..)| tab.contains(place));
        self.context.notice = None;
        match (gesture, tab) {
            (Gesture::Press, Some((_, view, _))) => self.show(view),
            (Gesture::Wheel { up }, _) if timeline.contains(place) => {
                self.context.step(if up { -1 } else { 1 });
            }
            _ if timeline.contains(place) => {
                let entries = self.context.run.series().entries();
                let entry = entries.get(Timeline::index_at(entries.len(), timeline, place.x));
                self.context.cursor.go_to(entry.map(|entry| entry.number));
            }
            (Gesture::Wheel { up }, _) if tree.contains(place) => {
                self.move_in_tree(Direction::vertical(up), Stride::Step);
            }
            (Gesture::Press, _) if tree.contains(place) => self.click_in_tree(place.y - tree.y),
            _ if self.context.area.contains(place) => {
                let reply = self.panes.shown.point(gesture, place, &mut self.context);
                self.heed(reply);
            }
            _ => {}
        }
    }

    /// A click on what is selected already folds or unfolds it.
    fn click_in_tree(&mut self, line: u16) {
        let before = self.context.cursor.path.clone();
        self.context.cursor.focus = Focus::Tree;
        self.tree.point(line.into());
        self.select_from_tree();
        if self.context.cursor.path == before && self.tree.is_open().is_some() {
            self.open_in_tree();
        }
    }
}
