//! A graph without joins needs only the graph editor.

use std::collections::BTreeMap;

use meetpoint::edit::{BranchKind, EditCfg, GraphEditor};
use meetpoint::{Cfg, Dense, Edge, Sink};

/// The successors of each block. The entry is 0.
struct Lists(BTreeMap<usize, Vec<usize>>);

impl Cfg for Lists {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.push(0);
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(&self.0[&block]);
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(self.0.keys());
    }
}

impl EditCfg for Lists {
    fn branch_kind(&self, _: usize) -> BranchKind {
        BranchKind::Pure
    }

    fn insert_block(&mut self, edges: &[Edge<usize>], target: usize) -> usize {
        let block = self.0.keys().last().unwrap() + 1;
        self.0.insert(block, vec![target]);
        edges.iter().for_each(|&edge| self.redirect(edge, block));
        block
    }

    fn redirect(&mut self, edge: Edge<usize>, target: usize) {
        self.0.get_mut(&edge.from).unwrap()[edge.slot] = target;
    }

    fn make_jump(&mut self, kept: Edge<usize>) {
        self.0.insert(kept.from, vec![self.0[&kept.from][kept.slot]]);
    }

    fn merge_blocks(&mut self, first: usize, second: usize) {
        let successors = self.0.remove(&second).unwrap();
        self.0.insert(first, successors);
    }

    fn remove_blocks(&mut self, blocks: &[usize]) {
        blocks.iter().for_each(|block| _ = self.0.remove(block).unwrap());
    }
}

#[test]
fn a_branch_is_taken_apart_edge_by_edge() {
    let mut graph = Lists([(0, vec![1, 2, 3]), (1, vec![3]), (2, vec![3]), (3, vec![])].into());
    let (mut editor, edge) = (GraphEditor::new(&mut graph), |slot| Edge { from: 0, slot });
    assert!(editor.is_critical(edge(2)) && editor.split_edge(edge(2)) == Some(4));
    assert!(!editor.is_critical(edge(2)) && editor.drop_edge(edge(1)));
    assert!(editor.remove_unreachable_blocks() && !editor.merge_successor(1));
    assert!(editor.make_jump(edge(0)) && editor.remove_unreachable_blocks());
    assert!(editor.merge_successor(0) && editor.merge_successor(0));
    drop(editor);
    assert_eq!(graph.0, [(0, vec![])].into());
}
