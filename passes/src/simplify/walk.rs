//! The walk: what happens at each block, and at each branch.

use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Op};

use super::diamonds;
use super::expressions::Expressions;
use super::known::Known;
use super::memory::Writes;
use super::order::Order;
use super::sweep::remove_unread;
use crate::facts::{self, Fact};

/// How many rewrites there may be for each instruction. Only rules that undo each other get near it.
const MOST_REWRITES: usize = 16;

pub(super) type OwnRules<'a> = &'a mut dyn FnMut(&mut Editor, Inst) -> Option<Value>;

pub(super) struct Walk<'a> {
    pub(super) editor: &'a mut Editor,
    pub(super) own_rules: Option<OwnRules<'a>>,
    pub(super) known: Known,
    pub(super) expressions: Expressions,
    pub(super) writes: Writes,
    /// The positions of the blocks that the present one dominates, from its own on.
    pub(super) scope: Range<u32>,
    /// Whether expressions are shared only within a block, up to a barrier.
    pub(super) has_barrier: bool,
    pub(super) rewrites_left: usize,
    /// Values that have lost a reader.
    pub(super) unread: Vec<Value>,
    makes_selects: bool,
    /// Whether an edge has gone, so that blocks may have gained dominators.
    has_folded: bool,
    facts: Vec<Fact>,
}

/// Walks the function once. Returns whether another walk would see more.
pub(super) fn walk<'a>(
    editor: &'a mut Editor,
    own_rules: Option<OwnRules<'a>>,
    makes_selects: bool,
) -> bool {
    editor.remove_unreachable_blocks();
    let order = Order::new(editor);
    let is_barrier =
        |inst| editor.op(inst).is_opaque() && editor.behavior_of(inst).contains(Behavior::BARRIER);
    let has_barrier = editor.layout().any(|block| editor.lines(block).any(is_barrier));
    let mut walk = Walk {
        has_barrier,
        known: Known::new(editor),
        expressions: Expressions::new(editor),
        writes: Writes::new(editor),
        rewrites_left: MOST_REWRITES * editor.inst_count(),
        editor,
        own_rules,
        scope: 0..0,
        unread: Vec::new(),
        makes_selects,
        has_folded: false,
        facts: Vec::new(),
    };
    let mut position = 0;
    while let Some(&block) = order.blocks.get(position) {
        walk.scope = order.scope(block);
        let dominated = &order.blocks[position..walk.scope.end as usize];
        let is_dead = !walk.editor.is_entry(block) && walk.ways_in(&order, block).next().is_none();
        if is_dead {
            walk.editor.remove_dead_blocks(dominated);
        } else {
            walk.visit(&order, block);
        }
        position += if is_dead { dominated.len() } else { 1 };
    }
    walk.has_folded
}

