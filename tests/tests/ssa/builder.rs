use std::collections::HashMap;

use meetpoint::code::verify;
use meetpoint::ssa::{self, Method, Reaching, StandIn, construct};
use meetpoint::{Dense, Edge};
use meetpoint_reference::ssa::{
    Atom, Block, Inst, Joins, Opcode, Program, Target, check, definitions,
};
use meetpoint_reference::{Graph, strategies};

use crate::inputs::programs;

type Builder = ssa::Builder<Dense<usize>, Dense<Atom>, Dense<Atom>>;

/// When blocks are sealed.
#[derive(Clone, Copy, PartialEq)]
pub enum Sealing {
    AtOnce,
    EveryOther,
    Never,
}

/// Promotes the slots of `program`, none of whose addresses is taken, as a front end would: block
/// by block in layout order.
pub fn build(program: &Program, sealing: Sealing, joins: Joins) -> Program {
    build_with(program, sealing, joins, |_, _| {})
}

/// Also calls `meddle` before each block.
fn build_with(
    program: &Program,
    sealing: Sealing,
    joins: Joins,
    meddle: impl Fn(&mut Builder, usize),
) -> Program {
    let graph = program.graph();
    let mut builder = Builder::new(program.entries()[0]);
    program.entries().iter().for_each(|&entry| builder.add_entry(entry));
    let mut waiting: Vec<_> = graph.blocks().map(|block| graph.predecessors(block).len()).collect();
    let seals = |block: usize| match sealing {
        Sealing::EveryOther => block.is_multiple_of(2),
        _ => sealing == Sealing::AtOnce,
    };
    graph.blocks().filter(|&b| waiting[b] == 0 && seals(b)).for_each(|block| builder.seal(block));
    let mut reads = HashMap::new();
    for (from, block) in program.blocks().iter().enumerate() {
        meddle(&mut builder, from);
        for inst in &block.insts {
            match (inst.opcode, &inst.inputs[..]) {
                (Opcode::Load, &[slot]) => {
                    reads.insert(Atom::Value(inst.result.unwrap()), builder.read(from, slot));
                }
                (Opcode::Store, &[slot, value]) => {
                    let value = reads.get(&value).copied().unwrap_or(Reaching::Value(value));
                    builder.write(from, slot, value);
                }
                (Opcode::Unset, &[slot]) => builder.write(from, slot, Reaching::Undefined),
                _ => {}
            }
        }
        for (slot, &to) in graph.successors(from).iter().enumerate() {
            builder.add_edge(Edge { from, slot }, to);
            waiting[to] -= 1;
            if waiting[to] == 0 && seals(to) {
                builder.seal(to);
            }
        }
    }
    let built = builder.finish();
    let replacement = |value| reads.get(&Atom::Value(value)).map(|&read| built.resolve(read));
    program.promoted_by(built.phis(), joins, |_| true, replacement)
}

pub fn takes_no_address(program: &Program) -> bool {
    program.insts().all(|inst| {
        let is_access = matches!(inst.opcode, Opcode::Load | Opcode::Store | Opcode::Unset);
        let is_slot = inst.inputs.iter().map(|atom| matches!(atom, Atom::Slot(_)));
        is_slot.enumerate().all(|(index, is_slot)| is_slot == (is_access && index == 0))
    })
}

#[test]
fn the_builder_preserves_behaviour_and_leaves_the_fewest_phis_however_it_is_sealed() {
    let programs = programs(Program::with_slots, 16, 2000).filter(takes_no_address);
    for (before, joins) in programs.zip([Joins::Phis, Joins::Parameters].into_iter().cycle()) {
        for sealing in [Sealing::AtOnce, Sealing::EveryOther, Sealing::Never] {
            check_built(&before, &build(&before, sealing, joins));
        }
    }
}

/// Each block writes a slot of its own, so that a search has much to pass over and one write to
/// find. The first block, and every fourth, prints all slots.
fn with_a_slot_for_each_block(graph: &Graph, _: u64) -> Program {
    let slots = graph.block_count() as u32;
    let block = |block: usize| {
        let own = block as u32;
        let print = |slot| {
            let loaded = own * slots + slot;
            let load = Inst::new(Some(loaded), Opcode::Load, [Atom::Slot(slot)]);
            [load, Inst::new(None, Opcode::Print, [Atom::Value(loaded)])]
        };
        let targets: Vec<_> = graph.successors(block).iter().copied().map(Target::new).collect();
        let last = if targets.is_empty() { Opcode::Return } else { Opcode::Branch };
        let store = Inst::new(None, Opcode::Store, [Atom::Slot(own), Atom::Constant(own as _)]);
        let prints = (0..slots).filter(|_| block.is_multiple_of(4)).flat_map(print);
        Block::new(prints.chain([store, Inst::new(None, last, [])]).collect(), targets)
    };
    Program::new(graph.entries().to_vec(), graph.blocks().map(block).collect())
}

