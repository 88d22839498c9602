//! What each LLVM instruction means for poison, undef and code motion.

mod cache;
mod calls;
mod constants;
mod intrinsics;
mod layout;
mod pointers;
mod promises;

use meetpoint::Sink;
use meetpoint::poison::{Behavior, OperandRole, Semantics};

pub(crate) use self::cache::Cache;
use self::constants::{flaws_of, lanes_of};
use crate::{Flag, Flags, Function, Inst, Instruction, Opcode, Operand, Origin, TypeKind, Value};

type Roles = Sink<(Value, OperandRole)>;

const ACCESSES: Behavior = Behavior::READS_MEMORY.union(Behavior::WRITES_MEMORY);

impl Semantics for Function<'_> {
    #[inline]
    fn behavior(&self, inst: Inst, roles: &mut Roles) -> Behavior {
        let inst = self.instruction(inst);
        if inst.flags().contains(Flag::Unknown) {
            return unknown(inst);
        }
        match inst.opcode() {
            Opcode::GetElementPtr => {
                let flags = promised_by(inst.flags());
                let may_leave = flags != Behavior::PURE && !self.stays_in_bounds(inst);
                arithmetic(inst, roles) | when(may_leave, flags)
            }
            Opcode::Load => self.load(inst, roles),
            Opcode::Store => access(inst, 1, roles) | Behavior::WRITES_MEMORY,
            Opcode::Br if inst.operands().len() == 1 => Behavior::TERMINATOR,
            Opcode::Br | Opcode::Switch => Behavior::TERMINATOR | demand(inst.operand(0), roles),
            Opcode::Call => self.call(inst, roles),
            _ => self.rarer_behavior(inst, roles) | promised_by(inst.flags()),
        }
    }

    fn is_well_defined_argument(&self, argument: Value) -> bool {
        let Origin::Argument(index) = self.origin(argument) else { return false };
        let Some(parameter) = self.signature.parameters.get(index) else { return false };
        self.module().value_promises(parameter.attributes).is_well_defined
    }
}

impl Function<'_> {
    fn rarer_behavior(&self, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
        use Opcode::*;
        let undefined = Behavior::UNDEFINED_BEHAVIOR;
        match inst.opcode() {
            Phi | ExtractValue | InsertValue => constant_flaws(inst),
            UDiv | URem | SDiv | SRem => division(inst, roles),
            Shl | LShr | AShr => arithmetic(inst, roles) | shift(inst),
            FpToUi | FpToSi | AddrSpaceCast => arithmetic(inst, roles) | Behavior::CREATES_POISON,
            ICmp | FCmp | FNeg => arithmetic(inst, roles),
            opcode if opcode.is_binary() || opcode.is_cast() => arithmetic(inst, roles),
            Select => {
                give(inst.operand(0), OperandRole::PassesPoison, roles);
                constant_flaws(inst)
            }
            Freeze => Behavior::FREEZE | constant_flaws(inst),
            ExtractElement | InsertElement => constant_flaws(inst) | lane(inst),
            ShuffleVector => {
                // An undef in the mask gives poison.
                let mask = inst.operand(2).map_or(Behavior::OPAQUE, flaws_of);
                constant_flaws(inst) | when(mask != Behavior::PURE, Behavior::CREATES_POISON)
            }
            Alloca => {
                let is_static = inst.block() == self.entry()
                    && inst.operands().all(|count| count.value().is_none());
                Behavior::WELL_DEFINED_RESULT
                    | Behavior::PINNED
                    | when(!is_static, Behavior::EFFECTS)
            }
            CmpXchg | AtomicRmw => {
                access(inst, 0, roles) | ACCESSES | Behavior::EFFECTS | Behavior::OPAQUE
            }
            Fence => Behavior::EFFECTS,
            VaArg => ACCESSES | undefined | Behavior::OPAQUE,
            LandingPad => Behavior::LEADS_BLOCK | Behavior::EFFECTS | Behavior::OPAQUE,
            Invoke => self.call(inst, roles) | Behavior::TERMINATOR,
            Ret if self.returns_well_defined() => {
                Behavior::TERMINATOR | demand(inst.operand(0), roles)
            }
            Ret => Behavior::TERMINATOR,
            IndirectBr => Behavior::TERMINATOR | undefined | demand(inst.operand(0), roles),
            Unreachable => Behavior::TERMINATOR | undefined,
            _ => unknown(inst),
        }
    }

    fn returns_well_defined(&self) -> bool {
        self.signature().return_attributes().has("noundef")
    }

    #[inline]
    fn load(&self, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
        let read = Behavior::READS_MEMORY | Behavior::OPAQUE;
        let promise = Behavior::WELL_DEFINED_RESULT | Behavior::UNDEFINED_BEHAVIOR;
        let is_safe = inst.flags().is_empty() && self.is_safe_to_load(inst);
        // Looking at the text is a cache miss. For a load that may fail anyway, passing over a
        // tersely written `!noundef` only loses a proof.
        let has_room = inst.data.syntax.attachments.range().len() >= ", !noundef !0".len();
        if (is_safe || has_room) && self.has_noundef_metadata(inst) {
            read | promise | access(inst, 0, roles)
        } else if is_safe {
            read
        } else {
            read | access(inst, 0, roles)
        }
    }

    #[inline]
    fn has_noundef_metadata(&self, load: Instruction<'_>) -> bool {
        // Most loads carry nothing, or one node whose name starts otherwise.
        let text = self.module().slice(load.data.syntax.attachments).as_bytes();
        let is_plain = match text {
            [b',', b' ', b'!', b't', b'b', b'a', b'a', b' ', b'!', node @ ..] => {
                node.iter().all(u8::is_ascii_digit)
            }
            _ => text.is_empty(),
        };
        let promises =
            |kind| matches!(kind, "noundef" | "dereferenceable" | "dereferenceable_or_null");
        !is_plain && load.attachments().any(|(kind, _)| promises(kind))
    }
}

