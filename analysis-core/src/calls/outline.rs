//! All that the analyses of calls need of one body.
//!
//! A pointer is followed from an argument or a slot through offsets and copies. One that goes anywhere
//! else, a join included, is captured, and what is done through the rest counts as done anywhere.

use alloc::vec::Vec;
use core::ops::Range;

use super::summary::{Pointee, bit};
use super::{Effect, Summary};
use crate::code::{InstKind, Operand};
use crate::dataflow::Lattice;
use crate::meaning::{Constant, Description, Object, Op, Semantics, Term, derive};
use crate::{BlockSet, DominatorTree, Sink, ValueMap};

/// What one function does itself, what it calls, and which functions it names.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// All but its direct calls, and its cycles.
    pub(super) own: Summary,
    pub(super) has_cycle: bool,
    pub(super) calls: Vec<Call>,
    pointees: Vec<Pointee>,
    pub(super) calls_unknown: bool,
    /// Other than as the callee of a call.
    pub(super) addresses: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) callee: u32,
    /// What its own description allows.
    bound: Summary,
    pub(super) is_regular: bool,
    arguments: Range<u32>,
}

impl Outline {
    /// Reads `code`, in linear time.
    pub fn new<C: Semantics + ?Sized>(code: &C) -> Self {
        let (tree, mut blocks) = (DominatorTree::new(code), Sink::new());
        let (outline, pointees, it, operands, listed, passed) = Default::default();
        let mut reader = Reader { code, outline, pointees, it, operands, listed, passed };
        let (mut insts, mut successors, mut done) =
            (Sink::new(), Sink::new(), BlockSet::<C>::new());
        for entry in blocks.collect(|out| code.entries(out)) {
            let is_fresh = tree.predecessors(entry).next().is_none();
            for (index, value) in Sink::new().collect(|out| code.parameters(entry, out)).enumerate()
            {
                reader.argument(index, value, is_fresh);
            }
        }
        // What never runs does nothing, but still names its callees.
        let dead = blocks.collect(|out| code.blocks(out)).filter(|&it| !tree.is_reachable(it));
        for block in tree.reverse_postorder().iter().copied().chain(dead) {
            done.insert(block);
            let mut targets = successors.collect(|out| code.successors(block, out));
            reader.outline.has_cycle |=
                tree.is_reachable(block) && targets.any(|it| done.contains(it));
            insts.collect(|out| code.instructions(block, out)).for_each(|inst| reader.read(inst));
        }
        reader.finish()
    }

    /// Each function that it calls or names, once for each time.
    pub fn references(&self) -> impl Iterator<Item = u32> + Clone {
        self.calls.iter().map(|call| call.callee).chain(self.addresses.iter().copied())
    }

    /// What it does, given the summary of each callee that has one. If it may be recursive, give none
    /// for a callee that leads back to it.
    pub fn summary(&self, of_callee: impl Fn(u32) -> Option<Summary>) -> Summary {
        let mut all = Summary { stops: self.own.stops || self.has_cycle, ..self.own };
        self.calls
            .iter()
            .for_each(|call| _ = all.join(&self.effects(call, of_callee(call.callee))));
        all
    }

    /// The arguments of `call` through which `effect` shows, if it does through the caller's in `shown`.
    pub(super) fn shown_arguments(&self, call: &Call, shown: u64, effect: Effect) -> u64 {
        let arguments = &self.pointees[call.arguments.start as usize..call.arguments.end as usize];
        let shows = |&(_, pointee): &(usize, &Pointee)| match *pointee {
            Pointee::Anything => true,
            Pointee::OwnSlot => false,
            Pointee::Constant => effect == Effect::Writes,
            Pointee::Argument(index) => shown & bit(index.into()) != 0,
        };
        arguments.iter().enumerate().filter(shows).fold(0, |mask, (index, _)| mask | bit(index))
    }

    /// What `call` adds to the summary.
    pub(super) fn effects(&self, call: &Call, callee: Option<Summary>) -> Summary {
        let arguments = &self.pointees[call.arguments.start as usize..call.arguments.end as usize];
        let callee = callee.filter(|_| call.is_regular);
        callee.map_or(call.bound, |callee| call.bound.meet(&callee)).applied_to(arguments)
    }
}

struct Reader<'c, C: Semantics + ?Sized> {
    code: &'c C,
    outline: Outline,
    pointees: ValueMap<C, Pointee>,
    it: Description<C::Value>,
    operands: Vec<Pointee>,
    listed: Sink<Operand<C::Block, C::Value>>,
    /// The values that go to joins.
    passed: Vec<C::Value>,
}

