//! What each LLVM instruction means.

mod bounds;
mod cache;
mod calls;
mod constants;
mod contents;
mod effects;
mod interner;
pub(crate) mod intrinsics;
mod layout;
mod loop_hints;
mod metadata;
mod placement;
mod pointers;
mod promises;
mod scopes;
mod shapes;
mod traits;
mod type_tags;
pub(crate) mod vocabulary;

use meetpoint::Sink;
use meetpoint::meaning::{
    self, Argument, Behavior, Description, Op, OperandRole, Semantics, described_behavior,
};

pub(crate) use self::cache::Cache;
use self::constants::{flaws_of, lanes_of};
pub(crate) use self::metadata::is_harmless;
pub(crate) use self::promises::CallPromises;
use self::promises::ValuePromises;
pub(crate) use self::scopes::ScopeBits;
pub(crate) use self::shapes::PLAIN_POINTER;
pub(crate) use self::traits::FunctionTraits;
use self::vocabulary::{FLOAT_PREDICATES, PREDICATES, condition, promises_of};
use crate::{Flag, Flags, Function, Inst, Instruction, Opcode, Operand, Origin, TypeKind, Value};

type Roles = Sink<(Value, OperandRole)>;

const ACCESSES: Behavior = Behavior::READS_MEMORY.union(Behavior::WRITES_MEMORY);
/// A callee comes back on the thread, and in the funclet, from which it was called.
const UNKNOWN_CALL: Behavior = Behavior::UNKNOWN.without(Behavior::CHANGES_CONTEXT);
/// Another thread may take it as the signal to free memory.
const SYNCHRONIZES: Behavior = Behavior::EFFECTS.union(Behavior::FREES_MEMORY);

impl Semantics for Function<'_> {
    #[inline]
    fn describe(&self, line: Inst, out: &mut Description<Value>) {
        if self.record(line).is_some() {
            return self.describe_record(line, out);
        }
        let inst = self.instruction(line);
        let behavior = match inst.opcode() {
            _ if inst.flags().contains(Flag::Unknown) && inst.opcode() != Opcode::Phi => {
                out.flag(meaning::Flags::NO_COPY);
                unknown(inst)
            }
            Opcode::Phi => {
                let constants = inst.incoming().filter(|(_, input)| input.value().is_none());
                constants.for_each(|(_, input)| _ = out.passes(self.module().constant(input)));
                promised_by(inst.flags())
            }
            Opcode::Call | Opcode::Invoke => self.describe_call(inst, out),
            _ => self
                .describe_operation(inst, out)
                .unwrap_or_else(|| self.describe_opaque(inst, out)),
        };
        // Nothing leaves a loop that holds a barrier.
        let keeps_all = inst.opcode().is_terminator() && self.disables_licm(inst);
        let names_thread_local = self.names_thread_local_in_coroutine(inst);
        out.behaves(
            behavior
                | when(keeps_all, Behavior::BARRIER)
                | when(names_thread_local, Behavior::READS_CONTEXT),
        );
    }

    fn behavior(&self, inst: Inst, roles: &mut Roles) -> Behavior {
        described_behavior(self, inst, roles)
    }

    #[inline]
    fn value_type(&self, value: Value) -> meaning::Type {
        self.type_of(value)
    }

    fn local_promises(&self, inst: Inst) -> Vec<String> {
        let kinds = self.instruction(inst).attachments().map(|(kind, _)| kind);
        kinds.filter(|kind| self.is_local_promise(kind)).map(|kind| format!("!{kind}")).collect()
    }

    fn argument(&self, argument: Value) -> Argument {
        let Origin::Argument(index) = self.origin(argument) else { return Argument::default() };
        let attributes = self.signature().parameter(index).map(|it| it.attributes);
        let telling = attributes.filter(|it| !matches!(it.text().trim_ascii(), "" | "noundef"));
        telling.map(|it| self.promises_of_argument(argument, it)).unwrap_or_default()
    }

    fn is_well_defined_argument(&self, argument: Value) -> bool {
        let Origin::Argument(index) = self.origin(argument) else { return false };
        let parameter = self.signature().parameter(index);
        parameter.is_some_and(|parameter| ValuePromises::of(parameter.attributes).is_well_defined)
    }
}

