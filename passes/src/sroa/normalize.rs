//! Making plain loads and stores of the accesses that would keep a slot from being split: those of
//! tuples, and loads through a select or a join.

use alloc::vec::Vec;

use hashbrown::HashMap;
use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Flags, Op};
use rustc_hash::FxBuildHasher;

use super::survey::Survey;
use crate::builder::{Address, Builder, can_step};
use crate::extents::is_dereferenceable;

/// The most edges into a join whose loads are moved onto them, and the most loads.
const MOST_EDGES: usize = 16;
const MOST_LOADS: usize = 16;

/// A load at a constant distance from a select or a join.
struct Load {
    inst: Inst,
    /// The instruction that adds to the address, which nothing else reads.
    step: Option<Inst>,
    offset: u32,
    /// Whether it is in the block of a join, after nothing with a side effect.
    is_early: bool,
}

pub(super) fn normalize(editor: &mut Editor, survey: &Survey) {
    for &(inst, _) in survey.tuples.iter().filter(|it| !survey.slots[it.1].must_stay) {
        split_tuple(editor, inst);
    }
    let merges = survey.merges.iter().filter(|it| !survey.slots[it.1].must_stay);
    let mut loads =
        HashMap::<_, _, FxBuildHasher>::from_iter(merges.clone().map(|it| (it.0, Vec::new())));
    for block in editor.layout().filter(|_| merges.clone().next().is_some()) {
        let mut is_early = true;
        for inst in editor.instructions_of(block) {
            if let Some((base, load)) = load_of(editor, inst) {
                let is_early = is_early && editor.home(base) == Some(block);
                loads.entry(base).and_modify(|loads| loads.push(Load { is_early, ..load }));
            }
            is_early = is_early && editor.next(inst).is_some() && editor.is_removable(inst);
        }
    }
    for &(merge, _) in merges {
        let Some(loads) = loads.remove(&merge) else { continue };
        if loads.len() != editor.use_count(merge) || loads.len() > MOST_LOADS {
            continue;
        }
        match (editor.definition(merge), editor.home(merge)) {
            (Some(select), _) => load_both_arms(editor, survey, select, &loads),
            (None, Some(block)) => load_on_edges(editor, survey, block, merge, &loads),
            (None, None) => {}
        }
    }
}

fn split_tuple(editor: &mut Editor, inst: Inst) {
    let (fields, access) = (editor.fields(inst).to_vec(), *editor.access(inst));
    let (result, flags) = (editor.result(inst), editor.target_ir().access_flags);
    let pointer = editor.operand(inst, result.is_none().into());
    let mut tuple = result.unwrap_or_else(|| editor.operand(inst, 0));
    let ty = editor.ty(tuple);
    let can_split = (0..).zip(&fields).all(|(index, field)| {
        editor.can_make(editor.op(inst), flags, field.ty)
            && editor.can_make(Op::Extract(index), Flags::NONE, field.ty)
            && editor.can_make(Op::Insert(index), Flags::NONE, ty)
    });
    let has_own_order = editor.flags(inst) & Flags::BYTE_ORDER == flags & Flags::BYTE_ORDER;
    if !can_split || !has_own_order || access.offset != 0 || !can_step(editor, pointer) {
        return;
    }
    tuple = if result.is_some() { editor.undefined(ty) } else { tuple };
    let mut at = Builder { editor, next: inst };
    for (index, field) in (0..).zip(fields).filter(|(_, field)| field.size > 0) {
        let address = at.step(Address { pointer, align: access.align.max(1) }, field.offset);
        if result.is_some() {
            let value = at.load(address, field.size, field.ty, Flags::NONE);
            tuple = at.build(Op::Insert(index), ty, &[tuple, value]);
        } else {
            let value = at.build(Op::Extract(index), field.ty, &[tuple]);
            at.store(value, address, field.size);
        }
    }
    result.into_iter().for_each(|result| editor.replace_value(result, tuple));
    editor.remove_instruction(inst);
}

