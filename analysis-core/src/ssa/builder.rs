//! SSA construction while the graph is still being built.
//!
//! # Algorithm
//!
//! That of Braun, Buchwald, Hack, Leißa, Mallon and Zwinkau. A read searches backwards for a
//! write, and leaves an incomplete phi in any block whose predecessors are not all known yet. We
//! depart from it in three ways: nothing recurses; a phi found trivial is not chased through its
//! users; and one pass at the end removes all redundant phis, and the inputs from dead code.
//!
//! # Complexity
//!
//! Each variable visits each block where it is live once, and leaves a table entry there. So time
//! and space are linear in the total length of the live ranges.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::search::{Blocks, Known, START, Search};
use super::simplify::simplify;
use super::web::{Node, Web};
use super::{Phi, Reaching, StandIn};
use crate::code::edges::Edges;
use crate::code::lists::Lists;
use crate::id_map::IdMap;
use crate::numbering::NONE;
use crate::{DominatorTree, Edge, Numbering};

/// Turns the variables of a front end into SSA values as it emits code.
///
/// It is generic over the numberings of blocks, variables and values, and never touches the IR.
/// Blocks and variables exist from their first mention.
///
/// 1. Within a block, call [`define`](Self::define) and [`read`](Self::read) in program order.
///    Keep what `read` returns as the operand.
/// 2. After a block's last `define`, report its edges with [`add_edge`](Self::add_edge).
/// 3. [`seal`](Self::seal) a block once no more edges will enter it. That is optional, but the
///    sooner it is done, the more reads come back as plain values.
/// 4. [`finish`](Self::finish), add the phis, and [`resolve`](Built::resolve) each operand.
///
/// ```
/// use meetpoint::ssa::{Builder, Reaching};
/// use meetpoint::{Dense, Edge, Hashed};
///
/// // 0: i = zero;  1: i = next(i), and again or on to 2
/// let mut builder = Builder::<Dense<u32>, Hashed<char>, Hashed<&str>>::new(0);
/// builder.define(0, 'i', Reaching::Value("zero"));
/// builder.add_edge(Edge { from: 0, slot: 0 }, 1);
/// let operand = builder.read(1, 'i');
/// builder.define(1, 'i', Reaching::Value("next"));
/// builder.add_edge(Edge { from: 1, slot: 0 }, 1);
/// builder.add_edge(Edge { from: 1, slot: 1 }, 2);
/// let built = builder.finish();
///
/// assert_eq!(built.resolve(operand), Reaching::Phi(0));
/// let inputs = built.phis()[0].inputs.iter().map(|&(_, input)| input);
/// assert!(inputs.eq([Reaching::Value("zero"), Reaching::Value("next")]));
/// ```
#[derive(Clone)]
pub struct Builder<B: Numbering, X: Numbering, V: Numbering> {
    blocks: IdMap<B>,
    variables: IdMap<X>,
    values: IdMap<V>,
    state: State,
    search: Search,
    web: Web,
}

/// A phi that a [`Builder`] has handed out, and may yet find redundant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PendingPhi(u32);

/// What a [`Builder`] leaves: the phis to add, and what became of the pending ones.
#[derive(Clone, Debug)]
pub struct Built<B, X, V> {
    phis: Vec<Phi<B, X, V>>,
    fates: Vec<Reaching<V>>,
}

impl<B: Numbering, X: Numbering, V: Numbering> Builder<B, X, V> {
    /// Starts a function at `entry`.
    pub fn new(entry: B::Id) -> Self {
        let mut builder = Self {
            blocks: IdMap::default(),
            variables: IdMap::default(),
            values: IdMap::default(),
            state: State::default(),
            search: Search::default(),
            web: Web::default(),
        };
        builder.add_entry(entry);
        builder
    }

    /// Lets runs start at `block` too.
    ///
    /// # Panics
    ///
    /// If `block` is sealed.
    pub fn add_entry(&mut self, block: B::Id) {
        let block = self.block(block);
        self.state.unsealed(block).is_entry = true;
    }

    /// Reports an edge, and ends its source block. Phis list their inputs in the order of these calls.
    ///
    /// # Panics
    ///
    /// If `target` is sealed.
    pub fn add_edge(&mut self, edge: Edge<B::Id>, target: B::Id) {
        let (from, target) = (self.block(edge.from), self.block(target));
        self.state.add_edge(Edge { from, slot: edge.slot }, target);
    }

