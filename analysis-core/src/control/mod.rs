//! The clients of post-dominators: control dependence, regions, endless code and dead code.

mod dependence;
mod endless;
mod live_code;
mod region_finder;
mod regions;

pub use dependence::ControlDependence;
pub use endless::EndlessCode;
pub use live_code::{InstRole, LiveCode, UnsoundPolicy};
pub use regions::{Region, RegionInfo};
