//! The values, steps and conditions of some random loops.

use meetpoint::meaning::{Arithmetic, Constant, Flags, Op, Predicate, Term, Type};

use super::generate::Builder;
use crate::vocabulary::program::world::ADDRESS;

pub(super) const BYTE: Type = Type::Int(8);
pub(super) const WIDE: Type = Type::Int(16);

const NONE: Flags = Flags::NONE;
/// An IR has either the promises or the traps, and the others are left out.
const WRAPS: &[Flags] = &[
    NONE,
    NONE,
    Flags::NO_SIGNED_WRAP.union(Flags::TRAPS_ON_SIGNED_WRAP),
    Flags::NO_UNSIGNED_WRAP.union(Flags::TRAPS_ON_UNSIGNED_WRAP),
    Flags::NO_SIGNED_WRAP.union(Flags::NO_UNSIGNED_WRAP),
];
const PROMISES: &[Flags] = &[NONE, Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP];
const EXACT: &[Flags] = &[NONE, NONE, NONE, Flags::EXACT];

/// Those that derive an induction variable come first.
pub(super) const BINARY: [(Op, &[Flags]); 17] = [
    (Op::Add, WRAPS),
    (Op::Sub, WRAPS),
    (Op::Mul, WRAPS),
    (Op::Shl, PROMISES),
    (Op::Or, &[NONE, Flags::DISJOINT]),
    (Op::And, &[NONE]),
    (Op::Xor, &[NONE]),
    (Op::LShr, EXACT),
    (Op::AShr, EXACT),
    (Op::UDiv, EXACT),
    (Op::SDiv, EXACT),
    (Op::URem, &[NONE]),
    (Op::SRem, &[NONE]),
    (Op::UMin, &[NONE]),
    (Op::UMax, &[NONE]),
    (Op::SMin, &[NONE]),
    (Op::SMax, &[NONE]),
];

/// An offset is as wide as an address.
fn number(ty: Type, number: i128) -> Term<usize> {
    Term::Constant(Constant::int(ty.width().unwrap_or(16), number))
}

fn number_in(term: Term<usize>) -> Option<i128> {
    let Term::Constant(constant) = term else { return None };
    Some(constant.as_int()?.to_i64()?.into())
}

