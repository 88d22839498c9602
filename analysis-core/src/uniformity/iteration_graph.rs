//! The graph without its cycles: one acyclic part for an iteration of each, and one for the function.
//!
//! The part for a cycle holds its own blocks, one vertex for each cycle directly inside it, and two
//! more. Back edges lead to `NextIteration`. That, and every edge that leaves the cycle, leads to `End`.
//!
//! ```text
//! entry -> head          the function:  entry -> Cycle ==> done   (an edge for each exit)
//! head  -> done latch    the cycle:     head -> latch -> NextIteration -> End
//! latch -> done head                    head -> End,  latch -> End
//! ```
//!
//! Threads that part at `latch` meet again at `End`, which says that the cycle has a divergent exit.
//! The vertex `Cycle` then acts as a divergent branch between its exits, of which `done` is a join.
//!
//! An edge appears in the part for the smallest cycle around both its ends. In the parts that it
//! leaves, one edge to `End` stands for all that leave from the same vertex, so the size is linear.

use alloc::vec::Vec;

use crate::function::{Body, Cycles, Flow};
use crate::graph::EdgeList;
use crate::index::{Block, Buckets, EdgeId, Index, Packed, Span, Table, index_type};
use crate::support::{Group, Shape};

index_type! {
    /// A vertex of the iteration graph. Every edge leads to a higher number.
    IterationVertex
    /// How many cycles lie around something.
    Depth
}

impl IterationVertex {
    /// What a [`Flow`] calls it.
    #[inline]
    pub(super) fn in_flow(self) -> Block {
        Block(self.0)
    }

    #[inline]
    pub(super) fn of_flow(block: Block) -> Self {
        Self(block.0)
    }
}

/// What a vertex stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Block(Block),
    /// A whole cycle, in the part around it. Its header is the next vertex.
    Cycle(Group),
    NextIteration(Group),
    End(Group),
}

#[derive(Default)]
pub(super) struct IterationGraph {
    pub(super) flow: Flow,
    pub(super) places: Table<IterationVertex, Place>,
    /// None for an unreachable block.
    vertices: Table<Block, Packed<IterationVertex>>,
    first_next_iteration: IterationVertex,
    /// By edge of `flow`: the function's edge, unless it leads from `NextIteration` to `End`.
    pub(super) originals: Table<EdgeId, Packed<EdgeId>>,
}

impl IterationGraph {
    pub(super) fn new(body: &Body) -> Self {
        let (flow, cycles) = (&body.flow, body.flow.cycles());
        let shape = &cycles.forest.nest.shape;
        let mut graph = Self {
            places: Table::with_capacity(flow.block_count() + 3 * shape.len()),
            vertices: Table::filled(flow.block_count(), Packed::NONE),
            ..Self::default()
        };
        // A header comes before the rest of its cycle, and after all that leads into it.
        for block in flow.order().reverse_postorder() {
            let group = cycles.group_of(block);
            if group != Group::NONE && cycles.header_of(group) == block {
                graph.places.push(Place::Cycle(group));
            }
            graph.vertices[block] = Packed::some(graph.places.push(Place::Block(block)));
        }
        graph.first_next_iteration = graph.places.end();
        for group in cycles.groups() {
            graph.places.items.extend([Place::NextIteration(group), Place::End(group)]);
        }

        let by_depth = shape.preorder().iter().map(|&group| (Depth(shape.depth(group)), group));
        let by_depth = Buckets::group(shape.len(), by_depth);
        let lifter = Lifter { graph: &graph, cycles, shape, by_depth };
        let edges = lifter.edges(body);
        let starts = flow.entries.iter().map(|&entry| lifter.vertex_in(Group::NONE, entry));
        let headers = cycles.groups().map(|group| graph.vertex_of_cycle(cycles, group).plus(1));
        let entries = starts.chain(headers).map(IterationVertex::in_flow).collect();
        let ends = edges.iter().map(|&(from, to, _)| (from.in_flow(), to.in_flow()));
        let originals = edges.iter().map(|&(from, _, original)| (from, original));
        graph.flow = Flow::new(EdgeList::new(graph.places.len(), entries, ends));
        graph.originals.items = Buckets::group(graph.places.len(), originals).items;
        graph
    }

    #[inline]
    pub(super) fn vertex_of(&self, block: Block) -> Option<IterationVertex> {
        self.vertices.get(block)?.get()
    }

