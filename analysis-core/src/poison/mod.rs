//! Poison, undef and freeze.
//!
//! *Poison* is the result of an operation that broke its promise, such as an addition that
//! overflows though flagged not to. It spreads to what is computed from it, and is undefined
//! behaviour only at certain uses, such as a branch. *Undef* is a value that may differ at each
//! use. Either is a [`Flaw`]. A *freeze* turns a flawed value into an arbitrary but fixed one. Lee
//! et al. ("Taming Undefined Behavior in LLVM", 2017) give the background.
//!
//! An IR describes its instructions through [`Semantics`]. [`PoisonInfo`] then tells which values
//! are well defined, and [`Motion`] which moves are safe. The rules are the same at every level of
//! a compiler; the one choice is the [`Model`].
//!
//! The examples use `Program`, the tiny IR of the `meetpoint-reference` crate, in which a number
//! names both an instruction and its result.

mod facts;
mod info;
mod model;
mod witness;

pub(crate) use facts::{Facts, Verdict};
pub use info::{PoisonInfo, PoisonInfoOf};
pub use model::Model;
pub use witness::{Flaw, FlawChain, FlawSource};

#[doc(no_inline)]
pub use crate::hoisting::{Hoist, HoistPlan, HoistPlanOf, Landing, Preheaders};
#[doc(no_inline)]
pub use crate::meaning::{Behavior, OperandRole, RegisterAccess, Semantics};
#[doc(no_inline)]
pub use crate::motion::{Condition, Dependence, Hazard, Motion, MotionOf, Refusal};
