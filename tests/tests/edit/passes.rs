//! The passes into and out of SSA form, and those that clean up.

use meetpoint::ssa::{Method, construct_within};
use meetpoint_passes::{
    dce, from_ssa, loop_simplify, sccp, simplify_cfg, split_critical_edges, to_ssa,
};
use meetpoint_reference::Graph;
use meetpoint_reference::ssa::{Atom, EditableProgram, Joins, Opcode, Program, check};

use crate::{assert_sound, parse, programs};

pub type Pass = fn(&mut EditableProgram) -> bool;

pub fn lcssa(code: &mut EditableProgram) -> bool {
    meetpoint_passes::lcssa(code).unwrap()
}

/// Runs `pass` on random programs, and checks that it is sound, tells the truth about changes, and
/// leaves nothing for a second run. Returns what it made.
pub fn run(pass: Pass, fill: fn(&Graph, u64) -> Program) -> Vec<Program> {
    run_checked(pass, fill, assert_sound)
}

/// For a pass that may pick a number for what is undefined.
fn assert_refines(before: &Program, after: &Program) {
    check::ssa_form(after).and_then(|()| check::refinement(before, after)).unwrap();
}

fn run_checked(
    pass: Pass,
    fill: fn(&Graph, u64) -> Program,
    check: fn(&Program, &Program),
) -> Vec<Program> {
    let mut changes = 0;
    let one = |(before, joins): (Program, Joins)| {
        let mut has_changed = false;
        let after = before.rewritten(joins, |code| has_changed = pass(code));
        check(&before, &after);
        assert!(has_changed || after == before, "{before}\nsilently became\n{after}");
        assert!(!pass(&mut EditableProgram::new(after.clone(), joins)), "{before}\nleft\n{after}");
        changes += usize::from(has_changed);
        after
    };
    let all = programs(fill, 400).map(one).collect();
    assert!(changes > 20, "only {changes} programs changed");
    all
}

/// Mostly empty blocks, and branches that can be folded.
fn sparse(graph: &Graph, seed: u64) -> Program {
    let program = Program::with_slots(graph, seed).edited(|blocks| {
        for (block, index) in blocks.iter_mut().zip(seed..) {
            let last = block.insts.last_mut().unwrap();
            if last.opcode == Opcode::Branch {
                last.inputs.push(if index % 4 == 0 {
                    Atom::Constant(index as u8)
                } else {
                    Atom::Slot(9)
                });
            }
        }
    });
    let joins = if seed % 4 < 2 { Joins::Phis } else { Joins::Parameters };
    program.rewritten(joins, |code| to_ssa(code).unwrap())
}

#[test]
fn to_ssa_promotes_all_that_it_can() {
    // A slot that nothing mentions counts as promoted, so compare the programs.
    let promote = |code: &mut EditableProgram| {
        let before = code.to_program();
        // The type of a slot that is reached only through another is known once that one has gone.
        (0..4).take_while(|_| to_ssa(code).unwrap()).count() > 0 && code.to_program() != before
    };
    run_checked(promote, Program::with_slots, assert_refines);
}

#[test]
fn construction_stops_at_the_limit() {
    let code = parse(
        "b0(v0): branch v0 b1 b2\n b1: store s0 1; store s1 2; jump b2
         b2: v1 = load s0; v2 = load s1; return v1 v2",
    );
    for method in [Method::Cytron, Method::Braun, Method::Minimal] {
        assert_eq!(construct_within(&code, method, 4).unwrap().phis().len(), 2);
        assert_eq!(construct_within(&code, method, 3).unwrap_err().limit, 3);
    }
}

