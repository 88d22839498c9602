//! What `docs/passes.md#simplify` says of `simplify` and `jump-threading`, on both sides of each limit.

#[path = "../../../benches/src/simplify/shapes.rs"]
mod shapes;

use crate::{repeat, rewritten};

/// The body of a function after `passes`. Semicolons stand for line breaks in `body`.
fn after(passes: &str, body: &str) -> String {
    let text = format!(
        "@a = global i32 0\n@b = global i32 0\n!0 = distinct !{{!0}}
         declare void @use(...)\ndeclare void @mark()\ndeclare i1 @get()\ndeclare void @llvm.assume(i1)
         declare void @reads() memory(read)
         declare void @convergent() convergent\ndeclare void @unique() noduplicate
         define i32 @f(i1 %c, i1 %d, i32 %x, i32 %y, ptr %p, ptr %q, float %f) {{\nentry:\n{}\n}}\n",
        body.replace(';', "\n")
    );
    rewritten(passes, &text).unwrap().split_once("entry:").unwrap().1.to_owned()
}

/// Each row has a body, some text, and how often the result must hold that.
#[track_caller]
fn check(passes: &str, rows: &[(impl AsRef<str>, &str, usize)]) {
    for (body, text, count) in rows {
        let (body, result) = (body.as_ref(), after(passes, body.as_ref()));
        assert_eq!(result.matches(text).count(), *count, "`{text}` in\n{result}\nfrom\n{body}");
    }
}

#[test]
fn a_diamond_of_up_to_three_cheap_instructions_becomes_a_select() {
    let diamond = |left: &str, right: &str| {
        format!(
            "br i1 %c, label %l, label %r; l: {left}; br label %m; r: {right}; br label %m
             m: %v = phi i32 [%s, %l], [%t, %r]; ret i32 %v"
        )
    };
    let (add, mul) = ("%s = add i32 %x, %y", "%t = mul i32 %x, %y");
    let rows = [
        (diamond(add, mul), "select", 1),
        (diamond(add, "%u = xor i32 %x, 5; %t = mul i32 %u, %y"), "select", 0),
        (diamond(add, "%t = udiv i32 %x, 7"), "select", 0),
        // What both arms compute counts once, and keeps the promises of both.
        (
            diamond("%s = add nsw i32 %x, %y", "%u = add nsw i32 %x, %y; %t = mul i32 %u, %y"),
            "select",
            1,
        ),
        (diamond("%s = add nsw i32 %x, %y", "%u = add i32 %x, %y; %t = mul i32 %u, %y"), "nsw", 0),
    ];
    check("simplify", &rows);
}

#[test]
fn a_cut_or_a_test_of_a_join_moves_to_the_edges_that_undo_it() {
    let joined = |left: &str, right: &str, test: &str| {
        format!(
            "br i1 %c, label %l, label %r; l: call void @mark(); %s = {left}; br label %m
             r: %t = {right}; br label %m
             m: %v = phi i8 [%s, %l], [%t, %r]; %u = {test}; call void (...) @use(i1 %u); ret i32 0"
        )
    };
    let (bit, cut) = ("zext i1 %d to i8", "trunc i8 %v to i1");
    let (order, less) = ("call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)", "icmp slt i8 %v, 0");
    let rows = [
        (joined(bit, "add i8 0, 1", cut), "phi i1 [ %d, %l ], [ true, %entry ]", 1),
        (joined(bit, "load i8, ptr %p", cut), "phi i8", 1),
        (joined(order, "add i8 0, 1", less), "icmp slt i32 %x, %y", 1),
        (joined(order, "add i8 0, 1", less), "scmp", 0),
        (joined(order, "load i8, ptr %p", less), "phi i8", 1),
    ];
    check("simplify", &rows);
}

#[test]
fn a_constant_tuple_gives_its_fields() {
    let field = |tuple: &str| {
        format!("%v = extractvalue {tuple}, 1; call void (...) @use(ptr %v); ret i32 0")
    };
    let joined = "%s = insertvalue {i32, ptr} poison, ptr %p, 1; br i1 %c, label %l, label %m
        l: call void @mark(); br label %m
        m: %t = phi {i32, ptr} [%s, %entry], [{i32 1, ptr @a}, %l];";
    let rows = [
        (field("{i32, ptr} {i32 1, ptr @a}"), "@use(ptr @a)", 1),
        (field("{i32, ptr} {i32 1, ptr undef}"), "@use(ptr undef)", 1),
        (field("{{i32}, ptr} {{i32} {i32 1}, ptr @a}"), "extractvalue", 1),
        (joined.to_owned() + &field("{i32, ptr} %t"), "phi ptr [ %p, %entry ], [ @a, %l ]", 1),
    ];
    check("simplify", &rows);
}

