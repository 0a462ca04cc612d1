//! The grammar of expressions.
//!
//! It is read by hand, since neither names nor numbers can be told apart without context: the file
//! decides whether a slash divides, and a unit reaches as far as its symbols do.

use std::ops::Range;

use store::Mistake;

use super::operation::{Binary, Unary};
use crate::Literal;
use crate::Measure;
use crate::Result;

/// Brackets, calls, signs and powers inside each other.
const DEPTH: usize = 64;
/// Names and numbers.
const TERMS: usize = 256;

/// The operators that chain, from the loosest to the tightest.
const LEVELS: [&[(&str, Binary)]; 5] = [
    &[("or", Binary::Or), ("||", Binary::Or), ("|", Binary::Or)],
    &[("and", Binary::And), ("&&", Binary::And), ("&", Binary::And)],
    &[
        ("<=", Binary::AtMost),
        (">=", Binary::AtLeast),
        ("==", Binary::Equal),
        ("!=", Binary::Unequal),
        ("<", Binary::Less),
        (">", Binary::Greater),
        ("=", Binary::Equal),
    ],
    &[("+", Binary::Add), ("-", Binary::Subtract)],
    &[("*", Binary::Multiply), ("/", Binary::Divide)],
];
const COMPARISONS: usize = 2;
const KEYWORDS: [&str; 4] = ["and", "or", "not", "in"];

/// A part of an expression, and where it stands in the text.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Syntax {
    pub(super) span: Range<usize>,
    pub(super) form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Number(Literal),
    Name(String),
    Unary(Unary, Box<Syntax>),
    /// Operators of one level, to be taken from the left.
    Chain(Box<Syntax>, Vec<(Binary, Syntax)>),
    Call(String, Vec<Syntax>),
    Convert(Box<Syntax>, Measure),
}

/// Whether the slash between a path and a name continues the path.
pub(super) type Joins<'a> = &'a dyn Fn(&str, &str) -> bool;

impl Syntax {
    /// Reads an expression. In a `cut`, commas part conditions that must all hold.
    pub(super) fn parse(text: &str, cut: bool, joins: Joins<'_>) -> Result<Self> {
        let mut parser = Parser { text, rest: text, joins, depth: 0, terms: 0 };
        let (first, mut more) = (parser.expression()?, Vec::new());
        while cut && parser.eat(",") && !parser.rest.trim().is_empty() {
            more.push((Binary::And, parser.expression()?));
        }
        match parser.rest.trim() {
            "" => Ok(Self::chain(first, more)),
            rest if rest.starts_with(')') => parser.fail("this bracket was never opened"),
            _ => parser.fail("expected an operator such as + or *"),
        }
    }

    fn chain(first: Self, more: Vec<(Binary, Self)>) -> Self {
        let Some((_, last)) = more.last() else { return first };
        Self { span: first.span.start..last.span.end, form: Form::Chain(Box::new(first), more) }
    }

    /// Whether it gives 1 or 0.
    pub(super) fn is_condition(&self) -> bool {
        match &self.form {
            Form::Unary(operation, _) => *operation == Unary::Not,
            Form::Chain(_, more) => more.iter().all(|(operation, _)| {
                operation.compares() || matches!(operation, Binary::And | Binary::Or)
            }),
            _ => false,
        }
    }
}

/// Fails if a text is no expression, whatever file it is held against.
pub fn check_syntax(text: &str) -> Result<()> {
    Syntax::parse(text, false, &|_, _| false).map(drop)
}

/// A path as it must be typed inside an expression.
pub fn quoted(path: &str) -> String {
    let plain = |name: &str| !name.is_empty() && word(name) == name && !KEYWORDS.contains(&name);
    if path.split('/').all(plain) {
        path.into()
    } else {
        format!("\"{}\"", path.replace('"', "\"\""))
    }
}

/// The name that a text starts with, which may be empty.
fn word(text: &str) -> &str {
    let rest = text.trim_start_matches(|own: char| own.is_alphanumeric() || own == '_');
    if text.starts_with(char::is_numeric) { "" } else { &text[..text.len() - rest.len()] }
}

/// A name that is plain or in quotes, within which two quotes stand for one; and the rest.
fn take_name(text: &str) -> Option<(String, &str)> {
    let Some(mut rest) = text.strip_prefix('"') else {
        let name = word(text);
        return (!name.is_empty()).then(|| (name.into(), &text[name.len()..]));
    };
    let mut name = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        name += part;
        let Some(more) = after.strip_prefix('"') else { return Some((name, after)) };
        name.push('"');
        rest = more;
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    joins: Joins<'a>,
    depth: usize,
    terms: usize,
}

