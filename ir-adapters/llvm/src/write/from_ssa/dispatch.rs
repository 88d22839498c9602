//! Phis in and after *dispatch blocks*: those of a `catchswitch`, which can hold no load or store.
//!
//! A store moves back to the *throwers*, the nearest blocks that unwind to the dispatch block and
//! have room. A load moves on to the handler, if all uses lie beyond one.
//!
//! Otherwise each use needs a load of its own, and one slot will not do: a thrower stores before it
//! knows whether it will throw, and in a loop that retries, the phi's last value may yet be read
//! when it does not. So the slot is copied to a second wherever the exception lands, and the uses
//! load that.

use meetpoint::{Dense, DominatorTree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Demoter, Slot};
use crate::edit::Term;
use crate::{Block, Function, Inst, Instruction, OperandKind, Value};

/// Where the phis of a dispatch block are read.
enum Landing {
    /// In its one handler, which dominates every use.
    Handler(Block),
    /// In each of `pads`, which between them dominate every use.
    Several {
        pads: Vec<Block>,
        /// The last block that the exception is passed on to while the phis can still be used.
        /// Throwers that join the way there must pass on the phis' present values.
        last: Block,
    },
}

pub(super) struct Dispatches {
    dominators: DominatorTree<Dense<Block>>,
    predecessors: FxHashMap<Block, Vec<Block>>,
    /// How many edges [`stores`](Self::stores) has followed in all.
    edges_followed: usize,
}

impl Dispatches {
    /// `None` if `function` has no dispatch block.
    pub(super) fn new(function: &Function<'_>) -> Option<Self> {
        function.layout().find(|&block| function.is_dispatch(block))?;
        let mut predecessors = FxHashMap::<_, Vec<_>>::default();
        for from in function.layout() {
            for &to in function.successors_of(from) {
                predecessors.entry(to).or_default().push(from);
            }
        }
        let dominators = DominatorTree::new(function);
        Some(Self { dominators, predecessors, edges_followed: 0 })
    }

    fn landing(&self, function: &Function<'_>, dispatch: Block) -> Landing {
        let (mut pads, mut last, mut seen) = (Vec::new(), dispatch, FxHashSet::default());
        // Only faulty code unwinds in a circle.
        while seen.insert(last) {
            if !function.is_dispatch(last) {
                pads.push(last);
                break;
            }
            let (outer, handlers) = outer_pad_and_handlers(function, last);
            pads.extend(handlers);
            match outer.filter(|&outer| self.dominators.strictly_dominates(dispatch, outer)) {
                Some(outer) => last = outer,
                None => break,
            }
        }
        match pads[..] {
            [handler] if last == dispatch => Landing::Handler(handler),
            _ => Landing::Several { pads, last },
        }
    }

    pub(super) fn needs_second_slots(&self, function: &Function<'_>, block: Block) -> bool {
        function.is_dispatch(block)
            && matches!(self.landing(function, block), Landing::Several { .. })
    }

    /// Whether the phis of `block`, which `pad` reads, would have to be loaded just before it.
    pub(super) fn is_loaded_after(
        &self,
        function: &Function<'_>,
        block: Block,
        pad: Instruction<'_>,
    ) -> bool {
        function.is_dispatch(block)
            && !matches!(self.landing(function, block), Landing::Handler(it) if it != pad.block())
    }

    /// The throwers of `pad`, each with what it must store for a slot to hold `content` there.
    fn stores(
        &mut self,
        demoter: &Demoter<'_, '_>,
        pad: Block,
        content: Term,
    ) -> Vec<(Block, Term)> {
        let (mut stores, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(pad, content)];
        while let Some((block, content)) = pending.pop() {
            let mut follow = |from, content| {
                self.edges_followed += 1;
                if seen.insert(from) {
                    let is_dispatch = demoter.function.is_dispatch(from);
                    if is_dispatch { &mut pending } else { &mut stores }.push((from, content));
                }
            };
            match demoter.phi_of(block, content) {
                Some(phi) => {
                    phi.incoming().for_each(|(from, it)| follow(from, Term::of(it.syntax)))
                }
                None => {
                    let sources = self.predecessors.get(&block).into_iter().flatten();
                    sources.for_each(|&from| follow(from, content));
                }
            }
        }
        stores
    }
}

