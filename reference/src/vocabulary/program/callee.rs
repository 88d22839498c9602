//! The functions that a program calls. Each takes a number, a pointer and any value, and shows them.

use meetpoint::meaning::{Behavior, Description, Location};

/// How many bytes a callee touches behind its pointer.
pub(super) const REACH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Touch {
    Nothing,
    Reads,
    Writes,
}

/// What a function does, which its number encodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Callee {
    pub(super) behind_pointer: Touch,
    /// What it does to the globals, and to all that has escaped.
    pub(super) elsewhere: Touch,
    /// It leaves its pointer in the global cell.
    pub(super) captures: bool,
    /// It unwinds or never returns, unless its number is zero.
    pub(super) may_stop: bool,
}

impl Callee {
    /// Callee 0 only prints, and the last may do anything.
    pub(super) const COUNT: u32 = 24;
    pub(super) const FIRST_TO_CAPTURE: u32 = 9;
    /// The callees from this on are like those before, but may stop.
    pub(super) const FIRST_TO_STOP: u32 = 12;

    pub(super) fn new(number: u32) -> Self {
        use Touch::*;
        let (kind, may_stop) = (number % Self::FIRST_TO_STOP, number >= Self::FIRST_TO_STOP);
        let (touches, captures) =
            ([Nothing, Reads, Writes, Writes], kind >= Self::FIRST_TO_CAPTURE);
        Self {
            behind_pointer: touches[kind as usize % 3],
            elsewhere: touches[kind as usize / 3],
            captures,
            may_stop,
        }
    }

    /// The interpreter makes no use of this.
    pub(super) fn describe(self, out: &mut Description<usize>) {
        let most = self.behind_pointer.max(self.elsewhere);
        out.behaves(
            Behavior::OBSERVABLE
                | Behavior::MAY_NOT_RETURN.when(self.may_stop)
                | (Behavior::READS_MEMORY | Behavior::UNDEFINED_BEHAVIOR)
                    .when(most > Touch::Nothing)
                | Behavior::WRITES_MEMORY.when(most == Touch::Writes),
        );
        // With no locations, it is like a call of which nothing is known.
        if self.captures && self.behind_pointer == Touch::Writes {
            out.behaves(
                Behavior::UNKNOWN.when(self.may_stop)
                    | Behavior::EFFECTS
                    | Behavior::WRITES_MEMORY
                    | Behavior::READS_MEMORY,
            );
            return;
        }
        let size = Some(REACH.into()).filter(|_| self.elsewhere == Touch::Nothing);
        for (touch, operand) in [(self.behind_pointer, Some(2)), (self.elsewhere, None)] {
            match touch {
                Touch::Nothing => {}
                Touch::Reads => _ = out.touches(Location::read(operand, size)),
                Touch::Writes => _ = out.touches(Location::written(operand, size)),
            }
        }
        if !self.captures {
            out.does_not_capture(2);
        }
    }
}
