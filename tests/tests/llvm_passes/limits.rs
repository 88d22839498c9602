//! Both sides of each limit, and shapes on which anything quadratic would not finish.

use meetpoint::code::Analyses;
use meetpoint::edit::{Editor, MOST_ADDED};
use meetpoint::meaning::Op;
use meetpoint::memory::MemoryState;
use meetpoint::{DominanceFrontiers, DominatorTree};
use meetpoint_llvm::Module;
use meetpoint_reference::Graph;

use crate::{definition, pipeline, repeat, rewritten};

fn function(body: &str) -> String {
    format!(
        "@a = global i32 0\n@b = global i32 0\ndeclare i32 @get()\ndeclare void @use(i32)
         define void @f(i1 %c) {{\nentry:\n{body}\n}}\n"
    )
}

fn stays_in_loop(text: &str) -> bool {
    let after = rewritten("licm", text).unwrap();
    after.find("lap:").unwrap() < after.find("%x = load").unwrap()
}

#[test]
fn a_load_leaves_a_loop_of_up_to_512_writes() {
    for (count, stays) in [(512, false), (513, true)] {
        let writes = "store i32 0, ptr @b\n".repeat(count);
        let body = format!("br label %lap\nlap:\n%x = load i32, ptr @a\n{writes} br label %lap");
        assert_eq!(stays_in_loop(&function(&body)), stays, "{count}");
    }
}

#[test]
fn the_search_for_a_clobber_passes_up_to_256_states() {
    for (count, is_found) in [(256, true), (257, false)] {
        let writes = "store i32 0, ptr @b\n".repeat(count);
        let text = function(&format!("{writes} %x = load i32, ptr @a\n ret void"));
        let module = Module::parse(&text).unwrap();
        let function = module.functions().next().unwrap().parse().unwrap();
        let (search, load) =
            (Analyses::new(&function).clobber_search(), definition(&function, "%x"));
        assert_eq!(search.clone().clobber(load) == Some(MemoryState::Entry), is_found, "{count}");
        assert_eq!(search.with_budget(count).clobber(load), Some(MemoryState::Entry));
    }
}

#[test]
fn frontiers_are_computed_up_to_the_limit_that_is_given() {
    let diamond = DominatorTree::new(&Graph::new([0], [vec![1, 2], vec![3], vec![3], vec![]]));
    assert_eq!(
        [2, 1].map(|it| DominanceFrontiers::with_limit(&diamond, it).is_some()),
        [true, false]
    );
}

/// Four calls in a loop that each take `count` slots, with loads of those between them, and one of `@a`.
fn many_arguments(count: usize) -> String {
    let list = |part: fn(usize) -> String| Vec::from_iter((0..count).map(part)).join(", ");
    let (parameters, slots) =
        (list(|_| "ptr captures(none)".into()), list(|i| format!("ptr %s{i}")));
    let calls = repeat(4, |call| {
        let loads = repeat(count, |i| format!("%x{call}.{i} = load i32, ptr %s{i}\n"));
        format!("call void @big({slots})\n{loads}")
    });
    let allocas = repeat(count, |i| format!("%s{i} = alloca i32\n"));
    function(&format!(
        "{allocas} br label %lap\nlap:\n%x = load i32, ptr @a\n{calls} br label %lap"
    )) + &format!("declare void @big({parameters}) memory(argmem: readwrite)")
}

#[test]
fn a_call_with_over_32_locations_touches_everything() {
    assert!(!stays_in_loop(&many_arguments(32)) && stays_in_loop(&many_arguments(33)));
}

#[test]
fn calls_with_very_many_arguments_take_linear_time() {
    let text = many_arguments(30_000);
    assert!(rewritten("gvn,licm", &text).unwrap() == text);
}

/// `checks` branches bail out to one empty block, whose successor has `phis` phis of two inputs.
/// `last` is what the block after the checks holds.
fn bail_outs(checks: usize, phis: usize, last: &str) -> String {
    let blocks = repeat(checks, |i| {
        format!("b{i}:\n%v{i} = call i32 @get()\nbr i1 %c, label %fail, label %b{}\n", i + 1)
    });
    let joins = repeat(phis, |i| {
        format!("%r{i} = phi i32 [ 0, %fail ], [ %v{}, %b{checks} ]\n", i % checks)
    });
    let uses = repeat(phis, |i| format!("call void @use(i32 %r{i})\n"));
    function(&format!(
        "br label %b0\n{blocks}b{checks}:\n{last}\nbr label %out\nfail:\nbr label %out\nout:\n{joins}{uses}ret void"
    ))
}

const EFFECT: &str = "call void @use(i32 0)";

#[test]
fn bypassing_a_block_may_add_up_to_1000_inputs() {
    // One of the edges takes over the inputs that the block had.
    for (checks, phis, stays) in
        [(11, 100, false), (12, 91, true), (2, 1000, false), (2, 1001, true)]
    {
        let after = rewritten("simplify-cfg", &bail_outs(checks, phis, EFFECT)).unwrap();
        assert_eq!(after.contains("fail:"), stays, "{checks} by {phis}");
    }
}

