//! Surgery on blocks and edges that keeps the inputs of joins right.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::editor::Definition;
use super::mirror::EditedEdge;
use super::{Block, BlockRule, Editor, Inst, Value};
use crate::Edge;
use crate::index::Packed;
use crate::meaning::{Flags, Head, Int, Op};

/// Edges, each with what it passes.
type Rows = Vec<(EditedEdge, Vec<Value>)>;

/// Each of these costs about as much as what it moves.
impl Editor {
    /// Puts a new block on `edge`, and returns it.
    pub fn split_edge(&mut self, edge: Edge<Block>) -> Option<Block> {
        self.split_predecessors(&[edge])
    }

    /// Leads `edges` through one new block, and returns it. That makes a preheader, a single latch or
    /// a dedicated exit. The block gets a join for each of the target's to which the edges pass
    /// different inputs. With no edges, there is no block.
    ///
    /// # Panics
    ///
    /// If the edges do not all lead to one block, or one comes twice.
    pub fn split_predecessors(&mut self, edges: &[Edge<Block>]) -> Option<Block> {
        let (last, target) = edges.last().map(|&last| (last.from, self.target(last)))?;
        assert!(edges.iter().all(|&edge| self.target(edge) == target), "the targets differ");
        if !edges.iter().all(|&edge| self.can_insert_block(edge)) {
            return None;
        }
        let (block, led) =
            (self.add_block(last), Vec::from_iter(edges.iter().map(|&it| self.edge_id(it))));
        led.iter().for_each(|&edge| self.mirror.redirect(edge, block));
        assert!(self.in_degree(block) == edges.len(), "an edge comes twice");
        let rows: Vec<Vec<_>> = led.iter().map(|&edge| self.row(edge).collect()).collect();
        led.iter().for_each(|&edge| self.set_row(edge, &[]));
        let onward = (0..self.joins(target).len()).map(|index| {
            let first = rows[0][index];
            if !self.is_made(first) && rows.iter().all(|row| row[index] == first) {
                return first;
            }
            let (like, mut rows) = (self.joins(target)[index], rows.iter());
            let join = self.add_typed_join(block, self.ty(like), |_, _| {
                rows.next().expect("an edge has a row")[index]
            });
            self.name_after(join, like);
            join
        });
        let onward: Vec<_> = onward.collect();
        let jump = self.end_with_jump(block, target);
        self.set_row(jump, &onward);
        self.gather_marks(&led, jump);
        self.graph_changed(|_| {
            let edges = edges.to_vec();
            Box::new(move |to| to.inserted_block(block, &edges, target))
        });
        Some(block)
    }

    pub(super) fn end_with_jump(&mut self, block: Block, target: Block) -> EditedEdge {
        let jump = self.create(Head::new(Op::Jump, Flags::NONE), None, &[]);
        self.append(jump, block);
        self.connect(block, &[target]);
        self.mirror.outgoing(block).start
    }

    /// Moves `first` and all after it in its block to a new block, and returns that.
    pub fn split_block(&mut self, first: Inst) -> Option<Block> {
        let head = self.block_of(first);
        let moved: Vec<_> =
            core::iter::successors(Some(first), |&it| self.insts[it].next.get()).collect();
        let must_stay = |&inst: &Inst| {
            self.op(inst) == Op::Slot && self.is_entry(head)
                || self.flags(inst).contains(Flags::STAYS_IN_BLOCK)
        };
        // A cast may stand between a tail call and its return.
        let before = core::iter::successors(self.previous(first), |&it| self.previous(it)).take(2);
        if self.leads_block(first)
            || moved.iter().any(must_stay)
            || before.into_iter().any(|inst| self.flags(inst).contains(Flags::STAYS_AT_END))
        {
            return None;
        }
        let tail = self.add_block(head);
        self.move_lines(first, tail);
        self.mirror.hand_over(head, tail);
        self.end_with_jump(head, tail);
        self.graph_changed(|_| Box::new(move |to| to.split_block(head, tail)));
        Some(tail)
    }

    /// Moves `first` and all that follows it to the end of `block`.
    fn move_lines(&mut self, first: Inst, block: Block) {
        let mut next = Some(first);
        while let Some(line) = next {
            next = self.insts[line].next.get();
            self.unlink(line);
            self.append(line, block);
        }
    }

    /// Merges into `block` the one block that it jumps to, if nothing else leads there. That block's
    /// joins are replaced by their inputs.
    ///
    /// Its contents are moved, so merge a chain from its front.
    pub fn merge_successor(&mut self, block: Block) -> bool {
        let Some(second) = self.successors_of(block).next().filter(|_| self.only_jumps(block))
        else {
            return false;
        };
        if second == block || self.in_degree(second) > 1 || self.is_pinned(second) {
            return false;
        }
        for index in 0..self.joins(second).len() {
            let join = self.joins(second)[index];
            if self.resolve(join) == join {
                self.replace_value(join, self.input(Edge { from: block, slot: 0 }, index));
            }
        }
        self.remove_joins(second, |_| true);
        self.disconnect(block, None);
        self.discard(self.terminator(block));
        self.move_lines(self.blocks[second].first.or_out_of_bounds(), block);
        self.mirror.hand_over(second, block);
        self.forget_block(second);
        self.graph_changed(|_| Box::new(move |to| to.merged_blocks(block, second)));
        true
    }

