//! The text of the functions that have been written back.
//!
//! It is addressed by the offsets beyond the module's own text, so one [`Span`] serves both, and
//! whatever reads an instruction need not know where it came from. Each text is kept once. Reading
//! takes no lock, since functions are edited in parallel.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use meetpoint_text::{MAX_TEXT_BYTES, Span};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct AddedText {
    /// The pieces by rising offset. Page `n` has room for 2ⁿ, so that none ever moves.
    pages: [OnceLock<Box<[OnceLock<Piece>]>>; 32],
    index: Mutex<Index>,
}

struct Piece {
    start: usize,
    text: Arc<str>,
}

#[derive(Default)]
struct Index {
    spans: FxHashMap<Arc<str>, Span>,
    end: usize,
}

impl AddedText {
    /// Where `text` lies, somewhere beyond the offset `floor`. `None` once offsets run out.
    pub(super) fn add(&self, text: &str, floor: usize) -> Option<Span> {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&span) = index.spans.get(text) {
            return Some(span);
        }
        // With a gap, an empty span at the end of one piece is not also at the start of the next.
        let start = index.end.max(floor).checked_add(1)?;
        index.end = start.checked_add(text.len()).filter(|&end| end <= MAX_TEXT_BYTES)?;
        let (span, text) = (Span::new(start, index.end), Arc::<str>::from(text));
        let number = index.spans.len() + 1;
        let room = 1 << number.ilog2();
        let page = self.pages[number.ilog2() as usize]
            .get_or_init(|| (0..room).map(|_| OnceLock::new()).collect());
        page[number - room].get_or_init(|| Piece { start, text: text.clone() });
        index.spans.insert(text, span);
        Some(span)
    }

    /// The piece that holds `offset`, and the offset at which it starts.
    ///
    /// # Panics
    ///
    /// If no piece starts at or before `offset`.
    #[cold]
    pub(super) fn piece_at(&self, offset: usize) -> (&str, usize) {
        let is_before = |slot: &OnceLock<Piece>| slot.get().is_some_and(|it| it.start <= offset);
        let pages = self.pages.iter().map_while(OnceLock::get);
        let page = pages.take_while(|page| is_before(&page[0])).last();
        let piece = page.and_then(|page| page[page.partition_point(is_before) - 1].get());
        piece.map(|piece| (&*piece.text, piece.start)).expect("a span of this module")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_piece_is_found_again_and_kept_once() {
        let added = AddedText::default();
        let spans: Vec<_> = (0..100).map(|n| added.add(&n.to_string(), 50).unwrap()).collect();
        for (n, span) in spans.into_iter().enumerate() {
            assert_eq!(added.add(&n.to_string(), 50), Some(span));
            assert_eq!(added.piece_at(span.end()), (&*n.to_string(), span.start()));
        }
        assert_eq!(added.add("long", MAX_TEXT_BYTES - 4), None);
    }
}
