//! Each reason that the analysis gives must be true of the program.

use std::collections::BTreeSet;

use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::poison::{
    Behavior, Dependence, Flaw, FlawSource, Hazard, Model, Motion, OperandRole, PoisonInfo,
    Refusal, RegisterAccess, Semantics,
};
use meetpoint::{CycleInfo, Sink};
use meetpoint_reference::definitions::Dominance;
use meetpoint_reference::poison::{Move, Program, programs};
use proptest::test_runner::{Config, RngSeed};

use crate::definition::{certain_to_reach, describe, followers};
use crate::{MODELS, variant, verdict};

proptest::proptest! {
    #![proptest_config(Config {
        cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn chains_lead_to_a_source_by_a_shortest_way(code in programs()) {
        for (inst, _) in code.placed().filter(|&(inst, _)| describe(&code, inst).has_result) {
            check_chain(&code, inst, Flaw::Poison);
            check_chain(&code, inst, Flaw::Undef);
        }
    }
}

fn check_chain(code: &Program, value: usize, flaw: Flaw) {
    let info = PoisonInfo::new(code, Model::Deferred);
    assert_eq!(info.chain_to_source(value, flaw).is_some(), info.may_be(value, flaw));
    let Some(chain) = info.chain_to_source(value, flaw) else { return };
    assert_eq!((chain.flaw, chain.values[0]), (flaw, value));
    assert!(chain.values.iter().all(|&link| info.may_be(link, flaw)));
    for pair in chain.values.windows(2) {
        let inst = describe(code, pair[0]);
        assert!(inst.inputs.contains(&pair[1]) && !inst.shields());
    }
    let is_source = |value: usize| value < 2 || describe(code, value).creates(flaw);
    let last = *chain.values.last().unwrap();
    assert!(is_source(last));
    assert_eq!(chain.source, if last < 2 { FlawSource::Argument } else { FlawSource::Inst(last) });

    let mut nearer = vec![value];
    for _ in 1..chain.values.len() {
        assert!(!nearer.iter().any(|&value| is_source(value)), "a shorter chain exists");
        let inputs = nearer.iter().flat_map(|&value| describe(code, value).inputs);
        nearer = inputs.filter(|&input| info.may_be(input, flaw)).collect();
    }
}

/// A refused move.
struct Case<'a> {
    code: &'a Program,
    model: Model,
    change: Move,
    inst: usize,
}

