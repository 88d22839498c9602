//! The reader of Sparse's dumps.

mod against_sparse;
mod reading;

use meetpoint::Sink;
use meetpoint::code::{Code, Operand};
use meetpoint_sparse::{Error, Function, Module};

const EXAMPLE: &str = include_str!("../../../examples/gcd.sparse");

fn read(text: &str) -> Result<Vec<Function<'_>>, Error> {
    Module::parse(text)?.functions().map(|definition| definition.parse()).collect()
}

/// All that the analyses see of a dump, a block to a line. `=` marks a write and `~` a phi's source.
fn outline(text: &str) -> String {
    let (mut out, mut operands, mut values) = (String::new(), Sink::new(), Sink::new());
    for function in read(text).unwrap_or_else(|error| panic!("{error}")) {
        let arguments = values.collect(|out| function.parameters(function.entry(), out));
        let arguments: Vec<_> = arguments.map(|value| function.value_name(value)).collect();
        out += &format!("{}({})\n", function.name(), arguments.join(" "));
        for block in function.layout() {
            out += &format!("{}:", function.block_name(block));
            for inst in function.instructions_of(block) {
                out += &format!(" {}", inst.opcode());
                for operand in operands.collect(|out| function.operands(inst.id(), out)) {
                    let (mark, value) = match operand {
                        Operand::Def(value) => ("=", value),
                        Operand::Use(value) => ("", value),
                        Operand::Source(value) => ("~", value),
                        other => panic!("Sparse has no {other:?}"),
                    };
                    out += &format!(" {mark}{}", function.value_name(value));
                }
                out += ";";
            }
            for &target in function.successors_of(block) {
                out += &format!(" {}", function.block_name(target));
            }
            out += "\n";
        }
    }
    out
}
