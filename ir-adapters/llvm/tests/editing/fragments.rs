//! Debug records of parts of variables.

use meetpoint::edit::Editor;
use meetpoint::meaning::{Access, Constant, Op, Record, Type};
use meetpoint::ssa::Method;

use crate::{all, assert_has, assert_verifies, edited};

const NODES: &str = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIBasicType(name: "size: 8", size: 96)
!6 = !DIDerivedType(tag: DW_TAG_typedef, name: "t", baseType: !5)
!7 = !DILocalVariable(name: "x", scope: !3, type: !6)
!8 = !DILocalVariable(name: "untyped", scope: !3)
!9 = !DIDerivedType(tag: DW_TAG_typedef, name: "cycle", baseType: !9)
!10 = !DILocalVariable(name: "y", scope: !3, type: !9)
"#;

fn module(record: &str) -> String {
    let declaration = "declare void @llvm.dbg.declare(metadata, metadata, metadata)";
    let declaration = if record.starts_with("call") { declaration } else { "" };
    format!(
        "define void @f() !dbg !3 {{\n  %x = alloca i128\n  {record}\n  ret void\n}}\n{declaration}{NODES}"
    )
}

/// Moves `size` bytes at `offset` to a slot of their own, and stores 5 there.
fn split(editor: &mut Editor, offset: u32, size: u32, promotes: bool) {
    let (record, end) = (all(editor, Op::Record(Record::Address))[0], all(editor, Op::Return)[0]);
    let (ty, access) = (Type::Int(8 * size as u16), Access::new(size, 1));
    let slot = editor.build_access(record, Op::Slot, ty, access, &[]).unwrap();
    let (slot, five) = (editor.results(slot)[0], editor.intern(Constant::int(8 * size as u16, 5)));
    editor.split_record(record, offset..offset + size, slot);
    editor.remove_instruction(record);
    editor.build_access(end, Op::Store, ty, access, &[five, slot]).unwrap();
    if promotes {
        editor.promote_slots(Method::default()).unwrap();
    }
}

/// Each output, with what it must hold. With nothing there, it must hold no record.
fn outputs() -> Vec<(String, &'static str)> {
    let declare = |rest: &str| format!("#dbg_declare(ptr %x, {rest}, !4)");
    let (whole, part) =
        (declare("!7, !DIExpression()"), declare("!7, !DIExpression(DW_OP_LLVM_fragment, 32, 48)"));
    let read = "#dbg_value(ptr %x, !7, !DIExpression(DW_OP_deref), !4)";
    let call = "call void @llvm.dbg.declare(metadata i128* %x, metadata !7, metadata !DIExpression()), !dbg !4";
    [
        (&*whole, 4, 4, false, "#dbg_declare(ptr %.slot, !7, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !4)"),
        (&whole, 4, 4, true, "#dbg_value(i32 5, !7, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !4)"),
        (&whole, 8, 8, false, "(DW_OP_LLVM_fragment, 64, 32)"),
        (&whole, 0, 16, false, "#dbg_declare(ptr %.slot, !7, !DIExpression(), !4)"),
        (&whole, 12, 4, true, ""),
        (&part, 4, 4, true, "(DW_OP_LLVM_fragment, 64, 16)"),
        (&part, 6, 2, false, ""),
        (read, 0, 4, false, "#dbg_value(ptr %.slot, !7, !DIExpression(DW_OP_deref, DW_OP_LLVM_fragment, 0, 32), !4)"),
        (read, 0, 4, true, "#dbg_value(i32 5, !7, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !4)"),
        (&declare("!7, !DIExpression(DW_OP_deref)"), 0, 4, true, ""),
        (&declare("!8, !DIExpression()"), 0, 4, false, ""),
        (&declare("!10, !DIExpression()"), 0, 4, false, ""),
        (call, 0, 4, false, "declare(metadata i32* %.slot, metadata !7, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 32)), !dbg !4"),
        (call, 0, 4, true, "value(metadata i32 5, metadata !7, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 32)), !dbg !4"),
    ]
    .map(|(record, offset, size, promotes, expected)| {
        (edited(&module(record), |editor| split(editor, offset, size, promotes)), expected)
    })
    .into()
}

#[test]
fn a_split_record_gets_a_fragment_or_goes() {
    for (text, expected) in outputs() {
        assert_has(&text, &[expected]);
        assert_eq!(
            text.matches("!DIExpression").count(),
            usize::from(!expected.is_empty()),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn llvm_accepts_the_fragments() {
    for (text, _) in outputs() {
        assert_verifies(if text.contains('*') { "opt-14" } else { "opt-22" }, &text);
    }
}
