//! IRs that do not keep their blocks in an array and their successors in a slice.

use std::cell::RefCell;
use std::collections::BTreeMap;

use meetpoint::{
    Cfg, CycleInfo, Dense, DenseIndex, DominatorTree, Hashed, PostDominatorTree, Sink,
};
use meetpoint_reference::definitions::{self, Dominance};
use meetpoint_reference::{Graph, check};

use crate::every_adapter::{any_graphs, assert_same};

#[derive(Default)]
struct Node<'ir> {
    successors: RefCell<Vec<&'ir Node<'ir>>>,
}

/// A block that is known by its address.
#[derive(Clone, Copy)]
struct Pointer<'ir>(&'ir Node<'ir>);

impl PartialEq for Pointer<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Pointer<'_> {}

impl std::hash::Hash for Pointer<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl std::fmt::Debug for Pointer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:p}", self.0)
    }
}

struct Linked<'ir> {
    entries: Vec<Pointer<'ir>>,
    layout: Vec<Pointer<'ir>>,
}

impl<'ir> Cfg for Linked<'ir> {
    type Block = Pointer<'ir>;
    type Numbering = Hashed<Pointer<'ir>>;

    fn entries(&self, out: &mut Sink<Pointer<'ir>>) {
        out.extend(&self.entries);
    }

    fn successors(&self, block: Pointer<'ir>, out: &mut Sink<Pointer<'ir>>) {
        // A mutable borrow, which would panic if an analysis held one guard while taking another.
        out.extend(block.0.successors.borrow_mut().iter().copied().map(Pointer));
    }

    fn blocks(&self, out: &mut Sink<Pointer<'ir>>) {
        out.extend(&self.layout);
    }
}

#[test]
fn pointers_behind_refcell() {
    for graph in any_graphs() {
        let arena: Vec<Node<'_>> = graph.blocks().map(|_| Node::default()).collect();
        // Addresses fall as the layout goes on, so an order that followed them would show.
        let layout: Vec<_> = arena.iter().rev().map(Pointer).collect();
        for (edge, to) in graph.edges() {
            layout[edge.from].0.successors.borrow_mut().push(layout[to].0);
        }
        let entries = graph.entries().iter().map(|&entry| layout[entry]).collect();
        assert_same(&Linked { entries, layout }, &graph);
    }
}

/// A disassembled program, which tells a block's successors only to a callback.
struct Binary {
    exported: Vec<u64>,
    branches: BTreeMap<u64, Vec<u64>>,
}

impl Binary {
    /// The addresses differ only above bit 32.
    fn new(graph: &Graph) -> Self {
        let address = |&block: &usize| 0xffff_0000_0040_1000 + ((block as u64) << 32);
        let addresses = |blocks: &[usize]| blocks.iter().map(address).collect();
        let branches =
            graph.blocks().map(|b| (address(&b), addresses(graph.successors(b)))).collect();
        Self { exported: addresses(graph.entries()), branches }
    }

    fn for_each_target(&self, address: u64, visit: &mut dyn FnMut(u64)) {
        self.branches[&address].iter().copied().for_each(visit);
    }
}

impl Cfg for Binary {
    type Block = u64;
    type Numbering = Hashed<u64>;

    fn entries(&self, out: &mut Sink<u64>) {
        out.extend(&self.exported);
    }

    fn successors(&self, block: u64, out: &mut Sink<u64>) {
        self.for_each_target(block, &mut |target| out.push(target));
    }

    fn blocks(&self, out: &mut Sink<u64>) {
        out.extend(self.branches.keys());
    }
}

#[test]
fn addresses_with_several_entries_behind_a_callback() {
    assert!(any_graphs().filter(|graph| graph.entries().len() > 1).count() > 10);
    any_graphs().for_each(|graph| assert_same(&Binary::new(&graph), &graph));
}

