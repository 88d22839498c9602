//! Compiler passes for any IR that implements [`WriteBack`](meetpoint::edit::WriteBack), and the
//! [`Pipeline`] that runs them.
//!
//! They use only the public API of `meetpoint`, so each is also an example of writing your own.
//!
//! # What holds for every pass
//!
//! - It is a function named after the pass, which takes an [`Editor`]. Given an IR instead, it reads
//!   that, runs, and writes it back; a pipeline does so once for all its passes.
//! - It takes code in SSA form, and leaves it so unless it is `from_ssa`.
//! - One that only improves code returns whether it changed anything, and leaves alone what the IR
//!   will not let it change. It panics if given an IR that cannot be read or written back, such as one
//!   that is not in SSA form. To get that as an error, run it in a pipeline or in [`Editable::edit`].
//! - One that promises a form returns a `Result`, whose [`Refusal`](meetpoint::edit::Refusal) names
//!   the block in the way. The code then still does what it did.
//! - None removes a loop that may not end, recurses, or depends on the order of hashes.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod builder;
mod constants;
mod copying;
mod cost;
mod critical_edges;
mod dce;
mod dse;
mod executor;
mod extents;
mod facts;
mod gvn;
mod inline;
mod jump_threading;
mod lcssa;
mod licm;
mod loop_rotate;
mod loop_simplify;
mod loop_unroll;
mod make_reducible;
mod pipeline;
mod ranges;
mod sccp;
mod simplify;
mod simplify_cfg;
mod sroa;
mod ssa_form;
mod standard;
mod tags;

use meetpoint::edit::{Editable, Editor};

pub use constants::{Constants, ConstantsOf};
pub use critical_edges::split_critical_edges;
pub use dce::{dce, dce_under};
pub use dse::dse;
pub use executor::{Executor, Job};
pub use gvn::gvn;
pub use inline::{Candidate, inline};
pub use jump_threading::jump_threading;
pub use lcssa::lcssa;
pub use licm::licm;
pub use loop_rotate::loop_rotate;
pub use loop_simplify::loop_simplify;
pub use loop_unroll::loop_unroll;
pub use make_reducible::make_reducible;
pub use pipeline::{Event, Pass, Pipeline, Watched};
pub use ranges::ranges;
pub use sccp::sccp;
pub use simplify::{simplify, simplify_with};
pub use simplify_cfg::simplify_cfg;
pub use sroa::sroa;
pub use ssa_form::{from_ssa, to_ssa};
pub use standard::optimize;

/// Runs a pass that only improves code, and tells whether it changed anything.
#[track_caller]
fn improve(code: &mut (impl Editable + ?Sized), pass: impl FnOnce(&mut Editor)) -> bool {
    match code.edit(|editor| editor.changes(pass)) {
        Ok(has_changed) => has_changed,
        Err(refusal) => panic!("the pass cannot run: {}", refusal.reason),
    }
}
