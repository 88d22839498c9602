//! The live ranges of the names that coalescing may merge, with every copy in its place.
//!
//! The reachable blocks lie along one line in reverse postorder; what never runs cannot interfere.
//! Each takes these positions:
//!
//! - for each incoming edge, the reads and then the writes of a copy on it;
//! - the top, where the carriers are read, and the next, where the joins are written;
//! - for each instruction, the reads and writes of a copy before it, then its own;
//! - the reads and writes of a copy at the end.

use alloc::vec;
use alloc::vec::Vec;

use fixedbitset::FixedBitSet;

use super::Rules;
use super::routes::{Route, Routes};
use crate::DepthFirstOrder;
use crate::code::InstKind;
use crate::code::body::{Body, Role};
use crate::code::lists::Lists;
use crate::code::live_sets::{Effects, LiveSets};
use crate::code::shared_sets::Set;
use crate::numbering::NONE;

/// Once the segments outnumber `SEGMENTS_PER_POSITION` times the positions and `SEGMENTS_ALLOWED`
/// as well, a value with more than `SEGMENTS_PER_VALUE` is given up. Real code stays far below.
const SEGMENTS_PER_POSITION: usize = 1;
const SEGMENTS_ALLOWED: usize = 1 << 20;
const SEGMENTS_PER_VALUE: u32 = 16;

/// Positions at which a name holds `content`: a value, or a number of its own for any other input.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) content: u32,
}

pub(super) struct Ranges {
    /// By name.
    pub(super) segments: Lists<Segment>,
    /// The names whose segments are complete. No other may be merged.
    pub(super) mergeable: FixedBitSet,
}

pub(super) fn live_ranges(body: &Body, routes: &Routes, rules: &dyn Rules) -> Ranges {
    let mut mergeable = FixedBitSet::with_capacity(routes.name_count());
    for (&result, join) in routes.joins.items.iter().zip(0..) {
        if rules.can_share(result, result) {
            mergeable.extend([result as usize, routes.carrier(join) as usize]);
        }
    }
    for (_, _, transfer) in routes.routed() {
        if transfer.is_whole_value()
            && rules.can_share(transfer.value, routes.result(transfer.join))
        {
            mergeable.insert(transfer.value as usize);
        }
    }
    let line = Line::new(body);
    let mut tracer = Tracer {
        body,
        effects: Effects::new(body.value_count()),
        events: Vec::new(),
        segments: Vec::new(),
        essential: FixedBitSet::with_capacity(body.value_count()),
        mergeable,
    };
    if !tracer.mergeable.is_clear() {
        tracer.note_copies(routes, &line);
        tracer.note_code(&line);
    }
    tracer.finish(&line)
}

/// Where the blocks lie.
struct Line<'a> {
    body: &'a Body,
    order: Vec<u32>,
    /// By block; `NONE` if it is unreachable.
    tops: Vec<u32>,
    length: u32,
}

impl<'a> Line<'a> {
    fn new(body: &'a Body) -> Self {
        let order: Vec<u32> = DepthFirstOrder::new(&body.edges).reverse_postorder().collect();
        let (mut tops, mut length) = (vec![NONE; body.edges.block_count()], 0);
        for &block in &order {
            let top = length + 2 * body.edges.incoming(block).len();
            tops[block as usize] = top as u32;
            length = top + 4 * body.insts(block).len() + 4;
        }
        let length = u32::try_from(length).expect("a function has fewer than 2²⁹ instructions");
        Self { body, order, tops, length }
    }

    fn start(&self, block: u32) -> u32 {
        self.tops[block as usize] - 2 * self.body.edges.incoming(block).len() as u32
    }

    /// Where a copy before `inst` reads.
    fn before(&self, block: u32, inst: u32) -> u32 {
        self.tops[block as usize] + 2 + 4 * (inst - self.body.insts(block).start)
    }

    fn end(&self, block: u32) -> u32 {
        self.before(block, self.body.insts(block).end) + 2
    }
}

/// Sorts with the reads at a position before the writes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    position: u32,
    writes: bool,
    value: u32,
}

struct Tracer<'a> {
    body: &'a Body,
    effects: Effects,
    /// Each with its block.
    events: Vec<(u32, Event)>,
    /// Each with its name.
    segments: Vec<(u32, Segment)>,
    /// The values that must be merged with a carrier, so cannot be given up.
    essential: FixedBitSet,
    mergeable: FixedBitSet,
}

