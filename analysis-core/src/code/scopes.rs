//! A quick proof that a definition dominates a read, for code in which no value has two.
//!
//! Order the points of the code by their block's preorder number in the dominator tree, and then by
//! instruction. Those that a definition dominates are then one range, its *scope*: the rest of its
//! block, and that block's subtree.

use crate::function::{Body, Dominators, Op, Role};
use crate::index::{Block, Index, Inst, Table, Value};
use crate::support::Preorder;

/// A point's place in that order.
#[derive(Clone, Copy, Default)]
pub(super) struct Ordinal(u64);

impl Ordinal {
    #[inline]
    fn start_of(block: Preorder) -> Self {
        Self(u64::from(block.0) << 32)
    }

    /// The point before `inst`, given the start of its block.
    #[inline]
    pub(super) fn before(self, inst: Inst) -> Self {
        Self(self.0 + u64::from(inst.0))
    }
}

pub(super) struct Scopes<'a> {
    tree: Dominators<'a>,
    /// The start and the length. Empty for a value that is defined nowhere, in unreachable code, or
    /// on one edge only.
    scopes: Table<Value, (Ordinal, u64)>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(body: &Body, tree: Dominators<'a>) -> Self {
        let mut scopes = Table::filled(body.value_count(), Default::default());
        let scope = |block, first: Inst| {
            let numbers = tree.shape.subtree_numbers(tree.traversal.nodes[block]);
            let start = Ordinal::start_of(numbers.start).before(first);
            (start, Ordinal::start_of(numbers.end).0.saturating_sub(start.0))
        };
        for block in body.flow.blocks() {
            body.parameters(block).iter().for_each(|&value| scopes[value] = scope(block, Inst(0)));
        }
        for (site, inst, value) in body.all_results() {
            if !matches!(body.operands[site].role, Role::EdgeDef { .. }) {
                scopes[value] = scope(body.block_of(inst), inst.plus(1));
            }
        }
        Self { tree, scopes }
    }

    #[inline]
    pub(super) fn start_of(&self, block: Block) -> Ordinal {
        Ordinal::start_of(self.tree.shape.preorder_number(self.tree.traversal.nodes[block]))
    }

    #[inline]
    pub(super) fn end_of(&self, block: Block) -> Ordinal {
        self.start_of(block).before(Inst(u32::MAX))
    }

    /// Whether `point` lies in the scope of what `op` names. A constant's is everywhere.
    #[inline]
    pub(super) fn holds(&self, op: &Op, point: Ordinal) -> bool {
        let scope = op.value().and_then(|value| self.scopes.get(value));
        scope.is_none_or(|&(start, length)| point.0.wrapping_sub(start.0) < length)
    }
}
