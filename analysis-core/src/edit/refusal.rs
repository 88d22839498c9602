//! Why code is left as it was.

use alloc::borrow::Cow;
use alloc::format;
use core::fmt::{self, Debug, Display};

use super::{Block, Editable, Editor, Inst};

/// The most inputs of joins, or instructions, that one step may add. Each of `n` values may need a join
/// of `n` inputs, so a small function could otherwise use up the memory.
pub const MOST_ADDED: usize = 10_000_000;

/// Why a function cannot be read or written back, or a pass cannot be done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal<B = Block, I = Inst> {
    /// The block where the trouble lies, unless it is with the function as a whole.
    pub block: Option<B>,
    /// The instruction, if one is to blame.
    pub inst: Option<I>,
    /// A phrase such as "this edge cannot be split".
    pub reason: Cow<'static, str>,
}

/// The type of [`Refusal`] for `C`, which is an IR or an [`Editor`].
pub type RefusalOf<C> = Refusal<<C as Editable>::EditedBlock, <C as Editable>::EditedInst>;

impl<B, I> Refusal<B, I> {
    /// A refusal at `block`, and at `inst` in it if one is given.
    pub fn new(block: B, inst: Option<I>, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { block: Some(block), inst, reason: reason.into() }
    }

    /// A refusal of the function as a whole.
    pub fn whole(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { block: None, inst: None, reason: reason.into() }
    }

    /// The refusal to add more than [`MOST_ADDED`] of these `things`.
    pub fn too_many(things: &str) -> Self {
        Self::whole(format!("the result would exceed the limit of {MOST_ADDED} {things}"))
    }
}

impl Editor {
    /// A refusal at `inst`.
    pub fn refusal(&self, inst: Inst, reason: impl Into<Cow<'static, str>>) -> Refusal {
        Refusal::new(self.block_of(inst), Some(inst), reason)
    }
}

impl<B: Debug, I> Display for Refusal<B, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.block.iter().try_for_each(|block| write!(f, "in block {block:?}, "))?;
        f.write_str(&self.reason)
    }
}

impl<B: Debug, I: Debug> core::error::Error for Refusal<B, I> {}
