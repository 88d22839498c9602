//! Marking for dead-code elimination, driven by control dependence.
//!
//! # Definition
//!
//! The *live* instructions are the least set that holds
//!
//! - every instruction with an effect, and the branch of every block that has an edge to the
//!   virtual exit or closes a cycle, since any cycle might never end;
//! - every definition of a value that a live instruction reads, and every argument to a block
//!   parameter that one reads;
//! - the branch of every block that a *needed* block is control dependent on. A block is needed
//!   when it holds a live instruction, or is a predecessor of a live phi or block parameter.
//!
//! Between a dead branch and its immediate post-dominator there is then nothing live and no cycle,
//! so the branch may take any of its edges, or go straight to the post-dominator. The second is
//! better where the IR allows it, since the debug records on one arm describe only some runs.
//!
//! # Algorithm
//!
//! Aggressive dead-code elimination, as described in LLVM's `ADCE.cpp`: take everything to be dead,
//! and mark from the effects with a worklist. The blocks that a block is control dependent on are
//! its post-dominance frontier. We read that from `dominance/join_edges.rs`, following each edge
//! once, where LLVM computes an iterated frontier in each round.
//!
//! # Complexity
//!
//! Linear in the code, plus O(log n) for each edge.

use alloc::vec::Vec;
use core::fmt;

use super::roles::derived_role;
use super::{Analyses, Code, InstRole, Snapshot};
use crate::dominance::{JoinEdges, Rooting};
use crate::function::{Body, Def, Role};
use crate::graph::{Node, Search};
use crate::index::{BitSet, Block, EdgeId, Index, Inst, Packed, Table, Value};
use crate::meaning::Semantics;
use crate::support::Shape;
use crate::{Cfg, InfiniteLoops, Numbering, PostDominatorTree};

/// The error for marking with a tree computed under [`InfiniteLoops::Ignore`], under which the
/// branch into an endless loop would look dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnsoundPolicy;

impl fmt::Display for UnsoundPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("dead-code elimination is unsound when endless loops are ignored")
    }
}

impl core::error::Error for UnsoundPolicy {}

/// Which instructions dead-code elimination must keep, and where the dead branches should go.
///
/// [`apply`](Self::apply) removes what is dead.
///
/// To do that yourself, replace the branch of each block that has a [`kept_slot`](Self::kept_slot) by a jump
/// along that edge, and remove the other instructions that are not live and the block parameters
/// that are not. No loop that may not end is removed, nor the branch into one.
///
/// ```
/// use meetpoint::PostDominatorTree;
/// use meetpoint::code::LiveCode;
/// use meetpoint_reference::ssa::Program;
///
/// // Nothing reads v1, so it does not matter which way the branch goes.
/// let code: Program = "
///     b0(v0): branch v0 b1 b2
///     b1: v1 = op v0; jump b2
///     b2: return v0"
///     .parse()?;
/// let live = LiveCode::new(&code, &PostDominatorTree::new(&code), |inst| code.role(inst))?;
///
/// assert!(!live.is_live(code.inst(1, 0)));
/// assert!(!live.is_live(code.inst(0, 0)) && live.kept_slot(0).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LiveCode<B: Numbering, I: Numbering, V: Numbering> {
    code: Snapshot<B, I, V>,
    marks: Marks,
}

/// The type of [`LiveCode`] for the IR `C`.
pub type LiveCodeOf<C> =
    LiveCode<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

