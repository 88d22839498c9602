//! Control-flow graphs: the traits, views and copies of a graph, and what one search tells of it.

mod cfg;

pub use cfg::{Cfg, Edge, Predecessors};
