//! Datatypes in the words of h5ls.

use store::hdf5::{
    Bits, Class, Field, Float, Normalization, Order, Pad, Padding, ReferenceKind, Type,
};

use super::text::{Text, plural};

const NATIVE: Order = if cfg!(target_endian = "little") { Order::Little } else { Order::Big };
const NAME_COLUMNS: usize = 16;

pub(super) struct Describer<'a> {
    pub(super) text: &'a mut Text,
    /// Whether this machine's types go by their names in C.
    pub(super) c_names: bool,
    /// The number of the file that committed types lie in.
    pub(super) file: u64,
}

impl Describer<'_> {
    /// Appends a description whose later lines are indented by `indent`.
    pub(super) fn describe(&mut self, datatype: &Type, indent: usize) {
        if let Some(address) = datatype.committed {
            write!(self.text, "shared-{}:{address}", self.file);
        }
        if let Some(name) = c_name(datatype).filter(|_| self.c_names) {
            self.text.put("native ");
            self.text.put(name);
            return;
        }
        let (size, inner) = (datatype.size, indent + 4);
        match &datatype.class {
            Class::Integer { bits, signed } => self.number(
                size,
                bits,
                if *signed { "integer" } else { "unsigned integer" },
                indent,
            ),
            Class::Bitfield(bits) => self.number(size, bits, "bitfield", indent),
            Class::Float(bits, float) => self.float(size, bits, float, indent),
            Class::Complex(part) => self.below("complex number of", part, inner),
            Class::Sequence(element) => self.below("variable length of", element, inner),
            Class::Text { variable, padding, utf8 } => {
                self.string((!variable).then_some(size), *padding, *utf8)
            }
            Class::Compound(fields) => self.compound(size, fields, indent),
            Class::Enum(base, names) => self.enumeration(base, names, indent),
            Class::Array(element, shape) => {
                self.text.put("[");
                self.text.list(shape, ",");
                self.text.put("] ");
                self.describe(element, inner);
            }
            Class::Opaque(tag) => {
                write!(self.text, "{size}-byte opaque type");
                self.line(indent).put("(tag = ");
                self.text.quoted(tag);
                self.text.put(")");
            }
            Class::Reference(ReferenceKind::Object) => self.text.put("object reference"),
            Class::Reference(ReferenceKind::Region) => self.text.put("dataset region reference"),
            Class::Reference(ReferenceKind::Standard) => self.text.put("standard reference"),
            Class::Other(class) => write!(self.text, "{size}-byte class-{class} unknown"),
        }
    }

    fn line(&mut self, indent: usize) -> &mut Text {
        self.text.put("\n");
        self.text.spaces(indent);
        self.text
    }

    fn below(&mut self, heading: &str, part: &Type, indent: usize) {
        self.text.put(heading);
        self.line(indent);
        self.describe(part, indent);
    }

    fn number(&mut self, size: usize, bits: &Bits, noun: &str, indent: usize) {
        let (width, Bits { precision, offset, pad, .. }) = (8 * size, *bits);
        write!(self.text, "{width}-bit{} {noun}", order(size, bits));
        if precision == width {
            return;
        }
        write!(
            self.line(indent),
            "({precision} bit{} of precision beginning at bit {offset})",
            plural(precision)
        );
        let end = offset + precision;
        let gaps = [(offset, pad[0], 0), (width.saturating_sub(end), pad[1], end)];
        let gaps = gaps.into_iter().filter(|&(count, ..)| count > 0);
        self.line(indent).put("(");
        self.text.list(
            gaps.map(|(count, pad, at)| {
                format!("{count} {} bit{} at bit {at}", filling(pad), plural(count))
            }),
            ", ",
        );
        self.text.put(")");
    }

    fn float(&mut self, size: usize, bits: &Bits, float: &Float, indent: usize) {
        if let Some(standard) = standard(size, bits, float) {
            return write!(
                self.text,
                "{standard} {}-bit{} float",
                bits.precision,
                order(size, bits)
            );
        }
        self.number(size, bits, "floating-point", indent);
        let Float {
            sign_at,
            exponent_at,
            exponent,
            mantissa_at,
            mantissa,
            bias,
            normalization,
            pad,
        } = *float;
        let highest = match normalization {
            Normalization::Implied => "msb implied",
            Normalization::Set => "msb always set",
            Normalization::None => "no normalization",
        };
        write!(
            self.line(indent),
            "(significant for {mantissa} bit{} at bit {mantissa_at}, {highest})",
            plural(mantissa)
        );
        write!(
            self.line(indent),
            "(exponent for {exponent} bit{} at bit {exponent_at}, bias is {bias:#x})",
            plural(exponent)
        );
        write!(self.line(indent), "(sign bit at {sign_at})");
        if 1 + exponent + mantissa < bits.precision {
            write!(self.line(indent), "(internal padding bits are {})", filling(pad));
        }
    }

    fn string(&mut self, size: Option<usize>, padding: Padding, utf8: bool) {
        match size {
            Some(size) => write!(self.text, "{size}-byte"),
            None => self.text.put("variable-length"),
        }
        self.text.put(match padding {
            Padding::Terminator => " null-terminated",
            Padding::Zeros => " null-padded",
            Padding::Spaces => " space-padded",
        });
        self.text.put(if utf8 { " UTF-8 string" } else { " ASCII string" });
    }

    fn compound(&mut self, size: usize, fields: &[Field], indent: usize) {
        self.text.put("struct {");
        for field in fields {
            let width = self.line(indent + 4).quoted(&field.name);
            self.text.spaces(NAME_COLUMNS.saturating_sub(width));
            write!(self.text, " +{:<4} ", field.offset);
            self.describe(&field.datatype, indent + 4);
        }
        write!(self.line(indent), "}} {size} byte{}", plural(size));
    }

    fn enumeration(&mut self, base: &Type, names: &[(Vec<u8>, i128)], indent: usize) {
        self.text.put("enum ");
        self.describe(base, indent + 4);
        self.text.put(" {");
        for (name, value) in names {
            let width = self.line(indent + 4).name(name);
            self.text.spaces(NAME_COLUMNS.saturating_sub(width));
            write!(self.text, " = {value}");
        }
        if names.is_empty() {
            self.line(indent + 4).put(" <empty>");
        }
        self.line(indent).put("}");
    }
}

