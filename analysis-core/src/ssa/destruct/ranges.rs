//! The live ranges of the names that coalescing may merge, as if every copy had been inserted.
//!
//! The reachable blocks lie along one line in reverse postorder; what never runs cannot interfere.
//! Each takes these positions:
//!
//! - for each incoming edge, the reads and then the writes of a copy on it;
//! - the top, where the carriers are read, and the next, where the joins are written;
//! - for each instruction, the reads and writes of a copy before it, then its own;
//! - the reads and writes of a copy at the end.

use alloc::vec::Vec;

use super::Rules;
use super::routes::{InputCopy, Name, Route, Routes};
use crate::code::InstKind;
use crate::code::live_sets::{Effects, LiveSets};
use crate::code::shared_sets::Set;
use crate::function::{Body, Role};
use crate::index::{BitSet, Block, Buckets, Index, Inst, Site, Table, Value, index_type};

index_type! {
    /// A point on the line.
    Position
}

/// Once the segments outnumber `SEGMENTS_PER_POSITION` times the positions and `SEGMENTS_ALLOWED`
/// as well, a value with more than `SEGMENTS_PER_VALUE` is given up. Real code stays far below.
const SEGMENTS_PER_POSITION: usize = 1;
const SEGMENTS_ALLOWED: usize = 1 << 20;
const SEGMENTS_PER_VALUE: u32 = 16;

/// What a name holds. Two names may overlap where they hold the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Value(Value),
    /// A literal or a part of a value, as this input has it.
    Input(Site),
}

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) start: Position,
    pub(super) end: Position,
    pub(super) content: Content,
}

pub(super) struct Ranges {
    pub(super) segments: Buckets<Name, Segment>,
    /// The names whose segments are complete. No other may be merged.
    pub(super) mergeable: BitSet<Name>,
}

pub(super) fn live_ranges(body: &Body, routes: &Routes<'_>, rules: &dyn Rules) -> Ranges {
    let (mut mergeable, joins) = (BitSet::new(routes.name_count()), routes.joins);
    for join in joins.all().filter(|&join| rules.can_share(joins.value(join), joins.value(join))) {
        mergeable.extend([routes.result(join), routes.carrier(join)]);
    }
    for (_, _, copy) in routes.routed() {
        let value =
            copy.whole_value().filter(|&value| rules.can_share(value, joins.value(copy.join)));
        mergeable.extend(value.map(Name::of));
    }
    if mergeable.is_empty() {
        return Ranges { segments: Buckets::default(), mergeable };
    }
    let line = Line::new(body);
    let mut tracer = Tracer {
        body,
        effects: Effects::new(body.value_count()),
        events: Vec::new(),
        segments: Vec::new(),
        essential: BitSet::new(body.value_count()),
        mergeable,
    };
    tracer.note_copies(routes, &line);
    tracer.note_code(&line);
    tracer.finish(&line)
}

/// Where the blocks lie.
struct Line<'a> {
    body: &'a Body,
    /// Those of unreachable blocks mean nothing.
    tops: Table<Block, Position>,
    end: Position,
}

impl<'a> Line<'a> {
    fn new(body: &'a Body) -> Self {
        let (mut tops, mut length) = (Table::filled(body.flow.block_count(), Position(0)), 0);
        for block in body.flow.order().reverse_postorder() {
            let top = length + 2 * body.flow.incoming(block).len();
            tops[block] = Position::new(top);
            length = top + 4 * body.insts(block).len() + 4;
        }
        let length = u32::try_from(length).expect("a function has fewer than 2²⁹ instructions");
        Self { body, tops, end: Position(length) }
    }

    fn start(&self, block: Block) -> Position {
        Position::new(self.tops[block].index() - 2 * self.body.flow.incoming(block).len())
    }

    /// Where a copy before `inst` reads.
    fn before(&self, block: Block, inst: Inst) -> Position {
        self.tops[block].plus(2 + 4 * self.body.insts(block).offset_of(inst))
    }

    fn end(&self, block: Block) -> Position {
        self.before(block, self.body.insts(block).end).plus(2)
    }
}

/// Sorts with the reads at a position before the writes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    position: Position,
    writes: bool,
    value: Value,
}

struct Tracer<'a> {
    body: &'a Body,
    effects: Effects<Value>,
    events: Vec<(Block, Event)>,
    segments: Vec<(Name, Segment)>,
    /// The values that must be merged with a carrier, so cannot be given up.
    essential: BitSet<Value>,
    mergeable: BitSet<Name>,
}

