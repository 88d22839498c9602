//! What differs between the threads that run a function together, in generic MIR.

use meetpoint::Sink;
use meetpoint::uniformity::{Divergence, Rule};
use meetpoint_text::intrinsics::{self, Uniform};

use crate::semantics::is_computation;
use crate::target::Target;
use crate::{
    Block, Function, Inst, InstFlags, Instruction, MemoryFlags, OperandKind, Register,
    RegisterFlags, RegisterOperand, Value,
};

/// On every target, what we do not know to be the same in all threads is a source. So is a selected
/// instruction, since its text does not tell a scalar from a mask with a bit for each thread.
impl Divergence for Function<'_> {
    fn value_rules(&self, out: &mut Sink<(Value, Rule)>) {
        let is_amdgpu = self.is_for_gpu();
        let mut is_undefined = vec![false; self.values().len()];
        for inst in self.all_instructions().filter(|inst| inst.opcode() == "G_IMPLICIT_DEF") {
            let results = self.register_operands(inst.id()).filter_map(RegisterOperand::value);
            results.for_each(|result| is_undefined[result.index()] = true);
        }
        for inst in self.all_instructions() {
            let results = self.register_operands(inst.id()).filter(|operand| operand.writes());
            for (index, result) in results.filter_map(RegisterOperand::value).enumerate() {
                let rule = match self.is_phi(inst.id()) {
                    true => self
                        .has_one_input(inst.id(), result, &is_undefined)
                        .then_some(Rule::SameOnEveryEdge),
                    false => self.rule(is_amdgpu, inst, index, result),
                };
                out.extend(rule.map(|rule| (result, rule)));
            }
        }
    }

    fn branch_rules(&self, out: &mut Sink<(Block, Rule)>) {
        let is_generic =
            |opcode| matches!(opcode, "G_BRCOND" | "G_BRJT" | "G_BRINDIRECT" | "G_BR" | "S_BRANCH");
        let is_opaque = |&block: &Block| {
            let terminators = self.insts(block).rev().take_while(|&i| self.is_early_terminator(i));
            let mut opcodes = terminators.map(|inst| self.instruction(inst).opcode());
            // With only a jump, another edge is one to a landing pad.
            opcodes.clone().all(|it| matches!(it, "G_BR" | "S_BRANCH")) || !opcodes.all(is_generic)
        };
        out.extend(self.layout().filter(is_opaque).map(|block| (block, Rule::Divergent)));
    }

    fn is_early_terminator(&self, inst: Inst) -> bool {
        let opcode = self.instruction(inst).opcode();
        let target = self.target.or_else(|| Target::of_common_opcode(opcode));
        self.is_debug(inst) || target.is_some_and(|target| target.is_terminator(opcode))
    }
}

impl Function<'_> {
    /// Whether it is for AMDGPU, the target whose own registers and address spaces we know.
    pub fn is_for_gpu(&self) -> bool {
        let is_telling = |inst: Instruction<'_>| {
            intrinsic(inst).is_some_and(|name| name.starts_with("amdgcn."))
                || self.physical_inputs(inst).any(|name| name.starts_with("vgpr"))
        };
        self.is_for("amdgcn")
            || (self.definition.triple.is_none() && self.all_instructions().any(is_telling))
    }

    /// The rule for `result`, which is the one at `index` of those of `inst`.
    fn rule(
        &self,
        is_amdgpu: bool,
        inst: Instruction<'_>,
        index: usize,
        result: Value,
    ) -> Option<Rule> {
        let input = inst.operands().get(1).and_then(|it| it.as_register()?.value());
        let input_type = input.and_then(|it| self.value_type(it));
        // The other address spaces can reach a thread's own stack.
        let is_shared = is_amdgpu && matches!(input_type, Some("p1" | "p2" | "p3" | "p4" | "p6"));
        let is_divergent = match (inst.opcode(), intrinsic(inst)) {
            _ if inst.flags().contains(InstFlags::UNKNOWN) => true,
            ("COPY", _) => {
                // One bit of a scalar register can belong to each thread.
                let ty = self.value_type(result);
                let may_be_mask = ty.is_none_or(|ty| ty == "s1");
                (ty == Some("s1") && input_type != ty)
                    || self
                        .physical_inputs(inst)
                        .any(|name| !is_amdgpu || !is_scalar(name) || may_be_mask)
            }
            ("G_LOAD" | "G_SEXTLOAD" | "G_ZEXTLOAD", _) => !is_shared || may_be_atomic(inst),
            // On some processors the flat address of a stack holds the thread's number.
            ("G_ADDRSPACE_CAST", _) => !is_shared,
            // AMDGPU has no thread-local globals, and a slot is an offset in the thread's stack.
            ("G_FRAME_INDEX" | "G_GLOBAL_VALUE", _) => !is_amdgpu,
            ("IMPLICIT_DEF", _) => false,
            (opcode, Some(name)) if opcode.starts_with("G_") => {
                // The second result of these is a mask of threads.
                let is_mask = index == 1 && matches!(name, "amdgcn.if" | "amdgcn.else");
                match intrinsics::uniformity(name) {
                    answer if is_mask || answer == Uniform::Always => return Some(Rule::Uniform),
                    answer => answer == Uniform::Never,
                }
            }
            (opcode, _) => !is_computation(opcode),
        };
        is_divergent.then_some(Rule::Divergent)
    }

    fn physical_inputs(&self, inst: Instruction<'_>) -> impl Iterator<Item = &str> + use<'_> {
        self.register_operands(inst.id()).filter_map(|operand| match operand.register {
            Register::Physical(name)
                if operand.reads() && !operand.flags.contains(RegisterFlags::IMPLICIT) =>
            {
                Some(name)
            }
            _ => None,
        })
    }

    /// Whether all that `phi` reads, other than its own result or else what is undefined, is one part of
    /// one register. With both, that may lie in the cycle, and the phi keep an earlier iteration's.
    fn has_one_input(&self, phi: Inst, result: Value, is_undefined: &[bool]) -> bool {
        let inputs = self.phi_inputs(phi).filter(|(input, _)| {
            input.reads() && input.value().is_none_or(|value| !is_undefined[value.index()])
        });
        let inputs: Vec<_> = inputs.map(|(input, _)| (input.register, input.subregister)).collect();
        let has_undefined = inputs.len() < self.phi_inputs(phi).count();
        let mut inputs = inputs
            .into_iter()
            .filter(|&it| has_undefined || it != (Register::Virtual(result), None));
        let first = inputs.next();
        inputs.all(|input| Some(input) == first)
    }
}

fn may_be_atomic(load: Instruction<'_>) -> bool {
    let accesses = load.memory_operands();
    accesses.is_empty() || accesses.iter().any(|it| it.flags.contains(MemoryFlags::ATOMIC))
}

fn is_scalar(register: &str) -> bool {
    ["sgpr", "ttmp", "m0", "exec"].iter().any(|prefix| register.starts_with(prefix))
}

/// What follows `llvm.` in the name of the intrinsic that `inst` calls.
fn intrinsic(inst: Instruction<'_>) -> Option<&str> {
    inst.operands().iter().find_map(|operand| match operand.kind {
        OperandKind::Other(text) => text.strip_prefix("intrinsic(@llvm.")?.strip_suffix(')'),
        _ => None,
    })
}
