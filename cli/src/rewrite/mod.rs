//! `meetpoint rewrite`, `to-ssa`, `from-ssa` and `dce`: read a file, rewrite its functions, write it out.

mod clif;
mod llvm;
mod runner;

use std::io::{self, Write};

use meetpoint::{InfiniteLoops, ssa};
use meetpoint_passes::{Pass, Pipeline, dce_under, from_ssa};
use meetpoint_text::Span;

pub use self::runner::Runner;
use crate::Status;
use crate::arguments::{Passes, Rewritten};
use crate::batch::in_parallel;
use crate::failure::{Failure, Stop};
use crate::input::{Calls, FunctionText, Module, Source};
use crate::names;
use crate::output::Output;

#[derive(Clone, Copy)]
pub enum Transform<'a> {
    Passes(&'a Passes),
    ToSsa(ssa::Method),
    FromSsa { typed_pointers: bool },
    Dce(InfiniteLoops),
}

/// A rewritten file. LLVM IR is joined only as it is written, which spares a copy of it.
enum Text<'s> {
    Whole(String),
    Llvm(Box<meetpoint_llvm::Module<'s>>, Vec<meetpoint_llvm::Rewrite>),
}

impl Text<'_> {
    fn write(self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Whole(text) => out.write_all(text.as_bytes()),
            Self::Llvm(module, rewrites) => {
                module.write_pieces(rewrites, |it| out.write_all(it.as_bytes()))
            }
        }
    }
}

pub fn run(options: &Rewritten, transform: Transform<'_>) -> Result<Status, Stop> {
    let source = Source::read(&options.file, options.ir)?;
    let rewrite = |runner: &Runner| {
        rewrite(&source, transform, runner).map_err(|failure| {
            failure.print_in(&source);
            Stop::Reported
        })
    };
    let asked = if let Transform::Passes(asked) = transform { Some(asked) } else { None };
    let runner = Runner::new(transform.pipeline(), asked.is_some_and(|it| it.time_passes));
    for (name, count) in
        asked.map(|it| dumps(it, &runner.pipeline)).transpose()?.unwrap_or_default()
    {
        // The passes run again for each dump, so that dumping cannot change the result.
        let first = runner.pipeline.passes()[..count].iter().cloned().collect();
        let text = rewrite(&Runner::new(first, false))?;
        writeln!(io::stderr(), "; *** IR Dump After {name} on [module] ***")?;
        text.write(&mut io::stderr())?;
    }
    let text = rewrite(&runner)?;
    runner.report()?;
    if let Some(steps) = asked.and_then(|it| it.stop_after).filter(|&steps| steps > 0) {
        if let Some((pass, function)) = runner.last_step.get() {
            let name = match &text {
                Text::Llvm(module, _) => module.function_name(*function).unwrap_or_default().into(),
                Text::Whole(_) => Calls::new(&Module::parse(&source)?)?.name(*function).to_owned(),
            };
            writeln!(io::stderr(), "step {steps} is `{pass}` on `{name}`")?;
        } else {
            writeln!(io::stderr(), "there are fewer than {steps} steps")?;
        }
    }
    let mut output = Output::open(options.output.as_deref())?;
    text.write(&mut output)?;
    output.commit()?;
    Ok(Status::Success)
}

/// The name of each pass that `--print-after` asks for, and how many have run by its end.
fn dumps(asked: &Passes, pipeline: &Pipeline) -> Result<Vec<(String, usize)>, Failure> {
    let Some(wanted) = asked.print_after.as_deref() else { return Ok(Vec::new()) };
    let mut ends: Vec<_> =
        pipeline.passes().iter().map(|pass| pass.name().to_owned()).zip(1..).collect();
    let mut count = 0;
    for pass in asked.passes.iter().filter(|_| wanted != "all") {
        count += Pipeline::from_iter([pass.clone()]).passes().len();
        ends.push((pass.name().to_owned(), count));
    }
    ends.sort_by_key(|&(_, count)| count);
    ends.dedup();
    if wanted != "all" && ends.iter().all(|(name, _)| name != wanted) {
        return Err(names::unknown(
            "pass that runs",
            wanted,
            ends.into_iter().map(|(name, _)| name),
        ));
    }
    ends.retain(|(name, _)| wanted == "all" || name == wanted);
    Ok(ends)
}

