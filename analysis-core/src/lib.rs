//! Dominators, cycles, liveness and SSA for any compiler IR.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod code;
mod graph;
mod id_map;
mod numbering;
pub mod poison;
mod sink;
pub mod ssa;

pub use graph::{Cfg, Edge, Predecessors};
pub use numbering::{Dense, DenseIndex, Hashed, Numbering};
pub use sink::Sink;
