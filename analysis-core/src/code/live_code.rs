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
//! - the branch of every block that decides a *needed* block. A block is needed when it holds a live
//!   instruction, or is a predecessor of a live phi or block parameter.
//!
//! Between a dead branch and its immediate post-dominator there is then nothing live and no cycle,
//! so the branch may take any of its edges. Keeping one that exists, rather than jumping to the
//! post-dominator, leaves every live phi with the inputs that it has.
//!
//! # Complexity
//!
//! Linear in the code, plus O(log n) for each edge.

use alloc::vec::Vec;
use core::fmt;

use fixedbitset::FixedBitSet;

use super::{Code, Operand};
use crate::dominance::JoinEdges;
use crate::graph::{Node, Search};
use crate::id_map::IdMap;
use crate::support::{Buckets, Index, Table, index_type};
use crate::{Cfg, DepthFirstOrder, InfiniteLoops, Numbering, PostDominatorTree, Sink};

/// What an instruction does besides computing its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstRole {
    /// Nothing: it may go if its results are not needed.
    Pure,
    /// Something that must be kept: it writes memory, may trap or not return, or is a terminator
    /// that cannot be replaced by a jump, such as one that makes a block argument itself.
    Effect,
    /// It only chooses a successor, and could be replaced by a jump. All such instructions of a
    /// block live or die together. The edges of a block without one are kept.
    Branch,
}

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
/// To apply it, replace the branch of each block that has a [`kept_slot`](Self::kept_slot) by a jump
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
    blocks: IdMap<B>,
    insts: IdMap<I>,
    values: IdMap<V>,
    inst_items: Vec<Item>,
    value_items: Vec<Item>,
    live: FixedBitSet,
    kept_slots: Table<Node, Option<u32>>,
}

/// The type of [`LiveCode`] for the IR `C`.
pub type LiveCodeOf<C> =
    LiveCode<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

index_type! {
    /// Anything that can be marked: a needed block, a block's branch, an instruction or a value.
    Item
}

fn needed(block: Node) -> Item {
    Item(2 * block.0)
}

fn branch(block: Node) -> Item {
    Item(2 * block.0 + 1)
}

/// Marking as reachability: an item keeps others alive.
#[derive(Default)]
struct Marker {
    item_count: usize,
    keeps: Vec<(Item, Item)>,
    seeds: Vec<Item>,
}

impl Marker {
    fn new_item(&mut self) -> Item {
        self.item_count += 1;
        Item::new(self.item_count - 1)
    }

