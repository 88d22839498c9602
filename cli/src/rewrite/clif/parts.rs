//! Where the parts of a `.clif` file lie. The format is free-form, and Cranelift's reader gives only
//! line numbers.

use meetpoint_text::Span;

#[derive(Default)]
pub struct File {
    /// The `test`, `set` and `target` lines.
    pub commands: Vec<Span>,
    pub functions: Vec<Parts>,
}

#[derive(Default)]
pub struct Parts {
    /// From `function` to the closing brace.
    pub whole: Span,
    /// Each declaration of the preamble, such as `ss0 = explicit_slot 4`.
    pub declarations: Vec<Span>,
    /// Where the first block starts.
    pub body: usize,
    /// The comments from there to the closing brace.
    pub comments: Vec<Span>,
}

impl File {
    /// Cranelift's reader must have accepted `text`.
    pub fn new(text: &str) -> Self {
        let (mut file, mut tokens) = (Self::default(), Tokens { text, next: 0 });
        while let Some((token, span)) = tokens.next() {
            match token {
                "function" => file.functions.push(Parts::new(span.start(), &mut tokens)),
                "test" | "set" | "target" => {
                    tokens.skip_to(|c| c == '\n');
                    file.commands.push(Span::new(span.start(), tokens.next));
                }
                _ => {}
            }
        }
        file
    }
}

impl Parts {
    fn new(start: usize, tokens: &mut Tokens<'_>) -> Self {
        let (mut parts, mut body) = (Self::default(), None);
        while let Some((token, span)) = tokens.next() {
            let kind = token.trim_end_matches(|c: char| c.is_ascii_digit());
            if token == "}" {
                break;
            } else if token.starts_with(';') {
                parts.comments.extend(body.and(Some(span)));
            } else if body.is_some() || kind == "block" {
                body.get_or_insert(span.start());
            } else if (kind != token || token == "stack_limit") && tokens.is_at("=") {
                parts.declarations.push(span);
            } else if let Some(last) = parts.declarations.last_mut() {
                *last = Span::new(last.start(), span.end());
            }
        }
        Self { whole: Span::new(start, tokens.next), body: body.unwrap_or(tokens.next), ..parts }
    }
}

/// Comments, strings, words and single signs.
#[derive(Clone)]
struct Tokens<'t> {
    text: &'t str,
    next: usize,
}

impl Tokens<'_> {
    fn skip_to(&mut self, is_end: impl Fn(char) -> bool) {
        let rest = &self.text[self.next..];
        self.next += rest.find(is_end).unwrap_or(rest.len());
    }

    fn is_at(&self, expected: &str) -> bool {
        let next = self.clone().find(|(token, _)| !token.starts_with(';'));
        next.is_some_and(|(token, _)| token == expected)
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = (&'t str, Span);

    fn next(&mut self) -> Option<Self::Item> {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.skip_to(|c| !c.is_whitespace());
        let (start, first) = (self.next, self.text[self.next..].chars().next()?);
        self.next += first.len_utf8();
        if first == ';' {
            self.skip_to(|c| c == '\n');
        } else if first == '"' {
            self.skip_to(|c| c == '"');
            self.next = self.text.len().min(self.next + 1);
        } else if first == '%' || is_in_word(first) {
            self.skip_to(|c| !is_in_word(c));
        }
        Some((&self.text[start..self.next], Span::new(start, self.next)))
    }
}
