//! Dominators and post-dominators, which share one core, and the frontiers of both.

mod backward_search;
mod dominators;
mod frontiers;
mod infinite_loops;
mod iterated;
mod join_edges;
mod post_dominators;
mod rooting;
mod semi_nca;
mod tree;

pub use dominators::DominatorTree;
pub use frontiers::DominanceFrontiers;
pub use infinite_loops::InfiniteLoops;
pub use iterated::IteratedFrontiers;
pub(crate) use join_edges::JoinEdges;
pub use post_dominators::PostDominatorTree;
pub(crate) use rooting::Rooting;
pub(crate) use semi_nca::SemiNca;
pub(crate) use tree::Tree;
pub use tree::WalkEvent;
