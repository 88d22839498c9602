//! Random sequences of surgery, with an observer that keeps its own copy of the graph.

use std::collections::BTreeMap;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editable, Editor, Observer, OriginsOf};
use meetpoint::meaning::{Int, Type};
use meetpoint_reference::ssa::{EditableProgram, Joins, Program};

use crate::{assert_sound, parse, programs};

/// The successors of each block, as the reports of an editor tell them.
struct Copy(BTreeMap<Block, Vec<Block>>);

impl Copy {
    fn of(editor: &Editor) -> Self {
        Self(editor.layout().map(|block| (block, editor.successors_of(block).collect())).collect())
    }
}

impl Observer<Block> for Copy {
    fn inserted_block(&mut self, block: Block, edges: &[Edge<Block>], target: Block) {
        edges.iter().for_each(|&edge| self.redirected(edge, target, block));
        self.added_block(block, &[target]);
    }
    fn split_block(&mut self, block: Block, tail: Block) {
        let moved = self.0.insert(block, vec![tail]).unwrap();
        self.added_block(tail, &moved);
    }
    fn merged_blocks(&mut self, first: Block, second: Block) {
        let moved = self.0.remove(&second).unwrap();
        self.replaced_successors(first, &[second], &moved);
    }
    fn redirected(&mut self, edge: Edge<Block>, old: Block, new: Block) {
        assert_eq!(
            std::mem::replace(&mut self.0.get_mut(&edge.from).unwrap()[edge.slot], new),
            old
        );
    }
    fn replaced_successors(&mut self, block: Block, old: &[Block], new: &[Block]) {
        assert_eq!(self.0.insert(block, new.to_vec()).unwrap(), old);
    }
    fn added_block(&mut self, block: Block, successors: &[Block]) {
        assert_eq!(self.0.insert(block, successors.to_vec()), None);
    }
    fn removed_blocks(&mut self, blocks: &[Block]) {
        blocks.iter().for_each(|block| _ = self.0.remove(block).unwrap());
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<_> = items.into_iter().collect();
        let index = self.below(items.len());
        items.into_iter().nth(index)
    }

    fn some<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        items.into_iter().filter(|_| self.below(3) > 0).collect()
    }
}

type Operation = fn(&mut Editor, Block, &mut Dice) -> Option<()>;

/// Each keeps what a program does, and gives `None` if it changed nothing.
const OPERATIONS: [(&str, Operation); 10] = [
    ("split an edge", |editor, block, dice| {
        editor.split_edge(dice.pick(editor.edges_from(block))?).map(drop)
    }),
    ("split predecessors", |editor, block, dice| {
        editor.split_predecessors(&dice.some(editor.incoming_edges(block))).map(drop)
    }),
    ("split a block", |editor, block, dice| {
        editor.split_block(dice.pick(editor.instructions_of(block))?).map(drop)
    }),
    ("merge", |editor, block, _| editor.merge_successor(block).then_some(())),
    ("bypass", |editor, block, dice| {
        let empty = editor.split_predecessors(&dice.some(editor.incoming_edges(block)))?;
        editor.bypass_block(empty).then_some(())
    }),
    ("remove unreachable blocks", |editor, _, _| editor.remove_unreachable_blocks().then_some(())),
    ("remove redundant joins", |editor, _, _| editor.remove_redundant_joins().then_some(())),
    ("clone", |editor, _, dice| {
        let blocks: Vec<_> =
            (0..=dice.below(3)).filter_map(|_| dice.pick(editor.layout())).collect();
        let mut entering = dice.some(blocks.iter().flat_map(|&block| editor.incoming_edges(block)));
        entering.sort();
        entering.dedup();
        editor.clone_blocks(&blocks, &entering).map(drop)
    }),
    ("force a join", |editor, block, dice| {
        let home = dice.pick(editor.layout()).filter(|_| !editor.is_entry(block))?;
        let value = *dice.pick(editor.joins(home)).filter(|_| home != block)?;
        editor.force_joins(&[(value, block)]).map(drop)
    }),
    ("dispatch", |editor, block, dice| {
        // Both cases lead on to the block, and one of them through a block of its own.
        let hub = editor.split_predecessors(&dice.some(editor.incoming_edges(block)))?;
        let detour = editor.split_edge(Edge { from: hub, slot: 0 })?;
        let inputs: Vec<_> = editor.inputs(Edge { from: detour, slot: 0 }).collect();
        let case =
            |it: &mut Editor, edge: Edge<Block>| it.integer(Int::new(64, edge.slot as i128 % 2));
        let selector = editor.add_typed_join(hub, Type::Int(64), case);
        editor
            .make_dispatch(hub, selector, &[detour, block], |_, index| inputs[index])
            .then_some(())
    }),
];

