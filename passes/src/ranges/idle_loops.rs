//! The values of counters after their loops, and the loops that do nothing else.
//!
//! A loop is *idle* if it is known to end, and has no side effect.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Ordering;

use hashbrown::HashMap;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::induction::{ExitTest, Linear, LoopOf, Obstacle, Variable};
use meetpoint::meaning::{Flags, Int, Op, Term, Type};
use meetpoint::{Cycle, CycleInfo, Dense, Edge};
use rustc_hash::FxBuildHasher;

type Cycles = CycleInfo<Dense<Block>>;

/// An idle loop whose values nothing reads after it: its header, where it leads, and what it passes there.
pub(super) struct Shortcut(Block, Block, Vec<Value>);

/// Where a value is read.
#[derive(Clone, Copy)]
enum Read {
    Operand(Inst, usize),
    Input(Edge<Block>, usize),
}

/// Makes the code after each loop read constants for its counters, or formulas if the loop can then go.
pub(super) fn replace_exit_values(editor: &mut Editor, loops: &[LoopOf<Editor>]) -> Vec<Shortcut> {
    if loops.is_empty() {
        return Vec::new();
    }
    let cycles = editor.cycles().clone();
    let (mut reads, mut reach) = late_reads(editor, &cycles);
    let (mut is_idle, mut shortcuts) = (vec![false; reads.len()], Vec::new());
    for found in loops.iter().rev() {
        let Some(cycle) = cycles.innermost(found.header) else { continue };
        let (index, depth) = (cycle.index(), cycles.depth(cycle));
        let has_no_effect = |inst| {
            editor.op(inst) == Op::Assume
                || editor.is_removable(inst)
                || editor.next(inst).is_none() && editor.only_chooses(editor.block_of(inst))
        };
        is_idle[index] = found.most_back_edges.is_some()
            && cycles.children(cycle).all(|child| is_idle[child.index()])
            && cycles.own_blocks(cycle).all(|block| {
                editor.instructions_of(block).all(has_no_effect) && !editor.is_pinned(block)
            });
        let inner_reach =
            cycles.children(cycle).map(|child| reach[child.index()]).min().unwrap_or(depth);
        let reads = core::mem::take(&mut reads[index]);
        let variables = HashMap::<_, _, FxBuildHasher>::from_iter(
            found.variables.iter().filter(|_| !reads.is_empty()).map(|it| (it.value, it)),
        );
        let may_go = is_idle[index]
            && inner_reach >= depth
            && reads.iter().all(|it| variables.contains_key(&it.0));
        let mut builder =
            ExitValues { editor, cycles: &cycles, cycle, found, made: HashMap::default() };
        let mut is_read = false;
        for (value, read) in reads {
            match variables
                .get(&value)
                .and_then(|variable| builder.last_value(variable, may_go))
                .map(|it| (it, read))
            {
                Some((last, Read::Operand(inst, index))) => {
                    builder.editor.set_operand(inst, index, last)
                }
                Some((last, Read::Input(edge, index))) => {
                    builder.editor.set_input(edge, index, last)
                }
                None => is_read = true,
            }
        }
        // A formula lies in the loops around this one, and is read where its variable was.
        let is_still_read = is_read || builder.made.values().any(Option::is_some);
        reach[index] = inner_reach.min(if is_still_read { reach[index] } else { depth });
        shortcuts.extend((may_go && !is_read).then(|| shortcut(editor, found)).flatten());
    }
    shortcuts
}

/// By cycle: where the values whose innermost cycle it is are read outside it, and the least depth of a cycle
/// around it that holds all those reads.
fn late_reads(editor: &Editor, cycles: &Cycles) -> (Vec<Vec<(Value, Read)>>, Vec<usize>) {
    let (mut reads, mut reach) =
        (vec![Vec::new(); cycles.iter().len()], vec![usize::MAX; cycles.iter().len()]);
    let mut note = |value: Value, blocks: [Block; 2], read| {
        let Some(cycle) = editor.home(value).and_then(|home| cycles.innermost(home)) else {
            return;
        };
        for block in blocks.into_iter().filter(|&block| !cycles.contains(cycle, block)) {
            let common =
                cycles.innermost(block).and_then(|other| cycles.smallest_common(cycle, other));
            reach[cycle.index()] =
                reach[cycle.index()].min(common.map_or(0, |it| cycles.depth(it)));
            reads[cycle.index()].push((value, read));
        }
    };
    for block in editor.layout() {
        for inst in editor.instructions_of(block) {
            editor
                .operands_of(inst)
                .enumerate()
                .for_each(|(index, it)| note(it, [block; 2], Read::Operand(inst, index)));
        }
        for edge in editor.edges_from(block) {
            editor.inputs(edge).enumerate().for_each(|(index, it)| {
                note(it, [block, editor.target(edge)], Read::Input(edge, index))
            });
        }
    }
    (reads, reach)
}

