//! Dialogs that take an expression: they complete names, and mark a mistake as it is typed.

use std::ops::Range;
use std::sync::Arc;

use series::{Error, FUNCTIONS, Quantity, Result, Scope};

use super::choices::{Action, Choice, MOST_CHOICES, Mistake, Suggestions, rank};
use super::prompt::{Dialog, TALL};
use crate::text;
use crate::view::Reader;

/// What an expression is held against.
pub struct Vocabulary {
    pub reader: Arc<Reader>,
    /// The species whose quantities go by their bare names.
    pub species: Option<String>,
}

impl Vocabulary {
    /// `accept` makes the first choice of the text, and those `offers` that match it follow.
    pub fn dialog(
        self,
        title: &'static str,
        offers: Vec<Choice>,
        accept: impl Fn(&Scope<'_>, &str) -> Result<Choice> + Send + Sync + 'static,
    ) -> Dialog {
        Dialog::new(title, TALL, move |text, caret, progress| {
            let scope = self.scope()?;
            let mut choices = rank(text.trim(), offers.iter().cloned(), progress)?;
            let is_offered = choices.iter().any(|choice| choice.text == text.trim());
            let mut mistake = None;
            match (!is_offered && !text.trim().is_empty()).then(|| accept(&scope, text)) {
                Some(Ok(choice)) => choices.insert(0, choice),
                Some(Err(error)) if choices.is_empty() => mistake = Some(locate(error, text)),
                _ => {}
            }
            let mut completions = completions(&scope, text, caret);
            // A name that has only been begun is no mistake yet.
            mistake.take_if(|own| own.span.end == caret && !completions.is_empty());
            completions.retain(|own| choices.iter().all(|choice| choice.text != own.text));
            choices.extend(completions);
            Ok(Suggestions { choices, mistake })
        })
    }

    fn scope(&self) -> Result<Scope<'_>> {
        let scope = Scope::new(&self.reader.iteration);
        self.species.iter().try_fold(scope, |scope, species| scope.species(species))
    }
}

fn locate(error: Error, text: &str) -> Mistake {
    match error {
        // It may be about one of several cuts.
        Error::Mistake(own) => {
            let shift = text.find(&own.text);
            let span = shift.map_or(0..0, |shift| shift + own.span.start..shift + own.span.end);
            Mistake { span, message: own.message }
        }
        other => Mistake { span: 0..0, message: other.to_string() },
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The names that begin with what stands before the caret. A slash there may also be a division.
fn completions(scope: &Scope<'_>, text: &str, caret: usize) -> Vec<Choice> {
    let start = text[..caret].trim_end_matches(|own| is_in_name(own) || own == '/').len();
    let slashes = text[start..caret].match_indices('/').map(|(at, _)| start + at + 1);
    let functions = FUNCTIONS.iter().map(|function| format!("{function}("));
    let paths = scope.species_item().map(|_| Scope::new(scope.iteration()).names());
    let names: Vec<_> =
        scope.names().into_iter().chain(paths.unwrap_or_default()).chain(functions).collect();
    let beginning_at = |start: usize| {
        let begun = &text[start..caret];
        let fits = |name: &&String| {
            name.len() > begun.len() && name.trim_start_matches('"').starts_with(begun)
        };
        let choice =
            |name: &String| Choice::new(name, "", Action::Complete(start..caret, name.clone()));
        let fitting = names.iter().filter(fits).filter(|_| !begun.is_empty() || text.is_empty());
        fitting.take(MOST_CHOICES).map(choice).collect::<Vec<_>>()
    };
    [start]
        .into_iter()
        .chain(slashes)
        .map(beginning_at)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

/// What a quantity is, in a few words: `V/m  97×256`.
pub fn describe(quantity: &Quantity) -> String {
    let unit = if quantity.code_units() {
        "code units".into()
    } else {
        quantity.unit().unwrap_or_default()
    };
    let extent = match quantity.species() {
        Some(_) => "for each particle".into(),
        None if quantity.is_number() => "a number".into(),
        None => text::shape(&quantity.shape()),
    };
    format!("{unit}  {extent}").trim().into()
}

/// Binds a text, and spells it so that it means the same whichever species is selected.
pub fn bind_in_full(scope: &Scope<'_>, text: &str) -> Result<(String, Quantity)> {
    let (plain, text) = (Scope::new(scope.iteration()), text.trim());
    let (Err(_), Some(species)) = (plain.bind(text), scope.species_item()) else {
        return Ok((text.into(), plain.bind(text)?));
    };
    scope.bind(text)?;
    let (names, mut full) = (scope.names(), text.to_owned());
    for word in leading_words(text).into_iter().rev() {
        let name = &text[word.clone()];
        if names.iter().any(|own| own.split('/').next() == Some(name))
            && !is_whole_path(&plain, name)
        {
            full.insert_str(word.start, &format!("{}/", series::quoted(species.name())));
        }
    }
    Ok((full.clone(), plain.bind(&full)?))
}

/// Whether a name is that of a mesh or a species.
fn is_whole_path(scope: &Scope<'_>, name: &str) -> bool {
    let iteration = scope.iteration();
    iteration.items.iter().any(|item| item.name() == name && iteration.ancestry(item).count() <= 3)
}

/// The bytes of the words that may be a quantity: no function, no member of a record and no unit.
fn leading_words(text: &str) -> Vec<Range<usize>> {
    const RECORDS: [&str; 3] = ["position/", "positionOffset/", "momentum/"];
    let (mut words, mut start, mut in_unit) = (Vec::new(), 0, false);
    for piece in text.split_inclusive(|own| !is_in_name(own)) {
        let (word, before) = (piece.trim_end_matches(|own| !is_in_name(own)), &text[..start]);
        if word == "in" {
            break;
        }
        let is_member = RECORDS.iter().any(|record| before.ends_with(record));
        let is_quoted = before.matches('"').count() % 2 == 1;
        let is_number = word.starts_with(char::is_numeric);
        if !(in_unit || is_member || is_quoted || is_number || piece.ends_with('(')) {
            words.push(start..start + word.len());
        }
        in_unit =
            (in_unit || is_number && word.ends_with(char::is_alphabetic)) && piece.ends_with('/');
        start += piece.len();
    }
    words
}

/// The parts of a text between those commas that no parenthesis or quote encloses.
pub fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted) = (0, false);
    let separates = move |letter| {
        match letter {
            '"' => quoted = !quoted,
            '(' if !quoted => depth += 1,
            ')' if !quoted => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && !quoted
    };
    text.split(separates).map(str::trim).filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_members_and_functions_are_no_quantities() {
        let text = "mean(momentum/x/m) + 2GV/m*q in kg*m/s";
        let words = leading_words(text).into_iter().map(|word| &text[word]);
        assert_eq!(Vec::from_iter(words.filter(|word| !word.is_empty())), ["momentum", "m", "q"]);
    }

    #[test]
    fn a_comma_inside_a_call_separates_no_cuts() {
        let cuts = split_at_commas(r#"atan2(y, x)>0,, "a,b"<1 "#);
        assert_eq!(Vec::from_iter(cuts), ["atan2(y, x)>0", r#""a,b"<1"#]);
    }
}
