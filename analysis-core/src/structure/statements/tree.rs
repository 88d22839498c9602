//! The statements as a tree.

use core::fmt;
use core::ops::Range;

use super::{Statements, Step};

/// Statements that run in turn.
#[derive(Clone)]
pub struct Sequence<'a, B> {
    pub(super) all: &'a Statements<B>,
    pub(super) steps: Range<usize>,
}

/// A [`Step`], with all that stands in its scope.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each is the step of the same name")]
pub enum Statement<'a, B: Copy> {
    Code(B),
    Block(Sequence<'a, B>),
    Loop { body: Sequence<'a, B>, merge: Option<B>, goes_on: Option<u32> },
    Branch { flag: Option<u32>, arms: Arms<'a, B>, merge: Option<B> },
    Break(u32),
    Continue(u32),
    Set { flag: u32, value: u32 },
}

/// The arms of a branch, in order.
#[derive(Clone, Debug)]
pub struct Arms<'a, B: Copy>(Sequence<'a, B>);

/// One arm of a branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arm<'a, B: Copy> {
    /// The slots, or the values of the flag, that lead to it.
    pub cases: &'a [u32],
    /// What it holds.
    pub body: Sequence<'a, B>,
}

impl<'a, B: Copy> Sequence<'a, B> {
    /// Whether no statement is left.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Takes the steps between `first` and its end, and so many `more`.
    fn take_inner(&mut self, first: usize, more: usize) -> Self {
        let end = self.all.list.ends[first] as usize;
        self.steps.start = end + more;
        Self { all: self.all, steps: first + 1..end }
    }
}

impl<'a, B: Copy> Iterator for Sequence<'a, B> {
    type Item = Statement<'a, B>;

    fn next(&mut self) -> Option<Self::Item> {
        let index = self.steps.next()?;
        Some(match self.all.step(index) {
            Step::Code(block) => Statement::Code(block),
            Step::Block => Statement::Block(self.take_inner(index, 1)),
            Step::Loop { merge, goes_on } => {
                Statement::Loop { body: self.take_inner(index, 1), merge, goes_on }
            }
            Step::Branch { flag, merge } => {
                Statement::Branch { flag, arms: Arms(self.take_inner(index, 1)), merge }
            }
            Step::Break(depth) => Statement::Break(depth),
            Step::Continue(depth) => Statement::Continue(depth),
            Step::Set { flag, value } => Statement::Set { flag, value },
            Step::Arm(_) | Step::End => unreachable!("a sequence ends before these"),
        })
    }
}

impl<'a, B: Copy> Iterator for Arms<'a, B> {
    type Item = Arm<'a, B>;

    fn next(&mut self) -> Option<Self::Item> {
        let index = self.0.steps.next()?;
        let Step::Arm(cases) = self.0.all.step(index) else {
            unreachable!("a branch holds only arms")
        };
        Some(Arm { cases, body: self.0.take_inner(index, 0) })
    }
}

impl<B> fmt::Debug for Sequence<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sequence").field(&self.steps).finish()
    }
}
