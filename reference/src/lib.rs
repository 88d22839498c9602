//! Compiler analyses written from their definitions, with proptest strategies and checkers.
//!
//! Add this crate as a dev-dependency to test your own compiler's analyses, or your adapter.
//!
//! - [`Graph`] is a plain control-flow graph with a text form.
//! - [`strategies`] generates graphs that shrink, and [`Shape`] hard ones of any size.
//! - [`definitions`] gives the right answers, slowly.
//! - [`check`] compares yours with them, and explains the first difference.
//! - [`ssa`], [`poison`] and [`memory`] do the same for instructions and values.
//! - [`calls`] defines the call graph of a module, and the effects of its functions.
//! - [`dataflow`] solves your own analysis naively, and checks its lattice and transfer function.
//! - [`vocabulary`] runs the operations in which instructions are described.
//! - [`uniformity`] runs several threads, to see what differs between them.
//!
//! A seed gives the same graph or program on every machine, but a later release may generate
//! another. For a regression test, keep the text that a failure prints.
//!
//! ```
//! use meetpoint::DominatorTree;
//! use meetpoint_reference::{check, definitions::Dominance, strategies};
//!
//! proptest::proptest!(|(graph in strategies::any_kind(12))| {
//!     let yours = DominatorTree::new(&graph);
//!     check::immediate_dominators(&Dominance::new(&graph), |b| yours.immediate_dominator(b))?;
//! });
//! ```

mod block_set;
pub mod calls;
pub mod check;
pub mod dataflow;
pub mod definitions;
mod failure;
mod graph;
pub mod memory;
pub mod poison;
mod shapes;
pub mod ssa;
pub mod strategies;
pub mod uniformity;
pub mod vocabulary;

pub use block_set::BlockSet;
pub use failure::Failure;
pub use graph::{Graph, ParseGraphError};
pub use shapes::Shape;
