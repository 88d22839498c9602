//! Whether a run that passes one point is certain to arrive at another.
//!
//! # Definition
//!
//! A *stop* is an instruction that may trap or not return. One point is *certain* from another when
//! every run free of undefined behaviour goes on from the first to the second. So no stop may lie
//! between them, and no cycle, since it may not end.
//!
//! # Algorithm
//!
//! A post-dominator forest of the graph in which stops and the back edges of a depth-first search
//! count as exits. That graph is acyclic, so one pass in postorder builds it: a block's parent
//! is the nearest common ancestor of its successors. Jump pointers keep the climbs short.
//! A path that needs a back edge is not found, which errs towards no.
//!
//! # Example
//!
//! ```text
//! .--> b --.
//! |        v
//! a -----> c --> d
//! ```
//!
//! With no stops, the parent of both `a` and `b` is `c`, whose parent is `d`. So `d` is certain
//! from `a`. If `b` holds a call that may not return, its parent is the root, and so is that of
//! `a`. Then `d` is still certain from `c`, but not from `a`.
//!
//! # Complexity
//!
//! O(m log n) time at worst for `n` blocks and `m` edges, and O(log n) for a query.

use crate::function::Body;
use crate::index::{Block, Index, Inst, Table, index_type};
use crate::meaning::{Behavior, Descriptions};
use crate::support::JumpTree;

/// A point between instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) block: Block,
    /// The instruction after it in the layout, which at the end of a block is not the block's own.
    pub(crate) next: Inst,
}

index_type! {
    /// The start of a block, counted from 1. The root of the forest, 0, stands for "anywhere".
    Start
}

impl Start {
    const ROOT: Self = Self(0);

    fn of(block: Block) -> Self {
        Self(block.0 + 1)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Certainty {
    /// The nearest start that is certain from the block's end.
    next: Table<Block, Start>,
    /// A start's parent is its block's `next`, or the root if the block holds a stop.
    forest: JumpTree<Start>,
    /// How many stops stand before each instruction in the layout, and last how many there are.
    stops: Table<Inst, u32>,
}

impl Certainty {
    pub(crate) fn new(body: &Body, descriptions: &Descriptions) -> Self {
        let (mut this, mut count) = (Self::default(), 0);
        this.stops.items.reserve_exact(body.all_insts().len() + 1);
        this.stops.push(0);
        this.stops.items.extend(descriptions.behaviors.items.iter().map(move |behavior| {
            count += u32::from(behavior.intersects(Behavior::STOPS));
            count
        }));
        if body.flow.edge_count() > 0 {
            this.next.reset(body.flow.block_count(), Start::ROOT);
            this.forest.reset(body.flow.block_count() + 1);
            body.flow.order().postorder().iter().for_each(|&block| this.attach(body, block));
        }
        this
    }

    /// Whether a run at `from` is certain to arrive at `to`, and does so before it is at `from`
    /// again.
    #[inline]
    pub(crate) fn holds(&self, body: &Body, from: Place, to: Place) -> bool {
        if from.block == to.block {
            return from.next <= to.next && self.stops[from.next] == self.stops[to.next];
        }
        let target = Start::of(to.block);
        self.stops[from.next] == self.stops[body.insts(from.block).end]
            && self.stops[to.next] == self.stops[body.insts(to.block).start]
            && self
                .next
                .get(from.block)
                .is_some_and(|&next| self.forest.level_with(next, target) == target)
    }

    fn attach(&mut self, body: &Body, block: Block) {
        // The target of a back edge is not attached yet, and counts as the root.
        let attached = |start| if self.forest.depth(start) == 0 { Start::ROOT } else { start };
        let targets = body.flow.successors(block).map(|target| attached(Start::of(target)));
        let next = targets.reduce(|a, b| self.forest.common_ancestor(a, b)).unwrap_or(Start::ROOT);
        let has_stop = self.stops[body.insts(block).start] != self.stops[body.insts(block).end];
        self.next[block] = next;
        self.forest.attach(Start::of(block), if has_stop { Start::ROOT } else { next });
    }
}

impl Place {
    #[inline]
    pub(crate) fn before(body: &Body, inst: Inst) -> Self {
        Self { block: body.block_of(inst), next: inst }
    }

    #[inline]
    pub(crate) fn after(body: &Body, inst: Inst) -> Self {
        Self { block: body.block_of(inst), next: inst.plus(1) }
    }
}
