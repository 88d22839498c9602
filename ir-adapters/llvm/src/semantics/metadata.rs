//! What the metadata attached to an instruction promises.

use meetpoint::meaning::{Behavior, Description};

use super::bounds::Bounds;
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
        let mut behavior = Behavior::PURE;
        for (kind, node) in inst.attachments() {
            behavior |= self.behavior_of_kind(kind);
            if !out.is_brief() && !is_harmless(kind) {
                annotations.extend([kind, node, " "]);
                if kind == "range" {
                    self.describe_bounds(inst, self.module().range(node), out);
                } else if kind == "nonnull" {
                    out.bounded(1, u64::MAX);
                }
            }
        }
        if !annotations.is_empty() {
            out.annotations(self.module().cache().texts.number(&annotations));
        }
        behavior
    }

    /// Gives `out` the `bounds` of the result of `inst`, and tells whether it has those.
    pub(super) fn describe_bounds(
        &self,
        inst: Instruction<'_>,
        bounds: Option<Bounds>,
        out: &mut Description<Value>,
    ) -> bool {
        let ends = bounds.and_then(|bounds| bounds.for_type(self.type_of(inst.result()?)));
        ends.map(|(low, high)| out.bounded(low, high)).is_some()
    }

    /// Gives `out` what the access `inst` promises about those that it may overlap.
    #[inline]
    pub(super) fn describe_tags(&self, inst: Instruction<'_>, out: &mut Description<Value>) {
        if inst.data.syntax.attachments.range().is_empty() || out.is_brief() {
            return;
        }
        let (mut tags, mut inside, mut outside) = (None, 0, 0);
        for (kind, node) in inst.attachments() {
            match kind {
                "tbaa" => tags = Some(self.module().type_tag(node)),
                "alias.scope" => inside = self.scope_bits(node).0,
                "noalias" => outside = self.scope_bits(node).1,
                _ => {}
            }
        }
        if tags.is_some() || inside | outside != 0 {
            out.tagged(tags.unwrap_or_default().in_scopes(inside, outside));
        }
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
