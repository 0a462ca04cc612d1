//! The large pane: its tabs, its title, a plot or whatever else it shows, and the facts beneath.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use widgets::{Look, Plot, PlotView, Theme};

use super::facts::{flowed, readout, status};
use super::{chunks, fitted, frame, list, message, split_line, table};
use crate::browser::jobs::{Row, Tone};
use crate::browser::keys::View;
use crate::browser::loader::{Job, Slot};
use crate::browser::state::{Content, Focus, Lineouts, Session};
use crate::text;
use crate::view::Scene;

/// The width of all tabs without their padding.
const COMPACT_TABS: usize = 49;

pub fn draw(session: &mut Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let block = frame(theme, session.focus == Focus::View)
        .title_bottom(look(session.look()).fg(theme.accent).into_right_aligned_line());
    let inside = block.inner(area).inner(Margin::new((area.width >= 70).into(), 0));
    block.render(area, buffer);
    tabs(
        session,
        theme,
        Rect { height: area.height.min(1), ..area.inner(Margin::new(1, 0)) },
        buffer,
    );
    let [title, body] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
    let above = |lines: u16| {
        Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.min(body.height / 4))])
            .areas(body)
    };
    let [histogram, moments] = above(if body.width < 100 { 4 } else { 2 });
    let [plot, facts] = above(2);
    (session.areas.pane, session.areas.histogram) = (inside, histogram);
    match session.content.clone() {
        Content::Survey => return list::draw(session, theme, inside, buffer),
        Content::Message(row) => message(&row, theme, body, buffer),
        Content::Contents | Content::Attributes => list::draw(session, theme, body, buffer),
        Content::Waiting if session.report().is_some() => list::draw(session, theme, body, buffer),
        Content::Values(field, section) => {
            table::draw(session, &field, &section, theme, plot, buffer);
            fitted(
                vec![table::legend(session, &field, theme), readout(session, theme).into()],
                facts,
                buffer,
            );
        }
        Content::Chunks(field) => chunks::draw(session, &field, theme, body, buffer),
        Content::Particles(_) => {
            plots(session, theme, histogram, buffer);
            flowed(status(session, theme), moments, buffer);
        }
        Content::Waiting | Content::Field(..) | Content::Trend(_) => {
            plots(session, theme, plot, buffer);
            flowed(
                status(session, theme).into_iter().chain([readout(session, theme)]).collect(),
                facts,
                buffer,
            );
        }
    }
    heading(session, theme, title, buffer);
}

fn tabs(session: &mut Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let gap = if area.width >= 72 { " " } else { "" };
    if gap.is_empty() {
        Line::from(" ".repeat(COMPACT_TABS)).render(area, buffer);
    }
    let mut x = area.x;
    for (key, (view, name)) in (1..).zip(View::TABS) {
        let (digit, name) = (format!("{gap}{key}{gap}"), format!("{name}{gap}"));
        let tab = match view == session.view {
            true => Line::from(Span::styled(digit + &name, theme.selected().bold())),
            false => Line::from_iter([digit.fg(theme.accent), name.fg(theme.muted)]),
        };
        let place = Rect { x, width: tab.width() as u16, ..area }.intersection(area);
        x = x.saturating_add(tab.width() as u16 + 1);
        tab.render(place, buffer);
        session.areas.tabs.push((place, view));
    }
}

/// What is unusual about the colours.
fn look(look: &Look) -> String {
    let scale = look.scale.map(|scale| scale.name().into());
    let clip = look.clip.map(|clip| format!("clip {}", text::percent(clip)));
    let flags = [
        scale,
        look.colormap.map(|map| map.name().into()),
        clip,
        look.lock.map(|_| "range locked".into()),
    ];
    flags.into_iter().flatten().map(|flag: String| format!(" {flag} ")).collect()
}

