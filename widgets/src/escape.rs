//! Text from a file stays text.

use std::borrow::Cow;

/// `text` with whatever could steer a terminal, reorder a line or break an SVG spelled out.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut safe = String::new();
    for char in text.chars() {
        if steers(char) { safe.extend(char.escape_default()) } else { safe.push(char) }
    }
    safe.into()
}

/// Whether a character is one that [`escape`] spells out.
pub fn steers(char: char) -> bool {
    let reorders = matches!(char, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    char.is_control() || reorders || matches!(char, '\u{fffe}' | '\u{ffff}')
}
