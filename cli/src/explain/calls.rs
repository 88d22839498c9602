//! The chain of calls behind an effect of a function.

use meetpoint::calls::{self, Cause};

use super::path;
use crate::arguments::Effect;
use crate::failure::Failure;
use crate::input::{Calls, FunctionText};
use crate::names::Shown;

pub fn effect(calls: &Calls, function: FunctionText<'_>, asked: Effect) -> Result<String, Failure> {
    let (effect, yes, no) = match asked {
        Effect::Reads => (calls::Effect::Reads, "may read memory", "reads no memory"),
        Effect::Writes => (
            calls::Effect::Writes,
            "may write memory or have another side effect",
            "writes no memory and has no other side effect",
        ),
        Effect::Unwinds => (calls::Effect::Unwinds, "may unwind", "never unwinds"),
        Effect::MayNotReturn => (calls::Effect::MayNotReturn, "may not return", "always returns"),
    };
    let (graph, name, number) = (&calls.graph, function.shown_name(), calls.number(function)?);
    let Some((chain, cause)) = graph.explain(&calls.summaries, number, effect) else {
        let caveat = match graph.symbol(number).is_exact() {
            true => "",
            false => "\n  Its callers cannot rely on that: another body may run in its place.",
        };
        return Ok(format!("{name} {no}.{caveat}"));
    };
    let last = chain.last().copied().unwrap_or(number);
    let why = match cause {
        Cause::Instruction if graph.calls_unknown(last) => {
            "has an instruction, or a call to an unknown function, that may do so"
        }
        Cause::Instruction => "has an instruction that may do so",
        Cause::Cycle => "has a cycle, which may not end",
        Cause::Recursion => "is recursive",
        _ if !calls.is_defined(last) => "is only declared",
        _ if graph.outline(last).is_none() => "cannot be read",
        _ if !graph.symbol(last).is_exact() => "may be replaced by another body",
        _ => "is called with another type, or by a call that does more than run it",
    };
    if chain.len() == 1 {
        return Ok(format!("{name} {yes}: it {why}."));
    }
    let shown = |&function: &u32| Shown(calls.name(function));
    let chain = path(chain.iter().map(shown));
    Ok(format!(
        "{name} {yes}. These calls lead to the cause:\n  {chain}\n  {} {why}.",
        shown(&last)
    ))
}
