//! The views that are lists of text: a group's contents, attributes, space and findings.

mod attributes;
mod check;
mod contents;
mod space;
mod topic;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::widgets::{Block, Borders, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;
use widgets::Mark;

pub use self::attributes::{Attributes, attribute_groups};
pub use self::check::Check;
pub use self::contents::Contents;
pub use self::space::Space;
use self::topic::Topic;
use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::list::List;
use crate::browser::context::Context;
use crate::browser::keys::Command;
use crate::browser::loader::{Activity, Slot};
use crate::browser::paint;
use crate::browser::report::{Report, Row};

pub struct ReportPane<T: Topic> {
    report: Slot<T>,
    memory: T::Memory,
    list: List,
}

impl<T: Topic> Default for ReportPane<T> {
    fn default() -> Self {
        Self { report: Slot::default(), memory: T::Memory::default(), list: List::default() }
    }
}

impl<T: Topic> ReportPane<T> {
    /// The row under the cursor, if it is too long for its line and so is spelled out beneath.
    fn long_row<'a>(&self, report: &'a Report, context: &Context) -> Option<&'a Row> {
        let row = report.rows.get(self.list.row)?;
        (context.is_focused() && row.text.width() > context.area.width.into()).then_some(row)
    }

    /// Those of the heading, the rows, and a row that is spelled out.
    fn areas(&self, report: &Report, context: &Context) -> [Rect; 3] {
        let area = if T::OF_SERIES { context.area } else { context.body() };
        let lines = |row: &Row| row.text.width() / usize::from(area.width.max(1)) + 3;
        let spelled = self.long_row(report, context).map_or(0, lines).min((area.height / 2).into());
        let [heading, spelled] =
            [report.heading.len(), spelled].map(|n| Constraint::Length(n as u16));
        Layout::vertical([heading, Constraint::Fill(1), spelled]).areas(area)
    }

    fn open_row(&self) -> Reply {
        let row = self.report.shown().and_then(|report| report.rows.get(self.list.row));
        row.and_then(|row| row.target.clone()).map_or(Reply::Done, Reply::Go)
    }
}

impl<T: Topic> Behavior for ReportPane<T> {
    fn update(&mut self, context: &mut Context) {
        self.report.receive();
        // A job that writes faster than the series is read must not keep it from ending.
        if !(T::OF_SERIES && self.report.is_busy()) {
            self.report.want_or_suspend(T::wanted(context, &self.memory));
        }
        if let Some(Ok(report)) = self.report.news() {
            context
                .run
                .marks
                .extend(report.broken.iter().map(|&number| (number, Mark::Unreadable)));
        }
        if let Some(report) = self.report.shown() {
            self.list.fit(report.rows.len(), self.areas(report, context)[1]);
        }
    }

    fn hide(&mut self) {
        self.report.want(None);
    }

    fn activity(&self) -> Activity {
        self.report.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let theme = &context.theme;
        if !T::OF_SERIES {
            heading("", None, context, buffer);
        }
        let Some(report) = self.report.shown() else {
            return paint::message(&paint::excuse(&self.report), theme, context.body(), buffer);
        };
        let [top, _, beneath] = self.areas(report, context);
        for (row, line) in report.heading.iter().zip(top.rows()) {
            paint::clipped(&paint::styled(row, theme), line, buffer);
        }
        self.list.draw(|row| report.rows.get(row).cloned().unwrap_or_default(), context, buffer);
        if let Some(row) = self.long_row(report, context) {
            let rule = Block::new().borders(Borders::TOP).border_style(theme.border);
            let text = Paragraph::new(paint::styled(row, theme)).wrap(Wrap { trim: true });
            text.block(rule).render(beneath, buffer);
        }
    }

    fn reselect(&mut self) {
        if !T::OF_SERIES {
            self.list.row = 0;
        }
    }

    fn apply(&mut self, command: Command, _: &mut Context) -> Reply {
        if command == Command::Open { self.open_row() } else { self.list.apply(command) }
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        if self.list.point(gesture, place, context) { self.open_row() } else { Reply::Done }
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        match context.is_focused() {
            true => vec![("↑ ↓", "move"), ("Enter", "go there"), ("Esc", "back")],
            false => vec![("→", "unfold"), ("Tab", "list")],
        }
    }

    fn command(&self, context: &Context) -> Option<String> {
        Some(T::command(context))
    }
}
