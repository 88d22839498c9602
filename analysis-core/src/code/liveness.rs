//! Liveness.
//!
//! # Definition
//!
//! A value is *live* at a place when some path from there reaches a read of it without passing a
//! write. A phi's input is read at the end of its predecessor, and a branch's argument at the
//! branch. Parameters and phis are written in their block, so are not live into it. A value defined
//! on one edge counts as written by its terminator.
//!
//! # Algorithm
//!
//! Backward data flow over sets that share their structure, so that a block costs about as much as
//! the difference between its live values and its neighbours'. Within a block, a binary search
//! finds a value's next read or write.
//!
//! # Complexity
//!
//! For code of size `n`, about O(n log n) time and space, even if the sets hold n² members in all.
//! Irreducible cycles, and cycles that rewrite many values, can send a block through the solver
//! once for each value. Asking whether a value is live takes O(log n).

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::body::{Body, Site};
use super::live_sets::{Effects, LiveSets, Solver};
use super::shared_sets::Set;
use super::snapshot::{Scratch, Snapshot};
use super::{Code, Point, Use};
use crate::numbering::NONE;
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
    code: Snapshot<B, I, V>,
    sets: LiveSets,
    scratch: Scratch<B, I, V>,
    effects: Effects,
    solver: Solver,
}

/// The type of [`Liveness`] for the IR `C`.
pub type LivenessOf<C> =
    Liveness<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// Why a value is live at a place: a path from there to a read, with no write on the way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LivePath<B, I> {
    /// From the block of the place to the block where the value is read, which for the input of a
    /// phi is the predecessor. No such path has fewer blocks.
    pub blocks: Vec<B>,
    /// The read.
    pub read: Use<B, I>,
}

