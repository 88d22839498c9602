//! The interpreter: every run of a program on one input.
//!
//! A program has finitely many states, so a search over them ends even if the program does not,
//! and a cycle among them is a run that goes on for ever.

use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};

use meetpoint::poison::{Flaw, Model};

use super::program::{ARGUMENTS, CELLS, Input, Inst, Op, Program, SLOTS};
use crate::BlockSet;

/// The set of numbers that a use of a value may see. It is undef if there are several, and the
/// empty set stands for poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Datum(pub(super) u8);

impl Datum {
    pub(super) const POISON: Self = Self(0);

    pub(super) fn number(number: u8) -> Self {
        Self(1 << number)
    }

    pub(super) fn undef(bits: u8) -> Self {
        Self(u8::MAX >> (8 - (1 << bits)))
    }

    pub(super) fn flaw(self) -> Option<Flaw> {
        match self.0.count_ones() {
            0 => Some(Flaw::Poison),
            1 => None,
            _ => Some(Flaw::Undef),
        }
    }

    pub(super) fn numbers(self) -> impl Iterator<Item = u8> + Clone {
        (0..8).filter(move |number| self.0 >> number & 1 == 1)
    }

    fn exact(self) -> Option<u8> {
        self.flaw().is_none().then(|| self.0.trailing_zeros() as u8)
    }

    fn may_be_zero(self) -> bool {
        self == Self::POISON || self.0 & 1 == 1
    }

    fn union(self, other: Self) -> Self {
        if self == Self::POISON || other == Self::POISON {
            Self::POISON
        } else {
            Self(self.0 | other.0)
        }
    }

    fn refines(self, old: Self) -> bool {
        old.union(self) == old
    }
}

/// How many outputs are kept. A run goes on after that, since it may yet be undefined behaviour.
const OUTPUTS: usize = 3;

/// What can be seen of a run that is free of undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Outcome {
    ending: Ending,
    output: [Option<Datum>; OUTPUTS],
    /// The result and the memory, as far as the ending shows them.
    data: [Datum; 1 + CELLS as usize],
    /// The first value for which the run broke the [`Claim`].
    pub(super) refuted: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Returns,
    Traps,
    Exits,
    Spins,
}

impl Outcome {
    pub(super) fn refines(&self, old: &Self) -> bool {
        let same_output = |pair: (&Option<Datum>, &Option<Datum>)| match pair {
            (Some(new), Some(old)) => new.refines(*old),
            (new, old) => new == old,
        };
        self.ending == old.ending
            && self.output.iter().zip(&old.output).all(same_output)
            && self.data.iter().zip(old.data).all(|(new, old)| new.refines(old))
    }
}

/// What to watch for in each run.
#[derive(Clone, Copy)]
pub(super) enum Claim<'a> {
    Nothing,
    /// These values never have the flaw.
    Never(Flaw, &'a [usize]),
    /// These values do not change while a run stays within the blocks.
    Invariant(&'a BlockSet, &'a [usize]),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    values: [Datum; SLOTS],
    memory: [Datum; CELLS as usize],
    register: Datum,
    output: [Option<Datum>; OUTPUTS],
    /// The values claimed invariant that this stay has computed, as bits.
    computed: u32,
    refuted: Option<u8>,
    block: u8,
    previous: u8,
}

/// Hashing is most of the interpreter's work if it goes a byte at a time.
impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let mix = |sum: u64, datum: &Datum| sum.wrapping_mul(0x1_0001_01b3) ^ u64::from(datum.0);
        let sum = self.values.iter().chain(&self.memory).fold(self.block.into(), mix);
        hasher.write_u64(self.output.iter().flatten().fold(mix(sum, &self.register), mix));
    }
}

/// Everything that a program can do on one input.
#[derive(Clone, Debug, Default)]
pub(super) struct Outcomes {
    pub(super) has_undefined_behavior: bool,
    pub(super) defined: BTreeSet<Outcome>,
}

pub(super) struct Machine<'a> {
    program: &'a Program,
    model: Model,
    claim: Claim<'a>,
    /// By block, as bits: the values that may still be read. Forgetting the rest merges states.
    needed: Vec<u32>,
    outcomes: Outcomes,
}

impl<'a> Machine<'a> {
    pub(super) fn new(program: &'a Program, model: Model, claim: Claim<'a>) -> Self {
        Self {
            program,
            model,
            claim,
            needed: needed_values(program),
            outcomes: Outcomes::default(),
        }
    }

