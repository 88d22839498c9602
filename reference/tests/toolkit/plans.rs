//! Programs that a working copy cannot hold as they are.

use meetpoint::edit::Editable;
use meetpoint::ssa::{Method, construct, destruct, repair};
use meetpoint_reference::ssa::{Features, Joins, Program, check};
use meetpoint_reference::strategies;

fn samples(make: fn(&meetpoint_reference::Graph, u64) -> Program) -> impl Iterator<Item = Program> {
    strategies::any_kind(7).sample(2).zip(0..300).map(move |(graph, seed)| make(&graph, seed))
}

#[test]
fn halves_of_values_become_copies_once_something_changes() {
    let own =
        "b0(v0): v1 = invoke v0 b1(made) b2\nb1(v2): v3 = phi b0:v1.low; return v2 v3\nb2: return";
    let halves =
        samples(Program::in_ssa_form).filter(|it| it.features().contains(Features::SUBREGISTERS));
    for before in halves.chain([own.parse().unwrap()]) {
        assert_eq!(before.rewritten(Joins::Phis, |code| code.edit(|_| ()).unwrap()), before);
        let after = before.rewritten(Joins::Phis, |code| {
            code.edit(|editor| editor.split_block(editor.all_instructions()[0])).unwrap()
        });
        assert_ne!(after, before);
        check::ssa_form(&after).unwrap();
        check::same_behavior(&before, &after).unwrap();
    }
}

#[test]
fn plans_are_carried_out_with_or_without_a_working_copy() {
    for before in samples(Program::in_ssa_form) {
        let tree = meetpoint::PostDominatorTree::new(&before);
        let live = meetpoint::code::LiveCode::new(&before, &tree, |it| before.role(it)).unwrap();
        let unchanged = repair(&before, (0..before.value_count()).map(|it| (it, it)));
        for after in [before.swept(&live), before.repaired(&unchanged)] {
            check::ssa_form(&after).unwrap();
            check::same_behavior(&before, &after).unwrap();
        }
        if let Ok(plan) = destruct(&before) {
            check::same_behavior(&before, &before.destructed(&plan)).unwrap();
        }
    }
    for before in samples(Program::with_slots) {
        let after = before.promoted(&construct(&before, Method::default()), Joins::Parameters);
        check::ssa_form(&after).unwrap();
        check::same_behavior(&before, &after).unwrap();
    }
}
