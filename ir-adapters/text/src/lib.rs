//! What Meetpoint's text readers and writers share: [`Span`]s of source text, errors that are
//! [`Located`] in it, and [`Edits`] that leave the rest of a file as it was.

mod edits;
mod ids;
mod located;
mod span;

pub use edits::Edits;
pub use located::{Located, Position};
pub use span::{MAX_TEXT_BYTES, Span};
