//! An editor's surgery keeps its observers current.

use std::collections::BTreeSet;

use meetpoint::edit::{Block, Editor};
use meetpoint::meaning::Type;
use meetpoint::{Overrides, Sink, View};
use meetpoint_reference::ssa::{EditableProgram, Joins, Program};
use meetpoint_reference::strategies;

use crate::followers::Followers;

/// Followers count new blocks as last, wherever the layout puts them.
struct ByAge;

impl Overrides<Editor> for ByAge {
    fn blocks(&self, editor: &Editor, out: &mut Sink<Block>) {
        out.extend(BTreeSet::from_iter(editor.layout()));
    }
}

const KINDS: usize = 10;

#[test]
fn each_kind_of_surgery_gives_fresh_results() {
    let mut changes = [0; KINDS];
    for (seed, graph) in strategies::any_kind(10).sample(6).take(120).enumerate() {
        let code = EditableProgram::new(Program::in_ssa_form(&graph, seed as u64), Joins::Phis);
        let (mut editor, mut ever) = (Editor::default(), BTreeSet::new());
        editor.read(&code).unwrap();
        let mut followers = Followers::new(&editor);
        editor.notify(&mut ());
        for step in seed..seed + 12 {
            let blocks: Vec<_> = editor.layout().collect();
            let Some(&block) = blocks.get(step * 7 % blocks.len().max(1)) else { break };
            let mut edges: Vec<_> = editor.incoming_edges(block).collect();
            edges.truncate(1 + seed % 3);
            let (kind, edge, other) =
                (step * 3 % KINDS, edges.first().copied(), blocks[seed % blocks.len()]);
            let has_changed = match (kind, edge) {
                (0, Some(edge)) => editor.split_edge(edge).is_some(),
                (1, _) => editor.split_predecessors(&edges).is_some(),
                (2, _) => editor.split_block(editor.terminator(block)).is_some(),
                (3, Some(edge)) => editor.merge_successor(edge.from),
                (4, Some(edge)) => {
                    let inputs = vec![editor.undefined(Type::Int(64)); editor.joins(other).len()];
                    editor.redirect_edge(edge, other, &inputs)
                }
                (5, Some(edge)) => editor.make_jump(edge),
                (6, Some(edge)) => editor.drop_edge(edge),
                (7, _) => {
                    let empty = editor.split_predecessors(&edges);
                    empty.is_some_and(|empty| editor.bypass_block(empty))
                }
                (8, _) => editor.remove_unreachable_blocks(),
                (9, _) => editor.clone_blocks(&[block], &edges).is_some(),
                _ => false,
            };
            editor.notify(&mut followers.observer());
            changes[kind] += usize::from(has_changed);
            ever.extend(blocks.into_iter().chain(editor.layout()));
            let blocks = Vec::from_iter(ever.iter().copied());
            followers.check_trees(&View::new(&editor, ByAge), &blocks, &[block, other]);
            followers.check_cycles(&View::new(&editor, ByAge), &blocks);
        }
    }
    assert!(changes.iter().all(|&count| count >= 5), "{changes:?}");
}
