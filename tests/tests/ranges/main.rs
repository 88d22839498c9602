//! Ranges, induction variables and the passes on loops, on real IRs.

mod against_llvm;
mod bounds_checks;
mod cranelift;
mod limits;
mod notes;
mod paired;
mod scale;
mod weakening;

use meetpoint_llvm::{Function, Module};
use meetpoint_tests::llvm::{self, pipeline, repeat};

/// A module whose one function has this `body`.
fn function(body: &str) -> String {
    format!(
        "declare void @use(i32)\ndefine void @f(i32 %x, i32 %n, ptr %p) {{\nentry:\n{body}\n}}\n"
    )
}

fn with_function<T>(text: &str, work: impl FnOnce(&Function<'_>) -> T) -> T {
    let module = Module::parse(text).unwrap();
    work(&module.functions().next().unwrap().parse().unwrap())
}

#[track_caller]
fn rewritten(list: &str, text: &str) -> String {
    llvm::rewritten(list, text).unwrap()
}

/// A loop that tests at its bottom, and runs `body` so many times.
fn counted(iterations: usize, body: &str, note: &str) -> String {
    function(&format!(
        "br label %lap
         lap: %i = phi i32 [0, %entry], [%next, %lap]
         {body}
         %next = add i32 %i, 1
         %more = icmp ult i32 %next, {iterations}
         br i1 %more, label %lap, label %end{note}
         end: ret void"
    ))
}

/// A loop that tests at its top, after `header`.
fn while_loop(header: &str, note: &str) -> String {
    function(&format!(
        "br label %top
         top: %i = phi i32 [0, %entry], [%next, %body]
         {header}
         %more = icmp ult i32 %i, %n
         br i1 %more, label %body, label %end
         body: call void @use(i32 %i)
         %next = add i32 %i, 1
         br label %top{note}
         end: ret void"
    ))
}

fn loop_count(text: &str) -> usize {
    with_function(text, |it| meetpoint::CycleInfo::new(it).iter().len())
}
