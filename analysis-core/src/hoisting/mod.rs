//! The plan that hoists all that is invariant out of a function's cycles.

mod nest_planner;
mod plan;

pub use plan::{Hoist, HoistPlan, HoistPlanOf, Landing, Preheaders};
