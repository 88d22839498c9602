//! Why a text cannot be read or rewritten.

use meetpoint_text::{Located, MAX_TEXT_BYTES, Span};

/// A cause and its place in the text.
pub type Error = Located<ErrorKind>;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a text cannot be read or rewritten. Names of functions, blocks and values are given without
/// their sigil.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text starts with the magic number of bitcode.
    #[error("this is LLVM bitcode; run `llvm-dis` to turn it into text")]
    Bitcode,
    /// The text starts with this, as no module does.
    #[error("this is not LLVM IR: it starts with {0}")]
    NotIr(String),
    /// The text is longer than [`MAX_TEXT_BYTES`].
    #[error("the text is longer than the limit of {MAX_TEXT_BYTES} bytes")]
    TextTooLong,
    /// The grammar calls for something else here.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Expected {
        /// What could have stood here.
        expected: &'static str,
        /// What does.
        found: String,
    },
    /// A bracket, a string or a comment has no end.
    #[error("this {0} is never closed")]
    Unclosed(&'static str),
    /// The text ends inside this function.
    #[error("function `@{0}` is cut off: it has no closing `}}`")]
    CutOff(String),
    /// The text has a `source_filename`, yet lacks the global or metadata that is written like this.
    #[error(
        "`{0}` is never defined, so the module seems cut off; to read a part of one, remove its \
         `source_filename` line"
    )]
    Incomplete(String),
    /// This function's body is empty.
    #[error("function `@{0}` has no blocks")]
    NoBlocks(String),
    /// This block runs into the next, or into the end of the function.
    #[error("block `%{0}` does not end with a terminator")]
    MissingTerminator(String),
    /// An unknown instruction names a block, so the edges cannot be told.
    #[error("this names a label, but is no terminator of LLVM 22")]
    UnknownTerminator,
    /// No block of the function has this name.
    #[error("unknown label `%{0}`")]
    UnknownBlock(String),
    /// Two blocks have this name.
    #[error("duplicate block `%{0}`")]
    DuplicateBlock(String),
    /// A block has this name, and it is also defined or used as a value.
    #[error("`%{0}` names both a block and a value")]
    BlockAsValue(String),
    /// This name is given to an instruction that has no result.
    #[error("`%{0}` names an instruction that has no result")]
    NamedVoid(String),
    /// A function cannot be rewritten safely.
    #[error("cannot rewrite `@{function}`: {reason}")]
    #[non_exhaustive]
    Refused {
        /// The function's name.
        function: String,
        /// What stands in the way.
        reason: String,
    },
}

/// An error whose line is not known yet. Counting lines takes a pass over the module, which the
/// many callers that try a parse and drop its error must not pay for.
#[derive(Debug)]
pub(crate) struct SyntaxError(Box<(ErrorKind, Span)>);

pub(crate) type Parsed<T> = std::result::Result<T, SyntaxError>;

impl SyntaxError {
    pub(crate) fn new(kind: ErrorKind, span: Span) -> Self {
        Self(Box::new((kind, span)))
    }

    pub(crate) fn locate(self, text: &str) -> Error {
        let (kind, span) = *self.0;
        Error::new(kind, text, span)
    }
}
