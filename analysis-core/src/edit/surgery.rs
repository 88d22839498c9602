//! Surgery on blocks and edges that keeps the inputs of joins right.

use alloc::vec::Vec;
use core::mem;

use super::mirror::{EditedBlock, EditedEdge};
use super::{BranchKind, Dispatch, EditCode, Editor, Input, InputOf, Observer};
use crate::code::InstKind;
use crate::{Edge, Sink};

type Row<C> = Vec<InputOf<C>>;

impl<C: EditCode + ?Sized, O: Observer<C::Block>> Editor<'_, C, O> {
    /// Puts a new block on `edge`, and returns it.
    pub fn split_edge(&mut self, edge: Edge<C::Block>) -> Option<C::Block> {
        self.split_predecessors(&[edge])
    }

    /// Leads `edges` through one new block, and returns it. That makes a preheader, a single latch or
    /// a dedicated exit. The block gets a join for each of the target's to which the edges pass
    /// different inputs. With no edges, there is no block.
    ///
    /// # Panics
    ///
    /// If the edges do not all lead to one block, or one comes twice.
    pub fn split_predecessors(&mut self, edges: &[Edge<C::Block>]) -> Option<C::Block> {
        let block = self.graph.split_predecessors(edges)?;
        assert!(self.in_degree(block) == edges.len(), "an edge comes twice");
        self.grow();
        let middle = self.vertex(block);
        let onward = self.mirror.outgoing(middle).start;
        let target = self.mirror.arcs[onward].to;
        let take = |arc| mem::take(&mut self.rows[arc]);
        let rows: Vec<_> = self.graph.mirror.incoming(middle).map(take).collect();
        for index in 0..self.joins[target].values.len() {
            let mut input = self.resolve(rows[0][index]);
            if matches!(input, Input::Made(_))
                || rows.iter().any(|r| self.resolve(r[index]) != input)
            {
                let join = self.graph.ir.add_join(block, self.joins[target].values[index]);
                let mut row = rows.iter();
                self.adopt_join(block, join, |_| row.next().expect("an edge has a row")[index]);
                input = Input::Value(join);
            }
            self.rows[onward].push(input);
        }
        self.mark_stale(middle);
        self.mark_stale(target);
        Some(block)
    }

    /// Moves `first`, which is no phi, and all after it in `block` to a new block, and returns that.
    pub fn split_block(&mut self, block: C::Block, first: C::Inst) -> Option<C::Block> {
        let head = self.vertex(block);
        (self.cfg().kind(first) != InstKind::Phi).then_some(())?;
        let new = self.graph.ir.split_block(block, first)?;
        let tail = self.graph.add_vertex(new);
        self.graph.mirror.hand_over(head, tail);
        self.graph.mirror.connect(head, &[tail]);
        self.grow();
        self.mark_successors_stale(tail);
        self.graph.observer.split_block(block, new);
        Some(new)
    }

    /// Merges into `block` the one block that it jumps to, if nothing else leads there. That block's
    /// joins are replaced by their inputs.
    ///
    /// Its contents are moved, so merge a chain from its front.
    pub fn merge_successor(&mut self, block: C::Block) -> bool {
        let can_replace = |input| !matches!(input, Input::Made(_) | Input::Part(..));
        let jump = self.mergeable(block).filter(|&jump| self.row(jump).all(can_replace));
        let Some(jump) = jump else { return false };
        let second = self.mirror.arcs[jump].to;
        let joins = mem::take(&mut self.joins[second].values);
        for (join, input) in joins.into_iter().zip(mem::take(&mut self.rows[jump])) {
            self.replace_value(join, input);
            self.mark_stale(second);
        }
        self.write_joins(second);
        self.mark_successors_stale(second);
        self.graph.merge_successor(block)
    }

    /// Leads `edge` to `target` instead, with `inputs` for its [`joins`](Self::joins).
    ///
    /// It is refused if a parallel edge passes other inputs, since no phi could tell them apart;
    /// split the edge first. If definitions cease to dominate their uses, [`repair`](Self::repair).
    ///
    /// # Panics
    ///
    /// If there is not one input for each join.
    pub fn redirect_edge(
        &mut self,
        edge: Edge<C::Block>,
        target: C::Block,
        inputs: &[InputOf<C>],
    ) -> bool {
        assert!(inputs.len() == self.joins(target).len(), "each join needs one input");
        let (arc, to) = (self.arc(edge), self.vertex(target));
        let row: Vec<_> = inputs.iter().map(|&input| self.resolve(input)).collect();
        let is_allowed = self.can_lead(arc, to, &row);
        if is_allowed {
            self.lead(arc, to, row);
        }
        is_allowed
    }

    /// Replaces the branch that `kept` leaves by a jump along it, unless the branch has an effect.
    pub fn make_jump(&mut self, kept: Edge<C::Block>) -> bool {
        self.mark_successors_stale(self.vertex(kept.from));
        self.graph.make_jump(kept)
    }

    /// Does away with `edge`, which no run takes. A branch with two edges becomes a jump; in a wider
    /// one the slot stays, and leads where its neighbour does. A block's only edge cannot go.
    pub fn drop_edge(&mut self, edge: Edge<C::Block>) -> bool {
        if self.successors(edge.from).len() <= 2 {
            self.mark_successors_stale(self.vertex(edge.from));
            return self.graph.drop_edge(edge);
        }
        // What a branch makes for one edge does not exist on another.
        let other = self.stand_in(edge).filter(|&other| {
            self.cfg().branch_kind(edge.from) != BranchKind::Effect
                && self.cfg().can_redirect(edge, self.target(other))
        });
        let Some(other) = other.map(|other| self.arc(other)) else { return false };
        self.lead(self.arc(edge), self.mirror.arcs[other].to, self.rows[other].clone());
        true
    }

    /// If `block` holds only joins and a jump, leads all its incoming edges straight to its target,
    /// and removes it. Its joins must be read by nothing but that jump's edge.
    pub fn bypass_block(&mut self, block: C::Block) -> bool {
        let Some(rows) = self.rows_past(block) else { return false };
        let target = self.mirror.arcs[self.mirror.outgoing(self.vertex(block)).start].to;
        // Parallel edges stand side by side.
        let agree = rows.windows(2).all(|pair| {
            self.mirror.arcs[pair[0].0].from != self.mirror.arcs[pair[1].0].from
                || pair[0].1 == pair[1].1
        });
        let is_allowed = agree && rows.iter().all(|(arc, row)| self.can_lead(*arc, target, row));
        if is_allowed {
            rows.into_iter().for_each(|(arc, row)| self.lead(arc, target, row));
            let vertex = self.vertex(block);
            self.mark_successors_stale(vertex);
            self.graph.retire(&[vertex]);
        }
        is_allowed
    }

    /// Removes the blocks that no entry reaches, in linear time, and tells whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let dead = self.unreachable();
        dead.iter().for_each(|&vertex| self.mark_successors_stale(vertex));
        self.graph.remove(&dead)
    }

    /// For each edge into an empty `block`, in order, what it would pass to that block's target.
    fn rows_past(&mut self, block: C::Block) -> Option<Vec<(EditedEdge, Row<C>)>> {
        let (vertex, jump, code) = (self.vertex(block), self.jump(block)?, self.graph.cfg());
        let is_phi = |inst| code.kind(inst) == InstKind::Phi;
        let is_empty =
            Sink::new().collect(|out| code.instructions(block, out)).rev().skip(1).all(is_phi);
        (is_empty && self.mirror.arcs[jump].to != vertex && self.may_go(vertex)).then_some(())?;

        self.index_joins(vertex);
        let code = self.cfg();
        let mut arcs: Vec<_> = self.mirror.incoming(vertex).collect();
        arcs.sort_unstable();
        let row_of = |arc: EditedEdge| {
            let from = self.names.id(self.mirror.arcs[arc].from);
            let forward = |input: InputOf<C>| {
                let passed = match (input, input.value().and_then(|value| self.places.get(value))) {
                    (_, None) => input,
                    (Input::Value(_), Some(&index)) => self.resolve(self.rows[arc][index]),
                    (_, Some(_)) => return None,
                };
                // A branch cannot pass its own result as an argument.
                let is_own =
                    passed.value().is_some_and(|value| self.branch_results.contains(value))
                        && code.branch_kind(from) == BranchKind::Effect;
                (!is_own).then_some(passed)
            };
            Some((arc, self.row(jump).map(forward).collect::<Option<_>>()?))
        };
        arcs.into_iter().map(row_of).collect()
    }

    /// Whether `arc` may lead to `to` and pass `row`, which is resolved.
    fn can_lead(&mut self, arc: EditedEdge, to: EditedBlock, row: &[InputOf<C>]) -> bool {
        let from = self.mirror.arcs[arc].from;
        let parallel = if row.is_empty() { None } else { self.graph.mirror.between(from, to) };
        parallel.is_none_or(|other| self.row(other).eq(row.iter().copied()))
            && self.cfg().can_redirect(self.edge(arc), self.names.id(to))
    }

    pub(super) fn lead(&mut self, arc: EditedEdge, to: EditedBlock, row: Vec<InputOf<C>>) {
        self.mark_stale(self.mirror.arcs[arc].to);
        self.mark_stale(to);
        self.rows[arc] = row;
        self.graph.redirect(arc, to);
    }
}

