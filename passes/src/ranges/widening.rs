//! Widening a counter that is extended.
//!
//! If `i` never wraps, a wide counter with the same start and step equals its extension. Whatever is computed
//! from `i` and invariants without wrapping can then be computed wide too, and so can its compares.

use alloc::vec::Vec;

use hashbrown::HashMap;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::induction::{LoopOf, Variable};
use meetpoint::meaning::{Flags, Int, Op, Type};
use meetpoint::{Cycle, CycleInfo, Dense, Edge};
use rustc_hash::FxBuildHasher;

/// How many operations may lie between a counter and its extension, and how many counters of a loop are tried.
const MOST_DEPTH: usize = 3;
const MOST_COUNTERS: usize = 8;

struct Widener<'a> {
    editor: &'a mut Editor,
    cycles: &'a CycleInfo<Dense<Block>>,
    cycle: Cycle,
    counter: Value,
    is_signed: bool,
    /// The end of the one block from which the loop is entered.
    before: Inst,
    wide: HashMap<Value, Value, FxBuildHasher>,
}

pub(super) fn widen(editor: &mut Editor, loops: &[LoopOf<Editor>]) {
    let Some(cycles) = loops.first().map(|_| editor.cycles().clone()) else { return };
    for found in loops {
        let Some(cycle) = cycles.innermost(found.header) else { continue };
        let mut entering =
            editor.incoming_edges(found.header).filter(|it| !cycles.contains(cycle, it.from));
        let Some(from) = entering.next().filter(|_| entering.next().is_none()).map(|it| it.from)
        else {
            continue;
        };
        drop(entering);
        let counters = found
            .variables
            .iter()
            .filter(|it| it.is_basic && editor.ty(it.value).width().is_some());
        for variable in Vec::from_iter(counters.take(MOST_COUNTERS)) {
            for is_signed in [true, false].into_iter().filter(|&it| variable.never_wraps(it)) {
                if editor.resolve(variable.value) == variable.value && editor.only_chooses(from) {
                    let (counter, before, wide) =
                        (variable.value, editor.terminator(from), HashMap::default());
                    Widener { editor, cycles: &cycles, cycle, counter, is_signed, before, wide }
                        .widen(found.header, variable);
                }
            }
        }
    }
}

