//! What single edits, and passes on small functions, make of the text.

use meetpoint::Edge;
use meetpoint::edit::Editor;
use meetpoint::meaning::{Flags, Int};
use meetpoint_llvm::Module;
use meetpoint_passes::{Pass, Pipeline};

use crate::{Names, case, each_pass, edited, rewritten};

#[track_caller]
fn check(before: &str, edit: impl Fn(&mut Editor, Names<'_, '_>), after: &str) {
    let found = edited(before, edit);
    assert!(found == after, "{found}");
}

/// The lines that have a note on a loop, without their indentation.
fn notes(text: &str) -> Vec<&str> {
    text.lines()
        .map(str::trim)
        .filter(|it| !it.starts_with(';') && it.contains("!llvm.loop "))
        .collect()
}

#[test]
fn constants_and_dropped_promises_show_in_the_text() {
    let before = "define i8 @f(i8 %x, ptr captures(none) %p) {
top:
  %0 = udiv exact i8 1, %x ; stays
  %1 = load i8, ptr %p, !range !0, !noundef !{}, !tbaa !1
  %2 = call noundef range(i8 0, 9) i8 @g(i8 noundef signext %x, ptr dereferenceable(4) %p)
  %3 = add nuw nsw i8%x,%2
  ret i8 %3
}";
    let after = "define i8 @f(i8 %x, ptr captures(none) %p) {
top:
  %0 = udiv i8 1, 3 ; stays
  %1 = load i8, ptr %p, !range !0, !noundef !{}
  %2 = call noundef range(i8 0, 9) i8 @g(i8 noundef signext 3, ptr dereferenceable(4) %p)
  %3 = add nsw i8 3,%2
  ret i8 %3
}";
    let replace = |editor: &mut Editor, names: &Names<'_, '_>| {
        let three = editor.integer(Int::new(8, 3));
        editor.replace_value(names.value("%x"), three);
    };
    let weaken = |editor: &mut Editor, names: &Names<'_, '_>| {
        editor.drop_promises(names.definition("%0"), Flags::PROMISES);
        editor.drop_local_promises(names.definition("%1"));
        editor.drop_promises(names.definition("%3"), Flags::NO_UNSIGNED_WRAP);
    };
    check(before, |it, names| [replace, weaken].iter().for_each(|edit| edit(it, &names)), after);
    check(before, |it, names| [weaken, replace].iter().for_each(|edit| edit(it, &names)), after);
}

const ODDLY_WRITTEN: &str = "; before
define   i8 @f(i8 %x,ptr %p) {   ; header

\t%a=add nsw   i8 %x,001 ; first
  ; alone
  store   i8 %a ,ptr %p,align 1, !tbaa !0
ret i8 %a}  ; after
";

#[test]
fn a_function_that_no_pass_changes_comes_out_byte_for_byte() {
    for list in each_pass() {
        assert_eq!(rewritten(&list, ODDLY_WRITTEN).unwrap(), ODDLY_WRITTEN, "{list}");
    }
}

#[test]
fn so_do_the_instructions_that_a_pass_leaves_alone() {
    for (list, needless) in [
        ("dce", "%dead = mul i8 %x, %x"),
        ("sccp", "%known = mul i8 2, 3"),
        ("gvn", "%twin = add nsw i8 1, %x"),
        ("to-ssa", "%slot = alloca i8"),
        ("optimize", "%dead = mul i8 %x, %x"),
    ] {
        let text = ODDLY_WRITTEN.replace("; first\n", &format!("; first\n  {needless}\n"));
        assert_eq!(rewritten(list, &text).unwrap(), ODDLY_WRITTEN, "{list}");
    }
}

#[test]
fn debug_records_stay_put_when_instructions_move() {
    let before = "define i8 @f(i8 %0, i1 %c) {
  br i1 %c, label %2, label %5
2:                                                ; preds = %1
  %3 = add i8 %0, 1
    #dbg_value(i8 %3, !1, !DIExpression(), !2)
  %4 = mul i8 %0, 3, !dbg !2
  br label %5
5:                                                ; preds = %2, %1
  ret i8 %0
}";
    let after = "define i8 @f(i8 %0, i1 %c) {
  %2 = mul i8 %0, 3, !dbg !2
  br i1 %c, label %3, label %5
3:                                                ; preds = %1
  %4 = add i8 %0, 1
    #dbg_value(i8 %4, !1, !DIExpression(), !2)
  br label %5
5:                                                ; preds = %3, %1
  ret i8 %0
}";
    check(
        before,
        |it, names| it.move_instructions(&[(names.definition("%4"), names.block("1"))]),
        after,
    );
}

