//! A graph with its edges turned round.

use crate::{Cfg, Predecessors, Sink};

/// A view of a graph with every edge reversed. Its entries are the blocks without successors, in
/// layout order.
///
/// No entry of this view reaches an endless loop. [`PostDominatorTree`](crate::PostDominatorTree)
/// takes care of those, and needs no view.
///
/// ```
/// use meetpoint::{DepthFirstOrder, FlatCfg, Reversed};
///
/// let chain = FlatCfg::new(&meetpoint::from_fn([0], |b, out| out.extend((b < 2).then_some(b + 1))));
/// assert!(DepthFirstOrder::new(&Reversed(&chain)).preorder().eq([2, 1, 0]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reversed<G>(pub G);

impl<G: Predecessors> Cfg for Reversed<G> {
    type Block = G::Block;
    type Numbering = G::Numbering;

    fn entries(&self, out: &mut Sink<G::Block>) {
        // The end of `out` serves as scratch space, so that this allocates nothing of its own.
        let start = out.items.len();
        self.0.blocks(out);
        let (mut kept, end) = (start, out.items.len());
        for index in start..end {
            self.0.successors(out.items[index].0, out);
            if out.items.len() == end {
                out.items.swap(kept, index);
                kept += 1;
            }
            out.items.truncate(end);
        }
        out.items.truncate(kept);
    }

    #[inline]
    fn successors(&self, block: G::Block, out: &mut Sink<G::Block>) {
        self.0.predecessors(block, out);
    }

    fn blocks(&self, out: &mut Sink<G::Block>) {
        self.0.blocks(out);
    }

    fn block_count_hint(&self) -> usize {
        self.0.block_count_hint()
    }
}

impl<G: Predecessors> Predecessors for Reversed<G> {
    #[inline]
    fn predecessors(&self, block: G::Block, out: &mut Sink<G::Block>) {
        self.0.successors(block, out);
    }
}
