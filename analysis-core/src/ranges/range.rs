//! What is known of one integer.

use core::cmp::Ordering;

use super::KnownBits;
use crate::meaning::{Int, Predicate};

/// The least and the greatest of some numbers, read in one way.
pub(crate) type Bounds = (Int, Int);

/// A set of integers that is not empty: those within unsigned bounds and signed bounds that have some bits.
///
/// ```
/// use meetpoint::meaning::{Int, Predicate};
/// use meetpoint::ranges::Range;
///
/// let small = Range::from_to(Int::new(8, -2), Int::new(8, 5));
/// assert_eq!(small.unsigned(), (Int::new(8, 0), Int::new(8, 255)));
/// assert_eq!(small.decides(Predicate::Slt, &Range::exactly(Int::new(8, 6))), Some(true));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// Unsigned, and then signed.
    bounds: [Bounds; 2],
    bits: KnownBits,
}

#[inline(always)]
pub(crate) fn less(a: Int, b: Int, is_signed: bool) -> bool {
    a.compare(b, is_signed) == Ordering::Less
}

#[inline(always)]
pub(crate) fn min(a: Int, b: Int, is_signed: bool) -> Int {
    if less(b, a, is_signed) { b } else { a }
}

#[inline(always)]
pub(crate) fn max(a: Int, b: Int, is_signed: bool) -> Int {
    if less(a, b, is_signed) { b } else { a }
}

/// The least and the greatest number of `width` bits.
#[inline(always)]
pub(crate) fn extremes(width: u16, is_signed: bool) -> Bounds {
    let least = if is_signed { Int::signed_min(width) } else { Int::new(width, 0) };
    (least, !least)
}

#[inline(always)]
fn shared(a: Bounds, b: Bounds, is_signed: bool) -> Option<Bounds> {
    let (low, high) = (max(a.0, b.0, is_signed), min(a.1, b.1, is_signed));
    (!less(high, low, is_signed)).then_some((low, high))
}

/// What both pairs of bounds allow of the negative numbers, or of the others. There the two orders agree.
#[inline(always)]
fn half([unsigned, signed]: [Bounds; 2], all: Bounds) -> Option<Bounds> {
    shared(shared(unsigned, all, false)?, shared(signed, all, true)?, false)
}

impl Range {
    /// All numbers of `width` bits.
    #[inline]
    pub fn full(width: u16) -> Self {
        Self {
            bounds: [extremes(width, false), extremes(width, true)],
            bits: KnownBits::unknown(width),
        }
    }

    /// Only `number`.
    #[inline]
    pub fn exactly(number: Int) -> Self {
        Self { bounds: [(number, number); 2], bits: KnownBits::exactly(number) }
    }

    /// The numbers that counting up from `low` to `high` passes, both included. The count may wrap.
    pub fn from_to(low: Int, high: Int) -> Self {
        let full = Self::full(low.width());
        let bounds =
            [false, true].map(|it| if less(high, low, it) { full.bounds(it) } else { (low, high) });
        Self::new(bounds, full.bits).unwrap_or(full)
    }

    /// The numbers that have these `bits`.
    pub fn with_bits(bits: KnownBits) -> Self {
        let full = Self::full(bits.ones.width());
        Self::new(full.bounds, bits).unwrap_or(full)
    }

    /// Each of the three narrows the others. None if they are seen to contradict each other.
    pub(crate) fn new(bounds: [Bounds; 2], bits: KnownBits) -> Option<Self> {
        let width = bits.ones.width();
        if width > 64 {
            return Self::reduced(bounds, bits);
        }
        // This copy is compiled for numbers of one limb, and is several times as fast.
        let short = |it: Int| Int::narrow(width, it.low_bits() as u64);
        let [(a, b), (c, d)] = bounds;
        Self::reduced(
            [(short(a), short(b)), (short(c), short(d))],
            KnownBits { zeros: short(bits.zeros), ones: short(bits.ones) },
        )
    }

    #[inline(always)]
    fn reduced([unsigned, signed]: [Bounds; 2], bits: KnownBits) -> Option<Self> {
        let (width, KnownBits { zeros, ones }) = (bits.ones.width(), bits);
        let (least, most) = extremes(width, true);
        let unsigned =
            shared(unsigned, (ones, !zeros), false).filter(|_| (zeros & ones).is_zero())?;
        let signed = shared(signed, (ones | (least & !zeros), !zeros & (most | ones)), true)?;
        let both = [unsigned, signed];
        let bounds = match (half(both, (least.with(0), most)), half(both, (least, least.with(-1))))
        {
            (Some(plus), Some(minus)) => [(plus.0, minus.1), (minus.0, plus.1)],
            (plus, minus) => [plus.or(minus)?; 2],
        };
        let (low, high) = bounds[0];
        let prefix = !low.with(-1).shift_right((low ^ high).leading_zeros());
        let bits = KnownBits { zeros: zeros | (prefix & !low), ones: ones | (prefix & low) };
        (bits.zeros & bits.ones).is_zero().then_some(Self { bounds, bits })
    }

