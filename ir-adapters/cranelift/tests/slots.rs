//! What passes on memory can make in Cranelift IR.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Function, InstBuilder, types};
use cranelift_codegen::{settings, verify_function};
use meetpoint::edit::{Editable, Editor};
use meetpoint::meaning::{Access, Constant, Flags, Op, Type};
use meetpoint_cranelift::ClifMut;

fn edited(edit: impl FnOnce(&mut Editor)) -> Function {
    let mut function = Function::new();
    let entry = function.dfg.make_block();
    let mut cursor = FuncCursor::new(&mut function);
    cursor.insert_block(entry);
    cursor.ins().return_(&[]);
    ClifMut::new(&mut function, types::I64).edit(edit).unwrap();
    verify_function(&function, &settings::Flags::new(settings::builder())).unwrap();
    function
}

#[test]
fn a_slot_can_hold_mere_bytes() {
    let function = edited(|editor| {
        let end = editor.all_instructions()[0];
        let slot = editor.build_access(end, Op::Slot, Type::UNKNOWN, Access::new(24, 8), &[]);
        let (slot, one) = (editor.results(slot.unwrap())[0], editor.intern(Constant::int(32, 1)));
        editor
            .build_access(end, Op::Store, Type::Int(32), Access::new(4, 4), &[one, slot])
            .unwrap();
    });
    let slots = function.sized_stack_slots.values().map(|it| (it.size, it.align_shift));
    assert_eq!(Vec::from_iter(slots), [(24, 3)]);
}

#[test]
fn what_cranelift_lacks_is_refused() {
    edited(|editor| {
        let (address, bytewise) =
            (Type::Int(64), editor.target_ir().access_flags | Flags::BYTEWISE);
        assert!(!editor.can_make(Op::Load, bytewise, address));
        for op in
            [Op::FillMemory, Op::CopyMemory, Op::Offset, Op::Freeze, Op::Extract(0), Op::Insert(0)]
        {
            assert!(
                [Flags::NONE, Flags::UNCHECKED].iter().all(|&it| !editor.can_make(op, it, address))
            );
        }
    });
}
