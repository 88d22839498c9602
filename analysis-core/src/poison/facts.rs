//! Finds the flaws that each value may have. `info.rs` has the algorithm and an example.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Flaw, Model};
use crate::function::{Body, Def, Role};
use crate::index::{Block, Buckets, Inst, Packed, Table, Value};
use crate::meaning::{
    Behavior, Descriptions, Footprint, OperandRole, RegisterAccess, UNSPECULATABLE,
};
use crate::motion::{Certainty, Hazard, Place, Refusal};

/// A set of [`Flaw`]s.
pub(crate) type Flaws = u8;
const POISON: Flaws = 1;
const UNDEF: Flaws = 2;
const BOTH: Flaws = POISON | UNDEF;

/// An answer in numbers.
pub(crate) type Verdict<T = ()> = Result<T, Refusal<Block, Inst, Value>>;

impl Flaw {
    pub(crate) fn bit(self) -> Flaws {
        match self {
            Self::Poison => POISON,
            Self::Undef => UNDEF,
        }
    }
}

impl Behavior {
    #[inline]
    pub(crate) fn created_flaws(self) -> Flaws {
        let flaw = |flag, flaw| if self.contains(flag) { flaw } else { 0 };
        flaw(Self::CREATES_POISON, POISON) | flaw(Self::CREATES_UNDEF, UNDEF)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct ValueFacts {
    flaws: Flaws,
    /// The flaws that would lead to undefined behaviour.
    excluded: Flaws,
    /// For poison and for undef, the input that it came from, if any.
    causes: [Packed<Value>; 2],
}

#[derive(Clone)]
pub(crate) struct Facts {
    pub(crate) descriptions: Arc<Descriptions>,
    pub(crate) model: Model,
    pub(crate) certainty: Certainty,
    values: Table<Value, ValueFacts>,
}

impl Facts {
    pub(crate) fn new(body: &Body, descriptions: Arc<Descriptions>, model: Model) -> Self {
        let values = Table::filled(body.value_count(), ValueFacts::default());
        let mut facts = Self { values, ..Self::without_flaws(body, descriptions, model) };
        if model == Model::Deferred {
            facts.exclude_flaws(body);
            let flows = facts.create_flaws(body);
            facts.spread_flaws(&flows);
        }
        facts
    }

    /// All but the facts about values.
    pub(crate) fn without_flaws(
        body: &Body,
        descriptions: Arc<Descriptions>,
        model: Model,
    ) -> Self {
        let certainty = Certainty::new(body, &descriptions);
        Self { descriptions, model, certainty, values: Table::default() }
    }

    /// Goes backwards from each use that demands a sound operand.
    fn exclude_flaws(&mut self, body: &Body) {
        let (definitions, mut pending) = (body.definitions(), Vec::new());
        for &(inst, value, role) in &self.descriptions.demands {
            let flaws = if role == OperandRole::MustNotBePoison { POISON } else { BOTH };
            let mut next = Some((inst, value, flaws));
            while let Some((inst, value, flaws)) = next.take().or_else(|| pending.pop()) {
                let excluded = self.values[value].excluded;
                let Some(def) = definitions.only(value).filter(|_| flaws & !excluded != 0) else {
                    continue;
                };
                let from = match def {
                    Def::Result { inst, .. } => Place::after(body, inst),
                    Def::Parameter { block, .. } => Place { block, next: body.insts(block).start },
                };
                if !self.certainty.holds(body, from, Place::before(body, inst)) {
                    continue;
                }
                self.values[value].excluded |= flaws;
                // Only poison goes further: `and undef, 0` is well defined.
                if let (Some(definer), 0) = (def.inst(), excluded) {
                    for &operand in &self.descriptions.passed[definer] {
                        pending.extend(next.replace((definer, operand, POISON)));
                    }
                }
            }
        }
    }

    /// Gives each value the flaws that it has of itself. Returns the pairs in which the second value
    /// may also have whatever flaw the first has.
    fn create_flaws(&mut self, body: &Body) -> Vec<(Value, Value)> {
        let Self { descriptions, values, .. } = self;
        let definitions = body.definitions();
        if definitions.has_several() || body.definition_count() < values.len() {
            for (value, facts) in values.indices().zip(&mut values.items) {
                facts.flaws = if definitions.only(value).is_some() { 0 } else { BOTH };
            }
        }
        // Tells whether the value can take any further flaw. Most cannot.
        let mut create = |value: Value, flaws: Flaws| {
            let facts = &mut values[value];
            facts.flaws |= flaws & !facts.excluded;
            facts.flaws | facts.excluded != BOTH
        };
        for &argument in &descriptions.unknown_arguments {
            create(argument, BOTH);
        }
        let mut flows = Vec::with_capacity(body.results.len());
        for (_, inst, result) in body.all_results() {
            let behavior = descriptions.behavior(inst);
            if !behavior.contains(Behavior::WELL_DEFINED_RESULT)
                && create(result, behavior.created_flaws())
            {
                for op in body.operands_of(inst) {
                    if let (Role::Use | Role::Incoming(_), Some(input)) = (op.role, op.value()) {
                        flows.push((input, result));
                    }
                }
            }
        }
        for &argument in &body.arguments.items {
            let Some((_, parameter)) = body.receiver(argument) else { continue };
            let op = body.operands[argument.site];
            match op.value() {
                Some(value) => flows.push((value, parameter)),
                None => _ = create(parameter, descriptions.behavior(op.inst).created_flaws()),
            }
        }
        flows
    }

    /// Goes forwards from each source. Values start out sound, so a cycle of phis that no flaw
    /// enters stays sound. The search is breadth first, so that the causes make shortest chains.
    fn spread_flaws(&mut self, flows: &[(Value, Value)]) {
        if flows.is_empty() {
            return;
        }
        let users = Buckets::group(self.values.len(), flows.iter().copied());
        let mut queue = Vec::with_capacity(self.values.len());
        for ((value, count), facts) in users.lengths().zip(&self.values.items) {
            if count > 0 && facts.flaws != 0 {
                queue.push((value, facts.flaws));
            }
        }
        let mut done = 0;
        while let Some(&(value, flaws)) = queue.get(done) {
            done += 1;
            for &user in &users[value] {
                let facts = &mut self.values[user];
                let new = flaws & !facts.flaws & !facts.excluded;
                if new != 0 {
                    facts.flaws |= new;
                    for (cause, flaw) in facts.causes.iter_mut().zip([POISON, UNDEF]) {
                        *cause = if new & flaw != 0 { Packed::some(value) } else { *cause };
                    }
                    queue.push((user, new));
                }
            }
        }
    }

    /// The input from which `value` may get `flaw`, unless it is a source itself.
    pub(crate) fn cause(&self, value: Value, flaw: Flaw) -> Option<Value> {
        self.values[value].causes[usize::from(flaw == Flaw::Undef)].get()
    }

    #[inline]
    pub(crate) fn flaws(&self, value: Value) -> Flaws {
        self.values[value].flaws
    }

    /// What `inst` may do under the model.
    #[inline]
    pub(crate) fn behavior(&self, inst: Inst) -> Behavior {
        let behavior = self.descriptions.behavior(inst);
        match self.model {
            Model::Deferred => behavior,
            Model::Frozen if behavior.intersects(Behavior::OPAQUE) => {
                behavior.without(Behavior::DEMANDS) | Behavior::NONDETERMINISTIC
            }
            Model::Frozen => behavior.without(Behavior::DEMANDS),
        }
    }

    #[inline]
    pub(crate) fn footprint(&self, inst: Inst) -> Footprint<'_> {
        Footprint { behavior: self.behavior(inst), ..self.descriptions.footprint(inst) }
    }

    #[inline]
    pub(crate) fn is_speculatable(&self, body: &Body, inst: Inst) -> bool {
        let is_plain = || !self.descriptions.has_registers() && !body.definitions().has_several();
        !self.behavior(inst).intersects(UNSPECULATABLE | Behavior::LOCAL_PROMISES)
            && !self.may_meet_free(inst)
            && (is_plain() || self.may_speculate(body, inst).is_ok())
    }

    /// Whether there is any place in the function where a free could make `inst` undefined.
    #[inline]
    fn may_meet_free(&self, inst: Inst) -> bool {
        self.behavior(inst).contains(Behavior::UNDEFINED_AFTER_FREE)
            && self.descriptions.anywhere.contains(Behavior::FREES_MEMORY)
    }

    /// The last check on an instruction that is to run where it did not.
    pub(crate) fn keeps_promises(&self, inst: Inst) -> Verdict {
        let has_promises = self.behavior(inst).contains(Behavior::LOCAL_PROMISES);
        if has_promises { Err(Refusal::MustDrop { inst }) } else { Ok(()) }
    }

    pub(crate) fn may_speculate(&self, body: &Body, inst: Inst) -> Verdict {
        let footprint = self.footprint(inst);
        // With no target to look at, a clobbered register may be in use there.
        let clobbers = |access| matches!(access, &RegisterAccess::Clobber(_));
        let clobber = footprint.registers.iter().any(clobbers).then_some(Hazard::WritesRegister);
        let is_redefined = |&value: &Value| body.definitions().only(value).is_none();
        if footprint.is_pinned() {
            Err(Refusal::Pinned { inst })
        } else if let Some(hazard) = footprint.speculation_hazard().or(clobber) {
            Err(Refusal::Hazard(hazard))
        } else if self.may_meet_free(inst) {
            Err(Refusal::Hazard(Hazard::UseAfterFree))
        } else if let Some(value) = body.results_of(inst).find(is_redefined) {
            Err(Refusal::NotSsa { value })
        } else {
            Ok(())
        }
    }
}
