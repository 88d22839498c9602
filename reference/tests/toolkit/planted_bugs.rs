//! Each checker accepts right answers, and rejects a mistake that compilers have made.

use meetpoint::{CycleInfo, DominanceFrontiers, DominatorTree, InfiniteLoops};
use meetpoint_reference::definitions::{
    self, ControlDependence, Cycle, Cycles, Dominance, Regions, Statistic,
};
use meetpoint_reference::{BlockSet, Graph, strategies};
use meetpoint_reference::{Failure, check};

use crate::{graph, smallest_failure};

/// The graph as an analysis sees it that forgets to skip dead blocks: each of them is an entry.
fn with_dead_counted(graph: &Graph) -> Graph {
    let reachable = definitions::reachable(graph);
    let dead = graph.blocks().filter(|&block| !reachable.contains(block));
    Graph::new(graph.entries().iter().copied().chain(dead), graph.successor_lists())
}

/// Random graphs must expose the bug, and shrink to the size of `smallest`. Returns the report on
/// it.
#[track_caller]
fn exposed(smallest: &str, buggy: impl Fn(&Graph) -> Result<(), Failure>) -> String {
    let (shrunk, smallest) = (smallest_failure(strategies::arbitrary(20), &buggy), graph(smallest));
    let size = |graph: &Graph| (graph.block_count(), graph.edge_count());
    assert_eq!(size(&shrunk), size(&smallest), "{shrunk}");
    buggy(&smallest).unwrap_err().to_string()
}

#[test]
fn a_dead_predecessor_counted() {
    let report = exposed("0 -> 1; 2 -> 1", |graph| {
        let tree = DominatorTree::new(&with_dead_counted(graph));
        let (truth, reachable) = (Dominance::new(graph), definitions::reachable(graph));
        check::immediate_dominators(&truth, |block| {
            tree.immediate_dominator(block).filter(|_| reachable.contains(block))
        })
    });
    assert_eq!(
        report,
        "wrong answer for the immediate dominator of block 1
     graph: 0 -> 1; 1; 2 -> 1
  expected: Some(0)
     found: None
   because: every path to 1 visits 0"
    );
}

#[test]
fn a_frontier_lost_at_a_looping_entry() {
    let report = exposed("0 -> 0", |graph| {
        let frontiers = DominanceFrontiers::new(&DominatorTree::new(graph));
        // The textbook looks only at blocks with two predecessors, and the entry has one unseen.
        let is_join = |&block: &usize| graph.predecessors(block).len() > 1;
        let frontier = |block| frontiers.frontier(block).iter().copied().filter(is_join);
        check::frontiers(&Dominance::new(graph), frontier)
    });
    assert_eq!(
        report,
        "wrong answer for the dominance frontier of block 0
     graph: 0 -> 0
  expected: {0}
     found: {}
   because: 0 dominates 0, a predecessor of 0, and no block strictly dominates itself"
    );
}

#[test]
fn a_missed_second_entry_of_a_cycle() {
    let report = exposed("0 -> 1 2; 1 -> 2; 2 -> 1", |graph| {
        let info = CycleInfo::new(graph);
        let describe = |c| Cycle::new(info.header(c), info.entries(c).take(1), info.blocks(c));
        check::cycles(graph, |block| info.innermost(block).map(describe))
    });
    assert_eq!(
        report,
        "wrong answer for the innermost cycle of block 1
     graph: 0 -> 1 2; 1 -> 2; 2 -> 1
  expected: Some(Cycle { header: 2, entries: {1, 2}, blocks: {1, 2} })
     found: Some(Cycle { header: 2, entries: {2}, blocks: {1, 2} })
   because: the edge 0 -> 1 comes from outside the cycle"
    );
}

fn list(blocks: BlockSet) -> Vec<usize> {
    blocks.iter().collect()
}

fn post(graph: &Graph) -> Dominance<'_> {
    Dominance::post(graph, InfiniteLoops::Backedges, &[])
}

