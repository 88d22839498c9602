//! What `ranges` makes cheaper, and only where it may.

use crate::{function, rewritten};

#[test]
fn a_counter_is_widened_only_if_it_cannot_wrap() {
    for (test, is_widened) in [("slt", true), ("ne", false)] {
        let text = function(&format!(
            "br label %top
             top: %i = phi i32 [0, %entry], [%next, %body]
             %more = icmp {test} i32 %i, %n
             br i1 %more, label %body, label %end
             body: %wide = sext i32 %i to i64
             %cell = getelementptr i32, ptr %p, i64 %wide
             store i32 %x, ptr %cell
             %next = add i32 %i, 1
             br label %top
             end: ret void"
        ));
        let after = rewritten("ranges", &text);
        assert_eq!(after.contains("phi i64"), is_widened, "{after}");
    }
}

#[test]
fn a_division_is_narrowed_only_if_both_operands_fit() {
    for (extension, is_narrowed) in [("zext", true), ("sext", false)] {
        let text = function(&format!(
            "%a = zext i32 %x to i64
             %b = {extension} i32 %n to i64
             %quotient = udiv i64 %a, %b
             store i64 %quotient, ptr %p
             ret void"
        ));
        let after = rewritten("ranges", &text);
        assert_eq!(after.contains("udiv i32"), is_narrowed, "{after}");
    }
}
