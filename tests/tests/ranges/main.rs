//! Ranges, induction variables and the passes on loops, on real IRs.

mod against_llvm;
mod bounds_checks;
mod cranelift;
mod limits;
mod notes;
mod paired;
mod scale;
mod weakening;

use meetpoint::edit::Editor;
use meetpoint_llvm::{Function, Module};
use meetpoint_passes::{Pass, Pipeline};

/// The passes in `list`, which has commas between their names.
fn pipeline(list: &str) -> Pipeline {
    Pipeline::from_iter(list.split(',').map(|name| Pass::named(name).expect(name))).verifying(true)
}

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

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

/// What `meetpoint rewrite --verify-each --passes LIST` makes of `text`.
fn rewritten(list: &str, text: &str) -> String {
    let (module, pipeline, mut editor) =
        (Module::parse(text).unwrap(), pipeline(list), Editor::default());
    if pipeline.needs_module() {
        return module.rewrite(|members| pipeline.run_on_module(members, |_, _, _| {})).unwrap();
    }
    let rewrites =
        module.functions().map(|it| it.parse()?.rewrite(&mut editor, |it| pipeline.run(it)));
    module.write(rewrites.collect::<Result<Vec<_>, _>>().unwrap())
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
