//! The passes on `.clif`, against Cranelift's verifier and interpreter.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{Function, types};
use cranelift_codegen::{settings, verify_function};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use meetpoint::CycleInfo;
use meetpoint_cranelift::ClifMut;

use crate::pipeline;

/// It goes on while `v2` compares so with `limit`, and `v1` is the length.
fn checked_loop(predicate: &str, limit: &str, check: &str) -> String {
    format!(
        "function %f(i32, i32) -> i32 {{
         block0(v0: i32, v1: i32):
             v10 = iconst.i32 0
             v11 = iconst.i32 1
             v12 = iconst.i32 3
             v13 = umin v0, v1
             jump block1(v10, v0)
         block1(v2: i32, v3: i32):
             v4 = icmp {predicate} v2, {limit}
             brif v4, block2, block3
         block2:
             {check}
             v7 = imul v3, v12
             v8 = iadd v7, v2
             v9 = iadd v2, v11
             jump block1(v9, v8)
         block3:
             return v3
         }}"
    )
}

const IN_BOUNDS: &str = "v5 = icmp ult v2, v1\n trapz v5, heap_oob";

fn run(function: &Function, arguments: [i32; 2]) -> String {
    let state = InterpreterState::default().with_function_store(FunctionStore::from(function));
    let mut interpreter = Interpreter::new(state).with_fuel(Some(10_000));
    format!("{:?}", interpreter.call_by_name("%f", &arguments.map(DataValue::I32)).unwrap())
}

/// The text after `passes` and how many loops it has, once it is seen to run as before.
fn after(passes: &str, text: &str) -> (String, usize) {
    let before = cranelift_reader::parse_functions(text).unwrap().remove(0);
    let mut after = before.clone();
    let mut code = ClifMut::new(&mut after, types::I64);
    pipeline(passes).run(&mut code).unwrap();
    let loops = CycleInfo::new(&code).iter().len();
    verify_function(&after, &settings::Flags::new(settings::builder())).unwrap();
    for arguments in (0..36).map(|it| [it / 6, it % 6]) {
        assert_eq!(
            run(&after, arguments),
            run(&before, arguments),
            "{passes} on {arguments:?}\n{after}"
        );
    }
    (after.to_string(), loops)
}

#[test]
fn a_bounds_check_goes_only_if_it_cannot_fail() {
    let checks = [IN_BOUNDS, "v5 = icmp uge v2, v1\n trapnz v5, heap_oob"];
    let loops = [
        ("ult", "v1", false),
        ("ne", "v1", false),
        ("ult", "v13", false),
        ("ule", "v1", true),
        ("ult", "v0", true),
    ];
    for (predicate, limit, stays) in loops {
        for (check, passes) in checks
            .into_iter()
            .flat_map(|it| ["ranges", "loop-rotate,ranges", "optimize"].map(|passes| (it, passes)))
        {
            let (text, _) = after(passes, &checked_loop(predicate, limit, check));
            assert_eq!(
                text.contains("heap_oob"),
                stays,
                "{passes} with {predicate} {limit}\n{text}"
            );
        }
    }
}

#[test]
fn an_overflow_check_goes_only_if_it_cannot_fail() {
    let check = "v5, v6 = uadd_overflow v2, v11\n trapnz v6, int_ovf";
    for (predicate, stays) in [("ult", false), ("ule", true)] {
        let (text, _) = after("ranges", &checked_loop(predicate, "v1", check));
        assert_eq!(text.contains("int_ovf"), stays, "{text}");
    }
}

#[test]
fn a_rotated_loop_has_a_guard() {
    let (text, loops) = after("loop-rotate", &checked_loop("ult", "v0", IN_BOUNDS));
    assert_eq!((text.matches("brif").count(), loops), (2, 1), "{text}");
}

#[test]
fn an_unrolled_loop_keeps_the_trap_of_each_iteration() {
    let (text, loops) = after("loop-unroll", &checked_loop("ult", "v12", IN_BOUNDS));
    assert_eq!((text.matches("heap_oob").count(), loops), (3, 0), "{text}");
}

#[test]
fn a_loop_that_only_counts_goes() {
    let idle = checked_loop("slt", "v1", "").replace("return v3", "return v2");
    assert_eq!(after("ranges", &idle).1, 0);
}
