//! Making a move, whether or not it is safe.

use meetpoint::Edge;
use meetpoint::meaning::Constant;

use super::program::{Input, Inst, Op, Program};

/// A change to a [`Program`], by the numbers of instructions and blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Move {
    /// Puts a copy of the instruction, whose result nothing uses, before the block's terminator.
    Speculate(usize, usize),
    /// Moves the instruction to just before the block's terminator.
    Hoist(usize, usize),
    /// Moves the instruction to just after the block's phis.
    Sink(usize, usize),
    /// Puts a copy after the instruction, and gives it every second use.
    Duplicate(usize),
    /// Swaps the first instruction with the second, which follows it.
    Swap(usize, usize),
    /// Removes the instruction.
    Remove(usize),
    /// Replaces the freeze by its operand.
    Unfreeze(usize),
    /// Tests the branch's condition at the end of the block, as unswitching would.
    HoistBranch(usize, usize),
    /// The same, but both the new test and the branch read a freeze of the condition.
    HoistFrozenBranch(usize, usize),
}

impl Program {
    /// Every move that can be asked for, however absurd.
    pub fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for (inst, _) in self.placed() {
            let op = self.insts[inst].op;
            moves.extend([Move::Duplicate(inst), Move::Remove(inst)]);
            moves.extend((op == Op::Freeze).then_some(Move::Unfreeze(inst)));
            for to in 0..self.layout.len() {
                moves.extend([Move::Speculate, Move::Hoist, Move::Sink].map(|make| make(inst, to)));
                if op == Op::Branch {
                    moves.extend([Move::HoistBranch(inst, to), Move::HoistFrozenBranch(inst, to)]);
                }
            }
        }
        let neighbours = self.layout.iter().flat_map(|insts| insts.windows(2));
        moves.extend(neighbours.map(|pair| Move::Swap(pair[0], pair[1])));
        moves
    }

    /// The program after `change`, or `None` if that is not one: a use has lost its definition, a
    /// phi or a terminator is out of place, or `change` names something that does not exist.
    pub fn after(&self, change: Move) -> Option<Self> {
        let mut new = self.clone();
        let end_of =
            |block: usize| self.layout.get(block).and_then(|insts| insts.len().checked_sub(1));
        match change {
            Move::Speculate(inst, to) => {
                new.insert(to, end_of(to)?, self.locate(inst).map(|_| self.insts[inst].clone())?);
            }
            Move::Hoist(inst, to) => {
                new.take(inst)?;
                let end = new.layout.get(to)?.len().checked_sub(1)?;
                new.layout[to].insert(end, inst);
            }
            Move::Sink(inst, to) => {
                new.take(inst)?;
                let insts = new.layout.get_mut(to)?;
                insts.insert(insts.iter().position(|&i| self.insts[i].op != Op::Phi)?, inst);
            }
            Move::Duplicate(inst) => {
                let (block, position) = self.locate(inst)?;
                let copy = new.insert(block, position + 1, self.insts[inst].clone());
                new.uses_mut(inst).step_by(2).for_each(|input| *input = Input::Value(copy));
            }
            Move::Swap(first, second) => {
                let (block, position) = self.locate(first)?;
                (self.locate(second)? == (block, position + 1)).then_some(())?;
                new.layout[block].swap(position, position + 1);
            }
            Move::Remove(inst) => new.take(inst)?,
            Move::Unfreeze(inst) => {
                let operand = self.sole_input(inst, Op::Freeze)?;
                new.take(inst)?;
                new.uses_mut(inst).for_each(|input| *input = operand);
            }
            Move::HoistBranch(branch, to) => {
                let condition = self.sole_input(branch, Op::Branch)?;
                new.insert(to, end_of(to)?, Inst::new(Op::Test, [condition]));
            }
            Move::HoistFrozenBranch(branch, to) => {
                let freeze = Inst::new(Op::Freeze, [self.sole_input(branch, Op::Branch)?]);
                let frozen = Input::Value(new.insert(to, end_of(to)?, freeze));
                new.insert(to, end_of(to)? + 1, Inst::new(Op::Test, [frozen]));
                new.insts[branch].inputs[0] = frozen;
            }
        }
        (new.insts.len() <= super::program::SLOTS && new.is_valid()).then_some(new)
    }

    /// The program with constants for `values` and without `dead_edges`, if it has such constants.
    pub(super) fn with_constants(
        &self,
        values: &[(usize, Constant)],
        dead_edges: &[Edge<usize>],
    ) -> Option<Self> {
        let mut new = self.clone();
        for &(value, constant) in values {
            let with = Input::from_constant(constant)?;
            new.take(value);
            new.uses_mut(value).for_each(|input| *input = with);
        }
        for (from, insts) in self.layout.iter().enumerate() {
            let (targets, last) = (self.targets(from), insts[insts.len() - 1]);
            let is_live = |&slot: &usize| !dead_edges.contains(&Edge { from, slot });
            let live = Vec::from_iter((0..targets.len()).filter(is_live).map(|slot| targets[slot]));
            new.insts[last] = match live.len() {
                count if count == targets.len() => continue,
                // Undefined behaviour, so that a run which does get here shows.
                0 => Inst { op: Op::Branch, inputs: vec![Input::Poison], blocks: vec![from; 2] },
                _ => Inst { op: Op::Jump, inputs: Vec::new(), blocks: live },
            };
        }
        Some(new)
    }

    fn sole_input(&self, inst: usize, op: Op) -> Option<Input> {
        self.insts.get(inst).filter(|found| found.op == op).map(|found| found.inputs[0])
    }

    fn take(&mut self, inst: usize) -> Option<()> {
        let (block, position) = self.locate(inst)?;
        self.layout[block].remove(position);
        Some(())
    }

    fn uses_mut(&mut self, value: usize) -> impl Iterator<Item = &mut Input> {
        let inputs = self.insts.iter_mut().flat_map(|inst| &mut inst.inputs);
        inputs.filter(move |input| **input == Input::Value(value))
    }
}
