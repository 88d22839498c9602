//! Taking a field out of a join of tuples that were just made.

use alloc::vec::Vec;

use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Constant, Flags, Op, Type};

/// The most edges into the join, and the most inserts that are looked through.
const MOST_EDGES: usize = 16;
const MOST_INSERTS: usize = 8;

/// What was inserted into `tuple` at `index`, or else the tuple that all the inserts started from.
pub(crate) fn inserted(editor: &Editor, mut tuple: Value, index: u16) -> Result<Value, Value> {
    for _ in 0..MOST_INSERTS {
        let Some(inst) = editor.definition(tuple) else { break };
        match editor.op(inst) {
            Op::Insert(at) if at == index => return Ok(editor.operand(inst, 1)),
            Op::Insert(_) => tuple = editor.operand(inst, 0),
            _ => break,
        }
    }
    Err(tuple)
}

/// A join of just the field that `extract` takes, at `index`, from a join.
///
/// New extracts go only into the blocks that `are_walked`. In any other the walk would meet them, and might
/// come round to this join again.
pub(super) fn field_join(
    editor: &mut Editor,
    extract: Inst,
    index: u16,
    are_walked: impl Fn(Block) -> bool,
) -> Option<Value> {
    let (tuple, result) = (editor.operand(extract, 0), editor.result(extract)?);
    let block = editor
        .home(tuple)
        .filter(|&it| editor.definition(tuple).is_none() && !editor.is_entry(it))?;
    let column = editor.joins(block).iter().take(4 * MOST_EDGES).position(|&join| join == tuple)?;
    let edges = editor.incoming_edges(block).filter(|_| editor.in_degree(block) <= MOST_EDGES);
    let fields = Vec::from_iter(
        edges.map(|edge| (edge, inserted(editor, editor.input(edge, column), index))),
    );
    let ty = editor.ty(result);
    let is_known = |field: Result<_, _>| {
        field
            .err()
            .is_none_or(|it| editor.constant_field(it, index).is_some_and(|it| it.ty() == ty))
    };
    // Any other tuple is taken apart before its edge.
    let can_extract = |&(edge, field): &(meetpoint::Edge<_>, Result<_, Value>)| {
        is_known(field)
            || field == Err(tuple)
            || are_walked(edge.from) && editor.op(editor.terminator(edge.from)) == Op::Jump
    };
    let is_worth_it = fields.iter().any(|it| is_known(it.1)) && fields.iter().all(can_extract);
    if !is_worth_it
        || !editor.can_join(result)
        || !editor.can_make(Op::Extract(index), Flags::NONE, ty)
    {
        return None;
    }
    // An edge that leaves the field as it is passes the extract, which the new join is about to replace.
    let input = |(edge, field): (meetpoint::Edge<Block>, Result<_, _>)| match field {
        Ok(field) => Some(field),
        Err(other) if other == tuple => Some(result),
        Err(other) => taken_out(editor, editor.terminator(edge.from), other, index, ty),
    };
    let mut inputs = fields.into_iter().map(input).collect::<Option<Vec<_>>>()?.into_iter();
    editor.add_join(block, result, |_| inputs.next().expect("each edge has an input"))
}

fn taken_out(editor: &mut Editor, next: Inst, tuple: Value, index: u16, ty: Type) -> Option<Value> {
    match (editor.constant(tuple), editor.constant_field(tuple, index).filter(|it| it.ty() == ty)) {
        (Some(Constant::Undef(_) | Constant::Poison(_)), _) => Some(editor.undefined(ty)),
        (_, Some(field)) => Some(editor.intern(field)),
        _ => editor.build(next, Op::Extract(index), Flags::NONE, ty, &[tuple]),
    }
}