    /// Leads `edge` to `target` instead, with `inputs` for its [`joins`](Self::joins).
    ///
    /// It is refused if a parallel edge passes other inputs, since no phi could tell them apart;
    /// split the edge first. If definitions cease to dominate their uses, [`repair`](Self::repair).
    ///
    /// # Panics
    ///
    /// If there is not one input for each join.
    pub fn redirect_edge(&mut self, edge: Edge<Block>, target: Block, inputs: &[Value]) -> bool {
        assert!(inputs.len() == self.joins(target).len(), "each join needs one input");
        let is_allowed = self.can_lead(self.edge_id(edge), target, inputs);
        if is_allowed {
            self.lead(self.edge_id(edge), target, inputs);
        }
        is_allowed
    }

    /// Replaces the branch that `kept` leaves by a jump along it, unless the branch has an effect.
    pub fn make_jump(&mut self, kept: Edge<Block>) -> bool {
        let (block, branch) = (kept.from, self.terminator(kept.from));
        let is_allowed = self.only_chooses(block);
        if is_allowed && self.op(branch) != Op::Jump {
            self.graph_changed(|this| {
                let (old, new) = (Vec::from_iter(this.successors_of(block)), this.target(kept));
                Box::new(move |to| to.replaced_successors(block, &old, &[new]))
            });
            self.disconnect(block, Some(self.edge_id(kept)));
            self.become_new(branch, Op::Jump, Flags::NONE, &[]);
        }
        is_allowed
    }

    /// Does away with `edge`, which no run takes. A branch with two edges becomes a jump; in a wider
    /// one the slot stays, and leads where its neighbour does. A block's only edge cannot go.
    pub fn drop_edge(&mut self, edge: Edge<Block>) -> bool {
        match self.out_degree(edge.from) {
            0 | 1 => false,
            2 => self.make_jump(Edge { slot: 1 - edge.slot, ..edge }),
            _ => self.mirror.neighbor(self.edge_id(edge)).is_some_and(|other| {
                let (target, inputs) =
                    (self.mirror.edges[other].to, Vec::from_iter(self.row(other)));
                let is_allowed = self.only_chooses(edge.from) && self.can_redirect(edge, target);
                if is_allowed {
                    self.lead(self.edge_id(edge), target, &inputs);
                }
                is_allowed
            }),
        }
    }

    /// Replaces the branch that ends `block` by `op`, with an edge to each of `targets`, unless the old
    /// one has an effect or the IR cannot make the new. `input` gives what the edge in a slot passes to
    /// the join of its target at an index.
    ///
    /// # Panics
    ///
    /// If `op` is no terminator with so many operands and targets.
    pub fn set_terminator(
        &mut self,
        block: Block,
        op: Op,
        operands: &[Value],
        targets: &[Block],
        mut input: impl FnMut(usize, usize) -> Value,
    ) -> bool {
        let slots =
            [(Op::Jump, 1), (Op::Branch, 2), (Op::Switch, operands.len()), (Op::Unreachable, 0)];
        assert!(slots.contains(&(op, targets.len())), "the terminator has another number of edges");
        let ty = operands.first().map_or(crate::meaning::Type::UNKNOWN, |&it| self.ty(it));
        let takes_edges = |&it: &Block| {
            self.start(it) == self.lines(it).next()
                && (self.target.entries_take_edges || !self.is_entry(it))
        };
        if !self.only_chooses(block)
            || !(op == Op::Jump || self.can_make(op, Flags::NONE, ty))
            || !targets.iter().all(takes_edges)
        {
            return false;
        }
        self.graph_changed(|this| {
            let (old, new) = (Vec::from_iter(this.successors_of(block)), targets.to_vec());
            Box::new(move |to| to.replaced_successors(block, &old, &new))
        });
        self.disconnect(block, None);
        self.connect(block, targets);
        for (slot, edge) in self.mirror.outgoing(block).enumerate() {
            let row: Vec<_> =
                (0..self.joins(targets[slot]).len()).map(|at| input(slot, at)).collect();
            self.set_row(edge, &row);
        }
        self.become_new(self.terminator(block), op, Flags::NONE, operands);
        true
    }

    /// Replaces the jump that ends `block` by a branch that takes slot `n` when `selector` is `n`, as
    /// [`set_terminator`](Self::set_terminator) does.
    pub fn make_dispatch(
        &mut self,
        block: Block,
        selector: Value,
        targets: &[Block],
        input: impl FnMut(usize, usize) -> Value,
    ) -> bool {
        let Some(width) = self.ty(selector).width() else { return false };
        let cases = (1..targets.len()).map(|case| self.integer(Int::new(width, case as i128)));
        let operands: Vec<_> = [selector].into_iter().chain(cases).collect();
        self.set_terminator(block, Op::Switch, &operands, targets, input)
    }

