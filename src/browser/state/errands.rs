//! Work that a key starts and that ends in a message: finding a NaN, and writing a picture.

use widgets::Mark;

use super::Session;
use crate::browser::jobs::{Target, Tone};
use crate::text;

impl Session {
    /// Reports on the errands that have ended.
    pub(super) fn watch_errands(&mut self) {
        self.watch_save();
        self.watch_hunt();
    }

    fn watch_save(&mut self) {
        self.slots.save.receive();
        match self.slots.save.news() {
            Some(Ok(message)) => self.say(&message, Tone::Heading),
            Some(Err(error)) => self.say(&error.to_string(), Tone::Error),
            None => {}
        }
    }

    fn watch_hunt(&mut self) {
        self.slots.hunt.receive();
        let Some(hunt) = self.slots.hunt.output().filter(|_| !self.slots.hunt.busy()).cloned()
        else {
            return;
        };
        let scope = self.slots.hunt.job().map_or("", |job| &job.path);
        let mut message = match &hunt.found {
            Some(Target { number, path: Some(path), index: Some(index) }) => {
                format!(
                    "first NaN: {}{path} at {}",
                    number.map(|number| format!("iteration {number}, ")).unwrap_or_default(),
                    text::index(index)
                )
            }
            _ => format!("no NaN in {}", if scope.is_empty() { "the series" } else { scope }),
        };
        if hunt.unreadable > 0 {
            message += &format!("; {} could not be read", text::counted(hunt.unreadable, "part"));
        }
        self.slots.hunt.want(None);
        if let Some(target) = hunt.found.clone() {
            target.number.inspect(|&number| self.mark_number(number, Some(Mark::NotFinite)));
            self.travel(target);
        }
        self.say(
            &message,
            if hunt.found.is_some() || hunt.unreadable > 0 { Tone::Warning } else { Tone::Heading },
        );
    }
}
