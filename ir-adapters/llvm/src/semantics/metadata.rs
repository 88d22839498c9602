//! What the metadata attached to an instruction promises.

use meetpoint::meaning::{Behavior, Description};

use super::promises::ValuePromises;
use crate::{Function, Instruction, Value};

/// Whether metadata of this `kind` changes no result, and stays true as long as its instruction stays
/// where it is.
pub(crate) fn is_harmless(kind: &str) -> bool {
    matches!(kind, "dbg" | "annotation" | "prof" | "tbaa" | "alias.scope" | "noalias" | "noundef")
        || matches!(
            kind,
            "invariant.load" | "llvm.access.group" | "dereferenceable" | "dereferenceable_or_null"
        )
}

impl Function<'_> {
    /// Gives `out` the annotations of `inst`, and returns what its metadata adds to its behaviour.
    #[inline]
    pub(super) fn describe_metadata(
        &self,
        inst: Instruction<'_>,
        out: &mut Description<Value>,
    ) -> Behavior {
        match inst.data.syntax.attachments.range().is_empty() {
            true => Behavior::PURE,
            false => self.describe_annotations(inst, String::new(), out),
        }
    }

    /// The same, where `inst` has these further `annotations`.
    pub(super) fn describe_annotations(
        &self,
        inst: Instruction<'_>,
        mut annotations: String,
        out: &mut Description<Value>,
    ) -> Behavior {
        let (span, mut behavior) = (inst.data.syntax.attachments, Behavior::PURE);
        let mut note = |kind, node| {
            behavior |= self.behavior_of_kind(kind);
            if !is_harmless(kind) {
                annotations.extend([kind, node, " "]);
            }
        };
        // Most have one numbered node, and starting a lexer is not free.
        let only = self
            .module()
            .slice(span)
            .strip_prefix(", !")
            .and_then(|it| it.split_at_checked(it.bytes().position(|it| it == b' ')?));
        match only.filter(|(_, node)| node.bytes().skip(2).all(|it| it.is_ascii_digit())) {
            Some((kind, node)) => note(kind, &node[1..]),
            None => inst.attachments().for_each(|(kind, node)| note(kind, node)),
        }
        if !annotations.is_empty() {
            out.annotations(self.module().cache().texts.number(&annotations));
        }
        behavior
    }

    /// Whether metadata of this `kind` must be dropped if its instruction is speculated.
    pub(crate) fn is_local_promise(&self, kind: &str) -> bool {
        self.behavior_of_kind(kind).contains(Behavior::LOCAL_PROMISES)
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
