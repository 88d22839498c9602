//! Running a pipeline on one function after another, and timing its passes.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use meetpoint::calls::Member;
use meetpoint::edit::{Editor, PackedEditor, Refusal};
use meetpoint_passes::{Event, Pipeline, Watched};
use rayon::prelude::*;

pub struct Runner {
    pub pipeline: Pipeline,
    /// The pass and the function at which it stopped short.
    pub last_step: OnceLock<(String, u32)>,
    /// By pass, if they are timed: the nanoseconds taken, and the functions changed.
    totals: Option<Vec<[AtomicU64; 2]>>,
    start: Instant,
}

impl Runner {
    pub fn new(pipeline: Pipeline, is_timed: bool) -> Self {
        let totals =
            is_timed.then(|| pipeline.passes().iter().map(|_| Default::default()).collect());
        let pipeline = pipeline.executed_by(|jobs| jobs.into_par_iter().for_each(|job| job()));
        Self { pipeline, last_step: OnceLock::new(), totals, start: Instant::now() }
    }

    pub fn run(&self, editor: &mut Editor) -> Result<(), Refusal> {
        let mut index = 0;
        let mut watch = |event, _: &_, _: &_| {
            self.count(index, event, 1);
            index += usize::from(event != Event::Before);
        };
        self.pipeline.run_watched(editor, &mut watch).map(drop)
    }

    /// The time of a pass on the whole module is that of the clock, whatever the number of threads.
    pub fn run_on_module(&self, module: &mut [Member<PackedEditor>]) -> Result<(), (u32, Refusal)> {
        let before = Mutex::new(Vec::new());
        self.pipeline.run_on_module_watched(module, &|event, index, watched| match (event, watched)
        {
            (Event::LastStep(function), _) => {
                self.last_step
                    .get_or_init(|| (self.pipeline.passes()[index].name().into(), function));
            }
            (_, Watched::Function(..)) => self.count(index, event, 1),
            (_, Watched::Module(module)) => {
                let now = Vec::from_iter(
                    module.iter().map(|it| it.body.as_ref().map(PackedEditor::revision)),
                );
                let mut before = before.lock().unwrap_or_else(PoisonError::into_inner);
                self.count(index, event, now.iter().zip(&*before).filter(|(a, b)| a != b).count());
                *before = now;
            }
        })
    }

    /// Adds to the totals of the pass at `index`. If it has changed anything, that was in so many `functions`.
    fn count(&self, index: usize, event: Event, functions: usize) {
        let Some([time, changes]) = self.totals.as_ref().map(|totals| &totals[index]) else {
            return;
        };
        let now = self.start.elapsed().as_nanos() as u64;
        // The sum of the ends less that of the starts, so that no thread need remember its start.
        if let Event::After { has_changed } = event {
            time.fetch_add(now, Relaxed);
            changes.fetch_add(if has_changed { functions as u64 } else { 0 }, Relaxed);
        } else {
            time.fetch_sub(now, Relaxed);
        }
    }

    /// Prints the times on standard error, if there are any.
    pub fn report(&self) -> io::Result<()> {
        let (Some(totals), mut out) = (&self.totals, io::stderr().lock()) else { return Ok(()) };
        writeln!(out, "{:>10}  {:>9}  pass", "ms", "changed")?;
        for (pass, [time, changes]) in self.pipeline.passes().iter().zip(totals) {
            writeln!(
                out,
                "{:>10.3}  {:>9}  {}",
                time.load(Relaxed) as f64 / 1e6,
                changes.load(Relaxed),
                pass.name()
            )?;
        }
        Ok(())
    }
}
