//! Why a move is refused.

use core::fmt;

/// Why a motion query says no, in the IR's own ids for blocks, instructions and values.
///
/// It prints as a sentence about the instruction that was asked about, once its ids can be
/// printed; [`map`](Self::map) turns them into names.
///
/// ```
/// use meetpoint::poison::Refusal;
///
/// let refusal: Refusal<u32, u32, u32> = Refusal::OperandUnavailable { value: 7 };
/// let named = refusal.map(|b| format!("bb{b}"), |i| format!("#{i}"), |v| format!("%{v}"));
/// assert_eq!(named.to_string(), "its operand %7 is not yet defined there");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal<B, I, V> {
    /// The instruction or the target block is unreachable, or newer than the analyses.
    Unreachable,
    /// The instruction, or the neighbour to swap it with, must stay where it is.
    Pinned {
        /// The one that must stay.
        inst: I,
    },
    /// The instruction does something that rules the move out wherever it goes.
    Hazard(Hazard),
    /// The instruction must not run more or less often than it does, and it is not certain that
    /// control passes from the upper place to the lower.
    NotCertain(Hazard),
    /// The instruction must not be repeated, and the target is in a cycle that it is outside of.
    IntoCycle {
        /// The header of that cycle.
        header: B,
        /// Why repeating it matters.
        hazard: Hazard,
    },
    /// Each run of the instruction matters, and the target is outside of a cycle that it is in.
    OutOfCycle {
        /// The header of that cycle.
        header: B,
        /// Why each run matters.
        hazard: Hazard,
    },
    /// Code moves only along the dominator tree, and `upper` does not strictly dominate `lower`.
    NotDominated {
        /// The target of a hoist, or the block that a sink starts from.
        upper: B,
        /// The other block.
        lower: B,
    },
    /// Nothing may be put at that place in the target.
    NoRoom {
        /// The instruction that must lead the block.
        leader: I,
    },
    /// The instruction reads or writes a value that has no definition, or several.
    NotSsa {
        /// That value.
        value: V,
    },
    /// An operand's definition does not dominate the target.
    OperandUnavailable {
        /// That operand.
        value: V,
    },
    /// A use of a result would be left without its definition.
    ResultNeeded {
        /// That result.
        value: V,
        /// The instruction that uses it.
        user: I,
    },
    /// The move would change the order of the instruction and another.
    Conflict {
        /// The other instruction.
        with: I,
        /// What ties the two.
        dependence: Dependence,
    },
    /// The instruction overwrites a physical register that is in use at the target.
    RegisterLive {
        /// An instruction that would read the wrong contents.
        reader: I,
    },
    /// The second instruction does not directly follow the first.
    NotAdjacent,
    /// The instruction is not a terminator.
    NotABranch,
}

/// Something an instruction does that limits how it may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hazard {
    /// It may be undefined behaviour.
    UndefinedBehavior,
    /// It has a defined trap.
    Traps,
    /// It may unwind, exit or run for ever.
    MayNotReturn,
    /// It may write memory.
    WritesMemory,
    /// It has some other effect.
    Effects,
    /// It is convergent.
    Convergent,
    /// It overwrites a physical register.
    WritesRegister,
    /// It may pick another value each time it runs: it is a freeze, or bound by the same rules.
    Nondeterministic,
}

/// What makes two instructions keep their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dependence {
    /// One defines a value that the other reads or defines.
    Value,
    /// One overwrites a physical register that the other reads or writes.
    Register,
    /// One may change memory that the other accesses.
    Memory,
    /// One may trap or not return, so their order decides whether the other happens.
    Termination,
    /// Both have effects, or are convergent.
    Effects,
}

impl<B, I, V> Refusal<B, I, V> {
    /// The same refusal with other ids, such as the names that the IR prints.
    pub fn map<B2, I2, V2>(
        self,
        mut block: impl FnMut(B) -> B2,
        mut inst: impl FnMut(I) -> I2,
        mut value: impl FnMut(V) -> V2,
    ) -> Refusal<B2, I2, V2> {
        use Refusal::*;
        match self {
            Unreachable => Unreachable,
            Pinned { inst: pinned } => Pinned { inst: inst(pinned) },
            Hazard(hazard) => Hazard(hazard),
            NotCertain(hazard) => NotCertain(hazard),
            IntoCycle { header, hazard } => IntoCycle { header: block(header), hazard },
            OutOfCycle { header, hazard } => OutOfCycle { header: block(header), hazard },
            NotDominated { upper, lower } => {
                NotDominated { upper: block(upper), lower: block(lower) }
            }
            NoRoom { leader } => NoRoom { leader: inst(leader) },
            NotSsa { value: v } => NotSsa { value: value(v) },
            OperandUnavailable { value: v } => OperandUnavailable { value: value(v) },
            ResultNeeded { value: v, user } => ResultNeeded { value: value(v), user: inst(user) },
            Conflict { with, dependence } => Conflict { with: inst(with), dependence },
            RegisterLive { reader } => RegisterLive { reader: inst(reader) },
            NotAdjacent => NotAdjacent,
            NotABranch => NotABranch,
        }
    }
}

impl<B: fmt::Display, I: fmt::Display, V: fmt::Display> fmt::Display for Refusal<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable => f.write_str("it or the target is not in reachable code"),
            Self::Pinned { inst } => write!(f, "{inst} must stay where it is"),
            Self::Hazard(hazard) => write!(f, "it {hazard}"),
            Self::NotCertain(hazard) => {
                write!(f, "it {hazard}, and nothing proves that the two places run together")
            }
            Self::IntoCycle { header, hazard } => {
                write!(f, "it {hazard}, and the cycle at {header} would repeat it")
            }
            Self::OutOfCycle { header, hazard } => {
                write!(f, "it {hazard}, and would no longer repeat with the cycle at {header}")
            }
            Self::NotDominated { upper, lower } => {
                write!(f, "{upper} does not strictly dominate {lower}")
            }
            Self::NoRoom { leader } => write!(f, "nothing may stand before {leader}"),
            Self::NotSsa { value } => write!(f, "{value} does not have exactly one definition"),
            Self::OperandUnavailable { value } => {
                write!(f, "its operand {value} is not yet defined there")
            }
            Self::ResultNeeded { value, user } => {
                write!(f, "its result {value} would be missing at {user}")
            }
            Self::Conflict { with, dependence } => {
                write!(f, "it must keep its order with {with}: {dependence}")
            }
            Self::RegisterLive { reader } => {
                write!(f, "it would overwrite a physical register that {reader} reads")
            }
            Self::NotAdjacent => f.write_str("the second does not directly follow the first"),
            Self::NotABranch => f.write_str("it is not a branch"),
        }
    }
}

impl<B, I, V> core::error::Error for Refusal<B, I, V> where Self: fmt::Debug + fmt::Display {}

/// Prints the predicate of a sentence, such as "may trap".
impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UndefinedBehavior => "may be undefined behaviour",
            Self::Traps => "may trap",
            Self::MayNotReturn => "may not return",
            Self::WritesMemory => "may write memory",
            Self::Effects => "may have side effects",
            Self::Convergent => "may be convergent",
            Self::WritesRegister => "overwrites a physical register",
            Self::Nondeterministic => "may pick another value each time it runs",
        })
    }
}

impl fmt::Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "one defines a value that the other uses",
            Self::Register => "one overwrites a physical register that the other uses",
            Self::Memory => "one may change memory that the other accesses",
            Self::Termination => "one may trap or not return, and the other would show it",
            Self::Effects => "both have effects",
        })
    }
}
