//! What the passes do with `!llvm.loop`.

use meetpoint::DominatorTree;

use crate::{counted, loop_count, rewritten, while_loop, with_function};

const NOTE: &str = ", !llvm.loop !0";

fn noted(text: String, property: &str) -> String {
    format!("{text}!0 = distinct !{{!0, !1}}\n!1 = !{{!\"llvm.loop.{property}}}\n")
}

#[test]
fn a_rotated_loop_keeps_its_note_and_its_guard_gets_none() {
    let after = rewritten("loop-rotate", &noted(while_loop("", NOTE), "unroll.disable\""));
    let branches = Vec::from_iter(after.lines().filter(|line| line.contains("br i1")));
    assert_eq!(
        Vec::from_iter(branches.iter().map(|it| it.ends_with(NOTE))),
        [false, true],
        "{after}"
    );
    assert_eq!(after.matches(NOTE).count(), 1, "{after}");
    with_function(&after, |function| {
        let tree = DominatorTree::new(function);
        let noted =
            function.all_instructions().find(|it| it.text().contains(NOTE)).unwrap().block();
        assert!(
            function.successors_of(noted).iter().any(|&it| tree.dominates(it, noted)),
            "{after}"
        );
    });
}

#[test]
fn unrolling_heeds_the_note() {
    // Whether a short loop goes, and a long one.
    let cases = [
        ("mustprogress\"", [true, false]),
        ("unroll.disable\"", [false, false]),
        ("unroll.count\", i32 1", [false, false]),
        ("disable_nonforced\"", [false, false]),
        ("unroll.count\", i32 2", [true, false]),
        ("unroll.full\"", [true, true]),
        ("unroll.enable\"", [true, true]),
    ];
    for (property, expected) in cases {
        let goes = |iterations| {
            let before = noted(counted(iterations, "call void @use(i32 %i)", NOTE), property);
            let after = rewritten("loop-unroll", &before);
            let left =
                [loop_count(&after), after.matches(NOTE).count(), after.matches("call ").count()];
            assert!(left == [1, 1, 1] || left == [0, 0, iterations], "{after}");
            left[0] == 0
        };
        assert_eq!([4, 200].map(goes), expected, "{property}");
    }
}

#[test]
fn a_note_against_unrolling_outlasts_the_pipeline() {
    let before = noted(while_loop("", NOTE).replace("%i, %n", "%i, 3"), "unroll.disable\"");
    let after = rewritten("optimize", &before);
    assert_eq!([loop_count(&after), after.matches(NOTE).count()], [1, 1], "{after}");
}
