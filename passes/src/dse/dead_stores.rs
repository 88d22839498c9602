//! Removing the writes that nothing reads.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashSet;
use meetpoint::edit::{Block, Editor, Inst};
use meetpoint::meaning::{Behavior, Op};
use meetpoint::memory::{AliasInfoOf, Place};
use rustc_hash::FxBuildHasher;

use super::{is_plain, is_unchecked};
use crate::simplify::sweep::remove_unread;

/// How many blocks and events the walk from one write may look at.
const BUDGET: usize = 256;

/// An instruction that accesses memory, may not go on, or leaves the function.
#[derive(Clone, Copy)]
struct Event {
    inst: Inst,
    kind: Kind,
    may_stop: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It writes all of its first place.
    Overwrite,
    /// It makes all of its slot undefined.
    Mark,
    Return,
    Other,
    /// It has been found dead.
    Gone,
}

/// The bytes of a write that are not yet overwritten, in up to 64 equal chunks.
type Live = u64;

struct Finder<'e> {
    editor: &'e Editor,
    aliases: AliasInfoOf<Editor>,
    events: Vec<Event>,
    /// By block: its events. They lie in reverse postorder, and each block has a number in that.
    blocks: Vec<(Range<usize>, u32)>,
    /// By block: the last walk that came there, with what was live, before and after a back edge.
    seen: Vec<(usize, [Live; 2])>,
    pending: Vec<(Block, usize, Live, bool)>,
}

pub(super) fn remove(editor: &mut Editor) {
    let mut finder = Finder::new(editor);
    let (read, mut dead) = (finder.slots_that_are_read(), Vec::new());
    // Backwards, so that a copy that goes no longer keeps what it reads.
    for index in (0..finder.events.len()).rev() {
        let Event { inst, kind, .. } = finder.events[index];
        let Some(&place) = finder.aliases.places(inst).first().filter(|_| kind == Kind::Overwrite)
        else {
            continue;
        };
        let is_unread =
            place.slot().is_some_and(|slot| read.as_ref().is_some_and(|it| !it.contains(&slot)));
        if is_unchecked(editor, inst) && (is_unread || finder.is_dead(index, &place)) {
            finder.events[index].kind = Kind::Gone;
            dead.push(inst);
        }
    }
    let mut unread = Vec::new();
    for inst in dead {
        unread.extend(editor.operands_of(inst));
        editor.remove_instruction(inst);
    }
    remove_unread(editor, &mut unread);
}

impl<'e> Finder<'e> {
    fn new(editor: &'e Editor) -> Self {
        let aliases = editor.analyses().alias_info();
        let (mut events, mut blocks) = (Vec::new(), vec![(0..0, 0); editor.block_count()]);
        for (&block, number) in editor.dominators().reverse_postorder().iter().zip(0..) {
            let start = events.len();
            for inst in editor.instructions_of(block) {
                let is_exit = editor.next(inst).is_none() && editor.out_degree(block) == 0;
                let kind = match editor.op(inst) {
                    Op::Store | Op::CopyMemory | Op::FillMemory if is_plain(editor, inst) => {
                        Kind::Overwrite
                    }
                    Op::LifetimeStart | Op::LifetimeEnd => Kind::Mark,
                    Op::Return => Kind::Return,
                    _ => Kind::Other,
                };
                let may_stop =
                    editor.behavior_of(inst).intersects(Behavior::TRAPS | Behavior::MAY_NOT_RETURN)
                        || is_exit && !matches!(editor.op(inst), Op::Return | Op::Unreachable);
                if may_stop || kind != Kind::Other || !aliases.places(inst).is_empty() {
                    events.push(Event { inst, kind, may_stop });
                }
            }
            blocks[block.index()] = (start..events.len(), number);
        }
        let seen = vec![(usize::MAX, [0; 2]); blocks.len()];
        Self { editor, aliases, events, blocks, seen, pending: Vec::new() }
    }

