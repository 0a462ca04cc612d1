//! Python that loads the values of a view in SI, as `values` or as `particles`.
//!
//! A stored array is read with openPMD-api. All else would take a copy of opmd's physics, which
//! could disagree with it, so that comes from `opmd dump`.

use std::fmt::Write;
use std::path::{Path, absolute};

use series::{Item, Role};
use store::{Format, Selection};

use super::{Arguments, Recipe, subscript};
use crate::text;
use crate::view::field::{Field, Section};
use crate::view::subject::Subject;

impl Recipe<'_> {
    pub fn python(&self) -> Option<String> {
        let mut arguments = Arguments { words: vec![whole_path(self.pattern)], flags: Vec::new() };
        let (name, remark) = match self.subject {
            Subject::Field(plot) => {
                let (field, section) = plot.resolve(self.iteration).ok()?;
                let is_refined = !field.finer(self.iteration).ok()?.is_empty();
                let remark =
                    if is_refined { "# These are the values of the coarsest level.\n" } else { "" };
                if let Some(lines) = self.with_openpmd_api(&field, &section) {
                    return Some(format!("{remark}{lines}"));
                }
                // Only a plot can put an expression on another level than its names say.
                if field.array.is_none()
                    && field.reading.level.is_some()
                    && field.path == field.expression
                {
                    return None;
                }
                // A bare path would give stored values, and `--si` is refused for code units.
                arguments.word(&format!("({})", field.expression));
                arguments.region(&field, &section);
                ("values", remark)
            }
            Subject::Histogram(histogram) => {
                let scope = series::Scope::new(self.iteration).species(&histogram.species).ok()?;
                let mut columns = scope.columns();
                for axis in &histogram.request.axes {
                    if !columns.contains(&axis.quantity) {
                        columns.push(axis.quantity.clone());
                    }
                }
                arguments.word(&histogram.species);
                columns.iter().for_each(|column| arguments.word(column));
                arguments.particles(histogram);
                (
                    "particles",
                    "# A structured array, as in particles[\"x\"] or pandas.DataFrame(particles).\n",
                )
            }
        };
        arguments.moment(self.iteration);
        arguments.set("--format", ["npy"]);
        let program = std::env::current_exe().map_or("opmd".into(), |path| whole_path(&path));
        let words = [program, "dump".into()].into_iter().chain(arguments.spelled(str::to_owned));
        Some(format!(
            "import io, subprocess\nimport numpy as np\n\ncommand = [{}]\n{remark}\
             {name} = np.load(io.BytesIO(subprocess.check_output(command)))\n",
            text::join(words.map(|word| literal(&word)), ", ")
        ))
    }

    /// openPMD-api refuses some dialects and waits for a writer that has not closed its file.
    fn with_openpmd_api(&self, field: &Field, section: &Section) -> Option<String> {
        let (iteration, item) = (self.iteration, &self.iteration.items[field.array?]);
        let component = item.component.as_ref()?;
        let is_as_stored = component.notes.is_empty()
            && component.constant.is_none()
            && component.shape.as_ref() == Some(&field.shape)
            && (field.dtype.is_float() || field.dtype.is_complex())
            && field.reading.theta.is_none()
            && field.levels.is_empty()
            && section.between.is_empty();
        let is_readable = iteration.format == Format::Hdf5
            && iteration.file.extension().is_some_and(|ending| ending == "h5")
            && !iteration.unfinished
            && !iteration.own_rules;
        if !is_as_stored || !is_readable {
            return None;
        }
        let spans = &section.selection.spans;
        let starts = text::join(spans.iter().map(|span| span.start), ", ");
        let extents: Vec<_> =
            spans.iter().map(|span| span.at(span.count - 1) + 1 - span.start).collect();
        let within: Selection =
            spans.iter().map(|&span| store::Span { start: 0, ..span }).collect();
        Some(format!(
            "import numpy as np\nimport openpmd_api as io\n\n\
             series = io.Series({}, io.Access.read_only, '{{\"defer_iteration_parsing\": true}}')\n\
             iteration = series.iterations[{}].open()\n\
             component = {}\n\
             stored = np.full([{}], np.nan, component.dtype)  # Gaps without a fill value stay NaN.\n\
             component.load_chunk(stored, [{starts}], stored.shape)\n\
             series.flush()\n\
             values = stored[{}] * np.float64({:?})\n",
            literal(&whole_path(&iteration.file)),
            iteration.entry.as_ref()?.number,
            self.address(item)?,
            text::join(&extents, ", "),
            subscript(&within, &extents, ", "),
            component.scale.factor(),
        ))
    }

    /// An item as a Python expression.
    fn address(&self, item: &Item) -> Option<String> {
        let own = match item.role {
            Role::Meshes => return Some("iteration.meshes".into()),
            Role::Mesh | Role::Component => literal(item.name()),
            _ => return None,
        };
        Some(format!("{}[{own}]", self.address(&self.iteration.items[item.parent?])?))
    }
}

/// A notebook seldom runs in the folder that opmd does.
fn whole_path(path: &Path) -> String {
    absolute(path).as_deref().unwrap_or(path).to_string_lossy().into()
}

/// A string that is harmless even if it is pasted into a shell.
fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for char in text.chars() {
        let _ = match char {
            ' '..='~' if !"\"\\$`!".contains(char) => literal.write_char(char),
            '\0'..='\u{ff}' => write!(literal, "\\x{:02x}", u32::from(char)),
            _ => write!(literal, "\\U{:08x}", u32::from(char)),
        };
    }
    literal + "\""
}
