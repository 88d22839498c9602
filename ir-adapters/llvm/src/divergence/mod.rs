//! What differs between the threads that run a function together.

mod amdgpu;
mod nvptx;

use meetpoint::Sink;
use meetpoint::uniformity::{Divergence, Rule};
use meetpoint_text::intrinsics::{self, Uniform};

use crate::syntax::Kind;
use crate::{Block, Flag, Function, Instruction, Opcode, Operand, OperandKind, TypeKind, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Amdgpu,
    Nvptx,
    /// One of which we know nothing, such as which of its memory is private.
    Other,
}

impl Target {
    /// Whether all threads see the same memory in this address space. A flat pointer can reach a
    /// thread's stack, and so can a buffer of AMDGPU, whose descriptor may add the thread's number.
    fn is_shared(self, address_space: u32) -> bool {
        matches!((self, address_space), (Self::Amdgpu, 1..=4 | 6) | (Self::Nvptx, 1 | 3 | 4 | 7))
    }
}

/// On every target, what we do not know to be the same in all threads is a source.
impl Divergence for Function<'_> {
    fn value_rules(&self, out: &mut Sink<(Value, Rule)>) {
        let target = self.target_with_threads();
        if let Some(target) = target.filter(|&target| !self.is_kernel(target)) {
            for (value, parameter) in self.values().zip(self.signature().parameters()) {
                let is_scalar = target == Target::Amdgpu && parameter.attributes.has("inreg");
                out.extend((!is_scalar).then_some((value, Rule::Divergent)));
            }
        }
        let machine = target.map(|target| Machine::new(self, target));
        for inst in self.layout().flat_map(|block| self.instructions_of(block)) {
            let Some(result) = inst.result() else { continue };
            let rule = machine.and_then(|machine| {
                self.rule(machine, inst).or_else(|| machine.rule_of_constants(inst))
            });
            let rule = rule.or_else(|| {
                let is_same = inst.opcode() == Opcode::Phi && is_same_on_every_edge(inst);
                is_same.then_some(Rule::SameOnEveryEdge)
            });
            out.extend(rule.map(|rule| (result, rule)));
        }
    }

    fn branch_rules(&self, out: &mut Sink<(Block, Rule)>) {
        let Some(target) = self.target_with_threads() else { return };
        let machine = Machine::new(self, target);
        for block in self.layout().filter(|&block| self.successors_of(block).len() > 1) {
            let branch = self.terminator(block);
            let rule = match branch.opcode() {
                Opcode::Br | Opcode::Switch | Opcode::IndirectBr => {
                    machine.rule_of_constants(branch)
                }
                // Some threads may throw, or jump out of assembly, where others do not.
                _ => Some(Rule::Divergent),
            };
            out.extend(rule.map(|rule| (block, rule)));
        }
    }
}

impl Function<'_> {
    /// Whether it is for AMDGPU or NVPTX, the targets whose own intrinsics and address spaces we
    /// know. In a module without a triple, its calling convention tells.
    pub fn is_for_gpu(&self) -> bool {
        self.gpu().is_some()
    }

    fn gpu(&self) -> Option<Target> {
        let named = |name: &str| {
            let starts = |prefixes: [&str; 2]| prefixes.iter().any(|it| name.starts_with(it));
            let amdgpu = starts(["amdgcn", "amdgpu"]).then_some(Target::Amdgpu);
            amdgpu.or(starts(["nvptx", "ptx_"]).then_some(Target::Nvptx))
        };
        match self.module().triple().filter(|triple| !triple.is_empty()) {
            Some(triple) => named(triple),
            None => self.signature().return_attributes().iter().find_map(|word| named(word.name)),
        }
    }

    fn target_with_threads(&self) -> Option<Target> {
        match self.gpu() {
            Some(Target::Amdgpu) if amdgpu::has_one_thread(self) => None,
            gpu => Some(gpu.unwrap_or(Target::Other)),
        }
    }

    /// Whether all threads get the same arguments.
    fn is_kernel(&self, target: Target) -> bool {
        let keywords = self.signature().return_attributes();
        match target {
            Target::Amdgpu => keywords.has("amdgpu_kernel") || keywords.has("spir_kernel"),
            Target::Nvptx => nvptx::is_kernel(self),
            Target::Other => keywords.has("spir_kernel"),
        }
    }

    #[inline]
    fn rule(&self, machine: Machine, inst: Instruction<'_>) -> Option<Rule> {
        use Opcode::*;
        let is_source = match (inst.opcode(), machine.target) {
            _ if inst.flags().contains(Flag::Unknown) => true,
            (Call, Target::Amdgpu) => return amdgpu::call(inst),
            (Call, Target::Nvptx) => return nvptx::call(inst),
            (Call, Target::Other) => return rule_of_callee(inst),
            (ExtractValue, Target::Amdgpu) => return amdgpu::field(self, inst),
            (Load, target) => {
                inst.flags().contains(Flag::Atomic)
                    || !address_space(inst).is_some_and(|space| target.is_shared(space))
            }
            // A slot of a GPU has the same offset in each thread's stack.
            (Alloca, Target::Amdgpu) if inst.attributes().has("addrspace") => false,
            (Alloca, _) => machine.has_distinct_stacks,
            (AddrSpaceCast, target) => {
                machine.has_distinct_stacks
                    && !address_space(inst).is_some_and(|space| target.is_shared(space))
            }
            (AtomicRmw | CmpXchg | VaArg | Invoke | CallBr | Unknown, _) => true,
            (opcode, _) => opcode.is_exception_pad(),
        };
        is_source.then_some(Rule::Divergent)
    }
}

