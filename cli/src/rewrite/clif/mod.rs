//! Rewriting `.clif`. The blocks of each function that has changed are printed anew, and all else
//! stays as it is. Nothing is written that Cranelift has not read back and verified.

mod parts;
mod print;
mod targets;

use std::fmt::Display;

use cranelift_codegen::ir::{self, entities::AnyEntity};
use meetpoint::edit::Editor;
use meetpoint_cranelift::ClifMut;
use meetpoint_text::{Edits, Span};

use self::targets::Targets;
use super::Runner;
use crate::batch::in_parallel;
use crate::failure::Failure;
use crate::input::{FunctionText, clif};

pub fn rewrite(text: &str, chosen: Vec<FunctionText<'_>>, run: &Runner) -> Result<String, Failure> {
    let file = parts::File::new(text);
    let targets = Targets::new(text, &file.commands)?;
    // `test run` decides the calling convention of a signature that names none.
    let tests = file.commands.iter().map(|line| &text[line.range()]);
    let tests: String =
        tests.filter(|line| line.starts_with("test")).flat_map(|line| [line, "\n"]).collect();
    let changed = in_parallel(chosen, |definition| {
        let FunctionText::Clif(read) = definition else { unreachable!() };
        let (function, parts) = (rewritten(read, run, &targets)?, &file.functions[read.index]);
        let Some(printed) = print::changed(text, parts, &read.function, &function) else {
            return Ok(None);
        };
        let alone = format!("{tests}{printed}");
        let checked = clif::read(&alone).and_then(|file| targets.verify(&file.functions[0].0));
        checked.map_err(|fault| {
            let reason = format!("Cranelift would not accept the result: {}", fault.message);
            refuse(read, reason).at(read.line_of(AnyEntity::Function))
        })?;
        Ok(Some((parts.whole, printed)))
    })?;
    let (mut edits, mut out) = (Edits::new(), String::new());
    changed.iter().flatten().for_each(|(span, printed)| edits.replace(*span, printed));
    edits.apply(text, Span::new(0, text.len()), &mut out);
    Ok(out)
}

/// The function after the passes.
fn rewritten(
    read: &clif::Function,
    runner: &Runner,
    targets: &Targets,
) -> Result<ir::Function, Failure> {
    let refuse_at = |entity, reason: &str| refuse(read, reason).at(read.line_of(entity));
    targets.verify(&read.function).map_err(|fault| refuse_at(fault.entity, &fault.message))?;
    let mut function = read.function.clone();
    let mut code = ClifMut::new(&mut function, targets.pointer_type());
    Editor::default().rewrite(&mut code, |editor, _| runner.run(editor)).map_err(|refusal| {
        let place = refusal.inst.map(Into::into).or(refusal.block.map(Into::into));
        refuse_at(place.unwrap_or(AnyEntity::Function), &refusal.reason)
    })?;
    let has_new_slots = function.sized_stack_slots.len() > read.function.sized_stack_slots.len();
    if has_new_slots && targets.differ_in_width() {
        let reason = "it needs a new stack slot, and the targets differ in the width of an address";
        return Err(refuse_at(AnyEntity::Function, reason));
    }
    Ok(function)
}

fn refuse(read: &clif::Function, reason: impl Display) -> Failure {
    Failure::new(format!("cannot rewrite `{}`: {reason}", read.function.name))
}
