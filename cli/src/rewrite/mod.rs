//! `meetpoint rewrite`, `to-ssa`, `from-ssa` and `dce`: read a file, rewrite its functions, write it out.

mod clif;
mod table;

use std::io::Write;

use meetpoint::{InfiniteLoops, ssa};
use meetpoint_text::Span;

pub use self::table::{PASSES, Pass};
use crate::Status;
use crate::arguments::Rewritten;
use crate::batch::in_parallel;
use crate::failure::{Failure, Stop};
use crate::input::{FunctionText, Module, Source};
use crate::limits::Growth;
use crate::names;
use crate::output::Output;

#[derive(Clone, Copy)]
pub enum Transform<'a> {
    /// These passes in order, on the function with this name or on all.
    Passes(&'a [&'static Pass], Option<&'a str>),
    ToSsa(ssa::Method),
    FromSsa {
        typed_pointers: bool,
    },
    Dce(InfiniteLoops),
}

pub fn run(options: &Rewritten, transform: Transform<'_>) -> Result<Status, Stop> {
    let source = Source::read(&options.file, options.ir)?;
    let text = rewrite(&source, transform).map_err(|failure| {
        failure.print_in(&source);
        Stop::Reported
    })?;
    let mut output = Output::open(options.output.as_deref())?;
    output.write_all(text.as_bytes())?;
    output.commit()?;
    Ok(Status::Success)
}

fn rewrite(source: &Source, transform: Transform<'_>) -> Result<String, Failure> {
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
    let name = if let Transform::Passes(_, name) = transform { name } else { None };
    let chosen = module.select(name);
    if let Some(name) = name.filter(|_| chosen.is_empty()) {
        return Err(names::unknown("function", name, module.typeable_names()));
    }
    match &module {
        Module::Llvm(module) => {
            let growth = Growth::default();
            let rewrites = in_parallel(chosen, |definition| {
                let FunctionText::Llvm(definition) = definition else { unreachable!() };
                let rewrite = transform.on_llvm(definition.parse()?)?;
                growth.add(rewrite.growth()).map(|()| rewrite)
            })?;
            Ok(module.write(rewrites))
        }
        Module::Mir(module) if transform.names().all(|name| name == "from-ssa") => {
            let rewrites = in_parallel(chosen, |definition| {
                let FunctionText::Mir(definition) = definition else { unreachable!() };
                Ok(meetpoint_mir::from_ssa(&definition.parse()?)?)
            })?;
            Ok(module.write(rewrites))
        }
        Module::Clif(_) if let Transform::Passes(passes, _) = transform => {
            clif::rewrite(&source.text, chosen, passes)
        }
        _ => {
            let name = transform.names().find(|&name| name != "from-ssa").unwrap_or("from-ssa");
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
    fn names(self) -> impl Iterator<Item = &'static str> {
        let (passes, subcommand): (&[&Pass], _) = match self {
            Self::Passes(passes, _) => (passes, None),
            Self::ToSsa(_) => (&[], Some("to-ssa")),
            Self::FromSsa { .. } => (&[], Some("from-ssa")),
            Self::Dce(_) => (&[], Some("dce")),
        };
        passes.iter().map(|pass| pass.name).chain(subcommand)
    }

    fn on_llvm(
        self,
        mut function: meetpoint_llvm::Function<'_>,
    ) -> Result<meetpoint_llvm::Rewrite, meetpoint_llvm::Error> {
        function.check_editable()?;
        match self {
            Self::Passes(passes, _) => passes.iter().try_for_each(|it| (it.on_llvm)(&mut function)),
            Self::ToSsa(method) => function.promote_slots(method),
            Self::FromSsa { .. } => function.demote_phis(),
            Self::Dce(policy) => meetpoint_passes::dce_under(&mut function, policy)
                .map(drop)
                .map_err(|unsound| table::refused(&function, unsound)),
        }?;
        function.into_rewrite()
    }
}
