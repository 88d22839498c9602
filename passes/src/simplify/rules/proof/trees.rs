//! The rules together, on random trees that are made of their patterns.

use meetpoint::edit::Editor;

use super::super::{Pattern, rules_for};
use super::operations::tuples;
use super::{Choices, Function, Prover, Scope, all_rules, apply, root};

/// Instances of `patterns`, whose variables are further instances.
pub(super) fn trees(patterns: Vec<Pattern>, count: usize) -> impl Iterator<Item = Function> {
    let mut scope = Scope::new(&[1, 2, 3], &tuples(&[1, 2, 3])).varied();
    scope.nested = patterns;
    let trees = Choices::sample(usize::MAX, move |choices| {
        let (ops, operands) = root(choices.pick(&scope.nested)?);
        scope.instance(choices.pick(ops)?, operands, choices)
    });
    trees.take(count)
}

fn trees_of_rules(count: usize) -> impl Iterator<Item = Function> {
    trees(all_rules().iter().map(|rule| rule.pattern).collect(), count)
}

/// Drops dead code, which would keep rules from firing, and applies one rule.
fn step(editor: &mut Editor) -> bool {
    for inst in editor.all_instructions().into_iter().rev() {
        let is_dead = editor.result(inst).is_some_and(|it| editor.use_count(it) == 0);
        if is_dead && editor.is_removable(inst) {
            editor.remove_instruction(inst);
        }
    }
    editor.all_instructions().into_iter().any(|inst| {
        let rules = rules_for(editor.op(inst));
        editor.result(inst).is_some() && apply(editor, inst, rules)
    })
}

#[test]
fn no_rule_undoes_another() {
    for tree in trees_of_rules(30_000) {
        let mut editor = tree.to_editor();
        let most = 4 * editor.all_instructions().len();
        let ends = (0..most).any(|_| !step(&mut editor));
        assert!(ends, "{}is still being rewritten, as\n{editor}", tree.to_editor());
    }
}

#[test]
fn the_simplifier_refines_a_tree() {
    let (mut prover, mut changed) = (Prover::new(), 0);
    for tree in trees_of_rules(10_000) {
        let outcome = prover.check(&tree, 100, crate::simplify);
        changed += usize::from(outcome.unwrap_or_else(|fault| panic!("{fault}")));
    }
    assert!(changed > 5000, "only {changed} changed");
}
