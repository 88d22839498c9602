//! Small passes on memory, each right and with a bug. The random programs must tell the two apart.

use meetpoint::edit::{Editor, Inst, Value};
use meetpoint::meaning::{Access, Behavior, Flags, Int, Op, Type};
use meetpoint_reference::vocabulary::Program;

/// Requires that `pass` be caught with its bug, by a failure that mentions `sign`, and never without.
#[track_caller]
fn assert_caught(sign: &str, pass: impl Fn(&mut Editor, Inst, bool) -> Option<()>) {
    let is_caught = (0..2000).map(Program::random).any(|program| {
        let check = |has_bug| {
            program.check(|editor| {
                editor.all_instructions().into_iter().for_each(|it| _ = pass(editor, it, has_bug));
            })
        };
        check(false).unwrap();
        check(true).is_err_and(|fault| fault.to_string().contains(sign))
    });
    assert!(is_caught, "no program shows the bug");
}

/// Replaces a copy of `count` values of `size` bytes by loads with these `flags`, and stores.
fn expand(
    editor: &mut Editor,
    copy: Inst,
    (count, size, ty): (u32, u32, Type),
    flags: Flags,
    loads_first: bool,
) -> Option<()> {
    let [to, from, length] =
        editor.operand_array(copy).filter(|_| editor.op(copy) == Op::CopyMemory)?;
    editor.int(length)?.to_u64().filter(|&it| it == (count * size).into())?;
    let flags = flags | (editor.flags(copy) & Flags::UNCHECKED);
    let (access, mut first_store) = (Access::new(size, 1), None);
    for index in 0..count {
        let next = first_store.filter(|_| loads_first).unwrap_or(copy);
        let by = editor.integer(Int::new(64, (index * size).into()));
        let mut step =
            |base: Value| editor.build(next, Op::Offset, Flags::NONE, editor.ty(base), &[base, by]);
        let (source, target) = (step(from)?, step(to)?);
        let load = editor.build_access_with(next, Op::Load, flags, ty, access, &[source])?;
        let operands = [editor.result(load)?, target];
        let store = editor.build_access_with(
            copy,
            Op::Store,
            flags & Flags::UNCHECKED,
            ty,
            access,
            &operands,
        );
        first_store = first_store.or(store);
    }
    editor.remove_instruction(copy);
    Some(())
}

const WORD: (u32, u32, Type) = (1, 8, Type::Int(64));

#[test]
fn a_lost_padding_byte() {
    assert_caught("??", |editor, copy, has_bug| {
        let parts = if has_bug { (1, 8, Type::Tuple(0)) } else { WORD };
        expand(editor, copy, parts, Flags::BYTEWISE, true)
    });
}

#[test]
fn a_poison_byte_that_spreads() {
    assert_caught("!! !! !! !!", |editor, copy, has_bug| {
        expand(editor, copy, WORD, Flags::BYTEWISE.when(!has_bug), true)
    });
}

#[test]
fn bytes_in_the_wrong_order() {
    assert_caught("BIG_ENDIAN", |editor, copy, has_bug| {
        expand(editor, copy, WORD, Flags::BYTEWISE | Flags::BIG_ENDIAN.when(has_bug), true)
    });
}

#[test]
fn an_overlapping_move_that_stores_too_soon() {
    assert_caught("MAY_OVERLAP", |editor, copy, has_bug| {
        let [_, _, length] = editor.operand_array(copy)?;
        let may_overlap = editor.flags(copy).contains(Flags::MAY_OVERLAP);
        let count = editor.int(length)?.to_u64().filter(|&it| may_overlap && it <= 12)?;
        expand(editor, copy, (count as u32, 1, Type::Int(8)), Flags::NONE, !has_bug)
    });
}

/// Removes a store that another in its block overwrites, before anything that is one of the `readers`.
fn remove_overwritten(editor: &mut Editor, store: Inst, readers: Behavior) -> Option<()> {
    let place = |inst| {
        let is_sure = editor.op(inst) == Op::Store && editor.flags(inst).contains(Flags::UNCHECKED);
        is_sure.then(|| (editor.operand(inst, 1), editor.access(inst).size))
    };
    let (own, later) =
        (place(store)?, std::iter::successors(editor.next(store), |&it| editor.next(it)));
    let mut unread = later.take_while(|&it| !editor.behavior_of(it).intersects(readers));
    unread.find(|&it| place(it) == Some(own))?;
    editor.remove_instruction(store);
    Some(())
}

const READERS: Behavior =
    Behavior::READS_MEMORY.union(Behavior::MAY_NOT_RETURN).union(Behavior::TRAPS);

#[test]
fn a_store_removed_before_an_unwind() {
    assert_caught("at Stop", |editor, store, has_bug| {
        remove_overwritten(editor, store, READERS.without(Behavior::MAY_NOT_RETURN.when(has_bug)))
    });
}

#[test]
fn a_store_removed_before_a_trap() {
    assert_caught("at Trap", |editor, store, has_bug| {
        remove_overwritten(editor, store, READERS.without(Behavior::TRAPS.when(has_bug)))
    });
}

#[test]
fn a_store_removed_before_an_endless_loop() {
    assert_caught("at Endless", |editor, store, has_bug| {
        let never_ends = editor.layout().all(|block| editor.out_degree(block) > 0);
        (has_bug && never_ends && editor.op(store) == Op::Store)
            .then(|| editor.remove_instruction(store))
    });
}

#[test]
fn a_store_removed_from_a_slot_that_has_escaped() {
    assert_caught("Slot(", |editor, store, has_bug| {
        let slot = editor.operand_array::<2>(store).filter(|_| editor.op(store) == Op::Store)?[1];
        editor.matches::<0>(slot, Op::Slot)?;
        let is_harmless = |&inst: &Inst| match editor.op(inst) {
            Op::Store => editor.operand(inst, 1) == slot,
            Op::Call => has_bug && editor.operand(inst, 2) == slot,
            _ => false,
        };
        let harmless = editor.all_instructions().into_iter().filter(is_harmless);
        let is_unread = harmless.count() == editor.use_count(slot);
        is_unread.then(|| editor.remove_instruction(store))
    });
}

#[test]
fn a_store_on_a_path_that_had_none() {
    assert_caught("is written, and was not", |editor, load, has_bug| {
        let (value, address) = (editor.result(load)?, editor.operand_array::<1>(load)?[0]);
        let is_to_slot = editor.matches::<0>(address, Op::Slot).is_some();
        let (next, access) = (editor.next(load)?, *editor.access(load));
        if editor.op(load) == Op::Load && access.size == 1 && (has_bug || is_to_slot) {
            editor.build_access(next, Op::Store, Type::Int(8), access, &[value, address]);
        }
        Some(())
    });
}
