//! A look whose range is not yet a number, since it is typed with a unit.

use series::{Error, Result};
use widgets::{Label, Limits, Look};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    pub look: Look,
    /// Such as `-200:200GV/m`.
    pub limits: Option<String>,
}

impl Style {
    /// The look of a plot of `value`.
    pub fn look_of(&self, value: &Label) -> Result<Look> {
        let Some(typed) = &self.limits else { return Ok(self.look) };
        let unit = Some(value.unit.as_str()).filter(|unit| !unit.is_empty());
        let wrong = |why: String| Error::Request(format!("the limits of {}: {why}", value.name));
        match series::parse_range(typed, unit).map_err(|error| wrong(error.to_string()))? {
            [Some(low), Some(high)] if low < high && (high - low).is_finite() => {
                Ok(Look { lock: Some(Limits::between(low, high)), ..self.look })
            }
            _ => Err(wrong("give two numbers in ascending order, such as -1e12:1e12".into())),
        }
    }
}

impl From<Look> for Style {
    fn from(look: Look) -> Self {
        Self { look, limits: None }
    }
}
