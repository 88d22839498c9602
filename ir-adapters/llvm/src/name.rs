//! Names as LLVM compares and prints them.

use std::borrow::Cow;
use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

/// A name without sigil or quotes. `%7` and `%"7"` differ; `%a`, `%"a"` and `%"\61"` do not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Name<'a> {
    /// Reads a name that has no sigil or colon.
    #[inline]
    pub(crate) fn bare(written: &'a str) -> Self {
        match written.as_bytes() {
            [b'"', inner @ .., b'"'] => Self::Text(unescape(inner)),
            bytes @ [b'0'..=b'9', ..] => {
                written.parse().map_or(Self::Text(bytes.into()), Self::Number)
            }
            bytes => Self::Text(bytes.into()),
        }
    }

    /// Reads a name that starts with a sigil.
    #[inline]
    pub(crate) fn after_sigil(written: &'a str) -> Self {
        Self::bare(written.get(1..).unwrap_or_default())
    }

    /// Whether this is `""` or nothing at all, which both ask for the next number.
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Text(bytes) if bytes.is_empty())
    }

    pub(crate) fn into_owned(self) -> Name<'static> {
        match self {
            Self::Number(number) => Name::Number(number),
            Self::Text(bytes) => Name::Text(bytes.into_owned().into()),
        }
    }

    /// The name as LLVM prints it, if that is in quotes.
    pub(crate) fn quoted(&self) -> Option<String> {
        matches!(self, Self::Text(bytes) if needs_quotes(bytes)).then(|| self.to_string())
    }

    /// The name for people, with U+FFFD for bytes that are not UTF-8.
    pub(crate) fn decoded(self) -> Cow<'a, str> {
        match self {
            Self::Number(number) => number.to_string().into(),
            Self::Text(Cow::Borrowed(bytes)) => String::from_utf8_lossy(bytes),
            Self::Text(Cow::Owned(bytes)) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }
}

/// Prints the name as LLVM does, but for the sigil.
impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = match self {
            Self::Number(number) => return number.fmt(f),
            Self::Text(bytes) => bytes,
        };
        let quote = if needs_quotes(bytes) { "\"" } else { "" };
        f.write_str(quote)?;
        for &byte in bytes.iter() {
            match byte {
                b'\\' => f.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_str(quote)
    }
}

/// The number with these one to nine `digits`. This is several times as quick as `parse`.
#[inline]
pub(crate) fn short_number(digits: &[u8]) -> Option<u32> {
    let add =
        |sum: u32, digit: &u8| digit.is_ascii_digit().then(|| 10 * sum + u32::from(digit - b'0'));
    if (1..=9).contains(&digits.len()) { digits.iter().try_fold(0, add) } else { None }
}

fn needs_quotes(name: &[u8]) -> bool {
    name.first().is_none_or(u8::is_ascii_digit)
        || !name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(byte))
}

fn unescape(mut rest: &[u8]) -> Cow<'_, [u8]> {
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (digit(high), digit(low)) {
                (Some(high), Some(low)) => (high << 4 | low, 3),
                _ => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The local names of one function.
pub(crate) struct Scope<'a, T> {
    /// Indexed by number, since compilers number nearly everything and leave no gaps.
    numbered: Vec<Option<T>>,
    /// Numbers from here up are hashed, so that `%4000000000` costs no memory.
    dense_limit: usize,
    others: FxHashMap<Name<'a>, Option<T>>,
    next_number: u32,
}

impl<'a, T: Copy> Scope<'a, T> {
    pub(crate) fn for_text_of(length: usize) -> Self {
        let others = FxHashMap::default();
        Self { numbered: Vec::new(), dense_limit: length / 4, others, next_number: 0 }
    }

    /// The name that a definition gets: the next number if it was written without one.
    #[inline]
    pub(crate) fn complete(&mut self, written: Name<'a>) -> Name<'a> {
        let name = if written.is_empty() { Name::Number(self.next_number) } else { written };
        if let Name::Number(number) = name {
            self.next_number = self.next_number.max(number.saturating_add(1));
        }
        name
    }

    #[inline]
    pub(crate) fn get(&self, name: &Name<'a>) -> Option<T> {
        match *name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                *self.numbered.get(number as usize)?
            }
            _ => *self.others.get(name)?,
        }
    }

    #[inline]
    pub(crate) fn entry(&mut self, name: Name<'a>) -> &mut Option<T> {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                let index = number as usize;
                if index >= self.numbered.len() {
                    self.numbered.resize(index * 2 + 64, None);
                }
                &mut self.numbered[index]
            }
            _ => self.others.entry(name).or_default(),
        }
    }
}
