//! Checks that descriptions are true, by the IR's own interpreter.
//!
//! Each claim of a description allows some edit. The check makes that edit on a copy of the function, and
//! has the user's interpreter run both.

use std::fmt::Debug;

use meetpoint::edit::{Editable, Editor, Inst, Refusal, Source, WriteBack};
use meetpoint::meaning::{Behavior, Constant, Extent, Int, Object, Op, Pointer, Type};
use meetpoint::poison::Model;
use meetpoint::{Edge, InstMap};

use super::{code_in_ssa_form, semantics};
use crate::Failure;
use crate::strategies::Dice;
use crate::vocabulary::{Memory, Operation, Outcome, samples};

/// How many lists of arguments a function is run on, and how many of operands an instruction is given.
const RUNS: usize = 8;
const TRIES: usize = 24;

/// Checks an adapter's descriptions of one function in SSA form against the IR's own interpreter.
///
/// `run` gets a function, and a number for each argument, which it turns into a value as it likes. It
/// returns all that can be seen of the run: results, output, final memory, and whether it trapped. For
/// undefined behaviour it returns `None`, and so it must for a result that depends on poison, unless it
/// can show that as such. It must end, so give it fuel, and count that in blocks.
///
/// What `run` returns must not change when:
///
/// - an instruction that was given constant operands is replaced by what the
///   [vocabulary](crate::vocabulary), or its own folding, makes of them;
/// - a load is replaced by what the vocabulary reads back of a store before it;
/// - an instruction that is described as removable is removed, once nothing reads its results;
/// - an opaque instruction is replaced by another with the same key;
/// - an instruction is swapped with the next, hoisted or speculated, where
///   [`Motion`](meetpoint::poison::Motion) allows that.
///
/// A mistake shows only if the instruction runs and its result can be seen, so use several small
/// functions that print what they compute. It runs some hundred copies for each instruction.
pub fn meaning<C, T>(code: &C, run: impl FnMut(&C, &[u64]) -> Option<T>) -> Result<(), Failure>
where
    C: WriteBack<Block: Debug, Inst: Debug, Value: Debug> + Clone,
    T: PartialEq + Debug,
{
    code_in_ssa_form(code)?;
    semantics(code)?;
    let (mut editor, mut dice) = (Editor::default(), Dice::new(0));
    let origins = editor.read(code).map_err(|refusal| Failure::new(refusal.to_string()))?;
    let failure = |refusal: Refusal<_, _>| Failure::new(format!("writing back fails: {refusal}"));
    let written = editor.written(&origins).map_err(failure)?;
    // An IR that refused everything would pass all that follows.
    code.clone().write_back(&written).map_err(failure)?;
    let name = |inst| match written.source(inst) {
        Source::Kept(id) => Some((inst, format!("{id:?}"))),
        _ => None,
    };
    let names: InstMap<Editor, _> =
        written.all_instructions().into_iter().filter_map(name).collect();
    let count = editor.entry_blocks().iter().map(|&it| editor.joins(it).len()).max().unwrap_or(0);
    let numbers = [0, 1, 2, 3, 7, 100, 1 << 31, 1 << 63, u64::MAX - 2, u64::MAX];
    let mut draw = |_| Vec::from_iter((0..count).map(|_| numbers[dice.below(numbers.len())]));
    let arguments = [vec![0; count]].into_iter().chain((1..RUNS).map(&mut draw)).collect();
    let mut judge = Judge { code, editor: &editor, run, arguments, dice };
    for inst in editor.all_instructions() {
        if editor.dominators().is_reachable(editor.block_of(inst)) {
            judge.check(inst).map_err(|fault| {
                let (name, op, flags) = (&names[inst], editor.op(inst), editor.flags(inst));
                let behavior = editor.behavior_of(inst);
                Failure::new(format!("{name} is described as {op:?} with {flags:?} and {behavior:?}, {fault}\nin\n{editor}"))
            })?;
        }
    }
    Ok(())
}