/// If all exits lead to one block, and pass the same.
fn shortcut(editor: &Editor, found: &LoopOf<Editor>) -> Option<Shortcut> {
    let first = found.exits.first()?.edge;
    let (target, inputs) = (editor.target(first), Vec::from_iter(editor.inputs(first)));
    let is_alike = |edge| {
        editor.target(edge) == target
            && editor.inputs(edge).eq(inputs.iter().copied())
            && editor.can_redirect(edge, target)
    };
    let is_known = found
        .exits
        .iter()
        .all(|exit| exit.test != Err(Obstacle::InInnerLoop) && is_alike(exit.edge));
    (is_known && !inputs.iter().any(|&it| editor.is_made(it))).then_some(Shortcut(
        found.header,
        target,
        inputs,
    ))
}

pub(super) fn remove(editor: &mut Editor, shortcuts: Vec<Shortcut>) {
    for Shortcut(header, target, inputs) in shortcuts {
        // A join that has been added since would need an input.
        if editor.joins(target).len() == inputs.len() {
            editor.set_terminator(header, Op::Jump, &[], &[target], |_, index| inputs[index]);
        }
    }
}

struct ExitValues<'a> {
    editor: &'a mut Editor,
    cycles: &'a Cycles,
    cycle: Cycle,
    found: &'a LoopOf<Editor>,
    made: HashMap<Value, Option<Value>, FxBuildHasher>,
}

impl ExitValues<'_> {
    /// What `variable` holds in the last iteration. Only if it `may_compute` is that more than a constant.
    fn last_value(&mut self, variable: &Variable<Value>, may_compute: bool) -> Option<Value> {
        let ty = self.editor.ty(variable.value);
        let width = ty.width()?;
        let sum = self
            .found
            .back_edges
            .and_then(|count| variable.start.plus(&variable.step.times(count.zero_extend(width))));
        if let Some(number) = sum.and_then(|sum| sum.constant()) {
            return Some(self.editor.integer(number));
        } else if let Some(&made) = self.made.get(&variable.value).filter(|_| may_compute) {
            return made;
        }
        let made = match sum {
            _ if !may_compute => None,
            Some(sum) => self.sum(&sum),
            None => self.by_formula(variable, ty),
        };
        *self.made.entry(variable.value).or_insert(made)
    }

    fn by_formula(&mut self, variable: &Variable<Value>, ty: Type) -> Option<Value> {
        let [exit] = &self.found.exits[..] else { return None };
        let count = self.count(exit.test.as_ref().ok()?)?;
        let (count, step) = (self.resized(count, ty, Op::ZExt)?, self.sum(&variable.step)?);
        let (distance, start) =
            (self.build(Op::Mul, ty, &[count, step])?, self.sum(&variable.start)?);
        self.build(Op::Add, ty, &[start, distance])
    }

    fn count(&mut self, test: &ExitTest<Value>) -> Option<Value> {
        let (start, limit) = (self.sum(&test.start)?, self.sum(&test.limit)?);
        let (ty, step, is_strict) =
            (self.editor.ty(start), test.step, !test.predicate.accepts(Ordering::Equal));
        let [zero, one, strict, size] =
            [step.with(0), step.with(1), step.with(is_strict.into()), step.abs()]
                .map(|it| self.editor.integer(it));
        let distance = self.build(
            Op::Sub,
            ty,
            &if step.is_negative() { [start, limit] } else { [limit, start] },
        )?;
        let distance = self.build(Op::Sub, ty, &[distance, strict])?;
        let steps = self.build(Op::UDiv, ty, &[distance, size])?;
        let steps = self.build(Op::Add, ty, &[steps, one])?;
        let truth = [1, 8].map(Type::Int).into_iter().chain([ty]);
        let enters = truth
            .into_iter()
            .find_map(|it| self.build(Op::Compare(test.predicate), it, &[start, limit]))?;
        self.build(Op::Select, ty, &[enters, steps, zero])
    }

    fn sum(&mut self, sum: &Linear<Value>) -> Option<Value> {
        let (ty, constant) = (Type::Int(sum.offset().width()), self.editor.integer(sum.offset()));
        sum.terms().try_fold(constant, |total, (term, factor): (Term<Value>, Int)| {
            let value = self.editor.resolve(term.value()?);
            let is_inside =
                self.editor.home(value).is_some_and(|home| self.cycles.contains(self.cycle, home));
            let is_gone =
                self.editor.definition(value).is_some_and(|inst| self.editor.is_removed(inst));
            let value =
                self.resized(Some(value).filter(|_| !is_inside && !is_gone)?, ty, Op::SExt)?;
            let factor = self.editor.integer(factor);
            let product = self.build(Op::Mul, ty, &[value, factor])?;
            self.build(Op::Add, ty, &[product, total])
        })
    }

    fn resized(&mut self, value: Value, ty: Type, extension: Op) -> Option<Value> {
        match self.editor.ty(value).width()?.cmp(&ty.width()?) {
            Ordering::Less => self.build(extension, ty, &[value]),
            Ordering::Equal => Some(value),
            Ordering::Greater => self.build(Op::Trunc, ty, &[value]),
        }
    }

    /// It goes into the header, which stays when the loop goes.
    fn build(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let next = self.editor.terminator(self.found.header);
        let corner = Flags::UNCHECKED.when(!self.editor.can_make(op, Flags::NONE, ty));
        self.editor.build(next, op, corner, ty, operands)
    }
}
