//! A dump, as a list of functions that are yet to be read.

use std::fmt;

use meetpoint_text::Span;

use crate::{Error, Function, read};

/// What one run of Sparse printed.
#[derive(Clone, Debug)]
pub struct Module<'a> {
    text: &'a str,
    definitions: Vec<FunctionText<'a>>,
}

impl<'a> Module<'a> {
    /// Finds the functions in `text`, passing over warnings and debugging output.
    ///
    /// # Errors
    ///
    /// If `text` is not a dump at all. A fault inside a function is found by [`FunctionText::parse`].
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        Ok(Self { text, definitions: read::definitions(text)? })
    }

    /// The dump itself.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The functions in file order, each as often as it was dumped. They can be read in parallel.
    pub fn functions(
        &self,
    ) -> impl DoubleEndedIterator<Item = FunctionText<'a>> + ExactSizeIterator + Clone {
        self.definitions.iter().copied()
    }
}

/// A function that has been found but not read.
#[derive(Clone, Copy)]
pub struct FunctionText<'a> {
    /// The whole dump.
    pub(crate) text: &'a str,
    pub(crate) name: &'a str,
    pub(crate) span: Span,
}

impl<'a> FunctionText<'a> {
    /// The function's name. It is empty for blocks pasted without one.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// The text from the function's name to the next function's.
    pub fn span(self) -> Span {
        self.span
    }

    /// Reads the function, in time linear in its length.
    ///
    /// # Errors
    ///
    /// If an instruction is malformed, a label is unknown or repeated, or a block is cut off.
    pub fn parse(self) -> Result<Function<'a>, Error> {
        read::function(self).map_err(|error| read::abandonment(&self).unwrap_or(error))
    }
}

impl fmt::Debug for FunctionText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FunctionText({:?})", self.name)
    }
}
