//! Into SSA form and out of it.
//!
//! Nothing here edits code. Each step returns a plan, which the IR applies, by itself or through
//! [`edit`](crate::edit).
//!
//! | To | Use |
//! | --- | --- |
//! | Make SSA values while a front end emits code | [`Builder`] |
//! | Promote the stack slots of a finished function | [`construct()`], on [`Variables`] |
//! | Restore SSA form after adding definitions | [`repair()`] |
//! | Replace phis or block parameters with copies | [`destruct()`], on [`CopyRules`] |
//! | Put one parallel copy in sequence | [`sequence_copies`] |
//!
//! The examples use `Program`, the tiny IR of the `meetpoint-reference` crate.

mod braun;
mod builder;
mod bypass;
mod construct;
mod cytron;
mod destruct;
mod growing;
mod method;
mod pages;
mod parallel_copy;
mod phi;
mod placement;
mod problem;
mod promote;
mod repair;
mod search;
mod simplify;
mod solve;
mod variables;
mod web;

pub use builder::{Builder, Built, PendingPhi};
pub use construct::{Construction, ConstructionOf, TooManyInputs, construct, construct_within};
pub use destruct::{
    Copies, CopyPlace, CopyPoint, CopyRules, CopySource, CopyStep, DestructError, DestructRules,
    Destruction, DestructionOf, Location, destruct,
};
pub use method::Method;
pub use parallel_copy::{Move, sequence_copies};
pub use phi::{Phi, Reaching, StandIn};
pub(crate) use problem::{Problem, Step};
pub use repair::{Repair, UseRewrite, repair};
pub(crate) use simplify::equal_inputs;
pub(crate) use solve::solve;
pub use variables::{Access, Variables};
pub(crate) use web::{Held, Input, Variable};
