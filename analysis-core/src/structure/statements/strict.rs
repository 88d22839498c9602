//! The strict style: a far jump puts its target in a flag, and the statements on its way are skipped.
//!
//! The flag is 0 while no jump is under way. A jump that must leave its loop does so at once. One that must
//! leave a further loop is skipped to that loop's end, where one test serves all such jumps. So each jump,
//! statement and loop adds only a few steps.

use alloc::vec;
use alloc::vec::Vec;

use super::jumps::{Jump, Jumps};
use super::layout::{Mark, Target};
use super::{Item, List};
use crate::index::Table;

/// A sequence of statements. Targets are named by their positions, and 0 is none.
#[derive(Clone, Copy, Default)]
struct Sequence {
    /// The farthest target of a jump that may be under way here.
    until: u32,
    /// The same for the arms before it in its branch; or for a loop's body, of the jumps that have left it.
    others: u32,
    /// Whether its present statement stands in a test of the flag.
    is_guarded: bool,
    /// Whether a jump may have started since the flag was last tested.
    must_test: bool,
}

struct Writer<'a> {
    list: &'a mut List,
    flag: u32,
    values: Table<Target, u32>,
    sequences: Vec<Sequence>,
    /// For each open loop: its end, how many scopes are open with it, and its body among the `sequences`.
    loops: Vec<(u32, u32, usize)>,
    height: u32,
}

pub(super) fn write(marks: &[Mark], jumps: &Jumps, list: &mut List) {
    let mut count = 0;
    let values = jumps.far.items.iter().map(|&far| {
        count += u32::from(far > 0);
        if far > 0 { count } else { 0 }
    });
    let (values, flag) = (values.collect(), list.flag_count);
    if count > 0 {
        list.flag_count += 1;
        list.items.push(Item::Set(flag, 0));
    }
    let mut writer = Writer {
        list,
        flag,
        values,
        sequences: vec![Sequence::default()],
        loops: Vec::new(),
        height: 0,
    };
    for (index, mark) in marks.iter().enumerate() {
        let position = index as u32;
        match *mark {
            Mark::Label(target) => writer.arrive(target, position),
            Mark::Code(block) => writer.statement(position, Item::Code(block)),
            Mark::Select(case) => writer.statement(position, Item::Set(0, case)),
            Mark::Loop(back) => {
                writer.open(position, Item::Loop(jumps.merges[index]));
                let end = jumps.positions[back];
                writer.loops.push((end, writer.height, writer.sequences.len() - 1));
            }
            Mark::Branch(flag) => {
                writer.open(position, Item::Branch(flag.then_some(0), jumps.merges[index]))
            }
            Mark::Arm(ref cases) => {
                let Sequence { until, others, .. } = writer.end_guard();
                *writer.top() = Sequence { others: others.max(until), ..Sequence::default() };
                writer.list.items.push(Item::Arm(cases.clone()));
            }
            Mark::EndBranch => writer.close(position),
            Mark::EndLoop(back) => writer.close_loop(back, position),
            Mark::Goto(target) => writer.jump(jumps.of[index], target, jumps.positions[target]),
        }
    }
    writer.end_guard();
}

impl Writer<'_> {
    fn top(&mut self) -> &mut Sequence {
        self.sequences.last_mut().expect("the function is a sequence")
    }

    /// Opens a branch on the flag, with one arm: for no jump, and for the one with this `value`.
    fn test(&mut self, value: u32) {
        let start = self.list.cases.len() as u32;
        self.list.cases.extend([0].into_iter().chain(Some(value).filter(|&it| it > 0)));
        self.list.items.extend([
            Item::Branch(Some(self.flag), None),
            Item::Arm(start..self.list.cases.len() as u32),
        ]);
        self.height += 1;
    }

    fn end(&mut self) {
        self.list.items.push(Item::End);
        self.height -= 1;
    }

    fn end_guard(&mut self) -> Sequence {
        if core::mem::take(&mut self.top().is_guarded) {
            self.end();
        }
        *self.top()
    }

    /// What follows runs only if no jump is under way, or the one with this `value`.
    fn guard(&mut self, position: u32, value: u32) {
        if self.end_guard().until > position {
            self.test(value);
            self.top().is_guarded = true;
        }
        self.top().must_test = false;
    }

    fn arrive(&mut self, target: Target, position: u32) {
        let value = self.values[target];
        if value > 0 {
            self.guard(position, value);
            self.list.items.push(Item::Set(self.flag, 0));
        }
    }

    fn statement(&mut self, position: u32, item: Item) {
        if self.top().must_test {
            self.guard(position, 0);
        }
        self.list.items.push(item);
    }

    fn open(&mut self, position: u32, item: Item) {
        self.statement(position, item);
        self.height += 1;
        self.sequences.push(Sequence::default());
    }

    fn close(&mut self, position: u32) {
        let Sequence { until, others, .. } = self.end_guard();
        self.end();
        self.sequences.pop();
        if until.max(others) > position {
            self.start_jump(until.max(others));
        }
    }

    fn start_jump(&mut self, until: u32) {
        let top = self.top();
        (top.until, top.must_test) = (top.until.max(until), true);
    }

    fn close_loop(&mut self, back: Target, position: u32) {
        let (value, is_left) = (self.values[back], self.end_guard().until > position);
        let reset = (value > 0).then_some(Item::Set(self.flag, 0));
        if is_left {
            self.test(value);
            self.list.items.extend(reset.into_iter().chain([Item::Continue(1)]));
            self.end();
            self.list.items.push(Item::Break(0));
        } else {
            self.list.items.extend(reset);
        }
        self.loops.pop();
        self.close(position);
    }

    fn jump(&mut self, jump: Jump, target: Target, until: u32) {
        let innermost = self.loops.last().copied();
        let depth = innermost.map_or(0, |(_, height, _)| self.height - height);
        match jump {
            Jump::Falls => {}
            Jump::Leaves(_) => self.list.items.push(Item::Break(depth)),
            Jump::Restarts(_) => self.list.items.push(Item::Continue(depth)),
            Jump::Far => {
                self.list.items.push(Item::Set(self.flag, self.values[target]));
                match innermost.filter(|&(end, ..)| end < until) {
                    Some((.., body)) => {
                        self.list.items.push(Item::Break(depth));
                        self.sequences[body].others = self.sequences[body].others.max(until);
                    }
                    None => self.start_jump(until),
                }
            }
        }
    }
}
