//! What LLVM's intrinsics mean for divergence, which the readers of LLVM IR and MIR share.

#[rustfmt::skip]
mod tables;

use tables::{AMDGPU_BY_OPERANDS, AMDGPU_UNIFORM, PURE};

/// Whether the result of an intrinsic is the same in all threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniform {
    /// It may differ whatever the operands are, or we do not know the intrinsic.
    Never,
    /// It is if the operands are.
    IfOperandsAre,
    /// It is whatever the operands are.
    Always,
}

/// The answer for an intrinsic of AMDGPU or of every target, given what follows its `llvm.`.
pub fn uniformity(mut name: &str) -> Uniform {
    let lists: &[_] = match name.starts_with("amdgcn.") {
        true => &[(AMDGPU_UNIFORM, Uniform::Always), (AMDGPU_BY_OPERANDS, Uniform::IfOperandsAre)],
        false => &[(PURE, Uniform::IfOperandsAre)],
    };
    loop {
        if let Some(&(_, answer)) = lists.iter().find(|(list, _)| list.binary_search(&name).is_ok())
        {
            return answer;
        }
        match name.rsplit_once('.') {
            Some((stem, suffix)) if is_type(suffix) => name = stem,
            _ => return Uniform::Never,
        }
    }
}

/// Whether `suffix` names one of the types of an overloaded intrinsic: `i32`, `v4f16`, `sl_f32i32s`.
fn is_type(suffix: &str) -> bool {
    let rest = ["i", "f", "bf", "p", "v", "a"].iter().find_map(|kind| suffix.strip_prefix(kind));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || suffix.starts_with("sl_")
}
