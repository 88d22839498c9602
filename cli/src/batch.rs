//! Runs one job on every function of several files. A bad file does not stop the rest.

use std::io::{self, IsTerminal, Write};

use rayon::prelude::*;

use crate::Status;
use crate::arguments::Files;
use crate::failure::{Failure, Stop};
use crate::input::{FunctionText, Module, Source};
use crate::names;

/// Runs `job` on the chosen functions of each file, in parallel, and hands `finish` each part of
/// the file with its results, in file order. A file with any failure is reported instead.
pub fn run<T: Send>(
    files: &Files,
    job: impl Fn(&Source, FunctionText<'_>) -> Result<T, Failure> + Sync,
    finish: impl FnMut(Vec<(Source, Vec<T>)>) -> Result<(), Stop>,
) -> Result<Status, Stop> {
    run_prepared(files, |_| Ok(()), |(), source, function| job(source, function), finish)
}

/// Like [`run`], for a job that needs what `prepare` finds in the whole module.
pub fn run_prepared<P: Sync, T: Send>(
    files: &Files,
    prepare: impl Fn(&Module<'_>) -> Result<P, Failure>,
    job: impl Fn(&P, &Source, FunctionText<'_>) -> Result<T, Failure> + Sync,
    mut finish: impl FnMut(Vec<(Source, Vec<T>)>) -> Result<(), Stop>,
) -> Result<Status, Stop> {
    let mut status = Status::Success;
    let (mut is_found, mut other_names) = (files.function.is_none(), Vec::new());
    for (index, path) in files.files.iter().enumerate() {
        let progress = Progress::show(index, files.files.len());
        let parts = match Source::read(path, files.ir)
            .and_then(|file| file.into_parts(files.pass.as_deref()))
        {
            Ok(parts) => parts,
            Err(failure) => {
                drop(progress);
                failure.print();
                status = Status::BadInput;
                continue;
            }
        };
        let run_on = |source: Source| {
            let results = Module::parse(&source).and_then(|module| {
                let chosen = module.select(files.function.as_deref());
                is_found |= !chosen.is_empty();
                if !is_found {
                    other_names.extend(module.typeable_names());
                }
                let prepared = prepare(&module)?;
                in_parallel(chosen, |definition| job(&prepared, &source, definition))
            });
            match results {
                Ok(results) => Ok((source, results)),
                Err(failure) => Err(Box::new((source, failure))),
            }
        };
        let results = parts.into_iter().map(run_on).collect();
        drop(progress);
        match results {
            Ok(results) => finish(results)?,
            Err(failed) => {
                let (source, failure) = *failed;
                failure.print_in(&source);
                status = Status::BadInput;
            }
        }
    }
    // If no file could be read, that is the cause, and it has been given.
    if !is_found && (status == Status::Success || !other_names.is_empty()) {
        names::unknown("function", files.function.as_deref().unwrap_or_default(), other_names)
            .print();
        status = Status::BadInput;
    }
    Ok(status)
}

/// The results in order, or the first failure in order.
pub fn in_parallel<D: Send, T: Send>(
    definitions: Vec<D>,
    job: impl Fn(D) -> Result<T, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    // Nothing after a failure is needed, but all before it is, so that the same one is always shown.
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |(index, definition)| {
        let result = (index < first_failure.load(Relaxed)).then(|| job(definition))?;
        Some(result.inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed)))
    };
    let results: Vec<_> =
        definitions.into_par_iter().with_max_len(16).enumerate().map(attempt).collect();
    results.into_iter().flatten().collect()
}

/// A line on a terminal that counts files, and is erased when dropped.
struct Progress;

impl Progress {
    fn show(done: usize, total: usize) -> Option<Self> {
        (total > 1 && io::stderr().is_terminal()).then(|| {
            let _ = write!(io::stderr(), "file {} of {total}", done + 1);
            Self
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let _ = write!(io::stderr(), "\r\x1b[K");
    }
}
