//! What the text does not say about a target's opcodes.

#[rustfmt::skip]
mod tables;

use std::fmt;

use crate::{Function, Register};
use tables::{
    AARCH64, AMDGPU, ARM, COMMON_OPCODES, OTHER_BARRIERS, RISCV, X86, X86_REGISTERS_AND_CLASSES,
};

/// Sorted lists of opcodes, for a target that we know in full. Of the others we know the barriers.
pub(crate) struct Target {
    /// Control never passes from these to the next instruction.
    barriers: &'static [&'static str],
    terminators: &'static [&'static str],
    calls: &'static [&'static str],
    /// Terminators whose names no other target of LLVM uses.
    own_terminators: &'static [&'static str],
}

static OTHER_THAN_X86: [&Target; 4] = [&AARCH64, &ARM, &RISCV, &AMDGPU];

fn lists(sorted: &[&str], name: &str) -> bool {
    sorted.binary_search(&name).is_ok()
}

/// Whether no other target has this register or class of x86. Many have `$sp`, `$r8` or `gr16`.
fn is_only_on_x86(name: &str) -> bool {
    let families =
        ["eflags", "xmm", "ymm", "zmm", "gr32", "gr64", "fr32", "fr64", "vr128", "vr256", "vr512"];
    let legacy = ["ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip"];
    families.iter().any(|family| name.starts_with(family))
        || name.strip_prefix(['e', 'r']).is_some_and(|rest| legacy.contains(&rest))
}

/// Whether control never passes from `opcode` to the next instruction, if the tables tell.
pub(crate) fn is_barrier(function: &Function<'_>, opcode: &str) -> Option<bool> {
    if let Some(target) = function.target.or_else(|| Target::of_common_opcode(opcode)) {
        return Some(target.is_barrier(opcode));
    }
    let triple = function.definition.triple?;
    let is_meant = |prefixes: &[&str]| prefixes.iter().any(|prefix| triple.starts_with(prefix));
    let (_, barriers) = OTHER_BARRIERS.iter().find(|(prefixes, _)| is_meant(prefixes))?;
    Some(lists(barriers, opcode))
}

impl Target {
    pub(crate) fn of_triple(triple: &str) -> Option<&'static Self> {
        let architecture = triple.split('-').next()?;
        let starts = |prefixes: &[&str]| prefixes.iter().any(|p| architecture.starts_with(p));
        match architecture.as_bytes() {
            [b'i', b'3'..=b'9', b'8', b'6'] => Some(&X86),
            _ if starts(&["x86", "amd64"]) => Some(&X86),
            _ if starts(&["aarch64", "arm64"]) => Some(&AARCH64),
            _ if starts(&["arm", "thumb", "xscale"]) => Some(&ARM),
            _ if starts(&["riscv"]) => Some(&RISCV),
            _ if starts(&["amdgcn", "amdgpu"]) => Some(&AMDGPU),
            _ => None,
        }
    }

    /// The target of a function that came without a triple, if its code shows that.
    pub(crate) fn of_code(function: &Function<'_>) -> Option<&'static Self> {
        let opcodes = || function.insts.iter().map(|inst| inst.opcode);
        let owns = |target: &&Self| opcodes().any(|opcode| lists(target.own_terminators, opcode));
        if let Some(target) = [&X86].into_iter().chain(OTHER_THAN_X86).find(owns) {
            return Some(target);
        }
        let registers =
            function.operands.iter().filter_map(|operand| match operand.as_register()?.register {
                Register::Physical(name) => Some(name),
                _ => None,
            });
        // What a register with a type names is a bank.
        let classes = function.values.iter().filter(|value| value.ty.is_none());
        let names = registers.chain(classes.filter_map(|value| value.class));
        let has_foreign_register =
            names.clone().any(|name| !lists(X86_REGISTERS_AND_CLASSES, name));
        let has_foreign_barrier = opcodes().any(|opcode| {
            !X86.is_terminator(opcode)
                && !X86.is_barrier(opcode)
                && OTHER_THAN_X86.iter().any(|other| other.is_barrier(opcode))
        });
        let has_own_register = names.into_iter().any(is_only_on_x86);
        (has_own_register && !has_foreign_register && !has_foreign_barrier).then_some(&X86)
    }

    /// The target to ask about an opcode that all targets share, such as `COPY` or `G_BR`.
    pub(crate) fn of_common_opcode(opcode: &str) -> Option<&'static Self> {
        lists(COMMON_OPCODES, opcode).then_some(&X86)
    }

    pub(crate) fn is_barrier(&self, opcode: &str) -> bool {
        lists(self.barriers, opcode)
    }

    pub(crate) fn is_terminator(&self, opcode: &str) -> bool {
        lists(self.terminators, opcode)
    }

    pub(crate) fn is_call(&self, opcode: &str) -> bool {
        lists(self.calls, opcode)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target").finish_non_exhaustive()
    }
}