#[inline]
fn when(applies: bool, behavior: Behavior) -> Behavior {
    if applies { behavior } else { Behavior::PURE }
}

/// A flag that is untrue makes poison. The fast-math flags that are left out only loosen a result.
#[inline]
fn promised_by(flags: Flags) -> Behavior {
    use Flag::*;
    let promises =
        [Nuw, Nsw, Exact, InBounds, Nusw, Disjoint, NonNegative, SameSign, Fast, NoNans, NoInfs];
    when(promises.iter().any(|&flag| flags.contains(flag)), Behavior::CREATES_POISON)
}

fn unknown(inst: Instruction<'_>) -> Behavior {
    Behavior::UNKNOWN
        | when(inst.opcode().is_terminator(), Behavior::TERMINATOR)
        | when(inst.opcode().is_exception_pad(), Behavior::LEADS_BLOCK)
}

/// Gives a value its role, and returns the flaws of a constant.
#[inline]
fn give(operand: Option<Operand<'_>>, role: OperandRole, roles: &mut Roles) -> Behavior {
    let Some(operand) = operand else { return Behavior::PURE };
    roles.extend(operand.value().map(|value| (value, role)));
    flaws_of(operand)
}

#[inline]
fn demand(operand: Option<Operand<'_>>, roles: &mut Roles) -> Behavior {
    let flaws = give(operand, OperandRole::MustBeWellDefined, roles);
    when(flaws != Behavior::PURE, Behavior::UNDEFINED_BEHAVIOR)
}

#[inline]
fn constant_flaws(inst: Instruction<'_>) -> Behavior {
    inst.operands().map(flaws_of).fold(Behavior::PURE, Behavior::union)
}

#[inline]
fn arithmetic(inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
    let flaws =
        inst.operands().map(|operand| give(Some(operand), OperandRole::PassesPoison, roles));
    flaws.fold(Behavior::PURE, Behavior::union)
}

/// An access through the operand at `index` that may be out of bounds.
#[inline]
fn access(inst: Instruction<'_>, index: usize, roles: &mut Roles) -> Behavior {
    let address = inst.operand(index).and_then(Operand::value);
    roles.extend(address.map(|address| (address, OperandRole::MustBeWellDefined)));
    Behavior::UNDEFINED_BEHAVIOR
        | when(inst.flags().contains(Flag::Atomic), Behavior::EFFECTS)
        | when(inst.flags().contains(Flag::Volatile), Behavior::EFFECTS | Behavior::MAY_NOT_RETURN)
}

fn division(inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
    let flaws = give(inst.operand(0), OperandRole::PassesPoison, roles)
        | give(inst.operand(1), OperandRole::MustNotBePoison, roles);
    let is_signed = matches!(inst.opcode(), Opcode::SDiv | Opcode::SRem);
    // LLVM speculates a vector division only if every lane has the same divisor.
    let divisor = lanes_of(inst.operand(1), inst.operand(0)).filter(|l| l.least == l.greatest);
    let is_total = divisor.is_some_and(|l| l.least != 0 && !(is_signed && l.least == -1));
    flaws | when(!is_total, Behavior::UNDEFINED_BEHAVIOR)
}

fn shift(inst: Instruction<'_>) -> Behavior {
    let amounts = lanes_of(inst.operand(1), inst.operand(0));
    let fits = amounts.is_some_and(|l| l.least >= 0 && l.greatest < l.width.into());
    when(!fits, Behavior::CREATES_POISON)
}

fn lane(inst: Instruction<'_>) -> Behavior {
    let index = inst.operands().next_back();
    let fits =
        match (inst.operand(0).and_then(Operand::ty).map(|ty| ty.kind()), lanes_of(index, index)) {
            (Some(TypeKind::Vector { length, .. }), Some(index)) => {
                (0..length.into()).contains(&index.least)
            }
            _ => false,
        };
    when(!fits, Behavior::CREATES_POISON)
}
