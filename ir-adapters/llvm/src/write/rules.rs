//! What LLVM IR allows of edits.

use std::sync::{Arc, PoisonError};

use meetpoint::edit::{BlockRule, EdgeRule, LoopHints, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{Constant, Contents, Flags, Op, Type};
use meetpoint::{Edge, Sink};

use super::Refused;
use crate::semantics::vocabulary::{OPERATIONS, is_unchecked};
use crate::{Block, Flag, Function, Inst, Instruction, Opcode, Origin, Value};

/// The keys of `llvm.stacksave` and `llvm.stackrestore`, whose low bytes are no opcodes.
pub(super) const SAVE_STACK: u64 = 0xfe;
pub(super) const RESTORE_STACK: u64 = 0xff;

impl WriteBack for Function<'_> {
    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Refused<()> {
        self.become_written(function)
    }

    fn target(&self) -> Target {
        let module = self.module();
        let mut target = Target::making(match module.has_typed_pointers() {
            true => |op, flags, ty| op != Op::Offset && can_make_before_18(op, flags, ty),
            false if !module.release().has_newer_flags() => can_make_before_18,
            false => can_make,
        });
        target.has_poison = true;
        target.address =
            module.stack_address_space().map(|space| match (space, module.has_typed_pointers()) {
                (0, false) => crate::semantics::PLAIN_POINTER,
                (_, false) => {
                    Type::Pointer(module.cache().texts.number(&format!("ptr addrspace({space})")))
                }
                // The printer spells it from what the slot holds.
                (_, true) => Type::Pointer(u32::MAX),
            });
        target.address_width = module
            .pointer_width()
            .filter(|_| target.address == Some(crate::semantics::PLAIN_POINTER));
        target.stack_keys = (target.address == Some(crate::semantics::PLAIN_POINTER))
            .then_some([SAVE_STACK, RESTORE_STACK]);
        target.access_flags =
            Flags::UNCHECKED | Flags::BIG_ENDIAN.when(module.cache().is_big_endian);
        // A value may have to be fetched from a coroutine's frame, which some paths have freed.
        target.values_can_expire = self.traits().is_coroutine;
        target
    }

    fn lines(&self, block: Block, out: &mut Sink<Inst>) {
        let span = self.block_span(block);
        let mut next = self.records.partition_point(|record| record.span.start() < span.start());
        for inst in self.instructions_of(block) {
            while self.records.get(next).is_some_and(|it| it.span.start() < inst.span().start()) {
                // A record may stand among the phis, but not in the working copy.
                if inst.opcode() == Opcode::Phi {
                    break;
                }
                out.push(Inst::new(self.insts.len() + next));
                next += 1;
            }
            out.push(inst.id());
        }
    }

    fn block_rule(&self, block: Block) -> BlockRule {
        let has_heart = self.module().cache().has_hearts
            && self.instructions_of(block).any(Instruction::is_heart);
        if self.is_address_taken(block) {
            BlockRule::Named
        } else if has_heart || self.disables_licm(self.terminator(block)) {
            BlockRule::Pinned
        } else {
            BlockRule::Free
        }
    }

    fn edge_rule(&self, Edge { from, slot }: Edge<Block>) -> EdgeRule {
        let branch = self.terminator(from);
        let leads_to_pad =
            || self.instructions_of(self.successors_of(from)[slot]).any(Instruction::forbids_phis);
        match (branch.opcode(), slot) {
            (Opcode::Br | Opcode::Switch | Opcode::CatchRet, _) | (Opcode::Invoke, 0) => {
                EdgeRule::Free
            }
            (Opcode::CallBr, _) if leads_to_pad() => EdgeRule::Fixed,
            (Opcode::CallBr, _) if !branch.is_old_callbr() => EdgeRule::Free,
            (Opcode::CallBr, 0) => EdgeRule::SplitOnly,
            _ => EdgeRule::Fixed,
        }
    }

    #[inline]
    fn can_join(&self, value: Value) -> bool {
        match self.origin(value) {
            Origin::Argument(index)
                if self
                    .signature()
                    .parameter(index)
                    .is_some_and(|it| it.attributes.has("swifterror")) =>
            {
                return false;
            }
            Origin::Inst(inst) => match self.instruction(inst).opcode() {
                Opcode::Alloca
                    if self.instruction(inst).flags().contains(Flag::SwiftError)
                        || self.has_lifetime_markers(value) =>
                {
                    return false;
                }
                // Nothing like a token can be loaded or computed.
                opcode if opcode.is_binary() || opcode.is_cast() => return true,
                _ => {}
            },
            _ => {}
        }
        // DirectX's handles are the only types of a target's own that no phi may hold.
        let Type::Other(number) = self.type_of(value) else { return true };
        self.module()
            .cache()
            .texts
            .text(number)
            .is_some_and(|ty| &*ty != "token" && !ty.contains("(\"dx."))
    }

    fn contents(&self, global: u32) -> Option<Arc<Contents>> {
        self.module().contents(global as usize)
    }

    fn tuple_fields(&self, tuple: Constant) -> Option<Arc<[Constant]>> {
        self.module()
            .cache()
            .tuples
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&tuple)
            .cloned()
    }

    fn loop_note(&self, block: Block) -> Option<u32> {
        let branch = self.terminator(block);
        let note = (!branch.data.syntax.attachments.range().is_empty())
            .then(|| branch.attachment("llvm.loop"))??;
        Some(self.module().cache().texts.number(note))
    }

    fn loop_hints(&self, note: u32) -> LoopHints {
        let written = self.module().cache().texts.text(note);
        written.map(|it| self.module().loop_hints(&it)).unwrap_or_default()
    }
}

