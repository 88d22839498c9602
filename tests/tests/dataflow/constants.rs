//! Constant propagation, against Wegman and Zadeck's equations and against the interpreter.

use meetpoint::Edge;
use meetpoint::code::{Analyses, Code, Operand};
use meetpoint::dataflow::{Flat, States, ValueAnalysis};
use meetpoint::meaning::{Constant, Description, Int, Op, Semantics, Term, fold};
use meetpoint::poison::Model;
use meetpoint_passes::Constants;
use meetpoint_reference::dataflow as naive;
use meetpoint_reference::poison::Program;

use crate::roll;

/// The classical analysis, to which poison and undef are just varying.
struct Classical<'a>(&'a Program);

impl Classical<'_> {
    fn describe(&self, inst: usize) -> Description<usize> {
        let mut it = Description::default();
        self.0.describe(inst, &mut it);
        it
    }
}

fn flat(constant: Option<Constant>) -> Flat<Int> {
    constant.and_then(|it| it.as_int()).map_or(Flat::Varying, Flat::Constant)
}

fn known(term: &Term<usize>, states: &impl States<usize, Flat<Int>>) -> Option<Constant> {
    match *term {
        Term::Constant(constant) => Some(constant),
        Term::Value(value) => match states.get(value)? {
            Flat::Constant(number) => Some(Constant::Int(*number)),
            Flat::Varying => None,
        },
    }
}

impl ValueAnalysis<usize, usize> for Classical<'_> {
    type State = Flat<Int>;

    fn unknown(&self, _: usize) -> Flat<Int> {
        Flat::Varying
    }

    fn result(
        &self,
        inst: usize,
        value: usize,
        states: &impl States<usize, Flat<Int>>,
    ) -> Flat<Int> {
        let it = self.describe(inst);
        let operand = |at: usize| known(it.operands().get(at)?, states);
        flat(fold(it.op(), it.flags(), self.0.value_type(value), 0, operand))
    }

    fn passed_constant(&self, inst: usize, operand: usize) -> Option<Flat<Int>> {
        let is_constant = |it: &_| matches!(it, Operand::Incoming { value: None, .. });
        let mut all = meetpoint::Sink::new();
        let earlier =
            all.collect(|out| self.0.operands(inst, out)).take(operand).filter(is_constant);
        Some(flat(Some(self.describe(inst).passed()[earlier.count()])))
    }

    fn rule_out(
        &self,
        inst: usize,
        states: &impl States<usize, Flat<Int>>,
        is_feasible: &mut [bool],
    ) {
        let it = self.describe(inst);
        if it.op() == Op::Branch
            && let Some(Constant::Int(condition)) = known(&it.operands()[0], states)
        {
            is_feasible[usize::from(!condition.is_zero())] = false;
        }
    }
}

/// Random programs in which most reads of an argument have become numbers.
fn programs(count: u64) -> impl Iterator<Item = Program> {
    (0..count).map(|seed| {
        let text = Program::random(seed).to_string().replace(';', " ;");
        let words = text.split(' ').enumerate().map(|(at, word)| match word {
            "v0" | "v1" => ["0", "0", "1", "1", "2", "3", word, "undef"][roll((seed, at), 8)],
            _ => word,
        });
        words.collect::<Vec<_>>().join(" ").parse().unwrap()
    })
}

#[test]
fn it_finds_every_constant_and_dead_edge_of_the_classical_analysis() {
    let mut found = 0;
    for code in programs(3000) {
        let analyses = Analyses::new(&code);
        let ours = Constants::new(&analyses);
        let (states, live_edges) = naive::solve_values(&code, &Classical(&code));
        for (value, state) in states.iter() {
            let Flat::Constant(number) = *state else { continue };
            let is_dead = !ours.is_executable(analyses.block_of(value).unwrap());
            let agrees = ours.get(value).is_some_and(|it| it.may_become(&Constant::Int(number)));
            assert!(is_dead || agrees, "v{value} is {number} in\n{code}");
            found += 1;
        }
        let dead = Vec::from_iter(ours.dead_edges());
        let is_covered = |edge| live_edges.contains(&edge) || dead.contains(&edge);
        assert!(code.graph().edges().all(|(edge, _)| is_covered(edge)), "{code}");
    }
    assert!(found > 2000, "{found}");
}

fn check_by_interpreter(count: u64) {
    let mut checked = 0;
    for code in programs(count) {
        let constants = Constants::new(&Analyses::new(&code));
        let values = Vec::from_iter(constants.iter().map(|(value, &constant)| (value, constant)));
        let runs = code.explore(Model::Deferred);
        runs.check_constants(&values, &Vec::from_iter(constants.dead_edges())).unwrap();
        checked += if runs.is_ever_defined() { values.len() as u64 } else { 0 };
    }
    assert!(checked > count / 2, "{checked}");
}

#[test]
fn the_interpreter_refutes_none_of_its_constants() {
    check_by_interpreter(300);
}

#[test]
#[ignore = "slow"]
fn slow_the_interpreter_refutes_none_of_its_constants() {
    check_by_interpreter(50_000);
}

#[test]
fn the_interpreter_refutes_planted_constants_and_dead_edges() {
    let text = "b0: v2 = and undef 1; print v2; branch 1 b1 b2; b1: return 1; b2: return 2";
    let code: Program = text.parse().unwrap();
    let (runs, edge) = (code.explore(Model::Deferred), |slot| Edge { from: 0, slot });
    let ty = code.value_type(2);
    let number = |number| Constant::int(ty.width().unwrap(), number);
    runs.check_constants(&[(2, number(1))], &[edge(1)]).unwrap();
    for wrong in [number(2), Constant::Undef(ty), Constant::Poison(ty)] {
        assert!(runs.check_constants(&[(2, wrong)], &[]).is_err());
    }
    assert!(runs.check_constants(&[], &[edge(0)]).is_err());
    assert!(runs.check_constants(&[], &[edge(0), edge(1)]).is_err());
}
