//! Finds the canonical single-entry single-exit regions in O(m log n) time.
//!
//! Link a block to its immediate post-dominator when it is that block's immediate dominator. The
//! links form disjoint *chains* `c[0], …, c[k]`; let `c[k+1]` be the immediate post-dominator of
//! `c[k]`. A region with entry `c[i]` can only have some later `c[j]` as its exit. *Segment* `s` is
//! the blocks that `c[s]` dominates and `c[s+1]` does not, so that region would be segments `i..j`.
//!
//! Every edge that leaves a segment goes on to the next block of the chain, or back. `(c[i], c[j])`
//! is a region exactly when
//!
//! 1. no edge goes from segments `i..j` to before `c[i]`, or out of the chain, and
//! 2. no edge goes from segment `j` or later into segments `i..j`, except to `c[i]` itself.
//!
//! Taking `i` from last to first, the exits that rule 2 still allows form a stack, nearest on top,
//! and rule 1 cuts it off at some depth. Of two neighbours `m` and `j` on it, `(c[m], c[j])` is a
//! region too, which makes `(c[i], c[j])` not canonical, unless an edge from segments `m..j` goes
//! back to `c[i]`.
//!
//! LLVM instead tries each post-dominator in turn against the frontiers, which is quadratic on a
//! nest of loops.

use alloc::vec::Vec;

use crate::graph::{Node, Search};
use crate::support::{Shape, Table};

/// How far up the dominator tree an edge goes: twice the depth of its target if that dominates its
/// source, and else one more than twice the depth of the target's immediate dominator.
type Level = u32;

/// The lowest level among some edges, and the lowest among those with any other target.
#[derive(Clone, Copy, Debug)]
struct Lowest {
    level: Level,
    target: Node,
    runner_up: Level,
}

impl Lowest {
    const NO_EDGES: Self = Self { level: Level::MAX, target: Node::ROOT, runner_up: Level::MAX };

    fn ignoring(self, target: Node) -> Level {
        if self.target == target { self.runner_up } else { self.level }
    }

    fn merge(&mut self, other: Self) {
        let (low, high) = if other.level < self.level { (other, *self) } else { (*self, other) };
        *self = Self { runner_up: low.runner_up.min(high.ignoring(low.target)), ..low };
    }
}

#[derive(Clone, Copy, Debug)]
struct Facts {
    /// The immediate post-dominator, or the root.
    after: Node,
    /// Over the edges from the node's segment, and from all that it dominates.
    segment: Lowest,
    subtree: Lowest,
    out_degree: u32,
}

/// A possible exit `c[index]`, with the lowest level of the segments between it and the one above.
#[derive(Clone, Copy, Debug)]
struct Cut {
    index: usize,
    level: Level,
}

#[derive(Clone, Debug, Default)]
pub(super) struct RegionFinder {
    /// Entry and exit of each region. Those with one entry are adjacent, smallest first.
    pub(super) found: Vec<(Node, Node)>,
    facts: Table<Node, Facts>,
    chain: Vec<Node>,
    cuts: Vec<Cut>,
    /// The segments with an edge back to the current entry, last first.
    looping: Vec<usize>,
}

impl RegionFinder {
    /// Starts from each node's immediate post-dominator, given as a node of the forward search.
    pub(super) fn reset(&mut self, after: impl Iterator<Item = Node>) {
        let none = Lowest::NO_EDGES;
        self.facts.refill(after.map(|after| Facts {
            after,
            segment: none,
            subtree: none,
            out_degree: 0,
        }));
        self.found.clear();
    }

    pub(super) fn run(&mut self, search: &Search, dominators: &Shape<Node>) {
        self.summarise_edges(search, dominators);
        for first in search.nodes() {
            if self.facts[dominators.parent(first)].after == first
                || self.facts[first].after == Node::ROOT
            {
                continue;
            }
            self.chain.clear();
            let mut link = first;
            loop {
                self.chain.push(link);
                let after = self.facts[link].after;
                if after == Node::ROOT || dominators.parent(after) != link {
                    self.scan_chain(search, dominators, after);
                    break;
                }
                link = after;
            }
        }
    }

    fn summarise_edges(&mut self, search: &Search, dominators: &Shape<Node>) {
        for target in search.nodes() {
            self.facts[search.parent(target)].out_degree += 1;
            if !search.is_join(target) {
                // An edge from the immediate dominator leaves no segment.
                continue;
            }
            search.links_into(target).for_each(|source| self.facts[source].out_degree += 1);
            let depth = dominators.depth(target);
            search.predecessors(target).for_each(|source| {
                let level = 2 * depth - Level::from(!dominators.contains(target, source));
                self.facts[source].segment.merge(Lowest { level, target, runner_up: Level::MAX });
            });
        }
        for node in search.nodes().rev() {
            let Facts { segment, mut subtree, .. } = self.facts[node];
            subtree.merge(segment);
            let parent = &mut self.facts[dominators.parent(node)];
            if parent.after == node {
                parent.subtree = subtree;
            } else {
                parent.segment.merge(subtree);
            }
        }
    }

    /// Finds the regions whose entries are on `self.chain`, which is followed by `end`.
    fn scan_chain(&mut self, search: &Search, dominators: &Shape<Node>, end: Node) {
        let Self { found, facts, chain, cuts, looping } = self;
        let segment_of = |node| chain.partition_point(|&link| dominators.contains(link, node)) - 1;
        cuts.clear();
        for (i, &entry) in chain.iter().enumerate().rev() {
            cuts.push(Cut { index: i + 1, level: facts[entry].segment.ignoring(end) });
            if let Some(&next) = chain.get(i + 1) {
                let interior = dominators.children(entry).filter(|&child| child != next);
                for source in interior.flat_map(|child| search.predecessors(child)) {
                    if dominators.contains(next, source) {
                        drop_cuts_up_to(cuts, segment_of(source));
                    }
                }
            }
            looping.clear();
            let latches =
                search.links_into(entry).filter(|&source| dominators.contains(entry, source));
            looping.extend(latches.map(segment_of));
            looping.sort_unstable_by(|a, b| b.cmp(a));
            let last_looping = looping.first().copied();

            let mut is_first = true;
            for cut in cuts.iter().rev().take_while(|cut| cut.level >= 2 * dominators.depth(entry))
            {
                let before = looping.len();
                while looping.pop_if(|segment| *segment < cut.index).is_some() {}
                let exit = chain.get(cut.index).copied().unwrap_or(end);
                let is_one_edge = cut.index == i + 1 && facts[entry].out_degree == 1;
                if (is_first || looping.len() < before) && exit != Node::ROOT && !is_one_edge {
                    found.push((entry, exit));
                }
                if looping.is_empty() {
                    break;
                }
                is_first = false;
            }
            drop_cuts_up_to(cuts, last_looping.unwrap_or(i));
        }
    }
}

/// Applies rule 2 for an edge from `segment`.
fn drop_cuts_up_to(cuts: &mut Vec<Cut>, segment: usize) {
    while let Some(dropped) = cuts.pop_if(|cut| cut.index <= segment) {
        if let Some(next) = cuts.last_mut() {
            next.level = next.level.min(dropped.level);
        }
    }
}
