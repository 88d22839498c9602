//! `make-reducible` on the reference's programs.

use meetpoint_passes::make_reducible;
use meetpoint_reference::ssa::{EditableProgram, Joins, Program, check};
use meetpoint_reference::{definitions, strategies};

#[test]
fn programs_behave_the_same_and_keep_ssa_form_or_are_refused_untouched() {
    let graphs = strategies::irreducible(8).sample(6).take(120);
    let (mut changed, mut refused) = (0, 0);
    for (graph, seed) in graphs.chain(strategies::any_kind(8).sample(7).take(60)).zip(0..) {
        let before = Program::in_ssa_form(&graph, seed);
        let joins = [Joins::Phis, Joins::Parameters][seed as usize % 2];
        let mut code = EditableProgram::new(before.clone(), joins);
        let (outcome, after) = (make_reducible(&mut code), code.to_program());
        match outcome {
            Ok(has_changed) => {
                assert_eq!(has_changed, !definitions::is_reducible(&graph), "{before}");
                assert!(definitions::is_reducible(&after.graph()), "{before}");
                check::ssa_form(&after).unwrap();
                check::same_behavior(&before, &after).unwrap();
                changed += usize::from(has_changed);
            }
            Err(refusal) => {
                let block = refusal.block.unwrap();
                let mut targets = before.blocks().iter().flat_map(|block| &block.targets);
                let is_fixed = targets.any(|it| it.block == block && it.is_fixed);
                assert!(is_fixed || before.entries().contains(&block), "{before}");
                assert!(after == before, "{before}");
                refused += 1;
            }
        }
    }
    assert!(changed >= 30 && refused > 0, "{changed} changed, {refused} refused");
}
