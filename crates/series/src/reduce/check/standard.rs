//! Where a file departs from the openPMD standard, and what openPMD-api makes of that.

use store::{Format, Value};

use super::{Findings, Loss};
use crate::rules::{self, Rule, Strictness};
use crate::{Item, Iteration, Role, Series};

const REFUSED: &str = "; openPMD-api refuses the series for it";
const SKIPPED: &str = "; openPMD-api skips it for that";
const BASE_PATH: &str = "/data/%T/";

struct Checker<'a> {
    iteration: &'a Iteration,
    strictness: Strictness,
    findings: &'a mut Findings,
}

/// Checks the root's attributes. `outside` is what lies outside of the series' iterations.
pub(super) fn series(series: &Series, outside: &Iteration, findings: &mut Findings) {
    let (mut checker, Some(root)) = (Checker::new(outside, findings), outside.items.first()) else {
        return;
    };
    if !series.is_openpmd() {
        checker.findings.warn(root, format!("this is plain {}, not openPMD", series.format()));
    } else if !crate::model::is_openpmd(&root.attributes) {
        checker
            .findings
            .warn(root, format!("the series lies in a group below the file's root{REFUSED}"));
    } else if series.entries().is_empty() {
        checker.findings.warn(root, "there are no iterations at basePath");
    }
    checker.apply(root, rules::ROOT, REFUSED);
    checker.root(root);
    if series.entries().iter().any(|entry| entry.label.is_some()) {
        checker
            .findings
            .warn(root, format!("iterations have names where %T stands for an integer{REFUSED}"));
    }
    if let [first, others @ ..] = &series.shadowed()[..] {
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(", as are {} more", others.len())
        };
        checker.findings.warn(root, format!("{} has the number of another file but other padding, as after a restart, and is left out{more}", first.display()));
    }
    if let Some(advice) = series.refusal_elsewhere() {
        checker.findings.warn(root, advice);
    }
    checker.unreadable_attributes();
}

pub(super) fn iteration(iteration: &Iteration, findings: &mut Findings) {
    let mut checker = Checker::new(iteration, findings);
    checker.unreadable_attributes();
    // BeamPhysics has rules of its own, and openPMD-api never gets as far as its iterations.
    if !crate::model::is_openpmd(&iteration.series)
        || iteration.own_rules && !checker.strictness.version_1
    {
        return;
    }
    let pic = rules::declares_pic(&iteration.series);
    for item in &iteration.items {
        checker.item(item);
        if pic {
            checker.pic(item);
        }
    }
}

impl<'a> Checker<'a> {
    fn new(iteration: &'a Iteration, findings: &'a mut Findings) -> Self {
        let version_1 =
            iteration.series.text("openPMD").is_none_or(|version| !version.starts_with('2'));
        Self { iteration, strictness: Strictness { version_1, format: iteration.format }, findings }
    }

    /// `consequence` is what openPMD-api does about a missing attribute.
    fn apply(&mut self, item: &Item, rules: &[Rule], consequence: &str) {
        let missing = self.strictness.missing(&item.attributes, rules);
        if !missing.is_empty() {
            // The library has no use for the parameters of a geometry.
            let consequence = if missing == ["geometryParameters"] { "" } else { consequence };
            self.findings
                .warn(item, format!("it lacks the required {}{consequence}", missing.join(", ")));
        }
        for rule in rules {
            if let Some(wrong) = self.strictness.mistyped(&item.attributes, rule) {
                let refused =
                    rule.0 == "openPMDextension" && item.attributes.text(rule.0).is_some();
                self.findings.warn(item, wrong + if refused { REFUSED } else { "" });
            }
        }
    }

    fn unreadable_attributes(&mut self) {
        for item in &self.iteration.items {
            for (name, value) in item.attributes.iter() {
                if let Value::Unreadable(why) = value {
                    self.findings
                        .error(item, format!("the attribute {name} cannot be read: {why}"));
                }
            }
            if let Role::Link(target) = &item.role {
                self.findings.warn(item, format!("it is a link to {target}"));
            }
        }
    }

