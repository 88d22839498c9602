//! Checks of your adapter, and of your analyses against the [`definitions`](crate::definitions).
//!
//! Each check asks a closure for your answer about every block, and returns the first [`Failure`].
//! Blocks are the numbers of a [`Graph`]: build your IR from a generated graph, or take a graph
//! from your IR with [`Graph::from_cfg`]. Where an answer is a set, its order and repeats do not
//! matter.
//!
//! ```
//! use meetpoint_reference::{Graph, check, definitions::Dominance};
//!
//! let graph: Graph = "0 -> 1 2; 1 -> 2".parse()?;
//! let mismatch = check::immediate_dominators(&Dominance::new(&graph), |b| b.checked_sub(1));
//! assert_eq!(
//!     mismatch.unwrap_err().to_string(),
//!     "wrong answer for the immediate dominator of block 2
//!      graph: 0 -> 1 2; 1 -> 2; 2
//!   expected: Some(0)
//!      found: Some(1)
//!    because: the path 0 -> 2 avoids 1"
//! );
//! # Ok::<(), meetpoint_reference::ParseGraphError>(())
//! ```

mod adapter;
mod code;
mod control;
mod cycles;
mod dominance;
mod editing;
mod frontiers;
mod layout;
mod meaning;
mod searches;
mod statements;
mod trial;

use std::fmt::{self, Debug};

pub use adapter::{adapter, adapter_with_predecessors};
pub use code::{code, code_in_ssa_form, semantics};
pub use control::{
    always_run_together, committing_edges, control_dependence, endless_blocks, endless_loops,
    regions,
};
pub use cycles::{cycles, exit_blocks, exiting_blocks, latches, natural_loops, preheaders};
pub use dominance::{
    children, depths, dominates, edge_dominates, immediate_dominators, nearest_common_dominators,
};
pub use editing::{editing, round_trip};
pub use frontiers::{frontiers, iterated_frontiers, pruned_iterated_frontiers};
pub use layout::{block_order, structure, tight_structure};
pub use meaning::meaning;
pub use searches::{
    postorder, preorder, reverse_postorder, statistics, strongly_connected_components,
};
pub use statements::statements;

use crate::{BlockSet, Failure, Graph};

/// One thing that a user's closure was asked.
struct Question<'a> {
    graph: &'a Graph,
    block: Option<usize>,
    topic: &'a dyn fmt::Display,
}

impl<'a> Question<'a> {
    /// `topic` ends where the block goes, as in "the frontier of".
    fn about(graph: &'a Graph, topic: &'a dyn fmt::Display, block: usize) -> Self {
        Self { graph, block: Some(block), topic }
    }

    fn compare<T: PartialEq + Debug>(
        &self,
        expected: T,
        found: T,
        why: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        if expected == found { Ok(()) } else { Err(self.mismatch(&expected, &found, &why())) }
    }

    /// `why` explains one block that is missing from the answer, or should not be in it.
    fn compare_sets(
        &self,
        expected: &BlockSet,
        found: impl IntoIterator<Item = usize>,
        why: impl FnOnce(usize) -> String,
    ) -> Result<(), Failure> {
        let listed: Vec<usize> = found.into_iter().collect();
        if let Some(&stray) = listed.iter().find(|&&block| block >= self.graph.block_count()) {
            return Err(self.mismatch(expected, &listed, &no_such_block(stray)));
        }
        let found: BlockSet = listed.into_iter().collect();
        match first_difference(expected, &found) {
            Some(block) => Err(self.mismatch(expected, &found, &why(block))),
            None => Ok(()),
        }
    }

    fn mismatch(&self, expected: &dyn Debug, found: &dyn Debug, why: &str) -> Failure {
        let Self { graph, block, topic } = *self;
        let place = block.map_or(String::new(), |block| format!(" block {block}"));
        let report = format!(
            "wrong answer for {topic}{place}\n     graph: {graph}\n  expected: {expected:?}\n     \
             found: {found:?}\n   because: {why}"
        );
        Failure { block, report }
    }
}

fn first_difference(a: &BlockSet, b: &BlockSet) -> Option<usize> {
    a.iter().chain(b.iter()).find(|&block| a.contains(block) != b.contains(block))
}

fn no_such_block(block: usize) -> String {
    format!("the graph has no block {block}")
}

fn unreachable(block: usize) -> String {
    format!("no entry reaches {block}")
}

/// A path as `0 -> 2 -> 3`.
fn arrows(path: &[usize]) -> String {
    path.iter().map(usize::to_string).collect::<Vec<_>>().join(" -> ")
}
