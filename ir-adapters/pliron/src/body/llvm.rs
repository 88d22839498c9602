//! The LLVM dialect, to and from the vocabulary.

use std::num::NonZero;

use meetpoint::meaning::{
    Access, Behavior, Constant, Description, Flags, Op, Predicate, Semantics, Type,
};
use pliron::builtin::attributes::{BoolAttr, IntegerAttr, OperandSegmentSizesAttr};
use pliron::builtin::{op_interfaces::OperandSegmentInterface, types::IntegerType};
use pliron::context::{Context, Ptr};
use pliron::op::Op as _;
use pliron::r#type::{TypeHandle, TypedHandle};
use pliron::{operation::Operation, utils::apint::APInt, value::Value};
use pliron_llvm::attributes::{AlignmentAttr, ICmpPredicateAttr, IntegerOverflowFlagsAttr};
use pliron_llvm::{op_interfaces::*, ops::*};

use super::Body;

type Make = fn(&mut Context, Vec<TypeHandle>, Vec<Value>) -> Ptr<Operation>;

/// The operations that can be made too, each with a test for it and a way to make it.
macro_rules! kinds {
    ($($kind:ident $op:expr),*) => {
        &[$(($op, Operation::is_op::<$kind>, |context, results, operands| {
            Operation::new(context, $kind::get_concrete_op_info(), results, operands, vec![], 0)
        })),*]
    };
}

#[expect(clippy::type_complexity)]
const KINDS: &[(Op, fn(Ptr<Operation>, &Context) -> bool, Make)] = kinds! {
    AddOp Op::Add, SubOp Op::Sub, MulOp Op::Mul, UDivOp Op::UDiv, SDivOp Op::SDiv, URemOp Op::URem,
    SRemOp Op::SRem, AndOp Op::And, OrOp Op::Or, XorOp Op::Xor, ShlOp Op::Shl, LShrOp Op::LShr,
    AShrOp Op::AShr, TruncOp Op::Trunc, ZExtOp Op::ZExt, SExtOp Op::SExt, ICmpOp COMPARE,
    SelectOp Op::Select, FreezeOp Op::Freeze, LoadOp Op::Load, StoreOp Op::Store, ReturnOp Op::Return,
    UnreachableOp Op::Unreachable, BrOp Op::Jump, CondBrOp Op::Branch
};
const COMPARE: Op = Op::Compare(Predicate::Eq);
const NO_WRAP: Flags = Flags::NO_SIGNED_WRAP.union(Flags::NO_UNSIGNED_WRAP);

/// In the order of [`Predicate::ALL`].
const PREDICATES: [ICmpPredicateAttr; 10] = {
    use ICmpPredicateAttr::*;
    [EQ, NE, ULT, UGE, UGT, ULE, SLT, SGE, SGT, SLE]
};

/// These only compute. The dialect has no data layout without LLVM, so `gep` is among them.
const PURE: &str = "constant zero addressof gep bitcast addrspacecast insert_value extract_value fadd fsub \
    fmul fdiv frem fneg fcmp fpext fptrunc fptosi fptoui sitofp uitofp";

/// The flags that `op` always has, and those that it may have too.
pub fn flags_of(op: Op) -> (Flags, Flags) {
    match op {
        Op::Add | Op::Sub | Op::Mul => (Flags::NONE, NO_WRAP),
        Op::Shl => (Flags::UNCHECKED, NO_WRAP),
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::LShr | Op::AShr => {
            (Flags::UNCHECKED, Flags::NONE)
        }
        Op::ZExt => (Flags::NONE, Flags::NON_NEGATIVE),
        Op::Load | Op::Store => (Flags::UNCHECKED | Flags::NATIVE_ENDIAN, Flags::NONE),
        _ => (Flags::NONE, Flags::NONE),
    }
}

fn maker(op: Op) -> Option<Make> {
    let op = if let Op::Compare(_) = op { COMPARE } else { op };
    KINDS.iter().find(|kind| kind.0 == op).map(|kind| kind.2)
}

pub fn can_make(op: Op, flags: Flags, ty: Type) -> bool {
    let (always, may) = flags_of(op);
    let fits = match op {
        Op::Compare(_) | Op::Branch => ty == Type::Int(1),
        Op::Select | Op::Freeze | Op::Load | Op::Store | Op::Return | Op::Unreachable => true,
        _ => matches!(ty, Type::Int(1..=128)),
    };
    fits && maker(op).is_some() && flags.without(may) == always
}