type Outcomes = Vec<(&'static str, Result<(), Failure>)>;

/// Runs each check of a tree, with `given` supplying the answers.
fn tree_checks(truth: &Dominance<'_>, given: &Dominance<'_>, edges: &Graph) -> Outcomes {
    let by_edge = |edge: meetpoint::Edge<usize>, block| {
        edge.slot < edges.successors(edge.from).len()
            && given.dominated_by_edge(edge).contains(block)
    };
    let pruned = |writes: &BlockSet, live: &BlockSet| {
        list(given.pruned_iterated_frontier(writes, |block| live.contains(block)))
    };
    let common = |a, b| given.nearest_common_dominator(a, b);
    vec![
        ("parents", check::immediate_dominators(truth, |b| given.immediate_dominator(b))),
        ("dominates", check::dominates(truth, |a, b| given.dominates(a, b))),
        ("common", check::nearest_common_dominators(truth, common)),
        ("children", check::children(truth, |b| list(given.children(b)))),
        ("depths", check::depths(truth, |b| given.depth(b))),
        ("edges", check::edge_dominates(truth, by_edge)),
        ("frontiers", check::frontiers(truth, |b| list(given.frontier(b)))),
        ("iterated", check::iterated_frontiers(truth, |set| list(given.iterated_frontier(set)))),
        ("pruned", check::pruned_iterated_frontiers(truth, pruned)),
    ]
}

fn cycle_checks(graph: &Graph, given: &Graph) -> Outcomes {
    let (truth, cycles, loops) =
        (Cycles::new(graph), Cycles::new(given), Cycles::natural_loops(given));
    let at = |header| truth.innermost(header).unwrap();
    vec![
        ("cycles", check::cycles(graph, |b| cycles.innermost(b).cloned())),
        ("loops", check::natural_loops(graph, |b| loops.innermost(b).cloned())),
        ("latches", check::latches(graph, &truth, |h| list(at(h).latches(given)))),
        ("exiting", check::exiting_blocks(graph, &truth, |h| list(at(h).exiting_blocks(given)))),
        ("exits", check::exit_blocks(graph, &truth, |h| list(at(h).exit_blocks(given)))),
        ("preheaders", check::preheaders(graph, &truth, |h| at(h).preheader(given))),
    ]
}

fn members(sets: Vec<BlockSet>) -> impl Fn(usize) -> Vec<usize> {
    move |block| sets.iter().filter(|set| set.contains(block)).flat_map(BlockSet::iter).collect()
}

fn search_checks(graph: &Graph, given: &Graph) -> Outcomes {
    let place = |order: Vec<usize>| move |block| order.iter().position(|&other| other == block);
    let components = members(definitions::strongly_connected_components(given));
    vec![
        ("preorder", check::preorder(graph, place(definitions::preorder(given)))),
        ("postorder", check::postorder(graph, place(definitions::postorder(given)))),
        ("reverse", check::reverse_postorder(graph, place(definitions::reverse_postorder(given)))),
        ("components", check::strongly_connected_components(graph, components)),
        ("statistics", check::statistics(graph, |what| Some(what.count(given)))),
    ]
}

fn control_checks(graph: &Graph, given: &Graph) -> Outcomes {
    let (truth, given_post) = (post(graph), post(given));
    let (control, regions) = (ControlDependence::new(&given_post), Regions::new(&given_post));
    let exits = |entry| regions.all().iter().filter(move |r| r.entry == entry).map(|r| r.exit);
    let stuck = definitions::endless_blocks(given, &[]);
    let edges = definitions::committing_edges(given, &[]);
    let edges = |block| edges.iter().copied().filter(move |edge| edge.from == block);
    vec![
        ("control", check::control_dependence(&truth, |b| control.deciding_edges(b))),
        ("together", check::always_run_together(&truth, |a, b| control.always_run_together(a, b))),
        ("regions", check::regions(&truth, exits)),
        ("stuck", check::endless_blocks(graph, &[], |b| stuck.contains(b))),
        ("commits", check::committing_edges(graph, &[], edges)),
        (
            "endless",
            check::endless_loops(graph, &[], members(definitions::endless_loops(given, &[]))),
        ),
    ]
}

/// Every check on `graph`, given the answers that are right for another graph with as many blocks.
fn all_checks(graph: &Graph, given: &Graph) -> Outcomes {
    let forward = tree_checks(&Dominance::new(graph), &Dominance::new(given), given);
    let backward = tree_checks(&post(graph), &post(given), given);
    let others = [cycle_checks, search_checks, control_checks].map(|checks| checks(graph, given));
    [forward, backward].into_iter().chain(others).flatten().collect()
}

/// The planted bug is an analysis that skips each block's last edge of several.
#[test]
fn every_checker_accepts_the_truth_and_rejects_a_skipped_edge() {
    let mut accepting: Vec<_> =
        all_checks(&graph("0"), &graph("0")).iter().map(|c| Some(c.0)).collect();
    for graph in strategies::any_kind(7).sample(1).take(150) {
        all_checks(&graph, &graph).into_iter().for_each(|(_, outcome)| outcome.unwrap());
        let mut lists = graph.successor_lists();
        lists.iter_mut().filter(|list| list.len() > 1).for_each(|list| _ = list.pop());
        let outcomes = all_checks(&graph, &Graph::new(graph.entries().to_vec(), lists));
        for (name, (_, outcome)) in accepting.iter_mut().zip(outcomes) {
            if let Err(mismatch) = outcome {
                assert!(mismatch.to_string().contains(&format!("graph: {graph}\n")));
                *name = None;
            }
        }
    }
    assert_eq!(accepting.into_iter().flatten().collect::<Vec<_>>(), [""; 0]);
}

fn reason(outcome: Result<(), Failure>) -> String {
    outcome.unwrap_err().to_string().split_once("because: ").unwrap().1.to_owned()
}

#[test]
fn reasons_give_evidence() {
    let spin = graph("0 -> 1 2; 2 -> 2");
    let ignoring = Dominance::post(&spin, InfiniteLoops::Ignore, &[]);
    let outcome = check::immediate_dominators(&post(&spin), |b| ignoring.immediate_dominator(b));
    assert_eq!(outcome.clone().unwrap_err().block(), Some(0));
    assert_eq!(reason(outcome), "the path 0 -> 2 -> the virtual exit avoids 1");
    assert_eq!(reason(check::endless_blocks(&spin, &[], |_| true)), "the path 0 -> 1 exits");
    let outcome = check::regions(&post(&spin), |entry| (entry == 0).then_some(1));
    assert_eq!(reason(outcome), "the path 0 -> 2 -> the virtual exit avoids 1");

    let chain = graph("0 -> 1; 1 -> 2");
    let outcome = check::immediate_dominators(&Dominance::new(&chain), |b| (b > 0).then_some(0));
    assert_eq!(reason(outcome), "every path to 2 visits 1, which is nearer than 0");

    let side_door = graph("0 -> 1; 1 -> 2; 2 -> 1; 3 -> 2");
    let counted = Cycles::new(&with_dead_counted(&side_door));
    let outcome = check::cycles(&side_door, |block| counted.innermost(block).cloned());
    assert_eq!(reason(outcome), "no entry reaches 3, so its edge does not count");
}

#[test]
fn a_sentinel_in_an_answer_is_a_mismatch() {
    let (graph, none) = (graph("0 -> 1; 1 -> 1"), usize::MAX);
    let truth = Dominance::new(&graph);
    for outcome in [
        check::immediate_dominators(&truth, |_| Some(none)),
        check::nearest_common_dominators(&truth, |_, _| Some(none)),
        check::frontiers(&truth, |_| [none]),
        check::regions(&post(&graph), |_| [none]),
    ] {
        assert_eq!(reason(outcome), format!("the graph has no block {none}"));
    }
    assert!(check::statistics(&graph, |what| (what == Statistic::Exits).then_some(none)).is_err());
}