/// The name of HDF5's constant for a common number type.
pub(super) fn constant(datatype: &Type) -> Option<String> {
    let (family, bits) = match &datatype.class {
        Class::Integer { bits, signed: true } => ("STD_I", bits),
        Class::Integer { bits, signed: false } => ("STD_U", bits),
        Class::Bitfield(bits) => ("STD_B", bits),
        Class::Float(bits, float) if standard(datatype.size, bits, float) == Some("IEEE") => {
            ("IEEE_F", bits)
        }
        _ => return None,
    };
    let order = if bits.order == Order::Big { "BE" } else { "LE" };
    (bits.precision == 8 * datatype.size).then(|| format!("H5T_{family}{}{order}", bits.precision))
}

fn c_name(datatype: &Type) -> Option<&'static str> {
    let size = datatype.size;
    let native = |bits: &Bits| {
        *bits == Bits { order: NATIVE, precision: 8 * size, offset: 0, pad: [Pad::Zero; 2] }
    };
    let names = match &datatype.class {
        Class::Integer { bits, signed: true } if native(bits) => {
            ["signed char", "short", "int", "long"]
        }
        Class::Integer { bits, signed: false } if native(bits) => {
            ["unsigned char", "unsigned short", "unsigned int", "unsigned long"]
        }
        Class::Bitfield(bits) if native(bits) => {
            ["8-bit field", "16-bit field", "32-bit field", "64-bit field"]
        }
        Class::Float(bits, float)
            if native(bits) && size > 2 && standard(size, bits, float).is_some() =>
        {
            return Some(if size == 4 { "float" } else { "double" });
        }
        Class::Complex(part) => {
            return match (c_name(part), &part.class) {
                (Some("float"), _) => Some("float _Complex"),
                (Some("double"), _) => Some("double _Complex"),
                (_, Class::Float(bits, float))
                    if (bits.order, part.size, float.mantissa) == (NATIVE, 16, 64) =>
                {
                    Some("long double _Complex")
                }
                _ => None,
            };
        }
        _ => return None,
    };
    Some(names[[1, 2, 4, 8].iter().position(|&own| own == size)?])
}

/// The standard that a floating-point type follows.
fn standard(size: usize, bits: &Bits, float: &Float) -> Option<&'static str> {
    let Float { exponent, mantissa, bias, .. } = *float;
    let usual = Float {
        sign_at: exponent + mantissa,
        exponent_at: mantissa,
        mantissa_at: 0,
        normalization: Normalization::Implied,
        pad: Pad::Zero,
        ..*float
    };
    let packed = (bits.precision, bits.offset, bits.pad) == (usual.sign_at + 1, 0, [Pad::Zero; 2]);
    match (size, exponent, mantissa, bias) {
        _ if *float != usual || !packed || bits.order == Order::Vax => None,
        (2, 5, 10, 15) | (4, 8, 23, 127) | (8, 11, 52, 1023) => Some("IEEE"),
        (2, 8, 7, 127) => Some("bfloat16"),
        (1, 4, 3, 7) => Some("FP8 E4M3"),
        (1, 5, 2, 15) => Some("FP8 E5M2"),
        (1, 2, 3, 1) => Some("FP6 E2M3"),
        (1, 3, 2, 3) => Some("FP6 E3M2"),
        (1, 2, 1, 1) => Some("FP4 E2M1"),
        _ => None,
    }
}

fn order(size: usize, bits: &Bits) -> &'static str {
    match bits.order {
        _ if size == 1 => "",
        Order::Little => " little-endian",
        Order::Big => " big-endian",
        Order::Vax => " mixed-endian",
    }
}

fn filling(pad: Pad) -> &'static str {
    match pad {
        Pad::Zero => "zero",
        Pad::One => "one",
        Pad::Background => "bkg",
    }
}
