//! Instructions and values: the [`Code`] trait, and what can be read off it.
//!
//! Each analysis here has a constructor that reads the code. To build several, read it once with
//! [`Analyses`].
//!
//! The examples use `Program`, the tiny IR of the `meetpoint-reference` crate, in which block `b1`
//! has the id 1 and value `v2` the id 2.

mod def_use;
mod fault;
mod live_code;
pub(crate) mod live_sets;
mod liveness;
mod places;
mod roles;
mod scopes;
pub(crate) mod shared_sets;
mod storage;
mod traits;
mod verify;

pub use crate::function::{Analyses, Snapshot, SnapshotOf, Transfer};
pub use def_use::{DefUse, DefUseOf};
pub use fault::{Fault, FaultKind};
pub use live_code::{LiveCode, LiveCodeOf, UnsoundPolicy};
pub use liveness::{LivePath, Liveness, LivenessOf};
pub use places::{Definition, Point, Use};
pub use roles::InstRole;
pub use storage::{Folded, LiveIntervals, LiveIntervalsOf, Slots, SlotsOf};
pub use traits::{Code, InstKind, Operand, PhiInputs};
pub use verify::verify;