impl Builder {
    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.dice.below(count) == 0
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.dice.below(items.len())]
    }

    fn type_of(&self, term: Term<usize>) -> Type {
        match term {
            Term::Value(value) => self.program.lines[value].result.expect("it is a value"),
            Term::Constant(constant) => constant.ty(),
        }
    }

    /// The type of a condition.
    fn truth(&self) -> Type {
        if self.program.has_poison { Type::Int(1) } else { BYTE }
    }

    fn constant(&mut self, ty: Type) -> Term<usize> {
        let middle = 1 << (ty.width().unwrap_or(16) - 1);
        let (near, any) = (self.dice.below(5) as i128 - 2, self.dice.below(256) as i128);
        number(ty, self.pick(&[0, 1, near, near, middle + near, middle + near / 2, any % 16, any]))
    }

    /// One that is available, and most often a recent one.
    pub(super) fn value(&mut self, ty: Type) -> Term<usize> {
        let all = self.scope.iter().rev().map(|&it| Term::Value(it));
        let all = Vec::from_iter(all.filter(|&it| self.type_of(it) == ty));
        if all.is_empty() || ty == WIDE && self.one_in(2) {
            let byte = self.value(BYTE);
            return self.extended(byte);
        }
        all[self.dice.below(all.len()).min(self.dice.below(all.len()))]
    }

    pub(super) fn operand(&mut self, ty: Type) -> Term<usize> {
        if ty == ADDRESS || self.one_in(2) { self.value(ty) } else { self.constant(ty) }
    }

    fn extended(&mut self, byte: Term<usize>) -> Term<usize> {
        let (op, flags) =
            self.pick(&[(Op::SExt, NONE), (Op::ZExt, NONE), (Op::ZExt, Flags::NON_NEGATIVE)]);
        self.emit(op, flags, &[byte], WIDE)
    }

    fn offset(&mut self, base: Term<usize>, by: Term<usize>) -> Term<usize> {
        let (flags, scale) = (self.pick(&[NONE, Flags::IN_BOUNDS]), self.pick(&[1, 1, 2, 4]));
        let scaled = [base, number(WIDE, 0), by, number(WIDE, scale)];
        let operands = if by.value().is_some() { &scaled[..] } else { &[base, by] };
        self.emit(Op::Offset, flags, operands, ADDRESS)
    }

    pub(super) fn expression(&mut self) {
        let ty = self.pick(&[BYTE, BYTE, BYTE, WIDE]);
        let (a, b) = (self.value(ty), self.operand(ty));
        match self.dice.below(14) {
            0 | 1 if ty == BYTE => self.extended(a),
            0..=2 if ty == WIDE => {
                let flags = self.pick(PROMISES);
                self.emit(Op::Trunc, flags, &[a], BYTE)
            }
            3 => {
                let condition = self.condition();
                self.emit(Op::Select, NONE, &[condition, a, b], ty)
            }
            4 => {
                let base = self.value(ADDRESS);
                self.offset(base, a)
            }
            5 if self.program.has_poison && self.one_in(2) => self.emit(Op::Freeze, NONE, &[a], ty),
            _ => {
                let count = self.pick(&[2, 5, BINARY.len()]);
                let (op, flags) = self.pick(&BINARY[..count]);
                let is_partial =
                    !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor)
                        && !matches!(op, Op::UMin | Op::UMax | Op::SMin | Op::SMax);
                let flags = self.pick(flags) | Flags::UNCHECKED.when(is_partial);
                let small = number(ty, 1 + self.dice.below(4) as i128);
                let b = if self.one_in(if is_partial { 4 } else { 2 }) { b } else { small };
                let operands = if !is_partial && self.one_in(5) { [b, a] } else { [a, b] };
                self.emit(op, flags, &operands, ty)
            }
        };
    }

    /// What a counter of this type adds.
    pub(super) fn step(&mut self, ty: Type) -> Term<usize> {
        match self.dice.below(8) {
            0 => self.operand(if ty == ADDRESS { WIDE } else { ty }),
            _ => number(ty, self.pick(&[1, 1, 1, 1, -1, -1, 2, -2, 3, -3, 4, 16])),
        }
    }

    /// What `counter` holds in the next iteration. Now and then that makes it no induction variable.
    pub(super) fn next(&mut self, counter: Term<usize>, step: Term<usize>) -> Term<usize> {
        let (ty, flags) = (self.type_of(counter), self.pick(WRAPS));
        match (self.dice.below(16), number_in(step)) {
            (0, _) => self.value(ty),
            _ if ty == ADDRESS => self.offset(counter, step),
            (1, Some(step)) if ty == BYTE => {
                let operands = [self.extended(counter), number(WIDE, step)];
                let sum = self.emit(Op::Add, flags, &operands, WIDE);
                self.emit(Op::Trunc, NONE, &[sum], BYTE)
            }
            (2, _) => {
                let halfway = self.emit(Op::Add, flags, &[counter, step], ty);
                self.emit(Op::Add, flags, &[halfway, step], ty)
            }
            (3, _) if ty == BYTE => self.checked(counter, step).0,
            (4..=6, Some(step)) => self.emit(Op::Sub, flags, &[counter, number(ty, -step)], ty),
            _ => self.emit(Op::Add, flags, &[counter, step], ty),
        }
    }

    /// Often it lies a few steps from `start`.
    pub(super) fn limit(&mut self, ty: Type, start: Term<usize>, step: Term<usize>) -> Term<usize> {
        let distance = number_in(step).unwrap_or(1) * self.dice.below(9) as i128;
        match number_in(start) {
            _ if ty == ADDRESS => {
                let by = if self.one_in(2) { self.value(WIDE) } else { number(ty, distance) };
                self.offset(start, by)
            }
            _ if self.one_in(2) => self.operand(ty),
            Some(start) => number(ty, start + distance),
            None if self.type_of(start) != ty => self.value(ty),
            None => {
                let flags = self.pick(WRAPS);
                self.emit(Op::Add, flags, &[start, number(ty, distance)], ty)
            }
        }
    }

    /// The result and the flag.
    fn checked(&mut self, a: Term<usize>, b: Term<usize>) -> (Term<usize>, Term<usize>) {
        use Arithmetic::*;
        let kind = self.pick(&[SAdd, UAdd, SSub, USub, SMul, UMul]);
        let tuple = [self.emit(Op::Checked(kind), NONE, &[a, b], Type::Tuple(2))];
        let result = self.emit(Op::Extract(0), NONE, &tuple, BYTE);
        (result, self.emit(Op::Extract(1), NONE, &tuple, self.truth()))
    }

    pub(super) fn compare(
        &mut self,
        predicate: Predicate,
        a: Term<usize>,
        b: Term<usize>,
    ) -> Term<usize> {
        let flags = Flags::SAME_SIGN.when(self.one_in(12));
        let (predicate, operands) =
            if self.one_in(4) { (predicate.swapped(), [b, a]) } else { (predicate, [a, b]) };
        self.emit(Op::Compare(predicate), flags, &operands, self.truth())
    }

    /// The condition of a loop's own exit, and what it is while the loop goes on.
    pub(super) fn test(
        &mut self,
        predicate: Predicate,
        counter: Term<usize>,
        limit: Term<usize>,
    ) -> (Term<usize>, bool) {
        let is_narrow = self.type_of(counter) != self.type_of(limit);
        let (counter, stays_if) =
            (if is_narrow { self.extended(counter) } else { counter }, self.one_in(2));
        let own =
            self.compare(if stays_if { predicate } else { predicate.inverse() }, counter, limit);
        (self.now_and_then_with_more(own), stays_if)
    }

    pub(super) fn condition(&mut self) -> Term<usize> {
        let own = self.plain_condition();
        self.now_and_then_with_more(own)
    }

    fn plain_condition(&mut self) -> Term<usize> {
        let ty = self.pick(&[BYTE, BYTE, BYTE, BYTE, BYTE, BYTE, WIDE, ADDRESS]);
        let (a, b, predicate) = (self.value(ty), self.operand(ty), self.pick(&Predicate::ALL));
        match self.dice.below(10) {
            0 if ty == BYTE => self.checked(a, b).1,
            1 if ty == self.truth() => a,
            _ => self.compare(predicate, a, b),
        }
    }

    fn now_and_then_with_more(&mut self, own: Term<usize>) -> Term<usize> {
        if !self.one_in(4) {
            return own;
        }
        let (ty, other) = (self.truth(), self.plain_condition());
        let ([a, b], bit) =
            (self.pick(&[[own, other], [other, own]]), number(ty, self.pick(&[0, 1])));
        match self.dice.below(5) {
            0 => self.emit(Op::And, NONE, &[a, b], ty),
            1 => self.emit(Op::Or, NONE, &[a, b], ty),
            2 => self.emit(Op::Xor, NONE, &[own, number(ty, 1)], ty),
            3 => self.emit(Op::Select, NONE, &[a, b, bit], ty),
            _ => self.emit(Op::Select, NONE, &[a, bit, b], ty),
        }
    }

    /// The operands of a switch with two cases.
    pub(super) fn cases(&mut self) -> Vec<Term<usize>> {
        let first = self.constant(BYTE);
        let second = number_in(first).unwrap_or(0) + self.pick(&[1, -1, 5]);
        vec![self.value(BYTE), first, number(BYTE, second)]
    }
}
