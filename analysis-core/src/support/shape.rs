//! A rooted tree laid out for constant-time ancestor tests.
//!
//! Dominator trees, cycle forests and region trees are all this. Index 0 is a virtual root, and
//! every parent has a smaller index than its children, so two sweeps lay the tree out.
//!
//! The root doubles as "not in the tree": it contains nothing and nothing contains it, which lets
//! queries about absent blocks take the same branch-free path as the rest.

use core::hint::select_unpredictable;
use core::iter;
use core::ops::Range;

use super::{Index, Table, index_type};

index_type! {
    /// A position in the tree's preorder. A subtree is one run of places.
    Place
}

#[derive(Clone, Copy, Debug)]
struct Member<I> {
    place: Place,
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
    order: Table<Place, I>,
}

impl<I: Index> Shape<I> {
    /// Starts a tree with these parents, the root's first. Until it is laid out, only parents can be
    /// asked for.
    #[inline]
    pub(crate) fn start(&mut self, parents: impl Iterator<Item = I>) {
        let root = I::default();
        self.members.refill(parents.map(|parent| Member {
            place: Place(0),
            size: 1,
            parent,
            depth: 0,
            path_top: root,
        }));
    }

    #[inline]
    pub(crate) fn set_parent(&mut self, node: I, parent: I) {
        self.members[node].parent = parent;
    }

    /// Finishes the tree. Children are placed in order of falling index.
    #[inline]
    pub(crate) fn lay_out(&mut self) {
        self.order.reset(self.members.len(), I::default());
        let (members, order) = (self.members.items.as_mut_slice(), self.order.items.as_mut_slice());
        for index in (1..members.len()).rev() {
            let Member { parent, size, .. } = members[index];
            let parent = &mut members[parent.index()];
            // Until the next sweep, a place is relative to the parent's.
            let offset = parent.size;
            parent.size += size;
            members[index].place = Place(offset);
        }
        for index in 1..members.len() {
            let parent = members[members[index].parent.index()];
            let member = &mut members[index];
            member.place.0 += parent.place.0;
            member.depth = parent.depth + 1;
            let is_heavy = member.size > parent.size / 2;
            member.path_top = select_unpredictable(is_heavy, parent.path_top, I::new(index));
            order[member.place.index()] = I::new(index);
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
    pub(crate) fn place(&self, node: I) -> Place {
        self.members[node].place
    }

    /// The places of the subtree of `node`; none for the root.
    #[inline]
    pub(crate) fn places(&self, node: I) -> Range<Place> {
        let Member { place, size, .. } = self.members[node];
        place..Place(place.0 + size)
    }

    /// Whether `inner` is in the subtree of `outer`; false if either is the root.
    #[inline]
    pub(crate) fn contains(&self, outer: I, inner: I) -> bool {
        let outer = &self.members[outer];
        self.place(inner).0.wrapping_sub(outer.place.0) < outer.size
    }

    /// Every node but the root, in preorder.
    pub(crate) fn preorder(&self) -> &[I] {
        self.order.items.get(1..).unwrap_or_default()
    }

    /// The subtree of `node` in preorder; empty for the root.
    pub(crate) fn subtree(&self, node: I) -> &[I] {
        let places = self.places(node);
        &self.order.items[places.start.index()..places.end.index()]
    }

    /// The children of `node`; none for the root.
    pub(crate) fn children(&self, node: I) -> impl Iterator<Item = I> + Clone {
        let places = self.places(node);
        self.siblings(Place(places.start.0 + 1)..places.end)
    }

    /// The children of the root.
    pub(crate) fn top_level(&self) -> impl Iterator<Item = I> + Clone {
        self.siblings(Place(1)..Place::new(self.len()))
    }

    fn siblings(&self, mut places: Range<Place>) -> impl Iterator<Item = I> + Clone {
        iter::from_fn(move || {
            let node = (places.start < places.end).then(|| self.order[places.start])?;
            places.start = self.places(node).end;
            Some(node)
        })
    }

    /// `node` and its ancestors, without the root.
    pub(crate) fn ancestors(&self, node: I) -> impl Iterator<Item = I> + Clone {
        iter::successors(Some(node), |&node| Some(self.parent(node)))
            .take_while(|&node| node != I::default())
    }

    /// The nearest common ancestor, in O(log n) time: a subtree at least doubles with each step off
    /// a heavy path.
    pub(crate) fn common_ancestor(&self, mut a: I, mut b: I) -> I {
        loop {
            let (top_a, top_b) = (self.members[a].path_top, self.members[b].path_top);
            if top_a == top_b {
                return a.min(b);
            }
            // The top that is placed later cannot be an ancestor of the other node.
            if self.place(top_a) > self.place(top_b) {
                a = self.parent(top_a);
            } else {
                b = self.parent(top_b);
            }
        }
    }
}
