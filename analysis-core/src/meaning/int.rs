//! Integers of a fixed width.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

/// An integer of 1 to 256 bits, which is neither signed nor unsigned. Its operators wrap, and their
/// results have the width of the left operand.
///
/// ```
/// use meetpoint::meaning::Int;
///
/// let sum = Int::new(8, 200) + Int::new(8, 100);
/// assert_eq!(sum.to_u64(), Some(44));
/// assert_eq!(Int::new(8, 200).to_i64(), Some(-56));
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Int {
    /// The lowest first. Those beyond the width are zero.
    limbs: [u64; 4],
    width: u16,
}

/// The high and the low half of 256 bits, which compare as the number does.
type Halves = (u128, u128);

impl Int {
    /// The most bits that one can have.
    pub const MOST_BITS: u16 = 256;

    /// `number`, wrapped to `width` bits.
    ///
    /// # Panics
    ///
    /// If the width is not from 1 to 256.
    #[inline]
    pub fn new(width: u16, number: i128) -> Self {
        assert!((1..=Self::MOST_BITS).contains(&width), "an integer has 1 to 256 bits");
        match width {
            ..=64 => Self::narrow(width, number as u64),
            _ => Self::wrap(width, ((number >> 127) as u128, number as u128)),
        }
    }

    /// The number with these decimal digits, after an optional `-`, wrapped to `width` bits.
    pub fn parse(width: u16, text: &str) -> Option<Self> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(Self::new(width, small.into()));
        }
        let digits = Some(text.strip_prefix('-').unwrap_or(text)).filter(|it| !it.is_empty())?;
        let number = digits.chars().try_fold(Self::new(width, 0), |sum, digit| {
            Some(sum * sum.with(10) + sum.with(digit.to_digit(10)?.into()))
        })?;
        Some(if text.starts_with('-') { -number } else { number })
    }

    /// `number`, at the width of `self`.
    #[inline]
    #[must_use]
    pub fn with(self, number: i128) -> Self {
        Self::new(self.width, number)
    }

    /// The least signed number of that width.
    #[inline]
    pub fn signed_min(width: u16) -> Self {
        Self::new(width, 1).shift_left(u32::from(width) - 1)
    }

    /// Nearly all integers fit one limb, so the operators have a short way for those.
    #[inline]
    pub(crate) fn narrow(width: u16, low: u64) -> Self {
        Self { limbs: [low & (u64::MAX >> (64 - width)), 0, 0, 0], width }
    }

    /// `narrow` of the low limbs of `self` and `other`, if that is all of `self`, or else `wide` of the two.
    #[inline]
    fn combine(
        self,
        other: Self,
        narrow: fn(u64, u64) -> u64,
        wide: fn(Halves, Halves) -> Halves,
    ) -> Self {
        #[inline(never)]
        fn slowly(a: &Int, b: &Int, wide: fn(Halves, Halves) -> Halves) -> Int {
            Int::wrap(a.width, wide(a.halves(), b.halves()))
        }
        match self.width {
            ..=64 => Self::narrow(self.width, narrow(self.limbs[0], other.limbs[0])),
            _ => slowly(&self, &other, wide),
        }
    }

    #[inline]
    fn wrap(width: u16, (high, low): Halves) -> Self {
        let (high, low) = match width {
            ..=128 => (0, low & (u128::MAX >> (128 - width))),
            _ => (high & (u128::MAX >> (256 - width)), low),
        };
        Self { limbs: [low as u64, (low >> 64) as u64, high as u64, (high >> 64) as u64], width }
    }

    #[inline]
    fn halves(self) -> Halves {
        let [a, b, c, d] = self.limbs.map(u128::from);
        (c | (d << 64), a | (b << 64))
    }

    /// How many bits it has.
    #[inline]
    pub fn width(self) -> u16 {
        self.width
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.limbs == [0; 4]
    }

    /// Whether every bit is set, which is -1.
    #[inline]
    pub fn is_all_ones(self) -> bool {
        (!self).is_zero()
    }

    /// Whether the highest bit is set.
    #[inline]
    pub fn is_negative(self) -> bool {
        let top = usize::from(self.width - 1);
        (self.limbs[top / 64] >> (top % 64)) & 1 == 1
    }

    /// The lowest 128 bits.
    #[inline]
    pub fn low_bits(self) -> u128 {
        self.halves().1
    }

    /// One word to hash in its place.
    #[inline]
    pub(crate) fn digest(self) -> u64 {
        let [a, b, c, d] = self.limbs;
        a ^ b.rotate_left(7) ^ c.rotate_left(19) ^ d.rotate_left(37) ^ (u64::from(self.width) << 48)
    }

    /// The unsigned number, if it fits.
    #[inline]
    pub fn to_u64(self) -> Option<u64> {
        (self.limbs[1..] == [0; 3]).then_some(self.limbs[0])
    }

    /// The signed number, if it fits.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        let unused = 64 - self.width.min(64);
        let number = (self.limbs[0] as i64) << unused >> unused;
        (self.width <= 64 || self.with(number.into()) == self).then_some(number)
    }

    /// Cut to `width` bits, or extended with zeros.
    #[inline]
    #[must_use]
    pub fn zero_extend(self, width: u16) -> Self {
        Self::wrap(Self::new(width, 0).width, self.halves())
    }

    /// Cut to `width` bits, or extended with its sign.
    #[must_use]
    pub fn sign_extend(self, width: u16) -> Self {
        if self.is_negative() { !(!self).zero_extend(width) } else { self.zero_extend(width) }
    }

    /// Shifted left by any amount.
    #[must_use]
    #[inline]
    pub fn shift_left(self, by: u32) -> Self {
        if self.width <= 64 {
            return Self::narrow(self.width, self.limbs[0].checked_shl(by).unwrap_or(0));
        }
        let (high, low) = self.halves();
        let halves = match by {
            0 => (high, low),
            1..128 => ((high << by) | (low >> (128 - by)), low << by),
            _ => (low.checked_shl(by - 128).unwrap_or(0), 0),
        };
        Self::wrap(self.width, halves)
    }

    /// Shifted right by any amount, with zeros coming in.
    #[must_use]
    #[inline]
    pub fn shift_right(self, by: u32) -> Self {
        if self.width <= 64 {
            return Self::narrow(self.width, self.limbs[0].checked_shr(by).unwrap_or(0));
        }
        let (high, low) = self.halves();
        let halves = match by {
            0 => (high, low),
            1..128 => (high >> by, (low >> by) | (high << (128 - by))),
            _ => (0, high.checked_shr(by - 128).unwrap_or(0)),
        };
        Self::wrap(self.width, halves)
    }

    /// Shifted right by any amount, with its sign coming in.
    #[must_use]
    pub fn shift_right_signed(self, by: u32) -> Self {
        if self.is_negative() { !(!self).shift_right(by) } else { self.shift_right(by) }
    }

    /// The unsigned quotient and remainder, unless `divisor` is zero.
    pub fn divide(self, divisor: Self) -> Option<(Self, Self)> {
        let wrap = |low| Self::wrap(self.width, (0, low));
        if let ((0, a), (0, b)) = (self.halves(), divisor.halves()) {
            return Some((wrap(a.checked_div(b)?), wrap(a % b)));
        } else if divisor.is_zero() {
            return None;
        }
        let (mut quotient, mut rest) = (self.with(0), self);
        for bit in (0..=divisor.leading_zeros()).rev() {
            if divisor.shift_left(bit).halves() <= rest.halves() {
                rest = rest - divisor.shift_left(bit);
                quotient = quotient | self.with(1).shift_left(bit);
            }
        }
        Some((quotient, rest))
    }

    /// The signed quotient, rounded towards zero, and remainder, unless `divisor` is zero.
    pub fn divide_signed(self, divisor: Self) -> Option<(Self, Self)> {
        let (quotient, rest) = self.abs().divide(divisor.abs())?;
        let negated_if = |is_negative, number: Self| if is_negative { -number } else { number };
        let signs_differ = self.is_negative() != divisor.is_negative();
        Some((negated_if(signs_differ, quotient), negated_if(self.is_negative(), rest)))
    }

    /// Its distance from zero as a signed number, which is right if read as unsigned.
    #[must_use]
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// How the two compare, as signed or as unsigned numbers.
    #[inline(always)]
    pub fn compare(self, other: Self, is_signed: bool) -> Ordering {
        if self.width <= 64 && other.width == self.width {
            let sign = u64::from(is_signed) << (self.width - 1);
            return (self.limbs[0] ^ sign).cmp(&(other.limbs[0] ^ sign));
        }
        self.compare_wide(other, is_signed)
    }

    #[inline(never)]
    fn compare_wide(self, other: Self, is_signed: bool) -> Ordering {
        let key = |number: Self| (!(is_signed && number.is_negative()), number.halves());
        key(self).cmp(&key(other))
    }

    /// How many bits are set.
    pub fn count_ones(self) -> u32 {
        self.limbs.iter().map(|limb| limb.count_ones()).sum()
    }

    /// How many of the highest bits are clear.
    #[inline]
    pub fn leading_zeros(self) -> u32 {
        let (high, low) = self.halves();
        let of_all = if high == 0 { 128 + low.leading_zeros() } else { high.leading_zeros() };
        of_all - u32::from(Self::MOST_BITS - self.width)
    }

    /// How many of the lowest bits are clear.
    pub fn trailing_zeros(self) -> u32 {
        let (high, low) = self.halves();
        let of_all = if low == 0 { 128 + high.trailing_zeros() } else { low.trailing_zeros() };
        of_all.min(self.width.into())
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident)*) => {$(
        impl $trait for Int {
            type Output = Self;
            #[inline]
           fn $method(self, other: Self) -> Self {
                self.combine(other, $trait::$method, |(a, b), (c, d)| (a.$method(c), b.$method(d)))
            }
        }
    )*};
}
bitwise!(BitAnd bitand BitOr bitor BitXor bitxor);

