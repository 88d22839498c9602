//! The interpreter must catch an analysis that has lost a rule. Each test overrides one refusal,
//! and looks among the same random programs for a run that the move changes.

use meetpoint::code::Operand;
use meetpoint::poison::{
    Behavior, Condition, Dependence, Hazard, Model, Motion, MotionOf, Refusal, Semantics,
};
use meetpoint::{Sink, code::Code};
use meetpoint_reference::poison::{Move, Program};

use crate::{MODELS, verdict};

fn has(code: &Program, inst: usize, behavior: Behavior) -> bool {
    code.behavior(inst, &mut Sink::new()).contains(behavior)
}

fn assert_caught(model: Model, bug: impl Fn(&Program, &MotionOf<Program>, Move) -> bool) {
    let is_caught = (0..1500).map(Program::random).any(|code| {
        let motion = Motion::new(&code, model);
        let wrongly_permitted = code.moves().into_iter().filter(|&m| bug(&code, &motion, m));
        // A move that breaks SSA form would be caught for the wrong reason.
        let mut moves = wrongly_permitted.filter(|&change| code.after(change).is_some());
        moves.any(|change| code.explore(model).check_move(change).is_err())
    });
    assert!(is_caught, "no program shows the bug under {model:?}");
}

fn is_sunk_into_cycle(code: &Program, motion: &MotionOf<Program>, change: Move) -> bool {
    let refusal = verdict(motion, code, change).and_then(Result::err);
    matches!(refusal, Some(Refusal::IntoCycle { hazard: Hazard::Nondeterministic, .. }))
}

#[test]
fn a_freeze_sunk_into_a_loop() {
    for model in MODELS {
        assert_caught(model, |code, motion, change| {
            matches!(change, Move::Sink(inst, _) if has(code, inst, Behavior::FREEZE))
                && is_sunk_into_cycle(code, motion, change)
        });
    }
}

#[test]
fn a_speculated_division() {
    for model in MODELS {
        assert_caught(model, |code, motion, change| {
            let Move::Hoist(inst, to) = change else { return false };
            let operands = Sink::new().collect(|out| code.operands(inst, out)).collect::<Vec<_>>();
            // Of what has two operands and a result, only `div` can be undefined behaviour.
            matches!(operands[..], [Operand::Use(_), Operand::Use(_), Operand::Def(_)])
                && motion.may_hoist(inst, to) == Err(Refusal::NotCertain(Hazard::UndefinedBehavior))
        });
    }
}

#[test]
fn a_branch_hoisted_without_its_freeze() {
    assert_caught(Model::Deferred, |_, motion, change| {
        matches!(change, Move::HoistBranch(branch, to)
            if motion.may_hoist_branch(branch, to) == Ok(Condition::NeedsFreeze))
    });
}

#[test]
fn a_store_swapped_with_a_defined_trap() {
    for model in MODELS {
        assert_caught(model, |code, motion, change| {
            let Move::Swap(store, with) = change else { return false };
            let refusal = Refusal::Conflict { with, dependence: Dependence::Termination };
            has(code, store, Behavior::WRITES_MEMORY)
                && has(code, with, Behavior::TRAPS)
                && motion.may_swap(store, with) == Err(refusal)
        });
    }
}

#[test]
fn the_deferred_rules_used_when_frozen_on_arrival() {
    assert_caught(Model::Frozen, |code, motion, change| {
        is_sunk_into_cycle(code, motion, change)
            && verdict(&Motion::new(code, Model::Deferred), code, change) == Some(Ok(()))
    });
}

#[test]
fn a_duplicated_freeze_a_removed_trap_and_a_clobbered_register() {
    let refusals: [fn(Move, Refusal<_, _, _>) -> bool; 3] = [
        |m, r| matches!((m, r), (Move::Duplicate(_), Refusal::Hazard(Hazard::Nondeterministic))),
        |m, r| matches!((m, r), (Move::Remove(_), Refusal::Hazard(Hazard::Traps))),
        |_, r| matches!(r, Refusal::RegisterLive { .. }),
    ];
    for is_ignored in refusals {
        assert_caught(Model::Deferred, |code, motion, change| {
            verdict(motion, code, change)
                .and_then(Result::err)
                .is_some_and(|r| is_ignored(change, r))
        });
    }
}
