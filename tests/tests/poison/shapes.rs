//! Code that the random programs do not cover: other forms of SSA, odd blocks, and great size.

use meetpoint::code::Operand;
use meetpoint::poison::{
    Behavior, Dependence, Flaw, FlawSource, Hazard, Model, Motion, OperandRole, PoisonInfo, Refusal,
};
use meetpoint_reference::{Graph, Shape};

use crate::table::Table;

fn table(graph: &str) -> Table {
    Table::new(graph.parse().unwrap())
}

#[test]
fn flaws_pass_through_block_parameters() {
    let mut code = table("0 -> 1; 1 -> 1 2");
    let (argument, risky, counter, constant) = (100, 101, 102, 103);
    (code.parameters[0], code.parameters[1]) = (vec![argument], vec![risky, counter, constant]);
    let zero = code.compute(0, Behavior::PURE, &[]);
    let pass = |values: [Option<usize>; 3]| {
        (0..3).map(move |index| Operand::Argument { slot: 0, index, value: values[index] })
    };
    let with_undef = Behavior::TERMINATOR | Behavior::CREATES_UNDEF;
    let jump = code.push(0, with_undef, pass([Some(zero), Some(zero), None]));
    let next = code.compute(1, Behavior::PURE, &[counter]);
    let sum = code.compute(1, Behavior::CREATES_POISON, &[counter]);
    code.push(1, Behavior::TERMINATOR, pass([sum, next, constant].map(Some)));

    let info = PoisonInfo::new(&code, Model::Deferred);
    let why =
        |value, flaw| info.chain_to_source(value, flaw).map(|chain| (chain.values, chain.source));
    assert!(info.is_well_defined(counter) && info.well_defined_results().eq([zero, next]));
    assert_eq!(why(risky, Flaw::Poison), Some((vec![risky, sum], FlawSource::Inst(sum))));
    assert_eq!(why(risky, Flaw::Undef), None);
    assert_eq!(why(constant, Flaw::Undef), Some((vec![constant], FlawSource::Inst(jump))));
    assert_eq!(why(constant, Flaw::Poison), None);
    assert_eq!(why(argument, Flaw::Poison), Some((vec![argument], FlawSource::Argument)));
}

#[test]
fn a_variable_with_several_definitions_or_none_may_be_anything() {
    let mut code = table("0 -> 1");
    let variable = code.compute(0, Behavior::PURE, &[]);
    let reader = code.compute(1, Behavior::PURE, &[variable]);
    let writer = code.push(1, Behavior::PURE, [Operand::Def(variable)]);
    code.apply(1, variable, OperandRole::MustBeWellDefined);
    let stray = code.compute(1, Behavior::PURE, &[77]);

    let motion = Motion::new(&code, Model::Deferred);
    for value in [variable, reader, stray, 1000] {
        assert_eq!(
            motion.poison_info().chain_to_source(value, Flaw::Undef).unwrap().source,
            FlawSource::NotSsa
        );
    }
    let not_ssa = Err(Refusal::NotSsa { value: variable });
    assert_eq!(motion.may_hoist(reader, 0), not_ssa);
    assert_eq!(motion.may_speculate(writer), not_ssa);
    assert_eq!(motion.may_duplicate(writer), not_ssa);
    let overwritten = Refusal::Conflict { with: writer, dependence: Dependence::Value };
    assert_eq!(motion.may_swap(reader, writer), Err(overwritten));
    assert_eq!(motion.may_swap(writer, reader), Err(Refusal::NotAdjacent));
}

#[test]
fn an_unknown_instruction_stays_and_only_pure_code_passes_it() {
    let mut code = table("0 -> 1");
    let unknown = code.compute(0, Behavior::UNKNOWN, &[]);
    let pure = code.compute(1, Behavior::PURE, &[]);
    let user = code.compute(1, Behavior::PURE, &[unknown]);
    let load = code.compute(1, Behavior::READS_MEMORY, &[]);
    let division = code.compute(1, Behavior::UNDEFINED_BEHAVIOR, &[]);

    let motion = Motion::new(&code, Model::Deferred);
    assert!(!motion.poison_info().is_well_defined(unknown));
    assert_eq!(motion.may_sink(unknown, 1), Err(Refusal::Pinned { inst: unknown }));
    assert_eq!(motion.may_hoist(pure, 0), Ok(()));
    // It may be the block's terminator, so hoisted code goes before it.
    assert_eq!(motion.may_hoist(user, 0), Err(Refusal::OperandUnavailable { value: unknown }));
    let clobbered = Refusal::Conflict { with: unknown, dependence: Dependence::Memory };
    assert_eq!(motion.may_hoist(load, 0), Err(clobbered));
    assert_eq!(motion.may_hoist(division, 0), Err(Refusal::NotCertain(Hazard::UndefinedBehavior)));
}

