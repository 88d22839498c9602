//! Liveness.
//!
//! # Definition
//!
//! A value is *live* at a point when some path from there reaches a read of it without passing a
//! write. A phi's input is read at the end of its predecessor, and a branch's argument at the
//! branch. Parameters and phis are written in their block, so are not live into it. A value defined
//! on one edge counts as written by its terminator.
//!
//! # Algorithm
//!
//! Backward data flow over sets that share their structure, so that a block costs about as much as
//! the difference between its live values and its neighbours'. Within a block, a binary search
//! finds a value's next read or write. The lists that it searches are built by the first query
//! about a point inside a block.
//!
//! # Complexity
//!
//! For code of size `n`, about O(n log n) time and space, even if the sets hold n² members in all.
//! Irreducible cycles, and cycles that rewrite many values, can send a block through the solver
//! once for each value. Asking whether a value is live takes O(log n).

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::{fmt, iter};

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::live_sets::{Effects, LiveSets, Solver};
use super::shared_sets::Set;
use super::{Analyses, Code, Point, Snapshot, Use};
use crate::function::{Body, Op, Reader, Role};
use crate::index::{Block, Index, Inst, Site, Span, Value};
use crate::{Cfg, Edge, Numbering};

/// Which values are live where, in code that may or may not be in SSA form.
///
/// Unreachable blocks are covered like any other; they cannot affect the reachable ones. Nothing
/// is live at an id that the code did not hold. Sets of values come in order of first appearance.
///
/// ```
/// use meetpoint::code::{Liveness, Point};
/// use meetpoint_reference::ssa::Program;
///
/// let code: Program = "
///     b0(v0 v1): branch v0 b1 b2
///     b1: return v1
///     b2: return 0"
///     .parse()?;
/// let liveness = Liveness::new(&code);
///
/// assert!(liveness.live_out(0).eq([1]));
/// assert!(liveness.last_uses(code.inst(0, 0)).eq([0]));
/// let why = liveness.path_to_use(1, Point::End(0)).expect("v1 is live there");
/// assert_eq!((why.blocks, why.read.inst), (vec![0, 1], code.inst(1, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Liveness<B: Numbering, I: Numbering, V: Numbering> {
    pub(super) code: Snapshot<B, I, V>,
    pub(super) sets: LiveSets<Value>,
    reader: Reader<B, I, V>,
    effects: Effects<Value>,
    solver: Solver,
}

/// The type of [`Liveness`] for the IR `C`.
pub type LivenessOf<C> =
    Liveness<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// Why a value is live at a point: a path from there to a read, with no write on the way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LivePath<B, I> {
    /// From the block of the point to the block where the value is read, which for the input of a
    /// phi is the predecessor. No such path has fewer blocks.
    pub blocks: Vec<B>,
    /// The read.
    pub read: Use<B, I>,
}