fn function_in(constant: &Constant) -> Option<u32> {
    let Constant::Pointer(pointer) = constant else { return None };
    if let Object::Function(function) = pointer.object { Some(function) } else { None }
}

impl<C: Semantics + ?Sized> Reader<'_, C> {
    fn argument(&mut self, index: usize, value: C::Value, is_fresh: bool) {
        let is_copied = self.code.argument(value).copied.is_some();
        self.outline.own.read.arguments |= if is_copied { bit(index) } else { 0 };
        self.outline.own.read.is_elsewhere |= is_copied && bit(index) == 0;
        self.outline.own.captured |= if is_fresh { 0 } else { bit(index) };
        let pointee = match index {
            _ if !is_fresh => Pointee::Anything,
            _ if is_copied => Pointee::OwnSlot,
            ..64 => Pointee::Argument(index as u8),
            _ => Pointee::Anything,
        };
        self.define(value, pointee);
    }

    fn define(&mut self, value: C::Value, pointee: Pointee) {
        // Outside SSA form a value does not show where it points.
        if self.pointees.insert(value, pointee).is_some() {
            self.outline.own = Summary::UNKNOWN;
        }
    }

    fn pointee(&self, term: &Term<C::Value>) -> Pointee {
        match term {
            Term::Value(value) => self.pointees.get(*value).copied().unwrap_or_default(),
            Term::Constant(Constant::Pointer(pointer)) => match pointer.object {
                Object::Constant(_) => Pointee::Constant,
                Object::Slot(_) => Pointee::OwnSlot,
                _ => Pointee::Anything,
            },
            Term::Constant(_) => Pointee::Anything,
        }
    }

    fn read(&mut self, inst: C::Inst) {
        self.it.clear();
        self.code.describe(inst, &mut self.it);
        self.outline.addresses.extend(self.it.passed.iter().filter_map(function_in));
        let (is_phi, op) = (self.code.kind(inst) == InstKind::Phi, self.it.op());
        let is_unlisted = op == Op::Opaque && self.it.operands.is_empty();
        self.listed.items.clear();
        self.code.operands(inst, &mut self.listed);
        for &(operand, _) in &self.listed.items {
            match operand {
                Operand::Use(value) if is_unlisted => self.it.operands.push(Term::Value(value)),
                Operand::Argument { value, .. } | Operand::Incoming { value, .. } => {
                    self.passed.extend(value);
                }
                _ => {}
            }
        }
        let pointee =
            if is_phi || op.is_record() { Pointee::Anything } else { self.note_effects() };
        for index in 0..self.listed.items.len() {
            if let Operand::Def(value) | Operand::EarlyDef(value) | Operand::EdgeDef { value, .. } =
                self.listed.items[index].0
            {
                self.define(value, pointee);
            }
        }
    }

    /// Notes what the instruction at hand does, and returns where its result points.
    fn note_effects(&mut self) -> Pointee {
        let mut operands = core::mem::take(&mut self.operands);
        operands.clear();
        operands.extend(self.it.operands.iter().map(|term| self.pointee(term)));
        let (it, outline, op) = (&self.it, &mut self.outline, self.it.op());
        let callee = it.callee();
        let named = it.operands[callee.iter().len()..].iter().filter_map(Term::constant);
        outline.addresses.extend(named.filter_map(function_in));
        outline.calls_unknown |= op == Op::Call && callee.is_none();
        let unknown = || crate::meaning::Type::UNKNOWN;
        let behavior = derive(it.head, &it.operands[..], unknown, false, |_, _| {});
        let mut bound = Summary::of_instruction(it, behavior, callee.iter().len());
        let is_step = match op {
            Op::Copy | Op::Bitcast | Op::Offset => true,
            Op::Add => it.operands.get(1).is_some_and(|step| step.constant().is_some()),
            _ => false,
        };
        bound.captured &= !u64::from(is_step);
        if let Some(callee) = callee {
            let start = outline.pointees.len() as u32;
            outline.pointees.extend(&operands[1..]);
            let arguments = start..outline.pointees.len() as u32;
            let is_regular = !it.detail.is_irregular;
            outline.calls.push(Call { callee, bound, is_regular, arguments });
        } else {
            outline.own.join(&bound.applied_to(&operands));
        }
        let pointee = match op {
            Op::Slot => Pointee::OwnSlot,
            _ => operands.first().copied().filter(|_| is_step).unwrap_or_default(),
        };
        self.operands = operands;
        pointee
    }

    fn finish(mut self) -> Outline {
        for &value in &self.passed {
            if let Some(&Pointee::Argument(index)) = self.pointees.get(value) {
                self.outline.own.captured |= bit(index.into());
            }
        }
        self.outline
    }
}
