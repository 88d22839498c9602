//! Loop-closed SSA form.
//!
//! # Definition
//!
//! Code is *loop-closed* when a value that is defined in a natural loop is read only in that loop.
//! An input of a join counts as read in the block that its edge leaves.
//!
//! # Algorithm
//!
//! Take a read outside the loop, and climb the dominator tree from it to the last block that is
//! still outside. No path from that block to the read runs through the loop again without passing
//! the block again, or the header would reach the read past its dominator. So a join there serves
//! all the reads that the block dominates. Its inputs are reads too, and are served in the same way;
//! and it may itself lie in a loop, and is then closed in turn. Only joins that are read are added.
//!
//! The joins are planned before any is added, so that a refusal changes nothing.
//!
//! # Complexity
//!
//! Linear in the code, plus O(log n) for each read and each new input.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use meetpoint::edit::{Block, Editable, Editor, Inst, MOST_ADDED, Refusal, RefusalOf, Value};
use meetpoint::{BlockMap, CycleInfo, Dense, DominatorTree, Edge, ValueMap};

type Tree = DominatorTree<Dense<Block>>;
type Loops = CycleInfo<Dense<Block>>;

/// Leads every value that is read outside its natural loop through joins at the loop's exits.
///
/// A value that no join may hold stays as it is, and so do reads in unreachable code.
///
/// # Errors
///
/// If the joins would have more than [`MOST_ADDED`] inputs, or as for [`Editable::edit`]. Nothing is
/// then changed.
pub fn lcssa<C: Editable + ?Sized>(code: &mut C) -> Result<bool, RefusalOf<C>> {
    code.try_edit(run)
}

fn run(editor: &mut Editor) -> Result<bool, Refusal> {
    let tree = editor.dominators().clone();
    let loops = CycleInfo::natural_loops(&tree);
    let escaping = escaping_values(editor, &tree, &loops);
    if escaping.is_empty() {
        return Ok(false);
    }
    let (planner, mut budget) =
        (Planner { editor, ladder: Ladder::new(&tree), tree: &tree, loops: &loops }, MOST_ADDED);
    let plans = escaping.iter().map(|(value, reads)| planner.plan(value, reads, &mut budget));
    let plans: Vec<_> =
        plans.collect::<Option<_>>().ok_or_else(|| Refusal::too_many("phi inputs"))?;

    for ((value, reads), plan) in escaping.iter().zip(plans) {
        let mut holders = alloc::vec![value];
        holders.extend(
            plan.blocks[1..].iter().filter_map(|&block| editor.add_join(block, value, |_| value)),
        );
        let mut served = plan.served.into_iter().map(|holder| holders[holder]);
        for (&read, new) in reads.iter().zip(&mut served) {
            match read {
                Read::Operand(inst, index) => editor.set_operand(inst, index, new),
                Read::Input(edge, index) => editor.set_input(edge, index, new),
            }
        }
        for &block in &plan.blocks[1..] {
            let index = editor.joins(block).len() - 1;
            for edge in Vec::from_iter(editor.incoming_edges(block)) {
                let new = tree.is_reachable(edge.from).then(|| served.next()).flatten();
                let new = new.unwrap_or_else(|| editor.undefined(editor.ty(value)));
                editor.set_input(edge, index, new);
            }
        }
    }
    Ok(true)
}

/// The operand of an instruction, or the input of an edge, at an index.
#[derive(Clone, Copy)]
enum Read {
    Operand(Inst, usize),
    Input(Edge<Block>, usize),
}

/// The reads of each value outside its loop.
fn escaping_values(editor: &Editor, tree: &Tree, loops: &Loops) -> ValueMap<Editor, Vec<Read>> {
    let mut found = ValueMap::<Editor, Vec<_>>::new();
    for &block in tree.reverse_postorder().iter().filter(|_| loops.iter().len() > 0) {
        let mut note = |value, read| {
            let cycle = editor.home(value).and_then(|home| loops.innermost(home));
            if cycle.is_some_and(|cycle| !loops.contains(cycle, block)) && editor.can_join(value) {
                found.get_or_insert_with(value, Vec::new).push(read);
            }
        };
        for inst in editor.instructions_of(block) {
            editor
                .operands_of(inst)
                .enumerate()
                .for_each(|(at, value)| note(value, Read::Operand(inst, at)));
        }
        for edge in editor.edges_from(block) {
            editor
                .inputs(edge)
                .enumerate()
                .for_each(|(at, value)| note(value, Read::Input(edge, at)));
        }
    }
    found
}

