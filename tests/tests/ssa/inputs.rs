//! The programs that the tests share.

use meetpoint_reference::ssa::Program;
use meetpoint_reference::{Graph, strategies};

pub fn parse(text: &str) -> Program {
    text.parse().unwrap()
}

/// Every graph of `count` blocks in which a block has up to two edges, in one order.
pub fn all_graphs(count: usize) -> impl Iterator<Item = Graph> {
    let pairs = (0..count).flat_map(|a| (a..count).map(move |b| vec![a, b]));
    let lists: Vec<_> = pairs.chain((0..count).map(|a| vec![a])).chain([vec![]]).collect();
    (0..lists.len().pow(count as u32)).map(move |code| {
        let digit = |block| code / lists.len().pow(block) % lists.len();
        Graph::new([0], (0..count as u32).map(|block| lists[digit(block)].clone()))
    })
}

/// Code on every graph of up to three blocks, and on `count` seeded ones of up to `most_blocks`.
pub fn programs(
    fill: fn(&Graph, u64) -> Program,
    most_blocks: usize,
    count: usize,
) -> impl Iterator<Item = Program> {
    let graphs = (1..=3).flat_map(all_graphs);
    let graphs = graphs.chain(strategies::any_kind(most_blocks).sample(5).take(count));
    graphs.zip(0..).map(move |(graph, seed)| fill(&graph, seed))
}

/// `items` in an order that depends only on what they are.
pub fn sorted<T: std::fmt::Debug>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut texts: Vec<_> = items.into_iter().map(|item| format!("{item:?}")).collect();
    texts.sort();
    texts
}
