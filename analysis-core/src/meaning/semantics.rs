//! The trait by which an IR says what its instructions mean.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Behavior, Description, Extent, Term, Type, derive};
use crate::Sink;
use crate::code::{Code, Operand};

/// Code that says what its instructions mean.
///
/// Every method has a safe default. Write [`describe`](Self::describe) and
/// [`value_type`](Self::value_type); or, for an IR whose instructions are all opaque, only
/// [`behavior`](Self::behavior). Leaving an [`OperandRole`] out is always safe; leaving out a
/// [`Behavior`] or a register is not.
pub trait Semantics: Code {
    /// Says what `inst` is. By default it is opaque, with its [`behavior`](Self::behavior).
    #[inline]
    fn describe(&self, inst: Self::Inst, out: &mut Description<Self::Value>) {
        let behavior = self.behavior(inst, out.roles());
        out.behaves(behavior);
    }

    /// Says what `inst` may do, and writes the role of each operand that has one. Only the default
    /// `describe` asks this; an IR that has its own can answer with [`described_behavior`].
    ///
    /// An operand without a role may or may not make the results poison or undef, like an arm of a
    /// `select`. Answer [`Behavior::UNKNOWN`] for an instruction that you do not know.
    fn behavior(&self, inst: Self::Inst, roles: &mut Sink<(Self::Value, OperandRole)>) -> Behavior {
        let _ = (inst, roles);
        Behavior::UNKNOWN
    }

    /// The type of `value`.
    fn value_type(&self, value: Self::Value) -> Type {
        let _ = value;
        Type::UNKNOWN
    }

    /// What is promised about `argument`, a parameter of an entry block.
    fn argument(&self, argument: Self::Value) -> Argument {
        let _ = argument;
        Argument::default()
    }

    /// Whether `argument`, a parameter of an entry block, is promised to be neither poison nor
    /// undef.
    fn is_well_defined_argument(&self, argument: Self::Value) -> bool {
        let _ = argument;
        false
    }

    /// Writes the physical registers that `inst` reads and writes. A return reads those that the
    /// caller will. An IR without physical registers can keep the default.
    fn registers(&self, inst: Self::Inst, out: &mut Sink<RegisterAccess>) {
        let _ = (inst, out);
    }

    /// The annotations of `inst` that may be true only where it runs now, as the IR spells them:
    /// LLVM's `!invariant.load`, say. [`Refusal::MustDrop`](crate::poison::Refusal::MustDrop) is about these.
    ///
    /// The analyses go by [`Behavior::LOCAL_PROMISES`] alone. No other part of the instruction's
    /// description may rest on such a promise.
    fn local_promises(&self, inst: Self::Inst) -> Vec<String> {
        let _ = inst;
        Vec::new()
    }
}

/// What is promised about an argument of a function, and the memory behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// It is reached only through pointers made from the argument, until one of those escapes.
    pub is_own_object: bool,
    /// The bytes that can be read there.
    pub extent: Option<Extent>,
    /// The bytes there, if they are a copy that each call makes of what it passes.
    pub copied: Option<Extent>,
    /// Its [bounds](Description::bounded).
    pub bounds: Option<(u64, u64)>,
}

/// The behaviour and the roles that follow from the description of `inst` alone. The analyses may know
/// better, for example that a load is in bounds.
pub fn described_behavior<C: Semantics + ?Sized>(
    code: &C,
    inst: C::Inst,
    roles: &mut Sink<(C::Value, OperandRole)>,
) -> Behavior {
    let mut it = Description::default();
    code.describe(inst, &mut it);
    roles.extend(it.roles.items.iter().map(|&(role, _)| role));
    let ty = || {
        let defined = |operand| if let Operand::Def(value) = operand { Some(value) } else { None };
        let result = Sink::new().collect(|out| code.operands(inst, out)).find_map(defined);
        result.map_or(Type::UNKNOWN, |result| code.value_type(result))
    };
    let give =
        |at, role| roles.extend(it.operands.get(at).and_then(Term::value).map(|v| (v, role)));
    derive(it.head, &it.operands[..], ty, false, give) | it.flaws_passed()
}

/// What follows when an operand is poison or undef. A vector or an aggregate counts as poison when
/// any part of it is, and likewise for undef.
///
/// Only values have roles. A constant that breaks such a demand makes the instruction
/// [`UNDEFINED_BEHAVIOR`](Behavior::UNDEFINED_BEHAVIOR).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandRole {
    /// If it is poison, so is every result: an operand of `add`, the condition of a `select`.
    PassesPoison,
    /// If it is poison, running the instruction is undefined behaviour: a divisor.
    MustNotBePoison,
    /// If it is poison or undef, running the instruction is undefined behaviour: an address, a
    /// branch's condition, a `noundef` argument.
    MustBeWellDefined,
}

/// One access to a physical register. Registers that overlap must share a number.
///
/// A write to part of a register is a `Read` and a `Write`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegisterAccess {
    /// Reads the register.
    Read(u32),
    /// Overwrites all of the register.
    Write(u32),
    /// Overwrites all of the register with something that is never read, as most x86 arithmetic
    /// does to the flags.
    Clobber(u32),
}

impl RegisterAccess {
    pub(crate) fn register(self) -> u32 {
        match self {
            Self::Read(register) | Self::Write(register) | Self::Clobber(register) => register,
        }
    }
}
