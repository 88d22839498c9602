//! Folding Cranelift's instructions, against its interpreter.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{Function, Value};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::ControlFlow;
use meetpoint::code::Analyses;
use meetpoint::meaning::{Constant, Int};
use meetpoint_cranelift::{Clif, spell};
use meetpoint_passes::Constants;

use crate::roll;

/// What `function` returns, unless it traps.
pub fn run(function: &Function, arguments: &[DataValue]) -> Option<i128> {
    let mut functions = FunctionStore::default();
    functions.add("f".into(), function);
    let mut interpreter =
        Interpreter::new(InterpreterState::default().with_function_store(functions));
    match interpreter.call_by_name("f", arguments).unwrap() {
        ControlFlow::Return(results) => Some(match results[0] {
            DataValue::I8(number) => number.into(),
            DataValue::I16(number) => number.into(),
            DataValue::I32(number) => number.into(),
            DataValue::I64(number) => number.into(),
            DataValue::I128(number) => number,
            ref other => panic!("{other} is no integer"),
        }),
        _ => None,
    }
}

/// The constant of `v9`.
fn folded(function: &Function) -> Option<Int> {
    match Constants::new(&Analyses::new(&Clif(function))).get(Value::from_u32(9))? {
        Constant::Int(number) => Some(*number),
        flawed => panic!("Cranelift has no {flawed:?}"),
    }
}

fn signed(number: Int) -> i128 {
    number.sign_extend(128).low_bits() as i128
}

pub fn random_function(seed: usize) -> String {
    let pick = |salt: u8, choices: &'static str| {
        let choices = Vec::from_iter(choices.split(','));
        choices[roll((seed, salt), choices.len())]
    };
    let bits = 8 << roll(seed, 5);
    let constant = |value: u8| {
        let half = bits.min(64);
        let edges = [0, 1, -1, 2, 7, -100, i64::MIN >> (64 - half), i64::MAX >> (64 - half)];
        let [low, high] = [0, 1].map(|part| edges[roll((seed, value, part), edges.len())]);
        match bits {
            128 => format!(
                "v1{value} = iconst.i64 {low}\n v2{value} = iconst.i64 {high}
                 v{value} = iconcat v1{value}, v2{value}\n"
            ),
            _ => format!("v{value} = iconst.i{bits} {low}\n"),
        }
    };
    let (result, code) = match roll((seed, 0), 12) {
        0 | 1 => (bits, format!("v9 = {} v0", pick(1, "ineg,iabs,bnot,bitrev,popcnt,clz,cls,ctz"))),
        2 => (8, format!("v9 = icmp {} v0, v1", pick(1, "eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge"))),
        3 => (bits, format!("v9 = {} v0, v1, v2", pick(1, "select,bitselect"))),
        4 if bits < 128 => (128, format!("v9 = {}.i128 v0", pick(1, "uextend,sextend,bmask"))),
        4 => (
            64,
            format!("{} = isplit v0", if seed.is_multiple_of(2) { "v8, v9" } else { "v9, v8" }),
        ),
        5 if bits > 8 && seed.is_multiple_of(2) => (8, "v9 = ireduce.i8 v0".into()),
        5 if bits > 8 => (bits, "v9 = bswap v0".into()),
        6 if bits < 128 => (bits, format!("v9 = {} v0, v1", pick(1, "umulhi,smulhi"))),
        7 | 8 => {
            (bits, format!("v9 = {} v0, v1", pick(1, "udiv,sdiv,urem,srem,umin,umax,smin,smax")))
        }
        9 => (bits, format!("v9 = {} v0, v1", pick(1, "ishl,ushr,sshr,rotl,rotr"))),
        _ => (bits, format!("v9 = {} v0, v1", pick(1, "iadd,isub,imul,band,bor,bxor"))),
    };
    let constants = [0, 1, 2].map(constant).concat();
    format!("function %f() -> i{result} {{\nblock0:\n{constants} {code}\n return v9\n}}")
}

#[test]
fn arithmetic_agrees_with_the_interpreter_and_keeps_traps() {
    let mut traps = 0;
    for text in (0..3000).map(random_function) {
        let function = &cranelift_reader::parse_functions(&text).unwrap()[0];
        let expected = run(function, &[]);
        assert_eq!(folded(function).map(signed), expected, "{text}");
        traps += usize::from(expected.is_none());
    }
    assert!(traps > 10);
}

#[test]
fn a_constant_branch_passes_only_its_own_arguments() {
    for (branch, expected) in [
        ("brif v0, block1(v1), block1(v2)", "-1"),
        ("brif v3, block1(v1), block1(v2)", "0x0001_0000"),
        ("br_table v0, block1(v0), [block1(v1), block1(v2)]", "0x0001_0000"),
        ("br_table v1, block1(v0), [block1(v1), block1(v2)]", "1"),
    ] {
        let text = format!(
            "function %f() -> i32 {{\nblock0:\n v0 = iconst.i32 1\n v1 = iconst.i32 -1
             v2 = iconst.i32 65536\n v4 = iconst.i32 0\n v3 -> v4\n {branch}\nblock1(v9: i32):\n return v9\n}}"
        );
        let function = &cranelift_reader::parse_functions(&text).unwrap()[0];
        let number = folded(function).unwrap();
        let spelled = spell(&Constant::Int(number)).unwrap();
        assert_eq!((&*spelled, Some(signed(number))), (expected, run(function, &[])));
    }
}
