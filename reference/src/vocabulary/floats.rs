//! Operations on floats, each in its own precision.

use std::cmp::Ordering;

use meetpoint::meaning::{Constant, Flags, Op, Type};

use super::{Operation, Outcome};

/// Widening is exact.
fn widened(constant: Constant) -> Option<f64> {
    match constant {
        Constant::Float(Type::F32, bits) => Some(f32::from_bits(bits as u32).into()),
        Constant::Float(_, bits) => Some(f64::from_bits(bits)),
        _ => None,
    }
}

impl Operation {
    pub(super) fn on_floats(&self, operands: &[Constant]) -> Option<Outcome> {
        macro_rules! compute {
            ($float:ty, $bits:ty, $ty:expr, $a:expr, $b:expr) => {{
                let [a, b] = [$a, $b].map(|bits| <$float>::from_bits(bits as $bits));
                let result = match self.op {
                    Op::FAdd => a + b,
                    Op::FSub => a - b,
                    Op::FMul => a * b,
                    Op::FDiv => a / b,
                    Op::FNeg => -a,
                    _ => return None,
                };
                Constant::Float($ty, result.to_bits().into())
            }};
        }
        let result = match (self.op, *operands.first()?, *operands.last()?) {
            (Op::FCompare(ways), a, b) => {
                let bit = match widened(a)?.partial_cmp(&widened(b)?) {
                    Some(Ordering::Equal) => 0,
                    Some(Ordering::Greater) => 1,
                    Some(Ordering::Less) => 2,
                    None => 3,
                };
                Constant::int(self.types.first()?.width()?, ((ways >> bit) & 1).into())
            }
            (_, Constant::Float(Type::F32, a), Constant::Float(_, b)) => {
                compute!(f32, u32, Type::F32, a, b)
            }
            (_, Constant::Float(ty, a), Constant::Float(_, b)) => compute!(f64, u64, ty, a, b),
            _ => return None,
        };
        Some(self.keeping_promises(operands, result))
    }

    /// `result`, unless it or an operand is a float that the flags rule out.
    pub(super) fn keeping_promises(&self, operands: &[Constant], result: Constant) -> Outcome {
        let is_broken = operands.iter().chain([&result]).filter_map(|&it| widened(it)).any(|it| {
            self.has(Flags::NO_NANS) && it.is_nan()
                || self.has(Flags::NO_INFINITIES) && it.is_infinite()
        });
        if is_broken { self.poison() } else { Outcome::of(result) }
    }
}
