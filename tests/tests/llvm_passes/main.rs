//! Every pass of `meetpoint rewrite` on LLVM IR, alone and with the others.

mod against_llvm;
mod aliasing;
mod editing;
mod inlining;
mod limits;
mod model;
mod real_programs;
mod rules;
mod scale_of_memory;
mod simplifying;
mod splitting;

use meetpoint::edit::{self, Editor, OriginsOf};
use meetpoint_llvm::{Block, Error, Function, Inst, Module, Value};
use meetpoint_passes::Pass;
use meetpoint_tests::llvm::{pipeline, repeat, rewritten};
use meetpoint_tests::tools;

fn block(function: &Function<'_>, name: &str) -> Block {
    function.layout().find(|&block| function.block_name(block) == name).expect(name)
}

fn value(function: &Function<'_>, name: &str) -> Value {
    function.values().find(|&value| function.value_name(value) == name).expect(name)
}

fn definition(function: &Function<'_>, name: &str) -> Inst {
    let result = Some(value(function, name));
    function.all_instructions().find(|inst| inst.result() == result).expect(name).id()
}

/// Finds the parts of a working copy by their names in the text.
struct Names<'a, 'm>(&'a Function<'m>, &'a OriginsOf<Function<'m>>);

impl Names<'_, '_> {
    fn block(&self, name: &str) -> edit::Block {
        self.1.block(block(self.0, name)).unwrap()
    }

    fn value(&self, name: &str) -> edit::Value {
        self.1.value(value(self.0, name)).unwrap()
    }

    fn definition(&self, name: &str) -> edit::Inst {
        self.1.inst(definition(self.0, name)).unwrap()
    }
}

/// Runs `work` on a working copy of `function`, and writes that back.
#[track_caller]
fn edit<T>(function: &mut Function<'_>, work: impl FnOnce(&mut Editor, Names<'_, '_>) -> T) -> T {
    let old = function.clone();
    let work = |editor: &mut _, origins: &_| Ok(work(editor, Names(&old, origins)));
    Editor::default().rewrite(function, work).unwrap()
}

/// `text` after `work` has been at each of its functions.
fn edited(text: &str, work: impl Fn(&mut Editor, Names<'_, '_>)) -> String {
    let module = Module::parse(text).unwrap();
    module.write(module.functions().map(|definition| {
        let mut function = definition.parse().unwrap();
        edit(&mut function, &work);
        function.into_rewrite().unwrap()
    }))
}

fn each_pass() -> Vec<String> {
    Pass::all().iter().map(|pass| pass.name().to_owned()).collect()
}

/// All the passes, in their own order and then against it, which gives each other input.
fn all_passes() -> Vec<String> {
    let mut names = each_pass();
    names.retain(|name| name != "from-ssa" && name != "optimize");
    let forwards = names.join(",");
    names.reverse();
    vec![format!("to-ssa,{},from-ssa,{forwards}", names.join(",")), forwards]
}

/// Only a pass that promises a form may refuse valid code, and the writer a value that it cannot follow.
fn is_fair(list: &str, refusal: &Error) -> bool {
    let reason = refusal.to_string();
    reason.ends_with("a value in metadata, and is no debug record")
        || list.contains("make-reducible")
            && ["cycle", "irreducible"].iter().any(|it| reason.contains(it))
}

/// The name and text of every `.ll` file below these folders of the repository.
fn files(folders: &[&str]) -> Vec<(String, String)> {
    let paths = folders.iter().flat_map(|it| tools::files_below(&tools::in_repository(it), "ll"));
    paths.map(read).collect()
}

fn read(path: std::path::PathBuf) -> (String, String) {
    let bytes = std::fs::read(&path).unwrap();
    (path.display().to_string(), String::from_utf8_lossy(&bytes).into_owned())
}

fn samples() -> Vec<(String, String)> {
    files(&["examples", "tests/cases"])
}

fn case(name: &str) -> String {
    read(tools::in_repository("tests/cases/passes").join(name)).1
}
