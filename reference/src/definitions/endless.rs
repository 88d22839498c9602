//! Code that never exits, and the edges to the virtual exit that each policy gives it.

use meetpoint::{Edge, InfiniteLoops};

use super::paths::{Flow, components_within};
use super::{exits, preorder};
use crate::{BlockSet, Graph};

/// The blocks, reachable or not, with no path to one of the [`exits`] or `added_exits`.
pub fn endless_blocks(graph: &Graph, added_exits: &[usize]) -> BlockSet {
    let exits = exits(graph);
    let all_exits = exits.iter().chain(added_exits.iter().copied());
    let exiting = Flow::Backward(graph).reach(all_exits, |_| true);
    graph.blocks().filter(|&block| !exiting.contains(block)).collect()
}

/// The edges from a block that can exit to one that cannot, ordered by source and slot.
pub fn committing_edges(graph: &Graph, added_exits: &[usize]) -> Vec<Edge<usize>> {
    let stuck = endless_blocks(graph, added_exits);
    let edges =
        graph.edges().filter(|&(edge, to)| !stuck.contains(edge.from) && stuck.contains(to));
    edges.map(|(edge, _)| edge).collect()
}

/// The strongly connected components that no edge leaves and that hold no exit, ordered by their
/// smallest block.
pub fn endless_loops(graph: &Graph, added_exits: &[usize]) -> Vec<BlockSet> {
    let is_closed = |component: &BlockSet| {
        component.iter().all(|from| graph.successors(from).iter().all(|&to| component.contains(to)))
    };
    components_within(graph, endless_blocks(graph, added_exits)).filter(is_closed).collect()
}

/// The blocks with an edge to the virtual exit: the [`exits`], `added_exits`, and those that
/// `policy` picks in endless loops.
pub fn exit_roots(graph: &Graph, policy: InfiniteLoops, added_exits: &[usize]) -> BlockSet {
    let mut roots = match policy {
        InfiniteLoops::Backedges => latches_of_endless_loops(graph, added_exits),
        InfiniteLoops::Llvm => furthest_blocks(graph, added_exits),
        InfiniteLoops::Ignore => BlockSet::new(),
        _ => panic!("this version of meetpoint-reference does not define the policy {policy:?}"),
    };
    roots.extend(exits(graph).iter().chain(added_exits.iter().copied()));
    roots
}

fn latches_of_endless_loops(graph: &Graph, added_exits: &[usize]) -> BlockSet {
    let mut latches = BlockSet::new();
    for blocks in endless_loops(graph, added_exits) {
        let met_first = preorder(graph).into_iter().find(|&block| blocks.contains(block));
        let header = met_first.or(blocks.first()).expect("a component is not empty");
        latches.extend(blocks.iter().filter(|&block| graph.successors(block).contains(&header)));
    }
    latches
}

/// LLVM's choice. While a block has no path to a root, the first such block in layout order starts
/// a search, and the last block met becomes a root. A root with a path to another is then dropped.
fn furthest_blocks(graph: &Graph, added_exits: &[usize]) -> BlockSet {
    let (mut roots, mut stuck) = (BlockSet::new(), endless_blocks(graph, added_exits));
    while let Some(start) = stuck.first() {
        let root = last_met_in_layout_order(graph, start);
        let served = Flow::Backward(graph).reach([root], |_| true);
        stuck = stuck.filter(|block| !served.contains(block));
        roots.insert(root);
    }
    let later = |root| Flow::Forward(graph).reach([root], |_| true);
    roots.filter(|root| later(root).iter().all(|block| block == root || !roots.contains(block)))
}

/// Searches depth first, always taking the successor that stands last in the layout.
fn last_met_in_layout_order(graph: &Graph, start: usize) -> usize {
    let (mut seen, mut path, mut last) = (BlockSet::from([start]), vec![start], start);
    while let Some(&block) = path.last() {
        match graph.successors(block).iter().filter(|&&next| !seen.contains(next)).max() {
            Some(&next) => {
                seen.insert(next);
                path.push(next);
                last = next;
            }
            None => _ = path.pop(),
        }
    }
    last
}
