//! Dominators, cycles, liveness and SSA for any compiler IR.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod code;
mod control;
mod cycles;
mod dominance;
pub mod dot;
mod graph;
mod id_map;
mod numbering;
pub mod poison;
mod sink;
pub mod ssa;
mod support;

pub use control::{
    ControlDependence, EndlessCode, InstRole, LiveCode, Region, RegionInfo, UnsoundPolicy,
};
pub use cycles::{Cycle, CycleInfo};
pub use dominance::{
    DominanceFrontiers, DominatorTree, InfiniteLoops, IteratedFrontiers, PostDominatorTree,
    WalkEvent,
};
pub use graph::{
    Cfg, DepthFirstOrder, Edge, FlatCfg, FromFn, GraphStats, Predecessors, Reversed,
    StronglyConnectedComponents, from_fn,
};
pub use numbering::{Dense, DenseIndex, Hashed, Numbering};
pub use sink::Sink;
