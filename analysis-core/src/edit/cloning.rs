//! Copying blocks and instructions.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::editor::{Definition, InstData};
use super::{Block, EdgeRule, Editor, Inst, Value};
use crate::meaning::Flags;
use crate::{Edge, Hashed, IdMap, IdSet};

impl Editor {
    /// Copies `blocks`, leads the edges `entering` them to the copies instead, and repairs SSA form.
    /// Edges among the blocks run among the copies too, and the others lead where they did.
    ///
    /// Returns the copy of each block. It is refused for an entry, for what the IR will not have copied,
    /// and where a value that no join may hold is read outside its block. It reads the whole function.
    ///
    /// # Panics
    ///
    /// If an entering edge does not lead to one of `blocks`.
    pub fn clone_blocks(
        &mut self,
        blocks: &[Block],
        entering: &[Edge<Block>],
    ) -> Option<IdMap<Hashed<Block>, Block>> {
        let mut pairs = Vec::new();
        let copies = self.clone_without_repair(blocks, entering, &mut pairs)?;
        self.repair(pairs);
        Some(copies)
    }

    /// Like [`clone_blocks`](Self::clone_blocks), in time linear in the blocks. It adds each value and
    /// its copy to `pairs`, with which you must [`repair`](Self::repair) before the code is read as a whole.
    pub fn clone_without_repair(
        &mut self,
        blocks: &[Block],
        entering: &[Edge<Block>],
        pairs: &mut Vec<(Value, Value)>,
    ) -> Option<IdMap<Hashed<Block>, Block>> {
        // Dense tables would take time in proportion to the whole function.
        let originals: IdSet<Hashed<Block>> = blocks.iter().copied().collect();
        let is_inner = |this: &Self, edge| originals.contains(this.target(edge));
        assert!(
            entering.iter().all(|&edge| is_inner(self, edge)),
            "an edge enters no copied block"
        );
        let inner = originals.iter().flat_map(|from| self.edges_from(from));
        let inner: Vec<_> = inner.filter(|&edge| is_inner(self, edge)).collect();
        let is_free = |&edge: &_| self.edges[self.edge_id(edge)].rule == EdgeRule::Free;
        if !originals.iter().all(|block| self.can_clone(block))
            || !inner.iter().chain(entering).all(is_free)
        {
            return None;
        }
        self.copy_count += 1;
        let copies: IdMap<_, _> =
            originals.iter().map(|it| (it, self.clone_block(it, pairs))).collect();
        let inner = inner.iter().map(|&edge| Edge { from: copies[edge.from], ..edge });
        for edge in inner.chain(entering.iter().copied()) {
            if let Some(&copy) = copies.get(self.target(edge)) {
                self.lead(self.edge_id(edge), copy, &Vec::from_iter(self.inputs(edge)));
            }
        }
        Some(copies)
    }

    /// Gives a natural loop another header: the target of the edge `onward` from the old one, which must be the
    /// only edge there. The edges `entering` the loop go to a copy of the old header, which is returned, and the
    /// loop keeps its note. Otherwise it is like [`clone_without_repair`](Self::clone_without_repair).
    pub fn rotate_loop(
        &mut self,
        onward: Edge<Block>,
        entering: &[Edge<Block>],
        pairs: &mut Vec<(Value, Value)>,
    ) -> Option<Block> {
        let header = onward.from;
        let is_free = self
            .edges_from(header)
            .all(|edge| self.edges[self.edge_id(edge)].rule == EdgeRule::Free);
        if !is_free || self.in_degree(self.target(onward)) > 1 {
            return None;
        }
        let guard = self.clone_without_repair(&[header], entering, pairs)?[header];
        let latches = Vec::from_iter(self.mirror.incoming(header));
        self.gather_marks(&latches, self.edge_id(onward));
        Some(guard)
    }

    /// Whether the IR lets `block` be copied, and each value of it that no join may hold is read only there.
    pub fn can_clone(&self, block: Block) -> bool {
        let insts = self.instructions_of(block);
        let results = insts.clone().flat_map(|inst| self.results(inst));
        let uses: usize =
            results.filter(|&&it| !self.can_join(it)).map(|&it| self.use_count(it)).sum();
        let is_local = |&value: &Value| !self.can_join(value) && self.home(value) == Some(block);
        !self.is_entry(block)
            && insts.clone().all(|inst| !self.flags(inst).contains(Flags::NO_COPY))
            && (uses == 0
                || uses == insts.flat_map(|inst| self.operands_of(inst)).filter(is_local).count())
    }

    /// The copy reads its own values, and the originals of those from other blocks.
    fn clone_block(&mut self, block: Block, pairs: &mut Vec<(Value, Value)>) -> Block {
        let (copy, mut own) = (self.add_block(block), HashMap::<_, _, FxBuildHasher>::default());
        let first = pairs.len();
        for join in self.joins(block).to_vec() {
            let twin = self.add_typed_join(copy, self.ty(join), |_, _| join);
            self.name_after(twin, join);
            pairs.push((join, twin));
        }
        own.extend(pairs[first..].iter().copied());
        for line in Vec::from_iter(self.lines(block)) {
            let twin = self.copy_of(line);
            self.insts[twin].copy = self.copy_count * u32::from(self.insts[line].is_read);
            self.append(twin, copy);
            self.replace_uses(twin, |value| own.get(&value).copied());
            let results =
                self.results(line).iter().copied().zip(self.results(twin).iter().copied());
            pairs.extend(results.clone());
            own.extend(results);
        }
        let targets: Vec<_> = self.successors_of(block).collect();
        self.connect(copy, &targets);
        for (new, old) in self.mirror.outgoing(copy).zip(self.mirror.outgoing(block)) {
            let row: Vec<_> =
                self.row(old).map(|input| own.get(&input).copied().unwrap_or(input)).collect();
            self.set_row(new, &row);
            // An edge that is then led to a copy loses its mark.
            (self.edges[new].rule, self.edges[new].mark) =
                (self.edges[old].rule, self.edges[old].mark);
        }
        self.graph_changed(|_| Box::new(move |to| to.added_block(copy, &targets)));
        copy
    }

    /// Puts a copy of `inst`, with the same operands and new results, before `next`, unless the IR will
    /// not have it copied or it is a terminator.
    pub fn copy_before(&mut self, inst: Inst, next: Inst) -> Option<Inst> {
        if self.flags(inst).contains(Flags::NO_COPY)
            || self.leads_block(inst)
            || self.terminator(self.block_of(inst)) == inst
        {
            return None;
        }
        let copy = self.copy_of(inst);
        self.link_before(copy, next);
        Some(copy)
    }

    /// A copy of `inst` that is in no block yet.
    pub(super) fn copy_of(&mut self, inst: Inst) -> Inst {
        let (data, start, copy) = (self.insts[inst], self.pool.len(), self.insts.end());
        for place in data.results() {
            let old = self.pool[place];
            let definition = match self.values[old].definition {
                Definition::EdgeResult(_, slot) => Definition::EdgeResult(copy, slot),
                _ => Definition::Result(copy),
            };
            let new = self.add_value(self.ty(old), definition);
            self.name_after(new, old);
            self.values[new].can_join = self.can_join(old);
            self.values[new].is_early = self.values[old].is_early;
            self.pool.push(new);
        }
        self.pool.extend_from_within(data.operands());
        if !data.head.op.is_record() {
            data.operands().for_each(|place| _ = self.acquire(self.pool[place]));
        }
        self.insts.push(InstData { start: start as u32, copy: 0, is_read: false, ..data })
    }
}
