//! How the tiny IR takes back a working copy. What is kept keeps its number, and a block that has been
//! removed is left empty.

use std::collections::{HashMap, HashSet};

use meetpoint::edit::{self, BlockRule, Refusal, Source, Target, WriteBack, WrittenOf};
use meetpoint::meaning::{self, Flags};

use super::describe::VOCABULARY;
use super::program::{Input, Inst, Op, Program};

fn operation(op: meaning::Op, flags: Flags) -> Option<Op> {
    let flags = flags.without(Flags::NEVER_FAILS);
    VOCABULARY.iter().find(|it| (it.1, it.2) == (op, flags)).map(|it| it.0)
}

impl WriteBack for Program {
    fn target(&self) -> Target {
        let mut target = Target::making(|op, flags, _| operation(op, flags).is_some());
        (target.has_poison, target.access_flags) = (true, Flags::UNCHECKED);
        target
    }

    /// A ballot shows the number of its block.
    fn block_rule(&self, block: usize) -> BlockRule {
        let has_ballot = self.layout[block].iter().any(|&inst| self.insts[inst].op == Op::Ballot);
        if has_ballot { BlockRule::Pinned } else { BlockRule::Free }
    }

    fn write_back(&mut self, function: &WrittenOf<'_, Self>) -> Result<(), Refusal<usize, usize>> {
        let mut new = self.clone();
        let ids = Ids::new(function, &mut new);
        let input = |value| match function.constant(value) {
            Some(&constant) => Input::from_constant(constant),
            None => Some(Input::Value(ids.values[&value])),
        };
        let unknown = || Refusal::whole("the tiny IR has no such operation or constant");
        for block in function.layout() {
            let layout = &mut new.layout[ids.blocks[&block]];
            for (index, join) in function.joins(block).iter().enumerate() {
                if function.is_argument(*join) {
                    continue;
                }
                let mut phi = Inst::new(Op::Phi, []);
                for edge in function.incoming_edges(block) {
                    let passed = input(function.input(edge, index)).ok_or_else(unknown)?;
                    match phi.blocks.iter().position(|&from| from == ids.blocks[&edge.from]) {
                        Some(at) if phi.inputs[at] == passed => continue,
                        Some(_) => return Err(Refusal::whole("parallel edges differ")),
                        None => phi.blocks.push(ids.blocks[&edge.from]),
                    }
                    phi.inputs.push(passed);
                }
                new.insts[ids.values[join]] = phi;
                layout.push(ids.values[join]);
            }
            for inst in function.lines(block) {
                let op = match (function.op(inst), function.source(inst)) {
                    (meaning::Op::Opaque, Source::Kept(old) | Source::Copy(old)) => {
                        self.insts[old].op
                    }
                    (op, _) => operation(op, function.flags(inst)).ok_or_else(unknown)?,
                };
                let inputs: Option<Vec<_>> = function.operands_of(inst).map(input).collect();
                let mut written = Inst::new(op, inputs.ok_or_else(unknown)?);
                if op == Op::Store {
                    written.inputs.reverse();
                } else if op.is_terminator() {
                    written.blocks.extend(function.successors_of(block).map(|to| ids.blocks[&to]));
                }
                new.insts[ids.insts[&inst]] = written;
                layout.push(ids.insts[&inst]);
            }
        }
        *self = new;
        Ok(())
    }
}

/// The tiny IR's number for each thing in a working copy.
#[derive(Default)]
struct Ids {
    blocks: HashMap<edit::Block, usize>,
    insts: HashMap<edit::Inst, usize>,
    values: HashMap<edit::Value, usize>,
}

impl Ids {
    /// Empties the blocks of `program`, and makes room for what is new.
    fn new(function: &WrittenOf<'_, Program>, program: &mut Program) -> Self {
        let (mut ids, mut blocks) = (Self::default(), Vec::from_iter(function.layout()));
        blocks.sort_unstable();
        let sources = function.all_instructions().into_iter().map(|inst| function.source(inst));
        let mut taken: HashSet<_> = sources
            .filter_map(|it| if let Source::Kept(old) = it { Some(old) } else { None })
            .collect();
        let Program { insts, layout, .. } = program;
        layout.iter_mut().for_each(Vec::clear);
        let mut fresh = || {
            insts.push(Inst::new(Op::Phi, []));
            insts.len() - 1
        };
        for block in blocks {
            let id = function.old_block(block).unwrap_or(layout.len());
            layout.resize(layout.len().max(id + 1), Vec::new());
            ids.blocks.insert(block, id);
            for &join in function.joins(block) {
                ids.values.insert(join, function.old_value(join).unwrap_or_else(&mut fresh));
            }
            for inst in function.lines(block) {
                let (result, is_last) = (function.result(inst), inst == function.terminator(block));
                let old = match function.source(inst) {
                    Source::Kept(old) => Some(old),
                    // The interpreter has little room, so a new terminator takes the old one's.
                    Source::New(Some(old)) if is_last && taken.insert(old) => Some(old),
                    _ => result.and_then(|result| function.old_value(result)),
                };
                let id = old.unwrap_or_else(&mut fresh);
                ids.insts.insert(inst, id);
                ids.values.extend(result.map(|result| (result, id)));
            }
        }
        ids
    }
}
