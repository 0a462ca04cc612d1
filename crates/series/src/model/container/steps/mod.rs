//! Iterations in a file that is a sequence of steps with flat names: ADIOS2's BP.
//!
//! `survey` goes through the attributes once and finds the steps of each iteration. Those steps
//! are decoded only when `view` makes a tree of them, and `schema` hides how openPMD-api spelled
//! the attributes.

mod assignments;
mod encoding;
mod groups;
mod history;
mod schema;
mod survey;
mod view;

use std::sync::Arc;

use store::format::bp::Bp;
use store::{Attributes, Format, Kind, Node, Walk};

use self::encoding::Encoding;
use self::groups::{Group, Holders};
use self::schema::Schema;
use self::survey::Survey;
use self::view::View;
use super::detail::Detail;
use super::interface::{Container, Tree};
use crate::model::iteration::Entry;
use crate::model::paths;
use crate::{Error, Result};

pub(super) struct Steps {
    schema: Schema,
    encoding: Encoding,
    survey: Survey,
    attributes: Attributes,
    holders: Holders,
}

impl Steps {
    pub(super) fn open(bp: Bp) -> Result<Self> {
        let schema = Schema::of(Arc::new(bp))?;
        let encoding = Encoding::of(&schema)?;
        let (survey, attributes, holders) =
            (Survey::of(&schema, &encoding), Attributes::default(), Holders::default());
        let mut steps = Self { schema, encoding, survey, attributes, holders };
        let root = steps.root(Vec::new()).read(&Detail::FULL.walk(steps.root_path(), 0))?;
        steps.attributes = root.node.attributes;
        Ok(steps)
    }

    fn bp(&self) -> &Bp {
        &self.schema.bp
    }

    fn root_path(&self) -> &'static str {
        if matches!(self.encoding, Encoding::Plain) { "" } else { "/" }
    }

    fn view(&self, attributes: Vec<usize>, variables: Vec<usize>) -> View<'_> {
        View {
            schema: &self.schema,
            encoding: &self.encoding,
            attributes,
            variables,
            current: None,
        }
    }

    /// The root as of the last step, with the variables of some steps.
    fn root(&self, variables: Vec<usize>) -> View<'_> {
        self.view(self.survey.history.steps_behind_root(), variables)
    }

    fn read_group(
        &self,
        entry: &Entry,
        group: &Group,
        walk: &Walk,
        detail: Detail,
    ) -> Result<Tree> {
        let read = |variables| self.view(group.steps.clone(), variables).read(walk);
        if self.bp().metadata().steps() == 1 || detail.own_steps_only {
            return read(group.steps.clone());
        }
        // An outline is only names. The attributes have them, and are a fraction of the metadata.
        if walk.depth < usize::MAX {
            let tree = read(Vec::new())?;
            if !tree.node.members().is_empty() {
                return Ok(tree);
            }
        }
        let holding = |first| self.holders.of(self.bp(), &self.encoding, entry.number, first);
        let mut variables = holding(group.steps[0]);
        if variables.is_empty() && entry.copies == 1 {
            variables = holding(0);
        }
        variables.extend(&group.steps);
        variables.sort_unstable();
        variables.dedup();
        read(variables)
    }
}

impl Container for Steps {
    fn format(&self) -> Format {
        Format::Bp(self.bp().metadata().header().format)
    }

    fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    fn entries(&self) -> &[Entry] {
        &self.survey.entries
    }

    fn iteration(&self, position: usize, detail: Detail) -> Result<Tree> {
        let walk = |path: &str| detail.walk(path, paths::outline_depth(&self.attributes));
        let of_run = |run: &std::ops::Range<usize>| View {
            current: Some(run.clone()),
            ..self.view(self.survey.history.steps_behind(run.end - 1), run.clone().collect())
        };
        match &self.encoding {
            Encoding::Plain => of_run(&self.survey.runs[position]).read(&walk("")),
            Encoding::Variables { base } => of_run(&self.survey.runs[position]).read(&walk(base)),
            Encoding::Groups(_) => {
                let group = &self.survey.groups[position];
                self.read_group(&self.survey.entries[position], group, &walk(&group.path), detail)
            }
        }
    }

    fn outside(&self, detail: Detail) -> Result<Tree> {
        let is_plain = matches!(self.encoding, Encoding::Plain);
        // openPMD-api writes its one variable outside of the iterations, the rank table, in step 0.
        let view = self.root(if is_plain { Vec::new() } else { vec![0] });
        let mut tree = view.read(&Detail { outline: false, ..detail }.walk(self.root_path(), 0))?;
        if let Kind::Group(members) = &mut tree.node.kind {
            members.retain(|_| !is_plain);
            let lost = self.survey.damage.iter().map(|(step, error)| {
                Node::new(format!("step {step}"), Kind::Broken(error.within(self.bp().path())))
            });
            members.extend(lost);
        }
        Ok(tree)
    }

    fn refusal_elsewhere(&self) -> Option<&'static str> {
        self.schema.of_2021.then_some(
            "it uses the ADIOS2 schema of 2021, which only openPMD-api 0.14 and 0.15 can open",
        )
    }

    fn lost(&self) -> &[(usize, Error)] {
        &self.survey.damage
    }

    fn unfinished(&self) -> bool {
        self.bp().metadata().header().unfinished
    }
}
