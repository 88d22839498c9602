//! What the branches above a point of the walk have shown.

use alloc::vec;
use alloc::vec::Vec;

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Op, Predicate, Term};

use crate::facts::Fact;

/// How many of the latest facts about a value a question is put to.
const MOST_FACTS: usize = 8;

struct Entry {
    fact: Fact,
    /// What can stand for its left side.
    equal: Option<Value>,
    scope_end: u32,
    /// The one before it about the same value.
    outer: Option<u32>,
}

pub(super) struct Known {
    stack: Vec<Entry>,
    /// By value: the place in `stack` of the latest fact that has it on the left.
    latest: Vec<Option<u32>>,
}

impl Known {
    pub(super) fn new(editor: &Editor) -> Self {
        Self { stack: Vec::new(), latest: vec![None; editor.value_count()] }
    }

    /// Forgets what holds only before `position`.
    #[inline]
    pub(super) fn advance_to(&mut self, position: u32) {
        while self.stack.last().is_some_and(|entry| entry.scope_end <= position) {
            if let Some(Entry { fact, outer, .. }) = self.stack.pop() {
                self.latest[fact.left.index()] = outer;
            }
        }
    }

    pub(super) fn learn(&mut self, editor: &mut Editor, fact: Fact, scope_end: u32) {
        let (left, ty) = (fact.left, editor.ty(fact.left));
        if editor.constant(left).is_some() {
            return;
        }
        // An address that equals another may not access what that does, even if it is an integer.
        let is_number = ty.width().is_some() && editor.target_ir().address != Some(ty);
        let equal = match (fact.right, fact.constant(editor)) {
            _ if editor.definition(left).is_some_and(|it| editor.op(it) == Op::Slot) => None,
            (_, Some(it)) if is_number || it.as_int().is_none_or(|it| it.is_zero()) => {
                Some(editor.intern(it))
            }
            (Term::Value(right), _) if is_number && fact.predicate == Predicate::Eq => Some(right),
            _ => None,
        };
        self.latest.resize(self.latest.len().max(left.index() + 1), None);
        let outer = self.latest[left.index()].replace(self.stack.len() as u32);
        let equal = equal.or_else(|| self.stack[outer? as usize].equal);
        self.stack.push(Entry { fact, equal, scope_end, outer });
    }

    #[inline]
    fn entry(&self, value: Value) -> Option<&Entry> {
        Some(&self.stack[(*self.latest.get(value.index())?)? as usize])
    }

    /// A simpler value that `value` is here.
    #[inline]
    pub(super) fn equal(&self, editor: &Editor, value: Value) -> Option<Value> {
        if self.stack.is_empty() {
            return None;
        }
        let equal = |value| self.entry(value)?.equal;
        let arm = || {
            let [condition, first, second] = editor.matches(value, Op::Select)?;
            Some(if editor.int(equal(condition)?)?.is_zero() { second } else { first })
        };
        let found = editor.resolve(equal(value).or_else(arm)?);
        (editor.constant(found).is_some() || editor.home(found).is_some()).then_some(found)
    }

    /// Whether anything is known of `value`.
    #[inline]
    pub(super) fn has_facts(&self, value: Value) -> bool {
        self.entry(value).is_some()
    }

    /// Whether `question` holds here, if that is known.
    pub(super) fn decides(&self, question: &Fact) -> Option<bool> {
        let outer = |entry: &&Entry| Some(&self.stack[entry.outer? as usize]);
        let entries = core::iter::successors(self.entry(question.left), outer);
        entries.take(MOST_FACTS).find_map(|entry| entry.fact.decides(question))
    }
}
