//! What the passes gain from alias metadata and constant globals, and what they must not.

use crate::rewritten;

const METADATA: &str = r#"
!0 = !{!"C"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = !{!8}
declare void @llvm.experimental.noalias.scope.decl(metadata)
"#;

const OPENS: &str = "call void @llvm.experimental.noalias.scope.decl(metadata !9)";

/// The metadata of accesses to `%p` and to `%q`, what stands before the latter, and whether they are apart.
const ROWS: [(&str, &str, &str, bool); 7] = [
    ("!tbaa !5", "!tbaa !6", "", true),
    ("!tbaa !5", "!tbaa !5", "", false),
    ("!tbaa !5", "!tbaa !4", "", false),
    ("!tbaa !5", "align 4", "", false),
    ("!alias.scope !9", "!noalias !9", "", true),
    ("!alias.scope !9", "!alias.scope !9", "", false),
    ("!alias.scope !9", "!noalias !9", OPENS, false),
];

/// In `body`, `P` and `Q` stand for the two addresses with their metadata, `^` for what stands before,
/// and semicolons part the lines.
#[track_caller]
fn assert_only_if_apart(pass: &str, body: &str, is_improved: impl Fn(&str) -> bool) {
    for (own, other, before, are_apart) in ROWS {
        let body =
            body.replace('P', &format!("ptr %p, {own}")).replace('Q', &format!("ptr %q, {other}"));
        let body = body.replace('^', before).replace(';', "\n");
        let text = format!("define i32 @f(ptr %p, ptr %q, i1 %c) {{\n{body}\n}}{METADATA}");
        let after = rewritten(pass, &text).unwrap();
        assert_eq!(is_improved(&after), are_apart, "{after}");
    }
}

#[test]
fn a_load_is_forwarded_past_a_store_that_is_apart() {
    let body = "store i32 1, P; ^; store i32 2, Q; %v = load i32, P; ret i32 %v";
    for pass in ["gvn", "dse"] {
        assert_only_if_apart(pass, body, |after| after.contains("ret i32 1"));
    }
}

#[test]
fn a_store_is_dead_past_a_load_that_is_apart() {
    let body = "store i32 1, P; ^; %v = load i32, Q; store i32 2, P; ret i32 %v";
    assert_only_if_apart("dse", body, |after| !after.contains("store i32 1"));
}

#[test]
fn a_load_leaves_a_loop_whose_store_is_apart() {
    let body = "br label %lap; lap: %v = load i32, P; ^; store i32 2, Q
        br i1 %c, label %lap, label %out; out: ret i32 %v";
    assert_only_if_apart("licm", body, |after| after.find("load") < after.find("lap:"));
}

#[test]
fn a_call_through_a_constant_vtable_becomes_direct() {
    for (kind, is_direct) in [("constant", true), ("global", false), ("weak constant", false)] {
        let text = format!(
            "@table = {kind} {{ [3 x ptr] }} {{ [3 x ptr] [ptr null, ptr @first, ptr @second] }}
             declare i32 @first(ptr)\ndeclare i32 @second(ptr)
             define i32 @f() {{
               %object = alloca {{ ptr, i32 }}
               store ptr getelementptr (i8, ptr @table, i64 8), ptr %object
               %methods = load ptr, ptr %object
               %entry = getelementptr ptr, ptr %methods, i64 1
               %method = load ptr, ptr %entry
               %v = call i32 %method(ptr %object)
               ret i32 %v
             }}\n"
        );
        let after = rewritten("optimize", &text).unwrap();
        assert_eq!(after.contains("call i32 @second(ptr %object)"), is_direct, "{after}");
    }
}
