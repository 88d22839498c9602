//! Merges the two sides of each copy, unless they interfere.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use ena::unify::{InPlaceUnificationTable, UnifyKey};
use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use super::ranges::{Ranges, Segment};
use super::routes::{Route, Routes};
use super::{Rules, Stuck};
use crate::CycleInfo;
use crate::code::body::Body;
use crate::numbering::NONE;

/// By name, the lowest name of its congruence class.
pub(super) fn coalesce(
    body: &Body,
    routes: &Routes,
    ranges: Ranges,
    rules: &dyn Rules,
) -> Result<Vec<u32>, Stuck> {
    let mut classes = Classes::new(routes, ranges, rules);
    for (edge, route, transfer) in routes.routed() {
        if transfer.is_too_late(body, edge, route)
            && (transfer.is_part || !classes.merge(transfer.value, routes.carrier(transfer.join)))
        {
            return Err(Stuck { value: routes.result(transfer.join), edge: Some(edge) });
        }
    }
    // The caller writes an entry's parameters, and knows nothing of their carriers.
    for entry in body.edges.blocks().filter(|&block| body.edges.is_entry(block)) {
        for join in routes.joins.range(entry).take(body.parameters[entry].len()) {
            if !classes.merge(routes.result(join), routes.carrier(join)) {
                return Err(Stuck { value: routes.result(join), edge: None });
            }
        }
    }
    if !classes.ranges.mergeable.is_clear() {
        for (_, a, b) in affinities(body, routes) {
            classes.merge(a, b);
        }
    }
    Ok(classes.lowest_names())
}

/// Which copies at one depth are most worth removing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// It runs whichever edge was taken.
    AtTop,
    /// It costs a block too.
    OnSplitEdge,
    Other,
}

/// The two sides of each copy, those most worth merging first.
fn affinities(body: &Body, routes: &Routes) -> Vec<((Reverse<u32>, Urgency), u32, u32)> {
    let cycles = CycleInfo::new(&body.edges);
    let depth = |block| cycles.block_depth(block) as u32;
    let mut affinities = Vec::new();
    for block in body.edges.blocks() {
        let rank = (Reverse(depth(block)), Urgency::AtTop);
        let joins = routes.joins.range(block);
        affinities.extend(joins.map(|join| (rank, routes.result(join), routes.carrier(join))));
    }
    for (edge, route, transfer) in routes.routed().filter(|(_, _, t)| t.is_whole_value()) {
        let (from, to) = (depth(body.edges.source(edge)), depth(body.edges.target(edge)));
        let rank = match route {
            Route::Source { .. } => (Reverse(from), Urgency::Other),
            Route::Target => (Reverse(to), Urgency::Other),
            Route::Split => (Reverse(from.min(to)), Urgency::OnSplitEdge),
        };
        affinities.push((rank, transfer.value, routes.carrier(transfer.join)));
    }
    affinities.sort_by_key(|&(rank, ..)| rank);
    affinities
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Name(u32);

impl UnifyKey for Name {
    type Value = ();

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "Name"
    }
}

struct Classes<'a> {
    table: InPlaceUnificationTable<Name>,
    /// By root: the name under which the class keeps its range. It outlasts merges with smaller ones.
    owners: Vec<u32>,
    /// By owner; empty until the class first takes another in.
    merged: Vec<Range>,
    /// Pairs of owners known to interfere, which saves comparing two large classes again.
    conflicts: HashSet<(u32, u32), FxBuildHasher>,
    moving: Vec<Segment>,
    ranges: Ranges,
    routes: &'a Routes,
    rules: &'a dyn Rules,
}

impl<'a> Classes<'a> {
    fn new(routes: &'a Routes, ranges: Ranges, rules: &'a dyn Rules) -> Self {
        let names = 0..routes.name_count() as u32;
        let mut table = InPlaceUnificationTable::new();
        table.reserve(names.len());
        let owners = names.clone().map(|_| table.new_key(())).map(|Name(name)| name).collect();
        let merged = names.map(|_| Range::default()).collect();
        let (conflicts, moving) = Default::default();
        Self { table, owners, merged, conflicts, moving, ranges, routes, rules }
    }

    /// Puts `a` and `b` in one class if that is allowed, and tells whether they are in one now.
    fn merge(&mut self, a: u32, b: u32) -> bool {
        let [mut small, mut large] =
            [a, b].map(|n| self.owners[self.table.find(Name(n)).0 as usize]);
        if small == large {
            return true;
        }
        let pair = (small.min(large), small.max(large));
        let is_allowed = [a, b].iter().all(|&name| self.ranges.mergeable[name as usize])
            && self.rules.can_share(self.routes.like(a), self.routes.like(b));
        if !is_allowed || self.conflicts.contains(&pair) {
            return false;
        }
        if self.size(small) > self.size(large) {
            (small, large) = (large, small);
        }
        if !self.absorb(large, small) {
            self.conflicts.insert(pair);
            return false;
        }
        self.table.union(Name(a), Name(b));
        self.owners[self.table.find(Name(a)).0 as usize] = large;
        true
    }

    fn size(&self, owner: u32) -> usize {
        match self.merged[owner as usize].0.len() {
            0 => self.ranges.segments[owner].len(),
            size => size,
        }
    }

    /// Moves the range of `small` into that of `large`, unless they interfere.
    fn absorb(&mut self, large: u32, small: u32) -> bool {
        self.moving.clear();
        self.moving.extend(self.merged[small as usize].segments());
        if self.moving.is_empty() {
            self.moving.extend(&self.ranges.segments[small]);
        }
        let range = &mut self.merged[large as usize];
        if range.0.is_empty() {
            self.ranges.segments[large].iter().for_each(|&segment| range.insert(segment));
        }
        if self.moving.iter().any(|&segment| range.interferes(segment)) {
            return false;
        }
        self.moving.iter().for_each(|&segment| range.insert(segment));
        self.merged[small as usize] = Range::default();
        true
    }

    fn lowest_names(mut self) -> Vec<u32> {
        self.owners.fill(NONE);
        let lowest = |name| {
            let lowest = &mut self.owners[self.table.find(Name(name)).0 as usize];
            *lowest = name.min(*lowest);
            *lowest
        };
        (0..self.routes.name_count() as u32).map(lowest).collect()
    }
}

/// Disjoint segments: from the start of each to its end and content.
#[derive(Default)]
struct Range(BTreeMap<u32, (u32, u32)>);

impl Range {
    fn segments(&self) -> impl Iterator<Item = Segment> {
        self.0.iter().map(|(&start, &(end, content))| Segment { start, end, content })
    }

    /// The segments that overlap `with`, from the last.
    fn overlapping(&self, with: Segment) -> impl Iterator<Item = Segment> {
        let earlier = self.0.range(..with.end).rev();
        let earlier = earlier.map(|(&start, &(end, content))| Segment { start, end, content });
        earlier.take_while(move |segment| segment.end > with.start)
    }

    fn interferes(&self, segment: Segment) -> bool {
        self.overlapping(segment).any(|other| other.content != segment.content)
    }

    fn insert(&mut self, mut segment: Segment) {
        loop {
            let Some(other) = self.overlapping(segment).next() else { break };
            self.0.remove(&other.start);
            (segment.start, segment.end) =
                (segment.start.min(other.start), segment.end.max(other.end));
        }
        self.0.insert(segment.start, (segment.end, segment.content));
    }
}