#[test]
fn odd_places_are_refused() {
    let mut code = table("0 -> 1 2; 3 -> 2");
    let (first, second) =
        (code.compute(0, Behavior::OPAQUE, &[]), code.compute(0, Behavior::OPAQUE, &[]));
    for condition in [first, second] {
        let branch = code.apply(0, condition, OperandRole::MustBeWellDefined);
        code.rows[branch].behavior = Behavior::TERMINATOR;
    }
    let pad = code.compute(1, Behavior::LEADS_BLOCK, &[]);
    let dead = code.compute(3, Behavior::PURE, &[]);

    let motion = Motion::new(&code, Model::Deferred);
    // The first branch may skip the second.
    assert!(motion.poison_info().is_well_defined(first));
    assert!(!motion.poison_info().is_well_defined(second));
    assert_eq!(motion.may_sink(first, 1), Err(Refusal::NoRoom { leader: pad }));
    for refused in [motion.may_sink(dead, 2), motion.may_sink(first, 9), motion.may_remove(99)] {
        assert_eq!(refused, Err(Refusal::Unreachable));
    }
    assert_eq!(motion.may_hoist_branch(pad, 0), Err(Refusal::NotABranch));
    assert_eq!((motion.invariants(0), motion.invariants(9)), (vec![], vec![]));
}

#[test]
fn a_ring_of_phis_has_no_depth_limit() {
    const COUNT: usize = 200_000;
    let targets = |block| vec![if block < COUNT { block + 1 } else { 1 }];
    let mut code = Table::new(Graph::new([0], (0..=COUNT).map(targets)));
    code.compute(0, Behavior::PURE, &[]);
    for block in 1..=COUNT {
        let input = |from| Operand::Incoming { from, value: Some(from) };
        let inputs = [input(block - 1)].into_iter().chain((block == 1).then(|| input(COUNT)));
        code.push(block, Behavior::PURE, inputs.chain([Operand::Def(block)]));
    }
    let info = PoisonInfo::new(&code, Model::Deferred);
    assert_eq!(info.well_defined_results().count(), COUNT + 1);

    code.rows[2].behavior = Behavior::CREATES_UNDEF;
    let info = PoisonInfo::new(&code, Model::Deferred);
    assert_eq!(info.chain_to_source(1, Flaw::Undef).unwrap().values.len(), COUNT);
    assert!(!info.may_be(1, Flaw::Poison));
}

#[test]
fn a_use_a_million_blocks_on_proves_every_value_that_would_poison_it() {
    const COUNT: usize = 1_000_000;
    let mut code = Table::new(Graph::new([0], (1..=COUNT).map(|next| next..COUNT.min(next + 1))));
    code.compute(0, Behavior::CREATES_POISON, &[]);
    for block in 1..COUNT {
        code.apply(block, block - 1, OperandRole::PassesPoison);
    }
    code.apply(COUNT - 1, COUNT - 1, OperandRole::MustNotBePoison);
    assert_eq!(PoisonInfo::new(&code, Model::Deferred).well_defined_results().count(), COUNT + 1);
}

#[test]
fn a_load_crosses_each_hard_shape_unless_it_meets_a_store() {
    for shape in Shape::ALL {
        let graph = shape.graph(20_000);
        let mut code = Table::new(graph.clone());
        let (entry, last) = (graph.entries()[0], graph.block_count() - 1);
        let load = code.compute(last, Behavior::READS_MEMORY, &[]);
        assert_eq!(Motion::new(&code, Model::Deferred).may_hoist(load, entry), Ok(()), "{shape:?}");
        let with = code.push(entry, Behavior::WRITES_MEMORY | Behavior::TERMINATOR, []);
        let refusal = Refusal::Conflict { with, dependence: Dependence::Memory };
        assert_eq!(Motion::new(&code, Model::Deferred).may_hoist(load, entry), Err(refusal));
    }
}