struct Judge<'a, C, F> {
    code: &'a C,
    /// Every read of the code gives the ids that this has.
    editor: &'a Editor,
    run: F,
    arguments: Vec<Vec<u64>>,
    dice: Dice,
}

type Verdict = Result<(), String>;

impl<C, T, F> Judge<'_, C, F>
where
    C: WriteBack<Block: Debug> + Clone,
    T: PartialEq + Debug,
    F: FnMut(&C, &[u64]) -> Option<T>,
{
    /// After `prepare`, going on to `edit` must change nothing that can be seen. A function that the IR
    /// refuses to hold shows nothing.
    fn compare(
        &mut self,
        claim: &str,
        prepare: impl Fn(&mut Editor),
        edit: impl Fn(&mut Editor),
    ) -> Verdict {
        let [mut before, mut after] = [self.code.clone(), self.code.clone()];
        let both = |editor: &mut Editor, _: &_| {
            prepare(editor);
            Ok(editor.changes(edit))
        };
        if !matches!(Editor::default().rewrite(&mut after, both), Ok(true))
            || before.edit(&prepare).is_err()
        {
            return Ok(());
        }
        for arguments in &self.arguments {
            let Some(expected) = (self.run)(&before, arguments) else { continue };
            let found = (self.run)(&after, arguments);
            if found.as_ref() != Some(&expected) {
                return Err(format!(
                    "so {claim}. But for the arguments {arguments:?} that turns {expected:?} into {found:?}"
                ));
            }
        }
        Ok(())
    }

    fn check(&mut self, inst: Inst) -> Verdict {
        let editor = self.editor;
        self.compare(
            "it can be written back",
            |_| (),
            |editor| {
                let operands = Vec::from_iter(editor.operands_of(inst).enumerate());
                for (index, operand) in operands {
                    if editor.constant(operand).is_none() {
                        editor.set_operand(inst, index, operand);
                    }
                }
            },
        )?;
        let mut tried = Vec::new();
        for operands in [Vec::new()]
            .into_iter()
            .chain((0..TRIES).map(|it| self.draw(inst, it)).collect::<Vec<_>>())
        {
            if !tried.contains(&operands) {
                self.check_result(inst, &operands)?;
                self.check_removal(inst, &operands)?;
                self.check_store(inst, &operands)?;
                tried.push(operands);
            }
        }
        if editor.next(inst).is_some() {
            self.check_key(inst)?;
            self.check_moves(inst)?;
        }
        Ok(())
    }

    /// A constant for each operand of `inst` that is a number and no constant yet, with its index.
    fn draw(&mut self, inst: Inst, round: usize) -> Vec<(usize, Constant)> {
        let (editor, mut drawn) = (self.editor, Vec::<(usize, Constant)>::new());
        let limit = match editor.op(inst) {
            // An address stays.
            Op::Load | Op::CopyMemory | Op::FillMemory | Op::LifetimeStart | Op::LifetimeEnd => 0,
            Op::Store => 1,
            _ => usize::MAX,
        };
        for (index, operand) in editor.operands_of(inst).enumerate().take(limit) {
            let (ty, last) = (editor.ty(operand), drawn.last().map(|it| it.1));
            let mut pool = samples(ty);
            if editor.op(inst) == Op::Switch {
                pool.truncate(2);
                pool.extend(editor.operands_of(inst).filter_map(|case| editor.constant(case)));
            }
            if editor.constant(operand).is_some()
                || pool.is_empty()
                || matches!(ty, Type::Pointer(_))
            {
                continue;
            }
            // The first rounds pair the corners at which most operations part: 0, -1 and the least number.
            let corner = ty.width().filter(|_| round < 9).map(|width| {
                match if index == 0 { round / 3 } else { round % 3 } {
                    2 => Constant::Int(Int::signed_min(width)),
                    small => Constant::int(width, -(small as i128)),
                }
            });
            let repeat = last.filter(|last| last.ty() == ty && round == 9);
            drawn.push((
                index,
                corner.or(repeat).unwrap_or_else(|| pool[self.dice.below(pool.len())]),
            ));
        }
        drawn
    }

    fn operation(&self, inst: Inst) -> Operation {
        let editor = self.editor;
        let types = Vec::from_iter(editor.results(inst).iter().map(|&result| editor.ty(result)));
        Operation {
            access: *editor.access(inst),
            ..Operation::new(editor.op(inst), editor.flags(inst), types)
        }
    }

    /// The operand of `inst` at `index`, if it is a constant or has been given one.
    fn operand(&self, inst: Inst, given: &[(usize, Constant)], index: usize) -> Option<Constant> {
        let given = given.iter().find(|it| it.0 == index).map(|it| it.1);
        given.or(self.editor.constant(self.editor.operand(inst, index)).copied())
    }

    fn check_result(&mut self, inst: Inst, given: &[(usize, Constant)]) -> Verdict {
        let (editor, operation) = (self.editor, self.operation(inst));
        let operands =
            (0..editor.operand_count(inst)).map(|index| self.operand(inst, given, index));
        let Some(operands) = operands.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let prepare = |editor: &mut Editor| give(editor, inst, given);
        if operation.op.is_opaque() {
            return self.compare(
                &format!("it can be folded for {operands:?}"),
                prepare,
                |editor| {
                    if let Some(folded) =
                        editor.fold(inst, 0).filter(|_| editor.next(inst).is_some())
                    {
                        replace_results(editor, inst, &[folded]);
                        editor.remove_instruction(inst);
                    }
                },
            );
        }
        // Where there is a choice, the interpreter may make another.
        let [outcome] = &operation.outcomes(&operands)[..] else { return Ok(()) };
        let claim = format!("its outcome for {operands:?} is {outcome:?}");
        match outcome {
            &Outcome::Takes(slot) => {
                let edge = Edge { from: editor.block_of(inst), slot };
                self.compare(&claim, prepare, |editor| _ = editor.make_jump(edge))
            }
            Outcome::Gives(results)
                if editor.next(inst).is_some() && results.len() == operation.types.len() =>
            {
                self.compare(&claim, prepare, |editor| {
                    replace_results(editor, inst, results);
                    editor.remove_instruction(inst);
                })
            }
            // Nothing goes on to see the results.
            Outcome::Traps | Outcome::Undefined => {
                self.compare(&claim, prepare, |editor| fix_results(editor, inst))
            }
            _ => Ok(()),
        }
    }

    fn check_removal(&mut self, inst: Inst, given: &[(usize, Constant)]) -> Verdict {
        let prepare = |editor: &mut Editor| {
            give(editor, inst, given);
            fix_results(editor, inst);
        };
        if self.editor.next(inst).is_none() {
            return Ok(());
        }
        self.compare(
            &format!("it can go if nothing reads it, given the operands {given:?}"),
            prepare,
            |editor| {
                if editor.is_removable(inst) {
                    editor.remove_instruction(inst);
                }
            },
        )
    }

    /// Replaces the loads that follow `store` from the same address, up to the next write.
    fn check_store(&mut self, store: Inst, given: &[(usize, Constant)]) -> Verdict {
        let editor = self.editor;
        let is_plain = |inst, op| {
            editor.op(inst) == op && !editor.behavior_of(inst).intersects(Behavior::EFFECTS)
        };
        let Some(value) =
            is_plain(store, Op::Store).then(|| self.operand(store, given, 0)).flatten()
        else {
            return Ok(());
        };
        // The middle of an object that has room for any offset.
        let mut place =
            Pointer::new(Type::UNKNOWN, Object::Variable(0), Some(Extent::new(1 << 31, 1 << 30)));
        place.offset = 1 << 30;
        let (mut memory, place) = (Memory::default(), Constant::Pointer(place));
        memory.run(&self.operation(store), &[value, place], Constant::Undef);
        let writes = Behavior::WRITES_MEMORY | Behavior::EFFECTS;
        let later = std::iter::successors(editor.next(store), |&it| editor.next(it));
        for load in later.take_while(|&it| !editor.behavior_of(it).intersects(writes)) {
            if !is_plain(load, Op::Load) || editor.operand(load, 0) != editor.operand(store, 1) {
                continue;
            }
            let Outcome::Gives(read) = memory.run(&self.operation(load), &[place], Constant::Undef)
            else {
                continue;
            };
            if read[0].behavior() == Behavior::PURE {
                let claim = format!("after it stores {value}, {load:?} reads {}", read[0]);
                self.compare(
                    &claim,
                    |editor| give(editor, store, given),
                    |editor| replace_results(editor, load, &read),
                )?;
            }
        }
        Ok(())
    }

    fn check_key(&mut self, inst: Inst) -> Verdict {
        let editor = self.editor;
        let unique = Behavior::NONDETERMINISTIC | Behavior::FREEZE | Behavior::PINNED;
        let shape = |it| {
            let operands = editor.operands_of(it).map(|it| (editor.ty(it), editor.constant(it)));
            let is_candidate = editor.op(it).is_opaque()
                && editor.is_removable(it)
                && !editor.behavior_of(it).intersects(unique);
            let key = editor.key(it).filter(|_| is_candidate)?;
            Some((key, editor.flags(it), editor.ty(editor.result(it)?), Vec::from_iter(operands)))
        };
        let Some(own) = shape(inst) else { return Ok(()) };
        for other in
            editor.all_instructions().into_iter().filter(|&it| shape(it).as_ref() == Some(&own))
        {
            self.compare(
                &format!("{other:?}, which has the same key, can stand for it"),
                |_| (),
                |editor| {
                    let Some(twin) = editor.copy_before(other, inst) else { return };
                    for (index, _) in
                        own.3.iter().enumerate().filter(|(_, operand)| operand.1.is_none())
                    {
                        editor.set_operand(twin, index, editor.operand(inst, index));
                    }
                    // The instruction stays, so that one which counts its runs shows.
                    editor.replace_value(editor.results(inst)[0], editor.results(twin)[0]);
                },
            )?;
        }
        Ok(())
    }

    fn check_moves(&mut self, inst: Inst) -> Verdict {
        let (editor, home) = (self.editor, self.editor.block_of(inst));
        let motion = editor.analyses().motion_with_aliasing(Model::Deferred);
        if let Some(next) = editor.next(inst).filter(|&next| motion.may_swap(inst, next).is_ok()) {
            self.compare(
                &format!("{next:?} can go before it"),
                |_| (),
                |editor| editor.move_before(next, inst),
            )?;
        }
        for to in editor.layout().filter(|&to| editor.dominators().strictly_dominates(to, home)) {
            let end = editor.terminator(to);
            if editor.start(to).is_some() && motion.may_hoist(inst, to).is_ok() {
                self.compare(
                    &format!("it can move to {to:?}"),
                    |_| (),
                    |editor| editor.move_before(inst, end),
                )?;
            }
            // If its operands are not available there, the function is refused.
            if editor.start(to).is_some() && motion.may_speculate(inst).is_ok() {
                self.compare(
                    &format!("it can run in {to:?} too"),
                    |_| (),
                    |editor| _ = editor.copy_before(inst, end),
                )?;
            }
        }
        Ok(())
    }
}

fn give(editor: &mut Editor, inst: Inst, operands: &[(usize, Constant)]) {
    for &(index, constant) in operands {
        let constant = editor.intern(constant);
        editor.set_operand(inst, index, constant);
    }
}

fn replace_results(editor: &mut Editor, inst: Inst, constants: &[Constant]) {
    for (result, &constant) in editor.results(inst).to_vec().into_iter().zip(constants) {
        let with = match constant {
            Constant::Poison(ty) if !editor.target_ir().has_poison => editor.undefined(ty),
            _ => editor.intern(constant),
        };
        editor.replace_value(result, with);
    }
}

/// Replaces each result that is a number by some constant. If another is read, the function is refused
/// once `inst` is gone.
fn fix_results(editor: &mut Editor, inst: Inst) {
    for result in editor.results(inst).to_vec() {
        if let Some(&constant) = samples(editor.ty(result)).last() {
            let with = editor.intern(constant);
            editor.replace_value(result, with);
        }
    }
}
