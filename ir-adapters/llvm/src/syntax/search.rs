//! Moving to the next token of interest without reading those before it.
//!
//! Both searches test many bytes at once for the few that can matter, and stop at every string and
//! comment on the way, so they see exactly the tokens that the lexer would.

use super::lexer::{Kind, Lexer, is_name_byte};
use crate::Opcode;

const LANES: usize = 16;

/// The first offset from `at` where `test` holds for the byte there and the two after it.
///
/// `test` must not branch, so that the inner loop compiles to vector instructions.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, test: impl Fn(u8, u8, u8) -> bool) -> Option<usize> {
    while let Some(window) = bytes[at..].first_chunk::<{ LANES + 2 }>() {
        let mut hits = [0; LANES];
        for lane in 0..LANES {
            hits[lane] = u8::from(test(window[lane], window[lane + 1], window[lane + 2])) * 0xff;
        }
        let hits = u128::from_le_bytes(hits);
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        at += LANES;
    }
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
    (at..bytes.len()).find(|&at| test(byte(at), byte(at + 1), byte(at + 2)))
}

#[inline(always)]
fn may_hide_tokens(byte: u8) -> bool {
    (byte == b'"') | (byte == b';') | (byte == b'/')
}

/// Steps over the string or comment at `at`. `None` if it is not closed.
#[inline]
fn skip_hidden(lexer: &Lexer<'_>, at: usize) -> Option<usize> {
    match lexer.text.as_bytes()[at..] {
        [b'"', ..] => lexer.string_end(at),
        [b';', ..] | [b'/', b'*', ..] => lexer.comment_end(at),
        _ => Some(at + 1),
    }
}

/// The offset after the bracket that closes `open`, which the lexer has just read.
pub(super) fn group_end(lexer: &Lexer<'_>, open: u8) -> Option<usize> {
    let close = if open == b'(' { b')' } else { open + 2 };
    let (bytes, mut at, mut depth) = (lexer.text.as_bytes(), lexer.at, 1_usize);
    while depth > 0 {
        at = find(bytes, at, |a, _, _| (a == open) | (a == close) | may_hide_tokens(a))?;
        if may_hide_tokens(bytes[at]) {
            at = skip_hidden(lexer, at)?;
        } else {
            depth = if bytes[at] == open { depth + 1 } else { depth - 1 };
            at += 1;
        }
    }
    Some(at)
}

/// Every terminator's keyword holds one of `br`, `wi`, `ok`, `ret`, `res` and `rea`.
#[inline(always)]
fn may_be_in_terminator(a: u8, b: u8, c: u8) -> bool {
    (a == b'b') & (b == b'r')
        | (a == b'w') & (b == b'i')
        | (a == b'o') & (b == b'k')
        | (a == b'r') & (b == b'e') & ((c == b't') | (c == b's') | (c == b'a'))
}

/// What may show where a block ends, and its offset.
pub(crate) enum Landmark {
    Terminator(usize),
    /// It may end a label, or a field's name in brackets.
    Colon(usize),
}

/// The next terminator's keyword or colon.
pub(crate) fn next_landmark(mut lexer: Lexer<'_>) -> Option<Landmark> {
    let bytes = lexer.text.as_bytes();
    loop {
        let hit = find(bytes, lexer.at, |a, b, c| {
            (a == b':') | may_hide_tokens(a) | may_be_in_terminator(a, b, c)
        })?;
        if bytes[hit] == b':' {
            return Some(Landmark::Colon(hit));
        } else if may_hide_tokens(bytes[hit]) {
            lexer.at = skip_hidden(&lexer, hit)?;
            continue;
        }
        // The byte before a run of name bytes is a blank, or the start of a token such as a sigil.
        let before = bytes[lexer.at..hit].iter().rposition(|&byte| !is_name_byte(byte));
        lexer.at += before.unwrap_or(0);
        while lexer.at <= hit {
            let token = lexer.next();
            let opcode = || Opcode::from_keyword(&lexer.text[token.start..token.end]);
            match token.kind {
                Kind::Label => return Some(Landmark::Colon(token.end - 1)),
                Kind::Word if opcode().is_some_and(Opcode::is_terminator) => {
                    return Some(Landmark::Terminator(token.start));
                }
                _ => {}
            }
        }
    }
}
