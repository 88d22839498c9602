//! Repair of SSA form after a value has been given further definitions.
//!
//! # Algorithm
//!
//! Each original value becomes a variable that it and its new definitions write, and that its uses
//! read. Cytron's method does the rest. An edge that defines a value gets a block of its own.

use alloc::vec::Vec;

use super::problem::{Problem, Step};
use super::solve::solve;
use super::web::{Held, Variable, Web};
use super::{Method, Phi, Reaching, StandIn};
use crate::code::{Analyses, Code, Use};
use crate::function::{Body, Def, Flow};
use crate::graph::EdgeList;
use crate::index::{Block, Buckets, EdgeId, Index, Site, Value};

/// A plan that restores SSA form: phis to add, and operands to change.
#[derive(Clone, Debug)]
pub struct Repair<B, I, V> {
    phis: Vec<Phi<B, V, V>>,
    rewrites: Vec<UseRewrite<B, I, V>>,
    /// What it was made from.
    pub(crate) definitions: Vec<(V, V)>,
    pub(crate) fingerprint: u64,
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
    Analyses::new(code).repair(definitions)
}

impl<C: Code + ?Sized> Analyses<'_, C> {
    /// Plans to restore SSA form, as [`repair`] does.
    pub fn repair(
        &self,
        definitions: impl IntoIterator<Item = (C::Value, C::Value)>,
    ) -> Repair<C::Block, C::Inst, C::Value> {
        let definitions = Vec::from_iter(definitions);
        let pairs = definitions.iter().filter_map(|&(original, new)| {
            self.value(original).map(|original| (original, self.value(new).unwrap_or(original)))
        });
        let body = self.body();
        let (split, reads, web) = plan(body, pairs.collect());

        let (flow, value) = (split.flow(), |value: Value| self.id(value));
        let (mut settled, tree) = (web.settle(), flow.dominators());
        let edge =
            |&edge: &_| (self.id(split.original(edge)), tree.is_reachable(flow.source(edge)));
        let incoming = |block| flow.incoming(block).iter().map(edge);
        let phis = settled.phis(|block| self.id(block), |it| value(it.address()), value, incoming);
        let results = (body.value_count()..).map(Value::new);
        let rewrites = reads.into_iter().zip(results).filter_map(|((site, original), result)| {
            let to = settled.reaching(Held::Value(result), value);
            (to != Reaching::Value(value(original))).then(|| UseRewrite { read: self.id(site), to })
        });
        Repair { phis, rewrites: rewrites.collect(), definitions, fingerprint: body.fingerprint() }
    }
}

/// The uses of the originals. Their results are numbered after the values.
type Reads = Vec<(Site, Value)>;

fn plan(body: &Body, mut pairs: Vec<(Value, Value)>) -> (Split<'_>, Reads, Web) {
    let own: Vec<_> = pairs.iter().map(|&(original, _)| (original, original)).collect();
    pairs.extend(own);
    pairs.sort_unstable();
    pairs.dedup();
    let written = pairs.iter().map(|&(original, new)| (new, Variable::at(original)));
    let variables = Buckets::group(body.value_count(), written);
    let definitions = pairs.iter().flat_map(|&(_, new)| &body.definitions()[new]);
    let split = Split::new(&body.flow, definitions.filter_map(|def| def.edge(body)?).collect());

    let (steps, reads) = steps(body, split.flow(), &variables);
    let (variable_count, value_count) = (body.value_count(), body.value_count() + reads.len());
    let problem = Problem { flow: split.flow(), steps, variable_count, value_count };
    let web = solve(&problem, Method::Cytron, &|_| StandIn::Never);
    (split, reads, web)
}

/// A graph with a new block on some of its edges. The first half of each keeps its number, and the
/// new blocks and the second halves come after all others.
struct Split<'a> {
    whole: &'a Flow,
    edges: Vec<EdgeId>,
    /// Unless no edge is split.
    split: Option<Flow>,
}

impl<'a> Split<'a> {
    fn new(whole: &'a Flow, mut edges: Vec<EdgeId>) -> Self {
        edges.sort_unstable();
        edges.dedup();
        let split = (!edges.is_empty()).then(|| {
            let mut list = EdgeList::clone(whole);
            for &edge in &edges {
                let middle = list.blocks().end;
                list.edges.items[edge.index()].1 = middle;
                list.edges.items.push((middle, whole.target(edge)));
                list.edges.close();
            }
            Flow::new(list)
        });
        Self { whole, edges, split }
    }

    fn flow(&self) -> &Flow {
        self.split.as_ref().unwrap_or(self.whole)
    }

    /// The edge that `edge` is, or is half of.
    fn original(&self, edge: EdgeId) -> EdgeId {
        edge.index().checked_sub(self.whole.edge_count()).map_or(edge, |at| self.edges[at])
    }
}

/// `variables` lists those that the definitions of each value write.
fn steps(
    body: &Body,
    split: &Flow,
    variables: &Buckets<Value, Variable>,
) -> (Buckets<Block, Step>, Reads) {
    let (mut inside, mut at_ends, mut reads) = (Vec::new(), Vec::new(), Vec::new());
    let writes = |block: Block, value: Value| {
        let held = Held::Value(value);
        variables[value].iter().map(move |&variable| (block, Step::Write { variable, held }))
    };
    // The block from which an edge arrives: its own block, if it is split and has no parallel one.
    let last_before = |from, to| match *body.flow.edges_between(from, to) {
        [edge] if split.target(edge) != to => split.target(edge),
        _ => from,
    };
    for block in body.flow.blocks() {
        inside.extend(body.parameters(block).iter().flat_map(|&value| writes(block, value)));
        for inst in body.insts(block) {
            for (site, op) in body.ops(body.sites(inst)).filter(|(_, op)| !op.writes()) {
                let is_original = |&value: &Value| variables[value].contains(&Variable::at(value));
                let Some(value) = op.value().filter(is_original) else { continue };
                let result = Value::new(body.value_count() + reads.len());
                let read = Step::Read { variable: Variable::at(value), result };
                match op.incoming() {
                    Some(from) => at_ends.push((last_before(from, block), read)),
                    None if op.is_incoming() => continue,
                    None => inside.push((block, read)),
                }
                reads.push((site, value));
            }
            for (site, op) in body.ops(body.sites(inst)) {
                let Some(value) = op.written() else { continue };
                let edge = Def::Result { site, inst }.edge(body).flatten();
                inside.extend(writes(edge.map_or(block, |edge| split.target(edge)), value));
            }
        }
    }
    (Buckets::group(split.block_count(), inside.iter().chain(&at_ends).copied()), reads)
}
