//! Cranelift's types, opcodes and conditions beside those of the core, for use in both directions.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64, Imm64};
use cranelift_codegen::ir::types::{F16, F32, F64, F128, I8, I16, I32, I64, I128};
use cranelift_codegen::ir::{self, Opcode};
use meetpoint::meaning::{Arithmetic, Constant, Op, Predicate, Type};

/// The bit of a [`Type::Other`] that marks a dynamic vector. Below it lie the logarithm of the number
/// of lanes, and in the lowest byte the type of a lane.
const DYNAMIC: u32 = 1 << 16;

#[inline]
pub(crate) fn core_type(ty: ir::Type) -> Type {
    match ty {
        F32 => Type::F32,
        F64 => Type::F64,
        _ if ty.is_int() => Type::Int(ty.bits() as u16),
        _ => {
            let dynamic = if ty.is_dynamic_vector() { DYNAMIC } else { 0 };
            Type::Other(ty.lane_type().index() as u32 | ty.log2_min_lane_count() << 8 | dynamic)
        }
    }
}

pub(crate) fn clif_type(ty: Type) -> Option<ir::Type> {
    match ty {
        Type::Int(width) => ir::Type::int(width),
        Type::F32 => Some(F32),
        Type::F64 => Some(F64),
        Type::Other(number) => {
            let mut lanes = [I8, I16, I32, I64, I128, F16, F32, F64, F128].into_iter();
            let lane = lanes.find(|lane| lane.index() as u32 == number & 0xff)?;
            let vector = lane.by(1u32.checked_shl(number >> 8 & 0xff)?)?;
            if number & DYNAMIC == 0 { Some(vector) } else { vector.vector_to_dynamic() }
        }
        _ => None,
    }
}

/// A number as `iconst`, `f32const` or `f64const` writes it. Any other constant has no spelling.
pub fn spell(constant: &Constant) -> Option<String> {
    Some(match *constant {
        Constant::Int(number) => match number.to_i64() {
            Some(small) => Imm64::new(small).to_string(),
            None => format!("{:#x}", number.low_bits()),
        },
        Constant::Float(Type::F32, bits) => Ieee32::with_bits(bits as u32).to_string(),
        Constant::Float(_, bits) => Ieee64::with_bits(bits).to_string(),
        _ => return None,
    })
}

/// Declares a function from Cranelift's names to the core's, and its inverse.
macro_rules! both_ways {
    ($read:ident, $write:ident, $clif:ident: $($name:ident = ($($op:tt)*),)*) => {
        #[inline]
        pub(crate) fn $read(name: $clif) -> Option<Op> {
            #[allow(unreachable_patterns, reason = "some of the tables are complete")]
            match name {
                $($clif::$name => Some(Op::$($op)*),)*
                _ => None,
            }
        }

        pub(crate) fn $write(op: Op) -> Option<$clif> {
            match op {
                $(Op::$($op)* => Some($clif::$name),)*
                _ => None,
            }
        }
    };
}

// On scalars, each of these means just what the operation does with no flags.
both_ways! { op_of_opcode, opcode, Opcode:
    Iadd = (Add), Isub = (Sub), Imul = (Mul),
    Udiv = (UDiv), Sdiv = (SDiv), Urem = (URem), Srem = (SRem),
    Band = (And), Bor = (Or), Bxor = (Xor), Ishl = (Shl), Ushr = (LShr), Sshr = (AShr),
    Umin = (UMin), Umax = (UMax), Smin = (SMin), Smax = (SMax),
    SaddOverflow = (Checked(Arithmetic::SAdd)), UaddOverflow = (Checked(Arithmetic::UAdd)),
    SsubOverflow = (Checked(Arithmetic::SSub)), UsubOverflow = (Checked(Arithmetic::USub)),
    SmulOverflow = (Checked(Arithmetic::SMul)), UmulOverflow = (Checked(Arithmetic::UMul)),
    Ireduce = (Trunc), Uextend = (ZExt), Sextend = (SExt),
    Popcnt = (CountOnes), Clz = (LeadingZeros), Ctz = (TrailingZeros),
    Fadd = (FAdd), Fsub = (FSub), Fmul = (FMul), Fdiv = (FDiv), Fneg = (FNeg),
    Bitcast = (Bitcast), Select = (Select),
}

both_ways! { op_of_int_condition, int_condition, IntCC:
    Equal = (Compare(Predicate::Eq)), NotEqual = (Compare(Predicate::Ne)),
    UnsignedLessThan = (Compare(Predicate::Ult)),
    UnsignedLessThanOrEqual = (Compare(Predicate::Ule)),
    UnsignedGreaterThan = (Compare(Predicate::Ugt)),
    UnsignedGreaterThanOrEqual = (Compare(Predicate::Uge)),
    SignedLessThan = (Compare(Predicate::Slt)),
    SignedLessThanOrEqual = (Compare(Predicate::Sle)),
    SignedGreaterThan = (Compare(Predicate::Sgt)),
    SignedGreaterThanOrEqual = (Compare(Predicate::Sge)),
}

both_ways! { op_of_float_condition, float_condition, FloatCC:
    Equal = (FCompare(1)), GreaterThan = (FCompare(2)), GreaterThanOrEqual = (FCompare(3)),
    LessThan = (FCompare(4)), LessThanOrEqual = (FCompare(5)), OrderedNotEqual = (FCompare(6)),
    Ordered = (FCompare(7)), Unordered = (FCompare(8)), UnorderedOrEqual = (FCompare(9)),
    UnorderedOrGreaterThan = (FCompare(10)), UnorderedOrGreaterThanOrEqual = (FCompare(11)),
    UnorderedOrLessThan = (FCompare(12)), UnorderedOrLessThanOrEqual = (FCompare(13)),
    NotEqual = (FCompare(14)),
}
