//! The passes on programs that compute.

use meetpoint_passes::{dce, lcssa, loop_simplify, sccp, simplify_cfg, to_ssa};
use meetpoint_reference::ssa::{EditableProgram, Features, Joins, Program, Programs, check};
use meetpoint_reference::strategies;

#[test]
fn each_pass_of_a_pipeline_keeps_what_a_program_prints() {
    type Pass = fn(&mut EditableProgram) -> bool;
    let passes: [Pass; 6] = [
        |code| to_ssa(code).unwrap(),
        sccp,
        dce,
        simplify_cfg,
        loop_simplify,
        |code| lcssa(code).unwrap(),
    ];
    let mut changes = [0; 6];
    let kinds = [
        (Features::PARAMETERS | Features::SLOTS | Features::LOGIC, Joins::Parameters),
        (Features::ALL.without(Features::UNDEFINED), Joins::Phis),
    ];
    for (features, joins) in kinds {
        for mut program in Programs::new(strategies::any_kind(8), features).sample(1).take(100) {
            for (pass, count) in passes.iter().zip(&mut changes) {
                let after = program.rewritten(joins, |code| *count += usize::from(pass(code)));
                check::ssa_form(&after).unwrap();
                check::same_behavior(&program, &after).unwrap();
                program = after;
            }
        }
    }
    assert!(changes.iter().all(|&count| count >= 5), "{changes:?}");
}

#[test]
fn constants_of_any_size_are_folded() {
    let parse = |text: &str| text.parse::<Program>().unwrap();
    let before =
        parse("b0: v0 = mul 200 200; v1 = less v0 300; if v1 b1 b2\nb1: return 0\nb2: return v0");
    let after = before.rewritten(Joins::Phis, |code| _ = sccp(code));
    assert_eq!(after, parse("b0: jump b1\nb1: return 40000"));
}
