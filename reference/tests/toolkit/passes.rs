//! The two tiny IRs run the passes.

use meetpoint::poison::Model;
use meetpoint_passes::{Pass, Pipeline};
use meetpoint_reference::ssa::{EditableProgram, Features, Joins, Program, Programs, check};
use meetpoint_reference::{poison, strategies};

fn alone(pass: Pass) -> Pipeline {
    [pass].into_iter().collect()
}

#[test]
fn the_editable_program_runs_every_pass() {
    for pass in Pass::all() {
        let (name, pipeline, mut changes) = (pass.name().to_owned(), alone(pass), 0);
        let sets = [Features::ALL.without(Features::UNDEFINED), Features::PHIS | Features::SLOTS];
        let samples = |it| Programs::new(strategies::any_kind(8), it).sample(1).take(150);
        let forms = [Joins::Phis, Joins::Parameters].into_iter().cycle();
        for (before, joins) in sets.into_iter().flat_map(samples).zip(forms) {
            let mut code = EditableProgram::new(before.clone(), joins);
            let outcome = pipeline.run(&mut code);
            let after = code.to_program();
            if let Err(refusal) = &outcome {
                let awkward = [Features::FIXED_EDGES, Features::BRANCH_RESULTS];
                let has_excuse = awkward.into_iter().any(|it| before.features().contains(it));
                assert!(has_excuse || before.entries().len() > 1, "{name}: {refusal}\n{before}");
            }
            assert!(outcome == Ok(true) || after == before, "{name}\n{before}\n{after}");
            changes += usize::from(after != before);
            check::same_behavior(&before, &after).unwrap_or_else(|it| panic!("{name}: {it}"));
            if name != "from-ssa" {
                check::ssa_form(&after).unwrap_or_else(|it| panic!("{name}: {it}\n{before}"));
            }
        }
        // These programs have no loop with a constant count. Those of the tests of ranges do.
        assert!(changes > 5 || name == "loop-unroll", "{name} changed {changes} programs");
    }
}

#[test]
fn a_copy_for_an_edge_into_an_entry_lasts() {
    let before: Program =
        "b0(v0): print v0; v1 = op v0; branch v1 b1 b2\nb1: jump b0(v1)\nb2: return"
            .parse()
            .unwrap();
    let after = before.rewritten(Joins::Phis, |code| meetpoint_passes::from_ssa(code).unwrap());
    assert_ne!(after, before);
    check::same_behavior(&before, &after).unwrap();
}

#[test]
fn passes_only_narrow_what_a_program_with_poison_can_do() {
    let pipelines = Vec::from_iter(Pass::all().into_iter().map(alone));
    for before in (0..300).map(poison::Program::random) {
        let runs = before.explore(Model::Deferred);
        for pipeline in &pipelines {
            let mut after = before.clone();
            if pipeline.run(&mut after) == Ok(true) && after.placed().all(|(inst, _)| inst < 32) {
                runs.check_program(&after).unwrap();
            }
        }
    }
}

#[test]
fn what_touches_a_register_stays() {
    let mut code: poison::Program =
        "b0: write v0; v3 = read; write v1; v5 = read; print v3; return v5".parse().unwrap();
    assert_eq!(meetpoint_passes::optimize(&mut code), Ok(false), "{code}");
}
