//! Every pass of `meetpoint rewrite` on LLVM IR, alone and with the others.

mod against_llvm;
mod editing;
mod model;
mod real_programs;
mod rules;
#[expect(dead_code, reason = "only its half for LLVM IR is tested here")]
#[path = "../../../cli/src/rewrite/table.rs"]
mod table;

use meetpoint_llvm::{Error, Function, Module};
use meetpoint_tests::tools;
use table::PASSES;

/// Runs the passes in `list`, which has commas between their names.
fn run(list: &str, function: &mut Function<'_>) -> Result<(), Error> {
    function.check_editable()?;
    list.split(',').try_for_each(|name| {
        let pass = PASSES.iter().find(|pass| pass.name == name).expect(name);
        (pass.on_llvm)(function)
    })
}

/// `text` after `edit` has been at each of its functions.
fn edited(
    text: &str,
    edit: impl Fn(&mut Function<'_>) -> Result<(), Error>,
) -> Result<String, Error> {
    let module = Module::parse(text)?;
    let rewrites = module.functions().map(|definition| {
        let mut function = definition.parse()?;
        edit(&mut function)?;
        function.into_rewrite()
    });
    Ok(module.write(rewrites.collect::<Result<Vec<_>, _>>()?))
}

fn rewritten(list: &str, text: &str) -> Result<String, Error> {
    edited(text, |function| run(list, function))
}

fn each_pass() -> Vec<String> {
    PASSES.iter().map(|pass| pass.name.to_owned()).collect()
}

/// All the passes, in the table's order and then against it, which gives each other input.
fn all_passes() -> Vec<String> {
    let names = || PASSES.iter().map(|pass| pass.name).filter(|&name| name != "from-ssa");
    let forwards = names().collect::<Vec<_>>().join(",");
    let backwards = names().rev().collect::<Vec<_>>().join(",");
    vec![format!("to-ssa,{backwards},from-ssa,{forwards}"), forwards]
}

/// Only a pass that promises a form may refuse valid code.
fn is_fair(list: &str, refusal: &Error) -> bool {
    let reason = refusal.to_string();
    list.contains("make-reducible") && ["cycle", "irreducible"].iter().any(|it| reason.contains(it))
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
