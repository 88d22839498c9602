//! The analysis against slow versions of its definitions, which show that it also says yes.

use std::collections::BTreeSet;

use meetpoint::code::{Code, Operand};
use meetpoint::poison::{Behavior, Flaw, Model, Motion, OperandRole, PoisonInfo, Semantics};
use meetpoint::{CycleInfo, Sink};
use meetpoint_reference::definitions::Dominance;
use meetpoint_reference::poison::Program;
use meetpoint_reference::{Graph, strategies};

use crate::table::Table;

/// An instruction as the IR describes it.
pub struct Described {
    pub behavior: Behavior,
    pub roles: Vec<(usize, OperandRole)>,
    pub inputs: Vec<usize>,
    pub has_result: bool,
}

pub fn describe(code: &Program, inst: usize) -> Described {
    let mut behavior = Behavior::UNKNOWN;
    let roles = Sink::new().collect(|out| behavior = code.behavior(inst, out)).collect();
    let operands: Vec<_> = Sink::new().collect(|out| code.operands(inst, out)).collect();
    let input = |operand: &Operand<_, _>| match *operand {
        Operand::Use(value) | Operand::Incoming { value: Some(value), .. } => Some(value),
        _ => None,
    };
    let inputs = operands.iter().filter_map(input).collect();
    Described { behavior, roles, inputs, has_result: operands.contains(&Operand::Def(inst)) }
}

impl Described {
    pub fn creates(&self, flaw: Flaw) -> bool {
        self.behavior.contains(match flaw {
            Flaw::Poison => Behavior::CREATES_POISON,
            Flaw::Undef => Behavior::CREATES_UNDEF,
        })
    }

    pub fn shields(&self) -> bool {
        self.behavior.intersects(Behavior::FREEZE | Behavior::WELL_DEFINED_RESULT)
    }

    pub fn stops(&self) -> bool {
        self.behavior.intersects(Behavior::TRAPS | Behavior::MAY_NOT_RETURN)
    }
}

/// The least set that holds each of `all` for which `joins` is true of the set.
fn least(all: &[usize], joins: impl Fn(usize, &BTreeSet<usize>) -> bool) -> BTreeSet<usize> {
    let grow = |set, _| all.iter().copied().filter(|&item| joins(item, &set)).collect();
    (0..=all.len()).fold(BTreeSet::new(), grow)
}

/// The instructions from just before which every run goes on to `goal`.
pub fn certain_to_reach(code: &Program, goal: usize) -> BTreeSet<usize> {
    let insts: Vec<_> = code.placed().map(|(inst, _)| inst).collect();
    let passing: Vec<_> = insts.iter().filter(|&&inst| !describe(code, inst).stops()).collect();
    let followers: Vec<_> = insts.iter().map(|&inst| followers(code, inst)).collect();
    least(&insts, |inst, set| {
        let next = &followers[inst - insts[0]];
        inst == goal || (passing.contains(&&inst) && !next.is_empty() && next.is_subset(set))
    })
}

/// The instructions that can run straight after `inst`.
pub fn followers(code: &Program, inst: usize) -> BTreeSet<usize> {
    let block_of = |wanted| code.placed().find(|place| place.0 == wanted).map(|place| place.1);
    let first_of = |&block: &usize| code.placed().find(|place| place.1 == block).unwrap().0;
    if block_of(inst + 1) == block_of(inst) {
        return [inst + 1].into();
    }
    code.graph().successors(block_of(inst).unwrap()).iter().map(first_of).collect()
}

fn flawed_values(code: &Program, flaw: Flaw) -> BTreeSet<usize> {
    let insts: Vec<_> = code.placed().map(|(inst, _)| (inst, describe(code, inst))).collect();
    let results = insts.iter().filter(|(_, inst)| inst.has_result).map(|&(inst, _)| inst);
    let values: Vec<_> = [0, 1].into_iter().chain(results).collect();
    let certain: Vec<_> = insts.iter().map(|&(inst, _)| certain_to_reach(code, inst)).collect();
    let excluded = least(&values, |value, excluded| {
        let start = value.max(1) + 1;
        let mut reached = insts.iter().zip(&certain).filter(|(_, from)| from.contains(&start));
        reached.any(|((id, inst), _)| {
            let has = |role| inst.roles.contains(&(value, role));
            let dooms = has(OperandRole::PassesPoison) && !inst.stops() && excluded.contains(id);
            has(OperandRole::MustBeWellDefined)
                || (flaw == Flaw::Poison && (has(OperandRole::MustNotBePoison) || dooms))
        })
    });
    least(&values, |value, flawed| {
        let may_yield = |inst: &Described| {
            let inherits = inst.inputs.iter().any(|input| flawed.contains(input));
            !inst.shields() && (inst.creates(flaw) || inherits)
        };
        !excluded.contains(&value) && (value < 2 || may_yield(&insts[value - 2].1))
    })
}

