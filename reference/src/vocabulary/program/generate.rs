//! The frame of a random program: its objects, its graph and its joins.
//!
//! Each block takes the state, multiplies it and branches on some of its bits. So the path does not depend
//! on memory, and few runs are undefined.

use meetpoint::meaning::{
    Access, AliasTags, Behavior, Constant, Description, Object, Op, Predicate, Term, Type,
};

use super::callee::Callee;
use super::world::{self, ADDRESS, GLOBALS, OWN_ARGUMENT, ROOM, STATE, TABLE};
use super::{Block, Line, Program};
use crate::definitions::Dominance;
use crate::strategies::{self, Dice};

/// What is known of a pointer.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) term: Term<usize>,
    /// How many bytes lie behind it.
    pub(super) room: u32,
    pub(super) align: u32,
    /// Pointers from different roots do not overlap.
    pub(super) root: Option<usize>,
    pub(super) is_writable: bool,
    pub(super) tags: Option<AliasTags>,
}

impl Address {
    /// One that may point anywhere.
    pub(super) fn any(value: usize) -> Self {
        Self { term: value.into(), room: 8, align: 1, root: None, is_writable: true, tags: None }
    }
}

/// What is available at some point.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) state: usize,
    pub(super) addresses: Vec<Address>,
    pub(super) values: Vec<usize>,
}

pub(super) struct Generator {
    pub(super) program: Program,
    pub(super) dice: Dice,
    block: usize,
    pub(super) scope: Scope,
    /// The slots that have lifetime marks.
    pub(super) marked: Vec<usize>,
    /// Places that always hold a pointer with 8 bytes behind it.
    pub(super) cells: Vec<Term<usize>>,
    /// The types that it accesses.
    pub(super) types: Vec<Type>,
    /// Each program has few kinds of statement, since with all of them no pass could do much.
    pub(super) kinds: Vec<fn(&mut Self)>,
    /// If each block takes an address: whether that may be written.
    address_join: Option<bool>,
}

impl Program {
    /// The program with this seed.
    pub fn random(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let kinds = [strategies::reducible, strategies::reducible, strategies::irreducible];
        let graph = match dice.below(8) {
            0 => strategies::reducible(1),
            1 => strategies::with_endless_loops(5),
            _ => kinds[dice.below(3)](6),
        };
        let graph = graph.draw(&mut dice);
        let blocks = vec![Block::default(); graph.block_count() + 1];
        let (has_poison, is_big_endian) = (dice.below(4) > 0, dice.below(2) == 0);
        let takes_copy = dice.below(4) == 0;
        let program = Self { lines: Vec::new(), blocks, has_poison, is_big_endian, takes_copy };
        let (scope, marked, cells, types, kinds) = Default::default();
        let address_join = [Some(false), Some(true), None, None, None][dice.below(5)];
        let mut it =
            Generator { program, dice, block: 0, scope, marked, cells, types, kinds, address_join };
        it.pick_statements();
        it.start();
        it.statements(4);
        it.end(&[1]);
        let (dominance, start) = (Dominance::new(&graph), it.scope.clone());
        let (mut order, mut scopes) =
            (Vec::from_iter(dominance.blocks().iter()), vec![start; graph.block_count()]);
        order.sort_by_key(|&block| dominance.depth(block));
        let counted = it.dice.below(2 * order.len());
        for block in order {
            it.scope = scopes[dominance.immediate_dominator(block).unwrap_or(block)].clone();
            it.enter(block + 1);
            if block == counted {
                it.counted_loop();
            }
            it.statements(24 / (graph.block_count() + 1));
            it.end(&Vec::from_iter(graph.successors(block).iter().map(|to| to + 1)));
            scopes[block] = it.scope.clone();
        }
        it.program
    }
}

