//! What sharing costs the analyses of instructions and values.

use std::fs;
use std::hint::black_box;

use anyhow::{Result, ensure};
use meetpoint::Dense;
use meetpoint::code::{Analyses, InstKind, Liveness, verify};
use meetpoint::meaning::Semantics;
use meetpoint::uniformity::Divergence;
use meetpoint::unstable_baseline::RawCode;
use meetpoint_llvm::{Block, Function, Inst, Instruction, Module, Opcode, Value};
use meetpoint_passes::Constants;

use super::{BASELINE, baseline, by_hand};
use crate::harness::{Contest, Report, Suite};
use crate::peers::each;
use crate::poison::functions;
use crate::uniformity::lua_for_amdgpu;

trait Ir: Semantics + Divergence {}

impl Ir for Function<'_> {}

type Dynamic<'f> = &'f dyn Ir<
    Block = Block,
    Numbering = Dense<Block>,
    Inst = Inst,
    InstNumbering = Dense<Inst>,
    Value = Value,
    ValueNumbering = Dense<Value>,
>;

#[derive(Clone, Copy)]
enum Analysis {
    Liveness,
    Constants,
    Uniformity,
}

impl Analysis {
    /// If `check` is set, it returns a number drawn from the result.
    fn run<C: Ir + ?Sized>(self, read: Analyses<'_, C>, check: bool) -> usize {
        let count = |count: &dyn Fn() -> usize| if check { count() } else { 0 };
        match self {
            Self::Liveness => {
                let found = black_box(read.liveness());
                count(&|| read.blocks().iter().flat_map(|&block| found.live_in(block)).count())
            }
            Self::Constants => {
                let found = black_box(Constants::new(&read));
                count(&|| found.iter().count() + found.dead_edges().count())
            }
            Self::Uniformity => {
                let found = black_box(read.uniformity());
                count(&|| found.divergent_values().count())
            }
        }
    }
}

/// The core's model, filled in with no trait, sink or numbering.
fn read_directly<'f, 'm>(function: &'f Function<'m>) -> Analyses<'f, Function<'m>> {
    let (insts, values) = (function.all_instructions(), function.values());
    let arguments = by_hand::argument_count(function);
    let mut code = RawCode::new(function.block_count(), insts.len(), values.len(), arguments);
    let mut ids = Vec::with_capacity(insts.len());
    for block in function.layout() {
        for inst in function.instructions_of(block) {
            ids.push(inst.id());
            add(inst, &mut code);
        }
        code.end_block();
    }
    let edges = baseline::llvm::edges(function.control_flow());
    code.finish(function, edges, function.layout(), ids.into_iter(), values)
}

#[inline]
fn add(inst: Instruction<'_>, code: &mut RawCode) {
    let kind = if inst.opcode() == Opcode::Phi { InstKind::Phi } else { InstKind::Plain };
    if kind == InstKind::Phi {
        for (from, input) in inst.incoming() {
            code.add_incoming(from.index(), input.value().map(Value::index));
        }
    } else {
        inst.operands().filter_map(|it| it.value()).for_each(|it| code.add_use(it.index()));
    }
    if let Some(result) = inst.result() {
        code.add_result(result.index(), inst.opcode() == Opcode::Invoke);
    }
    code.end_inst(kind);
}

type Way = fn(&Function<'_>, Analysis, bool) -> usize;

const WAYS: [(&str, Way); 3] = [
    (BASELINE, |function, it, check| it.run(read_directly(function), check)),
    ("Generics", |function, it, check| it.run(Analyses::new(function), check)),
    ("`dyn`", |function, it, check| it.run(Analyses::new(black_box::<Dynamic>(function)), check)),
];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let texts =
        suite.corpus.llvm_ir.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let modules = texts.iter().map(|text| Module::parse(text)).collect::<Result<Vec<_>, _>>()?;
    let all = modules.iter().map(functions).collect::<Result<Vec<_>>>()?.concat();
    let gpu_text = match suite.llvm_peer {
        Some(_) => fs::read_to_string(lua_for_amdgpu(&suite.work)?)?,
        None => texts[0].clone(),
    };
    let gpu_module = Module::parse(&gpu_text)?;
    let kernels = functions(&gpu_module)?;

    let mut rows = WAYS.map(|(name, _)| vec![name.to_owned()]);
    for (analysis, subjects) in
        [(Analysis::Liveness, &all), (Analysis::Constants, &all), (Analysis::Uniformity, &kernels)]
    {
        let pass =
            |way: Way, check| subjects.iter().map(|it| way(it, analysis, check)).sum::<usize>();
        let mut contest = Contest::default();
        for (name, way) in WAYS {
            ensure!(pass(way, true) == pass(WAYS[0].1, true), "{name} gives other answers");
            contest.add(name, move || pass(way, false));
        }
        let results = contest.run(suite.rounds(15));
        rows[0].push(format!("{:.1} ns", results.nanoseconds_per(BASELINE, inst_count(subjects))));
        for row in &mut rows[1..] {
            row.push(results.ratio(&row[0], BASELINE).to_string());
        }
    }
    report.heading("Instructions and values");
    report.text(
        "On the whole corpus as LLVM IR, and uniformity on Lua for AMDGPU. The first row is per \
         instruction. It writes the core's model of each function directly, in the IR's own indices.",
    );
    report.table(&["Time", "Liveness", "SCCP", "Uniformity"], rows);
    against_plain_versions(suite, &all, report)
}

fn inst_count(functions: &[Function<'_>]) -> usize {
    functions.iter().map(|function| function.all_instructions().len()).sum()
}

fn against_plain_versions(suite: &Suite, all: &[Function<'_>], report: &mut Report) -> Result<()> {
    for function in all {
        let theirs: u32 = by_hand::live_in(function).into_iter().map(u64::count_ones).sum();
        let ours = Analysis::Liveness.run(Analyses::new(function), true);
        ensure!(ours == theirs as usize, "the live sets of {} differ", function.name());
        let faults = [verify(function).len(), by_hand::fault_count(function)];
        ensure!(faults == [0, 0], "{} has faults: {faults:?}", function.name());
    }
    let mut contest = Contest::default();
    contest.add("`Liveness`", || each(all, 1, Liveness::new));
    contest.add("`verify`", || each(all, 1, verify));
    contest.add("plain liveness", || each(all, 1, by_hand::live_in));
    contest.add("plain verifier", || each(all, 1, by_hand::fault_count));
    contest.add("read", || each(all, 1, Analyses::new));
    let results = contest.run(suite.rounds(15));
    let time = |name| format!("{:.1}", results.nanoseconds_per(name, inst_count(all)));
    let rows =
        [("`Liveness`", "plain liveness"), ("`verify`", "plain verifier")].map(|(ours, plain)| {
            vec![
                ours.to_owned(),
                time(ours),
                time("read"),
                time(plain),
                results.ratio(plain, ours).to_string(),
            ]
        });
    report.text(
        "Plain versions for this one IR make no model at all: liveness sweeps rows of bits, which take \
         blocks × values space, and the verifier climbs an iterative dominator tree. Nanoseconds per \
         instruction:",
    );
    report.table(&["", "Ours", "Of that, reading", "Plain", "Its time over ours"], rows);
    Ok(())
}
