//! Which accesses may touch the same memory, what has escaped, and memory SSA.
//!
//! All here needs [`Semantics`](crate::meaning::Semantics). The more of its accesses and addresses an
//! IR describes, the further a [`ClobberSearch`] sees.
//!
//! The examples use `Program`, the tiny IR of the `meetpoint-reference` crate, in which a number
//! names both an instruction and its result.

mod aliases;
mod clobbers;
mod escapes;
mod info;
mod place;
mod pointers;
mod ssa;
mod states;

pub(crate) use aliases::{Aliases, Iteration};
pub use clobbers::{ClobberSearch, ClobberSearchOf};
pub use info::{AliasInfo, AliasInfoOf, Separation};
pub use place::Place;
pub use ssa::{MemorySsa, MemorySsaOf, MemoryState};
pub(crate) use states::{State, States};