impl Generator {
    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.dice.below(count) == 0
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.dice.below(items.len())]
    }

    /// Appends a line, and returns its number.
    pub(super) fn emit(&mut self, op: Op, operands: &[Term<usize>], result: Option<Type>) -> usize {
        let id = self.define(result);
        self.program.blocks[self.block].lines.push(id);
        self.last().set(op, operands.iter().copied());
        id
    }

    pub(super) fn last(&mut self) -> &mut Description<usize> {
        &mut self.program.lines.last_mut().expect("the arguments come first").description
    }

    fn define(&mut self, result: Option<Type>) -> usize {
        self.program.lines.push(Line { description: Description::default(), result });
        self.program.lines.len() - 1
    }

    fn parameter(&mut self, ty: Type) -> usize {
        let id = self.define(Some(ty));
        self.program.blocks[self.block].parameters.push(id);
        id
    }

    /// The state, shifted at random and masked.
    pub(super) fn bits(&mut self, mask: u32) -> Term<usize> {
        let by = number(16, 6 + self.dice.below(7));
        let shifted = self.emit(Op::LShr, &[self.scope.state.into(), by], Some(STATE));
        self.emit(Op::And, &[shifted.into(), number(16, mask as usize)], Some(STATE)).into()
    }

    /// A number that is seldom other than zero.
    pub(super) fn rarely(&mut self) -> Term<usize> {
        let operands = [self.bits(1), self.bits(3)];
        self.emit(Op::And, &operands, Some(STATE)).into()
    }

    pub(super) fn condition(&mut self) -> Term<usize> {
        let (operands, predicate) =
            ([self.bits(1), number(16, 0)], self.pick(&[Predicate::Eq, Predicate::Ne]));
        self.emit(Op::Compare(predicate), &operands, Some(Type::Int(1))).into()
    }

    /// Declares the arguments and the slots, and picks the objects that the program uses.
    fn start(&mut self) {
        self.scope.state = self.parameter(STATE);
        let outside = |term, root| Address {
            term,
            room: ROOM,
            align: 4,
            root,
            is_writable: true,
            tags: None,
        };
        let arguments = [ADDRESS; 3].map(|ty| self.parameter(ty));
        let mut others = arguments
            .map(|id| outside(id.into(), Some(id).filter(|&it| it == OWN_ARGUMENT)))
            .to_vec();
        others.extend(GLOBALS.map(|it| outside(pointer_to(it), None)));
        others.push(Address { is_writable: false, ..outside(pointer_to(TABLE), Some(0)) });
        self.scope.addresses.push(others[self.dice.below(5)]);
        for _ in 0..self.dice.below(3) {
            let other = self.pick(&others);
            self.scope.addresses.push(other);
        }
        for _ in 0..self.dice.below(4) {
            let (room, align) =
                (self.pick(&[1, 4, 8, 8, 8, 12, 16, 16, 72]), self.pick(&[1, 4, 8]));
            let slot = self.slot(room, align);
            self.scope.addresses.push(Address { room, align, ..outside(slot.into(), Some(slot)) });
            if self.one_in(3) {
                self.marked.push(slot);
                self.emit(Op::LifetimeStart, &[slot.into()], None);
            }
        }
        if self.one_in(4) {
            let plain = AliasTags::default();
            let pair = self.pick(&[
                [2, 3].map(|it| plain.of_type([0, 1, it])),
                [1, 2].map(|it| plain.in_scopes(it, 3 - it)),
            ]);
            for index in 0..self.scope.addresses.len() {
                self.scope.addresses[index].tags = self.pick(&[Some(pair[0]), Some(pair[1]), None]);
            }
        }
        self.cells = vec![pointer_to(world::CELL)];
        if self.one_in(4) {
            let (cell, first) = (self.slot(8, 8).into(), self.scope.addresses[0].term);
            self.cells.push(cell);
            self.access(Op::Store, &[first, cell], ADDRESS, 8);
        }
    }

    /// A new slot, at the start of the function.
    pub(super) fn slot(&mut self, size: u32, align: u32) -> usize {
        let (slot, mut access) =
            (self.emit(Op::Slot, &[], Some(ADDRESS)), Access::new(size, align));
        access.holds = self.types.iter().copied().find(|&ty| world::size_of(ty) == size as usize);
        self.last().accesses(access);
        self.program.blocks[self.block].lines.pop();
        self.program.blocks[0].lines.insert(0, slot);
        slot
    }

    fn enter(&mut self, block: usize) {
        self.block = block;
        let (state, value) = (self.parameter(STATE), self.parameter(self.types[0]));
        self.scope.values.push(value);
        if let Some(is_writable) = self.address_join {
            let address = Address { is_writable, ..Address::any(self.parameter(ADDRESS)) };
            self.load_or_keep(address);
        }
        self.scope.state = self.emit(Op::Mul, &[state.into(), number(16, 40_501)], Some(STATE));
    }

    /// A loop of up to three iterations, which tests at its top and may walk along an object.
    fn counted_loop(&mut self) {
        let [header, body, exit] = [0, 1, 2].map(|index| self.program.blocks.len() + index);
        self.program.blocks.resize(exit + 1, Block::default());
        let zero = self.emit(Op::Copy, &[number(64, 0)], Some(Type::Int(64)));
        self.leave(Op::Jump, &[], vec![(header, vec![zero])], header);
        let (index, count) = (self.parameter(Type::Int(64)).into(), number(64, self.dice.below(4)));
        let goes_on = self.emit(Op::Compare(Predicate::Ult), &[index, count], Some(Type::Int(1)));
        self.leave(Op::Branch, &[goes_on.into()], vec![(body, vec![]), (exit, vec![])], body);
        let (scope, base) = (self.scope.clone(), self.address(12, false));
        self.advance(base, &[number(64, 0), index, number(64, 4)], 8, 4);
        self.statements(2);
        let next = self.emit(Op::Add, &[index, number(64, 1)], Some(Type::Int(64)));
        self.leave(Op::Jump, &[], vec![(header, vec![next])], exit);
        self.scope = scope;
    }

    /// Ends the block, and goes on in `next`.
    fn leave(
        &mut self,
        op: Op,
        operands: &[Term<usize>],
        edges: Vec<(usize, Vec<usize>)>,
        next: usize,
    ) {
        self.emit(op, operands, None);
        self.program.blocks[self.block].edges = edges;
        self.block = next;
    }

    fn edge(&mut self, target: usize) -> (usize, Vec<usize>) {
        let mut inputs =
            vec![(self.scope.state.into(), STATE), (self.value(self.types[0]), self.types[0])];
        if let Some(is_writable) = self.address_join {
            inputs.push((self.address(8, is_writable).term, ADDRESS));
        }
        let mut value = |(term, ty): (Term<usize>, _)| {
            term.value().unwrap_or_else(|| self.emit(Op::Copy, &[term], Some(ty)))
        };
        (target, inputs.into_iter().map(&mut value).collect())
    }

    fn end(&mut self, targets: &[usize]) {
        let scope = self.scope.clone();
        let mut edges = Vec::from_iter(targets.iter().map(|&target| self.edge(target)));
        match targets.len() {
            0 if self.one_in(8) => _ = self.emit(Op::Trap, &[], None),
            0 => {
                let result = self.value(self.types[0]);
                for slot in self.marked.clone() {
                    self.emit(Op::LifetimeEnd, &[slot.into()], None);
                }
                self.emit(Op::Return, &[result], None);
            }
            1 => _ = self.emit(Op::Jump, &[], None),
            2 if self.one_in(6) => {
                let callee = self.dice.below((Callee::COUNT - Callee::FIRST_TO_STOP) as usize);
                self.call(Callee::FIRST_TO_STOP + callee as u32);
                let (from, pad) = (self.block, self.program.blocks.len());
                self.program.blocks.push(Block::default());
                self.program.blocks[from].edges = vec![edges.remove(0), (pad, Vec::new())];
                self.block = pad;
                self.emit(Op::Opaque, &[], Some(Type::Int(8)));
                self.last().behaves(Behavior::LEADS_BLOCK | Behavior::PINNED);
                self.statements(2);
                self.emit(Op::Jump, &[], None);
            }
            2 => {
                let condition = self.condition();
                self.emit(Op::Branch, &[condition], None);
            }
            count => {
                let cases = (1..count).map(|case| number(16, case));
                let operands = Vec::from_iter([self.bits(3)].into_iter().chain(cases));
                self.emit(Op::Switch, &operands, None);
            }
        }
        (self.program.blocks[self.block].edges, self.scope) = (edges, scope);
    }
}

pub(super) fn number(width: u16, number: usize) -> Term<usize> {
    Term::Constant(Constant::int(width, number as i128))
}

fn pointer_to(object: Object) -> Term<usize> {
    Term::Constant(Constant::Pointer(world::start_of(object)))
}
