//! What the documentation promises of every result. It holds if this compiles.

use std::fmt::Debug;

use meetpoint::code::{DefUse, LiveCode, Liveness};
use meetpoint::poison::{Motion, PoisonInfo};
use meetpoint::ssa::{Builder, Built, Construction, Destruction, Repair};
use meetpoint::{
    ControlDependence, CycleInfo, Dense, DepthFirstOrder, DominanceFrontiers, DominatorTree,
    EndlessCode, FlatCfg, GraphStats, Hashed, IteratedFrontiers, PostDominatorTree, RegionInfo,
    StronglyConnectedComponents,
};

const fn is_plain_data<T: Clone + Debug + Send + Sync + 'static>() {}

type D = Dense<u32>;
type H = Hashed<u64>;

const _: () = {
    is_plain_data::<(GraphStats, DepthFirstOrder<D>, StronglyConnectedComponents<H>, FlatCfg<D>)>();
    is_plain_data::<(DominatorTree<D>, PostDominatorTree<H>, CycleInfo<D>, RegionInfo<H>)>();
    is_plain_data::<(DominanceFrontiers<D>, IteratedFrontiers<H>)>();
    is_plain_data::<(ControlDependence<D>, EndlessCode<H>)>();
    is_plain_data::<(DefUse<D, H, D>, Liveness<H, D, H>, LiveCode<D, D, H>)>();
    is_plain_data::<(Builder<D, H, D>, Built<u32, u64, u32>, Construction<u32, H>)>();
    is_plain_data::<(Repair<u32, u32, u64>, Destruction<u32, u32, H>)>();
    is_plain_data::<(PoisonInfo<D, H>, Motion<H, D, D>)>();
};
