//! Three front ends that build the same Cranelift function: one on `cranelift-frontend`, and one on
//! each of our builders and Cranelift's bare cursor. All put a block of their own before the entry.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::function::FunctionStencil;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, Function, InstBuilder, JumpTableData, Value};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use meetpoint::edit::ValueBuilder;
use meetpoint::ssa::{Builder, Phi, Reaching};
use meetpoint::{Dense, DenseIndex, Edge};
use target_lexicon::PointerWidth;

use super::workloads::{Event, Script};

pub fn with_frontend(script: &Script, context: &mut FunctionBuilderContext) -> Function {
    let mut function = Function::new();
    let mut builder = FunctionBuilder::new(&mut function, context);
    script.graph.blocks().for_each(|_| _ = builder.create_block());
    let variables: Vec<_> = (0..script.slot_count).map(|_| builder.declare_var(I32)).collect();
    let prologue = builder.create_block();
    builder.switch_to_block(prologue);
    builder.seal_block(prologue);
    let zero = builder.ins().iconst(I32, 0);
    branch(builder.ins(), zero, &[0]);
    let mut values = vec![zero; script.value_count];
    for &event in &script.events {
        match event {
            Event::Enter(index) => builder.switch_to_block(block(index)),
            Event::Compute { result, input } => {
                let input = input.map_or(zero, |input| values[input as usize]);
                values[result as usize] = builder.ins().bnot(input);
            }
            Event::Load { result, slot } => {
                values[result as usize] = builder.use_var(variables[slot as usize]);
            }
            Event::Store { slot, value } => {
                builder.def_var(variables[slot as usize], values[value as usize]);
            }
            Event::Leave(index) => branch(builder.ins(), zero, script.graph.successors(index)),
            Event::Seal(index) => builder.seal_block(block(index)),
        }
    }
    builder.finalize(TargetFrontendConfig {
        default_call_conv: CallConv::Fast,
        pointer_width: PointerWidth::U64,
        page_size_align_log2: 12,
    });
    function
}

struct ByNumber;

impl DenseIndex<Value> for ByNumber {
    fn index(value: Value) -> usize {
        value.as_u32() as usize
    }
}

pub fn with_builder(script: &Script) -> Function {
    let mut function = Function::new();
    let prologue = script.graph.block_count();
    let mut builder = Builder::<Dense<usize>, Dense<u32>, Dense<Value, ByNumber>>::new(prologue);
    builder.seal(prologue);
    builder.add_edge(Edge { from: prologue, slot: 0 }, 0);
    let ((mut cursor, zero, limbo), mut stand_ins) = (start(&mut function, prologue), Vec::new());
    let (mut values, mut current) = (vec![Reaching::Undefined; script.value_count], 0);
    for &event in &script.events {
        match event {
            Event::Enter(index) => {
                cursor.insert_block(block(index));
                current = index;
            }
            Event::Compute { result, input } => {
                let input = match input.map(|input| values[input as usize]) {
                    Some(Reaching::Value(value)) => value,
                    Some(Reaching::Phi(phi)) => {
                        let stand_in = cursor.func.dfg.append_block_param(limbo, I32);
                        stand_ins.push((phi, stand_in));
                        stand_in
                    }
                    Some(Reaching::Undefined) | None => zero,
                };
                values[result as usize] = Reaching::Value(cursor.ins().bnot(input));
            }
            Event::Load { result, slot } => values[result as usize] = builder.read(current, slot),
            Event::Store { slot, value } => builder.write(current, slot, values[value as usize]),
            Event::Leave(from) => {
                let targets = script.graph.successors(from);
                branch(cursor.ins(), zero, targets);
                let edges = targets.iter().enumerate();
                edges.for_each(|(slot, &target)| builder.add_edge(Edge { from, slot }, target));
            }
            Event::Seal(index) => builder.seal(index),
        }
    }
    function.dfg.detach_block_params(limbo);
    let built = builder.finish();
    let stand_ins = stand_ins.into_iter().map(|(phi, it)| (it, built.resolve(Reaching::Phi(phi))));
    apply(&mut function, built.phis(), stand_ins, zero);
    function
}

