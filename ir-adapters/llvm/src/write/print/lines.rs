//! Replacing and removing text so that the lines around it keep their layout.

use meetpoint_text::{Edits, Span};

use crate::syntax::is_name_byte;

const BLANKS: [char; 2] = [' ', '\t'];

/// Edits to a text, in whole lines where the text has one instruction to a line.
pub(crate) struct Lines<'a> {
    text: &'a str,
    edits: Edits,
}

/// The line ending of the first line in `text`.
pub(crate) fn newline_of(text: &str) -> &'static str {
    match text.find('\n') {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Whether a token that has this byte at its end would run into another such.
pub(super) fn sticks(byte: Option<u8>) -> bool {
    byte.is_some_and(|byte| is_name_byte(byte) || byte == b'"')
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, edits: Edits::new() }
    }

    /// The start of the line, if only blanks stand between it and `offset`.
    fn line_start(&self, offset: usize) -> Option<usize> {
        let before = self.text[..offset].trim_end_matches(BLANKS);
        before.ends_with('\n').then_some(before.len())
    }

    /// The offset of the first byte from `offset` on that is not a blank.
    fn after_blanks(&self, offset: usize) -> usize {
        self.text.len() - self.text[offset..].trim_start_matches(BLANKS).len()
    }

    /// Puts `text` in place of `span`, with a blank where it would run into a neighbour, as `7`
    /// would in `i32%x`.
    #[inline]
    pub(crate) fn replace(&mut self, span: Span, text: &str) {
        let before =
            sticks(self.text[..span.start()].bytes().next_back()) && sticks(text.bytes().next());
        let after = sticks(self.text[span.end()..].bytes().next());
        if before || after {
            let blank = |is_needed| if is_needed { " " } else { "" };
            self.edits.replace(span, &[blank(before), text, blank(after)].concat());
        } else {
            self.edits.replace(span, text);
        }
    }

    /// Appends the part `within` of the text to `out`, with the edits made.
    pub(crate) fn apply(self, within: Span, out: &mut String) {
        self.edits.apply(self.text, within, out);
    }

    /// Removes an instruction, with its line unless that holds more.
    pub(crate) fn remove(&mut self, span: Span) {
        let end = self.after_blanks(span.end());
        let newline = ["\n", "\r\n"].into_iter().find(|&nl| self.text[end..].starts_with(nl));
        match (self.line_start(span.start()), newline) {
            (Some(start), Some(newline)) => {
                self.edits.remove(Span::new(start, end + newline.len()))
            }
            // A blank, so that the tokens on either side cannot run together.
            _ => self.edits.replace(Span::new(span.start(), end), " "),
        }
    }
}
