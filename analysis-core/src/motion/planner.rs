//! The motion queries, on numbers.

use alloc::vec::Vec;

use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use super::certainty::Place;
use super::{Condition, Dependence, Hazard, Refusal};
use crate::code::{InstKind, Point};
use crate::function::{Body, Cycles, Def, Dominance, Role};
use crate::index::{Block, Index, Inst, Site, Span, Value};
use crate::meaning::{Behavior, Footprint, RegisterAccess, conflict};
use crate::memory::{Aliases, Iteration};
use crate::poison::{Facts, Model, Verdict};

#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub(crate) body: &'a Body,
    pub(crate) dominance: Dominance<'a>,
    pub(crate) cycles: Cycles<'a>,
    pub(crate) facts: &'a Facts,
    pub(crate) aliases: Option<&'a Aliases>,
}

#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
}

impl Planner<'_> {
    pub(crate) fn hoist(self, inst: Inst, to: Block) -> Verdict {
        let mover = self.movable(inst)?;
        let (upper, lower) =
            (self.end_of(to, self.body.block_of(inst))?, Place::before(self.body, inst));
        self.body.inputs_of(inst).try_for_each(|value| self.require_available(value, upper))?;
        if let (Some(hazard), Some(header)) = (mover.effect(), self.repeater(upper, lower)) {
            return Err(Refusal::OutOfCycle { header, hazard });
        }
        self.require_certain(mover.speculation_hazard(), upper, lower)?;
        self.cross(inst, upper, lower, Direction::Up)?;
        self.require_dead_registers(mover, upper)?;
        let end = self.body.insts(to).end;
        if upper.next < end && !self.facts.behavior(upper.next).contains(Behavior::TERMINATOR) {
            // The caller may know that the unknown instruction is no terminator, and go after it.
            self.require_dead_registers(mover, Place { block: to, next: end })?;
        }
        if self.is_certain(upper, lower) { Ok(()) } else { self.facts.keeps_promises(inst) }
    }

    pub(crate) fn sink(self, inst: Inst, to: Block) -> Verdict {
        let mover = self.movable(inst)?;
        let (upper, lower) =
            (Place::after(self.body, inst), self.start_of(to, self.body.block_of(inst))?);
        let moved = Def::Parameter { block: to, index: 0 };
        self.require_uses(inst, |site| {
            self.body
                .reading_block(site)
                .is_none_or(|block| !self.dominance.tree.is_reachable(block))
                || self.dominance.covers_use(moved, site)
        })?;
        let once = mover.effect().or(mover.hazard(Behavior::NONDETERMINISTIC));
        if let (Some(hazard), Some(header)) = (once, self.repeater(upper, lower)) {
            return Err(Refusal::IntoCycle { header, hazard });
        }
        self.require_certain(mover.effect(), upper, lower)?;
        self.cross(inst, upper, lower, Direction::Down)?;
        self.require_dead_registers(mover, lower)
    }

    pub(crate) fn duplicate(self, inst: Inst) -> Verdict {
        let footprint = self.unpinned(inst)?;
        refuse(footprint.repetition_hazard().map(Refusal::Hazard))?;
        self.require_ssa(inst)
    }

    pub(crate) fn swap(self, first: Inst, second: Inst) -> Verdict {
        if second != first.plus(1) || self.body.block_of(first) != self.body.block_of(second) {
            return Err(Refusal::NotAdjacent);
        }
        let footprints = (self.unpinned(first)?, self.unpinned(second)?);
        let feeds = |writer, other| {
            let mentions =
                |value| self.body.operands_of(other).iter().any(|op| op.value() == Some(value));
            self.body.results_of(writer).any(mentions)
        };
        let dependence = (feeds(first, second) || feeds(second, first))
            .then_some(Dependence::Value)
            .or_else(|| {
                conflict(footprints.0, footprints.1.without_promises(), || {
                    self.may_overlap(first, second)
                })
            });
        refuse(dependence.map(|dependence| Refusal::Conflict { with: second, dependence }))?;
        let is_guard = footprints.0.behavior.intersects(Behavior::STOPS);
        if is_guard { self.facts.keeps_promises(second) } else { Ok(()) }
    }

    pub(crate) fn remove(self, inst: Inst) -> Verdict {
        let footprint = self.facts.footprint(inst);
        if self.body.kind(inst) != InstKind::Phi {
            refuse(footprint.effect().map(Refusal::Hazard))?;
            self.unpinned(inst)?;
        }
        self.require_uses(inst, |site| {
            self.body.operands[site].inst == inst && self.body.kind(inst) == InstKind::Phi
        })
    }

    pub(crate) fn hoist_branch(self, branch: Inst, to: Block) -> Verdict<Condition> {
        let (footprint, lower) = (self.facts.footprint(branch), Place::before(self.body, branch));
        let behavior = footprint.behavior;
        if !behavior.contains(Behavior::TERMINATOR)
            || self.body.flow.outgoing(lower.block).len() < 2
        {
            return Err(Refusal::NotABranch);
        }
        refuse(footprint.effect().map(Refusal::Hazard))?;
        refuse(behavior.contains(Behavior::PINNED).then_some(Refusal::Pinned { inst: branch }))?;
        let upper = self.end_of(to, lower.block)?;
        let tested = self.body.operands_of(branch).iter().filter(|op| op.role == Role::Use);
        let mut tested = tested.filter_map(|op| op.value());
        tested.clone().try_for_each(|value| self.require_available(value, upper))?;
        // A freeze cures only the undefined behaviour that a flawed condition brings.
        let is_risky = behavior.contains(Behavior::UNDEFINED_BEHAVIOR);
        self.require_certain(is_risky.then_some(Hazard::UndefinedBehavior), upper, lower)?;
        self.cross(branch, upper, lower, Direction::Up)?;
        self.require_dead_registers(footprint, upper)?;

        let is_sound = self.facts.model == Model::Frozen
            || self.is_certain(upper, lower)
            || (!behavior.intersects(Behavior::OPAQUE)
                && tested.all(|value| self.facts.flaws(value) == 0));
        Ok(if is_sound { Condition::Sound } else { Condition::NeedsFreeze })
    }

    pub(crate) fn definition(self, value: Value) -> Verdict<Def> {
        self.body.definitions().only(value).ok_or(Refusal::NotSsa { value })
    }

    pub(crate) fn require_ssa(self, inst: Inst) -> Verdict {
        let mut values = self.body.inputs_of(inst).chain(self.body.results_of(inst));
        values.try_for_each(|value| self.definition(value).map(drop))
    }
}