/// If `inst` is a load that can be made anew elsewhere: the value that its address is computed from.
fn load_of(editor: &Editor, inst: Inst) -> Option<(Value, Load)> {
    let result = editor.result(inst).filter(|_| editor.op(inst) == Op::Load)?;
    let (flags, own) = (editor.target_ir().access_flags, editor.flags(inst));
    let is_plain = !own.intersects(Flags::NARROW | Flags::BYTEWISE)
        && own & Flags::BYTE_ORDER == flags & Flags::BYTE_ORDER
        && !editor.behavior_of(inst).intersects(Behavior::EFFECTS | Behavior::PINNED)
        && editor.can_make(Op::Load, flags, editor.ty(result))
        && editor.can_join(result);
    let (mut base, mut step) = (editor.operand(inst, 0), None);
    let mut offset = i64::from(editor.access(inst).offset);
    if let Some([inner, by]) =
        editor.matches(base, Op::Offset).filter(|_| editor.use_count(base) == 1)
    {
        (step, base) = (editor.definition(base), inner);
        offset = offset.checked_add(editor.int(by)?.to_i64()?)?;
    }
    let offset = u32::try_from(offset).ok().filter(|_| is_plain && can_step(editor, base))?;
    Some((base, Load { inst, step, offset, is_early: false }))
}

/// Whether `load` could read from `base` anywhere in the function.
fn is_valid(editor: &Editor, survey: &Survey, base: Value, load: &Load) -> bool {
    let mut access = *editor.access(load.inst);
    access.offset = load.offset.try_into().unwrap_or(i32::MAX);
    match survey.place_of(editor, base) {
        Some(place) => {
            !survey.slots[place.slot].must_stay
                && survey.within(place, load.offset.into(), access.size).is_some()
        }
        None => is_dereferenceable(editor, base, &access),
    }
}

/// Makes `load` anew from `base`, before `next`.
fn load_from(editor: &mut Editor, next: Inst, base: Value, load: &Load) -> Value {
    let (size, ty) = (editor.access(load.inst).size, editor.ty(editor.results(load.inst)[0]));
    let mut at = Builder { editor, next };
    let address = at.step(Address { pointer: base, align: 1 }, load.offset);
    at.load(address, size, ty, Flags::NONE)
}

fn replace(editor: &mut Editor, load: &Load, with: Value) {
    editor.replace_instruction(load.inst, with);
    load.step.into_iter().for_each(|step| editor.remove_instruction(step));
}

fn load_both_arms(editor: &mut Editor, survey: &Survey, select: Inst, loads: &[Load]) {
    let Some([condition, first, second]) = editor.operand_array(select) else { return };
    let can_speculate = |load: &Load| {
        [first, second].iter().all(|&arm| is_valid(editor, survey, arm, load))
            && editor.can_make(Op::Select, Flags::NONE, editor.ty(editor.results(load.inst)[0]))
    };
    if !loads.iter().all(can_speculate) {
        return;
    }
    for load in loads {
        let [first, second] = [first, second].map(|arm| load_from(editor, load.inst, arm, load));
        let ty = editor.ty(first);
        let value =
            Builder { editor, next: load.inst }.build(Op::Select, ty, &[condition, first, second]);
        replace(editor, load, value);
    }
    editor.remove_instruction(select);
}

fn load_on_edges(editor: &mut Editor, survey: &Survey, block: Block, join: Value, loads: &[Load]) {
    let index = editor.joins(block).iter().take(4 * MOST_EDGES).position(|&it| it == join);
    let is_narrow = editor.in_degree(block) <= MOST_EDGES && !editor.is_entry(block);
    let Some(index) = index.filter(|_| is_narrow) else { return };
    let inputs = |editor: &Editor| {
        Vec::from_iter(editor.incoming_edges(block).map(|it| (it.from, editor.input(it, index))))
    };
    let can_move = |load: &Load| {
        load.is_early
            && inputs(editor).into_iter().all(|(from, input)| {
                input != join
                    && !editor.is_made(input)
                    && match editor.op(editor.terminator(from)) {
                        Op::Jump if editor.flags(load.inst).contains(Flags::UNCHECKED) => true,
                        Op::Jump | Op::Branch | Op::Switch => is_valid(editor, survey, input, load),
                        _ => false,
                    }
            })
    };
    if !loads.iter().all(can_move) {
        return;
    }
    for load in loads {
        // Parallel edges that passed the same must go on doing so.
        let (edges, mut loaded) = (inputs(editor), HashMap::<_, _, FxBuildHasher>::default());
        for &(from, input) in &edges {
            loaded
                .entry((from, input))
                .or_insert_with(|| load_from(editor, editor.terminator(from), input, load));
        }
        let mut values = edges.iter().map(|edge| loaded[edge]);
        let input = |_| values.next().expect("each edge has an input");
        let new = editor.add_join(block, editor.results(load.inst)[0], input);
        replace(editor, load, new.expect("a join can hold it"));
    }
    editor.remove_joins(block, |it| it == join);
}
