//! What suits the selection over time: its physics first, and bookkeeping last.

use series::{BeamRequest, Error, Filter, Item, LASER_COLUMNS, Role};

use super::measure::{Source, attributes};
use crate::browser::context::{Context, Selected};
use crate::browser::cursor::Lineouts;
use crate::browser::dialog::{Action, Choice, Dialog, bind_in_full, describe};
use crate::browser::panes::command_line::CommandLine;
use crate::text;
use crate::view::{Field, FieldPlot, Recipe, Subject};

const WATERFALL: &str = "waterfall";

/// Some columns of a source, under the name that the user chooses them by.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub name: String,
    pub source: Source,
    /// None for a waterfall.
    pub columns: Vec<String>,
}

impl Measure {
    /// Those that suit the selection, the usual one first.
    pub fn offered(context: &Context, filter: &Filter) -> Vec<Self> {
        let Some(reader) = context.reader() else { return Vec::new() };
        let (iteration, item) = (&reader.iteration, context.item());
        let mut measures = match (&context.selected, item) {
            (Selected::Particles, Some(species)) => Self::of_beam(species, filter, context),
            (Selected::Particles, None) => Self::of_values(context.expression(), filter, context),
            (Selected::Number, _) => vec![Self::number(&context.expression(), filter)],
            (Selected::Field(field), _) if field.dtype.is_numeric() => {
                Self::of_field(field, filter, context)
            }
            _ => Vec::new(),
        };
        if let Some(item) = item {
            let source = Source::Attributes(item.path.clone());
            for column in attributes(iteration, item) {
                let is_new = measures.iter().all(|own| own.name != column.name);
                measures.extend(is_new.then(|| Self::column(&column.name, &source)));
            }
        }
        measures
    }

    pub fn number(expression: &str, filter: &Filter) -> Self {
        Self::column(expression, &Source::Number(expression.into(), filter.clone()))
    }

    fn column(name: &str, source: &Source) -> Self {
        Self { name: name.into(), source: source.clone(), columns: vec![name.into()] }
    }

    fn of_beam(species: &Item, filter: &Filter, context: &Context) -> Vec<Self> {
        let Some(reader) = context.reader() else { return Vec::new() };
        let request =
            BeamRequest { species: species.path.clone(), filter: filter.clone(), slices: None };
        let has_energy =
            reader.scope().species(&species.path).and_then(|scope| scope.bind("energy")).is_ok();
        let usual = match reader.iteration.time {
            // Along a beam line the energy seldom changes.
            Some(time) if time.symbol == "s" => "sigma_x",
            _ if has_energy => "energy",
            _ => "particles",
        };
        let (mut names, source) = (series::beam_columns(&reader.iteration), Source::Beam(request));
        names.sort_by_key(|name| name != usual);
        names.iter().map(|name| Self::column(name, &source)).collect()
    }

    fn of_values(expression: String, filter: &Filter, context: &Context) -> Vec<Self> {
        let reading = context.field().map(|field| field.reading).unwrap_or_default();
        let (mean, source) =
            (format!("mean({expression})"), Source::Extremes(expression, reading, filter.clone()));
        let columns = vec!["min".into(), "max".into()];
        let extremes = Self { name: "extremes".into(), source: source.clone(), columns };
        vec![extremes, Self::number(&mean, filter), Self::column("NaN count", &source)]
    }

    fn of_field(field: &Field, filter: &Filter, context: &Context) -> Vec<Self> {
        let (Some(reader), item) = (context.reader(), context.item()) else { return Vec::new() };
        let is_vector = item.is_some_and(|item| item.component.is_none());
        // The field's path is that of the refinement level on screen.
        let own = item.map_or_else(
            || context.expression(),
            |_| series::quoted(text::short_path(&field.path)),
        );
        let expression = if is_vector { format!("abs({own})") } else { own };
        let mut measures = Self::of_values(expression.clone(), filter, context);
        if context.species().is_some() {
            return measures;
        }
        let real = if field.dtype.is_complex() { format!("abs({expression})") } else { expression };
        measures.insert(1, Self::number(&format!("integral({real})"), filter));
        let is_line_shown = context.cursor.lineouts != Lineouts::None;
        let at = if is_line_shown { 0 } else { 2 };
        measures.splice(at..at, Self::waterfall(field, context));

        let mesh = item
            .and_then(|item| reader.iteration.ancestry(item).find(|own| own.role == Role::Mesh));
        let lasers = series::laser_meshes(&reader.iteration);
        if let Some(mesh) = mesh.filter(|mesh| lasers.iter().any(|own| own.id == mesh.id)) {
            // An envelope is a laser and nothing else, whereas E holds the wake too.
            let is_envelope = mesh.component.as_ref().is_some_and(|own| own.envelope.is_some());
            let at = if is_envelope { usize::from(is_line_shown) } else { 3 };
            let source = Source::Laser(mesh.path.clone());
            measures.splice(at..at, LASER_COLUMNS.iter().map(|name| Self::column(name, &source)));
        }
        measures
    }

