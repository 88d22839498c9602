//! Instructions and values: the [`Code`] trait, and what can be read off it.
//!
//! The examples use `Program`, the tiny IR of the `meetpoint-reference` crate, in which block `b1`
//! has the id 1 and value `v2` the id 2.

pub(crate) mod body;
mod def_use;
pub(crate) mod dominance;
pub(crate) mod edges;
mod fault;
pub(crate) mod lists;
mod live_code;
pub(crate) mod live_sets;
mod liveness;
mod places;
pub(crate) mod shared_sets;
pub(crate) mod snapshot;
mod traits;
pub(crate) mod verify;

pub use def_use::{DefUse, DefUseOf};
pub use fault::{Fault, FaultKind};
pub use live_code::{InstRole, LiveCode, LiveCodeOf, UnsoundPolicy};
pub use liveness::{LivePath, Liveness, LivenessOf};
pub use places::{Definition, Point, Use};
pub use traits::{Code, InstKind, Operand, PhiInputs};
pub use verify::verify;
