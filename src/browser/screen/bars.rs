//! The lines above and below the panes: the series, its timeline, and the keys that matter now.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};
use widgets::{Mark, Timeline};

use crate::browser::context::Context;
use crate::browser::cursor::Playback;
use crate::browser::layout::timeline_ends;
use crate::browser::paint::{clipped, split_line, styled};
use crate::browser::panes::Hint;
use crate::browser::report::{Row, Tone};
use crate::browser::session::Session;
use crate::text;

/// They follow those of the pane, as far as there is room.
const COMMON_HINTS: [Hint; 8] = [
    ("=", "expression"),
    ("/", "search"),
    ("Space", "play"),
    ("n", "find NaN"),
    ("y", "copy"),
    ("w", "write"),
    ("o", "other series"),
    ("O", "second run"),
];

pub fn header(session: &Session, buffer: &mut Buffer) {
    let (series, theme) = (session.context.run.series(), &session.context.theme);
    let moment = moment(&session.context);
    let widths = [Constraint::Fill(1), Constraint::Length(moment.width() as u16 + 1)];
    let [name, right] = Layout::horizontal(widths).spacing(1).areas(session.areas.header);
    moment.render(right, buffer);

    let pattern: Vec<char> = text::escape(&series.pattern().to_string_lossy()).chars().collect();
    let (format, room) =
        (format!("  {}", series.format()), usize::from(name.width).saturating_sub(7));
    let shown: String = match pattern.len().checked_sub(room) {
        Some(excess @ 1..) => ['…'].iter().chain(pattern.iter().skip(excess + 1)).collect(),
        _ => pattern.iter().collect(),
    };
    let format = (shown.chars().count() + format.len() <= room).then(|| format.fg(theme.muted));
    let spans = [Span::styled(" opmd ", theme.selected().bold()), " ".into(), shown.into()];
    Line::from_iter(spans.into_iter().chain(format)).render(name, buffer);
}

/// The iteration, its time, and what is going on with it.
fn moment(context: &Context) -> Line<'static> {
    let Context { run, cursor, theme, .. } = context;
    let flags = [
        (
            cursor.number.and_then(|number| run.marks.get(&number)) == Some(&Mark::Unfinished),
            "unfinished",
        ),
        (matches!(cursor.playback, Playback::Playing(_)), "▶ playing"),
        (cursor.playback == Playback::Following, "following"),
    ];
    let flags = flags.into_iter().filter(|&(holds, _)| holds);
    let mut line = Line::from_iter(flags.map(|(_, name)| format!("{name}  ").fg(theme.warning)));
    if let Some(position) = position(context) {
        let entry = &run.series().entries()[position];
        let label = entry.label.as_ref().map(|label| format!(" {}", text::escape(label)));
        let name = format!("{}{}", entry.number, label.unwrap_or_default());
        line.extend(["iteration ".fg(theme.muted), name.bold()]);
    }
    if let Some(time) = context.page().and_then(|page| page.main().iteration.time) {
        line.extend([format!("  {} = ", time.symbol).fg(theme.muted), text::time(time).into()]);
    }
    line
}

fn position(context: &Context) -> Option<usize> {
    context.run.snapshot.position(context.cursor.number?)
}

pub fn timeline(session: &Session, buffer: &mut Buffer) {
    let Context { run, theme, .. } = &session.context;
    let Some(current) = position(&session.context) else { return };
    let ([left, line, right], entries) = (session.areas.timeline, run.series().entries());
    for (end, area) in timeline_ends(entries, current).into_iter().zip([left, right]) {
        end.fg(theme.muted).render(area, buffer);
    }
    let marks = run
        .marks
        .iter()
        .filter_map(|(&number, &mark)| Some((run.snapshot.position(number)?, mark)));
    Timeline { count: entries.len(), current, marks: &marks.collect(), theme }.render(line, buffer);
}

pub fn footer(session: &Session, opening: Option<Row>, buffer: &mut Buffer) {
    let (context, theme) = (&session.context, &session.context.theme);
    let area = session.areas.footer.inner(Margin::new(1, 0));
    let hint = |(key, what): Hint| {
        [Span::styled(key, Style::from(theme.accent).bold()), format!(" {what}  ").fg(theme.muted)]
    };
    let help = Line::from_iter([("?", "help"), ("q", "quit")].into_iter().flat_map(hint));
    let task = session
        .tasks
        .running(context)
        .map(|task| Row::new(&format!("{task}… Esc stops"), Tone::Warning));
    let trouble = context.run.snapshot.trouble.as_ref().map(Row::error);
    if let Some(notice) = opening.or(task).or(context.notice.clone()).or(trouble) {
        return say(&notice, help, session, buffer);
    }
    let step = (context.run.series().entries().len() > 1).then_some(("[ ]", "step"));
    let mut line = Line::default();
    for spans in
        step.into_iter().chain(session.panes.shown.hints(context)).chain(COMMON_HINTS).map(hint)
    {
        if line.width() + spans.iter().map(Span::width).sum::<usize>() + help.width()
            < area.width.into()
        {
            line.extend(spans);
        }
    }
    split_line(line, help, area, buffer);
}

/// The reason for an error comes last, so a long notice borrows the line above.
fn say(notice: &Row, help: Line<'_>, session: &Session, buffer: &mut Buffer) {
    let (theme, footer, margin) = (&session.context.theme, session.areas.footer, Margin::new(1, 0));
    let lines = textwrap::wrap(&notice.text, usize::from(footer.inner(margin).width));
    if lines.len() < 2 || footer.is_empty() {
        return split_line(styled(notice, theme), help, footer.inner(margin), buffer);
    }
    let area = Rect { y: footer.y - 1, height: 2, ..footer };
    Clear.render(area, buffer);
    buffer.set_style(area, Style::new().bg(theme.background));
    for (text, row) in
        [lines[0].to_string(), lines[1..].join(" ")].iter().zip(area.inner(margin).rows())
    {
        clipped(&styled(&Row::new(text, notice.tone), theme), row, buffer);
    }
}
