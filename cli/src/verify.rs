//! `meetpoint verify`: one line for each breach of SSA form.

use std::io::Write;

use meetpoint::code;
use meetpoint_text::{Position, Span};

use crate::arguments::Files;
use crate::failure::Stop;
use crate::input::{Listing, with_code};
use crate::names::{Shown, counted};
use crate::output::Output;
use crate::{Status, batch};

pub fn run(files: &Files) -> Result<Status, Stop> {
    let (mut output, mut fault_count) = (Output::open(None)?, 0);
    let status = batch::run(
        files,
        |_, function| {
            Ok(with_code!(&function.body()?, |listing| faults(listing, &function.name())))
        },
        |source, functions| {
            let function_count = functions.len();
            let mut faults: Vec<_> = functions.into_iter().flatten().collect();
            faults.sort_by_key(|(span, _)| span.start());
            fault_count += faults.len();
            let (mut offset, mut position) = (0, Position { line: 1, column: 1 });
            for (span, message) in &faults {
                // Counting on from the last fault keeps many faults linear.
                let step = Position::of(&source.text[offset..], span.start() - offset);
                let column =
                    if step.line == 1 { position.column + step.column - 1 } else { step.column };
                (offset, position) =
                    (span.start(), Position { line: position.line + step.line - 1, column });
                writeln!(output, "{}:{position}: {message}", source.name)?;
            }
            let (functions, faults) =
                (counted(function_count, "function"), counted(faults.len(), "fault"));
            writeln!(output, "{}: {faults} in {functions}", source.name)?;
            Ok(output.flush()?)
        },
    );
    let found = if fault_count > 0 { Status::Faults } else { Status::Success };
    match status {
        // Faults are faults even if nobody reads to the end of the list.
        Err(Stop::ClosedPipe) => Ok(found),
        status => Ok(status?.max(found)),
    }
}

fn faults<L: Listing>(listing: &L, function: &str) -> Vec<(Span, String)> {
    let describe = |fault: code::Fault<_, _, _>| {
        let span = fault
            .inst
            .map_or_else(|| listing.span_of_block(fault.block), |inst| listing.span_of_inst(inst));
        let block_name = |block| Shown(&listing.name_of_block(block)).to_string();
        let cause = fault.describe(block_name, |value| listing.name_of_value(value));
        (span, format!("in {}: {cause}", Shown(function)))
    };
    code::verify(&listing.code()).into_iter().map(describe).collect()
}
