//! Names as users type them, and as they are shown.

use std::fmt;

use crate::failure::Failure;

const SUGGESTIONS: usize = 5;

/// A name from a file, in quotes if it could be mistaken for anything else, and with nothing that a
/// terminal would act on.
pub struct Shown<'a>(pub &'a str);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_odd = |c: char| c.is_whitespace() || c.is_control() || matches!(c, ',' | '"');
        if self.0.is_empty() || self.0.contains(is_odd) {
            write!(f, "{:?}", self.0)
        } else {
            f.write_str(self.0)
        }
    }
}

/// The forms in which a Rust or C++ symbol might be typed, shortest first.
pub fn demangled(symbol: &str) -> Vec<String> {
    let mut forms = Vec::new();
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        forms.extend([format!("{rust:#}"), rust.to_string()]);
    } else if let Some(cpp) =
        symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten()
    {
        let options = cpp_demangle::DemangleOptions::new;
        let variants =
            [options().no_return_type().no_params(), options().no_return_type(), options()];
        forms.extend(variants.iter().filter_map(|options| cpp.demangle(options).ok()));
    }
    forms
}

/// `typed` as it is, and without the sigil and quotes that the IR puts around a name.
pub fn spellings(typed: &str) -> [&str; 2] {
    let bare = typed.strip_prefix(['@', '%', '.']).unwrap_or(typed);
    [typed, bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(bare)]
}

/// The error for a name that is none of `known`, with the nearest of those.
pub fn unknown(
    kind: &str,
    typed: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
) -> Failure {
    let wanted = spellings(typed)[1].to_lowercase();
    let mut scored: Vec<(f64, String)> = Vec::new();
    for name in known {
        let lower = spellings(name.as_ref())[1].to_lowercase();
        let bonus = if lower.contains(&wanted) { 1.0 } else { 0.0 };
        scored.push((bonus + strsim::jaro_winkler(&wanted, &lower), name.as_ref().to_owned()));
    }
    let failure = Failure::new(format!("no {kind} is called `{typed}`"));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup();
    // Where there are only a few names and none is near, any of them may be meant.
    let is_near = |score: f64| score > 0.75;
    let lists_all = scored.len() <= SUGGESTIONS && !scored.iter().any(|(score, _)| is_near(*score));
    let near = scored.iter().take(SUGGESTIONS).filter(|(score, _)| lists_all || is_near(*score));
    let near: Vec<_> = near.map(|(_, name)| format!("`{name}`")).collect();
    if near.is_empty() {
        failure
    } else {
        failure.help(format!("did you mean {}?", near.join(" or ")))
    }
}

/// "1 block", "2 blocks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
