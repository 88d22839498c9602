//! Spreads divergence from the sources until nothing changes.
//!
//! # Irreducible cycles
//!
//! The iteration graph is built for one choice of headers. What it shows holds for the others as long as
//! no diverged threads can pass a block that another search would make a header. So an irreducible
//! cycle is unconverged if threads that have parted
//!
//! 1. both enter it, or both come back to its header;
//! 2. meet inside it, at a block whose immediate dominator lies outside; or
//! 3. leave a cycle inside it on different iterations, whose header's immediate dominator lies outside.
//!
//! The first two are LLVM's rules for "diverged paths reaching a cycle" and "diverged entry". In the
//! second, a dominator inside the cycle lies on every closed path through the branch and its join,
//! and is searched before the blocks between them, none of which can then be a header. The third is
//! the same argument for a thread that goes round the inner cycle while another has left it.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::Rule;
use super::iteration_graph::{IterationGraph, IterationVertex, Place};
use super::join_finder::JoinFinder;
use super::late_reads::{LateReads, defined_in, using_block};
use crate::function::{Body, Cycles, Role};
use crate::index::{BitSet, Block, Index, Inst, Site, Table, Value, index_type};
use crate::support::{Group, Lazy};

index_type! {
    /// An operand that is divergent in time, in the order in which they were found.
    LateRead
}

/// Something that may differ between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// The cause of what the IR calls divergent.
    Source,
    Value(Value),
    Read(LateRead),
    Branch(Block),
    Join(IterationVertex),
    Exit(Group),
    Unconverged(Group),
}

/// For each fact that holds, the fact from which it first followed.
#[derive(Default)]
pub(super) struct Causes {
    pub(super) values: Table<Value, Option<Fact>>,
    pub(super) reads: Table<LateRead, (Site, Fact)>,
    pub(super) branches: Table<Block, Option<Fact>>,
    /// These three are empty until a branch diverges.
    pub(super) joins: Table<IterationVertex, Option<Fact>>,
    pub(super) exits: Table<Group, Option<Fact>>,
    pub(super) unconverged: Table<Group, Option<Fact>>,
}

impl Causes {
    pub(super) fn of(&self, fact: Fact) -> Option<Fact> {
        match fact {
            Fact::Source => None,
            Fact::Value(value) => self.values[value],
            Fact::Read(read) => Some(self.reads[read].1),
            Fact::Branch(block) => self.branches[block],
            Fact::Join(vertex) => *self.joins.get(vertex)?,
            Fact::Exit(group) => *self.exits.get(group)?,
            Fact::Unconverged(group) => *self.unconverged.get(group)?,
        }
    }
}

/// What the IR says.
pub(super) struct Problem {
    pub(super) rules: Table<Value, Option<Rule>>,
    pub(super) divergent_branches: Vec<Block>,
    /// The terminators whose operands choose between several edges.
    pub(super) deciders: BitSet<Inst>,
}

/// How far to go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// Until every value, read and branch is settled. In much code data alone does that.
    Values,
    /// The joins and the cycles too.
    Everything,
}

/// Also returns how far it did go. `graph` is filled in if it follows a divergent branch.
pub(super) fn solve(
    body: &Body,
    problem: &Problem,
    graph: &Lazy<IterationGraph>,
    wanted: Extent,
) -> (Causes, Extent) {
    let mut facts = Facts {
        body,
        problem,
        causes: Causes {
            values: Table::filled(body.value_count(), None),
            branches: Table::filled(body.flow.block_count(), None),
            ..Causes::default()
        },
        readers: BitSet::new(body.all_insts().len()),
        values: Vec::with_capacity(body.value_count()),
        spread_count: 0,
        control: VecDeque::new(),
    };
    for (value, _) in problem.rules.iter().filter(|&(_, &rule)| rule == Some(Rule::Divergent)) {
        facts.add_value(value, Fact::Source);
    }
    problem.divergent_branches.iter().for_each(|&block| facts.add_branch(block, Fact::Source));
    let Some(first) = facts.next_control() else { return (facts.causes, Extent::Everything) };
    if wanted == Extent::Values && !facts.may_depend_on_control() {
        return (facts.causes, Extent::Values);
    }

    let (graph, cycles) =
        (graph.get(|graph| *graph = IterationGraph::new(body)), body.flow.cycles());
    facts.causes.joins.reset(graph.places.len(), None);
    facts.causes.exits.reset(cycles.groups().end.index(), None);
    facts.causes.unconverged.reset(cycles.groups().end.index(), None);
    facts.add_reassigned(first);
    let finder = JoinFinder::new(graph);
    let mut solver = Solver { facts, graph, cycles, finder, late_reads: None, found: Vec::new() };
    solver.follow(first);
    while let Some(fact) = solver.facts.next_control() {
        solver.follow(fact);
    }
    (solver.facts.causes, Extent::Everything)
}

