//! Misuse gets a clear error, and leaves the code as it was.

use std::fmt::Debug;

use meetpoint::code::Analyses;
use meetpoint::edit::{Editable, Editor, Refusal};
use meetpoint::ssa::{Method, construct, destruct};
use meetpoint_passes::{Pass, Pipeline, from_ssa, sccp};
use meetpoint_reference::ssa::{EditableProgram, Joins};

use crate::parse;

const DIAMOND: &str = "b0(v0): store s0 1; v1 = op v0; v2 = add 1 2; branch v0 b1 b2(v1)
    b1: store s0 2; v3 = op v1; jump b2(v2)
    b2(v4): v5 = load s0; return v1 v4 v5";

fn editable(text: &str) -> EditableProgram {
    EditableProgram::new(parse(text), Joins::Parameters)
}

#[track_caller]
fn assert_refused<T: Debug>(
    mut code: EditableProgram,
    misuse: impl FnOnce(&mut EditableProgram) -> Result<T, Refusal<usize, usize>>,
    cause: &str,
) {
    let before = code.to_program();
    let refusal = misuse(&mut code).unwrap_err();
    assert!(refusal.reason.contains(cause), "{refusal}");
    assert_eq!(code.to_program(), before);
}

#[test]
fn a_plan_of_each_kind_applies_only_to_the_code_that_it_was_made_for() {
    let code = editable(DIAMOND);
    let construction = construct(&code, Method::Cytron);
    let repair = Analyses::new(&code).repair([(1, 3)]);
    let live = Analyses::new(&code).live_code();
    let destruction = destruct(&code).unwrap();
    let plans: [&dyn Fn(&mut EditableProgram) -> _; 4] = [
        &|code| construction.apply(code),
        &|code| repair.apply(code),
        &|code| live.apply(code).map(drop),
        &|code| destruction.apply(code).map(drop),
    ];
    for apply in plans {
        let mut applied = code.clone();
        apply(&mut applied).unwrap();
        assert_ne!(applied.to_program(), code.to_program());
        assert_refused(applied, apply, "changed since the plan was made");

        let mut edited = code.clone();
        assert!(meetpoint_passes::split_critical_edges(&mut edited));
        assert_refused(edited, apply, "changed since the plan was made");
    }
}

#[test]
fn code_that_is_not_in_ssa_form_is_refused_by_every_pass() {
    for text in [
        "b0(v0): v1 = add 1 2; v1 = add v1 v0; return v1",
        "b0(v0): branch v0 b1 b2\n b1: v1 = add 1 2; jump b2\n b2: return v1",
        "b0(v0): v1 = add v2 1; v2 = add 1 2; return v1",
        "b0(v0): return v7",
    ] {
        for pass in Pass::all() {
            assert_refused(editable(text), |code| Pipeline::from_iter([pass]).run(code), "defin");
        }
    }
}

#[test]
#[should_panic = "the pass cannot run"]
fn a_pass_that_returns_no_error_panics_instead() {
    sccp(&mut editable("b0(v0): v1 = add 1 2; v1 = add v1 v0; return v1"));
}

fn remove_what_is_read(editor: &mut Editor) {
    editor.remove_instruction(editor.all_instructions()[1]);
}

#[test]
fn an_edit_that_leaves_a_dangling_read_is_not_written_back() {
    assert_refused(editable(DIAMOND), |code| code.edit(remove_what_is_read), "not available");
    let sink_past_a_read = |editor: &mut Editor| {
        let insts = editor.all_instructions();
        editor.move_before(insts[1], *insts.last().unwrap());
    };
    assert_refused(editable(DIAMOND), |code| code.edit(sink_past_a_read), "not available");
}

#[test]
fn a_verifying_pipeline_names_the_pass_that_broke_the_code() {
    let passes = [Pass::new("careless", remove_what_is_read), Pass::named("dce").unwrap()];
    let pipeline = Pipeline::from_iter(passes).verifying(true);
    assert_refused(editable(DIAMOND), |code| pipeline.run(code), "after `careless`");
}

#[test]
fn a_block_is_not_bypassed_if_its_join_is_read_later() {
    for (read, is_bypassed) in [("v1", false), ("v2", true)] {
        let mut code = editable(&format!(
            "b0(v0): branch v0 b1 b2\n b1: jump b3(1)\n b2: jump b3(2)
             b3(v1): jump b4(v1)\n b4(v2): return {read}"
        ));
        let outcome = Editor::default()
            .rewrite(&mut code, |it, ids| Ok(it.bypass_block(ids.block(3).unwrap())));
        assert_eq!(outcome, Ok(is_bypassed));
    }
}

#[test]
fn the_origins_of_another_read_are_refused() {
    let (mut editor, mut other) = (Editor::default(), Editor::default());
    let earlier = editor.read(&editable(DIAMOND)).unwrap();
    let foreign = other.read(&editable("b0: return")).unwrap();
    assert!(editor.written(&foreign).is_err() && other.written(&earlier).is_err());
    let own = editor.read(&editable(DIAMOND)).unwrap();
    assert!(editor.written(&earlier).unwrap_err().reason.contains("another function"));
    assert!(editor.written(&own).is_ok());
}

#[test]
fn no_pass_runs_on_a_working_copy_that_has_left_ssa_form() {
    let pipeline = Pipeline::from_iter([Pass::refusing("out", from_ssa), Pass::new("sccp", sccp)]);
    assert_refused(editable(DIAMOND), |code| pipeline.run(code), "left SSA form");
}
