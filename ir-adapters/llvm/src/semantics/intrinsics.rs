//! The intrinsics that are known. LLVM ignores the attributes on their declarations, and so do we.

use meetpoint::meaning::{Arithmetic, Behavior, Op, Record};

use super::promises::CallPromises;
use super::{ACCESSES, UNKNOWN_CALL};

#[derive(Clone, Copy, Debug)]
pub(super) enum Intrinsic {
    /// No argument has a role.
    Plain(Behavior),
    /// Every argument passes poison on.
    Arithmetic(Behavior),
    /// Arithmetic whose second argument says whether some input gives poison.
    Partial,
    /// Copies or fills memory, and its last argument says whether that is volatile.
    Bulk,
    Assume,
    /// It writes no memory and returns, and no more is known.
    Query,
    /// It may do anything, and be `convergent` or `noduplicate`.
    Unknown,
}

impl Intrinsic {
    /// `name` is what follows `llvm.`.
    #[rustfmt::skip]
    pub(super) fn named(name: &str) -> Self {
        match without_types(name) {
            "smax" | "smin" | "umax" | "umin" | "scmp" | "ucmp" | "ctpop" | "bswap" | "bitreverse"
            | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat"
            | "sadd.with.overflow" | "ssub.with.overflow" | "smul.with.overflow"
            | "uadd.with.overflow" | "usub.with.overflow" | "umul.with.overflow" => {
                Self::Arithmetic(Behavior::PURE)
            }
            "sshl.sat" | "ushl.sat" => Self::Arithmetic(Behavior::CREATES_POISON),
            "abs" | "ctlz" | "cttz" => Self::Partial,

            "fshl" | "fshr" | "ptrmask" | "fabs" | "copysign" | "is.fpclass"
            | "fptosi.sat" | "fptoui.sat"
            | "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or"
            | "vector.reduce.xor" | "vector.reduce.smax" | "vector.reduce.smin"
            | "vector.reduce.umax" | "vector.reduce.umin" => Self::Plain(Behavior::PURE),

            // Each run picks the payload of a NaN anew.
            "sqrt" | "fma" | "fmuladd" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round"
            | "roundeven" | "minnum" | "maxnum" | "minimum" | "maximum" | "canonicalize"
            | "sin" | "cos" | "pow" | "powi" | "exp" | "exp2" | "log" | "log2" | "log10"
            | "vector.reduce.fadd" | "vector.reduce.fmul" | "vector.reduce.fmax"
            | "vector.reduce.fmin" => Self::Plain(Behavior::NONDETERMINISTIC),
            // It may deny anything.
            "is.constant" => Self::Plain(Behavior::NONDETERMINISTIC),

            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => Self::Bulk,
            "assume" => Self::Assume,
            "lifetime.start" | "lifetime.end" | "va_start" | "va_end" | "va_copy"
            | "experimental.noalias.scope.decl" => {
                Self::Plain(ACCESSES | Behavior::UNDEFINED_BEHAVIOR | Behavior::PINNED)
            }
            "trap" | "ubsantrap" => Self::Plain(Behavior::TRAPS | Behavior::EFFECTS),
            "eh.sjlj.setjmp" => Self::Plain(UNKNOWN_CALL | Behavior::BARRIER),
            "stacksave" | "stackrestore" | "prefetch" | "sideeffect" | "pseudoprobe" | "fake.use"
            | "invariant.start" | "invariant.end" | "launder.invariant.group" | "debugtrap"
            | "masked.store" | "masked.scatter" | "masked.compressstore" => Self::Plain(UNKNOWN_CALL),

            "expect" | "expect.with.probability" | "objectsize" | "ssa.copy" | "donothing"
            | "threadlocal.address" | "thread.pointer" | "frameaddress" | "returnaddress"
            | "addressofreturnaddress" | "localaddress" | "localrecover" | "eh.typeid.for"
            | "load.relative" | "strip.invariant.group" | "type.test" | "public.type.test"
            | "masked.load" | "masked.gather" | "masked.expandload" | "get.active.lane.mask"
            | "vscale" | "stepvector" | "vector.extract" | "vector.insert" | "vector.reverse"
            | "vector.reduce.fmaximum" | "vector.reduce.fminimum" | "arithmetic.fence"
            | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" | "sincos"
            | "exp10" | "ldexp" | "frexp" | "modf" | "lrint" | "llrint" | "lround" | "llround"
            | "minimumnum" | "maximumnum" | "smul.fix" | "umul.fix" | "smul.fix.sat"
            | "umul.fix.sat" | "sdiv.fix" | "udiv.fix" | "sdiv.fix.sat" | "udiv.fix.sat" => Self::Query,

            name if name.starts_with("coro.") => Self::Plain(Behavior::UNKNOWN),
            _ => Self::Unknown,
        }
    }

    /// Those of LLVM's own attributes for it that decide whether a call may be removed or copied.
    pub(super) fn promises(self) -> CallPromises {
        match self {
            Self::Plain(Behavior::PURE | Behavior::NONDETERMINISTIC)
            | Self::Arithmetic(_)
            | Self::Partial
            | Self::Query => CallPromises::ONLY_READS_AND_RETURNS,
            Self::Plain(Behavior::UNKNOWN) | Self::Unknown => CallPromises::UNKNOWN,
            Self::Plain(_) | Self::Bulk | Self::Assume => CallPromises::default(),
        }
    }
}

/// The intrinsics that the vocabulary can say, where their types are scalar.
pub(crate) const OPERATIONS: [(&str, Op); 22] = [
    ("smax", Op::SMax),
    ("smin", Op::SMin),
    ("umax", Op::UMax),
    ("umin", Op::UMin),
    ("scmp", Op::ThreeWay(true)),
    ("ucmp", Op::ThreeWay(false)),
    ("ctpop", Op::CountOnes),
    ("ctlz", Op::LeadingZeros),
    ("cttz", Op::TrailingZeros),
    ("sadd.with.overflow", Op::Checked(Arithmetic::SAdd)),
    ("uadd.with.overflow", Op::Checked(Arithmetic::UAdd)),
    ("ssub.with.overflow", Op::Checked(Arithmetic::SSub)),
    ("usub.with.overflow", Op::Checked(Arithmetic::USub)),
    ("smul.with.overflow", Op::Checked(Arithmetic::SMul)),
    ("umul.with.overflow", Op::Checked(Arithmetic::UMul)),
    ("assume", Op::Assume),
    ("lifetime.start", Op::LifetimeStart),
    ("lifetime.end", Op::LifetimeEnd),
    ("memcpy", Op::CopyMemory),
    ("memmove", Op::CopyMemory),
    ("expect", Op::Copy),
    ("memset", Op::FillMemory),
];

/// `name` is what follows `llvm.`.
pub(super) fn operation(name: &str) -> Option<Op> {
    let (stem, is_record) = (without_types(name), name.starts_with("dbg."));
    OPERATIONS
        .iter()
        .find(|it| it.0 == stem)
        .map(|it| it.1)
        .or(is_record.then_some(Op::Record(Record::Value)))
}

/// `smax` for `smax.v4i32`.
fn without_types(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let rest =
            ["i", "f", "bf", "ppcf", "p", "v", "nxv"].iter().filter_map(|p| part.strip_prefix(p));
        rest.into_iter().any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = stem;
    }
    name
}
