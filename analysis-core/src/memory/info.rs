//! The queries of alias analysis.

use alloc::sync::Arc;
use core::fmt;

use super::pointers::Object;
use super::{Aliases, Iteration, Place};
use crate::code::{Analyses, Code, Snapshot};
use crate::meaning::Semantics;
use crate::{Cfg, Numbering};

/// Which accesses may overlap, and which objects have escaped where.
///
/// ```
/// use meetpoint::code::Analyses;
/// use meetpoint::memory::Separation;
/// # use meetpoint_reference::poison::Program;
///
/// let code: Program = "b0: store 0 v0; v3 = load 1; v4 = load 0; return v4".parse()?;
/// let aliases = Analyses::new(&code).alias_info();
///
/// assert!(aliases.may_overlap(2, 4));
/// assert!(!aliases.may_overlap(2, 3));
/// assert!(aliases.separation(&aliases.places(2)[0], &aliases.places(3)[0]).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct AliasInfo<B: Numbering, I: Numbering, V: Numbering> {
    code: Snapshot<B, I, V>,
    aliases: Arc<Aliases>,
}

/// The type of [`AliasInfo`] for the IR `C`.
pub type AliasInfoOf<C> =
    AliasInfo<<C as Cfg>::Numbering, <C as Code>::InstNumbering, <C as Code>::ValueNumbering>;

/// Why two places share no byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Separation {
    /// They lie in different objects.
    Objects,
    /// One lies in an object that had not escaped when the other's pointer was made.
    NotEscaped,
    /// One is written, and the other never changes.
    Constant,
    /// They lie in different regions.
    Regions,
    /// They cover different offsets from one anchor.
    Offsets,
    /// Their [tags](crate::meaning::AliasTags) give them different types.
    Types,
    /// Their tags put one outside a scope that the other is inside.
    Scopes,
}

impl<C: Semantics + ?Sized> Analyses<'_, C> {
    /// Alias and escape analysis.
    pub fn alias_info(&self) -> AliasInfoOf<C> {
        AliasInfo { code: self.snapshot(), aliases: self.aliases().clone() }
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> AliasInfo<B, I, V> {
    /// All that `inst` may read or write. A load, a store or a fill has one place, and a copy has its target
    /// and then its source, unless they have other effects. An instruction that is new has none.
    #[inline]
    pub fn places(&self, inst: I::Id) -> &[Place] {
        self.code.inst(inst).map_or(&[], |inst| self.aliases.of(inst))
    }

    /// Whether any run of `a` and any run of `b`, in one run of the function, may access the same byte.
    pub fn may_overlap(&self, a: I::Id, b: I::Id) -> bool {
        let is_near = |a| self.places(b).iter().any(|b| self.separation(a, b).is_none());
        self.code.inst(a).and(self.code.inst(b)).is_none() || self.places(a).iter().any(is_near)
    }

    /// Why `a` and `b` never share a byte, if that is known.
    #[inline]
    pub fn separation(&self, a: &Place, b: &Place) -> Option<Separation> {
        self.aliases.separation(a, b, Iteration::Any(self.code.body()))
    }

    /// Likewise, for two accesses between which no anchor of both is computed again. That is so if no
    /// back edge lies between them, or if they are in a loop and either address comes from outside it.
    #[inline]
    pub fn separation_in_one_iteration(&self, a: &Place, b: &Place) -> Option<Separation> {
        self.aliases.separation(a, b, Iteration::Same)
    }

    /// Any part of the object that `pointer` points into.
    #[inline]
    pub fn object_of(&self, pointer: V::Id) -> Place {
        let object = self.code.value(pointer).and_then(|it| self.aliases.objects.get(it));
        Place::all_of(object.copied().unwrap_or(Object::Everything), false)
    }

    /// Whether code that is not given the address of `place` may reach it once `inst` has started. Only a
    /// slot, a new allocation and an argument that is its [own object](crate::meaning::Argument) can be
    /// out of such reach.
    #[inline]
    pub fn has_escaped(&self, place: &Place, inst: I::Id) -> bool {
        let known = place.start.object.local().zip(self.code.inst(inst));
        known.is_none_or(|(local, inst)| self.aliases.escapes.has_escaped(local, inst))
    }

    /// Whether it [has escaped](Self::has_escaped) anywhere.
    #[inline]
    pub fn escapes(&self, place: &Place) -> bool {
        place.start.object.local().is_none_or(|local| self.aliases.escapes.is_captured(local))
    }

    /// Why such an object [has escaped](Self::has_escaped): an instruction that captures its address, or
    /// that mixes it with others. It takes linear time.
    pub fn capture_before(&self, place: &Place, inst: I::Id) -> Option<I::Id> {
        let (local, inst) = place.start.object.local().zip(self.code.inst(inst))?;
        Some(self.code.id(self.aliases.escapes.witness(self.code.body(), local, inst)?))
    }
}

impl<B: Numbering, I: Numbering, V: Numbering> fmt::Debug for AliasInfo<B, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AliasInfo").finish_non_exhaustive()
    }
}