/// What we know of the machine that a function runs on.
#[derive(Clone, Copy)]
struct Machine {
    target: Target,
    /// Whether a flat pointer to a stack may tell which thread's it is.
    has_distinct_stacks: bool,
}

impl Machine {
    fn new(function: &Function<'_>, target: Target) -> Self {
        let has_distinct_stacks = match target {
            Target::Amdgpu => !amdgpu::has_one_window_on_stacks(function),
            Target::Nvptx => false,
            Target::Other => true,
        };
        Self { target, has_distinct_stacks }
    }

    /// An instruction is a source if one of its constants differs between threads.
    fn rule_of_constants(self, inst: Instruction<'_>) -> Option<Rule> {
        let mut operands = inst.operands().skip(usize::from(inst.callee().is_some()));
        operands.any(|operand| self.may_differ(operand)).then_some(Rule::Divergent)
    }

    /// Whether `operand` is a constant made from a thread's own address. A global that the text
    /// does not declare may be thread-local.
    #[inline]
    fn may_differ(self, operand: Operand<'_>) -> bool {
        let module = operand.module;
        let is_per_thread = |token: &str| match token {
            "addrspacecast" => self.has_distinct_stacks && operand.text().contains("addrspace(5)"),
            _ if token.starts_with('@') => {
                module.global(token).is_none_or(|global| global.keywords().has("thread_local"))
            }
            _ => false,
        };
        match operand.kind() {
            OperandKind::Global => is_per_thread(operand.text()),
            OperandKind::Expression | OperandKind::Aggregate => {
                let mut parser = module.parser(operand.span());
                let next = || (parser.kind() != Kind::End).then(|| module.slice(parser.bump()));
                std::iter::from_fn(next).any(is_per_thread)
            }
            _ => false,
        }
    }
}

/// That of the first operand of `inst`, if it is one pointer.
#[inline]
fn address_space(inst: Instruction<'_>) -> Option<u32> {
    let ty = inst.operand(0)?.ty()?;
    // The usual spellings need no parser.
    match ty.text().as_bytes() {
        b"ptr" => Some(0),
        &[b'p', b't', b'r', b' ', .., b'(', digit, b')'] if digit.is_ascii_digit() => {
            Some(u32::from(digit - b'0'))
        }
        _ => match ty.kind() {
            TypeKind::Pointer { address_space } => Some(address_space),
            _ => None,
        },
    }
}

/// The rule for a call by its callee's name. A function that we do not know may do anything.
fn rule_of_callee(call: Instruction<'_>) -> Option<Rule> {
    match call.intrinsic().map_or(Uniform::Never, intrinsics::uniformity) {
        Uniform::Never => Some(Rule::Divergent),
        Uniform::IfOperandsAre => None,
        Uniform::Always => Some(Rule::Uniform),
    }
}

/// An undefined input can be taken to equal the others, as LLVM takes it. So can the phi itself, but
/// not both: the one other input may then lie in the cycle, and the phi keep an earlier iteration's.
fn is_same_on_every_edge(phi: Instruction<'_>) -> bool {
    let is_undefined =
        |input: Operand<'_>| matches!(input.kind(), OperandKind::Undef | OperandKind::Poison);
    let inputs = phi.incoming().map(|(_, input)| input);
    let has_undefined = inputs.clone().any(is_undefined);
    let mut inputs =
        inputs.filter(|&it| !is_undefined(it) && (has_undefined || it.value() != phi.result()));
    let Some(first) = inputs.next() else { return true };
    inputs.all(|input| {
        input.kind() == first.kind() && (input.value().is_some() || input.text() == first.text())
    })
}