impl<C: Dispatch + ?Sized, O: Observer<C::Block>> Editor<'_, C, O> {
    /// Adds a selector after the other joins of `block`. `case` gives its value on each edge into the
    /// block, and must give parallel edges the same.
    pub fn add_selector(
        &mut self,
        block: C::Block,
        mut case: impl FnMut(Edge<C::Block>) -> usize,
    ) -> C::Value {
        let edges: Vec<_> = self.incoming_edges(block).collect();
        let inputs: Vec<_> = edges.into_iter().map(|edge| self.selector_case(case(edge))).collect();
        let (selector, mut inputs) = (self.graph.ir.add_selector(block), inputs.into_iter());
        self.adopt_join(block, selector, |_| inputs.next().expect("an edge has a case"));
        selector
    }

    /// The input that gives a selector the value `case`.
    pub fn selector_case(&mut self, case: usize) -> InputOf<C> {
        self.graph.ir.selector_case(case)
    }

    /// Replaces the jump that ends `block` by a branch on `selector`, as
    /// [`Dispatch::make_dispatch`] does. `input` gives what the edge in a slot passes to the join of
    /// its target at an index.
    ///
    /// # Panics
    ///
    /// If `block` does not end in a jump.
    pub fn make_dispatch(
        &mut self,
        block: C::Block,
        selector: C::Value,
        targets: &[C::Block],
        mut input: impl FnMut(usize, usize) -> InputOf<C>,
    ) {
        let (vertex, jump) = (self.vertex(block), self.jump(block).expect("the block only jumps"));
        let old = self.names.id(self.mirror.arcs[jump].to);
        let vertices: Vec<_> = targets.iter().map(|&target| self.vertex(target)).collect();
        self.mark_successors_stale(vertex);
        self.graph.ir.make_dispatch(block, selector, targets);
        self.graph.mirror.disconnect(vertex, None);
        self.graph.mirror.connect(vertex, &vertices);
        self.grow();
        for (slot, (arc, to)) in self.mirror.outgoing(vertex).zip(vertices).enumerate() {
            self.rows[arc] = (0..self.joins[to].values.len()).map(|at| input(slot, at)).collect();
        }
        self.mark_successors_stale(vertex);
        self.graph.observer.replaced_successors(block, &[old], targets);
    }
}
