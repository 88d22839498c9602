//! The labelled style: a far jump leaves a `block` that ends at its target.
//!
//! As for a [`Structure`](crate::structure::Structure), a sweep runs backwards, and closes each `block` once it
//! has passed the last jump there and every scope inside is closed.

use alloc::vec;
use alloc::vec::Vec;

use super::jumps::{Jump, Jumps};
use super::layout::{Mark, Target};
use super::{Item, List};

pub(super) fn write(
    marks: &[Mark],
    Jumps { of, merges, mut far, positions }: Jumps,
    list: &mut List,
) {
    // For each open scope, its target if it is a `block`. By the position of its end, how many were open with it.
    let (mut open, mut heights) = (Vec::<Option<Target>>::new(), vec![0; marks.len()]);
    let items = &mut list.items;
    items.reserve(marks.len());
    for (index, mark) in marks.iter().enumerate().rev() {
        let depth = |end: u32| open.len() as u32 - heights[end as usize];
        match (mark, of[index]) {
            (&Mark::Code(block), _) => items.push(Item::Code(block)),
            (Mark::Arm(cases), _) => items.push(Item::Arm(cases.clone())),
            (&Mark::Select(case), _) => items.push(Item::Set(0, case)),
            (Mark::Loop(_), _) => items.extend(open.pop().map(|_| Item::Loop(merges[index]))),
            (&Mark::Branch(flag), _) => {
                items.extend(open.pop().map(|_| Item::Branch(flag.then_some(0), merges[index])))
            }
            (&Mark::Label(target), _) if far[target] == 0 => {}
            (Mark::Label(_) | Mark::EndBranch | Mark::EndLoop(_), _) => {
                open.push(if let Mark::Label(target) = *mark { Some(target) } else { None });
                heights[index] = open.len() as u32;
                items.push(Item::End);
            }
            (Mark::Goto(_), Jump::Falls) => {}
            (Mark::Goto(_), Jump::Leaves(end)) => items.push(Item::Break(depth(end))),
            (Mark::Goto(_), Jump::Restarts(end)) => items.push(Item::Continue(depth(end))),
            (&Mark::Goto(target), Jump::Far) => {
                far[target] -= 1;
                items.push(Item::Break(depth(positions[target])));
            }
        }
        // A block and its branch stay together.
        let starts_statement =
            matches!(mark, Mark::Code(_) | Mark::Loop(_) | Mark::Branch(true) | Mark::Label(_));
        while starts_statement && matches!(open.last(), Some(&Some(target)) if far[target] == 0) {
            open.pop();
            items.push(Item::Block);
        }
    }
    items.reverse();
}
