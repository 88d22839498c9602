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
//! # Example
//!
//! ```text
//! p = phi(x, q)        x --> p --> r <-- y
//! q = phi(x, p)        |     ↕
//! r = phi(p, y)        '---> q
//! ```
//!
//! No phi here is trivial. But `x` dominates `p` and `q`, so both are replaced by `x`. Two entries
//! reach `r`, so it stays, as `phi(x, y)`.
//!
//! # Complexity
//!
//! That of the dominator tree: nearly linear in the phis and their inputs.

use alloc::vec::Vec;
use core::ops::Deref;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::web::{Held, PhiId, Variable, Web};
use super::{Reaching, StandIn};
use crate::function::Flow;
use crate::graph::EdgeList;
use crate::index::{BitSet, Block, Index, Span, Table, Value};

/// Folding one phi with an undefined input can let another fold. Only cycles of phis need a further
/// round, so real code takes two or three. The limit keeps contrived code from taking long.
const MOST_ROUNDS: usize = 8;

/// `flow` is looked at only if a value may stand in below its block, so it can be built lazily.
pub(super) fn simplify(
    web: &mut Web,
    flow: &dyn Deref<Target = Flow>,
    stand_in: &dyn Fn(Value) -> StandIn<Block>,
) {
    let may_stand_in = |value, block| match stand_in(value) {
        StandIn::Never => false,
        StandIn::Below(home) => flow.dominators().strictly_dominates(home, block),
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

/// What each of some existing phis equals, which is itself unless it is redundant. Their `inputs`
/// come one phi after another, and `ends` tells where those of each end.
pub(crate) fn equal_inputs(inputs: &[Reaching<Value>], ends: &[usize]) -> Vec<Reaching<Value>> {
    let (mut web, mut start) = (Web::default(), 0);
    for &end in ends {
        let phi = web.add_phi(Block::default(), Variable::default());
        let own = inputs[start..end].iter().map(|&input| with_phi(input, PhiId::new));
        web.set_inputs(phi, own);
        start = end;
    }
    remove_redundant(&mut web);
    web.phis.indices().map(|phi| with_phi(web.resolve(Held::Phi(phi)), PhiId::index)).collect()
}

fn with_phi<P, Q>(held: Reaching<Value, P>, change: fn(P) -> Q) -> Reaching<Value, Q> {
    match held {
        Reaching::Value(value) => Reaching::Value(value),
        Reaching::Phi(phi) => Reaching::Phi(change(phi)),
        Reaching::Undefined => Reaching::Undefined,
    }
}

/// Returns the phis that are left, each after its inputs where cycles allow.
fn remove_redundant(web: &mut Web) -> Vec<PhiId> {
    let phis = web.remaining();
    if let Some(order) = order_if_all_needed(web, &phis) {
        return order;
    }
    let (meanings, flow) = flow_graph(web, &phis);
    let tree = flow.dominators();
    // A phi that no entry reaches only ever copies itself.
    let mut tops = Table::filled(meanings.len(), Held::Undefined);
    let mut left = Vec::new();
    for &vertex in flow.order().postorder().iter().rev() {
        let held = meanings[vertex];
        if tree.is_reachable(vertex) {
            let above = tree.immediate_dominator(vertex);
            tops[vertex] = above.map_or(held, |above| tops[above]);
        }
        match held {
            Held::Phi(phi) if tops[vertex] == held => left.push(phi),
            Held::Phi(phi) => web.phis[phi].equals = Some(tops[vertex]),
            _ => {}
        }
    }
    left
}

/// A quick proof that no phi is redundant, which spares most functions the dominator tree. Every
/// input that is not a phi is needed, and so is a phi with two different needed inputs.
fn order_if_all_needed(web: &mut Web, phis: &[PhiId]) -> Option<Vec<PhiId>> {
    let mut is_needed = BitSet::new(web.phis.len());
    let mut order = Vec::with_capacity(phis.len());
    for &phi in phis.iter().chain(phis.iter().rev()) {
        let inputs = web.phis[phi].inputs.map(|input| web.resolve_input(input));
        let mut needed =
            inputs.filter(|&input| !matches!(input, Held::Phi(p) if !is_needed.contains(p)));
        if !is_needed.contains(phi) && needed.next().is_some_and(|a| needed.any(|b| a != b)) {
            is_needed.insert(phi);
            order.push(phi);
        }
    }
    (order.len() == phis.len()).then_some(order)
}

/// The graph from inputs to `phis`, and what each of its vertices stands for. The dominator
/// solver takes them for blocks, so they have that type.
fn flow_graph(web: &mut Web, phis: &[PhiId]) -> (Table<Block, Held>, Flow) {
    let mut meanings: Table<Block, Held> = Table::with_capacity(2 * phis.len());
    let mut phi_vertices = Table::filled(web.phis.len(), Block::default());
    phis.iter().for_each(|&phi| phi_vertices[phi] = meanings.push(Held::Phi(phi)));
    let mut other_vertices = HashMap::<Held, Block, FxBuildHasher>::default();
    let mut edges = Vec::with_capacity(web.inputs.len());
    for &phi in phis {
        for input in web.phis[phi].inputs {
            let from = match web.resolve_input(input) {
                Held::Phi(input) => phi_vertices[input],
                other => *other_vertices.entry(other).or_insert_with(|| meanings.push(other)),
            };
            edges.push((from, phi_vertices[phi]));
        }
    }
    let entries = Span::of(phis.len()..meanings.len()).collect();
    let flow = Flow::new(EdgeList::new(meanings.len(), entries, edges.iter().copied()));
    (meanings, flow)
}

/// Removes `phi` if it has only one input, not counting undefined ones that this may stand in for.
fn fold(web: &mut Web, phi: PhiId, may_stand_in: impl Fn(Value, Block) -> bool) -> bool {
    let (mut only, mut has_undefined) = (Held::Undefined, false);
    for input in web.phis[phi].inputs {
        match web.resolve_input(input) {
            Held::Undefined => has_undefined = true,
            input if input == only || input == Held::Phi(phi) => {}
            input if only == Held::Undefined => only = input,
            _ => return false,
        }
    }
    let phi = &mut web.phis[phi];
    let folds = match only {
        Held::Value(value) if has_undefined => may_stand_in(value, phi.block),
        Held::Phi(_) => !has_undefined,
        _ => true,
    };
    phi.equals = folds.then_some(only);
    folds
}
