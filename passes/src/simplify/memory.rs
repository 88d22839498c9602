//! Whether memory is still as an earlier access left it.
//!
//! This goes by the addresses as the walk has simplified them, so it cannot use the core's analysis,
//! which is made beforehand. It knows nothing of escapes or of what a call touches: `gvn` does.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use meetpoint::edit::{Block, Editor, Inst, Value};
use meetpoint::meaning::{Behavior, Constant, Flags, Object, Op};

/// How many blocks, edges and instructions one question may look at.
const BUDGET: usize = 128;

/// How many steps an address is followed.
const MOST_STEPS: usize = 6;

/// Offsets and sizes stay below this, so that no two differ by a full turn of a 32-bit address.
const FARTHEST: i64 = 1 << 30;

const CHANGES_MEMORY: Behavior = Behavior::WRITES_MEMORY
    .union(Behavior::EFFECTS)
    .union(Behavior::BARRIER)
    .union(Behavior::CHANGES_CONTEXT);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Unknown,
    /// What the caller points to, which is no slot.
    Argument,
    Slot(Value),
    Named(Object),
}

/// The bytes that an instruction accesses.
#[derive(Clone, Copy)]
pub(super) struct Place {
    root: Root,
    /// The nearest address that is no constant step from another.
    pub(super) anchor: Value,
    pub(super) offset: i32,
    /// Zero for any part of the object.
    pub(super) size: u32,
    region: Option<u32>,
}

impl Place {
    /// What `inst` accesses through its operand at `index`.
    pub(super) fn new(editor: &Editor, inst: Inst, index: usize) -> Self {
        let access = editor.access(inst);
        let (mut anchor, mut offset) = (editor.operand(inst, index), i64::from(access.offset));
        let mut base = anchor;
        for _ in 0..MOST_STEPS {
            let Some(step) = editor.definition(base) else { break };
            let bytes = || editor.int(editor.operand(step, 1)).filter(|it| it.width() >= 32);
            let bytes = match editor.op(step) {
                Op::Offset => bytes().filter(|_| editor.operand_count(step) == 2),
                Op::Add if bytes().is_some() => bytes(),
                _ => break,
            };
            let is_placed = base == anchor;
            base = editor.operand(step, 0);
            let sum = bytes.and_then(|bytes| bytes.to_i64()?.checked_add(offset));
            if let Some(sum) = sum.filter(|sum| is_placed && (-FARTHEST..FARTHEST).contains(sum)) {
                (anchor, offset) = (base, sum);
            }
        }
        let is_plain = matches!(editor.op(inst), Op::Load | Op::Store)
            && offset.abs().max(access.size.into()) < FARTHEST;
        let size = if is_plain { access.size } else { 0 };
        Self {
            root: root(editor, base),
            anchor,
            offset: offset as i32,
            size,
            region: access.region,
        }
    }

    fn may_overlap(&self, other: &Self) -> bool {
        use Root::*;
        let may_share_object = match (self.root, other.root) {
            (Unknown, _) | (_, Unknown) => true,
            (Argument, Named(object)) | (Named(object), Argument) => {
                !matches!(object, Object::Slot(_))
            }
            (a, b) => a == b,
        };
        let is_before = |a: &Self, b: &Self| a.offset + a.size as i32 <= b.offset;
        let are_side_by_side = self.anchor == other.anchor
            && self.size.min(other.size) > 0
            && (is_before(self, other) || is_before(other, self));
        may_share_object
            && !are_side_by_side
            && self.region.zip(other.region).is_none_or(|(a, b)| a == b)
    }
}

fn root(editor: &Editor, base: Value) -> Root {
    match (editor.constant(base), editor.definition(base)) {
        (Some(Constant::Pointer(pointer)), _) if !matches!(pointer.object, Object::Alias(_)) => {
            Root::Named(pointer.object)
        }
        (_, Some(inst))
            if editor.op(inst) == Op::Slot && !editor.flags(inst).contains(Flags::ESCAPED) =>
        {
            Root::Slot(base)
        }
        _ if editor.is_argument(base)
            && editor.home(base).is_some_and(|entry| editor.in_degree(entry) == 0) =>
        {
            Root::Argument
        }
        _ => Root::Unknown,
    }
}

