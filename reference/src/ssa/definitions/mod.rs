//! What the analyses of code mean, as searches over paths. They are slow: keep to small programs.

mod form;
mod live_code;
mod paths;
mod placement;
mod storage;
mod webs;

pub use form::{faults, redundant_joins};
pub use live_code::{Needed, needed};
pub use paths::{available_points, is_live, points};
pub use placement::phi_blocks;
pub use storage::{Moment, interference, moments, pressure};
pub use webs::phi_webs;
