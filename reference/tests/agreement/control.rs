//! Control dependence, regions and code that never exits.

use meetpoint::{ControlDependence, DominatorTree, EndlessCode, PostDominatorTree, RegionInfo};
use meetpoint_reference::definitions::{self, Cycles, Dominance, Region, Regions};
use meetpoint_reference::{BlockSet, Graph};

use crate::{N, Scope, pairs, set};

/// What is built on one post-dominator tree.
pub struct Control {
    dependence: ControlDependence<N>,
    regions: RegionInfo<N>,
    endless: EndlessCode<N>,
}

impl Control {
    pub fn new(dominators: &DominatorTree<N>, post: &PostDominatorTree<N>) -> Self {
        Self {
            dependence: ControlDependence::new(post),
            regions: RegionInfo::new(dominators, post),
            endless: EndlessCode::new(post),
        }
    }

    pub fn recompute(&mut self, dominators: &DominatorTree<N>, post: &PostDominatorTree<N>) {
        self.dependence.recompute(post);
        self.regions.recompute(dominators, post);
        self.endless.recompute(post);
    }

    pub fn compare(&self, graph: &Graph, post: &Dominance<'_>, scope: Scope) {
        let (dependence, regions) = (definitions::ControlDependence::new(post), Regions::new(post));
        compare_dependence(&self.dependence, graph, dependence);
        compare_regions(&self.regions, graph, &regions);
        if scope == Scope::Queries {
            compare_dependence_queries(&self.dependence, graph, post);
            compare_region_queries(&self.regions, graph, &regions);
        }
    }
}

/// The answers are the same under every policy, so the definitions are worked out once.
pub fn compare_endless_code(controls: &[Control], graph: &Graph, exits: &[usize], cycles: &Cycles) {
    let blocks = definitions::endless_blocks(graph, exits);
    let edges = definitions::committing_edges(graph, exits);
    let mut loops = definitions::endless_loops(graph, exits);
    let header = |blocks: &BlockSet| {
        let cycle = cycles.all().iter().find(|cycle| cycle.blocks == *blocks);
        cycle.map(|cycle| cycle.header).or(blocks.first())
    };
    loops.sort_by_key(header);
    for Control { endless, .. } in controls {
        assert!(blocks.iter().eq(endless.blocks().iter().copied()));
        assert_eq!(endless.committing_edges(), edges);
        assert_eq!(endless.loops().len(), loops.len());
        for (found, expected) in endless.loops().zip(&loops) {
            assert_eq!((Some(found[0]), &set(found.iter().copied())), (header(expected), expected));
            assert!(found[1..].is_sorted());
        }
    }
}

fn compare_dependence(
    control: &ControlDependence<N>,
    graph: &Graph,
    truth: definitions::ControlDependence<'_>,
) {
    let mut edges = Vec::with_capacity(graph.edge_count());
    for block in graph.blocks() {
        edges.clear();
        edges.extend(control.deciding_edges(block));
        edges.sort_unstable();
        assert_eq!(edges, truth.deciding_edges(block), "{block}");
        assert_eq!(set(control.deciding_blocks(block)), edges.iter().map(|e| e.from).collect());
    }
}

fn compare_dependence_queries(control: &ControlDependence<N>, graph: &Graph, post: &Dominance<'_>) {
    let truth = definitions::ControlDependence::new(post);
    let mut decided = vec![BlockSet::new(); graph.block_count()];
    for (edge, _) in graph.edges() {
        assert_eq!(set(control.decided_by_edge(edge)), truth.decided_by_edge(edge), "{edge:?}");
        assert!(control.decided_by_edge(edge).is_sorted_by(|&a, &b| post.dominates(b, a)));
        decided[edge.from].extend(truth.decided_by_edge(edge).iter());
    }
    for block in graph.blocks() {
        assert_eq!(set(control.decided_by_block(block)), decided[block], "{block}");
    }
    for block in graph.blocks().step_by(1 + graph.block_count() / 20) {
        assert_eq!(
            set(control.iterated_deciding_blocks(block)),
            truth.iterated_deciding_blocks(block),
            "{block}"
        );
    }
    for (a, b) in pairs(graph) {
        assert_eq!(control.always_run_together(a, b), truth.always_run_together(a, b), "{a}, {b}");
    }
    let newer = graph.block_count();
    assert!(control.deciding_edges(newer).next().is_none());
    assert!(
        control.decided_by_block(newer).is_empty() && !control.always_run_together(newer, newer)
    );
}

fn ends(region: Option<&Region>) -> Option<(usize, usize)> {
    region.map(|region| (region.entry, region.exit))
}

fn compare_regions(info: &RegionInfo<N>, graph: &Graph, truth: &Regions) {
    let ends_of = |region| (info.entry(region), info.exit(region));
    assert_eq!(info.iter().len(), truth.all().len(), "{info:?} against {truth:?}");
    for expected in truth.all() {
        let region = info.iter().find(|&region| ends_of(region) == (expected.entry, expected.exit));
        let region = region.unwrap_or_else(|| panic!("{expected:?} is not in {info:?}"));
        assert_eq!(set(info.blocks(region)), expected.blocks);
        assert_eq!(info.parent(region).map(ends_of), ends(truth.parent(expected)));
    }
    for block in graph.blocks() {
        assert_eq!(info.innermost(block).map(ends_of), ends(truth.innermost(block)), "{block}");
    }
}

fn compare_region_queries(info: &RegionInfo<N>, graph: &Graph, truth: &Regions) {
    assert!(set(info.iter().map(|region| region.index())).iter().eq(0..truth.all().len()));
    assert!(info.top_level().eq(info.iter().filter(|&region| info.parent(region).is_none())));
    assert_eq!(info.innermost(graph.block_count()), None);
    let around = |region| std::iter::successors(Some(region), |&inner| info.parent(inner));
    for region in info.iter() {
        let blocks = set(info.blocks(region));
        assert_eq!(set((0..=graph.block_count()).filter(|&b| info.contains(region, b))), blocks);
        let own = blocks.filter(|block| info.innermost(block) == Some(region));
        assert_eq!(set(info.own_blocks(region)), own);
        assert!(info.children(region).eq(info.iter().filter(|&r| info.parent(r) == Some(region))));
        assert_eq!(info.depth(region), around(region).count());
        for other in info.iter() {
            assert_eq!(info.encloses(other, region), blocks.is_subset(&set(info.blocks(other))));
            let common = around(region).find(|&outer| info.encloses(outer, other));
            assert_eq!(info.smallest_common(region, other), common);
        }
    }
}
