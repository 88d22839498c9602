//! What a run of a function may do, as its caller sees it.

use crate::dataflow::Lattice;
use crate::meaning::{Behavior, Description, Op, Unwinding};

/// One thing that a function may do. Its own slots do not count as memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// It reads memory that can change.
    Reads,
    /// It writes memory, or has another effect such as output.
    Writes,
    /// It unwinds into its caller.
    Unwinds,
    /// It unwinds, traps, exits or runs for ever.
    MayNotReturn,
}

/// What may be done to memory in one way: through the arguments in a mask, and through other pointers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reach {
    pub(crate) arguments: u64,
    pub(crate) is_elsewhere: bool,
}

/// What a run of a function may do, its callees included. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub(crate) read: Reach,
    pub(crate) written: Reach,
    pub(super) captured: u64,
    /// Anything that keeps its order with other effects, or depends on the context.
    pub(crate) has_effects: bool,
    pub(crate) frees: bool,
    pub(crate) unwinds: bool,
    pub(crate) stops: bool,
}

/// What a pointer is known to point into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Pointee {
    #[default]
    Anything,
    OwnSlot,
    Constant,
    /// That of the argument with this index, which is below 64.
    Argument(u8),
}

const EFFECTS: Behavior = Behavior::EFFECTS
    .union(Behavior::OBSERVABLE)
    .union(Behavior::CONVERGENT)
    .union(Behavior::READS_CONTEXT)
    .union(Behavior::CHANGES_CONTEXT)
    .union(Behavior::CLOBBERS_REGISTERS)
    .union(Behavior::BARRIER);

/// The mask of one argument, or of none if there is no room for it.
pub(super) fn bit(index: usize) -> u64 {
    1u64.checked_shl(index.try_into().unwrap_or(u32::MAX)).unwrap_or(0)
}

impl Reach {
    const ALL: Self = Self { arguments: u64::MAX, is_elsewhere: true };

    fn is_empty(self) -> bool {
        self == Self::default()
    }

    fn add(&mut self, operand: Option<usize>) {
        let mask = operand.map_or(0, bit);
        self.arguments |= mask;
        self.is_elsewhere |= mask == 0;
    }

    fn join(self, other: Self) -> Self {
        let is_elsewhere = self.is_elsewhere || other.is_elsewhere;
        Self { arguments: self.arguments | other.arguments, is_elsewhere }
    }

    /// The arguments through which it may go, since one that is captured can come back as any pointer.
    fn through(self, captured: u64) -> u64 {
        self.arguments | if self.is_elsewhere { captured } else { 0 }
    }
}

impl Summary {
    /// That of a function which may do anything.
    pub const UNKNOWN: Self = Self {
        read: Reach::ALL,
        written: Reach::ALL,
        captured: u64::MAX,
        has_effects: true,
        frees: true,
        unwinds: true,
        stops: true,
    };

    /// Whether it may have `effect`.
    pub fn has(&self, effect: Effect) -> bool {
        match effect {
            Effect::Reads => !self.read.is_empty(),
            Effect::Writes => !self.written.is_empty() || self.has_effects,
            Effect::Unwinds => self.unwinds,
            Effect::MayNotReturn => self.stops,
        }
    }

    /// Whether it may keep, return or lose track of the pointer that is its argument at `index`.
    pub fn captures(&self, index: usize) -> bool {
        !self.captured & bit(index) == 0
    }

    /// Whether it may write through its argument at `index`.
    pub fn writes_through(&self, index: usize) -> bool {
        self.written.arguments & bit(index) != 0
            || self.written.is_elsewhere && self.captures(index)
    }

