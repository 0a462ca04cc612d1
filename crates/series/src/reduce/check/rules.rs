//! The attributes that the standard asks for, as tables.

/// The type that an attribute must have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Text,
    Texts,
    /// One number of any of these types.
    One(&'static [Dtype]),
    /// A list of numbers.
    List(&'static [Dtype]),
}

/// When an attribute must be there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Always,
    /// Up to version 1.1 of the standard.
    InVersion1,
    /// If the attribute of that name has one of these values.
    If(&'static str, &'static [&'static str]),
    /// If the attribute of that name has another value than `none`.
    With(&'static str),
    Never,
}

pub(super) type Rule = (&'static str, Need, Type);

use store::{Attributes, Dtype, Format, Value};

use Need::{Always, If, InVersion1, Never, With};
use Type::{List, One, Text, Texts};

const DOUBLE: &[Dtype] = &[Dtype::Float64];
const FLOAT: &[Dtype] = &[Dtype::Float32, Dtype::Float64, Dtype::Float128];
/// The standard allows long doubles here too, but its validator does not.
const SHORT_FLOAT: &[Dtype] = &[Dtype::Float32, Dtype::Float64];
const UINT32: &[Dtype] = &[Dtype::UInt32];

pub(super) const ROOT: &[Rule] = &[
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

pub(super) const ITERATION: &[Rule] = &[
    ("time", Always, One(FLOAT)),
    ("dt", Always, One(FLOAT)),
    ("timeUnitSI", InVersion1, One(DOUBLE)),
];

pub(super) const MESH: &[Rule] = &[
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

pub(super) const MESH_COMPONENT: &[Rule] = &[("position", Always, List(FLOAT))];
pub(super) const COMPONENT: &[Rule] = &[("unitSI", InVersion1, One(DOUBLE))];
pub(super) const CONSTANT: &[Rule] = &[("shape", InVersion1, List(&[Dtype::UInt64]))];
pub(super) const RECORD: &[Rule] =
    &[("unitDimension", InVersion1, List(DOUBLE)), ("timeOffset", Always, One(FLOAT))];
pub(super) const PATCH_RECORD: &[Rule] = &[("unitDimension", InVersion1, List(DOUBLE))];

pub(super) const PIC_MESHES: &[Rule] = &[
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

pub(super) const PIC_MESH: &[Rule] =
    &[("fieldSmoothing", Always, Text), ("fieldSmoothingParameters", With("fieldSmoothing"), Text)];

pub(super) const PIC_SPECIES: &[Rule] = &[
    ("particleShape", Always, One(FLOAT)),
    ("currentDeposition", Always, Text),
    ("particlePush", Always, Text),
    ("particleInterpolation", Always, Text),
    ("particleSmoothing", Always, Text),
    ("particleSmoothingParameters", With("particleSmoothing"), Text),
];

pub(super) const PIC_RECORD: &[Rule] =
    &[("weightingPower", Always, One(DOUBLE)), ("macroWeighted", Always, One(UINT32))];

/// What the rules depend on in a file.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) version_1: bool,
    pub(super) format: Format,
}

impl Dialect {
    /// The names of the required attributes that are missing.
    pub(super) fn missing(self, attributes: &Attributes, rules: &[Rule]) -> Vec<&'static str> {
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
    pub(super) fn mistyped(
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
