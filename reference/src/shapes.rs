//! Graphs of any size in the shapes that make analyses quadratic or overflow their stacks.

use std::fmt;

use crate::Graph;

/// A family of graphs that is hard for some analysis, and scales to any size.
///
/// Block 0 is the only entry, and reaches every block. Whether a search goes down a ladder or a
/// comb first depends on the order of successors, so those shapes have a `-flipped` twin in which
/// every block lists its successors backwards.
///
/// ```
/// use meetpoint_reference::Shape;
///
/// for shape in Shape::ALL {
///     assert!(shape.graph(1000).block_count().abs_diff(1000) <= 4, "{}", shape.name());
/// }
/// let diamonds = Shape::named("diamond-chain").unwrap();
/// assert_eq!(diamonds.graph(4).to_string(), "0 -> 1 2; 1 -> 3; 2 -> 3; 3");
/// ```
#[derive(Clone, Copy)]
pub struct Shape {
    name: &'static str,
    build: fn(usize) -> Lists,
    is_flipped: bool,
}

type Lists = Vec<Vec<usize>>;

impl Shape {
    /// Every shape. The list may grow.
    ///
    /// | Name | Graph |
    /// | --- | --- |
    /// | `chain` | One block after another |
    /// | `diamond-chain` | One `if`/`else` after another |
    /// | `switch` | One block that branches to all the others, which then meet |
    /// | `bail-ladder` | Steps that can each leave for one shared exit |
    /// | `cleanup-ladder` | Steps that can each `goto` their label in a run of labels in the same order |
    /// | `unwind-ladder` | The same with the labels in the opposite order, and a path of success |
    /// | `comb` | A chain with a tooth on each block, and an entry that also branches to each tooth |
    /// | `loop-nest` | `while` loops, nested half as deep as there are blocks |
    /// | `repeat-until-nest` | The same of loops tested at the bottom, whose frontiers are quadratic |
    /// | `irreducible-nest` | Nested cycles that the entry also enters at their innermost block |
    /// | `two-way-chain` | A chain with an edge back beside each edge |
    /// | `endless-loops` | Steps that can each leave for an endless loop of their own |
    pub const ALL: &[Self] = &[
        Self::new("chain", chain),
        Self::new("diamond-chain", diamond_chain),
        Self::new("switch", switch),
        Self::new("bail-ladder", bail_ladder),
        Self::flipped("bail-ladder-flipped", bail_ladder),
        Self::new("cleanup-ladder", cleanup_ladder),
        Self::flipped("cleanup-ladder-flipped", cleanup_ladder),
        Self::new("unwind-ladder", unwind_ladder),
        Self::flipped("unwind-ladder-flipped", unwind_ladder),
        Self::new("comb", comb),
        Self::flipped("comb-flipped", comb),
        Self::new("loop-nest", loop_nest),
        Self::new("repeat-until-nest", repeat_until_nest),
        Self::new("irreducible-nest", irreducible_nest),
        Self::new("two-way-chain", two_way_chain),
        Self::new("endless-loops", endless_loops),
    ];

    const fn new(name: &'static str, build: fn(usize) -> Lists) -> Self {
        Self { name, build, is_flipped: false }
    }

    const fn flipped(name: &'static str, build: fn(usize) -> Lists) -> Self {
        Self { name, build, is_flipped: true }
    }

    /// The shape with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|shape| shape.name == name)
    }

    /// The shape's name, such as `"loop-nest"`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The graph of this shape with about `blocks` blocks, built in linear time.
    pub fn graph(&self, blocks: usize) -> Graph {
        let mut lists = (self.build)(blocks.max(4));
        if self.is_flipped {
            lists.iter_mut().for_each(|targets| targets.reverse());
        }
        Graph::new([0], lists)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Blocks `0..exit` with these successors, and then block `exit` with none.
fn ending_at(exit: usize, successors: impl Fn(usize) -> Vec<usize>) -> Lists {
    (0..exit).map(successors).chain([vec![]]).collect()
}

fn chain(n: usize) -> Lists {
    ending_at(n - 1, |b| vec![b + 1])
}

fn diamond_chain(n: usize) -> Lists {
    ending_at((n - 1) / 3 * 3, |b| match b % 3 {
        0 => vec![b + 1, b + 2],
        arm => vec![b - arm + 3],
    })
}

fn switch(n: usize) -> Lists {
    ending_at(n - 1, |b| if b == 0 { (1..n - 1).collect() } else { vec![n - 1] })
}

fn bail_ladder(n: usize) -> Lists {
    ending_at(n - 1, |b| if b < n - 2 { vec![b + 1, n - 1] } else { vec![] })
}

fn cleanup_ladder(n: usize) -> Lists {
    let steps = n / 2;
    ending_at(2 * steps - 1, |b| match b + 1 {
        next if next < steps => vec![next, steps + b],
        next if next == steps => vec![steps + b],
        next => vec![next],
    })
}

fn unwind_ladder(n: usize) -> Lists {
    let (steps, exit) = (n / 2, n / 2 * 2);
    ending_at(exit, |b| match b + 1 {
        next if next < steps => vec![next, exit - next],
        next if next == steps => vec![exit, exit - next],
        next => vec![next],
    })
}

fn comb(n: usize) -> Lists {
    let (teeth, exit) = ((n - 2) / 2, n / 2 * 2 - 1);
    ending_at(exit, |b| match b {
        0 => [1].into_iter().chain(teeth + 1..exit).collect(),
        _ if b < teeth => vec![b + 1, teeth + b],
        _ if b == teeth => vec![teeth + b],
        _ => vec![exit],
    })
}

/// Headers `1..=depth`, then their latches from the innermost out. A header leaves for the latch of
/// the loop around it.
fn loop_nest(n: usize) -> Lists {
    let (depth, exit) = ((n - 2) / 2, n / 2 * 2 - 1);
    ending_at(exit, |b| match b {
        0 => vec![1],
        _ if b <= depth => vec![b + 1, exit + 1 - b],
        _ => vec![exit - b],
    })
}

fn repeat_until_nest(n: usize) -> Lists {
    let (depth, exit) = ((n - 2) / 2, n / 2 * 2 - 1);
    ending_at(exit, |b| if b <= depth { vec![b + 1] } else { vec![exit - b, b + 1] })
}

fn irreducible_nest(n: usize) -> Lists {
    let mut lists = repeat_until_nest(n);
    // First in the list, so that a search which takes the last successor first keeps the nest.
    lists[0].insert(0, n / 2);
    lists
}

fn two_way_chain(n: usize) -> Lists {
    ending_at(n - 1, |b| if b < 2 { vec![b + 1] } else { vec![b - 1, b + 1] })
}

fn endless_loops(n: usize) -> Lists {
    ending_at((n - 1) / 3 * 3, |b| match b % 3 {
        0 => vec![b + 1, b + 3],
        1 => vec![b + 1],
        _ => vec![b - 1],
    })
}
