//! Inputs on which the work or the result could grow faster than the text.

use meetpoint::poison::{Model, Motion};
use meetpoint_llvm::{Module, Opcode};
use meetpoint_tests::llvm::repeat;

use crate::{BRAUN, CYTRON, Writer};

/// A loop round a `switch`. Each handler reads a slot of its own, which is set if `always_sets`, and
/// otherwise may keep its value from any earlier lap.
fn handlers(count: usize, always_sets: bool) -> String {
    let slots = repeat(count, |i| format!("%s{i} = alloca i32\n"));
    let cases = repeat(count, |i| format!("i32 {i}, label %b{i}\n"));
    let blocks = repeat(count, |i| {
        let first = if always_sets { format!("store i32 0, ptr %s{i}") } else { String::new() };
        format!(
            "b{i}: {first} br i1 %c, label %t{i}, label %j{i}
             t{i}: store i32 %k, ptr %s{i} br label %j{i}
             j{i}: %l{i} = load i32, ptr %s{i} br label %lap\n"
        )
    });
    format!(
        "define void @f(i1 %c, i32 %k) {{ {slots} br label %lap
         lap: switch i32 %k, label %exit [ {cases} ] {blocks} exit: ret void }}"
    )
}

#[test]
fn too_many_phi_inputs_are_refused_and_dead_slots_do_not_count() {
    for writer in [CYTRON, BRAUN] {
        let error = writer.apply(&handlers(3200, false)).unwrap_err().to_string();
        assert!(error.ends_with("limit of 10000000 phi inputs"), "{error}");
    }
    assert_eq!(CYTRON.apply(&handlers(3200, true)).unwrap().matches(" phi ").count(), 3200);
}

#[test]
fn a_long_constant_is_not_copied_without_end() {
    let ty = format!("[{} x i8]", 1 << 20);
    let loads = repeat(600, |i| format!("%l{i} = load {ty}, ptr %s store {ty} %l{i}, ptr null\n"));
    let string = "x".repeat(1 << 20);
    let text = format!(
        "define void @f() {{ %s = alloca {ty} store {ty} c\"{string}\", ptr %s {loads} ret void }}"
    );
    let error = CYTRON.apply(&text).unwrap_err().to_string();
    assert!(error.ends_with("limit of 536870912 bytes of new text"), "{error}");
}

/// Each field is loaded as an `i32` aligned to 4, which only every other one is.
#[test]
fn the_fields_of_a_wide_structure_keep_their_offsets() {
    let (count, fields) = (4000, vec!["i16"; 4000].join(", "));
    let loads = repeat(count, |i| {
        format!("load i32, ptr getelementptr (%S, ptr @s, i32 0, i32 1, i32 0, i32 {i}), align 4\n")
    });
    let text = format!(
        "%S = type {{ i8, [1 x {{ {fields} }}] }}
         @s = global %S zeroinitializer, align 4
         define void @f() {{ {loads} ret void }}"
    );
    let module = Module::parse(&text).unwrap();
    let function = module.functions().next().unwrap().parse().unwrap();
    let loads = function.all_instructions().filter(|inst| inst.opcode() == Opcode::Load);
    let motion = Motion::new(&function, Model::Deferred);
    let is_safe = loads.map(|load| motion.may_speculate(load.id()).is_ok());
    // Field `i` lies at 2 + 2i, and the last has only two bytes left.
    assert!(is_safe.eq((0..count).map(|i| i % 2 == 1 && i != count - 1)));
}

#[test]
fn a_wide_structure_passes_through_slots_and_phis() {
    let functions = repeat(2000, |i| {
        format!(
            "define %S @f{i}(%S %x) {{ a: %s = alloca %S store %S %x, ptr %s %l = load %S, ptr %s
             br label %b b: %p = phi %S [ %l, %a ] ret %S %p }}\n"
        )
    });
    let text = format!("%S = type {{ {} }}\n{functions}", vec!["i32"; 20_000].join(", "));
    let written = Writer::FromSsa.apply(&CYTRON.apply(&text).unwrap()).unwrap();
    assert_eq!(written.matches("store %S %x, %S* %p.slot").count(), 2000);
}

#[test]
#[ignore = "takes long"]
fn slow_each_reader_takes_a_text_of_under_4_gib() {
    // The pages of zeros are only read, so they take no memory.
    let zeros = String::from_utf8(vec![0; 1 << 32]).unwrap();
    for (text, is_too_long) in [(&zeros[1..], false), (&zeros[..], true)] {
        let errors = [
            Module::parse(text).err().map(|it| it.to_string()),
            meetpoint_mir::Module::parse(text).err().map(|it| it.to_string()),
            meetpoint_sparse::Module::parse(text).err().map(|it| it.to_string()),
        ];
        let names_limit = errors.map(|it| it.is_some_and(|it| it.contains("limit of 4294967295")));
        assert_eq!(names_limit, [is_too_long; 3]);
    }
}
