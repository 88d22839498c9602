//! Our adapters pass the reference's checks, on the examples and the recorded cases.

use std::fs;
use std::path::PathBuf;

use cranelift_codegen::ir::{Function, Opcode, types};
use cranelift_codegen::{settings, verify_function};
use meetpoint::code::verify;
use meetpoint::edit::Editable;
use meetpoint_cranelift::{Clif, ClifMut};
use meetpoint_reference::{Failure, check};
use meetpoint_tests::tools::{self, files_below, in_repository};

/// Each file of this kind, with its text.
fn samples(ending: &str) -> Vec<(PathBuf, String)> {
    let mut files = files_below(&in_repository("examples"), ending);
    files.extend(
        (ending == "ll" || ending == "mir")
            .then(|| files_below(&in_repository("tests/cases"), ending))
            .into_iter()
            .flatten(),
    );
    with_text(files)
}

fn with_text(files: Vec<PathBuf>) -> Vec<(PathBuf, String)> {
    files
        .into_iter()
        .filter_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?)))
        .collect()
}

/// Counts the checks that pass, and reports all that fail.
#[derive(Default)]
struct Tally(usize, Vec<String>);

impl Tally {
    fn add(&mut self, path: &std::path::Path, outcome: Result<(), Failure>) {
        match outcome {
            Ok(()) => self.0 += 1,
            Err(failure) => self.1.push(format!("{}: {failure}", path.display())),
        }
    }

    #[track_caller]
    fn expect(self, at_least: usize) {
        assert!(self.1.is_empty(), "{} failed:\n{}", self.1.len(), self.1.join("\n"));
        assert!(self.0 >= at_least, "only {} ran", self.0);
    }
}

/// The checks take quadratic time.
const LONGEST_FUNCTION: usize = 4000;

/// Calls `$visit` on each function that a reader accepts, and that is short enough.
macro_rules! each_function {
    ($reader:ident, $files:expr, |$path:ident, $module:pat_param, $function:ident| $visit:expr) => {
        for ($path, text) in &$files {
            let Ok(module) = $reader::Module::parse(text) else { continue };
            let short = module.functions().filter(|it| it.span().range().len() < LONGEST_FUNCTION);
            for $function in short.filter_map(|function| function.parse().ok()) {
                let $module = &module;
                $visit;
            }
        }
    };
}

macro_rules! check_editing {
    ($tally:ident, $path:ident, $copy:expr, $observe:expr) => {
        $tally.add($path, check::editing($copy, $observe));
        $tally.add($path, check::round_trip($copy, $observe));
    };
}

/// `is_valid` is asked about the whole module's text after each edit.
fn check_llvm(files: Vec<(PathBuf, String)>, is_valid: impl Fn(&str) -> bool) -> Tally {
    let mut tally = Tally::default();
    each_function!(meetpoint_llvm, files, |path, module, function| {
        if function.check_editable().is_ok() {
            let observe = |edited: &meetpoint_llvm::Function<'_>| {
                edited.clone().into_rewrite().is_ok_and(|it| is_valid(&module.write([it])))
            };
            tally.add(path, check::semantics(&function));
            check_editing!(tally, path, &mut function.clone(), observe);
        }
    });
    tally
}

#[test]
fn llvm_ir() {
    let is_valid = |text: &str| {
        let module = meetpoint_llvm::Module::parse(text);
        module.is_ok_and(|module| {
            module.functions().all(|it| it.parse().is_ok_and(|it| verify(&it).is_empty()))
        })
    };
    let files = samples("ll").into_iter().filter(|(_, text)| text.len() < LONGEST_FUNCTION);
    check_llvm(files.collect(), is_valid).expect(75);
}

