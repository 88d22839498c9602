//! Checks claims and moves against every run.

use std::fmt::Debug;

use meetpoint::Edge;
use meetpoint::meaning::Constant;
use meetpoint::poison::{Flaw, Model};

use super::machine::{Claim, Datum, Machine, Outcomes};
use super::program::ARGUMENTS;
use super::{Move, Program};
use crate::{BlockSet, Failure};

/// Every run of a [`Program`] on every input, from [`Program::explore`].
///
/// What counts of a run is how it ends (by returning, trapping, exiting or not at all), its result,
/// its final memory and its first three outputs.
#[derive(Clone, Debug)]
pub struct Runs<'p> {
    program: &'p Program,
    model: Model,
    by_input: Vec<([Datum; ARGUMENTS], Outcomes)>,
}

impl Program {
    /// Runs the program on every input, with every choice. Each argument takes every number, and
    /// under the deferred model also undef, poison, and a value that is undef in its lowest bit.
    ///
    /// The cost is exponential in the number of values that are live at once.
    pub fn explore(&self, model: Model) -> Runs<'_> {
        let undef = Datum::undef(self.bits);
        let mut data: Vec<_> = undef.numbers().map(Datum::number).collect();
        if model != Model::Frozen {
            data.extend([undef, Datum::POISON, Datum(0b1100)]);
        }
        let inputs = data.iter().flat_map(|&a| data.iter().map(move |&b| [a, b]));
        let mut machine = Machine::new(self, model, Claim::Nothing);
        let by_input = inputs.map(|input| (input, machine.run(input))).collect();
        Runs { program: self, model, by_input }
    }
}

impl Runs<'_> {
    /// Whether some input has no run with undefined behaviour. Otherwise every move is safe.
    pub fn is_ever_defined(&self) -> bool {
        self.by_input.iter().any(|(_, outcomes)| !outcomes.has_undefined_behavior)
    }

    /// Checks that none of `values` has `flaw` in any run that is free of undefined behaviour.
    pub fn check_never(&self, flaw: Flaw, values: &[usize]) -> Result<(), Failure> {
        self.check_claim(Claim::Never(flaw, values), &format!("is {flaw}"))
    }

    /// Checks that none of `values` changes while a run free of undefined behaviour stays within
    /// `blocks`.
    pub fn check_invariant(&self, blocks: &BlockSet, values: &[usize]) -> Result<(), Failure> {
        self.check_claim(Claim::Invariant(blocks, values), "changes")
    }

    /// Checks that `change` leaves a valid program, and only narrows what it can do.
    pub fn check_move(&self, change: Move) -> Result<(), Failure> {
        self.check_refinement(self.program.after(change), &change)
    }

    /// Checks that the program only narrows what it can do if each of `values` is replaced by its
    /// constant, the instructions that computed them are removed, and no branch takes a dead edge.
    pub fn check_constants(
        &self,
        values: &[(usize, Constant)],
        dead_edges: &[Edge<usize>],
    ) -> Result<(), Failure> {
        let new = self.program.with_constants(values, dead_edges);
        self.check_refinement(new, &(values, dead_edges))
    }

    /// Checks that `new`, which a pass has made of the program, is valid and only narrows what it can do.
    ///
    /// # Panics
    ///
    /// If `new` has had more than 32 arguments and instructions.
    pub fn check_program(&self, new: &Program) -> Result<(), Failure> {
        assert!(new.insts.len() <= super::program::SLOTS, "the interpreter has no room for\n{new}");
        self.check_refinement(Some(new.clone()).filter(Program::is_valid), new)
    }

    fn check_refinement(&self, new: Option<Program>, change: &dyn Debug) -> Result<(), Failure> {
        let Some(new) = new else {
            return Err(Failure::new(format!("{change:?} breaks SSA form in\n{}", self.program)));
        };
        let mut machine = Machine::new(&new, self.model, Claim::Nothing);
        for (input, allowed) in self.by_input.iter().filter(|run| !run.1.has_undefined_behavior) {
            let found = machine.run(*input);
            let mut unseen = found.defined.difference(&allowed.defined);
            let novel = unseen.find(|new| !allowed.defined.iter().any(|old| new.refines(old)));
            if found.has_undefined_behavior {
                return Err(self.refute(format!("{change:?} adds undefined behaviour"), input));
            } else if let Some(outcome) = novel {
                return Err(self.refute(format!("{change:?} adds {outcome:?}"), input));
            }
        }
        Ok(())
    }

    fn check_claim(&self, claim: Claim<'_>, verb: &str) -> Result<(), Failure> {
        let mut machine = Machine::new(self.program, self.model, claim);
        self.by_input.iter().try_for_each(|(input, _)| {
            let refuted = machine.run(*input).defined.iter().find_map(|outcome| outcome.refuted);
            refuted.map_or(Ok(()), |value| Err(self.refute(format!("v{value} {verb}"), input)))
        })
    }

    fn refute(&self, what: String, input: &[Datum; ARGUMENTS]) -> Failure {
        let [first, second] = input.map(|datum| match datum {
            Datum::POISON => "poison".to_owned(),
            _ => format!("{:?}", datum.numbers().collect::<Vec<_>>()),
        });
        let Self { program, model, .. } = self;
        Failure::new(format!("{what} for v0 = {first}, v1 = {second} ({model:?}) in\n{program}"))
    }
}
