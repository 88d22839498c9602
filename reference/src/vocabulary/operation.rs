//! One operation: what undef and poison do to it, and which choices it leaves open.

use std::collections::HashSet;

use meetpoint::meaning::Constant::{self, Poison, Undef};
use meetpoint::meaning::{Access, Behavior, Flags, Op, Type};

use super::integers::{integer, unsigned};
use super::samples;

/// An operation of the vocabulary, apart from its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// What it is.
    pub op: Op,
    /// What qualifies it.
    pub flags: Flags,
    /// The type of each result.
    pub types: Vec<Type>,
    /// The bytes that it accesses, for [`Memory`](super::Memory).
    pub access: Access,
}

/// What one run of an [`Operation`] does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It gives these results, or returns them.
    Gives(Vec<Constant>),
    /// It takes the edge in this slot.
    Takes(usize),
    /// It ends the program in a defined way.
    Traps,
    /// It is undefined behaviour.
    Undefined,
    /// The vocabulary does not say: the operation is opaque or needs memory, an operand is of a kind that
    /// only the IR knows, or the operands do not suit it.
    Unknown,
}

impl Outcome {
    pub(super) fn of(result: Constant) -> Self {
        Self::Gives(vec![result])
    }
}

impl Operation {
    /// `op` with these `flags`, and results of these `types`.
    pub fn new(op: Op, flags: Flags, types: impl Into<Vec<Type>>) -> Self {
        Self { op, flags, types: types.into(), access: Access::default() }
    }

    /// Runs it once. `choose` gives a well-defined value of a type, wherever any will do.
    pub fn run(&self, operands: &[Constant], mut choose: impl FnMut(Type) -> Constant) -> Outcome {
        self.try_run(operands, &mut choose).unwrap_or(Outcome::Unknown)
    }

