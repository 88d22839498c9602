//! AMDGPU, where a scalar register holds one value for all threads of a wave.

use meetpoint::uniformity::Rule;

use super::rule_of_callee;
use crate::semantics::CallPromises;
use crate::{Function, Instruction, OperandKind, Origin};

/// Whether the processor is one on which all threads reach their stacks at the same flat addresses.
/// From gfx1250 on, such an address holds the thread's number.
pub(super) fn has_one_window_on_stacks(function: &Function<'_>) -> bool {
    let value = |key| function.signature().attributes().get(key)?.argument;
    let is_older = |name: &str| {
        ["6", "7", "8", "9", "10", "11", "120"].iter().any(|family| name.starts_with(family))
    };
    value("\"target-cpu\"").and_then(|name| name.strip_prefix("\"gfx")).is_some_and(is_older)
        && !value("\"target-features\"").is_some_and(|it| it.contains("+globally-addressable"))
}

/// Whether the size of its work-group is 1.
pub(super) fn has_one_thread(function: &Function<'_>) -> bool {
    let module = function.module();
    let mut words = module.slice(function.signature.attributes).split_ascii_whitespace();
    if words.any(|word| word == "!reqd_work_group_size") {
        let sizes = words.next().and_then(|node| module.metadata(node));
        return sizes.is_some_and(|sizes| sizes.contains("!{i32 1, i32 1, i32 1}"));
    }
    CallPromises::of(module, function.signature().attributes()).has(CallPromises::ONE_THREAD)
}

pub(super) fn call(call: Instruction<'_>) -> Option<Rule> {
    match scalar_outputs(call) {
        Some(mut outputs) => {
            Some(if outputs.all(|is_scalar| is_scalar) { Rule::Uniform } else { Rule::Divergent })
        }
        None => rule_of_callee(call),
    }
}

/// The rule for an `extractvalue`: part of a divergent result may be in a scalar register.
pub(super) fn field(function: &Function<'_>, extract: Instruction<'_>) -> Option<Rule> {
    let Origin::Inst(whole) = function.origin(extract.operand(0)?.value()?) else { return None };
    let (whole, index) = (function.instruction(whole), extract.operand(1)?.integer()?);
    let is_scalar = match whole.intrinsic() {
        // Their second result is a mask of threads.
        Some(name) => {
            let stem = name.split_once(".i32").or(name.split_once(".i64")).map_or(name, |it| it.0);
            matches!(stem, "amdgcn.if" | "amdgcn.else") && index == 1
        }
        None => {
            extract.operands().len() == 2 && scalar_outputs(whole)?.nth(index.try_into().ok()?)?
        }
    };
    is_scalar.then_some(Rule::Uniform)
}

/// For inline assembly: whether each result is in a scalar register.
fn scalar_outputs(call: Instruction<'_>) -> Option<impl Iterator<Item = bool>> {
    let assembly = call.callee().filter(|callee| callee.kind() == OperandKind::InlineAsm)?;
    let constraints = assembly.text().rsplit('"').nth(1)?.split(',');
    let outputs = constraints.filter_map(|it| it.strip_prefix('=').filter(|it| !it.contains('*')));
    // An `i1` in a scalar register has a bit for each thread.
    let has_mask = call.ty()?.text().split(|c: char| !c.is_alphanumeric()).any(|it| it == "i1");
    let is_scalar = move |output: &str| !has_mask && (output == "s" || output.starts_with("{s"));
    Some(outputs.map(move |output| is_scalar(output.trim_start_matches('&'))))
}