impl Case<'_> {
    fn block_of(&self, inst: usize) -> usize {
        self.code.placed().find(|place| place.0 == inst).unwrap().1
    }

    fn insts_of(&self, block: usize) -> impl Iterator<Item = usize> {
        self.code.placed().filter(move |place| place.1 == block).map(|place| place.0)
    }

    /// The instructions just after the upper and the lower of the two places.
    fn places(&self) -> (usize, usize) {
        match self.change {
            Move::Sink(inst, to) => {
                let is_plain = |&first: &usize| self.code.kind(first) == InstKind::Plain;
                (inst + 1, self.insts_of(to).find(is_plain).unwrap())
            }
            Move::Hoist(inst, to)
            | Move::HoistBranch(inst, to)
            | Move::HoistFrozenBranch(inst, to) => (self.insts_of(to).last().unwrap(), inst),
            change => panic!("{change:?} has no target"),
        }
    }

    /// The instructions that can run from `start` on, without going past one that `ends` the way.
    fn reach(&self, start: usize, ends: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(inst) = pending.pop() {
            if reached.insert(inst) && !ends(inst) {
                pending.extend(followers(self.code, inst));
            }
        }
        reached
    }

    fn does(&self, inst: usize, any: Behavior) -> bool {
        describe(self.code, inst).behavior.intersects(any)
    }

    fn register(&self, inst: usize) -> Option<RegisterAccess> {
        Sink::new().collect(|out| self.code.registers(inst, out)).next()
    }

    fn overwrites(&self, inst: usize) -> bool {
        self.register(inst).is_some_and(|access| access != RegisterAccess::Read(0))
    }

    fn has(&self, inst: usize, hazard: Hazard) -> bool {
        let demands =
            describe(self.code, inst).roles.iter().any(|r| r.1 != OperandRole::PassesPoison);
        match hazard {
            Hazard::UndefinedBehavior => {
                self.does(inst, Behavior::UNDEFINED_BEHAVIOR)
                    || (demands && self.model == Model::Deferred)
            }
            Hazard::Traps => self.does(inst, Behavior::TRAPS),
            Hazard::MayNotReturn => self.does(inst, Behavior::MAY_NOT_RETURN),
            Hazard::WritesMemory => self.does(inst, Behavior::WRITES_MEMORY),
            Hazard::Effects => self.does(inst, Behavior::EFFECTS),
            Hazard::Convergent => self.does(inst, Behavior::CONVERGENT),
            Hazard::WritesRegister => self.overwrites(inst),
            Hazard::Nondeterministic => {
                self.does(inst, Behavior::FREEZE)
                    || (self.model == Model::Frozen && self.does(inst, Behavior::OPAQUE))
            }
            _ => false,
        }
    }

    fn ties(&self, a: usize, b: usize, dependence: Dependence) -> bool {
        let changes = Behavior::WRITES_MEMORY | Behavior::EFFECTS;
        let communicates = Behavior::EFFECTS | Behavior::CONVERGENT;
        match dependence {
            Dependence::Value => describe(self.code, b).inputs.contains(&a),
            Dependence::Register => self.overwrites(a) && self.register(b).is_some(),
            Dependence::Memory => {
                self.does(a, changes) && self.does(b, changes | Behavior::READS_MEMORY)
            }
            Dependence::Effects => self.does(a, communicates) && self.does(b, communicates),
            Dependence::Termination => {
                let shows = self.does(b, changes | communicates | Behavior::TRAPS)
                    || self.has(b, Hazard::UndefinedBehavior)
                    || self.overwrites(b);
                describe(self.code, a).stops() && shows
            }
            _ => false,
        }
    }

    /// Whether some run passes `other` between its latest visit to the upper place and the lower.
    fn is_between(&self, other: usize) -> bool {
        if let Move::Swap(_, second) = self.change {
            return other == second;
        }
        let (upper, lower) = self.places();
        let onwards =
            |next| next != upper && self.reach(next, |inst| inst == upper).contains(&lower);
        self.reach(upper, |_| false).contains(&other)
            && followers(self.code, other).into_iter().any(onwards)
            || (other < lower && self.block_of(other) == self.block_of(lower))
    }

    fn is_true(&self, refusal: Refusal<usize, usize, usize>) -> bool {
        let (code, inst, graph) = (self.code, self.inst, self.code.graph());
        let (dominance, cycles) = (Dominance::new(&graph), CycleInfo::new(code));
        let repeats = |header, hazard| {
            let (cycle, (upper, lower)) = (cycles.innermost(header).unwrap(), self.places());
            self.has(inst, hazard)
                && cycles.header(cycle) == header
                && cycles.contains(cycle, self.block_of(lower))
                && !cycles.contains(cycle, self.block_of(upper))
        };
        match refusal {
            Refusal::Pinned { inst } => {
                code.kind(inst) == InstKind::Phi || self.does(inst, Behavior::TERMINATOR)
            }
            Refusal::Hazard(hazard) => self.has(inst, hazard),
            Refusal::NotCertain(hazard) => {
                // Where the way may need a back edge, the analysis may only lack the proof.
                let (upper, lower) = self.places();
                let is_doubtful = !certain_to_reach(code, lower).contains(&upper)
                    || cycles.innermost(self.block_of(upper)).is_some()
                    || cycles.has_irreducible_cycle();
                self.has(inst, hazard) && is_doubtful
            }
            Refusal::IntoCycle { header, hazard } => {
                matches!(self.change, Move::Sink(..)) && repeats(header, hazard)
            }
            Refusal::OutOfCycle { header, hazard } => {
                matches!(self.change, Move::Hoist(..)) && repeats(header, hazard)
            }
            Refusal::NotDominated { upper, lower } => {
                let places = self.places();
                (upper, lower) == (self.block_of(places.0), self.block_of(places.1))
                    && (upper == lower || !dominance.dominates(upper, lower))
            }
            Refusal::OperandUnavailable { value } => {
                describe(code, inst).inputs.contains(&value)
                    && !dominance.dominates(self.block_of(value), self.block_of(self.places().0))
            }
            Refusal::ResultNeeded { value, user } => {
                let is_stranded = |operand| match (self.change, operand) {
                    (Move::Remove(_), _) => describe(code, user).inputs.contains(&value),
                    (Move::Sink(_, to), Operand::Use(read)) => {
                        read == value && !dominance.dominates(to, self.block_of(user))
                    }
                    (Move::Sink(_, to), Operand::Incoming { from, value: read }) => {
                        read == Some(value) && !dominance.dominates(to, from)
                    }
                    _ => false,
                };
                value == inst
                    && Sink::new().collect(|out| code.operands(user, out)).any(is_stranded)
            }
            Refusal::Conflict { with, dependence } => {
                self.is_between(with)
                    && (self.ties(inst, with, dependence) || self.ties(with, inst, dependence))
            }
            Refusal::RegisterLive { reader } => {
                let (upper, lower) = self.places();
                let target = if matches!(self.change, Move::Sink(..)) { lower } else { upper };
                self.overwrites(inst)
                    && self.register(reader) == Some(RegisterAccess::Read(0))
                    && self.reach(target, |inst| self.overwrites(inst)).contains(&reader)
            }
            _ => false,
        }
    }
}