impl Function<'_> {
    /// LLVM wants to see the `alloca` itself in a lifetime marker.
    fn has_lifetime_markers(&self, slot: Value) -> bool {
        let marked = self.history.marked_slots.get_or_init(|| {
            let all = self.all_instructions().take_while(|_| self.module().cache().has_lifetimes);
            let markers = all.filter(|it| {
                it.opcode() == Opcode::Call
                    && it.intrinsic().is_some_and(|it| it.starts_with("lifetime."))
            });
            let mut marked: Vec<_> =
                markers.filter_map(|it| it.arguments().last()?.value()).collect();
            marked.sort_unstable();
            marked
        });
        marked.binary_search(&slot).is_ok()
    }
}

/// The flags of `op` that LLVM 18 brought, those that 19 did, and those that 20 did.
pub(super) fn newer_flags(op: Op) -> [Flags; 3] {
    let wraps = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
    let from_19 = wraps.when(op == Op::Trunc) | Flags::NO_UNSIGNED_WRAP.when(op == Op::Offset);
    [Flags::DISJOINT | Flags::NON_NEGATIVE, from_19, Flags::SAME_SIGN]
}

fn can_make_before_18(op: Op, flags: Flags, ty: Type) -> bool {
    newer_flags(op).iter().all(|&newer| !flags.intersects(newer)) && can_make(op, flags, ty)
}

fn can_make(op: Op, flags: Flags, ty: Type) -> bool {
    use Op::*;
    let is_known = match op {
        Assume => flags == Flags::NONE && ty == Type::Int(1),
        Compare(_) | FCompare(_) | Branch => ty == Type::Int(1),
        UMin | UMax | SMin | SMax | Switch => ty.width().is_some(),
        Unreachable => true,
        CopyMemory | FillMemory => {
            return ty == crate::semantics::PLAIN_POINTER && flags == Flags::UNCHECKED;
        }
        Load if flags.contains(Flags::BYTEWISE) => {
            let is_bytes = matches!(ty, Type::F32 | Type::F64 | Type::Pointer(_))
                || ty.width().is_some_and(|width| width % 8 == 0 || width < 8);
            return is_bytes && can_make(op, flags.without(Flags::BYTEWISE), ty);
        }
        Slot => true,
        FNeg | Select | Freeze | Extract(_) | Insert(_) | Offset | Load | Store => {
            ty != Type::UNKNOWN
        }
        _ => OPERATIONS.iter().any(|it| it.1 == op) && !matches!(ty, Type::Other(_)),
    };
    let corners = flags.without(Flags::PROMISES | Flags::BIG_ENDIAN);
    is_known && (op == Slot || corners == Flags::UNCHECKED.when(is_unchecked(op)))
}