fn heading(session: &Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let place = match (&session.content, session.scene()) {
        (Content::Values(field, section), _) => section.place(field),
        (Content::Field(field, section), _) if !matches!(session.lineouts, Lineouts::Only(_)) => {
            section.place(field)
        }
        (
            Content::Field(..) | Content::Particles(_) | Content::Trend(_) | Content::Waiting,
            Some(scene),
        ) => scene.place.clone(),
        _ => String::new(),
    };
    let path = if session.path.is_empty() { "iteration" } else { &session.path };
    let left = Line::from_iter([
        text::escape(path).bold(),
        format!("  {}", text::escape(&place)).fg(theme.accent),
    ]);
    let component =
        session.slots.page.shown().and_then(|page| page.get(&session.path)?.1.component.as_ref());
    let kind = component.map(|component| {
        format!(
            "{} {}",
            component.dtype.name(),
            component.shape.as_deref().map(text::shape).unwrap_or_default()
        )
    });
    let zoomed = session.is_zoomed().then(|| "zoomed (0 resets)".into());
    split_line(left, zoomed.or(kind).unwrap_or_default().fg(theme.muted).into(), area, buffer);
}

fn plots(session: &mut Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let slots = &session.slots;
    let cursor = cursor(session);
    let mut main = area;
    if session.lineouts == Lineouts::Both
        && (session.content.is_plane() || slots.lineouts[0].shown().is_some())
    {
        let [upper, lower] =
            Layout::vertical([Constraint::Fill(3), Constraint::Fill(2)]).areas(area);
        let sides: [Rect; 2] =
            Layout::horizontal([Constraint::Fill(2), Constraint::Fill(1)]).spacing(1).areas(lower);
        for (side, (slot, area)) in slots.lineouts.iter().zip(sides).enumerate() {
            scene_or_state(
                slot.shown().map(|scene| &**scene),
                slot,
                theme,
                area,
                buffer,
                |scene, buffer| {
                    let look = Look { clip: None, ..*session.look() };
                    PlotView::new(&scene.plot, &look, theme)
                        .cursor(cursor.map(|cursor| [cursor[side], 0.0]))
                        .draw(area, buffer)
                },
            );
        }
        main = upper;
    }
    let cursor = cursor.map(|[across, up]| {
        if session.lineouts == Lineouts::Only(1) && session.content.is_plane() {
            [up, across]
        } else {
            [across, up]
        }
    });
    let draw = |scene: &Scene, buffer: &mut Buffer| {
        PlotView::new(&scene.plot, session.look(), theme).cursor(cursor).draw(main, buffer)
    };
    session.areas.canvas = match session.content {
        Content::Trend(_) => {
            scene_or_state(session.scene(), &slots.trend, theme, main, buffer, draw)
        }
        _ => scene_or_state(session.scene(), &slots.scene, theme, main, buffer, draw),
    };
}

/// Draws a scene and gives its canvas, or says why there is none.
pub fn scene_or_state<J: Job>(
    scene: Option<&Scene>,
    slot: &Slot<J>,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
    draw: impl FnOnce(&Scene, &mut Buffer) -> Rect,
) -> Rect {
    match scene {
        Some(scene) => return draw(scene, buffer),
        None => message(&state(slot), theme, area, buffer),
    }
    Rect::ZERO
}

/// Why a slot has nothing to show.
pub fn state<J: Job>(slot: &Slot<J>) -> Row {
    match (slot.outcome(), slot.progress().filter(|&share| share > 0.0)) {
        (Some(Err(error)), _) => Row::new(&error.to_string(), Tone::Error),
        (_, Some(share)) => Row::new(&format!("reading… {}", text::percent(share)), Tone::Muted),
        (_, None) => Row::new("reading…", Tone::Muted),
    }
}

fn cursor(session: &Session) -> Option<[f64; 2]> {
    match (&session.content, session.scene().map(|scene| &scene.plot)) {
        (Content::Field(_, section), _) => {
            session.shows_cursor().then(|| section.cursor_fractions())
        }
        (Content::Trend(_), Some(Plot::Chart(chart))) => {
            Some([chart.x.fraction(session.number()? as f64), 0.0])
        }
        _ => None,
    }
}