/// How one value is closed. A *holder* is the value itself, numbered 0, or one of its new joins.
struct Plan {
    /// The block of each holder.
    blocks: Vec<Block>,
    /// The holder that serves each read, and then each reachable edge into each join's block.
    served: Vec<usize>,
}

struct Planner<'a> {
    editor: &'a Editor,
    tree: &'a Tree,
    loops: &'a Loops,
    ladder: Ladder,
}

impl Planner<'_> {
    /// `None` if that needs more inputs than are left in `budget`.
    fn plan(&self, value: Value, reads: &[Read], budget: &mut usize) -> Option<Plan> {
        let mut plan = Plan { blocks: alloc::vec![self.editor.home(value)?], served: Vec::new() };
        let mut reads: Vec<_> = reads
            .iter()
            .map(|&read| match read {
                Read::Operand(inst, _) => self.editor.block_of(inst),
                Read::Input(edge, _) => edge.from,
            })
            .collect();
        // The lowest holder above the blocks from each place in the tree's preorder on.
        let mut holders = BTreeMap::new();
        holders.insert(0, 0);
        let holder_at = |holders: &BTreeMap<_, usize>, place: usize| {
            *holders.range(..=place).next_back().expect("the first place has one").1
        };
        while let Some(&block) = reads.get(plan.served.len()) {
            let mut holder = holder_at(&holders, self.ladder.0[block].start);
            while let Some(exit) = self.exit_towards(plan.blocks[holder], block) {
                *budget = budget.checked_sub(self.editor.in_degree(exit))?;
                let sources = self.editor.incoming_edges(exit).map(|edge| edge.from);
                reads.extend(sources.filter(|&source| self.tree.is_reachable(source)));
                let Rung { start, end, .. } = self.ladder.0[exit];
                holders.insert(end, holder_at(&holders, end));
                holder = plan.blocks.len();
                holders.insert(start, holder);
                plan.blocks.push(exit);
            }
            plan.served.push(holder);
        }
        Some(plan)
    }

    /// If `block` lies outside the innermost loop of `home`, its highest dominator that does.
    fn exit_towards(&self, home: Block, block: Block) -> Option<Block> {
        let cycle = self.loops.innermost(home)?;
        let is_outside = |it| !self.loops.contains(cycle, it) && self.tree.dominates(home, it);
        is_outside(block).then(|| self.ladder.climb(block, is_outside))
    }
}

/// For each block, its immediate dominator and a higher one, so spaced that any climb of the tree
/// takes O(log n) steps.
struct Ladder(BlockMap<Editor, Rung>);

#[derive(Clone, Copy)]
struct Rung {
    parent: Block,
    far: Block,
    depth: usize,
    /// The places of the blocks that it dominates, in the tree's preorder.
    start: usize,
    end: usize,
}

impl Ladder {
    fn new(tree: &Tree) -> Self {
        let mut rungs = BlockMap::<Editor, Rung>::new();
        for (start, block) in tree.preorder().enumerate() {
            let top = Rung { parent: block, far: block, depth: 0, start, end: start + 1 };
            let rung = tree.immediate_dominator(block).map_or(top, |parent| {
                // Two leaps of one length, and the step to them, make the next length.
                let (near, middle) = (rungs[parent], rungs[rungs[parent].far]);
                let are_equal = near.depth - middle.depth == middle.depth - rungs[middle.far].depth;
                Rung {
                    parent,
                    far: if are_equal { middle.far } else { parent },
                    depth: near.depth + 1,
                    ..top
                }
            });
            rungs.insert(block, rung);
        }
        for block in tree.preorder().rev() {
            let Rung { parent, end, .. } = rungs[block];
            rungs[parent].end = end.max(rungs[parent].end);
        }
        Self(rungs)
    }

    /// The highest dominator of `block` that is `allowed`, given that all below one that is are too.
    fn climb(&self, mut block: Block, allowed: impl Fn(Block) -> bool) -> Block {
        loop {
            let Rung { parent, far, .. } = self.0[block];
            match [far, parent].into_iter().find(|&above| above != block && allowed(above)) {
                Some(above) => block = above,
                None => return block,
            }
        }
    }
}