#[test]
fn many_edges_through_one_block_to_many_phis_stay_linear() {
    for last in [EFFECT, ""] {
        let text = bail_outs(40_000, 40_000, last);
        assert!(rewritten("simplify-cfg", &text).unwrap().len() <= text.len() * 11 / 10);
    }
}

/// Each branch is constant only once the phi before it has gone.
#[test]
fn simplify_cfg_takes_up_to_eight_rounds() {
    for (count, left) in [(8, 0), (9, 1)] {
        let diamonds = repeat(count, |i| {
            let condition = if i == 0 { "true".into() } else { format!("%p{}", i - 1) };
            format!(
                "br i1 {condition}, label %t{i}, label %f{i}
                 t{i}: {EFFECT} br label %j{i}\n f{i}: {EFFECT} br label %j{i}
                 j{i}: %p{i} = phi i1 [ true, %t{i} ], [ %c, %f{i} ]\n"
            )
        });
        let after = rewritten("simplify-cfg", &function(&(diamonds + "ret void"))).unwrap();
        assert_eq!(after.matches("br i1").count(), left, "{after}");
    }
}

/// Each slot holds the address of the next, which is free only once that one has been promoted.
#[test]
fn promotion_takes_up_to_64_rounds() {
    for (count, left) in [(64, 0), (65, 1)] {
        let slots = repeat(count, |i| format!("%s{i} = alloca ptr\n"));
        let stores = repeat(count - 1, |i| format!("store ptr %s{}, ptr %s{i}\n", i + 1));
        let after = rewritten("to-ssa", &function(&format!("{slots}{stores}ret void"))).unwrap();
        assert_eq!(after.matches("alloca").count(), left, "{count}");
    }
}

#[test]
fn many_reads_after_a_deep_nest_get_one_phi_for_each_loop() {
    let depth = 20_000;
    let headers = repeat(depth, |i| format!("h{i}:\nbr label %h{}\n", i + 1));
    let latches = repeat(depth, |i| format!("x{}:\nbr i1 %c, label %h{i}, label %x{i}\n", i + 1));
    let reads = "call void @use(i32 %v)\n".repeat(10 * depth);
    let text = function(&format!(
        "br label %h0\n{headers}h{depth}:\n%v = call i32 @get()\nbr label %x{depth}\n{latches}x0:\n{reads}ret void"
    ));
    assert_eq!(rewritten("lcssa", &text).unwrap().matches(" phi ").count(), depth);
}

/// A loop with `count` exits, and as many values that are read after it. Each value needs a phi at each
/// exit, and one where those meet.
fn live_exits(count: usize) -> String {
    let values = repeat(count, |i| format!("%v{i} = call i32 @get()\n"));
    let exits = repeat(count, |i| {
        format!("b{i}:\nbr i1 %c, label %b{}, label %x{i}\nx{i}:\nbr label %out\n", i + 1)
    });
    let reads = repeat(count, |i| format!("call void @use(i32 %v{i})\n"));
    function(&format!(
        "br label %lap\nlap:\n{values}br label %b0\n{exits}b{count}:\nbr label %lap\nout:\n{reads}ret void"
    ))
}

/// `count` slots that are each set in one arm of a `switch`, and read where the arms meet.
fn wide_switch(count: usize) -> String {
    let slots = repeat(count, |i| format!("%s{i} = alloca i32\nstore i32 0, ptr %s{i}\n"));
    let cases = repeat(count - 1, |i| format!("i32 {i}, label %b{}\n", i + 1));
    let arms = repeat(count, |i| format!("b{i}:\nstore i32 1, ptr %s{i}\nbr label %out\n"));
    let reads =
        repeat(count, |i| format!("%l{i} = load i32, ptr %s{i}\ncall void @use(i32 %l{i})\n"));
    function(&format!(
        "{slots}%k = call i32 @get()\nswitch i32 %k, label %b0 [{cases}]\n{arms}out:\n{reads}ret void"
    ))
}

/// The working copy after `pass`, or why that refuses. The result is not printed.
fn after(pass: &str, text: &str) -> Result<Editor, String> {
    let (module, mut editor) = (Module::parse(text).unwrap(), Editor::default());
    editor.read(&module.functions().next().unwrap().parse().unwrap()).unwrap();
    pipeline(pass).verifying(false).run(&mut editor).map_err(|refusal| refusal.to_string())?;
    Ok(editor)
}

fn inputs_after(pass: &str, text: &str) -> Result<usize, String> {
    let editor = after(pass, text)?;
    Ok(editor.layout().map(|it| editor.joins(it).len() * editor.in_degree(it)).sum())
}