impl Tracer<'_> {
    fn is_traced(&self, value: Value) -> bool {
        self.mergeable.contains(Name::of(value))
    }

    fn event(&mut self, block: Block, position: Position, writes: bool, value: Option<Value>) {
        if let Some(value) = value.filter(|&value| self.is_traced(value)) {
            self.events.push((block, Event { position, writes, value }));
        }
    }

    fn segment(&mut self, name: Name, start: Position, end: Position, content: Content) {
        if self.mergeable.contains(name) {
            self.segments.push((name, Segment { start, end, content }));
        }
    }

    fn note_copies(&mut self, routes: &Routes<'_>, line: &Line<'_>) {
        let (graph, joins) = (&self.body.flow, routes.joins);
        for block in graph.order().reverse_postorder() {
            let top = line.tops[block];
            for join in joins.of(block) {
                let content = Content::Value(joins.value(join));
                self.segment(routes.carrier(join), top, top.plus(1), content);
            }
            if graph.is_entry(block) {
                let parameters = joins.of(block).take(self.body.parameters(block).len());
                self.essential.extend(parameters.map(|join| joins.value(join)));
            }
        }
        let arrivals = graph.arrivals();
        for (edge, route, copy @ InputCopy { value, .. }) in routes.routed() {
            let (from, carrier) = (graph.source(edge), routes.carrier(copy.join));
            if !graph.order().is_reachable(from) {
                continue;
            }
            let content = copy.whole_value().map_or(Content::Input(copy.site), Content::Value);
            if let Some(value) = copy.too_late(self.body, edge, route) {
                self.essential.insert(value);
            } else if let Route::Source { before } = route {
                let position = line.before(from, before);
                self.event(from, position, false, value);
                self.segment(carrier, position.plus(1), line.end(from), content);
                continue;
            } else {
                let position = line.start(graph.target(edge)).plus(2 * arrivals[edge] as usize);
                if let Some(value) = value {
                    self.segment(
                        Name::of(value),
                        position,
                        position.plus(1),
                        Content::Value(value),
                    );
                }
                self.segment(carrier, position.plus(1), position.plus(2), content);
            }
            if let Some(value) = value.filter(|&value| self.is_traced(value)) {
                self.effects.read_at_end(from, value);
            }
        }
    }

    fn note_code(&mut self, line: &Line<'_>) {
        let body = self.body;
        for block in body.flow.order().reverse_postorder() {
            let joins_written = line.tops[block].plus(1);
            for &parameter in body.parameters(block) {
                self.event(block, joins_written, true, Some(parameter));
            }
            for inst in body.insts(block) {
                let reads = line.before(block, inst).plus(2);
                for op in body.operands_of(inst) {
                    let position = match op.role {
                        Role::Incoming(_) | Role::Argument(_) => continue,
                        _ if body.kind(inst) == InstKind::Phi => joins_written,
                        Role::Use | Role::EarlyDef => reads,
                        Role::Def | Role::EdgeDef { .. } => reads.plus(1),
                    };
                    self.event(block, position, op.writes(), op.value());
                }
            }
        }
    }

    fn finish(self, line: &Line<'_>) -> Ranges {
        let Self { body, mut effects, events, segments, essential, mergeable } = self;
        let mut events = Buckets::group(body.flow.block_count(), events.iter().copied());
        for block in events.keys() {
            events[block].sort_unstable();
            for event in &events[block] {
                effects.access(block, event.value, event.writes);
            }
        }
        let mut sweep = Sweep {
            live: effects.solve(&body.flow),
            open: Table::filled(body.value_count(), None),
            counts: Table::filled(body.value_count(), 0),
            budget: SEGMENTS_ALLOWED.max(SEGMENTS_PER_POSITION * line.end.index()),
            given_up: Set::EMPTY,
            changed: Vec::new(),
            segments,
            essential,
            mergeable,
        };
        let mut carried = Set::EMPTY;
        for block in body.flow.order().reverse_postorder() {
            sweep.cross(line.start(block), carried, sweep.live.ins[block]);
            sweep.pass(block, &events[block]);
            carried = sweep.live.outs[block];
        }
        sweep.cross(line.end, carried, Set::EMPTY);
        let segments = Buckets::group(sweep.mergeable.bound(), sweep.segments.iter().copied());
        Ranges { segments, mergeable: sweep.mergeable }
    }
}

/// Walks the line. A value that stays live from one block to the next costs nothing.
struct Sweep {
    live: LiveSets<Value>,
    /// The start of the current segment, and its end as far as known.
    open: Table<Value, Option<(Position, Position)>>,
    /// How many segments each value has.
    counts: Table<Value, u32>,
    budget: usize,
    given_up: Set,
    changed: Vec<Value>,
    segments: Vec<(Name, Segment)>,
    essential: BitSet<Value>,
    mergeable: BitSet<Name>,
}

impl Sweep {
    /// Crosses from one block to the next at `position`.
    fn cross(&mut self, position: Position, before: Set, after: Set) {
        let [before, after] = [before, after].map(|s| self.live.sets.difference(s, self.given_up));
        let ending = self.live.sets.difference(before, after);
        self.changed.extend(self.live.values(ending));
        while let Some(value) = self.changed.pop() {
            self.extend(value, position);
            self.close(value);
        }
        let starting = self.live.sets.difference(after, before);
        for value in self.live.values(starting) {
            self.open[value] = Some((position, position));
        }
    }

    fn pass(&mut self, block: Block, events: &[Event]) {
        for &Event { position, writes, value } in events {
            if writes {
                self.close(value);
                self.open[value] = Some((position, position));
            }
            self.extend(value, position.plus(1));
        }
        for event in events {
            if !self.live.is_live_out(event.value, block) {
                self.close(event.value);
            }
        }
    }

    fn extend(&mut self, value: Value, to: Position) {
        if let Some((_, end)) = &mut self.open[value] {
            *end = to;
        }
    }

    fn close(&mut self, value: Value) {
        let Some((start, end)) = self.open[value].take() else { return };
        self.segments
            .push((Name::of(value), Segment { start, end, content: Content::Value(value) }));
        self.counts[value] += 1;
        if self.segments.len() > self.budget
            && self.counts[value] > SEGMENTS_PER_VALUE
            && !self.essential.contains(value)
        {
            self.mergeable.remove(Name::of(value));
            let alone = self.live.set_of(value);
            self.given_up = self.live.sets.union(self.given_up, alone);
        }
    }
}
