//! What the writers make of small modules.

use meetpoint::InfiniteLoops;
use meetpoint_llvm::Module;

use crate::{BRAUN, CYTRON, Writer};

/// What `DEBUG_INFO` stands for in a case.
const DEBUG_INFO: &str = r#"!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !4)
!1 = distinct !DISubprogram(name: "f", unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!2 = !DILocalVariable(name: "v", scope: !1)
!3 = !DILocation(line: 1, scope: !1)
!4 = !DIFile(filename: "f.c", directory: ".")
!5 = !{i32 2, !"Debug Info Version", i32 3}"#;

pub struct Case {
    pub title: &'static str,
    pub writers: &'static [Writer],
    pub input: String,
    /// The new module, or the error.
    pub expected: Result<String, String>,
}

pub fn cases() -> impl Iterator<Item = Case> {
    include_str!("rewrites.txt").split("\n=== ").skip(1).map(|case| {
        let (title, rest) = case.split_once('\n').unwrap();
        let (input, expected) = rest.split_once("\n---\n").unwrap();
        let module = |text: &str| text.trim_end().replace("DEBUG_INFO", DEBUG_INFO) + "\n";
        let writers: &[Writer] = match title.split(':').next() {
            Some("to-ssa") => &[CYTRON, BRAUN],
            Some("from-ssa") => &[Writer::FromSsa],
            _ => &[Writer::Dce],
        };
        let expected = match expected.trim_end() {
            "unchanged" => Ok(module(input)),
            error if error.contains("cannot rewrite") => Err(error.to_owned()),
            output => Ok(module(output)),
        };
        Case { title, writers, input: module(input), expected }
    })
}

#[test]
fn each_case_gives_its_text_with_either_line_ending() {
    let mut faults = String::new();
    for Case { title, writers, input, expected } in cases() {
        for newline in ["\n", "\r\n"] {
            let expected = expected.clone().map(|text| text.replace('\n', newline));
            for writer in writers {
                let found = writer.apply(&input.replace('\n', newline)).map_err(|e| e.to_string());
                let (Ok(shown) | Err(shown)) = &found;
                if found != expected {
                    faults += &format!("{title}: {writer:?} gave\n{shown}\n");
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn dead_code_elimination_refuses_to_ignore_endless_loops() {
    let module = Module::parse("define void @f() { ret void }").unwrap();
    let mut function = module.functions().next().unwrap().parse().unwrap();
    let error = meetpoint_passes::dce_under(&mut function, InfiniteLoops::Ignore).unwrap_err();
    assert!(error.to_string().contains("unsound"), "{error}");
}
