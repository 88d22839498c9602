//! `!tbaa`, `!alias.scope` and `!noalias`.

use std::process::Command;

use meetpoint::meaning::{Flags, Op};

use crate::{all, assert_has, edited, read, run};

const NODES: &str = r#"
!0 = !{!"C"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"S", !2, i64 0, !2, i64 4, !1, i64 8}
!5 = !{!"T", !3, i64 0, !4, i64 4}
!6 = !{!"another language"}
!7 = !{!"float", !6, i64 0}
!8 = !{!"int", !1, i64 0}
!9 = !{!"One", !2, i64 0}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!5, !2, i64 8}
!16 = !{!7, !7, i64 0}
!17 = !{!8, !8, i64 0}
!18 = !{!9, !2, i64 0}
!19 = !{!4, !1, i64 8}
!20 = !{!4, !1, i64 0}
!30 = distinct !{!30}
!31 = distinct !{!31}
!32 = distinct !{!32, !30}
!33 = distinct !{!33, !30}
!34 = distinct !{!34, !31}
!35 = !{!32}
!36 = !{!32, !33}
!37 = !{!32, !33, !34}
!38 = !{!34}
"#;

fn module(tags: &[String]) -> String {
    let parameters = Vec::from_iter((0..tags.len()).map(|index| format!("ptr %p{index}")));
    let store = |(index, tag)| format!("  store i32 {index}, ptr %p{index}, {tag}\n");
    let stores = String::from_iter(tags.iter().enumerate().map(store));
    format!("define void @f({}) {{\n{stores}  ret void\n}}{NODES}", parameters.join(", "))
}

fn are_apart(first: &str, second: &str, more_nodes: &str) -> bool {
    read(&(module(&[first.into(), second.into()]) + more_nodes), |editor| {
        let [a, b] = [0, 1].map(|it| editor.tags(all(editor, Op::Store)[it]).unwrap_or_default());
        a.differ_in_type(&b) || a.differ_in_scope(&b)
    })
}

#[test]
fn types_and_fields_keep_accesses_apart() {
    let differ = |a, b| are_apart(&format!("!tbaa !{a}"), &format!("!tbaa !{b}"), "");
    for (a, b) in [(11, 12), (13, 14), (13, 15), (12, 15), (2, 3), (11, 19)] {
        assert!(differ(a, b), "{a} {b}");
    }
    for (a, b) in [(10, 15), (11, 15), (14, 15), (11, 16), (13, 17), (13, 18), (13, 20), (11, 99)] {
        assert!(!differ(a, b), "{a} {b}");
    }
    let cycle = "!40 = !{!\"a\", !40, i64 0}\n!41 = !{!40, !40, i64 0}\n!42 = !{!40, !2, i64 0}";
    assert!(!are_apart("!tbaa !41", "!tbaa !42", cycle));
}

#[test]
fn all_the_scopes_of_one_domain_must_be_listed() {
    let differ = |a, b| {
        are_apart(&format!("!alias.scope !{a}"), &format!("!noalias !{b}"), "!40 = !{!32, !99}")
    };
    assert!(differ(35, 35) && differ(35, 36) && differ(37, 38) && differ(37, 36));
    assert!(!differ(36, 35) && !differ(35, 38) && !differ(40, 35));
}

#[test]
fn only_the_first_sets_of_scopes_get_a_bit() {
    let node = |it| format!("!{it}0 = distinct !{{!{it}0, !30}}\n!{it}1 = !{{!{it}0}}\n");
    let tags = Vec::from_iter((10..50).map(|it| format!("!alias.scope !{it}1, !noalias !{it}1")));
    read(&(module(&tags) + &String::from_iter((10..50).map(node))), |editor| {
        let tags = all(editor, Op::Store).into_iter().filter_map(|it| editor.tags(it));
        assert_eq!(tags.filter(|it| it.differ_in_scope(it)).count(), 32);
    });
}

#[test]
fn a_weakened_access_loses_its_tags() {
    let text = format!(
        "define i32 @f(ptr %p) {{
           call void @llvm.experimental.noalias.scope.decl(metadata !35)
           %v = load i32, ptr %p, !tbaa !11, !range !{{i32 0, i32 2}}, !alias.scope !35, !noalias !38
           ret i32 %v
         }}{NODES}"
    );
    assert!(read(&text, |editor| editor
        .flags(all(editor, Op::Call)[0])
        .contains(Flags::OPENS_SCOPE)));
    let text =
        edited(&text, |editor| editor.drop_promises(all(editor, Op::Load)[0], Flags::PROMISES));
    assert_has(&text, &["load i32, ptr %p\n"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_keeps_apart_all_that_we_do() {
    let lists =
        (35..39).flat_map(|it| ["alias.scope", "noalias"].map(|kind| format!("!{kind} !{it}")));
    let tags = Vec::from_iter((10..21).map(|it| format!("!tbaa !{it}")).chain(lists));
    let mut opt = Command::new("opt-22");
    opt.args(["-passes=aa-eval", "-evaluate-aa-metadata", "-print-no-aliases"]);
    let printed = run(opt, &module(&tags));
    let stored = |part: &str| part.split_once("store i32 ")?.1.split_once(',')?.0.parse().ok();
    let pairs = printed.lines().filter_map(|line| line.split_once("<->"));
    let apart = Vec::from_iter(pairs.filter_map(|(a, b)| stored(a).zip(stored(b))));
    for (a, b) in (0..tags.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert!(!are_apart(&tags[a], &tags[b], "") || apart.contains(&(a, b)), "{a} {b}");
    }
}
