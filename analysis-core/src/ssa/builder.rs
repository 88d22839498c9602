//! SSA construction while the graph is still being built.
//!
//! # Algorithm
//!
//! That of Braun, Buchwald, Hack, Leißa, Mallon and Zwinkau ("Simple and Efficient Construction of
//! Static Single Assignment Form", 2013), as described in Cranelift's `frontend/src/ssa.rs`. A read
//! searches backwards for a write. A block is *sealed* once all its predecessors are known. In one
//! that is not, the search stops and leaves an *incomplete* phi, which gets its inputs on sealing.
//! A phi is *trivial* if its inputs, apart from itself, are all the same.
//!
//! We depart from it in four ways: nothing recurses; a search passes over the branches and loops
//! that do not write its variable (`bypass.rs`); the users of a trivial phi are not checked again at
//! once; and one pass at the end removes all redundant phis, and the inputs from dead code.
//!
//! # Complexity
//!
//! At worst each variable visits each block where it is live once, and leaves a table entry there.
//! That can be quadratic, so the searches have a linear budget. Past it a read gets a pending phi at
//! once, and Cytron's method settles all phis at the end.

use alloc::vec::Vec;
use core::fmt;

use super::growing::{Growing, Grown};
use super::web::{Held, PhiId, Variable};
use super::{Phi, Reaching, StandIn};
use crate::index::{Block, Index, Value};
use crate::names::Names;
use crate::{Edge, Numbering};

/// How many blocks a builder has room for at first. Most functions never need more.
const ROOM: usize = 32;

/// Turns the variables of a front end into SSA values as it emits code.
///
/// It is generic over the numberings of blocks, variables and values, and never touches the IR.
/// Blocks and variables exist from their first mention.
///
/// 1. Within a block, call [`write`](Self::write) and [`read`](Self::read) in program order.
///    Keep what `read` returns as the operand.
/// 2. After a block's last `write`, report its edges with [`add_edge`](Self::add_edge).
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
/// builder.write(0, 'i', Reaching::Value("zero"));
/// builder.add_edge(Edge { from: 0, slot: 0 }, 1);
/// let operand = builder.read(1, 'i');
/// builder.write(1, 'i', Reaching::Value("next"));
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
    blocks: Names<B, Block>,
    variables: Names<X, Variable>,
    values: Names<V, Value>,
    function: Growing,
}

/// A phi that a [`Builder`] has handed out, and may yet find redundant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PendingPhi(PhiId);

impl PendingPhi {
    /// A small number, for side tables. One builder's phis are numbered from 0 as it makes them.
    pub fn index(self) -> usize {
        self.0.index()
    }
}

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
            blocks: Names::default(),
            variables: Names::default(),
            values: Names::default(),
            function: Growing::new(ROOM),
        };
        builder.blocks.reset(ROOM);
        builder.variables.reset(ROOM);
        builder.values.reset(4 * ROOM);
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
        self.function.add_entry(block);
    }

    /// Reports an edge, and ends its source block. Phis list their inputs in the order of these calls.
    ///
    /// # Panics
    ///
    /// If `target` is sealed.
    pub fn add_edge(&mut self, edge: Edge<B::Id>, target: B::Id) {
        let (from, target) = (self.block(edge.from), self.block(target));
        self.function.add_edge(Edge { from, slot: edge.slot }, target);
    }

    /// Writes `value` to `variable` at the current end of `block`.
    ///
    /// # Panics
    ///
    /// If an edge out of `block` has been added, since a successor may have read the old value.
    pub fn write(&mut self, block: B::Id, variable: X::Id, value: Reaching<V::Id, PendingPhi>) {
        let block = self.block(block);
        let held = match value {
            Reaching::Value(value) => Held::Value(self.values.intern(value)),
            Reaching::Phi(PendingPhi(phi)) => Held::Phi(phi),
            Reaching::Undefined => Held::Undefined,
        };
        self.function.write(block, self.variables.intern(variable), held);
    }

    /// Says that `variable` holds `value` wherever nothing has written it. Call this before its first read,
    /// however late that is. It seals `entry`, where `value` must be available.
    ///
    /// # Panics
    ///
    /// If `entry` is none, or an edge leads to it.
    pub fn initialize(&mut self, entry: B::Id, variable: X::Id, value: V::Id) {
        let (entry, held) = (self.block(entry), Held::Value(self.values.intern(value)));
        self.function.initialize(entry, self.variables.intern(variable), held);
    }

    /// What `variable` holds at the current end of `block`.
    pub fn read(&mut self, block: B::Id, variable: X::Id) -> Reaching<V::Id, PendingPhi> {
        let block = self.block(block);
        match self.function.read(block, self.variables.intern(variable)) {
            Held::Value(value) => Reaching::Value(self.values.id(value)),
            Held::Phi(phi) => Reaching::Phi(PendingPhi(phi)),
            Held::Undefined => Reaching::Undefined,
        }
    }

    /// Promises that no more edges will enter `block`. Sealing it again does nothing.
    pub fn seal(&mut self, block: B::Id) {
        let block = self.block(block);
        self.function.seal(block);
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
        let Self { blocks, variables, values, function } = self;
        let stand_in = |value| stand_in(values.id(value)).numbered(|block| blocks.number(block));
        let counts = (variables.len(), values.len());
        let Grown { web, fates, incoming } = function.finish(counts, &stand_in);
        let mut settled = web.settle();
        let (block, value) = (|block| blocks.id(block), |value| values.id(value));
        let edges_into = |target| {
            let edges = incoming[target].iter();
            edges.map(|&(Edge { from, slot }, is_live)| (Edge { from: block(from), slot }, is_live))
        };
        let phis = settled.phis(block, |variable| variables.id(variable), value, edges_into);
        Built { phis, fates: fates.items.iter().map(|&it| settled.reaching(it, value)).collect() }
    }

    #[inline]
    fn block(&mut self, block: B::Id) -> Block {
        let number = self.blocks.intern(block);
        self.function.mention(number);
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

    pub(crate) fn into_phis(self) -> Vec<Phi<B, X, V>> {
        self.phis
    }

    /// The final form of something that [`Builder::read`] returned.
    ///
    /// # Panics
    ///
    /// It may, if `read` came from another builder.
    pub fn resolve(&self, read: Reaching<V, PendingPhi>) -> Reaching<V> {
        match read {
            Reaching::Value(value) => Reaching::Value(value),
            Reaching::Phi(PendingPhi(phi)) => self.fates[phi.index()],
            Reaching::Undefined => Reaching::Undefined,
        }
    }
}
