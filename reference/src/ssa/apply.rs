//! Applies the core's plans to a [`Program`]. Each takes time linear in the program and the plan.

use std::collections::BTreeMap;

use meetpoint::code::LiveCodeOf;
use meetpoint::ssa::{
    ConstructionOf, CopyPlace, CopySource, CopyStep, DestructionOf, Location, Phi, Reaching, Repair,
};

use super::{Atom, Block, Inst, Opcode, Program, Target};

/// The form that new phis take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Joins {
    /// Phi instructions.
    Phis,
    /// Block parameters, except in entries, whose parameters are the function's.
    Parameters,
}

impl Program {
    /// The program without the slots that `plan` promotes.
    #[must_use]
    pub fn promoted(&self, plan: &ConstructionOf<Self>, joins: Joins) -> Self {
        let is_promoted = |address| plan.variable_at(address).is_some();
        self.promoted_by(plan.phis(), joins, is_promoted, |value| plan.replacement(value.into()))
    }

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
        self.edited(|blocks| {
            for block in blocks.iter_mut() {
                block.insts.retain(|inst| match (inst.opcode, inst.inputs.first()) {
                    (Opcode::Load | Opcode::Store | Opcode::Unset, Some(&to)) => !is_promoted(to),
                    _ => true,
                });
                for old in block.atoms_mut() {
                    if let Some(new) = old.value().and_then(&replacement) {
                        replace(old, atom(new, first));
                    }
                }
            }
            self.add_phis(blocks, phis, first, joins);
        })
    }

    /// The program with the phis and operands of `plan`.
    #[must_use]
    pub fn repaired(&self, plan: &Repair<usize, usize, u32>) -> Self {
        let first = self.value_count();
        self.edited(|blocks| {
            for rewrites in plan.rewrites().chunk_by(|a, b| a.read.inst == b.read.inst) {
                let (block, index) = self.place(rewrites[0].read.inst);
                let mut operands = blocks[block].operands_mut(index);
                for rewrite in rewrites {
                    replace(operands[rewrite.read.operand], atom(rewrite.to, first));
                }
            }
            self.add_phis(blocks, plan.phis(), first, Joins::Phis);
        })
    }

    /// The program with copies in place of its phis and block parameters.
    #[must_use]
    pub fn destructed(&self, plan: &DestructionOf<Self>) -> Self {
        let first = self.value_count();
        self.edited(|blocks| {
            blocks.iter_mut().for_each(|block| block.rename(|value| plan.rename(value)));
            // By instruction, the copies before it.
            let mut inserts = BTreeMap::<usize, Vec<Inst>>::new();
            for copies in plan.copies() {
                let code = copies.steps.iter().map(|&step| self.copy(step, first));
                match copies.place {
                    CopyPlace::Start(block) => {
                        inserts.entry(self.inst(block, 0)).or_default().extend(code);
                    }
                    CopyPlace::Before(inst) => inserts.entry(inst).or_default().extend(code),
                    CopyPlace::End(block) => panic!("copies after the terminator of block {block}"),
                    CopyPlace::Edge(edge) => {
                        let middle = Target::new(blocks.len());
                        let onward = &mut blocks[edge.from].targets[edge.slot];
                        assert!(!onward.is_fixed, "{edge:?} cannot be split");
                        let targets = vec![Target::new(std::mem::replace(onward, middle).block)];
                        let insts = code.chain([Inst::new(None, Opcode::Jump, [])]).collect();
                        blocks.push(Block::new(insts, targets));
                    }
                }
            }
            for (index, block) in blocks.iter_mut().enumerate().take(self.blocks().len()) {
                for (inst, id) in std::mem::take(&mut block.insts).into_iter().zip(0..) {
                    block.insts.extend(inserts.remove(&self.inst(index, id)).unwrap_or_default());
                    block.insts.extend((inst.opcode != Opcode::Phi).then_some(inst));
                }
                block.targets.iter_mut().for_each(|target| target.arguments.clear());
                block.parameters.retain(|_| self.entries().contains(&index));
            }
        })
    }

    /// The program without what `live` calls dead.
    #[must_use]
    pub fn swept(&self, live: &LiveCodeOf<Self>) -> Self {
        // An entry keeps its parameters, which are the function's, so dead ones need dummies.
        let argument = |target: usize, (atom, parameter): (&Atom, &u32)| {
            let dummy = self.entries().contains(&target).then_some(Atom::Undefined);
            live.is_value_live(*parameter).then_some(*atom).or(dummy)
        };
        self.edited(|blocks| {
            for (index, block) in blocks.iter_mut().enumerate() {
                let mut ids = self.inst(index, 0)..;
                let last = block.insts.pop().expect("a block has a terminator");
                block.insts.retain(|_| ids.next().is_some_and(|id| live.is_live(id)));
                block.insts.push(match live.kept_slot(index) {
                    Some(slot) => {
                        block.targets = vec![block.targets[slot].clone()];
                        Inst::new(None, Opcode::Jump, [])
                    }
                    None => last,
                });
                block
                    .parameters
                    .retain(|&p| live.is_value_live(p) || self.entries().contains(&index));
                for target in &mut block.targets {
                    let pairs =
                        target.arguments.iter().zip(&self.blocks()[target.block].parameters);
                    target.arguments = pairs.filter_map(|p| argument(target.block, p)).collect();
                }
            }
            drop_lost_inputs(blocks);
        })
    }

    fn add_phis<X, V: Copy + Into<Atom>>(
        &self,
        blocks: &mut [Block],
        phis: &[Phi<usize, X, V>],
        first: u32,
        joins: Joins,
    ) {
        let mut results = first..;
        for phis in phis.chunk_by(|a, b| a.block == b.block) {
            let (block, mut insts) = (phis[0].block, Vec::new());
            for (phi, result) in phis.iter().zip(&mut results) {
                let inputs = phi.inputs.iter().map(|&(edge, input)| (edge, atom(input, first)));
                if joins == Joins::Phis || self.entries().contains(&block) {
                    insts.push(Inst::phi(result, inputs.map(|(edge, input)| (edge.from, input))));
                } else {
                    blocks[block].parameters.push(result);
                    inputs.for_each(|(e, input)| {
                        blocks[e.from].targets[e.slot].arguments.push(input)
                    });
                }
            }
            blocks[block].insts.splice(..0, insts);
        }
    }

    /// Temporaries are numbered from `first`.
    fn copy(&self, step: CopyStep<usize, u32>, first: u32) -> Inst {
        let register = |location| match location {
            Location::Value(value) => value,
            Location::Temporary(index) => first + index as u32,
        };
        let input = match step.from {
            CopySource::Location(from) => Atom::Value(register(from)),
            CopySource::Part { of, .. } => Atom::Low(register(of)),
            CopySource::Literal { inst, operand } => self.operand(inst, operand),
        };
        Inst::new(Some(register(step.to)), Opcode::Copy, [input])
    }
}

