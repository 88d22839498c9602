//! SSA construction for a finished function, in numbers: what both methods are given.

use alloc::vec::Vec;

use super::simplify::simplify;
use super::web::{Node, Settled, Web};
use super::{Method, Phi, StandIn, braun, cytron};
use crate::code::edges::Edges;
use crate::code::lists::Lists;
use crate::{Dense, DominatorTree, Edge};

/// A graph with its dominators.
pub(super) struct Flow {
    pub(super) edges: Edges,
    pub(super) tree: DominatorTree<Dense<u32>>,
}

pub(super) struct Problem<'a> {
    pub(super) flow: &'a Flow,
    /// By block, in order.
    pub(super) steps: Lists<Step>,
    pub(super) variable_count: usize,
    pub(super) value_count: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// `result` is a value, which writes may pass on.
    Read {
        variable: u32,
        result: u32,
    },
    Write {
        variable: u32,
        node: Node,
    },
}

impl Step {
    pub(super) fn variable(self) -> u32 {
        let (Self::Read { variable, .. } | Self::Write { variable, .. }) = self;
        variable
    }
}

impl Flow {
    pub(super) fn new(edges: Edges) -> Self {
        Self { tree: DominatorTree::new(&edges), edges }
    }

    #[inline]
    pub(super) fn is_reachable(&self, block: u32) -> bool {
        self.tree.is_reachable(block)
    }

    /// The phis of `settled` in the IR's own ids, given those of each block, edge and so on.
    pub(super) fn phis<B, X, V>(
        &self,
        settled: &mut Settled,
        block: impl Fn(u32) -> B,
        edge: impl Fn(u32) -> Edge<B>,
        variable: impl Fn(u32) -> X,
        value: impl Fn(u32) -> V,
    ) -> Vec<Phi<B, X, V>> {
        settled.phis(block, variable, value, |target| {
            let incoming = self.edges.incoming(target).iter();
            incoming.map(|&number| (edge(number), self.is_reachable(self.edges.source(number))))
        })
    }
}

impl Problem<'_> {
    /// The steps of the reachable blocks, each with its block.
    pub(super) fn reachable_steps(&self) -> impl DoubleEndedIterator<Item = (u32, Step)> + Clone {
        let blocks = self.flow.edges.blocks().filter(|&block| self.flow.is_reachable(block));
        blocks.flat_map(|block| self.steps[block].iter().map(move |&step| (block, step)))
    }

    pub(super) fn solve(&self, method: Method, stand_in: &dyn Fn(u32) -> StandIn<u32>) -> Web {
        let mut web = Web::new(self.value_count);
        for block in self.flow.edges.blocks().filter(|&block| !self.flow.is_reachable(block)) {
            for step in &self.steps[block] {
                if let Step::Read { result, .. } = *step {
                    web.reads[result as usize] = Some(Node::Undefined);
                }
            }
        }
        if method != Method::Braun {
            cytron::construct(self, method, &mut web);
        } else if braun::construct(self, &mut web).is_err() {
            return self.solve(Method::Cytron, stand_in);
        }
        if matches!(method, Method::Cytron | Method::Braun) {
            simplify(&mut web, &self.flow.tree, stand_in);
        }
        web
    }
}
