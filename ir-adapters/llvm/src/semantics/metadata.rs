//! What the metadata attached to an instruction promises.

use meetpoint::poison::Behavior;

use super::promises::ValuePromises;
use crate::{Function, Instruction};

impl Function<'_> {
    #[inline]
    pub(super) fn metadata_behavior(&self, inst: Instruction<'_>) -> Behavior {
        if inst.data.syntax.attachments.range().is_empty() {
            return Behavior::PURE;
        }
        let each = inst.attachments().map(|(kind, _)| self.behavior_of_kind(kind));
        each.fold(Behavior::PURE, Behavior::union)
    }

    /// The kinds that must be dropped if `inst` is speculated.
    pub(super) fn local_metadata<'f>(
        &self,
        inst: Instruction<'f>,
    ) -> impl Iterator<Item = &'f str> {
        let kinds = inst.attachments().map(|(kind, _)| kind);
        kinds.filter(|kind| self.behavior_of_kind(kind).contains(Behavior::LOCAL_PROMISES))
    }

    /// As in LLVM, a kind that is not known to be harmless may be undefined behaviour where it is
    /// untrue.
    fn behavior_of_kind(&self, kind: &str) -> Behavior {
        match kind {
            "dbg" | "DIAssignID" | "annotation" | "prof" | "fpmath" | "nontemporal" => {
                Behavior::PURE
            }
            "range" | "nonnull" | "align" if !self.module().release().has_poison_metadata() => {
                Behavior::CREATES_POISON | Behavior::LOCAL_PROMISES
            }
            _ => ValuePromises::named(kind)
                .map_or(Behavior::LOCAL_PROMISES, ValuePromises::result_behavior),
        }
    }
}
