//! Meetpoint's analyses and passes on pliron regions.
//!
//! Turn on the feature that names your pliron, `pliron0-20`; without it the crate is empty.
//! `RegionView::new(&context, region)` is then a view of any region, and results answer in pliron's
//! own blocks, operations and values. The feature `llvm` adds `Body`, on which passes run.

#![cfg(feature = "pliron0-20")]

use std::collections::HashSet;
use std::{fmt, iter};

use meetpoint::code::{Code, Operand};
use meetpoint::{Cfg, Hashed, Sink};
use pliron::basic_block::BasicBlock;
use pliron::builtin::op_interfaces::BranchOpInterface;
use pliron::context::{Context, Ptr};
use pliron::linked_list::ContainsLinkedList;
use pliron::op::op_cast;
use pliron::operation::Operation;
use pliron::region::Region;
use pliron::value::{Use, Value};

#[cfg(feature = "llvm")]
mod body;
#[cfg(feature = "llvm")]
pub use body::{Body, Describe};

#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../../../docs/pliron.md")]
mod manual {}

/// One region, as a [`Cfg`] and as [`Code`].
///
/// - The blocks are the region's own. An operation with nested regions is one instruction.
/// - A value of this region that is read anywhere inside an operation is *captured*: each such read
///   is a use by that operation.
/// - A value of an enclosing region cannot change while this one runs, so it is left out as a
///   constant is. A value from anywhere else is kept, and the verifier finds it undefined.
/// - A branch passes the arguments that its `BranchOpInterface` gives, and none if it lacks that.
///
/// Reading the code takes time linear in the region and all that is nested in it. The graph
/// analyses do not look inside operations.
#[derive(Clone)]
pub struct RegionView<'c> {
    context: &'c Context,
    region: Ptr<Region>,
    enclosing: HashSet<Ptr<Region>>,
}

/// The numbering to name in the type of a result, as in `DominatorTree<BlockNumbering>`.
pub type BlockNumbering = Hashed<Ptr<BasicBlock>>;

/// An operand that a branch passes to a block argument.
struct Forwarded {
    operand: usize,
    slot: usize,
    index: usize,
}

impl<'c> RegionView<'c> {
    /// A view of `region`. It follows edits, except for a move to another enclosing region.
    pub fn new(context: &'c Context, region: Ptr<Region>) -> Self {
        let parent = |region: &Ptr<Region>| region.deref(context).get_parent_region(context);
        Self { context, region, enclosing: iter::successors(parent(&region), parent).collect() }
    }

    /// `value`, unless an enclosing region defines it.
    fn unless_outer(&self, value: Value) -> Option<Value> {
        let home = value.get_parent_region(self.context);
        home.is_none_or(|home| !self.enclosing.contains(&home)).then_some(value)
    }

    fn forwarded(&self, op: Ptr<Operation>) -> Vec<Forwarded> {
        let slots = 0..op.deref(self.context).get_num_successors();
        if slots.is_empty() {
            return Vec::new();
        }
        let op = Operation::get_op_dyn(op, self.context);
        let Some(branch) = op_cast::<dyn BranchOpInterface>(op.as_ref()) else { return Vec::new() };
        let on_edge = |slot| {
            let operands = branch.successor_operand_range(self.context, slot).enumerate();
            operands.map(move |(index, operand)| Forwarded { operand, slot, index })
        };
        slots.flat_map(on_edge).collect()
    }

    /// What `inst` reads, at any depth, other than what it passes to blocks or takes from outside.
    fn reads(&self, inst: Ptr<Operation>, forwarded: &[Forwarded]) -> Vec<(Use<Value>, Value)> {
        let (context, op) = (self.context, inst.deref(self.context));
        let mut own: Vec<_> = op.operands_as_uses().zip(op.operands()).map(Some).collect();
        forwarded.iter().for_each(|passed| own[passed.operand] = None);
        let mut reads: Vec<_> = own.into_iter().flatten().collect();
        reads.retain(|read| self.unless_outer(read.1).is_some());
        let mut pending: Vec<_> = op.regions().collect();
        while let Some(region) = pending.pop() {
            for block in region.deref(context).iter(context) {
                for inner in block.deref(context).iter(context) {
                    let inner = inner.deref(context);
                    let all = inner.operands_as_uses().zip(inner.operands());
                    reads.extend(
                        all.filter(|it| it.1.get_parent_region(context) == Some(self.region)),
                    );
                    pending.extend(inner.regions());
                }
            }
        }
        reads
    }
}

impl Cfg for RegionView<'_> {
    type Block = Ptr<BasicBlock>;
    type Numbering = BlockNumbering;

    fn entries(&self, out: &mut Sink<Self::Block>) {
        out.extend(self.region.deref(self.context).get_entry_block());
    }

    fn successors(&self, block: Self::Block, out: &mut Sink<Self::Block>) {
        if let Some(terminator) = block.deref(self.context).get_terminator(self.context) {
            out.extend(terminator.deref(self.context).successors());
        }
    }

    fn blocks(&self, out: &mut Sink<Self::Block>) {
        out.extend(self.region.deref(self.context).iter(self.context));
    }
}

impl Code for RegionView<'_> {
    type Inst = Ptr<Operation>;
    type InstNumbering = Hashed<Self::Inst>;
    type Value = Value;
    type ValueNumbering = Hashed<Value>;

    fn parameters(&self, block: Self::Block, out: &mut Sink<Value>) {
        out.extend(block.deref(self.context).arguments());
    }

    fn instructions(&self, block: Self::Block, out: &mut Sink<Self::Inst>) {
        out.extend(block.deref(self.context).iter(self.context));
    }

    fn operands(&self, inst: Self::Inst, out: &mut Sink<Operand<Self::Block, Value>>) {
        let (op, forwarded) = (inst.deref(self.context), self.forwarded(inst));
        // Arguments come first, so that `same_constant` can find them by index.
        for &Forwarded { operand, slot, index } in &forwarded {
            let value = self.unless_outer(op.get_operand(operand));
            out.push(Operand::Argument { slot, index, value });
        }
        out.extend(self.reads(inst, &forwarded).into_iter().map(|read| Operand::Use(read.1)));
        out.extend(op.results().map(Operand::Def));
    }

    fn same_constant(&self, inst: Self::Inst, first: usize, second: usize) -> bool {
        let (op, forwarded) = (inst.deref(self.context), self.forwarded(inst));
        let value = |index: usize| forwarded.get(index).map(|it| op.get_operand(it.operand));
        value(first) == value(second)
    }
}

impl fmt::Debug for RegionView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RegionView").field("region", &self.region).finish_non_exhaustive()
    }
}