    /// Writes `value` to `variable` at the current end of `block`.
    ///
    /// # Panics
    ///
    /// If an edge out of `block` has been added, since a successor may have read the old value.
    pub fn define(&mut self, block: B::Id, variable: X::Id, value: Reaching<V::Id, PendingPhi>) {
        let block = self.block(block);
        assert!(!self.state.blocks[block as usize].is_ended, "a block was written after its edges");
        let node = match value {
            Reaching::Value(value) => Node::Value(self.values.intern(value)),
            Reaching::Phi(PendingPhi(phi)) => Node::Phi(phi),
            Reaching::Undefined => Node::Undefined,
        };
        self.state.variable = self.variables.intern(variable);
        *self.state.known(block) = Known::Is(node);
    }

    /// What `variable` holds at the current end of `block`.
    pub fn read(&mut self, block: B::Id, variable: X::Id) -> Reaching<V::Id, PendingPhi> {
        let block = self.block(block);
        self.state.variable = self.variables.intern(variable);
        match read(&mut self.search, &mut self.web, &mut self.state, block) {
            Node::Value(value) => Reaching::Value(self.values.id(value)),
            Node::Phi(phi) => Reaching::Phi(PendingPhi(phi)),
            Node::Undefined => Reaching::Undefined,
        }
    }

    /// Promises that no more edges will enter `block`. Sealing it again does nothing.
    pub fn seal(&mut self, block: B::Id) {
        let block = self.block(block);
        seal(&mut self.search, &mut self.web, &mut self.state, block);
    }

    /// Seals the remaining blocks and removes the redundant phis. It keeps `phi(x, undefined)`.
    pub fn finish(self) -> Built<B::Id, X::Id, V::Id> {
        self.finish_with(|_| StandIn::Never)
    }

    /// Like [`finish`](Self::finish), but folds `phi(x, undefined)` where `stand_in(x)` allows.
    pub fn finish_with(
        self,
        stand_in: impl Fn(V::Id) -> StandIn<B::Id>,
    ) -> Built<B::Id, X::Id, V::Id> {
        let Self { blocks, variables, values, mut state, mut search, mut web } = self;
        let stand_in = |value| stand_in(values.id(value)).numbered(|block| blocks.number(block));
        let incoming = complete(&mut search, &mut web, &mut state, &stand_in);
        let mut settled = web.settle();
        let (block, value) = (|block| blocks.id(block), |value| values.id(value));
        let edges_into = |target| {
            let edges = incoming[target].iter();
            edges.map(|&(Edge { from, slot }, is_live)| (Edge { from: block(from), slot }, is_live))
        };
        let phis = settled.phis(block, |variable| variables.id(variable), value, edges_into);
        let pending = 0..settled.web.phis.len() as u32;
        Built { phis, fates: pending.map(|phi| settled.reaching(Node::Phi(phi), value)).collect() }
    }

    #[inline]
    fn block(&mut self, block: B::Id) -> u32 {
        let number = self.blocks.intern(block);
        if number as usize == self.state.blocks.len() {
            self.state.blocks.push(BlockState::NEW);
        }
        number
    }
}

impl<B: Numbering, X: Numbering, V: Numbering> fmt::Debug for Builder<B, X, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("blocks", &self.blocks.len())
            .field("variables", &self.variables.len())
            .finish_non_exhaustive()
    }
}

impl<B, X, V: Copy> Built<B, X, V> {
    /// The phis to add, by block and then by variable, each in order of first mention.
    pub fn phis(&self) -> &[Phi<B, X, V>] {
        &self.phis
    }

    /// The final form of something that [`Builder::read`] returned.
    ///
    /// # Panics
    ///
    /// It may, if `read` came from another builder.
    pub fn resolve(&self, read: Reaching<V, PendingPhi>) -> Reaching<V> {
        match read {
            Reaching::Value(value) => Reaching::Value(value),
            Reaching::Phi(PendingPhi(phi)) => self.fates[phi as usize],
            Reaching::Undefined => Reaching::Undefined,
        }
    }
}

