//! Meetpoint's analyses on petgraph graphs, and petgraph's on Meetpoint's.
//!
//! [`Rooted`] shows a petgraph graph to Meetpoint. [`AsPetgraph`] goes the other way.

mod as_petgraph;
mod rooted;

pub use as_petgraph::{AsPetgraph, EdgeReference};
pub use rooted::{EntityIndex, NodeNumbering, Rooted};
