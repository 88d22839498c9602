//! The default of each result that can be recomputed: that of a function with no blocks.

use core::marker::PhantomData;

#[cfg(feature = "code")]
use crate::code::{Code, DefUse, Liveness, Operand};
use crate::{
    Cfg, ControlDependence, CycleInfo, DepthFirstOrder, DominanceFrontiers, DominatorTree,
    EndlessCode, FlatCfg, IteratedFrontiers, Numbering, PostDominatorTree, RegionInfo, Sink,
    StronglyConnectedComponents,
};

struct Nothing<B, I = B, V = B>(PhantomData<(B, I, V)>);

impl<B: Numbering, I, V> Cfg for Nothing<B, I, V> {
    type Block = B::Id;
    type Numbering = B;
    fn entries(&self, _: &mut Sink<B::Id>) {}
    fn successors(&self, _: B::Id, _: &mut Sink<B::Id>) {}
    fn blocks(&self, _: &mut Sink<B::Id>) {}
}

#[cfg(feature = "code")]
impl<B: Numbering, I: Numbering, V: Numbering> Code for Nothing<B, I, V> {
    type Inst = I::Id;
    type InstNumbering = I;
    type Value = V::Id;
    type ValueNumbering = V;
    fn parameters(&self, _: B::Id, _: &mut Sink<V::Id>) {}
    fn instructions(&self, _: B::Id, _: &mut Sink<I::Id>) {}
    fn operands(&self, _: I::Id, _: &mut Sink<Operand<B::Id, V::Id>>) {}
}

macro_rules! empty {
    ($($result:ident<$($numbering:ident),*> = $constructor:ident($($input:expr),*);)*) => {$(
        /// The result for a function with no blocks, to be recomputed later.
        impl<$($numbering: Numbering),*> Default for $result<$($numbering),*> {
            fn default() -> Self {
                Self::$constructor($(&$input),*)
            }
        }
    )*};
}

empty! {
    CycleInfo<N> = new(Nothing::<N>(PhantomData));
    DepthFirstOrder<N> = new(Nothing::<N>(PhantomData));
    DominatorTree<N> = new(Nothing::<N>(PhantomData));
    FlatCfg<N> = new(Nothing::<N>(PhantomData));
    PostDominatorTree<N> = new(Nothing::<N>(PhantomData));
    StronglyConnectedComponents<N> = new(Nothing::<N>(PhantomData));
    ControlDependence<N> = new(PostDominatorTree::default());
    DominanceFrontiers<N> = new(DominatorTree::default());
    EndlessCode<N> = new(PostDominatorTree::default());
    IteratedFrontiers<N> = forward(DominatorTree::default());
    RegionInfo<N> = new(DominatorTree::default(), PostDominatorTree::default());
}

#[cfg(feature = "code")]
empty! {
    DefUse<B, I, V> = new(Nothing::<B, I, V>(PhantomData));
    Liveness<B, I, V> = new(Nothing::<B, I, V>(PhantomData));
}
