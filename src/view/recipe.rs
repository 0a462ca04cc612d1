//! The lines that bring back a view elsewhere: an opmd command, or openPMD-api in Python.

use std::path::Path;

use series::{Item, Iteration, Role};
use store::{Part, Selection, Span};
use widgets::Look;

use super::{Field, PARTS, Subject};
use crate::text::{self, quote};

const PLANE: &str = r#"def plane(mesh, component, theta, opposite):
    modes = load(component, np.s_[:, :, :])
    if mesh.axis_labels[0] == "z":
        modes = modes.swapaxes(1, 2)
    sign = -1 if "imag=-" in mesh.geometry_parameters else 1
    def half(angle):
        return modes[0] + sum(modes[2 * m - 1] * np.cos(m * angle) + sign * modes[2 * m] * np.sin(m * angle)
                              for m in range(1, (len(modes) + 1) // 2))
    return np.vstack([opposite * half(theta + np.pi)[::-1], half(theta)])

"#;

const PARTICLES: &str = r#"# Positions still lack positionOffset, and records with macroWeighted = 1 are per macroparticle.
particles = {name if record.scalar else f"{name}/{axis}": load(component)
             for name, record in SPECIES.items() for axis, component in record.items()}
"#;

/// A view, with the series that it is of.
pub struct Recipe<'a> {
    pub pattern: &'a Path,
    pub iteration: &'a Iteration,
    pub subject: &'a Subject,
}

impl Recipe<'_> {
    /// The command that draws it.
    pub fn command(&self, look: &Look) -> series::Result<String> {
        let mut words =
            vec![self.pattern.to_string_lossy().into_owned(), self.subject.path().into()];
        let command = match self.subject {
            Subject::Field { path, reading, cut } => {
                let field = Field::of(self.iteration, self.iteration.find(path)?, *reading)?;
                let selection = cut.section(&field).selection;
                words.extend(field.reading.theta.map(|theta| format!("--theta={theta}")));
                if selection != Selection::all(&field.shape) {
                    words.push(format!("--slice={}", subscript(&selection, &field.shape, ",")));
                }
                let part = PARTS
                    .iter()
                    .find(|(part, _)| *part == field.reading.part && *part != Part::default());
                words.extend(part.map(|(_, name)| format!("--part={name}")));
                "plot"
            }
            Subject::Histogram { request, filter, .. } => {
                words.extend(request.axes.iter().map(|axis| axis.quantity.clone()));
                words.extend(filter.iter().map(|cut| format!("--where={cut}")));
                "hist"
            }
        };
        words.extend(
            self.iteration.number.into_iter().flat_map(|number| ["-i".into(), number.to_string()]),
        );
        words.extend(look.scale.map(|scale| format!("--scale={}", scale.name())));
        words.extend(look.colormap.map(|map| format!("--colormap={}", map.name())));
        words.extend(look.clip.map(|clip| format!("--clip={}", clip * 100.0)));
        words.extend(
            look.lock
                .filter(|lock| lock.min < lock.max)
                .map(|lock| format!("--limits={:e}:{:e}", lock.min, lock.max)),
        );
        let word = |word: &String| match word.split_once('=').filter(|(flag, _)| {
            flag.starts_with("--") && flag[2..].bytes().all(|byte| byte.is_ascii_lowercase())
        }) {
            Some((flag, value)) => format!("{flag}={}", quote(value)),
            None => quote(word).into_owned(),
        };
        Ok(format!("opmd {command} {}", text::join(words.iter().map(word), " ")))
    }

    /// The lines that load its values in SI, if it belongs to a mesh or a species.
    pub fn python(&self) -> Option<String> {
        let item = self.iteration.find(self.subject.path()).ok()?;
        let mut lines = format!(
            "import numpy as np\nimport openpmd_api as io\n\nseries = io.Series({}, io.Access.read_only)\niteration = series.iterations[{}]\n\n\
             def load(component, region=slice(None)):\n    stored = component[region]\n    series.flush()\n    return stored * np.float64(component.unit_SI)\n\n",
            literal(&self.pattern.to_string_lossy()),
            self.iteration.entry.as_ref()?.number,
        );
        match self.subject {
            Subject::Field { reading, cut, .. } => {
                let field = Field::of(self.iteration, item, *reading).ok()?;
                let region = format!(
                    "np.s_[{}]",
                    subscript(&cut.section(&field).selection, &field.shape, ", ")
                );
                let load = |&position: &usize| {
                    let item = &self.iteration.items[position];
                    match field.reading.theta {
                        Some(theta) => Some(format!("{}[{region}]", self.plane(item, theta)?)),
                        None => Some(format!("load({}, {region})", self.address(item)?)),
                    }
                };
                let loads =
                    field.components.iter().map(load).collect::<Option<Vec<_>>>()?.join(", ");
                lines += field.reading.theta.map_or("", |_| PLANE);
                lines += &if field.is_magnitude {
                    format!("values = np.linalg.norm([{loads}], axis=0)\n")
                } else {
                    format!("values = {loads}\n")
                };
            }
            Subject::Histogram { .. } => {
                lines += &PARTICLES.replace("SPECIES", &self.address(item)?)
            }
        }
        Some(lines)
    }

    /// The expression that sums the modes of a component.
    fn plane(&self, item: &Item, theta: f64) -> Option<String> {
        let mesh = self.iteration.record_of(item)?;
        let address = self.address(mesh)?;
        let sum = |component: &str, opposite: i8| {
            format!("plane({address}, {address}{component}, {theta:?}, {opposite})")
        };
        let is_stored = item.stored.ends_with(item.name());
        Some(match item.name() {
            _ if item.role == Role::Mesh => sum("", 1),
            name if is_stored => sum(&format!("[{}]", literal(name)), 1),
            name => {
                let (sin, cos) = theta.sin_cos();
                let (r, t) = if name == "x" { (cos, -sin) } else { (sin, cos) };
                format!("({r:?} * {} + {t:?} * {})", sum("[\"r\"]", -1), sum("[\"t\"]", -1))
            }
        })
    }

    /// An item as a Python expression.
    fn address(&self, item: &Item) -> Option<String> {
        let own = match item.role {
            Role::Meshes => return Some("iteration.meshes".into()),
            Role::Particles => return Some("iteration.particles".into()),
            Role::Mesh | Role::Species | Role::Record | Role::Component => literal(item.name()),
            _ => return None,
        };
        Some(format!("{}[{own}]", self.address(&self.iteration.items[item.parent?])?))
    }
}

/// A selection as NumPy writes it.
fn subscript(selection: &Selection, shape: &[u64], separator: &str) -> String {
    let one = |(span, &extent): (&Span, &u64)| match (
        span.start,
        span.at(span.count.saturating_sub(1)) + 1,
        span.step,
    ) {
        (index, ..) if span.dropped => index.to_string(),
        (0, end, 1) if end == extent => ":".into(),
        (start, end, 1) => format!("{start}:{end}"),
        (start, end, step) => format!("{start}:{end}:{step}"),
    };
    text::join(selection.spans.iter().zip(shape).map(one), separator)
}

/// JSON's strings are Python's too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