/// The worklist, and the part of the analysis that needs no graph.
struct Facts<'a> {
    body: &'a Body,
    problem: &'a Problem,
    causes: Causes,
    /// The instructions known to read something divergent.
    readers: BitSet<Inst>,
    /// The divergent values, of which the first so many have reached their uses.
    values: Vec<Value>,
    spread_count: usize,
    control: VecDeque<Fact>,
}

impl Facts<'_> {
    /// Spreads through data first, and breadth first, which keeps witnesses short.
    fn next_control(&mut self) -> Option<Fact> {
        if self.spread_count < self.values.len() {
            let uses = self.body.uses();
            while let Some(&value) = self.values.get(self.spread_count) {
                self.spread_count += 1;
                uses[value].iter().for_each(|&site| self.read(site, Fact::Value(value)));
            }
        }
        self.control.pop_front()
    }

    #[inline]
    fn read(&mut self, site: Site, cause: Fact) {
        let (body, op) = (self.body, self.body.operands[site]);
        if let Role::Argument(argument) = op.role {
            if let Some((_, parameter)) = body.receiver(body.arguments[argument]) {
                self.add_value(parameter, cause);
            }
        } else if self.readers.insert(op.inst) {
            body.results_of(op.inst).for_each(|result| self.add_value(result, cause));
            if self.problem.deciders.contains(op.inst) {
                self.add_branch(body.block_of(op.inst), cause);
            }
        }
    }

    #[inline]
    fn add_value(&mut self, value: Value, cause: Fact) {
        if self.problem.rules[value] != Some(Rule::Uniform) {
            self.force_value(value, cause);
        }
    }

    #[inline]
    fn force_value(&mut self, value: Value, cause: Fact) {
        if record(&mut self.causes.values[value], cause) {
            self.values.push(value);
        }
    }

    fn add_branch(&mut self, block: Block, cause: Fact) {
        let is_new = record(&mut self.causes.branches[block], cause);
        if is_new && self.body.flow.order().is_reachable(block) {
            self.control.push_back(Fact::Branch(block));
        }
    }

    fn add_late_read(&mut self, site: Site, cause: Fact) {
        let read = self.causes.reads.push((site, cause));
        self.read(site, Fact::Read(read));
    }

    fn add_exit(&mut self, group: Group, cause: Fact) {
        if record(&mut self.causes.exits[group], cause) {
            self.control.push_back(Fact::Exit(group));
        }
    }

    fn add_unconverged(&mut self, group: Group, cause: Fact) {
        if record(&mut self.causes.unconverged[group], cause) {
            self.control.push_back(Fact::Unconverged(group));
        }
    }

    fn add_phis(&mut self, block: Block, cause: Fact) {
        let body = self.body;
        let phis = body.phis(block).filter_map(|phi| body.results_of(phi).next());
        for value in body.parameters(block).iter().copied().chain(phis) {
            if self.problem.rules[value].is_none() {
                self.force_value(value, cause);
            }
        }
    }

    /// Whether a value that is uniform so far is a join, has several definitions, or may lie in a
    /// cycle. No other can be divided by a branch.
    fn may_depend_on_control(&self) -> bool {
        let (body, definitions) = (self.body, self.body.definitions());
        // Every cycle lies between the ends of the edges that go backwards in the layout.
        let backward = body.flow.ends().iter().filter(|(from, to)| to <= from);
        let cyclic = backward.copied().reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)));
        let mut uniform = self.causes.values.iter().filter(|(_, cause)| cause.is_none());
        uniform.any(|(value, _)| match definitions[value] {
            [] => false,
            [def] => {
                let block = def.block(body);
                let is_join = match def.inst() {
                    Some(inst) => body.head(block).contains(inst),
                    None => !body.flow.incoming(block).is_empty(),
                };
                (is_join && self.problem.rules[value].is_none())
                    || cyclic.is_some_and(|(last, first)| (first..=last).contains(&block))
            }
            _ => true,
        })
    }

    /// A value with several definitions has joins that no phi shows, so any branch may divide it.
    fn add_reassigned(&mut self, branch: Fact) {
        let definitions = self.body.definitions();
        if definitions.has_several() {
            let values = self.causes.values.indices().filter(|&value| definitions[value].len() > 1);
            values.for_each(|value| self.force_value(value, branch));
        }
    }
}

