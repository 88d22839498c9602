//! What the adapter tells a working copy, and how it prints what is made there.

mod contents;
mod fragments;
mod memory;
mod promises;
mod tags;

use std::io::Write;
use std::process::{Command, Stdio};

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::Op;
use meetpoint_llvm::Module;

/// What `look` finds in the first function of `text`.
fn read<T>(text: &str, look: impl FnOnce(&mut Editor) -> T) -> T {
    let (module, mut editor) = (Module::parse(text).unwrap(), Editor::default());
    module.functions().next().unwrap().parse().unwrap().read_into(&mut editor).unwrap();
    look(&mut editor)
}

/// `text`, with `edit` run on each function.
fn edited(text: &str, edit: impl Fn(&mut Editor)) -> String {
    let module = Module::parse(text).unwrap();
    let rewrites = module.functions().map(|function| {
        let edit = |editor: &mut Editor| {
            edit(editor);
            Ok(())
        };
        function.parse().unwrap().rewrite(&mut Editor::default(), edit).unwrap()
    });
    module.write(rewrites)
}

fn all(editor: &Editor, op: Op) -> Vec<Inst> {
    let lines = editor.layout().flat_map(|block| editor.lines(block));
    lines.filter(|&line| editor.op(line) == op).collect()
}

fn argument(editor: &Editor, index: usize) -> Value {
    editor.joins(editor.entry_blocks()[0])[index]
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}

/// What `opt` prints on its standard error for `text`.
#[track_caller]
fn run(mut opt: Command, text: &str) -> String {
    opt.arg("-disable-output").stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = opt.spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{printed}\n{text}");
    printed
}

/// LLVM only warns of faulty debug information, so it must say nothing at all.
#[track_caller]
fn assert_verifies(opt: &str, text: &str) {
    let mut command = Command::new(opt);
    command.arg("-passes=verify");
    assert_eq!(run(command, text), "", "{text}");
}