/// The graph so far, and what is known of the variables in it.
#[derive(Clone, Default)]
struct State {
    blocks: Vec<BlockState>,
    /// Each with its target, and the index of the edge into it before this one.
    edges: Vec<(Edge<u32>, u32, u32)>,
    /// Those of the sealed blocks.
    predecessors: Vec<u32>,
    /// Each with the index of the one deferred before it in its block.
    deferred: Vec<(u32, u32)>,
    /// By block and variable.
    known: HashMap<(u32, u32), Known, FxBuildHasher>,
    /// The one being searched for.
    variable: u32,
}

#[derive(Clone)]
struct BlockState {
    last_edge: u32,
    last_deferred: u32,
    /// Set by sealing.
    predecessors: Option<Range<u32>>,
    is_entry: bool,
    is_ended: bool,
}

impl BlockState {
    const NEW: Self = Self {
        last_edge: NONE,
        last_deferred: NONE,
        predecessors: None,
        is_entry: false,
        is_ended: false,
    };
}

impl State {
    fn unsealed(&mut self, block: u32) -> &mut BlockState {
        let block = &mut self.blocks[block as usize];
        assert!(block.predecessors.is_none(), "a sealed block was given another way in");
        block
    }

    fn add_edge(&mut self, edge: Edge<u32>, target: u32) {
        let index = self.edges.len() as u32;
        let before = core::mem::replace(&mut self.unsealed(target).last_edge, index);
        self.edges.push((edge, target, before));
        self.blocks[edge.from as usize].is_ended = true;
    }

    fn fix_predecessors(&mut self, block: u32) {
        let (block, start) = (&mut self.blocks[block as usize], self.predecessors.len());
        let mut index = block.last_edge;
        while let Some(&(edge, _, before)) = self.edges.get(index as usize) {
            self.predecessors.push(edge.from);
            index = before;
        }
        self.predecessors[start..].reverse();
        self.predecessors.extend(block.is_entry.then_some(START));
        block.predecessors = Some(start as u32..self.predecessors.len() as u32);
    }
}

impl Blocks for State {
    #[inline]
    fn variable(&self) -> u32 {
        self.variable
    }

    #[inline]
    fn known(&mut self, block: u32) -> &mut Known {
        self.known.entry((block, self.variable)).or_default()
    }

    #[inline]
    fn predecessors(&self, block: u32) -> Option<&[u32]> {
        let range = self.blocks[block as usize].predecessors.as_ref()?;
        Some(&self.predecessors[range.start as usize..range.end as usize])
    }

    fn defer(&mut self, block: u32, phi: u32) {
        let last = &mut self.blocks[block as usize].last_deferred;
        let before = core::mem::replace(last, self.deferred.len() as u32);
        self.deferred.push((phi, before));
    }
}

fn read(search: &mut Search, web: &mut Web, state: &mut State, block: u32) -> Node {
    search.at_end(web, state, block)
}

fn seal(search: &mut Search, web: &mut Web, state: &mut State, block: u32) {
    if state.predecessors(block).is_some() {
        return;
    }
    state.fix_predecessors(block);
    let mut index = state.blocks[block as usize].last_deferred;
    while let Some(&(phi, before)) = state.deferred.get(index as usize) {
        state.variable = web.phis[phi as usize].variable;
        search.at_start(web, state, block, Some(phi));
        index = before;
    }
}

/// Finishes `web`, and returns the edges into each block, with whether they are reachable.
fn complete(
    search: &mut Search,
    web: &mut Web,
    state: &mut State,
    stand_in: &dyn Fn(u32) -> StandIn<u32>,
) -> Lists<(Edge<u32>, bool)> {
    let count = state.blocks.len();
    (0..count as u32).for_each(|block| seal(search, web, state, block));
    state.known = HashMap::default();

    let entries = (0..count as u32).filter(|&block| state.blocks[block as usize].is_entry);
    let successors = Lists::group(count, state.edges.iter().map(|&(edge, to, _)| (edge.from, to)));
    let tree = DominatorTree::new(&Edges::new(entries.collect(), successors));
    let edges = state.edges.iter();
    let edges = edges.map(|&(edge, to, _)| (to, (edge, tree.is_reachable(edge.from))));
    let incoming = Lists::group(count, edges);
    for phi in web.remaining() {
        let edges = &incoming[web.phis[phi as usize].block];
        for (place, _) in web.input_places(phi).zip(edges).filter(|(_, (_, is_live))| !is_live) {
            web.inputs[place] = Node::Phi(phi);
        }
    }
    simplify(web, &tree, stand_in);
    incoming
}
