//! The analysis on the hard shapes, as they grow to a million blocks.

use meetpoint::code::{Code, InstKind, Operand};
use meetpoint::poison::{Behavior, Model, OperandRole, PoisonInfo, Semantics};
use meetpoint::{Cfg, Dense, Sink};
use meetpoint_reference::{Graph, Shape};

use crate::harness::{Contest, Report, Suite};

pub fn run(suite: &Suite, report: &mut Report) {
    let sizes = suite.growth_sizes();
    let row = |shape: Shape| {
        let graphs = sizes.map(|size| Filled(shape.graph(size)));
        let mut contest = Contest::default();
        for (code, size) in graphs.iter().zip(sizes) {
            contest.add(&size.to_string(), move || PoisonInfo::new(code, Model::Deferred));
        }
        let results = contest.run(suite.rounds(3));
        let time = |(code, size): (&Filled, usize)| {
            format!("{:.0}", results.nanoseconds_per(&size.to_string(), code.0.block_count()))
        };
        [shape.name().to_owned()].into_iter().chain(graphs.iter().zip(sizes).map(time)).collect()
    };
    report.heading("Growth");
    report.text(
        "Nanoseconds per block for `PoisonInfo::new`, which stay level if growth is linear. Each \
         block has a phi, a sum that feeds the phis of its successors, and a branch. The branch \
         tests the entry's sum, however far away that is, and the entry's undef spreads through \
         all the phis.",
    );
    let header = ["Shape".to_owned()].into_iter().chain(sizes.map(|size| format!("{size} blocks")));
    // The order of successors matters little here, and the run is long enough without those shapes.
    let shapes = Shape::ALL.iter().copied().filter(|shape| !shape.name().ends_with("-flipped"));
    report.table(&Vec::from_iter(header), shapes.map(row));
}

/// A graph with three instructions in each block, whose results have the same numbers.
struct Filled(Graph);

const PHI: usize = 0;
const SUM: usize = 1;
const BRANCH: usize = 2;

impl Cfg for Filled {
    type Block = usize;
    type Numbering = Dense<usize>;

    fn entries(&self, out: &mut Sink<usize>) {
        out.extend(self.0.entries());
    }

    fn successors(&self, block: usize, out: &mut Sink<usize>) {
        out.extend(self.0.successors(block));
    }

    fn blocks(&self, out: &mut Sink<usize>) {
        out.extend(self.0.blocks());
    }
}

impl Code for Filled {
    type Inst = usize;
    type InstNumbering = Dense<usize>;
    type Value = usize;
    type ValueNumbering = Dense<usize>;

    fn parameters(&self, _: usize, _: &mut Sink<usize>) {}

    fn instructions(&self, block: usize, out: &mut Sink<usize>) {
        out.extend([PHI, SUM, BRANCH].map(|part| 3 * block + part));
    }

    fn operands(&self, inst: usize, out: &mut Sink<Operand<usize, usize>>) {
        let input = |&from: &usize| Operand::Incoming { from, value: Some(3 * from + SUM) };
        match inst % 3 {
            PHI => out.extend(self.0.predecessors(inst / 3).iter().map(input)),
            SUM => out.push(Operand::Use(inst - 1)),
            _ => return out.push(Operand::Use(SUM)),
        }
        out.push(Operand::Def(inst));
    }

    fn kind(&self, inst: usize) -> InstKind {
        if inst % 3 == PHI { InstKind::Phi } else { InstKind::Plain }
    }
}

impl Semantics for Filled {
    fn behavior(&self, inst: usize, roles: &mut Sink<(usize, OperandRole)>) -> Behavior {
        match (inst / 3, inst % 3) {
            (0, PHI) => Behavior::OPAQUE,
            (_, PHI) => Behavior::PURE,
            (_, SUM) => {
                roles.push((inst - 1, OperandRole::PassesPoison));
                Behavior::PURE
            }
            // The entry's own branch would settle the question at once.
            (0, _) => Behavior::TERMINATOR,
            _ => {
                roles.push((SUM, OperandRole::MustNotBePoison));
                Behavior::TERMINATOR
            }
        }
    }
}
