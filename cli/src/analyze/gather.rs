//! Asks the library for what `--show` names, and puts the answers in the order they are printed in.

use std::cell::LazyCell;

use meetpoint::structure::statements::{Statements, Style};
use meetpoint::structure::{self, Structure};
use meetpoint::{
    ControlDependence, CycleInfo, Dense, DominanceFrontiers, DominatorTree, EndlessCode,
    GraphStats, PostDominatorTree, RegionInfo,
};

use super::facts::*;
use crate::arguments::{Analyze, Show};
use crate::failure::Failure;
use crate::input::{Calls, FunctionText, Outline, Source};
use crate::limits::{ANSWER_ITEMS, Budget};

type Numbers = Dense<Block>;

pub fn gather<'a>(
    options: &Analyze,
    shown: &[Show],
    calls: Option<&'a Calls>,
    source: &'a Source,
    function: FunctionText<'_>,
    outline: &'a Outline<'a>,
) -> Result<Facts<'a>, Failure> {
    let has = |show| shown.contains(&show);
    let tree = LazyCell::new(|| DominatorTree::new(outline));
    let post =
        LazyCell::new(|| PostDominatorTree::with_policy(outline, options.infinite_loops.into()));
    let loops = LazyCell::new(|| CycleInfo::natural_loops(&tree));
    Ok(Facts {
        name: &outline.name,
        file: &source.name,
        dump: source.dump.as_ref(),
        blocks: &outline.block_names,
        outline,
        stats: has(Show::Stats).then(|| stats(outline)),
        dom: has(Show::Dom).then(|| Dominators {
            idom: outline.layout().map(|b| tree.immediate_dominator(b)).collect(),
        }),
        postdom: has(Show::Postdom).then(|| PostDominators {
            roots: post.roots().collect(),
            ipdom: outline.layout().map(|block| post.immediate_post_dominator(block)).collect(),
            outside: outline.layout().filter(|&block| !post.contains(block)).collect(),
        }),
        frontier: has(Show::Frontier).then(|| frontiers(outline, &tree)).transpose()?,
        control: has(Show::Control).then(|| control(outline, &post)).transpose()?,
        cycles: has(Show::Cycles).then(|| cycles(&CycleInfo::new(outline), true)).transpose()?,
        loops: has(Show::Loops).then(|| cycles(&loops, false)).transpose()?,
        loop_boundaries: has(Show::Loops).then(|| loop_boundaries(outline, &loops)),
        regions: has(Show::Regions).then(|| regions(&RegionInfo::new(&tree, &post))),
        endless: has(Show::Endless).then(|| endless(&EndlessCode::new(&post))),
        structure: has(Show::Structure).then(|| structure(outline)),
        statements: has(Show::Statements)
            .then(|| Statements::new(outline, Style::from(options.style.unwrap_or_default()))),
        calls: calls.map(|calls| super::calls::gather(calls, function)).transpose()?,
        code: super::code::gather(options, shown, source, function, outline)?,
    })
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items
}

fn edge(edge: meetpoint::Edge<Block>) -> Edge {
    Edge { from: edge.from, slot: edge.slot as u32 }
}

fn stats(outline: &Outline<'_>) -> Stats {
    let stats = GraphStats::new(outline);
    let occurring = |counts: Vec<usize>| {
        counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect()
    };
    Stats {
        blocks: stats.blocks,
        edges: stats.edges,
        exits: stats.exits,
        critical_edges: stats.critical_edges,
        unreachable_blocks: stats.unreachable_blocks,
        in_degrees: occurring(stats.in_degrees),
        out_degrees: occurring(stats.out_degrees),
    }
}

fn frontiers(
    outline: &Outline<'_>,
    tree: &DominatorTree<Numbers>,
) -> Result<Vec<Vec<Block>>, Failure> {
    let frontiers = DominanceFrontiers::with_limit(tree, ANSWER_ITEMS)
        .ok_or_else(|| Budget::new("the frontiers").refusal())?;
    Ok(outline.layout().map(|block| sorted(frontiers.frontier(block).iter().copied())).collect())
}

