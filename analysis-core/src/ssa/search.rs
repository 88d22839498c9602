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
    /// It will have the answer of the frame with this index.
    Searching(u32),
    Is(Node),
}

/// The stacks, which are empty between searches.
#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    frames: Vec<Frame>,
    /// The answers that the frames have had from their predecessors; `None` from unreachable ones.
    inputs: Vec<Option<Node>>,
    /// The blocks that wait for the frames' answers.
    marked: Vec<u32>,
}

/// The search of a block with several ways in.
#[derive(Clone, Copy, Debug)]
struct Frame {
    block: u32,
    first_input: u32,
    first_marked: u32,
    phi: Option<u32>,
}

impl Search {
    /// What reaches the end of `block`, as far as it is written.
    #[inline]
    pub(super) fn at_end(&mut self, web: &mut Web, blocks: &mut impl Blocks, block: u32) -> Node {
        self.enter(web, blocks, block).unwrap_or_else(|| self.run(web, blocks))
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
        self.frames.push(Frame { block, first_input: 0, first_marked: 0, phi });
        self.run(web, blocks)
    }

    /// Climbs from the end of `block` through single predecessors, to an answer, or to a join for
    /// which it pushes a frame.
    #[inline(always)]
    fn enter(&mut self, web: &mut Web, blocks: &mut impl Blocks, mut block: u32) -> Option<Node> {
        let (variable, first_marked) = (blocks.variable(), self.marked.len() as u32);
        let node = loop {
            let known = blocks.known(block);
            match *known {
                Known::Is(node) => break web.resolve(node),
                Known::Searching(frame) => {
                    // Meeting this very climb means a cycle with no way in.
                    let Some(frame) = self.frames.get_mut(frame as usize) else {
                        break Node::Undefined;
                    };
                    let add_phi = || web.add_phi(frame.block, variable);
                    break Node::Phi(*frame.phi.get_or_insert_with(add_phi));
                }
                Known::Nothing => *known = Known::Searching(self.frames.len() as u32),
            }
            self.marked.push(block);
            match blocks.predecessors(block) {
                Some(&[from]) if from < UNREACHABLE => block = from,
                Some(_) => {
                    let first_input = self.inputs.len() as u32;
                    self.frames.push(Frame { block, first_input, first_marked, phi: None });
                    return None;
                }
                None => {
                    let phi = web.add_phi(block, variable);
                    blocks.defer(block, phi);
                    break Node::Phi(phi);
                }
            }
        };
        self.answer(blocks, first_marked, node);
        Some(node)
    }

    #[inline(always)]
    fn answer(&mut self, blocks: &mut impl Blocks, first_marked: u32, node: Node) {
        for &block in &self.marked[first_marked as usize..] {
            *blocks.known(block) = Known::Is(node);
        }
        self.marked.truncate(first_marked as usize);
    }

    /// Runs until the bottom frame has its answer.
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
                    self.answer(blocks, frame.first_marked, node);
                    self.inputs.truncate(frame.first_input as usize);
                    self.frames.pop();
                    if self.frames.is_empty() {
                        return node;
                    }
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