impl Tracer<'_> {
    fn is_traced(&self, name: u32) -> bool {
        self.mergeable.contains(name as usize)
    }

    fn event(&mut self, block: u32, position: u32, writes: bool, value: u32) {
        if self.is_traced(value) {
            self.events.push((block, Event { position, writes, value }));
        }
    }

    fn segment(&mut self, name: u32, start: u32, end: u32, content: u32) {
        if self.is_traced(name) {
            self.segments.push((name, Segment { start, end, content }));
        }
    }

    fn note_copies(&mut self, routes: &Routes, line: &Line<'_>) {
        let edges = &self.body.edges;
        for &block in &line.order {
            let top = line.tops[block as usize];
            for join in routes.joins.range(block) {
                self.segment(routes.carrier(join), top, top + 1, routes.result(join));
            }
            if edges.is_entry(block) {
                let parameters = routes.joins[block].iter().take(self.body.parameters[block].len());
                self.essential.extend(parameters.map(|&value| value as usize));
            }
        }
        let arrivals = edges.arrivals();
        for ((edge, route, transfer), unique) in routes.routed().zip(routes.name_count() as u32..) {
            let (from, value) = (edges.source(edge), transfer.value);
            if line.tops[from as usize] == NONE {
                continue;
            }
            let content = if transfer.is_whole_value() { value } else { unique };
            let carrier = routes.carrier(transfer.join);
            if transfer.is_too_late(self.body, edge, route) {
                self.essential.insert(value as usize);
            } else if let Route::Source { before } = route {
                let position = line.before(from, before);
                self.event(from, position, false, value);
                self.segment(carrier, position + 1, line.end(from), content);
                continue;
            } else {
                let position = line.start(edges.target(edge)) + 2 * arrivals[edge as usize];
                self.segment(value, position, position + 1, value);
                self.segment(carrier, position + 1, position + 2, content);
            }
            if self.is_traced(value) {
                self.effects.read_at_end(from, value);
            }
        }
    }

    fn note_code(&mut self, line: &Line<'_>) {
        let body = self.body;
        for &block in &line.order {
            let joins_written = line.tops[block as usize] + 1;
            for &parameter in &body.parameters[block] {
                self.event(block, joins_written, true, parameter);
            }
            for inst in body.insts(block) {
                let reads = line.before(block, inst) + 2;
                for op in &body.operands[inst] {
                    let position = match op.role {
                        Role::Incoming { .. } | Role::Argument { .. } => continue,
                        _ if body.kind(inst) == InstKind::Phi => joins_written,
                        Role::Use | Role::EarlyDef => reads,
                        Role::Def | Role::EdgeDef { .. } => reads + 1,
                    };
                    self.event(block, position, op.writes(), op.value);
                }
            }
        }
    }

    fn finish(self, line: &Line<'_>) -> Ranges {
        let Self { body, mut effects, events, segments, essential, mergeable } = self;
        let mut events = Lists::group(body.edges.block_count(), events.iter().copied());
        for block in events.keys() {
            events[block].sort_unstable();
            for event in &events[block] {
                match event.writes {
                    true => effects.write(block, event.value),
                    false => effects.read(block, event.value),
                }
            }
        }
        let mut sweep = Sweep {
            live: effects.solve(&body.edges),
            open: vec![None; body.value_count()],
            counts: vec![0; body.value_count()],
            budget: SEGMENTS_ALLOWED.max(SEGMENTS_PER_POSITION * line.length as usize),
            given_up: Set::EMPTY,
            changed: Vec::new(),
            segments,
            essential,
            mergeable,
        };
        let mut carried = Set::EMPTY;
        for &block in &line.order {
            sweep.cross(line.start(block), carried, sweep.live.ins[block as usize]);
            sweep.pass(block, &events[block]);
            carried = sweep.live.outs[block as usize];
        }
        sweep.cross(line.length, carried, Set::EMPTY);
        let segments = Lists::group(sweep.mergeable.len(), sweep.segments.iter().copied());
        Ranges { segments, mergeable: sweep.mergeable }
    }
}

/// Walks the line. A value that stays live from one block to the next costs nothing.
struct Sweep {
    live: LiveSets,
    /// By value: the start of its current segment, and its end as far as known.
    open: Vec<Option<(u32, u32)>>,
    /// By value: how many segments it has.
    counts: Vec<u32>,
    budget: usize,
    given_up: Set,
    changed: Vec<u32>,
    segments: Vec<(u32, Segment)>,
    essential: FixedBitSet,
    mergeable: FixedBitSet,
}

impl Sweep {
    /// Crosses from one block to the next at `position`.
    fn cross(&mut self, position: u32, before: Set, after: Set) {
        let [before, after] = [before, after].map(|s| self.live.sets.difference(s, self.given_up));
        let ending = self.live.sets.difference(before, after);
        self.changed.extend(self.live.values(ending));
        while let Some(value) = self.changed.pop() {
            self.extend(value, position);
            self.close(value);
        }
        let starting = self.live.sets.difference(after, before);
        for value in self.live.values(starting) {
            self.open[value as usize] = Some((position, position));
        }
    }

    fn pass(&mut self, block: u32, events: &[Event]) {
        for &Event { position, writes, value } in events {
            if writes {
                self.close(value);
                self.open[value as usize] = Some((position, position));
            }
            self.extend(value, position + 1);
        }
        for event in events {
            if !self.live.is_live_out(event.value, block) {
                self.close(event.value);
            }
        }
    }

    fn extend(&mut self, value: u32, to: u32) {
        if let Some((_, end)) = &mut self.open[value as usize] {
            *end = to;
        }
    }

    fn close(&mut self, value: u32) {
        let Some((start, end)) = self.open[value as usize].take() else { return };
        self.segments.push((value, Segment { start, end, content: value }));
        self.counts[value as usize] += 1;
        if self.segments.len() > self.budget
            && self.counts[value as usize] > SEGMENTS_PER_VALUE
            && !self.essential[value as usize]
        {
            self.mergeable.remove(value as usize);
            let alone = self.live.set_of(value);
            self.given_up = self.live.sets.union(self.given_up, alone);
        }
    }
}
