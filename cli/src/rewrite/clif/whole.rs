//! Running a pipeline that looks past one function on the functions of a `.clif` file.

use std::borrow::Cow;
use std::collections::HashSet;

use cranelift_codegen::ir::Function;
use meetpoint::calls::{Inlining, Linkage, Member};
use meetpoint::edit::Editor;
use meetpoint_cranelift::Module;

use super::targets::Targets;
use super::{Runner, refused, verify};
use crate::batch::in_parallel;
use crate::failure::Failure;
use crate::input::clif;

/// What the passes make of each function that is `chosen` from `all`.
pub fn rewritten(
    all: &[clif::Function],
    chosen: &[&clif::Function],
    runner: &Runner,
    targets: &Targets,
) -> Result<Vec<Function>, Failure> {
    let changing: HashSet<_> = chosen.iter().map(|read| read.index).collect();
    let valid = in_parallel(all.iter().collect(), |read| match verify(read, targets) {
        Ok(()) => Ok(Cow::Borrowed(&read.function)),
        Err(failure) if changing.contains(&read.index) => Err(failure),
        Err(_) => {
            let (name, signature) = (read.function.name.clone(), read.function.signature.clone());
            Ok(Cow::Owned(Function::with_name_signature(name, signature)))
        }
    })?;
    let module = Module::new(valid.iter().map(|it| &**it), targets.pointer_type());
    let members = module.members().into_iter().enumerate().collect();
    let read = in_parallel(members, |(index, Member { mut symbol, body })| {
        let mut editor = Editor::default();
        let origins = match body.map(|body| editor.read(&body)).transpose() {
            Err(refusal) if changing.contains(&index) => {
                return Err(refused(&all[index], &refusal));
            }
            other => other.ok().flatten(),
        };
        // The body that runs will be the one that was read, not the one that the passes see.
        if !changing.contains(&index) && symbol.is_exact() {
            symbol.linkage = Linkage::Equivalent;
        }
        // Its caller would be refused for the new slots.
        let has_slots = valid.get(index).is_some_and(|it| !it.sized_stack_slots.is_empty());
        if has_slots && targets.differ_in_width() {
            symbol.inlining = Inlining::Never;
        }
        Ok((Member { symbol, body: origins.is_some().then(|| editor.pack()) }, origins))
    })?;
    let (mut editors, origins): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    runner.run_on_module(&mut editors).map_err(|(number, refusal)| {
        let index = number as usize;
        let own = origins[index].as_ref().expect("only a body can be refused");
        refused(&all[index], &own.packed_refusal(refusal))
    })?;
    let jobs = chosen.iter().map(|&read| (read, editors[read.index].body.take())).collect();
    in_parallel(jobs, |(read, editor)| match editor.zip(origins[read.index].as_ref()) {
        Some((editor, own)) if editor.has_changed() => editor
            .unpack()
            .written_in(own, &origins)
            .and_then(|copy| module.write(read.index as u32, &copy))
            .map_err(|refusal| refused(read, &refusal)),
        _ => Ok(read.function.clone()),
    })
}
