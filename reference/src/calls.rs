//! Call graphs and summaries of effects, from their definitions, on a tiny IR of modules.
//!
//! Each answer is a question of reachability, among functions or among pairs of a function and one of
//! its parameters, and is searched for anew.

use meetpoint::calls::{Cause, Effect, Linkage, Member, Symbol};
use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::meaning::{
    Access, Behavior, Constant, Description, Flags, Object, Op, Pointer, Semantics, Term, Type,
};
use meetpoint::{Cfg, Dense, Sink};
use proptest::prelude::*;

/// How many pointers each function takes. One more parameter decides its branches.
pub const PARAMETERS: usize = 2;

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// The parameter with this index.
    Parameter(usize),
    /// The result of the earlier instruction with this index.
    Result(usize),
    /// A global variable.
    Global,
    /// Memory that never changes.
    Constant,
    /// The function with this number.
    Function(u32),
}

/// An instruction. Those of a body run in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst {
    /// Makes a stack slot.
    Slot,
    /// Steps from an address.
    Offset(Address),
    /// A phi with one input.
    Join(Address),
    /// Reads an address from memory.
    Load(Address),
    /// Writes the first address at the second.
    Store(Address, Address),
    /// Calls the first address.
    Call(Address, [Address; PARAMETERS]),
    /// May run again and again.
    Loop,
    /// May trap.
    Trap,
    /// May unwind.
    Throw,
    /// Ends the body.
    Return(Address),
}

/// A body. Block 0 only takes the parameters, and block `n + 1` holds instruction `n`.
#[derive(Clone, Debug)]
pub struct Body(pub Vec<Inst>);

/// Functions by their numbers.
#[derive(Clone, Debug)]
pub struct Module(pub Vec<Member<Body>>);

/// Where an address leads back to through offsets.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Parameter(usize),
    Slot,
    Constant,
    Elsewhere,
}

/// All that `next` leads to from `starts`, which are included.
fn reachable<T: Copy + PartialEq>(starts: Vec<T>, next: impl Fn(T) -> Vec<T>) -> Vec<T> {
    let (mut found, mut pending) = (Vec::new(), starts);
    while let Some(item) = pending.pop() {
        if !found.contains(&item) {
            found.push(item);
            pending.extend(next(item));
        }
    }
    found
}

impl Inst {
    fn operands(self) -> Vec<Address> {
        match self {
            Self::Slot | Self::Loop | Self::Trap | Self::Throw => Vec::new(),
            Self::Offset(it) | Self::Join(it) | Self::Load(it) | Self::Return(it) => vec![it],
            Self::Store(value, address) => vec![value, address],
            Self::Call(callee, arguments) => [callee].into_iter().chain(arguments).collect(),
        }
    }

    fn has_result(self) -> bool {
        matches!(self, Self::Slot | Self::Offset(_) | Self::Join(_) | Self::Load(_))
    }

    /// Where it has `effect` on memory.
    fn accessed(self, effect: Effect) -> Option<Address> {
        match (self, effect) {
            (Self::Load(it), Effect::Reads) | (Self::Store(_, it), Effect::Writes) => Some(it),
            _ => None,
        }
    }
}

