//! The interpreter against Rust's own bytes, and against answers worked out by the definitions.

use meetpoint::meaning::Constant::{self, Poison, Undef};
use meetpoint::meaning::{Access, Flags, Op, Type};
use meetpoint_reference::vocabulary::Outcome::{self, Gives, Traps, Undefined, Unknown};
use meetpoint_reference::vocabulary::{Memory, Operation};

const BYTE: Type = Type::Int(8);
const POINTER: Type = Type::Pointer(0);

fn byte(number: i128) -> Constant {
    Constant::int(8, number)
}

fn outcomes(op: Op, flags: Flags, operands: &[Constant]) -> Vec<Outcome> {
    Operation::new(op, flags, [BYTE]).outcomes(operands)
}

#[test]
fn bytes_compute_as_rusts_do() {
    type Native = fn(u8, u8) -> Option<u8>;
    fn signed(a: u8, b: u8, op: fn(i8, i8) -> Option<i8>) -> Option<u8> {
        op(a as i8, b as i8).map(|it| it as u8)
    }
    let poison = || Gives(vec![Poison(BYTE)]);
    let table: [(Op, Flags, Outcome, Native); 12] = [
        (Op::Add, Flags::NO_UNSIGNED_WRAP, poison(), u8::checked_add),
        (Op::Sub, Flags::TRAPS_ON_UNSIGNED_WRAP, Traps, u8::checked_sub),
        (Op::Mul, Flags::NO_SIGNED_WRAP, poison(), |a, b| signed(a, b, i8::checked_mul)),
        (Op::Add, Flags::TRAPS_ON_SIGNED_WRAP, Traps, |a, b| signed(a, b, i8::checked_add)),
        (Op::UDiv, Flags::UNCHECKED, Undefined, u8::checked_div),
        (Op::SDiv, Flags::NONE, Traps, |a, b| signed(a, b, i8::checked_div)),
        (Op::SRem, Flags::UNCHECKED, Undefined, |a, b| signed(a, b, i8::checked_rem)),
        (Op::SRem, Flags::NONE, Traps, |a, b| {
            signed(a, b, |a, b| (b != 0).then(|| a.wrapping_rem(b)))
        }),
        (Op::Shl, Flags::UNCHECKED, poison(), |a, b| a.checked_shl(b.into())),
        (Op::LShr, Flags::NONE, Unknown, |a, b| Some(a.wrapping_shr(b.into()))),
        (Op::AShr, Flags::NONE, Unknown, |a, b| Some((a as i8).wrapping_shr(b.into()) as u8)),
        (Op::SMin, Flags::NONE, Unknown, |a, b| signed(a, b, |a, b| Some(a.min(b)))),
    ];
    for (op, flags, corner, native) in table {
        for (a, b) in
            (0..=255).step_by(4).chain([127, 255]).flat_map(|a| (0..=255).map(move |b| (a, b)))
        {
            let expected = native(a, b).map_or(corner.clone(), |it| Gives(vec![byte(it.into())]));
            assert_eq!(
                outcomes(op, flags, &[byte(a.into()), byte(b.into())]),
                [expected],
                "{op:?} {a} {b}"
            );
        }
    }
}

#[test]
fn undef_is_chosen_at_each_use_and_poison_passes() {
    let (undef, poison, none) = (Undef(BYTE), Poison(BYTE), Flags::NONE);
    let and = Operation::new(Op::And, none, [BYTE]);
    let allowed = [byte(0), byte(1), byte(2), undef, poison]
        .map(|it| and.may_become(&[undef, byte(1)], 0, it));
    assert_eq!(allowed, [true, true, false, false, false]);
    assert_eq!(outcomes(Op::Xor, none, &[undef, undef]).len(), 256);
    assert_eq!(outcomes(Op::Freeze, none, &[poison]).len(), 256);
    assert_eq!(outcomes(Op::Mul, none, &[poison, byte(0)]), [Gives(vec![poison])]);
    assert_eq!(outcomes(Op::Select, none, &[byte(0), poison, undef]), [Gives(vec![undef])]);
    assert_eq!(outcomes(Op::UDiv, Flags::UNCHECKED, &[byte(1), poison]), [Undefined]);
    assert_eq!(outcomes(Op::UDiv, none, &[byte(1), poison]), [Gives(vec![poison]), Traps]);
    assert!(!Operation::new(Op::UDiv, none, [BYTE]).may_become(&[byte(1), byte(0)], 0, byte(0)));
}