impl<C: Code + ?Sized> Analyses<'_, C> {
    /// Which values are live where.
    pub fn liveness(&self) -> LivenessOf<C> {
        let mut liveness = Liveness::unsolved(self.snapshot());
        liveness.solve();
        liveness
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> Liveness<B, I, V> {
    /// Computes liveness for `code`.
    pub fn new<C>(code: &C) -> Self
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        let mut liveness = Self::unsolved(Snapshot::default());
        liveness.recompute(code);
        liveness
    }

    /// Like [`new`](Self::new), in place. It allocates only to outgrow all earlier code.
    pub fn recompute<C>(&mut self, code: &C)
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        self.reader.read(code, &mut self.code).flow.prepare_order();
        self.solve();
    }

    fn unsolved(code: Snapshot<B, I, V>) -> Self {
        let (sets, reader, effects, solver) = Default::default();
        Self { code, sets, reader, effects, solver }
    }

    fn solve(&mut self) {
        record_effects(self.code.body(), &mut self.effects);
        self.solver.run(&self.effects, &self.code.body().flow, &mut self.sets);
    }

    /// The values live at the top of `block`.
    pub fn live_in(&self, block: B::Id) -> impl Iterator<Item = V::Id> {
        self.ids(self.code.block(block).map(|block| self.sets.ins[block]))
    }

    /// The values live at the bottom of `block`.
    pub fn live_out(&self, block: B::Id) -> impl Iterator<Item = V::Id> {
        self.ids(self.code.block(block).map(|block| self.sets.outs[block]))
    }

    /// Whether `value` is live at `point`.
    pub fn is_live(&self, value: V::Id, point: Point<B::Id, I::Id>) -> bool {
        let numbers = self.code.value(value).zip(self.code.point(point));
        numbers.is_some_and(|(value, point)| self.solution().is_live(value, point))
    }

    /// The values live at `point`. This reads the rest of the block; to walk a whole block, keep a
    /// set of your own up to date with [`last_uses`](Self::last_uses).
    pub fn live_at(&self, point: Point<B::Id, I::Id>) -> impl Iterator<Item = V::Id> {
        let values = self.code.point(point).map(|point| self.solution().live_at(point));
        values.into_iter().flatten().map(|value| self.code.id(value))
    }

    /// The values that die at `inst`: it reads them, and nothing reads them again before they are
    /// rewritten. Each comes once, in operand order. A phi has none; its inputs die on their edges.
    pub fn last_uses(&self, inst: I::Id) -> impl Iterator<Item = V::Id> {
        let reads = self.operands(inst).filter_map(|(site, op)| Some((site, op.read()?)));
        let last = reads.filter(|&(site, value)| self.solution().is_last_use(value, site));
        last.map(|(_, value)| self.code.id(value))
    }

    /// The values that `inst` writes and nothing reads, in operand order.
    pub fn dead_results(&self, inst: I::Id) -> impl Iterator<Item = V::Id> {
        let results = self.operands(inst).filter_map(|(_, op)| Some((op.inst, op.written()?)));
        let dead = results.filter(|&(inst, v)| !self.solution().is_live(v, Point::After(inst)));
        dead.map(|(_, value)| self.code.id(value))
    }

    /// The values that die on `edge`: live out of its source, and not into its target.
    pub fn dying_on_edge(&self, edge: Edge<B::Id>) -> impl Iterator<Item = V::Id> {
        let graph = &self.code.body().flow;
        let dying = self.code.edge(edge).into_iter().flat_map(move |edge| {
            let live = self.sets.values(self.sets.outs[graph.source(edge)]);
            live.filter(move |&value| !self.sets.is_live_in(value, graph.target(edge)))
        });
        dying.map(|value| self.code.id(value))
    }

    /// Why `value` is live at `point`, or `None` if it is not. It searches the blocks where the
    /// value is live.
    pub fn path_to_use(
        &self,
        value: V::Id,
        point: Point<B::Id, I::Id>,
    ) -> Option<LivePath<B::Id, I::Id>> {
        let (value, point) = (self.code.value(value)?, self.code.point(point)?);
        let (blocks, site) = self.solution().path_to_use(value, point)?;
        let blocks = blocks.into_iter().map(|block| self.code.id(block)).collect();
        Some(LivePath { blocks, read: self.code.id(site) })
    }

    fn operands(&self, inst: I::Id) -> impl Iterator<Item = (Site, Op)> {
        let body = self.code.body();
        body.ops(self.code.inst(inst).map(|inst| body.sites(inst)).unwrap_or_default())
    }

    fn ids(&self, set: Option<Set>) -> impl Iterator<Item = V::Id> {
        self.sets.values(set.unwrap_or(Set::EMPTY)).map(|value| self.code.id(value))
    }

    fn solution(&self) -> Solution<'_> {
        Solution { body: self.code.body(), sets: &self.sets }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for Liveness<B, I, V>
where
    B::Id: fmt::Debug,
    V::Id: fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sets = |block| -> (Vec<_>, Vec<_>) {
            (self.live_in(block).collect(), self.live_out(block).collect())
        };
        f.debug_map().entries(self.code.blocks().iter().map(|&b| (b, sets(b)))).finish()
    }
}

fn record_effects(body: &Body, effects: &mut Effects<Value>) {
    effects.reset(body.value_count());
    for block in body.flow.blocks() {
        for &parameter in body.parameters(block) {
            effects.access(block, parameter, true);
        }
        // Reads come before writes, so where the IR lists them that way, one sweep will do.
        let operands = &body.operands[body.sites_of_all(body.insts(block))];
        if !body.has_early_results {
            operands.iter().for_each(|&op| record(effects, block, op));
            continue;
        }
        for operands in operands.chunk_by(|a, b| a.inst == b.inst) {
            operands.iter().filter(|op| !op.writes()).for_each(|&op| record(effects, block, op));
            operands.iter().filter(|op| op.writes()).for_each(|&op| record(effects, block, op));
        }
    }
}

#[inline(always)]
fn record(effects: &mut Effects<Value>, block: Block, op: Op) {
    let Some(value) = op.value() else { return };
    match op.role {
        Role::Incoming(from) => {
            from.get().into_iter().for_each(|from| effects.read_at_end(from, value))
        }
        _ => effects.access(block, value, op.writes()),
    }
}

