//! Trees as a list of steps over a batch of cells, in which nothing is done twice.

use std::ops::Range;
use std::sync::Arc;

use multiversion::multiversion;
use store::{Cells, Dtype, Number, Part, Real, Slab, with_real};

use super::block::Block;
use super::sizes::BATCH;
use crate::expression::ids::Ids;
use crate::expression::node::{Array, Node};
use crate::expression::operation::{Binary, Unary, each_binary, each_unary, is_true};

/// What a program needs in memory, a window at a time.
#[derive(Debug, PartialEq)]
pub(super) enum Operand<'a> {
    Stored(Array),
    /// One whose cells do not follow from the same cells of others.
    Computed(&'a Node),
}

/// The cells of an operand in one window.
pub(in crate::expression) enum Loaded {
    Stored(Slab),
    Computed(Block),
}

/// Numbers are positions among the operands, or else among the steps.
#[derive(Debug, PartialEq)]
enum Step<'a> {
    Constant(f64),
    Load { operand: usize, part: Part, factor: f64 },
    Excess { operand: usize, over: Subtrahend },
    Among { operand: usize, held: &'a Arc<Ids> },
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subtrahend {
    Operand(usize),
    Integer(i128),
}

/// The values of a step. It starts on a cache line, so that no vector load spans two.
#[repr(align(64))]
struct Register([f64; BATCH]);

struct Output {
    step: usize,
    /// The operands that it depends on.
    operands: Vec<usize>,
    /// Whether it is handed out in its stored type.
    exact: bool,
}

pub(super) struct Program<'a> {
    pub(super) operands: Vec<Operand<'a>>,
    steps: Vec<Step<'a>>,
    outputs: Vec<Output>,
    /// Whether the last output says which cells to keep.
    filters: bool,
}

/// The position of something in a list, to which it is added if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, new: T) -> usize {
    list.iter().position(|own| *own == new).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    })
}

