//! YAML's scalars, as far as function names need them.

use std::borrow::Cow;

/// The plain or quoted scalar that fills `text`, unless its quote is never closed.
pub(crate) fn scalar(text: &str) -> Option<Cow<'_, str>> {
    match text.bytes().next() {
        Some(b'\'') => single_quoted(&text[1..]).map(Cow::Owned),
        Some(b'"') => double_quoted(&text[1..]).map(Cow::Owned),
        _ => Some(Cow::Borrowed(without_comment(text))),
    }
}

pub(super) fn without_comment(text: &str) -> &str {
    let starts_comment = |&at: &usize| at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace();
    let comment = memchr::memchr_iter(b'#', text.as_bytes()).find(starts_comment);
    text[..comment.unwrap_or(text.len())].trim_ascii_end()
}

fn single_quoted(mut text: &str) -> Option<String> {
    let mut name = String::new();
    loop {
        let (before, after) = text.split_once('\'')?;
        name.push_str(before);
        let Some(after) = after.strip_prefix('\'') else { return Some(name) };
        name.push('\'');
        text = after;
    }
}

fn double_quoted(text: &str) -> Option<String> {
    let (mut name, mut chars) = (String::new(), text.chars());
    loop {
        name.push(match chars.next()? {
            '"' => return Some(name),
            '\\' => escaped(&mut chars)?,
            plain => plain,
        });
    }
}

fn escaped(chars: &mut std::str::Chars<'_>) -> Option<char> {
    let letter = chars.next()?;
    let mut code = |digits| {
        let code = u32::from_str_radix(&chars.take(digits).collect::<String>(), 16);
        code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    };
    Some(match letter {
        'x' => code(2),
        'u' => code(4),
        'U' => code(8),
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        'e' => '\x1b',
        'N' => '\u{85}',
        '_' => '\u{a0}',
        'L' => '\u{2028}',
        'P' => '\u{2029}',
        itself => itself,
    })
}
