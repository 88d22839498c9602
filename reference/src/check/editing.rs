//! Checks that an implementation of `WriteBack` writes what it is given.
//!
//! Each step makes one kind of edit all over the function, through an [`Editor`], and writes it back.

use std::fmt::Debug;

use meetpoint::Edge;
use meetpoint::edit::{Block, Editor, Inst, WriteBack};
use meetpoint::meaning::{Behavior, Flags, Int, Op, Type};
use meetpoint::ssa::Method;

use super::trial::Trial;
use crate::Failure;

/// Checks an adapter's [`WriteBack`] on one function in SSA form, in cubic time. It ruins the function,
/// so give it a copy.
///
/// It removes unreachable blocks, splits every edge and block, moves instructions, adds joins, merges
/// and copies blocks, promotes slots, folds constant branches and adds dispatches, as far as the IR
/// allows. After each step the function must pass [`code_in_ssa_form`](super::code_in_ssa_form), read
/// back as what was written, and give the same `observe`. Last it leaves SSA form, and observes again.
///
/// Let `observe` run the function, or your own verifier. If you have neither, pass `|_| ()`. A run
/// should read no slot before writing it.
pub fn editing<C, T>(code: &mut C, observe: impl FnMut(&C) -> T) -> Result<(), Failure>
where
    C: WriteBack<Block: Debug, Inst: Debug, Value: Debug> + ?Sized,
    T: PartialEq + Debug,
{
    let mut trial = Trial::new(code, observe)?;
    trial.step("removing unreachable blocks", |editor| _ = editor.remove_unreachable_blocks())?;
    trial.step("splitting edges", |editor| {
        edges(editor).into_iter().for_each(|edge| _ = editor.split_edge(edge));
    })?;
    trial.step("bypassing empty blocks", |editor| {
        blocks(editor).into_iter().for_each(|block| _ = editor.bypass_block(block));
    })?;
    trial.step("splitting blocks and moving instructions", split_blocks)?;
    trial.step("adding joins", add_joins)?;
    trial.step("merging blocks", |editor| {
        for block in blocks(editor) {
            while editor.contains(block) && editor.merge_successor(block) {}
        }
    })?;
    trial.step("copying blocks", |editor| {
        for block in blocks(editor) {
            let edge = editor.incoming_edges(block).nth(1);
            edge.and_then(|edge| editor.clone_blocks(&[block], &[edge]));
        }
    })?;
    trial.step("promoting slots", |editor| _ = editor.promote_slots(Method::default()))?;
    trial.step("folding constant branches", |editor| {
        for block in blocks(editor) {
            editor.taken_edge(block).map(|edge| editor.make_jump(edge));
        }
    })?;
    trial.step("adding dispatches", add_dispatches)?;
    trial.last_step("leaving SSA form", Editor::leave_ssa)
}

/// Checks that an adapter writes each operation as it describes it. It changes the function, so give it a
/// copy.
///
/// It replaces every instruction: by a new one with the same description where the IR's
/// [`Target`](meetpoint::edit::Target) can make that, and otherwise by a copy. The function must then
/// read back as it was, and give the same `observe`, as for [`editing`].
pub fn round_trip<C, T>(code: &mut C, observe: impl FnMut(&C) -> T) -> Result<(), Failure>
where
    C: WriteBack<Block: Debug, Inst: Debug, Value: Debug> + ?Sized,
    T: PartialEq + Debug,
{
    let mut trial = Trial::new(code, observe)?;
    trial.step("copying every instruction", |editor| {
        editor.all_instructions().into_iter().for_each(|inst| copy(editor, inst));
    })?;
    trial.step("rebuilding every instruction", |editor| {
        editor.all_instructions().into_iter().for_each(|inst| rebuild(editor, inst));
    })
}

fn copy(editor: &mut Editor, inst: Inst) {
    if let Some(copy) = editor.copy_before(inst, inst) {
        take_place(editor, inst, copy);
    }
}

fn take_place(editor: &mut Editor, old: Inst, new: Inst) {
    for index in 0..editor.results(old).len() {
        editor.replace_value(editor.results(old)[index], editor.results(new)[index]);
    }
    editor.remove_instruction(old);
}

