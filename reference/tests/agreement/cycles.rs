//! Cycles and natural loops.

use meetpoint::{CycleInfo, DominatorTree};
use meetpoint_reference::Graph;
use meetpoint_reference::definitions::{Cycle, Cycles};

use crate::{N, Scope, assert_is_path, pairs, set};

pub struct Forests {
    cycles: CycleInfo<N>,
    loops: CycleInfo<N>,
}

impl Forests {
    pub fn new(graph: &Graph, dominators: &DominatorTree<N>) -> Self {
        Self { cycles: CycleInfo::new(graph), loops: CycleInfo::natural_loops(dominators) }
    }

    pub fn recompute(&mut self, graph: &Graph, dominators: &DominatorTree<N>) {
        // Each value takes turns at being the cycles and the loops.
        std::mem::swap(&mut self.cycles, &mut self.loops);
        self.cycles.recompute(graph);
        self.loops.recompute_natural_loops(dominators);
    }

    pub fn compare(&self, graph: &Graph, cycles: &Cycles, scope: Scope) {
        let loops = &Cycles::natural_loops(graph);
        for (info, truth) in [(&self.cycles, cycles), (&self.loops, loops)] {
            compare_forest(info, graph, truth);
            if scope == Scope::Queries {
                compare_block_queries(info, graph, truth);
                info.iter().for_each(|cycle| compare_cycle_queries(info, cycle, graph, truth));
            }
        }
        assert_eq!(cycles == loops, !self.cycles.has_irreducible_cycle());
    }
}

fn header_of(cycle: Option<&Cycle>) -> Option<usize> {
    cycle.map(|cycle| cycle.header)
}

fn compare_forest(info: &CycleInfo<N>, graph: &Graph, truth: &Cycles) {
    let header = |cycle| info.header(cycle);
    assert_eq!(info.iter().len(), truth.all().len());
    for expected in truth.all() {
        let cycle = info.innermost(expected.header).expect("a header is in its cycle");
        let (entries, blocks) = (set(info.entries(cycle)), set(info.blocks(cycle)));
        assert_eq!(&Cycle::new(header(cycle), entries.iter(), blocks.iter()), expected);
        assert_eq!(info.parent(cycle).map(header), header_of(truth.parent(expected)));
    }
    for block in graph.blocks() {
        assert_eq!(info.innermost(block).map(header), header_of(truth.innermost(block)), "{block}");
    }
}

fn compare_block_queries(info: &CycleInfo<N>, graph: &Graph, truth: &Cycles) {
    assert!(set(info.iter().map(|cycle| cycle.index())).iter().eq(0..truth.all().len()));
    assert!(info.top_level().eq(info.iter().filter(|&cycle| info.parent(cycle).is_none())));
    assert!(graph.blocks().all(|block| info.block_depth(block) == truth.block_depth(block)));
    let newer = graph.block_count();
    assert_eq!((info.innermost(newer), info.block_depth(newer)), (None, 0));
    for (a, b) in pairs(graph) {
        let Some((first, second)) = info.innermost(a).zip(info.innermost(b)) else { continue };
        let common = info.smallest_common(first, second);
        assert_eq!(common.map(|c| info.header(c)), header_of(truth.smallest_common(a, b)));
        assert_eq!(info.encloses(first, second), common == Some(first));
    }
}

fn compare_cycle_queries(
    info: &CycleInfo<N>,
    cycle: meetpoint::Cycle,
    graph: &Graph,
    truth: &Cycles,
) {
    let header = info.header(cycle);
    let expected = truth.innermost(header).expect("the forests are equal");
    let is_own = |block| truth.innermost(block) == Some(expected);
    assert_eq!(set(info.own_blocks(cycle)), expected.blocks.filter(is_own));
    assert_eq!(
        set((0..=graph.block_count()).filter(|&b| info.contains(cycle, b))),
        expected.blocks
    );
    let firsts =
        [info.blocks(cycle).next(), info.own_blocks(cycle).next(), info.entries(cycle).next()];
    assert_eq!(firsts, [Some(header); 3]);
    assert!(
        info.children(cycle).eq(info.iter().filter(|&other| info.parent(other) == Some(cycle)))
    );
    assert!(info.parent(cycle).is_none_or(|parent| parent.index() < cycle.index()));
    assert_eq!(info.depth(cycle), truth.block_depth(header));
    assert_eq!(info.is_reducible(cycle), expected.is_reducible());

    assert_eq!(set(info.latches(cycle)), expected.latches(graph));
    assert_eq!(set(info.exiting_blocks(graph, cycle)), expected.exiting_blocks(graph));
    assert_eq!(set(info.exit_blocks(graph, cycle)), expected.exit_blocks(graph));
    assert_eq!(info.preheader(graph, cycle), expected.preheader(graph));
    let is_inside = |block| expected.blocks.contains(block);
    let leaving = graph.edges().filter(|&(edge, to)| is_inside(edge.from) && !is_inside(to));
    let mut exit_edges = info.exit_edges(graph, cycle);
    exit_edges.sort();
    assert!(leaving.map(|(edge, _)| edge).eq(exit_edges));

    for block in expected.entries.iter().chain(expected.blocks.iter().take(8)) {
        let path = info.path_to_entry(cycle, block);
        if let Some(path) = path {
            assert_is_path(graph, &path);
            assert!(expected.entries.contains(block) && graph.entries().contains(&path[0]));
            assert!(
                path.iter().filter(|&&b| is_inside(b)).eq([&block]) && path.ends_with(&[block])
            );
        } else {
            assert!(!expected.entries.contains(block), "no path shows that {block} is an entry");
        }
    }
}
