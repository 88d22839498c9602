//! LLVM's rules on where things stand, those that differ between releases, and what a text lacks.

use meetpoint::Edge;
use meetpoint::code::{Analyses, verify};
use meetpoint::poison::{Flaw, Model, Motion, PoisonInfo};
use meetpoint_llvm::{Function, Module};

use crate::{block, definition, edit, edited, rewritten};

/// Only LLVM 21 and later read it.
const RECENT: &str = "\ndeclare void @recent(ptr captures(none))\n";

fn ask<T>(text: &str, question: impl FnOnce(&mut Function<'_>) -> T) -> T {
    let module = Module::parse(text).unwrap();
    question(&mut module.functions().next().unwrap().parse().unwrap())
}

fn can_clone(function: &mut Function<'_>, block: &str) -> bool {
    edit(function, |editor, names| editor.can_clone(names.block(block)))
}

/// Whether `%x` may sink to `%end`.
fn may_sink(function: &Function<'_>) -> bool {
    let motion = Analyses::new(function).motion_with_aliasing(Model::Deferred);
    motion.may_sink(definition(function, "%x"), block(function, "end")).is_ok()
}

#[test]
fn a_heart_is_not_split_from_its_header() {
    let text = r#"define void @f(i1 %c) convergent {
        top: %outer = call token @llvm.experimental.convergence.entry() br label %lap
        lap: %a = xor i1 %c, 1
          %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
          %b = xor i1 %a, 1 br i1 %b, label %lap, label %end
        end: ret void }"#;
    for (first, is_split) in [("%a", false), ("%heart", false), ("%b", true)] {
        let tail = ask(text, |f| edit(f, |it, names| it.split_block(names.definition(first))));
        assert_eq!(tail.is_some(), is_split, "{first}");
    }
}

#[test]
fn no_phi_is_put_before_the_landing_pad_of_a_callbr() {
    let text = r#"define i32 @f(i32 %n) {
        top: br label %lap
        lap: %x = add i32 %n, 1
          %v = callbr i32 asm "", "=r,!i"() to label %lap [label %pad]
        pad: %w = call i32 @llvm.callbr.landingpad.i32(i32 %v) ret i32 %x }"#;
    assert!(rewritten("lcssa", text).unwrap_err().to_string().contains("none may precede"));
}

#[test]
fn the_indirect_edge_of_an_intrinsic_is_not_split() {
    let text = "define void @f(i1 %c) { top: br i1 %c, label %on, label %on
        on: callbr void @llvm.amdgcn.kill(i1 %c) to label %end [label %dead]
        end: br label %dead dead: unreachable }";
    assert!(rewritten("split-critical-edges", text).unwrap().contains("[label %dead]"));
}

#[test]
fn a_restored_stack_keeps_only_the_fixed_frame() {
    let restore = "call void @llvm.stackrestore.p0(ptr %mark)";
    for (slot, label, between, is_kept) in [
        ("i8", "", restore, true),
        ("i8, i32 4", "", restore, true),
        ("i8, i32 %n", "", "call void @g()", true),
        ("i8, i32 %n", "", restore, false),
        ("inalloca i8", "", restore, false),
        ("i8", "br label %next next:", restore, false),
    ] {
        let text = format!(
            "declare void @g() define i8 @f(i32 %n, ptr %mark) {{ {label}
               %slot = alloca {slot} \n %x = load i8, ptr %slot \n {between} br label %end
             end: ret i8 %x }}"
        );
        assert_eq!(ask(&text, |f| may_sink(f)), is_kept, "{text}");
    }
}

#[test]
fn the_declaration_of_an_intrinsic_has_no_say() {
    let text = |name: &str, attributes: &str| {
        format!(
            "declare i32 @{name}(i32) {attributes}
             define void @f() {{ top: br label %end end: %x = call i32 @{name}(i32 0) ret void }}"
        )
    };
    let harmless = "nounwind willreturn memory(none)";
    for (name, attributes, is_removed, is_copied) in [
        ("g", harmless, true, true),
        ("g", "convergent", false, false),
        ("llvm.ctpop.i32", "convergent", true, true),
        ("llvm.ssa.copy.i32", "", true, true),
        ("llvm.amdgcn.readfirstlane.i32", "", false, false),
        ("llvm.set.loop.iterations.i32", harmless, false, false),
    ] {
        let text = text(name, attributes);
        assert_eq!(!rewritten("dce", &text).unwrap().contains("call"), is_removed, "{text}");
        assert_eq!(ask(&text, |f| can_clone(f, "end")), is_copied, "{text}");
    }
}

