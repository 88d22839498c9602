//! Runs a function of the LLVM dialect, by pliron's own accessors.

use std::collections::HashMap;

use pliron::builtin::attributes::IntegerAttr;
use pliron::builtin::op_interfaces::BranchOpInterface;
use pliron::builtin::types::IntegerType;
use pliron::context::{Context, Ptr};
use pliron::linked_list::ContainsLinkedList;
use pliron::op::op_cast;
use pliron::r#type::Typed;
use pliron::{operation::Operation, region::Region, value::Value};
use pliron_llvm::attributes::{ICmpPredicateAttr::*, IntegerOverflowFlagsAttr};
use pliron_llvm::op_interfaces::{ATTR_KEY_INTEGER_OVERFLOW_FLAGS, NNegFlag};
use pliron_llvm::ops::{ConstantOp, ICmpOp, SwitchOp, ZExtOp};

/// So that null is no slot's address.
const FIRST_ADDRESS: u64 = 4096;

/// What the function prints and returns, unless it runs too long, makes poison or is undefined.
pub fn run(context: &Context, region: Ptr<Region>, arguments: &[u64]) -> Option<Vec<u64>> {
    let width = |value: Value| {
        value
            .get_type(context)
            .deref(context)
            .downcast_ref::<IntegerType>()
            .map_or(64, |it| it.width())
    };
    let cut = |number: u64, like: Value| number & (u64::MAX >> (64 - width(like)));
    // `None` is poison.
    let mut values: HashMap<Value, Option<u64>> = HashMap::new();
    let (mut slots, mut output) = (Vec::new(), Vec::new());
    let mut block = region.deref(context).get_entry_block()?;
    let mut passed = Vec::from_iter(arguments.iter().copied().chain([0; 8]).map(Some));
    for _ in 0..2000 {
        let parameters = Vec::from_iter(block.deref(context).arguments());
        values.extend(
            parameters.iter().zip(&passed).map(|(&it, number)| (it, number.map(|n| cut(n, it)))),
        );
        for inst in Vec::from_iter(block.deref(context).iter(context)) {
            let (op, object) = (inst.deref(context), Operation::get_op_dyn(inst, context));
            let (object, name) = (object.as_ref(), Operation::get_opid(inst, context).to_string());
            let at = |index| values[&op.get_operand(index)];
            let signed = |index| {
                let spare = 64 - width(op.get_operand(index));
                at(index).map(|it| ((it << spare) as i64) >> spare)
            };
            let mut taken = None;
            let result = match name.as_str() {
                "llvm.br" | "llvm.cond_br" => {
                    taken = Some(usize::from(name == "llvm.cond_br" && at(0)? == 0));
                    None
                }
                "llvm.switch" => {
                    let (cases, tested) =
                        (object.downcast_ref::<SwitchOp>()?.cases(context), at(0)?);
                    let case = cases.iter().position(|it| it.value.value().to_u64() == tested);
                    taken = Some(case.map_or(0, |it| it + 1));
                    None
                }
                "llvm.unreachable" => return None,
                "llvm.call" | "llvm.return" => {
                    for index in 0..op.get_num_operands() {
                        output.push(at(index)?);
                    }
                    Some(0)
                }
                // It prints what its region reads.
                "test.nest" => {
                    let inner = op.get_region(0).deref(context).get_entry_block()?;
                    for inner in inner.deref(context).iter(context) {
                        for read in inner.deref(context).operands() {
                            output.push(values[&read]?);
                        }
                    }
                    None
                }
                "llvm.alloca" => {
                    slots.push(Some(0));
                    Some(FIRST_ADDRESS + slots.len() as u64 - 1)
                }
                "llvm.load" => *slots.get(at(0)?.checked_sub(FIRST_ADDRESS)? as usize)?,
                "llvm.store" => {
                    *slots.get_mut(at(1)?.checked_sub(FIRST_ADDRESS)? as usize)? = at(0);
                    None
                }
                "llvm.constant" => {
                    let number = object
                        .downcast_ref::<ConstantOp>()?
                        .get_attr_llvm_constant_value(context)?;
                    Some(number.downcast_ref::<IntegerAttr>()?.value().to_u64())
                }
                "llvm.undef" | "llvm.zero" => Some(0),
                "llvm.poison" => None,
                "llvm.freeze" => at(0).or(Some(0)),
                "llvm.trunc" => at(0),
                "llvm.zext" => {
                    let non_negative = object.downcast_ref::<ZExtOp>()?.nneg(context);
                    at(0).filter(|_| !non_negative || signed(0) >= Some(0))
                }
                "llvm.sext" => signed(0).map(|it| it as u64),
                "llvm.select" => at(0).and_then(|it| at(if it == 0 { 2 } else { 1 })),
                "llvm.icmp" => at(0).zip(at(1)).map(|(a, b)| {
                    let (x, y) = (signed(0), signed(1));
                    u64::from(match object.downcast_ref::<ICmpOp>().unwrap().predicate(context) {
                        EQ => a == b,
                        NE => a != b,
                        ULT => a < b,
                        ULE => a <= b,
                        UGT => a > b,
                        UGE => a >= b,
                        SLT => x < y,
                        SLE => x <= y,
                        SGT => x > y,
                        SGE => x >= y,
                    })
                }),
                name => {
                    let bits = width(op.get_result(0));
                    let flags = op
                        .attributes
                        .get::<IntegerOverflowFlagsAttr>(&ATTR_KEY_INTEGER_OVERFLOW_FLAGS);
                    let flags = flags.cloned().unwrap_or_default();
                    let name = name.split_once('.')?.1;
                    if name.ends_with("div") || name.ends_with("rem") {
                        let overflows =
                            signed(0) == Some(i64::MIN >> (64 - bits)) && signed(1) == Some(-1);
                        (at(1)? != 0 && !(name.starts_with('s') && overflows)).then_some(())?;
                    }
                    let unsigned = at(0).zip(at(1)).map(|(a, b)| [a, b].map(i128::from));
                    let signed = signed(0).zip(signed(1)).map(|(a, b)| [a, b].map(i128::from));
                    let [unsigned, signed] = [unsigned, signed].map(|both| {
                        let amount = at(1).filter(|&it| it < bits.into());
                        arithmetic(name, both?, amount)
                    });
                    let wraps = flags.nuw && unsigned.is_some_and(|it| it >> bits != 0)
                        || flags.nsw
                            && signed.is_some_and(|it| !matches!(it >> (bits - 1), 0 | -1));
                    let result =
                        if matches!(name, "sdiv" | "srem" | "ashr") { signed } else { unsigned };
                    result.filter(|_| !wraps).map(|it| it as u64)
                }
            };
            if name == "llvm.return" {
                return Some(output);
            } else if let Some(slot) = taken {
                let arguments =
                    op_cast::<dyn BranchOpInterface>(object)?.successor_operands(context, slot);
                passed = arguments.iter().map(|it| values[it]).collect();
                block = op.get_successor(slot);
            }
            values.extend(op.results().map(|it| (it, result.map(|number| cut(number, it)))));
        }
    }
    None
}

fn arithmetic(name: &str, [a, b]: [i128; 2], amount: Option<u64>) -> Option<i128> {
    Some(match name {
        "add" | "plus" => a + b,
        "sub" => a - b,
        "mul" => a.wrapping_mul(b),
        "udiv" | "sdiv" => a / b,
        "urem" | "srem" => a % b,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "shl" => a << amount?,
        "lshr" | "ashr" => a >> amount?,
        _ => panic!("cannot run {name}"),
    })
}
