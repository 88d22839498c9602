//! Statistics, dominators, post-dominators and cycles, spelled out for each IR.

use std::hint::black_box;

use crate::borrowed::{Forest, Rooting, SemiNca};
use crate::graph::{EdgeList, GraphStats, Node, Search, Vertex};
use crate::numbering::NONE;
use crate::support::Shape;

/// One number drawn from a result, to check it against the generic code's: the count of critical
/// edges, or the sum of all blocks' depths in the tree or forest. Zero unless asked for.
pub type Answer = usize;

fn solve(search: &Search, check: bool) -> Answer {
    let mut shape = Shape::default();
    SemiNca::default().run(search, &mut shape);
    let shape = black_box(shape);
    if check { search.nodes().map(|node| shape.depth(node) as usize - 1).sum() } else { 0 }
}

/// The text is shared; each expansion is what one would write for that IR alone.
macro_rules! specialise {
    (
        $name:ident, $function:ty, $block:ty, |$f:ident|
        count: $count:expr,
        entry: $entry:expr,
        layout: $layout:expr,
        successors: |$from:ident, $visit:ident| $successors:expr
    ) => {
        /// The analyses for one IR.
        pub mod $name {
            use super::*;

            #[inline(always)]
            fn for_each_successor($f: &$function, $from: $block, mut $visit: impl FnMut($block)) {
                $successors
            }

            #[inline(always)]
            fn search($f: &$function, search: &mut Search) -> (Vec<u32>, Vec<$block>) {
                let count = $count;
                let (mut numbers, mut blocks) = (vec![NONE; count], Vec::with_capacity(count));
                search.reset(count);
                let mut stack = Vec::with_capacity(count.min(64));
                stack.push(($entry, Node::ROOT));
                while let Some((block, from)) = stack.pop() {
                    let number = &mut numbers[block.index()];
                    if *number == NONE {
                        *number = blocks.len() as u32;
                        blocks.push(block);
                        let node = search.discover(from);
                        for_each_successor($f, block, |target| stack.push((target, node)));
                    } else {
                        search.link(from, Node(*number + 1));
                    }
                }
                (numbers, blocks)
            }

            /// In these IRs a block's index can serve as its vertex.
            #[inline(always)]
            fn edges($f: &$function) -> EdgeList {
                let mut list = EdgeList { vertex_count: $count, ..EdgeList::default() };
                list.entries.push(Vertex($entry.index() as u32));
                list.edges.reserve(2 * list.vertex_count);
                for block in $layout {
                    let (from, before) = (Vertex(block.index() as u32), list.edges.len());
                    for_each_successor($f, block, |to| {
                        list.edges.push((from, Vertex(to.index() as u32)))
                    });
                    if list.edges.len() == before {
                        list.exits.push(from);
                    }
                }
                list
            }

            /// Graph statistics.
            pub fn stats(function: &$function, _check: bool) -> Answer {
                black_box(GraphStats::of_list(edges(function))).critical_edges
            }

            /// The dominator tree.
            pub fn dominators(function: &$function, check: bool) -> Answer {
                let mut found = Search::default();
                black_box(search(function, &mut found));
                solve(&found, check)
            }

            /// The post-dominator tree.
            pub fn post_dominators(function: &$function, check: bool) -> Answer {
                let (list, mut rooting, mut found) =
                    (edges(function), Rooting::default(), Search::default());
                rooting.search(&list, &mut found);
                // Queries also need the way from a node back to its block.
                let mut vertices = vec![Vertex(0); found.len()];
                list.vertices().for_each(|v| vertices[rooting.node_of(v).0 as usize] = v);
                black_box((vertices, rooting));
                solve(&found, check)
            }

            /// The cycle forest.
            pub fn cycles(function: &$function, check: bool) -> Answer {
                let mut forest = Forest::default();
                black_box(search(function, &mut forest.search));
                forest.find_cycles();
                let nest = &black_box(&forest).nest;
                let depths = forest.search.nodes().map(|node| nest.depth_of(node));
                if check { depths.sum() } else { 0 }
            }
        }
    };
}

specialise! {
    llvm, meetpoint_llvm::ControlFlow<'_>, meetpoint_llvm::Block, |function|
    count: function.block_count(),
    entry: function.entry(),
    layout: function.layout(),
    successors: |block, visit| function.successors_of(block).iter().for_each(|&to| visit(to))
}

specialise! {
    mir, meetpoint_mir::Function<'_>, meetpoint_mir::Block, |function|
    count: function.block_count(),
    entry: function.entry(),
    layout: function.layout(),
    successors: |block, visit| function.successors_of(block).iter().for_each(|&to| visit(to))
}

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{self, InstructionData};

specialise! {
    cranelift, ir::Function, ir::Block, |function|
    count: function.dfg.num_blocks(),
    entry: function.layout.entry_block().expect("a function has a block"),
    layout: function.layout.blocks(),
    successors: |block, visit| {
        let (dfg, last) = (&function.dfg, function.layout.last_inst(block).expect("a terminator"));
        let mut follow = |call: &ir::BlockCall| visit(call.block(&dfg.value_lists));
        match &dfg.insts[last] {
            InstructionData::Jump { destination, .. } => follow(destination),
            InstructionData::Brif { blocks, .. } => blocks.iter().for_each(follow),
            other => other.branch_destination(&dfg.jump_tables, &dfg.exception_tables).iter().for_each(follow),
        }
    }
}
