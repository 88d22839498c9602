//! Rewriting `.clif`. The blocks of each function that has changed are printed anew, and all else
//! stays as it is. Nothing is written that Cranelift has not read back and verified.

mod parts;
mod print;
mod targets;
mod whole;

use std::fmt::Display;

use cranelift_codegen::ir::{self, entities::AnyEntity};
use meetpoint::edit::{Editor, Refusal};
use meetpoint_cranelift::ClifMut;
use meetpoint_text::{Edits, Span};

use self::targets::Targets;
use super::Runner;
use crate::batch::in_parallel;
use crate::failure::Failure;
use crate::input::{FunctionText, clif};

pub fn rewrite(
    text: &str,
    all: &[clif::Function],
    chosen: Vec<FunctionText<'_>>,
    run: &Runner,
) -> Result<String, Failure> {
    let file = parts::File::new(text);
    let targets = Targets::new(text, &file.commands)?;
    // `test run` decides the calling convention of a signature that names none.
    let tests = file.commands.iter().map(|line| &text[line.range()]);
    let tests: String =
        tests.filter(|line| line.starts_with("test")).flat_map(|line| [line, "\n"]).collect();
    let implied = clif::read(&format!("{tests}function %f() {{}}"))
        .ok()
        .map(|file| file.functions[0].0.signature.call_conv);
    // It may differ on another host, so a file that never names it must not come to.
    let implied = implied.filter(|it| !text.contains(&format!(" {it}")));
    let chosen = Vec::from_iter(chosen.into_iter().map(|definition| {
        let FunctionText::Clif(read) = definition else { unreachable!() };
        read
    }));
    let together =
        run.pipeline.needs_module().then(|| whole::rewritten(all, &chosen, run, &targets));
    let mut together = together.transpose()?.into_iter().flatten();
    let jobs = chosen.into_iter().map(|read| (read, together.next())).collect();
    let changed = in_parallel(jobs, |(read, done)| {
        let function = done.map_or_else(|| rewritten(read, run, &targets), Ok)?;
        let has_new_slots =
            function.sized_stack_slots.len() > read.function.sized_stack_slots.len();
        if has_new_slots && targets.differ_in_width() {
            let reason =
                "it needs a new stack slot, and the targets differ in the width of an address";
            return Err(refuse(read, reason).at(read.line_of(AnyEntity::Function)));
        }
        let parts = &file.functions[read.index];
        let Some(printed) = print::changed(text, parts, &read.function, &function, implied) else {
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
    verify(read, targets)?;
    let mut function = read.function.clone();
    let mut code = ClifMut::new(&mut function, targets.pointer_type());
    Editor::default()
        .rewrite(&mut code, |editor, _| runner.run(editor))
        .map_err(|refusal| refused(read, &refusal))?;
    Ok(function)
}

fn verify(read: &clif::Function, targets: &Targets) -> Result<(), Failure> {
    targets
        .verify(&read.function)
        .map_err(|fault| refuse(read, fault.message).at(read.line_of(fault.entity)))
}

fn refused(read: &clif::Function, refusal: &Refusal<ir::Block, ir::Inst>) -> Failure {
    let place = refusal.inst.map(Into::into).or(refusal.block.map(Into::into));
    refuse(read, &refusal.reason).at(read.line_of(place.unwrap_or(AnyEntity::Function)))
}

fn refuse(read: &clif::Function, reason: impl Display) -> Failure {
    Failure::new(format!("cannot rewrite `{}`: {reason}", read.function.name))
}
