//! Blocks, edges, names and errors.

use meetpoint_llvm::Module;
use meetpoint_tests::mutate::variants;

use crate::{SYNTAX, WRITERS, is_in_ssa_form, outlines, samples};

#[test]
fn every_terminator_lists_its_successors_in_llvms_order() {
    let expected = [
        "implicit: 2 > 5 7; 5 > 7; 7 >",
        "gaps: 10 > 30; 30 >",
        "quoted \"name\" é: br label %x > 7 ret; 7 > ret; ret > -.e; -.e >",
        "switching: top > other top.1 other top.1; top.1 > other top.1; other >",
        "indirect: 0 > 2 1 2; 1 >; 2 >",
        "unwinding: entry > fine pad; pad >; fine >",
        "windows: entry > done dispatch; dispatch > cleanup first second; first > done; \
         second > done; cleanup >; done >",
        "operands: 0 >",
    ];
    assert_eq!(outlines(SYNTAX).unwrap(), expected);
}

#[test]
fn the_samples_are_in_ssa_form() {
    assert!(is_in_ssa_form(SYNTAX));
    assert!(samples().iter().all(|text| is_in_ssa_form(text)));
}

fn value_names(text: &str) -> Vec<String> {
    let module = Module::parse(text).unwrap();
    let functions = module.functions().map(|definition| definition.parse().unwrap());
    functions.map(|f| f.values().map(|v| f.value_name(v)).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn values_are_spelled_as_llvm_prints_them() {
    let expected = ["%0 %named %1 %3 %4 %6 %8", "%0 %2 %4", "%\"a b\" %x %\"a$b\" %br"];
    assert_eq!(value_names(SYNTAX)[..3], expected);
    let escapes = r#"define void @f(i1 %"é", i1 %"\5c", i1 %"1", i1 %"\61", i1 %"") { ret void }"#;
    assert_eq!(value_names(escapes), [r#"%"\C3\A9" %"\\" %"1" %a %0"#]);
}

#[test]
fn a_faulty_function_keeps_its_numbers_for_the_verifier_to_quote() {
    assert_eq!(value_names("define i8 @f() { %7 = add i8 %4, 1 ret i8 %7 }"), ["%7 %4"]);
}

#[test]
fn every_form_of_a_file_reads_alike() {
    for (form, text) in variants(SYNTAX) {
        assert_eq!(outlines(&text), outlines(SYNTAX), "{form}");
        assert_eq!(value_names(&text), value_names(SYNTAX), "{form}");
    }
    assert_eq!(outlines(&SYNTAX.replace('\n', "\r")), outlines(SYNTAX));
    assert_eq!(outlines(" ; nothing\n"), Ok(Vec::new()));
}

#[test]
fn unknown_words_and_a_missing_module_do_not_stop_a_read() {
    let text = "define newlinkage newcc noundef %Absent @f(b8 shiny(3) %a, %Absent* %p) shiny #9 {
        %b = add tidy b8 %a, 1
        %c = call newcc shiny b8 (b8, ...) @g(b8 shiny(1) %b, b8 novel (i8 1)) shiny
        %d = icmp eq %Absent* %p, null
        %e = mingle b8 %c, %Absent (%b)
        br i1 %d, label %é, label %é, !absent !9
      é:
        %f = phi b8 [ %e, %0 ], [ %e, %0 ]
        %g = load %Absent, %Absent* %p, flavour 2
        %h = alloca b8 tail call void @g()
        ret %Absent %g
      }";
    assert_eq!(outlines(text).unwrap(), ["f: 0 > é é; é >"]);
    assert_eq!(value_names(text), ["%a %p %b %c %d %e %f %g %h"]);
    assert!(is_in_ssa_form(text));
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let in_function = [
        ("br label %gone", "2:10: unknown label `%gone`"),
        ("%v = phi i8 [ 1, %gone ] ret void", "2:18: unknown label `%gone`"),
        ("a: br label %a\n\"a\": ret void", "3:1: duplicate block `%a`"),
        ("a: fence seq_cst\nb: ret void", "2:4: block `%a` does not end with a terminator"),
        ("ret void\nlast:", "3:1: block `%last` does not end with a terminator"),
        ("", "3:1: function `@f` has no blocks"),
        ("uselistorder i8 %v, { 1, 0 }", "2:1: function `@f` has no blocks"),
        ("a: %a = add i8 1, 2 ret void", "2:4: `%a` names both a block and a value"),
        ("%v = call void @f() ret void", "2:1: `%v` names an instruction that has no result"),
        ("br i1 true, label %a\na: ret void", "3:1: expected `,`, found `a:`"),
        ("%v = add i8 1,\nret void", "3:1: expected a value, found `ret`"),
        ("%v = alloca [1 x i8\nret void", "2:13: this bracket is never closed"),
        (
            "a: %v = alloca [ b:\nret void ] ret void",
            "3:1: expected the rest of the instruction before, found `ret`",
        ),
        ("%v = phi i8 [ addrspace(1), %0 ]", "2:15: expected a value, found `addrspace`"),
        ("leap label %a\na: ret void", "2:1: this names a label, but is no terminator of LLVM 22"),
    ];
    let whole = [
        ("define void @f() {\n  br label", "1:13: function `@f` is cut off: it has no closing `}`"),
        ("define void @f()", "1:13: function `@f` is cut off: it has no closing `}`"),
        (
            "uselistorder i8 1, { 1, 0 } x",
            "1:29: expected a function, a global, a type or metadata, found `x`",
        ),
        ("target triple =", "1:16: expected a string, found the end of the text"),
        (
            "source_filename = \"a\"\n@g = internal glo",
            "2:18: expected the rest of this global, found the end of the text",
        ),
        ("int main() {}", "1:1: this is not LLVM IR: it starts with `int`"),
        ("BC\u{fffd}\u{fffd}5", "1:1: this is LLVM bitcode; run `llvm-dis` to turn it into text"),
        ("@s = constant [1 x i8] c\"a", "1:25: this string is never closed"),
        (
            "@g = global i8 0\ndefin void @f() {}",
            "2:12: expected `define` or `declare` before this, found `@f`",
        ),
        (
            "%v = add i8 1, 2",
            "1:6: expected `type`, since this is outside any function, found `add`",
        ),
    ];
    let wrapped =
        in_function.map(|(body, error)| (format!("define void @f() {{\n{body}\n}}"), error));
    for (text, error) in wrapped.into_iter().chain(whole.map(|(text, error)| (text.into(), error)))
    {
        assert_eq!(outlines(&text).map_err(|e| e.to_string()), Err(error.into()), "{text}");
    }
}

#[test]
fn a_whole_module_that_is_cut_between_its_parts_is_refused() {
    let text = r#"source_filename = "@gone !9"
define void @f() {
  call void @llvm.donothing()
  call void @g(), !note !0
  ret void
}
define void @g() { ret void }
!list = !{!1}
!0 = !{}
!1 = !{!2}
!2 = !{!"!3"}"#;
    assert_eq!(outlines(text).unwrap().len(), 2);
    for (next, error) in [
        ("define void @g", "4:13: `@g`"),
        ("!list", "4:25: `!0`"),
        ("!0 =", "4:25: `!0`"),
        ("!1 =", "8:11: `!1`"),
        ("!2 =", "10:8: `!2`"),
    ] {
        let cut = &text[..text.find(next).unwrap()];
        let found = outlines(cut).unwrap_err().to_string();
        assert!(found.starts_with(&format!("{error} is never defined")), "{found}");
        assert!(outlines(cut.split_once('\n').unwrap().1).is_ok(), "a part can be pasted");
    }
}

#[test]
fn parallel_edges_must_bring_a_phi_the_same_constant() {
    let accepts = |ty, a, b| {
        is_in_ssa_form(&format!(
            "define void @f() {{ a: br i1 true, label %b, label %b
             b: %v = phi {ty} [ {a}, %a ], [ {b}, %a ] ret void }}"
        ))
    };
    assert!(accepts("i8", "255", "-1") && accepts("i1", "true", "1"));
    assert!(accepts("double", "2.0", "0x4000000000000000") && accepts("ptr", "@f", "@\"f\""));
    assert!(!accepts("i8", "1", "2") && !accepts("i8", "undef", "poison"));
    assert!(!accepts("double", "0.0", "-0.0"));
}

#[test]
fn depth_and_length_need_no_stack() {
    const COUNT: usize = 100_000;
    let ty = format!("{}i8{}", "[1 x ".repeat(COUNT), "]".repeat(COUNT));
    let mut text = format!("define i8 @f(i1 %c) {{\n%deep = alloca {ty}\n%v = alloca i8\n");
    for block in 1..=COUNT {
        text += &format!("store i8 {}, i8* %v\ncall void @g() cold\n", block % 100);
        text += &format!("br i1 %c, label %{block}, label %out\n{block}:\n");
    }
    text += "br label %out\nout:\n%r = load i8, i8* %v\nret i8 %r\n}";
    let work = move || {
        let last = WRITERS[1..].iter().fold(text, |text, writer| writer.apply(&text).unwrap());
        let module = Module::parse(&last).unwrap();
        module.functions().next().unwrap().control_flow().unwrap().block_count()
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), COUNT + 2);
}
