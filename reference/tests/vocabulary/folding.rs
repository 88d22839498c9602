//! `fold`, `taken_slot` and `Op::swapped` against the interpreter.

use meetpoint::meaning::Constant::{self, Poison, Undef};
use meetpoint::meaning::{Arithmetic, Flags, Op, Predicate, Type, fold, taken_slot};
use meetpoint_reference::vocabulary::{Operation, Outcome, samples};

const WRAPS: [Flags; 2] = [Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP];

/// Every set of these `flags`.
fn subsets(flags: &[Flags]) -> Vec<Flags> {
    flags.iter().fold(vec![Flags::NONE], |sets, &flag| {
        sets.iter().flat_map(|&it| [it, it | flag]).collect()
    })
}

fn with_flags(op: Op, flags: &[Flags], types: &[Type]) -> Vec<Operation> {
    subsets(flags).into_iter().map(|flags| Operation::new(op, flags, types)).collect()
}

fn binary_operations(ty: Type) -> Vec<Operation> {
    use Arithmetic::*;
    use Op::*;
    let [nsw, nuw] = WRAPS;
    let groups: [(&[Op], &[Flags]); 6] = [
        (&[Add, Sub, Mul], &[nsw, nuw, Flags::TRAPS_ON_SIGNED_WRAP, Flags::TRAPS_ON_UNSIGNED_WRAP]),
        (&[UDiv, SDiv, LShr, AShr], &[Flags::EXACT, Flags::UNCHECKED]),
        (&[URem, SRem], &[Flags::UNCHECKED]),
        (&[Shl], &[nsw, nuw, Flags::UNCHECKED]),
        (&[Or], &[Flags::DISJOINT]),
        (&[And, Xor, UMin, UMax, SMin, SMax], &[]),
    ];
    let plain = groups
        .iter()
        .flat_map(|&(ops, flags)| ops.iter().flat_map(move |&op| with_flags(op, flags, &[ty])));
    let compares =
        Predicate::ALL.map(|it| with_flags(Compare(it), &[Flags::SAME_SIGN], &[Type::Int(1)]));
    let checked = [SAdd, UAdd, SSub, USub, SMul, UMul]
        .map(|it| with_flags(Checked(it), &[], &[ty, Type::Int(8)]));
    let three_ways = [false, true].map(|it| with_flags(ThreeWay(it), &[], &[Type::Int(8)]));
    plain.chain(three_ways.concat()).chain(compares.concat()).chain(checked.concat()).collect()
}

fn unary_operations(width: u16) -> Vec<Operation> {
    use Op::*;
    let same = [Copy, Freeze, Bitcast, CountOnes, LeadingZeros, TrailingZeros];
    let mut all = same.map(|op| with_flags(op, &[Flags::NON_ZERO], &[Type::Int(width)])).concat();
    for to in [1, width - 1, width / 2, width + 1, 128, 256]
        .into_iter()
        .filter(|it| (1..=256).contains(it))
    {
        if to < width {
            all.extend(with_flags(Trunc, &WRAPS, &[Type::Int(to)]));
        } else if to > width {
            all.extend(with_flags(ZExt, &[Flags::NON_NEGATIVE], &[Type::Int(to)]));
            all.extend(with_flags(SExt, &[], &[Type::Int(to)]));
        }
    }
    all
}

fn with_flaws(ty: Type) -> Vec<Constant> {
    [samples(ty), vec![Undef(ty), Poison(ty)]].concat()
}

/// Every list that takes one from each of `pools`.
fn lists(pools: &[Vec<Constant>]) -> Vec<Vec<Constant>> {
    pools.iter().fold(vec![Vec::new()], |lists, pool| {
        lists
            .iter()
            .flat_map(|list| pool.iter().map(move |&it| [&list[..], &[it]].concat()))
            .collect()
    })
}

fn folded(
    it: &Operation,
    index: usize,
    operand: impl Fn(usize) -> Option<Constant>,
) -> Option<Constant> {
    fold(it.op, it.flags, it.types[index], index, operand)
}

/// Folding is exact on well-defined integers, and gives up just where the operation does not return.
fn assert_exact(it: &Operation, operands: &[Constant]) {
    let found: Option<Vec<_>> =
        (0..it.types.len()).map(|index| folded(it, index, |at| Some(operands[at]))).collect();
    let expected = match it.run(operands, |_| panic!("there is nothing to choose")) {
        Outcome::Gives(results) => Some(results),
        Outcome::Traps | Outcome::Undefined => None,
        other => panic!("{it:?} of {operands:?} is {other:?}"),
    };
    assert_eq!(found, expected, "{it:?} of {operands:?}");
}

/// What folding answers is allowed, whichever of the operands it was told. Returns how often it answered.
fn count_sound(it: &Operation, operands: &[Constant]) -> usize {
    let masks = (0..1 << operands.len())
        .flat_map(|mask| (0..it.types.len()).map(move |index| (mask, index)));
    let answers = masks.filter_map(|(mask, index)| {
        let with = folded(it, index, |at| Some(operands[at]).filter(|_| (mask >> at) & 1 == 1))?;
        assert!(
            with.ty() == it.types[index] && it.may_become(operands, index, with),
            "{it:?} of {operands:?}, told {mask:b}, is not {with:?}"
        );
        Some(())
    });
    answers.count()
}

