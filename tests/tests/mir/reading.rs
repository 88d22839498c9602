//! Texts with known answers, and damaged ones.

use meetpoint_mir::{
    Function, FunctionText, InstFlags, MemoryFlags, Module, OperandKind, Register, RegisterFlags,
};
use meetpoint_tests::mutate;

use crate::{EXAMPLE, effects, graphs, read};

pub const OPERANDS: &str = include_str!("operands.mir");

/// A file with this triple, if any, and with `body`'s lines separated by ` / `.
fn file(triple: &str, header: &str, body: &str) -> String {
    let llvm_ir = format!("--- |\n  target triple = \"{triple}\"\n...\n");
    let llvm_ir = if triple.is_empty() { "" } else { &llvm_ir };
    format!("{llvm_ir}---\nname: f\n{header}body: |\n  {}\n...\n", body.replace(" / ", "\n  "))
}

const FULL: &str = "exposesReturnsTwice: false\n";

#[test]
fn only_virtual_registers_that_matter_are_read_and_written() {
    assert_eq!(
        effects(OPERANDS),
        "G_ADD =%sum %1 %1
G_UADDO =%2 =%3 %7
MOV32rm =%0
G_CONSTANT %0 =%0
INLINEASM !%4 %2
DBG_VALUE
CFI_INSTRUCTION
PHI =%5 bb.4000000000:%0 bb.1:undef
BUNDLE
CALL64pcrel32
JMP_1
"
    );
}

#[test]
fn the_model_shows_flags_operands_memory_and_bundles() {
    let function = &read(OPERANDS).unwrap()[0];
    let insts: Vec<_> = function.all_instructions().collect();
    let kind = |inst: usize, index: usize| insts[inst].operands()[index].kind;
    let register =
        |inst: usize, index: usize| *insts[inst].operands()[index].as_register().unwrap();
    assert_eq!(function.name(), "it's größe");
    assert_eq!(insts[0].flags(), InstFlags::NUW | InstFlags::NSW | InstFlags::UNKNOWN);
    assert!(OPERANDS[insts[0].span().range()].ends_with("%1(<4 x s32>)"));

    assert_eq!(register(1, 1).flags, RegisterFlags::DEF | RegisterFlags::DEAD);
    assert_eq!(insts[1].operands().len(), 4);
    assert_eq!(register(2, 0).subregister, Some("sub_32bit"));
    assert_eq!(kind(2, 1), OperandKind::Other("%stack.0.x"));
    assert_eq!([register(2, 3).register, register(2, 5).register], [Register::None; 2]);
    assert_eq!(kind(2, 4), OperandKind::Immediate(-8));
    assert_eq!(kind(3, 1), OperandKind::Integer { bits: 8, value: -1 });
    assert_eq!(kind(4, 1), OperandKind::Immediate(1));
    assert_eq!(register(4, 3).flags, RegisterFlags::TIED);
    assert_eq!(register(8, 0).register, Register::Physical("eax"));
    assert_eq!(kind(9, 1), OperandKind::RegisterMask("csr_64"));

    let accesses = insts[2].memory_operands().iter().map(|access| access.flags);
    let load = MemoryFlags::VOLATILE | MemoryFlags::LOAD | MemoryFlags::ATOMIC;
    assert!(accesses.eq([load, MemoryFlags::STORE]));
    let heads = insts[7..].iter().map(|&inst| inst.bundle());
    assert!(heads.eq([None].into_iter().chain([Some(insts[8].id()); 3])));

    let values = function.values().take(5);
    assert!(
        values
            .map(|v| (function.value_name(v), function.value_class(v), function.value_type(v)))
            .eq([
                ("%0", Some("gr64"), None),
                ("%7", Some("gr32"), None),
                ("%sum", None, Some("<4 x s32>")),
                ("%1", None, Some("<4 x s32>")),
                ("%2", Some("gpr"), Some("s32")),
            ])
    );
}

