//! What statistics, dominators, post-dominators and cycles would cost if written for one IR.
//!
//! The algorithms are the core's own. Everything generic (the traits, the sink, the numbering) is
//! replaced by code that reads one IR directly, so the difference in cost is the abstraction alone.

use std::hint::black_box;

use meetpoint::unstable_baseline::{RawEdges, RawSearch};

const UNSEEN: u32 = 0;

/// One number drawn from a result, to check it against the generic code's: the count of critical
/// edges, or the sum of all blocks' depths in the tree or forest. Zero unless asked for.
pub type Answer = usize;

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
            fn search($f: &$function) -> RawSearch {
                let count = $count;
                let (mut nodes, mut blocks) = (vec![UNSEEN; count], Vec::with_capacity(count));
                let mut search = RawSearch::new(count);
                let mut stack = Vec::with_capacity(count.min(64));
                stack.push(($entry, 0));
                while let Some((block, from)) = stack.pop() {
                    let node = &mut nodes[block.index()];
                    if *node == UNSEEN {
                        let new = search.discover(from);
                        *node = new;
                        blocks.push(block);
                        for_each_successor($f, block, |target| stack.push((target, new)));
                    } else {
                        search.add_non_tree_edge(from, *node);
                    }
                }
                black_box((nodes, blocks));
                search
            }

            /// In the benchmarks' functions a block's index is its position in the layout.
            #[inline(always)]
            pub fn edges($f: &$function) -> RawEdges {
                let mut edges = RawEdges::new($count, $entry.index() as u32);
                for block in $layout {
                    let from = block.index() as u32;
                    for_each_successor($f, block, |to| edges.add_edge(from, to.index() as u32));
                    edges.end_block();
                }
                edges
            }

            pub fn stats(function: &$function, _check: bool) -> Answer {
                black_box(edges(function).stats()).critical_edges
            }

            pub fn dominators(function: &$function, check: bool) -> Answer {
                search(function).dominators(check)
            }

            pub fn post_dominators(function: &$function, check: bool) -> Answer {
                edges(function).post_dominators(check)
            }

            pub fn cycles(function: &$function, check: bool) -> Answer {
                search(function).cycles(check)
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
