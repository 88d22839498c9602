//! The passes on SSA form and the graph, on shapes of up to a million blocks.

use anyhow::{Context, Result};
use meetpoint_passes::{
    dce, from_ssa, lcssa, loop_simplify, simplify_cfg, split_critical_edges, to_ssa,
};
use meetpoint_reference::Shape;
use meetpoint_reference::ssa::{Atom, EditableProgram, Joins, Opcode, Program};

use crate::harness::{Report, Suite, timed};

type Pass = fn(&mut EditableProgram) -> bool;

/// In the order in which they run.
const PASSES: [(&str, Pass); 7] = [
    ("to-ssa", |code| to_ssa(code).expect("a few variables are within the limit")),
    ("loop-simplify", loop_simplify),
    ("split-critical-edges", split_critical_edges),
    ("lcssa", |code| lcssa(code).expect("a few variables are within the limit")),
    ("dce", dce),
    ("simplify-cfg", simplify_cfg),
    ("from-ssa", |code| from_ssa(code).expect("every edge can be split")),
];

const SHAPES: [(&str, Joins); 3] = [
    ("bail-ladder", Joins::Phis),
    ("loop-nest", Joins::Parameters),
    ("irreducible-nest", Joins::Phis),
];

/// The seconds that each pass takes on what the one before left.
fn measure(shape: &Shape, blocks: usize, joins: Joins) -> [f64; 7] {
    // A branch that reads something can be folded, where one that draws from the seed cannot.
    let program = Program::with_slots(&shape.graph(blocks), 2).edited(|blocks| {
        let lasts = blocks.iter_mut().filter_map(|block| block.insts.last_mut());
        lasts
            .filter(|last| last.opcode == Opcode::Branch)
            .for_each(|b| b.inputs.push(Atom::Slot(9)));
    });
    let mut code = EditableProgram::new(program, joins);
    PASSES.map(|(_, pass)| timed(|| pass(&mut code)).as_secs_f64())
}

pub fn run(suite: &Suite, report: &mut Report) -> Result<()> {
    let sizes = suite.growth_sizes();
    report.heading("Growth of the passes");
    report.text(format!(
        "Milliseconds for one run at {sizes:?} blocks, on the reference's IR, which each pass reads \
         and writes back. Each pass takes what the one before left. *Growth* is the last time over the one \
         before."
    ));
    for (name, joins) in SHAPES {
        eprintln!("  {name}");
        let shape = Shape::named(name).context("a shape is missing")?;
        let times = sizes.map(|blocks| measure(&shape, blocks, joins));
        let rows = PASSES.iter().enumerate().map(|(index, (pass, _))| {
            let own = times.map(|all| all[index]);
            let cells = own.map(|seconds| format!("{:.1}", seconds * 1e3)).join(" / ");
            vec![format!("`{pass}`"), cells, format!("{:.1}×", own[2] / own[1])]
        });
        report.table(&[&format!("`{name}`, with {joins:?}"), "Time", "Growth"], rows);
    }
    Ok(())
}