impl Module {
    fn insts(&self, function: u32) -> impl Iterator<Item = Inst> + '_ {
        self.0[function as usize].body.iter().flat_map(|body| body.0.iter().copied())
    }

    /// The functions that `function` calls by name, in rising order.
    pub fn callees(&self, function: u32) -> Vec<u32> {
        let calls = |inst, it| matches!(inst, Inst::Call(to, _) if to == Address::Function(it));
        (0..self.0.len() as u32).filter(|&it| self.insts(function).any(|i| calls(i, it))).collect()
    }

    /// Whether `function` calls anything but a function by name.
    pub fn calls_unknown(&self, function: u32) -> bool {
        let is_name = |address| matches!(address, Address::Function(_));
        self.insts(function).any(|inst| matches!(inst, Inst::Call(to, _) if !is_name(to)))
    }

    /// Whether one or more calls by name lead from `function` to itself.
    pub fn is_recursive(&self, function: u32) -> bool {
        reachable(self.callees(function), |it| self.callees(it)).contains(&function)
    }

    /// Whether `function` is named other than as a callee.
    pub fn is_address_taken(&self, function: u32) -> bool {
        let names = |inst: Inst| {
            let first = usize::from(matches!(inst, Inst::Call(..)));
            inst.operands()[first..].contains(&Address::Function(function))
        };
        self.0[function as usize].symbol.is_named_elsewhere
            || (0..self.0.len() as u32).any(|it| self.insts(it).any(names))
    }

    /// Whether another module, or a call through a pointer, may call `function`.
    pub fn has_unknown_callers(&self, function: u32) -> bool {
        self.0[function as usize].symbol.linkage != Linkage::Private
            || self.is_address_taken(function)
    }

    /// The function that `callee` names, if the body that will run is the one in this module.
    fn known(&self, callee: Address) -> Option<u32> {
        let Address::Function(function) = callee else { return None };
        let Member { symbol, body } = &self.0[function as usize];
        let is_final = [Linkage::Private, Linkage::Public].contains(&symbol.linkage);
        (is_final && body.is_some()).then_some(function)
    }

    fn known_calls(&self, function: u32) -> Vec<(u32, [Address; PARAMETERS])> {
        let known = |inst| match inst {
            Inst::Call(callee, arguments) => Some((self.known(callee)?, arguments)),
            _ => None,
        };
        self.insts(function).filter_map(known).collect()
    }

    fn origin(&self, function: u32, mut address: Address) -> Origin {
        loop {
            match address {
                Address::Parameter(index) => return Origin::Parameter(index),
                Address::Constant => return Origin::Constant,
                Address::Global | Address::Function(_) => return Origin::Elsewhere,
                Address::Result(index) => match self.insts(function).nth(index) {
                    Some(Inst::Offset(base)) => address = base,
                    Some(Inst::Slot) => return Origin::Slot,
                    _ => return Origin::Elsewhere,
                },
            }
        }
    }

    /// Whether the parameter, or one that it is passed on as, is among the operands that `used` gives
    /// for an instruction.
    fn reaches(&self, start: (u32, usize), used: impl Fn(Inst) -> Vec<Address>) -> bool {
        let is = |(function, index), it| self.origin(function, it) == Origin::Parameter(index);
        let passed_as = |pair: (u32, usize)| {
            let calls = self.known_calls(pair.0).into_iter();
            let all = calls.flat_map(|(to, them)| (0..).zip(them).map(move |(i, it)| (to, i, it)));
            all.filter(|&(.., it)| is(pair, it)).map(|(callee, index, _)| (callee, index)).collect()
        };
        let is_used =
            |pair: (u32, usize)| self.insts(pair.0).flat_map(&used).any(|it| is(pair, it));
        reachable(vec![start], passed_as).into_iter().any(is_used)
    }

    /// Whether the parameter may be stored, returned, joined, or given to unknown code.
    pub fn captures(&self, function: u32, index: usize) -> bool {
        let lost = |inst| match inst {
            Inst::Store(it, _) | Inst::Return(it) | Inst::Join(it) => vec![it],
            Inst::Call(callee, _) if self.known(callee).is_none() => inst.operands(),
            _ => Vec::new(),
        };
        self.0[function as usize].body.is_none() || self.reaches((function, index), lost)
    }

    fn accesses_through(&self, function: u32, index: usize, effect: Effect) -> bool {
        self.reaches((function, index), |inst| Vec::from_iter(inst.accessed(effect)))
    }

    /// Whether `effect` at `address` shows, if it does at the parameters in `shown`.
    fn shows(&self, function: u32, address: Address, effect: Effect, shown: &[usize]) -> bool {
        match self.origin(function, address) {
            Origin::Parameter(index) => shown.contains(&index),
            Origin::Slot => false,
            Origin::Constant => effect == Effect::Writes,
            Origin::Elsewhere => true,
        }
    }

    /// Whether `function` has `effect` for this `cause`, and not by way of a call by name.
    fn causes(&self, function: u32, effect: Effect, cause: Cause, shown: &[usize]) -> bool {
        let stops = effect == Effect::MayNotReturn;
        let does = |inst: Inst| match inst {
            Inst::Trap => stops,
            Inst::Throw => stops || effect == Effect::Unwinds,
            _ => inst.accessed(effect).is_some_and(|it| self.shows(function, it, effect, shown)),
        };
        match cause {
            Cause::Instruction => self.calls_unknown(function) || self.insts(function).any(does),
            Cause::Cycle => stops && self.insts(function).any(|inst| inst == Inst::Loop),
            Cause::Recursion => stops && self.is_recursive(function),
            _ => self.known(Address::Function(function)).is_none(),
        }
    }

    /// Whether `function` may have `effect` wherever its parameters point.
    fn has_elsewhere(&self, function: u32, effect: Effect) -> bool {
        let callees = |it| self.known_calls(it).into_iter().map(|(callee, _)| callee).collect();
        let is_source = |it: u32| {
            let lends = |(callee, arguments): (u32, [Address; PARAMETERS])| {
                (0..PARAMETERS).any(|index| {
                    self.shows(it, arguments[index], effect, &[])
                        && self.accesses_through(callee, index, effect)
                })
            };
            let causes = [Cause::Instruction, Cause::Cycle, Cause::Recursion];
            self.0[it as usize].body.is_none()
                || causes.into_iter().any(|cause| self.causes(it, effect, cause, &[]))
                || self
                    .callees(it)
                    .into_iter()
                    .any(|to| self.causes(to, effect, Cause::Unknown, &[]))
                || self.known_calls(it).into_iter().any(lends)
        };
        reachable(vec![function], callees).into_iter().any(is_source)
    }

    /// Whether the body of `function` may have `effect`.
    pub fn has(&self, function: u32, effect: Effect) -> bool {
        self.has_elsewhere(function, effect)
            || (0..PARAMETERS).any(|index| self.accesses_through(function, index, effect))
    }

    /// Whether it may write through the parameter. One that is captured can come back as any pointer.
    pub fn writes_through(&self, function: u32, index: usize) -> bool {
        self.accesses_through(function, index, Effect::Writes)
            || self.captures(function, index) && self.has_elsewhere(function, Effect::Writes)
    }

    /// Whether each function of `chain` calls the next, and the last has `effect` for this `cause`, in
    /// a way that the callers of the first can see.
    pub fn is_explained_by(&self, chain: &[u32], effect: Effect, cause: Cause) -> bool {
        let mut shown = Vec::from_iter(0..PARAMETERS);
        for (step, pair) in chain.windows(2).enumerate() {
            let mut calls = self.known_calls(pair[0]);
            calls.retain(|&(callee, _)| callee == pair[1]);
            let may_be_unknown = cause == Cause::Unknown && step + 2 == chain.len();
            if !self.callees(pair[0]).contains(&pair[1]) || calls.is_empty() && !may_be_unknown {
                return false;
            }
            let shows = |&index: &usize| {
                calls.iter().any(|(_, given)| self.shows(pair[0], given[index], effect, &shown))
            };
            shown = (0..PARAMETERS).filter(shows).collect();
        }
        chain.last().is_some_and(|&last| self.causes(last, effect, cause, &shown))
    }
}

