//! The expressions that have been computed above a point of the walk.

use alloc::vec::Vec;

use hashbrown::HashMap;
use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Flags, Op, Type};
use rustc_hash::FxBuildHasher;

use super::memory::{Moment, Place};

/// An instruction with more operands is left to `gvn`.
const MOST_OPERANDS: usize = 6;

/// All that two instructions must share to give the same. Promises can be dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Expression {
    op: Op,
    flags: Flags,
    ty: Type,
    /// The key of an opaque instruction, or the size and the offset of an access.
    detail: u64,
    operands: [u32; MOST_OPERANDS],
}

impl core::hash::Hash for Expression {
    #[inline]
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        let [a, b, c, d, e, f] = self.operands.map(u64::from);
        (self.op, self.detail, (a << 32) | b, (c << 32) | d, (e << 32) | f).hash(state);
    }
}

impl Expression {
    /// What `inst` computes, whose first result is a `ty`.
    #[inline]
    pub(super) fn of(editor: &Editor, inst: Inst, ty: Type) -> Option<Self> {
        let (mut op, flags) = (editor.op(inst), editor.flags(inst).without(Flags::PROMISES));
        let detail = if op.is_opaque() { editor.key(inst)? } else { 0 };
        if editor.operand_count(inst) > MOST_OPERANDS || flags.contains(Flags::NEW_OBJECT) {
            return None;
        }
        let mut operands = [u32::MAX; MOST_OPERANDS];
        operands
            .iter_mut()
            .zip(editor.operands_of(inst))
            .for_each(|(to, it)| *to = it.index() as u32);
        if let Some(swapped) = op.swapped().filter(|_| operands[0] > operands[1]) {
            op = swapped;
            operands.swap(0, 1);
        }
        Some(Self { op, flags, ty, detail, operands })
    }

    /// What an access with these `flags` finds at `place`. One that has not failed stands for any other,
    /// however that would have.
    #[inline]
    pub(super) fn load(place: &Place, flags: Flags, ty: Type) -> Self {
        let mut operands = [u32::MAX; MOST_OPERANDS];
        operands[0] = place.anchor.index() as u32;
        let flags = flags & (Flags::BYTE_ORDER | Flags::NARROW | Flags::SIGNED);
        let detail = (u64::from(place.size) << 32) | u64::from(place.offset as u32);
        Self { op: Op::Load, flags, ty, detail, operands }
    }
}

/// A place where an expression is known.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    /// The instruction that computes it or stores it.
    pub(super) source: Inst,
    /// When it was last seen in memory.
    pub(super) seen: Moment,
    /// The position in the walk at which it no longer dominates.
    pub(super) scope_end: u32,
}

impl Occurrence {
    pub(super) fn value(&self, editor: &Editor) -> Value {
        editor
            .results(self.source)
            .first()
            .copied()
            .unwrap_or_else(|| editor.operand(self.source, 0))
    }
}

/// An expression in the table.
#[derive(Clone, Copy)]
pub(super) struct Slot(usize);

pub(super) struct Expressions {
    slots: HashMap<Expression, u32, FxBuildHasher>,
    /// By slot: the innermost occurrence.
    innermost: Vec<Option<u32>>,
    /// Each with the one that it hides.
    occurrences: Vec<(Occurrence, Option<u32>)>,
    /// The occurrences before this one are out of reach.
    first: u32,
}

impl Expressions {
    pub(super) fn new(editor: &Editor) -> Self {
        let room = editor.inst_count() / 2;
        let slots = HashMap::with_capacity_and_hasher(room, FxBuildHasher);
        let (innermost, occurrences) = (Vec::with_capacity(room), Vec::with_capacity(room));
        Self { slots, innermost, occurrences, first: 0 }
    }

    /// The innermost occurrence of `expression` that dominates `position`.
    #[inline]
    pub(super) fn find(
        &mut self,
        editor: &Editor,
        expression: Expression,
        position: u32,
    ) -> (Slot, Option<Occurrence>) {
        let slot = *self.slots.entry(expression).or_insert(self.innermost.len() as u32) as usize;
        if slot == self.innermost.len() {
            self.innermost.push(None);
        }
        while let Some(index) = self.innermost[slot].filter(|&index| index >= self.first) {
            let (found, outer) = self.occurrences[index as usize];
            if found.scope_end > position && !editor.is_removed(found.source) {
                return (Slot(slot), Some(found));
            }
            self.innermost[slot] = outer;
        }
        (Slot(slot), None)
    }

    #[inline]
    pub(super) fn add(&mut self, Slot(slot): Slot, occurrence: Occurrence) {
        let outer = self.innermost[slot].replace(self.occurrences.len() as u32);
        self.occurrences.push((occurrence, outer));
    }

    pub(super) fn forget_all(&mut self) {
        self.first = self.occurrences.len() as u32;
    }
}
