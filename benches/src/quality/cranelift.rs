//! Cranelift's own test functions, optimised by us and by its optimiser.

use std::fs;

use anyhow::{Context as _, Result};
use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{self, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use meetpoint_cranelift::ClifMut;

use crate::harness::{Contest, Report, Suite, repository, timed};

const FOLDERS: [&str; 3] = ["egraph", "alias", "wasm"];

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    report.heading("Cranelift IR");
    let tests = repository().join("../shared/clif-tests");
    if suite.quick || !tests.is_dir() {
        report.left_out(
            "Cranelift IR, which needs a full run and its test files in `../shared/clif-tests`.",
        );
        return Ok(());
    }
    let target = |level| {
        let mut flags = settings::builder();
        flags.set("opt_level", level)?;
        flags.set("enable_verifier", "false")?;
        let builder = isa::lookup(target_lexicon::Triple::host())?;
        builder.finish(settings::Flags::new(flags)).context("no back end")
    };
    let (plain, optimising) = (target("none")?, target("speed")?);
    let ours = |function: &mut Function| {
        meetpoint_passes::optimize(&mut ClifMut::new(function, plain.pointer_type())).is_ok()
    };
    let mut rows = Vec::new();
    for folder in FOLDERS {
        let mut functions = Vec::new();
        for entry in fs::read_dir(tests.join(folder))? {
            let text = fs::read_to_string(entry?.path()).unwrap_or_default();
            let code =
                text.lines().filter(|it| !it.starts_with("target") && !it.starts_with("set "));
            let parsed = cranelift_reader::parse_functions(&Vec::from_iter(code).join("\n"));
            functions.extend(parsed.unwrap_or_default());
        }
        let mut sizes = [0; 3];
        functions.retain(|function| {
            let is_valid = cranelift_codegen::verify_function(function, &*plain).is_ok();
            let compile =
                |target: &dyn TargetIsa| is_valid.then(|| machine_bytes(function, target))?;
            let Some((before, theirs)) = compile(&*plain).zip(compile(&*optimising)) else {
                return false;
            };
            let mut after = function.clone();
            assert!(ours(&mut after), "`optimize` refuses {function}");
            let after = machine_bytes(&after, &*plain)
                .unwrap_or_else(|| panic!("this no longer compiles after `optimize`: {function}"));
            sizes.iter_mut().zip([before, after, theirs]).for_each(|(sum, bytes)| *sum += bytes);
            true
        });
        let mut contest = Contest::default();
        contest.add_self_timed("ours", || {
            let mut copies = functions.clone();
            timed(|| copies.iter_mut().for_each(|function| _ = ours(function)))
        });
        contest.add_self_timed("theirs", || {
            let (copies, mut context) = (functions.clone(), Context::new());
            timed(|| {
                for function in copies {
                    context.clear();
                    context.func = function;
                    context.optimize(&*optimising, &mut Default::default()).expect("it compiled");
                }
            })
        });
        let time = contest.run(11).ratio("ours", "theirs");
        let size = |who: usize| format!("{:.2}", sizes[who] as f64 / sizes[2] as f64);
        rows.push(vec![
            format!("`{folder}`"),
            functions.len().to_string(),
            size(0),
            size(1),
            time.to_string(),
        ]);
    }
    report.text(
        "These are the functions of Cranelift's own tests that compile for this machine. Most are tiny, and \
         those of `egraph` and `alias` were written to show its rules. They have no workload, so nothing is run. Each \
         figure is a ratio to that of Cranelift's optimiser at `opt_level=speed`, so lower is better.",
    );
    let header =
        ["", "Functions", "Machine code, unoptimised", "After `optimize`", "Time to optimise"];
    report.table(&header, rows);
    Ok(())
}

/// The back end panics on what it cannot lower.
fn machine_bytes(function: &Function, target: &dyn TargetIsa) -> Option<usize> {
    let mut context = Context::for_function(function.clone());
    let compile =
        || Some(context.compile(target, &mut Default::default()).ok()?.code_buffer().len());
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile)).ok()?
}
