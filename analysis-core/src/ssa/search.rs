//! Braun's backward search for the definition that reaches a block, with an explicit stack.
//!
//! A block being searched carries a mark. It gets a phi only if the search comes round to the mark,
//! or if its predecessors disagree. A block is marked at most once for a variable, so the search
//! ends, in dead cycles too.

use alloc::vec::Vec;

use super::web::{Node, Web};

/// Stands last among an entry's predecessors, for the start of a run.
pub(super) const START: u32 = u32::MAX;
/// Stands in place of a predecessor that is known to be unreachable.
pub(super) const UNREACHABLE: u32 = u32::MAX - 1;

/// What the search sees of the blocks, for one variable.
pub(super) trait Blocks {
    fn variable(&self) -> u32;
    /// What is known of the variable at the end of `block`.
    fn known(&mut self, block: u32) -> &mut Known;
    /// `None` while more may come.
    fn predecessors(&self, block: u32) -> Option<&[u32]>;
    /// Keeps `phi` until the predecessors of `block` are known.
    fn defer(&mut self, block: u32, phi: u32);
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Known {
    #[default]
    Nothing,
    /// The frame with this index is searching the block.
    Searching(u32),
    Is(Node),
}

/// The stacks, which are empty between searches.
#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    frames: Vec<Frame>,
    /// The answers that the frames have had from their predecessors; `None` from unreachable ones.
    inputs: Vec<Option<Node>>,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    block: u32,
    first_input: u32,
    phi: Option<u32>,
}

impl Search {
    /// What reaches the end of `block`, as far as it is written.
    #[inline]
    pub(super) fn at_end(&mut self, web: &mut Web, blocks: &mut impl Blocks, block: u32) -> Node {
        self.enter(web, blocks, block).unwrap_or_else(|| {
            let node = self.run(web, blocks);
            *blocks.known(block) = Known::Is(node);
            node
        })
    }

    /// What reaches the top of `block`, whose predecessors and end are known. `phi` is one that was
    /// handed out for it already.
    pub(super) fn at_start(
        &mut self,
        web: &mut Web,
        blocks: &mut impl Blocks,
        block: u32,
        phi: Option<u32>,
    ) -> Node {
        self.frames.push(Frame { block, first_input: 0, phi });
        self.run(web, blocks)
    }

    /// Answers for the end of `block` at once, or pushes a frame that will.
    #[inline]
    fn enter(&mut self, web: &mut Web, blocks: &mut impl Blocks, block: u32) -> Option<Node> {
        let (variable, is_sealed) = (blocks.variable(), blocks.predecessors(block).is_some());
        let known = blocks.known(block);
        match *known {
            Known::Is(node) => Some(web.resolve(node)),
            Known::Searching(frame) => {
                let phi = &mut self.frames[frame as usize].phi;
                Some(Node::Phi(*phi.get_or_insert_with(|| web.add_phi(block, variable))))
            }
            Known::Nothing if is_sealed => {
                *known = Known::Searching(self.frames.len() as u32);
                self.frames.push(Frame { block, first_input: self.inputs.len() as u32, phi: None });
                None
            }
            Known::Nothing => {
                let phi = web.add_phi(block, variable);
                *known = Known::Is(Node::Phi(phi));
                blocks.defer(block, phi);
                Some(Node::Phi(phi))
            }
        }
    }

    /// Runs until the bottom frame has its answer, which is left to the caller to record.
    fn run(&mut self, web: &mut Web, blocks: &mut impl Blocks) -> Node {
        loop {
            let frame = *self.frames.last().expect("the bottom frame returns");
            let asked = self.inputs.len() - frame.first_input as usize;
            match blocks.predecessors(frame.block).and_then(|all| all.get(asked).copied()) {
                Some(START) => self.inputs.push(Some(Node::Undefined)),
                Some(UNREACHABLE) => self.inputs.push(None),
                Some(from) => {
                    if let Some(node) = self.enter(web, blocks, from) {
                        self.inputs.push(Some(node));
                    }
                }
                None => {
                    let node = self.merge(web, frame, blocks.variable());
                    self.inputs.truncate(frame.first_input as usize);
                    self.frames.pop();
                    if self.frames.is_empty() {
                        return node;
                    }
                    *blocks.known(frame.block) = Known::Is(node);
                    self.inputs.push(Some(node));
                }
            }
        }
    }

    /// The one answer that the predecessors gave, or else a phi of their answers.
    #[inline]
    fn merge(&self, web: &mut Web, frame: Frame, variable: u32) -> Node {
        let inputs = &self.inputs[frame.first_input as usize..];
        let own = frame.phi.map(Node::Phi);
        let mut others = inputs.iter().flatten().copied().filter(|&input| Some(input) != own);
        let first = others.next().unwrap_or(Node::Undefined);
        if others.all(|input| input == first) {
            if let Some(phi) = frame.phi {
                web.phis[phi as usize].equals = Some(first);
            }
            return first;
        }
        let phi = frame.phi.unwrap_or_else(|| web.add_phi(frame.block, variable));
        web.set_inputs(phi, inputs.iter().map(|input| input.unwrap_or(Node::Phi(phi))));
        Node::Phi(phi)
    }
}