    pub(super) fn run(&mut self, arguments: [Datum; ARGUMENTS]) -> Outcomes {
        let undef = Datum::undef(self.program.bits);
        let mut start = State {
            values: Default::default(),
            memory: [undef; CELLS as usize],
            register: undef,
            output: [None; OUTPUTS],
            computed: 0,
            refuted: None,
            block: 0,
            previous: 0,
        };
        (0..ARGUMENTS).for_each(|value| self.assign(&mut start, value, arguments[value]));
        let mut is_on_path = HashMap::from([(start, true)]);
        let mut path = vec![(start, self.run_block(start))];
        while let Some((state, successors)) = path.last_mut() {
            if self.outcomes.has_undefined_behavior && matches!(self.claim, Claim::Nothing) {
                // The program may do anything on this input, so the other runs do not matter.
                break;
            }
            let Some(next) = successors.pop() else {
                is_on_path.insert(*state, false);
                path.pop();
                continue;
            };
            match is_on_path.get(&next) {
                Some(true) => self.end(next, Ending::Spins, Datum::POISON),
                Some(false) => {}
                None => {
                    is_on_path.insert(next, true);
                    path.push((next, self.run_block(next)));
                }
            }
        }
        std::mem::take(&mut self.outcomes)
    }

    /// The states in which the next block can start.
    fn run_block(&mut self, start: State) -> Vec<State> {
        let (mut states, mut next) = (vec![start], Vec::new());
        for &id in &self.program.layout[start.block as usize] {
            let inst = &self.program.insts[id];
            for state in states.drain(..) {
                if inst.op == Op::Phi {
                    // All phis read the values from before the block.
                    let from = inst.blocks.iter().position(|&from| from == start.previous.into());
                    let input = inst.inputs[from.expect("a phi has an input for each edge")];
                    self.define(state, id, self.read(&start, input), &mut next);
                } else {
                    self.choose_inputs(state, id, inst, &mut next);
                }
            }
            if next.len() > 1 {
                next.sort_unstable();
                next.dedup();
            }
            std::mem::swap(&mut states, &mut next);
        }
        states
    }

    fn read(&self, state: &State, input: Input) -> Datum {
        match input {
            Input::Value(value) => state.values[value],
            Input::Number(number) => Datum::number(number),
            Input::Undef => Datum::undef(self.program.bits),
            Input::Poison => Datum::POISON,
        }
    }

    /// What a freeze can make of `datum`, or else `datum` itself.
    fn choices(&self, datum: Datum, freezes: bool) -> impl Iterator<Item = Datum> + use<> {
        let pool = if datum == Datum::POISON { Datum::undef(self.program.bits) } else { datum };
        let frozen = Datum(if freezes { pool.0 } else { 0 }).numbers().map(Datum::number);
        frozen.chain((!freezes).then_some(datum))
    }

    fn choose_inputs(&mut self, state: State, id: usize, inst: &Inst, out: &mut Vec<State>) {
        let read =
            |index| inst.inputs.get(index).map_or(Datum(1), |&input| self.read(&state, input));
        let [a, b, c] = [0, 1, 2].map(read);
        if self.model != Model::Frozen || [a, b, c].iter().all(|datum| datum.flaw().is_none()) {
            return self.execute(state, id, inst, [a, b, c], out);
        }
        for a in self.choices(a, true) {
            for b in self.choices(b, true) {
                for c in self.choices(c, true) {
                    self.execute(state, id, inst, [a, b, c], out);
                }
            }
        }
    }

    fn execute(
        &mut self,
        mut state: State,
        id: usize,
        inst: &Inst,
        inputs: [Datum; 3],
        out: &mut Vec<State>,
    ) {
        let [a, b, c] = inputs;
        let demands_first = matches!(inst.op, Op::Noundef | Op::Call | Op::Test | Op::Branch);
        let cell = a.exact().filter(|&cell| cell < CELLS).map(usize::from);
        let result = match (inst.op, cell) {
            (Op::Load | Op::Store, None) => return self.outcomes.has_undefined_behavior = true,
            _ if demands_first && a.flaw().is_some() => {
                return self.outcomes.has_undefined_behavior = true;
            }
            (Op::Div | Op::DivTrap, _) if b.may_be_zero() => {
                if inst.op == Op::Div {
                    self.outcomes.has_undefined_behavior = true;
                } else {
                    self.end(state, Ending::Traps, Datum::POISON);
                }
                // Other choices of an undef divisor go on. A poison one may or may not trap.
                if b == Datum::number(0) || (b == Datum::POISON && inst.op == Op::Div) {
                    return;
                }
                self.arithmetic(inst.op, a, Datum(b.0 & !1))
            }
            (Op::Freeze, _) => {
                return self.choices(a, true).for_each(|datum| self.define(state, id, datum, out));
            }
            (Op::Select, _) => {
                let arms = a.numbers().map(|condition| if condition != 0 { b } else { c });
                arms.reduce(Datum::union).unwrap_or(Datum::POISON)
            }
            (Op::Noundef, _) => a,
            (Op::Load, Some(cell)) => state.memory[cell],
            (Op::Read, _) => state.register,
            (Op::Store, Some(cell)) => {
                state.memory[cell] = b;
                return out.push(state);
            }
            (op, _) if op.has_result() => self.arithmetic(op, a, b),
            _ => return self.act(state, inst, a, out),
        };
        if inst.op == Op::AddFlags {
            state.register = result;
        }
        self.define(state, id, result, out);
    }