impl<B: Numbering, I: Numbering, V: Numbering> Liveness<B, I, V> {
    /// Computes liveness for `code`.
    pub fn new<C>(code: &C) -> Self
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        let (snapshot, sets, scratch, effects) = Default::default();
        let mut liveness = Self { code: snapshot, sets, scratch, effects, solver: Solver::new() };
        liveness.recompute(code);
        liveness
    }

    /// Like [`new`](Self::new), in place. It allocates only to outgrow all earlier code.
    pub fn recompute<C>(&mut self, code: &C)
    where
        C: Code<Block = B::Id, Inst = I::Id, Value = V::Id> + ?Sized,
        C: Code<Numbering = B, InstNumbering = I, ValueNumbering = V>,
    {
        self.code.refill(code, &mut self.scratch);
        record_effects(&self.code.body, &mut self.effects);
        self.solver.run(&self.effects, &self.code.body.edges, &mut self.sets);
    }

    /// The values live at the top of `block`.
    pub fn live_in(&self, block: B::Id) -> impl Iterator<Item = V::Id> {
        self.ids(self.code.blocks.number(block).map(|block| self.sets.ins[block as usize]))
    }

    /// The values live at the bottom of `block`.
    pub fn live_out(&self, block: B::Id) -> impl Iterator<Item = V::Id> {
        self.ids(self.code.blocks.number(block).map(|block| self.sets.outs[block as usize]))
    }

    /// Whether `value` is live at `point`.
    pub fn is_live(&self, value: V::Id, point: Point<B::Id, I::Id>) -> bool {
        let numbers = self.code.values.number(value).zip(self.code.point(point));
        numbers.is_some_and(|(value, point)| self.solution().is_live(value, point))
    }

    /// The values live at `point`. This reads the rest of the block; to walk a whole block, keep a
    /// set of your own up to date with [`last_uses`](Self::last_uses).
    pub fn live_at(&self, point: Point<B::Id, I::Id>) -> impl Iterator<Item = V::Id> {
        let values = self.code.point(point).map(|point| self.solution().live_at(point));
        values.into_iter().flatten().map(|value| self.code.values.id(value))
    }

    /// The values that die at `inst`: it reads them, and nothing reads them again before they are
    /// rewritten. Each comes once, in operand order. A phi has none; its inputs die on their edges.
    pub fn last_uses(&self, inst: I::Id) -> impl Iterator<Item = V::Id> {
        let sites = self.code.insts.number(inst).into_iter().flat_map(|i| self.code.body.sites(i));
        sites
            .filter(|&(site, op)| op.reads() && self.solution().is_last_use(op.value, site))
            .map(|(_, op)| self.code.values.id(op.value))
    }

    /// The values that `inst` writes and nothing reads, in operand order.
    pub fn dead_results(&self, inst: I::Id) -> impl Iterator<Item = V::Id> {
        let sites = self.code.insts.number(inst).into_iter().flat_map(|i| self.code.body.sites(i));
        sites
            .filter(|&(_, op)| op.writes())
            .filter(|&(site, op)| !self.solution().is_live(op.value, Point::After(site.inst)))
            .map(|(_, op)| self.code.values.id(op.value))
    }

    /// The values that die on `edge`: live out of its source, and not into its target.
    pub fn dying_on_edge(&self, edge: Edge<B::Id>) -> impl Iterator<Item = V::Id> {
        let edges = &self.code.body.edges;
        let number = self.code.blocks.number(edge.from);
        let edge = number.and_then(|from| edges.outgoing(from).nth(edge.slot));
        let dying = edge.into_iter().flat_map(move |edge| {
            let live = self.sets.values(self.sets.outs[edges.source(edge) as usize]);
            live.filter(move |&value| !self.sets.is_live_in(value, edges.target(edge)))
        });
        dying.map(|value| self.code.values.id(value))
    }

    /// Why `value` is live at `point`, or `None` if it is not. It searches the blocks where the
    /// value is live.
    pub fn path_to_use(
        &self,
        value: V::Id,
        point: Point<B::Id, I::Id>,
    ) -> Option<LivePath<B::Id, I::Id>> {
        let (value, point) = (self.code.values.number(value)?, self.code.point(point)?);
        let (blocks, site) = self.solution().path_to_use(value, point)?;
        let blocks = blocks.into_iter().map(|block| self.code.blocks.id(block)).collect();
        Some(LivePath { blocks, read: self.code.use_at(site) })
    }

    fn ids(&self, set: Option<Set>) -> impl Iterator<Item = V::Id> {
        self.sets.values(set.unwrap_or(Set::EMPTY)).map(|value| self.code.values.id(value))
    }

    fn solution(&self) -> Solution<'_> {
        Solution { body: &self.code.body, sets: &self.sets }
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
        f.debug_map().entries(self.code.blocks.ids.iter().map(|&b| (b, sets(b)))).finish()
    }
}

fn record_effects(body: &Body, effects: &mut Effects) {
    effects.reset(body.value_count());
    for block in body.edges.blocks() {
        for &parameter in &body.parameters[block] {
            effects.write(block, parameter);
        }
        for operands in body.insts(block).map(|inst| &body.operands[inst]) {
            for op in operands.iter().filter(|op| op.value != NONE && !op.writes()) {
                match op.incoming() {
                    None => effects.read(block, op.value),
                    Some(NONE) => {}
                    Some(from) => effects.read_at_end(from, op.value),
                }
            }
            for op in operands.iter().filter(|op| op.writes()) {
                effects.write(block, op.value);
            }
        }
    }
}

/// The queries, in numbers.
#[derive(Clone, Copy)]
struct Solution<'a> {
    body: &'a Body,
    sets: &'a LiveSets,
}

/// What a block does first with a value, from some instruction on.
enum Next {
    Read(Site),
    Write,
    Nothing,
}

