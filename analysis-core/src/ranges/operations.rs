//! What each integer and each pointer is computed from, and what each branch tests.

use alloc::vec::Vec;

use crate::code::InstKind;
use crate::function::{Body, NamedCode};
use crate::index::{Block, Index, Inst, Site, Span, Table, Value};
use crate::meaning::{
    Behavior, Constant, Description, Descriptions, Flags, Int, Op, Semantics, Term, Type,
};

/// One that is opaque has no operands, or the two [bounds](Description::bounded) of its result. One that is
/// checked is the flag, or the tuple.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    /// Zero unless it is an integer.
    pub(crate) width: u16,
    operands: Span<Site>,
}

/// The constants are values too, after the function's own. No operand is a copy.
#[derive(Default)]
pub(crate) struct Operations {
    of: Table<Value, Operation>,
    constants: Vec<Constant>,
    operands: Table<Site, Value>,
    /// The constants that are passed to joins, in order.
    passed: Vec<(Site, Value)>,
    /// The branch or the switch of each block, or else an opaque operation.
    pub(crate) tests: Table<Block, Operation>,
    /// In order: the instructions that a run gets past only if this value is not zero, or only if it is.
    pub(crate) checks: Vec<(Inst, Value, bool)>,
}

impl Operation {
    fn opaque(ty: Type) -> Self {
        Self {
            op: Op::Opaque,
            flags: Flags::NONE,
            width: ty.width().unwrap_or(0),
            operands: Span::default(),
        }
    }
}

impl Operations {
    pub(crate) fn read<C: Semantics + ?Sized>(
        code: &C,
        named: &NamedCode<C::InstNumbering, C::ValueNumbering>,
        descriptions: impl FnOnce() -> alloc::sync::Arc<Descriptions>,
    ) -> Self {
        let NamedCode { values, body, .. } = named;
        let of =
            values.ids.iter().map(|&value| Operation::opaque(code.value_type(value))).collect();
        let tests = Table::filled(body.flow.block_count(), Operation::opaque(Type::UNKNOWN));
        let mut this = Self { of, tests, ..Self::default() };
        if body.definitions().has_several() {
            return this;
        }
        for &entry in body.flow.entries.iter().filter(|&&it| body.flow.incoming(it).is_empty()) {
            body.parameters(entry)
                .iter()
                .for_each(|&it| this.bound(it, code.argument(values.id(it)).bounds));
        }
        let (mut it, mut traps) = (Description::default(), Vec::new());
        for inst in body.flow.order().reverse_postorder().flat_map(|block| body.insts(block)) {
            it.clear();
            code.describe(named.insts.id(inst), &mut it);
            this.add(body, inst, &it, &|value| values.number(value), &mut traps);
        }
        // A trap, unlike a branch, lets poison and undef pass.
        if !traps.is_empty() && is_well_defined(&descriptions()) {
            this.checks.append(&mut traps);
        }
        this.checks.sort_unstable();
        this.passed.sort_unstable();
        this
    }

