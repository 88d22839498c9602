//! The one model of a function, on which every analysis of instructions and values stands.
//!
//! | Layer | Holds |
//! | --- | --- |
//! | [`Flow`] | The graph, and its order, dominators and cycles |
//! | [`Body`] | That, with instructions and operands, definitions, uses and [`Joins`] |
//! | [`Snapshot`] | That, with the IR's ids for all of it |
//! | [`Analyses`] | That, with the IR itself, for what needs to ask it more |
//!
//! [`Reader`] fills in the graph, the instructions and the operands. Everything else is worked out
//! from those when it is first asked for, once.
//!
//! *Layout order* is the order in which the IR lists its blocks, and then their instructions and
//! operands. A *slot* is the index of an edge among those out of its source.

mod analyses;
mod body;
mod definitions;
mod dominance;
mod flow;
mod joins;
mod queries;
#[cfg(feature = "unstable-baseline")]
#[doc(hidden)]
pub(crate) mod raw;
mod read;
mod snapshot;

pub use analyses::Analyses;
pub(crate) use analyses::Meaning;
pub(crate) use body::{Body, Op, Role};
pub(crate) use definitions::{Def, Definitions};
pub(crate) use dominance::Dominance;
pub(crate) use flow::{Cycles, Dominators, Flow};
pub(crate) use joins::{Join, Joins};
pub use queries::Transfer;
pub(crate) use read::Reader;
pub(crate) use snapshot::NamedCode;
pub use snapshot::{Snapshot, SnapshotOf};
