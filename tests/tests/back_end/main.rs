//! Block orders, structured control flow, and the storage of values, against their definitions.

mod copies;
mod folded;
mod orders;
mod reducible;
mod reducible_llvm;
mod scale;
mod statements;
mod storage;
mod structure;

use meetpoint_reference::{Graph, Shape, strategies};

/// Every graph of `count` blocks in which a block has up to two edges, in either order.
fn all_graphs(count: usize) -> impl Iterator<Item = Graph> {
    let pairs = (0..count * count).map(move |pair| vec![pair / count, pair % count]);
    let lists: Vec<_> = (0..count).map(|to| vec![to]).chain(pairs).chain([vec![]]).collect();
    let add_block = |graphs: Vec<Vec<Vec<usize>>>, _| {
        let extended = |start: &Vec<_>| -> Vec<_> {
            lists.iter().map(|list| [&start[..], std::slice::from_ref(list)].concat()).collect()
        };
        graphs.iter().flat_map(extended).collect()
    };
    (0..count).fold(vec![Vec::new()], add_block).into_iter().map(|lists| Graph::new([0], lists))
}

/// All graphs of up to three blocks, the hard shapes, and seeded random ones.
fn graphs() -> impl Iterator<Item = Graph> {
    (1..=3)
        .flat_map(all_graphs)
        .chain(Shape::ALL.iter().map(|shape| shape.graph(24)))
        .chain(strategies::any_kind(16).sample(1).take(2000))
        .chain(strategies::irreducible(30).sample(2).take(500))
}
