//! Braun's backward search for the definition that reaches a block, with an explicit stack.
//!
//! This is the variant that Braun et al. (see `builder.rs`) call the marker algorithm. A block that
//! is being searched carries a *mark*. It gets a phi only if the search comes round to the mark, or
//! if its predecessors give different answers. A block is marked at most once for a variable, so
//! the search ends, even in an unreachable cycle.
//!
//! ```text
//! a: x = 1  -->  b  <-->  c: read x
//! ```
//!
//! The read marks `c` and `b`. Block `a` answers 1. Asking `c` meets a mark, so `b` gets a phi `p`.
//! Its inputs are 1 and `p` itself, so it is trivial, and the read gets 1.

use alloc::vec::Vec;

use super::web::{Held, PhiId, Variable, Web};
use crate::index::{Block, Table, index_type};

index_type! {
    /// A position in the stack of frames.
    Depth
}

/// How a run can come into a block.
#[derive(Clone, Copy, Debug)]
pub(super) enum WayIn {
    From(Block),
    /// By an edge that is known to be unreachable.
    Unreachable,
    /// By starting there. This comes last among an entry's ways in.
    Start,
}

impl WayIn {
    #[inline]
    pub(super) fn source(self) -> Option<Block> {
        if let Self::From(block) = self { Some(block) } else { None }
    }
}

/// What the search sees of the blocks, for one variable.
pub(super) trait Blocks {
    fn variable(&self) -> Variable;
    /// What is known of the variable at the end of `block`.
    fn known(&mut self, block: Block) -> &mut Known;
    /// `None` while more may come.
    fn predecessors(&self, block: Block) -> Option<&[WayIn]>;
    /// Keeps `phi` until the predecessors of `block` are known.
    fn defer(&mut self, block: Block, phi: PhiId);
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Known {
    #[default]
    Nothing,
    /// It will have the answer of this frame.
    Searching(Depth),
    Is(Held),
}

/// The stacks, which are empty between searches.
#[derive(Clone, Debug, Default)]
pub(super) struct DefinitionSearch {
    frames: Table<Depth, Frame>,
    /// The answers that the frames have had from their predecessors; `None` from unreachable ones.
    inputs: Vec<Option<Held>>,
    /// The blocks that wait for the frames' answers.
    marked: Vec<Block>,
}

/// The search of a block with several ways in.
#[derive(Clone, Copy, Debug)]
struct Frame {
    block: Block,
    first_input: u32,
    first_marked: u32,
    phi: Option<PhiId>,
}

impl DefinitionSearch {
    /// Makes room for searches through `room` blocks.
    pub(super) fn new(room: usize) -> Self {
        let (inputs, marked) = (Vec::with_capacity(room), Vec::with_capacity(room));
        Self { frames: Table::with_capacity(room), inputs, marked }
    }

    /// What reaches the end of `block`, as far as it is written.
    #[inline]
    pub(super) fn at_end(&mut self, web: &mut Web, blocks: &mut impl Blocks, block: Block) -> Held {
        self.enter(web, blocks, block).unwrap_or_else(|| self.run(web, blocks))
    }

    /// What reaches the top of `block`, whose predecessors and end are known. `phi` is one that was
    /// handed out for it already.
    pub(super) fn at_start(
        &mut self,
        web: &mut Web,
        blocks: &mut impl Blocks,
        block: Block,
        phi: Option<PhiId>,
    ) -> Held {
        self.frames.push(Frame { block, first_input: 0, first_marked: 0, phi });
        self.run(web, blocks)
    }

    /// Climbs from the end of `block` through single predecessors, to an answer, or to a block with
    /// several, for which it pushes a frame.
    #[inline(always)]
    fn enter(&mut self, web: &mut Web, blocks: &mut impl Blocks, mut block: Block) -> Option<Held> {
        let (variable, first_marked) = (blocks.variable(), self.marked.len() as u32);
        let held = loop {
            let known = blocks.known(block);
            match *known {
                Known::Is(held) => break web.resolve(held),
                Known::Searching(frame) => {
                    // The mark is from this same climb, so this is a cycle with no way in.
                    let Some(frame) = self.frames.get_mut(frame) else {
                        break Held::Undefined;
                    };
                    let add_phi = || web.add_phi(frame.block, variable);
                    break Held::Phi(*frame.phi.get_or_insert_with(add_phi));
                }
                Known::Nothing => *known = Known::Searching(self.frames.end()),
            }
            self.marked.push(block);
            match blocks.predecessors(block) {
                Some(&[WayIn::From(from)]) => block = from,
                Some(_) => {
                    let first_input = self.inputs.len() as u32;
                    self.frames.push(Frame { block, first_input, first_marked, phi: None });
                    return None;
                }
                None => {
                    let phi = web.add_phi(block, variable);
                    blocks.defer(block, phi);
                    break Held::Phi(phi);
                }
            }
        };
        self.answer(blocks, first_marked, held);
        Some(held)
    }

    #[inline(always)]
    fn answer(&mut self, blocks: &mut impl Blocks, first_marked: u32, held: Held) {
        for &block in &self.marked[first_marked as usize..] {
            *blocks.known(block) = Known::Is(held);
        }
        self.marked.truncate(first_marked as usize);
    }

    /// Runs until the bottom frame has its answer.
    fn run(&mut self, web: &mut Web, blocks: &mut impl Blocks) -> Held {
        loop {
            let frame = *self.frames.items.last().expect("the bottom frame returns");
            let asked = self.inputs.len() - frame.first_input as usize;
            match blocks.predecessors(frame.block).and_then(|all| all.get(asked).copied()) {
                Some(WayIn::Start) => self.inputs.push(Some(Held::Undefined)),
                Some(WayIn::Unreachable) => self.inputs.push(None),
                Some(WayIn::From(from)) => {
                    if let Some(held) = self.enter(web, blocks, from) {
                        self.inputs.push(Some(held));
                    }
                }
                None => {
                    let held = self.merge(web, frame, blocks.variable());
                    self.answer(blocks, frame.first_marked, held);
                    self.inputs.truncate(frame.first_input as usize);
                    self.frames.items.pop();
                    if self.frames.items.is_empty() {
                        return held;
                    }
                    self.inputs.push(Some(held));
                }
            }
        }
    }

    /// The one answer that the predecessors gave, or else a phi of their answers.
    #[inline]
    fn merge(&self, web: &mut Web, frame: Frame, variable: Variable) -> Held {
        let inputs = &self.inputs[frame.first_input as usize..];
        let own = frame.phi.map(Held::Phi);
        let mut others = inputs.iter().flatten().copied().filter(|&input| Some(input) != own);
        let first = others.next().unwrap_or(Held::Undefined);
        if others.all(|input| input == first) {
            if let Some(phi) = frame.phi {
                web.phis[phi].equals = Some(first);
            }
            return first;
        }
        let phi = frame.phi.unwrap_or_else(|| web.add_phi(frame.block, variable));
        web.set_inputs(phi, inputs.iter().map(|input| input.unwrap_or(Held::Phi(phi))));
        Held::Phi(phi)
    }
}
