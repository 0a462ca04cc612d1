//! View 1 of a species: a phase space or a spectrum, with its zoom and a box to select by.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use series::{Error, Scope};
use widgets::{Look, PlotView};

use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::look::restyle;
use super::plots::{Overlay, SubjectPlot};
use super::viewport::Viewport;
use crate::browser::context::Context;
use crate::browser::cursor::Focus;
use crate::browser::dialog::{Action, Choice, Dialog, describe};
use crate::browser::keys::Command;
use crate::browser::layout::split_off_lines;
use crate::browser::loader::Activity;
use crate::browser::paint;
use crate::browser::report::{Row, Tone};
use crate::figure::Figure;
use crate::view::{HistogramPlot, Hold, Subject, usual_quantities};

/// What a spectrum is of: the first of these that the species has.
const ENERGIES: [&str; 4] = ["energy", "gamma", "uz", "momentum/z"];
/// The most bins along an axis.
const MOST_BINS: usize = 400;

#[derive(Default)]
pub struct ParticlesPane {
    /// That of a spectrum, and that of a phase space.
    looks: [Look; 2],
    plot: SubjectPlot,
    /// The quantities that were asked for. They hold for every species that has them.
    chosen: Vec<String>,
    /// The quantities on screen; none if the species has no particles.
    shown: Vec<String>,
    viewport: Viewport,
}

impl ParticlesPane {
    pub fn new(look: Look) -> Self {
        Self { looks: [look; 2], ..Self::default() }
    }

    /// Those of the plot and of the facts.
    fn areas(context: &Context) -> [Rect; 2] {
        split_off_lines(context.body(), if context.area.width < 100 { 4 } else { 2 })
    }

    fn canvas(&self, context: &Context) -> Rect {
        self.plot.canvas(&self.look(), Self::areas(context)[0], context)
    }

    fn histogram(&self, bins: [usize; 2], context: &Context) -> Option<Subject> {
        let species = &context.species().filter(|_| !self.shown.is_empty())?.path;
        let (mut plot, filter) =
            (HistogramPlot::new(species, &self.shown, bins), context.filter(&context.run)?);
        plot.zoom(self.viewport.zoom.iter().copied());
        match context.hold(&context.run) {
            Some(hold) => {
                plot.held =
                    Some(Hold { filter, cuts: hold.cuts.clone(), iteration: Some(hold.number) })
            }
            None => plot.request.filter = filter,
        }
        Some(Subject::Histogram(plot))
    }

    /// Those that were chosen if the species has them, or else its usual ones.
    fn quantities(&self, context: &Context) -> Option<Vec<String>> {
        let scope = species_scope(context).filter(|scope| scope.particle_count() > 0)?;
        Some(if context.item().is_none() {
            vec![context.expression()]
        } else if !self.chosen.is_empty() && self.chosen.iter().all(|own| scope.bind(own).is_ok()) {
            self.chosen.clone()
        } else {
            usual_quantities(scope.iteration(), context.species()?)
        })
    }

    fn choose_quantity(side: usize, context: &Context) -> Option<Dialog> {
        let offer =
            |name: String| Choice::new(&name, "", Action::Quantity(side, Some(name.clone())));
        let none =
            (side == 1).then(|| Choice::new("none", "a spectrum", Action::Quantity(side, None)));
        let offers = none.into_iter().chain(species_scope(context)?.names().into_iter().map(offer));
        let title = ["Across: pick, or type as in z - c*t", "Up: pick, or type as in ux/uz"][side];
        Some(context.vocabulary()?.dialog(title, offers.collect(), move |scope, text| {
            let (text, quantity) = (text.trim(), scope.bind(text)?);
            match quantity.species() {
                Some(_) => Ok(Choice::new(
                    text,
                    &describe(&quantity),
                    Action::Quantity(side, Some(text.into())),
                )),
                None => Err(Error::Request(format!("{text} has no value for each particle"))),
            }
        }))
    }

