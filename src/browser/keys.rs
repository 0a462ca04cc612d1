//! The keys. Input and the help screen are both made from this one table.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use self::Command as C;
use self::Direction::{East, North, South, West};
use crate::view::Transform;

/// What a key asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Move(Direction, Stride),
    Open,
    Back,
    SwitchFocus,
    Search,
    Expression,
    ChooseSeries,
    ChooseSecondRun,
    Difference,
    Show(View),
    Step(isize),
    GoTo,
    Play,
    Follow,
    FindNan { everywhere: bool },
    Lineouts,
    Plane,
    Slice(i64),
    Zoom { closer: bool },
    Reset,
    Modes,
    Transform(Transform),
    Level,
    Add,
    Variant,
    Spectrum,
    Quantity(usize),
    Filter,
    Box,
    ZoomToBox,
    Hold,
    Scale,
    Colormap,
    Clip,
    Lock,
    ReadRest,
    Copy,
    Save,
    Help,
    Quit,
}

impl Command {
    /// Whether the keys after it may be text.
    pub fn opens_dialog(self) -> bool {
        matches!(
            self,
            C::Search
                | C::Expression
                | C::ChooseSecondRun
                | C::Add
                | C::ChooseSeries
                | C::GoTo
                | C::Variant
                | C::Quantity(_)
                | C::Filter
                | C::Copy
                | C::Save
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    West,
    South,
    North,
    East,
}

impl Direction {
    pub fn vertical(up: bool) -> Self {
        if up { North } else { South }
    }

    pub fn is_sideways(self) -> bool {
        matches!(self, West | East)
    }

    /// Whether it is the way in which one reads.
    pub fn is_forward(self) -> bool {
        matches!(self, South | East)
    }
}

/// How far a key moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Step,
    Leap,
    End,
}

impl Stride {
    /// In rows or columns, where a leap is so many.
    pub fn distance(self, direction: Direction, leap: usize) -> isize {
        let distance = [1, leap.max(1) as isize, isize::MAX][self as usize];
        if direction.is_forward() { distance } else { -distance }
    }
}

/// What the large pane shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Plot,
    Values,
    Attributes,
    Chunks,
    Time,
    Space,
    Check,
}

impl View {
    /// In the order of their keys, from 1.
    pub const TABS: [(Self, &str); 7] = [
        (Self::Plot, "plot"),
        (Self::Values, "values"),
        (Self::Attributes, "attrs"),
        (Self::Chunks, "chunks"),
        (Self::Time, "time"),
        (Self::Space, "space"),
        (Self::Check, "check"),
    ];

    /// Whether it is about the whole series, and not about the selection.
    pub fn is_of_series(self) -> bool {
        matches!(self, Self::Space | Self::Check)
    }
}

/// A line of the help, with the keys that it is about.
pub struct Binding {
    pub label: &'static str,
    pub help: &'static str,
    keys: &'static [(KeyCode, Command)],
}

const fn bind(
    label: &'static str,
    help: &'static str,
    keys: &'static [(KeyCode, Command)],
) -> Binding {
    Binding { label, help, keys }
}

const fn step(direction: Direction) -> Command {
    C::Move(direction, Stride::Step)
}

const fn leap(direction: Direction) -> Command {
    C::Move(direction, Stride::Leap)
}