    /// How many bits its numbers have.
    #[inline]
    pub fn width(&self) -> u16 {
        self.bits.ones.width()
    }

    /// Its least and its greatest number, unsigned.
    #[inline]
    pub fn unsigned(&self) -> (Int, Int) {
        self.bounds[0]
    }

    /// Its least and its greatest number, signed.
    #[inline]
    pub fn signed(&self) -> (Int, Int) {
        self.bounds[1]
    }

    #[inline]
    pub(crate) fn bounds(&self, is_signed: bool) -> Bounds {
        self.bounds[usize::from(is_signed)]
    }

    /// The bits that all its numbers share.
    #[inline]
    pub fn bits(&self) -> KnownBits {
        self.bits
    }

    /// Its number, if it has only one.
    #[inline]
    pub fn constant(&self) -> Option<Int> {
        let (low, high) = self.unsigned();
        (low == high).then_some(low)
    }

    /// Whether it holds every number.
    #[inline]
    pub fn is_full(&self) -> bool {
        *self == Self::full(self.width())
    }

    /// Whether none of its numbers is negative.
    #[inline]
    pub fn is_non_negative(&self) -> bool {
        !self.signed().0.is_negative()
    }

    /// Whether it holds `number`.
    pub fn contains(&self, number: Int) -> bool {
        let is_within = |it| shared(self.bounds(it), (number, number), it).is_some();
        is_within(false)
            && is_within(true)
            && ((number & self.bits.zeros) | (!number & self.bits.ones)).is_zero()
    }

    /// Whether none of its numbers is zero, or all are, if either is so.
    #[inline]
    pub fn truth(&self) -> Option<bool> {
        let (low, high) = self.unsigned();
        (low.is_zero() == high.is_zero()).then_some(!low.is_zero())
    }

    /// The least range that holds both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let hull = |it| {
            let (a, b) = (self.bounds(it), other.bounds(it));
            (min(a.0, b.0, it), max(a.1, b.1, it))
        };
        Self { bounds: [false, true].map(hull), bits: self.bits.union(&other.bits) }
    }

    /// A range that holds all that both do, unless that is seen to be nothing.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let [unsigned, signed] =
            [false, true].map(|it| shared(self.bounds(it), other.bounds(it), it));
        let (a, b) = (self.bits, other.bits);
        Self::new(
            [unsigned?, signed?],
            KnownBits { zeros: a.zeros | b.zeros, ones: a.ones | b.ones },
        )
    }

    /// Those of its numbers within `bounds`, unless there are none.
    pub(crate) fn within(&self, bounds: Bounds, is_signed: bool) -> Option<Self> {
        let mut all = self.bounds;
        all[usize::from(is_signed)] = shared(self.bounds(is_signed), bounds, is_signed)?;
        if all == self.bounds { Some(*self) } else { Self::new(all, self.bits) }
    }

    /// A range of those of its numbers that compare so with any of `other`, unless there are none.
    pub fn satisfying(&self, predicate: Predicate, other: &Self) -> Option<Self> {
        use Predicate::*;
        let is_signed = predicate.is_signed();
        let ((least, most), (low, high)) =
            (extremes(self.width(), is_signed), other.bounds(is_signed));
        let one = low.with(1);
        let bounds = match predicate {
            Eq => return self.intersection(other),
            Ne => return other.constant().map_or(Some(*self), |number| self.without(number)),
            Ule | Sle => (least, high),
            Uge | Sge => (low, most),
            Ult | Slt => (high != least).then(|| (least, high - one))?,
            Ugt | Sgt => (low != most).then(|| (low + one, most))?,
        };
        self.within(bounds, is_signed)
    }

    fn without(&self, number: Int) -> Option<Self> {
        let trim = |(low, high): Bounds| {
            (low + low.with((low == number).into()), high - high.with((high == number).into()))
        };
        let bounds = Some(self.bounds.map(trim)).filter(|_| self.constant() != Some(number))?;
        if bounds == self.bounds { Some(*self) } else { Self::new(bounds, self.bits) }
    }

    /// How each of its numbers compares with each of `other`, if they all do alike.
    pub fn decides(&self, predicate: Predicate, other: &Self) -> Option<bool> {
        let is_below = |a: &Self, b: &Self, it| less(a.bounds(it).1, b.bounds(it).0, it);
        if matches!(predicate, Predicate::Eq | Predicate::Ne) {
            let (a, b) = (self.bits, other.bits);
            let differ = [false, true]
                .into_iter()
                .any(|it| is_below(self, other, it) || is_below(other, self, it))
                || !((a.zeros & b.ones) | (a.ones & b.zeros)).is_zero();
            let is_decided = differ || self.constant().and(other.constant()).is_some();
            return is_decided.then_some(differ == (predicate == Predicate::Ne));
        }
        let (a, b) = (self.bounds(predicate.is_signed()), other.bounds(predicate.is_signed()));
        Some(predicate.holds(a.0, b.1)).filter(|&holds| holds == predicate.holds(a.1, b.0))
    }
}