    /// Of the line that is shown, or else of the one through the cursor across the plane.
    fn waterfall(field: &Field, context: &Context) -> Option<Self> {
        let (cut, side) =
            (context.cursor.cut(field), usize::from(context.cursor.lineouts == Lineouts::Only(1)));
        let shown = cut.section(field).shown;
        let line = cut.along(*shown.get(side).or(shown.first())?).without_cursor(field);
        let plot = FieldPlot { transform: context.cursor.transform, ..FieldPlot::new(field, line) };
        Some(Self {
            name: WATERFALL.into(),
            source: Source::Line(Subject::Field(plot).into()),
            columns: Vec::new(),
        })
    }

    /// Where it comes from, beside its name in the list.
    pub fn origin(&self) -> &'static str {
        match self.source {
            Source::Beam(_) => "of the beam",
            Source::Laser(_) => "of the laser",
            Source::Line(_) => "of the lineout",
            Source::Attributes(_) => "attribute",
            Source::Extremes(..) | Source::Number(..) => "",
        }
    }

    /// The command for measures that one command gives together.
    pub fn command(measures: &[&Self], comoving: bool, context: &Context) -> Option<String> {
        let line = |name| CommandLine::new(name, context).both_runs();
        let columns = Vec::from_iter(measures.iter().flat_map(|own| own.columns.clone())).join(",");
        Some(String::from(match &measures.first()?.source {
            Source::Beam(request) => {
                line("beam").word(&request.species).filter().flag("columns", columns)
            }
            Source::Laser(mesh) => line("laser").word(mesh).flag("columns", columns),
            Source::Number(..) => {
                measures.iter().fold(line("trend"), |line, own| line.expression(&own.name)).filter()
            }
            Source::Extremes(text, reading, _) => {
                let line = CommandLine::new("stats", context).expression(text);
                reading.theta.into_iter().fold(line, |line, theta| line.flag("theta", theta))
            }
            Source::Line(subject) => {
                let (pattern, iteration) =
                    (context.run.series().pattern(), &context.reader()?.iteration);
                let arguments = Recipe { pattern, iteration, subject }.arguments().ok()?;
                CommandLine::new("trend", context)
                    .quoted(arguments)
                    .quoted(comoving.then(|| "--comoving".into()))
            }
            Source::Attributes(path) => {
                CommandLine::new("ls", context).word(path).word("-a").word("--each")
            }
        }))
    }
}

/// Offers the measures of the selection, and takes any expression that reduces to a number.
pub fn dialog(adds: bool, context: &Context) -> Option<Dialog> {
    let action = move |name: &str| Action::Curve { name: name.into(), adds };
    let offered = Measure::offered(context, &context.filter(&context.run)?);
    let offers = offered.iter().map(|own| Choice::new(&own.name, own.origin(), action(&own.name)));
    let title = if adds {
        "Add a curve, or take one away"
    } else {
        "Plot over time: pick, or type as in max(abs(E))"
    };
    Some(context.vocabulary()?.dialog(title, offers.collect(), move |scope, text| {
        match bind_in_full(scope, text)? {
            (text, quantity) if quantity.is_number() => {
                Ok(Choice::new(&text, &describe(&quantity), action(&text)))
            }
            _ => Err(Error::Request(format!(
                "a curve needs one number for each iteration, as mean({text}) gives"
            ))),
        }
    }))
}
