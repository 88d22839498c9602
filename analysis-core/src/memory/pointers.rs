//! Where each value points.
//!
//! One pass follows each chain of addresses to its root. Where that is a join or a select, a *merge*, the
//! object is solved afterwards: it is the one object of all the inputs, or else unknown. In that case
//! the inputs escape there.

use alloc::vec::Vec;

use crate::function::{Body, NamedCode};
use crate::index::{Block, Buckets, Index, Inst, Packed, Site, Table, Value, index_type};
use crate::meaning::{self, Constant, Description, Flags, Op, Semantics, Term, constant_offset};

index_type! {
    /// An object that nothing else points to until it escapes. Those that values make have those numbers,
    /// and the slots that constants name come after them.
    Local
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    /// Even the locals that never escape.
    Everything,
    /// Anything that has escaped by the time that this instruction has run.
    Unknown(Inst),
    /// Whatever the caller points to, which is no local.
    Argument,
    Global(u32),
    /// A local of which a run has only one, and which dies when the function returns.
    Slot(Local),
    /// Any other local.
    Own(Local),
    Constant,
    /// That of a merge, until it is solved.
    Merged(Value),
}

impl Object {
    #[inline]
    pub(super) fn local(self) -> Option<Local> {
        if let Self::Slot(local) | Self::Own(local) = self { Some(local) } else { None }
    }

    #[inline]
    pub(super) fn may_be_local(self) -> bool {
        matches!(self, Self::Slot(_) | Self::Own(_) | Self::Merged(_))
    }

