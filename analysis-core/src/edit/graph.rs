//! The trait by which an IR lets its control flow be edited.

use crate::{Cfg, Edge};

/// A graph whose blocks and edges can be changed in place, by a [`GraphEditor`](super::GraphEditor).
///
/// It is for a graph without joins, since nothing here would keep their inputs right. Code in SSA form
/// implements [`WriteBack`](super::WriteBack) instead.
///
/// No method changes the slot of an edge, unless it says so. Each should take time in proportion to
/// what it is given, and to no more.
///
/// ```
/// use meetpoint::edit::{BranchKind, EditCfg, GraphEditor};
/// use meetpoint::{Cfg, Dense, Edge, Sink};
/// use std::collections::BTreeMap;
///
/// /// The successors of each block, and the next number to give one.
/// struct Graph(BTreeMap<usize, Vec<usize>>, usize);
///
/// impl Cfg for Graph {
///     type Block = usize;
///     type Numbering = Dense<usize>;
///     fn entries(&self, out: &mut Sink<usize>) { out.push(0) }
///     fn blocks(&self, out: &mut Sink<usize>) { out.extend(self.0.keys()) }
///     fn successors(&self, block: usize, out: &mut Sink<usize>) { out.extend(&self.0[&block]) }
/// }
///
/// impl EditCfg for Graph {
///     fn branch_kind(&self, _: usize) -> BranchKind { BranchKind::Pure }
///     fn insert_block(&mut self, edges: &[Edge<usize>], target: usize) -> usize {
///         let new = self.1;
///         self.1 += 1;
///         self.0.insert(new, vec![target]);
///         edges.iter().for_each(|&edge| self.redirect(edge, new));
///         new
///     }
///     fn redirect(&mut self, edge: Edge<usize>, target: usize) {
///         self.0.get_mut(&edge.from).unwrap()[edge.slot] = target;
///     }
///     fn make_jump(&mut self, kept: Edge<usize>) {
///         self.0.insert(kept.from, vec![self.0[&kept.from][kept.slot]]);
///     }
///     fn merge_blocks(&mut self, first: usize, second: usize) {
///         let successors = self.0.remove(&second).unwrap();
///         self.0.insert(first, successors);
///     }
///     fn remove_blocks(&mut self, blocks: &[usize]) {
///         blocks.iter().for_each(|block| _ = self.0.remove(block));
///     }
/// }
///
/// let mut graph = Graph(BTreeMap::from([(0, vec![0, 1]), (1, vec![])]), 2);
/// let latch = GraphEditor::new(&mut graph).split_edge(Edge { from: 0, slot: 0 });
/// assert_eq!((latch, &graph.0[&0][..], &graph.0[&2][..]), (Some(2), &[2, 1][..], &[0][..]));
/// ```
pub trait EditCfg: Cfg {
    /// What the end of `block` does. It is asked only about blocks that have successors.
    fn branch_kind(&self, block: Self::Block) -> BranchKind;

    /// Adds a block that only jumps to `target`, and leads `edges` to it instead.
    ///
    /// There is at least one edge, each now leads to `target`, and
    /// [`can_insert_block`](Self::can_insert_block) holds for each. The block may go anywhere in the
    /// layout but first; after the source of the last edge is a good place.
    fn insert_block(&mut self, edges: &[Edge<Self::Block>], target: Self::Block) -> Self::Block;

    /// Leads `edge` to `target` instead, as [`can_redirect`](Self::can_redirect) has allowed.
    fn redirect(&mut self, edge: Edge<Self::Block>, target: Self::Block);

    /// Replaces the branch that `kept` leaves by a jump to its target, whose slot is 0.
    ///
    /// The branch is not a [`BranchKind::Effect`].
    fn make_jump(&mut self, kept: Edge<Self::Block>);

    /// Replaces the jump that ends `first` by all that `second` holds, and removes `second`. Its
    /// edges now leave `first`, in the same slots. It may take time in the size of `second`.
    ///
    /// The jump is not a [`BranchKind::Effect`], and is the only edge out of `first` and into
    /// `second`, which is another block, is no entry and is not [pinned](Self::is_pinned).
    /// Only blocks that are about to be removed may have further edges into it.
    fn merge_blocks(&mut self, first: Self::Block, second: Self::Block);

    /// Removes `blocks` and all that they hold. It may take time in the size of the function.
    ///
    /// None is an entry, and no other block has an edge to one. Of a [pinned](Self::is_pinned)
    /// block, the IR may keep a stub that has no successors and reads no values. Their own edges
    /// may lead to blocks that are gone already.
    fn remove_blocks(&mut self, blocks: &[Self::Block]);

    /// Whether a new block can be put on `edge`. An indirect branch or an unwind often forbids it.
    fn can_insert_block(&self, edge: Edge<Self::Block>) -> bool {
        let _ = edge;
        true
    }

    /// Whether `edge` can be led to `target`.
    ///
    /// Refuse if the edge is fixed, if `target` takes no edge of its kind (an entry that must have
    /// no predecessor, an exception pad), or if a note on a loop would be lost. By default, an edge
    /// can be led anywhere if a block can be put on it.
    fn can_redirect(&self, edge: Edge<Self::Block>, target: Self::Block) -> bool {
        let _ = target;
        self.can_insert_block(edge)
    }

    /// Whether `block` must stay a block of its own while it can be reached: its address is taken,
    /// say, or it is an exception pad. Entries always stay, whatever this answers.
    fn is_pinned(&self, block: Self::Block) -> bool {
        let _ = block;
        false
    }
}

/// What the end of a block does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BranchKind {
    /// It only chooses an edge, so a jump could replace it. A jump is of this kind.
    Pure,
    /// Like `Pure`, and it always chooses the edge in this slot, since its condition is a constant.
    Constant(usize),
    /// It does more, or must stay for another reason: it calls, has a result, or makes an input.
    Effect,
}

macro_rules! forward {
    ($(fn $method:ident($this:ty $(, $name:ident: $ty:ty)*) $(-> $out:ty)?;)*) => {
        impl<G: EditCfg + ?Sized> EditCfg for &mut G {
            $(fn $method(self: $this $(, $name: $ty)*) $(-> $out)? { (**self).$method($($name),*) })*
        }
        impl<G: EditCfg + ?Sized> EditCfg for alloc::boxed::Box<G> {
            $(fn $method(self: $this $(, $name: $ty)*) $(-> $out)? { (**self).$method($($name),*) })*
        }
    };
}

forward! {
    fn branch_kind(&Self, block: G::Block) -> BranchKind;
    fn insert_block(&mut Self, edges: &[Edge<G::Block>], target: G::Block) -> G::Block;
    fn redirect(&mut Self, edge: Edge<G::Block>, target: G::Block);
    fn make_jump(&mut Self, kept: Edge<G::Block>);
    fn merge_blocks(&mut Self, first: G::Block, second: G::Block);
    fn remove_blocks(&mut Self, blocks: &[G::Block]);
    fn can_insert_block(&Self, edge: Edge<G::Block>) -> bool;
    fn can_redirect(&Self, edge: Edge<G::Block>, target: G::Block) -> bool;
    fn is_pinned(&Self, block: G::Block) -> bool;
}
