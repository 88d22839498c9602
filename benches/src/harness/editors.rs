//! Timing a pass on working copies, as LLVM's are timed on its IR in memory.

use std::time::Duration;

use meetpoint::edit::Editor;
use meetpoint_llvm::Function;

use super::timed;

pub fn working_copies(functions: &[Function<'_>]) -> Vec<Editor> {
    let read = |function| {
        let mut editor = Editor::default();
        editor.read(function).expect("the input is in SSA form");
        editor
    };
    functions.iter().map(read).collect()
}

/// Nothing is analysed before the clock starts, and all is freed before it stops.
pub fn time_on_copies<T>(functions: &[Function<'_>], pass: impl Fn(&mut Editor) -> T) -> Duration {
    let mut editors = working_copies(functions);
    let run = |editor: &mut Editor| {
        // Reading leaves a dominator tree, which the peers must build.
        editor.forget_analyses();
        pass(editor);
        editor.forget_analyses();
    };
    timed(|| editors.iter_mut().for_each(run))
}