/// The queries, in numbers.
#[derive(Clone, Copy)]
struct Solution<'a> {
    body: &'a Body,
    sets: &'a LiveSets<Value>,
}

/// What a block does first with a value, from some instruction on.
enum Next {
    Read(Site),
    Write,
    Nothing,
}

impl Solution<'_> {
    /// The block of `point`, and its instructions that are still to run.
    fn rest(self, point: Point<Block, Inst>) -> (Block, Span<Inst>) {
        let body = self.body;
        let (block, first) = match point {
            Point::Start(block) => (block, body.insts(block).start),
            Point::Before(inst) => (body.block_of(inst), inst),
            Point::After(inst) => (body.block_of(inst), inst.plus(1)),
            Point::End(block) => (block, body.insts(block).end),
        };
        (block, Span::new(first, body.insts(block).end))
    }

    fn next_read(self, value: Value, from: Inst) -> Option<Site> {
        let reads = self.body.uses().reads(value);
        reads.get(reads.partition_point(|&site| self.body.operands[site].inst < from)).copied()
    }

    fn next_write(self, value: Value, from: Inst) -> Option<Inst> {
        let definitions = &self.body.definitions()[value];
        definitions.get(definitions.partition_point(|def| def.inst() < Some(from)))?.inst()
    }

    fn next(self, value: Value, rest: Span<Inst>) -> Next {
        let write = self.next_write(value, rest.start).filter(|&inst| inst < rest.end);
        let limit = write.map_or(rest.end, |inst| inst.plus(1));
        match self.next_read(value, rest.start) {
            Some(site) if self.body.operands[site].inst < limit => Next::Read(site),
            _ if write.is_some() => Next::Write,
            _ => Next::Nothing,
        }
    }

    fn is_live(self, value: Value, point: Point<Block, Inst>) -> bool {
        let (block, rest) = self.rest(point);
        match point {
            Point::Start(_) => self.sets.is_live_in(value, block),
            Point::End(_) => self.sets.is_live_out(value, block),
            Point::Before(_) | Point::After(_) => match self.next(value, rest) {
                Next::Read(_) => true,
                Next::Write => false,
                Next::Nothing => self.sets.is_live_out(value, block),
            },
        }
    }

    fn is_last_use(self, value: Value, site: Site) -> bool {
        let inst = self.body.operands[site].inst;
        self.next_read(value, inst) == Some(site)
            && (self.next_write(value, inst) == Some(inst)
                || !self.is_live(value, Point::After(inst)))
    }

    fn live_at(self, point: Point<Block, Inst>) -> Vec<Value> {
        let (block, rest) = self.rest(point);
        let mut values: Vec<Value> = self.sets.values(self.sets.outs[block]).collect();
        values.extend(rest.flat_map(|inst| self.body.inputs_of(inst)));
        values.sort_unstable();
        values.dedup();
        values.retain(|&value| self.is_live(value, point));
        values
    }

    /// A breadth-first search. It enters only blocks that `value` is live into, so meets no write.
    fn path_to_use(self, value: Value, start: Point<Block, Inst>) -> Option<(Vec<Block>, Site)> {
        if !self.is_live(value, start) {
            return None;
        }
        let uses = self.body.uses()[value].iter().rev();
        let inputs: HashMap<Block, Site, FxBuildHasher> =
            uses.filter_map(|&site| Some((self.body.operands[site].incoming()?, site))).collect();
        // The first block may be entered again from its top, so `None` stands for the first visit.
        let mut parents = HashMap::<Block, Option<Block>, FxBuildHasher>::default();
        let mut queue = VecDeque::from([None]);
        let (last, site) = loop {
            let visit = queue.pop_front()?;
            let (block, rest) = self.rest(visit.map_or(start, Point::Start));
            match (self.next(value, rest), inputs.get(&block)) {
                (Next::Read(site), _) | (_, Some(&site)) => break (visit, site),
                _ => {}
            }
            for target in self.body.flow.successors(block) {
                if self.sets.is_live_in(value, target) && !parents.contains_key(&target) {
                    parents.insert(target, visit);
                    queue.push_back(Some(target));
                }
            }
        };
        let mut blocks: Vec<Block> = iter::successors(last, |block| parents[block]).collect();
        blocks.push(self.rest(start).0);
        blocks.reverse();
        Some((blocks, site))
    }
}