#[test]
fn an_edge_passes_the_arm_of_a_select_that_it_decides() {
    let inclusive = |bound| {
        format!(
            "br label %l; l: %i = phi i32 [0, %entry], [%next, %l]; call void (...) @use(i32 %i)
             %less = icmp ult i32 %i, {bound}; %more = add i32 %i, 1; %next = select i1 %less, i32 %more, i32 %i
             %last = icmp uge i32 %i, %x; br i1 %last, label %m, label %l; m: ret i32 0"
        )
    };
    check("simplify", &[(inclusive("%x"), "[%more, %l]", 1), (inclusive("%y"), "select", 1)]);
}

#[test]
fn a_step_forward_that_cannot_wrap_is_not_null() {
    let step = |flags: &str, bytes: i32| {
        format!(
            "%s = getelementptr {flags} i8, ptr %p, i64 {bytes}; %t = icmp ne ptr %s, null; call void (...) @use(i1 %t); ret i32 0"
        )
    };
    let rows = [
        (step("inbounds", 8), 1),
        (step("nuw", 8), 1),
        (step("", 8), 0),
        (step("inbounds", -8), 0),
    ];
    check("simplify", &rows.map(|(body, count)| (body, "@use(i1 true)", count)));
}

#[test]
fn an_edge_or_an_assumption_teaches_its_condition() {
    let given = |test: &str, then: &str| {
        format!("%t = {test}; br i1 %t, label %l, label %r; l: {then}; ret i32 0; r: ret i32 1")
    };
    let ask = |bound| format!("%u = icmp ult i32 %x, {bound}; call void (...) @use(i1 %u)");
    let (pointer, float) = ("call void (...) @use(ptr %p)", "call void (...) @use(float %f)");
    let assumed = "%t = icmp eq i32 %x, 7; call void @llvm.assume(i1 %t); ret i32 %x";
    let rows = [
        (given("icmp ult i32 %x, 5", &ask(9)), "@use(i1 true)", 1),
        (given("icmp ult i32 %x, 5", &ask(4)), "@use(i1 %u)", 1),
        (given("and i1 %c, %d", "call void (...) @use(i1 %d)"), "@use(i1 true)", 1),
        (given("or i1 %c, %d", "call void (...) @use(i1 %d)"), "@use(i1 %d)", 1),
        (given("icmp eq i32 %x, 7", "call void (...) @use(i32 %x)"), "@use(i32 7)", 1),
        (given("icmp eq ptr %p, null", pointer), "@use(ptr null)", 1),
        (given("icmp eq ptr %p, @a", pointer), "@use(ptr %p)", 1),
        (
            given("icmp eq ptr %p, %q", "call void (...) @use(ptr %p, ptr %q)"),
            "(ptr %p, ptr %q)",
            1,
        ),
        (given("fcmp oeq float %f, 0.0", float), "@use(float %f)", 1),
        (assumed.to_owned(), "ret i32 7", 1),
    ];
    check("simplify", &rows);
}

#[test]
fn repeated_values_and_decided_branches_go() {
    let twins = "br i1 %c, label %l, label %m; l: call void @mark(); br label %m
        m: %s = phi i32 [%x, %entry], [%y, %l]; %t = phi i32 [%x, %entry], [%y, %l]
        %u = phi i32 [%x, %entry], [%x, %l]; call void (...) @use(i32 %s, i32 %t, i32 %u); ret i32 0";
    let rows = [
        (twins, "phi", 1),
        (
            "%s = mul i32 %x, %y; %t = mul i32 %y, %x; %u = sub i32 %s, %t; ret i32 %u",
            "ret i32 0",
            1,
        ),
        ("br i1 %c, label %l, label %r; l: unreachable; r: ret i32 0", "br ", 0),
        // A branch that cannot be decided stays, though nothing that is read depends on it.
        ("br label %l; l: br i1 %c, label %l, label %r, !llvm.loop !0; r: ret i32 0", "br i1", 1),
    ];
    check("simplify", &rows);
}

