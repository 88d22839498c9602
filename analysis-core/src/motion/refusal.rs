//! Why a move is refused.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Debug, Display};

/// Why a motion query says no, in the IR's own ids for blocks, instructions and values.
///
/// [`describe`](Self::describe) words it in the IR's names.
///
/// ```
/// use meetpoint::poison::Refusal;
///
/// let refusal: Refusal<u32, u32, u32> = Refusal::OperandUnavailable { value: 7 };
/// let why = refusal.describe(|b| format!("bb{b}"), |i| format!("#{i}"), |v| format!("%{v}"));
/// assert_eq!(why, "its operand %7 is not yet defined there");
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
    /// control passes from the upper point to the lower.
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
    /// Nothing may be put at that point in the target.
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
    /// The move is safe, but only if an instruction first drops its
    /// [`local_promises`](crate::meaning::Semantics::local_promises). Any other refusal takes precedence.
    MustDrop {
        /// The one that would run where it did not.
        inst: I,
    },
    /// The instruction could leave a cycle only for a preheader, and that cycle can have none.
    NoPreheader {
        /// The header of that cycle.
        header: B,
    },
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
    /// It relies on memory that may have been freed.
    UseAfterFree,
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
    /// One may change the thread, the active lanes or the like, on which the other depends.
    Context,
    /// One lets nothing pass.
    Barrier,
}

impl<B, I, V> Refusal<B, I, V> {
    /// The same refusal with other ids.
    pub(crate) fn map<B2, I2, V2>(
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
            MustDrop { inst: promiser } => MustDrop { inst: inst(promiser) },
            NoPreheader { header } => NoPreheader { header: block(header) },
        }
    }
}

impl<B: Copy, I: Copy, V: Copy> Refusal<B, I, V> {
    /// The reason, as a phrase about the instruction that was asked about, in the IR's own names.
    pub fn describe<N: Display, L: Display, M: Display>(
        &self,
        block_name: impl Fn(B) -> N,
        inst_name: impl Fn(I) -> L,
        value_name: impl Fn(V) -> M,
    ) -> String {
        match self.map(block_name, inst_name, value_name) {
            Refusal::Unreachable => "it or the target is not in reachable code".into(),
            Refusal::Pinned { inst } => format!("{inst} must stay where it is"),
            Refusal::Hazard(hazard) => format!("it {hazard}"),
            Refusal::NotCertain(hazard) => {
                format!("it {hazard}, and nothing proves that the two places run together")
            }
            Refusal::IntoCycle { header, hazard } => {
                format!("it {hazard}, and the cycle at {header} would repeat it")
            }
            Refusal::OutOfCycle { header, hazard } => {
                format!("it {hazard}, and would no longer repeat with the cycle at {header}")
            }
            Refusal::NotDominated { upper, lower } => {
                format!("{upper} does not strictly dominate {lower}")
            }
            Refusal::NoRoom { leader } => format!("nothing may stand before {leader}"),
            Refusal::NotSsa { value } => format!("{value} does not have exactly one definition"),
            Refusal::OperandUnavailable { value } => {
                format!("its operand {value} is not yet defined there")
            }
            Refusal::ResultNeeded { value, user } => {
                format!("its result {value} would be missing at {user}")
            }
            Refusal::Conflict { with, dependence } => {
                format!("it must keep its order with {with}: {dependence}")
            }
            Refusal::RegisterLive { reader } => {
                format!("it would overwrite a physical register that {reader} reads")
            }
            Refusal::NoPreheader { header } => format!("the cycle at {header} has no preheader"),
            Refusal::NotAdjacent => "the second does not directly follow the first".into(),
            Refusal::NotABranch => "it is not a branch".into(),
            Refusal::MustDrop { inst } => {
                format!("{inst} must first drop the promises that hold only where it runs now")
            }
        }
    }
}

impl<B: Copy + Debug, I: Copy + Debug, V: Copy + Debug> Display for Refusal<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inst_name = |inst| format!("instruction {inst:?}");
        f.write_str(&self.describe(
            |b| format!("block {b:?}"),
            inst_name,
            |v| format!("value {v:?}"),
        ))
    }
}

impl<B: Copy + Debug, I: Copy + Debug, V: Copy + Debug> core::error::Error for Refusal<B, I, V> {}

/// Prints the predicate of a sentence, such as "may trap".
impl Display for Hazard {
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
            Self::UseAfterFree => "relies on memory that may have been freed",
        })
    }
}

impl Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "one defines a value that the other uses",
            Self::Register => "one overwrites a physical register that the other uses",
            Self::Memory => "one may change memory that the other accesses",
            Self::Termination => "one may trap or not return, and the other would show it",
            Self::Effects => "both have effects",
            Self::Context => "one may change the thread, lanes or scope that the other runs in",
            Self::Barrier => "one lets nothing pass",
        })
    }
}