/// A proptest strategy for modules of up to six functions. Most calls are to a later function whose body
/// is known, since one unknown callee hides all else.
pub fn modules() -> impl Strategy<Value = Module> {
    let inst = (0..40u32, 0..60u32, [0..60usize, 0..60]);
    let function = (0..24u32, proptest::collection::vec(inst, 0..6), 0..120usize);
    proptest::collection::vec(function, 1..7).prop_map(|drawn| {
        let count = drawn.len() as u32;
        let members = (0..).zip(drawn).map(|(own, (kind, drawn, returned))| {
            let mut insts = vec![Inst::Slot];
            let address = |insts: &[Inst], pick: usize| {
                let results = (0..insts.len()).filter(|&it| insts[it].has_result());
                match pick {
                    0..28 => Some(Address::Parameter(pick % PARAMETERS)),
                    28..52 => results.cycle().nth(pick).map(Address::Result),
                    52..55 => Some(Address::Constant),
                    55..57 => Some(Address::Function((pick + insts.len()) as u32 % count)),
                    _ => None,
                }
                .unwrap_or(Address::Global)
            };
            for (kind, callee, picks) in drawn {
                let [a, b] = picks.map(|pick| address(&insts, pick));
                insts.push(match kind {
                    0 => Inst::Loop,
                    1 => Inst::Trap,
                    2 => Inst::Throw,
                    3 => Inst::Call(a, [b, b]),
                    4..7 => Inst::Call(Address::Function(callee % count), [a, b]),
                    7..22 if own + 1 < count => {
                        Inst::Call(Address::Function(own + 1 + callee % (count - own - 1)), [a, b])
                    }
                    7..26 => Inst::Offset(a),
                    26..28 => Inst::Join(a),
                    28..34 => Inst::Load(a),
                    34..37 => Inst::Store(Address::Constant, b),
                    _ => Inst::Store(a, b),
                });
            }
            insts.push(Inst::Return(address(&insts, returned)));
            let mut symbol = Symbol::new(match kind {
                0 => Linkage::Replaceable,
                1 => Linkage::Equivalent,
                2..12 => Linkage::Public,
                _ => Linkage::Private,
            });
            symbol.is_named_elsewhere = kind == 12;
            Member { symbol, body: (kind != 2).then_some(Body(insts)) }
        });
        Module(members.collect())
    })
}

