//! The reader and the writers of textual LLVM IR.

mod against_llvm;
mod damaged;
mod large;
mod model;
mod reading;
mod unusual_flow;
mod versions;
mod writing;

use meetpoint::code::verify;
use meetpoint::ssa::Method;
use meetpoint_llvm::{ControlFlow, Error, Function, Module, Rewrite};
use meetpoint_tests::tools;

const SYNTAX: &str = include_str!("syntax.ll");

#[derive(Clone, Copy, Debug)]
enum Writer {
    ToSsa(Method),
    FromSsa,
    Dce,
}

const CYTRON: Writer = Writer::ToSsa(Method::Cytron);
const BRAUN: Writer = Writer::ToSsa(Method::Braun);
const WRITERS: [Writer; 4] = [CYTRON, BRAUN, Writer::FromSsa, Writer::Dce];

impl Writer {
    fn rewrite(self, function: &Function<'_>) -> Result<Rewrite, Error> {
        let mut function = function.clone();
        function.check_editable()?;
        match self {
            Self::ToSsa(method) => function.promote_slots(method)?,
            Self::FromSsa => function.demote_phis()?,
            Self::Dce => _ = meetpoint_passes::dce(&mut function),
        }
        function.into_rewrite()
    }

    fn apply(self, text: &str) -> Result<String, Error> {
        let module = Module::parse(text)?;
        let rewrites = module.functions().map(|definition| self.rewrite(&definition.parse()?));
        Ok(module.write(rewrites.collect::<Result<Vec<_>, _>>()?))
    }
}

/// Like `f: a > b c; b >; c >`.
fn outline(graph: &ControlFlow<'_>) -> String {
    let block = |block| {
        let targets = graph.successors_of(block).iter();
        let targets: String = targets.map(|&to| format!(" {}", graph.block_name(to))).collect();
        format!("{} >{targets}", graph.block_name(block))
    };
    format!("{}: {}", graph.name(), graph.layout().map(block).collect::<Vec<_>>().join("; "))
}

/// The outline of each function, on which the quick and the full reader must agree.
fn outlines(text: &str) -> Result<Vec<String>, Error> {
    let module = Module::parse(text)?;
    let mut all = Vec::new();
    for definition in module.functions() {
        let (quick, function) = (definition.control_flow()?, definition.parse()?);
        let full = function.control_flow();
        assert_eq!(outline(&quick), outline(full));
        assert!(full.layout().all(|block| quick.block_span(block) == full.block_span(block)));
        all.push(outline(full));
    }
    Ok(all)
}

fn is_in_ssa_form(text: &str) -> bool {
    Module::parse(text).is_ok_and(|module| {
        module.functions().all(|it| it.parse().is_ok_and(|function| verify(&function).is_empty()))
    })
}

/// The text of every `.ll` file among the examples and the cases.
fn samples() -> Vec<String> {
    let files =
        ["examples", "tests/cases"].map(|it| tools::files_below(&tools::in_repository(it), "ll"));
    files.concat().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}
