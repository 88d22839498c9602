//! Byte ranges of source text.

use std::ops::Range;

/// The longest text that a [`Span`] can point into. Readers refuse anything longer.
pub const MAX_TEXT_BYTES: usize = u32::MAX as usize;

/// A range of bytes in the text that a reader was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The bytes from `start` up to, but not including, `end`.
    ///
    /// # Panics
    ///
    /// Unless `start <= end <= MAX_TEXT_BYTES`.
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        assert!(start <= end && end <= MAX_TEXT_BYTES, "a span must run forwards and fit 32 bits");
        Self { start: start as u32, end: end as u32 }
    }

    /// The offset of the first byte.
    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The offset just past the last byte.
    #[inline]
    pub fn end(self) -> usize {
        self.end as usize
    }

    /// The span as a range, for slicing the text.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}
