//! Passes as data.

mod module;

use alloc::borrow::Cow;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use meetpoint::calls::Member;
use meetpoint::edit::{Editable, Editor, PackedEditor, Refusal, RefusalOf};

pub use self::module::Watched;
use crate::executor::Executor;
use crate::inline::{self, Candidate};

type Run = dyn Fn(&mut Editor) -> Result<(), Refusal> + Send + Sync;
type RunOnModule = dyn Fn(&mut [Member<PackedEditor>], Executor) + Send + Sync;

/// A pass with a name, or a group of them.
#[derive(Clone)]
pub struct Pass {
    name: Cow<'static, str>,
    summary: &'static str,
    work: Work,
}

#[derive(Clone)]
enum Work {
    Run(Arc<Run>),
    /// What it does to a module, and what to a function alone.
    OnModule(Arc<RunOnModule>, fn(&mut Editor)),
    /// No member is itself a group.
    Group(Vec<Pass>),
}

impl Pass {
    /// A pass that only improves code. What it returns is ignored, since the editor knows of changes.
    pub fn new<T>(
        name: impl Into<Cow<'static, str>>,
        run: impl Fn(&mut Editor) -> T + Send + Sync + 'static,
    ) -> Self {
        Self::refusing(name, move |editor| Ok(run(editor)))
    }

    /// A pass that may refuse a function.
    pub fn refusing<T>(
        name: impl Into<Cow<'static, str>>,
        run: impl Fn(&mut Editor) -> Result<T, Refusal> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            summary: "",
            work: Work::Run(Arc::new(move |editor| run(editor).map(drop))),
        }
    }

    /// A pass on a whole module. A pipeline that runs on one function leaves it out.
    pub fn on_module(
        name: impl Into<Cow<'static, str>>,
        run: impl Fn(&mut [Member<PackedEditor>], Executor) + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), summary: "", work: Work::OnModule(Arc::new(run), |_| {}) }
    }

    /// The pass [`inline`](crate::inline()), with `policy` to say which calls are worth it. The budgets hold
    /// in any case. A function alone is simplified as a callee would be.
    pub fn inlining(policy: impl Fn(&Candidate<'_>) -> bool + Send + Sync + 'static) -> Self {
        let run = move |module: &mut [_], execute| inline::run(module, &policy, execute);
        let work = Work::OnModule(Arc::new(run), inline::clean_up);
        Self { name: "inline".into(), summary: "", work }
    }

    /// `passes`, in order, under one name.
    pub fn group(
        name: impl Into<Cow<'static, str>>,
        passes: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self {
            name: name.into(),
            summary: "",
            work: Work::Group(Pipeline::from_iter(passes).passes),
        }
    }

    /// The same, with a line that says what it does.
    #[must_use]
    pub fn summarized(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A line that says what it does, or nothing.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    fn run(&self, editor: &mut Editor) -> Result<(), Refusal> {
        match &self.work {
            Work::Run(run) => editor.try_edit(|editor| run(editor)),
            Work::OnModule(_, alone) => editor.edit(alone),
            Work::Group(_) => Ok(()),
        }
    }

    fn check(&self, editor: &Editor) -> Result<(), Refusal> {
        editor.verify().map_err(|mut fault| {
            fault.reason = format!("after `{}`, {}", self.name, fault.reason).into();
            fault
        })
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// What a pipeline tells whoever watches it. Time the passes by these, or print the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The pass is about to run.
    Before,
    /// The pass has run.
    After {
        /// Whether it changed anything.
        has_changed: bool,
    },
    /// The pass takes the [last step](Pipeline::stopping_after), on the function of the module with this number.
    LastStep(u32),
}

/// A list of named passes, which all run on one working copy.
///
/// ```
/// use meetpoint_passes::{Pass, Pipeline};
/// # use meetpoint_reference::poison::Program;
///
/// let mut pipeline = Pipeline::standard().verifying(true);
/// pipeline.push(Pass::new("count", |editor| println!("{} blocks", editor.layout().count())));
///
/// let mut code: Program = "b0: v2 = add 1 2; return v2".parse()?;
/// assert!(pipeline.run(&mut code)?);
/// assert!(code.to_string().ends_with("b0: return 3;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// None is a group.
    passes: Vec<Pass>,
    verifies: bool,
    executor: Option<Executor>,
    most_steps: Option<usize>,
}

impl Pipeline {
    /// The passes, in order, with each group replaced by its members.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// Adds `pass` at the end.
    pub fn push(&mut self, pass: Pass) {
        self.insert(self.passes.len(), pass);
    }

    /// Adds `pass` before the one of [`passes`](Self::passes) at `index`.
    ///
    /// # Panics
    ///
    /// If there are fewer than `index`.
    pub fn insert(&mut self, index: usize, pass: Pass) {
        match pass.work {
            Work::Group(members) => _ = self.passes.splice(index..index, members),
            _ => self.passes.insert(index, pass),
        }
    }

    /// Whether to [verify](Editor::verify) the code after each pass that changes it.
    #[must_use]
    pub fn verifying(self, verifies: bool) -> Self {
        Self { verifies, ..self }
    }

    /// Has `executor` run the functions of a module. The result does not depend on it.
    #[must_use]
    pub fn executed_by(self, executor: Executor) -> Self {
        Self { executor: Some(executor), ..self }
    }

    /// Stops after so many *steps*, each of which is one pass on one function. Bisect this number to find the
    /// step that breaks a program. A pass on a module is not shown the functions past the last step.
    #[must_use]
    pub fn stopping_after(self, steps: usize) -> Self {
        Self { most_steps: Some(steps), ..self }
    }

    /// Whether a pass, or the count of steps, looks past one function.
    pub fn needs_module(&self) -> bool {
        self.most_steps.is_some()
            || self.passes.iter().any(|pass| matches!(pass.work, Work::OnModule(..)))
    }

    /// Runs the passes, and tells whether they changed anything.
    ///
    /// # Errors
    ///
    /// If a pass refuses the code or is found to have broken it, or as for [`Editable::edit`]. An IR is
    /// then as it was.
    pub fn run<C: Editable + ?Sized>(&self, code: &mut C) -> Result<bool, RefusalOf<C>> {
        code.try_edit(|editor| self.run_watched(editor, &mut |_, _, _| {}))
    }

    /// Like [`run`](Self::run), and tells `watch` of each pass.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub fn run_watched(
        &self,
        editor: &mut Editor,
        watch: &mut dyn FnMut(Event, &Pass, &Editor),
    ) -> Result<bool, Refusal> {
        let first = editor.revision();
        for pass in self.passes.iter().take(self.most_steps.unwrap_or(usize::MAX)) {
            self.step(pass, editor, &mut |event, editor| watch(event, pass, editor))?;
        }
        Ok(editor.revision() != first)
    }

    fn step(
        &self,
        pass: &Pass,
        editor: &mut Editor,
        watch: &mut dyn FnMut(Event, &Editor),
    ) -> Result<(), Refusal> {
        let before = editor.revision();
        watch(Event::Before, editor);
        pass.run(editor)?;
        let has_changed = editor.revision() != before;
        watch(Event::After { has_changed }, editor);
        if self.verifies && has_changed { pass.check(editor) } else { Ok(()) }
    }
}

impl FromIterator<Pass> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        let mut pipeline = Self::default();
        passes.into_iter().for_each(|pass| pipeline.push(pass));
        pipeline
    }
}
