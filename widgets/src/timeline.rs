//! All iterations on one line, with the current one and the troubled ones marked.

use std::collections::BTreeMap;

use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};

use crate::Theme;

/// What is wrong with an iteration. Where several share a cell, the later variant shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Its writer has not finished it.
    Unfinished,
    /// It holds a NaN or an infinity.
    NotFinite,
    /// It cannot be read.
    Unreadable,
}

/// A line with a place for each of `count` iterations.
pub struct Timeline<'a> {
    /// How many iterations there are.
    pub count: usize,
    /// The index of the one that is shown.
    pub current: usize,
    /// The marks, by index.
    pub marks: &'a BTreeMap<usize, Mark>,
    /// The colours.
    pub theme: &'a Theme,
}

impl Timeline<'_> {
    /// The index of the iteration nearest to `column` of a timeline of `count` in `area`.
    pub fn index_at(count: usize, area: Rect, column: u16) -> usize {
        let last = count.saturating_sub(1);
        let cells = usize::from(area.width.saturating_sub(1)).max(1);
        last.min((usize::from(column.saturating_sub(area.x)) * last + cells / 2) / cells)
    }

    fn column(&self, index: usize, area: Rect) -> u16 {
        let last = self.count.saturating_sub(1).max(1);
        let cells = usize::from(area.width - 1);
        area.x + ((index.min(last) * cells + last / 2) / last) as u16
    }
}

impl Widget for Timeline<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (area, theme) = (area.intersection(buffer.area), self.theme);
        if area.is_empty() {
            return;
        }
        let now = self.column(self.current, area);
        let color = |x| if x <= now { theme.accent } else { theme.border };
        let mut put = |x, symbol, color| {
            buffer[(x, area.y)].set_char(symbol).set_fg(color);
        };
        for x in area.left()..area.right() {
            put(x, if x <= now { '━' } else { '─' }, color(x));
        }
        if self.count * 3 <= area.width.into() {
            for x in (0..self.count).map(|index| self.column(index, area)) {
                put(x, '•', color(x));
            }
        }
        let mut worst = vec![None; area.width.into()];
        for (&index, &mark) in self.marks {
            let cell = &mut worst[usize::from(self.column(index, area) - area.x)];
            *cell = Some(mark).max(*cell);
        }
        for (x, mark) in (area.x..).zip(worst) {
            let (symbol, color) = match mark {
                Some(Mark::Unfinished) => ('?', theme.warning),
                Some(Mark::NotFinite) => ('×', theme.not_finite),
                Some(Mark::Unreadable) => ('!', theme.error),
                None if x == now => ('◆', theme.accent),
                None => continue,
            };
            put(x, if x == now { '◆' } else { symbol }, color);
        }
    }
}