#[test]
fn a_load_is_forwarded_past_fewer_than_128_writes_to_other_places() {
    let past = |between: &str| {
        format!("store i32 %x, ptr @a; {between}; %v = load i32, ptr @a; ret i32 %v")
    };
    let stores = |count| past(&repeat(count, |i| format!("store i32 {i}, ptr @b;")));
    let rows = [
        (stores(127), "load", 0),
        (stores(128), "load", 1),
        (past("%s = alloca i32; store i32 0, ptr %s"), "load", 0),
        (past("store i32 0, ptr %p"), "load", 1),
        (past("call void @reads()"), "load", 0),
        (past("call void @mark()"), "load", 1),
    ];
    check("simplify", &rows);
}

#[test]
fn a_volatile_or_atomic_access_stays() {
    for (kind, order, count) in [("", "", 0), ("volatile", "", 1), ("atomic", "seq_cst", 1)] {
        let access = format!("ptr %p {order}, align 4");
        let load = format!("store i32 %x, ptr %p; %v = load {kind} i32, {access}; ret i32 %v");
        let store = format!("%v = load i32, ptr %p; store {kind} i32 %v, {access}; ret i32 0");
        check("simplify", &[(load, "load", count), (store, "store", count)]);
    }
}

/// Two edges decide the branch of a block that holds `work`.
fn flagged(work: &str) -> String {
    format!(
        "br i1 %c, label %l, label %m; l: call void (...) @use(i32 1); br label %m
         m: %t = phi i1 [true, %l], [false, %entry]; {work}; br i1 %t, label %yes, label %no
         yes: ret i32 1; no: ret i32 2"
    )
}

#[test]
fn a_block_of_up_to_six_instructions_is_copied_with_a_call_counted_as_three() {
    let work = |calls, stores| {
        flagged(&("call void @mark();".repeat(calls) + &"store i32 0, ptr %p;".repeat(stores)))
    };
    for (calls, stores) in [(0, 6), (1, 3), (2, 0)] {
        let rows = [(work(calls, stores), "br i1 %t", 0), (work(calls, stores + 1), "br i1 %t", 1)];
        check("jump-threading", &rows);
    }
}

#[test]
fn a_convergent_or_noduplicate_call_is_never_copied() {
    let rows = [("@mark", 2), ("@convergent", 1), ("@unique", 1)];
    check(
        "jump-threading",
        &rows.map(|(f, count)| (flagged(&format!("call void {f}()")), f, count)),
    );
}

#[test]
fn an_edge_knows_the_branches_into_its_eight_nearest_dominators() {
    let below = |count| {
        let chain =
            repeat(count, |i| format!("b{i}: store i32 {i}, ptr %p; br label %b{};", i + 1));
        format!(
            "br i1 %d, label %top, label %b{count}; top: br i1 %c, label %b0, label %no; {chain}
             b{count}: call void @mark(); br i1 %c, label %yes, label %no; yes: ret i32 1; no: ret i32 2"
        )
    };
    check("jump-threading", &[(below(8), "@mark", 2), (below(9), "@mark", 1)]);
}

/// Each branch is decided by an assumption that dominates it only once the branch before has gone.
#[test]
fn simplify_walks_up_to_three_times() {
    let stages = |count| {
        let stage = |i| {
            let condition = if i == 0 { "true".into() } else { format!("%g{}", i - 1) };
            format!(
                "%g{i} = call i1 @get(); br i1 {condition}, label %t{i}, label %j{i}
                 t{i}: call void @llvm.assume(i1 %g{i}); call void @mark(); br label %j{i}; j{i}:;"
            )
        };
        repeat(count, stage) + "ret i32 0"
    };
    check("simplify", &[(stages(3), "br i1", 0), (stages(4), "br i1", 1)]);
}

/// The edge that passes 77 gets past one more test in each round.
#[test]
fn threading_takes_up_to_four_rounds() {
    for (count, gets_through) in [(4, true), (5, false)] {
        let cases = repeat(count, |i| format!("i32 {i}, label %m{} ", i + 1));
        let test = |i| {
            format!(
                "%t{i} = icmp ne i32 %v{i}, {i}; br i1 %t{i}, label %m{next}, label %out
                 m{next}: %v{next} = phi i32 [%v{i}, %m{i}], [%y, %side];",
                next = i + 1
            )
        };
        let body = format!(
            "br i1 %c, label %m0, label %side; side: switch i32 %x, label %m0 [{cases}]
             m0: %v0 = phi i32 [77, %entry], [%y, %side]; {} ret i32 %v{count}; out: ret i32 0",
            repeat(count, test)
        );
        let result = after("jump-threading", &body);
        let last = result.lines().find(|line| line.contains(&format!("%v{count} = phi"))).unwrap();
        assert_eq!(last.contains("77"), gets_through, "{result}");
    }
}