#[test]
fn nothing_leaves_a_loop_that_disables_licm() {
    for (property, stays) in [
        (r#"!"llvm.licm.disable""#, true),
        (r#"!"llvm.licm.disable", i1 true"#, true),
        (r#"!"llvm.licm.disable", i1 false"#, false),
        (r#"!"llvm.loop.mustprogress""#, false),
    ] {
        let text = format!(
            "declare i1 @g(i32) define void @f(i32 %n) {{
             top:\n br label %lap
             lap:\n %x = mul i32 %n, %n\n %c = call i1 @g(i32 %x)\n br i1 %c, label %back, label %end
             back:\n br label %lap, !llvm.loop !0
             end:\n ret void }}
             !0 = distinct !{{!0, !1}} !1 = !{{{property}}}"
        );
        for passes in ["licm", "simplify-cfg,licm", "split-critical-edges,loop-simplify,licm"] {
            let after = rewritten(passes, &text).unwrap();
            assert_eq!(after.find("lap:") < after.find("mul"), stays, "{passes}: {after}");
        }
    }
}

#[test]
fn metadata_makes_poison_only_in_a_recent_release() {
    for promise in ["!range !{i64 0, i64 4}", "!nonnull !{}", "!align !{i64 8}"] {
        let ty = if promise.contains("range") { "i64" } else { "ptr" };
        let text = format!(
            "define void @f() {{ %slot = alloca {ty}\n %x = load {ty}, ptr %slot, {promise}\n ret void }}"
        );
        let is_free = |f: &mut Function<'_>| {
            Motion::new(&*f, Model::Deferred).may_speculate(definition(f, "%x")).is_ok()
        };
        assert!(!ask(&text, is_free) && ask(&(text + RECENT), is_free), "{promise}");
    }
}

#[test]
fn an_open_lane_may_be_undef_in_an_old_release() {
    let text = "define void @f(<2 x i8> noundef %v) {
        %x = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 poison> ret void }";
    let is_undef = |f: &mut Function<'_>| {
        let x = f.instruction(definition(f, "%x")).result().unwrap();
        PoisonInfo::new(&*f, Model::Deferred).may_be(x, Flaw::Undef)
    };
    assert!(ask(text, is_undef) && !ask(&format!("{text}{RECENT}"), is_undef));
}

#[test]
fn an_old_callbr_has_distinct_targets_and_its_result_on_one() {
    for (call, is_old) in [(r#""=r,i"(i8* blockaddress(@f, %end))"#, true), (r#""=r,!i"()"#, false)]
    {
        let text = |result| {
            format!(
                r#"define i32 @f() {{ top: %v = callbr i32 asm "", {call} to label %on [label %end]
                   on: br label %end end: ret i32 {result} }}"#
            )
        };
        assert_eq!(rewritten("simplify-cfg", &text("0")).unwrap().contains("on:"), is_old);
        assert_eq!(ask(&text("%v"), |f| verify(&*f).is_empty()), !is_old);
    }
}

#[test]
fn a_coroutine_gets_no_slot_that_a_freed_frame_may_hold() {
    let text = |early: &str, late: &str| {
        format!(
            "define void @f(token %id, ptr %frame) {{
             top: br label %lap
             lap: {early}\n %s = call i8 @llvm.coro.suspend(token none, i1 false)
               switch i8 %s, label %end [ i8 0, label %lap i8 1, label %clean ]
             clean: %m = call ptr @llvm.coro.free(token %id, ptr %frame) br label %end
             end: {late}\n ret void }}"
        )
    };
    assert!(rewritten("from-ssa", &text("%x = phi i8 [ 0, %top ], [ 1, %lap ]", "")).is_ok());
    let late = text("", "%x = phi i8 [ 0, %clean ], [ 1, %lap ]");
    assert!(rewritten("from-ssa", &late).unwrap_err().to_string().contains("frame is freed"));
    assert!(rewritten("from-ssa", &(late + RECENT)).unwrap().contains("!coro.outside.frame"));
}

#[test]
fn slots_have_typed_pointers_unless_llvm_14_is_ruled_out() {
    let text = "define i8 @f() { a: br label %b b: %v = phi i8 [ 1, %a ] ret i8 %v }";
    assert!(rewritten("from-ssa", text).unwrap().contains("i8* %v.slot"));
    assert!(rewritten("from-ssa", &format!("{text}{RECENT}")).unwrap().contains("ptr %v.slot"));
}

#[test]
fn a_dump_gets_no_slot_in_an_unknown_address_space() {
    let text = "; *** IR Dump After GVNPass on f ***
        define i8 @f() { a: br label %b b: %v = phi i8 [ 1, %a ] ret i8 %v }";
    assert!(rewritten("from-ssa", text).unwrap_err().to_string().contains("address space"));
    let whole = format!("{text} target datalayout = \"A5\"");
    assert!(rewritten("from-ssa", &whole).unwrap().contains("alloca i8, addrspace(5)"));
}

