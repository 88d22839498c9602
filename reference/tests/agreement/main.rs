//! Every graph analysis of the core against its definition.

mod control;
mod cycles;
mod exhaustive;
mod random;
mod searches;
mod trees;

use meetpoint::{Dense, InfiniteLoops};
use meetpoint_reference::definitions::{Cycles, Dominance};
use meetpoint_reference::{BlockSet, Graph};

type N = Dense<usize>;

const POLICIES: [InfiniteLoops; 3] =
    [InfiniteLoops::Backedges, InfiniteLoops::Llvm, InfiniteLoops::Ignore];

/// How much of each result to compare.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// The answers that settle a result, such as each block's immediate dominator.
    Answers,
    /// Those, and every query on every block, pair of blocks and edge.
    Queries,
}

/// One result of each kind. They are recomputed in place, so whatever one graph leaves behind meets
/// the next.
struct Analyses {
    searches: searches::Searches,
    trees: trees::Trees,
    cycles: cycles::Forests,
    control: [control::Control; 3],
}

impl Analyses {
    fn new(graph: &Graph, exits: &[usize]) -> Self {
        let trees = trees::Trees::new(graph, exits);
        let cycles = cycles::Forests::new(graph, &trees.dominators);
        let on_tree = |post| control::Control::new(&trees.dominators, post);
        let control = trees.post_dominators.each_ref().map(on_tree);
        Self { searches: searches::Searches::new(graph), cycles, control, trees }
    }

    fn recompute(&mut self, graph: &Graph, exits: &[usize]) {
        self.searches.recompute(graph);
        self.trees.recompute(graph, exits);
        self.cycles.recompute(graph, &self.trees.dominators);
        for (control, post) in self.control.iter_mut().zip(&self.trees.post_dominators) {
            control.recompute(&self.trees.dominators, post);
        }
    }

    fn compare(&mut self, graph: &Graph, exits: &[usize], scope: Scope) {
        let _culprit = Culprit(graph, exits);
        self.searches.compare(graph, scope);
        self.trees.compare_dominators(graph, scope);
        let cycles = Cycles::new(graph);
        self.cycles.compare(graph, &cycles, scope);
        control::compare_endless_code(&self.control, graph, exits, &cycles);
        for (index, policy) in POLICIES.into_iter().enumerate() {
            let truth = Dominance::post(graph, policy, exits);
            self.trees.compare_post_dominators(index, graph, exits, &truth, scope);
            self.control[index].compare(graph, &truth, scope);
        }
    }
}

/// Names the input when an assertion fails.
struct Culprit<'a>(&'a Graph, &'a [usize]);

impl Drop for Culprit<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("graph: {}\nadded exits: {:?}", self.0, self.1);
        }
    }
}

/// The set of `blocks`, which must not repeat.
#[track_caller]
fn set(blocks: impl IntoIterator<Item = usize>) -> BlockSet {
    let mut set = BlockSet::new();
    blocks.into_iter().for_each(|block| assert!(set.insert(block), "{block} is listed twice"));
    set
}

/// Every pair of blocks; in a large graph, about 4,000 of them.
fn pairs(graph: &Graph) -> impl Iterator<Item = (usize, usize)> {
    let count = graph.block_count();
    let step = 1 + count * count / 4096;
    graph.blocks().flat_map(move |a| (a % step..count).step_by(step).map(move |b| (a, b)))
}

#[track_caller]
fn assert_is_path(graph: &Graph, path: &[usize]) {
    assert!(path.windows(2).all(|step| graph.successors(step[0]).contains(&step[1])), "{path:?}");
}
