//! A rooted tree laid out for constant-time ancestor tests.
//!
//! Dominator trees, cycle forests and region trees all have this form. To *lay out* a tree is to
//! give each member its preorder number and the size of its subtree. A subtree's numbers are
//! consecutive, so `a` is an ancestor of `b` when the number of `b` lies in the range of `a`.
//! These numbers are the tree's own, and differ from those of a search of the graph.
//!
//! Index 0 is a virtual root, and every parent has a smaller index than its children. So a sweep
//! backwards finds the sizes, and a sweep forwards the numbers.
//!
//! The root also stands for "not in the tree": it contains nothing and nothing contains it, so a
//! query about an absent block needs no branch of its own.

use core::iter;
use core::ops::Range;

use super::select;
use crate::index::{Index, Table, index_type};

index_type! {
    /// A node's preorder number in a laid-out tree. Those of a subtree are consecutive.
    Preorder
}

#[derive(Clone, Copy, Debug)]
struct Member<I> {
    number: Preorder,
    /// The number of nodes in the subtree; 0 for the root.
    size: u32,
    parent: I,
    depth: u32,
    /// The top of the node's heavy path, on which each node has over half of its parent's size.
    path_top: I,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Shape<I> {
    members: Table<I, Member<I>>,
    order: Table<Preorder, I>,
}

impl<I: Index> Shape<I> {
    /// Starts a tree with these parents, the root's first. Until it is laid out, only parents and
    /// [`notes`](Self::notes) can be asked for.
    #[inline]
    pub(crate) fn start(&mut self, parents: impl Iterator<Item = I>) {
        self.members.refill(parents.map(|parent| Member {
            number: Preorder::new(parent.index()),
            size: 1,
            parent,
            depth: 0,
            path_top: parent,
        }));
    }

    #[inline]
    pub(crate) fn set_parent(&mut self, node: I, parent: I) {
        self.members[node].parent = parent;
    }

    /// Two indices that the tree's builder may keep with a node other than the root, in fields that
    /// are not needed yet. Both start as the parent. This spares it a table of its own.
    #[inline]
    pub(crate) fn notes(&self, node: I) -> (I, I) {
        let Member { path_top, number, .. } = self.members[node];
        (path_top, I::new(number.index()))
    }

    #[inline]
    pub(crate) fn set_notes(&mut self, node: I, (first, second): (I, I)) {
        let member = &mut self.members[node];
        (member.path_top, member.number) = (first, Preorder::new(second.index()));
    }

    /// Finishes the tree. Children are numbered in order of falling index.
    #[inline]
    pub(crate) fn lay_out(&mut self) {
        self.order.reset(self.members.len(), I::default());
        let (members, order) = (self.members.items.as_mut_slice(), self.order.items.as_mut_slice());
        for index in (1..members.len()).rev() {
            let Member { parent, size, .. } = members[index];
            let parent = &mut members[parent.index()];
            // Until the next sweep, a number is relative to the parent's.
            let offset = parent.size;
            parent.size += size;
            members[index].number = Preorder(offset);
        }
        for index in 1..members.len() {
            let parent = members[members[index].parent.index()];
            let member = &mut members[index];
            member.number.0 += parent.number.0;
            member.depth = parent.depth + 1;
            let is_heavy = member.size > parent.size / 2;
            member.path_top = select(is_heavy, parent.path_top, I::new(index));
            order[member.number.index()] = I::new(index);
        }
        members[0].size = 0;
    }

    /// Leaves no nodes, not even the root.
    pub(crate) fn clear(&mut self) {
        self.members.items.clear();
        self.order.items.clear();
    }

    /// Becomes a copy of `source`, keeping the allocations.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.members.clone_from(&source.members);
        self.order.clone_from(&source.order);
    }

    /// The number of nodes, the root included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub(crate) fn parent(&self, node: I) -> I {
        self.members[node].parent
    }

    /// The distance from the root.
    #[inline]
    pub(crate) fn depth(&self, node: I) -> u32 {
        self.members[node].depth
    }

    #[inline]
    pub(crate) fn preorder_number(&self, node: I) -> Preorder {
        self.members[node].number
    }

    /// The preorder numbers of the subtree of `node`; none for the root.
    #[inline]
    pub(crate) fn subtree_numbers(&self, node: I) -> Range<Preorder> {
        let Member { number, size, .. } = self.members[node];
        number..Preorder(number.0 + size)
    }

    /// Whether `inner` is in the subtree of `outer`; false if either is the root.
    #[inline]
    pub(crate) fn contains(&self, outer: I, inner: I) -> bool {
        let outer = &self.members[outer];
        self.preorder_number(inner).0.wrapping_sub(outer.number.0) < outer.size
    }

    /// Every node but the root, in preorder.
    pub(crate) fn preorder(&self) -> &[I] {
        self.order.items.get(1..).unwrap_or_default()
    }

    /// The subtree of `node` in preorder; empty for the root.
    pub(crate) fn subtree(&self, node: I) -> &[I] {
        let numbers = self.subtree_numbers(node);
        &self.order.items[numbers.start.index()..numbers.end.index()]
    }

    /// The children of `node`; none for the root.
    pub(crate) fn children(&self, node: I) -> impl Iterator<Item = I> + Clone {
        let numbers = self.subtree_numbers(node);
        self.siblings(Preorder(numbers.start.0 + 1)..numbers.end)
    }

    /// The children of the root.
    pub(crate) fn top_level(&self) -> impl Iterator<Item = I> + Clone {
        self.siblings(Preorder(1)..Preorder::new(self.len()))
    }

    fn siblings(&self, mut numbers: Range<Preorder>) -> impl Iterator<Item = I> + Clone {
        iter::from_fn(move || {
            let node = (numbers.start < numbers.end).then(|| self.order[numbers.start])?;
            numbers.start = self.subtree_numbers(node).end;
            Some(node)
        })
    }

    /// `node` and its ancestors, without the root.
    pub(crate) fn ancestors(&self, node: I) -> impl Iterator<Item = I> + Clone {
        let unless_root = |node| (node != I::default()).then_some(node);
        iter::successors(unless_root(node), move |&node| unless_root(self.parent(node)))
    }

    /// The nearest common ancestor, in O(log n) time: a subtree at least doubles with each step off
    /// a heavy path.
    pub(crate) fn common_ancestor(&self, mut a: I, mut b: I) -> I {
        loop {
            let (top_a, top_b) = (self.members[a].path_top, self.members[b].path_top);
            if top_a == top_b {
                return a.min(b);
            }
            // The top that comes later cannot be an ancestor of the other node.
            if self.preorder_number(top_a) > self.preorder_number(top_b) {
                a = self.parent(top_a);
            } else {
                b = self.parent(top_b);
            }
        }
    }
}
