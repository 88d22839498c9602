//! What every check returns when it finds something wrong.

use std::fmt;

/// A wrong answer, a broken promise or an unsafe change, with the graph or program that shows it.
///
/// It prints the same through `Debug`, so that `unwrap` gives a readable failure. The wording is for
/// people, and may change.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{report}")]
pub struct Failure {
    pub(crate) block: Option<usize>,
    pub(crate) report: String,
}

impl Failure {
    pub(crate) fn new(report: String) -> Self {
        Self { block: None, report }
    }

    /// The block that the question was about, if it was about one block of a graph.
    pub fn block(&self) -> Option<usize> {
        self.block
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}
