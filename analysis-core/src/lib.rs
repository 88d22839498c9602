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
//! | [`Cfg`] | [`DominatorTree`], [`PostDominatorTree`], [`DominanceFrontiers`], [`IteratedFrontiers`], [`CycleInfo`], [`ControlDependence`], [`RegionInfo`], [`EndlessCode`], [`FlatCfg`], [`BlockOrder`], [`structure::Structure`], [`structure::statements`], and pictures in [`dot`] |
//! | [`code::Code`] | [`code::DefUse`], [`code::Liveness`], [`code::verify`], [`code::LiveCode`], [`ssa::repair`] |
//! | [`ssa::Variables`] | [`ssa::construct`]; [`ssa::Builder`] needs no trait |
//! | [`meaning::Semantics`] | [`poison::PoisonInfo`], [`poison::Motion`], [`poison::HoistPlan`], [`ranges::Ranges`], [`induction::Loop`], [`memory::AliasInfo`], [`memory::MemorySsa`], [`memory::ClobberSearch`], [`code::Analyses::redundancies`] |
//! | [`edit::WriteBack`] | [`edit::Editor`], plans that apply themselves, and the crate `meetpoint-passes` |
//! | [`dataflow::Analysis`], or a sparse one | The fixed point of your own analysis |
//! | [`uniformity::Divergence`] | [`uniformity::Uniformity`] |
//!
//! [`code::Analyses`] reads a function once for any number of these. [`IdMap`] and [`IdSet`] keep
//! your own facts about it, and a [`View`] changes part of an adapter.
//!
//! # What holds throughout
//!
//! - Unreachable blocks, parallel edges, self-loops, several entries, edges into an entry,
//!   irreducible cycles and endless loops are all normal. A block that is newer than a result counts
//!   as unreachable, and no query about a block panics.
//! - Results own their data, so you can edit the IR while you hold one. They are `Clone`, and `Send`
//!   and `Sync` if your ids are. Those that have a `recompute` reuse their memory for it, and
//!   their `Default` is the result for a function with no blocks.
//! - Nothing recurses, and no order depends on hashes or addresses.
//! - The crate needs only `alloc`. Without its default feature, `code`, it holds only what is at its root: the
//!   analyses of graphs, which build in a few seconds.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]
#![cfg_attr(
    not(feature = "code"),
    allow(dead_code, unused_imports, reason = "the tables serve both builds")
)]

extern crate alloc;

#[cfg(feature = "code")]
pub mod calls;
#[cfg(feature = "code")]
pub mod code;
mod control;
mod cycles;
#[cfg(feature = "code")]
pub mod dataflow;
mod dominance;
#[cfg(feature = "code")]
pub mod dot;
#[cfg(feature = "code")]
pub mod edit;
mod empty;
#[cfg(feature = "code")]
mod function;
mod graph;
#[cfg(feature = "code")]
mod hoisting;
mod index;
#[cfg(feature = "code")]
pub mod induction;
#[cfg(feature = "code")]
pub mod meaning;
#[cfg(feature = "code")]
pub mod memory;
#[cfg(feature = "code")]
mod motion;
mod names;
mod numbering;
#[cfg(feature = "code")]
pub mod poison;
#[cfg(feature = "code")]
pub mod ranges;
#[cfg(feature = "code")]
pub mod redundancy;
mod side_tables;
mod sink;
#[cfg(feature = "code")]
pub mod ssa;
#[cfg(feature = "code")]
pub mod structure;
mod support;
#[cfg(feature = "code")]
pub mod uniformity;
#[cfg(feature = "unstable-baseline")]
#[doc(hidden)]
pub mod unstable_baseline;
#[cfg(feature = "code")]
pub mod update;
mod view;

pub use control::{ControlDependence, EndlessCode, Region, RegionInfo};
pub use cycles::{BlockOrder, Cycle, CycleInfo};
pub use dominance::{
    DominanceFrontiers, DominatorTree, InfiniteLoops, IteratedFrontiers, PostDominatorTree,
    WalkEvent,
};
pub use graph::{
    Cfg, DepthFirstOrder, Edge, FlatCfg, FromFn, GraphStats, Predecessors, Reversed,
    StronglyConnectedComponents, from_fn,
};
pub use numbering::{Dense, DenseIndex, Hashed, Numbering};
pub use side_tables::{BlockMap, BlockSet, IdMap, IdSet};
#[cfg(feature = "code")]
pub use side_tables::{InstMap, InstSet, ValueMap, ValueSet};
pub use sink::Sink;
pub use view::{Overrides, View};
