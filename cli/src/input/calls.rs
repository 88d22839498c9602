//! The call graph of a file, with the names and summaries of its functions.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use cranelift_codegen::ir::types::I64;
use meetpoint::calls::{CallGraph, Member, Outline, Summary};

use super::{FunctionText, Module, clif};
use crate::batch::in_parallel;
use crate::failure::Failure;

pub struct Calls {
    pub graph: CallGraph,
    pub summaries: Vec<Summary>,
    names: Vec<String>,
    /// The number of each definition, by its [`place`].
    numbers: HashMap<usize, u32>,
    has_intrinsics: bool,
}

/// What tells `function` from the others in its file, as its name may not.
fn place(function: FunctionText<'_>) -> Option<usize> {
    match function {
        FunctionText::Llvm(function) => Some(function.span().start()),
        FunctionText::Clif(function) => Some(function.index),
        _ => None,
    }
}

impl Calls {
    /// Reads every function. One that cannot be read counts as only declared.
    pub fn new(module: &Module<'_>) -> Result<Self, Failure> {
        match module {
            Module::Llvm(module) => Self::of_llvm(module),
            Module::Clif(functions) => Ok(Self::of_clif(functions)),
            _ => Err(Failure::new("calls are followed only in LLVM IR and Cranelift IR")),
        }
    }

    fn of_llvm(module: &meetpoint_llvm::Module<'_>) -> Result<Self, Failure> {
        let members = module.members();
        let symbols = Mutex::new(Vec::from_iter(members.iter().map(|member| member.symbol)));
        let texts = Vec::from_iter((0..).zip(members.iter().map(|member| member.body)));
        let name = |&(number, _): &(u32, _)| module.function_name(number).unwrap_or_default();
        let names = texts.iter().map(name).map(String::from).collect();
        let numbers = texts.iter().filter_map(|&(at, it)| Some((it?.span().start(), at))).collect();
        let outlines = in_parallel(texts, |(number, text)| {
            let Some(body) = text.and_then(|text| text.parse().ok()) else { return Ok(None) };
            body.restrict(number, &mut symbols.lock().unwrap_or_else(PoisonError::into_inner));
            Ok(Some(Outline::new(&body)))
        })?;
        let symbols = symbols.into_inner().unwrap_or_else(PoisonError::into_inner);
        let members = symbols.into_iter().zip(outlines);
        let graph = CallGraph::new(members.map(|(symbol, body)| Member { symbol, body }));
        Ok(Self { summaries: graph.summaries(), graph, names, numbers, has_intrinsics: true })
    }

    fn of_clif(functions: &[clif::Function]) -> Self {
        let module = meetpoint_cranelift::Module::new(functions.iter().map(|it| &it.function), I64);
        let graph = CallGraph::new(module.members().iter().map(|it| it.map(Outline::new)));
        let name = |number| module.name(number).unwrap_or_default().trim_start_matches('%');
        let names = graph.functions().map(name).map(String::from).collect();
        let defined = functions.iter().filter(|function| function.is_defined());
        let numbers = defined.map(|function| (function.index, function.index as u32)).collect();
        Self { summaries: graph.summaries(), graph, names, numbers, has_intrinsics: false }
    }

    /// The number of `function` in the graph, or why it could not be read.
    pub fn number(&self, function: FunctionText<'_>) -> Result<u32, Failure> {
        match place(function).and_then(|place| self.numbers.get(&place)) {
            Some(&number) if self.graph.outline(number).is_some() => Ok(number),
            _ => function.body().and(Err(Failure::new("another function has the same name"))),
        }
    }

    /// Without sigil or quotes.
    pub fn name(&self, function: u32) -> &str {
        &self.names[function as usize]
    }

    /// Whether the file has a body for `function`, readable or not.
    pub fn is_defined(&self, function: u32) -> bool {
        self.numbers.values().any(|&number| number == function)
    }

    /// The direct callees, without intrinsics, which are instructions in all but form.
    pub fn callees(&self, function: u32) -> impl Iterator<Item = u32> {
        let is_intrinsic = |callee| self.has_intrinsics && self.name(callee).starts_with("llvm.");
        self.graph.callees(function).iter().copied().filter(move |&callee| !is_intrinsic(callee))
    }
}