fn control(outline: &Outline<'_>, post: &PostDominatorTree<Numbers>) -> Result<Control, Failure> {
    let (dependence, mut budget) =
        (ControlDependence::new(post), Budget::new("the control dependences"));
    let deciding = |block| budget.collect(dependence.deciding_edges(block).map(edge)).map(sorted);
    let control_edges = outline.layout().map(deciding).collect::<Result<Vec<_>, _>>()?;
    let control = outline.layout().map(|block| sorted(dependence.deciding_blocks(block))).collect();
    Ok(Control { control, control_edges })
}

fn cycles(forest: &CycleInfo<Numbers>, with_entries: bool) -> Result<Vec<Cycle>, Failure> {
    let mut budget = Budget::new("the entries of the cycles");
    let describe = |cycle| {
        Ok(Cycle {
            header: forest.header(cycle),
            parent: forest.parent(cycle).map(|parent| forest.header(parent)),
            entries: with_entries
                .then(|| budget.collect(forest.entries(cycle)).map(sorted))
                .transpose()?,
            own_blocks: sorted(forest.own_blocks(cycle)),
            depth: forest.depth(cycle),
        })
    };
    cycles_in_file_order(forest).into_iter().map(describe).collect()
}

fn cycles_in_file_order(forest: &CycleInfo<Numbers>) -> Vec<meetpoint::Cycle> {
    in_file_order(forest.top_level(), |cycle| forest.children(cycle), |&cycle| forest.header(cycle))
}

fn loop_boundaries(outline: &Outline<'_>, loops: &CycleInfo<Numbers>) -> Vec<LoopBoundary> {
    let mut exits = loops.all_exit_blocks(ANSWER_ITEMS);
    let describe = |cycle: meetpoint::Cycle| LoopBoundary {
        header: loops.header(cycle),
        preheader: loops.preheader(outline, cycle),
        latches: sorted(loops.latches(cycle)),
        exits: exits.as_mut().map(|exits| sorted(std::mem::take(&mut exits[cycle.index()]))),
    };
    cycles_in_file_order(loops).into_iter().map(describe).collect()
}

fn structure(outline: &Outline<'_>) -> Vec<Step> {
    let copied = |jumps: &[structure::Jump]| {
        jumps.iter().map(|&structure::Jump { depth, case }| Jump { depth, case }).collect()
    };
    let describe = |step| match step {
        structure::Step::Block => Step::Block,
        structure::Step::Loop => Step::Loop,
        structure::Step::End => Step::End,
        structure::Step::Code { block, jumps } => Step::Code { block, jumps: copied(jumps) },
        structure::Step::Dispatch { jumps } => Step::Dispatch { jumps: copied(jumps) },
    };
    Structure::new(outline).steps().map(describe).collect()
}

fn regions(tree: &RegionInfo<Numbers>) -> Vec<Region> {
    let order = in_file_order(
        tree.top_level(),
        |region| tree.children(region),
        |&region| tree.entry(region),
    );
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, region)| positions[region.index()] = position);
    let describe = |region| Region {
        entry: tree.entry(region),
        exit: tree.exit(region),
        parent: tree.parent(region).map(|parent| positions[parent.index()]),
        own_blocks: sorted(tree.own_blocks(region)),
        depth: tree.depth(region),
    };
    order.into_iter().map(describe).collect()
}

/// A preorder of a forest in which siblings stand as their blocks do in the file.
fn in_file_order<T: Copy, C: Iterator<Item = T>>(
    top_level: impl Iterator<Item = T>,
    children: impl Fn(T) -> C,
    block: impl Fn(&T) -> Block,
) -> Vec<T> {
    let (mut order, mut stack, mut sorted_up_to) = (Vec::new(), Vec::from_iter(top_level), 0);
    loop {
        stack[sorted_up_to..].sort_unstable_by_key(|item| std::cmp::Reverse(block(item)));
        let Some(item) = stack.pop() else { return order };
        order.push(item);
        sorted_up_to = stack.len();
        stack.extend(children(item));
    }
}

fn endless(code: &EndlessCode<Numbers>) -> Endless {
    let describe = |blocks: &[Block]| EndlessLoop {
        header: blocks[0],
        blocks: sorted(blocks.iter().copied()),
    };
    Endless {
        blocks: code.blocks().to_vec(),
        loops: code.loops().map(describe).collect(),
        edges: code.committing_edges().iter().copied().map(edge).collect(),
    }
}
