//! `--show calls`, as facts and as a picture.

use std::sync::Arc;

use meetpoint::calls::Effect;
use meetpoint::dot::{Drawing, Figure, Picture};
use meetpoint::{Cfg, Dense, Sink};

use super::facts::{CallFacts, Effects};
use crate::arguments::{Analyze, Show};
use crate::failure::{Failure, Stop};
use crate::input::{Calls, FunctionText, Module};
use crate::{Status, batch, names};

pub fn gather<'a>(calls: &'a Calls, function: FunctionText<'_>) -> Result<CallFacts<'a>, Failure> {
    let number = calls.number(function)?;
    let summary = calls.summaries[number as usize];
    Ok(CallFacts {
        callees: calls.callees(number).map(|callee| calls.name(callee)).collect(),
        calls_unknown: calls.graph.calls_unknown(number),
        recursive: calls.graph.is_recursive(number),
        effects: Effects {
            reads: summary.has(Effect::Reads),
            writes: summary.has(Effect::Writes),
            unwinds: summary.has(Effect::Unwinds),
            may_not_return: summary.has(Effect::MayNotReturn),
        },
    })
}

/// Adds the call graph of each file to `drawing`, or its part around each function that is named.
pub fn draw(options: &Analyze, drawing: &mut Drawing) -> Result<Status, Stop> {
    if options.instructions || options.show.iter().any(|&show| show != Show::Calls) {
        let failure = Failure::new("a picture of `calls` shows functions, and not their blocks");
        return Err(failure.help("give `--show calls` alone, without `--instructions`").into());
    }
    let mut files = options.files.clone();
    files.function = options.around.clone().or(files.function);
    let prepare = |module: &Module<'_>| Calls::new(module).map(Arc::new);
    batch::run_prepared(
        &files,
        prepare,
        |calls, _, function| Ok((calls.clone(), calls.number(function)?)),
        |parts| {
            for (source, chosen) in parts {
                let figure = Figure::new(Picture::Cycles).title(format!("{source}: calls"));
                let count = if files.function.is_some() { chosen.len() } else { 1 };
                for (calls, number) in chosen.into_iter().take(count) {
                    let figure = match files.function {
                        Some(_) => figure.clone().around(number, options.radius),
                        None => figure.clone(),
                    };
                    drawing.add(&Drawn(&calls), &figure, |function| label(calls.name(function)));
                }
            }
            Ok(())
        },
    )
}

fn label(name: &str) -> String {
    let demangled = names::demangled(name);
    // A line break would start a note.
    demangled.first().map_or(name, String::as_str).replace('\n', r"\u{a}")
}

/// The functions that are defined, and the others that they call.
struct Drawn<'a>(&'a Calls);

impl Drawn<'_> {
    fn functions(&self) -> impl Iterator<Item = u32> {
        let graph = &self.0.graph;
        let mut is_drawn = Vec::from_iter(graph.functions().map(|it| graph.outline(it).is_some()));
        for callee in graph.functions().flat_map(|function| self.0.callees(function)) {
            is_drawn[callee as usize] = true;
        }
        graph.functions().filter(move |&function| is_drawn[function as usize])
    }
}

impl Cfg for Drawn<'_> {
    type Block = u32;
    type Numbering = Dense<u32>;

    fn entries(&self, out: &mut Sink<u32>) {
        out.extend(self.functions().filter(|&it| self.0.graph.has_unknown_callers(it)));
    }

    fn successors(&self, function: u32, out: &mut Sink<u32>) {
        out.extend(self.0.callees(function));
    }

    fn blocks(&self, out: &mut Sink<u32>) {
        out.extend(self.functions());
    }
}