#[test]
fn a_closure_alone_has_the_reachable_blocks_in_the_order_found() {
    for graph in any_graphs() {
        let binary = Binary::new(&graph);
        let cfg = meetpoint::from_fn(binary.exported.clone(), |block, out| {
            binary.for_each_target(block, &mut |target| out.push(target));
        });
        let found = definitions::preorder(&graph);
        let renumbered = |blocks: &[usize]| -> Vec<usize> {
            blocks.iter().map(|block| found.iter().position(|b| b == block).unwrap()).collect()
        };
        let lists = found.iter().map(|&block| renumbered(graph.successors(block)));
        assert_same(&cfg, &Graph::new(renumbered(graph.entries()), lists));
    }
}

/// A slot-map key. A removed block's slot goes to a later block, in a new generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key {
    slot: usize,
    generation: u32,
}

impl DenseIndex for Key {
    const REUSES_INDICES: bool = true;

    fn index(key: Self) -> usize {
        key.slot
    }
}

struct Editable {
    entries: Vec<Key>,
    slots: Vec<(Key, Vec<Key>)>,
}

impl Editable {
    fn new(graph: &Graph) -> Self {
        let keys = |blocks: &[usize]| blocks.iter().map(|&slot| first_key(slot)).collect();
        let slots = graph.blocks().map(|b| (first_key(b), keys(graph.successors(b)))).collect();
        Self { entries: keys(graph.entries()), slots }
    }
}

fn first_key(slot: usize) -> Key {
    Key { slot, generation: 0 }
}

impl Cfg for Editable {
    type Block = Key;
    type Numbering = Dense<Key>;

    fn entries(&self, out: &mut Sink<Key>) {
        out.extend(&self.entries);
    }

    fn successors(&self, block: Key, out: &mut Sink<Key>) {
        out.extend(&self.slots[block.slot].1);
    }

    fn blocks(&self, out: &mut Sink<Key>) {
        out.extend(self.slots.iter().map(|&(key, _)| key));
    }
}

/// Puts a new block on each back edge, while walking the tree that tells which edges those are.
fn split_back_edges(ir: &mut Editable, tree: &DominatorTree<Dense<Key>>) -> Vec<(Key, Key)> {
    let mut splits = Vec::new();
    for block in tree.preorder() {
        for slot in 0..ir.slots[block.slot].1.len() {
            let (target, latch) = (ir.slots[block.slot].1[slot], first_key(ir.slots.len()));
            if tree.dominates(target, block) {
                ir.slots[block.slot].1[slot] = latch;
                ir.slots.push((latch, vec![target]));
                splits.push((block, latch));
            }
        }
    }
    splits
}

#[test]
fn a_pass_edits_its_ir_while_it_holds_a_tree() {
    let mut split_count = 0;
    for graph in any_graphs() {
        let mut ir = Editable::new(&graph);
        let mut tree = DominatorTree::new(&ir);
        let splits = split_back_edges(&mut ir, &tree);
        split_count += splits.len();
        let is_right = |tree: &DominatorTree<_>, graph: &Graph| {
            let parent =
                |block| tree.immediate_dominator(first_key(block)).map(|key: Key| key.slot);
            check::immediate_dominators(&Dominance::new(graph), parent).unwrap();
        };
        is_right(&tree, &graph);
        assert!(
            splits
                .iter()
                .all(|&(block, new)| !tree.is_reachable(new) && !tree.dominates(block, new))
        );

        tree.recompute(&ir);
        is_right(&tree, &Graph::from_cfg(&ir).0);
        assert!(splits.iter().all(|&(block, new)| tree.immediate_dominator(new) == Some(block)));
    }
    assert!(split_count > 100);
}

#[test]
fn a_block_in_a_reused_slot_is_not_taken_for_the_old_one() {
    let ir = Editable::new(&"0 -> 1; 1 -> 1 2".parse().unwrap());
    let (tree, post, cycles) =
        (DominatorTree::new(&ir), PostDominatorTree::new(&ir), CycleInfo::new(&ir));
    let known = |key| (tree.is_reachable(key), post.contains(key), cycles.innermost(key).is_some());
    assert_eq!(known(first_key(1)), (true, true, true));
    assert_eq!(known(Key { slot: 1, generation: 1 }), (false, false, false));
}