fn rewrite<'s>(
    source: &'s Source,
    transform: Transform<'_>,
    runner: &Runner,
) -> Result<Text<'s>, Failure> {
    if source.is_lossy {
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let failure =
            Failure::new("this byte is not valid text, and would not survive being written back");
        return Err(failure.at(Span::new(at, at)).help("save the file as UTF-8"));
    }
    let module = match (Module::parse(source)?, transform) {
        (Module::Llvm(module), Transform::FromSsa { typed_pointers: true }) => {
            Module::Llvm(module.with_typed_pointers())
        }
        (module, _) => module,
    };
    let name =
        if let Transform::Passes(asked) = transform { asked.function.as_deref() } else { None };
    let chosen = module.select(name);
    if let Some(name) = name.filter(|_| chosen.is_empty()) {
        return Err(names::unknown("function", name, module.typeable_names()));
    }
    let names = runner.pipeline.passes().iter().map(Pass::name);
    let given = if let Transform::Passes(asked) = transform { &asked.passes[..] } else { &[] };
    let other_than_from_ssa =
        given.iter().map(Pass::name).chain(names).find(|&name| name != "from-ssa");
    match &module {
        Module::Llvm(llvm) => {
            let chosen = chosen.into_iter().map(|definition| {
                let FunctionText::Llvm(definition) = definition else { unreachable!() };
                definition
            });
            let rewrites = llvm::rewrites(llvm, chosen.collect(), name.is_some(), runner)?;
            let Module::Llvm(llvm) = module else { unreachable!() };
            Ok(Text::Llvm(llvm.into(), rewrites))
        }
        Module::Mir(module) if other_than_from_ssa.is_none() => {
            let rewrites = in_parallel(chosen, |definition| {
                let FunctionText::Mir(definition) = definition else { unreachable!() };
                Ok(meetpoint_mir::from_ssa(&definition.parse()?)?)
            })?;
            Ok(Text::Whole(module.write(rewrites)))
        }
        Module::Clif(all) if let Transform::Passes(_) = transform => {
            clif::rewrite(&source.text, all, chosen, runner).map(Text::Whole)
        }
        _ => {
            let name = other_than_from_ssa.unwrap_or("from-ssa");
            let mir = if name == "from-ssa" { " and MIR" } else { "" };
            let failure = |irs| Failure::new(format!("{name} works only on {irs}{mir}"));
            Err(match (transform, &module) {
                (Transform::Passes(..), _) => failure("LLVM IR and Cranelift IR"),
                (_, Module::Clif(_)) => failure("LLVM IR")
                    .help(format!("use `rewrite --passes {name}` for Cranelift IR")),
                _ => failure("LLVM IR"),
            })
        }
    }
}

impl Transform<'_> {
    fn pipeline(self) -> Pipeline {
        let only = match self {
            Self::Passes(asked) => {
                let pipeline = Pipeline::from_iter(asked.passes.iter().cloned());
                let pipeline =
                    asked.stop_after.into_iter().fold(pipeline, Pipeline::stopping_after);
                return pipeline.verifying(asked.verify_each);
            }
            Self::ToSsa(method) => {
                Pass::refusing("to-ssa", move |editor| editor.promote_slots(method))
            }
            Self::FromSsa { .. } => Pass::refusing("from-ssa", from_ssa),
            Self::Dce(policy) => Pass::refusing("dce", move |editor| dce_under(editor, policy)),
        };
        Pipeline::from_iter([only])
    }
}
