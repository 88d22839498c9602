//! Running the real tools, and finding the public test files.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// Runs `program` with `input` on its standard input, whatever its exit status.
///
/// # Panics
///
/// If the program is not installed.
pub fn try_run(program: &str, args: &[&str], input: &str) -> Output {
    // A file rather than a pipe, so that a tool which prints while it reads cannot deadlock.
    let mut stdin = tempfile::tempfile().expect("a temporary file");
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).expect("room for the input");
    Command::new(program)
        .args(args)
        .stdin(stdin)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program}: {error}"))
}

/// Runs `program` with `input` on its standard input, and returns its standard output.
///
/// # Panics
///
/// If the program is not installed, or fails.
pub fn run(program: &str, args: &[&str], input: &str) -> String {
    let output = try_run(program, args, input);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {args:?} failed:\n{errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Compiles a C++ file of the repository against LLVM, runs it, and returns its standard output.
///
/// # Panics
///
/// If either fails.
pub fn run_with_llvm(source: &str) -> String {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let paths = [in_repository(source), folder.path().join("program")];
    let [source, program] = paths.each_ref().map(|path| path.to_str().expect("a path in UTF-8"));
    let flags = run("llvm-config-22", &["--cxxflags", "--ldflags", "--libs"], "");
    let arguments = [source, "-o", program].into_iter().chain(flags.split_whitespace());
    run("clang++-22", &Vec::from_iter(arguments), "");
    run(program, &[], "")
}

/// A path below the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The files with this ending below `folder`, sorted.
///
/// # Panics
///
/// If there are none, since a test over no files would check nothing.
pub fn files_below(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir().unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
        for path in entries.map(|entry| entry.expect("a readable folder").path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|found| found == ending) {
                files.push(path);
            }
        }
    }
    assert!(!files.is_empty(), "no .{ending} file below {}", folder.display());
    files.sort();
    files
}

/// LLVM's or Cranelift's own test files (`llvm-tests`, `clif-tests`), kept outside the repository.
pub fn upstream_files(suite: &str, ending: &str) -> Vec<PathBuf> {
    files_below(&in_repository("../shared").join(suite), ending)
}

/// Whether `path` is one of LLVM's test files that name a value in metadata other than for debugging. A
/// change to such a function is refused.
pub fn has_value_in_metadata(path: &Path) -> bool {
    ["Assembler/metadata-function-local.ll", "Feature/metadata.ll"]
        .iter()
        .any(|it| path.ends_with(it))
}