impl<C: Code + ?Sized> Analyses<'_, C> {
    /// Marks the code, given the role of each instruction.
    ///
    /// # Errors
    ///
    /// If `policy` is [`InfiniteLoops::Ignore`].
    pub fn live_code_with(
        &self,
        policy: InfiniteLoops,
        mut role: impl FnMut(C::Inst) -> InstRole,
    ) -> Result<LiveCodeOf<C>, UnsoundPolicy> {
        self.mark_checked(&self.post_dominators_with(policy, &[]), &mut role)
    }

    fn mark_checked(
        &self,
        tree: &PostDominatorTree<C::Numbering>,
        role: &mut dyn FnMut(C::Inst) -> InstRole,
    ) -> Result<LiveCodeOf<C>, UnsoundPolicy> {
        if tree.policy() == InfiniteLoops::Ignore {
            return Err(UnsoundPolicy);
        }
        Ok(self.mark(tree, self.code.insts.ids.iter().map(|&inst| role(inst)).collect()))
    }

    fn mark(
        &self,
        tree: &PostDominatorTree<C::Numbering>,
        roles: Table<Inst, InstRole>,
    ) -> LiveCodeOf<C> {
        let marks = mark(self.body(), &roles, &tree.rooting, &tree.tree.search, &tree.tree.shape);
        LiveCode { code: self.snapshot(), marks }
    }
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Marks the code under the default policy, with each instruction's [`role`](Self::role).
    pub fn live_code(&self) -> LiveCodeOf<C> {
        let (body, descriptions) = (self.body(), self.descriptions());
        let roles = body.all_insts().map(|inst| derived_role(body, descriptions, inst));
        self.mark(self.post_dominators(), roles.collect())
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> LiveCode<B, I, V> {
    /// Marks `code`, given its post-dominator tree and the role of each instruction.
    ///
    /// If the graph has changed since the tree was computed, only its policy and its added exits
    /// are used. To have the roles follow from [`Semantics`], see [`Analyses::live_code`].
    ///
    /// # Errors
    ///
    /// If the tree was computed under [`InfiniteLoops::Ignore`].
    pub fn new<C>(
        code: &C,
        post_dominators: &PostDominatorTree<B>,
        mut role: impl FnMut(I::Id) -> InstRole,
    ) -> Result<Self, UnsoundPolicy>
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        let (analyses, given) = (Analyses::new(code), post_dominators);
        if given.layout == analyses.blocks() && given.graph == **analyses.body().flow {
            return analyses.mark_checked(given, &mut role);
        }
        let current = analyses.post_dominators_with(given.policy(), &given.added_exits);
        analyses.mark_checked(&current, &mut role)
    }

    /// Whether `inst` must stay. One that is newer than the marking must.
    pub fn is_live(&self, inst: I::Id) -> bool {
        self.code.inst(inst).is_none_or(|inst| self.marks.insts.contains(inst))
    }

    /// Whether live code reads `value`; for a block parameter, whether it and its arguments must
    /// stay. A value that is newer than the marking counts as read.
    pub fn is_value_live(&self, value: V::Id) -> bool {
        self.code.value(value).is_none_or(|value| self.marks.values.contains(value))
    }

    /// If the branch of `block` is dead, the successor slot that it should always take. A plain jump
    /// usually counts as dead, and replacing it changes nothing.
    pub fn kept_slot(&self, block: B::Id) -> Option<usize> {
        let edge = self.marks.kept_edges[self.code.block(block)?].get()?;
        Some(self.code.body().flow.slot(edge))
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        self.code.body().fingerprint()
    }

    /// If the branch of `block` is dead, the block where its arms meet again.
    pub(crate) fn meeting_point(&self, block: B::Id) -> Option<B::Id> {
        let meeting = self.marks.meeting_points[self.code.block(block)?].get()?;
        Some(self.code.blocks()[meeting.index()])
    }
}

#[derive(Clone, Debug)]
struct Marks {
    insts: BitSet<Inst>,
    values: BitSet<Value>,
    /// For a block with a dead branch.
    kept_edges: Table<Block, Packed<EdgeId>>,
    meeting_points: Table<Block, Packed<Block>>,
}

/// Something that has been found live, and may keep more alive.
enum Item {
    Inst(Inst),
    Value(Value),
    Branch(Block),
}

/// `backward` and `tree` are the search and the shape of the post-dominator tree.
fn mark(
    body: &Body,
    roles: &Table<Inst, InstRole>,
    rooting: &Rooting,
    backward: &Search,
    tree: &Shape<Node>,
) -> Marks {
    let graph = &body.flow;
    let mut blocks = Table::filled(backward.len(), Block::default());
    graph.blocks().for_each(|block| blocks[rooting.node_of(block)] = block);
    let mut marker = Marker {
        body,
        roles,
        rooting,
        blocks,
        controllers: JoinEdges::default(),
        insts: BitSet::new(roles.len()),
        values: BitSet::new(body.value_count()),
        branches: BitSet::new(graph.block_count()),
        needed: BitSet::new(graph.block_count()),
        pending: Vec::with_capacity(roles.len()),
    };
    marker.controllers.refill(backward, tree);
    marker.seed();
    marker.run();

    let kept_edge = |block| {
        let has_branch = || body.insts(block).rev().any(|inst| roles[inst] == InstRole::Branch);
        // The edge by which the backward search came leads towards an exit.
        let next = backward.parent(rooting.node_of(block));
        let leads_on = |&edge: &EdgeId| rooting.node_of(graph.target(edge)) == next;
        let is_dead = !marker.branches.contains(block) && has_branch();
        is_dead.then(|| graph.outgoing(block).find(leads_on)).flatten().into()
    };
    let kept_edges: Table<Block, Packed<EdgeId>> = graph.blocks().map(kept_edge).collect();
    let meeting_point = |block: Block| {
        let above = kept_edges[block].get().map(|_| tree.parent(rooting.node_of(block)));
        above.filter(|&node| node != Node::ROOT).map(|node| marker.blocks[node]).into()
    };
    let meeting_points = graph.blocks().map(meeting_point).collect();
    Marks { insts: marker.insts, values: marker.values, kept_edges, meeting_points }
}

