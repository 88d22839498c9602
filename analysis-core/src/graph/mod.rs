//! Control-flow graphs: the traits, views and copies of a graph, and what one search tells of it.

mod cfg;
mod closure;
mod components;
mod edge_list;
mod flat;
mod order;
mod read;
mod reversed;
mod search;
mod stats;
mod tarjan;

pub use cfg::{Cfg, Edge, Predecessors};
pub use closure::{FromFn, from_fn};
pub use components::StronglyConnectedComponents;
pub(crate) use edge_list::{EdgeList, Vertex};
pub use flat::FlatCfg;
pub use order::DepthFirstOrder;
pub use reversed::Reversed;
pub(crate) use search::{Node, Search};
pub use stats::GraphStats;
pub(crate) use tarjan::{Component, Tarjan};
