//! Immediate dominators from a finished search, by Semi-NCA.
//!
//! One sweep in reverse preorder finds each node's semidominator. A second, in preorder, finds its
//! immediate dominator: the nearest ancestor of its search parent, in the dominator tree so far,
//! that is no later than the semidominator.
//!
//! Two departures from the usual form. Paths are halved rather than compressed, which needs no
//! stack. And the second sweep, which is quadratic on a ladder of early exits, gets a linear budget,
//! after which it starts again with jump pointers. So the worst case is O(m log n).

use crate::graph::{Node, Search};
use crate::support::{Index, Table};

/// How many steps per node the plain ancestor walks may take in all.
const STEPS_PER_NODE: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Work {
    /// In the first sweep an ancestor in the search tree; after the second, the immediate dominator.
    up: Node,
    /// The least semidominator from this node to `up`, not counting `up` itself.
    least_semi: Node,
    semi: Node,
}

/// A skew-binary jump pointer: following these reaches any ancestor in O(log n) steps.
#[derive(Clone, Copy, Debug)]
struct Jump {
    to: Node,
    length: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SemiNca {
    work: Table<Node, Work>,
    jumps: Table<Node, Jump>,
}

impl SemiNca {
    /// The immediate dominator of every node, in preorder. The root's is itself.
    pub(crate) fn run(&mut self, search: &Search) -> impl Iterator<Item = Node> {
        self.work.refill(search.parents().map(|up| Work { up, least_semi: up, semi: up }));
        let work = self.work.items.as_mut_slice();
        // In a graph that is a tree, the parents are the answer already.
        if search.link_count() > 0 {
            find_semidominators(search, work);
            if !climb_within_budget(search, work) {
                climb_by_jumps(search, work, &mut self.jumps);
            }
        }
        self.work.items.iter().map(|work| work.up)
    }
}

fn find_semidominators(search: &Search, work: &mut [Work]) {
    for w in search.nodes().rev().filter(|&w| search.is_join(w)) {
        let mut semi = search.parent(w);
        for mut v in search.links_into(w) {
            // The nodes after `w` are done, and a path may pass through any of them.
            while v > w {
                let mut here = work[v.index()];
                if here.up > w {
                    let above = work[here.up.index()];
                    here.up = above.up;
                    here.least_semi = here.least_semi.min(above.least_semi);
                    work[v.index()] = here;
                }
                semi = semi.min(here.least_semi);
                v = here.up;
            }
            // Either the edge's own source, or a parent, which `least_semi` has counted already.
            semi = semi.min(v);
        }
        work[w.index()].semi = semi;
        work[w.index()].least_semi = semi;
    }
}

fn climb_within_budget(search: &Search, work: &mut [Work]) -> bool {
    let mut budget = STEPS_PER_NODE * work.len();
    for (w, mut ancestor) in search.parents().enumerate() {
        let semi = work[w].semi;
        while ancestor > semi {
            let Some(left) = budget.checked_sub(1) else { return false };
            budget = left;
            ancestor = work[ancestor.index()].up;
        }
        work[w].up = ancestor;
    }
    true
}

#[cold]
fn climb_by_jumps(search: &Search, work: &mut [Work], jumps: &mut Table<Node, Jump>) {
    jumps.reset(work.len(), Jump { to: Node::ROOT, length: 0 });
    for w in search.nodes() {
        let (mut ancestor, semi) = (search.parent(w), work[w.index()].semi);
        while ancestor > semi {
            let far = jumps[ancestor].to;
            ancestor = if far > semi { far } else { work[ancestor.index()].up };
        }
        work[w.index()].up = ancestor;
        let first = jumps[ancestor];
        let second = jumps[first.to];
        jumps[w] = if first.length == second.length {
            Jump { to: second.to, length: 2 * first.length + 1 }
        } else {
            Jump { to: ancestor, length: 1 }
        };
    }
}