    fn outline(&self, context: &Context) -> Option<[[f64; 2]; 2]> {
        self.viewport.outline(&self.plot.scene()?.plot, self.canvas(context))
    }

    /// The keys of the zoom, the cursor and the box.
    fn navigate(&mut self, command: Command, context: &mut Context) -> Reply {
        let (scene, outline, canvas) =
            (self.plot.scene().cloned(), self.outline(context), self.canvas(context));
        let viewport = &mut self.viewport;
        match (command, scene.as_ref().map(|scene| &scene.plot), outline) {
            (Command::Reset, ..) => *viewport = Viewport::default(),
            (Command::Box, _, None) => {
                (viewport.corner, context.cursor.focus) = (Some(viewport.cursor), Focus::View)
            }
            (Command::Back, _, Some(_)) => viewport.corner = None,
            (Command::Move(direction, stride), Some(plot), _) => {
                viewport.move_cursor(direction, stride, plot, canvas)
            }
            (Command::Zoom { closer }, Some(plot), _) => viewport.zoom(closer, plot),
            (Command::ZoomToBox, Some(plot), Some(outline)) => viewport.zoom_to(outline, plot),
            (Command::Box | Command::Open | Command::Hold, Some(plot), Some(outline)) => {
                self.select(self.viewport.ranges(outline, plot), context);
            }
            _ => return Reply::Unused,
        }
        Reply::Done
    }

    /// Adds a box to the filter.
    fn select(&mut self, ranges: Vec<[f64; 2]>, context: &mut Context) {
        let scope = species_scope(context);
        let cut = |(quantity, ends): (&String, [f64; 2])| {
            let unit = scope.as_ref()?.bind(quantity).ok()?.unit();
            let ([low, high], is_name) =
                (spell(ends, unit.as_deref()), series::quoted(quantity) == *quantity);
            let quantity = if is_name { quantity.clone() } else { format!("({quantity})") };
            format!("{low}<{quantity}<{high}").parse().ok()
        };
        // The cuts of particles that are held were judged in another iteration.
        let before =
            context.cuts().iter().filter(|_| context.hold(&context.run).is_none()).cloned();
        let cuts = before.chain(self.shown.iter().zip(ranges).filter_map(cut)).collect();
        context.set_cuts(cuts);
        self.viewport.corner = None;
    }

    fn choose(&mut self, quantities: Vec<String>) {
        self.chosen = quantities;
        self.reselect();
        self.unlock();
    }

    /// Shows the energy spectrum, or goes back from it to the phase space.
    fn toggle_spectrum(&mut self, context: &mut Context) {
        if matches!(&self.shown[..], [only] if ENERGIES.contains(&only.as_str())) {
            return self.choose(Vec::new());
        }
        let Some(scope) = species_scope(context) else { return };
        let energy = ENERGIES.into_iter().find(|name| scope.bind(name).is_ok());
        self.choose(energy.map(String::from).into_iter().collect());
        if energy != Some(ENERGIES[0]) {
            let why = "an energy needs momenta and a mass in SI, which this species lacks";
            context.say(why, Tone::Warning);
        }
    }
}

fn species_scope(context: &Context) -> Option<Scope<'_>> {
    Scope::new(&context.reader()?.iteration).species(&context.species()?.path).ok()
}

/// Two ends with the digits that it takes to give their distance to a thousandth.
fn spell([low, high]: [f64; 2], unit: Option<&str>) -> [String; 2] {
    let digits = (low.abs().max(high.abs()) / (high - low)).log10().clamp(0.0, 13.0) as usize + 4;
    [low, high].map(|end| match unit {
        Some(unit @ ("m" | "s" | "eV")) => {
            widgets::si(end, unit, digits).replace(' ', "").replace('µ', "u")
        }
        _ => widgets::number(end, digits),
    })
}

