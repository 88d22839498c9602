//! Solves a problem of SSA construction by the chosen method.

use super::problem::{Problem, Step};
use super::simplify::simplify;
use super::web::{Held, Web};
use super::{Method, StandIn, braun, cytron};
use crate::index::{Block, Value};

pub(crate) fn solve(
    problem: &Problem<'_>,
    method: Method,
    stand_in: &dyn Fn(Value) -> StandIn<Block>,
) -> Web {
    solve_within(problem, method, stand_in, usize::MAX).expect("there is no limit")
}

/// Gives up once the phis have more than `limit` inputs.
pub(super) fn solve_within(
    problem: &Problem<'_>,
    method: Method,
    stand_in: &dyn Fn(Value) -> StandIn<Block>,
    limit: usize,
) -> Option<Web> {
    let (mut web, tree) = (Web::new(problem.value_count), problem.flow.dominators());
    for block in problem.flow.blocks().filter(|&block| !tree.is_reachable(block)) {
        for step in &problem.steps[block] {
            if let Step::Read { result, .. } = *step {
                web.reads[result] = Some(Held::Undefined);
            }
        }
    }
    if method != Method::Braun {
        cytron::construct(problem, method, limit, &mut web)?;
    } else if braun::construct(problem, limit, &mut web).is_err() {
        return solve_within(problem, Method::Cytron, stand_in, limit);
    }
    if matches!(method, Method::Cytron | Method::Braun) {
        simplify(&mut web, &problem.flow, stand_in);
    }
    Some(web)
}
