//! Running a pipeline on one function after another, and timing its passes.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use meetpoint::edit::{Editor, Refusal};
use meetpoint_passes::{Event, Pipeline};

pub struct Runner {
    pub pipeline: Pipeline,
    /// By pass, if they are timed: the nanoseconds taken, and the functions changed.
    totals: Option<Vec<[AtomicU64; 2]>>,
}

impl Runner {
    pub fn new(pipeline: Pipeline, is_timed: bool) -> Self {
        let totals =
            is_timed.then(|| pipeline.passes().iter().map(|_| Default::default()).collect());
        Self { pipeline, totals }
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
