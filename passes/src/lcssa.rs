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

use meetpoint::code::Operand;
use meetpoint::edit::{EditCode, Editor, Input};
use meetpoint::ssa::TooManyInputs;
use meetpoint::{Cycle, CycleInfo, DominatorTree, Edge, IdMap, InstMap, Numbering, Sink, ValueMap};

use crate::MOST_JOIN_INPUTS;

/// Leads every value that is read outside its natural loop through joins at the loop's exits.
///
/// A value that no join may hold stays as it is, and so do reads in unreachable code.
///
/// # Errors
///
/// If the joins would have more than [`MOST_JOIN_INPUTS`] inputs. Nothing is then changed.
pub fn lcssa<C: EditCode + ?Sized>(code: &mut C) -> Result<bool, TooManyInputs> {
    let tree = DominatorTree::new(code);
    let loops = CycleInfo::natural_loops(&tree);
    if loops.iter().len() == 0 {
        return Ok(false);
    }
    let mut editor = Editor::new(code);
    let escaping = escaping_values(&editor, &tree, &loops);
    if escaping.is_empty() {
        return Ok(false);
    }
    let planner =
        Planner { editor: &editor, ladder: Ladder::new(&tree), tree: &tree, loops: &loops };
    let mut budget = MOST_JOIN_INPUTS;
    let plans = escaping.iter().map(|value| planner.plan(value, &mut budget));
    let plans: Vec<_> = plans.collect::<Option<_>>().ok_or(TooManyInputs::new(MOST_JOIN_INPUTS))?;

    let mut by_inst = InstMap::<C, (_, Vec<_>)>::new();
    for (Escaping { value, reads, .. }, plan) in escaping.into_iter().zip(plans) {
        let mut holders = alloc::vec![value];
        for &block in &plan.blocks[1..] {
            let join = editor.add_join(block, value, |_| Input::Undefined);
            holders.push(join.expect("a join may hold it"));
        }
        let mut served = plan.served.into_iter().map(|holder| holders[holder]);
        for ((block, read), new) in reads.into_iter().zip(&mut served) {
            match read {
                Read::Operand(inst) => {
                    by_inst.get_or_insert_with(inst, || (block, Vec::new())).1.push((value, new));
                }
                Read::Input(edge, at) => {
                    editor.set_input(edge, at, editor.input(edge, at).map(|_| new))
                }
            }
        }
        for &block in &plan.blocks[1..] {
            let edges = editor.incoming_edges(block).filter(|edge| tree.is_reachable(edge.from));
            let index = editor.joins(block).len() - 1;
            for (edge, new) in Vec::from_iter(edges).into_iter().zip(&mut served) {
                editor.set_input(edge, index, Input::Value(new));
            }
        }
    }
    let mut new = ValueMap::<C, _>::new();
    for (inst, (block, pairs)) in by_inst.iter() {
        new.clear();
        new.extend(pairs.iter().copied());
        editor.replace_uses(*block, inst, |old| new.get(old).copied().map(Input::Value));
    }
    Ok(true)
}

/// A value of a loop, and its reads outside.
struct Escaping<C: EditCode + ?Sized> {
    value: C::Value,
    home: C::Block,
    /// Each with the block in which it counts as read.
    reads: Vec<(C::Block, Read<C>)>,
}

enum Read<C: EditCode + ?Sized> {
    Operand(C::Inst),
    /// What the edge passes to the join at this index.
    Input(Edge<C::Block>, usize),
}