impl Not for Int {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        self.combine(self, |a, _| !a, |(high, low), _| (!high, !low))
    }
}

impl Neg for Int {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.with(0) - self
    }
}

impl Add for Int {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.combine(other, u64::wrapping_add, |(a, b), (c, d)| {
            let (low, carry) = b.overflowing_add(d);
            (a.wrapping_add(c).wrapping_add(carry.into()), low)
        })
    }
}

impl Sub for Int {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.combine(other, u64::wrapping_sub, |(a, b), (c, d)| {
            let (low, borrow) = b.overflowing_sub(d);
            (a.wrapping_sub(c).wrapping_sub(borrow.into()), low)
        })
    }
}

impl Mul for Int {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        if self.width <= 64 {
            return Self::narrow(self.width, self.limbs[0].wrapping_mul(other.limbs[0]));
        }
        let mut limbs = [0; 4];
        for i in 0..usize::from(self.width).div_ceil(64) {
            let mut carry = 0;
            for j in 0..4 - i {
                let product = u128::from(self.limbs[i]) * u128::from(other.limbs[j]);
                let sum = product + u128::from(limbs[i + j]) + carry;
                (limbs[i + j], carry) = (sum as u64, sum >> 64);
            }
        }
        Self::wrap(self.width, Self { limbs, ..self }.halves())
    }
}

impl Hash for Int {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest());
    }
}

/// As a signed decimal number.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(small) = self.to_i64() {
            return small.fmt(f);
        }
        // Three groups of 26 digits hold any number of 256 bits.
        let (mut rest, group) = (self.abs().zero_extend(256), Self::new(256, 10_i128.pow(26)));
        let [low, middle, high] = [(); 3].map(|()| {
            let digits;
            (rest, digits) = rest.divide(group).unwrap_or((rest, rest));
            digits.low_bits()
        });
        let digits = alloc::format!("{high}{middle:026}{low:026}");
        f.pad_integral(!self.is_negative(), "", digits.trim_start_matches('0'))
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}_i{}", self.width)
    }
}
