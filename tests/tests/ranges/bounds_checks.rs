//! The bounds checks in what `rustc` emits.

use meetpoint_tests::tools;

use crate::rewritten;

/// Whether `optimize` leaves a check in a function with this body.
fn keeps_check(body: &str) -> bool {
    let source = format!(
        "#[unsafe(no_mangle)] pub fn f(a: &[u32], b: &[u32], n: usize) -> u32 {{
             let mut s = 0; {body}; s
         }}"
    );
    let options = "- --crate-type=lib --edition=2021 -Copt-level=2 -Cno-prepopulate-passes \
                   -Ccodegen-units=1 --emit=llvm-ir -o -";
    let before = tools::run("rustc", &Vec::from_iter(options.split(' ')), &source);
    let is_check = |line: &str| line.starts_with("  ") && line.contains("panic_bounds_check");
    assert!(before.lines().any(is_check), "{body}");
    rewritten("optimize", &before).lines().any(is_check)
}

#[test]
#[ignore = "needs a rustc with LLVM 22 or older"]
fn a_check_goes_only_if_it_cannot_fail() {
    let cases = [
        ("for i in 0..a.len() { s ^= a[i] }", false),
        ("if n >= a.len() { return 0 } s = a[n]", false),
        ("let mut i = 0; while i < a.len() { s ^= a[i]; i += 2 }", false),
        ("for i in (0..a.len()).rev() { s ^= a[i] }", false),
        ("for i in 1..a.len() { s ^= a[i - 1] + a[i] }", false),
        ("if n <= a.len() { for i in 0..n { s ^= a[i] } }", false),
        ("for i in 0..a.len() { for j in 0..i { s ^= a[j] } }", false),
        ("for i in 0..a.len().min(b.len()) { s ^= a[i] + b[i] }", false),
        ("for i in 0..a.len().max(b.len()) { s ^= a[i] }", true),
        ("for i in 0..a.len() { s ^= a[i + 1] }", true),
        ("for i in 0..a.len() { s ^= b[i] }", true),
        ("if n <= a.len() { s = a[n] }", true),
    ];
    let wrong = Vec::from_iter(cases.iter().filter(|(body, stays)| keeps_check(body) != *stays));
    assert!(wrong.is_empty(), "{wrong:#?}");
}