impl Function<'_> {
    /// Lists the operands of `inst` that are no blocks.
    fn list_operands(&self, op: Op, inst: Instruction<'_>, out: &mut Description<Value>) {
        let operands = inst.operands().filter(|operand| operand.block().is_none());
        out.set(op, operands.map(|operand| self.module().term(operand))).flag(promises_of(inst));
    }

    /// Describes what is neither a call nor in the vocabulary, and returns its behaviour.
    fn describe_opaque(&self, inst: Instruction<'_>, out: &mut Description<Value>) -> Behavior {
        use Opcode::*;
        let opcode = inst.opcode();
        if opcode != Unknown {
            self.list_operands(Op::Opaque, inst, out);
        }
        let detail = match opcode {
            ICmp => condition(inst, &PREDICATES).map(|it| it as u32),
            FCmp => condition(inst, &FLOAT_PREDICATES).map(|it| it as u32),
            GetElementPtr => inst.ty().map(|ty| self.module().cache().texts.number(ty.text())),
            _ => Some(0),
        };
        // The core tells results apart by their types, which must then be known.
        let is_typed =
            inst.result().is_some_and(|result| self.type_of(result) != meaning::Type::UNKNOWN);
        detail.filter(|_| is_typed).map(|detail| out.keyed(u64::from(detail) << 8 | opcode as u64));
        let is_own_slot =
            opcode == Alloca && !self.traits().is_coroutine && !self.traits().restores_stack;
        out.flag(meaning::Flags::NEW_OBJECT.when(is_own_slot));
        out.flag(
            meaning::Flags::NO_COPY
                .when(matches!(opcode, CatchSwitch | CatchPad | CleanupPad | CallBr | Unknown)),
        );
        out.flag(
            meaning::Flags::STAYS_IN_BLOCK.when(opcode == Alloca && inst.block() == self.entry()),
        );
        match opcode {
            Alloca => _ = out.grows_stack(),
            Resume => _ = out.unwinds(meaning::Unwinding::Resumes),
            Load | Store | CmpXchg | AtomicRmw => _ = out.unwinds(meaning::Unwinding::Never),
            _ => {}
        }
        let attached =
            if opcode.is_terminator() { Behavior::PURE } else { self.describe_metadata(inst, out) };
        self.opaque_behavior(inst, out.roles())
            | promised_by(inst.flags())
            | when(matches!(opcode, Load | IntToPtr), attached)
    }

    fn opaque_behavior(&self, inst: Instruction<'_>, roles: &mut Roles) -> Behavior {
        use Opcode::*;
        let undefined = Behavior::UNDEFINED_BEHAVIOR;
        match inst.opcode() {
            ExtractValue | InsertValue => constant_flaws(inst),
            UDiv | URem | SDiv | SRem => division(inst, roles),
            Shl | LShr | AShr => arithmetic(inst, roles) | shift(inst),
            FpToUi | FpToSi | AddrSpaceCast => arithmetic(inst, roles) | Behavior::CREATES_POISON,
            // Each run picks the payload of a NaN anew.
            FAdd | FSub | FMul | FDiv | FRem | FpTrunc | FpExt => {
                arithmetic(inst, roles) | Behavior::NONDETERMINISTIC
            }
            ICmp | FCmp | FNeg | GetElementPtr => arithmetic(inst, roles),
            opcode if opcode.is_binary() || opcode.is_cast() => arithmetic(inst, roles),
            Select => {
                give(inst.operand(0), OperandRole::PassesPoison, roles);
                constant_flaws(inst)
            }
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
                    | Behavior::EFFECTS
            }
            Load => {
                let is_unordered =
                    !inst.flags().contains(Flag::Volatile) && inst.attributes().has("unordered");
                access(inst, 0, roles)
                    | Behavior::READS_MEMORY
                    | Behavior::OPAQUE
                    | when(is_unordered, Behavior::REMOVABLE)
            }
            Store => access(inst, 1, roles) | Behavior::WRITES_MEMORY,
            CmpXchg | AtomicRmw => {
                access(inst, 0, roles) | ACCESSES | SYNCHRONIZES | Behavior::OPAQUE
            }
            Fence => SYNCHRONIZES,
            VaArg => ACCESSES | undefined | Behavior::OPAQUE,
            LandingPad => Behavior::LEADS_BLOCK | Behavior::EFFECTS | Behavior::OPAQUE,
            Switch => Behavior::TERMINATOR | demand(inst.operand(0), roles),
            IndirectBr => Behavior::TERMINATOR | undefined | demand(inst.operand(0), roles),
            _ => unknown(inst),
        }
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
    if flags.is_empty() {
        return Behavior::PURE;
    }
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