impl Behavior for ParticlesPane {
    fn update(&mut self, context: &mut Context) {
        if context.page().is_some() {
            self.shown = self.quantities(context).unwrap_or_default();
        }
        let [mut area, _] = Self::areas(context);
        if context.second.as_ref().is_some_and(|second| !second.is_subtracted) {
            [area, _] = SubjectPlot::halves(area);
        }
        // The legend of held particles takes a line.
        area.height = area.height.saturating_sub(context.hold(&context.run).is_some().into());
        let bins =
            PlotView::resolution(area, self.shown.len() > 1).map(|bins| bins.clamp(1, MOST_BINS));
        self.plot.update(self.histogram(bins, context), context.second.as_ref(), context);
    }

    fn hide(&mut self) {
        (self.plot, self.viewport.corner) = Default::default();
    }

    fn activity(&self) -> Activity {
        self.plot.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        if self.shown.is_empty() {
            return Row::new("there are no particles", Tone::Muted).draw(context, buffer);
        }
        let [plot, facts] = Self::areas(context);
        let (cursor, outline) =
            (context.is_focused().then_some(self.viewport.cursor), self.outline(context));
        self.plot.draw(&self.look(), Overlay { cursor, outline }, plot, context, buffer);
        // A note on a quantity that is shown changes how it is read, as for the sign of `pt`.
        let about = |name| self.plot.notes(|note| note.starts_with(&format!("{name} ")), context);
        let mut spans = self.plot.facts(context);
        let at = spans.len().min(1 + self.shown.len());
        spans.splice(at..at, self.shown.iter().rev().flat_map(about));
        paint::flowed(spans, facts, buffer);
        let zoomed = (!self.viewport.zoom.is_empty()).then_some("zoomed (0 resets)");
        heading(&self.plot.place(context), zoomed, context, buffer);
    }

    fn reselect(&mut self) {
        self.viewport = Viewport::default();
    }

    fn unlock(&mut self) {
        self.looks.iter_mut().for_each(|look| look.lock = None);
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        match command {
            Command::Spectrum => self.toggle_spectrum(context),
            Command::Quantity(side) => return Self::choose_quantity(side, context).into(),
            _ => {
                let look = &mut self.looks[usize::from(self.shown.len() > 1)];
                return restyle(look, command, self.plot.plots())
                    .or_else(|| self.navigate(command, context));
            }
        }
        Reply::Done
    }

    fn perform(&mut self, action: Action, _: &mut Context) {
        if let Action::Quantity(side, name) = action {
            let mut both = [0, 1].map(|side| self.shown.get(side).cloned());
            both[side] = name;
            self.choose(both.into_iter().flatten().collect());
        }
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        let Some(place) =
            self.plot.fractions(place, &self.look(), Self::areas(context)[0], context)
        else {
            return Reply::Unused;
        };
        let before = std::mem::replace(&mut self.viewport.cursor, place);
        match gesture {
            Gesture::Press => self.viewport.corner = None,
            Gesture::Drag => self.viewport.corner = self.viewport.corner.or(Some(before)),
            Gesture::Wheel { up } => return self.navigate(Command::Zoom { closer: up }, context),
        }
        Reply::Done
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        if self.viewport.corner.is_some() {
            return vec![
                ("←↓↑→", "stretch"),
                ("Enter", "select"),
                ("B", "hold"),
                ("z", "zoom"),
                ("Esc", "drop"),
            ];
        }
        let hold = match context.hold(&context.run) {
            Some(_) => Some(("B", "let go")),
            None => (!context.cuts().is_empty()).then_some(("B", "hold")),
        };
        let other = if self.shown.len() == 1 { "phase space" } else { "spectrum" };
        let usual = [
            ("e", other),
            ("X Y", "axes"),
            ("f", "filter"),
            ("b", "box"),
            ("+ -", "zoom"),
            ("s", "scale"),
        ];
        hold.into_iter().chain(usual).collect()
    }

    fn look(&self) -> Look {
        self.looks[usize::from(self.shown.len() > 1)]
    }

    fn subject(&self, context: &Context) -> Option<Subject> {
        self.histogram([HistogramPlot::BINS; 2], context)
    }

    fn figure(&self, context: &Context) -> Option<Figure> {
        self.plot.figure(context)
    }
}
