//! Scalar replacement of aggregates.
//!
//! # Algorithm
//!
//! A round surveys how each slot is accessed, cuts those that do not escape into pieces that no access
//! covers in part, gives each piece a slot of its own, and promotes those. A long run of bytes that is only
//! copied stays in memory. Promotion can free the address of a further slot, which the next round splits.
//!
//! # Complexity
//!
//! Near-linear: a slot has a bounded number of pieces.

mod normalize;
mod pieces;
mod rewrite;
mod survey;

use meetpoint::edit::{Editable, Editor};

use crate::to_ssa;

/// How many slots deep an address may lie.
const MOST_ROUNDS: usize = 6;

/// The longest run of bytes that becomes integers, though it is only ever copied or filled.
const MOST_UNTYPED_BYTES: usize = 32;

/// Splits stack slots by the bytes that are accessed, through constant offsets, copies, fills, tuples,
/// selects and joins, and promotes the pieces. It does all that [`to_ssa`] does, and stops where that would refuse.
pub fn sroa<C: Editable + ?Sized>(code: &mut C) -> bool {
    crate::improve(code, |editor| run(editor, MOST_UNTYPED_BYTES))
}

/// Like [`sroa`], but bytes that are only ever copied stay in memory. Once the function is inlined they may turn
/// out to be pointers, or to have other bounds than integers would give them.
pub(crate) fn sroa_keeping_copies(editor: &mut Editor) {
    run(editor, 0);
}

fn run(editor: &mut Editor, most_untyped: usize) {
    _ = to_ssa(editor);
    let split = |editor: &mut Editor| {
        if editor.slots().next().is_some() {
            split(editor, most_untyped);
        }
    };
    _ = (0..MOST_ROUNDS).all(|_| editor.changes(split) && to_ssa(editor).is_ok());
}

fn split(editor: &mut Editor, most_untyped: usize) {
    let mut survey = survey::Survey::new(editor);
    if editor.changes(|editor| normalize::normalize(editor, &survey)) {
        survey = survey::Survey::new(editor);
    }
    let pieces = pieces::cut(editor, &mut survey, most_untyped);
    if pieces.iter().any(Option::is_some) {
        rewrite::rewrite(editor, &survey, pieces);
    }
}