    /// What one instruction with this `behavior` may do, as a function of its operands from `first` on.
    pub(super) fn of_instruction<V>(it: &Description<V>, behavior: Behavior, first: usize) -> Self {
        let has = |flags| behavior.intersects(flags);
        let acts = |flags| has(flags) && !has(Behavior::REMOVABLE);
        let (op, stops) = (it.head.op, acts(Behavior::STOPS));
        let mut this = Self {
            captured: match op {
                Op::Load | Op::LifetimeStart | Op::LifetimeEnd | Op::Compare(_) => 0,
                Op::Store => bit(0),
                Op::CopyMemory => bit(2),
                Op::FillMemory => !bit(0),
                _ => !(it.detail.uncaptured >> first),
            },
            has_effects: acts(EFFECTS) || has(Behavior::CONVERGENT | Behavior::READS_CONTEXT),
            frees: acts(Behavior::FREES_MEMORY),
            unwinds: acts(Behavior::MAY_NOT_RETURN) && it.detail.unwinding != Unwinding::Never,
            stops,
            ..Self::default()
        };
        let is_ordinary = !it.head.behavior.intersects(Behavior::EFFECTS | Behavior::WRITES_MEMORY);
        let (reads, writes) = (Behavior::READS_MEMORY, Behavior::WRITES_MEMORY);
        match op {
            // What is immutable while it runs may change between two calls.
            Op::Load if is_ordinary => this.read.add(Some(0)),
            _ if !has(reads) && !acts(writes | Behavior::EFFECTS) => {}
            Op::Store if is_ordinary => this.written.add(Some(1)),
            Op::FillMemory | Op::CopyMemory if is_ordinary => {
                this.written.add(Some(0));
                this.read.arguments = if op == Op::CopyMemory { bit(1) } else { 0 };
            }
            Op::LifetimeStart | Op::LifetimeEnd => this.written.add(Some(0)),
            _ if it.locations.is_empty() => {
                this.read = Reach::ALL;
                this.written =
                    if acts(writes | Behavior::EFFECTS) { Reach::ALL } else { this.written };
            }
            _ => {
                for location in &it.locations {
                    let operand = location.operand.and_then(|index| index.checked_sub(first));
                    this.read.add(operand);
                    if location.is_written {
                        this.written.add(operand);
                    }
                }
            }
        }
        this
    }

    /// The same, without the accesses through arguments that are not in `mask`.
    pub(super) fn only_through(mut self, mask: u64) -> Self {
        self.read.arguments &= mask;
        self.written.arguments &= mask;
        self
    }

    /// What is left if `other` is a true summary too.
    pub(super) fn meet(&self, other: &Self) -> Self {
        let both = |a: Reach, b: Reach| Reach {
            arguments: a.through(self.captured) & b.through(other.captured),
            is_elsewhere: a.is_elsewhere && b.is_elsewhere,
        };
        Self {
            read: both(self.read, other.read),
            written: both(self.written, other.written),
            captured: self.captured & other.captured,
            has_effects: self.has_effects && other.has_effects,
            frees: self.frees && other.frees,
            unwinds: self.unwinds && other.unwinds,
            stops: self.stops && other.stops,
        }
    }

    /// The same as its caller does it, whose arguments to it point so.
    pub(super) fn applied_to(&self, arguments: &[Pointee]) -> Self {
        let start = |reach: Reach| Reach { arguments: 0, ..reach };
        let (read, written) = (start(self.read), start(self.written));
        let mut this = Self { read, written, captured: 0, ..*self };
        for (index, &pointee) in arguments.iter().enumerate() {
            let own = if let Pointee::Argument(own) = pointee { Some(own.into()) } else { None };
            let goes = |reach: Reach| reach.arguments & bit(index) != 0;
            if goes(self.read) && !matches!(pointee, Pointee::OwnSlot | Pointee::Constant) {
                this.read.add(own);
            }
            if goes(self.written) && pointee != Pointee::OwnSlot {
                this.written.add(own);
            }
            this.captured |= own.filter(|_| self.captures(index)).map_or(0, bit);
        }
        this
    }
}

impl Lattice for Summary {
    fn join(&mut self, other: &Self) -> bool {
        let joined = Self {
            read: self.read.join(other.read),
            written: self.written.join(other.written),
            captured: self.captured | other.captured,
            has_effects: self.has_effects || other.has_effects,
            frees: self.frees || other.frees,
            unwinds: self.unwinds || other.unwinds,
            stops: self.stops || other.stops,
        };
        core::mem::replace(self, joined) != joined
    }
}
