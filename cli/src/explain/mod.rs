//! `meetpoint explain`: one answer, with the library's evidence for it put into words.

mod calls;
mod code;
mod graph;
mod lookup;
mod memory;
mod ranges;
mod uniformity;

use std::io::Write;

use crate::Status;
use crate::arguments::{Explain, Question};
use crate::failure::{Failure, Stop};
use crate::input::{Calls, FunctionText, Module, Source, with_code, with_semantics};
use crate::names;
pub use lookup::Lookup;
pub use uniformity::uniformity_of;

pub fn run(options: &Explain) -> Result<Status, Stop> {
    let source = Source::read(&options.file, options.ir)?;
    let source = only_part(source.into_parts(options.pass.as_deref())?, options)?;
    let answer = answer(options, &source).map_err(|failure| {
        failure.print_in(&source);
        Stop::Reported
    })?;
    writeln!(std::io::stdout(), "{answer}")?;
    Ok(Status::Success)
}

/// The one dump that holds the function. Failing that any, whose error will say what is wrong.
fn only_part(mut parts: Vec<Source>, options: &Explain) -> Result<Source, Failure> {
    let has_function = |part: &Source| {
        Module::parse(part).map_or(true, |it| !it.select(options.function.as_deref()).is_empty())
    };
    if parts.len() > 1 && parts.iter().any(has_function) {
        parts.retain(has_function);
        if parts.len() > 1 {
            let dumps = parts.iter().filter_map(|part| part.dump.as_ref());
            let examples: Vec<_> = dumps.take(3).map(ToString::to_string).collect();
            return Err(Failure::new(format!("{} dumps could be meant", parts.len()))
                .about(&parts[0].name)
                .help(format!(
                    "give `--pass` the pass or number of one, such as {}",
                    examples.join(" or ")
                )));
        }
    }
    Ok(parts.swap_remove(0))
}

fn answer(options: &Explain, source: &Source) -> Result<String, Failure> {
    let module = Module::parse(source)?;
    let function = only_function(&module, options.function.as_deref())?;
    let (outline, model) = (function.outline()?, options.poison_model.into());
    let block = |typed| outline.find_block(typed);
    match &options.question {
        Question::Dom { a, b } => Ok(graph::dominance(&outline, block(a)?, block(b)?)),
        Question::Postdom { a, b } => {
            Ok(graph::post_dominance(&outline, options.infinite_loops.into(), block(a)?, block(b)?))
        }
        Question::Irreducible { block: typed } => {
            Ok(graph::irreducibility(&outline, block(typed)?))
        }
        Question::Live { value, place, out } => {
            with_code!(&function.body()?, |listing| code::liveness(
                &Lookup::new(listing, &outline, source),
                value,
                place,
                *out
            ))
        }
        Question::Poison { value } => {
            with_semantics!(&function.body()?, |listing| code::poison(
                &Lookup::new(listing, &outline, source),
                model,
                value
            ))
        }
        Question::Clobber { inst } => {
            with_semantics!(&function.body()?, |listing| memory::clobber(
                &Lookup::new(listing, &outline, source),
                inst
            ))
        }
        Question::Overlap { a, b } => {
            with_semantics!(&function.body()?, |listing| memory::overlap(
                &Lookup::new(listing, &outline, source),
                a,
                b
            ))
        }
        Question::Escaped { pointer, inst } => {
            with_semantics!(&function.body()?, |listing| memory::escape(
                &Lookup::new(listing, &outline, source),
                pointer,
                inst
            ))
        }
        Question::Range { value, place } => {
            with_semantics!(&function.body()?, |listing| ranges::range(
                &Lookup::new(listing, &outline, source),
                value,
                place.as_deref()
            ))
        }
        Question::Count { header } => {
            with_semantics!(&function.body()?, |listing| ranges::count(
                &Lookup::new(listing, &outline, source),
                header
            ))
        }
        Question::Uniform { value, divergent } => {
            with_code!(&function.body()?, |listing| uniformity::explain(
                &Lookup::new(listing, &outline, source),
                value,
                divergent
            ))
        }
        &Question::Effect { effect } => calls::effect(&Calls::new(&module)?, function, effect),
        Question::Move(asked) => {
            with_semantics!(&function.body()?, |listing| code::motion(
                &Lookup::new(listing, &outline, source),
                model,
                asked
            ))
        }
    }
}

fn only_function<'a>(
    module: &'a Module<'_>,
    typed: Option<&str>,
) -> Result<FunctionText<'a>, Failure> {
    match (module.select(typed).as_slice(), typed) {
        (&[function], _) => Ok(function),
        ([], Some(typed)) => Err(names::unknown("function", typed, module.typeable_names())),
        ([], None) => Err(Failure::new("this file defines no functions")),
        (several, _) => {
            let examples: Vec<_> = several
                .iter()
                .take(3)
                .map(|function| format!("`{}`", function.shown_name()))
                .collect();
            Err(Failure::new(format!("{} functions could be meant", several.len()))
                .help(format!("pick one with `--function`, such as {}", examples.join(" or "))))
        }
    }
}

/// Names joined by arrows.
fn path(names: impl IntoIterator<Item = impl ToString>) -> String {
    names.into_iter().map(|name| name.to_string()).collect::<Vec<_>>().join(" -> ")
}