/// Applies `steps` of `operations` to each program, and returns how often each changed something.
fn operate(operations: &[(&str, Operation)], count: usize, steps: usize) -> Vec<usize> {
    let mut done = vec![0; operations.len()];
    for ((before, joins), seed) in programs(Program::in_ssa_form, count).zip(0..) {
        let (mut code, mut dice) = (EditableProgram::new(before.clone(), joins), Dice(seed));
        let edit = |editor: &mut Editor| {
            let mut copy = Copy::of(editor);
            editor.notify(&mut copy);
            for _ in 0..steps {
                let (index, block) = (dice.below(operations.len()), dice.pick(editor.layout()));
                let outcome = block.and_then(|block| operations[index].1(editor, block, &mut dice));
                done[index] += usize::from(outcome.is_some());
                editor.notify(&mut copy);
                assert_eq!(copy.0, Copy::of(editor).0, "{}", operations[index].0);
            }
        };
        code.edit(edit).unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}, in\n{before}"));
        assert_sound(&before, &code.to_program());
    }
    done
}

#[test]
fn each_kind_of_surgery_keeps_what_a_program_does() {
    for operation in OPERATIONS {
        assert!(operate(&[operation], 150, 3)[0] > 0, "{} never applied", operation.0);
    }
}

#[test]
fn so_do_sequences_that_are_written_back_only_at_the_end() {
    let done = operate(&OPERATIONS, 400, 14);
    assert!(done.iter().all(|&count| count > 10), "{done:?}");
}

type Ids = OriginsOf<EditableProgram>;

#[track_caller]
fn assert_edit(before: &str, edit: impl FnOnce(&mut Editor, &Ids), after: &str) {
    let found = parse(before).rewritten(Joins::Phis, |code| {
        Editor::default()
            .rewrite(code, |editor, ids| Ok(editor.changes(|it| edit(it, ids))))
            .unwrap()
    });
    assert_eq!(found, parse(after));
}

fn edge(ids: &Ids, from: usize, slot: usize) -> Edge<Block> {
    Edge { from: ids.block(from).unwrap(), slot }
}

#[test]
fn a_redirected_edge_must_agree_with_its_parallel_ones() {
    assert_edit(
        "b0(v0): branch v0 b1 b2 b1!\n b1: v1 = phi b0:1 b0:1; jump b2\n b2: v2 = phi b0:v0 b1:2; return v2",
        |editor, ids| {
            let (b2, v0) = (ids.block(2).unwrap(), ids.value(0).unwrap());
            let undefined = editor.undefined(editor.ty(v0));
            assert!(!editor.redirect_edge(edge(ids, 0, 0), b2, &[undefined]));
            assert!(!editor.redirect_edge(edge(ids, 0, 2), b2, &[v0]));
            assert!(editor.redirect_edge(edge(ids, 0, 0), b2, &[v0]));
        },
        "b0(v0): branch v0 b2 b2 b1!\n b1: v1 = phi b0:1; jump b2\n b2: v2 = phi b0:v0 b1:2 b0:v0; return v2",
    );
}

#[test]
fn a_dropped_edge_takes_its_inputs_along() {
    assert_edit(
        "b0(v0): branch v0 b1(3) b1(4) b2\n b1(v1): branch v1 b2 b2\n b2: v2 = phi b0:1 b1:2 b1:2; return v2",
        |editor, ids| {
            assert!(editor.drop_edge(edge(ids, 0, 2)) && editor.drop_edge(edge(ids, 1, 0)));
            assert!(!editor.drop_edge(edge(ids, 1, 0)));
        },
        "b0(v0): branch v0 b1(3) b1(4) b1(4)\n b1(v1): jump b2\n b2: v2 = phi b1:2; return v2",
    );
}

#[test]
fn a_cycle_of_joins_that_holds_one_constant_goes() {
    assert_edit(
        "b0(v0): branch v0 b1(7) b2(7)\n b1(v1): print v1; jump b2(v1)\n b2(v2): jump b1(v2)",
        |editor, _| assert!(editor.remove_redundant_joins()),
        "b0(v0): branch v0 b1 b2\n b1: print 7; jump b2\n b2: jump b1",
    );
}

#[test]
fn instructions_move_in_the_order_given() {
    assert_edit(
        "b0(v0): jump b1\n b1: v1 = op v0; v2 = op v1; v3 = op v0; return v2 v3",
        |editor, ids| {
            let ([first, second, third], b0) =
                ([1, 2, 3].map(|it| ids.inst(it).unwrap()), ids.block(0).unwrap());
            editor.move_instructions(&[(first, b0), (second, b0)]);
            editor.replace_instruction(third, ids.value(1).unwrap());
        },
        "b0(v0): v1 = op v0; v2 = op v1; jump b1\n b1: return v2 v1",
    );
}
