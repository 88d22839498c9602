//! What is worked out for one operation, against the interpreter of the vocabulary.

use std::collections::HashSet;

use meetpoint::meaning::{Arithmetic, Constant, Flags, Int, Op, Predicate, Type};
use meetpoint::ranges::{KnownBits, Range};
use meetpoint_reference::vocabulary::{Operation, Outcome, samples};

const WIDTHS: [u16; 8] = [1, 2, 3, 5, 64, 65, 128, 256];

/// Some numbers of one width, and ranges, each with the indices of the numbers that it holds.
struct World {
    numbers: Vec<Int>,
    ranges: Vec<(Range, Vec<usize>)>,
}

/// By the parts of a range, and not by its own test.
fn holds(range: &Range, number: Int) -> bool {
    let is_between =
        |(low, high), at_most: Predicate| at_most.holds(low, number) && at_most.holds(number, high);
    is_between(range.unsigned(), Predicate::Ule)
        && is_between(range.signed(), Predicate::Sle)
        && has_bits(range.bits(), number)
}

fn has_bits(bits: KnownBits, number: Int) -> bool {
    (number & bits.zeros).is_zero() && (!number & bits.ones).is_zero()
}

impl World {
    /// Up to 3 bits it has every interval and every set of known bits. Above, it has an even spread of them.
    fn new(width: u16) -> Self {
        let numbers = Vec::from_iter(samples(Type::Int(width)).iter().flat_map(Constant::as_int));
        let (mut ranges, mut seen) = (Vec::new(), HashSet::new());
        for (&a, &b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
            let bits = KnownBits::exactly(a).union(&KnownBits::exactly(b));
            let pair = Range::exactly(a).union(&Range::exactly(b));
            for range in [Range::from_to(a, b), Range::with_bits(bits), pair] {
                assert!(holds(&range, a) && holds(&range, b), "{range:?} lacks {a} or {b}");
                let members = (0..numbers.len()).filter(|&it| holds(&range, numbers[it]));
                ranges.extend(seen.insert(range).then(|| (range, Vec::from_iter(members))));
            }
        }
        let stride = if width <= 3 { 1 } else { ranges.len() / 24 };
        let ranges = ranges.into_iter().enumerate();
        let is_kept = |(index, it): &(usize, (Range, _))| {
            index % stride == 0 || width > 5 && it.0.constant().is_some()
        };
        Self { numbers, ranges: ranges.filter(is_kept).map(|it| it.1).collect() }
    }

    fn pairs(&self) -> impl Iterator<Item = [&(Range, Vec<usize>); 2]> {
        self.ranges.iter().flat_map(|a| self.ranges.iter().map(move |b| [a, b]))
    }

    /// The last result of `operation` on each pair of numbers, unless there is none or it is poison.
    fn table(&self, operation: &Operation) -> Vec<Vec<Option<Int>>> {
        let row = |&a: &Int| self.numbers.iter().map(|&b| result(operation, &[a, b])).collect();
        self.numbers.iter().map(row).collect()
    }
}

fn result(operation: &Operation, operands: &[Int]) -> Option<Int> {
    let operands = Vec::from_iter(operands.iter().copied().map(Constant::Int));
    let Outcome::Gives(results) = operation.run(&operands, Constant::Undef) else { return None };
    results.last()?.as_int()
}

fn results<'a>(
    table: &'a [Vec<Option<Int>>],
    [a, b]: [&'a (Range, Vec<usize>); 2],
) -> impl Iterator<Item = Int> + 'a {
    a.1.iter().flat_map(move |&a| b.1.iter().filter_map(move |&b| table[a][b]))
}

/// Each operation on two numbers, with each flag that it can have.
fn binary(width: u16) -> Vec<Operation> {
    use Arithmetic::*;
    use Op::*;
    let (signed, unsigned) = (Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP);
    let traps = [Flags::TRAPS_ON_SIGNED_WRAP, Flags::TRAPS_ON_UNSIGNED_WRAP];
    let (own, bit) = (Type::Int(width), Type::Int(1));
    let groups: [(&[Op], &[Flags], &[Type]); 7] = [
        (&[Add, Sub, Mul], &[signed, unsigned, signed | unsigned, traps[0], traps[1]], &[own]),
        (&[Shl], &[signed, unsigned, Flags::UNCHECKED], &[own]),
        (&[UDiv, SDiv, URem, SRem, LShr, AShr], &[Flags::EXACT | Flags::UNCHECKED], &[own]),
        (&[Or], &[Flags::DISJOINT], &[own]),
        (&[And, Xor, UMin, UMax, SMin, SMax], &[], &[own]),
        (&Predicate::ALL.map(Compare), &[Flags::SAME_SIGN], &[bit]),
        (&[SAdd, UAdd, SSub, USub, SMul, UMul].map(Checked), &[], &[own, bit]),
    ];
    let mut all = Vec::new();
    for (ops, flags, types) in groups {
        for &flags in [Flags::NONE].iter().chain(flags) {
            all.extend(ops.iter().map(|&op| Operation::new(op, flags, types)));
        }
    }
    all
}

/// Tells whether the range says anything.
fn assert_covers(
    it: &Operation,
    operands: [Option<&Range>; 3],
    results: impl Iterator<Item = Int>,
) -> bool {
    let width = it.types.last().and_then(|it| it.width()).unwrap();
    let range = Range::of_operation(it.op, it.flags, width, operands);
    let bits = KnownBits::of_operation(it.op, width, |index| Some(operands[index]?.bits()));
    for number in results {
        assert!(holds(&range, number), "{it:?} of {operands:?} gives {number}, not in {range:?}");
        assert!(has_bits(bits, number), "{it:?} of {operands:?} gives {number}, without {bits:?}");
    }
    !range.is_full()
}

