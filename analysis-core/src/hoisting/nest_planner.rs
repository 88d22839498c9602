//! Plans the hoists out of all cycles, on numbers.
//!
//! # Definition
//!
//! A *preheader* is a block that only jumps to a cycle's header, and through which every run enters the
//! cycle. An instruction may leave a cycle for its preheader if it has no effect but to stop, its operands
//! are outside or have left, and nothing in the cycle changes what it depends on. Further:
//!
//! - if it may be undefined behaviour, it must be certain to run once the header does;
//! - if it may trap or not return, the way from the header to it must be a straight line, on which
//!   nothing with an effect remains.
//!
//! A cycle without a preheader, as an irreducible one is, can be left only for the end of its header's
//! immediate dominator, which dominates all its entries. That is open only to code that does nothing but
//! compute.
//!
//! # Algorithm
//!
//! One sweep in reverse postorder, so that each instruction is placed after its operands are. Whatever
//! keeps an instruction in a cycle keeps it in those around, so jump pointers find the outermost that it
//! can leave.
//!
//! # Complexity
//!
//! O(log d) tests for an instruction in `d` cycles. A test of a load looks at a bounded number of writes.

use alloc::vec::Vec;

use super::{Hoist, Landing, Preheaders};
use crate::function::Body;
use crate::index::{Block, Buckets, Inst, Packed, Span, Table, Value};
use crate::meaning::{Behavior, Footprint, RegisterAccess};
use crate::memory::Aliases;
use crate::motion::{Dependence, Hazard, Place, Planner, Refusal, clobber_among, refuse};
use crate::poison::{Facts, Verdict};
use crate::support::{Group, JumpTree, Preorder, Shape};

#[derive(Clone, Default)]
pub(super) struct Plan {
    pub(super) hoists: Vec<Hoist<Block, Inst>>,
    pub(super) refusals: Table<Inst, Option<Refusal<Block, Inst, Value>>>,
}

/// The depth of no cycle.
const NEVER: u32 = u32::MAX;

/// What a cycle may hold, what that keeps in the cycle, and why. Everything depends on a barrier.
const OBSTACLES: [(Behavior, Behavior, Dependence); 3] = [
    (Behavior::BARRIER, Behavior::PURE, Dependence::Barrier),
    (Behavior::CHANGES_CONTEXT, Behavior::READS_CONTEXT, Dependence::Context),
    (Behavior::FREES_MEMORY, Behavior::UNDEFINED_AFTER_FREE, Dependence::Memory),
];

#[derive(Clone, Copy)]
enum Exit {
    /// There is nowhere to go.
    Closed,
    Preheader(Landing<Block>),
    Dominator(Place),
}

#[derive(Clone, Copy)]
struct CycleData {
    header: Block,
    exit: Exit,
    /// An instruction in it for each of the `OBSTACLES`.
    obstacles: [Packed<Inst>; OBSTACLES.len()],
    register_writer: Packed<Inst>,
}

struct NestPlanner<'a> {
    planner: Planner<'a>,
    /// Few functions have a load that gets as far as needing these.
    aliases: &'a dyn Fn() -> &'a Aliases,
    shape: &'a Shape<Group>,
    jumps: JumpTree<Group>,
    cycles: Table<Group, CycleData>,
    /// By the preorder number of their innermost cycle, so that those of a whole cycle are one slice.
    writers: Buckets<Preorder, Inst>,
    /// The outermost cycle that each value has left.
    left: Table<Value, Group>,
}

pub(super) fn plan<'a>(
    body: &'a Body,
    facts: &'a Facts,
    preheaders: Preheaders,
    aliases: &'a dyn Fn() -> &'a Aliases,
) -> Plan {
    let mut nest = NestPlanner::new(Planner::new(body, facts, None), preheaders, aliases);
    let mut plan =
        Plan { hoists: Vec::new(), refusals: Table::filled(body.all_insts().len(), None) };
    // By block: the least depth of a cycle from whose preheader a straight line with no side effect leads to its end.
    let mut direct_depths = Table::filled(body.flow.block_count(), NEVER);
    for block in body.flow.order().reverse_postorder() {
        let Some(innermost) = nest.cycle_of(block).if_some() else { continue };
        let mut direct_depth = nest.direct_depth_at_start(block, innermost, &direct_depths);
        for inst in body.insts(block) {
            let (left, refusal) = nest.outermost_to_leave(inst, innermost, direct_depth);
            plan.refusals[inst] = refusal;
            if let Some(cycle) = left {
                body.results_of(inst).for_each(|value| nest.left[value] = cycle);
                plan.hoists.extend(nest.hoist(inst, cycle, direct_depth));
            }
            if facts.footprint(inst).effect().is_some() {
                direct_depth = left.map_or(NEVER, |cycle| nest.shape.depth(cycle));
            }
        }
        direct_depths[block] = direct_depth;
    }
    plan
}

