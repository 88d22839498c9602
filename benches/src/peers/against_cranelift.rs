//! The contests on Cranelift functions.

use std::hint::black_box;

use anyhow::{Result, ensure};
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::Function;
use cranelift_codegen::loop_analysis::LoopAnalysis;
use cranelift_codegen::{dominator_tree, post_dominator_tree};
use meetpoint::code::{Code, DefUse, Liveness};
use meetpoint::{
    ControlDependence, CycleInfo, DominanceFrontiers, DominatorTree, FlatCfg, InfiniteLoops,
    IteratedFrontiers, PostDominatorTree, RegionInfo,
};
use meetpoint_cranelift::Clif;
use meetpoint_reference::Graph;

use super::{OURS, PEER, QUERY, Row, convert, each, query_pairs};
use crate::harness::{Contest, Report, Suite, memory};

/// A function with the inputs of Cranelift's analyses.
struct Subject {
    function: Function,
    cfg: ControlFlowGraph,
    tree: dominator_tree::DominatorTree,
}

impl Subject {
    fn new(graph: &Graph) -> Self {
        let function = convert::cranelift(graph);
        let cfg = ControlFlowGraph::with_function(&function);
        let tree = dominator_tree::DominatorTree::with_function(&function, &cfg);
        Self { function, cfg, tree }
    }

    fn view(&self) -> Clif<'_> {
        Clif(&self.function)
    }

    fn check(&self) -> Result<()> {
        let tree = DominatorTree::new(&self.view());
        let post = PostDominatorTree::with_policy(&self.view(), InfiniteLoops::Ignore);
        let their_post = post_dominator_tree::PostDominatorTree::with_cfg(&self.cfg);
        let (cycles, mut loops) = (CycleInfo::new(&self.view()), LoopAnalysis::new());
        loops.compute(&self.function, &self.cfg, &self.tree);
        for block in tree.preorder() {
            ensure!(tree.immediate_dominator(block) == self.tree.idom(block), "dominators differ");
            let theirs = their_post.immediate_post_dominator(block);
            ensure!(post.immediate_post_dominator(block) == theirs, "post-dominators differ");
            let ours = cycles.innermost(block).map(|cycle| cycles.header(cycle));
            let theirs = loops.innermost_loop(block).map(|found| loops.loop_header(found));
            ensure!(ours == theirs || cycles.has_irreducible_cycle(), "loops differ");
        }
        Ok(())
    }
}

