//! The sparse solvers.

use meetpoint::code::Analyses;
use meetpoint::dataflow::{Lattice, States, Union, UseAnalysis, ValueAnalysis};
use meetpoint_reference::dataflow as naive;
use meetpoint_reference::ssa::Program;

use crate::intervals::AtMost;
use crate::{inputs, roll};

const FACTS: usize = 6;

/// Monotone effects that `seed` draws. Facts move up one as they pass, so cycles take many sweeps.
struct Drawn<'a> {
    analyses: &'a Analyses<'a, Program>,
    seed: usize,
}

impl Drawn<'_> {
    fn own(&self, key: (usize, usize)) -> Union {
        Union(
            Some(roll((self.seed, key), 2 * FACTS)).into_iter().filter(|&it| it < FACTS).collect(),
        )
    }

    fn moved(values: impl Iterator<Item = u32>, states: &impl States<u32, Union>) -> Union {
        let facts = values.filter_map(|value| states.get(value)).flat_map(|state| state.iter());
        Union(facts.map(|fact| (fact + 1) % FACTS).collect())
    }

    fn read(&self, inst: usize) -> impl Iterator<Item = u32> {
        // A branch's arguments come after what it reads itself.
        let own = self.analyses.code().insts().nth(inst).unwrap().inputs.iter();
        own.filter_map(|atom| atom.value())
    }
}

impl ValueAnalysis<usize, u32> for Drawn<'_> {
    type State = Union;

    fn unknown(&self, _: u32) -> Union {
        Union((0..FACTS).collect())
    }

    fn argument(&self, value: u32) -> Union {
        self.own((value as usize, usize::MAX))
    }

    fn result(&self, inst: usize, result: u32, states: &impl States<u32, Union>) -> Union {
        assert!(self.read(inst).all(|value| states.get(value).is_some()));
        let mut state = Self::moved(self.read(inst), states);
        state.join(&self.own((inst, result as usize)));
        state
    }

    fn passed_constant(&self, inst: usize, _: usize) -> Option<Union> {
        (roll((self.seed, inst), 8) > 0).then(|| self.own((inst, 0)))
    }

    fn rule_out(&self, inst: usize, states: &impl States<u32, Union>, is_feasible: &mut [bool]) {
        let state = Self::moved(self.read(inst), states);
        for (slot, flag) in is_feasible.iter_mut().enumerate() {
            let fact = roll((self.seed, inst, slot), 2 * FACTS);
            *flag = fact >= FACTS || state.contains(fact);
        }
    }
}

impl UseAnalysis<usize, u32> for Drawn<'_> {
    type State = Union;

    fn unknown(&self, _: u32) -> Union {
        Union((0..FACTS).collect())
    }

    fn demand(
        &self,
        inst: usize,
        operand: usize,
        _: u32,
        states: &impl States<u32, Union>,
    ) -> Option<Union> {
        let mut state = Self::moved(self.analyses.results(inst), states);
        state.join(&self.own((inst, operand)));
        Some(state).filter(|state| state.iter().next().is_some())
    }
}

#[test]
fn both_directions_equal_the_naive_solvers() {
    for (seed, code) in inputs::programs(Program::in_ssa_form, 12, 500).enumerate() {
        let analyses = Analyses::new(&code);
        let analysis = Drawn { analyses: &analyses, seed };
        let (forward, (states, edges)) =
            (analyses.solve_values(&analysis), naive::solve_values(&code, &analysis));
        assert_eq!(inputs::sorted(forward.iter()), inputs::sorted(states.iter()), "{code}");
        let graph = code.graph();
        let (live, dead): (Vec<_>, Vec<_>) = graph.edges().partition(|it| edges.contains(&it.0));
        assert!(forward.dead_edges().eq(dead.iter().map(|it| it.0)), "{code}");
        assert!(live.iter().all(|it| forward.is_edge_executable(it.0)));
        for block in graph.blocks() {
            let is_entered =
                graph.entries().contains(&block) || live.iter().any(|it| it.1 == block);
            assert_eq!(forward.is_executable(block), is_entered);
        }
        let (backward, states) =
            (analyses.solve_uses(&analysis), naive::solve_uses(&code, &analysis));
        assert_eq!(inputs::sorted(backward.iter()), inputs::sorted(states.iter()), "{code}");
    }
}

