//! What machine instructions mean.

mod constants;
mod memory;
mod opcodes;
mod registers;
mod traits;
mod vocabulary;

use meetpoint::Sink;
use meetpoint::meaning::{
    Behavior, Description, OperandRole, RegisterAccess, Semantics, Type, described_behavior,
};

use self::opcodes::Class;
pub(crate) use self::opcodes::is_computation;
pub(crate) use self::traits::FunctionTraits;
use crate::target::Target;
use crate::{Function, Inst, InstFlags, Operand, OperandKind, Register, RegisterFlags, Value};

type Roles = Sink<(Value, OperandRole)>;

/// Generic opcodes mean what their counterparts in LLVM IR do. Of the targets' own opcodes, only
/// x86's plainest are known.
impl Semantics for Function<'_> {
    fn describe(&self, inst: Inst, out: &mut Description<Value>) {
        if self.is_debug(inst) {
            out.behaves(Behavior::PINNED);
            return;
        }
        let it = self.instruction(inst);
        let is_plain = it.bundle().is_none() && !it.flags().contains(InstFlags::UNKNOWN);
        let own = if is_plain && self.describe_operation(inst, out).is_some() {
            Behavior::PURE
        } else {
            let class =
                if is_plain { Class::of(it.opcode(), self.is_x86()) } else { Class::Unknown };
            self.class_behavior(inst, class, out.roles())
        };
        out.behaves(
            own | flag_behavior(it.flags())
                | self.operand_behavior(inst)
                | self.lane_behavior(inst),
        );
    }

    fn behavior(&self, inst: Inst, roles: &mut Roles) -> Behavior {
        described_behavior(self, inst, roles)
    }

    fn value_type(&self, value: Value) -> Type {
        self.core_type(value)
    }

    fn local_promises(&self, inst: Inst) -> Vec<String> {
        self.promises_of_accesses(inst).map(String::from).collect()
    }

    fn registers(&self, inst: Inst, out: &mut Sink<RegisterAccess>) {
        if !self.is_debug(inst) {
            self.register_operands(inst).for_each(|operand| self.write_accesses(operand, out));
        }
    }
}

fn flag_behavior(flags: InstFlags) -> Behavior {
    use InstFlags as F;
    let promises = F::NUW | F::NSW | F::NUSW | F::EXACT | F::INBOUNDS | F::DISJOINT | F::NNEG;
    let choices = F::NSZ | F::ARCP | F::CONTRACT | F::AFN | F::REASSOC;
    when(flags.intersects(promises | F::SAMESIGN | F::NNAN | F::NINF), Behavior::CREATES_POISON)
        | when(flags.intersects(choices), Behavior::NONDETERMINISTIC)
        | when(flags.intersects(F::FRAME_SETUP | F::FRAME_DESTROY), Behavior::PINNED)
}

fn when(applies: bool, behavior: Behavior) -> Behavior {
    if applies { behavior } else { Behavior::PURE }
}

