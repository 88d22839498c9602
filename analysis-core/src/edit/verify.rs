//! Checking that the working copy is in SSA form.
//!
//! Its tables already give each value one definition and each join one input for each edge. So only
//! dominance is left to check, which needs no [`Analyses`](crate::code::Analyses).

use alloc::vec::Vec;

use super::editor::{Definition, State};
use super::{Block, Editor, Inst, Refusal, Value};
use crate::Edge;
use crate::index::Table;
use crate::meaning::{Constant, Op, Type};

/// An operand or an input whose value is not available there.
enum Broken {
    Operand(Inst, usize),
    Input(Edge<Block>, usize),
}

impl Editor {
    /// Checks that each definition dominates its uses, and that what edits have made has the right types.
    ///
    /// # Errors
    ///
    /// The first fault.
    pub fn verify(&self) -> Result<(), Refusal> {
        if self.has_left_ssa {
            return Ok(());
        }
        self.first_fault(&self.broken_reads(), |block| self.dominators().is_reachable(block))?;
        self.check_types()
    }

    fn check_types(&self) -> Result<(), Refusal> {
        for block in self.layout() {
            for edge in self.edges_from(block) {
                let mut pairs = self.inputs(edge).zip(self.joins(self.target(edge)));
                if pairs.any(|(input, &join)| self.ty(input) != self.ty(join)) {
                    return Err(self
                        .refusal(self.terminator(block), "this passes a value of the wrong type"));
                }
            }
            if let Some(inst) = self.instructions_of(block).find(|&inst| !self.is_well_typed(inst))
            {
                return Err(self.refusal(inst, "this has an operand of the wrong type"));
            }
        }
        Ok(())
    }

    fn is_well_typed(&self, inst: Inst) -> bool {
        use Op::*;
        let ty = |index| self.ty(self.operand(inst, index));
        let result = self.result(inst).map_or(Type::UNKNOWN, |result| self.ty(result));
        match self.op(inst) {
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | UMin | UMax | SMin
            | SMax | FAdd | FSub | FMul | FDiv => ty(0) == result && ty(1) == result,
            Shl | LShr | AShr | Copy | Freeze | FNeg | Insert(_) => ty(0) == result,
            Select => ty(1) == result && ty(2) == result,
            Compare(_) | ThreeWay(_) | FCompare(_) | Checked(_) => ty(0) == ty(1),
            Trunc if self.insts[inst].state == State::New => ty(0).width() > result.width(),
            ZExt | SExt if self.insts[inst].state == State::New => ty(0).width() < result.width(),
            _ => true,
        }
    }

    /// Like `verify`, and for code that never runs too.
    pub(super) fn check_all(&self) -> Result<(), Refusal> {
        self.first_fault(&self.broken_reads(), |_| true)?;
        self.check_types()
    }

    /// Checks the code, and mends what is harmless: debug records, and reads that never run.
    pub(super) fn settle(&mut self) -> Result<(), Refusal> {
        if self.has_left_ssa {
            return Ok(());
        }
        let broken = self.broken_reads();
        self.first_fault(&broken, |block| self.dominators().is_reachable(block))?;
        for read in broken {
            let ty = match read {
                Broken::Operand(inst, index) => self.ty(self.operand(inst, index)),
                Broken::Input(edge, index) => self.ty(self.input(edge, index)),
            };
            let none = if self.target.has_poison {
                self.intern(Constant::Poison(ty))
            } else {
                self.undefined(ty)
            };
            match read {
                Broken::Operand(inst, index) => self.set_operand(inst, index, none),
                Broken::Input(edge, index) => self.set_input(edge, index, none),
            }
        }
        self.check_types()
    }

    fn first_fault(
        &self,
        broken: &[Broken],
        matters: impl Fn(Block) -> bool,
    ) -> Result<(), Refusal> {
        let insts = broken.iter().map(|read| match *read {
            Broken::Operand(inst, _) => inst,
            Broken::Input(edge, _) => self.terminator(edge.from),
        });
        let mut faults =
            insts.filter(|&inst| !self.op(inst).is_record() && matters(self.block_of(inst)));
        faults.next().map_or(Ok(()), |inst| {
            Err(self.refusal(inst, "this reads a value that is not available here"))
        })
    }

    fn broken_reads(&self) -> Vec<Broken> {
        let (mut broken, mut is_passed) = (Vec::new(), Table::filled(self.insts.len(), false));
        for block in self.layout() {
            let is_available = |value: Value, is_passed: &Table<Inst, bool>, slot| {
                let home = match self.values[value].definition {
                    Definition::Constant(_) => return true,
                    Definition::Result(inst)
                        if self.insts[inst].block.get() == Some(block) && is_passed[inst] =>
                    {
                        return true;
                    }
                    _ => self.home(value),
                };
                home.is_some_and(|home| self.reaches(value, home, block, slot))
            };
            for line in self.lines(block) {
                let operands = self.operands_of(line).enumerate();
                let missing = operands.filter(|&(_, value)| !is_available(value, &is_passed, None));
                missing.for_each(|(index, _)| broken.push(Broken::Operand(line, index)));
                is_passed[line] = true;
            }
            for edge in self.edges_from(block) {
                let inputs = self.inputs(edge).enumerate();
                let missing =
                    inputs.filter(|&(_, value)| !is_available(value, &is_passed, Some(edge.slot)));
                missing.for_each(|(index, _)| broken.push(Broken::Input(edge, index)));
            }
        }
        broken
    }

    /// Whether `value`, of the block `home`, is available at the start of `block`, or on its edge in `slot`.
    fn reaches(&self, value: Value, home: Block, block: Block, slot: Option<usize>) -> bool {
        let definition = self.values[value].definition;
        if home == block && matches!(definition, Definition::Argument(..) | Definition::Join(_)) {
            return true;
        }
        let tree = self.dominators();
        let is_dominated = match definition {
            Definition::EdgeResult(_, own) if home == block && slot == Some(own as usize) => true,
            Definition::EdgeResult(_, own) => self
                .successors_of(home)
                .nth(own as usize)
                .is_some_and(|to| tree.edge_dominates(home, to, block)),
            _ => tree.strictly_dominates(home, block),
        };
        is_dominated || !tree.is_reachable(block)
    }
}
