//! Sums of multiples of values.

use core::fmt;

use crate::meaning::{Int, Term};

/// The most terms of a sum.
const MOST_TERMS: usize = 2;

/// A constant plus multiples of up to two values, which wraps at the constant's width.
///
/// Each value is first cut or sign-extended to that width, and a pointer counts as its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Linear<V> {
    constant: Int,
    /// Those that are there come first.
    terms: [Option<(Term<V>, Int)>; MOST_TERMS],
}

impl<V> From<Int> for Linear<V> {
    fn from(constant: Int) -> Self {
        Self { constant, terms: [None, None] }
    }
}

impl<V: Copy + Eq> Linear<V> {
    pub(super) fn term(term: Term<V>, width: u16) -> Self {
        Self { constant: Int::new(width, 0), terms: [Some((term, Int::new(width, 1))), None] }
    }

    /// Its constant part.
    pub fn offset(&self) -> Int {
        self.constant
    }

    /// Each value, or constant that is no integer, with its factor.
    pub fn terms(&self) -> impl Iterator<Item = (Term<V>, Int)> + Clone {
        self.terms.iter().flatten().copied()
    }

    /// Its number, if it has no terms.
    pub fn constant(&self) -> Option<Int> {
        self.terms[0].is_none().then_some(self.constant)
    }

    /// What it comes to, given the number that each term holds.
    pub fn evaluate(&self, number: impl Fn(Term<V>) -> Option<Int>) -> Option<Int> {
        let add =
            |sum: Int, (term, factor)| Some(sum + number(term)?.sign_extend(sum.width()) * factor);
        self.terms().try_fold(self.constant, add)
    }

    /// The sum of the two, unless that has too many terms.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let factor_in = |sum: &Self, term| sum.terms().find(|it| it.0 == term).map(|it| it.1);
        let own = self
            .terms()
            .map(|(term, factor)| (term, factor_in(other, term).map_or(factor, |it| it + factor)));
        let others = other.terms().filter(|&(term, _)| factor_in(self, term).is_none());
        Self::new(self.constant + other.constant, own.chain(others))
    }

    /// The difference of the two, likewise.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(other.constant.with(-1)))
    }

    /// Its product with `factor`, at the width of that, which is no greater than its own.
    #[must_use]
    pub fn times(&self, factor: Int) -> Self {
        let product = |it: Int| it.zero_extend(factor.width()) * factor;
        let terms = self.terms().map(|(term, own)| (term, product(own)));
        Self::new(product(self.constant), terms).expect("it has no more terms than before")
    }

    fn new(constant: Int, terms: impl Iterator<Item = (Term<V>, Int)>) -> Option<Self> {
        let mut terms = terms.filter(|(_, factor)| !factor.is_zero()).fuse();
        let this = Self { constant, terms: [terms.next(), terms.next()] };
        terms.next().is_none().then_some(this)
    }

    /// The same sum of other things, such as their names.
    pub fn map<W>(&self, name: impl Fn(V) -> W) -> Linear<W> {
        let rename = |(term, factor)| match term {
            Term::Value(value) => (Term::Value(name(value)), factor),
            Term::Constant(constant) => (Term::Constant(constant), factor),
        };
        Linear { constant: self.constant, terms: self.terms.map(|term| term.map(rename)) }
    }
}

/// As in `4 * n - m + 1`, with signed numbers.
impl<V: fmt::Display> fmt::Display for Linear<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |number: Int| number.abs().zero_extend(Int::MOST_BITS);
        for (index, (term, factor)) in self.terms.iter().flatten().enumerate() {
            f.write_str(
                [["", "-"], [" + ", " - "]][index.min(1)][usize::from(factor.is_negative())],
            )?;
            if factor.abs() != factor.with(1) {
                write!(f, "{} * ", size(*factor))?;
            }
            match term {
                Term::Value(value) => value.fmt(f)?,
                Term::Constant(constant) => constant.fmt(f)?,
            }
        }
        match self.constant {
            constant if self.terms[0].is_none() => constant.fmt(f),
            constant if constant.is_zero() => Ok(()),
            constant => {
                write!(f, " {} {}", if constant.is_negative() { '-' } else { '+' }, size(constant))
            }
        }
    }
}
