//! Dominators, post-dominators, and the frontiers of both.

use meetpoint::{
    DominanceFrontiers, DominatorTree, IteratedFrontiers, PostDominatorTree, WalkEvent,
};
use meetpoint_reference::definitions::{self, Dominance};
use meetpoint_reference::{BlockSet, Graph, check};

use crate::{N, POLICIES, Scope, assert_is_path, pairs, set};

pub struct Trees {
    pub dominators: DominatorTree<N>,
    pub post_dominators: [PostDominatorTree<N>; 3],
    frontiers: DominanceFrontiers<N>,
    iterated: IteratedFrontiers<N>,
}

/// The queries that the two trees share, some under different names.
macro_rules! compare_tree_queries {
    ($tree:expr, $graph:expr, $truth:expr; $has:ident, $above:ident, $strictly:ident, $common:ident) => {{
        let (tree, graph, truth) = ($tree, $graph, $truth);
        for (a, b) in pairs(graph) {
            assert_eq!(tree.$above(a, b), truth.dominates(a, b), "{a} above {b}");
            assert_eq!(tree.$strictly(a, b), truth.strictly_dominates(a, b), "{a} above {b}");
            assert_eq!(tree.$common(a, b), truth.nearest_common_dominator(a, b), "{a} and {b}");
        }
        let newer = graph.block_count();
        for block in graph.blocks() {
            assert_eq!(tree.$has(block), truth.blocks().contains(block));
            assert_eq!(tree.depth(block), truth.depth(block));
            assert_eq!(set(tree.children(block)), truth.children(block));
            assert_eq!(&set(tree.descendants(block)), truth.dominated(block));
            assert_eq!(&set(tree.ancestors(block)), truth.dominators(block));
            assert!(tree.ancestors(block).is_sorted_by(|&a, &b| truth.dominates(b, a)));
            assert!(!tree.$above(block, newer) && !tree.$above(newer, block));
            assert_eq!(tree.$common(block, newer), None);
        }
        assert!(!tree.$has(newer) && !tree.$above(newer, newer));
        assert_eq!(tree.children(newer).chain(tree.descendants(newer)).next(), None);
        assert_eq!(set(tree.top_level()), truth.blocks().filter(|b| truth.depth(b) == Some(0)));
        compare_walk(truth, tree.walk(), tree.preorder());
    }};
}

impl Trees {
    pub fn new(graph: &Graph, exits: &[usize]) -> Self {
        let dominators = DominatorTree::new(graph);
        let post = |policy| PostDominatorTree::with_exits(graph, policy, exits.iter().copied());
        Self {
            post_dominators: POLICIES.map(post),
            frontiers: DominanceFrontiers::new(&dominators),
            iterated: IteratedFrontiers::forward(&dominators),
            dominators,
        }
    }

    pub fn recompute(&mut self, graph: &Graph, exits: &[usize]) {
        self.dominators.recompute(graph);
        self.frontiers.recompute(&self.dominators);
        for tree in &mut self.post_dominators {
            tree.recompute_with_exits(graph, exits.iter().copied());
        }
    }

    pub fn compare_dominators(&mut self, graph: &Graph, scope: Scope) {
        let (tree, truth) = (&self.dominators, &Dominance::new(graph));
        for block in graph.blocks() {
            assert_eq!(
                tree.immediate_dominator(block),
                truth.immediate_dominator(block),
                "{block}"
            );
            assert_eq!(tree.is_reachable(block), truth.blocks().contains(block));
            let frontier = set(self.frontiers.frontier(block).iter().copied());
            assert_eq!(frontier, truth.frontier(block), "the frontier of {block}");
        }
        self.iterated.recompute_forward(tree);
        compare_iterated_frontiers(&mut self.iterated, graph, truth, scope);
        if scope == Scope::Queries {
            compare_tree_queries!(tree, graph, truth;
                is_reachable, dominates, strictly_dominates, nearest_common_dominator);
            compare_edge_dominates(tree, graph, truth);
            compare_witnesses(graph, truth, |a, b| tree.path_avoiding(a, b), |path| path.to_vec());
        }
    }

