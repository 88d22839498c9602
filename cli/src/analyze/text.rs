//! One function's facts, for a person to read.

use std::fmt::{self, Display};
use std::io::{Result, Write};

use super::facts::*;
use super::memory::{Memory, State};
use super::ranges::{Ranges, in_words};
use super::{induction, pseudo_code};
use crate::input::{Outline, Source};
use crate::names::{self, Shown, counted};

/// Deeper rows give their depth as a number, so that a deep tree's output stays linear.
const DEEPEST_INDENT: usize = 24;

struct Printer<'a, W> {
    out: &'a mut W,
    outline: &'a Outline<'a>,
}

/// Items between commas.
fn list<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter();
        let Some(first) = items.next() else { return f.write_str("none") };
        first.fmt(f)?;
        items.try_for_each(|item| write!(f, ", {item}"))
    })
}

/// Each jump after its label, as in ` (left: next; right: case 1, br 0)`.
fn shown_jumps(jumps: &[Jump], labels: impl Iterator<Item: Display>) -> String {
    let shown = jumps.iter().zip(labels).map(|(Jump { depth, case }, label)| {
        let case = case.map(|case| format!("case {case}, ")).unwrap_or_default();
        format!("{label}: {case}{}", depth.map_or("next".into(), |depth| format!("br {depth}")))
    });
    if jumps.is_empty() {
        String::new()
    } else {
        format!(" ({})", Vec::from_iter(shown).join("; "))
    }
}

pub fn print(out: &mut impl Write, name: &str, source: &Source, facts: &Facts<'_>) -> Result<()> {
    writeln!(out, "function {name} in {source}")?;
    if let Some(readable) = names::demangled(facts.name).first() {
        writeln!(out, "  demangled: {}", readable.escape_debug())?;
    }
    let mut p = Printer { out, outline: facts.outline };
    facts.stats.iter().try_for_each(|stats| p.stats(stats))?;
    facts.dom.iter().try_for_each(|tree| p.dominators(tree))?;
    facts.postdom.iter().try_for_each(|tree| p.post_dominators(tree))?;
    facts.frontier.iter().try_for_each(|frontiers| p.frontiers(frontiers))?;
    facts.control.iter().try_for_each(|control| p.control(control))?;
    facts.cycles.iter().try_for_each(|cycles| p.cycles("cycles", cycles, &[]))?;
    let boundaries = facts.loop_boundaries.as_deref().unwrap_or_default();
    facts.loops.iter().try_for_each(|loops| p.cycles("natural loops", loops, boundaries))?;
    facts.regions.iter().try_for_each(|regions| p.regions(regions))?;
    facts.endless.iter().try_for_each(|endless| p.endless(endless))?;
    facts.structure.iter().try_for_each(|steps| p.structure(steps))?;
    if let Some(statements) = &facts.statements {
        p.section("statements", false)?;
        let lines = pseudo_code::lines(statements, facts.outline, &facts.code.texts);
        lines.into_iter().try_for_each(|(depth, line)| p.row(depth, line))?;
    }
    facts.calls.iter().try_for_each(|calls| p.calls(calls))?;
    facts.code.uniformity.iter().try_for_each(|uniformity| p.uniformity(uniformity))?;
    facts.code.liveness.iter().try_for_each(|liveness| p.liveness(liveness))?;
    facts.code.constants.iter().try_for_each(|constants| p.constants(constants))?;
    facts.code.ranges.iter().try_for_each(|ranges| p.ranges(ranges))?;
    facts.code.induction.iter().try_for_each(|loops| p.induction(loops))?;
    facts.code.memory.iter().try_for_each(|memory| p.memory(memory))?;
    facts.code.poison.iter().try_for_each(|poison| p.poison(poison))
}

impl<'a, W: Write> Printer<'a, W> {
    fn section(&mut self, title: &str, is_empty: bool) -> Result<()> {
        writeln!(self.out, "  {title}{}", if is_empty { ": none" } else { "" })
    }

    fn row(&mut self, depth: usize, text: impl Display) -> Result<()> {
        self.out.write_all(&[b' '; 4 + 2 * DEEPEST_INDENT][..4 + 2 * depth.min(DEEPEST_INDENT)])?;
        if depth >= DEEPEST_INDENT {
            write!(self.out, "[{depth}] ")?;
        }
        writeln!(self.out, "{text}")
    }