#[test]
fn a_split_block_merges_back_with_its_debug_records() {
    let text = "define i8 @f(i8 %x) {
top:
  %a = add i8 %x, 1
  %b = add i8 %a, 1
    #dbg_value(i8 %b, !1, !DIExpression(), !2)
  ret i8 %b
}";
    let split = |it: &mut Editor, names: Names<'_, '_>| {
        it.split_block(names.definition("%b")).unwrap();
    };
    check(text, split, &text.replace("  %b =", "  br label %.block\n\n.block:\n  %b ="));
    let split_and_merge = |it: &mut Editor, names: Names<'_, '_>| {
        split(it, names);
        assert!(it.merge_successor(it.entry_blocks()[0]));
    };
    check(text, split_and_merge, text);
}

#[test]
fn a_copied_block_gets_names_and_its_values_get_phis() {
    let before = "define i1 @f(i8 %x, i1 %c) {
top:
  br i1 %c, label %test, label %side
side:
  br label %test
test:
  %zero = icmp eq i8 %x, 0
  br label %end
end:
  ret i1 %zero
}";
    let after = "define i1 @f(i8 %x, i1 %c) {
top:
  br i1 %c, label %test, label %side
side:
  br label %.edge
test:
  %zero = icmp eq i8 %x, 0
  br label %end

.edge:
  %zero.0 = icmp eq i8 %x, 0
  br label %end
end:
  %zero.1 = phi i1 [ %zero, %test ], [ %zero.0, %.edge ]
  ret i1 %zero.1
}";
    let copy = |it: &mut Editor, names: Names<'_, '_>| {
        let (test, from) = (names.block("test"), names.block("side"));
        it.clone_blocks(&[test], &[Edge { from, slot: 0 }]).unwrap();
    };
    check(before, copy, after);
}

#[test]
fn a_note_follows_its_loop_to_the_new_latch() {
    let text = "define void @f(i1 %c) {
top:
  br label %lap
lap:
  br i1 %c, label %lap, label %end, !llvm.loop !0
end:
  ret void
}";
    let split = rewritten("split-critical-edges", text).unwrap();
    assert_eq!(notes(&split), ["br label %lap, !llvm.loop !0"]);
    let restored = rewritten("simplify-cfg", &split).unwrap();
    assert_eq!(notes(&restored), ["br i1 %c, label %lap, label %end, !llvm.loop !0"]);
}

#[test]
fn a_branch_that_closes_two_loops_keeps_its_note_for_the_inner() {
    let simplified = rewritten("loop-simplify", &case("simplify_exit_is_outer_header.ll")).unwrap();
    let [note] = notes(&simplified)[..] else { panic!("{simplified}") };
    assert!(note.starts_with("br i1 %again, label %cell,"), "{simplified}");
}

/// The note may promise that the inner loop ends, which the outer does not.
#[test]
fn a_note_is_dropped_when_two_loops_become_one() {
    let text = "define void @f(i1 %c) {
top:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %outer, !llvm.loop !0
}";
    let merged = edited(text, |it, names| {
        let from = names.block("inner");
        assert!(it.redirect_edge(Edge { from, slot: 1 }, from, &[]));
    });
    assert!(merged.ends_with("br i1 %c, label %inner, label %inner\n}"), "{merged}");
}

/// The branch that closed both loops now closes only the outer, which may not end.
#[test]
fn sccp_leaves_a_note_only_on_its_own_loop() {
    let text = |condition| {
        format!(
            "define void @f() {{
top:
  br label %outer
outer:
  br label %inner
inner:
  br i1 {condition}, label %inner, label %outer, !llvm.loop !0
}}"
        )
    };
    assert_eq!(notes(&rewritten("sccp", &text(false)).unwrap()), [""; 0]);
    assert_eq!(notes(&rewritten("sccp", &text(true)).unwrap()), ["br label %inner, !llvm.loop !0"]);
}

/// The loop at `%own` stays as it is. The cycle around it becomes a new loop, which has no note.
#[test]
fn make_reducible_leaves_a_note_only_on_its_own_loop() {
    let text = "define void @f(i1 %c, i1 %d) {
top:
  br i1 %c, label %left, label %right
left:
  br label %own
own:
  br i1 %d, label %own, label %right, !llvm.loop !0
right:
  br label %left, !llvm.loop !1
}";
    let after = rewritten("make-reducible", text).unwrap();
    let [own, other] = notes(&after)[..] else { panic!("{after}") };
    assert!(own.starts_with("br i1 %d, label %own,") && own.ends_with("!0"), "{after}");
    // This edge closes no loop, before or after.
    assert_eq!(other, "br label %left, !llvm.loop !1");
}

