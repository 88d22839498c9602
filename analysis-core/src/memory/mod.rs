//! Which accesses may touch the same memory, and memory SSA.
//!
//! All here needs [`Semantics`](crate::meaning::Semantics). The more of its accesses and addresses an
//! IR describes, the further a [`ClobberSearch`] sees.
//!
//! The examples use `Program`, the tiny IR of the `meetpoint-reference` crate, in which a number
//! names both an instruction and its result.

mod aliases;
mod clobbers;
mod pointers;
mod ssa;
mod states;

pub(crate) use aliases::{Aliases, Trip};
pub use clobbers::{ClobberSearch, ClobberSearchOf};
pub use ssa::{MemorySsa, MemorySsaOf, MemoryState};
pub(crate) use states::{State, States};