#[test]
fn missing_successors_are_inferred() {
    let cases: &[(&str, &str, &str, &[usize])] = &[
        ("", "", "JCC_1 %bb.2, 4 / JCC_1 %bb.2, 5", &[2, 1]),
        ("", "", "JCC_1 %bb.1, 4", &[1]),
        ("", "", "JMP_1 %bb.2 / DBG_VALUE 0", &[2]),
        ("", "", "%0 = PHI %1, %bb.2", &[1]),
        ("", "", "BUNDLE { JMP_1 %bb.2 / }", &[]),
        ("", "", "successors:", &[]),
        ("", "", "successors: %bb.2 / successors: %bb.2, %bb.0", &[2, 2, 0]),
        ("", "", "RET_ReallyLR", &[]),
        ("", "", "$w0 = COPY $w1", &[1]),
        ("", "# RUN: llc -mtriple=riscv64 %s\n", "PseudoBR %bb.2", &[2]),
        ("arm64-apple-ios", "", "B %bb.2", &[2]),
        ("thumbv7m-none-eabi", "", "t2Bcc %bb.2, 0, $cpsr", &[2, 1]),
        ("amdgcn--amdpal", "", "S_ENDPGM 0", &[]),
        ("amdgpu9.00-amd-amdhsa", "", "S_ENDPGM 0", &[]),
        ("", "# RUN: llc -mtriple=amdgpu12.50 %s\n", "S_NOP 0", &[1]),
        ("powerpc64", FULL, "B %bb.2", &[2]),
        ("ppc64le", "", "BCC 76, $cr0, %bb.2", &[2, 1]),
        ("", "# RUN: llc -march=systemz %s\n", "Return", &[]),
        ("powerpc64", "", "G_BR %bb.2", &[2]),
        ("powerpc64", FULL, "BLR8 implicit $lr8", &[]),
        ("", FULL, "BLR8 implicit $lr8", &[]),
        ("i686", FULL, "RETL", &[]),
        ("i686", FULL, "NOOP", &[1]),
    ];
    for &(triple, header, code, expected) in cases {
        let text = file(triple, header, &format!("bb.0: / {code} / bb.1: / bb.2:"));
        assert_eq!(graphs(&text)[0].1, [expected, &[2], &[]], "{text}");
    }
}

#[test]
fn a_block_falls_through_on_powerpc() {
    let text = include_str!("cases/falls_through_on_powerpc.mir");
    assert_eq!(graphs(text)[0].1, [vec![1], vec![], vec![]]);
}

/// Files in which `llc` finds functions that no `---` announces, or that follow a directive.
pub const UNMARKED: [(&str, &[&str]); 4] = [
    (include_str!("cases/no_document_markers.mir"), &["f"]),
    ("|\n  define void @f() { ret void }\n# The end.\n  name: f\n  body: |\n    bb.0:\n", &["f"]),
    ("  name: f\n  body: |\n    bb.0:\nname: g\nbody: |\n  bb.0:\n", &["f", "g"]),
    ("%YAML 1.2\n---\nname: f\nbody: |\n  bb.0:\n", &["f"]),
];

#[test]
fn documents_need_no_markers() {
    for (text, names) in UNMARKED {
        assert!(graphs(text).iter().map(|(name, _)| name).eq(names), "{text}");
    }
    assert_eq!(graphs(UNMARKED[0].0)[0].1, [vec![1], vec![]]);
    assert_eq!(Module::parse(UNMARKED[0].0).unwrap().triple(), Some("x86_64-unknown-linux-gnu"));
}

#[test]
fn the_triple_is_that_of_the_ir_or_else_of_a_run_line() {
    let run_line = "# RUN: llc -mtriple=riscv64 %s\n";
    for (triple, header, expected) in
        [("arm64", run_line, Some("arm64")), ("", run_line, Some("riscv64")), ("", "", None)]
    {
        assert_eq!(Module::parse(&file(triple, header, "bb.0:")).unwrap().triple(), expected);
    }
}

#[test]
fn a_block_that_may_or_may_not_fall_through_is_refused_by_name() {
    for (triple, header, code) in [
        ("csky", "", "RTS32"),
        ("csky", FULL, "BR32 %bb.5"),
        ("", "", "BLR8 implicit $lr8"),
        ("", "", "PseudoRET"),
    ] {
        let text = file(triple, header, &format!("bb.3: / {code} / bb.5:"));
        let error = read(&text).unwrap_err();
        assert!(error.to_string().contains("cannot tell whether `bb.3` falls through"), "{text}");
    }
}