/// Describes `inst`, if it is of this dialect and we know it.
pub fn describe(body: &Body, inst: Ptr<Operation>, out: &mut Description<Value>) -> Option<()> {
    let (context, object) = (body.context(), Operation::get_op_dyn(inst, body.context));
    let (object, reads) = (object.as_ref(), Vec::from_iter(body.values_read(inst)));
    let typed = inst.deref(context).results().chain(reads.first().copied()).next();
    let ty = typed.map_or(Type::UNKNOWN, |value| body.value_type(value));
    let number = |it: &IntegerAttr| Some(Constant::int(ty.width()?, it.value().to_i128()));
    let attributes = &inst.deref(context).attributes;
    let align = attributes.get::<AlignmentAttr>(&ATTR_KEY_LLVM_ALIGNMENT).map(|it| it.0);
    let access = |ty: Type| {
        Access::new(ty.width().map_or(0, |it| it.div_ceil(8).into()), align.unwrap_or(1))
    };
    let name = object.get_opid().to_string();
    if let Some(constant) = integer(context, inst).and_then(|it| number(&it)) {
        out.constant(constant);
    } else if object.is::<UndefOp>() || object.is::<PoisonOp>() {
        out.constant(if object.is::<UndefOp>() {
            Constant::Undef(ty)
        } else {
            Constant::Poison(ty)
        });
    } else if let Some(switch) = object.downcast_ref::<SwitchOp>() {
        out.set(Op::Switch, reads);
        for case in &switch.get_attr_llvm_switch_case_values(context)?.0 {
            out.push(meetpoint::meaning::Term::Constant(number(case)?));
        }
    } else if let Some(slot) = object.downcast_ref::<AllocaOp>() {
        let entry = body.region.deref(context).get_entry_block();
        let is_one = integer(context, reads[0].defining_op()?)?.value().to_u128() == 1;
        (is_one && inst.deref(context).get_parent_block() == entry).then_some(())?;
        let holds = body.type_of(slot.result_pointee_type(context));
        let mut bytes = access(holds);
        bytes.holds = Some(holds);
        out.set(Op::Slot, reads).accesses(bytes).flag(Flags::STAYS_IN_BLOCK);
    } else if PURE.split(' ').any(|pure| name.strip_prefix("llvm.") == Some(pure)) {
        let flaws = Behavior::CREATES_POISON | Behavior::CREATES_UNDEF;
        out.set(Op::Opaque, reads).behaves(flaws).keyed(body.key(inst));
    } else {
        let mut op = KINDS.iter().find(|kind| kind.1(inst, context))?.0;
        if let Some(compare) = object.downcast_ref::<ICmpOp>() {
            let place = PREDICATES.iter().position(|it| *it == compare.predicate(context))?;
            op = Op::Compare(Predicate::ALL[place]);
        }
        let holds = |key| attributes.get::<BoolAttr>(key).is_some_and(|it| it.clone().into());
        let wrap = attributes.get::<IntegerOverflowFlagsAttr>(&ATTR_KEY_INTEGER_OVERFLOW_FLAGS);
        let flags = flags_of(op).0
            | Flags::NO_SIGNED_WRAP.when(wrap.is_some_and(|it| it.nsw))
            | Flags::NO_UNSIGNED_WRAP.when(wrap.is_some_and(|it| it.nuw))
            | Flags::NON_NEGATIVE.when(holds(&ATTR_KEY_NNEG_FLAG));
        let is_other = |&value| matches!(body.value_type(value), Type::Other(_));
        let takes_any = matches!(op, Op::Freeze | Op::Store | Op::Return);
        let is_scalar =
            op == Op::Jump || can_make(op, flags, ty) && (takes_any || !reads.iter().any(is_other));
        if holds(&ATTR_KEY_LLVM_VOLATILE) || !is_scalar {
            return None;
        }
        out.set(op, reads).flag(flags);
        if matches!(op, Op::Load | Op::Store) {
            out.accesses(access(ty));
        }
    }
    Some(())
}

fn integer(context: &Context, inst: Ptr<Operation>) -> Option<IntegerAttr> {
    let is_builtin = Operation::is_op::<pliron::builtin::ops::ConstantOp>(inst, context);
    let op = (is_builtin || Operation::is_op::<ConstantOp>(inst, context))
        .then(|| inst.deref(context))?;
    op.attributes.0.iter().find_map(|it| it.1.downcast_ref::<IntegerAttr>().cloned())
}

pub fn constant(context: &mut Context, constant: &Constant, ty: TypeHandle) -> Ptr<Operation> {
    match (constant, TypedHandle::<IntegerType>::from_handle(ty, context)) {
        (Constant::Int(number), Ok(ty)) => {
            let width = NonZero::new(number.width().into()).expect("an integer has bits");
            let number = IntegerAttr::new(ty, APInt::from_u128(number.low_bits(), width));
            ConstantOp::new(context, Box::new(number)).get_operation()
        }
        (Constant::Undef(_), _) => UndefOp::new(context, ty).get_operation(),
        (Constant::Poison(_), _) => PoisonOp::new(context, ty).get_operation(),
        _ => ZeroOp::new(context, ty).get_operation(),
    }
}

/// An operation for which [`can_make`] holds. A branch has no edges yet.
pub fn make(
    context: &mut Context,
    (op, flags, align): (Op, Flags, u32),
    results: Vec<TypeHandle>,
    operands: Vec<Value>,
) -> Ptr<Operation> {
    let inst = maker(op).expect("passes make only what the target can")(context, results, operands);
    let object = Operation::get_op_dyn(inst, context);
    let [nsw, nuw] = [Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP].map(|it| flags.contains(it));
    if flags_of(op).1 == NO_WRAP {
        let flags = IntegerOverflowFlagsAttr { nsw, nuw };
        inst.deref_mut(context).attributes.set(ATTR_KEY_INTEGER_OVERFLOW_FLAGS.clone(), flags);
    } else if matches!(op, Op::Load | Op::Store) {
        inst.deref_mut(context)
            .attributes
            .set(ATTR_KEY_LLVM_ALIGNMENT.clone(), AlignmentAttr(align.max(1)));
    } else if let Some(it) = object.downcast_ref::<ZExtOp>() {
        it.set_nneg(context, flags.contains(Flags::NON_NEGATIVE));
    } else if let (Op::Compare(how), Some(it)) = (op, object.downcast_ref::<ICmpOp>()) {
        it.set_attr_llvm_icmp_predicate(context, PREDICATES[how as usize].clone());
    } else if let Some(it) = object.downcast_ref::<CondBrOp>() {
        it.set_operand_segment_sizes(context, OperandSegmentSizesAttr(vec![1, 0, 0]));
    }
    inst
}
