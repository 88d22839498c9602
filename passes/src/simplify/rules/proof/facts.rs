//! What the rules and the walk take as known: facts, ranges and bits.

use meetpoint::edit::{Editor, Target, Value};
use meetpoint::meaning::{Constant, Flags, Int, Op, Op::*, Predicate, Term, Type};
use meetpoint_reference::vocabulary::{Operation, Outcome};

use super::super::known_bits::known_bits;
use super::super::{COMPARES, Pattern};
use super::function::{Function, Node};
use super::trees::trees;
use super::{Choices, Machine};
use crate::facts::{Fact, Range, of_condition};

fn holds(predicate: Predicate, a: Constant, b: Constant) -> bool {
    let compare = Operation::new(Compare(predicate), Flags::NONE, [Type::Int(1)]);
    compare.run(&[a, b], |_| a) == Outcome::Gives(vec![Constant::int(1, 1)])
}

/// The answer that all of `answers` are, if there are some and they agree.
fn unanimous(mut answers: impl Iterator<Item = bool>) -> Option<bool> {
    answers.next().filter(|&first| answers.all(|it| it == first))
}

#[test]
fn a_range_decides_exactly_what_its_numbers_agree_on() {
    for (width, predicate) in (1..=4).flat_map(|width| Predicate::ALL.map(|it| (width, it))) {
        for (high, bound) in (0..1 << width).flat_map(|a| (0..1 << width).map(move |b| (a, b))) {
            let int = |number| Constant::int(width, number);
            let expected = unanimous((0..=high).map(|it| holds(predicate, int(it), int(bound))));
            let range = Range::up_to(Int::new(width, high));
            let found = range.decides(predicate, Int::new(width, bound));
            assert_eq!(found, expected, "0..={high} {predicate:?} {bound} in {width} bits");
        }
    }
}

#[test]
fn a_fact_decides_only_what_follows_from_it() {
    for width in 1..=3 {
        let (ty, count) = (Type::Int(width), 1 << width);
        let nodes = vec![(ty, Node::Argument), (ty, Node::Argument)];
        let mut editor = Function { target: Target::default(), nodes }.to_editor();
        let [x, y] = editor.joins(editor.entry_blocks()[0]).try_into().unwrap();
        let mut pairs = vec![(x, y), (y, x)];
        for number in (0..count).map(|it| editor.integer(Int::new(width, it))) {
            pairs.extend([(x, number), (number, x), (y, number)]);
        }
        // Each compare as a fact, with whether it holds on each input.
        let compares = Vec::from_iter(Choices::all(|choices| {
            let (predicate, (a, b)) = (choices.pick(&Predicate::ALL)?, choices.pick(&pairs)?);
            let table = (0..count * count).map(|input| {
                let argument =
                    |it| Constant::int(width, if it == x { input } else { input / count });
                let value = |it| editor.constant(it).copied().unwrap_or(argument(it));
                holds(predicate, value(a), value(b))
            });
            Some((Fact::new(&editor, predicate, a, b), Vec::from_iter(table)))
        }));
        for (fact, known) in compares.iter().filter(|(_, known)| known.contains(&true)) {
            for (question, asked) in &compares {
                let expected =
                    unanimous(known.iter().zip(asked).filter(|it| *it.0).map(|it| *it.1));
                // Two bits cannot lie in every way.
                let is_alike = fact.left == question.left
                    && fact.right.constant().is_some() == question.right.constant().is_some()
                    && width > 1;
                let found = fact.decides(question);
                assert!(found == expected || found.is_none() && !is_alike, "{fact:?} {question:?}");
            }
        }
    }
}

/// Calls `check` for each run that returns of random trees of `patterns`, with what is returned and with
/// what each value may be.
fn on_runs(
    patterns: &[Pattern],
    mut check: impl FnMut(&Editor, Value, &dyn Fn(Term<Value>) -> Vec<Constant>),
) {
    let (mut machine, mut dice) = (Machine::new(), Choices::seeded());
    for editor in trees(patterns.to_vec(), 4000).map(|tree| tree.to_editor()) {
        let mut listing = machine.list(&editor);
        for input in machine.inputs(&editor, 40, &mut dice) {
            if machine.run(&mut listing, &input).results != Default::default() {
                check(&editor, listing.returned.0, &|term| match term {
                    Term::Value(value) => machine.seen(&listing, value),
                    Term::Constant(constant) => vec![constant],
                });
            }
        }
    }
}

const LOGIC: &[Op] = &[And, Or, Xor];
const SHAPES: &[Pattern] = &[
    rules!(@pattern ({LOGIC} x y)),
    rules!(@pattern ({LOGIC} x a)),
    rules!(@pattern ({COMPARES} x y)),
    rules!(@pattern ([Trunc ZExt SExt] x)),
    rules!(@pattern ([Shl LShr AShr Add Sub Mul UDiv URem UMin UMax] x a)),
    rules!(@pattern (Select x y z)),
    rules!(@pattern (Select x y a)),
    rules!(@pattern (Select x a y)),
];

#[test]
fn what_is_learnt_from_a_condition_is_true() {
    let mut learnt = 0;
    on_runs(SHAPES, |editor, condition, seen| {
        let [Constant::Int(outcome)] = seen(Term::Value(condition))[..] else { return };
        of_condition(editor, condition, !outcome.is_zero(), &mut |fact: Fact| {
            for left in seen(Term::Value(fact.left)) {
                let is_true = seen(fact.right).iter().all(|&it| holds(fact.predicate, left, it));
                let is_equal = fact.constant(editor).is_none_or(|it| it == left);
                assert!(is_true && is_equal, "{fact:?} is untrue of {left} in\n{editor}");
            }
            learnt += usize::from(fact.left != condition);
        });
    });
    assert!(learnt > 10_000, "only {learnt} facts were about parts");
}

#[test]
fn no_bit_is_set_that_is_said_to_be_clear() {
    let mut known = 0;
    on_runs(SHAPES, |editor, value, seen| {
        let Some(ones) = known_bits(editor, value).map(|it| !it.zeros) else { return };
        for number in seen(Term::Value(value)).iter().filter_map(Constant::as_int) {
            assert!((number & !ones).is_zero(), "{number:?} is not within {ones:?} in\n{editor}");
        }
        known += usize::from(!ones.is_all_ones());
    });
    assert!(known > 10_000, "a bit was known only {known} times");
}
