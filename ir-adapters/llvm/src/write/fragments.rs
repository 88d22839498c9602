//! The debug expressions that stand for part of a variable.

use std::ops::Range;

use super::debug::operations;
use crate::Module;

/// How many typedefs and qualifiers may stand before a type with a size. Faulty ones may form a cycle.
const MOST_ALIASES: usize = 64;

/// The operations that place these `bytes` of what `expression` speaks of in `variable`: none if they are
/// all of it. `None` if they lie outside it, or if that cannot be told.
pub(super) fn fragment(
    module: &Module<'_>,
    variable: &str,
    expression: &str,
    bytes: Range<u64>,
) -> Option<String> {
    let whole = size_of_variable(module, variable)?;
    let (base, room) = match Vec::from_iter(operations(module, expression)?)[..] {
        [] => (0_u64, whole),
        ["DW_OP_LLVM_fragment", offset, size] => (offset.parse().ok()?, size.parse().ok()?),
        _ => return None,
    };
    let start = base.checked_add(8 * bytes.start)?;
    let end = base.checked_add(room.min(8 * bytes.end))?.min(whole);
    match end.saturating_sub(start) {
        0 => None,
        size if size == whole => Some(String::new()),
        size => Some(format!("DW_OP_LLVM_fragment, {start}, {size}")),
    }
}

/// In bits.
fn size_of_variable(module: &Module<'_>, variable: &str) -> Option<u64> {
    let mut ty = module.field(variable, "!DILocalVariable", "type:")?;
    for _ in 0..MOST_ALIASES {
        match module.field(ty, "!DI", "size:").filter(|&size| size != "0") {
            Some(size) => return size.parse().ok(),
            None => ty = module.field(ty, "!DIDerivedType", "baseType:")?,
        }
    }
    None
}
