//! Filling lines with values, and breaking them where h5ls does.

use super::text::Text;

/// Marks a place inside a value where a line may end.
pub(super) const BREAK: u8 = 1;
/// Spaces for each level.
pub(super) const INDENT: usize = 3;
/// The width when lines are not to be wrapped.
const WIDE: usize = 65535;

/// The lines of one list of values.
pub(super) struct Lines {
    width: usize,
    /// The spaces that start a line, and one that goes on with a value, apart from the level.
    margins: [usize; 2],
    pub(super) level: usize,
    /// Whether the level is shown in full. Otherwise one step less is shown than is counted.
    pub(super) nested: bool,
    /// Whether each value gets a line.
    single: bool,
    /// Whether the values are the characters of a string, so that each line is in quotes.
    quoted: bool,
    column: usize,
    /// The column at which the current line's values start.
    first_column: usize,
    /// Whether the next value starts a line, whatever its length.
    due: bool,
    /// Whether the last value took several lines.
    spread: bool,
}

impl Lines {
    /// A `width` of 0 gives each value a line.
    pub(super) fn new(width: usize, margins: [usize; 2], level: usize, quoted: bool) -> Self {
        Self {
            width: if width == 0 { WIDE } else { width },
            margins,
            level,
            nested: false,
            single: width == 0,
            quoted,
            column: 0,
            first_column: 0,
            due: false,
            spread: false,
        }
    }

    /// Appends a line of its own that ends with a newline, and starts the values below it.
    pub(super) fn heading(&mut self, text: &mut Text, heading: &str) {
        if self.overflows(0, heading.len()) {
            self.start_line(text, false);
        }
        text.put(heading);
        (self.column, self.due) = (0, true);
    }

    /// Lines that start below the current one, some levels further in.
    pub(super) fn below(&self, levels: usize) -> Self {
        Self { level: self.level + levels, due: true, ..*self }
    }

    /// Makes the next value start a line.
    pub(super) fn end_line(&mut self) {
        self.due = true;
    }

    /// Ends the current line with a word, which goes below without a margin if it does not fit.
    pub(super) fn append(&self, text: &mut Text, word: &str, spaced: bool) {
        if self.overflows(self.column, word.len()) {
            Self { margins: [0; 2], ..*self }.start_line(text, false);
        } else {
            text.spaces(spaced.into());
        }
        text.put(word);
    }

    /// Appends a value that has no [`BREAK`].
    #[inline]
    pub(super) fn word(&mut self, text: &mut Text, word: &[u8]) {
        self.due |= self.single;
        self.section(text, word, false);
    }

    /// Appends any value.
    pub(super) fn value(&mut self, text: &mut Text, value: &[u8]) {
        let length = value.iter().filter(|byte| (b' '..0x80).contains(*byte)).count();
        let fits_alone = !self.overflows(self.first_column, length);
        self.due |=
            self.single || self.overflows(self.column, length) && (self.spread || fits_alone);
        self.spread = false;
        let sections = value.split(|&byte| byte == BREAK).filter(|section| !section.is_empty());
        for (position, section) in sections.enumerate() {
            self.section(text, section, position > 0);
        }
    }

    #[inline]
    fn section(&mut self, text: &mut Text, section: &[u8], continues: bool) {
        if section.is_empty() {
            return;
        }
        if self.due || self.overflows(self.column, section.len()) {
            self.spread |= continues;
            self.start_line(text, continues);
        } else if !continues && !self.quoted {
            text.push(b' ');
            self.column += 1;
        }
        text.extend_from_slice(section);
        self.column += section.len();
    }

    /// A line keeps one column free, for the space before the value or for the closing quote.
    fn overflows(&self, column: usize, length: usize) -> bool {
        column + length >= self.width
    }

    fn start_line(&mut self, text: &mut Text, continues: bool) {
        if self.column > 0 {
            text.put(if self.quoted { "\"\n" } else { "\n" });
        }
        let margin = self.margins[usize::from(continues)];
        let (shown, counted) = match self.level {
            level if self.nested => (level, level),
            ..=1 => (0, 0),
            level => (level - 1, level),
        };
        text.spaces(margin + INDENT * shown);
        text.extend(self.quoted.then_some(b'"'));
        self.first_column = margin + INDENT * counted + usize::from(self.quoted);
        (self.column, self.due) = (self.first_column, false);
    }
}
