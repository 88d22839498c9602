//! Reads plain graphs in the form that `--format json` prints.

use std::collections::HashSet;

use meetpoint_text::Span;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Outline;
use crate::failure::Failure;

/// The version of the JSON form, which is both printed and read.
pub const VERSION: u32 = 1;

// Values stay raw until they are checked, so that an error can point at the one at fault.
#[derive(Deserialize)]
#[serde(expecting = "an object with `functions`")]
struct File<'a> {
    #[serde(borrow)]
    version: Option<&'a RawValue>,
    functions: Vec<Function<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `name`, `blocks` and `successors`")]
struct Function<'a> {
    #[serde(borrow)]
    name: &'a RawValue,
    blocks: Vec<&'a RawValue>,
    successors: Vec<Vec<&'a RawValue>>,
    /// What we print has this key, and may repeat a name: LLVM's `%1` and `%"1"` are both `1`.
    file: Option<IgnoredAny>,
}

pub fn parse(text: &str) -> Result<Vec<Outline<'static>>, Failure> {
    let file: File = serde_json::from_str(text).map_err(|error| syntax_failure(text, &error))?;
    if let Some(version) = file.version.filter(|version| version.get().parse() != Ok(VERSION)) {
        return Err(fault(
            text,
            version,
            format!("this Meetpoint reads only version {VERSION} of the JSON form"),
        ));
    }
    file.functions.iter().map(|function| outline(text, function)).collect()
}

fn outline(text: &str, function: &Function) -> Result<Outline<'static>, Failure> {
    let string = |value: &RawValue| {
        serde_json::from_str::<String>(value.get())
            .map_err(|_| fault(text, value, "a name must be a string".into()))
    };
    let (name, count, lists) =
        (string(function.name)?, function.blocks.len(), function.successors.len());
    if count == 0 {
        return Err(fault(text, function.name, format!("function `{name}` has no blocks")));
    }
    if lists != count {
        let message =
            format!("function `{name}` has {count} blocks but {lists} lists of successors");
        return Err(fault(text, function.name, message));
    }
    let index = |value: &&RawValue| {
        let message =
            || format!("unknown block: a successor must be an index from 0 to {}", count - 1);
        value
            .get()
            .parse()
            .ok()
            .filter(|&index| index < count)
            .ok_or_else(|| fault(text, value, message()))
    };
    let (mut outline, mut seen) = (Outline::new(name), HashSet::new());
    for (&block, successors) in function.blocks.iter().zip(&function.successors) {
        let name = string(block)?;
        if function.file.is_none() && !seen.insert(name.clone()) {
            return Err(fault(text, block, format!("duplicate block `{name}`")));
        }
        outline.push_block(name, successors.iter().map(index).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(outline)
}

fn fault(text: &str, value: &RawValue, message: String) -> Failure {
    let start = value.get().as_ptr().addr() - text.as_ptr().addr();
    Failure::new(message).at(Span::new(start, start + value.get().len()))
}

fn syntax_failure(text: &str, error: &serde_json::Error) -> Failure {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = (line_start + error.column().saturating_sub(1)).min(text.len());
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    Failure::new(cause).at(Span::new(offset, offset))
}