impl Parser<'_> {
    /// Skips blanks, and says where the next thing starts.
    fn next_start(&mut self) -> usize {
        self.rest = self.rest.trim_start();
        self.text.len() - self.rest.len()
    }

    fn since(&self, start: usize, form: Form) -> Syntax {
        let end = self.text[..self.text.len() - self.rest.len()].trim_end().len();
        Syntax { span: start..end, form }
    }

    fn fail<T>(&mut self, message: impl Into<String>) -> Result<T> {
        let start = self.next_start();
        let first = self.rest.chars().next().map_or(0, char::len_utf8);
        Err(Mistake::at(self.text, start..start + word(self.rest).len().max(first), message))
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start();
        let found =
            if KEYWORDS.contains(&token) { word(rest) == token } else { rest.starts_with(token) };
        if found {
            self.rest = &rest[token.len()..];
        }
        found
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Syntax>) -> Result<Syntax> {
        if self.depth == DEPTH {
            return self.fail(format!("an expression is at most {DEPTH} levels deep"));
        }
        self.depth += 1;
        let inside = parse(self);
        self.depth -= 1;
        inside
    }

    fn expression(&mut self) -> Result<Syntax> {
        let (start, value) = (self.next_start(), self.level(0)?);
        if !self.eat("in") {
            return Ok(value);
        }
        let Some((measure, rest)) = Measure::take(self.rest.trim_start(), true) else {
            return self.fail("expected a unit such as MeV, GV/m or cm^-3");
        };
        self.rest = rest;
        Ok(self.since(start, Form::Convert(Box::new(value), measure)))
    }

    fn level(&mut self, level: usize) -> Result<Syntax> {
        let (start, Some(operators)) = (self.next_start(), LEVELS.get(level)) else {
            return self.signed();
        };
        if level == COMPARISONS && self.eat("not") {
            let operand = self.nested(|parser| parser.level(level))?;
            return Ok(self.since(start, Form::Unary(Unary::Not, Box::new(operand))));
        }
        let (first, mut more) = (self.level(level + 1)?, Vec::new());
        while let Some(&(_, operation)) = operators.iter().find(|(token, _)| self.eat(token)) {
            more.push((operation, self.level(level + 1)?));
        }
        Ok(Syntax::chain(first, more))
    }

    /// A power binds tighter than the sign before it, and looser than the sign of its exponent.
    fn signed(&mut self) -> Result<Syntax> {
        let start = self.next_start();
        if self.eat("+") {
            return self.nested(Self::signed);
        }
        if self.eat("-") {
            let operand = self.nested(Self::signed)?;
            return Ok(self.since(start, Form::Unary(Unary::Negate, Box::new(operand))));
        }
        let base = self.term()?;
        if self.eat("^") || self.eat("**") {
            return Ok(Syntax::chain(base, vec![(Binary::Power, self.nested(Self::signed)?)]));
        }
        Ok(base)
    }

    fn term(&mut self) -> Result<Syntax> {
        let start = self.next_start();
        if self.eat("(") {
            let inside = self.nested(Self::expression)?;
            self.close()?;
            return Ok(self.since(start, inside.form));
        }
        self.terms += 1;
        if self.terms > TERMS {
            return self.fail(format!("an expression has at most {TERMS} names and numbers"));
        }
        if let Some((literal, rest)) = Literal::take(self.rest) {
            self.rest = rest;
            return match word(rest) {
                unit if unit.is_empty() || KEYWORDS.contains(&unit) => {
                    Ok(self.since(start, Form::Number(literal)))
                }
                unit => self.fail(format!("{unit} is no unit; to multiply, write *{unit}")),
            };
        }
        let path = self.path()?;
        if !self.eat("(") {
            return Ok(self.since(start, Form::Name(path)));
        }
        let mut arguments = vec![self.nested(Self::expression)?];
        while self.eat(",") {
            arguments.push(self.nested(Self::expression)?);
        }
        self.close()?;
        Ok(self.since(start, Form::Call(path, arguments)))
    }

    fn close(&mut self) -> Result<()> {
        if self.eat(")") { Ok(()) } else { self.fail("expected an operator or a closing bracket") }
    }

    fn path(&mut self) -> Result<String> {
        let name = take_name(self.rest).filter(|_| !KEYWORDS.contains(&word(self.rest)));
        let Some((mut path, mut rest)) = name else {
            return self.fail(match self.rest.starts_with('"') {
                true => "this quote is never closed",
                false => "expected a name, a number or a bracket",
            });
        };
        while let Some((member, after)) = rest.strip_prefix('/').and_then(take_name)
            && (self.joins)(&path, &member)
        {
            (path, rest) = (format!("{path}/{member}"), after);
        }
        self.rest = rest;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Error, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_mistake_points_into_the_text(text in r#"(E|x|µm|1|\.|e|in|not|²|[-+*/^(),<=" ]){0,12}"#) {
            if let Err(Error::Mistake(mistake)) = check_syntax(&text) {
                prop_assert!(text.get(mistake.span).is_some());
            }
        }

        #[test]
        fn any_path_can_be_quoted(path in r#"[a1 "/µ-]{1,8}|in|or"#) {
            let parsed = Syntax::parse(&quoted(&path), false, &|_, _| true).unwrap();
            prop_assert_eq!(parsed.form, Form::Name(path));
        }
    }
}
