//! Shapes so large that anything quadratic would not finish.

use std::cmp::Ordering::{Equal, Greater, Less};

use meetpoint::code::Analyses;
use meetpoint::edit::Editor;
use meetpoint::meaning::Op;

use crate::{function, pipeline, repeat, with_function};

const SIZE: usize = 100_000;

/// How many loops have a bound. Then, for each of the passes, how many branches it leaves.
fn outcome(text: &str) -> (usize, [usize; 3]) {
    with_function(text, |function| {
        let (loops, mut editor) = (Analyses::new(function).ranges().induction(), Editor::default());
        let branches = ["ranges", "loop-rotate", "loop-unroll"].map(|pass| {
            editor.read(function).unwrap();
            pipeline(pass).verifying(false).run(&mut editor).unwrap();
            editor.layout().filter(|&it| editor.op(editor.terminator(it)) == Op::Branch).count()
        });
        (loops.iter().filter(|it| it.most_back_edges.is_some()).count(), branches)
    })
}

/// Each branch leads to the next, or else to the end.
fn conditions(first: &str, condition: impl Fn(usize) -> String) -> String {
    let branch = |i| format!("{}\nbr i1 %c{i}, label %b{i}, label %end\nb{i}:\n", condition(i));
    function(&format!(
        "{first}\n{}call void @use(i32 %x)\nbr label %end\nend: ret void",
        repeat(SIZE, branch)
    ))
}

/// Every other one follows from that before it.
#[test]
fn nested_conditions_on_one_value() {
    let text = conditions("", |i| format!("%c{i} = icmp ugt i32 %x, {}", i ^ 1));
    assert_eq!(outcome(&text), (0, [SIZE / 2, SIZE, SIZE]));
}

#[test]
fn a_chain_of_relations() {
    let link = |i: usize| match i % 2 {
        0 => format!("%v{} = load i32, ptr %p\n%c{i} = icmp slt i32 %v{i}, %v{0}", i + 2),
        _ => format!("%c{i} = icmp slt i32 %v{}, %v{}", i.max(3) - 3, i + 1),
    };
    assert_eq!(outcome(&conditions("%v0 = load i32, ptr %p", link)), (0, [SIZE / 2, SIZE, SIZE]));
}

/// A loop that tests at its top, up to its body.
fn head(i: usize, before: &str, limit: &str) -> String {
    format!(
        "br label %top{i}
         top{i}: %i{i} = phi i32 [0, %{before}], [%next{i}, %latch{i}]
         %c{i} = icmp slt i32 %i{i}, {limit}
         br i1 %c{i}, label %body{i}, label %end{i}
         body{i}: store i32 %i{i}, ptr %p\n"
    )
}

fn tail(i: usize) -> String {
    format!(
        "br label %latch{i}\nlatch{i}: %next{i} = add i32 %i{i}, 1\nbr label %top{i}\nend{i}:\n"
    )
}

fn before(i: usize, name: &str) -> String {
    i.checked_sub(1).map_or("entry".into(), |it| format!("{name}{it}"))
}

pub fn nested_loops(depth: usize, limit: &str) -> String {
    let heads = repeat(depth, |i| head(i, &before(i, "body"), limit));
    function(&(heads + &repeat(depth, |i| tail(depth - 1 - i)) + "ret void"))
}

/// Each loop gets a bound. Rotating adds guards and unrolling removes tests, as far as their budgets go.
#[track_caller]
fn assert_loops_are_handled(text: &str, count: usize) {
    let (bounded, branches) = outcome(text);
    assert_eq!((bounded, branches.map(|it| it.cmp(&count))), (count, [Equal, Greater, Less]));
}

fn row_of_loops(count: usize) -> String {
    let loops = repeat(count, |i| head(i, &before(i, "end"), ["2", "%n"][i % 2]) + &tail(i));
    function(&(loops + "ret void"))
}

#[test]
fn a_nest_of_loops() {
    assert_loops_are_handled(&nested_loops(SIZE / 10, "2"), SIZE / 10);
}

#[test]
fn a_row_of_loops() {
    assert_loops_are_handled(&row_of_loops(SIZE / 10), SIZE / 10);
}

#[test]
#[ignore = "takes long"]
fn slow_ten_times_as_many_loops() {
    assert_loops_are_handled(&nested_loops(SIZE, "2"), SIZE);
    assert_loops_are_handled(&row_of_loops(SIZE), SIZE);
}
