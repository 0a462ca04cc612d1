//! The commands that ask something first, and what is done with the answer.

use series::{Error, Pick, Result, Role, Species};

use super::{Content, Dialog, Purpose, Session};
use crate::browser::jobs::{Action, Choice, Choices, Measure, Picture, Save, Tone};
use crate::browser::keys::{Command, View};
use crate::browser::loader::Same;
use crate::figure::Format;
use crate::view::Subject;
use crate::view::recipe::Recipe;

/// What a spectrum is of: the first of these that the species has.
const ENERGIES: [&str; 4] = ["energy", "gamma", "uz", "momentum/z"];

impl Session {
    pub(super) fn offer(&mut self, command: Command) -> Option<Dialog> {
        match command {
            Command::Search => Some(Dialog::search(
                "Search paths and attributes",
                Choices::Page(Same(self.slots.page.shown()?.clone())),
            )),
            Command::GoTo => Some(Dialog::ask("Go to the iteration nearest to", Purpose::GoTo, "")),
            Command::Cut => self.select_species().map(|_| {
                Dialog::ask(
                    "Count only particles with, as in uz>50, -2um<x<2um",
                    Purpose::Filter,
                    &self.filter.join(", "),
                )
            }),
            Command::Quantity(side) => {
                let known = self.select_species()?;
                let none = (side == 1)
                    .then(|| Choice::new("none", "a spectrum", Action::Quantity(side, None)));
                let choices = known
                    .into_iter()
                    .map(|name| Choice::new(&name, "", Action::Quantity(side, Some(name.clone()))));
                Some(Dialog::choose(
                    ["The quantity that runs across", "The quantity that runs up"][side],
                    none.into_iter().chain(choices),
                ))
            }
            Command::Variant => {
                let (reader, item) = self.item()?;
                let choice =
                    |measure: Measure| Choice::new(&measure.name(), "", Action::Measure(measure));
                Some(Dialog::choose(
                    "Plot over time",
                    Measure::all_for(&reader.iteration, item).into_iter().map(choice),
                ))
            }
            Command::Copy => Some(Dialog::choose("Copy", self.copies())),
            Command::Save
                if self.scene().is_some() && !matches!(self.content, Content::Chunks(_)) =>
            {
                let name = self
                    .path
                    .trim_start_matches("meshes/")
                    .trim_start_matches("particles/")
                    .trim_start_matches('/');
                let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
                Some(Dialog::ask(
                    "Write a .png, a .svg, or a .gif of all iterations",
                    Purpose::Save,
                    &format!("{name}_{}.png", self.number().unwrap_or(0)),
                ))
            }
            Command::Save => {
                self.say("there is no plot to write", Tone::Warning);
                None
            }
            _ => None,
        }
    }

    /// Takes typed text. After an error the dialog stays open.
    pub fn answer(&mut self, purpose: Purpose, text: &str) -> Result<()> {
        match purpose {
            Purpose::GoTo => {
                let entries = self.series.entries();
                let position = match text.parse::<u64>() {
                    Ok(number) => (0..entries.len())
                        .min_by_key(|&position| entries[position].number.abs_diff(number)),
                    Err(_) => text.parse::<Pick>()?.resolve(entries)?.first().copied(),
                };
                self.steer_to(position.unwrap_or(0));
            }
            Purpose::Filter => {
                let cuts = text.split(',').map(str::trim).filter(|cut| !cut.is_empty());
                self.filter = cuts
                    .map(|cut| cut.parse::<series::Cut>().map(|_| cut.into()))
                    .collect::<Result<_>>()?;
            }
            Purpose::Save => {
                let format =
                    Format::of(text.as_ref()).map_err(|error| Error::Request(error.to_string()))?;
                let picture = match (
                    self.subject(&self.content, Some(Subject::BINS)),
                    self.slots.trend.output(),
                ) {
                    (Some(subject), _) => Picture::Of(subject, self.position),
                    (None, Some(trend)) => Picture::Trend(Same(trend.clone())),
                    (None, None) => return Ok(()),
                };
                self.slots.save.want(None);
                self.slots.save.want(Some(Save {
                    series: Same(self.series.clone()),
                    picture,
                    look: *self.look(),
                    file: text.into(),
                    format,
                }));
            }
        }
        Ok(())
    }

    pub fn perform(&mut self, action: Action) {
        match (action, &self.content) {
            (Action::Reveal(path), _) => {
                if matches!(self.view, View::Space | View::Check) {
                    self.show(View::Plot);
                }
                self.reveal(&path);
            }
            (Action::Measure(measure), _) => {
                self.measure = Some(measure);
                self.look_mut().lock = None;
            }
            (Action::Quantity(side, name), Content::Particles(shown)) => {
                let mut both = [shown.first().cloned(), shown.get(1).cloned()];
                both[side] = name;
                self.quantities = both.into_iter().flatten().collect();
                self.look_mut().lock = None;
            }
            _ => {}
        }
    }

    /// Shows the energy spectrum, or goes back from it to the phase space.
    pub(super) fn spectrum(&mut self) {
        let shown = matches!(&self.content, Content::Particles(shown) if shown.len() == 1 && ENERGIES.contains(&shown[0].as_str()));
        let Some(known) = self.select_species() else {
            return;
        };
        let energy = ENERGIES.into_iter().find(|name| known.iter().any(|own| own == name));
        self.quantities = energy.filter(|_| !shown).map(String::from).into_iter().collect();
        if energy != Some(ENERGIES[0]) && !shown {
            self.say(
                "an energy needs momenta and a mass in SI, which this species lacks",
                Tone::Warning,
            );
        }
    }

    /// Selects the species that the selection is in, or else the electrons, and gives its quantities.
    fn select_species(&mut self) -> Option<Vec<String>> {
        let page = self.page()?.clone();
        let iteration = &page.main().iteration;
        let own = page.get(&self.path).and_then(|(reader, item)| {
            reader.iteration.ancestry(item).find(|item| item.role == Role::Species)
        });
        let electrons = || {
            iteration
                .with_role(Role::Species)
                .min_by_key(|species| !species.name().to_lowercase().contains("elec"))
        };
        let Some(species) = own.or_else(electrons) else {
            self.say("this iteration has no particles", Tone::Warning);
            return None;
        };
        self.show(View::Plot);
        self.reveal(&species.path);
        Some(Species::find(iteration, &species.path).ok()?.quantities())
    }

    fn copies(&self) -> Vec<Choice> {
        let copy = |what: &str, text: String| {
            Choice::new(
                what,
                if text.contains('\n') { "openPMD-api" } else { &text },
                Action::Copy(text.clone()),
            )
        };
        let mut choices = vec![copy("path", self.path.clone())];
        let Some((reader, item)) = self.item() else {
            return choices;
        };
        let content = match self.content.clone() {
            Content::Values(field, section) => Content::Field(field, section),
            content => content,
        };
        if let Some(subject) = self.subject(&content, Some(Subject::BINS)) {
            let recipe = Recipe {
                pattern: self.series.pattern(),
                iteration: &reader.iteration,
                subject: &subject,
            };
            choices.extend(recipe.command(self.look()).map(|command| copy("command", command)));
            choices.extend(recipe.python().map(|lines| copy("Python", lines)));
        }
        choices.extend([
            copy("stored path", item.stored.clone()),
            copy("file", reader.iteration.file.display().to_string()),
        ]);
        choices
    }
}
