//! The files below `cli/tests/cases`, each run as its first comments say.
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `passes: LIST` | Rewrite with these. The output must be valid, and its `@main`, if any, return 0, also after `opt -O2` |
//! | `command: WORDS` | Or run this. `{}` is the file, and `{dump}` what `opt -print-after-all` prints of it |
//! | `must-keep: REGEX` | Must match the output, less its comment lines other than `; run:` |
//! | `must-not: REGEX` | Must not |
//! | `may-refuse` | Status 2 is a right answer too |
//! | `llvm: N` | Check with this release of LLVM, not 22 |

use std::path::PathBuf;

use meetpoint_tests::tools::{self, files_below};
use regex_lite::Regex;

use super::*;

type Outcome<T = ()> = Result<T, String>;

struct Case {
    path: PathBuf,
    text: String,
}

impl Case {
    /// What follows `key` in each comment that starts with it.
    fn header(&self, key: &str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| {
            let rest = line.strip_prefix([';', '#'])?.strip_prefix(' ')?.strip_prefix(key)?;
            if rest.is_empty() { Some(rest) } else { rest.strip_prefix(": ") }
        })
    }

    fn has(&self, key: &str) -> bool {
        self.header(key).next().is_some()
    }

    fn reads_dump(&self) -> bool {
        self.header("command").any(|words| words.contains("{dump}"))
    }

    fn rewrites(&self, ending: &str) -> bool {
        self.has("passes") && self.path.extension().is_some_and(|it| it == ending)
    }

    /// What the command prints, unless it refuses and may. `passes` stand in for the case's own.
    fn output(&self, passes: Option<&str>) -> Outcome<Option<String>> {
        let rewrite = passes.into_iter().chain(self.header("passes"));
        let rewrite = rewrite.map(|list| format!("rewrite {{}} --verify-each --passes {list}"));
        let words = rewrite.chain(self.header("command").map(String::from)).next();
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(BINARY);
        for word in words.ok_or("has neither `passes` nor `command`")?.split(' ') {
            match word {
                "{}" => command.arg(&self.path),
                "{dump}" => {
                    let options = ["-passes=instnamer", "-print-after-all", "-disable-output"];
                    let dump = folder.path().join("dump.txt");
                    let printed = tools::try_run("opt-22", &options, &self.text);
                    assert!(printed.status.success(), "{printed:?}");
                    std::fs::write(&dump, printed.stderr).unwrap();
                    command.arg(dump)
                }
                _ => command.arg(word),
            };
        }
        match Run::of(&mut command, b"") {
            Run { status: Some(0), out, .. } => Ok(Some(out)),
            Run { status: Some(2), .. } if self.has("may-refuse") => Ok(None),
            Run { status, err, .. } => Err(format!("exits with {status:?}: {err}")),
        }
    }

    fn check_patterns(&self, output: &str) -> Outcome {
        let is_shown = |line: &&str| !line.starts_with(';') || line.starts_with("; run:");
        let shown: String = output.split_inclusive('\n').filter(is_shown).collect();
        for (key, is_wanted) in [("must-keep", true), ("must-not", false)] {
            for pattern in self.header(key) {
                if Regex::new(pattern).unwrap().is_match(&shown) != is_wanted {
                    return Err(format!("breaks {key}: {pattern}\n{shown}"));
                }
            }
        }
        Ok(())
    }

    fn check_with_llvm(&self, output: &str) -> Outcome {
        let release = self.header("llvm").next().unwrap_or("22");
        let (opt, lli) = (format!("opt-{release}"), format!("lli-{release}"));
        run_tool(&opt, &["-passes=verify", "-disable-output"], output)?;
        if output.contains("@main(") {
            for passes in ["-passes=default<O0>", "-passes=default<O2>"] {
                let lowered = run_tool(&opt, &[passes, "-S"], output)?;
                // A miscompiled program may never end.
                run_tool("timeout", &["60", &lli], &lowered)
                    .map_err(|why| format!("after {passes}, {why}"))?;
            }
        }
        Ok(())
    }
}

fn run_tool(program: &str, arguments: &[&str], input: &str) -> Outcome<String> {
    let done = tools::try_run(program, arguments, input);
    let [out, err] = [&done.stdout, &done.stderr].map(|it| String::from_utf8_lossy(it));
    match done.status.success() {
        true => Ok(out.into_owned()),
        false => Err(format!("{program} {arguments:?} ends with {}: {err}", done.status)),
    }
}

/// Checks the output of each case that `is_meant`, and reports all that fail.
fn check_cases(
    passes: Option<&str>,
    is_meant: fn(&Case) -> bool,
    check: fn(&Case, &str) -> Outcome,
) {
    let folder = in_repository("cli/tests/cases");
    let paths = ["ll", "mir", "clif"].into_iter().flat_map(|ending| files_below(&folder, ending));
    let cases = paths.map(|path| Case { text: std::fs::read_to_string(&path).unwrap(), path });
    let faults = cases.filter(is_meant).filter_map(|case| {
        let outcome = case.output(passes).and_then(|it| it.map_or(Ok(()), |it| check(&case, &it)));
        Some(format!("{} {}\n", case.path.display(), outcome.err()?))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn each_output_has_its_patterns() {
    check_cases(None, |case| !case.reads_dump(), Case::check_patterns);
}

#[test]
fn rewritten_clif_is_valid() {
    for passes in [None, Some("optimize")] {
        check_cases(
            passes,
            |case| case.rewrites("clif"),
            |_, output| {
                // The command verifies what it is to rewrite.
                let again = piping(output, "rewrite - --ir clif --passes dce");
                if again.status == Some(0) { Ok(()) } else { Err(again.err) }
            },
        );
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_answer_about_a_dump_has_its_patterns() {
    check_cases(None, Case::reads_dump, Case::check_patterns);
}

#[test]
#[ignore = "needs LLVM 22 and 14"]
fn llvm_accepts_and_runs_each_output() {
    check_cases(None, |case| case.rewrites("ll"), Case::check_with_llvm);
}

#[test]
#[ignore = "needs LLVM 22 and 14"]
fn llvm_accepts_and_runs_each_case_after_the_standard_pipeline() {
    check_cases(Some("optimize"), |case| case.rewrites("ll"), Case::check_with_llvm);
}
