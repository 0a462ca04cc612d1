//! Expressions and histograms against a naive evaluator, over many small windows.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use serde_json::{Value, json};
use store::{Order, Part, Progress, Region, Selection, Slice};

use crate::{AxisRequest, Detail, Error, Filter, Histogram, HistogramRequest, Iteration, seeded};
use crate::{Place, Scope};

const SHAPE: [u64; 3] = [4, 5, 6];
const LABELS: [&str; 3] = ["z", "y", "x"];
const STEPS: [f64; 3] = [0.5, 2.0, 0.25];

/// `None` is unwritten.
type Cell = Option<f64>;

fn attributes(pairs: Value) -> Value {
    let typed = |(name, value): (&String, &Value)| {
        let kind = match value {
            Value::String(_) => "STRING",
            Value::Array(list) if list[0].is_string() => "VEC_STRING",
            Value::Array(_) => "VEC_DOUBLE",
            _ => "DOUBLE",
        };
        (name.clone(), json!({"datatype": kind, "value": value}))
    };
    Value::Object(pairs.as_object().unwrap().iter().map(typed).collect())
}

fn array(shape: &[u64], pairs: Value, cell: &dyn Fn(&[u64]) -> Cell) -> Value {
    fn nest(shape: &[u64], index: &[u64], cell: &dyn Fn(&[u64]) -> Cell) -> Value {
        let Some(&extent) = shape.get(index.len()) else { return json!(cell(index)) };
        (0..extent).map(|at| nest(shape, &[index, &[at]].concat(), cell)).collect()
    }
    json!({"attributes": attributes(pairs), "datatype": "DOUBLE", "data": nest(shape, &[], cell)})
}

fn open(content: Value) -> Iteration {
    let folder = tempfile::tempdir().unwrap();
    let root = json!({"openPMD": "1.1.0", "basePath": "/data/%T/", "meshesPath": "meshes/",
        "particlesPath": "particles/", "iterationEncoding": "groupBased"});
    let file = folder.path().join("a.json");
    std::fs::write(
        &file,
        json!({"attributes": attributes(root), "data": {"0": content}}).to_string(),
    )
    .unwrap();
    crate::locate(&[file]).unwrap().remove(0).open().unwrap().iteration(0, Detail::PHYSICS).unwrap()
}

/// Small integers, so that sums are exact in any order. Only the mesh b has gaps.
fn stored(mesh: usize, index: &[u64]) -> Cell {
    let mix = index.iter().fold(mesh as u64 + 3, |mix, at| (mix * 31 + at * 17 + 5) % 101);
    (mesh == 0 || mix % 4 > 0 && index[0] != 2).then_some((mix % 9) as f64 - 4.0)
}

fn meshes() -> Iteration {
    let grid = json!({"axisLabels": LABELS, "gridSpacing": STEPS, "gridGlobalOffset": [1.0, 1.0, 1.0], "unitSI": 1.0});
    let mesh = |number| array(&SHAPE, grid.clone(), &|index| stored(number, index));
    open(json!({"meshes": {"a": mesh(0), "b": mesh(1)}}))
}

