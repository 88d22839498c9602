//! What each LLVM instruction means for poison, undef and code motion.

mod cache;
mod calls;
mod constants;
mod intrinsics;
mod layout;
mod memory;
mod metadata;
mod placement;
mod pointers;
mod promises;
mod traits;

use meetpoint::Sink;
use meetpoint::poison::{Behavior, OperandRole, Semantics};

pub(crate) use self::cache::Cache;
pub(crate) use self::constants::integer_width;
use self::constants::{flaws_of, lanes_of};
pub(crate) use self::promises::CallPromises;
use self::promises::ValuePromises;
pub(crate) use self::traits::FunctionTraits;
use crate::{Flag, Flags, Function, Inst, Instruction, Opcode, Operand, Origin, TypeKind, Value};

type Roles = Sink<(Value, OperandRole)>;

const ACCESSES: Behavior = Behavior::READS_MEMORY.union(Behavior::WRITES_MEMORY);
/// A callee comes back on the thread, and in the funclet, from which it was called.
const UNKNOWN_CALL: Behavior = Behavior::UNKNOWN.without(Behavior::CHANGES_CONTEXT);
/// Another thread may take it as the signal to free memory.
const SYNCHRONIZES: Behavior = Behavior::EFFECTS.union(Behavior::FREES_MEMORY);

impl Semantics for Function<'_> {
    #[inline]
    fn behavior(&self, inst: Inst, roles: &mut Roles) -> Behavior {
        let inst = self.instruction(inst);
        if inst.flags().contains(Flag::Unknown) {
            return unknown(inst);
        }
        let behavior = match inst.opcode() {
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
        };
        // Nothing leaves a loop that holds a barrier.
        let keeps_all = inst.opcode().is_terminator() && self.disables_licm(inst);
        behavior
            | when(keeps_all, Behavior::BARRIER)
            | when(self.names_thread_local_in_coroutine(inst), Behavior::READS_CONTEXT)
    }

    fn local_promises(&self, inst: Inst) -> Vec<String> {
        self.local_metadata(self.instruction(inst)).map(|kind| format!("!{kind}")).collect()
    }

    fn is_well_defined_argument(&self, argument: Value) -> bool {
        let Origin::Argument(index) = self.origin(argument) else { return false };
        let parameter = self.signature().parameter(index);
        parameter.is_some_and(|parameter| ValuePromises::of(parameter.attributes).is_well_defined)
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
            IntToPtr => arithmetic(inst, roles) | self.metadata_behavior(inst),
            // Each run picks the payload of a NaN anew.
            FAdd | FSub | FMul | FDiv | FRem | FpTrunc | FpExt => {
                arithmetic(inst, roles) | Behavior::NONDETERMINISTIC
            }
            ICmp | FCmp | FNeg => arithmetic(inst, roles),
            opcode if opcode.is_binary() || opcode.is_cast() => arithmetic(inst, roles),
            Select => {
                give(inst.operand(0), OperandRole::PassesPoison, roles);
                constant_flaws(inst)
            }
            Freeze => Behavior::FREEZE | constant_flaws(inst),
            ExtractElement | InsertElement => constant_flaws(inst) | lane(inst),
            ShuffleVector => {
                let leaves_open = inst.operand(2).is_none_or(|it| flaws_of(it) != Behavior::PURE);
                let is_undef = leaves_open && !self.module().release().has_poison_lanes();
                constant_flaws(inst)
                    | when(leaves_open, Behavior::CREATES_POISON)
                    | when(is_undef, Behavior::CREATES_UNDEF)
            }
            Alloca => {
                Behavior::WELL_DEFINED_RESULT
                    | Behavior::PINNED
                    | Behavior::REMOVABLE
                    | when(!self.is_static(inst), Behavior::EFFECTS)
            }
            CmpXchg | AtomicRmw => {
                access(inst, 0, roles) | ACCESSES | SYNCHRONIZES | Behavior::OPAQUE
            }
            Fence => SYNCHRONIZES,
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
        let risk = inst.flags().is_empty().then(|| self.risk_of_good_load(inst)).flatten();
        // A load that may fail anyway can only gain a proof from its metadata. Most carry none that
        // gives one, and looking at the text is a cache miss.
        let span = inst.data.syntax.attachments;
        let may_prove = || {
            let mut kinds = self.module().slice(span).as_bytes().windows(4);
            kinds.any(|start| matches!(start, b"!nou" | b"!der"))
        };
        let is_worth_reading =
            risk.is_some() || (span.range().len() >= ", !noundef !0".len() && may_prove());
        let attached = if is_worth_reading { self.metadata_behavior(inst) } else { Behavior::PURE };
        let risk = risk.filter(|_| !attached.contains(Behavior::UNDEFINED_BEHAVIOR));
        let is_unordered = inst.flags().contains(Flag::Atomic)
            && !inst.flags().contains(Flag::Volatile)
            && inst.attributes().has("unordered");
        read | attached
            | risk.unwrap_or_else(|| access(inst, 0, roles))
            | when(is_unordered, Behavior::REMOVABLE)
    }
}

#[inline]
fn when(applies: bool, behavior: Behavior) -> Behavior {
    if applies { behavior } else { Behavior::PURE }
}

/// A flag that is untrue makes poison. The fast-math flags that are left out only leave a choice of
/// results.
#[inline]
fn promised_by(flags: Flags) -> Behavior {
    use Flag::*;
    let promises =
        [Nuw, Nsw, Exact, InBounds, Nusw, Disjoint, NonNegative, SameSign, Fast, NoNans, NoInfs];
    let choices = [Fast, NoSignedZeros, Reciprocal, Contract, Approximate, Reassociate];
    when(promises.iter().any(|&flag| flags.contains(flag)), Behavior::CREATES_POISON)
        | when(choices.iter().any(|&flag| flags.contains(flag)), Behavior::NONDETERMINISTIC)
}

fn unknown(inst: Instruction<'_>) -> Behavior {
    Behavior::UNKNOWN
        | when(inst.opcode().is_terminator(), Behavior::TERMINATOR)
        | when(inst.leads_block(), Behavior::LEADS_BLOCK)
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
        | when(inst.flags().contains(Flag::Atomic), SYNCHRONIZES)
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