impl Widener<'_> {
    fn widen(&mut self, header: Block, variable: &Variable<Value>) -> Option<()> {
        let (editor, narrow) = (&*self.editor, self.editor.ty(self.counter));
        let insts =
            self.cycles.own_blocks(self.cycle).flat_map(|block| editor.instructions_of(block));
        let users =
            Vec::from_iter(insts.filter(|&inst| self.is_extension(inst) || self.is_compare(inst)));
        let extensions = users.iter().filter(|&&inst| self.is_extension(inst));
        let ty = extensions
            .map(|&inst| editor.ty(editor.results(inst)[0]))
            .max_by_key(|ty| ty.width())?;
        let ops = [
            (Op::Add, ty),
            (Op::Sub, ty),
            (Op::Mul, ty),
            (self.extension(), ty),
            (Op::Trunc, narrow),
        ];
        let index = editor.joins(header).iter().position(|&join| join == self.counter)?;
        let edges = Vec::from_iter(
            editor.incoming_edges(header).map(|edge| (edge, editor.input(edge, index))),
        );
        let first = editor.start(header)?;
        if !ops.iter().all(|&(op, ty)| editor.can_make(op, Flags::NONE, ty))
            || edges.iter().any(|it| editor.is_made(it.1))
            || variable.step.constant().is_none() && edges.iter().any(|&it| self.needs_step(it))
        {
            return None;
        }
        let undefined = self.editor.undefined(ty);
        let join = self.editor.add_typed_join(header, ty, |_, _| undefined);
        self.editor.name_after(join, self.counter);
        self.wide.insert(self.counter, join);
        let index = self.editor.joins(header).len() - 1;
        for (edge, input) in edges {
            if self.needs_step((edge, input)) {
                let step = self.editor.integer(variable.step.offset().sign_extend(ty.width()?));
                // It may wrap in the last iteration, so its twin is good for the back edges alone.
                let next =
                    self.editor.definition(input).unwrap_or(self.editor.terminator(edge.from));
                let next = self.build(next, Op::Add, ty, [join, step]);
                self.editor.set_input(edge, index, next);
                continue;
            }
            let input = self.wide_of(input, ty);
            self.editor.set_input(edge, index, input);
        }
        for inst in users {
            let (op, operands) =
                (self.editor.op(inst), Vec::from_iter(self.editor.operands_of(inst)));
            if matches!(op, Op::Compare(_)) {
                let operands = Vec::from_iter(operands.into_iter().map(|it| self.wide_of(it, ty)));
                self.editor.rebuild(inst, op, Flags::NONE, &operands);
            } else if self.editor.ty(self.editor.results(inst)[0]) == ty {
                let wide = self.wide_of(operands[0], ty);
                self.editor.replace_instruction(inst, wide);
            }
        }
        let first = self.editor.start(header).unwrap_or(first);
        let cut = self.editor.build(first, Op::Trunc, Flags::NONE, narrow, &[join])?;
        self.editor.replace_value(self.counter, cut);
        Some(())
    }

    /// Whether `edge` goes back, and the extension of its `input` cannot be computed from the wide counter.
    fn needs_step(&self, (edge, input): (Edge<Block>, Value)) -> bool {
        self.cycles.contains(self.cycle, edge.from) && !self.is_derived(input, 1)
    }

    fn extension(&self) -> Op {
        if self.is_signed { Op::SExt } else { Op::ZExt }
    }

    fn is_extension(&self, inst: Inst) -> bool {
        let (op, flags) = (self.editor.op(inst), self.editor.flags(inst));
        (op == self.extension() || op == Op::ZExt && flags.contains(Flags::NON_NEGATIVE))
            && self.is_derived(self.editor.operand(inst, 0), MOST_DEPTH)
    }

    fn is_compare(&self, inst: Inst) -> bool {
        let Op::Compare(predicate) = self.editor.op(inst) else { return false };
        // Extending with the sign keeps both orders.
        (self.is_signed || !predicate.is_signed()) && self.has_derived_operand(inst, MOST_DEPTH)
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.editor.home(value).map_or(self.editor.int(value).is_some(), |home| {
            !self.cycles.contains(self.cycle, home)
        })
    }

    fn has_derived_operand(&self, inst: Inst, depth: usize) -> bool {
        self.editor.operand_array(inst).is_some_and(|[a, b]| {
            self.is_derived(a, depth) && self.is_invariant(b)
                || self.is_invariant(a) && self.is_derived(b, depth)
        })
    }

    /// Whether `value` is computed from the counter and invariants, without wrapping.
    fn is_derived(&self, value: Value, depth: usize) -> bool {
        let promise = if self.is_signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
        value == self.counter
            || self.editor.definition(value).filter(|_| depth > 0).is_some_and(|inst| {
                matches!(self.editor.op(inst), Op::Add | Op::Sub | Op::Mul)
                    && self.editor.flags(inst).contains(promise)
                    && self.has_derived_operand(inst, depth - 1)
            })
    }

    /// The extension of `value`, which is derived or invariant.
    fn wide_of(&mut self, value: Value, ty: Type) -> Value {
        if let Some(&wide) = self.wide.get(&value) {
            return wide;
        }
        let (width, extend) = (
            ty.width().unwrap_or(Int::MOST_BITS),
            if self.is_signed { Int::sign_extend } else { Int::zero_extend },
        );
        let inside = self.editor.definition(value).filter(|_| !self.is_invariant(value));
        let wide = match (self.editor.int(value), inside) {
            (Some(number), _) => self.editor.integer(extend(number, width)),
            (_, Some(inst)) => {
                let operands =
                    [0, 1].map(|index| self.wide_of(self.editor.operand(inst, index), ty));
                self.build(inst, self.editor.op(inst), ty, operands)
            }
            _ => self
                .editor
                .build(self.before, self.extension(), Flags::NONE, ty, &[value])
                .expect("the IR can extend"),
        };
        self.wide.insert(value, wide);
        wide
    }

    /// An operation whose result, unless it is poison or never read, fits the narrow type.
    fn build(&mut self, next: Inst, op: Op, ty: Type, operands: [Value; 2]) -> Value {
        let flags = Flags::NO_SIGNED_WRAP.when(self.editor.target_ir().has_poison);
        let made = [flags, Flags::NONE]
            .into_iter()
            .find_map(|flags| self.editor.build(next, op, flags, ty, &operands));
        made.expect("the IR can compute with the wide type")
    }
}
