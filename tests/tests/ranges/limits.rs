//! Both sides of each limit in `docs/ranges.md`.

use meetpoint::code::Analyses;

use crate::{counted, function, loop_count, repeat, rewritten, while_loop, with_function};

const STORE: &str = "store volatile i32 %i, ptr %p\n";

/// The greatest size for which `works`, which fails for the next.
#[track_caller]
fn assert_limit(most: usize, works: impl Fn(usize) -> bool) {
    assert_eq!([most, most + 1].map(&works), [true, false]);
}

/// Whether `%last` is found to be true, after branches on each of the `conditions`.
fn follows(definitions: &str, conditions: &[String], last: &str) -> bool {
    let branch = |i: usize| {
        format!("%c{i} = {}\nbr i1 %c{i}, label %b{i}, label %end\nb{i}:\n", conditions[i])
    };
    let branches = repeat(conditions.len(), branch);
    let text =
        function(&format!("{definitions}{branches}%last = {last}\nbr label %end\nend: ret void"));
    with_function(&text, |it| {
        let last = it.values().find(|&value| it.value_name(value) == "%last").unwrap();
        Analyses::new(it).ranges().of(last).unwrap().truth() == Some(true)
    })
}

#[test]
fn a_chain_of_up_to_15_relations_decides_a_compare() {
    assert_limit(15, |count| {
        let loads = repeat(count + 1, |i| format!("%v{i} = load volatile i32, ptr %p\n"));
        let links = Vec::from_iter((0..count).map(|i| format!("icmp ult i32 %v{i}, %v{}", i + 1)));
        follows(&loads, &links, &format!("icmp ult i32 %v0, %v{count}"))
    });
}

#[test]
fn the_latest_8_facts_about_a_value_are_searched() {
    assert_limit(8, |count| {
        let loads = repeat(count, |i| format!("%v{i} = load volatile i32, ptr %p\n"));
        let links = Vec::from_iter((0..count).map(|i| format!("icmp ule i32 %x, %v{i}")));
        follows(&loads, &links, "icmp ule i32 %x, %v0")
    });
}

#[test]
fn a_branch_is_carried_back_through_3_operations_under_its_compare() {
    assert_limit(3, |count| {
        let sums = repeat(count, |i| format!("%v{} = add i32 %v{i}, 1\n", i + 1));
        let definitions = format!("%v0 = load i32, ptr %p\n{sums}");
        follows(&definitions, &[format!("icmp eq i32 %v{count}, 100")], "icmp ult i32 %v0, 100")
    });
}

#[test]
fn the_default_of_a_switch_learns_from_64_cases() {
    assert_limit(64, |count| {
        let cases = repeat(count, |i| format!("i32 {i}, label %end\n"));
        let switch = format!("switch i32 %x, label %other [\n{cases}]\nother:\n");
        follows(&switch, &[], &format!("icmp uge i32 %x, {count}"))
    });
}

fn has_count(text: &str) -> bool {
    with_function(text, |it| Analyses::new(it).induction()[0].most_back_edges.is_some())
}

#[test]
fn a_step_is_followed_through_7_operations() {
    assert_limit(7, |count| {
        let sums = repeat(count - 1, |i| format!("%v{} = add i32 %v{i}, 2\n", i + 1));
        let text =
            counted(100, &sums, "").replace("add i32 %i", &format!("add i32 %v{}", count - 1));
        has_count(&text.replace("%v0", "%i"))
    });
}

#[test]
fn the_condition_of_an_exit_is_taken_apart_3_deep() {
    assert_limit(3, |count| {
        let parts = repeat(count, |i| format!("%m{} = and i1 %m{i}, %other\n", i + 1));
        let text =
            counted(100, "%other = load volatile i1, ptr %p", "").replace("%more =", "%m0 =");
        has_count(&text.replace("br i1 %more", &format!("{parts}br i1 %m{count}")))
    });
}

#[test]
fn a_counter_that_wraps_is_counted_up_to_128_bits() {
    assert_limit(128, |width| {
        let text = counted(100, "", "").replace("%i, 1", "%i, 3").replace("ult", "ne");
        has_count(&text.replace("i32", &format!("i{}", width.max(8))))
    });
}

#[test]
fn a_header_that_costs_up_to_16_is_rotated() {
    // The compare and the branch cost one each.
    assert_limit(16, |cost| {
        let before = while_loop(&STORE.repeat(cost.saturating_sub(2)), "");
        rewritten("loop-rotate", &before) != before
    });
}

fn is_unrolled(text: &str) -> bool {
    loop_count(&rewritten("loop-unroll", text)) == 0
}

#[test]
fn up_to_64_iterations_are_unrolled() {
    assert_limit(64, |iterations| is_unrolled(&counted(iterations, STORE, "")));
}

#[test]
fn iterations_that_cost_up_to_200_are_unrolled() {
    assert_limit(200 / 10, |cost| is_unrolled(&counted(10, &STORE.repeat(cost), "")));
}

#[test]
fn a_loop_whose_constants_decide_its_exit_is_unrolled() {
    let halving = |start: usize| {
        function(&format!(
            "br label %lap
             lap: %i = phi i128 [{}, %entry], [%next, %lap]
             store volatile i128 %i, ptr %p
             %next = lshr i128 %i, 1
             %more = icmp ne i128 %next, 0
             br i1 %more, label %lap, label %end
             end: ret void",
            1_u128 << (start - 1)
        ))
    };
    assert_limit(64, |iterations| is_unrolled(&halving(iterations)));

    // It goes round only to fetch an item, and what it then passes makes it leave.
    let fetching = |has_item| {
        function(&format!(
            "br label %lap
             lap: %i = phi i32 [%x, %entry], [{has_item}, %fetch]
             %empty = icmp eq i32 %i, 0
             br i1 %empty, label %fetch, label %end
             fetch: %more = load volatile i1, ptr %p
             br i1 %more, label %lap, label %end
             end: ret void"
        ))
    };
    assert_eq!(["1", "0", "%n"].map(|it| is_unrolled(&fetching(it))), [true, false, false]);
}

#[test]
fn a_counter_is_widened_whose_step_is_no_constant() {
    let after = |flag| {
        let text = function(&format!(
            "br label %lap
             lap: %i = phi i32 [0, %entry], [%next, %lap]
             %wide = sext i32 %i to i64
             store volatile i64 %wide, ptr %p
             %next = add {flag} i32 %i, %x
             %more = icmp slt i32 %next, %n
             br i1 %more, label %lap, label %end
             end: ret void"
        ));
        rewritten("ranges", &text).contains("phi i64")
    };
    assert_eq!(["nsw", ""].map(after), [true, false]);
}

#[test]
fn a_note_may_ask_for_16384_more_lines() {
    // An iteration has eight lines.
    assert_limit(16_384 / 8 + 1, |iterations| {
        let text = counted(iterations, &STORE.repeat(4), ", !llvm.loop !0");
        is_unrolled(&(text + "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.full\"}\n"))
    });
}

#[test]
fn a_nest_is_unrolled_3_deep() {
    assert_limit(3, |depth| is_unrolled(&crate::scale::nested_loops(depth, "2")));
}