impl Walk<'_> {
    /// The edges into `block` from those that it does not dominate.
    fn ways_in(&self, order: &Order, block: Block) -> impl Iterator<Item = Edge<Block>> {
        let edges = self.editor.incoming_edges(block);
        edges.filter(|edge| !self.scope.contains(&order.scope(edge.from).start))
    }

    fn visit(&mut self, order: &Order, block: Block) {
        self.known.advance_to(self.scope.start);
        if self.has_barrier {
            self.expressions.forget_all();
        }
        if !self.editor.is_entry(block) {
            let (ways, joins) = (self.editor.in_degree(block), self.editor.joins(block).len());
            if self.makes_selects && ways > 1 || (ways, joins) == (2, 1) {
                self.flatten_diamonds(order, block);
            }
            self.simplify_joins(block);
            let only = {
                let mut ways_in = self.ways_in(order, block);
                ways_in.next().filter(|_| ways_in.next().is_none())
            };
            if let Some(edge) = only {
                facts::of_edge(self.editor, edge, &mut |fact| self.facts.push(fact));
                self.learn();
            }
        }
        let last = self.editor.terminator(block);
        let mut next = self.editor.instructions_of(block).next();
        while let Some(inst) = next.filter(|&inst| inst != last) {
            next = self.simplify_instruction(block, inst);
        }
        self.simplify_terminator(block, last);
        self.writes.end_block(block);
    }

    /// From here on, `condition` is known to hold, or not to.
    pub(super) fn assume(&mut self, condition: Value, holds: bool) {
        facts::of_condition(self.editor, condition, holds, &mut |fact| self.facts.push(fact));
        self.learn();
    }

    fn learn(&mut self) {
        self.facts.drain(..).for_each(|fact| self.known.learn(self.editor, fact, self.scope.end));
    }

    /// Whether the integer `condition` is known not to be zero, or to be.
    pub(super) fn truth(&self, condition: Value) -> Option<bool> {
        match self.editor.int(condition) {
            Some(number) => Some(!number.is_zero()),
            None if !self.known.has_facts(condition) => None,
            None => self.known.decides(&Fact::truth(self.editor, condition, true)?),
        }
    }

    fn flatten_diamonds(&mut self, order: &Order, end: Block) {
        let is_walked = |block| order.scope(block).start < self.scope.start;
        let edges = self.editor.incoming_edges(end).filter(|edge| is_walked(edge.from));
        let mut heads: Vec<_> =
            edges.filter_map(|it| diamonds::head_above(self.editor, it)).collect();
        while let Some(head) = heads.pop() {
            let editor = &mut *self.editor;
            if !editor.contains(head)
                || editor.op(editor.terminator(head)) != Op::Branch
                || !self.makes_selects && !diamonds::picks_extreme(editor, head, end)
            {
                continue;
            }
            let (branch, edge) = (editor.terminator(head), Edge { from: head, slot: 0 });
            self.unread.push(editor.operand(branch, 0));
            let mut next = diamonds::flatten(editor, head, end);
            heads.extend(next.and_then(|_| diamonds::head_above(editor, edge)));
            // What is known here need not hold in `head`, so only rules apply.
            while let Some(inst) = next.filter(|&inst| inst != branch) {
                let after = self.editor.next(inst);
                next = self.apply_rules(inst).or(after);
            }
        }
        remove_unread(self.editor, &mut self.unread);
    }

    /// Replaces each join that is always one value, or always the same as another join.
    fn simplify_joins(&mut self, block: Block) {
        let editor = &mut *self.editor;
        let mut gone = Vec::new();
        let mut rest = Vec::new();
        for index in 0..editor.joins(block).len() {
            let join = editor.joins(block)[index];
            let inputs = editor.incoming_edges(block).map(|edge| editor.input(edge, index));
            let only = {
                let mut others = inputs.filter(|&input| input != join);
                others.next().filter(|&first| others.all(|input| input == first))
            };
            // The result of a branch is not there before its edge is taken.
            let is_early = |it| {
                editor
                    .definition(it)
                    .is_none_or(|it| editor.is_removed(it) || editor.next(it).is_some())
            };
            match only {
                Some(only)
                    if !editor.is_made(only)
                        && (is_early(only) || editor.in_degree(block) == 1) =>
                {
                    editor.replace_value(join, only);
                    gone.push(join);
                }
                _ if editor.joins(block).len() > 1 => rest.push(index),
                _ => {}
            }
        }
        let column = |editor: &Editor, a: usize, b: usize| {
            let inputs =
                |index| editor.incoming_edges(block).map(move |it| editor.input(it, index));
            inputs(a).cmp(inputs(b))
        };
        rest.sort_by(|&a, &b| column(editor, a, b));
        rest.dedup_by(|&mut later, &mut first| {
            let (join, twin) = (editor.joins(block)[later], editor.joins(block)[first]);
            let is_twin = column(editor, later, first).is_eq()
                && !editor.incoming_edges(block).any(|it| editor.is_made(editor.input(it, first)));
            if is_twin {
                editor.replace_value(join, twin);
                gone.push(join);
            }
            is_twin
        });
        if !gone.is_empty() {
            gone.sort_unstable();
            editor.remove_joins(block, |join| gone.binary_search(&join).is_ok());
        }
    }

    /// Where an edge out of `block` passes a select whose condition is known on that edge, has it pass the arm.
    fn pick_arms(&mut self, block: Block, last: Inst) {
        let target = |slot| self.editor.successors_of(block).nth(slot);
        if !matches!(self.editor.op(last), Op::Jump | Op::Branch) || target(0) == target(1) {
            return;
        }
        for edge in self.editor.edges_from(block) {
            for index in 0..self.editor.joins(self.editor.target(edge)).len() {
                let (editor, input) = (&*self.editor, self.editor.input(edge, index));
                let Some([condition, first, second]) = editor.matches(input, Op::Select) else {
                    continue;
                };
                let Some(question) = Fact::of_compare(editor, condition) else { continue };
                let mut answer = self.known.decides(&question);
                facts::of_edge(editor, edge, &mut |fact| {
                    answer = answer.or(fact.decides(&question))
                });
                if let Some(holds) = answer {
                    self.editor.set_input(edge, index, if holds { first } else { second });
                    self.unread.push(input);
                }
            }
        }
    }

    fn simplify_terminator(&mut self, block: Block, last: Inst) {
        self.substitute(last);
        self.pick_arms(block, last);
        let editor = &*self.editor;
        let edge = |slot| Edge { from: block, slot };
        let is_dead_end = |slot| {
            let first = editor.instructions_of(editor.target(edge(slot))).next();
            first.is_some_and(|first| match editor.op(first) {
                Op::Assume => editor.int(editor.operand(first, 0)).is_some_and(|it| it.is_zero()),
                op => op == Op::Unreachable,
            })
        };
        let taken = match editor.op(last) {
            Op::Jump => None,
            Op::Branch => match self.truth(editor.operand(last, 0)) {
                Some(holds) => Some(edge(usize::from(!holds))),
                None => (0..2).find(|&slot| is_dead_end(slot)).map(|slot| edge(1 - slot)),
            },
            Op::Switch => editor.taken_edge(block),
            _ => return self.writes.note(editor, last, editor.behavior_of(last)),
        };
        if let Some(taken) = taken {
            self.unread.push(editor.operand(last, 0));
            self.has_folded |= self.editor.make_jump(taken);
        }
        remove_unread(self.editor, &mut self.unread);
    }
}