/// Enters a contestant that recomputes one object for every subject.
fn reusing<'a, T: 'a>(
    (contest, repeats): (&mut Contest<'a>, usize),
    name: &str,
    subjects: &'a [Subject],
    mut object: T,
    recompute: impl Fn(&mut T, &Subject) + 'a,
) {
    contest.add(name, move || {
        each(subjects, repeats, |subject| recompute(black_box(&mut object), subject))
    });
}

pub(super) fn rows(suite: &Suite, graphs: &[Graph], blocks: usize) -> Result<Vec<Row>> {
    let subjects: &[Subject] = &graphs.iter().map(Subject::new).collect::<Vec<_>>();
    subjects.iter().try_for_each(Subject::check)?;
    let (first, peer) = (&subjects[0].view(), "Cranelift");
    let dominators = Row::measure(suite, ("Dominators", peer), blocks, |c, n| {
        reusing((c, n), OURS, subjects, DominatorTree::new(first), |t, s| t.recompute(&s.view()));
        reusing((c, n), PEER, subjects, dominator_tree::DominatorTree::new(), |t, s| {
            t.compute(&s.function, &s.cfg)
        });
    });
    let post_dominators = Row::measure(suite, ("Post-dominators", peer), blocks, |c, n| {
        reusing((c, n), OURS, subjects, PostDominatorTree::new(first), |t, s| {
            t.recompute(&s.view())
        });
        reusing((c, n), PEER, subjects, post_dominator_tree::PostDominatorTree::new(), |t, s| {
            t.compute(&s.cfg)
        });
    });
    let cycles = Row::measure(
        suite,
        ("Cycles, against its natural loops with their tree given", peer),
        blocks,
        |c, n| {
            reusing((c, n), OURS, subjects, CycleInfo::new(first), |t, s| t.recompute(&s.view()));
            reusing((c, n), PEER, subjects, LoopAnalysis::new(), |t, s| {
                t.compute(&s.function, &s.cfg, &s.tree)
            });
        },
    );

    let trees: &[_] = &subjects.iter().map(|s| DominatorTree::new(&s.view())).collect::<Vec<_>>();
    let loops = Row::measure(suite, ("Natural loops", peer), blocks, |c, n| {
        let mut loops = CycleInfo::new(first);
        c.add(OURS, move || {
            each(trees, n, |tree| black_box(&mut loops).recompute_natural_loops(tree))
        });
        reusing((c, n), PEER, subjects, LoopAnalysis::new(), |t, s| {
            t.compute(&s.function, &s.cfg, &s.tree)
        });
    });
    let all = "Predecessors, order, dominators and loops, its `ControlFlowGraph` counted";
    let together = Row::measure(suite, (all, peer), blocks, |c, n| {
        let ours = (DominatorTree::new(first), CycleInfo::new(first));
        reusing((c, n), OURS, subjects, ours, |(tree, loops), s| {
            // The tree knows the predecessors.
            tree.recompute(&s.view());
            black_box(tree.reverse_postorder());
            loops.recompute_natural_loops(tree);
        });
        let theirs =
            (ControlFlowGraph::new(), dominator_tree::DominatorTree::new(), LoopAnalysis::new());
        reusing((c, n), PEER, subjects, theirs, |(cfg, tree, loops), s| {
            cfg.compute(&s.function);
            tree.compute(&s.function, cfg);
            loops.compute(&s.function, cfg, tree);
        });
    });
    let pairs: &[_] = &subjects.iter().map(|s| query_pairs(&s.view())).collect::<Vec<_>>();
    let ours = |f: usize| pairs[f].iter().filter(|&&(a, b)| trees[f].dominates(a, b)).count();
    let theirs = |f: usize| {
        pairs[f].iter().filter(|&&(a, b)| subjects[f].tree.block_dominates(a, b)).count()
    };
    ensure!((0..subjects.len()).all(|f| ours(f) == theirs(f)), "the answers to queries differ");
    let queries = Row::measure(suite, (QUERY, peer), pairs.iter().map(Vec::len).sum(), |c, n| {
        c.add(OURS, move || each(0..subjects.len(), n, ours));
        c.add(PEER, move || each(0..subjects.len(), n, theirs));
    });
    Ok(vec![dominators, post_dominators, cycles, loops, together, queries])
}

pub(super) fn report_allocations(graphs: &[Graph], code: &[impl Code], report: &mut Report) {
    let functions: Vec<_> = graphs.iter().map(convert::cranelift).collect();
    let first = &Clif(&functions[0]);
    let (mut tree, mut post) = (DominatorTree::new(first), PostDominatorTree::new(first));
    let (mut cycles, mut loops, mut flat) =
        (CycleInfo::new(first), CycleInfo::new(first), FlatCfg::new(first));
    let (mut frontiers, mut iterated) =
        (DominanceFrontiers::new(&tree), IteratedFrontiers::forward(&tree));
    let (mut regions, mut control) = (RegionInfo::new(&tree, &post), ControlDependence::new(&post));
    let (mut def_use, mut liveness) = (DefUse::new(&code[0]), Liveness::new(&code[0]));
    let mut pass = || {
        for function in code {
            def_use.recompute(function);
            liveness.recompute(function);
        }
        for view in functions.iter().map(Clif) {
            flat.recompute(&view);
            tree.recompute(&view);
            post.recompute(&view);
            cycles.recompute(&view);
            loops.recompute_natural_loops(&tree);
            frontiers.recompute(&tree);
            iterated.recompute_forward(&tree);
            regions.recompute(&tree, &post);
            control.recompute(&post);
        }
    };
    let [first_pass, second_pass] = [(); 2].map(|()| memory::measure(&mut pass).1.allocations);
    report.heading("Recomputing in place");
    report.text(format!(
        "Recomputing a `FlatCfg`, both trees, cycles, natural loops, frontiers, iterated frontiers, regions, \
         control dependence, `DefUse` and liveness for every function allocates {first_pass} times in all \
         while the objects grow, and **{second_pass}** times in a second pass."
    ));
}
