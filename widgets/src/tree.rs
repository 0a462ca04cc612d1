//! A tree that folds. Moving and drawing cost the rows on screen, however many there are in all.

use std::{collections::HashMap, sync::Arc};

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Style,
    text::{Line, Span},
    widgets::Widget,
};
use unicode_width::UnicodeWidthStr;

use crate::Theme;

/// What a node is, which sets its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It only holds others.
    Group,
    /// A mesh.
    Mesh,
    /// A particle species.
    Species,
    /// Any other record or array.
    Data,
    /// It cannot be read.
    Broken,
}

/// A row of a tree. A list of nodes has each one's descendants right behind it.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its identity, under which it stays folded when the nodes are replaced.
    pub path: String,
    /// What the row says.
    pub name: String,
    /// What the row says at its right end, if there is room.
    pub detail: String,
    /// The number of its ancestors.
    pub depth: usize,
    /// What it is.
    pub kind: Kind,
}

/// Nodes, which of them are unfolded, and the cursor.
#[derive(Debug, Default)]
pub struct Tree {
    nodes: Arc<[Node]>,
    /// Nodes that are not in here are unfolded at the top level and folded below it.
    unfolded: HashMap<String, bool>,
    /// The indices of the nodes whose ancestors are all unfolded.
    rows: Vec<usize>,
    cursor: usize,
    scroll: usize,
}

impl Tree {
    /// Replaces the nodes, and keeps what is folded.
    pub fn set_nodes(&mut self, nodes: Arc<[Node]>) {
        self.nodes = nodes;
        self.list_rows();
    }

    /// How many rows it has as it is folded now.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The node under the cursor.
    pub fn selected(&self) -> Option<&Node> {
        self.rows.get(self.cursor).map(|&index| &self.nodes[index])
    }

    /// Puts the cursor on `path` and unfolds its ancestors. False if there is no such node.
    pub fn reveal(&mut self, path: &str) -> bool {
        let Some(index) = self.nodes.iter().position(|node| node.path == path) else {
            return false;
        };
        if self.rows.binary_search(&index).is_err() {
            let mut child = index;
            while let Some(parent) = self.parent(child) {
                self.unfolded.insert(self.nodes[parent].path.clone(), true);
                child = parent;
            }
            self.list_rows();
        }
        self.cursor = self.rows.partition_point(|&row| row < index);
        true
    }

    /// Moves the cursor down by `rows`, or up, as far as there are any.
    pub fn step(&mut self, rows: isize) {
        let last = self.rows.len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(rows).min(last);
    }

    /// Puts the cursor on a line of the screen, counted from the top one.
    pub fn point(&mut self, line: usize) {
        if self.scroll + line < self.rows.len() {
            self.cursor = self.scroll + line;
        }
    }

    /// Whether the node under the cursor is unfolded; `None` if it has no children.
    pub fn is_open(&self) -> Option<bool> {
        self.folding(*self.rows.get(self.cursor)?)
    }

    /// Unfolds or folds the node under the cursor.
    pub fn set_open(&mut self, open: bool) {
        if let Some(node) = self.selected() {
            self.unfolded.insert(node.path.clone(), open);
            self.list_rows();
        }
    }

    /// Unfolds the node under the cursor, or else moves to its first child.
    pub fn descend(&mut self) {
        match self.is_open() {
            Some(false) => self.set_open(true),
            Some(true) => self.step(1),
            None => {}
        }
    }

    /// Folds the node under the cursor, or else moves to its parent.
    pub fn ascend(&mut self) {
        if self.is_open() == Some(true) {
            self.set_open(false);
        } else if let Some(parent) = self.rows.get(self.cursor).and_then(|&i| self.parent(i)) {
            self.cursor = self.rows.partition_point(|&row| row < parent);
        }
    }

    fn parent(&self, index: usize) -> Option<usize> {
        let depth = self.nodes[index].depth;
        self.nodes[..index].iter().rposition(|n| n.depth < depth)
    }

    fn folding(&self, index: usize) -> Option<bool> {
        let node = &self.nodes[index];
        let has_children = self.nodes.get(index + 1)?.depth > node.depth;
        has_children.then(|| *self.unfolded.get(&node.path).unwrap_or(&(node.depth == 0)))
    }

    fn list_rows(&mut self) {
        self.rows.clear();
        let mut deepest = usize::MAX;
        for (index, node) in self.nodes.iter().enumerate() {
            if node.depth <= deepest {
                self.rows.push(index);
                let folded = self.folding(index) == Some(false);
                deepest = if folded { node.depth } else { usize::MAX };
            }
        }
        self.step(0);
    }

    /// Scrolls as little as keeps the cursor, and a row beyond it, within `height` lines.
    pub fn scroll_into(&mut self, height: usize) {
        let margin = usize::from(height > 4);
        self.scroll = self
            .scroll
            .min(self.cursor.saturating_sub(margin))
            .max((self.cursor + margin + 1).saturating_sub(height))
            .min(self.rows.len().saturating_sub(height));
    }
}

/// Draws a [`Tree`].
pub struct TreeView<'a> {
    /// The tree, which has been [scrolled](Tree::scroll_into) to the height.
    pub tree: &'a Tree,
    /// The colours.
    pub theme: &'a Theme,
    /// Whether the keys move its cursor, which is then a bar.
    pub focused: bool,
}

impl Widget for TreeView<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (area, Self { tree, theme, focused }) = (area.intersection(buffer.area), self);
        for (line, row) in area.rows().zip(tree.scroll..tree.rows.len()) {
            let node = &tree.nodes[tree.rows[row]];
            let arrow = match tree.folding(tree.rows[row]) {
                Some(true) => "▾ ",
                Some(false) => "▸ ",
                None => "  ",
            };
            let style = match node.kind {
                Kind::Group => Style::new().bold(),
                Kind::Mesh => theme.mesh.into(),
                Kind::Species => theme.species.into(),
                Kind::Data => Style::new(),
                Kind::Broken => theme.error.into(),
            };
            let indent = " ".repeat((2 * node.depth).min(usize::from(area.width / 2)));
            let name = Line::from_iter([
                Span::styled(indent + arrow, theme.muted),
                Span::styled(&node.name, style),
            ]);
            buffer.set_line(line.x, line.y, &name, line.width);
            if name.width() > line.width.into() && !line.is_empty() {
                buffer[(line.right() - 1, line.y)].set_char('…');
            } else if name.width() + node.detail.width() + 2 <= line.width.into() {
                let x = line.right() - 1 - node.detail.width() as u16;
                buffer.set_string(x, line.y, &node.detail, theme.muted);
            }
            if row == tree.cursor {
                let resting = Style::new().fg(theme.accent).bold().underlined();
                let bar = if focused { theme.selected() } else { resting };
                buffer.set_style(line, bar);
            }
        }
    }
}