/// Like [`AtMost`], but it does not widen.
#[derive(Clone, Debug, PartialEq)]
struct Tall(AtMost);

impl Lattice for Tall {
    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }
}

/// Each instruction adds one. `unknown` is just short of the top, to tell it from a widened state.
struct Count<'a, L>(&'a Analyses<'a, Program>, fn(u64) -> L, fn(&L) -> u64);

const UNKNOWN: u64 = u64::MAX - 1;

impl<L: Lattice> Count<'_, L> {
    fn after(&self, values: impl Iterator<Item = u32>, states: &impl States<u32, L>) -> L {
        let most = values.filter_map(|value| states.get(value)).map(self.2).max();
        self.1(most.map_or(0, |most| most + u64::from(most < UNKNOWN)))
    }
}

impl<L: Lattice> ValueAnalysis<usize, u32> for Count<'_, L> {
    type State = L;

    fn unknown(&self, _: u32) -> L {
        self.1(UNKNOWN)
    }

    fn result(&self, inst: usize, _: u32, states: &impl States<u32, L>) -> L {
        self.after(self.0.operands(inst).map(|(_, value)| value), states)
    }

    fn passed_constant(&self, _: usize, operand: usize) -> Option<L> {
        Some(self.1(operand as u64))
    }
}

impl<L: Lattice> UseAnalysis<usize, u32> for Count<'_, L> {
    type State = L;

    fn unknown(&self, _: u32) -> L {
        self.1(UNKNOWN)
    }

    fn demand(&self, inst: usize, _: usize, _: u32, states: &impl States<u32, L>) -> Option<L> {
        Some(self.after(self.0.results(inst), states))
    }
}

fn tall<'a>(analyses: &'a Analyses<'a, Program>) -> Count<'a, Tall> {
    Count(analyses, |number| Tall(AtMost(number)), |state| state.0.0)
}

#[test]
fn a_tall_lattice_is_widened_or_given_up_on() {
    let code =
        inputs::parse("b0: jump b1(0)\n b1(v0): v1 = op v0; branch b1(v1) b2\n b2: return v1");
    let analyses = Analyses::new(&code);
    let widening = Count(&analyses, AtMost, |state| state.0);
    assert_eq!(analyses.solve_values(&widening).get(1), Some(&AtMost(u64::MAX)));
    assert_eq!(analyses.solve_uses(&widening).get(0), Some(&AtMost(u64::MAX)));
    assert_eq!(analyses.solve_values(&tall(&analyses)).get(1), Some(&Tall(AtMost(UNKNOWN))));
    assert_eq!(analyses.solve_uses(&tall(&analyses)).get(0), Some(&Tall(AtMost(UNKNOWN))));
}

#[test]
fn a_value_may_change_in_up_to_32_sweeps() {
    fn solve<const TOP: u64>() -> u64 {
        let code = inputs::parse("b0: jump b1(0)\n b1(v0): v1 = op v0; jump b1(v1)");
        let analyses = Analyses::new(&code);
        let cap =
            |number: u64| Tall(AtMost(if number < UNKNOWN { number.min(TOP) } else { number }));
        analyses.solve_values(&Count(&analyses, cap, |state| state.0.0)).get(0).unwrap().0.0
    }
    assert_eq!([solve::<32>(), solve::<33>()], [32, UNKNOWN]);
}

#[test]
fn many_inputs_in_one_sweep_count_as_one_change() {
    let targets: String = (0..200).map(|_| " b1(0)").collect();
    let code = inputs::parse(&format!("b0: jump b1(0)\n b1(v0): branch{targets}"));
    let analyses = Analyses::new(&code);
    assert_eq!(analyses.solve_values(&tall(&analyses)).get(0), Some(&Tall(AtMost(199))));
}

#[test]
fn they_end_on_code_that_is_not_in_ssa_form() {
    let mut solved = 0;
    for code in inputs::programs(Program::with_registers, 10, 100).step_by(3) {
        let analyses = Analyses::new(&code);
        solved += analyses.solve_values(&tall(&analyses)).iter().count();
        solved += analyses.solve_uses(&tall(&analyses)).iter().count();
    }
    assert!(solved > 0);
}
