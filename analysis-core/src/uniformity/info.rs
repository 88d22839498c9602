//! The result, in the IR's own ids.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::iteration_graph::{IterationGraph, IterationVertex};
use super::late_reads::using_block;
use super::partial::{Absence, absences};
use super::solver::{Causes, Extent, Fact, LateRead, Problem, solve};
use super::{Divergence, Rule, Step};
use crate::code::{Analyses, Code, Snapshot, Use};
use crate::index::{BitSet, Site, Table};
use crate::support::Lazy;
use crate::{Cfg, Cycle, CycleInfo, Numbering, Sink};

/// Which values, uses, branches and cycles may differ between threads, and why.
///
/// "Divergent" means that we could not prove it uniform. What is newer than the result is
/// divergent. The code should be in SSA form: a value with several definitions is divergent as
/// soon as any branch is.
///
/// ```
/// use meetpoint::uniformity::{Step, Uniformity};
/// use meetpoint_reference::uniformity::Kernel;
///
/// // v0 is the thread's number, so threads leave the loop on different iterations.
/// let program = "
///     b0(v0): jump b1(0)
///     b1(v1): v2 = op v1; branch v0 v2 b1(v2) b2
///     b2: v3 = op v2; return v3";
/// let uniformity = Uniformity::new(&Kernel::new(program.parse()?, [0]));
///
/// assert!(uniformity.divergent_values().eq([0, 3]));
/// assert!(uniformity.may_run_partially(1) && !uniformity.may_run_partially(2));
/// let chain = uniformity.chain_to_value(3).unwrap();
/// assert_eq!(chain[..2], [Step::Value(0), Step::Branch(1)]);
/// assert_eq!(chain[3..], [Step::LateUse { value: 2, block: 2 }, Step::Value(3)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Uniformity<B: Numbering, I: Numbering, V: Numbering> {
    pub(super) code: Snapshot<B, I, V>,
    pub(super) found: Arc<Found>,
}

/// The type of [`Uniformity`] for the IR `C`.
pub type UniformityOf<C> =
    Uniformity<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

pub(super) struct Found {
    pub(super) causes: Causes,
    /// The problem, if `causes` lacks the joins and cycles, and its whole solution.
    unfinished: Option<(Problem, Lazy<Causes>)>,
    graph: Lazy<IterationGraph>,
    /// The late reads, sorted by operand.
    reads: Vec<(Site, LateRead)>,
    absences: Lazy<Table<IterationVertex, Option<Absence>>>,
}

