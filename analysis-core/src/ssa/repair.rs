//! Repair of SSA form after a value has been given further definitions.
//!
//! # Algorithm
//!
//! Each original value becomes a variable that it and its new definitions write, and that its uses
//! read. Cytron's method does the rest. An edge that defines a value gets a block of its own.

use alloc::vec;
use alloc::vec::Vec;

use super::problem::{Flow, Problem, Step};
use super::web::{Node, Web};
use super::{Method, Phi, Reaching, StandIn};
use crate::code::body::{Body, Def, Site};
use crate::code::dominance::defining_edge;
use crate::code::edges::Edges;
use crate::code::lists::Lists;
use crate::code::snapshot::Snapshot;
use crate::code::{Code, Use};
use crate::numbering::NONE;

/// A plan that restores SSA form: phis to add, and operands to change.
#[derive(Clone, Debug)]
pub struct Repair<B, I, V> {
    phis: Vec<Phi<B, V, V>>,
    rewrites: Vec<UseRewrite<B, I, V>>,
}

/// An operand to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UseRewrite<B, I, V> {
    /// The operand, which reads an original value.
    pub read: Use<B, I>,
    /// What it should read.
    pub to: Reaching<V>,
}

impl<B, I, V> Repair<B, I, V> {
    /// The phis to add, by block in layout order. The `variable` of each is an original value.
    pub fn phis(&self) -> &[Phi<B, V, V>] {
        &self.phis
    }

    /// The operands to change, in layout order. Those that keep their value are not listed.
    pub fn rewrites(&self) -> &[UseRewrite<B, I, V>] {
        &self.rewrites
    }
}

/// Plans to give each use of a value the latest of its definitions, old or new.
///
/// `definitions` pairs an original value with a value of `code` that is another definition of it,
/// such as its clone in a duplicated block, or its reload. Repair all values in one call: it reads
/// the whole function. The original's own definition may be gone. Uses of the new values stay as
/// they are, and uses of an original in unreachable code become undefined.
///
/// ```
/// use meetpoint::ssa::{Reaching, repair};
/// use meetpoint_reference::ssa::Program;
///
/// // v2 is a reload of v1.
/// let code: Program = "
///     b0(v0): v1 = op v0; branch v0 b1 b2
///     b1: v2 = op v0; jump b2
///     b2: return v1"
///     .parse()?;
/// let plan = repair(&code, [(1, 2)]);
///
/// let inputs = plan.phis()[0].inputs.iter().map(|&(_, input)| input);
/// assert!(inputs.eq([Reaching::Value(1), Reaching::Value(2)]));
/// let rewrite = plan.rewrites()[0];
/// assert_eq!((rewrite.read.inst, rewrite.to), (code.inst(2, 0), Reaching::Phi(0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn repair<C: Code + ?Sized>(
    code: &C,
    definitions: impl IntoIterator<Item = (C::Value, C::Value)>,
) -> Repair<C::Block, C::Inst, C::Value> {
    let code = Snapshot::new(code);
    let number = |value| code.values.number(value);
    let pairs = definitions.into_iter().filter_map(|(original, new)| {
        number(original).map(|original| (original, number(new).unwrap_or(original)))
    });
    let Solution { flow, split_edges, reads, web } = solve(&code.body, pairs.collect());

    let (edges, value) = (&code.body.edges, |value| code.values.id(value));
    let edge = |edge: u32| {
        let second_half = (edge as usize).checked_sub(edges.edge_count());
        edges.name(second_half.map_or(edge, |index| split_edges[index]), &code.blocks)
    };
    let mut settled = web.settle();
    let phis = flow.phis(&mut settled, |block| code.blocks.id(block), edge, value, value);
    let results = code.values.len() as u32..;
    let rewrites = reads.into_iter().zip(results).filter_map(|(site, result)| {
        let to = settled.reaching(Node::Value(result), value);
        let stays = to == Reaching::Value(value(code.body.op(site).value));
        (!stays).then(|| UseRewrite { read: code.use_at(site), to })
    });
    Repair { phis, rewrites: rewrites.collect() }
}

struct Solution {
    /// The graph, with a block after the others for each of `split_edges`.
    flow: Flow,
    split_edges: Vec<u32>,
    /// Their results are numbered after the values.
    reads: Vec<Site>,
    web: Web,
}

