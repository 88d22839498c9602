//! Calls: the call graph of a module, and summaries of what its functions do.
//!
//! A module is a list of [`Member`]s, in which the function [`Object::Function(n)`](crate::meaning::Object)
//! stands at index `n`. A *direct* call is an [`Op::Call`](crate::meaning::Op::Call) whose callee is such a
//! constant. Each body is read once into an [`Outline`], so no two need be in memory together.

mod graph;
mod member;
mod outline;
mod summary;

pub use graph::{CallGraph, Cause};
pub use member::{Inlining, Linkage, Member, Symbol};
pub use outline::Outline;
pub(crate) use summary::Reach;
pub use summary::{Effect, Summary};
