//! An attribute whose name ends in `xml`, such as `vtk.xml`, is printed as an indented document.

use xmlparser::{ElementEnd, Token, Tokenizer};

/// Deeper than this, the indentation would dwarf the document.
const MOST_LEVELS: usize = 100;

/// The document on lines of its own, without declaration and comments; `None` if it is not XML.
pub(super) fn indented(text: &str) -> Option<String> {
    let mut out = String::new();
    // Whether the last start tag still lacks its `>`, and whether text came last.
    let (mut depth, mut unclosed, mut after_text) = (0usize, false, false);
    let new_line = |out: &mut String, depth: usize, after_text: bool| {
        if !after_text {
            out.extend(["\n", &"  ".repeat(depth)]);
        }
    };
    for token in Tokenizer::from(text) {
        match token.ok()? {
            Token::ElementStart { span, .. } => {
                out.extend(std::mem::take(&mut unclosed).then_some('>'));
                new_line(&mut out, depth, std::mem::take(&mut after_text));
                out.push_str(&span);
            }
            Token::Attribute { prefix, local, value, .. } => {
                let colon = if prefix.is_empty() { "" } else { ":" };
                out.extend([
                    " ",
                    &prefix,
                    colon,
                    &local,
                    "=\"",
                    &value.replace('"', "&quot;"),
                    "\"",
                ]);
            }
            Token::ElementEnd { end: ElementEnd::Open, .. } if depth == MOST_LEVELS => return None,
            Token::ElementEnd { end: ElementEnd::Open, .. } => {
                (depth, unclosed) = (depth + 1, true)
            }
            Token::ElementEnd { end: ElementEnd::Empty, .. } => out.push_str(" />"),
            Token::ElementEnd { span, .. } => {
                depth = depth.checked_sub(1)?;
                if std::mem::take(&mut unclosed) {
                    out.push_str(" />");
                } else {
                    new_line(&mut out, depth, std::mem::take(&mut after_text));
                    out.push_str(&span);
                }
            }
            Token::Text { text: span } | Token::Cdata { span, .. } if !span.trim().is_empty() => {
                out.extend(std::mem::take(&mut unclosed).then_some('>'));
                out.push_str(&span);
                after_text = true;
            }
            _ => {}
        }
    }
    (depth == 0 && !out.is_empty()).then(|| out + "\n")
}
