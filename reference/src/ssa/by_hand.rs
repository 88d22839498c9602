//! Carries out the core's plans without a working copy, for the programs that none can hold.

use std::collections::HashMap;
use std::mem;

use meetpoint::code::LiveCodeOf;
use meetpoint::ssa::{CopyPlace, CopySource, DestructionOf, Location, Phi, Reaching, Repair};

use super::{Atom, Block, Inst, Joins, Opcode, Program, Target};

/// `reaching` as an input, if the phis of its plan are numbered from `first`.
fn reached<V: Into<Atom>>(reaching: Reaching<V>, first: u32) -> Atom {
    match reaching {
        Reaching::Value(value) => value.into(),
        Reaching::Phi(index) => Atom::Value(first + index as u32),
        Reaching::Undefined => Atom::Undefined,
    }
}

/// Makes `atom` read `with` instead of its value.
fn replace(atom: &mut Atom, with: Atom) {
    *atom = if let Atom::Low(_) = atom { with.low() } else { with };
}

impl Program {
    /// Like [`promoted`](Self::promoted), from the parts of a plan: the phis, which addresses go,
    /// and what replaces the result of a load.
    #[must_use]
    pub fn promoted_by<X>(
        &self,
        phis: &[Phi<usize, X, Atom>],
        joins: Joins,
        is_promoted: impl Fn(Atom) -> bool,
        replacement: impl Fn(u32) -> Option<Reaching<Atom>>,
    ) -> Self {
        let first = self.value_count();
        let with = |atom: Atom| replacement(atom.value().filter(|&value| value < first)?);
        self.edited(|blocks| {
            self.add_phis(blocks, phis, joins);
            for block in blocks {
                block.insts.retain(|inst| {
                    !matches!(inst.opcode, Opcode::Load | Opcode::Store | Opcode::Unset)
                        || !inst.inputs.first().is_some_and(|&address| is_promoted(address))
                });
                for atom in block.atoms_mut() {
                    with(*atom).into_iter().for_each(|with| replace(atom, reached(with, first)));
                }
            }
        })
    }

    fn add_phis<X, V: Copy + Into<Atom>>(
        &self,
        blocks: &mut [Block],
        phis: &[Phi<usize, X, V>],
        joins: Joins,
    ) {
        let (first, mut added) = (self.value_count(), vec![Vec::new(); blocks.len()]);
        for (phi, result) in phis.iter().zip(first..) {
            let inputs = phi.inputs.iter().map(|&(edge, input)| (edge, reached(input, first)));
            // A branch reads its arguments before it writes its result.
            let own = |from: usize| self.blocks[from].insts.last().and_then(|last| last.result);
            if joins == Joins::Parameters
                && !self.entries().contains(&phi.block)
                && inputs.clone().all(|(e, it)| it.value().is_none_or(|v| Some(v) != own(e.from)))
            {
                blocks[phi.block].parameters.push(result);
                inputs.for_each(|(e, input)| blocks[e.from].targets[e.slot].arguments.push(input));
            } else {
                added[phi.block].push(Inst::phi(result, inputs.map(|(e, input)| (e.from, input))));
            }
        }
        for (block, phis) in blocks.iter_mut().zip(added) {
            block.insts.splice(..0, phis);
        }
    }

    pub(super) fn repaired_by_hand(&self, plan: &Repair<usize, usize, u32>) -> Self {
        let first = self.value_count();
        self.edited(|blocks| {
            // The plan counts only the inputs that are values, so the last go first.
            for rewrite in plan.rewrites().iter().rev() {
                let (block, index) = self.place(rewrite.read.inst);
                let Block { insts, targets, .. } = &mut blocks[block];
                let is_phi = insts[index].opcode == Opcode::Phi;
                let inputs =
                    insts[index].inputs.iter_mut().filter(|it| is_phi || it.value().is_some());
                let mut atoms = inputs.chain(targets.iter_mut().flat_map(|it| &mut it.arguments));
                let atom = atoms.nth(rewrite.read.operand).expect("the plan is for this program");
                replace(atom, reached(rewrite.to, first));
            }
            self.add_phis(blocks, plan.phis(), Joins::Phis);
        })
    }