/// What an instruction may write: a place, or anything.
type Write = Option<Place>;

#[inline]
fn write_of(editor: &Editor, inst: Inst, behavior: Behavior) -> Option<Write> {
    let changes = behavior & CHANGES_MEMORY;
    (changes != Behavior::PURE).then(|| match editor.op(inst) {
        _ if changes != Behavior::WRITES_MEMORY => None,
        Op::Store => Some(Place::new(editor, inst, 1)),
        Op::CopyMemory | Op::FillMemory | Op::LifetimeStart | Op::LifetimeEnd => {
            Some(Place::new(editor, inst, 0))
        }
        _ => None,
    })
}

/// A point that the walk has passed: a block, and how many writes had been met.
#[derive(Clone, Copy)]
pub(super) struct Moment(Block, u32);

/// The writes that the walk has met.
pub(super) struct Writes {
    all: Vec<Write>,
    /// Those of each block that has been walked to its end.
    of_block: Vec<Option<Range<u32>>>,
    /// Where those of the present block start.
    start: u32,
    /// The last search that reached each block.
    reached_by: Vec<u32>,
    searches: u32,
    pending: Vec<Block>,
}

impl Writes {
    pub(super) fn new(editor: &Editor) -> Self {
        let (all, start, searches, pending) = Default::default();
        let count = editor.block_count();
        Self {
            all,
            of_block: vec![None; count],
            start,
            reached_by: vec![0; count],
            searches,
            pending,
        }
    }

    #[inline]
    pub(super) fn note(&mut self, editor: &Editor, inst: Inst, behavior: Behavior) {
        self.all.extend(write_of(editor, inst, behavior));
    }

    pub(super) fn has_walked(&self, block: Block) -> bool {
        self.of_block[block.index()].is_some()
    }

    pub(super) fn end_block(&mut self, block: Block) {
        let end = self.all.len() as u32;
        self.of_block[block.index()] = Some(core::mem::replace(&mut self.start, end)..end);
    }

    #[inline]
    pub(super) fn now(&self, block: Block) -> Moment {
        Moment(block, self.all.len() as u32)
    }

    /// Whether nothing may write `place` between `then` and this point of `block`, which `then` dominates.
    ///
    /// No such path computes the anchor of `place` again, so offsets from it can be compared.
    pub(super) fn is_unchanged(
        &mut self,
        editor: &Editor,
        place: &Place,
        then: Moment,
        block: Block,
    ) -> bool {
        let mut budget = BUDGET;
        let mut spares = |write: Option<Write>| {
            budget = budget.saturating_sub(1);
            budget > 0 && write.is_none_or(|it| it.is_some_and(|it| !it.may_overlap(place)))
        };
        let start = if then.0 == block { then.1 } else { self.start };
        if !self.all[start as usize..].iter().rev().all(|&write| spares(Some(write))) {
            return false;
        }
        self.searches += 1;
        self.pending.clear();
        self.pending.extend((then.0 != block).then_some(block));
        while let Some(next) = self.pending.pop() {
            for from in editor.incoming_edges(next).map(|edge| edge.from) {
                let is_new = self.reached_by[from.index()] != self.searches;
                self.reached_by[from.index()] = self.searches;
                let is_clear = match self.of_block[from.index()].clone() {
                    _ if !is_new => true,
                    Some(Range { start, end }) => {
                        let start = if from == then.0 { then.1 } else { start };
                        let mut writes = self.all[start as usize..end as usize].iter();
                        writes.all(|&write| spares(Some(write)))
                    }
                    None => (editor.lines(from))
                        .all(|inst| spares(write_of(editor, inst, editor.behavior_of(inst)))),
                };
                if !is_clear || !spares(None) {
                    return false;
                }
                self.pending.extend((is_new && from != then.0).then_some(from));
            }
        }
        true
    }
}
