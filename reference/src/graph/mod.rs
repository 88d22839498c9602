//! The plain graph that the definitions, strategies and checkers share.

mod text;

use std::ops::Range;

use meetpoint::{Cfg, Dense, Edge, Predecessors, Sink};

pub use text::ParseGraphError;

/// A control-flow graph whose blocks are the numbers from 0, in layout order.
///
/// It prints and parses as text, so that tests can be written as data and a failure can be pasted
/// into one. Each statement gives a block's successors, and ends with `;` or the line. The entry is
/// block 0, unless an `entries` statement lists them. The largest number named is the last block.
///
/// ```
/// use meetpoint_reference::Graph;
///
/// let graph: Graph = "entries 0 3; 0 -> 1 2; 1 -> 1 2; 3 -> 2".parse()?;
/// assert_eq!(graph.successors(0), [1, 2]);
/// assert_eq!(graph.predecessors(2), [0, 1, 3]);
/// assert_eq!(graph, Graph::new([0, 3], [vec![1, 2], vec![1, 2], vec![], vec![2]]));
/// # Ok::<(), meetpoint_reference::ParseGraphError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Graph {
    entries: Vec<usize>,
    successors: Rows,
    predecessors: Rows,
}

impl Graph {
    /// A graph with these entries, and one block for each list of successors.
    ///
    /// # Panics
    ///
    /// If an entry or a successor is not a block.
    pub fn new(
        entries: impl IntoIterator<Item = usize>,
        successors: impl IntoIterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Self {
        let (entries, successors) = (Vec::from_iter(entries), Rows::new(successors));
        let count = successors.len();
        if let Some(stray) = entries.iter().chain(&successors.items).find(|&&b| b >= count) {
            panic!("block {stray} is named in a graph of {count} blocks");
        }
        Self { entries, predecessors: successors.transposed(), successors }
    }

    /// A copy of any graph, with the IR's own id for each of the copy's blocks.
    ///
    /// It compares ids with `==` and never uses the adapter's numbering, so it takes quadratic
    /// time.
    pub fn from_cfg<G: Cfg + ?Sized>(cfg: &G) -> (Self, Vec<G::Block>) {
        let (mut ids, mut sink) = (Vec::new(), Sink::new());
        let mut numbers = |ids: &mut Vec<G::Block>, ask: &dyn Fn(&mut Sink<G::Block>)| {
            let number = |id| {
                ids.iter().position(|&known| known == id).unwrap_or_else(|| {
                    ids.push(id);
                    ids.len() - 1
                })
            };
            sink.collect(ask).map(number).collect::<Vec<usize>>()
        };
        numbers(&mut ids, &|out| cfg.blocks(out));
        let entries = numbers(&mut ids, &|out| cfg.entries(out));
        let mut successors = Vec::new();
        while let Some(&id) = ids.get(successors.len()) {
            successors.push(numbers(&mut ids, &|out| cfg.successors(id, out)));
        }
        (Self::new(entries, successors), ids)
    }

    /// How many blocks there are, reachable or not.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.successors.len()
    }

    /// How many edges there are, parallel ones counted apart.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.successors.items.len()
    }

    /// Every block.
    #[inline]
    pub fn blocks(&self) -> Range<usize> {
        0..self.block_count()
    }

    /// The blocks where a run can start.
    #[inline]
    pub fn entries(&self) -> &[usize] {
        &self.entries
    }

    /// The target of each edge out of `block`.
    #[inline]
    pub fn successors(&self, block: usize) -> &[usize] {
        self.successors.row(block)
    }

    /// The source of each edge into `block`, in increasing order.
    #[inline]
    pub fn predecessors(&self, block: usize) -> &[usize] {
        self.predecessors.row(block)
    }

    /// Every edge with its target, ordered by source and then by slot.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (Edge<usize>, usize)> + Clone + '_ {
        self.blocks().flat_map(move |from| {
            let targets = self.successors(from).iter().enumerate();
            targets.map(move |(slot, &to)| (Edge { from, slot }, to))
        })
    }

    /// A copy of each block's successors, to edit and hand to [`Graph::new`].
    pub fn successor_lists(&self) -> Vec<Vec<usize>> {
        self.blocks().map(|block| self.successors(block).to_vec()).collect()
    }
}

impl Cfg for Graph {
    type Block = usize;
    type Numbering = Dense<usize>;

    #[inline]
    fn entries(&self, out: &mut Sink<usize>) {
        out.extend(&self.entries);
    }

    #[inline]
    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.successors.row(block));
    }

    #[inline]
    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(0..self.block_count());
    }

    #[inline]
    fn block_count_hint(&self) -> usize {
        self.block_count()
    }
}

impl Predecessors for Graph {
    #[inline]
    fn predecessors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.predecessors.row(block));
    }
}

/// A list of blocks for each block, stored end to end.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Rows {
    starts: Vec<usize>,
    items: Vec<usize>,
}

impl Rows {
    fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = usize>>) -> Self {
        let rows = rows.into_iter();
        let expected = rows.size_hint().0;
        let mut starts = Vec::with_capacity(expected + 1);
        let mut items = Vec::with_capacity(2 * expected + 16);
        starts.push(0);
        for row in rows {
            items.extend(row);
            starts.push(items.len());
        }
        Self { starts, items }
    }

    #[inline]
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn row(&self, block: usize) -> &[usize] {
        &self.items[self.starts[block]..self.starts[block + 1]]
    }

    /// A counting sort of the edges by target.
    fn transposed(&self) -> Self {
        let (mut starts, mut items) = (vec![0; self.starts.len()], vec![0; self.items.len()]);
        self.items.iter().for_each(|&to| starts[to] += 1);
        (1..starts.len()).for_each(|block| starts[block] += starts[block - 1]);
        for from in (0..self.len()).rev() {
            for &to in self.row(from) {
                starts[to] -= 1;
                items[starts[to]] = from;
            }
        }
        Self { starts, items }
    }
}