#[test]
fn from_ssa_leaves_no_join_or_else_no_change() {
    let mut refusals = 0;
    for (before, joins) in programs(Program::in_ssa_form, 400) {
        let mut code = EditableProgram::new(before.clone(), joins);
        let (outcome, after) = (from_ssa(&mut code), code.to_program());
        if outcome.is_err() {
            assert_eq!(after, before);
            refusals += 1;
            continue;
        }
        assert!(after.insts().all(|inst| inst.opcode != Opcode::Phi));
        // An entry keeps its arguments.
        let mut targets = after.blocks().iter().flat_map(|block| &block.targets);
        assert!(targets.all(|it| it.arguments.is_empty() || after.entries().contains(&it.block)));
        check::refinement(&before, &after).unwrap();
    }
    assert!((1..200).contains(&refusals));
}

#[test]
fn dce_is_sound_and_leaves_no_unreachable_block() {
    // A branch that made a dead argument loses its effect with it, and may then be dead itself.
    let repeated = |code: &mut EditableProgram| (0..9).take_while(|_| dce(code)).count() > 0;
    for after in [run(repeated, Program::in_ssa_form), run(dce, sparse)].concat() {
        let order = meetpoint::DepthFirstOrder::new(&after);
        assert_eq!(order.preorder().len(), after.blocks().len());
    }
}

#[test]
fn sccp_is_sound_for_phis_and_parameters() {
    for fill in [Program::in_ssa_form, sparse] {
        run_checked(sccp, fill, assert_refines);
    }
}

#[test]
fn only_fixed_edges_stay_critical() {
    for after in run(split_critical_edges, Program::in_ssa_form) {
        let graph = after.graph();
        for block in after.blocks().iter().filter(|block| block.targets.len() > 1) {
            for target in block.targets.iter().filter(|target| !target.is_fixed) {
                assert!(graph.predecessors(target.block).len() == 1, "{after}");
                assert!(!graph.entries().contains(&target.block), "{after}");
            }
        }
    }
}

#[test]
fn simplify_cfg_is_sound() {
    run(simplify_cfg, Program::in_ssa_form);
    run(simplify_cfg, sparse);
}

#[test]
fn simplify_cfg_does_what_it_says() {
    let cases = [
        // Nested empty diamonds.
        (
            "b0(v0): branch v0 b1 b4\n b1: branch v0 b2 b3\n b2: jump b4\n b3: jump b4\n b4: return v0",
            "b0(v0): return v0",
        ),
        // A join that becomes a constant decides a later branch.
        (
            "b0: if 0 b1 b2\n b1: jump b3(1)\n b2: jump b3(0)\n b3(v0): if v0 b5 b4
             b4: return 4\n b5: return 5",
            "b0: return 4",
        ),
        // Edges to one block that pass different things are a choice.
        (
            "b0(v0): branch v0 b1(1) b1(2)\n b1(v1): return v1",
            "b0(v0): branch v0 b1(1) b1(2)\n b1(v1): return v1",
        ),
        (
            "b0(v0): branch v0 b1 b2\n b1: jump b3\n b2: jump b3\n b3: v1 = phi b1:1 b2:2; return v1",
            "b0(v0): branch v0 b1 b2\n b1: jump b2\n b2: v1 = phi b1:1 b0:2; return v1",
        ),
        // An empty loop may not end.
        (
            "b0(v0): branch v0 b1 b3\n b1: jump b2\n b2: jump b1\n b3: return",
            "b0(v0): branch v0 b1 b2\n b1: jump b1\n b2: return",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(parse(before).rewritten(Joins::Phis, simplify_cfg), parse(after));
    }
}

#[test]
fn the_passes_run_one_after_another_on_one_function() {
    let passes: [Pass; 6] = [split_critical_edges, lcssa, loop_simplify, dce, simplify_cfg, lcssa];
    for (before, joins) in programs(Program::with_slots, 300) {
        let mut code = EditableProgram::new(before.clone(), joins);
        to_ssa(&mut code).unwrap();
        let promoted = code.to_program();
        passes.iter().for_each(|pass| _ = pass(&mut code));
        assert_sound(&promoted, &code.to_program());
        if from_ssa(&mut code).is_ok() {
            check::refinement(&before, &code.to_program()).unwrap();
        }
    }
}
