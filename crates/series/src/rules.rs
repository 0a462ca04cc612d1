//! The attributes that the standard asks for, as tables.

use store::{Attributes, Dtype, Format, Value};

use Need::{Always, If, InVersion1, Never, With};
use Type::{List, One, Text, Texts};

/// The type that an attribute must have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Text,
    Texts,
    /// One number of any of these types.
    One(&'static [Dtype]),
    /// A list of numbers.
    List(&'static [Dtype]),
}

/// When an attribute must be there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Always,
    /// Up to version 1.1 of the standard.
    InVersion1,
    /// If the attribute of that name has one of these values.
    If(&'static str, &'static [&'static str]),
    /// If the attribute of that name has another value than `none`.
    With(&'static str),
    Never,
}

pub(crate) type Rule = (&'static str, Need, Type);

const DOUBLE: &[Dtype] = &[Dtype::Float64];
const FLOAT: &[Dtype] = &[Dtype::Float32, Dtype::Float64, Dtype::Float128];
/// The standard allows long doubles here too, but its validator does not.
const SHORT_FLOAT: &[Dtype] = &[Dtype::Float32, Dtype::Float64];
const UINT32: &[Dtype] = &[Dtype::UInt32];

pub(crate) const ROOT: &[Rule] = &[
    ("openPMD", Always, Text),
    ("openPMDextension", Always, One(UINT32)),
    ("basePath", Always, Text),
    ("iterationEncoding", Always, Text),
    ("iterationFormat", Always, Text),
    ("meshesPath", Never, Text),
    ("particlesPath", Never, Text),
    ("author", Never, Text),
    ("software", Never, Text),
    ("softwareVersion", Never, Text),
    ("softwareDependencies", Never, Text),
    ("date", Never, Text),
    ("machine", Never, Text),
    ("comment", Never, Text),
];

pub(crate) const ITERATION: &[Rule] = &[
    ("time", Always, One(FLOAT)),
    ("dt", Always, One(FLOAT)),
    ("timeUnitSI", InVersion1, One(DOUBLE)),
];

pub(crate) const MESH: &[Rule] = &[
    ("geometry", Always, Text),
    ("geometryParameters", If("geometry", &["thetaMode"]), Text),
    ("dataOrder", InVersion1, Text),
    ("axisLabels", Always, Texts),
    ("gridSpacing", Always, List(SHORT_FLOAT)),
    ("gridGlobalOffset", Always, List(SHORT_FLOAT)),
    ("gridUnitSI", InVersion1, One(DOUBLE)),
    ("unitDimension", InVersion1, List(DOUBLE)),
    ("timeOffset", Always, One(SHORT_FLOAT)),
];

pub(crate) const MESH_COMPONENT: &[Rule] = &[("position", Always, List(FLOAT))];
pub(crate) const COMPONENT: &[Rule] = &[("unitSI", InVersion1, One(DOUBLE))];
pub(crate) const CONSTANT: &[Rule] = &[("shape", InVersion1, List(&[Dtype::UInt64]))];
pub(crate) const RECORD: &[Rule] =
    &[("unitDimension", InVersion1, List(DOUBLE)), ("timeOffset", Always, One(FLOAT))];
pub(crate) const PATCH_RECORD: &[Rule] = &[("unitDimension", InVersion1, List(DOUBLE))];

pub(crate) const PIC_MESHES: &[Rule] = &[
    ("fieldSolver", Always, Text),
    ("fieldSolverParameters", If("fieldSolver", &["other", "GPSTD"]), Text),
    ("fieldBoundary", Always, Texts),
    ("fieldBoundaryParameters", If("fieldBoundary", &["other"]), Texts),
    ("particleBoundary", Always, Texts),
    ("particleBoundaryParameters", If("particleBoundary", &["other"]), Texts),
    ("currentSmoothing", Always, Text),
    ("currentSmoothingParameters", With("currentSmoothing"), Text),
    ("chargeCorrection", Always, Text),
    ("chargeCorrectionParameters", With("chargeCorrection"), Text),
];

pub(crate) const PIC_MESH: &[Rule] =
    &[("fieldSmoothing", Always, Text), ("fieldSmoothingParameters", With("fieldSmoothing"), Text)];

pub(crate) const PIC_SPECIES: &[Rule] = &[
    ("particleShape", Always, One(FLOAT)),
    ("currentDeposition", Always, Text),
    ("particlePush", Always, Text),
    ("particleInterpolation", Always, Text),
    ("particleSmoothing", Always, Text),
    ("particleSmoothingParameters", With("particleSmoothing"), Text),
];

pub(crate) const PIC_RECORD: &[Rule] =
    &[("weightingPower", Always, One(DOUBLE)), ("macroWeighted", Always, One(UINT32))];

pub(crate) const PIC_RECORDS: &[&str] = &["momentum", "charge", "mass", "weighting"];

/// Whether a series' attributes declare the extension for particle-in-cell codes.
pub(crate) fn declares_pic(series: &Attributes) -> bool {
    series.get("openPMDextension").is_some_and(|extensions| {
        extensions.number().and_then(|mask| mask.to_integer()).is_some_and(|mask| mask & 1 == 1)
            || extensions.texts().any(|name| name.contains("ED-PIC"))
    })
}

/// Whether the attributes of `weighting` are as ED-PIC wants them.
pub(crate) fn is_plain_weighting(attributes: &Attributes) -> bool {
    let ones = ["unitSI", "weightingPower", "macroWeighted"]
        .iter()
        .all(|name| attributes.float(name).is_none_or(|value| value == 1.0));
    ones && attributes.floats("unitDimension").iter().all(|&power| power == 0.0)
}

/// Whether a date has the form `2024-12-31 23:59:59 +0100`.
pub(crate) fn is_date(date: &str) -> bool {
    let form = date.bytes().map(|byte| {
        if byte.is_ascii_digit() {
            b'0'
        } else if byte == b'+' {
            b'-'
        } else {
            byte
        }
    });
    form.eq(*b"0000-00-00 00:00:00 -0000")
}

/// What the rules depend on in a file.
#[derive(Clone, Copy)]
pub(crate) struct Strictness {
    pub(crate) version_1: bool,
    pub(crate) format: Format,
}

impl Strictness {
    /// The names of the required attributes that are missing.
    pub(crate) fn missing(self, attributes: &Attributes, rules: &[Rule]) -> Vec<&'static str> {
        let values = |name: &str| attributes.get(name).into_iter().flat_map(Value::texts);
        let needed = |need: Need| match need {
            Always => true,
            InVersion1 => self.version_1,
            If(name, triggers) => values(name).any(|value| triggers.contains(&value)),
            With(name) => values(name).any(|value| value != "none"),
            Never => false,
        };
        rules
            .iter()
            .filter(|&&(name, need, _)| needed(need) && attributes.get(name).is_none())
            .map(|&(name, ..)| name)
            .collect()
    }

    /// What is wrong with the type of an attribute.
    pub(crate) fn mistyped(
        self,
        attributes: &Attributes,
        &(name, need, wanted): &Rule,
    ) -> Option<String> {
        // Only HDF5 keeps the width of every number, and a list of one apart from a single value.
        let strict = self.format == Format::Hdf5 && (self.version_1 || need != InVersion1);
        let value = attributes.get(name)?;
        let fits = match (value, wanted) {
            (Value::Unreadable(_), _) => return None,
            (Value::Text(_), Text) | (Value::Texts(_), Texts) => {
                !attributes.has_variable_length(name)
            }
            (Value::Text(_) | Value::Texts(_), Text | Texts) => !strict,
            (Value::Numbers { dtype, shape, .. }, One(types) | List(types)) => {
                !strict || types.contains(dtype) && shape.is_empty() == matches!(wanted, One(_))
            }
            _ => false,
        };
        let found = match value {
            _ if attributes.has_variable_length(name) => "a string of variable length".into(),
            Value::Numbers { dtype, shape, .. } if shape.is_empty() => dtype.name().into(),
            Value::Numbers { dtype, .. } => format!("a list of {}", dtype.name()),
            Value::Texts(_) => "a list of strings".into(),
            _ => "a string".into(),
        };
        let names = |types: &[Dtype]| {
            types.iter().map(|dtype| dtype.name()).collect::<Vec<_>>().join(" or ")
        };
        (!fits).then(|| match wanted {
            Text => format!("{name} is {found}, not a string of fixed length"),
            Texts => format!("{name} is {found}, not a list of strings of fixed length"),
            One(types) => format!("{name} is {found}, not {}", names(types)),
            List(types) => format!("{name} is {found}, not a list of {}", names(types)),
        })
    }
}
