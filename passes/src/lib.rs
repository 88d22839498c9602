//! Compiler passes for any IR that implements the traits of [`meetpoint::edit`].
//!
//! They use only the public API of `meetpoint`, so each is also an example of writing your own.
//!
//! # What holds for every pass
//!
//! - It is a function named after the pass, `fn pass<C: EditCode + ?Sized>(code: &mut C)`, whose
//!   bounds say what else it needs of the IR.
//! - It takes code in SSA form, which it does not check, and leaves it so unless it is `from_ssa`.
//! - One that only improves code returns whether it changed anything, and leaves alone what the IR
//!   will not let it change.
//! - One that promises a form returns that in a `Result`, whose error, such as a
//!   [`Refusal`](meetpoint::edit::Refusal), names the block in the way. The code then still does
//!   what it did.
//! - None removes a loop that may not end, recurses, or depends on the order of hashes.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod constants;
mod critical_edges;
mod dce;
mod gvn;
mod lcssa;
mod licm;
mod loop_simplify;
mod make_reducible;
mod sccp;
mod simplify_cfg;
mod ssa_form;

pub use constants::{Constants, ConstantsOf};
pub use critical_edges::split_critical_edges;
pub use dce::{dce, dce_under, dce_with};
pub use gvn::gvn;
pub use lcssa::lcssa;
pub use licm::licm;
pub use loop_simplify::loop_simplify;
pub use make_reducible::make_reducible;
pub use sccp::sccp;
pub use simplify_cfg::simplify_cfg;
pub use ssa_form::{FromSsaError, FromSsaErrorOf, MOST_JOIN_INPUTS, from_ssa, to_ssa};
