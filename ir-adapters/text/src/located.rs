//! Errors that know where in the text they arose.

use std::fmt;

use crate::Span;

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Position {
    /// Where byte `offset` lies in `text`, in time linear in `offset`.
    ///
    /// An offset past the end counts as the end.
    pub fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1);
        Self {
            line: 1 + memchr::memchr_iter(b'\n', before.as_bytes()).count(),
            column: 1 + before[line_start..].chars().count(),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// An error of kind `K` with its place. Prints as `line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located<K>(Box<(K, Span, Position)>);

impl<K> Located<K> {
    /// Places `kind` at `span` of `text`.
    #[cold]
    pub fn new(kind: K, text: &str, span: Span) -> Self {
        // Boxed, so that a `Result` in a reader's inner loop stays small.
        Self(Box::new((kind, span, Position::of(text, span.start()))))
    }

    /// What went wrong.
    pub fn kind(&self) -> &K {
        &self.0.0
    }

    /// The text at fault.
    pub fn span(&self) -> Span {
        self.0.1
    }

    /// Where the text at fault starts.
    pub fn position(&self) -> Position {
        self.0.2
    }
}

impl<K: fmt::Display> fmt::Display for Located<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.position(), self.kind())
    }
}

impl<K: fmt::Display + fmt::Debug> std::error::Error for Located<K> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let error = Located::new("odd", "a\r\nné x", Span::new(7, 8));
        assert_eq!(error.to_string(), "2:4: odd");
    }

    #[test]
    fn offsets_off_a_boundary_do_not_panic() {
        assert_eq!(Position::of("é", 1), Position { line: 1, column: 1 });
        assert_eq!(Position::of("é\n", 9), Position { line: 2, column: 1 });
    }
}
