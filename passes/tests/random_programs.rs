//! `simplify` and `jump_threading` on the reference's random programs, which are run before and after.

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::Int;
use meetpoint::poison::Model;
use meetpoint_passes::{jump_threading, simplify, simplify_with, to_ssa};
use meetpoint_reference::definitions::is_reducible;
use meetpoint_reference::poison;
use meetpoint_reference::ssa::{
    EditableProgram, Features, Joins, Opcode, Program, Programs, check,
};
use meetpoint_reference::strategies::{self, Graphs};

/// Programs with every feature, and some with few, in which there is more to find.
fn programs(graphs: Graphs) -> impl Iterator<Item = Program> {
    let plain = Features::LOGIC | Features::SWITCHES;
    let sets = [
        Features::ALL,
        Features::ALL.without(Features::UNDEFINED),
        plain | Features::PHIS,
        plain | Features::PARAMETERS | Features::OPAQUE,
        plain | Features::SLOTS | Features::ADDRESSES,
    ];
    sets.into_iter().flat_map(move |set| Programs::new(graphs, set).sample(1).take(200))
}

fn programs_of_every_shape() -> impl Iterator<Item = Program> {
    let shapes = [strategies::any_kind, strategies::irreducible, strategies::with_dead_blocks];
    shapes.into_iter().flat_map(|shape| programs(shape(10)))
}

/// Checks `pass` on `programs`, and returns those that it changed, before and after.
fn changes(
    programs: impl Iterator<Item = Program>,
    mut pass: impl FnMut(&mut EditableProgram) -> bool,
) -> Vec<(Program, Program)> {
    let mut changed = Vec::new();
    for (before, joins) in programs.zip([Joins::Phis, Joins::Parameters].into_iter().cycle()) {
        let mut code = EditableProgram::new(before.clone(), joins);
        let (has_changed, after) = (pass(&mut code), code.to_program());
        assert!(has_changed || after == before, "a change is not reported:\n{before}\n{after}");
        check::ssa_form(&after).unwrap_or_else(|fault| panic!("{fault}\nmade of\n{before}"));
        let is_undefined = before.features().contains(Features::UNDEFINED);
        let agree = if is_undefined { check::refinement } else { check::same_behavior };
        agree(&before, &after).unwrap_or_else(|fault| panic!("{fault}"));
        if after != before {
            changed.push((before, after));
        }
    }
    changed
}

/// Checks `pass` on every input and choice of programs with poison, and counts those that it changed.
fn changes_with_poison(count: u64, pass: fn(&mut poison::Program) -> bool) -> usize {
    let kinds = [poison::Program::random, poison::Program::random_with_repeats];
    let programs = kinds.into_iter().flat_map(|kind| (0..count / 2).map(kind));
    let changed = programs.filter(|before| {
        let mut after = before.clone();
        // The interpreter has room for 32 values.
        let is_judged = pass(&mut after) && after.placed().all(|(inst, _)| inst < 32);
        if is_judged {
            let runs = before.explore(Model::Deferred);
            runs.check_program(&after).unwrap_or_else(|fault| panic!("{fault}\nafter:\n{after}"));
        }
        is_judged
    });
    changed.count()
}

#[track_caller]
fn assert_at_least(count: usize, least: usize) {
    assert!(count >= least, "only {count} programs changed");
}

#[test]
fn simplify_keeps_what_a_program_does() {
    assert_at_least(changes(programs_of_every_shape(), simplify).len(), 2000);
}

#[test]
fn simplify_refines_a_program_with_poison() {
    assert_at_least(changes_with_poison(1000, simplify), 700);
}

/// A user's rule: an `op` of constants is the number that the interpreter gives for it.
fn fold_op(editor: &mut Editor, inst: Inst) -> Option<Value> {
    editor.key(inst).filter(|&key| key == Opcode::Op as u64)?;
    let inputs = editor.operands_of(inst).map(|it| Some(format!(" {}", editor.int(it)?.to_u64()?)));
    let text = format!("b0: v0 = op{}; return v0", inputs.collect::<Option<String>>()?);
    let number = text.parse::<Program>().unwrap().run(0, 1).printed[0]?;
    Some(editor.integer(Int::new(64, number.into())))
}

#[test]
fn simplify_goes_on_from_what_a_users_rule_gives() {
    let changed = changes(programs_of_every_shape(), |code| simplify_with(code, fold_op));
    let smaller = changed.iter().filter(|(before, after)| {
        let plain = before.rewritten(Joins::Phis, |code| _ = simplify(code));
        after.insts().count() < plain.insts().count()
    });
    assert_at_least(smaller.count(), 100);
}

/// Promoting the slots gives joins of constants, which decide branches.
fn promoted(programs: impl Iterator<Item = Program>) -> impl Iterator<Item = Program> {
    programs.map(|program| program.rewritten(Joins::Parameters, |code| _ = to_ssa(code)))
}

#[test]
fn jump_threading_keeps_what_a_program_does() {
    assert_at_least(changes(promoted(programs_of_every_shape()), jump_threading).len(), 150);
}

#[test]
fn jump_threading_keeps_a_graph_reducible() {
    let changed = changes(
        promoted([8, 16, 24].map(strategies::reducible).into_iter().flat_map(programs)),
        jump_threading,
    );
    for (before, after) in &changed {
        assert!(is_reducible(&after.graph()), "{before}\nbecomes\n{after}");
    }
    assert_at_least(changed.len(), 100);
}

#[test]
fn jump_threading_refines_a_program_with_poison() {
    assert_at_least(changes_with_poison(6000, jump_threading), 200);
}
