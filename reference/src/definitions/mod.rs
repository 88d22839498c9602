//! Each graph analysis, written straight from its definition.
//!
//! Nothing here shares logic with the `meetpoint` crate, and nothing is clever: the one tool is a
//! search for what can be reached while some blocks are left out. Expect quadratic or cubic time,
//! so keep graphs to some hundreds of blocks.

mod dominance;
mod paths;

pub use dominance::Dominance;
pub use paths::{exits, is_reducible, never_exiting_blocks, reachable};