fn escaping_values<C: EditCode + ?Sized>(
    editor: &Editor<'_, C>,
    tree: &DominatorTree<C::Numbering>,
    loops: &CycleInfo<C::Numbering>,
) -> Vec<Escaping<C>> {
    let (code, mut insts, mut operands) = (editor.cfg(), Sink::new(), Sink::new());
    let mut homes = ValueMap::<C, (C::Block, Cycle)>::new();
    let (mut places, mut found) = (ValueMap::<C, usize>::new(), Vec::new());
    // Definitions come before their reads in this order.
    for &block in tree.reverse_postorder() {
        let cycle = loops.innermost(block);
        let mut note = |homes: &ValueMap<C, (C::Block, Cycle)>, value, read| {
            let Some(&(home, cycle)) = homes.get(value) else { return };
            if !loops.contains(cycle, block) && code.can_join(value) {
                let place = *places.get_or_insert_with(value, || {
                    found.push(Escaping { value, home, reads: Vec::new() });
                    found.len() - 1
                });
                found[place].reads.push((block, read));
            }
        };
        let home = |value| Some((value, (block, cycle?)));
        homes.extend(editor.joins(block).iter().copied().filter_map(home));
        for inst in insts.collect(|out| code.instructions(block, out)) {
            for operand in operands.collect(|out| code.operands(inst, out)) {
                match operand {
                    Operand::Use(value) => note(&homes, value, Read::Operand(inst)),
                    Operand::Def(value)
                    | Operand::EarlyDef(value)
                    | Operand::EdgeDef { value, .. } => homes.extend(home(value)),
                    _ => {}
                }
            }
        }
        for edge in editor.edges_from(block) {
            for (index, input) in editor.inputs(edge).enumerate() {
                if let Some(value) = input.value() {
                    note(&homes, value, Read::Input(edge, index));
                }
            }
        }
    }
    found
}

/// How one value is closed. A *holder* is the value itself, numbered 0, or one of its new joins.
struct Plan<B> {
    /// The block of each holder.
    blocks: Vec<B>,
    /// The holder that serves each read, and then each reachable edge into each join's block.
    served: Vec<usize>,
}

struct Planner<'a, 'c, C: EditCode + ?Sized> {
    editor: &'a Editor<'c, C>,
    tree: &'a DominatorTree<C::Numbering>,
    loops: &'a CycleInfo<C::Numbering>,
    ladder: Ladder<C::Numbering>,
}

impl<C: EditCode + ?Sized> Planner<'_, '_, C> {
    /// `None` if that needs more inputs than are left in `budget`.
    fn plan(&self, escaping: &Escaping<C>, budget: &mut usize) -> Option<Plan<C::Block>> {
        let mut plan = Plan { blocks: alloc::vec![escaping.home], served: Vec::new() };
        let mut reads: Vec<_> = escaping.reads.iter().map(|&(block, _)| block).collect();
        // The lowest holder above the blocks from each place in the tree's preorder on.
        let mut holders = BTreeMap::from([(0, 0)]);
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
    fn exit_towards(&self, home: C::Block, block: C::Block) -> Option<C::Block> {
        let cycle = self.loops.innermost(home)?;
        let is_outside = |it| !self.loops.contains(cycle, it) && self.tree.dominates(home, it);
        is_outside(block).then(|| self.ladder.climb(block, is_outside))
    }
}

/// For each block, its immediate dominator and a higher one, so spaced that any climb of the tree
/// takes O(log n) steps.
struct Ladder<N: Numbering>(IdMap<N, Rung<N::Id>>);

#[derive(Clone, Copy)]
struct Rung<B> {
    parent: B,
    far: B,
    depth: usize,
    /// The places of the blocks that it dominates, in the tree's preorder.
    start: usize,
    end: usize,
}

impl<N: Numbering> Ladder<N> {
    fn new(tree: &DominatorTree<N>) -> Self {
        let mut rungs = IdMap::<N, Rung<N::Id>>::new();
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
    fn climb(&self, mut block: N::Id, allowed: impl Fn(N::Id) -> bool) -> N::Id {
        loop {
            let Rung { parent, far, .. } = self.0[block];
            match [far, parent].into_iter().find(|&above| above != block && allowed(above)) {
                Some(above) => block = above,
                None => return block,
            }
        }
    }
}