impl<C: Divergence + ?Sized> Analyses<'_, C> {
    /// Finds what may differ between threads.
    pub fn uniformity(&self) -> UniformityOf<C> {
        self.uniformity_with(&[])
    }

    /// Like [`uniformity`](Self::uniformity), with more `sources` of divergence than the IR names.
    pub fn uniformity_with(&self, sources: &[C::Value]) -> UniformityOf<C> {
        let (code, body) = (self.code(), self.body());
        let mut problem = Problem {
            rules: Table::filled(body.value_count(), None),
            divergent_branches: Vec::new(),
            deciders: BitSet::new(body.all_insts().len()),
        };
        let added = sources.iter().map(|&source| (source, Rule::Divergent));
        let mut rules = Sink::new();
        rules.items.reserve_exact(body.value_count());
        for (value, rule) in rules.collect(|out| code.value_rules(out)).chain(added) {
            self.value(value).into_iter().for_each(|value| problem.rules[value] = Some(rule));
        }
        let mut branch_rules = Table::filled(body.flow.block_count(), None);
        for (block, rule) in Sink::new().collect(|out| code.branch_rules(out)) {
            self.block(block).into_iter().for_each(|block| branch_rules[block] = Some(rule));
        }
        for block in body.flow.blocks().filter(|&block| body.flow.outgoing(block).len() > 1) {
            let mut insts = body.insts(block).rev();
            match branch_rules[block] {
                Some(Rule::Divergent) => problem.divergent_branches.push(block),
                Some(Rule::Uniform) => {}
                _ => {
                    problem.deciders.extend(insts.next());
                    let early = insts.take_while(|&inst| code.is_early_terminator(self.id(inst)));
                    problem.deciders.extend(early);
                }
            }
        }
        let graph = Lazy::default();
        let (causes, extent) = solve(body, &problem, &graph, Extent::Values);
        let unfinished = (extent == Extent::Values).then(|| (problem, Lazy::default()));
        let mut reads: Vec<_> =
            causes.reads.iter().map(|(read, &(site, _))| (site, read)).collect();
        reads.sort_unstable();
        reads.dedup_by_key(|&mut (site, _)| site);
        let found = Found { causes, unfinished, graph, reads, absences: Lazy::default() };
        Uniformity { code: self.snapshot(), found: Arc::new(found) }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Uniformity<B, I, V> {
    /// Reads `code`, and finds what may differ between threads.
    pub fn new<C>(code: &C) -> Self
    where
        C: Divergence<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        Analyses::new(code).uniformity()
    }

    /// Whether `value` may differ between threads where it is defined.
    #[inline]
    pub fn is_divergent(&self, value: V::Id) -> bool {
        self.code.value(value).is_none_or(|value| self.holds(Fact::Value(value)))
    }

    /// Whether threads may read different things through an operand: because its value is
    /// divergent, or because they have left that value's cycle on different iterations.
    pub fn is_use_divergent(&self, read: Use<B::Id, I::Id>) -> bool {
        self.code.site(read).is_none_or(|site| self.fact_of_read(site).is_some())
    }

    /// Whether threads may leave `block` by different edges.
    pub fn is_branch_divergent(&self, block: B::Id) -> bool {
        self.code.block(block).is_none_or(|block| self.holds(Fact::Branch(block)))
    }

    /// The cycles that the next two queries take. They are those of
    /// [`Snapshot::cycles`](crate::code::Snapshot::cycles).
    pub fn cycles(&self) -> &CycleInfo<B> {
        self.code.cycles()
    }

    /// Whether threads may leave `cycle` on different iterations.
    pub fn has_divergent_exit(&self, cycle: Cycle) -> bool {
        self.holds(Fact::Exit(cycle.0))
    }

    /// Whether the same threads are converged in `cycle` under every choice of headers. That fails
    /// only in an irreducible cycle and those inside it.
    pub fn is_converged(&self, cycle: Cycle) -> bool {
        !self.holds(Fact::Unconverged(cycle.0))
    }

    /// Whether `block` may run with only some of the threads that entered the function, so that a
    /// barrier there may wait for ever. It assumes that threads leave each cycle that has an exit.
    ///
    /// The first call takes near-linear time, and the others constant time.
    pub fn may_run_partially(&self, block: B::Id) -> bool {
        self.code.block(block).is_none() || self.absence(block).is_some()
    }

    /// The divergent values, in the order in which they first appear.
    pub fn divergent_values(&self) -> impl Iterator<Item = V::Id> + Clone {
        let values = self.found.causes.values.iter();
        values.filter(|(_, cause)| cause.is_some()).map(|(value, _)| self.code.id(value))
    }

    /// The blocks whose branch is divergent, in layout order.
    pub fn divergent_branches(&self) -> impl Iterator<Item = B::Id> + Clone {
        let blocks = self.found.causes.branches.iter();
        blocks.filter(|(_, cause)| cause.is_some()).map(|(block, _)| self.code.id(block))
    }

    /// The blocks where threads that have parted may meet, in layout order.
    pub fn joins(&self) -> impl Iterator<Item = B::Id> + Clone {
        let vertices = self.all_causes().joins.iter().filter(|(_, cause)| cause.is_some());
        let mut blocks: Vec<_> = vertices.map(|(vertex, _)| self.block_at(vertex)).collect();
        // A header can be a join both of the edges into its cycle and of its back edges.
        blocks.sort_unstable();
        blocks.dedup();
        blocks.into_iter().map(|block| self.code.id(block))
    }

    /// For each divergent use of a uniform value, in layout order: the value, and the block of the
    /// use. For what an edge passes, that is the edge's target.
    pub fn temporal_uses(&self) -> impl Iterator<Item = (V::Id, B::Id)> + Clone {
        let body = self.code.body();
        self.found.reads.iter().filter_map(move |&(site, _)| {
            let value = body.operands[site].value().filter(|&it| !self.holds(Fact::Value(it)))?;
            Some((self.code.id(value), self.code.id(using_block(body, site))))
        })
    }

    /// Why `value` is divergent. `None` if it is uniform, or newer than the result.
    pub fn chain_to_value(&self, value: V::Id) -> Option<Vec<Step<B::Id, V::Id>>> {
        self.chain(Fact::Value(self.code.value(value)?))
    }

    /// Why an operand is divergent.
    pub fn chain_to_use(&self, read: Use<B::Id, I::Id>) -> Option<Vec<Step<B::Id, V::Id>>> {
        self.chain(self.fact_of_read(self.code.site(read)?)?)
    }

    /// Why the branch of `block` is divergent.
    pub fn chain_to_branch(&self, block: B::Id) -> Option<Vec<Step<B::Id, V::Id>>> {
        self.chain(Fact::Branch(self.code.block(block)?))
    }

    /// Why `cycle` is not converged, or else why it has a divergent exit.
    pub fn chain_to_cycle(&self, cycle: Cycle) -> Option<Vec<Step<B::Id, V::Id>>> {
        self.chain(Fact::Unconverged(cycle.0)).or_else(|| self.chain(Fact::Exit(cycle.0)))
    }

    /// Why `block` may run partially: the chain to the branch or exit that takes the others away.
    pub fn chain_to_partial_run(&self, block: B::Id) -> Option<Vec<Step<B::Id, V::Id>>> {
        self.chain(self.absence(block)?.cause)
    }

    #[inline]
    fn holds(&self, fact: Fact) -> bool {
        self.cause(fact).is_some()
    }

    #[inline]
    pub(super) fn cause(&self, fact: Fact) -> Option<Fact> {
        match fact {
            Fact::Join(_) | Fact::Exit(_) | Fact::Unconverged(_) => self.all_causes().of(fact),
            _ => self.found.causes.of(fact),
        }
    }

    fn all_causes(&self) -> &Causes {
        let Found { causes, unfinished, graph, .. } = &*self.found;
        let Some((problem, all)) = unfinished else { return causes };
        all.get(|all| *all = solve(self.code.body(), problem, graph, Extent::Everything).0)
    }

    fn fact_of_read(&self, site: Site) -> Option<Fact> {
        let (value, reads) = (self.code.body().operands[site].value()?, &self.found.reads);
        Some(Fact::Value(value)).filter(|&fact| self.holds(fact)).or_else(|| {
            let position = reads.binary_search_by_key(&site, |&(site, _)| site).ok()?;
            Some(Fact::Read(reads[position].1))
        })
    }

    /// Empty unless a reachable branch is divergent.
    pub(super) fn graph(&self) -> &IterationGraph {
        self.all_causes();
        self.found.graph.get(|_| {})
    }

    fn absence(&self, block: B::Id) -> Option<Absence> {
        let vertex = self.graph().vertex_of(self.code.block(block)?)?;
        self.found.absences.get(|table| *table = absences(self.graph(), self.all_causes()))[vertex]
    }
}

/// Prints the divergent values and branches.
impl<B, I: Numbering, V> fmt::Debug for Uniformity<B, I, V>
where
    B: Numbering<Id: fmt::Debug>,
    V: Numbering<Id: fmt::Debug>,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Uniformity")
            .field("divergent_values", &Vec::from_iter(self.divergent_values()))
            .field("divergent_branches", &Vec::from_iter(self.divergent_branches()))
            .finish_non_exhaustive()
    }
}
