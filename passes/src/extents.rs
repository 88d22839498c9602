//! Which memory can be read anywhere in a function.

use meetpoint::edit::{Editor, Value};
use meetpoint::meaning::{Access, Behavior, Constant, Extent, Flags, Op, Semantics};

/// How many constant steps an address is followed.
const MOST_STEPS: usize = 4;

/// Whether a load with this `access` from `address` is valid wherever that is defined, its alignment apart.
pub(crate) fn is_dereferenceable(editor: &Editor, mut address: Value, access: &Access) -> bool {
    let mut offset = Some(i64::from(access.offset));
    for _ in 0..MOST_STEPS {
        let Some([base, by]) = editor.matches(address, Op::Offset) else { break };
        // A step back could come from outside the object.
        let by = editor.int(by).and_then(|by| by.to_i64()).filter(|&by| by >= 0);
        (address, offset) = (base, offset.zip(by).and_then(|(sum, by)| sum.checked_add(by)));
    }
    let left = offset.and_then(|offset| extent_at(editor, address)?.advance(offset));
    left.is_some_and(|it| !it.may_be_freed && (1..=it.size).contains(&access.size))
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
