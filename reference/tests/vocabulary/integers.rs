//! `Int` against unbounded integers, at every width.

use meetpoint::meaning::{Int, Predicate};
use num_bigint::BigInt;

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// Unsigned numbers of `width` bits: those around the corners and the limbs, and some without pattern.
fn numbers(width: u32) -> Vec<BigInt> {
    let corners = [0, 1, width / 2, width - 1, width, 64, 128, 192].map(power);
    let near = corners.into_iter().flat_map(|it| [&it - 1, it]);
    let plain = [3_u32, 7, 11].map(|base| BigInt::from(base).pow(200) >> (width % 50));
    let short = [2, 3].map(|part| &plain[0] % power(width / part + 1));
    let mut all: Vec<BigInt> = near.chain(plain).chain(short).map(|it| it % power(width)).collect();
    all.sort();
    all.dedup();
    all
}

#[test]
fn every_method_agrees_with_unbounded_integers() {
    for width in 1..=256_u16 {
        let bits = u32::from(width);
        let wrap = |exact: &BigInt, bits| exact & (power(bits) - 1);
        let signed =
            |it: &BigInt| if it.bit(u64::from(bits) - 1) { it - power(bits) } else { it.clone() };
        let parse = |exact: &BigInt| Int::parse(width, &exact.to_string()).unwrap();
        // The bits are read out one way, and the number is made another.
        let same = |found: Int, exact: &BigInt, what: &str| {
            let held = (BigInt::from(found.shift_right(128).low_bits()) << 128) + found.low_bits();
            assert_eq!(held, wrap(exact, found.width().into()), "{what} at {width} bits");
        };
        let all = Vec::from_iter(numbers(bits).into_iter().map(|it| (parse(&it), signed(&it), it)));
        assert_eq!(Int::signed_min(width), parse(&power(bits - 1)));
        for (m, x, a) in &all {
            let m = *m;
            same(m, a, "parse");
            assert_eq!((m.width(), parse(x), m.to_string()), (width, m, x.to_string()));
            assert_eq!((m.to_u64(), m.to_i64()), (a.try_into().ok(), x.try_into().ok()));
            i128::try_from(x).into_iter().for_each(|x| assert_eq!(Int::new(width, x), m));
            let claims = (*a == BigInt::ZERO, *x == (-1).into(), *x < BigInt::ZERO);
            assert_eq!((m.is_zero(), m.is_all_ones(), m.is_negative()), claims);
            assert_eq!(u64::from(m.count_ones()), a.magnitude().count_ones());
            assert_eq!(u64::from(m.leading_zeros()), u64::from(bits) - a.bits());
            assert_eq!(u64::from(m.trailing_zeros()), a.trailing_zeros().unwrap_or(bits.into()));
            same(!m, &!a, "not");
            same(-m, &-a, "negation");
            same(m.abs(), &x.magnitude().clone().into(), "abs");
            for by in [0, 1, 63, 64, 65, 127, 128, 129, 255, 256, 300, bits - 1, bits] {
                same(m.shift_left(by), &(a << by), "shift_left");
                same(m.shift_right(by), &(a >> by), "shift_right");
                same(m.shift_right_signed(by), &(x >> by), "shift_right_signed");
            }
            for to in [1, 7, 64, 65, 128, 129, 256, width] {
                assert_eq!((m.zero_extend(to).width(), m.sign_extend(to).width()), (to, to));
                same(m.zero_extend(to), a, "zero_extend");
                same(m.sign_extend(to), x, "sign_extend");
            }
            for (n, y, b) in &all {
                let n = *n;
                same(m + n, &(a + b), "a sum");
                same(m - n, &(a - b), "a difference");
                same(m * n, &(a * b), "a product");
                same(m & n, &(a & b), "and");
                same(m | n, &(a | b), "or");
                same(m ^ n, &(a ^ b), "xor");
                assert_eq!((m.compare(n, false), m.compare(n, true)), (a.cmp(b), x.cmp(y)));
                for (found, a, b) in [(m.divide(n), a, b), (m.divide_signed(n), x, y)] {
                    assert_eq!(found.is_none(), *b == BigInt::ZERO);
                    found.inspect(|it| same(it.0, &(a / b), "a quotient"));
                    found.inspect(|it| same(it.1, &(a % b), "a remainder"));
                }
                for predicate in Predicate::ALL {
                    assert_eq!(predicate.holds(m, n), !predicate.inverse().holds(m, n));
                    assert_eq!(predicate.holds(m, n), predicate.swapped().holds(n, m));
                }
            }
        }
    }
}
