//! Running a pipeline on one function after another, and timing its passes.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use meetpoint::calls::Member;
use meetpoint::edit::{Editor, Refusal};
use meetpoint_passes::{Event, Pipeline};
use rayon::prelude::*;

pub struct Runner {
    pub pipeline: Pipeline,
    /// The pass and the function at which it stopped short.
    pub last_step: OnceLock<(String, u32)>,
    /// By pass, if they are timed: the nanoseconds taken, and the functions changed.
    totals: Option<Vec<[AtomicU64; 2]>>,
}

impl Runner {
    pub fn new(pipeline: Pipeline, is_timed: bool) -> Self {
        let totals =
            is_timed.then(|| pipeline.passes().iter().map(|_| Default::default()).collect());
        let pipeline = pipeline.executed_by(|jobs| jobs.into_par_iter().for_each(|job| job()));
        Self { pipeline, last_step: OnceLock::new(), totals }
    }

    pub fn run(&self, editor: &mut Editor) -> Result<(), Refusal> {
        let (mut totals, mut start) = (self.totals.iter().flatten(), None);
        let mut watch = |event, _: &_, _: &_| match event {
            Event::Before if self.totals.is_some() => start = Some(Instant::now()),
            Event::After { has_changed } => {
                if let Some(([time, changes], start)) = totals.next().zip(start) {
                    time.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
                    changes.fetch_add(has_changed.into(), Relaxed);
                }
            }
            _ => {}
        };
        self.pipeline.run_watched(editor, &mut watch).map(drop)
    }

    /// Here a pass's time is that of the clock, whatever the number of threads.
    pub fn run_on_module(&self, module: &mut [Member<Editor>]) -> Result<(), (u32, Refusal)> {
        let (mut totals, mut start, mut before) =
            (self.totals.iter().flatten(), Instant::now(), Vec::new());
        self.pipeline.run_on_module(module, |event, pass, module| {
            let revisions = module.iter().map(|member| member.body.as_ref().map(Editor::revision));
            if event == Event::Before {
                (before, start) = (revisions.collect(), Instant::now());
            } else if let Event::LastStep(function) = event {
                self.last_step.get_or_init(|| (pass.name().to_owned(), function));
            } else if let Some([time, changes]) = totals.next() {
                time.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
                let changed = revisions.zip(&before).filter(|(now, then)| now != *then);
                changes.fetch_add(changed.count() as u64, Relaxed);
            }
        })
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
