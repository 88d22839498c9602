//! A position within one line, and the small tokens that can be taken from it.

use meetpoint_text::Span;

use crate::{Error, ErrorKind};

/// The lines of `within`, without their endings and trailing blanks.
pub(crate) fn lines(text: &str, within: Span) -> impl Iterator<Item = Cursor<'_>> {
    let mut at = within.start();
    let breaks = memchr::memchr_iter(b'\n', &text.as_bytes()[within.range()]);
    breaks.map(move |offset| within.start() + offset).chain([within.end()]).map(move |end| {
        let start = std::mem::replace(&mut at, end + 1);
        let length = text.as_bytes()[start..end].trim_ascii_end().len();
        Cursor { text, at: start, end: start + length }
    })
}

/// The unread rest of a line. It only ever stops next to an ASCII byte, so never inside a character.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    /// The whole file.
    pub(crate) text: &'a str,
    pub(crate) at: usize,
    pub(crate) end: usize,
}

/// Whether `byte` can be part of a keyword, an opcode or a name.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || byte == b'.'
}

/// The same for a register's name, which a dot ends.
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$' | 0x80..)
}

impl<'a> Cursor<'a> {
    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..self.end]
    }

    pub(crate) fn peek(&self) -> Option<u8> {
        self.bytes().first().copied()
    }

    pub(crate) fn starts_with(&self, prefix: &str) -> bool {
        self.bytes().starts_with(prefix.as_bytes())
    }

    /// Whether `prefix` and then a digit come next.
    pub(crate) fn starts_numbered(&self, prefix: &str) -> bool {
        self.starts_with(prefix) && self.bytes().get(prefix.len()).is_some_and(u8::is_ascii_digit)
    }

    /// Whether only a `;` comment, or nothing, is left.
    pub(crate) fn is_done(&self) -> bool {
        matches!(self.peek(), None | Some(b';'))
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let found = self.starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    pub(crate) fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.bytes().iter().take_while(|&&byte| accept(byte)).count();
        &self.text[start..self.at]
    }

    pub(crate) fn word(&mut self) -> &'a str {
        self.take_while(is_word_byte)
    }

    pub(crate) fn number(&mut self) -> Result<u32, Error> {
        let start = self.at;
        match self.take_while(|byte| byte.is_ascii_digit()) {
            "" => Err(self.expected("a number")),
            digits => digits.parse().map_err(|_| self.error_from(start, ErrorKind::NumberTooLarge)),
        }
    }

    pub(crate) fn skip_blanks(&mut self) {
        while self.peek().is_some_and(|byte| byte.is_ascii_whitespace()) {
            self.at += 1;
        }
    }

    /// Skips blanks and `/* comments */`.
    #[inline]
    pub(crate) fn skip_trivia(&mut self) -> Result<(), Error> {
        self.skip_blanks();
        while self.starts_with("/*") {
            self.skip_enclosed("/*", "*/", "comment")?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Eats `token` and the trivia after it.
    pub(crate) fn eat_token(&mut self, token: &str) -> Result<bool, Error> {
        let found = self.eat(token);
        if found {
            self.skip_trivia()?;
        }
        Ok(found)
    }

    fn skip_enclosed(&mut self, open: &str, close: &str, what: &'static str) -> Result<(), Error> {
        let inside = self.rest()[open.len()..].find(close);
        let inside = inside.ok_or_else(|| self.error(ErrorKind::Unclosed(what)))?;
        self.at += open.len() + inside + close.len();
        Ok(())
    }

    /// Skips a byte, or a whole quotation.
    fn skip_atom(&mut self) -> Result<(), Error> {
        match self.peek() {
            Some(b'"') => self.skip_enclosed("\"", "\"", "quote"),
            Some(b'`') => self.skip_enclosed("`", "`", "quote"),
            _ => {
                self.at += 1;
                Ok(())
            }
        }
    }

    /// At a `(`, skips past its partner and returns what lies between them.
    pub(crate) fn parenthesized(&mut self) -> Result<&'a str, Error> {
        let (open, mut depth) = (*self, 0_usize);
        loop {
            match self.peek() {
                None => return Err(open.error(ErrorKind::Unclosed("parenthesis"))),
                Some(b'(') => depth += 1,
                Some(b')') => depth -= 1,
                Some(_) => {}
            }
            self.skip_atom()?;
            if depth == 0 {
                return Ok(&self.text[open.at + 1..self.at - 1]);
            }
        }
    }

    /// Takes text of any form up to the next `,`, `::`, `{` or comment that nothing encloses.
    pub(crate) fn item(&mut self) -> Result<&'a str, Error> {
        let (start, mut end) = (self.at, self.at);
        loop {
            self.skip_trivia()?;
            match self.peek() {
                None | Some(b',' | b';' | b'{' | b'}' | b')') => break,
                Some(b':') if self.starts_with("::") => break,
                Some(b'(') => drop(self.parenthesized()?),
                Some(b'<') if self.starts_with("<mcsymbol ") => self.skip_symbol()?,
                Some(_) => self.skip_atom()?,
            }
            end = self.at;
        }
        self.at = end;
        Ok(&self.text[start..end])
    }

    /// Skips `<mcsymbol NAME>`, whose name may hold commas and colons.
    fn skip_symbol(&mut self) -> Result<(), Error> {
        let open = *self;
        while !self.eat(">") {
            if self.peek().is_none() {
                return Err(open.error(ErrorKind::Unclosed("symbol")));
            }
            self.skip_atom()?;
        }
        Ok(())
    }

    pub(crate) fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    pub(crate) fn error_from(&self, start: usize, kind: ErrorKind) -> Error {
        Error::new(kind, self.text, self.span_from(start))
    }

    /// An error at the next word or character.
    pub(crate) fn error(&self, kind: ErrorKind) -> Error {
        let mut after = *self;
        if after.word().is_empty() && after.peek().is_some() {
            after.at += 1;
        }
        after.error_from(self.at, kind)
    }

    pub(crate) fn expected(&self, what: &'static str) -> Error {
        self.error(ErrorKind::Expected { expected: what })
    }
}