impl<'a> NestPlanner<'a> {
    fn new(
        planner: Planner<'a>,
        preheaders: Preheaders,
        aliases: &'a dyn Fn() -> &'a Aliases,
    ) -> Self {
        let (Planner { body, cycles, facts, .. }, nest) = (planner, &planner.cycles.forest.nest);
        let (shape, groups) = (&nest.shape, Span::<Group>::of(1..nest.shape.len()));
        let blank = CycleData {
            header: Block::default(),
            exit: Exit::Closed,
            obstacles: Default::default(),
            register_writer: Packed::NONE,
        };
        let mut this = Self {
            planner,
            aliases,
            shape,
            jumps: JumpTree::default(),
            cycles: Table::filled(shape.len(), blank),
            writers: Buckets::with_capacity(shape.len()),
            left: Table::filled(body.value_count(), Group::NONE),
        };
        this.jumps.reset(shape.len());
        this.writers.close();
        for &cycle in shape.preorder() {
            this.jumps.attach(cycle, shape.parent(cycle));
            let header = cycles.header(crate::Cycle(cycle));
            let mut data =
                CycleData { header, exit: this.exit(cycle, header, preheaders), ..blank };
            let blocks = nest.own_blocks(cycle).iter().map(|&node| cycles.traversal.blocks[node]);
            for inst in blocks.flat_map(|block| body.insts(block)) {
                let footprint = facts.footprint(inst);
                this.writers.items.extend(footprint.changes_memory().then_some(inst));
                for (found, (flag, ..)) in data.obstacles.iter_mut().zip(OBSTACLES) {
                    *found =
                        if footprint.behavior.contains(flag) { Packed::some(inst) } else { *found };
                }
                if footprint.behavior.contains(Behavior::CLOBBERS_REGISTERS)
                    || writes_register(footprint)
                {
                    data.register_writer = Packed::some(inst);
                }
            }
            this.cycles[cycle] = data;
            this.writers.close();
        }
        for cycle in groups.rev() {
            let (inner, outer) = (this.cycles[cycle], &mut this.cycles[shape.parent(cycle)]);
            let found = outer.obstacles.iter_mut().chain([&mut outer.register_writer]);
            for (outer, inner) in found.zip(inner.obstacles.iter().chain([&inner.register_writer]))
            {
                *outer = outer.get().or(inner.get()).into();
            }
        }
        this
    }

    fn cycle_of(&self, block: Block) -> Group {
        self.planner.cycles.innermost(block).map_or(Group::NONE, |cycle| cycle.0)
    }

    fn exit(&self, cycle: Group, header: Block, preheaders: Preheaders) -> Exit {
        let Planner { body, dominance, cycles, facts, .. } = self.planner;
        let Some(above) = dominance.tree.immediate_dominator(header) else { return Exit::Closed };
        let end = self.planner.end_of(above, header).ok();
        if cycles.forest.side_entries(cycle).next().is_none() {
            let only_jumps = |end: Place| {
                let mut tail = Span::new(end.next, body.insts(above).end);
                body.flow.outgoing(above).len() == 1
                    && body.flow.successors(above).eq([header])
                    && tail.all(|inst| {
                        facts.footprint(inst).only_chooses()
                            && body.results_of(inst).next().is_none()
                    })
            };
            if end.is_some_and(only_jumps) {
                return Exit::Preheader(Landing::EndOf(above));
            } else if preheaders == Preheaders::AsNeeded {
                return Exit::Preheader(Landing::NewPreheader(header));
            }
        }
        // Code that went into a cycle beside this one could run more often than it did.
        let around = self.cycle_of(above).if_some();
        let is_outside = around.is_none_or(|around| self.shape.contains(around, cycle));
        end.filter(|_| is_outside).map_or(Exit::Closed, Exit::Dominator)
    }

    fn direct_depth_at_start(&self, block: Block, cycle: Group, ends: &Table<Block, u32>) -> u32 {
        let (flow, CycleData { header, exit, .. }) = (&self.planner.body.flow, self.cycles[cycle]);
        match (exit, flow.incoming(block)) {
            (Exit::Preheader(Landing::EndOf(above)), _) if block == header => {
                ends[above].min(self.shape.depth(cycle))
            }
            (Exit::Preheader(_), _) if block == header => self.shape.depth(cycle),
            (_, &[edge]) if block != header && flow.outgoing(flow.source(edge)).len() == 1 => {
                ends[flow.source(edge)]
            }
            _ => NEVER,
        }
    }

