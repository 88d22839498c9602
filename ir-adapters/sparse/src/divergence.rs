//! What differs between the threads that run a function together.

use meetpoint::Sink;
use meetpoint::code::Operand;
use meetpoint::uniformity::{Divergence, Rule};

use crate::{Function, Instruction, Value};

/// The arguments are sources, and so is all but arithmetic on values and numbers.
impl Divergence for Function<'_> {
    fn value_rules(&self, out: &mut Sink<(Value, Rule)>) {
        out.extend(self.tables.arguments.iter().map(|&value| (value, Rule::Divergent)));
        let insts = self.layout().flat_map(|block| self.insts(block));
        for inst in insts.filter(|&inst| !follows_operands(self.instruction(inst))) {
            out.extend(self.operands_of(inst).iter().filter_map(|operand| match *operand {
                Operand::Def(result) => Some((result, Rule::Divergent)),
                _ => None,
            }));
        }
    }
}

#[rustfmt::skip]
const ARITHMETIC: &[&str] = &[
    "add", "sub", "mul", "divu", "divs", "modu", "mods", "shl", "lsr", "asr", "and", "or", "xor",
    "not", "neg", "fadd", "fsub", "fmul", "fdiv", "fneg", "fmadd", "select", "slice", "copy",
    "seteq", "setne", "setle", "setge", "setlt", "setgt", "setb", "seta", "setbe", "setae",
    "sext", "zext", "trunc", "fcvtu", "fcvts", "ucvtf", "scvtf", "fcvtf", "utptr", "ptrtu",
    "ptrcast", "phi", "phisrc",
];

fn follows_operands(inst: Instruction<'_>) -> bool {
    // Any other operand is a symbol, whose address may be on the thread's stack.
    let is_value_or_number = |word: &str| word.starts_with(['%', '$', '(']) || word == "<-";
    let opcode = inst.opcode();
    opcode == "setfval"
        || (ARITHMETIC.contains(&opcode) || opcode.starts_with("fcmp"))
            && inst.text().split_ascii_whitespace().skip(1).all(is_value_or_number)
}
