//! Drawing the state. It changes nothing.

mod bars;
mod help;
mod overlay;
mod sidebar;

use ratatui::buffer::Buffer;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use widgets::Look;

use super::app::App;
use super::paint;
use super::session::Session;
use crate::text;

pub fn draw(app: &App, buffer: &mut Buffer) {
    let (area, theme) = (buffer.area, &app.theme);
    buffer.set_style(area, Style::new().fg(theme.text).bg(theme.background));
    match (&app.session, app.opening()) {
        (Some(session), opening) => {
            bars::header(session, buffer);
            bars::timeline(session, buffer);
            sidebar::draw(session, buffer);
            pane(session, buffer);
            bars::footer(session, opening, buffer);
        }
        (None, Some(opening)) => paint::message(&opening, theme, area, buffer),
        (None, None) => {}
    }
    if let Some(overlay) = &app.overlay {
        overlay::draw(overlay, theme, buffer);
    }
    disarm(buffer);
    // Pixels are escape sequences in cells, so they come last.
    app.pixels.iter().for_each(|pixels| pixels.draw(buffer));
}

/// Takes out what could steer the terminal, whichever widget has let it through from a file.
fn disarm(buffer: &mut Buffer) {
    for cell in buffer.content.iter_mut().filter(|cell| cell.symbol().contains(widgets::steers)) {
        cell.set_char(char::REPLACEMENT_CHARACTER);
    }
}

fn pane(session: &Session, buffer: &mut Buffer) {
    let (context, pane, theme) = (&session.context, &session.panes.shown, &session.context.theme);
    let flags = unusual(&pane.look()).fg(theme.accent).into_right_aligned_line();
    paint::frame(theme, context.is_focused())
        .title_bottom(flags)
        .render(session.areas.pane, buffer);
    for (mut place, view, [key, name]) in session.areas.tabs() {
        // Tabs without padding need a gap between them.
        place.width +=
            u16::from(!name.ends_with(' ') && place.right() + 1 < session.areas.pane.right());
        let tab = match view == session.context.cursor.view {
            true => vec![Span::styled(key + &name, theme.selected().bold()), " ".into()],
            false => vec![key.fg(theme.accent), name.fg(theme.muted), " ".into()],
        };
        Line::from(tab).render(place, buffer);
    }
    pane.draw(context, buffer);
}

/// What has been chosen of the colours.
fn unusual(look: &Look) -> String {
    let flags = [
        look.scale.map(|scale| scale.name().into()),
        look.colormap.map(|map| map.name().into()),
        look.clip.map(|clip| format!("clip {}", text::percent(clip))),
        look.lock.map(|_| "range locked".into()),
    ];
    flags.into_iter().flatten().map(|flag: String| format!(" {flag} ")).collect()
}
