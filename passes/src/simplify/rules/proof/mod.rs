//! The proof that each rule's new side refines its old one.
//!
//! A rule's pattern is instantiated with each of its operations, operand orders, types, constants,
//! promises and corners, for targets with and without poison. The rule alone is applied, and both sides
//! are run by the reference's interpreter, which shares no logic with the rules.
//!
//! | Types | Instances | Inputs, with poison |
//! | --- | --- | --- |
//! | 1 and 2 bits | All | All, and undef |
//! | 1 to 3 bits | All, unless an operation has more than its share of 50,000; the ignored test allows 30 times that | All, and undef |
//! | 1 to 4 bits | A sample, in which variables may also be constants or equal | All up to a limit, and undef |
//! | 32 to 256 bits, pointers, floats | Likewise, with edge values | A sample of edge values |
//!
//! It cannot judge what needs an address (a signed compare of pointers, a compare of pointers to two
//! objects, an offset from null, a cast of a pointer), the flags that only allow other floats, or that
//! all uses of a `Freeze` agree. Inputs that need an address are passed over, so a rule that has no others
//! is reported as one that never fires. So it would not notice a rule that replaces a pointer by an equal
//! one to another object.

mod choices;
mod facts;
mod function;
mod instances;
mod machine;
mod operations;
mod planted;
mod trees;

use meetpoint::edit::{Editor, Inst};
use meetpoint::meaning::{Op, Type};

use super::{Match, Pattern, Rewritten, Rule, rules_for};
use choices::Choices;
use function::Function;
use instances::Scope;
use machine::Machine;
use operations::tuples;

#[test]
fn every_rule_refines_what_it_matches() {
    prove_all(1);
}

#[test]
#[ignore = "needs some minutes"]
fn slow_every_rule_refines_what_it_matches_in_many_more_instances() {
    prove_all(30);
}

#[test]
fn every_rule_is_tried_for_each_operation_that_it_lists() {
    for rule in all_rules() {
        for &op in root(rule.pattern).0 {
            assert!(rules_for(op).iter().any(|it| it.text == rule.text), "{op:?}: {}", rule.text);
        }
    }
}

fn all_rules() -> Vec<&'static Rule> {
    let mut rules = Vec::from_iter(operations::all().into_iter().flat_map(rules_for));
    rules.sort_by_key(|rule| rule.text);
    rules.dedup_by_key(|rule| rule.text);
    rules
}

fn root(pattern: Pattern) -> (&'static [Op], &'static [Pattern]) {
    let Pattern::Op(ops, operands) = pattern else { panic!("{pattern:?} is no operation") };
    (ops, operands)
}

fn prove_all(effort: usize) {
    let mut prover = Prover::new();
    let faults = all_rules().into_iter().filter_map(|rule| {
        let outcome = prover.prove(rule, effort);
        outcome.err().map(|fault| format!("{}\n{fault}", rule.text))
    });
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

struct Prover {
    machine: Machine,
    editor: Editor,
    dice: Choices,
}

impl Prover {
    fn new() -> Self {
        Self { machine: Machine::new(), editor: Editor::default(), dice: Choices::seeded() }
    }

    /// The first counterexample to `rule`, the narrow ones first. `effort` scales the samples.
    fn prove(&mut self, rule: &Rule, effort: usize) -> Result<(), String> {
        let (ops, operands) = root(rule.pattern);
        // A variable whose bits the rule may ask about is the argument of some function.
        let is_masked = ["(x)", "(y)", "(z)"].map(|it| rule.text.contains(it));
        let needs_tuples = matches!(ops[0], Op::Extract(_) | Op::Insert(_) | Op::Checked(_));
        let small = |it| Scope::new(it, &if needs_tuples { tuples(it) } else { Vec::new() });
        let (mut two, mut three) = (small(&[1, 2]), small(&[1, 2, 3]));
        (two.is_masked, three.is_masked) = (is_masked, is_masked);
        let four = Scope::new(&[1, 2, 3, 4], &tuples(&[1, 2, 3, 4])).varied();
        let mut others = tuples(&[64, 128]);
        others.extend([Type::Pointer(32), Type::Pointer(64), Type::F32, Type::F64]);
        let wide = Scope::new(&[1, 32, 64, 128, 256], &others).varied();
        let share = |count: usize| count * effort / ops.len();
        for &op in ops {
            let all = |scope| Choices::all(move |it| Scope::instance(scope, op, operands, it));
            let sample = |scope| {
                Choices::sample(share(40_000), move |it| Scope::instance(scope, op, operands, it))
            };
            let is_small = all(&three).nth(share(50_000)).is_none();
            let every = all(if is_small { &three } else { &two });
            let fired = self.try_on(rule, every, usize::MAX, usize::MAX)?
                + self.try_on(rule, sample(&four), share(1000), 400)?
                + self.try_on(rule, sample(&wide), share(400), 12)?;
            if fired == 0 {
                return Err(format!("it never fires on {op:?}"));
            }
        }
        Ok(())
    }

    /// Checks `rule` on `instances` until it has fired `most` times, and tells how often it did.
    fn try_on(
        &mut self,
        rule: &Rule,
        mut instances: impl Iterator<Item = Function>,
        most: usize,
        most_inputs: usize,
    ) -> Result<usize, String> {
        let mut fired = 0;
        while let Some(function) = instances.next().filter(|_| fired < most) {
            let is_judged = self.check(&function, most_inputs, |editor| {
                let root = editor.previous(editor.terminator(editor.entry_blocks()[0]));
                root.is_some_and(|root| apply(editor, root, std::slice::from_ref(rule)))
            })?;
            fired += usize::from(is_judged);
        }
        Ok(fired)
    }

    /// Checks that `edit`, which tells whether it changed anything, refines `function`. Tells whether it
    /// did change something, and that could be judged.
    fn check(
        &mut self,
        function: &Function,
        most_inputs: usize,
        edit: impl FnOnce(&mut Editor) -> bool,
    ) -> Result<bool, String> {
        let Self { machine, editor, dice } = self;
        editor.read(function).unwrap();
        let mut old = machine.list(editor);
        if !edit(editor) {
            return Ok(false);
        }
        let fault = |what: &str| format!("{}becomes\n{editor}{what}", function.to_editor());
        editor.verify().map_err(|refusal| fault(&refusal.reason))?;
        let (mut new, mut is_judged) = (machine.list(editor), false);
        if new.returned.1 != old.returned.1 {
            return Err(fault("which has another type"));
        }
        for input in machine.inputs(editor, most_inputs, dice) {
            let (old, new) = (machine.run(&mut old, &input), machine.run(&mut new, &input));
            let verdict = machine.refines(new, old);
            if verdict == Some(false) {
                let input = Vec::from_iter(input.iter().map(|&it| machine.show(it))).join(", ");
                let (old, new) = (machine.describe(old), machine.describe(new));
                return Err(fault(&format!("which on {input} gives {new}, and not {old}")));
            }
            is_judged |= verdict.is_some();
        }
        Ok(is_judged)
    }
}

/// Applies the first of `rules` that fits `inst`, as the walk does.
fn apply(editor: &mut Editor, inst: Inst, rules: &[Rule]) -> bool {
    let rewritten =
        if editor.is_removable(inst) { Match::first(editor, inst, rules) } else { None };
    if let Some(Rewritten::Equal(value)) = rewritten {
        editor.replace_instruction(inst, value);
    }
    rewritten.is_some()
}