fn rebuild(editor: &mut Editor, inst: Inst) {
    let (op, flags, block) = (editor.op(inst), editor.flags(inst), editor.block_of(inst));
    let operands = Vec::from_iter(editor.operands_of(inst));
    let is_ordinary = !editor.behavior_of(inst).intersects(Behavior::EFFECTS | Behavior::PINNED);
    match op {
        Op::Jump | Op::Branch | Op::Switch if flags == Flags::NONE => {
            let targets = Vec::from_iter(editor.successors_of(block));
            let rows = Vec::from_iter(
                editor.edges_from(block).map(|it| Vec::from_iter(editor.inputs(it))),
            );
            if editor.edges_from(block).all(|edge| editor.can_redirect(edge, editor.target(edge))) {
                editor.set_terminator(block, op, &operands, &targets, |slot, at| rows[slot][at]);
            }
        }
        // A new access has the target's flags.
        Op::Load | Op::Store if is_ordinary && flags == editor.target_ir().access_flags => {
            let (ty, access) =
                (editor.ty(editor.result(inst).unwrap_or(operands[0])), *editor.access(inst));
            if let Some(new) = editor.build_access(inst, op, ty, access, &operands) {
                take_place(editor, inst, new);
            }
        }
        // The IR has not said how far it steps.
        Op::Offset if operands.iter().any(|&it| editor.ty(it) == Type::UNKNOWN) => {}
        Op::Load | Op::Opaque | Op::Call => {}
        _ if is_ordinary => {
            _ = editor.rebuild(inst, op, flags.without(Flags::ANNOTATED), &operands)
        }
        _ => {}
    }
}

fn blocks(editor: &Editor) -> Vec<Block> {
    editor.layout().collect()
}

fn edges(editor: &Editor) -> Vec<Edge<Block>> {
    editor.layout().flat_map(|block| editor.edges_from(block)).collect()
}

/// Cuts each block in three, and moves the middle part's instructions to the first.
fn split_blocks(editor: &mut Editor) {
    for head in blocks(editor) {
        let insts = Vec::from_iter(editor.instructions_of(head));
        let [first, second] = [1, 2].map(|thirds| (insts.len() - 1) * thirds / 3);
        let is_split = editor.split_block(insts[second]).is_some();
        if is_split && first < second && editor.split_block(insts[first]).is_some() {
            editor.move_instructions(&Vec::from_iter(
                insts[first..second].iter().map(|&it| (it, head)),
            ));
        }
    }
}

/// In each block, leads one read of a value from an earlier block through a new join.
fn add_joins(editor: &mut Editor) {
    for block in blocks(editor) {
        // Not every IR lets a branch pass its own result, or lets a join stand before a landing pad.
        let is_earlier = |&value: &_| {
            editor.home(value).is_some_and(|home| home != block)
                && editor.definition(value).is_none_or(|inst| editor.next(inst).is_some())
        };
        let read = |inst| Some((inst, editor.operands_of(inst).find(is_earlier)?));
        let read =
            editor.instructions_of(block).find_map(read).filter(|_| !editor.is_pinned(block));
        let Some((inst, value)) = read else { continue };
        if let Some(join) = editor.add_join(block, value, |_| value) {
            editor.replace_uses(inst, |old| (old == value).then_some(join));
        }
    }
}

/// Puts a dispatch on each edge, whose selector picks the way on rather than a loop that never ends.
fn add_dispatches(editor: &mut Editor) {
    let width = editor.target_ir().selector_width;
    if !editor.can_make(Op::Switch, Flags::NONE, Type::Int(width)) {
        return;
    }
    for (edge, case) in edges(editor).into_iter().zip([1, 0, 2].into_iter().cycle()) {
        let Some(onward) = editor.split_edge(edge) else { continue };
        let Some(block) = editor.split_edge(edge) else { continue };
        // By slot. The cases start at zero, so a table needs no arithmetic on the selector.
        let numbers = [2, 0, 1].map(|number| editor.integer(Int::new(width, number)));
        let selector = editor.add_typed_join(block, Type::Int(width), |_, _| numbers[case]);
        let passed = Vec::from_iter(editor.inputs(Edge { from: block, slot: 0 }));
        let (own, mut targets) = (editor.joins(block).to_vec(), [block; 3]);
        targets[case] = onward;
        let input = |slot, at: usize| if slot == case { passed[at] } else { own[at] };
        editor.set_terminator(
            block,
            Op::Switch,
            &[selector, numbers[1], numbers[2]],
            &targets,
            input,
        );
    }
}
