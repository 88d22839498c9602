//! The rules that need no control flow: what one instruction rules out, and when two commute.

use super::{Behavior, RegisterAccess};
use crate::motion::{Dependence, Hazard};

/// Everything that is known of one instruction, apart from its values.
#[derive(Clone, Copy)]
pub(crate) struct Footprint<'a> {
    pub(crate) behavior: Behavior,
    pub(crate) registers: &'a [RegisterAccess],
}

const CHANGES_STATE: Behavior = Behavior::WRITES_MEMORY.union(Behavior::EFFECTS);
const COMMUNICATES: Behavior =
    Behavior::EFFECTS.union(Behavior::OBSERVABLE).union(Behavior::CONVERGENT);
const ACTS: Behavior =
    CHANGES_STATE.union(COMMUNICATES).union(Behavior::CHANGES_CONTEXT).union(Behavior::STOPS);
const DEPENDS: Behavior =
    Behavior::READS_MEMORY.union(Behavior::READS_CONTEXT).union(Behavior::UNDEFINED_AFTER_FREE);
const STAYS: Behavior = Behavior::PINNED
    .union(Behavior::TERMINATOR)
    .union(Behavior::LEADS_BLOCK)
    .union(Behavior::BARRIER);
const RUNS_EXACTLY: Behavior = ACTS.union(Behavior::CLOBBERS_REGISTERS);

/// All that rules speculation out, registers and values apart.
pub(crate) const UNSPECULATABLE: Behavior = STAYS.union(RUNS_EXACTLY).union(Behavior::RISKS);

/// In the order in which they best explain a refusal.
const HAZARDS: [(Behavior, Hazard); 11] = [
    (Behavior::EFFECTS, Hazard::Effects),
    (Behavior::OBSERVABLE, Hazard::Effects),
    (Behavior::CHANGES_CONTEXT, Hazard::Effects),
    (Behavior::WRITES_MEMORY, Hazard::WritesMemory),
    (Behavior::TRAPS, Hazard::Traps),
    (Behavior::MAY_NOT_RETURN, Hazard::MayNotReturn),
    (Behavior::CONVERGENT, Hazard::Convergent),
    (Behavior::CLOBBERS_REGISTERS, Hazard::WritesRegister),
    (Behavior::FOLLOWS_FREE, Hazard::UseAfterFree),
    (Behavior::RISKS, Hazard::UndefinedBehavior),
    (Behavior::NONDETERMINISTIC, Hazard::Nondeterministic),
];

impl Footprint<'_> {
    pub(crate) fn is_pinned(self) -> bool {
        self.behavior.intersects(STAYS)
    }

    /// Whether it may go if nothing needs its results.
    pub(crate) fn is_removable(self) -> bool {
        self.behavior.contains(Behavior::REMOVABLE) || !self.is_pinned() && self.effect().is_none()
    }

    /// Whether, as a terminator, it does nothing but pick a successor.
    pub(crate) fn only_chooses(self) -> bool {
        // Every terminator after a block's first counts as pinned.
        let ordinary = Behavior::TERMINATOR | Behavior::PINNED | Behavior::REMOVABLE;
        Self { behavior: self.behavior.without(ordinary), ..self }.is_removable()
    }

    /// The first hazard that it has among these.
    #[inline]
    pub(crate) fn hazard(self, among: Behavior) -> Option<Hazard> {
        if !self.behavior.intersects(among) {
            return None;
        }
        let applies = |flag| among.contains(flag) && self.behavior.intersects(flag);
        HAZARDS.iter().find(|(flag, _)| applies(*flag)).map(|&(_, hazard)| hazard)
    }

    /// Why it must run exactly as often as it does.
    #[inline]
    pub(crate) fn effect(self) -> Option<Hazard> {
        self.hazard(RUNS_EXACTLY).or_else(|| self.register_effect())
    }

    /// Why it must not run where it did not.
    #[inline]
    pub(crate) fn speculation_hazard(self) -> Option<Hazard> {
        self.effect().or_else(|| self.hazard(Behavior::RISKS))
    }

    /// Why a second run, straight after the first, could matter or give other results.
    pub(crate) fn repetition_hazard(self) -> Option<Hazard> {
        // A trap that the first run got past cannot stop the second.
        Self { behavior: self.behavior.without(Behavior::TRAPS), ..self }
            .effect()
            .or_else(|| self.hazard(Behavior::NONDETERMINISTIC))
    }

    /// What is left once its local promises are dropped.
    pub(crate) fn without_promises(self) -> Self {
        Self { behavior: self.behavior.without(Behavior::LOCAL_PROMISES), ..self }
    }

    /// Clobbering its own input counts, because a repeat would read something else.
    #[inline]
    fn register_effect(self) -> Option<Hazard> {
        let lasts = |access: &RegisterAccess| match *access {
            RegisterAccess::Read(_) => false,
            RegisterAccess::Write(_) => true,
            RegisterAccess::Clobber(register) => self.reads(register),
        };
        self.registers.iter().any(lasts).then_some(Hazard::WritesRegister)
    }

    pub(crate) fn reads(self, register: u32) -> bool {
        self.registers.contains(&RegisterAccess::Read(register))
    }

    /// Whether it is certain to overwrite all of `register`.
    pub(crate) fn overwrites(self, register: u32) -> bool {
        self.registers.contains(&RegisterAccess::Write(register))
            || self.registers.contains(&RegisterAccess::Clobber(register))
    }

    #[inline]
    pub(crate) fn changes_memory(self) -> bool {
        self.behavior.intersects(CHANGES_STATE)
    }

    #[inline]
    pub(crate) fn touches_memory(self) -> bool {
        self.behavior.intersects(CHANGES_STATE.union(Behavior::READS_MEMORY))
    }

    /// Whether it may go once a run of the same operation has given its results. What did not stop
    /// that run need not stop this one, and what that one picked this one could have.
    #[inline]
    pub(crate) fn is_mergeable(self) -> bool {
        let needless = Behavior::STOPS.union(Behavior::CONVERGENT);
        let own = STAYS.union(RUNS_EXACTLY).without(needless).union(Behavior::FREEZE);
        !self.behavior.intersects(own) && self.registers.is_empty()
    }

    /// Whether it writes memory, and has no other effect than to trap.
    #[inline]
    pub(crate) fn only_stores(self) -> bool {
        let rest = Self { behavior: self.behavior.without(Behavior::WRITES_MEMORY), ..self };
        self.behavior.contains(Behavior::WRITES_MEMORY) && rest.is_mergeable()
    }

    /// Whether any other instruction can conflict with it, barriers and clobbered registers apart.
    pub(crate) fn is_ordered(self) -> bool {
        self.behavior.intersects(ACTS | DEPENDS)
            || self.registers.iter().any(|access| !matches!(access, RegisterAccess::Clobber(_)))
    }

    fn touches_registers(self) -> bool {
        self.behavior.contains(Behavior::CLOBBERS_REGISTERS) || !self.registers.is_empty()
    }
}

