//! Which instructions may move, and why the others may not.
//!
//! A move is *safe* when it only refines what the program can do: on any input for which no run of
//! the old program has undefined behaviour, each run of the new one is a run of the old. Where the
//! facts do not suffice, the answer is no.

mod certainty;
mod invariants;
mod planner;
mod queries;
mod refusal;

pub(crate) use certainty::{Certainty, Place};
pub(crate) use invariants::clobber_among;
pub(crate) use planner::{Planner, refuse};
pub use queries::{Condition, Motion, MotionOf};
pub use refusal::{Dependence, Hazard, Refusal};
