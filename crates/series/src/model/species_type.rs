//! The mass and the charge that a `speciesType` stands for, such as `anti-proton` or `#3He++`.

use store::Attributes;

use super::constants::{ATOMIC_MASS, ELECTRON_MASS, ELEMENTARY_CHARGE, PROTON_MASS};
use super::item::SpeciesInfo;

const MUON_MASS: f64 = 1.883_531_627e-28;
const CHARGED_PION_MASS: f64 = 2.488_068e-28;

/// Names, masses in kg and charge numbers.
const PARTICLES: &[(&str, f64, f64)] = &[
    ("electron", ELECTRON_MASS, -1.0),
    ("positron", ELECTRON_MASS, 1.0),
    ("proton", PROTON_MASS, 1.0),
    ("neutron", 1.674_927_500_56e-27, 0.0),
    ("deuteron", 3.343_583_776_8e-27, 1.0),
    ("triton", 5.007_356_751_2e-27, 1.0),
    ("helion", 5.006_412_786_2e-27, 2.0),
    ("alpha", 6.644_657_345_0e-27, 2.0),
    ("muon", MUON_MASS, -1.0),
    ("pion+", CHARGED_PION_MASS, 1.0),
    ("pion-", CHARGED_PION_MASS, -1.0),
    ("pion0", 2.406_180e-28, 0.0),
    ("photon", 0.0, 0.0),
];

/// The standard atomic weights of the elements that have one.
const ELEMENTS: &str = "H 1.00794 He 4.002602 Li 6.94 Be 9.012183 B 10.81 C 12.011 N 14.007 \
    O 15.999 F 18.998403 Ne 20.1797 Na 22.989769 Mg 24.305 Al 26.981538 Si 28.085 P 30.973762 \
    S 32.06 Cl 35.45 Ar 39.948 K 39.0983 Ca 40.078 Sc 44.955908 Ti 47.867 V 50.9415 Cr 51.9961 \
    Mn 54.938043 Fe 55.845 Co 58.933194 Ni 58.6934 Cu 63.546 Zn 65.38 Ga 69.723 Ge 72.63 \
    As 74.921595 Se 78.971 Br 79.904 Kr 83.798 Rb 85.4678 Sr 87.62 Y 88.90584 Zr 91.224 \
    Nb 92.90637 Mo 95.95 Ru 101.07 Rh 102.90549 Pd 106.42 Ag 107.8682 Cd 112.414 In 114.818 \
    Sn 118.71 Sb 121.76 Te 127.6 I 126.90447 Xe 131.293 Cs 132.90545 Ba 137.327 La 138.90547 \
    Ce 140.116 Pr 140.90766 Nd 144.242 Sm 150.36 Eu 151.964 Gd 157.25 Tb 158.92535 Dy 162.5 \
    Ho 164.93033 Er 167.259 Tm 168.93422 Yb 173.045 Lu 174.9668 Hf 178.486 Ta 180.94788 W 183.84 \
    Re 186.207 Os 190.23 Ir 192.217 Pt 195.084 Au 196.96657 Hg 200.592 Tl 204.38 Pb 207.2 \
    Bi 208.9804 Th 232.0377 Pa 231.03588 U 238.02891";

/// The light isotopes, whose masses in daltons differ from their mass numbers by over 0.12 %.
const ISOTOPES: &[(&str, u32, f64)] = &[
    ("H", 1, 1.007_825_032),
    ("H", 2, 2.014_101_778),
    ("H", 3, 3.016_049_281),
    ("He", 3, 3.016_029_322),
    ("He", 4, 4.002_603_254),
    ("Li", 6, 6.015_122_887),
    ("Li", 7, 7.016_003_437),
    ("Be", 9, 9.012_183_07),
    ("B", 10, 10.012_936_9),
];

/// What the attributes of a species say of its particles.
pub(super) fn info(species: &Attributes) -> SpeciesInfo {
    let known = species.text("speciesType").and_then(|name| Some((name, mass_and_charge(name)?)));
    known.map_or_else(SpeciesInfo::default, |(name, (mass, charge))| SpeciesInfo {
        mass: Some(mass),
        charge: Some(charge * ELEMENTARY_CHARGE),
        source: format!("the speciesType {name}"),
        ..SpeciesInfo::default()
    })
}

/// The mass in kg and the charge number.
fn mass_and_charge(name: &str) -> Option<(f64, f64)> {
    let (name, sign) = match name.split_at_checked(4) {
        Some((anti, rest)) if anti.eq_ignore_ascii_case("anti") => {
            (rest.trim_start_matches(['-', '_']), -1.0)
        }
        _ => (name, 1.0),
    };
    let particle = PARTICLES.iter().find(|(own, ..)| name.eq_ignore_ascii_case(own));
    let (mass, charge) = particle.map(|&(_, mass, charge)| (mass, charge)).or_else(|| ion(name))?;
    Some((mass, sign * charge))
}

/// An atom or molecule with its charge, as in `H-`, `H2+`, `He++` or `#12C+6`.
fn ion(name: &str) -> Option<(f64, f64)> {
    let (mut formula, signs) = name.split_at(name.find(['+', '-']).unwrap_or(name.len()));
    let count = |sign: char| signs.matches(sign).count() as f64;
    let charge =
        signs.parse::<i8>().map(f64::from).ok().or_else(|| {
            signs.trim_matches(['+', '-']).is_empty().then(|| count('+') - count('-'))
        })?;
    let mut daltons = 0.0;
    while !formula.is_empty() {
        let (isotope, rest) = formula.strip_prefix('#').map_or((None, formula), leading_number);
        let lower = rest.get(1..)?;
        let (symbol, rest) =
            rest.split_at(rest.len() - lower.trim_start_matches(char::is_lowercase).len());
        let (atoms, rest) = leading_number(rest);
        daltons += atom(symbol, isotope)? * f64::from(atoms.unwrap_or(1));
        formula = rest;
    }
    (daltons > 0.0).then_some((daltons * ATOMIC_MASS - charge * ELECTRON_MASS, charge))
}

fn leading_number(text: &str) -> (Option<u32>, &str) {
    let rest = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
    (text[..text.len() - rest.len()].parse().ok(), rest)
}

/// The mass of an atom in daltons.
fn atom(symbol: &str, isotope: Option<u32>) -> Option<f64> {
    let weight = ELEMENTS.split(' ').skip_while(|&word| word != symbol).nth(1)?.parse().ok()?;
    Some(isotope.map_or(weight, |number| {
        let light =
            ISOTOPES.iter().find(|&&(own, nucleons, _)| (own, nucleons) == (symbol, number));
        light.map_or(f64::from(number), |&(.., mass)| mass)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_mass_and_charge() {
        let in_daltons = [
            ("anti-proton", 1.007_276, -1.0),
            ("Antimuon", 0.113_429, 1.0),
            ("H-", 1.008_49, -1.0),
            ("H2+", 2.015_3, 1.0),
            ("#3He++", 3.014_93, 2.0),
            ("#12C+6", 11.996_7, 6.0),
            ("CO2", 44.009, 0.0),
        ];
        for (name, daltons, charge) in in_daltons {
            let (own_mass, own_charge) = mass_and_charge(name).unwrap();
            assert!((own_mass / ATOMIC_MASS / daltons - 1.0).abs() < 1e-4, "{name}");
            assert_eq!(own_charge, charge, "{name}");
        }
        for name in ["", "+", "#", "beam", "Xx+", "H+x", "é", "anti"] {
            assert_eq!(mass_and_charge(name), None, "{name}");
        }
    }
}