    pub(super) fn vertex_of_cycle(&self, cycles: Cycles<'_>, group: Group) -> IterationVertex {
        IterationVertex(self.vertices[cycles.header_of(group)].or_out_of_bounds().0 - 1)
    }

    fn next_iteration(&self, group: Group) -> IterationVertex {
        self.first_next_iteration.plus(2 * (group.index() - 1))
    }

    pub(super) fn end(&self, group: Group) -> IterationVertex {
        self.next_iteration(group).plus(1)
    }

    #[inline]
    pub(super) fn successors(
        &self,
        vertex: IterationVertex,
    ) -> impl Iterator<Item = IterationVertex> {
        self.flow.successors(vertex.in_flow()).map(IterationVertex::of_flow)
    }
}

/// Moves the function's edges into the parts where they belong.
struct Lifter<'a> {
    graph: &'a IterationGraph,
    cycles: Cycles<'a>,
    shape: &'a Shape<Group>,
    /// The cycles of each depth, in preorder.
    by_depth: Buckets<Depth, Group>,
}

impl Lifter<'_> {
    fn edges(&self, body: &Body) -> Vec<(IterationVertex, IterationVertex, Packed<EdgeId>)> {
        let (flow, &Self { graph, cycles, shape, .. }) = (&body.flow, self);
        let mut edges = Vec::with_capacity(flow.edge_count() + 4 * shape.len());
        let mut last_sources = Table::filled(flow.block_count(), Packed::NONE);
        // By cycle: the edge out of it that leads furthest, with the depth where it lands.
        let mut furthest = Table::filled(shape.len(), (u32::MAX, Packed::NONE));
        for from in flow.order().reverse_postorder() {
            let home = cycles.group_of(from);
            for edge in flow.outgoing(from) {
                let (to, original) = (flow.target(edge), Packed::some(edge));
                // A phi cannot tell parallel edges apart, but a parameter can.
                let is_parallel = last_sources[to].replace(from) == Packed::some(from);
                if is_parallel && body.parameters(to).is_empty() {
                    continue;
                }
                let part = cycles.common_group(home, cycles.group_of(to));
                let target = match part != Group::NONE && cycles.header_of(part) == to {
                    true => graph.next_iteration(part),
                    false => self.vertex_in(part, to),
                };
                edges.push((self.vertex_in(part, from), target, original));
                if part != home {
                    edges.push((self.vertex_in(home, from), graph.end(home), original));
                    if shape.depth(part) < furthest[home].0 {
                        furthest[home] = (shape.depth(part), original);
                    }
                }
            }
        }
        for group in cycles.groups().rev() {
            edges.push((graph.next_iteration(group), graph.end(group), Packed::NONE));
            let (parent, (depth, original)) = (shape.parent(group), furthest[group]);
            if depth < shape.depth(parent) {
                edges.push((graph.vertex_of_cycle(cycles, group), graph.end(parent), original));
                if depth < furthest[parent].0 {
                    furthest[parent] = (depth, original);
                }
            }
        }
        edges
    }

    /// The vertex that stands for `block` in the part for a cycle around it.
    #[inline]
    fn vertex_in(&self, part: Group, block: Block) -> IterationVertex {
        let home = self.cycles.group_of(block);
        if home == part {
            return self.graph.vertices[block].or_out_of_bounds();
        }
        let level = &self.by_depth[Depth(self.shape.depth(part) + 1)];
        let number = self.shape.preorder_number(home);
        let after = level.partition_point(|&group| self.shape.preorder_number(group) <= number);
        self.graph.vertex_of_cycle(self.cycles, level[after - 1])
    }
}

/// The forest with [`Group::NONE`] for the function as a whole.
impl Cycles<'_> {
    pub(super) fn groups(self) -> Span<Group> {
        Span::of(1..self.forest.nest.shape.len().max(1))
    }

    #[inline]
    pub(super) fn group_of(self, block: Block) -> Group {
        self.forest.nest.group_of(self.traversal.nodes[block])
    }

    #[inline]
    pub(super) fn header_of(self, group: Group) -> Block {
        self.traversal.blocks[self.forest.header(group)]
    }

    #[inline]
    pub(super) fn common_group(self, a: Group, b: Group) -> Group {
        if a == b { a } else { self.forest.nest.shape.common_ancestor(a, b) }
    }

    pub(super) fn own_blocks(self, group: Group) -> impl Iterator<Item = Block> {
        self.forest.nest.own_blocks(group).iter().map(move |&node| self.traversal.blocks[node])
    }
}
