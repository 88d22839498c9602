//! One walk of the dominator tree, and how it numbers instructions.

use alloc::vec::Vec;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::joins::Guesses;
use super::keys::{Keys, Word};
use super::table::Interner;
use super::{Leader, Operation, Redundancy};
use crate::function::{Body, Def, Join};
use crate::index::{Block, Index, Inst, Packed, Table, Value, index_type};
use crate::meaning::{Behavior, Descriptions};

index_type! {
    /// An operator with the leaders of its operands.
    Expression
    /// A place where an expression is known.
    Occurrence
}

#[derive(Clone, Copy)]
struct OccurrenceData {
    /// The instruction that computes the expression or stores its result.
    source: Inst,
    /// The latest access that saw that result in memory.
    witness: Inst,
    /// The position in the walk at which it no longer dominates.
    scope_end: u32,
    /// The one that it hides.
    outer: Packed<Occurrence>,
}

/// Whether what the second access reads is as the first, which dominates it, left it.
pub(super) type IsUnchanged<'a> = &'a mut dyn FnMut(Inst, Inst) -> bool;

pub(super) struct Walk<'a> {
    pub(super) body: &'a Body,
    descriptions: &'a Descriptions,
    pub(super) keys: &'a Keys,
    pub(super) guesses: Guesses,
    /// The joins that were taken for equal before their back edges were numbered.
    pub(super) guessed: Vec<(Block, Join, Join)>,
    /// A value or a constant.
    pub(super) leaders: Table<Value, Word>,
    /// An instruction that stores each constant that is a leader.
    stores: HashMap<Word, Inst, FxBuildHasher>,
    expressions: Interner<Expression, Word>,
    innermost: Table<Expression, Packed<Occurrence>>,
    occurrences: Table<Occurrence, OccurrenceData>,
    /// The first join with each key.
    pub(super) joins: HashMap<Expression, Join, FxBuildHasher>,
    pub(super) key: Vec<Word>,
    pub(super) found: Vec<Redundancy<Block, Inst, Value>>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        body: &'a Body,
        descriptions: &'a Descriptions,
        keys: &'a Keys,
        guesses: Guesses,
    ) -> Self {
        let count = body.value_count();
        Self {
            body,
            descriptions,
            keys,
            guesses,
            guessed: Vec::new(),
            leaders: (0..count).map(Word::new).collect(),
            stores: HashMap::default(),
            expressions: Interner::with_capacity(count),
            innermost: Table::with_capacity(count),
            occurrences: Table::with_capacity(count),
            joins: HashMap::default(),
            key: Vec::new(),
            found: Vec::new(),
        }
    }

    #[inline]
    fn leader(&self, word: Word) -> Word {
        self.leaders.get(Value(word.0)).copied().unwrap_or(word)
    }

    #[inline]
    pub(super) fn expression(&mut self) -> Expression {
        let expression = self.expressions.intern(&self.key);
        if expression == self.innermost.end() {
            self.innermost.push(Packed::NONE);
        }
        expression
    }

    pub(super) fn replace(&mut self, value: Value, word: Word, leader: Leader<Inst, Value>) {
        let Some(def) = self.body.definitions().only(value) else { return };
        self.leaders[value] = word;
        self.found.push(Redundancy {
            value,
            block: def.block(self.body),
            inst: def.inst(),
            leader,
        });
    }

    pub(super) fn replace_by_twin(&mut self, value: Value, twin: Value) {
        let inst = self.body.definitions().only(twin).and_then(Def::inst);
        self.replace(value, Word(twin.0), Leader::Twin { value: twin, inst });
    }

    pub(super) fn number_instructions(
        &mut self,
        block: Block,
        position: u32,
        scope_end: u32,
        is_unchanged: IsUnchanged<'_>,
    ) {
        let (body, keys) = (self.body, self.keys);
        let has_barrier = self.descriptions.anywhere.contains(Behavior::BARRIER);
        // Where the present run of instructions in one block and one context starts.
        let mut stretch = body.insts(block).start;
        for inst in body.insts(block) {
            let (behavior, operation) = (self.descriptions.behavior(inst), keys.operations[inst]);
            if behavior.intersects(Behavior::CHANGES_CONTEXT | Behavior::BARRIER) {
                stretch = inst;
            }
            if operation == Operation::Unique {
                continue;
            }
            let is_store = operation == Operation::Store;
            let words = &keys.words[inst];
            self.key.clear();
            for &word in &words[..words.len() - usize::from(is_store)] {
                self.key.push(self.leader(word));
            }
            if let (Operation::Commutative, [_, a, b, ..]) = (operation, &mut *self.key) {
                (*a, *b) = (Ord::min(*a, *b), Ord::max(*a, *b));
            }
            if has_barrier || behavior.intersects(Behavior::CONVERGENT | Behavior::READS_CONTEXT) {
                self.key.extend([Word(stretch.0), MARK]);
            }
            let expression = self.expression();
            let mut outer = self.innermost[expression];
            while let Some(stale) =
                outer.get().filter(|&it| self.occurrences[it].scope_end <= position)
            {
                outer = self.occurrences[stale].outer;
            }
            let reads = behavior.contains(Behavior::READS_MEMORY);
            let earlier = outer.get().filter(|_| !is_store).map(|it| self.occurrences[it]);
            let earlier = earlier.filter(|it| !reads || is_unchanged(it.witness, inst));
            let source = earlier.map(|it| it.source).filter(|&source| self.repeat(inst, source));
            // A repeated load is noted too, so that the next has less far to search.
            if source.is_none() || reads {
                let source = source.unwrap_or(inst);
                let data = OccurrenceData { source, witness: inst, scope_end, outer };
                outer = Packed::some(self.occurrences.push(data));
            }
            self.innermost[expression] = outer;
        }
    }

    /// Gives the results of `inst` their leaders from `source`, if that has any to give.
    fn repeat(&mut self, inst: Inst, source: Inst) -> bool {
        let (body, mut results) = (self.body, self.body.results_of(inst));
        if self.keys.operations[source] != Operation::Store {
            let [own, other] = [inst, source].map(|it| self.keys.operations[it]);
            let is_alike = results.clone().count() == body.results_of(source).count()
                && (own != Operation::Bytewise || other == own);
            for (value, twin) in results.zip(body.results_of(source)).filter(|_| is_alike) {
                self.replace_by_twin(value, twin);
            }
            return is_alike;
        }
        let (Some(value), None, Some(&stored)) =
            (results.next(), results.next(), self.keys.words[source].last())
        else {
            return false;
        };
        let word = self.leader(stored);
        let leader = if word.index() < body.value_count() {
            Leader::Original(Value(word.0))
        } else if self
            .descriptions
            .behavior(source)
            .intersects(Behavior::OPAQUE | Behavior::READS_CONTEXT)
        {
            // Such a constant may be another at each use.
            return false;
        } else {
            Leader::StoredConstant(*self.stores.entry(word).or_insert(source))
        };
        self.replace(value, word, leader);
        true
    }
}

/// Sets the parts of a key that are no operands apart from those that are.
pub(super) const MARK: Word = Word(u32::MAX);
