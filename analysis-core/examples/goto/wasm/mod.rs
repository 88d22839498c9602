//! From SSA form to a WebAssembly module, through [`Structure`] and [`Slots`](meetpoint::code::Slots).
//!
//! The module imports `host.print`, and exports the program as `main`.

use std::error::Error;

use meetpoint::code::{Analyses, SlotsOf};
use meetpoint::ssa::{Move, sequence_copies};
use meetpoint::structure::{Jump, Step, Structure};
use wasm_encoder::{self as wasm, BlockType, InstructionSink, ValType};

use crate::ir::{Block, Function, Input, Inst, Op, Value};

const PRINT: u32 = 0;
const MAIN: u32 = 1;

/// The locals of `main`. The slots follow these.
const SELECTOR: u32 = 0;
const SCRATCH: u32 = 1;
const FIRST_SLOT: u32 = 2;

pub fn compile(function: &Function) -> Result<Vec<u8>, Box<dyn Error>> {
    let slots = Analyses::new(function).slots(|_| ()).map_err(|_| "the code is not in SSA form")?;
    let slot_count = u32::try_from(slots.classes().len())?;
    let mut body = wasm::Function::new([(1, ValType::I32), (1 + slot_count, ValType::I64)]);
    Emitter { function, slots, out: body.instructions() }.steps(&Structure::new(function));
    Ok(module(&body))
}

struct Emitter<'a> {
    function: &'a Function,
    slots: SlotsOf<Function, ()>,
    out: InstructionSink<'a>,
}

/// Control flow.
impl Emitter<'_> {
    fn steps(&mut self, structure: &Structure<usize>) {
        for step in structure.steps() {
            match step {
                Step::Block => _ = self.out.block(BlockType::Empty),
                Step::Loop => _ = self.out.loop_(BlockType::Empty),
                Step::End => _ = self.out.end(),
                Step::Code { block, jumps } => self.block(&self.function.blocks[block], jumps),
                Step::Dispatch { jumps } => {
                    // A table cannot fall through, so it gets a block of its own to leave.
                    let depths = jumps.iter().map(|jump| jump.depth.map_or(0, |depth| depth + 1));
                    self.out.block(BlockType::Empty).local_get(SELECTOR).br_table(depths, 0).end();
                }
            }
        }
        self.out.end();
    }

    fn block(&mut self, block: &Block, jumps: &[Jump]) {
        block.insts.iter().for_each(|inst| self.inst(inst));
        match *jumps {
            [] => _ = self.out.return_(),
            [only] => self.jump(&block.targets[0], only, 0),
            [taken, other, ..] => {
                self.out.if_(BlockType::Empty);
                self.jump(&block.targets[0], taken, 1);
                self.out.else_();
                self.jump(&block.targets[1], other, 1);
                self.out.end();
            }
        }
    }

    /// `own_scopes` counts those that are open here, and that the structure does not know of.
    fn jump(&mut self, (target, arguments): &(usize, Vec<Input>), jump: Jump, own_scopes: u32) {
        self.pass(arguments, &self.function.blocks[*target].parameters);
        if let Some(case) = jump.case {
            self.out.i32_const(case as i32).local_set(SELECTOR);
        }
        if let Some(depth) = jump.depth {
            self.out.br(depth + own_scopes);
        }
    }
}

/// Values.
impl Emitter<'_> {
    fn local(&self, value: Value) -> u32 {
        FIRST_SLOT + self.slots.slot(value).expect("reachable code defines it") as u32
    }

    fn pass(&mut self, arguments: &[Input], parameters: &[Value]) {
        let copies = parameters.iter().zip(arguments);
        let copies = copies.filter_map(|(&to, &from)| Some((self.local(to), self.local(from?))));
        for step in sequence_copies(copies) {
            let (to, from) = match step {
                Move::Copy { to, from } => (to, from),
                Move::Save(from) => (SCRATCH, from),
                Move::Restore(to) => (to, SCRATCH),
            };
            self.out.local_get(from).local_set(to);
        }
    }

    /// A branch with an input leaves its condition on the stack.
    fn inst(&mut self, inst: &Inst) {
        for input in &inst.inputs {
            // Any number will do for an undefined input.
            self.out.local_get(input.map_or(SCRATCH, |value| self.local(value)));
        }
        let out = &mut self.out;
        match inst.op {
            Op::Constant(number) => out.i64_const(number),
            Op::Add => out.i64_add(),
            Op::Subtract => out.i64_sub(),
            Op::Multiply => out.i64_mul(),
            Op::Remainder => out.i64_rem_s(),
            Op::Less => out.i64_lt_s().i64_extend_i32_u(),
            Op::Print => out.call(PRINT),
            Op::Branch if !inst.inputs.is_empty() => out.i64_const(0).i64_ne(),
            Op::Branch | Op::Copy => out,
        };
        if let Some(result) = inst.result {
            self.out.local_set(self.local(result));
        }
    }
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