    fn root(&mut self, root: &Item) {
        let text = |name: &str| root.attributes.text(name);
        let grouped = text("iterationEncoding") == Some("groupBased");
        type Fits<'f> = &'f dyn Fn(&str) -> bool;
        let forms: [(&str, Fits<'_>, &str); 7] = [
            (
                "openPMD",
                &|version| version.split('.').map(|part| part.parse::<u32>().is_ok()).eq([true; 3]),
                "a version such as 1.1.0",
            ),
            ("basePath", &|path| path == BASE_PATH, BASE_PATH),
            (
                "iterationEncoding",
                &|encoding| ["fileBased", "groupBased", "variableBased"].contains(&encoding),
                "fileBased, groupBased or variableBased; openPMD-api refuses the series for it",
            ),
            (
                "iterationFormat",
                &|format| !grouped || text("basePath").is_none_or(|base| base == format),
                "the same as basePath, as the series is groupBased",
            ),
            ("meshesPath", &|path| path.ends_with('/'), "a path that ends with /"),
            ("particlesPath", &|path| path.ends_with('/'), "a path that ends with /"),
            ("date", &rules::is_date, "of the form 2024-12-31 23:59:59 +0100"),
        ];
        for (name, fits, form) in forms {
            if let Some(value) = text(name).filter(|value| !fits(value)) {
                self.findings.warn(root, format!("{name} is \"{value}\", but should be {form}"));
            }
        }
    }

    fn item(&mut self, item: &Item) {
        let iteration = self.iteration;
        let in_patches = iteration.ancestry(item).any(|above| above.role == Role::Patches);
        match item.role {
            Role::Root => {
                self.apply(item, rules::ITERATION, SKIPPED);
                self.declared_groups(item);
            }
            Role::Mesh => self.apply(item, rules::MESH, SKIPPED),
            Role::Record if in_patches && item.name().starts_with("numParticles") => return,
            Role::Record if in_patches => self.apply(item, rules::PATCH_RECORD, SKIPPED),
            Role::Record => self.apply(item, rules::RECORD, SKIPPED),
            Role::Species => self.species(item),
            Role::Patches => self
                .require_members(item, &["numParticles", "numParticlesOffset", "offset", "extent"]),
            _ => {}
        }
        let is_word =
            |name: &str| name.chars().all(|char| char.is_ascii_alphanumeric() || char == '_');
        if matches!(item.role, Role::Mesh | Role::Record | Role::Component) && !is_word(item.name())
        {
            self.findings.warn(item, "its name has other characters than letters, digits and _");
        }
        let Some(component) = item.component.as_ref().filter(|_| item.role != Role::Other) else {
            if matches!(item.role, Role::Record | Role::Mesh | Role::Component)
                && iteration.below(item).is_empty()
                && !iteration.is_omitted_position(item)
            {
                self.findings.gap(
                    item,
                    Loss::Certain,
                    "it has neither data nor a constant value: it was declared but never written",
                );
            }
            return;
        };
        self.apply(item, rules::COMPONENT, SKIPPED);
        if component.constant.is_some() {
            self.apply(item, rules::CONSTANT, "");
        }
        if component.grid.is_some() {
            self.apply(item, rules::MESH_COMPONENT, SKIPPED);
        }
        let stale = component.grid.is_none()
            && component.constant.is_some()
            && item.attributes.floats("shape")[..] != [component.cells() as f64];
        for note in &component.notes {
            self.findings.warn(
                item,
                format!(
                    "{note}{}",
                    if stale && note.contains("shape") {
                        "; openPMD-api may skip the species for that"
                    } else {
                        ""
                    }
                ),
            );
        }
    }

    fn declared_groups(&mut self, root: &Item) {
        // ADIOS2 has no empty groups, so there a path may well lead nowhere.
        let has_groups =
            matches!(self.iteration.format, Format::Hdf5 | Format::Json | Format::Toml);
        for (name, role) in [("meshesPath", Role::Meshes), ("particlesPath", Role::Particles)] {
            match (self.iteration.series.text(name), self.iteration.with_role(role).next()) {
                (Some(path), None) if has_groups => self.findings.warn(
                    root,
                    format!("{name} is \"{path}\", but the iteration has no such group"),
                ),
                (None, Some(group)) if !self.iteration.below(group).is_empty() => {
                    self.findings.warn(
                        group,
                        format!("the series has no {name}, so openPMD-api does not see these"),
                    )
                }
                _ => {}
            }
        }
    }

    /// The names below an item, as paths from it.
    fn members(&self, item: &Item, below: &str) -> Vec<&'a str> {
        let prefix = format!("{}/{below}", item.path);
        self.iteration
            .below(item)
            .iter()
            .filter_map(|member| member.path.strip_prefix(&prefix))
            .collect()
    }

    fn require_members(&mut self, item: &Item, names: &[&str]) {
        let members = self.members(item, "");
        let missing: Vec<_> =
            names.iter().copied().filter(|name| !members.contains(name)).collect();
        if !missing.is_empty() {
            self.findings.warn(
                item,
                format!(
                    "it lacks the required {} {}",
                    if missing.len() == 1 { "record" } else { "records" },
                    missing.join(", ")
                ),
            );
        }
    }

    fn species(&mut self, species: &Item) {
        self.require_members(species, &["position", "positionOffset"]);
        let position = self.members(species, "position/");
        for record in ["positionOffset/", "particlePatches/offset/", "particlePatches/extent/"] {
            let own = self.members(species, record);
            if !own.is_empty() && !position.is_empty() && own != position {
                self.findings.warn(
                    species,
                    format!(
                        "position has the components {}, but {} has {}",
                        position.join(", "),
                        record.trim_end_matches('/'),
                        own.join(", ")
                    ),
                );
            }
        }
    }

    /// The rules of the extension for particle-in-cell codes.
    fn pic(&mut self, item: &Item) {
        let in_species =
            item.parent.is_some_and(|parent| self.iteration.items[parent].role == Role::Species);
        match item.role {
            Role::Meshes if !self.iteration.below(item).is_empty() => {
                self.apply(item, rules::PIC_MESHES, " of ED-PIC")
            }
            Role::Mesh => self.apply(item, rules::PIC_MESH, " of ED-PIC"),
            Role::Species => {
                self.apply(item, rules::PIC_SPECIES, " of ED-PIC");
                self.require_members(item, rules::PIC_RECORDS);
            }
            Role::Record if in_species => {
                self.apply(item, rules::PIC_RECORD, " of ED-PIC");
                if item.name() == "weighting" && !rules::is_plain_weighting(&item.attributes) {
                    self.findings.warn(item, "ED-PIC wants unitSI, weightingPower and macroWeighted to be 1 here, and unitDimension all 0");
                }
            }
            _ => {}
        }
    }
}