#[test]
fn every_refusal_states_a_fact() {
    let mut kinds = BTreeSet::new();
    for (code, model) in (0..1500).map(Program::random).zip(MODELS.into_iter().cycle()) {
        let motion = Motion::new(&code, model);
        for change in code.moves() {
            let Some(Err(refusal)) = verdict(&motion, &code, change) else { continue };
            let inst = match change {
                Move::Duplicate(inst) | Move::Remove(inst) | Move::Swap(inst, _) => inst,
                Move::Speculate(inst, _) | Move::Hoist(inst, _) | Move::Sink(inst, _) => inst,
                Move::HoistBranch(inst, _) | Move::HoistFrozenBranch(inst, _) => inst,
                _ => panic!("{change:?} has no refusals"),
            };
            let case = Case { code: &code, model, change, inst };
            assert!(case.is_true(refusal), "{change:?}: {refusal:?} ({model:?}) in\n{code}");
            kinds.insert(variant(&refusal));
        }
    }
    assert_eq!(kinds.len(), 10, "{kinds:?}");
}

#[test]
fn reasons_print_with_the_names_of_the_ir() {
    let code: Program = "b0: v2 = add.nsw v0 1; v3 = and v2 v1; v4 = freeze v3; jump b1
                         b1: print v4; branch v1 b1 b2
                         b2: return 0"
        .parse()
        .unwrap();
    let motion = Motion::new(&code, Model::Deferred);
    let (inst, value) = (|inst| format!("`#{inst}`"), |value| format!("v{value}"));
    let chain = |flaw| motion.poison_info().chain_to_source(3, flaw).unwrap().describe(inst, value);
    assert_eq!(
        chain(Flaw::Poison),
        "v3 may be poison because its input v2 may be\n\
         v2 may be poison because `#2` can create poison"
    );
    assert!(
        chain(Flaw::Undef).ends_with(
            "\nv0 may be undef because it is an argument that is not marked well defined"
        )
    );
    let refusal = motion.may_sink(4, 1).unwrap_err();
    assert_eq!(
        refusal.describe(|block| format!("b{block}"), inst, value),
        "it may pick another value each time it runs, and the cycle at b1 would repeat it"
    );
    assert!(refusal.to_string().ends_with("the cycle at block 1 would repeat it"));
}