#[test]
fn integers_fold_exactly_at_every_width() {
    for width in 1..=256 {
        let ty = Type::Int(width);
        let pool = samples(ty);
        // Every pair where widths are small or special, and elsewhere a share that shifts with the width.
        let is_special = matches!(width, 1..=4 | 32 | 63..=65 | 127..=129 | 255..);
        let pairs = lists(&[pool.clone(), pool.clone()]);
        let step = if is_special { 1 } else { (pairs.len() / 16) | 1 };
        for it in binary_operations(ty) {
            pairs
                .iter()
                .skip(usize::from(width) % step)
                .step_by(step)
                .for_each(|pair| assert_exact(&it, pair));
        }
        for it in unary_operations(width) {
            pool.iter().for_each(|&a| assert_exact(&it, &[a]));
        }
    }
}

#[test]
fn the_amount_of_a_shift_may_have_any_width() {
    for (width, by) in [(3, 8), (8, 2), (64, 8), (200, 7), (256, 1), (13, 256), (256, 9), (1, 64)] {
        let pairs = lists(&[width, by].map(|it| samples(Type::Int(it))));
        let shifts = binary_operations(Type::Int(width)).into_iter();
        for it in shifts.filter(|it| matches!(it.op, Op::Shl | Op::LShr | Op::AShr)) {
            pairs.iter().for_each(|pair| assert_exact(&it, pair));
        }
    }
}

#[test]
fn folding_is_sound_for_undef_poison_and_unknown_operands() {
    let mut answers = 0;
    for ty in (1..=3).map(Type::Int) {
        let select = vec![Operation::new(Op::Select, Flags::NONE, [ty])];
        for (count, all) in
            [(1, unary_operations(ty.width().unwrap())), (2, binary_operations(ty)), (3, select)]
        {
            for operands in lists(&vec![with_flaws(ty); count]) {
                answers += all.iter().map(|it| count_sound(it, &operands)).sum::<usize>();
            }
        }
    }
    assert!(answers > 10_000);
}

#[test]
fn floats_and_null_fold_soundly() {
    use Op::*;
    let (flags, truth, mut answers) = ([Flags::NO_NANS, Flags::NO_INFINITIES], [Type::Int(1)], 0);
    for (ty, bits) in [(Type::F32, Type::Int(32)), (Type::F64, Type::Int(64))] {
        let arithmetic = [FAdd, FSub, FMul, FDiv].map(|op| with_flags(op, &flags, &[ty])).concat();
        let compares = (0..16).flat_map(|ways| with_flags(FCompare(ways), &flags, &truth));
        for it in compares.chain(arithmetic) {
            answers += lists(&[with_flaws(ty), with_flaws(ty)])
                .iter()
                .map(|pair| count_sound(&it, pair))
                .sum::<usize>();
        }
        let unary =
            [(FNeg, &flags[..], ty, ty), (Bitcast, &[], ty, bits), (Bitcast, &[], bits, ty)];
        for (op, flags, from, to) in unary {
            for it in with_flags(op, flags, &[to]) {
                // The samples are too few to show that undef is covered.
                answers += samples(from)
                    .iter()
                    .chain([&Poison(from)])
                    .map(|&a| count_sound(&it, &[a]))
                    .sum::<usize>();
            }
        }
    }
    assert!(answers > 5_000);
    for predicate in Predicate::ALL {
        assert_exact(
            &Operation::new(Compare(predicate), Flags::NONE, truth),
            &[Constant::Null(Type::Pointer(0)); 2],
        );
    }
}

#[test]
fn a_swapped_operation_gives_the_same() {
    let floats =
        (0..16).map(|ways| Operation::new(Op::FCompare(ways), Flags::NONE, [Type::Int(1)]));
    for (ty, all) in
        [(Type::Int(3), binary_operations(Type::Int(3))), (Type::F32, floats.collect())]
    {
        for it in all {
            let Some(swapped) =
                it.op.swapped().map(|op| Operation::new(op, it.flags, &it.types[..]))
            else {
                continue;
            };
            for pair in lists(&[samples(ty), samples(ty)]) {
                assert_eq!(
                    it.outcomes(&pair),
                    swapped.outcomes(&[pair[1], pair[0]]),
                    "{it:?} of {pair:?}"
                );
            }
        }
    }
}

#[test]
fn branches_take_the_edge_that_the_interpreter_does() {
    let cases = [5, 0, 7].map(|case| Constant::int(3, case));
    for a in with_flaws(Type::Int(3)) {
        for (op, operands) in [(Op::Branch, vec![a]), (Op::Switch, [&[a], &cases[..]].concat())] {
            let found = taken_slot(op, operands.len(), |at| Some(operands[at]));
            let expected = Operation::new(op, Flags::NONE, []).outcomes(&operands);
            assert_eq!([found.map_or(Outcome::Undefined, Outcome::Takes)], expected[..]);
        }
    }
}
