//! Wrong rules, which the proof must reject.

use super::super::*;
use super::Prover;

fn assert_rejected(rules: &[Rule], reason: &str) {
    let mut prover = Prover::new();
    for rule in rules {
        let fault = prover.prove(rule, 1).expect_err(rule.text);
        assert!(fault.contains(reason), "{}\n{fault}", rule.text);
    }
}

#[test]
fn a_promise_that_is_kept_wrongly_is_found() {
    let rules = rules! { m;
        (Add (Add x a) b) => (Add [m.shared] x {a + b});
        (Sub x a) => (Add [m.flags] x {-a});
        (Mul x ones) => (Sub [m.flags] 0 x);
        (Offset (Offset x a) b) => (Offset [m.flags] x {a + b});
    };
    assert_rejected(rules, "gives {poison");
}

#[test]
fn poison_that_a_select_held_back_is_found() {
    let rules =
        rules! { m; (Select x y 0) if m.ty.width()? == 1 && m.width(x)? == 1 => (And x y); };
    assert_rejected(rules, "poison");
}

#[test]
fn a_wrong_signedness_is_found() {
    let rules = rules! { m;
        ({COMPARES} (ZExt x) (ZExt y)) => ({m.op} x y);
        (SDiv x a) if !a.is_negative() => (UDiv x a);
        (ZExt (SExt x)) => (SExt x);
        (SExt x) if m.ones(x)?.count_ones() == 1 => (ZExt x);
    };
    assert_rejected(rules, "gives");
}

#[test]
fn a_second_use_of_undef_is_found() {
    let rules = rules! { m; (Mul x a) if a.to_u64()? == 2 => (Add x x); };
    assert_rejected(rules, "on {");
    let rules = rules! { m;
        (Mul x a) if a.to_u64()? == 2 && !m.editor.target_ir().has_poison => (Add x x);
    };
    assert_eq!(Prover::new().prove(&rules[0], 1), Ok(()));
}

#[test]
fn a_trap_that_is_made_is_found() {
    let rules = rules! { m;
        (Mul x ones) if !m.editor.target_ir().has_poison => (SDiv x {m.int(-1)?});
        (Sub x (Sub 0 y)) => (Add [Flags::TRAPS_ON_SIGNED_WRAP] x y);
    };
    assert_rejected(rules, "or a trap, and not");
}

/// No rule can drop one, since a root that may trap is left alone.
#[test]
fn a_trap_that_is_dropped_is_found() {
    let (scope, mut prover) = (super::Scope::new(&[2], &[]), Prover::new());
    let operands = &[Pattern::Value(0); 2];
    let mut instances = super::Choices::all(|choices| scope.instance(UDiv, operands, choices));
    let fault = instances.find_map(|function| {
        let unguarded = |editor: &mut Editor| {
            let (root, one) = (editor.all_instructions()[0], editor.integer(Int::new(2, 1)));
            editor.replace_instruction(root, one);
            true
        };
        prover.check(&function, usize::MAX, unguarded).err()
    });
    assert!(fault.unwrap().ends_with("or a trap"));
}

#[test]
fn a_fault_at_the_edge_of_a_width_is_found() {
    let rules = rules! { m;
        (LShr (LShr x a) b) if m.amount(a)? + m.amount(b)? <= m.ty.width()?.into() =>
            (LShr x {m.int(m.amount(a)? + m.amount(b)?)?});
        ({&[Compare(Ule)]} x a) => ({Compare(Ult)} x {a + a.with(1)});
        (And x a) if a.low_bits() == 0 => 0;
        (Add x a) if a.low_bits() as u64 == 0 && a.width() <= 128 => x;
    };
    assert_rejected(rules, "gives");
}

#[test]
fn a_rule_that_never_fires_is_reported() {
    let rules = rules! { m;
        (Add x a) if a != a.with(0) + a => x;
        ([Or Xor] x x) if m.op == Or => x;
        (Sub x y) => (Add x (Sub 0 y));
        (Load x) => x;
    };
    assert_rejected(rules, "never fires");
}