#[test]
fn every_form_of_a_file_reads_alike() {
    for text in [EXAMPLE, OPERANDS] {
        for (form, variant) in mutate::variants(text) {
            assert_eq!(
                (graphs(&variant), effects(&variant)),
                (graphs(text), effects(text)),
                "{form}"
            );
        }
    }
}

#[test]
fn a_block_may_have_the_number_4294967295() {
    assert_eq!(effects("bb.4294967295:\n %4294967295:_(s32) = COPY $eax"), "COPY =%4294967295\n");
}

#[test]
fn a_function_can_be_pasted_alone() {
    let from = |start| EXAMPLE[EXAMPLE.find(start).unwrap()..].trim_end_matches("...\n");
    let indented = format!("    {}", from("name:").replace('\n', "\n    "));
    for pasted in [from("name:"), &indented, from("body:"), from("bb.0:")] {
        assert_eq!(
            (&graphs(pasted)[0].1, effects(pasted)),
            (&graphs(EXAMPLE)[0].1, effects(EXAMPLE))
        );
    }
}

#[test]
fn functions_are_listed_without_reading_their_bodies() {
    fn can_be_shared<T: Send + Sync>() {}
    can_be_shared::<(Module<'_>, FunctionText<'_>, Function<'_>)>();
    let text =
        "name: \"\\u00e9\\x01\"\nbody: |\n  ?\n---\nname: empty\n---\nname: g\nbody: |\n  bb.0:";
    let module = Module::parse(text).unwrap();
    let found = module.functions().map(|found| (found.name(), found.parse().is_ok()));
    assert!(found.eq([("é\u{1}".into(), false), ("g".into(), true)]));
}

#[test]
fn faults_are_refused_with_their_place() {
    let full = format!("name: f\n{FULL}body: |\n  bb.0:\n    %0 = COPY $ed");
    for (text, message) in [
        (
            "define void @f()",
            "1:1: expected a key of a machine function, such as `name:` or `body:`",
        ),
        ("# A test.\rbb.0:\r  RET 0\r", "1:10: expected a line feed after this carriage return"),
        ("name: f\nname: g", "2:1: expected `---` before a new `name:`"),
        ("--- |\n  define void", "2:14: the file is cut off here"),
        ("--- |\n  ; ModuleID = 'a'\n...\n---", "4:4: the file is cut off here"),
        ("name: f\nalignment: 1", "2:13: the file is cut off here"),
        (&full, "5:18: the file is cut off here"),
        ("body: |\n  RET 0", "2:3: expected a block label such as `bb.0:`"),
        ("bb.0:\n JMP_1 %bb.1", "2:8: no block is labelled `bb.1`"),
        ("bb.0:\n successors: %bb.7", "2:14: no block is labelled `bb.7`"),
        ("bb.0:\nbb.0:", "2:1: block `bb.0` is defined twice"),
        ("bb.4294967296:", "1:4: this number is above the limit of 4294967295"),
        ("bb.0", "1:5: expected `:` after the block's label"),
        ("bb.0:\n BUNDLE {\nbb.1:", "2:9: this bundle is never closed"),
        ("bb.0:\n %0:_(s32 = COPY", "2:6: this parenthesis is never closed"),
        ("bb.0:\n %0 COPY %1", "2:5: expected `=` after the results"),
        ("bb.0:\n ADD 1 %1", "2:6: expected a register or one of its keywords"),
        ("bb.0:\n %0 = PHI %1", "2:2: expected a result, then pairs of a register and a block"),
    ] {
        assert_eq!(read(text).unwrap_err().to_string(), message, "{text}");
    }
}

#[test]
fn long_and_deep_input_needs_no_stack() {
    let nest = format!("OP !X{}{}", "(".repeat(100_000), ")".repeat(100_000));
    let chain: String = (0..200_000).map(|number| format!("bb.{number}:\n")).collect();
    let reader = std::thread::Builder::new().stack_size(64 * 1024);
    let graph = reader.spawn(move || graphs(&(chain + &nest))).unwrap().join().unwrap();
    assert_eq!(graph[0].1[199_998], [199_999]);
}