#[test]
fn each_result_of_two_operands_lies_in_its_range() {
    for width in WIDTHS {
        let (world, mut informative, mut all) = (World::new(width), 0, 0);
        for operation in binary(width) {
            let table = world.table(&operation);
            for pair @ [a, b] in world.pairs() {
                let operands = [Some(&a.0), Some(&b.0), None];
                informative +=
                    usize::from(assert_covers(&operation, operands, results(&table, pair)));
                all += 1;
            }
        }
        assert!(informative * 4 > all, "{informative} of {all} at {width} bits");
    }
}

#[test]
fn each_result_of_one_operand_lies_in_its_range() {
    let (signed, unsigned) = (Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP);
    for (width, to) in WIDTHS.into_iter().flat_map(|width| WIDTHS.map(|to| (width, to))) {
        let (ops, flags): (&[Op], &[Flags]) = match to.cmp(&width) {
            std::cmp::Ordering::Less => (&[Op::Trunc], &[signed, unsigned, signed | unsigned]),
            std::cmp::Ordering::Greater => (&[Op::ZExt, Op::SExt], &[Flags::NON_NEGATIVE]),
            _ => (
                &[Op::Copy, Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros],
                &[Flags::NON_ZERO],
            ),
        };
        let world = World::new(width);
        for (&op, &flags) in
            ops.iter().flat_map(|op| [Flags::NONE].iter().chain(flags).map(move |it| (op, it)))
        {
            let operation = Operation::new(op, flags, [Type::Int(to)]);
            let table = Vec::from_iter(world.numbers.iter().map(|&it| result(&operation, &[it])));
            let check = |(range, members): &&(Range, Vec<usize>)| {
                assert_covers(
                    &operation,
                    [Some(range), None, None],
                    members.iter().flat_map(|&it| table[it]),
                )
            };
            assert!(world.ranges.iter().filter(check).count() > 0 || width == 1, "{operation:?}");
        }
    }
}

#[test]
fn each_arm_of_a_select_that_can_be_picked_lies_in_its_range() {
    let (world, select) = (World::new(2), Operation::new(Op::Select, Flags::NONE, [Type::Int(2)]));
    for ([a, b], condition) in
        world.pairs().flat_map(|pair| world.ranges.iter().map(move |it| (pair, it)))
    {
        let arms = condition.1.iter().flat_map(|&it| if it == 0 { &b.1 } else { &a.1 });
        assert_covers(
            &select,
            [&condition.0, &a.0, &b.0].map(Some),
            arms.map(|&it| world.numbers[it]),
        );
    }
}

#[test]
fn compares_are_decided_and_learnt_from_rightly() {
    for world in WIDTHS.map(World::new) {
        let (mut decided, mut narrowed) = (0, 0);
        for (predicate, [a, b]) in
            world.pairs().flat_map(|pair| Predicate::ALL.map(|it| (it, pair)))
        {
            let (verdict, rest) = (a.0.decides(predicate, &b.0), a.0.satisfying(predicate, &b.0));
            for (&x, &y) in a.1.iter().flat_map(|x| b.1.iter().map(move |y| (x, y))) {
                let (x, y) = (world.numbers[x], world.numbers[y]);
                let truth = predicate.holds(x, y);
                assert_ne!(verdict, Some(!truth), "{x} {predicate:?} {y} in {a:?} {b:?}");
                assert!(
                    !truth || rest.is_some_and(|it| holds(&it, x)),
                    "{x} {predicate:?} {y}: {rest:?}"
                );
            }
            decided += usize::from(verdict.is_some());
            narrowed += usize::from(rest != Some(a.0));
        }
        assert!(decided.min(narrowed) > world.pairs().count(), "{decided} {narrowed}");
    }
}

#[test]
fn unions_and_intersections_lose_no_number() {
    for world in WIDTHS.map(World::new) {
        for [(a, _), (b, _)] in world.pairs() {
            let (either, both) = (a.union(b), a.intersection(b));
            for &number in &world.numbers {
                let (in_a, in_b) = (holds(a, number), holds(b, number));
                assert_eq!(a.contains(number), in_a);
                assert!(holds(&either, number) || !in_a && !in_b, "{number} in {a:?} or {b:?}");
                assert!(
                    both.is_some_and(|it| holds(&it, number)) || !in_a || !in_b,
                    "{number} in {a:?} and {b:?}"
                );
            }
        }
    }
}

#[test]
fn what_is_said_to_wrap_always_or_never_does() {
    for (width, world) in WIDTHS.map(|it| (it, World::new(it))) {
        for op in [Op::Add, Op::Sub, Op::Mul, Op::Shl] {
            for (is_signed, flag) in
                [(false, Flags::NO_UNSIGNED_WRAP), (true, Flags::NO_SIGNED_WRAP)]
            {
                let table = world.table(&Operation::new(op, flag, [Type::Int(width)]));
                let is_answered = |&pair @ [a, b]: &[&(Range, Vec<usize>); 2]| {
                    let Some(wraps) = a.0.wraps(op, &b.0, is_signed) else { return false };
                    let expected = if wraps { 0 } else { a.1.len() * b.1.len() };
                    assert_eq!(results(&table, pair).count(), expected, "{op:?} {flag:?} {pair:?}");
                    true
                };
                assert!(
                    world.pairs().filter(is_answered).count() > 0 || width == 1,
                    "{op:?} {width}"
                );
            }
        }
    }
}