    fn blocks<'b>(&self, blocks: &'b [Block]) -> impl Display + use<'a, 'b, W> {
        let outline = self.outline;
        list(blocks.iter().map(move |&block| outline.shown(block)))
    }

    fn edges<'b>(&self, edges: &'b [Edge]) -> impl Display + use<'a, 'b, W> {
        let outline = self.outline;
        list(edges.iter().map(move |&Edge { from, slot }| {
            let to = outline.successors_of(from)[slot as usize];
            fmt::from_fn(move |f| {
                write!(f, "{} -> {} (successor {slot})", outline.shown(from), outline.shown(to))
            })
        }))
    }

    fn stats(&mut self, stats: &Stats) -> Result<()> {
        self.section("statistics", false)?;
        self.row(
            0,
            list(&[
                counted(stats.blocks, "block"),
                counted(stats.edges, "edge"),
                counted(stats.exits, "exit"),
                counted(stats.critical_edges, "critical edge"),
                counted(stats.unreachable_blocks, "unreachable block"),
            ]),
        )?;
        for (way, degrees) in [("in", &stats.in_degrees), ("out", &stats.out_degrees)] {
            let counts =
                list(degrees.iter().map(|(degree, count)| format!("{count} with {degree}")));
            self.row(0, format_args!("blocks by edges {way}: {counts}"))?;
        }
        Ok(())
    }

    /// Prints `tops` at `depth` and all beneath them, with children in file order.
    fn tree(
        &mut self,
        parents: &[Option<Block>],
        tops: &[Block],
        depth: usize,
        note: impl Fn(Block) -> &'static str,
    ) -> Result<()> {
        let mut by_parent: Vec<_> =
            parents.iter().zip(0..).filter_map(|(&parent, child)| Some((parent?, child))).collect();
        by_parent.sort_unstable();
        let mut stack: Vec<_> = tops.iter().rev().map(|&top| (top, depth)).collect();
        while let Some((block, depth)) = stack.pop() {
            self.row(depth, format_args!("{}{}", self.outline.shown(block), note(block)))?;
            let from_here = &by_parent[by_parent.partition_point(|&(parent, _)| parent < block)..];
            let children = &from_here[..from_here.partition_point(|&(parent, _)| parent == block)];
            stack.extend(children.iter().rev().map(|&(_, child)| (child, depth + 1)));
        }
        Ok(())
    }

    fn left_out(&mut self, why: &str, blocks: &[Block]) -> Result<()> {
        if blocks.is_empty() {
            Ok(())
        } else {
            self.row(0, format_args!("({why}: {})", self.blocks(blocks)))
        }
    }

    fn dominators(&mut self, tree: &Dominators) -> Result<()> {
        self.section("dominator tree", false)?;
        self.tree(&tree.idom, &[0], 0, |_| "")?;
        let dead: Vec<_> =
            self.outline.layout().skip(1).filter(|&b| tree.idom[b as usize].is_none()).collect();
        self.left_out("unreachable", &dead)
    }

    fn post_dominators(&mut self, tree: &PostDominators) -> Result<()> {
        self.section("post-dominator tree", false)?;
        self.row(0, "(virtual exit)")?;
        let outline = self.outline;
        let is_top = |block: &Block| {
            tree.ipdom[*block as usize].is_none() && tree.outside.binary_search(block).is_err()
        };
        self.tree(&tree.ipdom, &outline.layout().filter(is_top).collect::<Vec<_>>(), 1, |block| {
            match (tree.roots.binary_search(&block), outline.successors_of(block)) {
                (Err(_), _) => "",
                (Ok(_), []) => " (exit)",
                (Ok(_), _) => " (root of an endless loop)",
            }
        })?;
        self.left_out("outside the tree", &tree.outside)
    }

    /// A row for each block whose list is not empty.
    fn per_block<'l, T, D: Display>(
        &mut self,
        title: &str,
        lists: &'l [Vec<T>],
        show: impl Fn(&Self, &'l [T]) -> D,
    ) -> Result<()> {
        self.section(title, lists.iter().all(Vec::is_empty))?;
        for (items, block) in lists.iter().zip(0..).filter(|(items, _)| !items.is_empty()) {
            self.row(0, format_args!("{}: {}", self.outline.shown(block), show(self, items)))?;
        }
        Ok(())
    }

    fn frontiers(&mut self, frontiers: &[Vec<Block>]) -> Result<()> {
        self.per_block("dominance frontiers", frontiers, Self::blocks)
    }

    fn control(&mut self, control: &Control) -> Result<()> {
        self.per_block("control dependences", &control.control_edges, Self::edges)
    }

    fn cycles(&mut self, title: &str, cycles: &[Cycle], boundaries: &[LoopBoundary]) -> Result<()> {
        self.section(title, cycles.is_empty())?;
        for (index, cycle) in cycles.iter().enumerate() {
            let entries = cycle.entries.as_ref().filter(|entries| entries.len() > 1);
            let entries = entries
                .map(|entries| format!(" (irreducible, entered at {})", self.blocks(entries)));
            let (header, own) = (self.outline.shown(cycle.header), self.blocks(&cycle.own_blocks));
            self.row(
                cycle.depth - 1,
                format_args!("header {header}{}: {own}", entries.unwrap_or_default()),
            )?;
            if let Some(LoopBoundary { preheader, latches, exits, .. }) = boundaries.get(index) {
                let (preheader, latches) =
                    (self.blocks(preheader.as_slice()), self.blocks(latches));
                let exits = exits
                    .as_ref()
                    .map_or("too many to list".into(), |it| self.blocks(it).to_string());
                self.row(
                    cycle.depth,
                    format_args!("(preheader: {preheader}; latches: {latches}; exits: {exits})"),
                )?;
            }
        }
        Ok(())
    }

    fn regions(&mut self, regions: &[Region]) -> Result<()> {
        self.section("regions", regions.is_empty())?;
        for region in regions {
            let (entry, exit) = (self.outline.shown(region.entry), self.outline.shown(region.exit));
            self.row(
                region.depth - 1,
                format_args!("{entry} => {exit}: {}", self.blocks(&region.own_blocks)),
            )?;
        }
        Ok(())
    }

    fn endless(&mut self, endless: &Endless) -> Result<()> {
        self.section("code that never exits", endless.blocks.is_empty())?;
        if !endless.blocks.is_empty() {
            self.row(0, format_args!("blocks: {}", self.blocks(&endless.blocks)))?;
        }
        for EndlessLoop { header, blocks } in &endless.loops {
            self.row(
                0,
                format_args!(
                    "endless loop with header {}: {}",
                    self.outline.shown(*header),
                    self.blocks(blocks)
                ),
            )?;
        }
        endless
            .edges
            .chunks(1)
            .try_for_each(|edge| self.row(0, format_args!("entered by {}", self.edges(edge))))
    }

    fn structure(&mut self, steps: &[Step]) -> Result<()> {
        self.section("structure", false)?;
        let (outline, mut depth) = (self.outline, 0);
        for step in steps {
            depth -= usize::from(matches!(step, Step::End));
            match step {
                Step::Block => self.row(depth, "block"),
                Step::Loop => self.row(depth, "loop"),
                Step::End => self.row(depth, "end"),
                Step::Code { block, jumps } => {
                    let targets = outline.successors_of(*block).iter().map(|&to| outline.shown(to));
                    let (name, jumps) = (outline.shown(*block), shown_jumps(jumps, targets));
                    self.row(depth, format_args!("code {name}{jumps}"))
                }
                Step::Dispatch { jumps } => {
                    self.row(depth, format_args!("dispatch{}", shown_jumps(jumps, 0..)))
                }
            }?;
            depth += usize::from(matches!(step, Step::Block | Step::Loop));
        }
        Ok(())
    }

    fn calls(&mut self, calls: &CallFacts<'_>) -> Result<()> {
        self.section(if calls.recursive { "calls (recursive)" } else { "calls" }, false)?;
        let named = calls.callees.iter().map(|name| Shown(name).to_string());
        let unknown = calls.calls_unknown.then(|| "an unknown function".to_owned());
        self.row(0, format_args!("callees: {}", list(named.chain(unknown))))?;
        let Effects { reads, writes, unwinds, may_not_return } = calls.effects;
        let effects = [
            (reads, "reads"),
            (writes, "writes"),
            (unwinds, "unwinds"),
            (may_not_return, "may not return"),
        ];
        let effects = effects.iter().filter(|(has, _)| *has).map(|(_, name)| name);
        self.row(0, format_args!("effects: {}", list(effects)))
    }

    fn liveness(&mut self, liveness: &Liveness) -> Result<()> {
        self.section("liveness", false)?;
        for ((live_in, live_out), block) in liveness.live_in.iter().zip(&liveness.live_out).zip(0..)
        {
            self.row(0, self.outline.shown(block))?;
            self.row(1, format_args!("in:  {}", list(live_in)))?;
            self.row(1, format_args!("out: {}", list(live_out)))?;
        }
        Ok(())
    }

    fn constants(&mut self, Constants { values, dead_edges }: &Constants) -> Result<()> {
        self.section("constants", values.is_empty())?;
        values.iter().try_for_each(|(value, it)| self.row(0, format_args!("{value} = {it}")))?;
        self.section("dead edges", dead_edges.is_empty())?;
        dead_edges.chunks(1).try_for_each(|edge| self.row(0, self.edges(edge)))
    }

    fn ranges(&mut self, Ranges { values }: &Ranges) -> Result<()> {
        let mut known = values.iter().filter(|(_, it)| !it.range.is_full()).peekable();
        self.section("ranges", known.peek().is_none())?;
        known.try_for_each(|(value, it)| {
            self.row(0, format_args!("{value}: {}", in_words(&it.range)))
        })
    }

    fn induction(&mut self, loops: &[induction::Loop]) -> Result<()> {
        self.section("induction", loops.is_empty())?;
        for induction::Loop { header, counts, variables, exits } in loops {
            self.row(
                0,
                format_args!("loop {}: {}", self.outline.shown(*header), counts.in_words()),
            )?;
            for it @ induction::Variable { value, start, step, .. } in variables {
                let claims = match (it.no_unsigned_wrap, it.no_signed_wrap) {
                    (true, true) => ", no wrap",
                    (true, false) => ", no unsigned wrap",
                    (false, true) => ", no signed wrap",
                    (false, false) => "",
                };
                self.row(1, format_args!("{value}: from {start} by {step}{claims}"))?;
            }
            for exit in exits {
                self.row(1, format_args!("exit {}: {}", self.edges(&[exit.edge]), exit.in_words))?;
            }
        }
        Ok(())
    }

    fn memory(&mut self, memory: &Memory) -> Result<()> {
        self.section("memory", memory.accesses.is_empty())?;
        if !memory.phis.is_empty() {
            self.row(0, format_args!("phis: {}", self.blocks(&memory.phis)))?;
        }
        let outline = self.outline;
        let shown = |state| match state {
            None => "entry".to_owned(),
            Some(State::Line(line)) => format!("line {line}"),
            Some(State::Phi(block)) => format!("the phi of {}", outline.shown(block)),
        };
        memory.accesses.iter().try_for_each(|access| {
            let (line, kind) = (access.line, access.kind);
            let (defining, clobber) = (shown(access.defining), shown(access.clobber));
            self.row(0, format_args!("line {line}: {kind} after {defining}; clobber: {clobber}"))
        })
    }

    fn uniformity(&mut self, facts: &Uniformity) -> Result<()> {
        self.section("uniformity", false)?;
        let outline = self.outline;
        let temporal =
            facts.temporal.iter().map(|it| format!("{} in {}", it.value, outline.shown(it.block)));
        self.row(0, format_args!("divergent values: {}", list(&facts.divergent_values)))?;
        self.row(0, format_args!("divergent only as used after a cycle: {}", list(temporal)))?;
        self.row(
            0,
            format_args!("divergent branches: {}", self.blocks(&facts.divergent_branches)),
        )?;
        self.row(0, format_args!("joins: {}", self.blocks(&facts.joins)))?;
        let partial = self.blocks(&facts.partial_blocks);
        self.row(0, format_args!("may run with only some threads: {partial}"))
    }

    fn poison(&mut self, poison: &Poison) -> Result<()> {
        self.section("poison", false)?;
        self.row(0, format_args!("well defined: {}", list(&poison.well_defined)))?;
        self.row(0, format_args!("speculatable: {}", list(&poison.speculatable)))?;
        self.row(0, format_args!("redundant freezes: {}", list(&poison.redundant_freezes)))
    }
}