#[derive(Clone, Debug)]
enum Naive {
    Mesh(usize),
    /// Times a mesh, so that it always has one beside it.
    Coordinate(usize),
    Binary(Box<Naive>, &'static str, Box<Naive>),
    Reduction(&'static str, Box<Naive>, Vec<usize>),
}

impl Naive {
    fn text(&self) -> String {
        match self {
            Self::Mesh(number) => ["a", "b"][*number].into(),
            Self::Coordinate(axis) => format!("(a*{})", LABELS[*axis]),
            Self::Binary(left, sign, right) => format!("({} {sign} {})", left.text(), right.text()),
            Self::Reduction(name, inner, axes) => {
                let labels: String =
                    axes.iter().map(|&axis| format!(", {}", LABELS[axis])).collect();
                format!("{name}({} + 0*a{labels})", inner.text())
            }
        }
    }

    fn varies(&self, axis: usize) -> bool {
        match self {
            Self::Binary(left, _, right) => left.varies(axis) || right.varies(axis),
            Self::Reduction(_, _, axes) => !axes.is_empty() && !axes.contains(&axis),
            _ => true,
        }
    }

    /// The value for each of the selected cells, in C order.
    fn cells(&self, selection: &Selection) -> Vec<Cell> {
        let all = Region::whole(&selection.counts());
        let positions: Vec<_> = (0..all.cells()).map(|at| all.index_at(at)).collect();
        let indices = positions.iter().map(|position| selection.stored_index(position));
        match self {
            Self::Mesh(number) => indices.map(|index| stored(*number, &index)).collect(),
            Self::Coordinate(axis) => indices
                .map(|index| Some(stored(0, &index)? * (1.0 + index[*axis] as f64 * STEPS[*axis])))
                .collect(),
            Self::Binary(left, sign, right) => {
                let apply = |(a, b): (Cell, Cell)| {
                    let (a, b) = (a?, b?);
                    Some(if *sign == "-" { a - b } else { a * b })
                };
                left.cells(selection).into_iter().zip(right.cells(selection)).map(apply).collect()
            }
            Self::Reduction(name, inner, axes) => {
                let (inner, over) =
                    (inner.cells(selection), |axis| axes.is_empty() || axes.contains(&axis));
                let spans = selection
                    .spans
                    .iter()
                    .enumerate()
                    .filter(|&(axis, span)| over(axis) && !span.dropped);
                let size: f64 = spans.map(|(axis, span)| STEPS[axis] * span.step as f64).product();
                let reduce = |own: &store::Shape| {
                    let shares = |other: &store::Shape| {
                        (0..3).all(|axis| over(axis) || own[axis] == other[axis])
                    };
                    let values = positions.iter().zip(&inner).filter(|(other, _)| shares(other));
                    let values: Vec<f64> = values.filter_map(|(_, cell)| *cell).collect();
                    let (sum, count) = (values.iter().sum::<f64>(), values.len() as f64);
                    match *name {
                        "sum" => Some(sum),
                        _ if values.is_empty() => None,
                        "integral" => Some(sum * size),
                        "mean" => Some(sum / count),
                        "std" => Some(
                            (values.iter().map(|own| (own - sum / count).powi(2)).sum::<f64>()
                                / count)
                                .sqrt(),
                        ),
                        "min" => values.into_iter().reduce(f64::min),
                        _ => values.into_iter().reduce(f64::max),
                    }
                };
                positions.iter().map(reduce).collect()
            }
        }
    }
}

fn naive() -> impl Strategy<Value = Naive> {
    let leaf =
        prop_oneof![(0..2usize).prop_map(Naive::Mesh), (0..3usize).prop_map(Naive::Coordinate)];
    leaf.prop_recursive(3, 8, 2, |inner| {
        let name = prop::sample::select(&["sum", "integral", "mean", "std", "min", "max"][..]);
        prop_oneof![
            (inner.clone(), prop::sample::select(&["-", "*"][..]), inner.clone())
                .prop_map(|(left, sign, right)| Naive::Binary(left.into(), sign, right.into())),
            (name, inner, prop::sample::subsequence(vec![0, 1, 2], 0..=3))
                .prop_map(|(name, inner, axes)| Naive::Reduction(name, inner.into(), axes)),
        ]
    })
}

fn slice() -> impl Strategy<Value = Slice> {
    let subscript =
        prop::sample::select(&[":", ":", ":", "0", "2", "1:", "::2", "::-1", "3:0:-2"][..]);
    [subscript.clone(), subscript.clone(), subscript].prop_map(|all| all.join(",").parse().unwrap())
}

fn doubles(slab: &store::Slab) -> Vec<Cell> {
    let mut values = Vec::new();
    slab.widen(Part::Real, 1.0, &mut values);
    (0..values.len())
        .map(|at| slab.written().is_none_or(|written| written[at]).then_some(values[at]))
        .collect()
}

fn read(scope: &Scope<'_>, text: &str) -> Vec<Cell> {
    let quantity = scope.bind(text).unwrap();
    doubles(
        &scope.read(&quantity, &Selection::all(&quantity.shape()), &Progress::default()).unwrap(),
    )
}

fn agree(found: &[Cell], expected: &[Cell]) -> bool {
    let close = |(found, expected): (&Cell, &Cell)| match (found, expected) {
        (Some(found), Some(expected)) => (found - expected).abs() <= 1e-7 * expected.abs().max(1.0),
        _ => found == expected,
    };
    found.len() == expected.len() && found.iter().zip(expected).all(close)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn mesh_expressions_agree_with_a_naive_evaluator(naive in naive(), slice in slice()) {
        let (iteration, selection) = (meshes(), slice.resolve(&SHAPE).unwrap());
        let scope = Scope::new(&iteration).at(&Place { slice: Some(slice), ..Place::default() });
        let all = Region::whole(&selection.counts());
        let shown = |at: &u64| all.index_at(*at).iter().enumerate().all(|(axis, &at)| at == 0 || naive.varies(axis));
        let cells = naive.cells(&selection);
        let expected: Vec<_> = (0..all.cells()).filter(shown).map(|at| cells[at as usize]).collect();
        let found = read(&scope, &naive.text());
        prop_assert!(agree(&found, &expected), "{}: {found:?} for {expected:?}", naive.text());

        let (quantity, mut rows) = (scope.bind(&naive.text()).unwrap(), Vec::new());
        let append = |cells| {
            rows.extend(cells);
            Ok::<_, Error>(())
        };
        let whole = Selection::all(&quantity.shape());
        scope.windows(&quantity, &whole, Order::Rows, &Progress::default(), |_, slab| doubles(slab), append).unwrap();
        prop_assert!(agree(&rows, &expected), "{}: {rows:?} for {expected:?}", naive.text());
    }

    #[test]
    fn a_plane_is_the_sum_of_the_modes(theta in 0.0..TAU, z_first: bool, rows in prop::sample::select(&[":", "::-1", "1::3", "6", "2:5"][..])) {
        let shape = if z_first { [5, 7, 4] } else { [5, 4, 7] };
        let mode = |component: u64, plane, r, z| stored(0, &[component + plane, r, z]).unwrap();
        let component = |number| {
            let cell = |at: &[u64]| Some(if z_first { mode(number, at[0], at[2], at[1]) } else { mode(number, at[0], at[1], at[2]) });
            array(&shape, json!({"unitSI": 1.0, "position": [0.5, 0.5]}), &cell)
        };
        let grid = json!({"geometry": "thetaMode", "geometryParameters": "m=3;imag=+", "gridSpacing": [1.0, 1.0],
            "gridGlobalOffset": [0.0, 0.0], "axisLabels": if z_first { ["z", "r"] } else { ["r", "z"] }});
        let iteration = open(json!({"meshes": {"E": {"attributes": attributes(grid), "r": component(0), "t": component(9)}}}));
        let slice: Slice = rows.parse().unwrap();
        let selection = slice.resolve(&[8, 7]).unwrap();
        let expected = (0..selection.cells()).map(|at| {
            let index = selection.stored_index(&Region::whole(&selection.counts()).index_at(at));
            let (r, angle) = if index[0] < 4 { (3 - index[0], theta + PI) } else { (index[0] - 4, theta) };
            let factors = [1.0, angle.cos(), angle.sin(), (2.0 * angle).cos(), (2.0 * angle).sin()];
            let sum = |number| (0..).zip(factors).map(|(plane, factor)| factor * mode(number, plane, r, index[1])).sum::<f64>();
            Some(sum(0) * angle.cos() - sum(9) * angle.sin())
        });
        let place = Place { slice: Some(slice), theta: Some(theta), ..Place::default() };
        prop_assert!(agree(&read(&Scope::new(&iteration).at(&place), "E/x"), &expected.collect::<Vec<_>>()));
    }

    #[test]
    fn histograms_agree_with_a_naive_model(particles in prop::collection::vec((-20..20i32, 0..9i32, prop::option::weighted(0.9, 1..5i32)), 1..200), limit in 0..9i32) {
        let record = |value: &dyn Fn(usize) -> Option<i32>| {
            array(&[particles.len() as u64], json!({"unitSI": 1.0}), &|at| value(at[0] as usize).map(f64::from))
        };
        let species = json!({"f": record(&|at| Some(particles[at].0)), "g": record(&|at| Some(particles[at].1)),
            "weighting": record(&|at| particles[at].2)});
        let iteration = open(json!({"particles": {"e": species}}));
        let filter = Filter { cuts: vec![format!("g>={limit}").parse().unwrap()], ..Filter::default() };
        let axis = AxisRequest { quantity: "f + 0.5".into(), bins: 5, range: [Some("-10".into()), Some("15".into())] };
        let request = HistogramRequest { axes: vec![axis], filter: filter.clone(), ..HistogramRequest::default() };
        let (scope, progress) = (Scope::new(&iteration).filter(&filter).species("e").unwrap(), &Progress::default());

        let passing = || particles.iter().filter(|own| own.1 >= limit).filter_map(|own| Some((own.0, own.2?)));
        let count = |bin| passing().filter(|(f, _)| (f + 10).div_euclid(5) == bin).map(|(_, w)| f64::from(w)).sum();
        prop_assert_eq!(Histogram::of(&scope, &request, progress).unwrap().counts, (0..5).map(count).collect::<Vec<f64>>());
        let (sum, weight) = passing().fold((0, 0), |(sum, weight), (f, w)| (sum + f * w, weight + w));
        let found = scope.numbers(&["sum(f)", "mean(f)"].map(|text| scope.bind(text).unwrap()), progress).unwrap();
        prop_assert!(agree(&found, &[Some(sum.into()), (weight > 0).then(|| f64::from(sum) / f64::from(weight))]));
    }
}

#[test]
fn an_envelope_is_of_the_whole_line_and_a_spectrum_peaks_at_the_carrier() {
    let envelope = |z: f64| (-((z - 32.0) / 8.0).powi(2)).exp();
    let grid = json!({"axisLabels": ["z", "x"], "gridSpacing": [0.25, 1.0], "gridGlobalOffset": [0.0, 0.0], "unitSI": 1.0});
    let pulse = |at: &[u64]| {
        Some((1 + at[1]) as f64 * envelope(at[0] as f64 / 4.0) * (PI * at[0] as f64 / 4.0).cos())
    };
    let iteration = open(json!({"meshes": {"E": array(&[256, 3], grid, &pulse)}}));
    let at = |at: &str| {
        Scope::new(&iteration).at(&Place {
            at: at.parse().unwrap(),
            interpolate: true,
            ..Place::default()
        })
    };

    let expected: Vec<_> = (120..=132).map(|z| Some(1.5 * envelope(f64::from(z) / 4.0))).collect();
    assert!(agree(&read(&at("x=0.5,z=30:33"), "envelope(E, z)"), &expected));
    assert!(agree(
        &read(&at("x=0,z=30.125"), "envelope(E, z)"),
        &[Some(f64::midpoint(envelope(30.0), envelope(30.25)))]
    ));
    let plane = read(&at("z=30:30.25"), "envelope(E, z)");
    let expected = [30.0, 30.25].map(|z| [1.0, 2.0, 3.0].map(|x| Some(x * envelope(z))));
    assert!(agree(&plane, expected.as_flattened()));
    let spectrum = read(&at("x=0"), "spectrum(E, z)");
    assert!(agree(&spectrum[32..33], &[Some(4.0 * PI.sqrt())]));
    assert_eq!(at("x=0").bind("spectrum(E, z)").unwrap().axes()[0].coordinate(32), PI);
}