#[test]
fn flawed_values_are_those_of_the_definition() {
    for code in (0..1000).map(Program::random) {
        let info = PoisonInfo::new(&code, Model::Deferred);
        let results = code.placed().map(|p| p.0).filter(|&inst| describe(&code, inst).has_result);
        for flaw in [Flaw::Poison, Flaw::Undef] {
            let found = results.clone().chain([0, 1]).filter(|&value| info.may_be(value, flaw));
            let (found, expected) = (BTreeSet::from_iter(found), flawed_values(&code, flaw));
            // The analysis does not follow a back edge to a use.
            if CycleInfo::new(&code).iter().len() == 0 {
                assert_eq!(found, expected, "{flaw} in\n{code}");
            } else {
                assert!(found.is_superset(&expected), "{flaw} in\n{code}");
            }
        }
        let sound = results.clone().filter(|&value| info.is_well_defined(value));
        assert!(info.well_defined_results().eq(sound), "{code}");
        let motion = Motion::new(&code, Model::Deferred);
        let speculatable = results.filter(|&inst| motion.may_speculate(inst).is_ok());
        assert!(info.speculatable_results().eq(speculatable), "{code}");
    }
}

#[test]
fn invariants_are_those_of_the_definition() {
    let varying = Behavior::FREEZE | Behavior::EFFECTS | Behavior::CONVERGENT;
    for code in (0..1500).map(Program::random).filter(|code| !code.to_string().contains("read")) {
        let (motion, cycles) = (Motion::new(&code, Model::Deferred), CycleInfo::new(&code));
        for cycle in cycles.iter() {
            let inside = code.placed().filter(|&(_, block)| cycles.contains(cycle, block));
            let inside: Vec<_> = inside.map(|(inst, _)| inst).collect();
            let does = |inst, any| describe(&code, inst).behavior.intersects(any);
            let writes =
                inside.iter().any(|&i| does(i, Behavior::WRITES_MEMORY | Behavior::EFFECTS));
            let expected = least(&inside, |inst, set| {
                let Described { inputs, has_result, .. } = describe(&code, inst);
                let is_stale =
                    does(inst, varying) || (writes && does(inst, Behavior::READS_MEMORY));
                has_result
                    && !is_stale
                    && code.kind(inst) == meetpoint::code::InstKind::Plain
                    && inputs.iter().all(|input| set.contains(input) || !inside.contains(input))
            });
            let found = motion.invariants(cycles.header(cycle));
            assert_eq!(BTreeSet::from_iter(found.clone()), expected, "{code}");
            for (index, &inst) in found.iter().enumerate() {
                let inputs = describe(&code, inst).inputs;
                assert!(!found[index..].iter().any(|later| inputs.contains(later)), "{code}");
            }
        }
    }
}

fn without_cycles(graph: &Graph) -> Graph {
    let count = graph.block_count();
    let near = |block: usize, target: usize| (block + 1 + target % 3).min(count - 1);
    let targets = |block| graph.successors(block).iter().map(move |&target| near(block, target));
    let list =
        |block| targets(block).chain([block + 1]).filter(|_| block + 1 < count).collect::<Vec<_>>();
    Graph::new([0], graph.blocks().map(list))
}

/// Each block has a division and a freeze, and some then a call that may not return.
#[test]
fn divisions_rise_and_freezes_sink_exactly_as_far_as_paths_allow() {
    let cyclic = strategies::any_kind(14).sample(1).take(400).map(|graph| (graph, false));
    let acyclic = strategies::arbitrary(60).sample(2).take(40).map(|g| (without_cycles(&g), true));
    for (round, (graph, is_acyclic)) in cyclic.chain(acyclic).enumerate() {
        let stops = |block: usize| (block * 7 + round).is_multiple_of(41);
        let mut code = Table::new(graph.clone());
        for block in graph.blocks() {
            let call = if stops(block) { Behavior::MAY_NOT_RETURN } else { Behavior::PURE };
            for behavior in [Behavior::UNDEFINED_BEHAVIOR, Behavior::FREEZE, call] {
                code.compute(block, behavior, &[]);
            }
        }
        let (motion, dominance) = (Motion::new(&code, Model::Deferred), Dominance::new(&graph));
        let blocks: Vec<_> = graph.blocks().collect();
        for lower in graph.blocks() {
            let all_in = |block, set: &BTreeSet<_>| {
                let targets = graph.successors(block);
                !targets.is_empty() && targets.iter().all(|target| set.contains(target))
            };
            let certain = least(&blocks, |b, set| b == lower || (!stops(b) && all_in(b, set)));
            for upper in graph.blocks() {
                let is_above = upper != lower && dominance.dominates(upper, lower);
                let may_rise = is_above && all_in(upper, &certain);
                let rises = motion.may_hoist(3 * lower, upper).is_ok();
                assert!(rises == may_rise || (may_rise && !is_acyclic), "{lower} {upper} {graph}");

                let comes_back = |b, set: &BTreeSet<_>| {
                    b != upper && graph.successors(b).iter().any(|t| *t == lower || set.contains(t))
                };
                let may_sink =
                    is_above && (is_acyclic || !least(&blocks, comes_back).contains(&lower));
                let sinks = motion.may_sink(3 * upper + 1, lower).is_ok();
                assert_eq!(sinks, may_sink, "{upper} {lower} {graph}");
            }
        }
    }
}
