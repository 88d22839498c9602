//! Running independent jobs, on the threads of whoever has any.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// Work that is independent of the rest in its list.
pub type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Runs all the jobs, in any order or at once, and returns when they are done.
pub type Executor = fn(Vec<Job<'_>>);

pub(crate) fn in_turn(jobs: Vec<Job<'_>>) {
    jobs.into_iter().for_each(|job| job());
}

pub(crate) fn for_each<T: Send>(
    execute: Executor,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) + Sync,
) {
    let work = &work;
    execute(items.into_iter().map(|item| Box::new(move || work(item)) as Job<'_>).collect());
}