/// Why `first` followed by `second` may not become `second` followed by `first`, values apart.
/// `may_overlap` tells whether one may write memory that the other accesses.
pub(crate) fn conflict(
    first: Footprint<'_>,
    second: Footprint<'_>,
    may_overlap: impl FnOnce() -> bool,
) -> Option<Dependence> {
    let either_way =
        |test: fn(Footprint<'_>, Footprint<'_>) -> bool| test(first, second) || test(second, first);
    // Undefined behaviour may move after a trap, which then hides it, but not out from behind one.
    let guards = first.behavior.intersects(Behavior::STOPS)
        && second.behavior.intersects(Behavior::RISKS | Behavior::LOCAL_PROMISES);
    if first.behavior.intersects(COMMUNICATES) && second.behavior.intersects(COMMUNICATES) {
        Some(Dependence::Effects)
    } else if either_way(frees_memory_of) || (either_way(changes_memory_of) && may_overlap()) {
        Some(Dependence::Memory)
    } else if guards || either_way(may_cut_off) {
        Some(Dependence::Termination)
    } else if either_way(changes_context_of) {
        Some(Dependence::Context)
    } else if (first.behavior | second.behavior).contains(Behavior::BARRIER) {
        Some(Dependence::Barrier)
    } else {
        either_way(changes_register_of).then_some(Dependence::Register)
    }
}

fn changes_memory_of(one: Footprint<'_>, other: Footprint<'_>) -> bool {
    one.changes_memory() && other.touches_memory()
}

fn frees_memory_of(one: Footprint<'_>, other: Footprint<'_>) -> bool {
    one.behavior.contains(Behavior::FREES_MEMORY)
        && other.behavior.contains(Behavior::UNDEFINED_AFTER_FREE)
}

fn changes_context_of(one: Footprint<'_>, other: Footprint<'_>) -> bool {
    one.behavior.contains(Behavior::CHANGES_CONTEXT)
        && other.behavior.intersects(Behavior::READS_CONTEXT | Behavior::CHANGES_CONTEXT)
}

fn may_cut_off(one: Footprint<'_>, other: Footprint<'_>) -> bool {
    one.behavior.intersects(Behavior::STOPS) && other.effect().is_some()
}

fn changes_register_of(one: Footprint<'_>, other: Footprint<'_>) -> bool {
    let clash = |mine: &RegisterAccess, theirs: &RegisterAccess| match (mine, theirs) {
        (RegisterAccess::Read(_), _) => false,
        (RegisterAccess::Clobber(_), RegisterAccess::Clobber(_)) => false,
        _ => mine.register() == theirs.register(),
    };
    (one.behavior.contains(Behavior::CLOBBERS_REGISTERS) && other.touches_registers())
        || one.registers.iter().any(|mine| other.registers.iter().any(|theirs| clash(mine, theirs)))
}