#[test]
fn a_search_passes_over_no_write_to_its_variable() {
    let large = strategies::reducible(90).sample(3).filter(|graph| graph.block_count() > 64);
    let large = large.take(2).map(|graph| with_a_slot_for_each_block(&graph, 0));
    for before in programs(with_a_slot_for_each_block, 14, 300).chain(large) {
        for sealing in [Sealing::AtOnce, Sealing::Never] {
            check_built(&before, &build(&before, sealing, Joins::Phis));
        }
    }
}

fn check_built(before: &Program, after: &Program) {
    assert_eq!(verify(after), [], "{before:?}{after:?}");
    check::same_behavior(before, after).unwrap();
    assert_eq!(definitions::redundant_joins(after), []);
    let parameters = after.blocks().iter().map(|block| block.parameters.len());
    let phis = after.insts().filter(|inst| inst.opcode == Opcode::Phi).count();
    let fewest = construct(before, Method::Cytron).phis().len();
    assert_eq!(phis + parameters.sum::<usize>(), fewest, "{before:?}{after:?}");
}

/// Reads fresh variables through a long chain of dead blocks, until the builder stops searching.
fn use_up_the_searches(builder: &mut Builder) {
    const CHAIN: std::ops::Range<usize> = 100..600;
    builder.seal(CHAIN.start);
    for from in CHAIN {
        builder.add_edge(Edge { from, slot: 0 }, from + 1);
        builder.seal(from + 1);
    }
    let is_pending = |slot| builder.read(CHAIN.end, Atom::Slot(slot)) != Reaching::Undefined;
    assert!((100..2000).any(is_pending));
}

#[test]
fn the_builder_is_as_good_wherever_its_searches_run_out() {
    let programs = programs(Program::with_slots, 16, 2000).filter(takes_no_address);
    let large = programs.filter(|program| program.blocks().len() > 6).take(200);
    for (turn, before) in large.enumerate() {
        let sealing = [Sealing::AtOnce, Sealing::EveryOther, Sealing::Never][turn % 3];
        let joins = [Joins::Phis, Joins::Parameters][turn % 2];
        let after = build_with(&before, sealing, joins, |builder, block| {
            if block == turn % 7 {
                use_up_the_searches(builder);
            }
        });
        check_built(&before, &after);
    }
}

#[test]
fn inputs_keep_the_order_of_their_edges_after_the_searches_have_run_out() {
    let mut builder = Builder::new(0);
    builder.write(1, X, Reaching::Value(ONE));
    builder.write(2, X, Reaching::Value(Atom::Constant(2)));
    for (from, slot, to) in [(0, 0, 1), (0, 1, 2), (2, 0, 3), (1, 0, 3)] {
        builder.add_edge(Edge { from, slot }, to);
    }
    use_up_the_searches(&mut builder);
    builder.read(3, X);
    let inputs =
        [2, 1].map(|from| (Edge { from, slot: 0 }, Reaching::Value(Atom::Constant(from as _))));
    assert_eq!(builder.finish().phis()[0].inputs, inputs);
}

const X: Atom = Atom::Slot(0);
const ONE: Atom = Atom::Constant(1);

/// A builder with these edges, in which block `writer` sets `X` to `ONE`.
fn with_edges(writer: usize, edges: &[(usize, usize)]) -> Builder {
    let mut builder = Builder::new(0);
    builder.write(writer, X, Reaching::Value(ONE));
    for (index, &(from, to)) in edges.iter().enumerate() {
        let slot = edges[..index].iter().filter(|edge| edge.0 == from).count();
        builder.add_edge(Edge { from, slot }, to);
    }
    edges.iter().for_each(|&(from, to)| [from, to].into_iter().for_each(|b| builder.seal(b)));
    builder
}

#[test]
fn a_read_through_sealed_loops_is_a_plain_value_at_once() {
    let mut builder = with_edges(0, &[(0, 1), (1, 2), (2, 1), (1, 3)]);
    assert_eq!(builder.read(3, X), Reaching::Value(ONE));
}

#[test]
fn a_read_in_a_dead_cycle_of_single_predecessors_is_undefined() {
    let mut builder = with_edges(0, &[(1, 2), (2, 1), (2, 3)]);
    assert_eq!(builder.read(3, X), Reaching::Undefined);
}

#[test]
fn a_write_on_one_path_keeps_its_phi_unless_it_may_stand_in() {
    let mut builder = with_edges(1, &[(0, 1), (0, 2), (1, 2)]);
    let read = builder.read(2, X);
    assert_eq!(builder.clone().finish().resolve(read), Reaching::Phi(0));
    assert_eq!(builder.clone().finish_with(|_| StandIn::Below(1)).resolve(read), Reaching::Phi(0));
    assert_eq!(builder.finish_with(|_| StandIn::Below(0)).resolve(read), Reaching::Value(ONE));
}

#[test]
#[should_panic = "a sealed block was given another way in"]
fn an_edge_into_a_sealed_block_is_refused() {
    with_edges(0, &[(0, 1)]).add_edge(Edge { from: 2, slot: 0 }, 1);
}

#[test]
#[should_panic = "a block was written after its edges"]
fn a_write_after_the_edges_is_refused() {
    with_edges(0, &[(0, 1)]).write(0, X, Reaching::Undefined);
}