    /// The outermost cycle that `inst` can leave, and what keeps it in the next.
    fn outermost_to_leave(
        &self,
        inst: Inst,
        innermost: Group,
        direct_depth: u32,
    ) -> (Option<Group>, Option<Refusal<Block, Inst, Value>>) {
        let verdict = self
            .may_move(inst, innermost)
            .and_then(|()| self.may_leave(inst, innermost, direct_depth));
        if let Err(refusal) = verdict {
            return (None, Some(refusal));
        }
        let beyond =
            |cycle| Some(self.may_leave(inst, self.shape.parent(cycle).if_some()?, direct_depth));
        let left = self.jumps.climb(innermost, |cycle| beyond(cycle) == Some(Ok(())));
        (Some(left), beyond(left).and_then(Result::err))
    }

    fn may_move(&self, inst: Inst, cycle: Group) -> Verdict {
        let footprint = self.planner.movable(inst)?;
        refuse(writes_register(footprint).then_some(Refusal::Hazard(Hazard::WritesRegister)))?;
        // A run that its first iteration does not stop need not be stopped by a later one.
        let lasting =
            Footprint { behavior: footprint.behavior.without(Behavior::STOPS), ..footprint };
        let header = self.cycles[cycle].header;
        refuse(lasting.effect().map(|hazard| Refusal::OutOfCycle { header, hazard }))
    }

    fn may_leave(&self, inst: Inst, cycle: Group, direct_depth: u32) -> Verdict {
        let (Planner { body, facts, .. }, data) = (self.planner, &self.cycles[cycle]);
        let footprint @ Footprint { behavior, registers } = facts.footprint(inst);
        body.inputs_of(inst).try_for_each(|value| self.require_outside(value, cycle))?;
        let has_barrier = facts.descriptions.anywhere.contains(Behavior::BARRIER);
        let is_free =
            !footprint.is_ordered() && !behavior.intersects(Behavior::RISKS) && !has_barrier;
        match data.exit {
            Exit::Preheader(_) => {}
            Exit::Dominator(_) if is_free => return Ok(()),
            _ => return Err(Refusal::NoPreheader { header: data.header }),
        }
        if let Some(hazard) = footprint.speculation_hazard() {
            let is_safe = match behavior.intersects(Behavior::STOPS) {
                true => direct_depth <= self.shape.depth(cycle),
                false => self.is_certain(inst, cycle, direct_depth),
            };
            refuse((!is_safe).then_some(Refusal::NotCertain(hazard)))?;
        }
        let conflict = |with: Option<Inst>, dependence| {
            refuse(with.map(|with| Refusal::Conflict { with, dependence }))
        };
        for (found, (_, depends_on, dependence)) in data.obstacles.iter().zip(OBSTACLES) {
            conflict(found.get().filter(|_| behavior.contains(depends_on)), dependence)?;
        }
        conflict(
            data.register_writer.get().filter(|_| !registers.is_empty()),
            Dependence::Register,
        )?;
        let writers = &self.writers.items[self.writers.span(self.shape.subtree_numbers(cycle))];
        if behavior.contains(Behavior::READS_MEMORY) && !writers.is_empty() {
            conflict(clobber_among(writers, inst, Some((self.aliases)())), Dependence::Memory)?;
        }
        Ok(())
    }

    /// A definition outside of a cycle dominates the header if it dominates anything inside.
    fn require_outside(&self, value: Value, cycle: Group) -> Verdict {
        let home = match (self.left[value].if_some(), self.cycles[cycle].exit) {
            (Some(left), _) => self.shape.parent(left),
            (None, Exit::Dominator(end)) => return self.planner.require_available(value, end),
            (None, _) => self.cycle_of(self.planner.definition(value)?.block(self.planner.body)),
        };
        refuse(self.shape.contains(cycle, home).then_some(Refusal::OperandUnavailable { value }))
    }

    /// Whether `inst` is certain to run after the preheader of `cycle`.
    fn is_certain(&self, inst: Inst, cycle: Group, direct_depth: u32) -> bool {
        let (body, header) = (self.planner.body, self.cycles[cycle].header);
        let start = Place { block: header, next: body.insts(header).start };
        direct_depth <= self.shape.depth(cycle)
            || self.planner.is_certain(start, Place::before(body, inst))
    }

    fn hoist(&self, inst: Inst, cycle: Group, direct_depth: u32) -> Option<Hoist<Block, Inst>> {
        let has_promises = self.planner.facts.keeps_promises(inst).is_err();
        let (to, must_drop) = match self.cycles[cycle].exit {
            Exit::Preheader(to) => {
                (to, has_promises && !self.is_certain(inst, cycle, direct_depth))
            }
            Exit::Dominator(end) => (Landing::EndOf(end.block), has_promises),
            Exit::Closed => return None,
        };
        Some(Hoist { inst, to, must_drop })
    }
}

fn writes_register(footprint: Footprint<'_>) -> bool {
    footprint.registers.iter().any(|access| !matches!(access, RegisterAccess::Read(_)))
}