/// Variables are numbered like their original values.
fn solve(body: &Body, mut pairs: Vec<(u32, u32)>) -> Solution {
    let own: Vec<_> = pairs.iter().map(|&(original, _)| (original, original)).collect();
    pairs.extend(own);
    pairs.sort_unstable();
    pairs.dedup();
    let variables = Lists::group(body.value_count(), pairs.iter().map(|&(old, new)| (new, old)));
    let definitions = pairs.iter().flat_map(|&(_, new)| &body.definitions[new]);
    let mut split_edges: Vec<u32> =
        definitions.filter_map(|&def| defining_edge(body, def)?).collect();
    split_edges.sort_unstable();
    split_edges.dedup();

    let flow = Flow::new(split(&body.edges, &split_edges));
    let (steps, reads) = steps(body, &flow.edges, &variables);
    let value_count = body.value_count() + reads.len();
    let problem = Problem { flow: &flow, steps, variable_count: body.value_count(), value_count };
    let web = problem.solve(Method::Cytron, &|_| StandIn::Never);
    Solution { flow, split_edges, reads, web }
}

/// `edges` with a new block on each of `split_edges`. The first halves keep their numbers.
fn split(edges: &Edges, split_edges: &[u32]) -> Edges {
    let mut successors = Lists::with_capacity(edges.block_count());
    for block in edges.blocks() {
        successors.items.extend(edges.successors(block));
        successors.close();
    }
    for (&edge, middle) in split_edges.iter().zip(edges.block_count() as u32..) {
        let target = core::mem::replace(&mut successors.items[edge as usize], middle);
        successors.items.push(target);
        successors.close();
    }
    Edges::new(edges.blocks().filter(|&block| edges.is_entry(block)).collect(), successors)
}

/// `variables` lists, by value, the variables that its definitions write.
fn steps(body: &Body, split: &Edges, variables: &Lists<u32>) -> (Lists<Step>, Vec<Site>) {
    let (mut inside, mut at_ends, mut reads) = (Vec::new(), Vec::new(), Vec::new());
    let writes = |block: u32, value: u32| {
        let node = Node::Value(value);
        variables[value].iter().map(move |&variable| (block, Step::Write { variable, node }))
    };
    let middles = middles(body, split);
    for block in body.edges.blocks() {
        inside.extend(body.parameters[block].iter().flat_map(|&value| writes(block, value)));
        for inst in body.insts(block) {
            for (site, op) in body.sites(inst).filter(|(_, op)| op.value != NONE && !op.writes()) {
                if variables[op.value].contains(&op.value) && op.incoming() != Some(NONE) {
                    let result = (body.value_count() + reads.len()) as u32;
                    let read = Step::Read { variable: op.value, result };
                    reads.push(site);
                    match op.incoming() {
                        None => inside.push((block, read)),
                        Some(from) => {
                            let middle = middles[from].iter().find(|&&(to, _)| to == block);
                            at_ends.push((middle.map_or(from, |&(_, middle)| middle), read));
                        }
                    }
                }
            }
            for (site, op) in body.sites(inst).filter(|(_, op)| op.writes()) {
                let edge = defining_edge(body, Def::Result(site)).flatten();
                inside.extend(writes(edge.map_or(block, |edge| split.target(edge)), op.value));
            }
        }
    }
    (Lists::group(split.block_count(), inside.iter().chain(&at_ends).copied()), reads)
}

/// By block: the successors that it reaches only through a new block, each with that block.
fn middles(body: &Body, split: &Edges) -> Lists<(u32, u32)> {
    let mut counts = vec![0u32; body.edges.block_count()];
    let mut middles = Lists::with_capacity(counts.len());
    for block in body.edges.blocks() {
        let targets = body.edges.successors(block);
        targets.iter().for_each(|&to| counts[to as usize] += 1);
        let pairs = targets.iter().copied().zip(split.successors(block).iter().copied());
        middles.items.extend(pairs.filter(|&(to, next)| to != next && counts[to as usize] == 1));
        middles.close();
        targets.iter().for_each(|&to| counts[to as usize] = 0);
    }
    middles
}
