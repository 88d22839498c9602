//! The examples in the README and the manual do what they are shown to do.

use std::path::PathBuf;

use meetpoint_tests::tools::files_below;

use super::*;

fn pages() -> impl Iterator<Item = PathBuf> {
    files_below(&in_repository("docs"), "md").into_iter().chain([in_repository("README.md")])
}

fn code_blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let starts = text.split("```").filter_map(|part| part.strip_prefix(language));
    starts.filter(|block| block.starts_with('\n')).map(str::to_owned).collect()
}

/// The blocks of one page run in order, in a folder of their own.
#[test]
#[cfg(unix)]
#[ignore = "needs LLVM 22, Sparse and Graphviz"]
fn shell_examples_succeed() {
    let mut count = 0;
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(in_repository("examples"), folder.path().join("examples"))
            .unwrap();
        let runs_the_command =
            |block: &&String| block.contains("meetpoint ") && !block.contains("cargo ");
        for block in code_blocks(&page, "sh").iter().filter(runs_the_command) {
            let script = format!("cd \"$0\"; PATH=\"$(dirname \"$1\"):$PATH\"; {block}");
            let mut shell = Command::new("bash");
            shell.args(["-eo", "pipefail", "-c", &script]).arg(folder.path()).arg(BINARY);
            let run = Run::of(&mut shell, b"");
            assert_eq!(run.status, Some(0), "{}:{block}{}", page.display(), run.err);
            count += 1;
        }
    }
    assert!(count >= 8);
}

#[test]
fn console_examples_are_true() {
    let mut count = 0;
    for page in pages() {
        for block in code_blocks(&page, "console") {
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let arguments = ["meetpoint ", "cargo run -q -- "]
                    .iter()
                    .find_map(|name| command.strip_prefix(name));
                let Some(arguments) = arguments.filter(|arguments| !arguments.contains(['|', '>']))
                else {
                    continue;
                };
                let run = meetpoint(arguments);
                assert_eq!(
                    (run.out + &run.err).trim_end(),
                    shown.trim_end(),
                    "{}: {command}",
                    page.display()
                );
                count += 1;
            }
        }
    }
    assert!(count >= 5);
}

/// The README shows a function, and in comments beside it what `optimize` makes of it.
#[test]
fn the_first_example_is_true() {
    let [block] = &code_blocks(&in_repository("README.md"), "llvm")[..] else { panic!() };
    let sides = block.trim().lines().map(|line| line.split_once(';').unwrap_or((line, "")));
    let before = Vec::from_iter(sides.clone().map(|it| it.0.trim_end())).join("\n");
    let after = Vec::from_iter(sides.skip(1).filter_map(|it| it.1.strip_prefix(' '))).join("\n");
    assert!(read("examples/nine.ll").contains(&before));
    let optimised = meetpoint("rewrite examples/nine.ll --passes optimize").succeeded();
    assert!(after.contains("ret") && optimised.contains(&after), "{optimised}");
}