    /// The slots that are read or escape anywhere, unless that may be any.
    fn slots_that_are_read(&self) -> Option<HashSet<u32, FxBuildHasher>> {
        let mut read = HashSet::default();
        for place in self.events.iter().flat_map(|event| self.aliases.places(event.inst)) {
            match place.slot() {
                Some(slot) if place.is_read() || self.aliases.escapes(place) => {
                    _ = read.insert(slot)
                }
                None if place.is_read() && place.is_everything() => return None,
                _ => {}
            }
        }
        Some(read)
    }

    /// Whether nothing can read the `place` that the event at `index` writes.
    fn is_dead(&mut self, index: usize, place: &Place) -> bool {
        let (editor, mut budget) = (self.editor, BUDGET);
        let all = place.size().map_or(Live::MAX, |size| chunks(place, 0..size.into(), false));
        self.pending.clear();
        self.pending.push((editor.block_of(self.events[index].inst), index + 1, all, false));
        while let Some((block, start, mut live, has_looped)) = self.pending.pop() {
            let (events, number) = self.blocks[block.index()].clone();
            for event in &self.events[start..events.end] {
                budget = budget.saturating_sub(1);
                let Some(left) = self.after(event, place, live, has_looped).filter(|_| budget > 0)
                else {
                    return false;
                };
                live = left;
                if live == 0 {
                    break;
                }
            }
            for next in editor.successors_of(block).filter(|_| live != 0) {
                let (events, next_number) = &self.blocks[next.index()];
                let is_back_edge = *next_number <= number;
                budget = budget.saturating_sub(1);
                if budget == 0 || is_back_edge && !self.is_private(place, editor.terminator(block))
                {
                    return false;
                }
                let (seen, has_looped) = (&mut self.seen[next.index()], has_looped || is_back_edge);
                if seen.0 != index {
                    *seen = (index, [0; 2]);
                }
                let new = live & !seen.1[usize::from(has_looped)];
                seen.1[usize::from(has_looped)] |= new;
                self.pending.extend((new != 0).then_some((next, events.start, new, has_looped)));
            }
        }
        true
    }

    fn is_private(&self, place: &Place, at: Inst) -> bool {
        place.slot().is_some() && !self.aliases.has_escaped(place, at)
    }

    /// What is live of `place` after `event`, unless that may read it.
    #[inline]
    fn after(&self, event: &Event, place: &Place, live: Live, has_looped: bool) -> Option<Live> {
        let places = self.aliases.places(event.inst);
        let bytes_of =
            |other: &Place| other.bytes_from(place).filter(|_| !has_looped || place.is_fixed());
        let may_read = |other: &Place| match bytes_of(other) {
            Some(bytes) => chunks(place, bytes, false) & live != 0,
            None if has_looped => self.aliases.separation(other, place).is_none(),
            None => self.aliases.separation_in_one_iteration(other, place).is_none(),
        };
        if event.kind == Kind::Gone {
            return Some(live);
        } else if event.may_stop && !self.is_private(place, event.inst)
            || places.iter().any(|it| it.is_read() && may_read(it))
        {
            return None;
        }
        match (event.kind, places.first()) {
            (Kind::Return, _) => place.slot().map(|_| 0),
            (Kind::Mark, Some(marked))
                if marked.slot().is_some() && marked.slot() == place.slot() =>
            {
                Some(0)
            }
            (Kind::Overwrite, Some(other)) => {
                Some(live & !bytes_of(other).map_or(0, |it| chunks(place, it, true)))
            }
            _ => Some(live),
        }
    }
}

/// The chunks of `place` that `bytes` touch, or only those that they cover `in_full`.
fn chunks(place: &Place, bytes: Range<i64>, in_full: bool) -> Live {
    let size = i64::from(place.size().unwrap_or(0));
    let chunk = ((size + 63) / 64).max(1);
    let (start, end) = (bytes.start.clamp(0, size), bytes.end.clamp(0, size));
    let first = if in_full { (start + chunk - 1) / chunk } else { start / chunk };
    let last = if in_full && end < size { end / chunk } else { (end + chunk - 1) / chunk };
    if first < last && start < end { (Live::MAX >> (64 - (last - first))) << first } else { 0 }
}