/// The steps that the queries share.
impl<'a> Planner<'a> {
    pub(crate) fn new(body: &'a Body, facts: &'a Facts, aliases: Option<&'a Aliases>) -> Self {
        Self { body, dominance: body.dominance(), cycles: body.flow.cycles(), facts, aliases }
    }

    fn unpinned(self, inst: Inst) -> Verdict<Footprint<'a>> {
        let footprint = self.facts.footprint(inst);
        if footprint.is_pinned() { Err(Refusal::Pinned { inst }) } else { Ok(footprint) }
    }

    /// The footprint of `inst`, if it can leave its block at all.
    pub(crate) fn movable(self, inst: Inst) -> Verdict<Footprint<'a>> {
        let footprint = self.unpinned(inst)?;
        let hazard = footprint.hazard(Behavior::CONVERGENT | Behavior::CLOBBERS_REGISTERS);
        refuse(hazard.map(Refusal::Hazard))?;
        self.require_ssa(inst)?;
        Ok(footprint)
    }

    /// A mover's operands are computed above all that it passes, so they keep their values meanwhile.
    pub(crate) fn may_overlap(self, a: Inst, b: Inst) -> bool {
        self.aliases.is_none_or(|aliases| {
            aliases.may_clobber(a, b, Iteration::Same) || aliases.may_clobber(b, a, Iteration::Same)
        })
    }

    pub(crate) fn is_certain(self, upper: Place, lower: Place) -> bool {
        self.facts.certainty.holds(self.body, upper, lower)
    }

    /// Where code hoisted from the block `lower` goes in the block `upper`.
    pub(crate) fn end_of(self, upper: Block, lower: Block) -> Verdict<Place> {
        self.require_dominance(upper, lower)?;
        let insts = self.body.insts(upper);
        let has = |flags| move |&inst: &Inst| self.facts.behavior(inst).contains(flags);
        // All that follows a terminator is pinned, and an unknown last instruction may be one.
        let tail = insts.rev().take_while(|&inst| self.facts.footprint(inst).is_pinned());
        let first = tail.filter(has(Behavior::TERMINATOR)).last();
        let first = first.or(insts.last().filter(has(Behavior::UNDESCRIBED)));
        self.require_room(upper, first)
    }

    /// Where code sunk from the block `upper` goes in the block `lower`.
    fn start_of(self, lower: Block, upper: Block) -> Verdict<Place> {
        self.require_dominance(upper, lower)?;
        let first = self.body.insts(lower).find(|&inst| self.body.kind(inst) != InstKind::Phi);
        self.require_room(lower, first)
    }

    fn require_room(self, block: Block, before: Option<Inst>) -> Verdict<Place> {
        match before {
            Some(leader) if self.facts.behavior(leader).contains(Behavior::LEADS_BLOCK) => {
                Err(Refusal::NoRoom { leader })
            }
            _ => Ok(Place { block, next: before.unwrap_or(self.body.insts(block).end) }),
        }
    }

    fn require_dominance(self, upper: Block, lower: Block) -> Verdict {
        if !self.dominance.tree.is_reachable(upper) || !self.dominance.tree.is_reachable(lower) {
            return Err(Refusal::Unreachable);
        }
        let dominates = self.dominance.tree.strictly_dominates(upper, lower);
        refuse((!dominates).then_some(Refusal::NotDominated { upper, lower }))
    }

    pub(crate) fn require_available(self, value: Value, place: Place) -> Verdict {
        let is_end = place.next == self.body.insts(place.block).end;
        let point = if is_end { Point::End(place.block) } else { Point::Before(place.next) };
        let is_available = self.dominance.covers(self.definition(value)?, point);
        refuse((!is_available).then_some(Refusal::OperandUnavailable { value }))
    }

    fn require_uses(self, inst: Inst, is_fine: impl Fn(Site) -> bool) -> Verdict {
        self.body.results_of(inst).try_for_each(|value| {
            let stranded = self.body.uses()[value].iter().find(|&&site| !is_fine(site));
            refuse(
                stranded.map(|&site| Refusal::ResultNeeded {
                    value,
                    user: self.body.operands[site].inst,
                }),
            )
        })
    }

    fn require_certain(self, hazard: Option<Hazard>, upper: Place, lower: Place) -> Verdict {
        let hazard = hazard.filter(|_| !self.is_certain(upper, lower));
        refuse(hazard.map(Refusal::NotCertain))
    }

    /// The header of a cycle in which a run can pass `lower` again without passing `upper`.
    fn repeater(self, upper: Place, lower: Place) -> Option<Block> {
        let cycle = self.cycles.innermost(lower.block)?;
        (!self.cycles.contains(cycle, upper.block)).then(|| self.cycles.header(cycle))
    }

    /// Checks `inst` against all that can run between the latest visit to `upper` and `lower`.
    fn cross(self, inst: Inst, upper: Place, lower: Place, direction: Direction) -> Verdict {
        let Footprint { behavior, registers } = self.facts.footprint(inst);
        // Undefined behaviour, local promises and clobbered registers matter only at the target,
        // and are checked there.
        let lasting = registers.iter().filter(|a| !matches!(a, RegisterAccess::Clobber(_)));
        let registers: Vec<_> = lasting.copied().collect();
        let mover =
            Footprint { behavior: behavior.without(Behavior::RISKS), registers: &registers }
                .without_promises();
        if !mover.is_ordered() && !self.facts.descriptions.anywhere.contains(Behavior::BARRIER) {
            return Ok(());
        }
        let check = |others: Span<Inst>| {
            others.filter(|&with| with != inst).try_for_each(|with| {
                let may_overlap = || self.may_overlap(inst, with);
                let dependence = match direction {
                    Direction::Up => conflict(self.facts.footprint(with), mover, may_overlap),
                    Direction::Down => conflict(mover, self.facts.footprint(with), may_overlap),
                };
                refuse(dependence.map(|dependence| Refusal::Conflict { with, dependence }))
            })
        };
        check(Span::new(upper.next, self.body.insts(upper.block).end))?;
        check(Span::new(self.body.insts(lower.block).start, lower.next))?;
        let mut seen = HashSet::<_, FxBuildHasher>::from_iter([upper.block]);
        let mut pending = Vec::from([lower.block]);
        while let Some(block) = pending.pop() {
            for from in self.body.flow.predecessors(block) {
                if self.dominance.tree.is_reachable(from) && seen.insert(from) {
                    check(self.body.insts(from))?;
                    pending.push(from);
                }
            }
        }
        Ok(())
    }

    fn require_dead_registers(self, mover: Footprint<'_>, place: Place) -> Verdict {
        mover.registers.iter().try_for_each(|access| match *access {
            RegisterAccess::Clobber(register) if !mover.reads(register) => refuse(
                self.next_reader(register, place).map(|reader| Refusal::RegisterLive { reader }),
            ),
            _ => Ok(()),
        })
    }

    /// An instruction that may read what `register` holds at `place`.
    fn next_reader(self, register: u32, place: Place) -> Option<Inst> {
        let mut seen = HashSet::<_, FxBuildHasher>::default();
        let mut pending = Vec::from([(place.block, place.next)]);
        'blocks: while let Some((block, start)) = pending.pop() {
            let mut is_leaving = false;
            for inst in Span::new(start, self.body.insts(block).end) {
                let footprint = self.facts.footprint(inst);
                if footprint.reads(register) {
                    return Some(inst);
                }
                // A run may leave the block by an earlier terminator, and miss this write.
                if footprint.overwrites(register) && !is_leaving {
                    continue 'blocks;
                }
                is_leaving |= footprint.behavior.contains(Behavior::TERMINATOR);
            }
            let targets = self.body.flow.successors(block);
            let unseen = targets.filter(|&target| seen.insert(target));
            pending.extend(unseen.map(|target| (target, self.body.insts(target).start)));
        }
        None
    }
}

pub(crate) fn refuse(refusal: Option<Refusal<Block, Inst, Value>>) -> Verdict {
    refusal.map_or(Ok(()), Err)
}
