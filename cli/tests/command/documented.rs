//! Every `console` example in the README and the manual prints what it is shown to print.

use meetpoint_tests::tools::files_below;

use super::*;

#[test]
fn console_examples_are_true() {
    let mut count = 0;
    for page in
        files_below(&in_repository("docs"), "md").into_iter().chain([in_repository("README.md")])
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console").skip(1).filter_map(|rest| rest.split("```").next()) {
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
