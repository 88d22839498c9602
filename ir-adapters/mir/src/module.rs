//! A `.mir` file, as a list of functions that are yet to be read.

use std::borrow::Cow;

use meetpoint_text::Span;

use crate::{Error, Function, read};

/// A `.mir` file.
#[derive(Clone, Debug)]
pub struct Module<'a> {
    pub(crate) text: &'a str,
    pub(crate) triple: Option<&'a str>,
    pub(crate) definitions: Vec<FunctionText<'a>>,
}

impl<'a> Module<'a> {
    /// Finds the functions in `text`, in one quick pass over its lines.
    ///
    /// # Errors
    ///
    /// If the YAML around the bodies is malformed or cut off. A fault inside a body is found by
    /// [`FunctionText::parse`].
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        read::module(text)
    }

    /// The text that the module was read from.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The target triple of the embedded LLVM IR, or else the one on a test's `RUN:` line.
    pub fn triple(&self) -> Option<&'a str> {
        self.triple
    }

    /// The functions that have a block, in file order. They can be read in parallel.
    pub fn functions(
        &self,
    ) -> impl DoubleEndedIterator<Item = FunctionText<'a>> + ExactSizeIterator + Clone {
        self.definitions.iter().copied()
    }
}

/// A function whose body has been found but not read.
#[derive(Clone, Copy)]
pub struct FunctionText<'a> {
    /// The whole file.
    pub(crate) text: &'a str,
    pub(crate) triple: Option<&'a str>,
    /// The value of `name:`, as it is written.
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    /// The value of `registers:`.
    pub(crate) registers: Span,
    /// The values of `callSites:` and `calledGlobals:`, which name calls by block and offset.
    pub(crate) call_lists: [Span; 2],
    /// The value of `body:`.
    pub(crate) body: Span,
    /// Whether the file's LLVM IR declares `llvm.assume`, or is left out.
    pub(crate) may_have_assumptions: bool,
    /// Whether it has a header and follows its LLVM IR, so that a key that it lacks has its default.
    pub(crate) is_whole: bool,
    /// Whether the header has keys that `llc -simplify-mir` leaves out.
    pub(crate) has_full_header: bool,
    /// Whether `llc` seems to have printed the file, yet its closing `...` is missing here.
    pub(crate) may_be_cut_off: bool,
}

impl<'a> FunctionText<'a> {
    /// The function's name, without quotes. It is empty for blocks pasted without a header.
    pub fn name(self) -> Cow<'a, str> {
        read::scalar(self.name).unwrap_or_default()
    }

    /// The function's YAML document.
    pub fn span(self) -> Span {
        self.span
    }

    /// Reads the function, in time linear in its length.
    ///
    /// # Errors
    ///
    /// If the body is malformed, names a block that it lacks, or has a block whose successors
    /// cannot be told.
    pub fn parse(self) -> Result<Function<'a>, Error> {
        read::function(&self)
    }
}

impl std::fmt::Debug for FunctionText<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FunctionText")
            .field("name", &self.name())
            .field("span", &self.span)
            .finish_non_exhaustive()
    }
}