#[test]
fn no_hint_goes_on_reading_a_promoted_slot() {
    let text = r#"
        define void @f() {
          %slot = alloca i32
          call void @llvm.assume(i1 true) ["align"(ptr %slot, i64 2)]
          call void (...) @llvm.fake.use(ptr %slot)
          ret void
        }
        declare void @llvm.assume(i1)
        declare void @llvm.fake.use(...)"#;
    let module = meetpoint_llvm::Module::parse(text).unwrap();
    let mut function = module.functions().next().unwrap().parse().unwrap();
    meetpoint_passes::to_ssa(&mut function).unwrap();
    let text = module.write([function.into_rewrite().unwrap()]);
    assert!(
        text.contains(r#""ignore"(ptr poison, i64 2)"#) && text.contains("use(ptr poison)"),
        "{text}"
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_every_edit() {
    let is_valid =
        |text: &str| tools::try_run("opt-22", &["-disable-output"], text).status.success();
    let files = ["examples/tour.ll", "examples/gcd.ll"].map(in_repository);
    check_llvm(with_text(files.into()), is_valid).expect(6);
}

/// An opaque instruction that commutes lists its operands by their ids, so it may read back swapped.
fn has_sorted_operands(function: &Function) -> bool {
    use Opcode::*;
    let (dfg, layout) = (&function.dfg, &function.layout);
    let mut insts = layout.blocks().flat_map(|block| layout.block_insts(block));
    insts.any(|inst| match dfg.insts[inst].opcode() {
        Umulhi | Smulhi => true,
        Iadd | Imul | Band | Bor | Bxor | Smin | Smax | Umin | Umax => {
            !dfg.ctrl_typevar(inst).is_int()
        }
        _ => false,
    })
}

fn check_clif(files: Vec<(PathBuf, String)>) -> Tally {
    let (mut tally, flags) = (Tally::default(), settings::Flags::new(settings::builder()));
    let is_valid = |function: &_| verify_function(function, &flags).is_ok();
    for (path, text) in &files {
        let functions = cranelift_reader::parse_functions(text).unwrap_or_default();
        for function in
            functions.iter().filter(|it| (1..200).contains(&it.dfg.num_insts()) && is_valid(it))
        {
            tally.add(path, check::semantics(&Clif(function)));
            if has_sorted_operands(function) {
                continue;
            }
            // A constant that nothing reads is not written back.
            let mut function = function.clone();
            ClifMut::new(&mut function, types::I64)
                .edit(|editor| editor.split_block(editor.terminator(editor.entry_blocks()[0])))
                .unwrap();
            let observe = |edited: &ClifMut<'_>| is_valid(edited.as_clif().0);
            check_editing!(
                tally,
                path,
                &mut ClifMut::new(&mut function.clone(), types::I64),
                observe
            );
        }
    }
    tally
}

#[test]
fn cranelift() {
    check_clif(samples("clif")).expect(6);
}

fn check_mir(files: Vec<(PathBuf, String)>) -> Tally {
    let mut tally = Tally::default();
    each_function!(meetpoint_mir, files, |path, _, it| tally.add(path, check::semantics(&it)));
    tally
}

#[test]
fn machine_ir() {
    check_mir(samples("mir")).expect(2);
}

#[test]
fn sparse() {
    let mut tally = Tally::default();
    each_function!(meetpoint_sparse, samples("sparse"), |path, _, it| tally
        .add(path, check::code(&it)));
    tally.expect(1);
}

fn upstream(suite: &str, ending: &str) -> Vec<(PathBuf, String)> {
    with_text(tools::upstream_files(suite, ending))
}

#[test]
#[ignore = "needs LLVM's test files"]
fn upstream_llvm_ir() {
    let files =
        upstream("llvm-tests", "ll").into_iter().filter(|(_, text)| text.len() < LONGEST_FUNCTION);
    let files = files.filter(|(path, _)| !tools::has_value_in_metadata(path));
    check_llvm(files.collect(), |_| true).expect(100);
}

#[test]
#[ignore = "needs LLVM's test files"]
fn upstream_machine_ir() {
    check_mir(upstream("llvm-tests", "mir")).expect(10);
}

#[test]
#[ignore = "needs Cranelift's test files"]
fn upstream_cranelift() {
    check_clif(upstream("clif-tests", "clif")).expect(100);
}