#[rustfmt::skip]
pub const SECTIONS: [(&str, &[Binding]); 7] = [
    ("Views", &[
        bind("1 2 3", "plot, values, attributes", &[(Char('1'), C::Show(View::Plot)), (Char('2'), C::Show(View::Values)), (Char('3'), C::Show(View::Attributes))]),
        bind("4 5", "chunks, over time", &[(Char('4'), C::Show(View::Chunks)), (Char('5'), C::Show(View::Time))]),
        bind("6 7", "space, what is broken", &[(Char('6'), C::Show(View::Space)), (Char('7'), C::Show(View::Check))]),
    ]),
    ("Time", &[
        bind("[ ]", "previous, next iteration", &[(Char('['), C::Step(-1)), (Char(']'), C::Step(1))]),
        bind("{ }", "first, last iteration", &[(Char('{'), C::Step(isize::MIN)), (Char('}'), C::Step(isize::MAX))]),
        bind("g", "go to an iteration", &[(Char('g'), C::GoTo)]),
        bind("Space", "play", &[(Char(' '), C::Play)]),
        bind("F", "follow a running job", &[(Char('F'), C::Follow)]),
        bind("n N", "first NaN (N: in selection)", &[(Char('n'), C::FindNan { everywhere: true }), (Char('N'), C::FindNan { everywhere: false })]),
    ]),
    ("Moving", &[
        bind("←↓↑→ hjkl", "move in the tree or view", &[
            (Left, step(West)), (Down, step(South)), (Up, step(North)), (Right, step(East)),
            (Char('h'), step(West)), (Char('j'), step(South)), (Char('k'), step(North)), (Char('l'), step(East)),
        ]),
        bind("HJKL", "move far, or pan", &[
            (Char('H'), leap(West)), (Char('J'), leap(South)), (Char('K'), leap(North)), (Char('L'), leap(East)),
            (PageDown, leap(South)), (PageUp, leap(North)), (Home, C::Move(North, Stride::End)), (End, C::Move(South, Stride::End)),
        ]),
        bind("Tab", "from tree to view, and back", &[(Tab, C::SwitchFocus), (BackTab, C::SwitchFocus)]),
        bind("Enter Esc", "open, back", &[(Enter, C::Open), (Esc, C::Back)]),
        bind("=", "expression, as in E/x-c*B/y", &[(Char('='), C::Expression)]),
        bind("/", "search paths, attributes", &[(Char('/'), C::Search)]),
        bind("o O", "open a series, a second run", &[(Char('o'), C::ChooseSeries), (Char('O'), C::ChooseSecondRun)]),
        bind("d", "difference of the two runs", &[(Char('d'), C::Difference)]),
    ]),
    ("Meshes", &[
        bind("x", "lineouts, starting on axis", &[(Char('x'), C::Lineouts)]),
        bind("p P", "next plane, projection", &[(Char('p'), C::Plane), (Char('P'), C::Transform(Transform::Projection))]),
        bind(", . < >", "move the slice or the angle", &[(Char(','), C::Slice(-1)), (Char('.'), C::Slice(1)), (Char('<'), C::Slice(-10)), (Char('>'), C::Slice(10))]),
        bind("E S", "envelope, Fourier spectrum", &[(Char('E'), C::Transform(Transform::Envelope)), (Char('S'), C::Transform(Transform::Spectrum))]),
        bind("m R", "modes, refinement levels", &[(Char('m'), C::Modes), (Char('R'), C::Level)]),
    ]),
    ("Particles", &[
        bind("e", "energy spectrum, and back", &[(Char('e'), C::Spectrum)]),
        bind("X Y", "pick the quantities", &[(Char('X'), C::Quantity(0)), (Char('Y'), C::Quantity(1))]),
        bind("f b", "filter by a cut, by a box", &[(Char('f'), C::Filter), (Char('b'), C::Box)]),
        bind("B", "hold those that pass", &[(Char('B'), C::Hold)]),
    ]),
    ("Plots", &[
        bind("+ - 0", "zoom in, out, reset", &[(Char('+'), C::Zoom { closer: true }), (Char('-'), C::Zoom { closer: false }), (Char('0'), C::Reset)]),
        bind("z", "zoom to a patch or the box", &[(Char('z'), C::ZoomToBox)]),
        bind("v", "what 5 plots; complex part", &[(Char('v'), C::Variant)]),
        bind("a", "add a layer or a curve", &[(Char('a'), C::Add)]),
        bind("s c", "scale, colour map", &[(Char('s'), C::Scale), (Char('c'), C::Colormap)]),
        bind("% r", "clip, lock the range", &[(Char('%'), C::Clip), (Char('r'), C::Lock)]),
    ]),
    ("Other", &[
        bind("y w", "copy command, write a file", &[(Char('y'), C::Copy), (Char('w'), C::Save)]),
        bind("!", "read the rest of large data", &[(Char('!'), C::ReadRest)]),
        bind("? q", "help, quit", &[(Char('?'), C::Help), (Char('q'), C::Quit)]),
    ]),
];

/// Ctrl-C, which quits whatever else is going on.
pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}

/// Ctrl-Z, which raw mode keeps from the shell.
pub fn is_suspension(key: KeyEvent) -> bool {
    key == KeyEvent::new(Char('z'), KeyModifiers::CONTROL)
}

/// An Enter that was typed before raw mode began arrives as a line feed, which is Ctrl-J.
pub fn normal(key: KeyEvent) -> KeyEvent {
    if key == KeyEvent::new(Char('j'), KeyModifiers::CONTROL) { Enter.into() } else { key }
}

/// The command of a key press.
pub fn command(key: KeyEvent) -> Option<Command> {
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return None;
    }
    let mut keys =
        SECTIONS.iter().flat_map(|(_, bindings)| *bindings).flat_map(|binding| binding.keys);
    keys.find(|(code, _)| *code == key.code).map(|&(_, command)| command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_one_meaning_and_is_in_the_manual() {
        let manual = include_str!("../../docs/browser.md");
        for binding in SECTIONS.iter().flat_map(|(_, bindings)| *bindings) {
            for &(code, meaning) in binding.keys {
                assert_eq!(command(code.into()), Some(meaning), "{code}");
            }
            for key in binding.label.split(' ') {
                assert!(manual.contains(&format!("`{key}`")), "{key}");
            }
        }
    }
}
