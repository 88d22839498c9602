//! The bytes of constant globals.

use meetpoint::edit::Editor;
use meetpoint::meaning::{Constant, Op, Type};

use crate::{all, assert_has, assert_verifies, edited, read};

/// The `size` bytes at `offset` in `@g`, which is `definition`, as an integer.
fn loaded(head: &str, definition: &str, offset: i64, size: u32) -> Option<Constant> {
    let text =
        format!("{head}\n@g = {definition}\ndefine i8 @f() {{ %v = load i8, ptr @g  ret i8 %v }}");
    read(&text, |editor| {
        let (load, ty) = (all(editor, Op::Load)[0], Type::Int(8 * size as u16));
        editor.constant_at(editor.operand(load, 0), offset, size, ty, editor.flags(load))
    })
}

#[test]
fn initialisers_are_laid_out() {
    for (constant, offset, size, expected) in [
        ("i32 -2", 0, 4, Some(-2)),
        ("i32 1", 2, 4, None),
        ("float 1.0", 0, 4, Some(0x3f80_0000)),
        ("double -2.0", 7, 1, Some(0xc0)),
        (r#"[3 x i8] c"a\5C\00""#, 0, 3, Some(0x5c61)),
        ("[9 x i64] zeroinitializer", 64, 8, Some(0)),
        ("{ i8, i16, i8 } { i8 1, i16 2, i8 3 }", 0, 6, Some(0x0003_0002_0001)),
        ("<{ i8, {}, i16 }> <{ i8 1, {} {}, i16 2 }>", 0, 3, Some(0x0201)),
        ("[2 x [2 x i8]] [[2 x i8] undef, [2 x i8] [i8 5, i8 6]]", 2, 2, Some(0x0605)),
        ("{ ptr, i8 } { ptr @f, i8 4 }", 8, 1, Some(4)),
        ("{ ptr, i8 } { ptr @f, i8 4 }", 0, 8, None),
        ("{ i7, half, i8 } { i7 1, half 1.0, i8 4 }", 0, 1, None),
        ("{ i7, half, i8 } { i7 1, half 1.0, i8 4 }", 4, 1, Some(4)),
        ("i64 ptrtoint (ptr @f to i64)", 0, 8, None),
        ("[100000 x i8] zeroinitializer", 0, 1, None),
        ("[2 x i8] [i8 1]", 0, 1, None),
        ("[2 x i8] [i32 1, i8 2]", 0, 1, None),
        (r#"[2 x i8] c"abc""#, 0, 1, None),
    ] {
        let found = loaded("", &format!("constant {constant}"), offset, size);
        assert_eq!(found, expected.map(|it| Constant::int(8 * size as u16, it)), "{constant}");
    }
    assert_eq!(loaded("", "constant i8 undef", 0, 1), Some(Constant::Undef(Type::Int(8))));
    let big = "target datalayout = \"E\"";
    assert_eq!(loaded(big, "constant i16 258", 0, 1), Some(Constant::int(8, 1)));
    assert_eq!(loaded("; *** IR Dump After x ***", "constant i16 258", 0, 1), None);
}

#[test]
fn only_a_definitive_initialiser_counts() {
    let is_known = |head, words| loaded(head, &format!("{words} i8 1"), 0, 1).is_some();
    for words in ["constant", "private unnamed_addr constant", "linkonce_odr constant"] {
        assert!(is_known("", words), "{words}");
    }
    for words in ["global", "weak constant", "linkonce constant", "externally_initialized constant"]
    {
        assert!(!is_known("", words), "{words}");
    }
    assert_eq!(loaded("", "external constant i8", 0, 1), None);
    let flag = "!0 = !{i32 1, !\"SemanticInterposition\", i32 1}";
    assert!(!is_known(flag, "constant") && is_known(flag, "dso_local constant"));
}

#[test]
fn deep_nesting_is_left_unread() {
    let (open, close) = ("{".repeat(100_000), "}".repeat(100_000));
    assert_eq!(loaded("", &format!("constant {open} i8 {close} zeroinitializer"), 0, 1), None);
}

const VTABLE: &str = "@data = global [4 x i32] zeroinitializer
@table = constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr @method, ptr getelementptr (i8, ptr @data, i64 4)] }
define void @f() {
  %f = load ptr, ptr getelementptr inbounds inrange(-8, 16) ({ [3 x ptr] }, ptr @table, i32 0, i32 0, i32 1)
  %p = load ptr, ptr getelementptr (i8, ptr @table, i64 16)
  call void %f(ptr %p)
  ret void
}
define private void @method(ptr %p) {
  call void @method(ptr %p)
  ret void
}
";

fn fold_loads(editor: &mut Editor) {
    for load in all(editor, Op::Load) {
        let (address, ty) = (editor.operand(load, 0), editor.ty(editor.results(load)[0]));
        let found = editor.constant_at(address, 0, 8, ty, editor.flags(load)).unwrap();
        let found = editor.intern(found);
        editor.replace_instruction(load, found);
    }
}

#[test]
fn a_vtable_gives_the_constant_that_code_would() {
    let text = edited(VTABLE, fold_loads);
    assert_has(&text, &["call void @method(ptr getelementptr (i8, ptr @data, i64 4))"]);
    let callee = |editor: &mut Editor| {
        fold_loads(editor);
        *editor.constant(editor.operand(all(editor, Op::Call)[0], 0)).unwrap()
    };
    assert_eq!(read(VTABLE, callee), read(&text, callee));
    let module = meetpoint_llvm::Module::parse(VTABLE).unwrap();
    assert!(module.members()[1].symbol.is_named_elsewhere);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_what_is_read_from_a_vtable() {
    assert_verifies("opt-22", &edited(VTABLE, fold_loads));
}
