//! The call graph and the summaries, against their definitions.

use std::collections::{BTreeSet, HashSet};

use meetpoint::calls::{CallGraph, Cause, Effect, Linkage, Member, Outline, Symbol};
use meetpoint::dataflow::Lattice;
use meetpoint_reference::calls::{Address, Body, Inst, Module, PARAMETERS, modules};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

const EFFECTS: [Effect; 4] = [Effect::Reads, Effect::Writes, Effect::Unwinds, Effect::MayNotReturn];

fn graph_of(module: &Module) -> CallGraph {
    CallGraph::new(module.0.iter().map(|member| member.map(Outline::new)))
}

fn samples() -> impl Iterator<Item = (Module, CallGraph)> {
    let (mut runner, modules) = (TestRunner::deterministic(), modules());
    let all = (0..5000).map(move |_| modules.new_tree(&mut runner).unwrap().current());
    all.map(|module| (module.clone(), graph_of(&module)))
}

fn public(insts: &[Inst]) -> Member<Body> {
    let insts = insts.iter().copied().chain([Inst::Return(Address::Global)]);
    Member { symbol: Symbol::new(Linkage::Public), body: Some(Body(insts.collect())) }
}

#[test]
fn the_graph_and_the_summaries_agree_with_their_definitions() {
    let mut seen = HashSet::new();
    for (module, graph) in samples() {
        let summaries = graph.summaries();
        for (f, summary) in graph.functions().zip(&summaries) {
            let mut callees = graph.callees(f).to_vec();
            callees.sort_unstable();
            assert_eq!(callees, module.callees(f), "{f} in {module:?}");
            let callers = graph.functions().filter(|&it| module.callees(it).contains(&f));
            assert_eq!(graph.callers(f), Vec::from_iter(callers), "{f} in {module:?}");

            let mut agree = |what: &str, found: bool, expected: bool| {
                assert_eq!(found, expected, "{what} of {f} in {module:?}");
                seen.insert((what.to_owned(), found));
            };
            agree("unknown callees", graph.calls_unknown(f), module.calls_unknown(f));
            agree("unknown callers", graph.has_unknown_callers(f), module.has_unknown_callers(f));
            agree("recursion", graph.is_recursive(f), module.is_recursive(f));
            agree("address", graph.is_address_taken(f), module.is_address_taken(f));
            for effect in EFFECTS {
                agree(&format!("{effect:?}"), summary.has(effect), module.has(f, effect));
            }
            for at in 0..PARAMETERS {
                agree("capture", summary.captures(at), module.captures(f, at));
                agree("write through", summary.writes_through(at), module.writes_through(f, at));
            }
        }
    }
    assert_eq!(seen.len(), 2 * 10, "each question gets both answers: {seen:?}");
}

#[test]
fn each_chain_leads_to_its_cause() {
    let mut seen = HashSet::new();
    for (module, graph) in samples() {
        let summaries = graph.summaries();
        for (f, effect) in graph.functions().flat_map(|f| EFFECTS.map(|effect| (f, effect))) {
            let found = graph.explain(&summaries, f, effect);
            assert_eq!(found.is_some(), module.has(f, effect), "{effect:?} of {f} in {module:?}");
            let Some((chain, cause)) = found else { continue };
            assert!(
                chain[0] == f && module.is_explained_by(&chain, effect, cause),
                "{effect:?} of {f} by {chain:?} and {cause:?} in {module:?}"
            );
            seen.insert((cause, chain.len().min(3)));
        }
    }
    assert_eq!(seen.len(), 4 * 3, "each cause ends short and long chains: {seen:?}");
}

#[test]
fn a_write_to_the_callers_slot_is_no_cause() {
    let [first, second] = [0, 1].map(Address::Parameter);
    let module = Module(vec![
        public(&[Inst::Slot, Inst::Call(Address::Function(1), [Address::Result(0), first])]),
        public(&[
            Inst::Store(Address::Global, first),
            Inst::Call(Address::Function(2), [second; 2]),
        ]),
        public(&[Inst::Store(Address::Global, first)]),
    ]);
    let graph = graph_of(&module);
    let found = graph.explain(&graph.summaries(), 0, Effect::Writes);
    assert_eq!(found, Some((vec![0, 1, 2], Cause::Instruction)));
    assert!(!module.is_explained_by(&[0, 1], Effect::Writes, Cause::Instruction));
    assert!(!module.is_explained_by(&[0, 2], Effect::Writes, Cause::Instruction));
}

#[test]
fn a_users_own_summary_is_solved() {
    /// The functions that may run during a call.
    #[derive(Clone, Default)]
    struct Called(BTreeSet<u32>);

    impl Lattice for Called {
        fn join(&mut self, other: &Self) -> bool {
            let before = self.0.len();
            self.0.extend(&other.0);
            self.0.len() > before
        }
    }

    for (module, graph) in samples() {
        let update = |f, states: &[Called]| {
            let below = graph.callees(f).iter().flat_map(|&callee| &states[callee as usize].0);
            Called(below.chain(graph.callees(f)).copied().collect())
        };
        for (f, found) in (0..).zip(graph.solve(|_| Called::default(), update)) {
            let mut expected = BTreeSet::from_iter(module.callees(f));
            for _ in graph.functions() {
                expected.extend(expected.clone().into_iter().flat_map(|it| module.callees(it)));
            }
            assert_eq!(found.0, expected, "{f} in {module:?}");
        }
    }
}

#[test]
fn a_chain_of_100_000_functions_is_solved_and_explained() {
    const LAST: u32 = 99_999;
    let [first, second] = [0, 1].map(Address::Parameter);
    for is_ring in [false, true] {
        let call = |callee| Inst::Call(Address::Function(callee), [second, first]);
        let mut members = Vec::from_iter((1..=LAST).map(|next| public(&[call(next)])));
        let store = Inst::Store(Address::Global, first);
        members.push(public(&[store, if is_ring { call(0) } else { Inst::Slot }]));
        let graph = graph_of(&Module(members));
        let summaries = graph.summaries();
        assert_eq!(EFFECTS.map(|it| summaries[0].has(it)), [false, true, false, is_ring]);
        // An odd number of calls has swapped the two.
        assert_eq!([0, 1].map(|it| summaries[0].writes_through(it)), [false, true]);
        let (chain, cause) = graph.explain(&summaries, 0, Effect::Writes).unwrap();
        assert!(chain.into_iter().eq(0..=LAST) && cause == Cause::Instruction);
    }
}
