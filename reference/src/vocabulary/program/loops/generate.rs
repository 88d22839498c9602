//! The control flow of some random loops.

use meetpoint::meaning::{
    Constant, Description, Flags, Object, Op, Pointer, Predicate, Term, Type,
};

use super::Loops;
use super::expressions::{BYTE, WIDE};
use crate::strategies::Dice;
use crate::vocabulary::program::world::ADDRESS;
use crate::vocabulary::program::{Block, Line, Program};

/// How deep statements nest.
const MOST_DEPTH: usize = 3;

/// A loop that is being made.
#[derive(Clone)]
struct Open {
    header: usize,
    /// Each join of the header, with what it is to add.
    counters: Vec<(usize, Term<usize>)>,
    /// The block after it, and what is available on every edge that leads there.
    exit: (usize, Option<Vec<usize>>),
}

pub(super) struct Builder {
    pub(super) program: Program,
    pub(super) dice: Dice,
    /// The values that are available, the latest last.
    pub(super) scope: Vec<usize>,
    block: usize,
    loops: Vec<Open>,
    depth: usize,
}

impl Loops {
    /// The function with this seed.
    pub fn random(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let (blocks, has_poison) = (vec![Block::default()], dice.below(4) > 0);
        let (lines, is_big_endian, takes_copy, scope, loops) = Default::default();
        let program = Program { lines, blocks, has_poison, is_big_endian, takes_copy };
        let mut it = Builder { program, dice, scope, block: 0, loops, depth: 0 };
        it.enter(0, &[BYTE, ADDRESS, BYTE]);
        it.statements(3);
        it.counted_loop();
        it.statements(3);
        let result = it.value(BYTE);
        it.end(Op::Return, &[result], &[]);
        Self(it.program)
    }
}

impl Builder {
    /// Appends a line, whose result becomes available.
    pub(super) fn emit(
        &mut self,
        op: Op,
        flags: Flags,
        operands: &[Term<usize>],
        ty: Type,
    ) -> Term<usize> {
        let id = self.line(op, flags, operands, Some(ty));
        self.scope.push(id);
        id.into()
    }

    fn line(
        &mut self,
        op: Op,
        flags: Flags,
        operands: &[Term<usize>],
        result: Option<Type>,
    ) -> usize {
        let (id, mut description) = (self.program.lines.len(), Description::default());
        let foreign = match self.program.has_poison {
            true => Flags::TRAPS_ON_SIGNED_WRAP | Flags::TRAPS_ON_UNSIGNED_WRAP,
            false => Flags::PROMISES | Flags::UNCHECKED,
        };
        description.set(op, operands.iter().copied()).flag(flags.without(foreign));
        self.program.lines.push(Line { description, result });
        self.program.blocks[self.block].lines.push(id);
        id
    }

    fn new_block(&mut self) -> usize {
        self.program.blocks.push(Block::default());
        self.program.blocks.len() - 1
    }

    /// Goes on in `block`, and returns its joins.
    fn enter(&mut self, block: usize, types: &[Type]) -> Vec<usize> {
        let (lines, first) = (&mut self.program.lines, self.scope.len());
        self.scope.extend(lines.len()..lines.len() + types.len());
        lines.extend(
            types.iter().map(|&it| Line { description: Default::default(), result: Some(it) }),
        );
        (self.block, self.program.blocks[block].parameters) = (block, self.scope[first..].to_vec());
        self.scope[first..].to_vec()
    }

    fn end(&mut self, op: Op, operands: &[Term<usize>], edges: &[(usize, Vec<Term<usize>>)]) {
        for (target, inputs) in edges {
            let value = |&term: &Term<usize>| match term {
                Term::Value(value) => value,
                Term::Constant(it) => self.line(Op::Copy, Flags::NONE, &[term], Some(it.ty())),
            };
            let inputs = inputs.iter().map(value).collect();
            self.program.blocks[self.block].edges.push((*target, inputs));
        }
        self.line(op, Flags::NONE, operands, None);
    }

    /// Takes `edge` if `condition` is as `when` says, and otherwise goes on.
    fn fork(&mut self, condition: Term<usize>, when: bool, edge: (usize, Vec<Term<usize>>)) {
        let next = self.new_block();
        let mut edges = [(next, Vec::new()), edge];
        edges.rotate_left(when.into());
        self.end(Op::Branch, &[condition], &edges);
        self.enter(next, &[]);
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.dice.below(most + 1) {
            match self.dice.below(16) {
                0 | 1 if self.depth < MOST_DEPTH => self.choice(),
                2 if self.depth < MOST_DEPTH => self.counted_loop(),
                3 => self.check(),
                4 | 5 if !self.loops.is_empty() => self.early_edge(),
                6..=8 => self.show(),
                _ => self.expression(),
            }
        }
    }

