//! Where each local object has escaped.
//!
//! # Definition
//!
//! An object has *escaped* at an instruction if that captures it, or if a path leads there from one that does.
//!
//! # Algorithm
//!
//! Each block gets the set of objects that have escaped at its start. All blocks of a cycle share theirs,
//! so one pass over the outermost cycles, in topological order, finds them all.
//!
//! # Complexity
//!
//! Linear, and a word for each block and each 64 objects that escape. Objects past a budget of such words
//! count as escaped everywhere.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::pointers::Local;
use crate::function::Body;
use crate::index::{BitSet, Block, Index, Inst, Span, Table};

/// How many words the sets may have, or one for each block if that is more.
const MOST_WORDS: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Escapes {
    /// In order.
    captures: Vec<(Local, Inst)>,
    /// For each object that is captured: its bit in the sets, and where its captures lie.
    captured: HashMap<Local, (usize, Span<Inst>), FxBuildHasher>,
    /// By block, `width` words each.
    sets: Vec<u64>,
    width: usize,
    blocks: Table<Inst, Block>,
}

impl Escapes {
    /// Unless code `runs_in_order`, whatever is captured has escaped everywhere.
    pub(super) fn new(body: &Body, mut captures: Vec<(Local, Inst)>, runs_in_order: bool) -> Self {
        captures.sort_unstable();
        captures.dedup();
        let (mut this, mut start) = (Self::default(), 0);
        for (bit, own) in captures.chunk_by(|a, b| a.0 == b.0).enumerate() {
            this.captured.insert(own[0].0, (bit, Span::of(start..start + own.len())));
            start += own.len();
        }
        this.captures = captures;
        if runs_in_order && !this.captures.is_empty() {
            let most_words = (MOST_WORDS / body.flow.block_count()).max(1);
            this.width = this.captured.len().div_ceil(64).min(most_words);
            this.blocks = body.all_insts().map(|inst| body.block_of(inst)).collect();
            this.spread(body);
        }
        this
    }

    fn spread(&mut self, body: &Body) {
        let (flow, cycles, width) = (&body.flow, body.flow.cycles(), self.width);
        let mut at_end = vec![0u64; flow.block_count() * width];
        for &(local, inst) in &self.captures {
            let bit = self.captured[&local].0;
            if bit < 64 * width {
                at_end[self.blocks[inst].index() * width + bit / 64] |= 1 << (bit % 64);
            }
        }
        self.sets = vec![0; at_end.len()];
        let (mut set, mut component) = (vec![0; width], Vec::new());
        let row = |block: Block| block.index() * width..(block.index() + 1) * width;
        let add = |to: &mut [u64], from: &[u64]| {
            to.iter_mut().zip(from).for_each(|(to, from)| *to |= from)
        };
        // The header of a cycle is its first block in reverse postorder.
        for block in flow.order().reverse_postorder() {
            component.clear();
            match cycles.innermost(block) {
                None => component.push(block),
                Some(cycle) if cycles.header(cycle) == block && cycles.block_depth(block) == 1 => {
                    component.extend(cycles.blocks(cycle));
                }
                Some(_) => continue,
            }
            set.fill(0);
            let sources = component.iter().flat_map(|&block| flow.predecessors(block));
            sources.for_each(|source| add(&mut set, &at_end[row(source)]));
            for &block in &component {
                self.sets[row(block)].copy_from_slice(&set);
                add(&mut at_end[row(block)], &set);
            }
        }
    }

    /// The last of `captures` that is `inst`, or stands before it in its block.
    fn capture_before(
        captures: &[(Local, Inst)],
        inst: Inst,
        block_of: impl Fn(Inst) -> Block,
    ) -> Option<Inst> {
        let &(_, last) = captures[..captures.partition_point(|it| it.1 <= inst)].last()?;
        (block_of(last) == block_of(inst)).then_some(last)
    }

    #[inline]
    pub(super) fn is_captured(&self, local: Local) -> bool {
        self.captured.contains_key(&local)
    }

    #[inline]
    pub(super) fn has_escaped(&self, local: Local, at: Inst) -> bool {
        let Some(&(bit, own)) = self.captured.get(&local) else { return false };
        bit >= 64 * self.width
            || (self.sets[self.blocks[at].index() * self.width + bit / 64] >> (bit % 64)) & 1 == 1
            || Self::capture_before(&self.captures[own.range()], at, |it| self.blocks[it]).is_some()
    }

    /// A capture by which `local` has escaped `at` an instruction, in linear time.
    pub(super) fn witness(&self, body: &Body, local: Local, at: Inst) -> Option<Inst> {
        let &(_, own) = self.captured.get(&local).filter(|_| self.has_escaped(local, at))?;
        let (captures, mut pending) =
            (&self.captures[own.range()], vec![(body.block_of(at), Some(at))]);
        let mut seen = BitSet::new(body.flow.block_count());
        while let Some((block, last)) = pending.pop() {
            let found =
                last.and_then(|last| Self::capture_before(captures, last, |it| body.block_of(it)));
            if found.is_some() {
                return found;
            }
            let sources = body.flow.predecessors(block).filter(|&source| seen.insert(source));
            pending.extend(sources.map(|source| (source, body.insts(source).next_back())));
        }
        Some(captures[0].1)
    }
}