    /// Each outcome, once, with every choice among the [`samples`]. For integers of up to 8 bits those
    /// are all that there are.
    pub fn outcomes(&self, operands: &[Constant]) -> Vec<Outcome> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        // For each choice of the latest run, the candidates that are left. The last is the one taken.
        let mut choices: Vec<Vec<Constant>> = Vec::new();
        loop {
            let mut depth = 0;
            let outcome = self.run(operands, |ty| {
                if depth == choices.len() {
                    choices.push(samples(ty));
                }
                depth += 1;
                choices[depth - 1].last().copied().unwrap_or(Undef(ty))
            });
            found.extend(seen.insert(outcome.clone()).then_some(outcome));
            while choices.last().is_some_and(|left| left.len() <= 1) {
                choices.pop();
            }
            let Some(left) = choices.last_mut() else { return found };
            left.pop();
        }
    }

    /// Whether a program stays right if the operation goes, and `with` replaces its result at `index`.
    /// It is exact where [`outcomes`](Self::outcomes) is.
    pub fn may_become(&self, operands: &[Constant], index: usize, with: Constant) -> bool {
        let outcomes = self.outcomes(operands);
        let result = |outcome: &Outcome| match outcome {
            Outcome::Gives(results) => results.get(index).copied(),
            _ => None,
        };
        let (results, ty) =
            (HashSet::<_>::from_iter(outcomes.iter().filter_map(result)), with.ty());
        let is_covered = match with {
            Poison(_) => false,
            _ if results.contains(&Undef(ty)) => true,
            Undef(_) => {
                !samples(ty).is_empty() && samples(ty).iter().all(|it| results.contains(it))
            }
            _ => results.contains(&with),
        };
        is_covered || results.contains(&Poison(ty)) || outcomes.contains(&Outcome::Undefined)
    }

    pub(super) fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// What a division or an access does when it fails.
    pub(super) fn failure(&self) -> Outcome {
        if self.has(Flags::UNCHECKED) { Outcome::Undefined } else { Outcome::Traps }
    }

    pub(super) fn poison(&self) -> Outcome {
        Outcome::Gives(self.types.iter().copied().map(Poison).collect())
    }

    fn try_run(
        &self,
        operands: &[Constant],
        choose: &mut dyn FnMut(Type) -> Constant,
    ) -> Option<Outcome> {
        use Op::*;
        let mut fix = |it: Constant| if is_flawed(it) { choose(it.ty()) } else { it };
        let is_zero = |it: Constant| Some(unsigned(it.as_int()?) == 0.into());
        Some(match (self.op, operands) {
            (Copy, &[a]) => Outcome::of(a),
            (Freeze, &[a]) if a.behavior() == Behavior::PURE || is_flawed(a) => Outcome::of(fix(a)),
            (Select, [Poison(_), _, _]) => self.poison(),
            (Select, &[condition, a, b]) => {
                self.keeping_promises(&[], if is_zero(fix(condition))? { b } else { a })
            }
            (Extract(index), fields) => Outcome::of(*fields.get(usize::from(index))?),
            (Insert(index), [fields @ .., new]) => {
                let mut fields = fields.to_vec();
                *fields.get_mut(usize::from(index))? = *new;
                Outcome::Gives(fields)
            }
            (Assume | Branch | Switch, &[a, ..]) if is_flawed(a) => Outcome::Undefined,
            (Assume, &[a]) if is_zero(a)? => Outcome::Undefined,
            (TrapIfZero(when), &[a]) if is_zero(fix(a))? == when => Outcome::Traps,
            (Assume | TrapIfZero(_), [_]) | (Record(_), _) => Outcome::Gives(Vec::new()),
            (Jump, []) => Outcome::Takes(0),
            (Branch, &[a]) => Outcome::Takes(if is_zero(a)? { 1 } else { 0 }),
            (Switch, [a @ Constant::Int(_), cases @ ..]) => {
                Outcome::Takes(cases.iter().position(|case| case == a).map_or(0, |at| at + 1))
            }
            (Return, _) => Outcome::Gives(operands.to_vec()),
            (Unreachable, []) => Outcome::Undefined,
            (Trap, []) => Outcome::Traps,
            (UDiv | SDiv | URem | SRem, [_, Poison(_)]) if self.has(Flags::UNCHECKED) => {
                Outcome::Undefined
            }
            (Bitcast, &[Undef(_)]) => Outcome::of(Undef(*self.types.first()?)),
            _ if !computes(self.op) || !self.op.takes(operands.len()) => return None,
            _ if operands.iter().any(|it| matches!(it, Poison(_))) => {
                let may_trap = matches!(self.op, UDiv | SDiv | URem | SRem)
                    || self
                        .flags
                        .intersects(Flags::TRAPS_ON_SIGNED_WRAP | Flags::TRAPS_ON_UNSIGNED_WRAP);
                let picked = || operands.iter().copied().map(&mut fix).collect::<Vec<_>>();
                match may_trap.then(picked).map(|picked| self.compute(&picked)) {
                    None | Some(Some(Outcome::Gives(_))) => self.poison(),
                    Some(stop) => stop?,
                }
            }
            _ => self.compute(&Vec::from_iter(operands.iter().copied().map(fix)))?,
        })
    }

    /// The operands are well defined.
    fn compute(&self, operands: &[Constant]) -> Option<Outcome> {
        match (self.op, operands, *self.types.first()?) {
            (Op::Bitcast, &[a], ty) => Some(Outcome::of(match (a, ty) {
                _ if a.ty() == ty => a,
                (Constant::Float(_, bits), Type::Int(width)) => integer(width, &bits.into()),
                (Constant::Int(n), Type::F32 | Type::F64) => {
                    Constant::Float(ty, unsigned(n).try_into().ok()?)
                }
                _ => return None,
            })),
            (_, [Constant::Float(..), ..], _) => self.on_floats(operands),
            (Op::Offset, ..) => self.on_pointers(operands),
            (_, &[Constant::Int(a)], Type::Int(width)) => self.on_integer(a, width),
            (_, &[Constant::Int(a), Constant::Int(b)], Type::Int(width)) => {
                self.on_integers(a, b, width)
            }
            _ => self.on_pointers(operands),
        }
    }
}

pub(super) fn is_flawed(constant: Constant) -> bool {
    matches!(constant, Undef(_) | Poison(_))
}

/// Whether the results follow from the operands alone, and poison passes through.
fn computes(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr)
        || matches!(op, UMin | UMax | SMin | SMax | Checked(_) | Compare(_) | Trunc | ZExt | SExt)
        || matches!(op, CountOnes | LeadingZeros | TrailingZeros | ThreeWay(_) | Bitcast | Offset)
        || matches!(
            op,
            FAdd | FSub | FMul | FDiv | FNeg | FCompare(_) | PointerToInt | IntToPointer
        )
}
