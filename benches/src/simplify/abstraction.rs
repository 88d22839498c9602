//! What it costs to share `simplify`: against a pass that is written for one IR.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use meetpoint::edit::{Editor, WriteBack};
use meetpoint_passes::simplify;

use super::by_hand;
use super::ir::Function;
use crate::harness::{Contest, Report, Suite, timed};

const PHASES: [&str; 3] = ["of which reading", "of which `simplify`", "of which writing back"];

/// Does what `Editor::rewrite` does, with one editor for all, and returns the time of each phase.
fn through_editor(functions: &mut [Function]) -> [Duration; 3] {
    let (mut editor, mut times) = (Editor::default(), [Duration::ZERO; 3]);
    for function in functions {
        let start = Instant::now();
        let origins = editor.read(function).expect("it has been read before");
        times[0] += start.elapsed();
        times[1] += timed(|| simplify(&mut editor));
        times[2] += timed(|| {
            if editor.has_changed() {
                let written = editor.written(&origins).expect("the pass keeps SSA form");
                function.write_back(&written).expect("the IR refuses nothing");
            }
        });
    }
    times
}

fn without_editor(functions: &mut [Function]) -> Duration {
    timed(|| functions.iter_mut().for_each(by_hand::simplify))
}

/// How many instructions there are. Reading the functions checks that they are in SSA form.
fn checked_size(functions: &[Function]) -> Result<usize> {
    let mut editor = Editor::default();
    for function in functions {
        editor.read(function).map_err(|refusal| anyhow!("a function is broken: {refusal:?}"))?;
    }
    Ok(functions.iter().map(Function::size).sum())
}

pub fn run(suite: &Suite, editors: &[Editor], report: &mut Report) -> Result<()> {
    let all = &Vec::from_iter(editors.iter().map(Function::convert));
    let (size, mut shared, mut own) = (checked_size(all)?, all.clone(), all.clone());
    through_editor(&mut shared);
    without_editor(&mut own);
    let removed = [size - checked_size(&own)?, size - checked_size(&shared)?];

    let (names, mut contest) = (["By hand", "Meetpoint"], Contest::default());
    contest.add_self_timed(names[0], || without_editor(&mut all.clone()));
    contest.add_self_timed(names[1], || through_editor(&mut all.clone()).iter().sum());
    for (index, phase) in PHASES.into_iter().enumerate() {
        contest.add_self_timed(phase, move || through_editor(&mut all.clone())[index]);
    }
    let results = contest.run(suite.rounds(11));
    report.heading("Abstraction");
    report.text(format!(
        "The same {size} instructions in a small IR with arenas and block parameters. The pass written \
         by hand for it works in place: dominators, one walk that folds, numbers values and folds \
         branches, then dead code and merging. `simplify` does more: it has many more rules, forwards \
         loads, learns from branches, makes selects, bypasses empty blocks, and may walk again."
    ));
    let rows = names.into_iter().chain(PHASES).enumerate().map(|(index, name)| {
        vec![
            name.to_owned(),
            format!("{:.0}", results.nanoseconds_per(name, size)),
            if index == 0 { String::new() } else { results.ratio(name, names[0]).to_string() },
            removed.get(index).map_or(String::new(), usize::to_string),
        ]
    });
    report.table(&["", "ns per instruction", "Over by hand", "Instructions removed"], rows);
    Ok(())
}
