//! The Wasm that we write is valid, and prints what the interpreter does.

use std::fmt::Write;

use meetpoint::structure::Structure;
use meetpoint_reference::{Graph, strategies};

use crate::{SAMPLE, back_end, front_end, wasm};

fn output_under_wasmi(source: &str) -> Vec<i64> {
    let bytes = wasm::compile(&front_end::compile(source).unwrap()).unwrap();
    wasmparser::validate(&bytes).unwrap_or_else(|error| panic!("{error} for\n{source}"));
    let engine = wasmi::Engine::new(wasmi::Config::default().consume_fuel(true));
    let (mut store, mut linker) =
        (wasmi::Store::new(&engine, Vec::new()), wasmi::Linker::new(&engine));
    store.add_fuel(1_000_000).unwrap();
    let print =
        |mut caller: wasmi::Caller<'_, Vec<i64>>, number: i64| caller.data_mut().push(number);
    linker.func_wrap("host", "print", print).unwrap();
    let module = wasmi::Module::new(&engine, &bytes[..]).unwrap();
    let instance = linker.instantiate(&mut store, &module).unwrap().start(&mut store).unwrap();
    instance.get_typed_func::<(), ()>(&store, "main").unwrap().call(&mut store, ()).unwrap();
    store.into_data()
}

/// A program with the control flow of `graph`. Each block prints, shuffles four variables, and
/// picks its way by them, until the fuel runs out.
fn source_for(graph: &Graph, seed: usize) -> String {
    let entry = graph.entries()[0];
    let mut source = format!("a = {seed}\nb = 5\nc = 7\nd = 11\nfuel = 60\ngoto at{entry}\n");
    for block in graph.blocks() {
        let [x, y, z] = [0, 1, 2].map(|k| ["a", "b", "c", "d"][(seed + block * block + k) % 4]);
        writeln!(source, "at{block}:\nprint {block}\nprint {z}").unwrap();
        writeln!(source, "fuel = fuel - 1\nout = fuel < 0\nif out goto end").unwrap();
        writeln!(source, "t = {x}\n{x} = {y}\n{y} = t").unwrap();
        if (seed + block) % 3 > 0 {
            writeln!(source, "{z} = {z} * 31\n{z} = {z} + fuel\n{z} = {z} % 1009").unwrap();
        }
        let targets = graph.successors(block);
        writeln!(source, "way = {z} + fuel\nway = way % {}", targets.len().max(1)).unwrap();
        for target in targets {
            writeln!(source, "take = way < 1\nif take goto at{target}\nway = way - 1").unwrap();
        }
        source += "goto end\n";
    }
    source + "end:\nprint a\nprint b\nprint c\nprint d\n"
}

#[test]
fn the_sample_finds_the_greatest_common_divisor() {
    assert_eq!(output_under_wasmi(SAMPLE), [21]);
}

#[test]
fn a_program_may_end_in_a_loop_or_read_what_it_never_wrote() {
    assert_eq!(output_under_wasmi("goto b\na:\ngoto end\nb:\nprint 1\ngoto a\nend:"), [1]);
    assert_eq!(output_under_wasmi("if 1 goto end\nx = 1\nend:\ny = x + 1\nprint 2"), [2]);
}

#[test]
fn random_programs_print_what_the_interpreter_does() {
    let graphs = strategies::with_one_entry(12).sample(1).take(100);
    let mut irreducible = 0;
    for (seed, graph) in graphs.chain(strategies::irreducible(12).sample(2).take(100)).enumerate() {
        let source = source_for(&graph, seed);
        let (mut function, mut expected) = (front_end::compile(&source).unwrap(), Vec::new());
        irreducible += usize::from(Structure::new(&function).needs_selector());
        back_end::leave_ssa(&mut function).unwrap();
        back_end::run(&function, |number| expected.push(number)).unwrap();
        assert_eq!(output_under_wasmi(&source), expected, "{source}");
    }
    assert!(irreducible >= 100);
}
