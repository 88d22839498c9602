//! Counting the instructions that a pass changes. Phis count as instructions.

use std::collections::HashMap;

use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Flags, Op, Term};

#[derive(PartialEq, Eq, Hash)]
enum Id {
    Inst(Inst),
    Join(Value),
}

#[derive(PartialEq)]
struct Contents {
    /// A join has none.
    operation: Option<(Op, Flags)>,
    operands: Vec<Term<Value>>,
    /// The targets of a terminator, or the sources of a join's inputs.
    blocks: Vec<Block>,
}

fn snapshot(editor: &Editor) -> HashMap<Id, Contents> {
    let mut all = HashMap::new();
    for block in editor.layout() {
        let mut edges = Vec::from_iter(editor.incoming_edges(block));
        edges.sort_by_key(|edge| edge.from);
        for (index, &join) in editor.joins(block).iter().enumerate() {
            let operands = edges.iter().map(|&it| editor.term(editor.input(it, index))).collect();
            let blocks = edges.iter().map(|edge| edge.from).collect();
            all.insert(Id::Join(join), Contents { operation: None, operands, blocks });
        }
        for inst in editor.instructions_of(block) {
            let operation = Some((editor.op(inst), editor.flags(inst)));
            let operands = editor.operands_of(inst).map(|it| editor.term(it)).collect();
            let is_last = inst == editor.terminator(block);
            let blocks = editor.successors_of(block).filter(|_| is_last).collect();
            all.insert(Id::Inst(inst), Contents { operation, operands, blocks });
        }
    }
    all
}

/// How many instructions `pass` removes, adds, or gives another operation, flag, operand or target.
pub fn count(editor: &mut Editor, pass: fn(&mut Editor) -> bool) -> usize {
    let before = snapshot(editor);
    pass(editor);
    let after = snapshot(editor);
    let added = after.keys().filter(|id| !before.contains_key(id)).count();
    added + before.iter().filter(|&(id, contents)| after.get(id) != Some(contents)).count()
}
