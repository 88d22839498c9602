//! Both passes, and the moves that aliasing allows, against every run of small random programs.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;

use meetpoint::code::{Analyses, InstKind};
use meetpoint::poison::{Behavior, Landing, Model, Preheaders, Semantics};
use meetpoint::redundancy::Leader;
use meetpoint::{CycleInfo, Sink};
use meetpoint_passes::{gvn, licm};
use meetpoint_reference::Failure;
use meetpoint_reference::poison::{Move, Program};

/// What the passes will do to `code`, and what only aliasing lets move in it.
fn opportunities(code: &Program, model: Model) -> (Vec<&'static str>, Vec<Move>) {
    let (analyses, mut kinds) = (Analyses::new(code), Vec::new());
    let has = |inst, flags| code.behavior(inst, &mut Sink::new()).intersects(flags);
    for found in analyses.redundancies() {
        let is_phi = analyses.kind(found.value) == InstKind::Phi;
        let is_header =
            analyses.cycles().iter().any(|it| analyses.cycles().header(it) == found.block);
        kinds.push(match found.leader {
            Leader::Twin { .. } if is_phi && is_header => "twin counters",
            Leader::Twin { .. } if is_phi => "equal phis",
            Leader::Twin { .. } if has(found.value, Behavior::READS_MEMORY) => "equal loads",
            Leader::Twin { .. } => "equal results",
            Leader::Original(_) if is_phi => "trivial phi",
            Leader::Original(_) => "stored value",
            Leader::StoredConstant(_) => "stored constant",
        });
    }
    for hoist in analyses.hoist_plan(model, Preheaders::AsNeeded).hoists() {
        let hazards = [
            (Behavior::READS_MEMORY, "hoisted load"),
            (Behavior::TRAPS, "hoisted trap"),
            (Behavior::UNDEFINED_BEHAVIOR, "hoisted risk"),
        ];
        kinds.extend(hazards.iter().filter(|it| has(hoist.inst, it.0)).map(|it| it.1));
        kinds.extend(matches!(hoist.to, Landing::NewPreheader(_)).then_some("new preheader"));
        kinds.extend(analyses.cycles().has_irreducible_cycle().then_some("irreducible"));
    }
    let motions = [analyses.motion(model), analyses.motion_with_aliasing(model)];
    let is_new = |&change: &Move| {
        let allowed = motions.each_ref().map(|motion| match change {
            Move::Hoist(inst, to) => motion.may_hoist(inst, to).is_ok(),
            Move::Sink(inst, to) => motion.may_sink(inst, to).is_ok(),
            Move::Swap(first, second) => motion.may_swap(first, second).is_ok(),
            _ => false,
        });
        assert_ne!(allowed, [true, false], "aliasing forbids {change:?} in\n{code}");
        allowed == [false, true]
    };
    let moves: Vec<_> = code.moves().into_iter().filter(is_new).collect();
    kinds.extend(moves.iter().map(|_| "move past an access"));
    (kinds, moves)
}

fn confirm(code: &Program, model: Model, tally: &mut BTreeMap<&str, usize>) -> Result<(), Failure> {
    let ((kinds, moves), runs) =
        (opportunities(code, model), LazyCell::new(|| code.explore(model)));
    // A program that is always undefined behaviour proves little.
    for kind in kinds.into_iter().filter(|_| runs.is_ever_defined()) {
        *tally.entry(kind).or_default() += 1;
    }
    moves.into_iter().try_for_each(|change| runs.check_move(change))?;
    let (analyses, cycles) = (Analyses::new(code), CycleInfo::new(code));
    for cycle in cycles.iter() {
        let header = cycles.header(cycle);
        let invariants = analyses.motion_with_aliasing(model).invariants(header);
        if invariants != analyses.motion(model).invariants(header) {
            runs.check_invariant(&cycles.blocks(cycle).collect(), &invariants)?;
        }
    }
    type Pass = fn(&mut Program) -> bool;
    let orders: [&[Pass]; 2] = [&[gvn, licm], &[licm]];
    for passes in orders {
        let mut new = code.clone();
        for pass in passes {
            let old = new.clone();
            assert_eq!(pass(&mut new), new != old, "{old}");
            if new != old {
                runs.check_program(&new)?;
            }
        }
    }
    Ok(())
}

fn confirm_all(seeds: Range<u64>, model: Model) {
    let mut tally = BTreeMap::new();
    for seed in seeds {
        let checked = confirm(&Program::random_with_repeats(seed), model, &mut tally);
        checked.unwrap_or_else(|counterexample| panic!("seed {seed}: {counterexample}"));
    }
    println!("{model:?}: {tally:?}");
    assert!(tally.len() == 13 && tally.values().all(|&count| count >= 2), "too few: {tally:?}");
}

#[test]
fn the_passes_only_narrow_with_deferred_poison() {
    confirm_all(0..1000, Model::Deferred);
}

#[test]
fn the_passes_only_narrow_when_frozen_on_arrival() {
    confirm_all(1000..1400, Model::Frozen);
}

#[test]
#[ignore = "takes minutes"]
fn slow_the_passes_only_narrow_many_programs() {
    crate::MODELS.into_iter().for_each(|model| confirm_all(2000..40_000, model));
}

#[test]
fn every_instruction_of_a_cycle_leaves_it_or_has_a_reason() {
    for code in (0..500).map(Program::random_with_repeats) {
        let plan = Analyses::new(&code).hoist_plan(Model::Deferred, Preheaders::AsNeeded);
        // A working copy moves nothing that touches a physical register.
        if plan
            .hoists()
            .any(|it| Sink::new().collect(|out| code.registers(it.inst, out)).count() > 0)
        {
            continue;
        }
        let mut new = code.clone();
        licm(&mut new);
        let cycles = CycleInfo::new(&new);
        for (inst, block) in new.placed().filter(|&(inst, _)| code.placed().any(|it| it.0 == inst))
        {
            let has_reason = plan.refusal(inst).is_some();
            assert!(has_reason || cycles.innermost(block).is_none(), "{inst} in\n{code}");
        }
    }
}

#[test]
fn both_passes_leave_nothing_for_a_second_run_on_nearly_all_programs() {
    // A merge can show that two addresses share a base, and a hoist that a trap comes first.
    for pass in [gvn::<Program>, licm] {
        let programs = (0..500).map(Program::random_with_repeats);
        let runs: Vec<_> = programs.map(|mut code| [pass(&mut code), pass(&mut code)]).collect();
        let [first, second] = [0, 1].map(|run| runs.iter().filter(|changed| changed[run]).count());
        assert!(first > 50 && second * 25 < first, "{first}, then {second}");
    }
}
