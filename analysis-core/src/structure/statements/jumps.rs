//! How each `goto` can be written.
//!
//! One sweep runs backwards, and knows at each mark where a run goes that does nothing more.

use alloc::vec;
use alloc::vec::Vec;

use super::Style;
use super::layout::{Mark, Target};
use crate::index::{Block, Table};

/// A scope is named by the position of its end.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Jump {
    /// It needs no step.
    #[default]
    Falls,
    Leaves(u32),
    Restarts(u32),
    /// No scope that it may name ends at its target.
    Far,
}

pub(super) struct Jumps {
    /// By mark.
    pub(super) of: Vec<Jump>,
    /// For the start of a scope: the node that stands next after it.
    pub(super) merges: Vec<Option<Block>>,
    /// By target: how many far jumps go there.
    pub(super) far: Table<Target, u32>,
    /// By target: the position of its label, or of its loop's end.
    pub(super) positions: Table<Target, u32>,
}

struct Scope {
    after: Option<Target>,
    /// What `leaving` had for that before.
    hidden: Option<u32>,
}

impl Jumps {
    pub(super) fn new(marks: &[Mark], node_count: usize, style: Style) -> Self {
        let (far, positions) = (Table::filled(2 * node_count, 0), Table::filled(2 * node_count, 0));
        let mut this = Self {
            of: vec![Jump::Falls; marks.len()],
            merges: vec![None; marks.len()],
            far,
            positions,
        };
        // By target: an open scope that ends there.
        let mut leaving = Table::<Target, Option<u32>>::filled(2 * node_count, None);
        let (mut next, mut scopes, mut loops) = (None, Vec::<Scope>::new(), Vec::new());
        for (index, mark) in marks.iter().enumerate().rev() {
            let position = index as u32;
            match *mark {
                Mark::Code(_) | Mark::Select(_) => next = None,
                Mark::Label(target) => (next, this.positions[target]) = (Some(target), position),
                Mark::Arm(_) => next = scopes.last().and_then(|scope| scope.after),
                Mark::EndBranch | Mark::EndLoop(_) => {
                    scopes.push(Scope { after: next, hidden: next.and_then(|it| leaving[it]) });
                    next.into_iter().for_each(|it| _ = leaving[it].get_or_insert(position));
                    if let Mark::EndLoop(back) = *mark {
                        loops.push((position, next));
                        (next, this.positions[back]) = (Some(back), position);
                    }
                }
                Mark::Branch(_) | Mark::Loop(_) => {
                    let Scope { after, hidden } = scopes.pop().expect("scopes nest");
                    after.into_iter().for_each(|it| leaving[it] = hidden);
                    (next, this.merges[index]) = (None, after.map(Target::node));
                    loops.truncate(loops.len() - usize::from(matches!(mark, Mark::Loop(_))));
                }
                Mark::Goto(target) => {
                    let (innermost, own) = (loops.last().copied(), this.positions[target]);
                    this.of[index] = match (innermost, style) {
                        _ if next == Some(target) => Jump::Falls,
                        (Some((end, after)), _) if after == Some(target) => Jump::Leaves(end),
                        (Some((end, _)), _)
                            if target.is_back() && (end == own || style == Style::Labelled) =>
                        {
                            Jump::Restarts(own)
                        }
                        (_, Style::Labelled) => leaving[target].map_or(Jump::Far, Jump::Leaves),
                        (_, Style::Strict) => Jump::Far,
                    };
                    this.far[target] += u32::from(this.of[index] == Jump::Far);
                    next = None;
                }
            }
        }
        this
    }
}