/// The store misses the byte that is loaded under every layout, so only one that is unknown says no.
#[test]
fn an_offset_is_known_only_if_the_layout_is() {
    let x86 = "target triple = \"x86_64-unknown-linux-gnu\"\n";
    let layout = |text| format!("{x86}target datalayout = \"{text}\"");
    for (field, rest, is_known) in [
        ("i64", String::new(), true),
        ("i64", "; *** IR Dump After GVNPass on f ***".into(), false),
        ("i64", "@to = global ptr @missing".into(), false),
        ("i64", "declare void @g() #0".into(), false),
        ("i64", "!0 = !{!1}".into(), false),
        ("i64", "source_filename = \"f.c\" ; *** IR Dump After GVNPass on f ***".into(), true),
        ("i64", x86.into(), false),
        ("i32", x86.into(), true),
        ("i64", format!("{x86}{RECENT}"), true),
        ("i64", layout("e-i64:64"), true),
        ("i128", layout("e-i64:64"), false),
        ("i128", layout("e-i64:64-i128:128"), true),
    ] {
        let text = format!(
            "define i8 @f(ptr %p) {{ %x = load i8, ptr %p
               %q = getelementptr {{ i8, {field} }}, ptr %p, i32 0, i32 1
               store i8 0, ptr %q br label %end end: ret i8 %x }}\n{rest}"
        );
        assert_eq!(ask(&text, |f| may_sink(f)), is_known, "{text}");
        if rest.is_empty() {
            let part = Module::parse(&text).unwrap().into_part();
            assert!(!may_sink(&part.functions().next().unwrap().parse().unwrap()));
        }
    }
}

#[test]
fn a_callee_or_a_group_that_is_missing_may_return_twice() {
    for (group, rest, is_known) in [
        ("", "declare void @g()", true),
        ("#0", "declare void @g() attributes #0 = { nounwind }", true),
        ("", "", false),
        ("#0", "declare void @g()", false),
        ("", "declare void @g() #0", false),
    ] {
        let text = format!(
            "define i8 @f(i8 %n) {{ top: br label %on
             on: %x = add i8 %n, 1 call void @g() {group} br label %end end: ret i8 %x }} {rest}"
        );
        let answers = ask(&text, |f| [may_sink(f), can_clone(f, "on")]);
        assert_eq!(answers, [is_known; 2], "{text}");
    }
}

#[test]
fn what_may_pick_a_nan_is_not_duplicated() {
    for (operation, is_repeatable) in [
        ("fadd float %n, %n", false),
        ("call float @llvm.sqrt.f32(float %n)", false),
        ("fneg nsz float %n", false),
        ("fneg float %n", true),
        ("call float @llvm.fabs.f32(float %n)", true),
    ] {
        ask(&format!("define void @f(float %n) {{ %x = {operation} ret void }}"), |f| {
            let verdict = Motion::new(&*f, Model::Deferred).may_duplicate(definition(f, "%x"));
            assert_eq!(verdict.is_ok(), is_repeatable, "{operation}");
        });
    }
}

/// `!1` is declared in the blocks that are copied, after its use in the text, and `!2` outside them.
const SCOPES: &str = "define void @f(ptr %p, i1 %c) {
top:
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  br i1 %c, label %start, label %start
access:
  store i8 0, ptr %p, !alias.scope !3, !noalias !4
  store i8 1, ptr %p, !noalias !{!1, !2}
  ret void
start:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %access
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
";

/// Copies what follows the first edge, and then that copy.
fn copy_twice(text: &str) -> String {
    edited(text, |it, names| {
        let (mut blocks, from) =
            (["access", "start"].map(|it| names.block(it)), names.block("top"));
        for _ in 0..2 {
            let copies = it.clone_blocks(&blocks, &[Edge { from, slot: 0 }]).unwrap();
            blocks = blocks.map(|block| copies[block]);
        }
    })
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_the_new_scopes() {
    let options = ["-passes=verify", "-verify-noalias-scope-decl-dom", "-S"];
    let printed = meetpoint_tests::tools::run("opt-22", &options, &copy_twice(SCOPES));
    assert_eq!(printed.matches("= distinct").count(), 4, "{printed}");
}

#[test]
fn copies_get_their_own_scopes() {
    let copied = copy_twice(SCOPES);
    for line in [
        "!5 = distinct !{!5, !0}\n!6 = !{!5}\n!7 = !{!5, !2}\n",
        "scope.decl(metadata !6)\n",
        "!alias.scope !6, !noalias !4\n",
        "!noalias !7\n",
        // A copy of a copy is in no scope.
        "store i8 0, ptr %p\n  store i8 1, ptr %p\n",
    ] {
        assert_eq!(copied.matches(line).count(), 1, "{line}{copied}");
    }
    assert!(SCOPES.lines().skip(4).all(|line| copied.contains(line)), "{copied}");

    let function = &SCOPES[..SCOPES.find("!0 =").unwrap()];
    // Nor is any copy, if the text lacks the lists.
    let blind = copy_twice(function);
    assert_eq!(blind.matches("store i8 0, ptr %p\n").count(), 2, "{blind}");
    let two = copy_twice(&format!("{}{SCOPES}", function.replace("@f", "@g")));
    assert!(two.ends_with("!10 = !{!8, !2}\n") && !two.contains("!.new"), "{two}");
}
