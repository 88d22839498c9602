//! Building a value in its final place, and not in a temporary that is then copied there.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Op};
use meetpoint::memory::{AliasInfoOf, ClobberSearchOf, MemoryState, Place};
use rustc_hash::FxBuildHasher;

use super::is_unchecked;

/// How many instructions may lie between the first use of a temporary and its copy.
const BUDGET: usize = 128;

/// The instructions that read an address in a slot.
#[derive(Default)]
struct Mentions {
    marks: Vec<Inst>,
    others: usize,
}

/// A mark, and how many instructions of a run come after it.
type Mark = (Inst, usize);

struct Merger<'e> {
    editor: &'e mut Editor,
    aliases: AliasInfoOf<Editor>,
    search: ClobberSearchOf<Editor>,
    mentions: HashMap<u32, Mentions, FxBuildHasher>,
    /// The instructions whose places have changed, so that the analyses are wrong about them.
    changed: HashSet<Inst, FxBuildHasher>,
    changed_slots: HashSet<u32, FxBuildHasher>,
}

pub(super) fn build_in_place(editor: &mut Editor) {
    let insts = editor.all_instructions();
    let copies =
        Vec::from_iter(insts.iter().copied().filter(|&inst| temporary_of(editor, inst).is_some()));
    if copies.is_empty() {
        return;
    }
    let (aliases, search) = (editor.analyses().alias_info(), editor.analyses().clobber_search());
    let mut mentions = HashMap::<_, Mentions, _>::default();
    let slot_of = |value| aliases.object_of(value).slot();
    for inst in insts {
        for slot in editor.operands_of(inst).filter_map(slot_of) {
            match editor.op(inst) {
                Op::LifetimeStart | Op::LifetimeEnd => {
                    mentions.entry(slot).or_default().marks.push(inst)
                }
                _ => mentions.entry(slot).or_default().others += 1,
            }
        }
    }
    let inputs =
        editor.layout().flat_map(|it| editor.edges_from(it)).flat_map(|it| editor.inputs(it));
    inputs.filter_map(slot_of).for_each(|slot| mentions.entry(slot).or_default().others += 1);
    let (changed, changed_slots) = Default::default();
    let mut this = Merger { editor, aliases, search, mentions, changed, changed_slots };
    copies.into_iter().for_each(|copy| _ = this.merge(copy));
}

/// The slot that `copy` reads all of, if its target is aligned at least as well.
fn temporary_of(editor: &Editor, copy: Inst) -> Option<Value> {
    let [_, source, length] =
        editor.operand_array(copy).filter(|_| editor.op(copy) == Op::CopyMemory)?;
    let slot = editor.access(editor.definition(source).filter(|&it| editor.op(it) == Op::Slot)?);
    let is_whole = editor.int(length)?.to_u64()? == u64::from(slot.size);
    (is_whole && slot.align <= editor.access(copy).align.max(1) && is_unchecked(editor, copy))
        .then_some(source)
}

/// Whether `place` lies in a slot that nothing has written, before the access `inst`, since it came into use.
pub(super) fn is_undefined(
    editor: &Editor,
    aliases: &AliasInfoOf<Editor>,
    search: &mut ClobberSearchOf<Editor>,
    place: &Place,
    inst: Inst,
) -> bool {
    let Some(slot) = place.slot() else { return false };
    match search.clobber_of(place, inst) {
        // An argument that is a copy starts with what was passed.
        Some(MemoryState::Entry) => {
            let arguments = editor.entry_blocks().iter().flat_map(|&entry| editor.joins(entry));
            arguments.into_iter().all(|&argument| aliases.object_of(argument).slot() != Some(slot))
        }
        Some(MemoryState::Def(mark)) => {
            matches!(editor.op(mark), Op::LifetimeStart | Op::LifetimeEnd)
                && aliases.places(mark).first().and_then(Place::slot) == Some(slot)
        }
        _ => false,
    }
}

