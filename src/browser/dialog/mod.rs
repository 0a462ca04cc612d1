//! A line to type into, and beneath it what can be made of the text.
//!
//! Each dialog is a function from that text to [`Suggestions`]. It runs as a job, so it may read.

mod choices;
mod expression;
mod prompt;

pub use self::choices::{Action, Choice, MOST_CHOICES, Run, Suggestions, rank};
pub use self::expression::{Vocabulary, bind_in_full, describe, split_at_commas};
pub use self::prompt::{Dialog, TALL};
