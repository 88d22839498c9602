//! Where the phis of all variables go, found for all of them at once.
//!
//! # Definition
//!
//! A block *defines* the variables that it writes or has a phi for. Take an edge from `p` to `j`,
//! and climb the dominator tree from `p`, stopping short of the immediate dominator of `j`. The
//! blocks on that climb are those with `j` in their frontier by this edge. So `j` needs a phi for
//! each variable that one of them defines, or when pruning, for each that is also live into `j`.
//!
//! # Algorithm
//!
//! Sets of variables are those of `code/shared_sets.rs`. Go up the dominator tree, and settle the
//! children of each block together. Their subtrees are finished by then, so a climb gathers known
//! sets until it reaches one of the children. Each climb is *compressed*: the blocks on it keep what
//! they gathered and point to its end, so that no later climb repeats it. What is left is that one
//! child's phis can cause another's. In reverse postorder that takes one pass, unless the flow is
//! irreducible.
//!
//! ```text
//! a --> b --> c --> d       If b writes x and c writes y, the climb from c gathers {x, y} for f.
//! |     v     v             The climb from b gathers {x} for e, whose phi then reaches f too.
//! '---> e --> f
//! ```
//!
//! # Complexity
//!
//! O(m log n) operations on sets for `n` blocks and `m` edges. Each costs about as much as its sets
//! differ from those before, and one step with up to 64 variables. Searching the frontiers for each
//! variable in turn would be quadratic on a ladder like the one above, even if it found no phi.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;

use super::web::Variable;
use crate::code::live_sets::LiveSets;
use crate::code::shared_sets::{Set, SharedSets};
use crate::function::{Dominators, Flow};
use crate::graph::Node;
use crate::index::{Block, Buckets, Index, Packed, Table, index_type};

index_type! {
    /// That one child of a block has another in its frontier.
    Link
}

#[derive(Clone, Copy)]
struct State {
    phis: Set,
    /// Where a climb goes on. It ends at a node that points to itself.
    above: Node,
    /// What is defined from here up to `above`, but not there.
    gathered: Set,
    last_link: Packed<Link>,
    is_queued: bool,
}

struct Placer<'a> {
    tree: Dominators<'a>,
    sets: &'a mut SharedSets,
    written: &'a Table<Block, Set>,
    /// What is live into each block, if that prunes.
    live_in: Option<&'a Table<Block, Set>>,
    states: Table<Node, State>,
    /// Each with the one before it from the same child.
    links: Table<Link, (Node, Packed<Link>)>,
    queue: VecDeque<Node>,
    climb: Vec<Node>,
    /// How many more times a set of phis may grow.
    allowance: usize,
}

/// Each block that needs phis with their variables, in preorder. It may give up if there are more
/// than `limit`.
pub(super) fn place(
    flow: &Flow,
    live: &mut LiveSets<Variable>,
    is_pruned: bool,
    limit: usize,
) -> Option<Vec<(Block, Set)>> {
    let tree @ Dominators { traversal, shape } = flow.dominators();
    let state = |node| State {
        phis: Set::EMPTY,
        above: Node::new(node),
        gathered: Set::EMPTY,
        last_link: Packed::NONE,
        is_queued: false,
    };
    let mut placer = Placer {
        tree,
        sets: &mut live.sets,
        written: &live.written,
        live_in: is_pruned.then_some(&live.ins),
        states: (0..shape.len()).map(state).collect(),
        links: Table::default(),
        queue: VecDeque::new(),
        climb: Vec::new(),
        allowance: limit,
    };
    let nodes = flow.order().reverse_postorder().map(|block| traversal.nodes[block]);
    let children = Buckets::group(shape.len(), nodes.map(|node| (shape.parent(node), node)));
    for parent in children.keys().rev() {
        placer.settle(parent, &children[parent])?;
    }
    let needy = placer.states.iter().filter(|(_, state)| state.phis != Set::EMPTY);
    Some(needy.map(|(node, state)| (traversal.blocks[node], state.phis)).collect())
}

impl Placer<'_> {
    #[inline]
    fn settle(&mut self, parent: Node, children: &[Node]) -> Option<()> {
        let search = &self.tree.traversal.search;
        for &join in children.iter().filter(|&&child| search.is_join(child)) {
            for source in search.predecessors(join).filter(|&source| source != parent) {
                let (child, below) = self.climb_from(source);
                let defined = self.sets.union(below, self.written(child));
                self.offer(join, defined)?;
                let before = self.states[child].last_link.replace(self.links.end());
                self.links.push((join, before));
            }
        }
        if self.links.len() > 0 {
            self.follow_links(children)?;
            self.links.items.clear();
        }
        for &child in children {
            let defined = self.sets.union(self.written(child), self.states[child].phis);
            (self.states[child].above, self.states[child].gathered) = (parent, defined);
        }
        Some(())
    }

    fn follow_links(&mut self, children: &[Node]) -> Option<()> {
        children.iter().for_each(|&child| self.states[child].is_queued = true);
        let mut first_pass = children.iter().copied();
        while let Some(child) = first_pass.next().or_else(|| self.queue.pop_front()) {
            self.states[child].is_queued = false;
            let State { phis, last_link: mut next, .. } = self.states[child];
            while let Some(&(join, before)) = self.links.get(next.or_out_of_bounds()) {
                if self.offer(join, phis)? && !mem::replace(&mut self.states[join].is_queued, true)
                {
                    self.queue.push_back(join);
                }
                next = before;
            }
        }
        Some(())
    }

    #[inline]
    fn written(&self, node: Node) -> Set {
        self.written[self.tree.traversal.blocks[node]]
    }

    /// Gives `join` phis for `defined`, and tells whether any is new.
    #[inline]
    fn offer(&mut self, join: Node, mut defined: Set) -> Option<bool> {
        if let Some(live_in) = self.live_in {
            defined = self.sets.intersection(defined, live_in[self.tree.traversal.blocks[join]]);
        }
        let phis = self.sets.union(self.states[join].phis, defined);
        let has_grown = mem::replace(&mut self.states[join].phis, phis) != phis;
        self.allowance = self.allowance.checked_sub(has_grown.into())?;
        Some(has_grown)
    }

    /// The end of the climb from `start`, and what is defined on it before there.
    #[inline]
    fn climb_from(&mut self, start: Node) -> (Node, Set) {
        let (mut top, mut gathered) = (start, Set::EMPTY);
        while self.states[top].above != top {
            self.climb.push(top);
            top = self.states[top].above;
        }
        while let Some(node) = self.climb.pop() {
            gathered = self.sets.union(gathered, self.states[node].gathered);
            (self.states[node].above, self.states[node].gathered) = (top, gathered);
        }
        (top, gathered)
    }
}
