//! Where LLVM IR lets a phi's loads and stores go.

use meetpoint::Edge;
use meetpoint::edit::EditCfg;
use meetpoint::ssa::CopyRules;
use rustc_hash::FxHashSet;

use super::dispatch::Dispatches;
use crate::{Block, Function, Instruction, Opcode, Operand, Type, TypeKind, Value};

/// The rules under which every copy is a load or a store: no value shares its name.
impl CopyRules for Function<'_> {
    fn can_share(&self, _: Value, _: Value) -> bool {
        false
    }

    /// A store to a phi's own slot is as a rule harmless on the other edges, so only the result of
    /// the terminator itself calls for a new block.
    fn can_split(&self, edge: Edge<Block>) -> bool {
        self.terminator(edge.from).result().is_some() && self.can_insert_block(edge)
    }
}

fn fits_in_memory(ty: Type<'_>) -> bool {
    // Of the targets' own types, LLVM lets only a few on the stack.
    const ALLOWED: [&str; 3] = ["x86_mmx", "\"aarch64.svcount\"", "\"riscv.vector.tuple\""];
    match ty.kind() {
        TypeKind::Token | TypeKind::Void => false,
        // A name that the module does not define is surely a structure's.
        TypeKind::Other => {
            ty.text().starts_with('%') || ALLOWED.iter().any(|it| ty.text().contains(it))
        }
        _ => true,
    }
}

/// Why a function cannot leave SSA form.
pub(super) struct Obstacle<'f> {
    pub(super) inst: Instruction<'f>,
    pub(super) operand: Option<Operand<'f>>,
    pub(super) reason: &'static str,
}

impl Function<'_> {
    /// The first thing that keeps a phi from becoming a slot.
    pub(super) fn find_obstacle(&self) -> Option<Obstacle<'_>> {
        let dispatches = Dispatches::new(self);
        let mut fixed = FxHashSet::default();
        for from in self.layout().filter(|&from| self.terminator(from).opcode() != Opcode::Br) {
            let targets = self.successors_of(from);
            let is_fixed = |&slot: &usize| !self.can_insert_block(Edge { from, slot });
            let slots = (0..targets.len()).filter(|_| targets.len() > 1 || self.is_dispatch(from));
            fixed.extend(slots.filter(is_fixed).map(|slot| (from, targets[slot])));
        }
        let without_frame = self.without_frame();
        let may_outlive_frame = |phi: Instruction<'_>| {
            let Some(gone) = &without_frame else { return false };
            let block = phi.block();
            if dispatches.as_ref().is_some_and(|it| it.needs_second_slots(self, block)) {
                // Those outlast a suspend in the frame, and are loaded at any use.
                return true;
            } else if self.is_dispatch(block)
                || !self.module().release().keeps_slots_outside_frames()
            {
                return gone.is_reachable(block);
            }
            let is_early = |from| gone.is_reachable(from) && fixed.contains(&(from, block));
            phi.incoming().any(|(from, input)| input.value().is_some() && is_early(from))
        };
        self.all_instructions().find_map(|inst| {
            let (operand, reason) = match inst.opcode() {
                Opcode::Phi if !inst.ty().is_some_and(fits_in_memory) => {
                    (None, "this phi's type is not known to fit on the stack")
                }
                Opcode::Phi if self.module().stack_address_space().is_none() => (
                    None,
                    "this phi needs a slot, and a dump does not give the stack's address space",
                ),
                Opcode::Phi if may_outlive_frame(inst) => {
                    (None, "this phi's slot may be used once the coroutine's frame is freed")
                }
                Opcode::Phi => {
                    let block = inst.block();
                    let is_fixed = |from| fixed.contains(&(from, block)) || self.is_dispatch(block);
                    let (_, input) =
                        inst.incoming().find(|&(from, it)| it.may_trap() && is_fixed(from))?;
                    (Some(input), "this constant may trap, and its edge cannot be split")
                }
                opcode if opcode.is_exception_pad() => {
                    let inputs = inst.operands().filter_map(|it| self.definition(it.value()?));
                    let is_loaded_later = |home| {
                        home == inst.block()
                            || dispatches
                                .as_ref()
                                .is_some_and(|it| it.is_loaded_after(self, home, inst))
                    };
                    inputs
                        .filter(|it| it.opcode() == Opcode::Phi)
                        .find(|it| is_loaded_later(it.block()))?;
                    (None, "this pad reads a phi, and no load may come before it")
                }
                _ => return None,
            };
            Some(Obstacle { inst, operand, reason })
        })
    }

    /// Whether `block` ends with a `catchswitch`, and so can hold nothing else but phis.
    pub(super) fn is_dispatch(&self, block: Block) -> bool {
        self.terminator(block).opcode() == Opcode::CatchSwitch
    }
}