    /// The least that covers both, unless that is unknown.
    fn union(self, other: Self) -> Option<Self> {
        let is_outer = |it| matches!(it, Self::Argument | Self::Global(_) | Self::Constant);
        match self {
            Self::Unknown(_) | Self::Everything => None,
            _ if self == other => Some(self),
            _ => (is_outer(self) && is_outer(other)).then_some(Self::Argument),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub(super) object: Object,
    /// None for the start of a global or a slot.
    pub(super) anchor: Packed<Value>,
    pub(super) offset: i32,
}

impl Pointer {
    /// Offsets and sizes stay below this, so that no two differ by a full turn of a 32-bit address.
    pub(super) const FARTHEST: u64 = 1 << 30;

    /// The offset of a pointer that lies anywhere in its object.
    const ANYWHERE: i32 = i32::MIN;

    fn start_of(object: Object) -> Self {
        Self { object, anchor: Packed::NONE, offset: 0 }
    }

    pub(super) fn anywhere_in(object: Object) -> Self {
        Self { offset: Self::ANYWHERE, ..Self::start_of(object) }
    }

    /// Whether its anchor and offset mean anything.
    pub(super) fn is_placed(self) -> bool {
        self.offset != Self::ANYWHERE
    }

    #[inline]
    pub(super) fn plus(self, step: Option<i64>) -> Option<Self> {
        let offset = step?.checked_add(self.offset.into()).filter(|_| self.is_placed())?;
        (offset.unsigned_abs() < Self::FARTHEST).then_some(Self { offset: offset as i32, ..self })
    }
}

pub(super) struct Pointers {
    pub(super) of: Table<Value, Pointer>,
    /// What instructions keep a copy of.
    pub(super) captures: Vec<(Object, Inst)>,
    /// Whether something is captured where no instruction stands.
    pub(super) has_unplaced_capture: bool,
    /// The inputs of merges.
    inputs: Vec<(Value, Object)>,
    /// The objects of the constants that are passed to joins, in no order.
    passed: Vec<(Site, Option<Object>)>,
}

impl Pointers {
    pub(super) fn new<C: Semantics + ?Sized>(
        code: &C,
        NamedCode { values, body, .. }: &NamedCode<C::InstNumbering, C::ValueNumbering>,
    ) -> Self {
        let itself =
            |it| Pointer { object: Object::Everything, anchor: Packed::some(it), offset: 0 };
        let (mut of, joins) =
            (Table::<Value, _>::from_iter(values.numbers().map(itself)), body.joins());
        joins.all().map(|join| joins.value(join)).for_each(|it| of[it].object = Object::Merged(it));
        let mut inputs = Vec::new();
        for &entry in &body.flow.entries {
            for &argument in body.parameters(entry) {
                let promised = code.argument(values.id(argument));
                match promised.is_own_object {
                    _ if !body.flow.incoming(entry).is_empty() => {
                        inputs.push((argument, Object::Argument))
                    }
                    true if promised.copied.is_some() => {
                        of[argument] = Pointer::start_of(Object::Slot(Local(argument.0)))
                    }
                    true => of[argument].object = Object::Own(Local(argument.0)),
                    false => of[argument].object = Object::Argument,
                }
            }
        }
        Self { of, captures: Vec::new(), has_unplaced_capture: false, inputs, passed: Vec::new() }
    }

    /// Where an operand of `inst` points.
    #[inline]
    pub(super) fn of_term<V: Copy>(
        &self,
        inst: Inst,
        term: &Term<V>,
        number: impl FnOnce(V) -> Option<Value>,
    ) -> Pointer {
        let known = match term {
            Term::Value(value) => number(*value).map(|it| self.of[it]),
            Term::Constant(constant) => self.of_constant(constant),
        };
        known.unwrap_or(Pointer::anywhere_in(Object::Unknown(inst)))
    }

    #[inline]
    fn of_constant(&self, constant: &Constant) -> Option<Pointer> {
        let Constant::Pointer(pointer) = constant else { return None };
        let object = match pointer.object {
            meaning::Object::Variable(global) => Object::Global(global),
            meaning::Object::Constant(_) => Object::Constant,
            meaning::Object::Slot(slot) => {
                Object::Slot(Local(slot.saturating_add(self.of.len() as u32)))
            }
            _ => return None,
        };
        // Constants are not told apart, so their offsets mean nothing.
        let offset = Some(pointer.offset).filter(|_| object != Object::Constant);
        Some(Pointer::start_of(object).plus(offset).unwrap_or(Pointer::anywhere_in(object)))
    }

    /// Notes where the results of `inst` point, and which of its `operands` it captures.
    #[inline]
    pub(super) fn follow<V: Copy>(
        &mut self,
        body: &Body,
        inst: Inst,
        it: &Description<V>,
        operands: &[Pointer],
    ) {
        self.note_passed(body, inst, &it.passed);
        if body.kind(inst) == crate::code::InstKind::Phi {
            return;
        }
        let step =
            || it.operands.get(1)?.constant()?.as_int().filter(|n| n.width() >= 32)?.to_i64();
        // How far the result lies from the first operand, if it points into the same object.
        let distance = match it.op() {
            Op::Copy | Op::Bitcast => Some(Some(0)),
            Op::Offset => Some(constant_offset(&it.operands[..])),
            Op::Add => step().map(Some),
            _ => None,
        };
        body.results_of(inst).for_each(|result| self.of[result].object = Object::Unknown(inst));
        if let Some(result) = body.results_of(inst).next() {
            let (own, local) = (self.of[result], Local(result.0));
            let is_new = it.op() == Op::Slot || it.flags().contains(Flags::NEW_OBJECT);
            let runs_once = || {
                let block = body.block_of(inst);
                body.flow.is_entry(block) && body.flow.incoming(block).is_empty()
            };
            self.of[result] = match (it.op(), distance.zip(operands.first())) {
                (_, Some((by, base))) => {
                    base.plus(by).unwrap_or(Pointer { object: base.object, ..own })
                }
                (Op::Select, _) => {
                    self.inputs.extend(operands.iter().skip(1).map(|arm| (result, arm.object)));
                    Pointer { object: Object::Merged(result), ..own }
                }
                _ if !is_new || it.flags().contains(Flags::ESCAPED) => own,
                (Op::Slot, _) if runs_once() => Pointer::start_of(Object::Slot(local)),
                _ => Pointer { object: Object::Own(local), ..own },
            };
        }
        for (index, operand) in operands.iter().enumerate().filter(|it| it.1.object.may_be_local())
        {
            let is_captured = match it.op() {
                // A compare shows the address, but gives no right to access it.
                Op::Load | Op::LifetimeStart | Op::LifetimeEnd | Op::Compare(_) | Op::Record(_) => {
                    false
                }
                Op::Select | Op::Branch | Op::Switch => false,
                Op::Store => index == 0,
                Op::CopyMemory => index > 1,
                Op::FillMemory => index > 0,
                Op::Opaque | Op::Call => index >= 64 || (it.detail.uncaptured >> index) & 1 == 0,
                _ => index > 0 || distance.is_none(),
            };
            self.captures.extend(is_captured.then_some((operand.object, inst)));
        }
    }

    #[inline]
    fn note_passed(&mut self, body: &Body, inst: Inst, passed: &[Constant]) {
        let sites = body.ops(body.sites(inst)).filter(|(_, op)| op.value().is_none());
        let is_complete = !passed.is_empty() && sites.clone().count() == passed.len();
        for (constant, site) in passed.iter().zip(sites.map(Some).chain(core::iter::repeat(None))) {
            let object = self.of_constant(constant).map(|pointer| pointer.object);
            let is_void = matches!(constant, Constant::Undef(_) | Constant::Poison(_));
            match site.filter(|_| is_complete && (object.is_some() || is_void)) {
                Some((site, _)) => self.passed.push((site, object)),
                None => self.captures.extend(object.map(|object| (object, inst))),
            }
        }
    }

    /// Solves the merges, once every reachable instruction has been followed.
    pub(super) fn solve(&mut self, body: &Body) {
        self.add_inputs_of_joins(body);
        if self.inputs.is_empty() {
            return;
        }
        let merged = |&(merge, input): &(Value, Object)| match input {
            Object::Merged(input) => Some((input, merge)),
            _ => None,
        };
        let users = Buckets::group(self.of.len(), self.inputs.iter().filter_map(merged));
        // Each merge still has itself as its object, which stands for none.
        let mut pending =
            Vec::from_iter(self.inputs.iter().filter(|it| merged(it).is_none()).copied());
        while let Some((merge, input)) = pending.pop() {
            let old = self.of[merge].object;
            let known =
                if old == Object::Merged(merge) { input.union(input) } else { old.union(input) };
            let new = known.unwrap_or_else(|| {
                place_of(body, merge).map_or(Object::Everything, Object::Unknown)
            });
            if new != old {
                self.of[merge].object = new;
                pending.extend(users[merge].iter().map(|&user| (user, new)));
            }
        }
        for &(merge, input) in &self.inputs {
            match self.of[merge].object {
                Object::Unknown(at) => self.captures.push((input, at)),
                Object::Everything => {
                    self.captures.push((input, Inst::new(0)));
                    self.has_unplaced_capture = true;
                }
                _ => {}
            }
        }
    }

    fn add_inputs_of_joins(&mut self, body: &Body) {
        let (flow, joins) = (&body.flow, body.joins());
        self.passed.sort_unstable_by_key(|it| it.0);
        for edge in flow.edge_ids().filter(|&it| flow.order().is_reachable(flow.source(it))) {
            for &(join, site) in joins.passed_on(edge) {
                let object = match body.operands[site].value() {
                    Some(value) => Some(self.of[value].object),
                    None => (self.passed.binary_search_by_key(&site, |it| it.0))
                        .map_or(Some(Object::Everything), |index| self.passed[index].1),
                };
                self.inputs.extend(object.map(|object| (joins.value(join), object)));
            }
        }
    }

    /// `object`, once the merges are solved.
    #[inline]
    pub(super) fn solved(&self, object: Object) -> Object {
        let Object::Merged(merge) = object else { return object };
        match self.of[merge].object {
            // It is only ever undefined.
            Object::Merged(_) => Object::Everything,
            object => object,
        }
    }
}

/// The instruction that defines `merge`, or the first of its block.
fn place_of(body: &Body, merge: Value) -> Option<Inst> {
    let def = body.definitions().only(merge)?;
    let first = |block: Block| body.insts(block).next();
    def.inst().or_else(|| first(def.block(body)))
}
