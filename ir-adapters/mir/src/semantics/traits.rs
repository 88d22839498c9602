//! What a function as a whole adds to the meaning of its instructions.

use meetpoint::meaning::Behavior;

use super::when;
use crate::from_ssa::Header;
use crate::{Function, Inst, Operand, Register, RegisterOperand, Value};

#[derive(Clone, Debug)]
pub(crate) struct FunctionTraits {
    /// It may run for many lanes at once, of which `$exec` says which are active.
    has_lanes: bool,
    pub(super) calls_setjmp: bool,
    /// By value: whether it points into the frame or a global, which outlast the function's run.
    lasting: Vec<bool>,
}

impl FunctionTraits {
    pub(super) fn is_lasting(&self, address: Value) -> bool {
        self.lasting[address.index()]
    }
}

impl Function<'_> {
    pub(super) fn traits(&self) -> &FunctionTraits {
        self.traits.get_or_init(|| FunctionTraits {
            has_lanes: self.is_for("amdgcn")
                || self.may_be_for_amdgpu()
                || self.operands.iter().filter_map(Operand::as_register).any(is_exec),
            calls_setjmp: Header::new(self).returns_twice(),
            lasting: self.find_lasting_addresses(),
        })
    }

    /// Whether the text names no target, and no register that carries an argument on another.
    fn may_be_for_amdgpu(&self) -> bool {
        let mut names = self
            .operands
            .iter()
            .filter_map(|it| match it.as_register()?.register {
                Register::Physical(name) => Some(name),
                _ => None,
            })
            .peekable();
        let is_unknown = self.target.is_none() && self.definition.triple.is_none();
        is_unknown && (names.peek().is_none() || names.any(|name| name.contains("gpr")))
    }

    /// One pass in layout order, which is enough where addresses stand before their users.
    fn find_lasting_addresses(&self) -> Vec<bool> {
        let mut lasting = vec![None; self.values.len()];
        for inst in self.all_instructions() {
            let is_lasting = match inst.opcode() {
                "G_FRAME_INDEX" | "G_GLOBAL_VALUE" | "G_CONSTANT_POOL" => true,
                "G_PTR_ADD" => {
                    self.input(inst.id(), 1).is_some_and(|base| lasting[base.index()] == Some(true))
                }
                _ => false,
            };
            let results = self.register_operands(inst.id()).filter(|operand| operand.writes());
            for result in results.filter_map(RegisterOperand::value) {
                lasting[result.index()] = Some(is_lasting && lasting[result.index()].is_none());
            }
        }
        lasting.into_iter().map(|found| found == Some(true)).collect()
    }

    /// A `COPY` or a generic instruction skips the lanes that are off, though it does not name
    /// `$exec`. Only one on scalar registers alone is the same for all lanes.
    pub(super) fn lane_behavior(&self, inst: Inst) -> Behavior {
        if !self.traits().has_lanes {
            return Behavior::PURE;
        }
        let is_scalar = |operand: &RegisterOperand<'_>| {
            let class = operand.value().and_then(|value| self.value_class(value));
            class.is_some_and(|class| class.starts_with("sreg") || class.starts_with("sgpr"))
        };
        let operands = || self.register_operands(inst);
        when(!operands().all(is_scalar), Behavior::READS_CONTEXT)
            | when(operands().any(|it| it.writes() && is_exec(it)), Behavior::CHANGES_CONTEXT)
    }
}

fn is_exec(operand: &RegisterOperand<'_>) -> bool {
    matches!(operand.register, Register::Physical("exec" | "exec_lo" | "exec_hi"))
}