impl Merger<'_> {
    fn merge(&mut self, copy: Inst) -> Option<()> {
        let editor = &*self.editor;
        let (temporary, target) = (temporary_of(editor, copy)?, editor.operand(copy, 0));
        let &[to, from] = self.aliases.places(copy) else { return None };
        let (slot, size) = from.slot().zip(from.size())?;
        let (to, from) = (to.part(0..size), from.part(0..size));
        let is_known =
            [Some(slot), to.slot()].iter().flatten().all(|it| !self.changed_slots.contains(it));
        if !is_known
            || self.aliases.escapes(&from)
            || to.slot() == Some(slot)
            || editor.ty(target) != editor.ty(temporary)
        {
            return None;
        }
        let (run, mark) = self.run_before(copy, slot, &to)?;
        let start = run.iter().rposition(|&inst| !self.aliases.places(inst).is_empty())?;
        let (first, aliases, search) = (run[start], &self.aliases, &mut self.search);
        let may_leave = |&inst: &Inst| {
            editor.behavior_of(inst).intersects(Behavior::TRAPS | Behavior::MAY_NOT_RETURN)
                || editor.next(inst).is_none() && editor.out_degree(editor.block_of(inst)) > 1
        };
        // What was undefined in the temporary may be poison in the target.
        let reads_back = |&inst: &Inst| {
            let is_read = |it: &Place| it.is_read() && it.slot() == Some(slot);
            editor.target_ir().has_poison
                && !editor.op(inst).is_opaque()
                && aliases.places(inst).iter().any(is_read)
        };
        // If the run can be left early, nothing may miss what the target held.
        let shows_target = run.iter().any(|inst| may_leave(inst) || reads_back(inst));
        let is_safe = is_undefined(editor, aliases, search, &from, first)
            && (!shows_target || is_undefined(editor, aliases, search, &to, first));
        // The target's address is computed before the copy, so it is there in time unless that is in the run.
        let home = editor.home(target).filter(|_| editor.definition(target).is_none());
        let is_late = |&inst: &Inst| {
            editor.results(inst).contains(&target)
                || editor.next(inst).is_none()
                    && home.is_some_and(|home| {
                        editor.successors_of(editor.block_of(inst)).any(|it| it == home)
                    })
        };
        if !is_safe
            || run.iter().any(is_late)
            || editor.behavior_of(first).contains(Behavior::LEADS_BLOCK)
        {
            return None;
        }
        let marks = core::mem::take(&mut self.mentions.get_mut(&slot)?.marks);
        let editor = &mut *self.editor;
        mark.filter(|it| it.1 <= start).inspect(|it| editor.move_before(it.0, first));
        for &inst in &run {
            // Their tags spoke of the temporary.
            if self.aliases.places(inst).iter().any(|place| place.slot() == Some(slot)) {
                editor.drop_local_promises(inst);
            }
            editor.replace_uses(inst, |it| (it == temporary).then_some(target));
        }
        marks
            .into_iter()
            .chain([copy])
            .chain(editor.definition(temporary))
            .for_each(|inst| editor.remove_instruction(inst));
        self.changed.extend(run);
        self.changed_slots.extend([Some(slot), to.slot()].into_iter().flatten());
        Some(())
    }

    /// The straight run of instructions that leads to `copy` from the first mention of `slot`, backwards, if
    /// it holds all the others and leaves the `target` alone. Also a mark in it that brings that into use.
    fn run_before(
        &self,
        copy: Inst,
        slot: u32,
        target: &Place,
    ) -> Option<(Vec<Inst>, Option<Mark>)> {
        let editor = &*self.editor;
        let (mut left, mut run, mut mark) =
            (self.mentions.get(&slot)?.others - 1, Vec::new(), None);
        let mut inst = copy;
        while left > 0 {
            let block = editor.block_of(inst);
            let edge = editor
                .incoming_edges(block)
                .next()
                .filter(|_| editor.in_degree(block) == 1 && !editor.is_entry(block));
            inst = editor.previous(inst).or_else(|| Some(editor.terminator(edge?.from)))?;
            let is_near = |place| self.aliases.separation_in_one_iteration(place, target).is_none();
            let places = self.aliases.places(inst);
            let marks =
                |slot| places.first().is_some_and(|it| it.slot().is_some() && it.slot() == slot);
            let is_whole = || {
                editor.definition(editor.operand(inst, 0)).is_some_and(|it| {
                    editor.op(it) == Op::Slot && editor.operand(copy, 0) == editor.operand(inst, 0)
                })
            };
            match editor.op(inst) {
                _ if run.len() == BUDGET || self.changed.contains(&inst) => return None,
                Op::LifetimeStart if mark.is_none() && marks(target.slot()) && is_whole() => {
                    mark = Some((inst, run.len()))
                }
                Op::LifetimeStart | Op::LifetimeEnd if marks(Some(slot)) => return None,
                _ if places.iter().any(is_near) => return None,
                op => {
                    let own = editor
                        .operands_of(inst)
                        .filter(|&it| self.aliases.object_of(it).slot() == Some(slot));
                    let count = own.count();
                    // A compare could tell that the two have become one.
                    if count > 0 && matches!(op, Op::Compare(_)) {
                        return None;
                    }
                    left = left.checked_sub(count)?;
                    run.push(inst);
                }
            }
        }
        Some((run, mark))
    }
}
