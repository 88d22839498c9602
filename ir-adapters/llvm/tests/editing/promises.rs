//! Bounds, the notes of loops, and the flags that passes add.

use meetpoint::edit::Editor;
use meetpoint::meaning::{Description, Flags, Op, Semantics};
use meetpoint_llvm::Module;

use crate::{assert_has, assert_verifies, edited, read};

#[test]
fn ranges_give_bounds() {
    for (instruction, expected) in [
        ("load i8, ptr %p, !range !0", Some((0, 1))),
        ("load i8, ptr %p, !noundef !{}, !range !1", Some((250, 9))),
        ("load i8, ptr %p, !range !2", Some((100, 155))),
        ("load <2 x i8>, ptr %p, !range !0", None),
        ("load i8, ptr %p, !range !9", None),
        ("call i8 %p(), !range !0", Some((0, 1))),
        ("call noundef range(i64 1, 0) i64 %p()", Some((1, u64::MAX))),
        ("call range(i8 0, 0) i8 %p()", None),
        ("call range(i128 0, 5) i128 %p()", None),
        ("call i8 @g()", Some((255, 1))),
        ("call i16 @g()", None),
        ("call range(i8 0, 9) i8 @llvm.ctpop.i8(i8 %n)", Some((0, 8))),
    ] {
        let text = format!(
            "define void @f(ptr %p, i8 range(i8 3, -128) %n) {{ %v = {instruction}\n ret void }}
             declare range(i8 -1, 2) i8 @g()
             !0 = !{{i8 0, i8 2}}
             !1 = !{{i8 -6, i8 -2, i8 5, i8 10}}
             !2 = !{{i8 -120, i8 -100, i8 100, i8 120}}"
        );
        let (module, mut it) = (Module::parse(&text).unwrap(), Description::default());
        let function = module.functions().next().unwrap().parse().unwrap();
        function.describe(function.all_instructions().next().unwrap().id(), &mut it);
        assert_eq!(it.bounds(), expected, "{instruction}");
        assert!(expected.is_none() || it.flags().contains(Flags::ANNOTATED));
        assert_eq!(function.argument(function.values().nth(1).unwrap()).bounds, Some((3, 127)));
    }
}

#[test]
fn notes_give_hints() {
    for (properties, expected) in [
        (&["mustprogress\""][..], (None, true)),
        (&["unroll.full\""], (Some(true), false)),
        (&["unroll.enable\"", "disable_nonforced\""], (Some(true), false)),
        (&["unroll.enable\"", "unroll.disable\""], (Some(false), false)),
        (&["unroll.count\", i32 1"], (Some(false), false)),
        (&["unroll.count\", i32 4"], (None, false)),
        (&["unroll.runtime.disable\""], (None, false)),
        (&["disable_nonforced\""], (Some(false), false)),
    ] {
        let nodes =
            String::from_iter(properties.iter().map(|it| format!(", !{{!\"llvm.loop.{it}}}")));
        let text = format!(
            "define void @f() {{ br label %l\nl: br label %l, !llvm.loop !0 }}\n!0 = distinct !{{!0{nodes}}}"
        );
        let hints = read(&text, |editor| editor.loop_hints(editor.layout().last().unwrap()));
        assert_eq!((hints.unroll, hints.must_progress), expected, "{properties:?}");
    }
}

/// Adds all the flags that it can, in a module that also has `declaration`.
fn flagged(declaration: &str) -> String {
    let add = |editor: &mut Editor| {
        for inst in editor.all_instructions() {
            let (op, operands) = (editor.op(inst), Vec::from_iter(editor.operands_of(inst)));
            let flags = match op {
                Op::Add | Op::Trunc => Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP,
                Op::LShr => Flags::EXACT,
                Op::Or => Flags::DISJOINT,
                Op::ZExt => Flags::NON_NEGATIVE,
                Op::Compare(_) => Flags::SAME_SIGN,
                _ => continue,
            };
            editor.rebuild(inst, op, editor.flags(inst) | flags, &operands);
        }
    };
    let body = "%a = add i8 %x, 1\n%b = lshr i8 %a, 1\n%c = or i8 %b, 1\n%d = zext i8 %c to i32
                %e = trunc i32 %d to i16\n%f = icmp ult i16 %e, 7\nret i1 %f";
    edited(&format!("define i1 @f(i8 %x) {{\n{body}\n}}\ndeclare void @g({declaration})"), add)
}

#[test]
fn flags_are_added_as_far_as_the_release_has_them() {
    let old = ["add nuw nsw i8", "lshr exact i8", "or i8", "zext i8", "trunc i32", "icmp ult"];
    assert_has(&flagged("i8*"), &old);
    assert_has(&flagged("ptr"), &old);
    assert_has(
        &flagged("ptr dead_on_unwind"),
        &["or disjoint", "zext nneg", "trunc i32", "icmp ult"],
    );
    assert_has(
        &flagged("ptr dead_on_unwind, ptr captures(none)"),
        &["trunc nuw nsw", "icmp samesign ult"],
    );
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn llvm_accepts_the_added_flags() {
    assert_verifies("opt-14", &flagged("i8*"));
    assert_verifies("opt-22", &flagged("ptr captures(none)"));
}