impl Solution<'_> {
    /// The block of `point`, and the first instruction that is still to run.
    fn locate(self, point: Point<u32, u32>) -> (u32, u32) {
        match point {
            Point::Start(block) => (block, self.body.insts(block).start),
            Point::Before(inst) => (self.body.block_of(inst), inst),
            Point::After(inst) => (self.body.block_of(inst), inst + 1),
            Point::End(block) => (block, self.body.insts(block).end),
        }
    }

    fn next_read(self, value: u32, from: u32) -> Option<Site> {
        let uses = &self.body.uses[value];
        let is_plain = |&site: &Site| self.body.op(site).incoming().is_none();
        let passed = uses.partition_point(|site| site.inst < from && is_plain(site));
        uses.get(passed).copied().filter(is_plain)
    }

    fn next_write(self, value: u32, from: u32) -> Option<u32> {
        let definitions = &self.body.definitions[value];
        definitions.get(definitions.partition_point(|def| def.inst() < Some(from)))?.inst()
    }

    fn next(self, value: u32, point: Point<u32, u32>) -> Next {
        let (block, from) = self.locate(point);
        let end = self.body.insts(block).end;
        let write = self.next_write(value, from).filter(|&inst| inst < end);
        match self.next_read(value, from) {
            Some(site) if site.inst < write.map_or(end, |inst| inst + 1) => Next::Read(site),
            _ if write.is_some() => Next::Write,
            _ => Next::Nothing,
        }
    }

    fn is_live(self, value: u32, point: Point<u32, u32>) -> bool {
        if let Point::Start(block) = point {
            return self.sets.is_live_in(value, block);
        }
        match self.next(value, point) {
            Next::Read(_) => true,
            Next::Write => false,
            Next::Nothing => self.sets.is_live_out(value, self.locate(point).0),
        }
    }

    fn is_last_use(self, value: u32, site: Site) -> bool {
        self.next_read(value, site.inst) == Some(site)
            && (self.next_write(value, site.inst) == Some(site.inst)
                || !self.is_live(value, Point::After(site.inst)))
    }

    fn live_at(self, point: Point<u32, u32>) -> Vec<u32> {
        let (block, from) = self.locate(point);
        let rest = (from..self.body.insts(block).end).flat_map(|inst| &self.body.operands[inst]);
        let mut values: Vec<u32> = self.sets.values(self.sets.outs[block as usize]).collect();
        values.extend(rest.filter(|op| op.reads()).map(|op| op.value));
        values.sort_unstable();
        values.dedup();
        values.retain(|&value| self.is_live(value, point));
        values
    }

    /// A breadth-first search. It enters only blocks that `value` is live into, so meets no write.
    fn path_to_use(self, value: u32, start: Point<u32, u32>) -> Option<(Vec<u32>, Site)> {
        if !self.is_live(value, start) {
            return None;
        }
        let uses = self.body.uses[value].iter().rev();
        let inputs: HashMap<u32, Site, FxBuildHasher> =
            uses.filter_map(|&site| Some((self.body.op(site).incoming()?, site))).collect();
        // The first block may be entered again from its top, so `NONE` stands for the first visit.
        let mut parents = HashMap::<u32, u32, FxBuildHasher>::default();
        let mut queue = VecDeque::from([NONE]);
        let (mut visit, site) = loop {
            let visit = queue.pop_front()?;
            let point = if visit == NONE { start } else { Point::Start(visit) };
            let block = self.locate(point).0;
            match (self.next(value, point), inputs.get(&block)) {
                (Next::Read(site), _) | (_, Some(&site)) => break (visit, site),
                _ => {}
            }
            for &target in self.body.edges.successors(block) {
                if self.sets.is_live_in(value, target) && !parents.contains_key(&target) {
                    parents.insert(target, visit);
                    queue.push_back(target);
                }
            }
        };
        let mut blocks = vec![];
        while visit != NONE {
            blocks.push(visit);
            visit = parents[&visit];
        }
        blocks.push(self.locate(start).0);
        blocks.reverse();
        Some((blocks, site))
    }
}
