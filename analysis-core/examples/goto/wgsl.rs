//! From SSA form to a compute shader in WGSL, through [`Statements`] in the strict style.
//!
//! Its numbers have 32 bits, and `print` appends to a buffer. In WGSL a `break` within a `switch` leaves
//! only that, so every branch becomes a chain of `if`s.

use std::error::Error;

use meetpoint::code::Analyses;
use meetpoint::ssa::{Move, sequence_copies};
use meetpoint::structure::statements::{Options, Statements, Step, Style};

use crate::ir::{Function, Input, Inst, Op};

const PROLOGUE: &str = "\
@group(0) @binding(0) var<storage, read_write> printed: array<i32>;
@compute @workgroup_size(1)
fn main() {
var count = 0; var scratch = 0; var flag0 = 0; var flag1 = 0;
";

pub fn compile(function: &Function) -> Result<String, Box<dyn Error>> {
    let slots = Analyses::new(function).slots(|_| ()).map_err(|_| "the code is not in SSA form")?;
    let slot = |value| slots.slot(value).expect("reachable code defines it");
    // Any number will do for an undefined input.
    let name = |input: Input| input.map_or("scratch".into(), |value| format!("s{}", slot(value)));
    let edge = |from, index| -> String {
        let copies = function.copies(from, index).map(|(to, from)| (slot(to), slot(from)));
        sequence_copies(copies).into_iter().map(copy).collect()
    };
    let mut out = PROLOGUE.to_owned();
    out.extend((0..slots.classes().len()).map(|slot| format!("var s{slot} = 0;\n")));
    let statements = Statements::new(function, Options::from(Style::Strict).with_edges_apart());
    // For each open scope: its flag, the block before it, and whether an arm is open.
    let (mut scopes, mut last) = (Vec::new(), 0);
    for step in statements.steps() {
        match step {
            Step::Code(block) => {
                out.extend(function.blocks[block].insts.iter().map(|it| instruction(it, name)));
                match function.blocks[block].targets.len() {
                    0 => out += "return;\n",
                    1 => out += &edge(block, 0),
                    _ => last = block,
                }
            }
            Step::Loop { .. } => {
                scopes.push((None, last, false));
                out += "loop {\n";
            }
            Step::Branch { flag, .. } => scopes.push((flag, last, false)),
            Step::Arm(cases) => {
                let (flag, block, is_open) = scopes.last_mut().expect("an arm is in a branch");
                out += if std::mem::replace(is_open, true) { "} else " } else { "" };
                out += &if let Some(flag) = flag {
                    let tests =
                        Vec::from_iter(cases.iter().map(|it| format!("flag{flag} == {it}")));
                    format!("if {} {{\n", tests.join(" || "))
                } else {
                    let (insts, way) = (&function.blocks[*block].insts, cases[0] as usize);
                    let condition = name(insts[insts.len() - 1].inputs[0]);
                    format!("if {condition} {} 0 {{\n{}", ["!=", "=="][way], edge(*block, way))
                };
            }
            Step::End => out.extend(scopes.pop().map(|_| "}\n")),
            Step::Break(_) => out += "break;\n",
            Step::Continue(_) => out += "continue;\n",
            Step::Set { flag, value } => out += &format!("flag{flag} = {value};\n"),
            Step::Block => unreachable!("the strict style has none"),
        }
    }
    Ok(out + "}\n")
}

fn copy(step: Move<usize>) -> String {
    match step {
        Move::Copy { to, from } => format!("s{to} = s{from};\n"),
        Move::Save(from) => format!("scratch = s{from};\n"),
        Move::Restore(to) => format!("s{to} = scratch;\n"),
    }
}

fn instruction(inst: &Inst, name: impl Fn(Input) -> String) -> String {
    let inputs = Vec::from_iter(inst.inputs.iter().map(|&input| name(input)));
    let value = match inst.op {
        Op::Constant(number) => (number as i32).to_string(),
        Op::Copy => inputs.concat(),
        Op::Add => inputs.join(" + "),
        Op::Subtract => inputs.join(" - "),
        Op::Multiply => inputs.join(" * "),
        Op::Remainder => inputs.join(" % "),
        Op::Less => format!("i32({})", inputs.join(" < ")),
        Op::Print => return format!("printed[count] = {}; count++;\n", inputs[0]),
        Op::Branch => return String::new(),
    };
    format!("{} = {value};\n", name(inst.result))
}
