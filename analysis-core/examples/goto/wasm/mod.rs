//! From SSA form to a WebAssembly module, with a local for each of the [`Slots`](meetpoint::code::Slots).
//!
//! The module imports `host.print`, and exports the program as `main`.

mod emitter;

use std::error::Error;

use meetpoint::code::{Analyses, SlotsOf};
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::{self as wasm, ValType};

use crate::ir::{Function, Op, Value};

const PRINT: u32 = 0;
const MAIN: u32 = 1;

/// The first local of `main`. The slots follow it.
const FLAG: u32 = 0;

pub fn compile(function: &Function) -> Result<Vec<u8>, Box<dyn Error>> {
    let slots = Analyses::new(function).slots(|_| ()).map_err(|_| "the code is not in SSA form")?;
    let slot_count = u32::try_from(slots.classes().len())?;
    let mut body = wasm::Function::new([(1, ValType::I32), (slot_count, ValType::I64)]);
    let code = shortened(emitter::emit(&Lowering { function, slots }));
    code.iter().for_each(|it| _ = body.instruction(it));
    Ok(module(&body))
}

/// The straight-line code of blocks and edges.
struct Lowering<'a> {
    function: &'a Function,
    slots: SlotsOf<Function, ()>,
}

impl Lowering<'_> {
    fn local(&self, value: Value) -> u32 {
        FLAG + 1 + self.slots.slot(value).expect("reachable code defines it") as u32
    }

    /// A block with two ways out leaves its condition on the stack.
    fn block(&self, index: usize) -> Vec<Instruction<'static>> {
        let (block, mut out) = (&self.function.blocks[index], Vec::new());
        for inst in &block.insts {
            // Any number will do for an undefined input.
            let inputs = inst.inputs.iter();
            out.extend(inputs.map(|it| it.map_or(I64Const(0), |it| LocalGet(self.local(it)))));
            match inst.op {
                Op::Constant(number) => out.push(I64Const(number)),
                Op::Add => out.push(I64Add),
                Op::Subtract => out.push(I64Sub),
                Op::Multiply => out.push(I64Mul),
                Op::Remainder => out.push(I64RemS),
                Op::Less => out.extend([I64LtS, I64ExtendI32U]),
                Op::Print => out.push(Call(PRINT)),
                Op::Branch if block.targets.is_empty() => out.push(Return),
                Op::Branch if block.targets.len() == 1 => out.extend(self.edge(index, 0)),
                Op::Branch | Op::Copy => {}
            }
            out.extend(inst.result.map(|result| LocalSet(self.local(result))));
        }
        out
    }

    /// The copies go through the stack, so they all happen at once.
    fn edge(&self, from: usize, slot: usize) -> Vec<Instruction<'static>> {
        let copies = self.function.copies(from, slot);
        let copies = copies.map(|(to, from)| (self.local(to), self.local(from)));
        let (to, from): (Vec<_>, Vec<_>) = copies.filter(|(to, from)| to != from).unzip();
        from.into_iter().map(LocalGet).chain(to.into_iter().rev().map(LocalSet)).collect()
    }
}

/// Peepholes, which only save bytes.
fn shortened(code: Vec<Instruction<'_>>) -> Vec<Instruction<'_>> {
    let mut out = Vec::new();
    for instruction in code {
        out.push(instruction);
        let (count, shorter) = match out[..] {
            [.., If(_), Br(depth @ 1..), End] => (3, vec![BrIf(depth - 1)]),
            [.., Br(_) | Return, Br(_)] => (1, vec![]),
            _ => continue,
        };
        out.splice(out.len() - count.., shorter);
    }
    out
}

/// Each of the two functions has a type of its own, under its own number.
fn module(main: &wasm::Function) -> Vec<u8> {
    let mut types = wasm::TypeSection::new();
    types.ty().function([ValType::I64], []);
    types.ty().function([], []);
    let mut module = wasm::Module::new();
    module
        .section(&types)
        .section(wasm::ImportSection::new().import(
            "host",
            "print",
            wasm::EntityType::Function(PRINT),
        ))
        .section(wasm::FunctionSection::new().function(MAIN))
        .section(wasm::ExportSection::new().export("main", wasm::ExportKind::Func, MAIN))
        .section(wasm::CodeSection::new().function(main));
    module.finish()
}
