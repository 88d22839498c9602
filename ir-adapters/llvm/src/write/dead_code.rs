//! Dead-code elimination.

use meetpoint::InfiniteLoops;
use meetpoint::code::{Analyses, InstRole};
use meetpoint::edit::Editor;

use super::Rewrite;
use crate::error::Result;
use crate::{Flag, Function, Instruction, Opcode, OperandKind};

/// Removes the instructions that nothing observable depends on, turns the branches that decide
/// nothing into jumps, and removes the blocks that can then not be reached.
///
/// Every loop that can be reached stays, since it might not end. A call goes only if its attributes,
/// or its callee's, say that it writes no memory, does not unwind and will return. Debug records
/// of a removed value get `poison`.
///
/// # Errors
///
/// If `policy` is [`InfiniteLoops::Ignore`], or `function` is not in SSA form or has an unknown
/// instruction.
///
/// ```
/// use meetpoint::InfiniteLoops;
/// use meetpoint_llvm::{Module, eliminate_dead_code};
///
/// let module = Module::parse("define i8 @f(i8 %x) {\n  %1 = mul i8 %x, %x\n  ret i8 %x\n}")?;
/// let function = module.functions().next().unwrap().parse()?;
/// let rewrite = eliminate_dead_code(&function, InfiniteLoops::default())?;
/// assert_eq!(module.write([rewrite]), "define i8 @f(i8 %x) {\n  ret i8 %x\n}");
/// # Ok::<(), meetpoint_llvm::Error>(())
/// ```
pub fn eliminate_dead_code(function: &Function<'_>, policy: InfiniteLoops) -> Result<Rewrite> {
    function.rewritten(|function| function.remove_dead_code(policy))
}

impl Function<'_> {
    /// Does [`eliminate_dead_code`] in memory.
    ///
    /// # Errors
    ///
    /// As for [`eliminate_dead_code`].
    pub fn remove_dead_code(&mut self, policy: InfiniteLoops) -> Result<()> {
        self.check_editable()?;
        let mut editor = Editor::new(self);
        // First, so that they keep nothing alive.
        editor.remove_unreachable_blocks();
        let code = editor.code();
        let live = Analyses::new(code)
            .live_code_with(policy, |inst| role(code, code.instruction(inst)))
            .map_err(|unsound| code.refusal(code.block_span(code.entry()), unsound))?;
        if editor.remove_dead_code(&live) {
            editor.remove_unreachable_blocks();
        }
        Ok(())
    }
}

fn role(function: &Function<'_>, inst: Instruction<'_>) -> InstRole {
    let is_pure = match inst.opcode() {
        Opcode::Br | Opcode::Switch => return InstRole::Branch,
        _ if inst.flags().contains(Flag::Unknown) => false,
        Opcode::Store | Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::VaArg => {
            false
        }
        Opcode::Load if inst.flags().contains(Flag::Volatile) => false,
        Opcode::Load => !inst.flags().contains(Flag::Atomic) || inst.attributes().has("unordered"),
        Opcode::Call => inst.is_debug_call() || is_pure_call(function, inst),
        opcode => !opcode.is_terminator() && !opcode.is_exception_pad(),
    };
    if is_pure { InstRole::Pure } else { InstRole::Effect }
}

fn is_pure_call(function: &Function<'_>, call: Instruction<'_>) -> bool {
    let Some(callee) = call.callee() else { return false };
    let has_hidden_effects = callee.kind() == OperandKind::InlineAsm
        && callee.text().split('"').next().is_some_and(|words| words.contains("sideeffect"));
    if call.has_bundles() || call.flags().contains(Flag::MustTail) || has_hidden_effects {
        return false;
    }
    function.only_reads_and_returns(call)
}
