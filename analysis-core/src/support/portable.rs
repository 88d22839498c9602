//! Small helpers that the standard library lacks, at least in the oldest Rust that we build on.

use alloc::vec::Vec;

/// `if condition { yes } else { no }`, with no branch to mispredict.
#[inline]
pub(crate) fn select<T: Copy>(condition: bool, yes: T, no: T) -> T {
    [no, yes][usize::from(condition)]
}

/// Appends `item` if `condition` holds, with no branch to mispredict. It needs room either way.
#[inline]
pub(crate) fn push_if<T>(items: &mut Vec<T>, condition: bool, item: T) {
    let len = items.len() + usize::from(condition);
    items.push(item);
    items.truncate(len);
}

/// Removes the last item if it passes `test`.
#[inline]
pub(crate) fn pop_if<T>(items: &mut Vec<T>, test: impl FnOnce(&T) -> bool) -> Option<T> {
    if test(items.last()?) { items.pop() } else { None }
}
