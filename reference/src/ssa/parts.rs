//! Inputs that are half of a value, which a working copy cannot hold.

use std::mem;

use super::{Atom, Block, Inst, Opcode, Program, Target};

impl Atom {
    /// Its lower half.
    pub(super) fn low(self) -> Self {
        match self {
            Self::Value(value) => Self::Low(value),
            Self::Wide(number) => Self::from_number(number & 0xffff_ffff),
            Self::Slot(slot) => Self::from_number(slot.into()),
            _ => self,
        }
    }
}

impl Program {
    /// Whether anything but a `copy` reads half of a value.
    pub(super) fn has_parts(&self) -> bool {
        let copies = self.insts().filter(|inst| inst.copies_part()).count();
        self.atoms().filter(|atom| matches!(atom, Atom::Low(_))).count() > copies
    }

    /// A program that does the same, and in which only copies read halves.
    pub(super) fn without_parts(&self) -> Self {
        let mut values = self.value_count()..;
        let mut fresh = || values.next().expect("the range has no end");
        self.edited(|blocks| {
            (0..blocks.len()).for_each(|from| split_for_result(blocks, from, &mut fresh));
            let mut copy = |atom: &mut Atom| {
                matches!(atom, Atom::Low(_)).then(|| {
                    let value = fresh();
                    Inst::new(Some(value), Opcode::Copy, [mem::replace(atom, value.into())])
                })
            };
            let mut for_phis = Vec::new();
            for block in blocks.iter_mut() {
                let mut insts = Vec::new();
                for mut inst in mem::take(&mut block.insts) {
                    if inst.opcode == Opcode::Phi {
                        for at in 0..inst.sources.len() {
                            // Parallel edges must pass the same.
                            let from = inst.sources[at];
                            match inst.sources[..at].iter().position(|&it| it == from) {
                                Some(first) => inst.inputs[at] = inst.inputs[first],
                                None => {
                                    for_phis.extend(copy(&mut inst.inputs[at]).map(|it| (from, it)))
                                }
                            }
                        }
                    } else if !inst.copies_part() {
                        insts.extend(inst.inputs.iter_mut().filter_map(&mut copy));
                    }
                    insts.push(inst);
                }
                let (last, arguments) = (insts.pop(), block.targets.iter_mut());
                insts.extend(arguments.flat_map(|it| &mut it.arguments).filter_map(&mut copy));
                block.insts = insts.into_iter().chain(last).collect();
            }
            for (from, copy) in for_phis {
                let end = blocks[from].insts.len() - 1;
                blocks[from].insts.insert(end, copy);
            }
        })
    }
}

impl Inst {
    fn copies_part(&self) -> bool {
        self.opcode == Opcode::Copy && matches!(self.inputs[..], [Atom::Low(_)])
    }
}

/// Half of a branch's own result can only be copied after the branch, so those edges get a block.
fn split_for_result(blocks: &mut Vec<Block>, from: usize, mut fresh: impl FnMut() -> u32) {
    let Some(result) = blocks[from].insts.last().and_then(|last| last.result) else { return };
    for slot in 0..blocks[from].targets.len() {
        let (to, middle) = (blocks[from].targets[slot].block, blocks.len());
        let mut inputs = blocks[to].insts.iter().flat_map(|it| it.sources.iter().zip(&it.inputs));
        if !inputs.any(|input| input == (&from, &Atom::Low(result))) {
            continue;
        }
        for phi in &mut blocks[to].insts {
            phi.sources.iter_mut().filter(|it| **it == from).take(1).for_each(|it| *it = middle);
        }
        let edge = &mut blocks[from].targets[slot];
        let parameters: Vec<_> = edge.arguments.iter().map(|_| fresh()).collect();
        let arguments = parameters.iter().copied().map(Atom::Value).collect();
        edge.block = middle;
        let (insts, targets) = (
            vec![Inst::new(None, Opcode::Jump, [])],
            vec![Target { arguments, ..Target::new(to) }],
        );
        blocks.push(Block { parameters, insts, targets });
    }
}
