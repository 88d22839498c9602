//! Random graphs of each kind, with a given number of blocks.

use crate::Graph;
use crate::definitions::Dominance;

type Lists = Vec<Vec<usize>>;

/// SplitMix64. With a generator of our own, a seed keeps its graphs when `rand` changes.
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) % limit as u64) as usize
    }

    /// How far edges go in one graph. Short edges make deep trees and nests, which uniformly chosen
    /// targets almost never do.
    fn stride(&mut self, blocks: usize) -> usize {
        [2, 3, 6, blocks][self.below(4)]
    }

    /// A block in `0..blocks` at most `stride` away from `block`, with a rare long jump.
    fn near(&mut self, block: usize, stride: usize, blocks: usize) -> usize {
        let stride = if self.below(16) == 0 { blocks } else { stride };
        let (low, high) = (block.saturating_sub(stride), (block + stride).min(blocks - 1));
        low + self.below(high - low + 1)
    }

    fn shuffle(&mut self, items: &mut [usize]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

/// Shuffles each block's successors, and the layout of all blocks but the entry.
fn scrambled(dice: &mut Dice, lists: Lists) -> Graph {
    let mut place: Vec<usize> = (0..lists.len()).collect();
    dice.shuffle(&mut place[1..]);
    let mut moved = vec![Vec::new(); lists.len()];
    for (block, mut targets) in lists.into_iter().enumerate() {
        dice.shuffle(&mut targets);
        moved[place[block]] = targets.into_iter().map(|to| place[to]).collect();
    }
    Graph::new([0], moved)
}

/// A tree below block 0, and up to about one more edge for each block, which `keep` may refuse.
fn tree_and_edges(dice: &mut Dice, blocks: usize, keep: fn(usize, usize) -> bool) -> Lists {
    let (mut lists, stride) = (vec![Vec::new(); blocks], dice.stride(blocks));
    for block in 1..blocks {
        lists[dice.near(block - 1, stride - 1, block)].push(block);
    }
    for _ in 0..dice.below(blocks + blocks / 2 + 2) {
        let from = dice.below(blocks);
        let to = dice.near(from, stride, blocks);
        if keep(from, to) {
            lists[from].push(to);
        }
    }
    lists
}

pub(super) fn arbitrary(dice: &mut Dice, blocks: usize) -> Graph {
    let stride = dice.stride(blocks);
    let mut targets = |from| {
        let degree = [0, 1, 1, 1, 2, 2, 2, 2, 3, 5][dice.below(10)];
        (0..degree).map(|_| dice.near(from + 1, stride, blocks)).collect()
    };
    let lists = (0..blocks).map(&mut targets).collect();
    scrambled(dice, lists)
}

pub(super) fn connected(dice: &mut Dice, blocks: usize) -> Graph {
    let lists = tree_and_edges(dice, blocks, |_, _| true);
    scrambled(dice, lists)
}

/// An acyclic graph, and then edges back to dominators, which change no block's dominators.
pub(super) fn reducible(dice: &mut Dice, blocks: usize) -> Graph {
    let mut lists = tree_and_edges(dice, blocks, |from, to| from < to);
    let acyclic = Graph::new([0], lists.clone());
    let (dominance, stride) = (Dominance::new(&acyclic), dice.stride(blocks));
    for _ in 0..dice.below(blocks / 2 + 2) {
        let latch = dice.below(blocks);
        let headers: Vec<usize> = dominance.dominators(latch).iter().collect();
        lists[latch].push(headers[dice.near(headers.len() - 1, stride, headers.len())]);
    }
    scrambled(dice, lists)
}

pub(super) fn with_dead_blocks(dice: &mut Dice, blocks: usize) -> Graph {
    let live = blocks - dice.below(blocks / 2 + 1);
    let mut lists = tree_and_edges(dice, live, |_, _| true);
    for _ in live..blocks {
        lists.push((0..dice.below(4)).map(|_| dice.below(blocks)).collect());
    }
    scrambled(dice, lists)
}

/// A connected graph from which branches lead into a few parts that have no way out.
pub(super) fn with_endless_loops(dice: &mut Dice, blocks: usize) -> Graph {
    let mut lists = Lists::new();
    while lists.len() < blocks {
        let start = lists.len();
        let size = 1 + dice.below(blocks - start);
        let is_endless = start > 0 || size == blocks;
        for mut targets in tree_and_edges(dice, size, |_, _| true) {
            if is_endless && targets.is_empty() {
                targets.push(dice.below(size));
            }
            lists.push(targets.into_iter().map(|to| start + to).collect());
        }
        if start > 0 {
            lists[dice.below(start)].push(start);
            if dice.below(3) == 0 {
                lists[dice.below(start)].push(start + dice.below(size));
            }
        }
    }
    scrambled(dice, lists)
}

pub(super) fn with_one_entry(dice: &mut Dice, blocks: usize) -> Graph {
    let kinds = [arbitrary, connected, reducible, with_dead_blocks, with_endless_loops];
    kinds[dice.below(kinds.len())](dice, blocks)
}

pub(super) fn with_several_entries(dice: &mut Dice, blocks: usize) -> Graph {
    let mut entries: Vec<usize> = (0..blocks).collect();
    // Block 0 is the one sure to reach much of the graph, so it is usually kept.
    let kept = usize::from(dice.below(4) > 0);
    dice.shuffle(&mut entries[kept..]);
    entries.truncate(2 + dice.below(3));
    dice.shuffle(&mut entries);
    Graph::new(entries, with_one_entry(dice, blocks).successor_lists())
}

pub(super) fn any_kind(dice: &mut Dice, blocks: usize) -> Graph {
    let generate = if dice.below(4) == 0 { with_several_entries } else { with_one_entry };
    generate(dice, blocks)
}
