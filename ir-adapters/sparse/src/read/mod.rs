//! The reader. `lines` sorts a dump's lines by kind, and `body` reads those of one function.

mod body;
mod lines;
mod tokens;

use meetpoint_text::{MAX_TEXT_BYTES, Span, lone_carriage_return};

use crate::{Error, ErrorKind, FunctionText};
pub(crate) use body::function;
use lines::{LineKind, Lines};

/// Splits a dump at the lines that name a function.
pub(crate) fn definitions(text: &str) -> Result<Vec<FunctionText<'_>>, Error> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new(ErrorKind::TextTooLong, text, Span::default()));
    }
    if let Some(span) = lone_carriage_return(text) {
        let expected = "a line feed after this carriage return";
        return Err(Error::new(ErrorKind::Expected { expected }, text, span));
    }
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut definitions = Vec::<FunctionText<'_>>::new();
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
        definitions.push(FunctionText {
            text,
            name,
            span: Span::new(line.span.start(), text.len()),
        });
    }
    match stray {
        Some(span) if definitions.is_empty() => {
            let kind =
                ErrorKind::Expected { expected: "a function as `sparse -fdump-ir` prints it" };
            Err(Error::new(kind, text, span))
        }
        _ => Ok(definitions),
    }
}

/// Finds Sparse's dying words, which explain a damaged function better than its first fault does.
pub(crate) fn abandonment(definition: &FunctionText<'_>) -> Option<Error> {
    const MESSAGE: &str = "instruction buffer overflowed";
    let start = definition.span.start() + definition.text[definition.span.range()].find(MESSAGE)?;
    Some(Error::new(ErrorKind::Abandoned, definition.text, Span::new(start, start + MESSAGE.len())))
}
