//! The interpreter must catch a pass that has lost a rule. Each bug is planted by lying to the analysis,
//! or by leaving out a step, and must show among the random programs that the real passes get right.

use meetpoint::code::Analyses;
use meetpoint::edit::Editor;
use meetpoint::meaning::{Constant, Description, Object, Op, Pointer, Term};
use meetpoint::poison::{Behavior, Landing, Model, OperandRole, Preheaders, Semantics};
use meetpoint::redundancy::Leader;
use meetpoint::{Overrides, Sink, View};
use meetpoint_reference::poison::Program;

/// Requires that `pass` be caught with its bug, on a program that it gets right without.
fn assert_caught(pass: impl Fn(&Program, bool) -> Program) {
    let is_caught = (0..10_000).map(Program::random_with_repeats).any(|code| {
        let (right, wrong) = (pass(&code, false), pass(&code, true));
        right != wrong && {
            let runs = code.explore(Model::Deferred);
            runs.check_program(&right).unwrap();
            runs.check_program(&wrong).is_err_and(|why| why.to_string().contains(" adds "))
        }
    });
    assert!(is_caught, "no program shows the bug");
}

/// Makes the uses of each value that is redundant in `view` read its leader.
fn numbered(
    code: &Program,
    view: &impl Semantics<Inst = usize, Value = usize>,
    keeps_flags: bool,
) -> Program {
    let mut new = code.clone();
    let outcome = Editor::default().rewrite(&mut new, |editor, ids| {
        for found in Analyses::new(view).redundancies() {
            let leader = match found.leader {
                Leader::Twin { value, inst } => {
                    let both = inst.and_then(|it| ids.inst(it)).zip(ids.inst(found.value));
                    if let Some((kept, gone)) = both.filter(|_| !keeps_flags) {
                        editor.share_promises(kept, gone);
                    }
                    ids.value(value).unwrap()
                }
                Leader::Original(value) => ids.value(value).unwrap(),
                Leader::StoredConstant(store) => editor.operand(ids.inst(store).unwrap(), 0),
            };
            editor.replace_value(ids.value(found.value).unwrap(), leader);
        }
        Ok(())
    });
    outcome.map(|()| new).unwrap()
}

/// `code` with each instruction at the end of the block beside it.
fn moved(code: &Program, moves: impl IntoIterator<Item = (usize, usize)>) -> Program {
    let mut new = code.clone();
    let outcome = Editor::default().rewrite(&mut new, |editor, ids| {
        for (inst, block) in moves {
            editor.move_instructions(&[(ids.inst(inst).unwrap(), ids.block(block).unwrap())]);
        }
        Ok(())
    });
    outcome.map(|()| new).unwrap()
}

fn hoisted(code: &Program, view: &impl Semantics<Block = usize, Inst = usize>) -> Program {
    let plan = Analyses::new(view).hoist_plan(Model::Deferred, Preheaders::Existing);
    let moves = plan.hoists().map(|hoist| match hoist.to {
        Landing::EndOf(block) => (hoist.inst, block),
        Landing::NewPreheader(_) => panic!("none was allowed"),
    });
    moved(code, moves)
}

/// If set, takes the computed address of each store for an object of its own.
struct OverlapsNothing(bool);

impl Overrides<Program> for OverlapsNothing {
    fn describe(&self, base: &Program, inst: usize, out: &mut Description<usize>) {
        base.describe(inst, out);
        if let (true, Op::Store, &[stored, Term::Value(address)]) =
            (self.0, out.op(), out.operands())
        {
            let (flags, access) = (out.flags(), out.access());
            let own =
                Pointer::new(base.value_type(address), Object::Variable(1 + address as u32), None);
            out.clear();
            out.set(Op::Store, [stored, Term::Constant(Constant::Pointer(own))]);
            out.flag(flags).accesses(access);
        }
    }
}

/// If set, hides this from the description of each instruction that is no access.
struct Hides(Behavior, bool);

impl Overrides<Program> for Hides {
    fn behavior(
        &self,
        base: &Program,
        inst: usize,
        roles: &mut Sink<(usize, OperandRole)>,
    ) -> Behavior {
        let behavior = base.behavior(inst, &mut Sink::new());
        let accesses = Behavior::READS_MEMORY | Behavior::WRITES_MEMORY;
        if self.1 && behavior.contains(self.0) && !behavior.intersects(accesses) {
            return behavior.without(self.0);
        }
        base.behavior(inst, roles)
    }
}

#[test]
fn a_leader_that_keeps_its_flags() {
    assert_caught(|code, bug| numbered(code, code, bug));
}

#[test]
fn a_load_forwarded_past_an_overlapping_store() {
    assert_caught(|code, bug| numbered(code, &View::new(code, OverlapsNothing(bug)), false));
}

#[test]
fn a_load_hoisted_past_an_overlapping_store() {
    assert_caught(|code, bug| hoisted(code, &View::new(code, OverlapsNothing(bug))));
}

#[test]
fn a_division_hoisted_out_of_a_loop_that_never_runs() {
    for hazard in [Behavior::UNDEFINED_BEHAVIOR, Behavior::TRAPS] {
        assert_caught(|code, bug| hoisted(code, &View::new(code, Hides(hazard, bug))));
    }
}

#[test]
fn a_trap_hoisted_past_an_effect() {
    // The prints that this lets out of the loop are put back, so that only the trap moves.
    let code: Program =
        "b0: jump b1; b1: print v0; v4 = div.trap 1 v1; branch v4 b1 b2; b2: return 0"
            .parse()
            .unwrap();
    let wrong = moved(&hoisted(&code, &View::new(&code, Hides(Behavior::EFFECTS, true))), [(3, 1)]);
    assert_eq!(hoisted(&code, &code), code);
    assert!(code.explore(Model::Deferred).check_program(&wrong).is_err());
}
