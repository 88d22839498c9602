//! The orders of a depth-first search.
//!
//! The search takes the entries in the order given, and a block's last successor first.

use crate::{BlockSet, Graph};

/// The reachable blocks, in the order in which the search meets them.
pub fn preorder(graph: &Graph) -> Vec<usize> {
    let mut order = Vec::with_capacity(graph.block_count());
    search(graph, |block| order.push(block), |_| ());
    order
}

/// The reachable blocks, in the order in which the search is done with them.
pub fn postorder(graph: &Graph) -> Vec<usize> {
    let mut order = Vec::with_capacity(graph.block_count());
    search(graph, |_| (), |block| order.push(block));
    order
}

/// [`postorder`], backwards.
pub fn reverse_postorder(graph: &Graph) -> Vec<usize> {
    postorder(graph).into_iter().rev().collect()
}

fn search(graph: &Graph, mut meet: impl FnMut(usize), mut leave: impl FnMut(usize)) {
    let (mut seen, mut path) = (BlockSet::new(), Vec::with_capacity(graph.block_count()));
    loop {
        let is_new = |&&block: &&usize| !seen.contains(block);
        let next = match path.last() {
            Some(&block) => graph.successors(block).iter().rfind(is_new),
            None => graph.entries().iter().find(is_new),
        };
        if let Some(&block) = next {
            seen.insert(block);
            path.push(block);
            meet(block);
        } else if let Some(block) = path.pop() {
            leave(block);
        } else {
            return;
        }
    }
}
