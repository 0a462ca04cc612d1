//! The lines above and below the panes: the series, its timeline, and the keys that matter now.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use widgets::{Mark, Theme, Timeline};

use super::{split_line, styled};
use crate::browser::jobs::{Row, Tone};
use crate::browser::state::{Content, Focus, Session};
use crate::text;

pub fn header(session: &Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let mut moment = Line::default();
    let unfinished = session.marks.get(&session.position) == Some(&Mark::Unfinished);
    for (flag, name) in [
        (unfinished, "unfinished"),
        (session.playing.is_some(), "▶ playing"),
        (session.following, "following"),
    ] {
        moment.extend(flag.then(|| format!("{name}  ").fg(theme.warning)));
    }
    if let Some(entry) = session.series.entries().get(session.position) {
        let label = entry
            .label
            .as_ref()
            .map(|label| format!(" {}", text::escape(label)))
            .unwrap_or_default();
        moment.extend(["iteration ".fg(theme.muted), format!("{}{label}", entry.number).bold()]);
    }
    if let Some(time) = session.page().and_then(|page| page.main().iteration.time) {
        moment.extend([format!("  {} = ", time.symbol).fg(theme.muted), text::time(time).into()]);
    }
    let [name, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(moment.width() as u16 + 1)])
            .spacing(1)
            .areas(area);
    moment.render(right, buffer);

    let (pattern, format) =
        (session.series.pattern().to_string_lossy(), format!("  {}", session.series.format()));
    let pattern: Vec<char> = text::escape(&pattern).chars().collect();
    let room = usize::from(name.width).saturating_sub(7);
    let shown: String = match pattern.len().checked_sub(room) {
        Some(excess @ 1..) => ['…'].iter().chain(pattern.iter().skip(excess + 1)).collect(),
        _ => pattern.iter().collect(),
    };
    let format = (shown.chars().count() + format.len() <= room).then(|| format.fg(theme.muted));
    Line::from_iter(
        [Span::styled(" opmd ", theme.selected().bold()), " ".into(), shown.into()]
            .into_iter()
            .chain(format),
    )
    .render(name, buffer);
}

pub fn timeline(session: &mut Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let entries = session.series.entries();
    let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
        return;
    };
    let count = entries.len().to_string();
    let ends = [
        first.number.to_string(),
        format!("{}  {:>2$}/{count}", last.number, session.position + 1, count.len()),
    ];
    let [start, end] = [&ends[0], &ends[1]].map(|text| Constraint::Length(text.len() as u16));
    let [left, line, right] = Layout::horizontal([start, Constraint::Fill(1), end])
        .spacing(1)
        .areas(area.inner(Margin::new(1, 0)));
    ends[0].as_str().fg(theme.muted).render(left, buffer);
    ends[1].as_str().fg(theme.muted).render(right, buffer);
    Timeline { count: entries.len(), current: session.position, marks: &session.marks, theme }
        .render(line, buffer);
    session.areas.timeline = line;
}

pub fn footer(session: &Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let area = area.inner(Margin::new(1, 0));
    let hint = |(key, what): (&'static str, &'static str)| {
        [Span::styled(key, Style::from(theme.accent).bold()), format!(" {what}  ").fg(theme.muted)]
    };
    let help = Line::from_iter([("?", "help"), ("q", "quit")].into_iter().flat_map(hint));
    if let Some(notice) = errand(session).as_ref().or(session.notice.as_ref()) {
        return split_line(styled(notice, theme), help, area, buffer);
    }
    let mut line = Line::default();
    for spans in hints(session).into_iter().map(hint) {
        if line.width() + spans.iter().map(Span::width).sum::<usize>() + help.width()
            < area.width.into()
        {
            line.extend(spans);
        }
    }
    split_line(line, help, area, buffer);
}

/// Work that a key has started.
fn errand(session: &Session) -> Option<Row> {
    let slots = &session.slots;
    let what = if slots.hunt.busy() {
        format!(
            "looking for a NaN: none in {} of {} iterations",
            slots.hunt.output().map_or(0, |hunt| hunt.searched),
            session.series.entries().len()
        )
    } else {
        format!("writing {}", slots.save.job().filter(|_| slots.save.busy())?.file.display())
    };
    Some(Row::new(&format!("{what}… Esc stops"), Tone::Warning))
}

/// The most useful first, since a narrow screen has room for only a few.
fn hints(session: &Session) -> Vec<(&'static str, &'static str)> {
    let in_view = session.focus == Focus::View;
    let mut hints = vec![("[ ]", "step")];
    match &session.content {
        Content::Field(field, section) | Content::Values(field, section) => {
            hints.push(if in_view { ("Tab", "tree") } else { ("Tab", "cursor") });
            hints.extend((section.shown.len() == 2).then_some(("x", "lineouts")));
            match (field.reading.theta, field.mode_axis) {
                (Some(_), _) => hints.extend([(", .", "angle"), ("m", "modes")]),
                (_, Some(_)) => hints.extend([(", .", "mode"), ("m", "sum")]),
                _ if field.free_axes().len() > section.shown.len() => {
                    hints.extend([(", .", "slice"), ("p", "plane")])
                }
                _ => {}
            }
            hints.extend(field.dtype.is_complex().then_some(("v", "part")));
            hints.extend([("+ -", "zoom"), ("s", "scale"), ("c", "colours"), ("r", "lock")]);
        }
        Content::Particles(shown) => {
            hints.extend([
                ("e", if shown.len() == 1 { "phase space" } else { "spectrum" }),
                ("X Y", "quantities"),
                ("f", "filter"),
                ("s", "scale"),
            ]);
        }
        Content::Trend(_) => {
            hints.extend([("v", "what to plot"), ("N", "first NaN"), ("s", "scale")])
        }
        Content::Survey => hints = vec![("↑ ↓", "move"), ("Enter", "go there"), ("Esc", "back")],
        Content::Chunks(_) => hints.extend([
            if in_view { ("↑ ↓", "chunk") } else { ("Tab", "pick a chunk") },
            ("p", "plane"),
        ]),
        _ => hints.push(if in_view { ("Tab", "tree") } else { ("→", "unfold") }),
    }
    hints.extend([
        ("/", "search"),
        ("Space", "play"),
        ("n", "find NaN"),
        ("y", "copy"),
        ("w", "write"),
        ("o", "other series"),
    ]);
    hints
}