    pub(super) fn destructed_by_hand(&self, plan: &DestructionOf<Self>) -> Self {
        let first = self.value_count();
        let register = |location| match location {
            Location::Value(value) => value,
            Location::Temporary(index) => first + index as u32,
        };
        let source = |source| match source {
            CopySource::Location(from) => Atom::Value(register(from)),
            CopySource::Part { of, .. } => Atom::Low(register(of)),
            CopySource::Literal { inst, operand } => self.operand(inst, operand),
        };
        self.edited(|blocks| {
            blocks.iter_mut().for_each(|block| block.rename(|value| plan.rename(value)));
            let mut before = HashMap::<_, Vec<_>>::new();
            for copies in plan.copies() {
                let steps = copies.steps.iter();
                let steps = steps
                    .map(|it| Inst::new(Some(register(it.to)), Opcode::Copy, [source(it.from)]));
                match copies.place {
                    CopyPlace::Start(block) => before.entry((block, 0)).or_default().extend(steps),
                    CopyPlace::Before(inst) => {
                        before.entry(self.place(inst)).or_default().extend(steps)
                    }
                    CopyPlace::Edge(edge) => {
                        assert!(!self.target(edge).is_fixed, "{edge:?} is fixed");
                        let (middle, jump) = (blocks.len(), Inst::new(None, Opcode::Jump, []));
                        let to =
                            mem::replace(&mut blocks[edge.from].targets[edge.slot].block, middle);
                        blocks
                            .push(Block::new(steps.chain([jump]).collect(), vec![Target::new(to)]));
                    }
                    CopyPlace::End(_) => {
                        panic!("the tiny IR has no room for copies at a block's end")
                    }
                }
            }
            for (id, block) in blocks.iter_mut().enumerate() {
                for (index, inst) in mem::take(&mut block.insts).into_iter().enumerate() {
                    block.insts.extend(before.remove(&(id, index)).into_iter().flatten());
                    block.insts.extend((inst.opcode != Opcode::Phi).then_some(inst));
                }
                block.parameters.retain(|_| self.entries().contains(&id));
                block.targets.iter_mut().for_each(|target| target.arguments.clear());
            }
        })
    }

    pub(super) fn swept_by_hand(&self, live: &LiveCodeOf<Self>) -> Self {
        self.edited(|blocks| {
            for (id, block) in blocks.iter_mut().enumerate() {
                let (end, mut ids) = (self.inst(id, block.insts.len() - 1), self.inst(id, 0)..);
                block.insts.retain(|_| ids.next().is_some_and(|it| it == end || live.is_live(it)));
                block
                    .parameters
                    .retain(|&it| self.entries().contains(&id) || live.is_value_live(it));
                for target in &mut block.targets {
                    let is_entry = self.entries().contains(&target.block);
                    let pairs = target.arguments.iter().zip(&self.blocks[target.block].parameters);
                    let kept = pairs.filter_map(|(&argument, &to)| match live.is_value_live(to) {
                        true => Some(argument),
                        false => is_entry.then_some(Atom::Undefined),
                    });
                    target.arguments = kept.collect();
                }
            }
            for (id, slot) in (0..blocks.len()).filter_map(|id| Some((id, live.kept_slot(id)?))) {
                let mut dropped = mem::take(&mut blocks[id].targets);
                blocks[id].targets.push(dropped.remove(slot));
                blocks[id].insts.pop();
                blocks[id].insts.push(Inst::new(None, Opcode::Jump, []));
                for target in dropped {
                    for phi in &mut blocks[target.block].insts {
                        if let Some(at) = phi.sources.iter().position(|&from| from == id) {
                            phi.sources.remove(at);
                            phi.inputs.remove(at);
                        }
                    }
                }
            }
        })
    }
}