#[test]
fn the_other_operations() {
    let (none, [a, b, c]) = (Flags::NONE, [0, 1, 2].map(byte));
    assert_eq!(outcomes(Op::Extract(1), none, &[a, b]), [Gives(vec![b])]);
    assert_eq!(outcomes(Op::Insert(0), none, &[a, b, c]), [Gives(vec![c, b])]);
    assert_eq!([a, b].map(|it| outcomes(Op::Assume, none, &[it])), [[Undefined], [Gives(vec![])]]);
    assert_eq!(
        [a, b].map(|it| outcomes(Op::TrapIfZero(false), none, &[it])),
        [[Gives(vec![])], [Traps]]
    );
    for (op, operands) in [(Op::Opaque, &[a][..]), (Op::Add, &[a]), (Op::Load, &[Poison(POINTER)])]
    {
        assert_eq!(outcomes(op, none, operands), [Unknown]);
    }
}

#[test]
fn memory_holds_bytes() {
    let mut memory = Memory::default();
    let mut run = |op, flags, types: &[Type], size, operands: &[Constant]| {
        let mut operation = Operation::new(op, flags, types);
        operation.access = Access::new(size, 1);
        memory.run(&operation, operands, |_| byte(0xee))
    };
    let only =
        |outcome| if let Gives(results) = outcome { results[0] } else { panic!("{outcome:?}") };
    let (none, word, long) = (Flags::NONE, [Type::Int(32)], |it| Constant::int(64, it));
    let slot = only(run(Op::Slot, none, &[POINTER], 6, &[]));
    let [one, two, far] = [1, 2, 7]
        .map(|by| only(run(Op::Offset, none, &[POINTER], 0, &[slot, long(0), byte(by), long(1)])));
    assert_eq!(
        only(run(Op::Offset, Flags::IN_BOUNDS, &[POINTER], 0, &[slot, long(7)])),
        Poison(POINTER)
    );
    assert_eq!(only(run(Op::Load, none, &word, 4, &[slot])), Undef(word[0]));

    run(Op::Store, Flags::BIG_ENDIAN, &[], 4, &[Constant::int(32, 0x0102_0384), slot]);
    assert_eq!(only(run(Op::Load, none, &word, 4, &[one])), Constant::int(32, 0xee84_0302));
    assert_eq!(only(run(Op::Load, Flags::NARROW, &word, 2, &[two])), Constant::int(32, 0x8403));
    assert_eq!(
        only(run(Op::Load, Flags::NARROW | Flags::SIGNED, &word, 2, &[two])),
        Constant::int(32, -0x7bfd)
    );
    assert_eq!(
        [none, Flags::UNCHECKED].map(|it| run(Op::Load, it, &word, 4, &[far])),
        [Traps, Undefined]
    );

    assert_eq!(run(Op::CopyMemory, none, &[], 0, &[one, slot, long(2)]), Undefined);
    run(Op::CopyMemory, Flags::MAY_OVERLAP, &[], 0, &[one, slot, long(2)]);
    run(Op::FillMemory, none, &[], 0, &[slot, byte(9), long(1)]);
    assert_eq!(only(run(Op::Load, none, &word, 4, &[slot])), Constant::int(32, 0x8402_0109));
    run(Op::Store, none, &[], 1, &[Poison(BYTE), two]);
    assert_eq!(only(run(Op::Load, none, &word, 4, &[slot])), Poison(word[0]));
    run(Op::Store, Flags::NATIVE_ENDIAN, &[], 4, &[Constant::int(32, 7), slot]);
    let reads = [Flags::NATIVE_ENDIAN, none].map(|it| run(Op::Load, it, &word, 4, &[slot]));
    assert_eq!(reads, [Gives(vec![Constant::int(32, 7)]), Unknown]);
    run(Op::Store, none, &[], 4, &[far, slot]);
    assert_eq!(only(run(Op::Load, none, &[POINTER], 4, &[slot])), far);
    run(Op::LifetimeEnd, none, &[], 0, &[slot]);
    assert_eq!(run(Op::Load, none, &word, 4, &[slot]), Traps);
}
