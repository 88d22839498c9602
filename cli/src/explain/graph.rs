//! Questions about control flow.

use meetpoint::{CycleInfo, DominatorTree, InfiniteLoops, PostDominatorTree};

use crate::input::Outline;

fn path(outline: &Outline<'_>, blocks: impl IntoIterator<Item = u32>) -> String {
    super::path(blocks.into_iter().map(|block| outline.shown(block)))
}

/// `b` and its ancestors in a tree, up to `a`.
fn up_to(a: u32, ancestors: impl Iterator<Item = u32>) -> Vec<u32> {
    ancestors.take_while(|&block| block != a).chain([a]).collect()
}

pub fn dominance(outline: &Outline<'_>, a: u32, b: u32) -> String {
    let (tree, above, below) = (DominatorTree::new(outline), outline.shown(a), outline.shown(b));
    if tree.dominates(a, b) {
        let chain = path(outline, up_to(a, tree.ancestors(b)).into_iter().rev());
        return format!("{above} dominates {below}. In the dominator tree:\n  {chain}");
    }
    match tree.path_avoiding(a, b) {
        Some(blocks) => format!(
            "{above} does not dominate {below}. This path from the entry avoids it:\n  {}",
            path(outline, blocks)
        ),
        None => format!("{above} does not dominate {below}, because {below} is unreachable."),
    }
}

pub fn post_dominance(outline: &Outline<'_>, policy: InfiniteLoops, a: u32, b: u32) -> String {
    let (tree, above, below) =
        (PostDominatorTree::with_policy(outline, policy), outline.shown(a), outline.shown(b));
    if tree.post_dominates(a, b) {
        let chain = path(outline, up_to(a, tree.ancestors(b)));
        return format!("{above} post-dominates {below}. In the post-dominator tree:\n  {chain}");
    }
    let Some(blocks) = tree.path_avoiding(a, b) else {
        return format!(
            "{above} does not post-dominate {below}, because {below} reaches no exit and such blocks are ignored."
        );
    };
    let end = if blocks.last().is_some_and(|&last| tree.reaches_exit(last)) {
        "an exit"
    } else {
        "an endless loop"
    };
    format!(
        "{above} does not post-dominate {below}. This path to {end} avoids it:\n  {}",
        path(outline, blocks)
    )
}

pub fn irreducibility(outline: &Outline<'_>, block: u32) -> String {
    let (cycles, name) = (CycleInfo::new(outline), outline.shown(block));
    let Some(innermost) = cycles.innermost(block) else {
        return format!("{name} lies in no cycle.");
    };
    let mut around = std::iter::successors(Some(innermost), |&cycle| cycles.parent(cycle));
    let Some(cycle) = around.find(|&cycle| !cycles.is_reducible(cycle)) else {
        let header = outline.shown(cycles.header(innermost));
        return format!(
            "Every cycle around {name} is reducible. The innermost is entered only at {header}."
        );
    };
    let paths =
        cycles.entries(cycle).take(2).filter_map(|entry| cycles.path_to_entry(cycle, entry));
    format!(
        "{name} lies in an irreducible cycle with header {}. These paths enter it at different blocks:\n  {}",
        outline.shown(cycles.header(cycle)),
        paths.map(|blocks| path(outline, blocks)).collect::<Vec<_>>().join("\n  "),
    )
}
