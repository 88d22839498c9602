//! Some bytes that an instruction accesses.

use core::ops::Range;

use super::pointers::{Object, Pointer};
use crate::index::{Packed, index_type};

index_type! {
    /// Alias tags. Equal ones have equal numbers.
    Tag
}

/// Memory that an instruction may read or write, with its chain of addresses followed.
///
/// It lies in an *object*, at a constant offset from an *anchor*: the object's start, or the nearest value
/// in that chain that is no constant step from another. It means something only to the
/// [`AliasInfo`](super::AliasInfo) that gave it, and to a search of the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub(super) start: Pointer,
    /// None for any part of the object.
    pub(super) size: Option<u32>,
    pub(super) region: Option<u32>,
    pub(super) tag: Packed<Tag>,
    pub(super) is_read: bool,
    pub(super) is_written: bool,
}

impl Place {
    pub(super) fn all_of(object: Object, is_written: bool) -> Self {
        let (start, tag) = (Pointer::anywhere_in(object), Packed::NONE);
        Self { start, size: None, region: None, tag, is_read: true, is_written }
    }

    /// How many bytes it has, unless it is any part of its object.
    #[inline]
    pub fn size(&self) -> Option<u32> {
        self.size
    }

    /// Whether what it holds may be read.
    #[inline]
    pub fn is_read(&self) -> bool {
        self.is_read
    }

    /// Whether it may be written.
    #[inline]
    pub fn is_written(&self) -> bool {
        self.is_written
    }

    /// If it lies in a stack slot of which a run has only one: a number that tells that from the others.
    #[inline]
    pub fn slot(&self) -> Option<u32> {
        if let Object::Slot(local) = self.start.object { Some(local.0) } else { None }
    }

    /// Whether it may be any memory at all, even a slot that never escapes.
    #[inline]
    pub fn is_everything(&self) -> bool {
        self.start.object == Object::Everything
    }

    /// Whether it is the same bytes whenever its instruction runs.
    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.size.is_some() && self.start.anchor.get().is_none()
    }

    /// Its bytes, counted from the start of `other`, if the two have sizes and one anchor. That holds while
    /// the anchor is not computed again.
    #[inline]
    pub fn bytes_from(&self, other: &Self) -> Option<Range<i64>> {
        let (a, b) = (self.start, other.start);
        let has_one_anchor =
            a.anchor == b.anchor && (a.anchor.get().is_some() || a.object == b.object);
        let size = other.size.and(self.size).filter(|_| has_one_anchor)?;
        let start = i64::from(a.offset) - i64::from(b.offset);
        Some(start..start + i64::from(size))
    }

    /// Likewise, if it lies within `other`.
    #[inline]
    pub fn bytes_within(&self, other: &Self) -> Option<Range<u32>> {
        let Range { start, end } = self.bytes_from(other)?;
        (0 <= start && end <= other.size?.into()).then_some(start as u32..end as u32)
    }

    /// Some of its `bytes`, without the tags of the instruction that accessed them.
    #[must_use]
    pub fn part(self, bytes: Range<u32>) -> Self {
        let start = self
            .size
            .filter(|&size| bytes.end <= size)
            .and(self.start.plus(Some(bytes.start.into())));
        let (size, tag) = (start.map(|_| bytes.len() as u32), Packed::NONE);
        Self { start: start.unwrap_or(Pointer::anywhere_in(self.start.object)), size, tag, ..self }
    }
}
