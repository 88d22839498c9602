//! The values that are worth trying.

use meetpoint::meaning::{Constant, Type};
use num_bigint::BigInt;

use super::integers::{integer, power};

/// Well-defined values of `ty`: every integer of up to 8 bits, and otherwise those near the corners of
/// arithmetic and a few ordinary ones. A type that only the IR knows has none.
pub fn samples(ty: Type) -> Vec<Constant> {
    let floats = [
        0.0,
        -0.0,
        1.0,
        -1.5,
        0.1,
        3.0,
        1e30,
        1e-30,
        1e-40,
        1e300,
        1e-310,
        f64::INFINITY,
        f64::NAN,
    ];
    match ty {
        Type::Int(width @ ..=8) => (0..1 << width).map(|it| Constant::int(width, it)).collect(),
        Type::Int(width) => {
            let around = [BigInt::ZERO, width.into(), power(width / 2), power(width - 1)];
            let near = around.iter().flat_map(|it| [it - 1, it.clone(), it + 1]);
            let ordinary =
                [2.into(), 7.into(), (-3).into(), power(width) / 3, power(width) / 7 * 5];
            near.chain(ordinary).map(|it| integer(width, &it)).collect()
        }
        Type::F32 => floats.map(|it| Constant::Float(ty, (it as f32).to_bits().into())).into(),
        Type::F64 => floats.map(|it| Constant::Float(ty, it.to_bits())).into(),
        Type::Pointer(_) => vec![Constant::Null(ty)],
        _ => Vec::new(),
    }
}
