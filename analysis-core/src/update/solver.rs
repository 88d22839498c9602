//! The dominator tree of a changing graph, on plain numbers. Post-dominators give it the reverse.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

use super::links::{End, Links, Vertex};
use super::tour::Tour;
use crate::dominance::SemiNca;
use crate::graph::{Node, Search};
use crate::index::{Index, Table};
use crate::support::Shape;

/// A graph and its tree. `edges` and `splits` hold the ways to change them.
#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    pub(super) graph: Links,
    pub(super) tree: Tour,
    /// How many vertices the current batch has visited.
    pub(super) work: usize,
    /// Whether the batch has stopped keeping the tree, which its end will build afresh.
    is_stale: bool,
    pub(super) marks: Marks,
    pub(super) part: Part,
    pub(super) queue: BinaryHeap<(u64, Vertex)>,
    pub(super) stack: Vec<Vertex>,
}

impl Solver {
    /// Starts afresh on these edges.
    pub(super) fn rebuild(&mut self, count: usize, edges: impl Iterator<Item = (Vertex, Vertex)>) {
        self.graph.reset(count);
        edges.for_each(|(from, to)| self.graph.add(from, to));
        self.marks.is_marked.reset(count, false);
        self.part.nodes.reset(count, Node::ROOT);
        self.solve_afresh();
    }

    fn solve_afresh(&mut self) {
        (self.work, self.is_stale) = (0, false);
        self.tree.reset(self.graph.vertex_count());
        self.part.solve(&self.graph, Vertex::ROOT, |_, _| true);
        self.tree.graft(Vertex::ROOT, self.part.parents());
    }

    /// Adds `vertex`, with no edges, unless it is there already.
    #[inline]
    pub(super) fn make_room(&mut self, vertex: Vertex) -> Vertex {
        while self.graph.vertex_count() <= vertex.index() {
            self.graph.add_vertex();
            self.tree.add_vertex();
            self.marks.is_marked.push(false);
            self.part.nodes.push(Node::ROOT);
        }
        vertex
    }

    /// Whether the next edge of the batch should update the tree. It stops once it has cost about as
    /// much as starting afresh, so no batch costs more than a few times that.
    #[inline]
    pub(super) fn keeps_tree(&mut self) -> bool {
        self.work += 1;
        self.is_stale |= self.work > 3 * self.graph.vertex_count() + 16;
        !self.is_stale
    }

    #[inline]
    pub(super) fn end_batch(&mut self) {
        self.work = 0;
        if self.is_stale {
            self.solve_afresh();
        }
    }

    /// Takes out `vertices` and their edges. No other vertex may be reached through them.
    pub(super) fn remove_vertices(&mut self, vertices: impl Iterator<Item = Vertex>) {
        let Self { graph, tree, stack, .. } = self;
        stack.extend(vertices);
        // Leaves first, so that no children are handed up again and again.
        stack.sort_unstable_by_key(|&vertex| tree.rank(vertex));
        while let Some(vertex) = stack.pop() {
            while let Some(link) =
                graph.first(vertex, End::Source).or(graph.first(vertex, End::Target))
            {
                graph.remove(link);
            }
            if tree.has(vertex) {
                tree.remove(vertex);
            }
        }
    }

    /// Whether a path can enter `vertex` for the first time from `source`.
    #[inline]
    pub(super) fn is_way_in(&self, source: Vertex, vertex: Vertex) -> bool {
        self.tree.has(source) && !self.tree.contains(vertex, source)
    }
}

/// A set of vertices that is also the worklist of the search that fills it. It is left empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    pub(super) is_marked: Table<Vertex, bool>,
    pub(super) list: Vec<Vertex>,
}

impl Marks {
    #[inline]
    pub(super) fn insert(&mut self, vertex: Vertex) -> bool {
        let is_new = !core::mem::replace(&mut self.is_marked[vertex], true);
        if is_new {
            self.list.push(vertex);
        }
        is_new
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.list.drain(..).for_each(|vertex| self.is_marked[vertex] = false);
    }
}

/// The dominators of a part of the graph, by the same Semi-NCA as for a whole one.
#[derive(Clone, Debug, Default)]
pub(super) struct Part {
    /// The root for every vertex, except during a search.
    nodes: Table<Vertex, Node>,
    vertices: Table<Node, Vertex>,
    stack: Vec<(Vertex, Node)>,
    search: Search,
    semi_nca: SemiNca,
    shape: Shape<Node>,
}

impl Part {
    /// Solves what `top` reaches by the edges that `follows` accepts, none of which may lead back to it.
    #[inline]
    pub(super) fn solve(
        &mut self,
        graph: &Links,
        top: Vertex,
        mut follows: impl FnMut(Vertex, Vertex) -> bool,
    ) {
        let Self { nodes, vertices, stack, search, .. } = self;
        search.reset(0, 0);
        vertices.refill([top]);
        let (mut vertex, mut node) = (top, Node::ROOT);
        'search: loop {
            for target in graph.successors(vertex).filter(|&target| follows(vertex, target)) {
                stack.push((target, node));
            }
            (vertex, node) = loop {
                let Some((target, from)) = stack.pop() else { break 'search };
                match nodes[target] {
                    Node::ROOT => break (target, search.discover(from)),
                    known => search.add_non_tree_edge(from, known),
                }
            };
            nodes[vertex] = vertices.push(vertex);
        }
        vertices.items.iter().for_each(|&vertex| nodes[vertex] = Node::ROOT);
        self.semi_nca.run(&self.search, &mut self.shape);
    }

    /// Each vertex of the part with its immediate dominator, which is `top` or comes earlier.
    #[inline]
    pub(super) fn parents(&self) -> impl Iterator<Item = (Vertex, Vertex)> {
        let vertices = &self.vertices;
        self.search.nodes().map(|node| (vertices[node], vertices[self.shape.parent(node)]))
    }
}