fn count_after(pass: &str, text: &str, is_counted: fn(Op) -> bool) -> Result<usize, String> {
    let editor = after(pass, text)?;
    let lines = editor.layout().flat_map(|block| editor.lines(block));
    Ok(lines.filter(|&line| is_counted(editor.op(line))).count())
}

#[test]
fn lcssa_names_its_limit_where_it_would_use_up_the_memory() {
    assert_eq!(inputs_after("lcssa", &live_exits(30)), Ok(2 * 30 * 30));
    let refusal = inputs_after("lcssa", &live_exits(30_000)).unwrap_err();
    assert!(refusal.contains("limit of 10000000"), "{refusal}");
}

#[test]
#[ignore = "takes long"]
fn slow_one_step_may_add_up_to_ten_million_inputs() {
    for (pass, shape, per_pair) in
        [("to-ssa", wide_switch as fn(_) -> _, 1), ("lcssa", live_exits, 2)]
    {
        let most = (MOST_ADDED / per_pair).isqrt();
        assert_eq!(inputs_after(pass, &shape(most)), Ok(per_pair * most * most), "{pass}");
        let refusal = inputs_after(pass, &shape(most + 1)).unwrap_err();
        assert!(refusal.contains("limit of 10000000"), "{pass}: {refusal}");
    }
}

#[test]
#[ignore = "takes long"]
fn slow_to_ssa_may_add_up_to_ten_million_records() {
    let records = |stores| {
        let declare = |it| format!("#dbg_declare(ptr %s, !{}, !DIExpression(), !0)\n", it + 1);
        let stores = repeat(stores, |it| format!("store i32 {it}, ptr %s\n"));
        let body = format!("%s = alloca i32\n{}{stores}ret void", repeat(1000, declare));
        let variables = repeat(1000, |it| format!("!{} = !DILocalVariable(line: {it})\n", it + 1));
        count_after("to-ssa", &(function(&body) + &variables), Op::is_record)
    };
    assert_eq!(records(10_000), Ok(MOST_ADDED));
    assert!(records(10_001).unwrap_err().contains("limit of 10000000 new lines"));
}

/// No store may stand in the block of a `catchswitch`, so each phi needs one before each `invoke`.
#[test]
#[ignore = "takes long"]
fn slow_from_ssa_may_follow_up_to_ten_million_inputs_through_pads() {
    let stores = |invokes| {
        let invoke =
            |it| format!("invoke void @use(i32 0) to label %b{it} unwind label %pad\nb{it}:\n");
        let phis = repeat(1000, |it| format!("%p{it} = phi i32 [ {it}, %pad ]\n"));
        let text = function(&format!(
            "{} ret void
             pad: %t = catchswitch within none [label %catch] unwind label %clean
             catch: %h = catchpad within %t [] unreachable
             clean: {phis} %u = cleanuppad within none [] unreachable",
            repeat(invokes, invoke)
        ));
        count_after("from-ssa", &text, |op| op == Op::Store)
    };
    // Its own input, and its load, count too.
    assert_eq!(stores(9_998), Ok(1000 * 9_998));
    assert!(stores(9_999).unwrap_err().contains("limit of 10000000 phi inputs"));
}

#[test]
fn the_walk_from_a_write_looks_at_up_to_256_blocks_and_accesses() {
    for (loads, stays) in [(254, false), (255, true)] {
        let loads = repeat(loads, |it| format!("%v{it} = load i32, ptr @b\n"));
        let text =
            function(&format!("store i32 1, ptr @a\n{loads} store i32 2, ptr @a\n ret void"));
        assert_eq!(rewritten("dse", &text).unwrap().contains("store i32 1"), stays);
    }
}

/// How many of so many `locations`, which a loop of so many `instructions` updates, it still loads after `licm`.
fn unpromoted(locations: usize, instructions: usize) -> usize {
    let update = |it| {
        format!(
            "%a{it} = load i32, ptr @g{it}\n%b{it} = add i32 %a{it}, %i\nstore i32 %b{it}, ptr @g{it}\n"
        )
    };
    let (updates, globals) =
        (repeat(locations, update), repeat(locations, |it| format!("@g{it} = global i32 0\n")));
    let padding =
        repeat(instructions - 3 * locations - 3, |it| format!("%p{it} = add i32 %i, {it}\n"));
    let text = function(&format!(
        "br label %lap
         lap: %i = phi i32 [0, %entry], [%next, %lap]
         {updates}{padding} %next = add i32 %i, 1
         %more = icmp ult i32 %next, 1000
         br i1 %more, label %lap, label %end
         end: ret void"
    ));
    let after = rewritten("licm", &(globals + &text)).unwrap();
    after[after.find("lap:").unwrap()..].matches("= load").count()
}

#[test]
fn three_rounds_each_promote_16_locations_of_a_loop_of_up_to_2048_instructions() {
    assert_eq!([unpromoted(48, 200), unpromoted(49, 200)], [0, 1]);
    assert_eq!([unpromoted(1, 2048), unpromoted(1, 2049)], [0, 1]);
}