    /// Runs an instruction that has no result.
    fn act(&mut self, mut state: State, inst: &Inst, input: Datum, out: &mut Vec<State>) {
        let printed = match inst.op {
            Op::Print | Op::Call => Some(input),
            Op::Ballot => Some(Datum::number(state.block % 8)),
            _ => None,
        };
        if let Some(free) = state.output.iter_mut().find(|slot| slot.is_none()) {
            *free = printed;
        }
        match inst.op {
            Op::Write => state.register = input,
            Op::Call if input.may_be_zero() => return self.end(state, Ending::Exits, input),
            Op::Return => return self.end(state, Ending::Returns, input),
            Op::Jump => self.enter(&mut state, inst.blocks[0]),
            Op::Branch => self.enter(&mut state, inst.blocks[usize::from(input.may_be_zero())]),
            _ => {}
        }
        out.push(state);
    }

    /// Each use of an undef operand chooses for itself, and one poisonous choice poisons the result.
    fn arithmetic(&self, op: Op, a: Datum, b: Datum) -> Datum {
        let bits = self.program.bits;
        let signed = |number: u8| i16::from((number << (8 - bits)) as i8);
        let compute = |x: u8, y: u8| match op {
            Op::Add | Op::AddFlags => Some(x + y),
            Op::AddNsw => i8::try_from(signed(x) + signed(y)).is_ok().then_some(x + y),
            Op::And => Some(x & y),
            Op::Less => Some(u8::from(x < y)),
            Op::Shl => (y < bits).then(|| x << y),
            Op::Div | Op::DivTrap => Some(x / y),
            _ => unreachable!("{op:?} is not arithmetic"),
        };
        let results = a.numbers().flat_map(|x| b.numbers().map(move |y| compute(x, y)));
        let wrapped = results.map(|r| r.map_or(Datum::POISON, |r| Datum::number(r % (1 << bits))));
        wrapped.reduce(Datum::union).unwrap_or(Datum::POISON)
    }

    fn define(&self, state: State, value: usize, datum: Datum, out: &mut Vec<State>) {
        for datum in self.choices(datum, self.model == Model::Frozen) {
            let mut state = state;
            self.assign(&mut state, value, datum);
            out.push(state);
        }
    }

    fn assign(&self, state: &mut State, value: usize, datum: Datum) {
        let refutes = match self.claim {
            Claim::Never(flaw, values) => datum.flaw() == Some(flaw) && values.contains(&value),
            Claim::Invariant(_, values) if values.contains(&value) => {
                let is_repeat = state.computed >> value & 1 == 1;
                state.computed |= 1 << value;
                is_repeat && state.values[value] != datum
            }
            _ => false,
        };
        state.refuted = state.refuted.or(refutes.then_some(value as u8));
        state.values[value] = datum;
    }

    fn enter(&self, state: &mut State, block: usize) {
        if matches!(self.claim, Claim::Invariant(blocks, _) if !blocks.contains(block)) {
            state.computed = 0;
        }
        let kept = self.needed[block] | state.computed;
        for (value, datum) in state.values.iter_mut().enumerate() {
            datum.0 *= (kept >> value & 1) as u8;
        }
        (state.previous, state.block) = (state.block, block as u8);
    }

    fn end(&mut self, state: State, ending: Ending, result: Datum) {
        let [first, second] =
            if ending == Ending::Spins { Default::default() } else { state.memory };
        let State { output, refuted, .. } = state;
        let data = [result, first, second];
        self.outcomes.defined.insert(Outcome { ending, output, data, refuted });
    }
}

/// For each block, the values that it or a later one may read before they are computed again.
fn needed_values(program: &Program) -> Vec<u32> {
    let mut needed = vec![0u32; program.layout.len()];
    let reads = |inst: &Inst| inst.inputs.iter().flat_map(|i| i.value()).fold(0, |s, v| s | 1 << v);
    for _ in 0..needed.len() {
        for (block, insts) in program.layout.iter().enumerate() {
            let mut set = program.targets(block).iter().fold(0, |set, &to| set | needed[to]);
            let mut by_phis = 0;
            for &id in insts.iter().rev() {
                let inst = &program.insts[id];
                set &= !(1 << id);
                *(if inst.op == Op::Phi { &mut by_phis } else { &mut set }) |= reads(inst);
            }
            needed[block] = set | by_phis;
        }
    }
    needed
}
