//! The dialogs that are not a pane's own.

use series::{Pick, Result};
use store::Progress;

use crate::browser::context::Context;
use crate::browser::dialog::{
    Action, Choice, Dialog, MOST_CHOICES, Suggestions, TALL, bind_in_full, describe, rank,
    split_at_commas,
};
use crate::browser::open_series::{OpenSeries, Page};
use crate::browser::panes::{Behavior, in_second_run};
use crate::browser::report::Target;
use crate::text;
use crate::view::Recipe;

pub fn search(context: &Context) -> Option<Dialog> {
    let page = context.run.page.shown()?.clone();
    Some(Dialog::new("Search paths and attributes", TALL, move |query, _, progress| {
        Ok(matches(&page, query, progress)?.into())
    }))
}

/// The paths that match and, behind them, the attributes.
fn matches(page: &Page, query: &str, progress: &Progress) -> Result<Vec<Choice>> {
    let go = |path: &str| Action::Go(Target::path(path));
    let paths =
        page.nodes.iter().skip(1).map(|node| Choice::new(&node.path, &node.detail, go(&node.path)));
    let mut found = rank(query, paths, progress)?;
    if let Ok(exact) = page.resolve(query.trim()) {
        found.sort_by_key(|choice| choice.action != go(exact));
    }
    let root = page.items().take(1).map(|root| (root, &page.main().iteration.series));
    let holders = root.chain(page.items().map(|item| (item, &item.attributes)));
    let attributes = holders.flat_map(|(item, attributes)| {
        attributes.iter().map(move |(name, value)| {
            Choice::new(&format!("{name} = {}", text::value(value)), &item.path, go(&item.path))
        })
    });
    if found.len() < MOST_CHOICES && !query.is_empty() {
        found.extend(rank(query, attributes, progress)?);
    }
    Ok(found)
}

pub fn go_to(context: &Context) -> Dialog {
    let snapshot = context.run.snapshot.clone();
    Dialog::new("Go to an iteration or a time, as in 400 or 1.5ps", 2, move |text, _, _| {
        let series = &snapshot.series;
        let number = match text.trim() {
            "" => Ok(None),
            text => match text.parse::<u64>() {
                Ok(wanted) => Ok(snapshot.numbers().min_by_key(|number| number.abs_diff(wanted))),
                Err(_) => (text.parse::<Pick>().and_then(|pick| pick.positions(series))).map(
                    |positions| positions.first().map(|&first| series.entries()[first].number),
                ),
            },
        };
        let choice = |number| {
            let target = Target { number: Some(number), ..Target::default() };
            Choice::new(&format!("iteration {number}"), "", Action::Go(target))
        };
        Ok(number
            .map_or_else(Suggestions::refusal, |number| Vec::from_iter(number.map(choice)).into()))
    })
}

pub fn expression(context: &Context) -> Option<Dialog> {
    let title = "Expression: Tab completes, ↑ recalls";
    Some(context.vocabulary()?.dialog(title, Vec::new(), |scope, text| {
        let (text, quantity) = bind_in_full(scope, text)?;
        Ok(Choice::new(&text, &describe(&quantity), Action::Show(text.clone())))
    }))
}

pub fn filter(context: &Context) -> Option<Dialog> {
    let title = "Count only particles with, as in uz>50, -2um<x<2um";
    let all = Choice::new("all", "no filter", Action::Filter(Vec::new()));
    let dialog = context.vocabulary()?.dialog(title, vec![all], |scope, text| {
        let cut = |text: &str| scope.bind(text).and_then(|_| text.parse());
        let cuts = split_at_commas(text).map(cut).collect::<Result<_>>()?;
        Ok(Choice::new(text.trim(), "", Action::Filter(cuts)))
    });
    Some(dialog.with_text(&text::join(context.cuts(), ", ")))
}

/// Paths are quoted, since a name in a file may be made to look like a command.
pub fn copy(pane: &dyn Behavior, context: &Context) -> Dialog {
    let (subject, pattern) = (pane.subject(context), context.run.series().pattern());
    let recipe = context.reader().zip(subject.as_ref());
    let recipe =
        recipe.map(|(reader, subject)| Recipe { pattern, iteration: &reader.iteration, subject });
    let quoted = |word: &str| text::quote(word).into_owned();
    let texts = [
        ("command", pane.command(context).or_else(|| plot_command(pane, context))),
        ("Python", recipe.and_then(|recipe| recipe.python())),
        ("path", Some(quoted(&context.cursor.path))),
        ("stored path", context.item().map(|item| quoted(&item.stored))),
        ("file", context.reader().map(|reader| quoted(&reader.iteration.file.to_string_lossy()))),
    ];
    let choice = |(what, text): (&str, Option<String>)| {
        let text = text::join(text?.lines().map(text::escape), "\n");
        let detail = if text.contains('\n') { "the lines that load these values" } else { &text };
        Some(Choice::new(what, detail, Action::Copy(text.clone())))
    };
    Dialog::choose("Copy", texts.into_iter().filter_map(choice).collect())
}

/// The command that plots the pane's subject: in each run, or their difference.
fn plot_command(pane: &dyn Behavior, context: &Context) -> Option<String> {
    let (subject, look) = (pane.subject(context)?, pane.look());
    let command = |run: &OpenSeries, subject| {
        let iteration = &run.page.output()?.reader_of(&context.cursor.path).iteration;
        Recipe { pattern: run.series().pattern(), iteration, subject }.command(&look).ok()
    };
    let first = command(&context.run, &subject)?;
    let Some(second) = &context.second else { return Some(first) };
    if second.is_subtracted {
        return Some(format!(
            "{first} --minus={}",
            text::quote(&second.run.series().pattern().to_string_lossy())
        ));
    }
    let reader = second.run.page.output()?.reader_of(&context.cursor.path);
    Some(format!(
        "{first}; {}",
        command(&second.run, &in_second_run(&subject, second, reader, context)?)?
    ))
}
