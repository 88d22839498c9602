//! Removal of redundant phis.
//!
//! # Definition
//!
//! A set of phis is *redundant* when all its inputs from outside the set are the same. A trivial
//! phi is such a set by itself; irreducible flow makes larger ones.
//!
//! # Algorithm
//!
//! Draw an edge from each input to its phi, and take the inputs that are not phis as entries. A phi
//! is in a redundant set with the outside input `x` exactly when `x` dominates it in this graph. So
//! one dominator tree finds every such set, however deeply they nest, where peeling strongly
//! connected components, as Braun et al. do, takes a pass for each level.
//!
//! # Complexity
//!
//! That of the dominator tree: nearly linear in the phis and their inputs.

use alloc::vec;
use alloc::vec::Vec;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::StandIn;
use super::web::{Node, Web};
use crate::code::edges::Edges;
use crate::code::lists::Lists;
use crate::numbering::NONE;
use crate::{Dense, DominatorTree};

/// Each fold of an undefined input can uncover another, but a round gets all that a cycle does not
/// hide, so real code needs two or three. The limit keeps contrived code from taking long.
const MOST_ROUNDS: usize = 8;

pub(super) fn simplify(
    web: &mut Web,
    tree: &DominatorTree<Dense<u32>>,
    stand_in: &dyn Fn(u32) -> StandIn<u32>,
) {
    let may_stand_in = |value, block| match stand_in(value) {
        StandIn::Never => false,
        StandIn::Below(home) => tree.strictly_dominates(home, block),
        StandIn::Anywhere => true,
    };
    let mut order = remove_redundant(web);
    for _ in 0..MOST_ROUNDS {
        if order.iter().filter(|&&phi| fold(web, phi, may_stand_in)).count() == 0 {
            break;
        }
        order = remove_redundant(web);
    }
}

/// Returns the phis that are left, each after its inputs where cycles allow.
fn remove_redundant(web: &mut Web) -> Vec<u32> {
    let phis = web.remaining();
    if let Some(order) = order_if_all_needed(web, &phis) {
        return order;
    }
    let (nodes, flow) = flow_graph(web, &phis);
    let tree = DominatorTree::new(&flow);
    // A phi that no entry reaches only ever copies itself.
    let mut tops = vec![Node::Undefined; nodes.len()];
    let mut left = Vec::new();
    for vertex in flow.order_of_all().reverse_postorder() {
        let node = nodes[vertex as usize];
        if tree.is_reachable(vertex) {
            let above = tree.immediate_dominator(vertex);
            tops[vertex as usize] = above.map_or(node, |above| tops[above as usize]);
        }
        match node {
            Node::Phi(phi) if tops[vertex as usize] == node => left.push(phi),
            Node::Phi(phi) => web.phis[phi as usize].equals = Some(tops[vertex as usize]),
            _ => {}
        }
    }
    left
}

/// Spares most functions the dominator tree: a phi is needed if two different inputs of it are, and
/// whatever is not a phi is. One sweep each way looks for that proof.
fn order_if_all_needed(web: &mut Web, phis: &[u32]) -> Option<Vec<u32>> {
    let mut is_needed = FixedBitSet::with_capacity(web.phis.len());
    let mut order = Vec::with_capacity(phis.len());
    for &phi in phis.iter().chain(phis.iter().rev()) {
        let inputs = web.input_places(phi).map(|place| web.resolve(web.inputs[place]));
        let mut needed =
            inputs.filter(|&input| !matches!(input, Node::Phi(p) if !is_needed[p as usize]));
        if !is_needed[phi as usize] && needed.next().is_some_and(|a| needed.any(|b| a != b)) {
            is_needed.insert(phi as usize);
            order.push(phi);
        }
    }
    (order.len() == phis.len()).then_some(order)
}

/// The graph from inputs to `phis`, and the node that each of its vertices stands for.
fn flow_graph(web: &mut Web, phis: &[u32]) -> (Vec<Node>, Edges) {
    let mut nodes: Vec<Node> = phis.iter().map(|&phi| Node::Phi(phi)).collect();
    let mut phi_vertices = vec![NONE; web.phis.len()];
    for (vertex, &phi) in phis.iter().enumerate() {
        phi_vertices[phi as usize] = vertex as u32;
    }
    let mut other_vertices = HashMap::<Node, u32, FxBuildHasher>::default();
    let mut edges = Vec::with_capacity(web.inputs.len());
    for (&phi, vertex) in phis.iter().zip(0..) {
        for place in web.input_places(phi) {
            let from = match web.resolve(web.inputs[place]) {
                Node::Phi(input) => phi_vertices[input as usize],
                other => *other_vertices.entry(other).or_insert_with(|| {
                    nodes.push(other);
                    nodes.len() as u32 - 1
                }),
            };
            edges.push((from, vertex));
        }
    }
    let entries = (phis.len() as u32..nodes.len() as u32).collect();
    let flow = Edges::new(entries, Lists::group(nodes.len(), edges.iter().copied()));
    (nodes, flow)
}

/// Removes `phi` if it has only one input, not counting undefined ones that this may stand in for.
fn fold(web: &mut Web, phi: u32, may_stand_in: impl Fn(u32, u32) -> bool) -> bool {
    let (mut only, mut has_undefined) = (Node::Undefined, false);
    for place in web.input_places(phi) {
        match web.resolve(web.inputs[place]) {
            Node::Undefined => has_undefined = true,
            input if input == only || input == Node::Phi(phi) => {}
            input if only == Node::Undefined => only = input,
            _ => return false,
        }
    }
    let phi = &mut web.phis[phi as usize];
    let folds = match only {
        Node::Value(value) if has_undefined => may_stand_in(value, phi.block),
        Node::Phi(_) => !has_undefined,
        _ => true,
    };
    phi.equals = folds.then_some(only);
    folds
}
