//! Why a dump was refused.

use meetpoint_text::{Located, MAX_TEXT_BYTES};

/// An [`ErrorKind`] with its line and column.
pub type Error = Located<ErrorKind>;

/// What is wrong with a dump.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Something else stands where Sparse would have printed this.
    #[error("expected {expected}")]
    #[non_exhaustive]
    Expected {
        /// What could have stood here.
        expected: &'static str,
    },
    /// A string or an `asm` template is opened and never closed.
    #[error("this {0} is never closed")]
    Unclosed(&'static str),
    /// This block does not end in a branch, a `ret` or an `unreachable`.
    #[error("block `{0}` has no terminator; is the dump cut off?")]
    MissingTerminator(String),
    /// Sparse stopped in the middle of this function, at an instruction too long for it to print.
    #[error("Sparse gave up here, on an instruction too long for it to print")]
    Abandoned,
    /// No block has this label.
    #[error("no block is labelled `{0}`")]
    UnknownBlock(String),
    /// Two blocks have this label.
    #[error("block `{0}` is defined twice")]
    DuplicateBlock(String),
    /// The text is longer than [`MAX_TEXT_BYTES`].
    #[error("the dump is longer than the limit of {MAX_TEXT_BYTES} bytes")]
    TextTooLong,
}
