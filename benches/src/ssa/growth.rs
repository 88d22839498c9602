//! Both ways into SSA form, liveness and the way out, on shapes of up to a million blocks.

use meetpoint::code::Liveness;
use meetpoint::ssa::{Method, construct, destruct};
use meetpoint_reference::ssa::{Joins, Program};
use meetpoint_reference::{Graph, Shape};

use super::workloads::{self, Script};
use crate::harness::{Report, Suite, memory, timed};

struct Workload {
    shape: &'static str,
    variables: &'static str,
    fill: fn(&Graph) -> Program,
}

const WORKLOADS: [Workload; 6] = [
    Workload::new("diamond-chain", "many short-lived", workloads::short_lives),
    Workload::new("bail-ladder", "four", workloads::few_variables),
    Workload::new("loop-nest", "four", workloads::few_variables),
    Workload::new("irreducible-nest", "four", workloads::few_variables),
    Workload::new("diamond-chain", "many long-lived", workloads::long_lives),
    Workload::new("cleanup-ladder", "many long-lived", workloads::lives_along_a_ladder),
];

const STEPS: [&str; 5] =
    ["Cytron", "Braun", "Builder, with no IR", "Liveness", "Out of SSA, verification included"];

/// Seconds, and peak bytes per block.
type Cost = (f64, usize);

impl Workload {
    const fn new(
        shape: &'static str,
        variables: &'static str,
        fill: fn(&Graph) -> Program,
    ) -> Self {
        Self { shape, variables, fill }
    }

    /// The number of phis, and the cost of each of `STEPS`.
    fn measure(&self, size: usize, rounds: usize) -> (usize, [Cost; 5]) {
        let slots = (self.fill)(&Shape::named(self.shape).expect("the shape exists").graph(size));
        let plan = construct(&slots, Method::Cytron);
        let (ssa, script) = (slots.promoted(&plan, Joins::Phis), Script::new(&slots));
        let costs = [
            cost(size, rounds, || construct(&slots, Method::Cytron)),
            cost(size, rounds, || construct(&slots, Method::Braun)),
            cost(size, rounds, || script.build()),
            cost(size, rounds, || Liveness::new(&ssa)),
            cost(size, rounds, || destruct(&ssa).expect("every edge can be split")),
        ];
        (plan.phis().len(), costs)
    }
}

/// The run that counts memory is also the warm-up.
fn cost<T>(blocks: usize, rounds: usize, work: impl Fn() -> T) -> Cost {
    let peak = memory::measure(&work).1.peak_bytes;
    let mut times: Vec<_> = (0..rounds).map(|_| timed(&work)).collect();
    times.sort_unstable();
    (times[rounds / 2].as_secs_f64(), peak / blocks)
}

pub fn run(suite: &Suite, report: &mut Report) {
    let sizes = suite.growth_sizes();
    let mut tables = STEPS.map(|_| Vec::new());
    for workload in &WORKLOADS {
        eprintln!("  {}, {}", workload.shape, workload.variables);
        let measured = [(sizes[0], 5), (sizes[1], 3), (sizes[2], 1)]
            .map(|(size, rounds)| workload.measure(size, rounds));
        let name = format!("`{}`, {} variables", workload.shape, workload.variables);
        for (step, rows) in tables.iter_mut().enumerate() {
            let [times, growth, memory] = cells(measured.map(|(_, costs)| costs[step]));
            rows.push(vec![name.clone(), measured[2].0.to_string(), times, growth, memory]);
        }
    }
    report.heading("Growth");
    report.text(format!(
        "Milliseconds at {sizes:?} blocks: the median of five runs, of three, and one run. *Growth* is \
         the last time over the one before. *Phis*, the same by either method, and *memory*, the peak \
         heap in bytes per block, are at the largest size. With a long-lived variable for every ten \
         blocks Braun's search would be quadratic, so `construct` and the builder hand over to \
         Cytron's method. On the ladder each of those is written under a frontier of all the labels."
    ));
    for (step, rows) in STEPS.into_iter().zip(tables) {
        report.table(&[step, "Phis", "Time", "Growth", "Memory"], rows);
    }
}

fn cells(costs @ [_, medium, large]: [Cost; 3]) -> [String; 3] {
    let times = costs.map(|(seconds, _)| format!("{:.2}", seconds * 1e3));
    [times.join(" / "), format!("{:.1}×", large.0 / medium.0), large.1.to_string()]
}