/// Keeps the first cause, and tells whether this is it.
#[inline]
fn record(slot: &mut Option<Fact>, cause: Fact) -> bool {
    let is_new = slot.is_none();
    slot.get_or_insert(cause);
    is_new
}

struct Solver<'a> {
    facts: Facts<'a>,
    graph: &'a IterationGraph,
    cycles: Cycles<'a>,
    finder: JoinFinder<'a>,
    late_reads: Option<LateReads>,
    found: Vec<IterationVertex>,
}

impl Solver<'_> {
    fn follow(&mut self, fact: Fact) {
        match fact {
            Fact::Branch(block) => {
                self.graph.vertex_of(block).into_iter().for_each(|fork| self.fork(fork, fact));
            }
            Fact::Exit(group) => {
                self.read_after(group);
                self.check_entry(self.cycles.header_of(group), self.parent(group), fact);
                self.fork(self.graph.vertex_of_cycle(self.cycles, group), fact);
            }
            Fact::Unconverged(group) => self.give_up_on(group),
            _ => unreachable!("other facts are followed as they are found"),
        }
    }

    fn fork(&mut self, fork: IterationVertex, cause: Fact) {
        self.finder.find(fork, &mut self.found);
        while let Some(join) = self.found.pop() {
            match self.graph.places[join] {
                Place::End(group) => self.facts.add_exit(group, cause),
                _ if !record(&mut self.facts.causes.joins[join], cause) => {}
                Place::Block(block) => {
                    self.facts.add_phis(block, Fact::Join(join));
                    self.check_entry(block, self.cycles.group_of(block), Fact::Join(join));
                }
                Place::Cycle(group) => {
                    self.meet_at_header(group, Fact::Join(join));
                    let header = self.cycles.header_of(group);
                    self.check_entry(header, self.parent(group), Fact::Join(join));
                }
                Place::NextIteration(group) => self.meet_at_header(group, Fact::Join(join)),
            }
        }
    }

    fn parent(&self, group: Group) -> Group {
        self.cycles.forest.nest.shape.parent(group)
    }

    /// Rule 1.
    fn meet_at_header(&mut self, group: Group, join: Fact) {
        match self.cycles.forest.side_entries(group).next() {
            None => self.facts.add_phis(self.cycles.header_of(group), join),
            Some(_) => self.facts.add_unconverged(group, join),
        }
    }

    /// Rules 2 and 3, for a `block` of the cycle `group` that is not its header.
    fn check_entry(&mut self, block: Block, group: Group, cause: Fact) {
        if group != Group::NONE && self.cycles.forest.has_side_entries() {
            let above = self.facts.body.flow.dominators().immediate_dominator(block);
            if !above.is_some_and(|above| self.cycles.contains(crate::Cycle(group), above)) {
                self.facts.add_unconverged(group, cause);
            }
        }
    }

    fn read_after(&mut self, group: Group) {
        let facts = &mut self.facts;
        let is_uniform = |value: Value| facts.causes.values[value].is_none();
        let reads = self.late_reads.get_or_insert_with(|| LateReads::new(facts.body, is_uniform));
        while let Some(site) = reads.take(facts.body, group) {
            facts.add_late_read(site, Fact::Exit(group));
        }
    }

    fn give_up_on(&mut self, group: Group) {
        let (facts, cause) = (&mut self.facts, Fact::Unconverged(group));
        let body = facts.body;
        facts.add_exit(group, cause);
        for child in self.cycles.forest.nest.shape.children(group) {
            facts.add_unconverged(child, cause);
        }
        for block in self.cycles.own_blocks(group) {
            for value in defined_in(body, block) {
                facts.add_value(value, cause);
                // What is always uniform still changes from iteration to iteration, and under another header
                // any other block may lie past a divergent exit.
                if facts.causes.values[value].is_none() {
                    let uses = body.uses()[value].iter();
                    let elsewhere = uses.filter(|&&site| using_block(body, site) != block);
                    elsewhere.for_each(|&site| facts.add_late_read(site, cause));
                }
            }
        }
    }
}
