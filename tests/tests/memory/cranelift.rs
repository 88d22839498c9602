//! Both passes on Cranelift's functions.

use cranelift_codegen::ir::{Function, types};
use cranelift_codegen::settings;
use meetpoint_cranelift::ClifMut;
use meetpoint_passes::{gvn, licm};
use meetpoint_tests::tools;

fn verify(function: &Function) -> Result<(), String> {
    let flags = settings::Flags::new(settings::builder());
    cranelift_codegen::verify_function(function, &flags).map_err(|errors| errors.to_string())
}

/// The numbers of the results in each block, after `pass`.
fn results_after(text: &str, pass: fn(&mut ClifMut<'_>) -> bool) -> Vec<Vec<u32>> {
    let mut function = cranelift_reader::parse_functions(text).unwrap().remove(0);
    assert!(pass(&mut ClifMut::new(&mut function, types::I64)));
    verify(&function).unwrap();
    let (layout, dfg) = (&function.layout, &function.dfg);
    let results = |block| layout.block_insts(block).flat_map(|inst| dfg.inst_results(inst));
    layout.blocks().map(|block| results(block).map(|value| value.as_u32()).collect()).collect()
}

#[test]
fn regions_slots_and_constant_memory_keep_accesses_apart() {
    let text = r#"function %f(i64, i64, i32) {
        ss0 = explicit_slot 8
        ss1 = explicit_slot 8
        region0 = 0 "heap"
        region1 = 1 "table"
        fn0 = %g(i64)
        fn1 = %h(i32, i64, i32, i32)
    block0(v0: i64, v1: i64, v2: i32):
        v3 = stack_addr.i64 ss0
        v4 = stack_addr.i64 ss1
        store v2, v3
        store v2, v4
        v5 = load.i32 region0 v0
        v6 = load.i32 notrap readonly can_move v0+8
        store region1 v2, v1
        v20 = load.i32 region0 v0
        store v2, v0+4
        v21 = load.i32 region0 v0
        istore8 v2, v0+3
        v7 = load.i32 region0 v0
        v8 = load.i32 big v3
        call fn0(v4)
        v22 = load.i32 v3
        v9 = load.i32 v4
        v23 = load.i32 notrap readonly can_move v0+8
        v10 = iadd v5, v2
        v24 = iadd v2, v21
        v11 = udiv v10, v2
        v25 = udiv v24, v22
        v12 = iconst.i32 1
        v13 = iconst.i64 1
        v14 = iconst.i32 2
        v26 = iconst.i32 1
        call fn1(v12, v13, v14, v26)
        return
    }"#;
    assert_eq!(results_after(text, |code| gvn(code)), [Vec::from_iter(3..15)]);
}

#[test]
fn what_a_call_may_change_is_read_again() {
    for (read, is_merged) in [
        ("load.i64 readonly v0", false),
        ("load.i64 notrap readonly v0", false),
        ("load.i64 readonly can_move v0", false),
        ("load.i64 notrap can_move v0", false),
        ("load.i64 notrap readonly can_move v0", true),
        ("atomic_load.i64 notrap readonly can_move v0", false),
        ("get_stack_pointer.i64", false),
        ("tls_value.i64 gv0", false),
        ("symbol_value.i64 gv1", true),
    ] {
        let text = format!(
            "function %f(i64) {{ gv0 = symbol tls %own gv1 = symbol %shared fn0 = %g()
            block0(v0: i64): jump block1
            block1: v1 = {read} call fn0() v2 = {read} v3 = ineg v0 brif v2, block1, block2
            block2: return }}"
        );
        let expected = if is_merged { [&[1, 3][..], &[], &[]] } else { [&[3][..], &[1, 2], &[]] };
        assert_eq!(results_after(&text, |code| gvn(code) | licm(code)), expected, "{read}");
    }
}

/// On s390x the first of these swaps the bytes, and on other targets the second.
#[test]
fn an_access_with_no_byte_order_may_have_either() {
    let text = "function %f(i64, i32) {
    block0(v0: i64, v1: i32):
        store v1, v0
        v2 = load.i32 little v0
        v3 = load.i32 big v0
        v4 = load.i32 v0
        v5 = load.i32 little v0
        return
    }";
    assert_eq!(results_after(text, |code| gvn(code)), [[2, 3]]);
}

#[test]
fn operations_outside_the_vocabulary_commute_too() {
    for (ty, opcode, expected) in
        [("i32x4", "iadd", &[2][..]), ("i64", "umulhi", &[2]), ("i32x4", "isub", &[2, 3])]
    {
        let text = format!(
            "function %f({ty}, {ty}) {{ block0(v0: {ty}, v1: {ty}):
            v2 = {opcode} v1, v0 v3 = {opcode} v0, v1 v4 = {opcode} v1, v0 return }}"
        );
        assert_eq!(results_after(&text, |code| gvn(code)), [expected], "{text}");
    }
}

#[test]
fn twin_parameters_become_one() {
    let text = "function %f(i32) -> i32 {
    block0(v0: i32):
        jump block1(v0, v0)
    block1(v1: i32, v2: i32):
        v3 = iadd v1, v0
        v4 = iadd v0, v2
        brif v3, block1(v3, v4), block2
    block2:
        return v4
    }";
    assert_eq!(results_after(text, |code| gvn(code)), [vec![], vec![3], vec![]]);
}

#[test]
fn traps_leave_in_order_until_the_first_effect() {
    let text = r#"function %f(i64, i32) {
        region0 = 0 "heap"
        region1 = 1 "table"
    block0(v0: i64, v1: i32):
        brif v1, block1, block2
    block1:
        v2 = load.i32 region0 v0
        v3 = udiv v1, v2
        store region1 v3, v0+64
        v4 = udiv v2, v1
        v5 = iadd v3, v1
        brif v4, block1, block2
    block2:
        return
    }"#;
    assert_eq!(results_after(text, |code| licm(code)), [vec![], vec![2, 3, 5], vec![4], vec![]]);
}

#[test]
#[ignore = "needs Cranelift's test files"]
fn upstream_functions_stay_valid() {
    let mut changes = 0;
    for file in tools::upstream_files("clif-tests", "clif") {
        let text = std::fs::read_to_string(&file).unwrap();
        let functions = cranelift_reader::parse_functions(&text).unwrap_or_default();
        for mut function in functions.into_iter().filter(|function| verify(function).is_ok()) {
            let mut code = ClifMut::new(&mut function, types::I64);
            changes += usize::from(licm(&mut code)) + usize::from(gvn(&mut code));
            verify(&function).unwrap_or_else(|why| panic!("{}: {why}\n{function}", file.display()));
        }
    }
    assert!(changes > 20, "{changes}");
}
