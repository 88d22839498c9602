//! How a text ends its lines.

use crate::Span;

/// The end of the first line, if that is a carriage return with no line feed.
///
/// To a reader that splits at line feeds such a text is one line, and perhaps one comment.
#[doc(hidden)] // For the readers of this workspace, and no promise to others.
pub fn lone_carriage_return(text: &str) -> Option<Span> {
    let first_line = text.split('\n').next()?;
    first_line.trim_ascii_end().find('\r').map(|at| Span::new(at, at + 1))
}
