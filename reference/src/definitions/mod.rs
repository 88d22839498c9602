//! Each graph analysis, written straight from its definition.
//!
//! Nothing here shares logic with the `meetpoint` crate, and nothing is clever: the one tool is a
//! search for what can be reached while some blocks are left out. Expect quadratic or cubic time,
//! so keep graphs to some hundreds of blocks. A number that is not a block of the graph is a panic.

mod control;
mod cycles;
mod dominance;
mod endless;
mod orders;
pub(crate) mod paths;
mod regions;
mod statistics;

pub use control::ControlDependence;
pub use cycles::{Cycle, Cycles, is_reducible};
pub use dominance::Dominance;
pub use endless::{committing_edges, endless_blocks, endless_loops, exit_roots};
pub use orders::{postorder, preorder, reverse_postorder};
pub use paths::{exits, reachable, strongly_connected_components};
pub use regions::{Region, Regions};
pub use statistics::Statistic;