impl<'a> Program<'a> {
    pub(super) fn new(nodes: &[&'a Node], keep: Option<&'a Node>) -> Self {
        let mut program = Self {
            operands: Vec::new(),
            steps: Vec::new(),
            outputs: Vec::new(),
            filters: keep.is_some(),
        };
        for node in nodes.iter().copied().chain(keep) {
            let mut operands = Vec::new();
            let step = program.compile(node, &mut operands);
            program.outputs.push(Output { step, operands, exact: false });
        }
        program
    }

    pub(super) fn set_exact(&mut self, exact: impl Iterator<Item = bool>) {
        self.outputs.iter_mut().zip(exact).for_each(|(output, exact)| output.exact = exact);
    }

    fn compile(&mut self, node: &'a Node, used: &mut Vec<usize>) -> usize {
        let mut operand = |new| {
            let operand = intern(&mut self.operands, new);
            intern(used, operand);
            operand
        };
        let step = match node {
            &Node::Constant(value) => Step::Constant(value),
            &Node::Integer(value) => Step::Constant(value as f64),
            &Node::Stored(array, part, factor) => {
                Step::Load { operand: operand(Operand::Stored(array)), part, factor }
            }
            Node::Excess(array, over) => Step::Excess {
                operand: operand(Operand::Stored(*array)),
                over: match **over {
                    Node::Stored(other, ..) => Subtrahend::Operand(operand(Operand::Stored(other))),
                    Node::Integer(value) => Subtrahend::Integer(value),
                    _ => Subtrahend::Integer(over.constant().unwrap_or(0.0) as i128),
                },
            },
            Node::Among(array, held) => {
                Step::Among { operand: operand(Operand::Stored(*array)), held }
            }
            Node::Unary(operation, inner) => Step::Unary(*operation, self.compile(inner, used)),
            Node::Binary(operation, both) => {
                Step::Binary(*operation, self.compile(&both[0], used), self.compile(&both[1], used))
            }
            _ => Step::Load {
                operand: operand(Operand::Computed(node)),
                part: Part::Real,
                factor: 1.0,
            },
        };
        intern(&mut self.steps, step)
    }

    /// Computes the `cells` cells of a window, and shows them to `take` a batch at a time.
    pub(super) fn run(
        &self,
        loaded: &[Loaded],
        cells: usize,
        start: (u64, i64),
        mut take: impl FnMut(&Batch<'_>),
    ) {
        let register = |step: &Step<'_>| {
            Register([if let Step::Constant(value) = step { *value } else { 0.0 }; BATCH])
        };
        let mut registers: Vec<_> = self.steps.iter().map(register).collect();
        let (mut picked, mut kept) = (vec![Block::default(); self.outputs.len()], Vec::new());
        let has_gaps = loaded.iter().any(|operand| operand.written().is_some());
        for first in (0..cells).step_by(BATCH) {
            let range = first..cells.min(first + BATCH);
            for (number, step) in self.steps.iter().enumerate() {
                let (before, rest) = registers.split_at_mut(number);
                step.run(loaded, &range, before, &mut rest[0].0[..range.len()]);
            }
            let values = |output: &Output| &registers[output.step].0[..range.len()];
            let written = |output: &Output, at: usize| {
                output
                    .operands
                    .iter()
                    .all(|&own| loaded[own].written().is_none_or(|own| own[first + at]))
            };
            let keep = self.outputs.last().filter(|_| self.filters);
            let all = !has_gaps
                && keep.is_none_or(|keep| {
                    values(keep).iter().fold(true, |all, &own| all & is_true(own))
                });
            if !all {
                choose(keep.map(values), range.len(), &mut kept);
                kept.retain(|&at| !has_gaps || keep.is_none_or(|keep| written(keep, at.into())));
                for (output, block) in self.outputs.iter().zip(&mut picked) {
                    let (values, kept) = (values(output), kept.iter().map(|&at| usize::from(at)));
                    block.values.clear();
                    block.values.extend(kept.clone().map(|at| values[at]));
                    let flags =
                        has_gaps.then(|| kept.map(|at| written(output, at)).collect::<Vec<_>>());
                    block.written = flags.filter(|flags| flags.contains(&false));
                    let gaps = block.values.iter_mut().zip(block.written.iter().flatten());
                    gaps.filter(|(_, written)| !**written).for_each(|(value, _)| *value = f64::NAN);
                }
            }
            let picked = (!all).then_some((&kept[..], &picked[..]));
            take(&Batch {
                program: self,
                loaded,
                registers: &registers,
                range,
                picked,
                first: start,
            });
        }
    }
}

/// The positions of the cells that pass.
fn choose(passes: Option<&[f64]>, cells: usize, kept: &mut Vec<u16>) {
    kept.clear();
    kept.extend(0..cells as u16);
    if let Some(passes) = passes {
        // Without a branch, since a cut through the middle of a beam is unpredictable.
        let mut length = 0;
        for (at, &passes) in (0..).zip(passes) {
            kept[length] = at;
            length += usize::from(is_true(passes));
        }
        kept.truncate(length);
    }
}

impl Step<'_> {
    fn run(&self, loaded: &[Loaded], range: &Range<usize>, before: &[Register], out: &mut [f64]) {
        let cells = |operand: usize| loaded[operand].cells().slice(range.clone());
        match *self {
            Self::Constant(_) => {}
            Self::Load { operand, part, factor } => {
                let cells = cells(operand);
                with_real!(cells.dtype(), T => widen(cells.typed::<T>(), factor, out), else {
                    out.iter_mut().zip(cells.numbers()).for_each(|(out, cell)| *out = part.of(cell.parts()) * factor)
                });
            }
            Self::Excess { operand, over } => {
                let integer = |operand, at: usize| {
                    cells(operand).slice(at..at + 1).numbers().next()?.to_integer()
                };
                for (at, out) in out.iter_mut().enumerate() {
                    let other = match over {
                        Subtrahend::Operand(other) => integer(other, at),
                        Subtrahend::Integer(value) => Some(value),
                    };
                    *out = integer(operand, at)
                        .zip(other)
                        .map_or(f64::NAN, |(a, b)| a.saturating_sub(b) as f64);
                }
            }
            Self::Among { operand, held } => {
                let mut out = out.iter_mut();
                each_id(cells(operand), |id| {
                    out.next().into_iter().for_each(|out| *out = held.contains(id).into())
                });
            }
            Self::Unary(operation, values) => each_unary(operation, &before[values].0, out),
            Self::Binary(operation, left, right) => {
                each_binary(operation, &before[left].0, &before[right].0, out)
            }
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn widen<T: Real>(cells: &[T], factor: f64, out: &mut [f64]) {
    out.iter_mut().zip(cells).for_each(|(out, cell)| *out = cell.to_f64() * factor);
}

/// Gives each cell as 64 bits, which are the same for one id in any type.
fn each_id(cells: Cells<'_>, mut take: impl FnMut(u64)) {
    let bits = |cell: Number| cell.to_integer().map_or(cell.to_f64().to_bits(), |id| id as u64);
    match cells.dtype() {
        Dtype::UInt64 | Dtype::Int64 => cells.typed::<u64>().iter().for_each(|&id| take(id)),
        _ => cells.numbers().map(bits).for_each(take),
    }
}

impl Loaded {
    fn cells(&self) -> Cells<'_> {
        match self {
            Self::Stored(slab) => slab.cells(),
            Self::Computed(block) => Cells::of_doubles(&block.values),
        }
    }

    fn written(&self) -> Option<&[bool]> {
        match self {
            Self::Stored(slab) => slab.written(),
            Self::Computed(block) => block.written.as_deref(),
        }
    }
}

/// The values of several quantities for some consecutive cells, or for the particles among them
/// that count.
pub struct Batch<'a> {
    program: &'a Program<'a>,
    loaded: &'a [Loaded],
    registers: &'a [Register],
    /// Its cells among those of the window.
    pub(crate) range: Range<usize>,
    /// Unless all are kept and written: the kept ones' positions, and each quantity's values.
    picked: Option<(&'a [u16], &'a [Block])>,
    /// The stored position of the window's first particle, and the distance to the next.
    first: (u64, i64),
}

impl Batch<'_> {
    /// How many cells or particles it holds.
    pub fn len(&self) -> usize {
        self.picked.map_or(self.range.len(), |(kept, _)| kept.len())
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values of the quantity at that position; NaN where they are unwritten.
    pub fn values(&self, quantity: usize) -> &[f64] {
        match self.picked {
            Some((_, blocks)) => &blocks[quantity].values,
            None => &self.registers[self.program.outputs[quantity].step].0[..self.range.len()],
        }
    }

    /// For each of those values, whether it is written; `None` if all are.
    pub fn written(&self, quantity: usize) -> Option<&[bool]> {
        self.picked?.1[quantity].written.as_deref()
    }

    /// The stored position of each particle.
    pub fn indices(&self) -> impl Iterator<Item = u64> {
        let (first, step) = self.first;
        self.positions().map(move |at| first.wrapping_add_signed(at as i64 * step))
    }

    /// The position of each cell in the window.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.len())
            .map(|at| self.range.start + self.picked.map_or(at, |(kept, _)| kept[at].into()))
    }