impl Address {
    fn term(self) -> Term<usize> {
        let object = match self {
            Self::Parameter(index) => return Term::Value(index),
            Self::Result(index) => return Term::Value(PARAMETERS + 1 + index),
            Self::Global => Object::Variable(0),
            Self::Constant => Object::Constant(0),
            Self::Function(number) => Object::Function(number),
        };
        Term::Constant(Constant::Pointer(Pointer::new(Type::Int(64), object, None)))
    }
}

impl Body {
    fn in_block(&self, block: usize) -> Option<Inst> {
        self.0.get(block.checked_sub(1)?).copied()
    }

    /// Instruction `2 * block` is the block's own, and the next is its jump.
    fn with_id(&self, id: usize) -> Option<Inst> {
        self.in_block(id / 2).filter(|_| id % 2 == 0)
    }
}

impl Cfg for Body {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend((block < self.0.len()).then_some(block + 1));
        out.extend((self.in_block(block) == Some(Inst::Loop)).then_some(block));
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(0..=self.0.len());
    }
}

impl Code for Body {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, block: usize, out: &mut Sink<usize>) {
        out.extend((0..=PARAMETERS).filter(|_| block == 0));
    }

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        let inst = self.in_block(block);
        out.extend(inst.map(|_| 2 * block));
        out.extend((!matches!(inst, Some(Inst::Loop | Inst::Return(_)))).then_some(2 * block + 1));
    }

    fn operands(&self, id: usize, out: &mut Sink<Operand<usize, usize>>) {
        let Some(inst) = self.with_id(id) else { return };
        let values = inst.operands().into_iter().map(|address| address.term().value());
        match inst {
            Inst::Join(_) => {
                out.extend(values.map(|value| Operand::Incoming { from: id / 2 - 1, value }));
            }
            Inst::Loop | Inst::Trap => out.push(Operand::Use(PARAMETERS)),
            _ => out.extend(values.flatten().map(Operand::Use)),
        }
        out.extend(inst.has_result().then_some(Operand::Def(PARAMETERS + id / 2)));
    }

    fn kind(&self, id: usize) -> InstKind {
        if let Some(Inst::Join(_)) = self.with_id(id) { InstKind::Phi } else { InstKind::Plain }
    }
}

impl Semantics for Body {
    fn describe(&self, id: usize, out: &mut Description<usize>) {
        let terms = self.with_id(id).into_iter().flat_map(Inst::operands).map(Address::term);
        let (word, condition) = (Access::new(8, 8), [Term::Value(PARAMETERS)]);
        match self.with_id(id) {
            None => out.set(Op::Jump, terms),
            Some(Inst::Slot) => out.set(Op::Slot, terms).accesses(word),
            Some(Inst::Offset(_)) => {
                out.set(Op::Offset, terms).push(Term::Constant(Constant::int(64, 8)))
            }
            Some(Inst::Join(input)) => match input.term() {
                Term::Constant(constant) => out.behaves(Behavior::PURE).passes(constant),
                Term::Value(_) => out.behaves(Behavior::PURE),
            },
            Some(Inst::Load(_)) => out.set(Op::Load, terms).accesses(word).flag(Flags::UNCHECKED),
            Some(Inst::Store(..)) => {
                out.set(Op::Store, terms).accesses(word).flag(Flags::UNCHECKED)
            }
            Some(Inst::Call(..)) => out.set(Op::Call, terms),
            Some(Inst::Loop) => out.set(Op::Branch, condition),
            Some(Inst::Trap) => out.set(Op::Opaque, condition).behaves(Behavior::TRAPS),
            Some(Inst::Throw) => out.behaves(Behavior::MAY_NOT_RETURN),
            Some(Inst::Return(_)) => out.set(Op::Return, terms),
        };
    }
}
