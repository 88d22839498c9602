//! Which memory can be read anywhere in a function.

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Access, Behavior, Constant, Extent, Flags, Op, Semantics};

/// How many constant steps an address is followed.
const MOST_STEPS: usize = 4;

/// Whether a load with this `access` from `address` is valid wherever that is defined, its alignment apart.
pub(crate) fn is_dereferenceable(editor: &Editor, address: Value, access: &Access) -> bool {
    let left = base_of(editor, address).and_then(|(base, offset)| {
        extent_at(editor, base)?.advance(offset.checked_add(access.offset.into())?)
    });
    left.is_some_and(|it| !it.may_be_freed && (1..=it.size).contains(&access.size))
}

/// Whether `address` lies in a stack slot or a global that is certain to exist, or at the end of one.
pub(crate) fn is_in_object(editor: &Editor, address: Value) -> bool {
    let is_within = |(base, offset)| {
        !editor.is_argument(base)
            && extent_at(editor, base).and_then(|it| it.advance(offset)).is_some()
    };
    editor.target_ir().address == Some(editor.ty(address))
        && base_of(editor, address).is_some_and(is_within)
}

/// What `address` is some constant steps forward from, and how far.
fn base_of(editor: &Editor, mut address: Value) -> Option<(Value, i64)> {
    let mut offset = 0_i64;
    for _ in 0..MOST_STEPS {
        let Some([base, by]) = editor.matches(address, Op::Offset) else { break };
        // A step back could come from outside the object.
        let by = editor.int(by)?.to_i64().filter(|&by| by >= 0)?;
        (address, offset) = (base, offset.checked_add(by)?);
    }
    Some((address, offset))
}

fn extent_at(editor: &Editor, address: Value) -> Option<Extent> {
    match (editor.constant(address), editor.definition(address)) {
        (Some(Constant::Pointer(pointer)), _) if !pointer.may_be_poison => {
            pointer.extent?.advance(pointer.offset)
        }
        (_, Some(slot)) if editor.op(slot) == Op::Slot => {
            let lasts = editor.is_entry(editor.block_of(slot))
                && !editor.flags(slot).contains(Flags::ESCAPED)
                && !editor.behavior_of(slot).contains(Behavior::EFFECTS);
            lasts.then(|| Extent::new(editor.access(slot).size.into(), 1))
        }
        _ if editor.home(address).is_some_and(|home| editor.in_degree(home) == 0) => {
            editor.argument(address).extent
        }
        _ => None,
    }
}
