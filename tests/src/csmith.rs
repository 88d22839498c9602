//! Random C programs from Csmith, as LLVM IR with the checksum that each must print.
//!
//! They are cached in the folder that `MEETPOINT_CSMITH_CACHE` names, or else in `target/csmith`.

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::tools;

/// Keeps a program to a few thousand instructions.
const CSMITH_OPTIONS: &str =
    "--max-funcs 4 --max-block-depth 4 --max-array-dim 2 --max-array-len-per-dim 5";

/// Unoptimised, so that every variable is a stack slot, but open to later passes.
const CLANG_OPTIONS: &str =
    "-w -O0 -Xclang -disable-O0-optnone -S -emit-llvm -I/usr/include/csmith -x c - -o -";

/// A program that takes longer than this is taken for endless, and skipped.
const SKIP_AFTER: Duration = Duration::from_secs(3);

/// How long a transformed program may take: ample, even on a busy machine.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A program that ends, and prints a checksum of its variables.
#[derive(Clone, Debug)]
pub struct Program {
    /// The seed from which Csmith makes it.
    pub seed: u64,
    /// Its LLVM IR from `clang-22 -O0`, without `optnone`.
    pub ir: String,
    /// All that it prints, such as `"checksum = DF3F901C\n"`.
    pub output: String,
}

/// The first `count` programs that end quickly, by rising seed.
///
/// # Panics
///
/// If Csmith or LLVM 22 is needed and missing.
pub fn programs(count: usize) -> impl Iterator<Item = Program> {
    (1..).filter_map(program).take(count)
}

/// The program with this seed, if it ends quickly.
pub fn program(seed: u64) -> Option<Program> {
    let ir = cached(&format!("{seed}.ll"), || compile(seed));
    let output = cached(&format!("{seed}.out"), || interpret(&ir, SKIP_AFTER).unwrap_or_default());
    output.starts_with("checksum = ").then_some(Program { seed, ir, output })
}

/// The C text of the program with this seed, which may never end.
pub fn source(seed: u64) -> String {
    // Csmith leaves a file in its working directory.
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut csmith = Command::new("csmith");
    csmith.args(["--seed", &seed.to_string()]).args(CSMITH_OPTIONS.split(' ')).current_dir(&folder);
    output_within(&mut csmith, TIME_LIMIT).expect("Csmith ends")
}

fn compile(seed: u64) -> String {
    tools::run("clang-22", &CLANG_OPTIONS.split(' ').collect::<Vec<_>>(), &source(seed))
}

fn cached(name: &str, make: impl FnOnce() -> String) -> String {
    let folder = std::env::var_os("MEETPOINT_CSMITH_CACHE")
        .map_or_else(|| tools::in_repository("target/csmith"), PathBuf::from);
    fs::read_to_string(folder.join(name)).unwrap_or_else(|_| {
        let text = make();
        store(&folder, name, &text).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
        text
    })
}

/// Writes a file in one step, since several tests may share the cache.
fn store(folder: &Path, name: &str, text: &str) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(folder.join(name))?;
    Ok(())
}

/// What `ir` prints under `lli-22`, or `None` if it is still running after `limit`.
///
/// # Panics
///
/// If LLVM refuses it, or it fails.
pub fn interpret(ir: &str, limit: Duration) -> Option<String> {
    let mut stdin = tempfile::tempfile().expect("a temporary file");
    stdin.write_all(ir.as_bytes()).and_then(|()| stdin.rewind()).expect("room for the input");
    output_within(Command::new("lli-22").arg("-O0").stdin(stdin), limit)
}

/// What `command` prints, or `None` if it had to be stopped after `limit`.
///
/// # Panics
///
/// If it cannot be run, or fails.
pub fn output_within(command: &mut Command, limit: Duration) -> Option<String> {
    let mut stdout = tempfile::tempfile().expect("a temporary file");
    command.stdout(Stdio::from(stdout.try_clone().expect("a second handle")));
    let mut child = command.spawn().unwrap_or_else(|e| panic!("cannot run {command:?}: {e}"));
    let deadline = Instant::now() + limit;
    while child.try_wait().expect("the child's status").is_none() {
        if Instant::now() > deadline {
            child.kill().and_then(|()| child.wait()).expect("the child stops");
            return None;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    let status = child.wait().expect("the child's status");
    assert!(status.success(), "{command:?} failed: {status}");
    let mut output = String::new();
    stdout.rewind().and_then(|()| stdout.read_to_string(&mut output)).expect("text");
    Some(output)
}
