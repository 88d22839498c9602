//! Running a pipeline on a module.

use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::calls::Member;
use meetpoint::edit::{Editable, Editor, PackedEditor, Refusal};

use super::{Event, Pipeline, RunOnModule, Work};
use crate::executor::{for_each, in_turn};

type Module = [Member<PackedEditor>];
type Outcome = Result<(), (u32, Refusal)>;
type Watch<'a> = dyn Fn(Event, usize, Watched<'_>) + Sync + 'a;

/// What a pass of a pipeline on a module is run on.
#[derive(Clone, Copy, Debug)]
pub enum Watched<'a> {
    /// The function with this number.
    Function(u32, &'a Editor),
    /// All of the module.
    Module(&'a [Member<PackedEditor>]),
}

impl Pipeline {
    /// Runs the passes on all of `module`. A function that is removed loses its body. Between the passes on the
    /// whole module, each function goes through all the others in one go, and so keeps its analyses.
    ///
    /// # Errors
    ///
    /// The first function that a pass refuses, or is found to have broken. The refusal is that of a
    /// [`PackedEditor`].
    pub fn run_on_module(&self, module: &mut [Member<PackedEditor>]) -> Result<(), (u32, Refusal)> {
        self.run_on_module_watched(module, &|_, _, _| {})
    }

    /// Like [`run_on_module`](Self::run_on_module), and tells `watch` of each pass, by its index among the
    /// [`passes`](Self::passes), on the thread that runs it.
    ///
    /// # Errors
    ///
    /// As for `run_on_module`.
    pub fn run_on_module_watched(
        &self,
        module: &mut [Member<PackedEditor>],
        watch: &(dyn Fn(Event, usize, Watched<'_>) + Sync),
    ) -> Result<(), (u32, Refusal)> {
        let is_on_module = |pass: &super::Pass| matches!(pass.work, Work::OnModule(..));
        let (mut start, mut steps_left) = (0, self.most_steps.unwrap_or(usize::MAX));
        for passes in self.passes.chunk_by(|a, b| !is_on_module(a) && !is_on_module(b)) {
            if steps_left == 0 {
                break;
            }
            let bodies = Vec::from_iter((0..module.len()).filter(|&it| module[it].body.is_some()));
            if let Work::OnModule(run, _) = &passes[0].work {
                self.run_on_all(start, &**run, module, bodies.get(steps_left - 1).copied(), watch)?;
            } else {
                self.run_on_each(start..start + passes.len(), module, steps_left, watch)?;
            }
            start += passes.len();
            steps_left = steps_left.saturating_sub(passes.len() * bodies.len());
        }
        Ok(())
    }

    /// Steps are counted as if each pass ran on all the functions before the next.
    fn run_on_each(
        &self,
        passes: Range<usize>,
        module: &mut Module,
        steps: usize,
        watch: &Watch<'_>,
    ) -> Outcome {
        let count = module.iter().filter(|member| member.body.is_some()).count();
        self.for_each_body(module, |rank, function, body| {
            body.try_edit(|editor| {
                for (index, step) in passes.clone().zip((rank..steps).step_by(count)) {
                    let mut tell = |event, editor: &_| {
                        watch(event, index, Watched::Function(function, editor))
                    };
                    if step + 1 == steps {
                        tell(Event::LastStep(function), editor);
                    }
                    self.step(&self.passes[index], editor, &mut tell)?;
                }
                Ok(())
            })
        })
    }

    /// Runs the pass at `index` as if the functions after `last` were only declared.
    fn run_on_all(
        &self,
        index: usize,
        run: &RunOnModule,
        module: &mut Module,
        last: Option<usize>,
        watch: &Watch<'_>,
    ) -> Outcome {
        let revisions = |module: &Module| {
            Vec::from_iter(module.iter().map(|it| it.body.as_ref().map(PackedEditor::revision)))
        };
        self.for_each_body(
            module,
            |_, _, body| if body.has_left_ssa() { body.edit(|_| ()) } else { Ok(()) },
        )?;
        let (before, shown) = (revisions(module), last.map_or(module.len(), |last| last + 1));
        watch(Event::Before, index, Watched::Module(module));
        if let Some(last) = last {
            watch(Event::LastStep(last as u32), index, Watched::Module(module));
        }
        let hidden = Vec::from_iter(module[shown..].iter_mut().map(|it| it.body.take()));
        if hidden.iter().any(Option::is_some) {
            // The hidden bodies may name any function.
            module.iter_mut().for_each(|it| it.symbol.is_named_elsewhere |= it.body.is_some());
        }
        run(module, self.executor.unwrap_or(in_turn));
        module[shown..].iter_mut().zip(hidden).for_each(|(member, body)| member.body = body);
        let has_changed = revisions(module) != before;
        watch(Event::After { has_changed }, index, Watched::Module(module));
        if !self.verifies {
            return Ok(());
        }
        self.for_each_body(module, |_, _, body| body.try_edit(|it| self.passes[index].check(it)))
    }

    /// `work` is also given how many bodies come before, and the number of the function.
    fn for_each_body(
        &self,
        module: &mut Module,
        work: impl Fn(usize, u32, &mut PackedEditor) -> Result<(), Refusal> + Sync,
    ) -> Outcome {
        let bodies = (0..)
            .zip(module)
            .filter_map(|(function, it)| Some((function, it.body.as_mut()?, Ok(()))));
        let mut jobs = Vec::from_iter(bodies);
        for_each(
            self.executor.unwrap_or(in_turn),
            jobs.iter_mut().enumerate(),
            |(rank, (function, body, outcome))| {
                *outcome = work(rank, *function, body);
            },
        );
        jobs.into_iter().try_for_each(|(function, _, it)| it.map_err(|refusal| (function, refusal)))
    }
}
