//! Outlines in box-drawing characters.

use std::collections::BTreeMap;

use ratatui::{buffer::Buffer, style::Style};

use super::frame::Frame;
use crate::plot::Segment;

const LEFT: usize = 1;
const RIGHT: usize = 2;
const UP: usize = 4;
const DOWN: usize = 8;
/// By the sum of the directions in which lines leave a cell.
const JOINTS: [char; 16] =
    ['┼', '─', '─', '─', '│', '┘', '└', '┴', '│', '┐', '┌', '┬', '│', '┤', '├', '┼'];

pub(super) fn draw(segments: &[Segment], style: Style, frame: &Frame, buffer: &mut Buffer) {
    let mut joints = BTreeMap::<(u16, u16), usize>::new();
    let flag = |is: bool, direction: usize| if is { direction } else { 0 };
    for &[from, to] in segments {
        let (left, right) = (frame.column(from[0]), frame.column(to[0]));
        let (top, bottom) = (frame.row(to[1]), frame.row(from[1]));
        for (x, y) in (left..=right).flat_map(|x| (top..=bottom).map(move |y| (x, y))) {
            *joints.entry((x, y)).or_default() |= flag(x > left, LEFT)
                | flag(x < right, RIGHT)
                | flag(y > top, UP)
                | flag(y < bottom, DOWN);
        }
    }
    for (place, joint) in joints {
        // A NaN is never hidden.
        if buffer[place].symbol() != "×" {
            buffer[place].set_char(JOINTS[joint]).set_style(style);
        }
    }
}
