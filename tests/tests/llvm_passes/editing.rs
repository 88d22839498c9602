//! What single edits, and passes on small functions, make of the text.

use meetpoint::Edge;
use meetpoint::edit::{EditCode, Editor, Input};
use meetpoint_llvm::{Block, Flag, Function, Inst, Module, Value};

use crate::model::describe;
use crate::{case, edited, rewritten};

pub fn block(function: &Function<'_>, name: &str) -> Block {
    function.layout().find(|&block| function.block_name(block) == name).expect(name)
}

fn value(function: &Function<'_>, name: &str) -> Value {
    function.values().find(|&value| function.value_name(value) == name).expect(name)
}

pub fn definition(function: &Function<'_>, name: &str) -> Inst {
    let result = Some(value(function, name));
    function.all_instructions().find(|inst| inst.result() == result).expect(name).id()
}

/// `edit` turns the first function of `before` into that of `after`, both in memory and in print.
#[track_caller]
fn check(before: &str, edit: impl Fn(&mut Function<'_>), after: &str) {
    let expected = Module::parse(after).unwrap();
    let expected = describe(&expected.functions().next().unwrap().parse().unwrap());
    let found = edited(before, |function| {
        edit(function);
        assert_eq!(describe(function), expected);
        Ok(())
    });
    let found = found.unwrap();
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
fn constants_and_dropped_promises_show_in_the_views_and_the_text() {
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
  %1 = load i8, ptr %p, !range !0
  %2 = call i8 @g(i8 signext 3, ptr %p)
  %3 = add nsw i8 3,%2
  ret i8 %3
}";
    let replace = |f: &mut Function<'_>| {
        let (x, three) = (value(f, "%x"), Input::Constant(f.literal("3").unwrap()));
        f.replace_values(&|value| (value == x).then_some(three));
    };
    let weaken = |f: &mut Function<'_>| {
        f.drop_flags(definition(f, "%0"), |_| true);
        f.drop_metadata(definition(f, "%1"), |kind| kind != "range");
        f.drop_attributes(definition(f, "%2"), |name| name != "signext");
        f.drop_flags(definition(f, "%3"), |flag| flag == Flag::Nuw);
    };
    check(before, |f| [replace, weaken].iter().for_each(|edit| edit(f)), after);
    check(before, |f| [weaken, replace].iter().for_each(|edit| edit(f)), after);
}

#[test]
fn only_a_constant_is_a_literal() {
    let module = Module::parse("define void @f() { ret void }").unwrap();
    let function = module.functions().next().unwrap().parse().unwrap();
    for text in ["-7", "poison", "<i8 1, i8 2>", "@g"] {
        assert_eq!(function.literal(text).unwrap().text(), text);
    }
    assert!(["", "%x", "1 2", "i8 1", "<i8 1"].iter().all(|it| function.literal(it).is_none()));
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
    check(before, |f| f.move_instructions(&[(definition(f, "%4"), f.entry())]), after);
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
    let split = |f: &mut Function<'_>| {
        let (top, b) = (f.entry(), definition(f, "%b"));
        Editor::new(f).split_block(top, b).unwrap();
    };
    check(text, split, &text.replace("  %b =", "  br label %.split\n\n.split:\n  %b ="));
    let split_and_merge = |f: &mut Function<'_>| {
        split(f);
        let top = f.entry();
        assert!(Editor::new(f).merge_successor(top));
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
  br label %.copy
test:
  %zero = icmp eq i8 %x, 0
  br label %end

.copy:
  %zero.0 = icmp eq i8 %x, 0
  br label %end
end:
  %zero.1 = phi i1 [ %zero, %test ], [ %zero.0, %.copy ]
  ret i1 %zero.1
}";
    let copy = |f: &mut Function<'_>| {
        let (test, from) = (block(f, "test"), block(f, "side"));
        Editor::new(f).clone_blocks(&[test], &[Edge { from, slot: 0 }]).unwrap();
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
    let merged = edited(text, |f| {
        let (from, outer) = (block(f, "inner"), block(f, "outer"));
        assert!(Editor::new(f).redirect_edge(Edge { from, slot: 1 }, from, &[]) && from != outer);
        Ok(())
    });
    assert!(merged.unwrap().ends_with("br i1 %c, label %inner, label %inner\n}"));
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