    pub fn compare_post_dominators(
        &mut self,
        policy: usize,
        graph: &Graph,
        exits: &[usize],
        truth: &Dominance<'_>,
        scope: Scope,
    ) {
        let (tree, policy) = (&self.post_dominators[policy], POLICIES[policy]);
        assert!(tree.roots().eq(truth.roots().iter()), "{policy:?}: {:?}", truth.roots());
        let stuck = definitions::endless_blocks(graph, exits);
        for block in graph.blocks() {
            let expected = truth.immediate_dominator(block);
            assert_eq!(tree.immediate_post_dominator(block), expected, "{block} under {policy:?}");
            assert_eq!(tree.contains(block), truth.blocks().contains(block));
            assert_eq!(tree.reaches_exit(block), !stuck.contains(block));
        }
        self.iterated.recompute_backward(tree);
        compare_iterated_frontiers(&mut self.iterated, graph, truth, scope);
        if scope == Scope::Queries {
            compare_tree_queries!(tree, graph, truth;
                contains, post_dominates, strictly_post_dominates, nearest_common_post_dominator);
            let from_root = |path: &[usize]| path.iter().rev().copied().collect();
            compare_witnesses(graph, truth, |a, b| tree.path_avoiding(a, b), from_root);
        }
    }
}

fn compare_walk(
    truth: &Dominance<'_>,
    walk: impl Iterator<Item = WalkEvent<usize>>,
    mut preorder: impl Iterator<Item = usize> + Clone,
) {
    assert_eq!(&set(preorder.clone()), truth.blocks());
    let mut open = Vec::new();
    for event in walk {
        match event {
            WalkEvent::Enter(block) => {
                assert_eq!(preorder.next(), Some(block));
                assert_eq!(open.last().copied(), truth.immediate_dominator(block));
                open.push(block);
            }
            WalkEvent::Leave(block) => assert_eq!(open.pop(), Some(block)),
        }
    }
    assert_eq!((open.pop(), preorder.next()), (None, None));
}

fn compare_edge_dominates(tree: &DominatorTree<N>, graph: &Graph, truth: &Dominance<'_>) {
    for (edge, to) in graph.edges() {
        let found = graph.blocks().filter(|&block| tree.edge_dominates(edge.from, to, block));
        assert_eq!(set(found), truth.dominated_by_edge(edge), "{edge:?}");
    }
    let mut non_edges = pairs(graph).filter(|&(from, to)| !graph.successors(from).contains(&to));
    assert!(non_edges.all(|(from, to)| !tree.edge_dominates(from, to, to)));
}

/// Every "no" must come with a path between a root and `b` that avoids `a`.
fn compare_witnesses(
    graph: &Graph,
    truth: &Dominance<'_>,
    path_avoiding: impl Fn(usize, usize) -> Option<Vec<usize>>,
    from_root: impl Fn(&[usize]) -> Vec<usize>,
) {
    for (a, b) in pairs(graph).step_by(1 + graph.block_count() / 8) {
        let path = path_avoiding(a, b);
        assert_eq!(path.is_some(), truth.blocks().contains(b) && !truth.dominates(a, b));
        if let Some(path) = path {
            assert_is_path(graph, &path);
            let path = from_root(&path);
            assert!(truth.roots().contains(path[0]) && path.ends_with(&[b]) && !path.contains(&a));
        }
    }
}

fn compare_iterated_frontiers(
    iterated: &mut IteratedFrontiers<N>,
    graph: &Graph,
    truth: &Dominance<'_>,
    scope: Scope,
) {
    if scope == Scope::Queries {
        check::iterated_frontiers(truth, |writes| iterated.of(writes.iter()).to_vec()).unwrap();
        check::pruned_iterated_frontiers(truth, |writes, live_in| {
            iterated.pruned(writes.iter(), |block| live_in.contains(block)).to_vec()
        })
        .unwrap();
    }
    // One query that varies with the graph, pruned by a set that need not be any variable's
    // liveness.
    let writes: BlockSet =
        graph.blocks().filter(|&b| graph.predecessors(b).len() % 2 == 1).collect();
    let is_live = |block| graph.successors(block).len() != 2;
    let found = set(iterated.pruned(writes.iter(), is_live).iter().copied());
    assert_eq!(found, truth.pruned_iterated_frontier(&writes, is_live), "{writes:?}");
}
