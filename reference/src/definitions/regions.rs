//! Single-entry single-exit regions.

use super::paths::{Flow, entered_blocks};
use super::{Dominance, reachable};
use crate::BlockSet;

/// A part of the graph that is entered only at one block, and left only for one block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The first block of the region.
    pub entry: usize,
    /// The first block after the region, which strictly post-dominates the entry.
    pub exit: usize,
    /// The blocks reached from the entry without passing the exit.
    pub blocks: BlockSet,
}

/// The regions of a graph, without the whole function.
///
/// ```
/// use meetpoint::InfiniteLoops;
/// use meetpoint_reference::Graph;
/// use meetpoint_reference::definitions::{Dominance, Regions};
///
/// let graph: Graph = "0 -> 1 2; 1 -> 3; 2 -> 3".parse()?;
/// let regions = Regions::new(&Dominance::post(&graph, InfiniteLoops::Backedges, &[]));
/// assert_eq!(regions.innermost(2).map(|region| (region.entry, region.exit)), Some((0, 3)));
/// # Ok::<(), meetpoint_reference::ParseGraphError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions(Vec<Region>);

impl Regions {
    /// The regions under the post-dominance that [`Dominance::post`] gave.
    ///
    /// As in LLVM, a region is left out if it is two regions in a row, or one block with one edge.
    pub fn new(post: &Dominance<'_>) -> Self {
        let graph = post.graph();
        let (reachable, mut all) = (reachable(graph), Vec::new());
        for entry in reachable.iter() {
            for exit in post.dominators(entry).iter().filter(|&exit| exit != entry) {
                let blocks = Flow::Forward(graph).reach([entry], |block| block != exit);
                if entered_blocks(graph, &reachable, &blocks).iter().all(|block| block == entry) {
                    all.push(Region { entry, exit, blocks });
                }
            }
        }
        let is_region = |ends| all.binary_search_by_key(&ends, |r| (r.entry, r.exit)).is_ok();
        let is_left_out = |&Region { entry, exit, .. }: &Region| {
            graph.successors(entry) == [exit]
                || graph.blocks().any(|m| is_region((entry, m)) && is_region((m, exit)))
        };
        Self(all.iter().filter(|region| !is_left_out(region)).cloned().collect())
    }

    /// Every region, ordered by entry and then by exit.
    pub fn all(&self) -> &[Region] {
        &self.0
    }

    /// The smallest region that holds `block`.
    pub fn innermost(&self, block: usize) -> Option<&Region> {
        self.smallest(|region| region.blocks.contains(block))
    }

    /// The smallest other region that holds every block of `inner`.
    pub fn parent(&self, inner: &Region) -> Option<&Region> {
        self.smallest(|outer| outer != inner && inner.blocks.is_subset(&outer.blocks))
    }

    fn smallest(&self, test: impl Fn(&Region) -> bool) -> Option<&Region> {
        self.0.iter().filter(|region| test(region)).min_by_key(|region| region.blocks.len())
    }
}
