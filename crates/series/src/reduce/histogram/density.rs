//! A histogram in the field's own units: charge per energy, or current along the beam.

use compact_str::CompactString;

use super::request::HistogramAxis;

/// What a histogram's bins hold, over their size.
#[derive(Clone, Debug, PartialEq)]
pub struct Density {
    /// Such as `dQ/dE` or `current`.
    pub name: String,
    /// It starts with C or A, so that a prefix fits before it: `C/MeV`.
    pub unit: String,
    /// One for each bin, of the size of the charge and so positive.
    pub values: Vec<f64>,
}

/// The charge in each bin or, for a current, the charge times its speed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Measured {
    pub(super) sums: Vec<f64>,
    pub(super) is_current: bool,
    /// That of the charge.
    pub(super) unit: CompactString,
}

impl Measured {
    pub(super) fn and(mut self, more: Self) -> Self {
        self.sums.iter_mut().zip(more.sums).for_each(|(own, more)| *own += more);
        self
    }

    pub(super) fn density(&self, axes: &[HistogramAxis]) -> Density {
        let (mut size, mut name, mut unit) = (1.0, String::from("dQ/"), self.unit.to_string());
        for axis in axes {
            let span = axis.edges[axis.edges.len() - 1] - axis.edges[0];
            let (per, scale) = match axis.unit.as_deref() {
                _ if self.is_current => ("", 1.0),
                Some("eV") if span >= 1e6 => ("MeV", 1e6),
                Some("eV") if span >= 1e3 => ("keV", 1e3),
                Some("m") if span < 1e-3 => ("µm", 1e-6),
                Some("m") if span < 1.0 => ("mm", 1e-3),
                own => (own.unwrap_or_default(), 1.0),
            };
            size *= span / (axis.edges.len() - 1) as f64 / scale;
            let enclose = |text: &str| {
                if text.chars().all(char::is_alphanumeric) {
                    text.into()
                } else {
                    format!("({text})")
                }
            };
            name.extend((!name.ends_with('/')).then_some(' '));
            name += &format!(
                "d{}",
                if axis.name == "energy" { "E".into() } else { enclose(&axis.name) }
            );
            unit.extend((!per.is_empty()).then(|| format!("/{}", enclose(per))));
        }
        if self.is_current {
            (name, unit) = ("current".into(), unit.replacen('C', "A", 1));
        }
        Density { name, unit, values: self.sums.iter().map(|sum| sum.abs() / size).collect() }
    }
}
