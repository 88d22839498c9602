//! A cursor over tokens.

use meetpoint_text::Span;

use super::lexer::{Kind, Lexer, Token};
use super::search::group_end;
use crate::error::{ErrorKind, Parsed, SyntaxError};
use crate::name::Name;

/// The longest piece of the text that a message quotes, in bytes.
const QUOTED_BYTES: usize = 40;

/// A cursor with one token in view. Copy it to look further ahead.
#[derive(Clone, Copy)]
pub(crate) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(crate) token: Token,
    /// Where the last token that was consumed ends.
    pub(crate) consumed: usize,
}

impl<'a> Parser<'a> {
    #[inline]
    pub(crate) fn new(text: &'a str, within: Span) -> Self {
        Self::starting_at(0, text, within)
    }

    /// For a `text` whose first byte has the offset `base`.
    #[inline]
    pub(crate) fn starting_at(base: usize, text: &'a str, within: Span) -> Self {
        let mut lexer = Lexer::starting_at(base, text, within);
        Self { token: lexer.next(), lexer, consumed: within.start() }
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        self.token.kind
    }

    /// The text of the token in view.
    #[inline]
    pub(crate) fn text(&self) -> &'a str {
        self.lexer.between(self.token.start, self.token.end)
    }

    #[inline]
    pub(crate) fn slice(&self, span: Span) -> &'a str {
        if span.range().is_empty() { "" } else { self.lexer.between(span.start(), span.end()) }
    }

    /// What has been consumed from `start` on, which may be nothing.
    #[inline]
    pub(crate) fn since(&self, start: usize) -> Span {
        Span::new(start.min(self.consumed), self.consumed)
    }

    /// Whether a line ends between the last token and the one in view.
    pub(crate) fn is_on_new_line(&self) -> bool {
        self.lexer.between(self.consumed, self.token.start).contains(['\n', '\r'])
    }

    #[inline]
    pub(crate) fn bump(&mut self) -> Span {
        let span = self.token.span();
        self.consumed = self.token.end;
        self.token = self.lexer.next();
        span
    }

    /// Consumes the name in view, and the `=` after it.
    #[inline]
    pub(crate) fn defined_name(&mut self) -> Parsed<Span> {
        let name = self.token.span();
        if self.lexer.text.as_bytes()[self.lexer.at..].starts_with(b" =") {
            (self.lexer.at, self.token.end) = (self.lexer.at + 2, self.token.end + 2);
            self.bump();
            return Ok(name);
        }
        self.bump();
        self.expect("`=`").map(|()| name)
    }

    /// A cursor one token further on.
    #[inline]
    pub(crate) fn ahead(&self) -> Self {
        let mut ahead = *self;
        ahead.bump();
        ahead
    }

    #[inline]
    pub(crate) fn at(&self, mark: u8) -> bool {
        self.kind() == Kind::Mark(mark)
    }

    #[inline]
    pub(crate) fn at_word(&self, word: &str) -> bool {
        self.kind() == Kind::Word && self.text() == word
    }

    #[inline]
    pub(crate) fn at_group(&self) -> bool {
        matches!(self.kind(), Kind::Mark(b'(' | b'[' | b'{' | b'<'))
    }

    #[inline]
    fn eat_if(&mut self, matches: bool) -> bool {
        if matches {
            self.bump();
        }
        matches
    }

    #[inline]
    pub(crate) fn eat(&mut self, mark: u8) -> bool {
        self.eat_if(self.at(mark))
    }

    #[inline]
    pub(crate) fn eat_kind(&mut self, kind: Kind) -> bool {
        self.eat_if(self.kind() == kind)
    }

    #[inline]
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.eat_if(self.at_word(word))
    }

    /// Consumes the mark or word that `quoted` shows between backticks.
    #[inline]
    pub(crate) fn expect(&mut self, quoted: &'static str) -> Parsed<()> {
        let found = match *quoted.as_bytes() {
            [_, mark, _] => self.eat(mark),
            _ => self.eat_word(&quoted[1..quoted.len() - 1]),
        };
        if found { Ok(()) } else { Err(self.unexpected(quoted)) }
    }

    #[inline]
    pub(crate) fn expect_kind(&mut self, kind: Kind, expected: &'static str) -> Parsed<Span> {
        if self.kind() == kind { Ok(self.bump()) } else { Err(self.unexpected(expected)) }
    }

    /// Consumes the token in view or, if it opens a bracket, all up to the matching one.
    pub(crate) fn skip(&mut self) -> Parsed<()> {
        match self.kind() {
            Kind::Mark(open) if self.at_group() => {
                let end = group_end(&self.lexer, open);
                self.lexer.at = end.ok_or_else(|| self.error(ErrorKind::Unclosed("bracket")))?;
                self.token.end = self.lexer.base + self.lexer.at;
            }
            Kind::Mark(b')' | b']' | b'}' | b'>') | Kind::Unclosed | Kind::Invalid | Kind::End => {
                return Err(self.unexpected("a name, a keyword or a constant"));
            }
            _ => {}
        }
        self.bump();
        Ok(())
    }

    /// Consumes a group in parentheses, if one is in view.
    #[inline]
    pub(crate) fn skip_parentheses(&mut self) -> Parsed<()> {
        if self.at(b'(') { self.skip() } else { Ok(()) }
    }

    /// Parses items with commas between them, and the mark `close` after them.
    #[inline]
    pub(crate) fn list(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        if !self.at(close.as_bytes()[1]) {
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
        }
        self.expect(close)
    }

    /// The remaining tokens in a form that ignores spacing and the spelling of names.
    pub(crate) fn tokens(mut self) -> impl Iterator<Item = (Kind, Name<'a>)> {
        std::iter::from_fn(move || {
            let (kind, text) = (self.kind(), self.text());
            self.bump();
            match kind {
                Kind::End => None,
                Kind::Local | Kind::Global => Some((kind, Name::after_sigil(text))),
                _ => Some((kind, Name::bare(text))),
            }
        })
    }

    #[cold]
    pub(crate) fn error(&self, kind: ErrorKind) -> SyntaxError {
        self.error_at(kind, self.token.span())
    }

    #[cold]
    pub(crate) fn error_at(&self, kind: ErrorKind, span: Span) -> SyntaxError {
        SyntaxError::new(kind, span)
    }

    #[cold]
    pub(crate) fn unexpected(&self, expected: &'static str) -> SyntaxError {
        self.error(match self.kind() {
            Kind::Unclosed if self.text().starts_with('/') => ErrorKind::Unclosed("comment"),
            Kind::Unclosed => ErrorKind::Unclosed("string"),
            _ => ErrorKind::Expected { expected, found: self.describe() },
        })
    }

    /// The token in view, for a message.
    pub(crate) fn describe(&self) -> String {
        if self.kind() == Kind::End {
            return "the end of the text".into();
        }
        let shown = &self.text()[..self.text().floor_char_boundary(QUOTED_BYTES)];
        let more = if shown.len() < self.text().len() { "..." } else { "" };
        format!("`{}{more}`", shown.replace(char::is_control, "\u{fffd}"))
    }
}