    fn show(&mut self) {
        let callee = Constant::Pointer(Pointer::new(ADDRESS, Object::Function(0), None));
        let ty = self.pick(&[BYTE, BYTE, WIDE, ADDRESS]);
        let operands = [Term::Constant(callee), self.value(ty)];
        self.line(Op::Call, Flags::NONE, &operands, None);
    }

    fn check(&mut self) {
        let op = if self.program.has_poison { Op::Assume } else { Op::TrapIfZero(self.one_in(2)) };
        let condition = self.condition();
        self.line(op, Flags::NONE, &[condition], None);
    }

    /// A branch or a switch, whose arms meet again.
    fn choice(&mut self) {
        let (op, operands, count) = match self.one_in(4) {
            true => (Op::Switch, self.cases(), 3),
            false => (Op::Branch, vec![self.condition()], 2),
        };
        let arms = Vec::from_iter((0..count).map(|_| (self.new_block(), Vec::new())));
        let (after, known) = (self.new_block(), self.scope.len());
        self.end(op, &operands, &arms);
        self.depth += 1;
        for (arm, _) in arms {
            self.enter(arm, &[]);
            self.statements(3);
            let input = self.operand(BYTE);
            self.end(Op::Jump, &[], &[(after, vec![input])]);
            self.scope.truncate(known);
        }
        self.depth -= 1;
        self.enter(after, &[BYTE]);
    }

    /// A `break` or a `continue`, of any loop around.
    fn early_edge(&mut self) {
        let (index, when) = (self.dice.below(self.loops.len()), self.one_in(2));
        if self.one_in(6) {
            let (operands, next) = (self.cases(), self.new_block());
            let mut edges = [(next, Vec::new()), self.way_out(index), (next, Vec::new())];
            edges.rotate_left(when.into());
            self.end(Op::Switch, &operands, &edges);
            self.enter(next, &[]);
        } else {
            let condition = self.condition();
            let edge = if self.one_in(3) { self.way_back(index) } else { self.way_out(index) };
            self.fork(condition, when, edge);
        }
    }

    fn way_out(&mut self, index: usize) -> (usize, Vec<Term<usize>>) {
        let input = self.operand(BYTE);
        let (exit, known) = &mut self.loops[index].exit;
        known.get_or_insert_with(|| self.scope.clone()).retain(|it| self.scope.contains(it));
        (*exit, vec![input])
    }

    fn way_back(&mut self, index: usize) -> (usize, Vec<Term<usize>>) {
        let Open { header, counters, .. } = self.loops[index].clone();
        (header, counters.into_iter().map(|(join, step)| self.next(join.into(), step)).collect())
    }

    fn counted_loop(&mut self) {
        let count = 1 + self.dice.below(5) / 3;
        let types =
            Vec::from_iter((0..count).map(|_| self.pick(&[BYTE, BYTE, BYTE, BYTE, WIDE, ADDRESS])));
        let starts = Vec::from_iter(types.iter().map(|&ty| self.operand(ty)));
        let steps = Vec::from_iter(types.iter().map(|&ty| self.step(ty)));
        let tested = if types[0] == BYTE && self.one_in(6) { WIDE } else { types[0] };
        let (limit, predicate) =
            (self.limit(tested, starts[0], steps[0]), self.pick(&Predicate::ALL));
        let (header, exit, index) = (self.new_block(), self.new_block(), self.loops.len());
        self.loops.push(Open { header, counters: Vec::new(), exit: (exit, None) });
        if tested == types[0] && self.one_in(3) {
            let (guard, edge) = (self.compare(predicate, starts[0], limit), self.way_out(index));
            self.fork(guard, false, edge);
        }
        self.end(Op::Jump, &[], &[(header, starts)]);
        let joins = self.enter(header, &types);
        self.loops[index].counters = joins.iter().copied().zip(steps).collect();
        self.depth += 1;
        let tests_at_top = self.one_in(2);
        self.statements(if tests_at_top { 1 } else { 4 });
        let back = (!tests_at_top).then(|| self.way_back(index));
        let counter =
            back.as_ref().filter(|_| !self.one_in(4)).map_or(joins[0].into(), |it| it.1[0]);
        let (condition, stays_if) = self.test(predicate, counter, limit);
        let out = self.way_out(index);
        if let Some(back) = back {
            self.end(Op::Branch, &[condition], &if stays_if { [back, out] } else { [out, back] });
        } else {
            self.fork(condition, !stays_if, out);
            self.statements(4);
            let back = self.way_back(index);
            self.end(Op::Jump, &[], &[back]);
        }
        self.depth -= 1;
        self.scope = self.loops.pop().and_then(|it| it.exit.1).expect("the test leads out");
        self.enter(exit, &[BYTE]);
    }
}