#[test]
fn tokens_and_handles_get_no_phis() {
    let closed = rewritten("lcssa", &case("lcssa_token_like_live_out.ll")).unwrap();
    let (_, done) = closed.split_once("\ndone:\n").unwrap();
    assert!(done.starts_with("  %next.0 = phi i32 [ %next, %loop ]\n  call"), "{closed}");
}

#[test]
fn a_block_whose_address_is_taken_stays() {
    let text = "@to = global [2 x ptr] [ptr blockaddress(@f, %2), ptr blockaddress(@f, %3)]
define i8 @f(i8 %x) {
  br label %1
1:
  br label %2
2:
  ret i8 %x
3:
  br label %2
}";
    let expected = "@to = global [2 x ptr] [ptr blockaddress(@f, %1), ptr blockaddress(@f, %2)]
define i8 @f(i8 %x) {
  br label %1
1:
  ret i8 %x
2:
  unreachable
}";
    assert_eq!(rewritten("simplify-cfg", text).unwrap(), expected);
}

#[test]
fn a_switch_on_a_constant_takes_the_case_that_has_its_value() {
    for (condition, case, result) in [("-1", "255", 1), ("3", "4", 0), ("4", "4", 1)] {
        let text = format!(
            "define i8 @f() {{ switch i8 {condition}, label %no [ i8 {case}, label %yes ]
             no: ret i8 0 yes: ret i8 1 }}"
        );
        let folded = rewritten("simplify-cfg", &text).unwrap();
        assert!(
            folded.matches("ret i8").count() == 1 && folded.contains(&format!("ret i8 {result}"))
        );
    }
    // We do not read numbers that are written so.
    let text = "define i8 @f() { switch i8 4, label %no [ i8 s0x4, label %yes ] no: ret i8 0 yes: ret i8 1 }";
    assert_eq!(rewritten("simplify-cfg", text).unwrap(), text);
}

#[test]
fn the_landing_pad_of_a_callbr_keeps_its_edges() {
    let text = r#"define i32 @f() {
top:
  %v = callbr i32 asm "", "=r,!i,!i"() to label %on [label %pad, label %pad]
on:
  ret i32 %v
pad:
  %w = call i32 @llvm.callbr.landingpad.i32(i32 %v)
  ret i32 %w
}"#;
    assert_eq!(rewritten("split-critical-edges", text).unwrap(), text);
}

#[test]
fn packing_changes_nothing_that_is_printed() {
    let mut changed = 0;
    for (name, text) in crate::samples() {
        let Ok(module) = Module::parse(&text) else { continue };
        for function in module.functions().filter_map(|it| it.parse().ok()) {
            let [plain, packed] = [false, true].map(|packs| {
                let rewrite = function.rewrite(&mut Editor::default(), |editor| {
                    meetpoint_passes::optimize(editor)?;
                    if packs {
                        *editor = editor.pack().unpack().pack().unpack();
                    }
                    editor.verify()
                });
                rewrite.ok().map(|it| module.write([it]))
            });
            changed += usize::from(plain.as_ref().is_some_and(|it| *it != text));
            // A new phi lists its inputs in the order of the edges, which packing puts in that of the blocks.
            let sorted = |text: Option<String>| {
                let line = |it: &str| {
                    let mut parts = Vec::from_iter(it.split_inclusive(['[', ']']));
                    parts.sort_unstable();
                    if it.contains(" = phi ") { parts.concat() } else { it.to_owned() }
                };
                text.map(|text| Vec::from_iter(text.lines().map(line)))
            };
            assert_eq!(sorted(plain), sorted(packed), "{name}");
        }
    }
    assert!(changed > 50, "{changed}");
}

#[test]
fn a_refusal_names_its_line_after_packing() {
    let text = "define void @f(i32 %x) {\n%dead = add i32 %x, 1\n%a = add i32 %x, 2\ncall void @use(i32 %a)\nret void\n}";
    let refuse = Pass::refusing("refuse", |editor| {
        Err::<(), _>(editor.refusal(editor.all_instructions()[1], "no calls"))
    });
    let pipeline = Pipeline::from_iter([Pass::named("inline").unwrap(), refuse]);
    let error = Module::parse(text).unwrap().rewrite(|it| pipeline.run_on_module(it)).unwrap_err();
    assert!(error.to_string().starts_with("4:1"), "{error}");
}
