//! Physical registers, numbered so that any two which overlap share a number.

use meetpoint::Sink;
use meetpoint::meaning::RegisterAccess;

use crate::target::Target;
use crate::{Function, Register, RegisterFlags, RegisterOperand};

/// Every register that is not told apart, which on most targets is all of them.
const OTHER: u32 = 0;
const FLAGS: u32 = 1;
const INTEGERS: u32 = 64;
const VECTORS: u32 = 128;

impl Function<'_> {
    pub(super) fn is_x86(&self) -> bool {
        self.is_for("x86_64")
    }

    pub(crate) fn is_for(&self, architecture: &str) -> bool {
        self.target.zip(Target::of_triple(architecture)).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    /// Whether the register always reads as zero.
    pub(super) fn is_zero(&self, name: &str) -> bool {
        matches!(name, "xzr" | "wzr") && self.is_for("aarch64")
    }

    pub(super) fn write_accesses(
        &self,
        operand: &RegisterOperand<'_>,
        out: &mut Sink<RegisterAccess>,
    ) {
        let Register::Physical(name) = operand.register else { return };
        if self.is_zero(name) {
            return;
        }
        let number: fn(&str) -> u32 = match (self.is_x86(), self.is_for("aarch64")) {
            (true, _) => x86,
            (_, true) => aarch64,
            _ => |_| OTHER,
        };
        // A tuple such as `$q0_q1` is all of its members.
        for register in name.split('_').map(number) {
            // Any name but that of the flags may stand for only a part of its number.
            if operand.reads() || (operand.writes() && register != FLAGS) {
                out.push(RegisterAccess::Read(register));
            }
            if register == FLAGS && operand.flags.contains(RegisterFlags::DEAD) {
                out.push(RegisterAccess::Clobber(register));
            } else if operand.writes() {
                out.push(RegisterAccess::Write(register));
            }
        }
    }
}

fn numbered(name: &str, prefixes: &[&str], first: u32) -> Option<u32> {
    let digits = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    digits.parse().ok().filter(|&number| number < 32).map(|number: u32| first + number)
}

fn x86(name: &str) -> u32 {
    const LEGACY: [[&str; 6]; 8] = [
        ["rax", "eax", "ax", "al", "ah", "hax"],
        ["rcx", "ecx", "cx", "cl", "ch", "hcx"],
        ["rdx", "edx", "dx", "dl", "dh", "hdx"],
        ["rbx", "ebx", "bx", "bl", "bh", "hbx"],
        ["rsp", "esp", "sp", "spl", "sph", "hsp"],
        ["rbp", "ebp", "bp", "bpl", "bph", "hbp"],
        ["rsi", "esi", "si", "sil", "sih", "hsi"],
        ["rdi", "edi", "di", "dil", "dih", "hdi"],
    ];
    if matches!(name, "eflags" | "rflags") {
        return FLAGS;
    }
    let legacy = LEGACY.iter().zip(INTEGERS..).find(|(names, _)| names.contains(&name));
    legacy
        .map(|(_, number)| number)
        .or_else(|| numbered(name.trim_end_matches(['b', 'w', 'd', 'h']), &["r"], INTEGERS))
        .or_else(|| numbered(name, &["xmm", "ymm", "zmm"], VECTORS))
        .unwrap_or(OTHER)
}

fn aarch64(name: &str) -> u32 {
    match name {
        "nzcv" => FLAGS,
        "fp" => INTEGERS + 29,
        "lr" => INTEGERS + 30,
        _ => numbered(name, &["w", "x"], INTEGERS)
            .or_else(|| numbered(name, &["b", "h", "s", "d", "q", "z"], VECTORS))
            .unwrap_or(OTHER),
    }
}
