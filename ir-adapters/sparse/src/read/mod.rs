//! The reader. `lines` sorts a dump's lines by kind, and `body` reads those of one function.

mod body;
mod lines;
mod tokens;

use meetpoint_text::{MAX_TEXT_BYTES, Span};

use crate::{Definition, Error, ErrorKind};
pub(crate) use body::function;
use lines::{LineKind, Lines};

/// Splits a dump at the lines that name a function.
pub(crate) fn definitions(text: &str) -> Result<Vec<Definition<'_>>, Error> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new(ErrorKind::TextTooLong, text, Span::default()));
    }
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut definitions = Vec::<Definition<'_>>::new();
    let mut stray = None;
    for line in Lines::new(text, Span::new(start, text.len())) {
        let line = line?;
        let name = match line.kind {
            LineKind::Name(name) => name,
            LineKind::Label(_) if definitions.is_empty() => "",
            LineKind::Noise => continue,
            _ => {
                stray.get_or_insert(line.span);
                continue;
            }
        };
        if let Some(previous) = definitions.last_mut() {
            previous.span = Span::new(previous.span.start(), line.span.start());
        }
        definitions.push(Definition { text, name, span: Span::new(line.span.start(), text.len()) });
    }
    match stray {
        Some(span) if definitions.is_empty() => {
            let kind = ErrorKind::Expected("a function as `sparse -fdump-ir` prints it");
            Err(Error::new(kind, text, span))
        }
        _ => Ok(definitions),
    }
}

/// Finds Sparse's dying words, which explain a damaged function better than its first fault does.
pub(crate) fn abandonment(definition: &Definition<'_>) -> Option<Error> {
    const MESSAGE: &str = "instruction buffer overflowed";
    let start = definition.span.start() + definition.text[definition.span.range()].find(MESSAGE)?;
    Some(Error::new(ErrorKind::Abandoned, definition.text, Span::new(start, start + MESSAGE.len())))
}
