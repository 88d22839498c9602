//! The nesting forest of cycles, irreducible ones included, and of natural loops.

mod collapse;
mod forest;
mod info;

pub use info::{Cycle, CycleInfo};
