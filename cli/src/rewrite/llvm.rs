//! Running a pipeline on a module of LLVM IR, on all threads.

use std::cell::RefCell;

use meetpoint::edit::Editor;
use meetpoint_llvm::{Driver, FunctionText, Module, Rewrite, Span};

use super::Runner;
use crate::batch::in_parallel;
use crate::failure::Failure;
use crate::limits::Growth;

thread_local! {
    /// It keeps its memory from one function to the next.
    static EDITOR: RefCell<Editor> = RefCell::default();
}

/// Runs the pipeline on the `chosen` functions. Unless `are_named`, those are all.
pub fn rewrites(
    module: &Module<'_>,
    chosen: Vec<FunctionText<'_>>,
    are_named: bool,
    runner: &Runner,
) -> Result<Vec<Rewrite>, Failure> {
    let only = are_named.then(|| chosen.iter().map(|function| function.span()).collect());
    let driver = Parallel { only, growth: Growth::default() };
    if runner.pipeline.needs_module() {
        return module.rewrites(&driver, |members| runner.run_on_module(members));
    }
    in_parallel(chosen, |definition| {
        let function = definition.parse()?;
        let rewrite =
            EDITOR.with_borrow_mut(|editor| function.rewrite(editor, |it| runner.run(it)))?;
        driver.admit(&rewrite).map(|()| rewrite)
    })
}

struct Parallel {
    only: Option<Vec<Span>>,
    growth: Growth,
}

impl Driver for Parallel {
    type Error = Failure;

    fn map<I: Send, T: Send>(
        &self,
        items: Vec<I>,
        job: impl Fn(I) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        in_parallel(items, job)
    }

    fn only(&self) -> Option<&[Span]> {
        self.only.as_deref()
    }

    fn admit(&self, rewrite: &Rewrite) -> Result<(), Failure> {
        self.growth.add(rewrite.growth())
    }
}
