//! Reading, editing, verifying and running a function.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{Function, types};
use cranelift_codegen::{settings, verify_function};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterError, InterpreterState};
use meetpoint::edit::{Editor, OriginsOf};
use meetpoint_cranelift::ClifMut;
use meetpoint_reference::strategies;

use crate::generate;

pub fn parse(text: &str) -> Function {
    let read = cranelift_reader::parse_functions(text);
    read.unwrap_or_else(|error| panic!("{error}\n{text}")).remove(0)
}

pub fn verify(function: &Function) -> Result<(), String> {
    let flags = settings::Flags::new(settings::builder());
    verify_function(function, &flags).map_err(|errors| errors.to_string())
}

/// A copy of `function` after `edit`, which must satisfy Cranelift's verifier.
pub fn edited(function: &Function, what: &str, edit: impl FnOnce(&mut ClifMut)) -> Function {
    let mut after = function.clone();
    edit(&mut ClifMut::new(&mut after, types::I64));
    verify(&after).unwrap_or_else(|errors| panic!("{what}: {errors}\n{function}\n{after}"));
    after
}

/// The same for an edit of the working copy.
pub fn rewritten(
    function: &Function,
    what: &str,
    edit: impl FnOnce(&mut Editor, &OriginsOf<ClifMut>),
) -> Function {
    edited(function, what, |code| {
        let outcome = Editor::default().rewrite(code, |editor, origins| {
            edit(editor, origins);
            Ok(())
        });
        outcome.unwrap_or_else(|refusal| panic!("{what}: {refusal}\n{function}"));
    })
}

/// What `function` returns or traps with, unless it needs more than `fuel` steps.
pub fn run(function: &Function, arguments: [i32; 2], fuel: u64) -> Option<String> {
    let (callee, mut store) = (parse(generate::CALLEE), FunctionStore::default());
    store.add(callee.name.to_string(), &callee);
    store.add(function.name.to_string(), function);
    let state = InterpreterState::default().with_function_store(store);
    let mut interpreter = Interpreter::new(state).with_fuel(Some(fuel));
    match interpreter.call_by_name(&function.name.to_string(), &arguments.map(DataValue::I32)) {
        Err(InterpreterError::FuelExhausted) => None,
        outcome => Some(format!("{:?}", outcome.unwrap())),
    }
}

/// A random function, with the results of those of its runs that end soon.
pub struct Sample {
    pub function: Function,
    pub runs: Vec<([i32; 2], String)>,
}

impl Sample {
    /// `count` of them, on reducible, irreducible and arbitrary graphs in turn.
    pub fn many(count: usize) -> impl Iterator<Item = Self> {
        let kinds = [strategies::reducible, strategies::irreducible, strategies::with_one_entry];
        let mut graphs = kinds.map(|kind| kind(12).sample(14));
        (0..count).map(move |index| {
            let graph = graphs[index % 3].next().unwrap();
            let function = parse(&generate::function(&graph, index as u64));
            verify(&function).unwrap_or_else(|errors| panic!("{errors}\n{function}"));
            let inputs = [[0, 1], [-7, 12_345], [index as i32, i32::MAX]].into_iter();
            let runs =
                inputs.filter_map(|input| Some((input, run(&function, input, 400)?))).collect();
            Self { function, runs }
        })
    }

    pub fn assert_same_results(&self, after: &Function, what: &str) {
        for (input, expected) in &self.runs {
            let (found, before) = (run(after, *input, 40_000), &self.function);
            assert_eq!(found.as_ref(), Some(expected), "{what} on {input:?}\n{before}\n{after}");
        }
    }
}
