//! Structured control flow for any graph: nested blocks and loops with numbered branches, as
//! WebAssembly has. For `if` and `switch` too, see [`statements`].
//!
//! # Definition
//!
//! A *structure* is a list of [`Step`]s in which each reachable block's code stands once. Steps
//! open and close *scopes*, and a [`Jump`] either goes on to the next step, leaves an enclosing
//! `block` scope, or restarts an enclosing `loop`.
//!
//! A loop can be entered only at its top. So an irreducible cycle starts with a *dispatch*, which
//! branches on one variable, the *selector*, to the entry that was meant. Its *cases* are the entries.
//!
//! # Algorithm
//!
//! The blocks stand in [`BlockOrder`](crate::BlockOrder), so each cycle is one run, which a loop
//! wraps. `routes` decides which edges pass through a dispatch, and `scopes` wraps a `block` around
//! the jumps to each place that cannot be fallen into.
//!
//! Dispatching with a selector is the Relooper's method, as LLVM's
//! `WebAssemblyFixIrreducibleControlFlow.cpp` describes it. That pass looks for cycles again after
//! each change. We decide everything from one cycle forest.
//!
//! # Complexity
//!
//! O(n + m) time and space for `n` blocks and `m` edges, beyond finding the cycles. The result is
//! linear too, however deep the nest.

mod routes;
mod scopes;
pub mod statements;

use alloc::vec::Vec;
use core::fmt;

use self::routes::Routes;
use self::scopes::{Layout, Mark};
use crate::function::Flow;
use crate::{Cfg, Edge};

/// A graph as nested scopes. No block is copied, and every scope is the target of some jump.
///
/// A run starts at the first step. If the graph has several entries, that is a dispatch whose cases
/// are the entries in their order, so set the selector first.
///
/// ```
/// use meetpoint::structure::{Jump, Step, Structure};
///
/// let graph: [&[usize]; 3] = [&[1], &[1, 2], &[]];
/// let structure = Structure::new(&meetpoint::from_fn([0], |b, out| out.extend(graph[b])));
///
/// let (onward, again) = (Jump { depth: None, case: None }, Jump { depth: Some(0), case: None });
/// assert!(structure.steps().eq([
///     Step::Code { block: 0, jumps: &[onward] },
///     Step::Loop,
///     Step::Code { block: 1, jumps: &[again, onward] },
///     Step::End,
///     Step::Code { block: 2, jumps: &[] },
/// ]));
/// assert!(!structure.needs_selector());
/// ```
#[derive(Clone)]
pub struct Structure<B> {
    /// In layout order.
    blocks: Vec<B>,
    layout: Layout,
}

/// One step of a [`Structure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step<'a, B> {
    /// Opens a scope that a jump leaves, to go on after its `End`.
    Block,
    /// Opens a scope that a jump restarts.
    Loop,
    /// Closes the innermost scope. A run that gets here goes on to the next step, even in a loop.
    End,
    /// Runs a block, and then takes the jump for the edge that its branch chose.
    Code {
        /// The block.
        block: B,
        /// One for each successor slot. With none, the run ends here.
        jumps: &'a [Jump],
    },
    /// Takes the jump that the selector names.
    Dispatch {
        /// One for each case. The first goes on to the next step.
        jumps: &'a [Jump],
    },
}

/// How one edge, or one case of a dispatch, is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Jump {
    /// The enclosing scope to leave or restart, counting outwards from 0 as Wasm's `br` does.
    /// `None` goes on to the next step.
    pub depth: Option<u32>,
    /// What to set the selector to first, if the jump leads to a dispatch.
    pub case: Option<u32>,
}

impl<B: Copy> Structure<B> {
    /// Structures the reachable blocks of `cfg`.
    pub fn new<G: Cfg<Block = B> + ?Sized>(cfg: &G) -> Self {
        let (flow, names) = Flow::read(cfg);
        Self { blocks: names.ids, layout: Layout::new(&flow) }
    }

    /// The steps, in order.
    pub fn steps(
        &self,
    ) -> impl DoubleEndedIterator<Item = Step<'_, B>> + ExactSizeIterator + Clone {
        let Layout { marks, jumps } = &self.layout;
        marks.iter().map(|&mark| match mark {
            Mark::Block => Step::Block,
            Mark::Loop => Step::Loop,
            Mark::End => Step::End,
            Mark::Code(block, run) => {
                Step::Code { block: self.blocks[block.0 as usize], jumps: &jumps[run] }
            }
            Mark::Dispatch(run) => Step::Dispatch { jumps: &jumps[run] },
        })
    }

    /// Whether any step is a dispatch, as it is only for an irreducible cycle or several entries.
    pub fn needs_selector(&self) -> bool {
        self.layout.marks.iter().any(|mark| matches!(mark, Mark::Dispatch(_)))
    }
}

impl<B: Copy + fmt::Debug> fmt::Debug for Structure<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}

/// A block that a dispatch leads to, and the edges that must reach it that way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case<B> {
    /// The block, which is an entry of an irreducible cycle.
    pub block: B,
    /// The edges to it from outside the dispatch's loop.
    pub entering: Vec<Edge<B>>,
    /// The edges that go back to it from inside.
    pub returning: Vec<Edge<B>>,
}

/// The cases of each dispatch that [`Structure`] gives the cycles of `cfg`, outer ones first.
///
/// Leading the edges of the cases through a new block for each dispatch makes the graph reducible,
/// unless a case is also an entry of the graph. A block that dominated another still does.
///
/// ```
/// let graph: [&[usize]; 3] = [&[1, 2], &[2], &[1]];
/// let cfg = meetpoint::from_fn([0], |b, out| out.extend(graph[b]));
/// let [cases] = &meetpoint::structure::dispatches(&cfg)[..] else { panic!("there is one cycle") };
/// assert!(cases.iter().map(|case| (case.block, case.returning.len())).eq([(2, 1), (1, 0)]));
/// ```
pub fn dispatches<G: Cfg + ?Sized>(cfg: &G) -> Vec<Vec<Case<G::Block>>> {
    let (flow, names) = Flow::read(cfg);
    let (routes, order) = (Routes::new(&flow), flow.nested_order());
    let case = |&to| {
        let block = order.blocks[to];
        let mut case = Case { block: names.id(block), entering: Vec::new(), returning: Vec::new() };
        for &edge in flow.incoming(block) {
            let route = order.rank(flow.source(edge)).map(|from| routes.route(Some(from), to));
            if let Some(route) = route.filter(|route| route.case.is_some()) {
                let edges = if route.restarts { &mut case.returning } else { &mut case.entering };
                edges.push(flow.name(edge, &names));
            }
        }
        case
    };
    let lists = order.blocks.indices().map(|top| routes.cases(top));
    lists.filter(|cases| !cases.is_empty()).map(|cases| cases.iter().map(case).collect()).collect()
}
