//! Time on the hard shapes, up to a million blocks.

use std::time::Duration;

use cranelift_codegen::ir::types;
use meetpoint::BlockOrder;
use meetpoint::code::Analyses;
use meetpoint::ssa::{Method, construct};
use meetpoint::structure::Structure;
use meetpoint::structure::statements::{Statements, Style};
use meetpoint_cranelift::ClifMut;
use meetpoint_passes::make_reducible;
use meetpoint_reference::ssa::Joins;
use meetpoint_reference::{Graph, Shape};

use crate::harness::{self, Report, Suite, memory};
use crate::peers::convert;
use crate::ssa::workloads;

fn shape(name: &str, size: usize) -> Graph {
    Shape::named(name).expect("the shape exists").graph(size)
}

/// The times at the two largest sizes, and how much they grow.
fn row(name: String, [small, large]: [Duration; 2]) -> Vec<String> {
    let [small, large] = [small, large].map(|time| time.as_secs_f64() * 1e3);
    vec![name, format!("{small:.1} / {large:.1}"), format!("{:.1}×", large / small)]
}

pub fn run(suite: &Suite, report: &mut Report) {
    let [_, sizes @ ..] = suite.growth_sizes();
    let mut rows = Vec::new();
    for shape in Shape::ALL {
        let times =
            sizes.map(|size| shape.graph(size)).map(|graph| timed(|| Structure::new(&graph)));
        rows.push(row(format!("Structure, `{}`", shape.name()), times));
    }
    for name in ["switch", "cleanup-ladder", "loop-nest", "irreducible-nest"] {
        let graphs = sizes.map(|size| shape(name, size));
        for (style, word) in [(Style::Labelled, "Labelled"), (Style::Strict, "Strict")] {
            let times = graphs.each_ref().map(|graph| timed(|| Statements::new(graph, style)));
            rows.push(row(format!("{word} statements, `{name}`"), times));
        }
    }
    let functions = sizes.map(|size| convert::cranelift(&shape("irreducible-nest", size)));
    let times = functions.map(|mut function| {
        timed(|| {
            make_reducible(&mut ClifMut::new(&mut function, types::I64))
                .expect("every edge can be split")
        })
    });
    rows.push(row("`make-reducible` on Cranelift, `irreducible-nest`".into(), times));
    for (name, variables, fill) in [
        ("loop-nest", "four", workloads::few_variables as fn(&Graph) -> _),
        ("diamond-chain", "many long-lived", workloads::long_lives),
    ] {
        let times = sizes.map(|size| {
            let slots = fill(&shape(name, size));
            let program = slots.promoted(&construct(&slots, Method::Cytron), Joins::Phis);
            let analyses = Analyses::new(&program);
            let (liveness, order) = (analyses.liveness(), BlockOrder::new(analyses.cycles()));
            [
                timed(|| liveness.pressure(|_| true)),
                timed(|| liveness.intervals(order.blocks().iter().copied())),
                timed(|| analyses.slots(|_| ()).expect("the code is in SSA form")),
            ]
        });
        for (index, step) in ["Pressure", "Intervals", "Slots"].into_iter().enumerate() {
            rows.push(row(
                format!("{step}, `{name}`, {variables} variables"),
                times.map(|it| it[index]),
            ));
        }
    }
    report.heading("Growth");
    report.text(format!(
        "Milliseconds for one run at {sizes:?} blocks. Slots include the verifier and liveness."
    ));
    report.table(&["", "Time", "Growth"], rows);
}

/// Every size pays for fresh pages.
fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    memory::release_free_pages();
    harness::timed(work)
}
