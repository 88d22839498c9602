//! New slots, addresses and accesses, and the fields of tuples.

use meetpoint::edit::Editor;
use meetpoint::meaning::{Access, Constant, Flags, Op, Type};

use crate::{all, argument, assert_has, assert_verifies, edited, read};

const OPAQUE: &str = "define void @f(ptr %p, i64 %n, { i8, ptr } %t) {\n  ret void\n}
define void @g(ptr %p, i64 %n, { i8, ptr } %t) {\n  ret void\n}\n";
const TYPED: &str = "define void @f(i16 addrspace(1)* %p) {\n  ret void\n}\n";
const BYTEWISE: Flags = Flags::UNCHECKED.union(Flags::BYTEWISE);

/// Copies from the first argument to a new slot of bytes, with several types.
fn copy_bytewise(editor: &mut Editor) {
    let (end, from) = (all(editor, Op::Return)[0], argument(editor, 0));
    let slot = editor.build_access(end, Op::Slot, Type::UNKNOWN, Access::new(24, 8), &[]).unwrap();
    let slot = editor.result(slot).unwrap();
    for (ty, size) in [(Type::Int(8), 1), (Type::Int(24), 3), (Type::F64, 8), (editor.ty(from), 8)]
    {
        let load =
            editor.build_access_with(end, Op::Load, BYTEWISE, ty, Access::new(size, 2), &[from]);
        let value = editor.result(load.unwrap()).unwrap();
        editor.build_access(end, Op::Store, ty, Access::new(size, 8), &[value, slot]).unwrap();
    }
}

fn build_the_rest(editor: &mut Editor) {
    let (end, [p, n, t]) = (all(editor, Op::Return)[0], [0, 1, 2].map(|it| argument(editor, it)));
    let [byte, zero, scale, yes] = [(8, 7), (64, 0), (64, 12), (1, 1)]
        .map(|(width, number)| editor.intern(Constant::int(width, number)));
    let (pointer, tuple) = (editor.ty(p), editor.ty(t));
    let mut build =
        |op, ty, operands: &[_]| editor.build(end, op, Flags::NONE, ty, operands).unwrap();
    let stepped = build(Op::Offset, pointer, &[p, zero, n, scale]);
    let filled = build(Op::Insert(1), tuple, &[t, stepped]);
    let frozen = build(Op::Freeze, tuple, &[filled]);
    let chosen = build(Op::Select, tuple, &[yes, frozen, t]);
    let q = build(Op::Extract(1), pointer, &[chosen]);
    editor.build_bulk(end, Op::FillMemory, [p, byte, n]).unwrap();
    editor.build_bulk(end, Op::CopyMemory, [q, p, scale]).unwrap();
}

#[test]
fn a_bytewise_load_freezes_each_byte() {
    assert_has(
        &edited(OPAQUE, copy_bytewise),
        &[
            "= alloca [24 x i8], align 8",
            "= load i8, ptr %p, align 2",
            "%.bytes = load <3 x i8>, ptr %p, align 2\n  %.frozen = freeze <3 x i8> %.bytes\n",
            "= bitcast <3 x i8> %.frozen to i24",
            "= bitcast <8 x i8> %.frozen1 to double",
            "= load ptr, ptr %p, align 2",
            ", ptr %.slot, align 8",
        ],
    );
    assert!(!read(OPAQUE, |editor| editor.can_make(Op::Load, BYTEWISE, Type::Int(17))));
    assert!(!read(OPAQUE, |editor| editor.can_make(Op::Store, BYTEWISE, Type::Int(16))));
}

#[test]
fn typed_pointers_are_cast_for_an_access_and_refused_in_bulk() {
    assert_has(
        &edited(TYPED, copy_bytewise),
        &["bitcast i16 addrspace(1)* %p to <3 x i8> addrspace(1)*", "[24 x i8]* %.slot to i24*"],
    );
    assert!(!read(TYPED, |editor| editor.can_make_bulk(Op::FillMemory, &[argument(editor, 0)])));
}

#[test]
fn copies_and_fills_are_declared_once() {
    let text = edited(OPAQUE, build_the_rest);
    assert_has(
        &text,
        &[
            "getelementptr [12 x i8], ptr %p, i64 %n",
            "call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 %n, i1 false)",
        ],
    );
    assert_eq!(text.matches("declare ").count(), 2);
    assert_eq!(edited(&text, build_the_rest).matches("declare ").count(), 2);
}

#[test]
fn tuples_list_their_fields() {
    let fields = |ty: &str| {
        let text = format!(
            "%T = type {{ i8, i32 }}
             define void @f(ptr %p) {{ %v = load {ty}, ptr %p  store {ty} %v, ptr %p  ret void }}"
        );
        read(&text, |editor| {
            let [load, store] = [Op::Load, Op::Store].map(|op| editor.fields(all(editor, op)[0]));
            assert_eq!(load, store);
            Vec::from_iter(load.iter().map(|it| (it.offset, it.size, it.ty.width())))
        })
    };
    assert_eq!(fields("%T"), [(0, 1, Some(8)), (4, 4, Some(32))]);
    assert_eq!(fields("<{ i1, %T }>"), [(0, 1, Some(1)), (1, 8, None)]);
    assert_eq!(fields("[2 x i24]"), [(0, 3, Some(24)), (4, 3, Some(24))]);
    for none in ["i32", "[1000 x i8]", "{ i8, %Missing }", "<2 x i8>"] {
        assert_eq!(fields(none), []);
    }
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn llvm_accepts_what_is_made() {
    assert_verifies("opt-22", &edited(OPAQUE, copy_bytewise));
    assert_verifies("opt-22", &edited(OPAQUE, build_the_rest));
    assert_verifies("opt-14", &edited(TYPED, copy_bytewise));
}
