//! The program of `docs/tutorial.md`, with its own tests, and the size of its adapter.

use meetpoint_tests::tools;

mod program {
    include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));

    #[test]
    fn runs() {
        main();
    }
}

const PROGRAM: &str = include_str!(concat!(env!("OUT_DIR"), "/tutorial.rs"));

#[test]
fn the_adapter_is_short() {
    let [start, end] = ["impl Cfg for", "\nfn lower("].map(|mark| PROGRAM.find(mark).unwrap());
    let lines = PROGRAM[start..end].lines().count();
    let page = include_str!("../../../docs/tutorial.md");
    assert!(lines <= 170 && page.contains(&format!("{lines} lines")), "it has {lines} lines");
}

#[test]
fn inlining_takes_few_more_lines() {
    let [start, end] =
        ["fn describe_call", "\nfn inline_a_call"].map(|it| PROGRAM.find(it).unwrap());
    let elsewhere = ["Kind::Call(callee)", "Source::Inlined", "Op::Call));"];
    assert!(elsewhere.iter().all(|mark| PROGRAM[..start].contains(mark)));
    assert!(PROGRAM[start..end].lines().count() + elsewhere.len() <= 25);
}

#[test]
#[ignore = "needs rustfmt"]
fn the_program_is_as_rustfmt_leaves_it() {
    let settings = tools::in_repository("rustfmt.toml");
    let arguments = ["--edition", "2024", "--config-path", settings.to_str().unwrap()];
    assert_eq!(tools::run("rustfmt", &arguments, PROGRAM), PROGRAM);
}