struct Marker<'a> {
    body: &'a Body,
    roles: &'a Table<Inst, InstRole>,
    rooting: &'a Rooting,
    blocks: Table<Node, Block>,
    controllers: JoinEdges,
    insts: BitSet<Inst>,
    values: BitSet<Value>,
    branches: BitSet<Block>,
    needed: BitSet<Block>,
    pending: Vec<Item>,
}

impl Marker<'_> {
    fn seed(&mut self) {
        let (graph, order) = (&self.body.flow, self.body.flow.order());
        let closes_cycle =
            |&&(from, to): &&_| order.is_back_edge(from, to) && order.is_reachable(from);
        let latches = graph.ends().iter().filter(closes_cycle).map(|&(from, _)| from);
        self.pending.extend(self.rooting.roots.iter().copied().chain(latches).map(Item::Branch));
        let effects = self.roles.iter().filter(|&(_, &role)| role == InstRole::Effect);
        self.pending.extend(effects.map(|(inst, _)| Item::Inst(inst)));
    }

    fn run(&mut self) {
        let (body, definitions) = (self.body, self.body.definitions());
        while let Some(item) = self.pending.pop() {
            match item {
                Item::Inst(inst) => self.keep(inst),
                Item::Value(value) => {
                    for &def in &definitions[value] {
                        match def {
                            Def::Result { inst, .. } => self.keep(inst),
                            Def::Parameter { block, index } => self.keep_arguments(block, index),
                        }
                    }
                }
                Item::Branch(block) if self.branches.insert(block) => {
                    self.need(block);
                    let branches = body.insts(block).filter(|&i| self.roles[i] == InstRole::Branch);
                    self.pending.extend(branches.map(Item::Inst));
                }
                Item::Branch(_) => {}
            }
        }
    }

    fn keep(&mut self, inst: Inst) {
        if !self.insts.insert(inst) {
            return;
        }
        let (body, block) = (self.body, self.body.block_of(inst));
        self.need(block);
        self.pending.extend((self.roles[inst] == InstRole::Branch).then_some(Item::Branch(block)));
        for op in body.operands_of(inst) {
            match op.role {
                Role::Def | Role::EarlyDef | Role::EdgeDef { .. } => continue,
                // An argument lives only if its parameter does.
                Role::Argument(at) if body.receiver(body.arguments[at]).is_some() => continue,
                _ => op.incoming().into_iter().for_each(|from| self.need(from)),
            }
            self.read(op.value());
        }
    }

    fn keep_arguments(&mut self, block: Block, index: u32) {
        let (body, mut last) = (self.body, None);
        for &edge in body.flow.incoming(block) {
            let from = body.flow.source(edge);
            self.need(from);
            // Parallel edges can pass different arguments, and then the choice matters.
            self.pending.extend((last.replace(from) == Some(from)).then_some(Item::Branch(from)));
            let join = body.joins().of(block).start.plus(index as usize);
            body.joins().inputs(join, edge).for_each(|site| self.read(body.operands[site].value()));
        }
    }

    #[inline]
    fn read(&mut self, value: Option<Value>) {
        self.pending.extend(value.filter(|&value| self.values.insert(value)).map(Item::Value));
    }

    #[inline]
    fn need(&mut self, block: Block) {
        if self.needed.insert(block) {
            let keep = |controller| self.pending.push(Item::Branch(self.blocks[controller]));
            self.controllers.take_frontier(self.rooting.node_of(block), keep);
        }
    }
}