/// New phis are numbered from `first`.
fn atom<V: Into<Atom>>(reaching: Reaching<V>, first: u32) -> Atom {
    match reaching {
        Reaching::Value(value) => value.into(),
        Reaching::Phi(index) => Atom::Value(first + index as u32),
        Reaching::Undefined => Atom::Undefined,
    }
}

/// Makes `old` read `new`, or its low half if it read one.
fn replace(old: &mut Atom, new: Atom) {
    *old = match (*old, new) {
        (Atom::Low(_), Atom::Value(value)) => Atom::Low(value),
        _ => new,
    };
}

/// Leaves each phi with one input for each edge that its block still has.
fn drop_lost_inputs(blocks: &mut [Block]) {
    let mut edges = BTreeMap::<(usize, usize), usize>::new();
    for (from, block) in blocks.iter().enumerate() {
        block
            .targets
            .iter()
            .for_each(|target| *edges.entry((from, target.block)).or_default() += 1);
    }
    for (to, block) in blocks.iter_mut().enumerate() {
        for phi in block.insts.iter_mut().filter(|inst| inst.opcode == Opcode::Phi) {
            let inputs: BTreeMap<_, _> = phi.sources.drain(..).zip(phi.inputs.drain(..)).collect();
            for (from, input) in inputs {
                let count = phi.inputs.len() + edges.get(&(from, to)).copied().unwrap_or(0);
                phi.sources.resize(count, from);
                phi.inputs.resize(count, input);
            }
        }
    }
}

impl Block {
    pub(super) fn rename(&mut self, name: impl Fn(u32) -> u32) {
        let results = self.insts.iter_mut().filter_map(|inst| inst.result.as_mut());
        self.parameters.iter_mut().chain(results).for_each(|value| *value = name(*value));
        for atom in self.atoms_mut() {
            if let Atom::Value(value) | Atom::Low(value) = atom {
                *value = name(*value);
            }
        }
    }

    /// The atoms behind the operands of the instruction at `index`, as `Code::operands` counts them.
    fn operands_mut(&mut self, index: usize) -> Vec<&mut Atom> {
        let count = self.targets_of(index).len();
        let Inst { opcode, inputs, .. } = &mut self.insts[index];
        let inputs = inputs.iter_mut().filter(|a| *opcode == Opcode::Phi || a.value().is_some());
        inputs.chain(self.targets[..count].iter_mut().flat_map(|t| &mut t.arguments)).collect()
    }
}
