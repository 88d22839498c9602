//! The contest on petgraph's graphs.

use anyhow::{Result, ensure};
use meetpoint::DominatorTree;
use meetpoint_petgraph::Rooted;
use meetpoint_reference::Graph;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::NodeIndex;

use super::{OURS, PEER, Row, convert, each};
use crate::harness::Suite;

pub(super) fn rows(suite: &Suite, graphs: &[Graph], blocks: usize) -> Result<Vec<Row>> {
    let entry = NodeIndex::new(0);
    let graphs: &[_] = &graphs.iter().map(convert::petgraph).collect::<Vec<_>>();
    let views: &[_] = &graphs.iter().map(|graph| Rooted::new(graph, [entry])).collect::<Vec<_>>();
    for (graph, view) in graphs.iter().zip(views) {
        let (ours, theirs) = (DominatorTree::new(view), simple_fast(graph, entry));
        let agree = |node| ours.immediate_dominator(node) == theirs.immediate_dominator(node);
        ensure!(graph.node_indices().all(agree), "dominators differ from petgraph's");
    }
    Ok(vec![Row::measure(suite, ("Dominators", "petgraph"), blocks, |contest, repeats| {
        contest.add(OURS, move || each(views, repeats, DominatorTree::new));
        contest.add(PEER, move || each(graphs, repeats, |graph| simple_fast(graph, entry)));
    })])
}
