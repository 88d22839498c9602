//! The few tokens of an instruction that the analyses need. Constants and symbols are passed over.

use meetpoint_text::Span;

use crate::{Error, ErrorKind};

#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    /// `%r7`, and the same with its variable: `%r7(sum)`.
    Pseudo {
        key: &'a str,
        spelling: &'a str,
    },
    /// `.L3`, without the dot.
    Label(&'a str),
    /// What stands between two quotes.
    String(&'a str),
    /// `<-`
    Arrow,
    Comma,
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Replaces `tokens` with those in `within`.
pub(super) fn scan<'a>(
    text: &'a str,
    within: Span,
    tokens: &mut Vec<(Token<'a>, Span)>,
) -> Result<(), Error> {
    tokens.clear();
    let bytes = &text.as_bytes()[..within.end()];
    let name_end = |at: usize| at + bytes[at..].iter().take_while(|&&b| is_name_byte(b)).count();
    let mut at = within.start();
    while at < bytes.len() {
        let error = |kind| Error::new(kind, text, Span::new(at, at + 1));
        let (token, end) = match bytes[at..] {
            [b'%', ..] => {
                let key = &text[at..name_end(at + 1)];
                if !is_pseudo(key) {
                    return Err(error(ErrorKind::Expected {
                        expected: "a pseudo-register such as `%r1`",
                    }));
                }
                let mut end = at + key.len();
                if bytes.get(end) == Some(&b'(') && bytes.get(name_end(end + 1)) == Some(&b')') {
                    end = name_end(end + 1) + 1;
                }
                (Token::Pseudo { key, spelling: &text[at..end] }, end)
            }
            [b'.', b'L', ..] => (Token::Label(&text[at + 1..name_end(at + 1)]), name_end(at + 1)),
            [b'"', ..] => {
                let close = closing_quote(bytes, at + 1);
                let close = close.ok_or_else(|| error(ErrorKind::Unclosed("string")))?;
                (Token::String(&text[at + 1..close]), close + 1)
            }
            [b'<', b'-', ..] => (Token::Arrow, at + 2),
            [b',', ..] => (Token::Comma, at + 1),
            _ => {
                at += 1;
                continue;
            }
        };
        tokens.push((token, Span::new(at, end)));
        at = end;
    }
    Ok(())
}

fn is_pseudo(key: &str) -> bool {
    let number = ["%r", "%phi", "%arg"].iter().find_map(|prefix| key.strip_prefix(prefix));
    number.is_some_and(|number| !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit()))
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}
