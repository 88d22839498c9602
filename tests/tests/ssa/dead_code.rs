use meetpoint::code::LiveCode;
use meetpoint::code::verify;
use meetpoint::{InfiniteLoops, PostDominatorTree};
use meetpoint_reference::ssa::{Opcode, Program, check, definitions};

use crate::inputs::programs;

/// Generated code prints so much that little of it is dead; this keeps every `step`-th print.
fn quieter(program: &Program, step: usize) -> Program {
    program.edited(|blocks| {
        let mut counts = 1..;
        let mut keeps = || counts.next().is_some_and(|count: usize| count.is_multiple_of(step));
        for block in blocks {
            block.insts.retain(|inst| inst.opcode != Opcode::Print || keeps());
        }
    })
}

#[test]
fn marking_equals_its_definition_and_sweeping_preserves_behaviour() {
    let mut dead_branches = 0;
    for (program, step) in programs(Program::in_ssa_form, 12, 2500).zip([2, 6, 99].iter().cycle()) {
        let before = quieter(&program, *step);
        for policy in [InfiniteLoops::Backedges, InfiniteLoops::Llvm] {
            let tree = PostDominatorTree::with_policy(&before, policy);
            let live = LiveCode::new(&before, &tree, |inst| before.role(inst)).unwrap();
            let needed = definitions::needed(&before, policy);
            let insts = (0..before.insts().count()).filter(|&inst| live.is_live(inst));
            assert_eq!(needed.insts, insts.collect(), "{policy:?} in\n{before}");
            let values = (0..before.value_count()).filter(|&value| live.is_value_live(value));
            assert_eq!(needed.values, values.collect(), "{policy:?} in\n{before}");

            let after = before.swept(&live);
            assert_eq!(verify(&after), [], "{policy:?}: {before:?}{after:?}");
            check::same_behavior(&before, &after).unwrap();
            dead_branches += before.graph().edge_count() - after.graph().edge_count();
        }
    }
    assert!(dead_branches > 200, "only {dead_branches} edges were removed");
}
