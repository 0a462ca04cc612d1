//! The keys that choose what is seen of an array, which its plot, table and chunks have in common.

use super::behavior::{Hint, Reply, after};
use crate::browser::context::{Context, Selected};
use crate::browser::cursor::Lineouts;
use crate::browser::keys::Command;
use crate::browser::report::Tone;
use crate::view::{Field, PARTS, Transform};

/// In degrees.
const ANGLE_STEP: f64 = 5.0;

pub fn apply(command: Command, context: &mut Context) -> Reply {
    let Selected::Field(field) = &context.selected else { return Reply::Unused };
    let cursor = &mut context.cursor;
    match command {
        Command::Plane => cursor.cut_mut(field).turn(field),
        Command::Zoom { closer } => cursor.cut_mut(field).zoom(field, closer),
        Command::Reset => cursor.cut_mut(field).reset(),
        Command::Slice(steps) => {
            match (field.reading.theta, hidden_axis(field, &cursor.section(field).shown)) {
                (Some(theta), _) => {
                    let steps =
                        (theta.to_degrees() / ANGLE_STEP).round() + steps.clamp(-9, 9) as f64;
                    cursor.reading.theta =
                        Some((steps * ANGLE_STEP).rem_euclid(360.0).to_radians());
                }
                (None, Some(axis)) => {
                    let far = (field.shape[axis] / 10).max(2) as i64;
                    let cells = if steps.abs() > 1 { far * steps.signum() } else { steps };
                    cursor.cut_mut(field).shift(field, axis, cells);
                }
                (None, None) => {}
            }
        }
        Command::Level => next_level(context),
        Command::Modes => {
            cursor.reading.theta = cursor.reading.theta.xor(Some(0.0));
            let how = match cursor.reading.theta {
                Some(_) => "summed; , and . turn the plane",
                None => "shown mode by mode; , and . step through them",
            };
            context.say(&format!("thetaMode meshes are {how}"), Tone::Heading);
        }
        Command::Variant if field.dtype.is_complex() => {
            cursor.reading.part = after(&PARTS.map(|(part, _)| part), cursor.reading.part);
        }
        Command::Variant => context.say("these values are not complex", Tone::Warning),
        _ => return Reply::Unused,
    }
    Reply::Done
}

/// Goes from all levels to each alone, and keeps the place.
fn next_level(context: &mut Context) {
    let Some(before) = context.field().filter(|field| !field.levels.is_empty()).cloned() else {
        return context.say("this mesh has no refinement levels", Tone::Warning);
    };
    let ring = Vec::from_iter([None].into_iter().chain(before.levels.iter().copied().map(Some)));
    context.cursor.reading.level = after(&ring, before.reading.level);
    context.resolve();
    if let Selected::Field(field) = &context.selected {
        *context.cursor.cut_mut(field) = context.cursor.cut(&before).moved(&before, field);
    }
}

pub fn toggle_transform(transform: Transform, context: &mut Context) {
    let Some(field) = context.field() else { return };
    let (axes, shown) = (field.free_axes().len(), context.cursor.section(field).shown.len());
    let cursor = &mut context.cursor;
    let is_line = shown < 2 || matches!(cursor.lineouts, Lineouts::Only(_));
    if cursor.transform.take().is_none_or(|before| before != transform) {
        cursor.transform = Some(transform);
        // A plane has no spectrum, and no projection unless an axis is hidden, but its lines do.
        if !is_line
            && (transform == Transform::Spectrum || transform == Transform::Projection && axes == 2)
        {
            cursor.lineouts = Lineouts::Only(0);
        }
    }
}

/// The axis along which the slice moves.
fn hidden_axis(field: &Field, shown: &[usize]) -> Option<usize> {
    (0..field.shape.len()).rfind(|axis| !shown.contains(axis) && field.shape[*axis] > 1)
}

pub fn hints(context: &Context) -> Vec<Hint> {
    let Some(field) = context.field() else { return Vec::new() };
    let mut hints = match (field.reading.theta, field.mode_axis) {
        (Some(_), _) => vec![(", .", "angle"), ("m", "modes")],
        (_, Some(_)) => vec![(", .", "mode"), ("m", "sum")],
        _ if field.free_axes().len() > 2 => {
            vec![(", .", "slice"), ("p", "plane"), ("P", "project")]
        }
        _ => Vec::new(),
    };
    hints.extend(field.dtype.is_complex().then_some(("v", "part")));
    hints
}