    /// The whole window of a quantity that is a stored array, if it is one.
    fn stored(&self, quantity: usize) -> Option<Cells<'_>> {
        match self.program.steps[self.program.outputs[quantity].step] {
            Step::Load { operand, factor: 1.0, .. } => Some(self.loaded[operand].cells()),
            _ => None,
        }
    }

    /// Appends the bytes of a quantity's values in its [type](crate::Quantity::dtype).
    pub fn append_cells(&self, quantity: usize, bytes: &mut Vec<u8>) {
        match (self.stored(quantity).filter(|_| self.program.outputs[quantity].exact), self.picked)
        {
            (None, _) => bytes.extend_from_slice(bytemuck::cast_slice(self.values(quantity))),
            (Some(cells), None) => bytes.extend_from_slice(cells.slice(self.range.clone()).bytes()),
            (Some(cells), _) => self
                .positions()
                .for_each(|at| bytes.extend_from_slice(cells.slice(at..at + 1).bytes())),
        }
    }

    /// Appends the written ones of a stored array's values, as ids.
    pub(in crate::expression) fn append_ids(&self, quantity: usize, ids: &mut Vec<u64>) {
        let Some(cells) = self.stored(quantity) else { return };
        let written = self
            .positions()
            .zip(0..)
            .filter(|&(_, at)| self.written(quantity).is_none_or(|own| own[at]));
        written.for_each(|(at, _)| each_id(cells.slice(at..at + 1), |id| ids.push(id)));
    }
}
