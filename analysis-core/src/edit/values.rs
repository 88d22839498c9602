//! The values of the working copy: constants, definitions and replacement.

use core::hash::BuildHasher;
use core::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxBuildHasher;

use super::editor::{Definition, ValueData};
use super::{Block, Editor, Inst, Value};
use crate::index::Packed;
use crate::meaning::{Constant, Int, Op, Term, Type};

impl Editor {
    /// A bound on the indices of values.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// What `value` has come to, after the replacements since it was obtained.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        let next = Value(self.values[value].forward.load(Relaxed));
        if next == value { value } else { self.follow(value, next) }
    }

    fn follow(&self, first: Value, mut last: Value) -> Value {
        let next = |value: Value| Value(self.values[value].forward.load(Relaxed));
        while next(last) != last {
            last = next(last);
        }
        let mut passed = first;
        while passed != last {
            let after = next(passed);
            self.values[passed].forward.store(last.0, Relaxed);
            passed = after;
        }
        last
    }

    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// How many operands and inputs read `value`. Debug records do not count.
    #[inline]
    pub fn use_count(&self, value: Value) -> usize {
        self.values[value].uses as usize
    }

    /// Whether a join may hold `value`. One may not hold a token of LLVM, for example.
    pub fn can_join(&self, value: Value) -> bool {
        self.values[value].can_join
    }

    /// The instruction of which `value` is a result.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<Inst> {
        match self.values[value].definition {
            Definition::Result(inst) | Definition::EdgeResult(inst, _) => Some(inst),
            _ => None,
        }
    }

    /// The block that defines `value`, unless it is a constant or its definition is gone.
    #[inline]
    pub fn home(&self, value: Value) -> Option<Block> {
        match self.values[value].definition {
            Definition::Argument(block, _) | Definition::Join(block) => Some(block),
            Definition::Result(inst) | Definition::EdgeResult(inst, _) => {
                self.insts[inst].block.get()
            }
            Definition::None | Definition::Constant(_) => None,
        }
    }

    /// Whether `value` is an argument of the function.
    pub fn is_argument(&self, value: Value) -> bool {
        matches!(self.values[value].definition, Definition::Argument(..))
    }

    /// The operands of the instruction that defines `value`, if that is `op` with `N` of them.
    #[inline]
    pub fn matches<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.operand_array(self.definition(value).filter(|&inst| self.op(inst) == op)?)
    }

    /// The constant that `value` is.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<&Constant> {
        let Definition::Constant(index) = self.values[value].definition else { return None };
        Some(&self.constants[index as usize])
    }

    /// The constant integer that `value` is.
    #[inline]
    pub fn int(&self, value: Value) -> Option<Int> {
        self.constant(value)?.as_int()
    }

    /// The field at `index` of `tuple`, if that is a constant whose fields the IR has given.
    pub fn constant_field(&self, tuple: Value, index: u16) -> Option<Constant> {
        self.tuples.get(self.constant(tuple)?)?.get(usize::from(index)).copied()
    }

    /// `value` as an operand.
    #[inline]
    pub fn term(&self, value: Value) -> Term<Value> {
        self.constant(value).map_or(Term::Value(value), |&constant| Term::Constant(constant))
    }

    /// The value for `constant`. Equal constants get the same one.
    pub fn intern(&mut self, constant: Constant) -> Value {
        let Self { values, constants, interned, .. } = self;
        let of = |&value: &Value| match values[value].definition {
            Definition::Constant(index) => &constants[index as usize],
            _ => unreachable!("only constants are interned"),
        };
        let hash = FxBuildHasher.hash_one(constant);
        if let Some(&known) = interned.find(hash, |known| *of(known) == constant) {
            return known;
        }
        let value = values.end();
        interned.insert_unique(hash, value, |known| FxBuildHasher.hash_one(of(known)));
        self.constants.push(constant);
        self.add_value(constant.ty(), Definition::Constant(self.constants.len() as u32 - 1))
    }

    /// The value for `number`.
    pub fn integer(&mut self, number: Int) -> Value {
        self.intern(Constant::Int(number))
    }

    /// Counts it as a change if an IR that [places constants](super::Target::places_constants) has made
    /// one twice, or in a cycle. Writing back mends both.
    pub fn tidy_constants(&mut self) {
        let mut made = core::mem::take(&mut self.made_constants);
        made.sort_unstable();
        if made.windows(2).any(|pair| pair[0].0 == pair[1].0)
            || made.iter().any(|&(_, block)| self.cycles().block_depth(block) > 0)
        {
            self.changed();
        }
    }

    /// A value of type `ty` for which any will do: undef, or in an IR that has none, zero.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(match ty {
            Type::Int(width) if !self.target.has_poison => Constant::int(width, 0),
            Type::F32 | Type::F64 if !self.target.has_poison => Constant::Float(ty, 0),
            _ => Constant::Undef(ty),
        })
    }

    /// Makes all that reads `value` read `with` instead, which must be available there. The definition
    /// stays. A value that comes round to replacing itself becomes undefined. One that has been replaced already
    /// has no readers, so nothing happens.
    ///
    /// # Panics
    ///
    /// If `value` is a constant, or `with` is [made](Constant::Made) on an edge.
    pub fn replace_value(&mut self, value: Value, with: Value) {
        if self.resolve(value) != value {
            return;
        }
        assert!(self.constant(value).is_none(), "a constant cannot be replaced");
        let with = Some(self.resolve(with)).filter(|&with| with != value);
        let with = with.unwrap_or_else(|| self.undefined(self.ty(value)));
        assert!(!self.is_made(with), "what an edge makes stays on that edge");
        let old = &self.values[value];
        self.values[with].stands_for_join |=
            old.stands_for_join || matches!(old.definition, Definition::Join(_));
        self.values[with].uses += core::mem::take(&mut self.values[value].uses);
        *self.values[value].forward.get_mut() = with.0;
        self.changed();
    }

    /// Whether `value` is [made](Constant::Made) on an edge, and so can replace nothing.
    pub fn is_made(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Made(..)))
    }

    /// Suggests that the IR name the new `value` after `like`.
    pub fn name_after(&mut self, value: Value, like: Value) {
        if !self.values[value].is_read {
            self.values[value].namesake = self.values[like].namesake;
        }
    }

    #[inline]
    pub(super) fn add_value(&mut self, ty: Type, definition: Definition) -> Value {
        let (forward, namesake) = (self.values.end().0.into(), Packed::NONE);
        let (can_join, is_early, stands_for_join) = (true, false, false);
        self.values.push(ValueData {
            forward,
            ty,
            uses: 0,
            definition,
            namesake,
            is_read: false,
            can_join,
            is_early,
            stands_for_join,
        })
    }

    /// Counts one more use of `value`, and returns what it has come to.
    #[inline]
    pub(super) fn acquire(&mut self, value: Value) -> Value {
        let value = self.resolve(value);
        self.values[value].uses += 1;
        value
    }

    #[inline]
    pub(super) fn release(&mut self, value: Value) {
        let value = self.resolve(value);
        self.values[value].uses -= 1;
    }
}
