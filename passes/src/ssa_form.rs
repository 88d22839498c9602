//! Into SSA form, and out of it.

use core::fmt::{self, Debug, Display};

use meetpoint::Cfg;
use meetpoint::code::Code;
use meetpoint::edit::{EditCopies, EditVariables, Refusal};
use meetpoint::ssa::{DestructError, Method, TooManyInputs, construct_within, destruct};

/// The most inputs that the joins added by [`to_ssa`] or [`lcssa`](crate::lcssa) may have in all.
/// Each of `n` values may need a join of `n` inputs, so a small function could otherwise use up the memory.
pub const MOST_JOIN_INPUTS: usize = 10_000_000;

/// Promotes the variables that are only read and written to values, as LLVM's `mem2reg` does.
///
/// # Errors
///
/// If the joins would have more than [`MOST_JOIN_INPUTS`] inputs. Nothing is then changed.
pub fn to_ssa<C: EditVariables + ?Sized>(code: &mut C) -> Result<bool, TooManyInputs> {
    let plan = construct_within(code, Method::default(), MOST_JOIN_INPUTS)?;
    plan.apply(code);
    Ok(!plan.promoted().is_empty())
}

/// Replaces every join with copies, or with a stack slot where the IR has no mutable registers.
///
/// # Errors
///
/// If the code is not in SSA form, or some copy has no place. Nothing is then changed.
pub fn from_ssa<C: EditCopies + ?Sized>(code: &mut C) -> Result<bool, FromSsaErrorOf<C>> {
    let plan = destruct(code).map_err(FromSsaError::NoPlan)?;
    plan.apply(code).map_err(FromSsaError::Refused)
}

/// Why [`from_ssa`] left code as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FromSsaError<B, I, V> {
    /// No copies would do.
    NoPlan(DestructError<B, I, V>),
    /// The IR cannot make the copies.
    Refused(Refusal<B, I>),
}

/// The type of [`FromSsaError`] for the IR `C`.
pub type FromSsaErrorOf<C> = FromSsaError<<C as Cfg>::Block, <C as Code>::Inst, <C as Code>::Value>;

impl<B: Copy + Debug, I, V: Copy + Debug> Display for FromSsaError<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPlan(error) => Display::fmt(error, f),
            Self::Refused(refusal) => Display::fmt(refusal, f),
        }
    }
}

impl<B: Copy + Debug, I: Debug, V: Copy + Debug> core::error::Error for FromSsaError<B, I, V> {}
