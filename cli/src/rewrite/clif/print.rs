//! The text of a function that has changed.
//!
//! Only the blocks come from Cranelift's printer. In a signature it would name the host's calling
//! convention, and in a preamble leave out the dynamic types and fill gaps with unreadable entries.

use std::collections::HashMap;

use cranelift_codegen::ir::{Function, GlobalValueData};
use cranelift_codegen::isa::CallConv;
use meetpoint_text::{Edits, Span};

use super::parts::Parts;

/// The text of `after`, unless it is the same function as `before`, which lies at `parts`. A new
/// signature does not name the `implied` calling convention.
pub fn changed(
    text: &str,
    parts: &Parts,
    before: &Function,
    after: &Function,
    implied: Option<CallConv>,
) -> Option<String> {
    let printed = after.to_string();
    if printed == before.to_string() {
        return None;
    }
    let head = text[..parts.body].trim_end_matches([' ', '\t']);
    let mut tail = String::from(if head.ends_with('\n') { "" } else { "\n" });
    let mut edits = Edits::new();

    let name_of = |span: Span| text[span.range()].split(|c: char| !c.is_alphanumeric()).next();
    let declared: HashMap<_, _> = parts.declarations.iter().map(|&it| (name_of(it), it)).collect();
    for (slot, data) in after.sized_stack_slots.iter() {
        if before.sized_stack_slots.get(slot) != Some(data) {
            match declared.get(&Some(&*slot.to_string())) {
                Some(&span) => edits.replace(span, &format!("{slot} = {data}")),
                None => tail += &format!("    {slot} = {data}\n"),
            }
        }
    }
    tail.extend(imports(before, after, implied).map(|line| format!("    {line}\n")));
    // A constant that was written in its instruction is printed by name.
    for (constant, data) in after.dfg.constants.iter() {
        if !declared.contains_key(&Some(&*constant.to_string())) {
            tail += &format!("    {constant} = {data}\n");
        }
    }

    tail += &blocks(&printed, after);
    let comments = parts.comments.iter().map(|comment| text[comment.range()].trim_end());
    tail.extend(comments.filter(|it| is_directive(it)).flat_map(|it| ["    ", it, "\n"]));
    tail.push('}');
    if text[parts.whole.range()].contains("\r\n") {
        tail = tail.replace('\n', "\r\n");
    }
    edits.replace(Span::new(head.len(), parts.whole.end()), &tail);
    let mut out = String::new();
    edits.apply(text, parts.whole, &mut out);
    Some(out)
}

/// The declarations that inlined code has brought, other than of slots and constants.
fn imports(
    before: &Function,
    after: &Function,
    implied: Option<CallConv>,
) -> impl Iterator<Item = String> {
    let (old, new, names) = (&before.dfg, &after.dfg, Some(&after.params));
    let regions = new.alias_regions.iter().skip(old.alias_regions.len());
    let regions = regions.map(|(id, it)| format!("{id} = {} \"{}\"", it.user_id, it.description));
    let globals =
        after.global_values.iter().skip(before.global_values.len()).map(move |(id, it)| {
            let line = format!("{id} = {it}");
            let GlobalValueData::Symbol { name, .. } = it else { return line };
            // Cranelift prints the place of a name like `u0:1` in a table, which the text lacks.
            line.replace(&name.display(None).to_string(), &name.display(names).to_string())
        });
    let suffix = implied.map(|it| format!(" {it}")).unwrap_or_default();
    let signatures = new.signatures.iter().skip(old.signatures.len()).map(move |(id, it)| {
        let line = format!("{id} = {it}");
        line.strip_suffix(&suffix).unwrap_or(&line).to_owned()
    });
    let functions = new.ext_funcs.iter().skip(old.ext_funcs.len());
    let functions = functions.map(move |(id, it)| format!("{id} = {}", it.display(names)));
    regions.chain(globals).chain(signatures).chain(functions)
}

/// The lines of the blocks in `printed`, with dynamic types spelled as the reader takes them.
fn blocks(printed: &str, function: &Function) -> String {
    let lines = printed.split_inclusive('\n').take_while(|&line| line != "}\n");
    let mut blocks: String = lines.skip_while(|it| !it.trim_start().starts_with("block")).collect();
    let types = function.dfg.dynamic_types.iter();
    // The last of each type is declared, where an earlier one may only fill a gap in the numbers.
    let names: HashMap<_, _> =
        types.filter_map(|(name, data)| Some((data.concrete()?, name))).collect();
    for (ty, name) in names {
        blocks = blocks.replace(&format!(".{ty}"), &format!(".{name}"));
    }
    blocks
}

/// Whether Cranelift's test runner, or the filecheck in it, acts on `comment`.
fn is_directive(comment: &str) -> bool {
    let words = comment.trim_start_matches([' ', '\t', ';']);
    let first = words.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
    let checks = ["check:", "sameln:", "nextln:", "unordered:", "not:", "regex:"];
    matches!(first, Some("run" | "print")) || checks.iter().any(|check| words.contains(check))
}