    fn run(mut self, search: &Search, mut deciders: JoinEdges) -> FixedBitSet {
        let mut keeps = Buckets::<Item, Item>::default();
        keeps.refill(self.item_count, self.keeps.iter().copied());
        let mut live = FixedBitSet::with_capacity(self.item_count);
        while let Some(item) = self.seeds.pop() {
            if !live.put(item.index()) {
                self.seeds.extend(&keeps[item]);
                let block = Node(item.0 / 2);
                if block.index() < search.len() && item == needed(block) {
                    deciders.take_frontier(block, |decider| self.seeds.push(branch(decider)));
                }
            }
        }
        live
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> LiveCode<B, I, V> {
    /// Marks `code`, given its post-dominator tree and the role of each instruction.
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
        if post_dominators.policy() == InfiniteLoops::Ignore {
            return Err(UnsoundPolicy);
        }
        let tree = &post_dominators.tree;
        let mut this = Self {
            blocks: tree.ids.clone(),
            insts: IdMap::default(),
            values: IdMap::default(),
            inst_items: Vec::new(),
            value_items: Vec::new(),
            live: FixedBitSet::new(),
            kept_slots: Table::default(),
        };
        let mut marker = Marker { item_count: 2 * tree.search.len(), ..Marker::default() };
        marker.seeds.extend(post_dominators.roots().map(|root| branch(tree.ids.node(root))));
        this.read_edges(code, &tree.search, &mut marker);
        let parameters = this.read_parameters(code, &tree.search, &mut marker);
        this.read_instructions(code, &parameters, &mut role, &mut marker);
        let mut deciders = JoinEdges::default();
        deciders.refill(&tree.search, &tree.shape);
        this.live = marker.run(&tree.search, deciders);
        Ok(this)
    }

    fn value_item(&mut self, value: V::Id, marker: &mut Marker) -> Item {
        let number = self.values.intern(value) as usize;
        if number == self.value_items.len() {
            self.value_items.push(marker.new_item());
        }
        self.value_items[number]
    }

    /// Keeps the branches that close cycles, and picks the edge that each other would take.
    fn read_edges<C>(&mut self, code: &C, backward: &Search, marker: &mut Marker)
    where
        C: Code<Block = B::Id, Numbering = B> + ?Sized,
    {
        let (order, mut sink) = (DepthFirstOrder::new(code), Sink::new());
        self.kept_slots.reset(backward.len(), None);
        for node in backward.nodes() {
            let block = self.blocks.real_block(node);
            let mut targets = sink.collect(|out| code.successors(block, out));
            let position = order.reverse_postorder_index(block);
            if position.is_some()
                && targets.clone().any(|t| order.reverse_postorder_index(t) <= position)
            {
                marker.seeds.push(branch(node));
            }
            // The edge by which the backward search came leads towards an exit.
            let slot = targets.position(|target| self.blocks.node(target) == backward.parent(node));
            self.kept_slots[node] = slot.map(|slot| slot as u32);
            marker.keeps.push((branch(node), needed(node)));
        }
    }

    /// Returns each block's parameters, and lets a live one keep the ways into its block apart.
    fn read_parameters<C>(
        &mut self,
        code: &C,
        backward: &Search,
        marker: &mut Marker,
    ) -> Buckets<Node, Item>
    where
        C: Code<Block = B::Id, Value = V::Id> + ?Sized,
    {
        let (mut pairs, mut values, mut targets) = (Vec::new(), Sink::new(), Sink::new());
        // For each block with parameters, an item that any of them keeps, and its last predecessor.
        let mut ways_in = Table::<Node, Option<(Item, Node)>>::default();
        ways_in.reset(backward.len(), None);
        for node in backward.nodes() {
            let block = self.blocks.real_block(node);
            for value in values.collect(|out| code.parameters(block, out)) {
                let parameter = self.value_item(value, marker);
                let (way_in, _) =
                    *ways_in[node].get_or_insert_with(|| (marker.new_item(), Node::ROOT));
                marker.keeps.push((parameter, way_in));
                pairs.push((node, parameter));
            }
        }
        for node in backward.nodes() {
            for target in targets.collect(|out| code.successors(self.blocks.real_block(node), out))
            {
                if let Some((way_in, last)) = &mut ways_in[self.blocks.node(target)] {
                    // Parallel edges can pass different arguments, and then the choice matters.
                    let is_parallel = core::mem::replace(last, node) == node;
                    marker
                        .keeps
                        .push((*way_in, if is_parallel { branch(node) } else { needed(node) }));
                }
            }
        }
        let mut parameters = Buckets::default();
        parameters.refill(backward.len(), pairs.iter().copied());
        parameters
    }

    fn read_instructions<C>(
        &mut self,
        code: &C,
        parameters: &Buckets<Node, Item>,
        role: &mut dyn FnMut(I::Id) -> InstRole,
        marker: &mut Marker,
    ) where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
    {
        let (mut insts, mut operands, mut targets) = (Sink::new(), Sink::new(), Sink::new());
        for node in self.kept_slots.indices().skip(1) {
            let block = self.blocks.real_block(node);
            targets.items.clear();
            code.successors(block, &mut targets);
            let mut has_branch = false;
            for inst in insts.collect(|out| code.instructions(block, out)) {
                let role = role(inst);
                has_branch |= role == InstRole::Branch;
                let item = if role == InstRole::Branch { branch(node) } else { marker.new_item() };
                self.insts.intern(inst);
                self.inst_items.push(item);
                marker.keeps.push((item, needed(node)));
                marker.seeds.extend((role == InstRole::Effect).then_some(item));
                for operand in operands.collect(|out| code.operands(inst, out)) {
                    let receiver = |slot: usize, index: usize| {
                        let &(target, _) = targets.items.get(slot)?;
                        parameters[self.blocks.node(target)].get(index).copied()
                    };
                    let reader = match operand {
                        Operand::Argument { slot, index, .. } => {
                            receiver(slot, index).unwrap_or(item)
                        }
                        _ => item,
                    };
                    self.read_operand(operand, reader, marker);
                }
            }
            if !has_branch {
                self.kept_slots[node] = None;
            }
        }
    }

    fn read_operand(&mut self, operand: Operand<B::Id, V::Id>, item: Item, marker: &mut Marker) {
        let read = match operand {
            Operand::Def(value) | Operand::EarlyDef(value) | Operand::EdgeDef { value, .. } => {
                let value = self.value_item(value, marker);
                return marker.keeps.push((value, item));
            }
            Operand::Incoming { from, value } => {
                marker.keeps.push((item, needed(self.blocks.node(from))));
                value
            }
            Operand::Use(value) | Operand::Source(value) => Some(value),
            Operand::Argument { value, .. } => value,
        };
        if let Some(value) = read {
            let value = self.value_item(value, marker);
            marker.keeps.push((item, value));
        }
    }

    /// Whether `inst` must stay. One that is newer than the marking must.
    pub fn is_live(&self, inst: I::Id) -> bool {
        self.insts.number(inst).is_none_or(|n| self.live[self.inst_items[n as usize].index()])
    }

    /// Whether live code reads `value`; for a block parameter, whether it and its arguments must
    /// stay. A value that is newer than the marking counts as read.
    pub fn is_value_live(&self, value: V::Id) -> bool {
        self.values.number(value).is_none_or(|n| self.live[self.value_items[n as usize].index()])
    }

    /// If the branch of `block` is dead, the successor slot that it should always take. A plain jump
    /// usually counts as dead, and replacing it changes nothing.
    pub fn kept_slot(&self, block: B::Id) -> Option<usize> {
        let node = self.blocks.node(block);
        let slot = self.kept_slots[node].filter(|_| !self.live[branch(node).index()])?;
        Some(slot as usize)
    }
}