fn outer_pad_and_handlers<'f>(
    function: &'f Function<'_>,
    dispatch: Block,
) -> (Option<Block>, &'f [Block]) {
    // The unwind destination is written last, but is the first successor.
    let operands = function.terminator(dispatch).operands();
    let unwinds_to_block = !operands.is_sorted_by_key(|operand| operand.syntax.place);
    match function.successors_of(dispatch) {
        [outer, handlers @ ..] if unwinds_to_block => (Some(*outer), handlers),
        handlers => (None, handlers),
    }
}

impl<'m> Demoter<'_, 'm> {
    /// The phi of `block` whose result was `content`. It is gone, but can still be read.
    fn phi_of(&self, block: Block, content: Term) -> Option<Instruction<'_>> {
        let OperandKind::Value(value) = content.kind else { return None };
        Some(self.function.instruction(*self.phis.get(&value)?)).filter(|it| it.block() == block)
    }

    /// Loads the phis of each dispatch block where its exceptions land.
    pub(super) fn land_dispatch_phis(&mut self, dispatches: &Dispatches) {
        self.phis = self.slots.iter().map(|slot| (slot.value, slot.phi)).collect();
        let mut phis: Vec<_> = self.slots.iter().map(|slot| slot.block).zip(0..).collect();
        phis.retain(|&(block, _)| self.function.is_dispatch(block));
        phis.sort_unstable();
        for phis in phis.chunk_by(|a, b| a.0 == b.0) {
            let landing = dispatches.landing(self.function, phis[0].0);
            for &(block, index) in phis {
                let slot: Slot<'m> = self.slots[index];
                let last = match &landing {
                    &Landing::Handler(handler) => {
                        let load = self.load_phi(slot);
                        self.insert_after_head(handler, [load]);
                        block
                    }
                    Landing::Several { pads, last } => {
                        self.add_second_slot(slot, pads);
                        *last
                    }
                };
                self.deferred.push((last, index, Term::value(slot.value)));
                if !self.function.has_room_for_more() {
                    return;
                }
            }
        }
    }

    /// The phi is left with no definition, so its debug records get `poison` and cause no load.
    fn add_second_slot(&mut self, first: Slot<'m>, pads: &[Block]) {
        let second = Slot { address: self.allocate(first.ty, first.value, ".kept", ""), ..first };
        for &pad in pads {
            let (load, value) = self.load_anew(first);
            let store = self.store(second, Term::value(value));
            self.insert_after_head(pad, [load, store]);
        }
        self.second_slots.insert(first.value, second);
    }

    pub(super) fn store_in_throwers(&mut self, dispatches: &mut Dispatches) {
        for (pad, slot, content) in std::mem::take(&mut self.deferred) {
            for (thrower, content) in dispatches.stores(self, pad, content) {
                let mut lines = Vec::new();
                self.push_store(slot, content, &mut lines);
                self.insert_at_end(thrower, lines);
            }
            if !self.function.may_follow_inputs(dispatches.edges_followed) {
                return;
            }
        }
    }

    pub(super) fn load_at_uses(&mut self) {
        let mut uses: Vec<(Inst, usize, Value)> = Vec::new();
        for inst in self.function.all_instructions() {
            let values =
                inst.operands().enumerate().filter_map(|(i, it)| Some((inst.id(), i, it.value()?)));
            uses.extend(values.filter(|(.., value)| self.second_slots.contains_key(value)));
        }
        for (inst, index, value) in uses {
            let (load, value) = self.load_anew(self.second_slots[&value]);
            self.function.insert_before(load, inst);
            self.function.set_operand(inst, index, Term::value(value));
        }
    }
}