#[test]
fn the_header_of_a_loop_is_never_threaded() {
    let ending = |target: &str, input: &str| {
        format!(
            "br i1 %c, label %l, label %m; l: store i32 0, ptr %p; br label %m
             m: %t = phi i1 [true, %l], [false, %entry]{input}; br i1 %t, label %body, label %out
             body: %g = call i1 @get(); br label %{target}; out: ret i32 0"
        )
    };
    let rows = [(ending("out", ""), "br i1 %t", 0), (ending("m", ", [%g, %body]"), "br i1 %t", 1)];
    check("jump-threading", &rows);
}

#[test]
fn a_note_stays_on_its_loop() {
    // `m` is threaded, and the latch of the inner loop is bypassed. The outer loop has no note.
    let body = "br label %outer; outer: call void @mark(); br label %inner
        inner: %g = call i1 @get(); br i1 %g, label %more, label %m
        more: store i32 0, ptr %p; br label %m
        m: %t = phi i1 [true, %more], [false, %inner]; br i1 %t, label %latch, label %next
        latch: br label %inner, !llvm.loop !0
        next: %h = call i1 @get(); br i1 %h, label %outer, label %out; out: ret i32 0";
    let note = (body, "!llvm.loop", 1);
    check("simplify", &[note, (body, "label %inner, label %next, !llvm.loop", 1)]);
    check("jump-threading", &[note, (body, "br label %inner, !llvm.loop", 1), (body, "phi", 0)]);
    check("simplify,jump-threading", &[note, (body, "phi", 0)]);
}

#[test]
fn the_tag_of_an_option_is_threaded_through_a_phi_of_tuples() {
    let body = "br i1 %c, label %some, label %m
        some: call void @mark(); %s = insertvalue { i32, i32 } poison, i32 1, 0
        %full = insertvalue { i32, i32 } %s, i32 %x, 1; br label %m
        m: %o = phi { i32, i32 } [%full, %some], [%none, %entry]
        %tag = extractvalue { i32, i32 } %o, 0; %v = extractvalue { i32, i32 } %o, 1
        %t = trunc i32 %tag to i1; br i1 %t, label %yes, label %no; yes: ret i32 %v; no: ret i32 0";
    let body = format!("%none = insertvalue {{ i32, i32 }} poison, i32 0, 0; {body}");
    let rows = [("br i1", 1), ("{ i32, i32 }", 0), ("ret i32 %x", 1)];
    check("jump-threading,simplify", &rows.map(|(text, count)| (&body, text, count)));
}

#[test]
fn a_field_that_goes_round_a_loop_unchanged_is_taken_out_once() {
    let body = "%first = insertvalue { i32, i32 } poison, i32 %x, 0; br label %l
        l: %t = phi { i32, i32 } [%first, %entry], [%next, %l]; %v = extractvalue { i32, i32 } %t, 0
        %next = insertvalue { i32, i32 } %t, i32 5, 1; call void (...) @use(i32 %v); br label %l";
    assert!(after("simplify", body).matches("extractvalue").count() <= 1);
}

/// Checks how often each text occurs after each pass, on a shape of 100,000 instructions.
#[track_caller]
fn at_scale(shape: fn(usize) -> String, simplified: &[(&str, usize)], threaded: &[(&str, usize)]) {
    for (pass, expected) in [("simplify", simplified), ("jump-threading", threaded)] {
        let result = rewritten(pass, &shape(100_000)).unwrap();
        for &(text, count) in expected {
            assert_eq!(result.matches(text).count(), count, "`{text}` after {pass}");
        }
    }
}

#[test]
fn a_long_chain_of_compares_teaches_each_constant() {
    let branches = ("br i1", 25_000);
    at_scale(shapes::compares, &[branches, ("@use(i32 %v0)", 0)], &[branches]);
}

#[test]
fn a_long_ladder_is_threaded_into_two_paths() {
    let calls = ("call void", 40_000);
    at_scale(shapes::ladder, &[calls, ("br i1", 20_000)], &[calls, ("br i1", 1)]);
}

#[test]
fn a_long_chain_of_tags_is_threaded() {
    let calls = ("call void", 22_222);
    at_scale(shapes::tags, &[calls], &[calls, ("phi", 0), ("br i1", 11_111)]);
}

#[test]
fn a_long_chain_of_sums_becomes_one() {
    let one = [("= add", 1), ("add i32 %v0, 300000", 1)];
    at_scale(shapes::sums, &one, &[("= add", 100_000)]);
}
