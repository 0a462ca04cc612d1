//! Where the title, the legend, the panels and the facts go on a page.

use plotters::style::text_anchor::HPos;
use widgets::{Look, Plot, Rgb, State};

use super::panel::{LINES, Panel};
use super::sheet::{Area, Lettering, Shape, Sheet};

pub const USUAL_SIZE: [u32; 2] = [1280, 800];
/// The height of ordinary letters at the usual size. All other lengths follow from it.
const LETTERS: f64 = 26.0;
const FACT_LINES: usize = 2;
const LEGEND_LINES: usize = 3;
const SEPARATOR: &str = "   ·   ";

/// The height of ordinary letters on a page.
fn letters(sheet: &Sheet) -> i32 {
    let [across, up] = [0, 1].map(|side| f64::from(sheet.size[side]) / f64::from(USUAL_SIZE[side]));
    (LETTERS * (across * up).sqrt().min(1.3 * across.min(up))).round() as i32
}

/// Writes what goes above and beneath the plots, and returns the area that is left to them.
pub fn lettering(sheet: &mut Sheet, title: &str, caption: &str, facts: &[String]) -> Area {
    let (em, [width, height]) = (letters(sheet), sheet.size.map(|length| length as i32));
    let small = Lettering { ink: LINES, ..Lettering::new(em * 7 / 8, HPos::Left) };
    let (left, room) = (em, width - 2 * em);
    let mut top = em / 2;
    for (text, lettering) in [(title, Lettering::new(em * 7 / 5, HPos::Left)), (caption, small)] {
        if !text.is_empty() {
            let (text, fitted) = lettering.fit(text, room);
            sheet.text(&text, (left, top + lettering.size / 2), fitted);
            top += lettering.size + em / 6;
        }
    }
    let mut lines: Vec<String> = Vec::new();
    for fact in facts {
        let is_full = lines.len() == FACT_LINES;
        let more = format!("{SEPARATOR}{fact}");
        match lines.last_mut() {
            Some(line) if is_full || small.width(line) + small.width(&more) <= room => {
                *line += &more
            }
            _ => lines.push(fact.clone()),
        }
    }
    // The room is kept whether it is needed or not, so that the frames of a GIF match.
    let bottom = height - em / 4 - if facts.is_empty() { 0 } else { FACT_LINES as i32 * em };
    for (line, row) in lines.iter().zip(0..) {
        let (line, fitted) = small.fit(line, room);
        sheet.text(&line, (left, bottom + row * em + em / 2), fitted);
    }
    Area { left: 0, right: width, top, bottom }
}

/// Draws the plots in rows. If they all have the same legend, it is drawn once.
pub fn panels(sheet: &mut Sheet, mut body: Area, plots: &[Plot], look: &Look) {
    let Some(first) = plots.first() else { return };
    let shared = plots.iter().all(|plot| plot.legend() == first.legend());
    let page_em = letters(sheet);
    if shared {
        body.top += legend(sheet, body, page_em, first);
    }
    let [width, height] = body.size().map(|length| length as f64);
    let columns = (plots.len() as f64 * width / height.max(1.0) / 2.6).sqrt().round() as usize;
    let columns = columns.clamp(1, plots.len());
    let rows = plots.len().div_ceil(columns);
    let em = (f64::from(page_em) / (plots.len() as f64).powf(0.2)).round() as i32;
    for (number, plot) in plots.iter().enumerate() {
        let across = |column: usize| body.left + (width * column as f64 / columns as f64) as i32;
        let down = |row: usize| body.top + (height * row as f64 / rows as f64) as i32;
        let (column, row) = (number % columns, number / columns);
        let mut area = Area {
            left: across(column),
            right: across(column + 1),
            top: down(row),
            bottom: down(row + 1),
        };
        if !shared {
            area.top += legend(sheet, area, em, plot);
        }
        let mut panel = Panel { sheet, em };
        panel.draw(area, plot, look);
        panel.note(area, &lacking(plot));
    }
}

/// Draws a legend at the top of `area`, and returns its height. Of too many entries it shows an
/// even choice.
fn legend(sheet: &mut Sheet, area: Area, em: i32, plot: &Plot) -> i32 {
    let (all, lettering) = (plot.legend(), Lettering::new(em * 7 / 8, HPos::Left));
    let (left, right) = (area.left + em, area.right - em);
    let flow = |count: usize| {
        let (mut x, mut line) = (left, 0);
        let place = |number: usize| {
            let (name, ink) = all[number * (all.len() - 1) / (count - 1).max(1)];
            let (name, fitted) = lettering.fit(name, right - left - 2 * em);
            let width = fitted.width(&name) + 5 * em / 2;
            if x > left && x + width - em > right {
                (x, line) = (left, line + 1);
            }
            x += width;
            (name, fitted, ink, x - width, line)
        };
        (0..count).map(place).collect::<Vec<(String, Lettering, Rgb, i32, usize)>>()
    };
    let mut choices = (1..=all.len().min(40)).rev().map(flow);
    let entries = choices.find(|entries| entries.iter().all(|entry| entry.4 < LEGEND_LINES));
    let mut height = 0;
    for (name, lettering, ink, x, line) in entries.unwrap_or_default() {
        height = (line as i32 + 1) * em;
        let y = area.top + height - em / 2;
        sheet.add(Shape::Block([(x, y - em / 5), (x + em, y + em / 5)], ink));
        sheet.text(&name, (x + em * 4 / 3, y), lettering);
    }
    height
}

/// What the patterns in a plot stand for.
fn lacking(plot: &Plot) -> String {
    let has = |state| match plot {
        Plot::Heatmap(heatmap) => {
            heatmap.grid().samples().iter().any(|sample| sample.state == state)
        }
        Plot::Chart(chart) => {
            let mut points = chart.curves.iter().flat_map(|curve| &curve.points);
            state == State::NotFinite && points.any(|(_, sample)| sample.state == state)
        }
    };
    let notes = [
        (State::NotFinite, "magenta: NaN or Inf"),
        (State::Unwritten, "hatched: never written"),
        (State::Unread, "dotted: not read"),
    ];
    let notes: Vec<_> = notes.iter().filter(|note| has(note.0)).map(|note| note.1).collect();
    notes.join("; ")
}
