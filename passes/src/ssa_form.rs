//! Into SSA form, and out of it.

use meetpoint::edit::{Editable, Editor, RefusalOf};
use meetpoint::ssa::Method;

/// Promotes the stack slots that are only read and written to values, as [`Editor::promote_slots`] does.
///
/// # Errors
///
/// If the joins would have more than [`MOST_ADDED`](meetpoint::edit::MOST_ADDED) inputs, or as for
/// [`Editable::edit`]. Nothing is then changed.
pub fn to_ssa<C: Editable + ?Sized>(code: &mut C) -> Result<bool, RefusalOf<C>> {
    code.try_edit(|editor| editor.promote_slots(Method::default()))
}

/// Replaces every join with copies, or with a stack slot where the IR has no mutable registers.
///
/// # Errors
///
/// If some copy has no place, or as for [`Editable::edit`]. Nothing is then changed.
pub fn from_ssa<C: Editable + ?Sized>(code: &mut C) -> Result<bool, RefusalOf<C>> {
    code.try_edit(Editor::leave_ssa)
}
