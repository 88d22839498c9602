//! Running a pipeline that looks past one function on a module of LLVM IR.

use meetpoint::calls::{Linkage, Member};
use meetpoint::edit::Editor;
use meetpoint_llvm::{Function, Module};

use super::Runner;
use crate::batch::in_parallel;
use crate::failure::Failure;
use crate::limits::Growth;

/// The functions of `module` by their numbers. One that is not `needed`, and cannot be read, has no body.
pub fn members<'m>(
    module: &'m Module<'m>,
    is_needed: impl Fn(meetpoint_llvm::FunctionText<'_>) -> bool + Sync,
) -> Result<Vec<Member<Function<'m>>>, Failure> {
    let texts = module.members();
    let mut symbols = Vec::from_iter(texts.iter().map(|member| member.symbol));
    let bodies = in_parallel(texts, |member| match member.body {
        Some(text) if is_needed(text) => Ok(Some(text.parse()?)),
        other => Ok(other.and_then(|text| text.parse().ok())),
    })?;
    for (number, body) in (0..).zip(&bodies) {
        body.iter().for_each(|body: &Function<'_>| body.restrict(number, &mut symbols));
    }
    Ok(symbols.into_iter().zip(bodies).map(|(symbol, body)| Member { symbol, body }).collect())
}

/// With `only`, just the function whose text starts there changes.
pub fn rewrite(
    module: &Module<'_>,
    only: Option<&[usize]>,
    runner: &Runner,
) -> Result<String, Failure> {
    let is_chosen = |start: usize| only.is_none_or(|starts| starts.contains(&start));
    let functions = members(module, |text| is_chosen(text.span().start()))?;
    let read = in_parallel(functions.iter().collect(), |Member { symbol, body }| {
        let (mut symbol, mut editor) = (*symbol, Editor::default());
        let changes = body.as_ref().is_some_and(|body| is_chosen(body.span().start()));
        let origins = body.as_ref().map(|body| body.read_into(&mut editor)).transpose();
        let origins = origins.or_else(|error| if changes { Err(error) } else { Ok(None) })?;
        symbol.is_named_elsewhere |= only.is_some();
        // The body that runs will be the one that was read, not the one that the passes see.
        if !changes && symbol.is_exact() {
            symbol.linkage = Linkage::Equivalent;
        }
        Ok((Member { symbol, body: origins.is_some().then_some(editor) }, origins))
    })?;
    let (mut editors, origins): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    runner.run_on_module(&mut editors).map_err(|(number, refusal)| {
        let index = number as usize;
        match (&functions[index].body, &editors[index].body, &origins[index]) {
            (Some(function), Some(editor), Some(own)) => {
                function.refused_in(editor, own, refusal).into()
            }
            _ => Failure::new(refusal.to_string()),
        }
    })?;
    let growth = Growth::default();
    let all = functions.iter().zip(editors).zip(&origins);
    let chosen = all.filter_map(|((function, editor), own)| {
        Some((
            function.body.as_ref().filter(|it| is_chosen(it.span().start()))?,
            editor.body,
            own.as_ref()?,
        ))
    });
    let rewrites = in_parallel(chosen.collect(), |(function, mut editor, own)| {
        let rewrite = function.rewritten(editor.as_mut(), own, &functions, &origins)?;
        growth.add(rewrite.growth()).map(|()| rewrite)
    })?;
    Ok(module.write(rewrites))
}