    /// If `block` holds only a jump, and joins that nothing but the jump reads, leads all its incoming
    /// edges straight to its target, and removes it.
    pub fn bypass_block(&mut self, block: Block) -> bool {
        let Some((target, rows)) = self.rows_past(block) else { return false };
        // Parallel edges stand side by side.
        let source = |edge: EditedEdge| self.mirror.edges[edge].from;
        let agree =
            rows.windows(2).all(|it| source(it[0].0) != source(it[1].0) || it[0].1 == it[1].1);
        let is_allowed = agree && rows.iter().all(|(edge, row)| self.can_lead(*edge, target, row));
        if is_allowed {
            rows.iter().for_each(|(edge, row)| self.lead(*edge, target, row));
            self.remove_blocks(&[block]);
        }
        is_allowed
    }

    /// Removes the blocks that no entry reaches, in linear time, and tells whether there were any. One
    /// that is [named](BlockRule::Named) elsewhere is emptied instead.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let mut dead = self.mirror.unreachable();
        dead.retain(|&block| {
            let only = self.terminator(block);
            let is_stub = self.lines(block).eq([only])
                && self.joins(block).is_empty()
                && matches!(self.op(only), Op::Unreachable | Op::Return)
                && self.operands_of(only).all(|it| self.constant(it).is_some());
            !(is_stub && self.blocks[block].rule == BlockRule::Named)
        });
        self.remove_blocks(&dead);
        !dead.is_empty()
    }

    /// Removes `blocks`, unless one is an entry or another block has an edge to one.
    pub fn remove_dead_blocks(&mut self, blocks: &[Block]) -> bool {
        let mut all = blocks.to_vec();
        all.sort_unstable();
        all.dedup();
        let is_inner = |edge: Edge<Block>| all.binary_search(&edge.from).is_ok();
        let is_allowed =
            all.iter().all(|&it| !self.is_entry(it) && self.incoming_edges(it).all(is_inner));
        if is_allowed {
            self.remove_blocks(&all);
        }
        is_allowed
    }

    /// No other block has an edge to one of `dead`.
    fn remove_blocks(&mut self, dead: &[Block]) {
        if dead.is_empty() {
            return;
        }
        dead.iter().for_each(|&block| self.disconnect(block, None));
        for &block in dead {
            self.remove_joins(block, |_| true);
            while let Some(line) = self.blocks[block].last.get() {
                self.discard(line);
            }
            if self.blocks[block].rule == BlockRule::Named {
                let end = self.create(Head::new(Op::Unreachable, Flags::NONE), None, &[]);
                self.append(end, block);
            } else {
                self.forget_block(block);
            }
        }
        self.graph_changed(|_| {
            let dead = dead.to_vec();
            Box::new(move |to| to.removed_blocks(&dead))
        });
    }

    /// The target of an empty `block`, and for each edge into it, in order, what it would pass there.
    fn rows_past(&self, block: Block) -> Option<(Block, Rows)> {
        let (jump, last) = (self.mirror.outgoing(block).next()?, self.terminator(block));
        let (target, joins) = (self.mirror.edges[jump].to, self.joins(block));
        let is_own = |value: Value| self.values[value].definition == Definition::Join(block);
        let uses: usize = joins.iter().map(|&join| self.use_count(join)).sum();
        if self.previous(last).is_some()
            || target == block
            || !self.only_jumps(block)
            || self.is_pinned(block)
            || uses != self.row(jump).chain(self.operands_of(last)).filter(|&it| is_own(it)).count()
        {
            return None;
        }
        let mut places: Vec<_> = joins.iter().copied().zip(0..).collect();
        places.sort_unstable();
        let place =
            |input| places.binary_search_by_key(&input, |it| it.0).ok().map(|at| places[at].1);
        let mut edges: Vec<_> = self.mirror.incoming(block).collect();
        edges.sort_unstable();
        let row_of = |edge: EditedEdge| {
            let (at, source) = (self.edge(edge), self.terminator(self.mirror.edges[edge].from));
            let forward = |input| {
                let passed = place(input).map_or(input, |index| self.input(at, index));
                // Not every IR lets a branch pass its own result.
                (self.definition(passed) != Some(source)).then_some(passed)
            };
            Some((edge, self.row(jump).map(forward).collect::<Option<_>>()?))
        };
        Some((target, edges.into_iter().map(row_of).collect::<Option<_>>()?))
    }

    fn can_lead(&mut self, edge: EditedEdge, to: Block, row: &[Value]) -> bool {
        let from = self.mirror.edges[edge].from;
        let parallel = if row.is_empty() { None } else { self.mirror.between(from, to) };
        parallel.is_none_or(|other| self.row(other).eq(row.iter().map(|&it| self.resolve(it))))
            && self.can_redirect(self.edge(edge), to)
    }

    pub(super) fn lead(&mut self, edge: EditedEdge, to: Block, row: &[Value]) {
        let (named, old) = (self.edge(edge), self.mirror.edges[edge].to);
        if old != to {
            self.edges[edge].mark = Packed::from(self.mark_if_led(edge, to));
        }
        self.set_row(edge, row);
        self.mirror.redirect(edge, to);
        self.graph_changed(|_| Box::new(move |observer| observer.redirected(named, old, to)));
    }
}
