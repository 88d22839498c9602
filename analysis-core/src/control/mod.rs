//! The clients of post-dominators: control dependence, regions and endless code.

mod dependence;
mod endless;
mod region_finder;
mod regions;

pub use dependence::ControlDependence;
pub use endless::EndlessCode;
pub use regions::{Region, RegionInfo};
