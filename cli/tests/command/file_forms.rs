//! Files as people have them give the clean file's result.

use meetpoint_tests::mutate::variants;

use super::*;

fn facts(run: Run) -> Value {
    let mut functions = run.json()["functions"].take();
    functions.as_array_mut().unwrap().iter_mut().for_each(|function| _ = function["file"].take());
    functions
}

#[test]
fn every_form_of_every_sample_reads_alike() {
    let folder = tempfile::tempdir().unwrap();
    for sample in SAMPLES {
        let shown = if sample.ends_with(".json") { "dom" } else { "dom,liveness" };
        let (text, command) = (read(sample), format!("analyze --format json --show {shown}"));
        let clean = facts(meetpoint(&format!("{command} {sample}")));
        let units = || {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .collect::<Vec<_>>()
                .into_iter()
        };
        let mut forms: Vec<_> =
            variants(&text).into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
        forms.push(("UTF-16, little end first", units().flat_map(u16::to_le_bytes).collect()));
        forms.push(("UTF-16, big end first", units().flat_map(u16::to_be_bytes).collect()));
        forms.push(("carriage returns alone", text.replace('\n', "\r").into_bytes()));
        forms.push(("those, and a last line feed", (text.replace('\n', "\r") + "\n").into_bytes()));
        let shouted = folder.path().join(Path::new(&sample.to_uppercase()).file_name().unwrap());
        for (name, bytes) in forms {
            std::fs::write(&shouted, &bytes).unwrap();
            assert_eq!(facts(with_paths(&command, &[&shouted])), clean, "{sample} with {name}");
            assert_eq!(
                facts(piping(&bytes, &format!("{command} -"))),
                clean,
                "{sample} with {name}, piped"
            );
        }
    }
}

#[test]
fn the_option_names_the_ir_when_nothing_else_does() {
    piping("@flag = global i1 false", "analyze -").refused("--ir");
    assert_eq!(
        piping("@flag = global i1 false", "analyze - --ir llvm").succeeded(),
        "<stdin> defines no functions\n"
    );
}

#[test]
fn a_comment_in_another_encoding_can_be_read_but_not_rewritten() {
    let latin = b"; caf\xe9\ndefine void @f() { ret void }";
    assert_eq!(facts(piping(latin, "analyze - --format json"))[0]["name"], "f");
    piping(latin, "to-ssa -").refused("<stdin>:1:6: this byte is not valid text");
}

#[test]
fn a_clif_target_makes_no_difference() {
    let text =
        "test compile\nset no_such_flag\ntarget i686\nfunction %f() {\nblock0:\n    return\n}";
    assert_eq!(facts(piping(text, "analyze - --format json"))[0]["blocks"][0], "block0");
}
