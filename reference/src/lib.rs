//! Compiler analyses written from their definitions, with proptest strategies and checkers.

mod block_set;
pub mod check;
pub mod definitions;
mod graph;
pub mod poison;
mod shapes;
pub mod ssa;
pub mod strategies;

pub use block_set::BlockSet;
pub use graph::{Graph, ParseGraphError};
pub use shapes::Shape;
