//! Decides which variables can be promoted, round by round.
//!
//! A round solves afresh for all the variables promoted so far, using the round before only to
//! see through addresses. So the last round is a whole plan, and an IR is edited once.

use fixedbitset::FixedBitSet;

use super::problem::{Flow, Problem, Step};
use super::web::{Node, Web};
use super::{Access, Method, StandIn};
use crate::code::lists::Lists;

/// A round is needed for each level of pointers to variables. The limit keeps a contrived chain of
/// them from taking quadratic time; what lies beyond it stays in memory.
const MOST_ROUNDS: usize = 64;

/// The variables are the first values.
pub(super) struct Promotion<'a> {
    pub(super) flow: &'a Flow,
    pub(super) accesses: Lists<Access<u32>>,
    pub(super) variable_count: usize,
    pub(super) value_count: usize,
    pub(super) fits: &'a dyn Fn(u32, u32) -> bool,
    pub(super) stand_in: &'a dyn Fn(u32) -> StandIn<u32>,
}

pub(super) struct Round {
    /// By variable.
    pub(super) promoted: FixedBitSet,
    pub(super) web: Web,
}

impl Round {
    /// The variable whose address `node` is, once this round is applied.
    #[inline]
    fn variable_at(&mut self, node: Node) -> Option<u32> {
        match self.web.resolve(node) {
            Node::Value(value) if (value as usize) < self.promoted.len() => Some(value),
            _ => None,
        }
    }

    pub(super) fn promoted_at(&mut self, address: u32) -> Option<u32> {
        self.variable_at(Node::Value(address)).filter(|&variable| self.promoted[variable as usize])
    }
}

impl Promotion<'_> {
    pub(super) fn run(&self, method: Method) -> Round {
        let promoted = FixedBitSet::with_capacity(self.variable_count);
        let mut last = Round { promoted, web: Web::new(self.value_count) };
        let mut promotable = self.promotable(&mut last);
        for _ in 0..MOST_ROUNDS {
            if promotable == last.promoted {
                break;
            }
            let web = self.problem(&mut last, &promotable).solve(method, self.stand_in);
            let mut round = Round { promoted: promotable, web };
            promotable = self.promotable(&mut round);
            // A phi of an address that was folded last time may have been kept this time.
            if !promotable.is_superset(&round.promoted) {
                break;
            }
            last = round;
        }
        last
    }

    /// The variables that could be promoted if `round` were applied.
    fn promotable(&self, round: &mut Round) -> FixedBitSet {
        let mut promotable = FixedBitSet::with_capacity(self.variable_count);
        promotable.insert_range(..);
        let mut forbid = |variable: Option<u32>| {
            variable.into_iter().for_each(|variable| promotable.remove(variable as usize));
        };
        for &access in &self.accesses.items {
            if let Access::Read { address, result: value } | Access::Write { address, value } =
                access
            {
                let variable = round.variable_at(Node::Value(address));
                forbid(variable.filter(|&v| !round.promoted[v as usize] && !(self.fits)(v, value)));
            }
            match access {
                // An address kept in a promoted variable is judged by the uses of its reads.
                Access::Write { address, .. } if round.promoted_at(address).is_some() => {}
                Access::Write { value, .. } | Access::Escape(value) => {
                    forbid(round.variable_at(Node::Value(value)));
                }
                Access::Read { .. } | Access::Unset { .. } => {}
            }
        }
        for phi in round.web.remaining() {
            for place in round.web.input_places(phi) {
                forbid(round.variable_at(round.web.inputs[place]));
            }
        }
        promotable
    }

    fn problem(&self, last: &mut Round, promotable: &FixedBitSet) -> Problem<'_> {
        let mut step = |access| {
            let mut variable_at = |address| {
                last.variable_at(Node::Value(address)).filter(|&v| promotable[v as usize])
            };
            Some(match access {
                Access::Read { address, result } => {
                    Step::Read { variable: variable_at(address)?, result }
                }
                Access::Write { address, value } => {
                    Step::Write { variable: variable_at(address)?, node: Node::Value(value) }
                }
                Access::Unset { address } => {
                    Step::Write { variable: variable_at(address)?, node: Node::Undefined }
                }
                Access::Escape(_) => return None,
            })
        };
        let mut steps = Lists::with_capacity(self.accesses.key_count());
        steps.items.reserve(self.accesses.items.len());
        for block in self.accesses.keys() {
            steps.items.extend(self.accesses[block].iter().filter_map(|&access| step(access)));
            steps.close();
        }
        let Self { flow, variable_count, value_count, .. } = *self;
        Problem { flow, steps, variable_count, value_count }
    }
}
