//! Which stack slots are promoted, and what leaving SSA form leaves.

use cranelift_codegen::ir::{Function, StackSlot, types};
use meetpoint::calls::Inlining;
use meetpoint_cranelift::Module;
use meetpoint_passes::{from_ssa, to_ssa};

use crate::harness::{Sample, edited, parse};

fn is_promoted(body: &str) -> bool {
    let function = parse(&format!(
        "function %f(i32, i64) -> i32 {{
            ss0 = explicit_slot 8
            fn0 = %g()
        block0(v0: i32, v1: i64):
            v2 = stack_addr.i64 ss0
            v3 -> v2
            {body}
            v4 = load.i32 v3
            return v4
        }}"
    ));
    let after = edited(&function, body, |code| _ = to_ssa(code).unwrap());
    let is_gone = after.sized_stack_slots[StackSlot::from_u32(0)].size == 0;
    assert_eq!(is_gone, !after.to_string().contains("stack_addr"), "{after}");
    is_gone
}

#[test]
fn only_slots_with_plain_accesses_are_promoted() {
    for body in ["", "store v0, v2", "v5 = stack_addr.i64 ss0+4 \n store v0, v5-4"] {
        assert!(is_promoted(body), "{body}");
    }
    let kept = [
        "store v1, v2",
        "store v0, v2+2",
        "store big v0, v2",
        "istore8 v0, v2",
        "atomic_store v0, v2",
        "store v2, v1",
        "v5 = iadd v2, v1",
        "jump block1(v2) \n block1(v5: i64):",
        "call fn0(), stack_map=[i32 @ ss0+0]",
        "<ss0> call fn0()",
    ];
    for body in kept {
        assert!(!is_promoted(body), "{body}");
    }
}

fn parameter_count(function: &Function) -> usize {
    function.layout.blocks().skip(1).map(|block| function.dfg.num_block_params(block)).sum()
}

#[test]
fn slots_replace_every_parameter_and_can_be_promoted_again() {
    for sample in Sample::many(12) {
        let slots = edited(&sample.function, "from-ssa", |code| _ = from_ssa(code).unwrap());
        assert_eq!(parameter_count(&slots), 0);
        let values = edited(&slots, "and back", |code| _ = to_ssa(code).unwrap());
        assert_eq!(values.fixed_stack_size(), 20, "only the array should be left\n{values}");
        sample.assert_same_results(&values, "there and back");
    }
}

#[test]
fn what_a_call_makes_still_arrives_as_a_parameter() {
    let function = parse(include_str!("awkward.clif"));
    let after = edited(&function, "from-ssa", |code| _ = from_ssa(code).unwrap());
    let text = after.to_string();
    assert_eq!([text.matches("ret0").count(), text.matches("exn").count()], [1, 4], "{text}");
    assert_eq!(parameter_count(&after), 5, "{text}");
}

#[test]
fn a_callee_may_have_up_to_1024_bytes_of_slots() {
    let is_barred = |size| {
        let function = parse(&format!(
            "function %f() {{ ss0 = explicit_slot 24\n ss1 = explicit_slot {size}\n block0: return }}"
        ));
        Module::new([&function], types::I64).members()[0].symbol.inlining == Inlining::Never
    };
    assert_eq!([1000, 1001].map(is_barred), [false, true]);
}