    #[inline]
    fn add<V: Copy>(
        &mut self,
        body: &Body,
        inst: Inst,
        it: &Description<V>,
        number: &dyn Fn(V) -> Option<Value>,
        traps: &mut Vec<(Inst, Value, bool)>,
    ) {
        use Op::*;
        let sites = body.ops(body.sites(inst)).filter(|(_, op)| op.value().is_none());
        if !it.passed.is_empty() && sites.clone().count() == it.passed.len() {
            for ((site, _), &constant) in sites.zip(&it.passed) {
                let value = self.add_constant(constant);
                self.passed.push((site, value));
            }
        }
        let mut results = body.results_of(inst);
        let (first, second, op) = (results.next(), results.next(), it.op());
        if body.kind(inst) == InstKind::Phi || !op.takes(it.operands.len()) {
            return;
        } else if matches!(op, Opaque | Call | Load) {
            return first
                .filter(|_| second.is_none())
                .into_iter()
                .for_each(|result| self.bound(result, it.bounds()));
        }
        let is_test = matches!(op, Branch | Switch | Assume | TrapIfZero(_));
        if !is_test
            && !matches!(op, Copy | Bitcast | Offset | Checked(_))
            && first.is_none_or(|it| self.width(it) == 0)
        {
            return;
        }
        let start = self.operands.end();
        for term in &it.operands {
            let value = match *term {
                Term::Value(value) => number(value).map(|value| self.source(value)),
                Term::Constant(constant) => Some(self.add_constant(constant)),
            };
            let Some(value) = value else { return };
            self.operands.push(value);
        }
        let operands = Span::new(start, self.operands.end());
        let own = Operation { op, flags: it.flags(), width: 0, operands };
        let block = body.block_of(inst);
        match (op, first) {
            (Branch | Switch, _) => {
                let edges = if op == Branch { 2 } else { operands.len() };
                if edges == body.flow.outgoing(block).len() {
                    self.tests[block] = own;
                }
            }
            (Assume, _) => self.checks.push((inst, self.operands[start], true)),
            (TrapIfZero(if_zero), _) => traps.push((inst, self.operands[start], if_zero)),
            (Checked(kind), Some(first)) => {
                self.define(second.unwrap_or(first), own);
                if second.is_some() {
                    self.define(first, Operation { op: kind.parts().0, ..own });
                }
            }
            (Extract(index), Some(result)) => {
                let tuple = self.of[self.operands[start]];
                if let Checked(kind) = tuple.op {
                    self.define(
                        result,
                        Operation {
                            op: if index == 0 { kind.parts().0 } else { tuple.op },
                            ..tuple
                        },
                    );
                }
            }
            (Copy | Bitcast, Some(result))
                if self.width(result) != self.width(self.operands[start]) => {}
            (Bitcast, Some(result)) => self.define(result, Operation { op: Copy, ..own }),
            (_, Some(result)) => self.define(result, own),
            (_, None) => {}
        }
    }

    fn define(&mut self, value: Value, operation: Operation) {
        self.of[value] = Operation { width: self.width(value), ..operation };
    }

    fn bound(&mut self, value: Value, bounds: Option<(u64, u64)>) {
        let width = self.width(value);
        if let Some((low, high)) = bounds.filter(|_| (1..=64).contains(&width)) {
            let ends = [low, high].map(|end| self.add_constant(Constant::int(width, end.into())));
            let start = self.operands.end();
            self.operands.items.extend(ends);
            self.of[value].operands = Span::new(start, self.operands.end());
        }
    }

    fn add_constant(&mut self, constant: Constant) -> Value {
        self.constants.push(constant);
        self.of.push(Operation::opaque(constant.ty()))
    }

    /// How many values there are, the constants included.
    pub(crate) fn value_count(&self) -> usize {
        self.of.len()
    }

    #[inline]
    pub(crate) fn of(&self, value: Value) -> (Operation, &[Value]) {
        (self.of[value], self.operands(&self.of[value]))
    }

    #[inline]
    pub(crate) fn operands(&self, operation: &Operation) -> &[Value] {
        &self.operands[operation.operands]
    }

    #[inline]
    pub(crate) fn width(&self, value: Value) -> u16 {
        self.of[value].width
    }

    #[inline]
    pub(crate) fn constant(&self, value: Value) -> Option<&Constant> {
        self.constants.get(value.index().checked_sub(self.of.len() - self.constants.len())?)
    }

    #[inline]
    pub(crate) fn int(&self, value: Value) -> Option<Int> {
        self.constant(value)?.as_int()
    }

    /// What `value` is a copy of, or else itself.
    #[inline]
    pub(crate) fn source(&self, value: Value) -> Value {
        if let (Operation { op: Op::Copy, .. }, &[source]) = self.of(value) {
            source
        } else {
            value
        }
    }

    /// What is passed to a join at `site`, if that is known.
    #[inline]
    pub(crate) fn input(&self, body: &Body, site: Site) -> Option<Value> {
        let constant =
            || Some(self.passed[self.passed.binary_search_by_key(&site, |it| it.0).ok()?].1);
        body.operands[site].value().map(|value| self.source(value)).or_else(constant)
    }
}

/// Whether no value of a function can be poison or undef.
fn is_well_defined(descriptions: &Descriptions) -> bool {
    let is_sound = |it: &Behavior| {
        it.contains(Behavior::WELL_DEFINED_RESULT) || !it.intersects(Behavior::OPAQUE)
    };
    descriptions.unknown_arguments.is_empty() && descriptions.behaviors.items.iter().all(is_sound)
}
