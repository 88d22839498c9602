//! Dominators, cycles, liveness and SSA for any compiler IR.
//!
//! Implement [`Cfg`], or hand a closure to [`from_fn`], and ask in your IR's own ids:
//!
//! ```
//! use meetpoint::{CycleInfo, DominatorTree};
//!
//! let successors: [&[usize]; 4] = [&[1], &[2, 3], &[1], &[]];
//! let cfg = meetpoint::from_fn([0], |block, out| out.extend(successors[block]));
//! assert_eq!(DominatorTree::new(&cfg).immediate_dominator(3), Some(1));
//! assert_eq!(CycleInfo::new(&cfg).block_depth(2), 1);
//! ```
//!
//! | Implement | To get |
//! | --- | --- |
//! | [`Cfg`] | [`DominatorTree`], [`PostDominatorTree`], [`DominanceFrontiers`], [`IteratedFrontiers`], [`CycleInfo`], [`ControlDependence`], [`RegionInfo`], [`EndlessCode`], [`FlatCfg`], and pictures in [`dot`] |
//! | [`code::Code`] | [`code::DefUse`], [`code::Liveness`], [`code::verify`], [`code::LiveCode`], [`ssa::repair`] |
//! | [`ssa::Variables`] | [`ssa::construct`]; [`ssa::Builder`] needs no trait |
//! | [`poison::Semantics`] | [`poison::PoisonInfo`], [`poison::Motion`] |
//!
//! # What holds throughout
//!
//! - Unreachable blocks, parallel edges, self-loops, several entries, edges into an entry,
//!   irreducible cycles and endless loops are all normal. A block that is newer than a result counts
//!   as unreachable, and no query about a block panics.
//! - Results own their data, so you can edit the IR while you hold one. They are `Clone`, and `Send`
//!   and `Sync` if your ids are. Those that have a `recompute` reuse their memory for it.
//! - Nothing recurses, and no order depends on hashes or addresses.
//!
//! # Features
//!
//! `std`, on by default, adds `ssa::destruct`. Without it the crate needs only `alloc`.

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

pub use control::{ControlDependence, EndlessCode, Region, RegionInfo};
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
