//! The Wasm that we write is valid, and prints what the interpreter does. The WGSL is valid.

use std::fmt::Write;
use std::io::Write as _;
use std::process::{Command, Stdio};

use meetpoint::structure::Structure;
use meetpoint_reference::{Graph, strategies};

use crate::{SAMPLE, back_end, front_end, wasm, wgsl};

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

/// So many on any graphs, and as many on irreducible ones.
fn random_sources(count: usize) -> impl Iterator<Item = String> {
    let graphs = strategies::with_one_entry(12).sample(1).take(count);
    let graphs = graphs.chain(strategies::irreducible(12).sample(2).take(count));
    graphs.zip(0..).map(|(graph, seed)| source_for(&graph, seed))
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
    let mut irreducible = 0;
    for source in random_sources(100) {
        let (mut function, mut expected) = (front_end::compile(&source).unwrap(), Vec::new());
        irreducible += usize::from(Structure::new(&function).needs_selector());
        back_end::leave_ssa(&mut function).unwrap();
        back_end::run(&function, |number| expected.push(number)).unwrap();
        assert_eq!(output_under_wasmi(&source), expected, "{source}");
    }
    assert!(irreducible >= 100);
}

#[test]
#[ignore = "needs naga"]
fn naga_validates_the_shaders() {
    let odd = ["", "spin:\ngoto spin", "print x\ny = -2147483648\nprint y", SAMPLE];
    for source in random_sources(30).chain(odd.map(String::from)) {
        let shader = wgsl::compile(&front_end::compile(&source).unwrap()).unwrap();
        let mut naga = Command::new("naga");
        naga.args(["--stdin-file-path", "goto.wgsl"]).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut naga = naga.spawn().expect("naga is installed");
        naga.stdin.take().unwrap().write_all(shader.as_bytes()).unwrap();
        assert!(naga.wait().unwrap().success(), "{shader}");
    }
}