pub fn with_value_builder(script: &Script) -> Function {
    let mut function = Function::new();
    let prologue = script.graph.block_count();
    let mut builder =
        ValueBuilder::<Dense<usize>, Dense<u32>, Dense<Value, ByNumber>>::new(prologue);
    builder.seal(prologue);
    builder.add_edge(Edge { from: prologue, slot: 0 }, 0);
    let (mut cursor, zero, limbo) = start(&mut function, prologue);
    let (mut values, mut current) = (vec![zero; script.value_count], 0);
    for &event in &script.events {
        match event {
            Event::Enter(index) => {
                cursor.insert_block(block(index));
                current = index;
            }
            Event::Compute { result, input } => {
                let input = input.map_or(zero, |input| values[input as usize]);
                values[result as usize] = cursor.ins().bnot(input);
            }
            Event::Load { result, slot } => {
                let placeholder = || cursor.func.dfg.append_block_param(limbo, I32);
                values[result as usize] = builder.read(current, slot, placeholder);
            }
            Event::Store { slot, value } => builder.write(current, slot, values[value as usize]),
            Event::Leave(from) => {
                let targets = script.graph.successors(from);
                branch(cursor.ins(), zero, targets);
                let edges = targets.iter().enumerate();
                edges.for_each(|(slot, &target)| builder.add_edge(Edge { from, slot }, target));
            }
            Event::Seal(index) => builder.seal(index),
        }
    }
    function.dfg.detach_block_params(limbo);
    let plan = builder.into_plan();
    apply(&mut function, &plan.phis, plan.placeholders, zero);
    function
}

/// Makes the blocks and writes the prologue. Gives its zero, and a block outside the function, whose
/// parameters stand in for operands that are not known yet.
fn start(function: &mut Function, prologue: usize) -> (FuncCursor<'_>, Value, Block) {
    (0..=prologue).for_each(|_| _ = function.dfg.make_block());
    let (limbo, mut cursor) = (function.dfg.make_block(), FuncCursor::new(function));
    cursor.insert_block(block(prologue));
    let zero = cursor.ins().iconst(I32, 0);
    branch(cursor.ins(), zero, &[0]);
    (cursor, zero, limbo)
}

fn apply(
    function: &mut Function,
    phis: &[Phi<usize, u32, Value>],
    stand_ins: impl IntoIterator<Item = (Value, Reaching<Value>)>,
    zero: Value,
) {
    let FunctionStencil { dfg, layout, .. } = &mut function.stencil;
    let parameters: Vec<_> =
        phis.iter().map(|phi| dfg.append_block_param(block(phi.block), I32)).collect();
    let value = |reaching| match reaching {
        Reaching::Value(value) => value,
        Reaching::Phi(index) => parameters[index],
        Reaching::Undefined => zero,
    };
    for &(edge, input) in phis.iter().flat_map(|phi| &phi.inputs) {
        let last = layout.last_inst(block(edge.from)).expect("it has a branch");
        let calls =
            dfg.insts[last].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
        calls[edge.slot].append_argument(value(input), &mut dfg.value_lists);
    }
    for (stand_in, real) in stand_ins {
        dfg.change_to_alias(stand_in, value(real));
    }
}

pub fn parameter_count(function: &Function) -> usize {
    function.layout.blocks().map(|block| function.dfg.num_block_params(block)).sum()
}

fn block(index: usize) -> Block {
    Block::from_u32(index as u32)
}

fn branch<'f>(mut ins: impl InstBuilder<'f>, condition: Value, targets: &[usize]) {
    match *targets {
        [] => ins.return_(&[]),
        [only] => ins.jump(block(only), &[]),
        [yes, no] => ins.brif(condition, block(yes), &[], block(no), &[]),
        _ => {
            let dfg = ins.data_flow_graph_mut();
            let calls: Vec<_> = targets.iter().map(|&to| dfg.block_call(block(to), &[])).collect();
            let table = dfg.jump_tables.push(JumpTableData::new(calls[0], &calls[1..]));
            ins.br_table(condition, table)
        }
    };
}