impl Function<'_> {
    fn class_behavior(&self, inst: Inst, class: Class, roles: &mut Roles) -> Behavior {
        let mut pass_poison = || {
            let inputs =
                (0..self.instruction(inst).operands().len()).filter_map(|at| self.input(inst, at));
            roles.extend(inputs.map(|value| (value, OperandRole::PassesPoison)));
        };
        match class {
            Class::Plain(behavior) => behavior,
            Class::Arithmetic(behavior) => {
                pass_poison();
                behavior
            }
            Class::Shift => {
                pass_poison();
                let width = self.input(inst, 1).and_then(|value| self.scalar_width(value));
                when(!self.is_constant_below(inst, 2, width), Behavior::CREATES_POISON)
            }
            Class::Division { is_signed } => {
                self.give(inst, 1, OperandRole::PassesPoison, roles);
                let divisor = self.input(inst, 2).and_then(|value| self.constant(value));
                if divisor.is_some_and(|divisor| divisor != 0 && !(is_signed && divisor == -1)) {
                    return Behavior::PURE;
                }
                self.give(inst, 2, OperandRole::MustNotBePoison, roles)
                    | Behavior::UNDEFINED_BEHAVIOR
            }
            Class::Select => {
                self.give(inst, 1, OperandRole::PassesPoison, roles);
                Behavior::PURE
            }
            Class::Lane { index } => {
                let lanes = self.input(inst, 1).and_then(|vector| self.lane_count(vector));
                when(!self.is_constant_below(inst, index, lanes), Behavior::CREATES_POISON)
            }
            Class::Shuffle => {
                let mask = self.instruction(inst).operands().last().map(|operand| operand.kind);
                let is_full = matches!(mask, Some(OperandKind::Other(mask))
                    if !mask.contains("undef") && !mask.contains('-'));
                when(!is_full, Behavior::OPAQUE)
            }
            Class::Reduction => {
                // A result that is wider than the lanes has anything in its top bits.
                let result = self.instruction(inst).operands().first();
                let result = result.and_then(|result| result.as_register()?.value());
                let [wide, narrow] = [result, self.input(inst, 1)].map(|v| self.scalar_width(v?));
                when(wide.is_none() || wide != narrow, Behavior::CREATES_UNDEF)
            }
            Class::Load => self.load(inst, roles),
            Class::Store => {
                self.give(inst, 1, OperandRole::MustBeWellDefined, roles);
                Behavior::WRITES_MEMORY | Behavior::UNDEFINED_BEHAVIOR | self.ordering(inst)
            }
            Class::Bulk => {
                let accesses = Behavior::READS_MEMORY | Behavior::WRITES_MEMORY;
                accesses | Behavior::UNDEFINED_BEHAVIOR | self.ordering(inst)
            }
            Class::Branch => {
                // A wider condition is tested in its lowest bit, and the others may be undef.
                let width = self.input(inst, 0).and_then(|value| self.scalar_width(value));
                let role = if width == Some(1) {
                    OperandRole::MustBeWellDefined
                } else {
                    OperandRole::MustNotBePoison
                };
                self.give(inst, 0, role, roles) | Behavior::TERMINATOR
            }
            Class::Unknown => self.unknown(inst),
        }
    }

    /// Gives the operand at `index` a role. A demand on anything but a value may be broken.
    fn give(&self, inst: Inst, index: usize, role: OperandRole, roles: &mut Roles) -> Behavior {
        let value = self.input(inst, index);
        roles.extend(value.map(|value| (value, role)));
        when(value.is_none(), Behavior::UNDEFINED_BEHAVIOR)
    }

    /// The operand at `index`, if it reads all of a virtual register.
    fn input(&self, inst: Inst, index: usize) -> Option<Value> {
        let operand = self.instruction(inst).operands().get(index)?.as_register()?;
        operand.value().filter(|_| operand.reads() && operand.subregister.is_none())
    }

    fn is_constant_below(&self, inst: Inst, index: usize, limit: Option<i64>) -> bool {
        let number = self.input(inst, index).and_then(|value| self.constant(value));
        number.zip(limit).is_some_and(|(number, limit)| (0..limit).contains(&number))
    }

    fn unknown(&self, inst: Inst) -> Behavior {
        let opcode = self.instruction(inst).opcode();
        let target = self.target.or_else(|| Target::of_common_opcode(opcode));
        let is_terminator = target.is_some_and(|target| target.is_terminator(opcode))
            || self.instruction(inst).operands().iter().any(|operand| operand.as_block().is_some());
        // Such a label starts a landing pad, or a call that may leave from the middle of its block.
        let is_label = opcode == "EH_LABEL";
        let is_mask = |operand: &Operand<'_>| matches!(operand.kind, OperandKind::RegisterMask(_));
        let is_call = self.instruction(inst).operands().iter().any(is_mask);
        let is_alone = self.instruction(inst).bundle().is_none();
        let only_leaves = is_terminator && is_alone && !is_call && opcode != "INLINEASM_BR";
        // AMDGPU's real instructions list `$exec` if they change it.
        let keeps_lanes = is_alone && (opcode.starts_with("S_") || opcode.starts_with("V_"));
        let returns_twice = (is_call && self.traits().calls_setjmp)
            || ["sjlj_setjmp", "SjLj_SetJmp"].iter().any(|name| opcode.contains(name));
        Behavior::UNKNOWN
            .without(when(only_leaves, Behavior::FREES_MEMORY))
            .without(when(keeps_lanes, Behavior::CHANGES_CONTEXT))
            | when(returns_twice, Behavior::BARRIER)
            | when(is_terminator || is_label, Behavior::TERMINATOR)
            | when(
                is_label || (is_terminator && self.instruction(inst).bundle().is_some()),
                Behavior::LEADS_BLOCK,
            )
    }

    /// What an instruction takes from operands that are not values.
    fn operand_behavior(&self, inst: Inst) -> Behavior {
        let mut behavior = Behavior::PURE;
        for operand in self.instruction(inst).operands() {
            behavior |= match operand.kind {
                OperandKind::RegisterMask(_) => Behavior::CLOBBERS_REGISTERS,
                OperandKind::Register(operand) if operand.flags.contains(RegisterFlags::UNDEF) => {
                    Behavior::CREATES_UNDEF
                }
                OperandKind::Register(operand) if operand.reads() => match operand.register {
                    Register::Physical(name) => when(!self.is_zero(name), Behavior::OPAQUE),
                    _ => Behavior::PURE,
                },
                _ => Behavior::PURE,
            };
        }
        behavior
    }
}
