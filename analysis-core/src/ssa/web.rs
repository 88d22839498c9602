//! The phis under construction, and what is known to equal what.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::{Phi, Reaching};
use crate::Edge;
use crate::numbering::NONE;

pub(super) type Node = Reaching<u32, u32>;

#[derive(Clone, Debug, Default)]
pub(super) struct Web {
    pub(super) phis: Vec<RawPhi>,
    pub(super) inputs: Vec<Node>,
    /// By value: for the result of a read, what it reads. Values past the end have no entry.
    pub(super) reads: Vec<Option<Node>>,
    path: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(super) struct RawPhi {
    pub(super) block: u32,
    pub(super) variable: u32,
    /// One for each incoming edge, and in an entry one more for the start of a run. The input of an
    /// unreachable edge is the phi itself, which adds nothing to it.
    pub(super) inputs: Range<u32>,
    /// Set once the phi is known to be redundant.
    pub(super) equals: Option<Node>,
}

impl Web {
    pub(super) fn new(value_count: usize) -> Self {
        Self { reads: vec![None; value_count], ..Self::default() }
    }

    #[inline]
    pub(super) fn add_phi(&mut self, block: u32, variable: u32) -> u32 {
        self.phis.push(RawPhi { block, variable, inputs: 0..0, equals: None });
        self.phis.len() as u32 - 1
    }

    #[inline]
    pub(super) fn set_inputs(&mut self, phi: u32, inputs: impl Iterator<Item = Node>) {
        let start = self.inputs.len() as u32;
        self.inputs.extend(inputs);
        self.phis[phi as usize].inputs = start..self.inputs.len() as u32;
    }

    #[inline]
    pub(super) fn input_places(&self, phi: u32) -> Range<usize> {
        let Range { start, end } = self.phis[phi as usize].inputs;
        start as usize..end as usize
    }

    /// The phis not known to be redundant.
    pub(super) fn remaining(&self) -> Vec<u32> {
        (0..self.phis.len() as u32).filter(|&p| self.phis[p as usize].equals.is_none()).collect()
    }

    /// What `node` comes to in the end.
    #[inline]
    pub(super) fn resolve(&mut self, node: Node) -> Node {
        if self.link(node).is_some() { self.follow(node) } else { node }
    }

    fn follow(&mut self, mut node: Node) -> Node {
        // Cutting each link behind us makes a cycle, which only invalid code has, undefined.
        while let Some(link) = self.link(node) {
            let next = core::mem::replace(link, Node::Undefined);
            self.path.push(node);
            node = next;
        }
        while let Some(passed) = self.path.pop() {
            *self.link(passed).expect("it had a link a moment ago") = node;
        }
        node
    }

    #[inline]
    fn link(&mut self, node: Node) -> Option<&mut Node> {
        match node {
            Node::Value(value) => self.reads.get_mut(value as usize)?.as_mut(),
            Node::Phi(phi) => self.phis[phi as usize].equals.as_mut(),
            Node::Undefined => None,
        }
    }

    /// Gives the remaining phis their final order: by block, then by variable.
    pub(super) fn settle(self) -> Settled {
        let mut order = self.remaining();
        order.sort_unstable_by_key(|&phi| {
            let phi = &self.phis[phi as usize];
            (phi.block, phi.variable)
        });
        let mut indices = vec![NONE; self.phis.len()];
        for (index, &phi) in order.iter().enumerate() {
            indices[phi as usize] = index as u32;
        }
        Settled { web: self, order, indices }
    }
}

/// A finished web, from which a plan is written.
pub(super) struct Settled {
    pub(super) web: Web,
    order: Vec<u32>,
    indices: Vec<u32>,
}

impl Settled {
    pub(super) fn reaching<V>(&mut self, node: Node, value: impl Fn(u32) -> V) -> Reaching<V> {
        match self.web.resolve(node) {
            Node::Value(number) => Reaching::Value(value(number)),
            Node::Phi(phi) => Reaching::Phi(self.indices[phi as usize] as usize),
            Node::Undefined => Reaching::Undefined,
        }
    }

    /// The phis in the IR's own ids. `incoming` lists a block's edges, and whether each is reachable.
    pub(super) fn phis<B, X, V, E: Iterator<Item = (Edge<B>, bool)>>(
        &mut self,
        block: impl Fn(u32) -> B,
        variable: impl Fn(u32) -> X,
        value: impl Fn(u32) -> V,
        incoming: impl Fn(u32) -> E,
    ) -> Vec<Phi<B, X, V>> {
        let count = self.order.len();
        let export = |index: usize| {
            let phi = self.order[index];
            let raw = self.web.phis[phi as usize].clone();
            let inputs = incoming(raw.block).zip(self.web.input_places(phi));
            let inputs = inputs.map(|((edge, is_reachable), place)| {
                let input = if is_reachable { self.web.inputs[place] } else { Node::Undefined };
                (edge, self.reaching(input, &value))
            });
            Phi {
                block: block(raw.block),
                variable: variable(raw.variable),
                inputs: inputs.collect(),
            }
        };
        (0..count).map(export).collect()
    }
}
