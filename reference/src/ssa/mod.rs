//! Liveness and SSA form, from their definitions, on a tiny IR that can be run.
//!
//! To test a pass of your own, draw [`Programs`] with the [`Features`] that your IR has, translate
//! each into your IR and back, and give the result to one of the functions in [`check`].
//!
//! ```
//! use meetpoint::ssa::{Method, construct};
//! use meetpoint_reference::ssa::{Joins, Program, check, programs};
//! use meetpoint_reference::strategies;
//!
//! proptest::proptest!(|(before in programs(strategies::any_kind(8), Program::with_slots))| {
//!     let after = before.promoted(&construct(&before, Method::Braun), Joins::Phis);
//!     check::ssa_form(&after)?;
//!     check::same_behavior(&before, &after)?;
//! });
//! ```

mod apply;
mod by_hand;
pub mod check;
pub mod definitions;
mod describe;
mod editable;
mod features;
mod fill;
mod generate;
mod idle;
mod parts;
mod program;
mod run;
mod shrink;
mod strategy;
mod text;
mod views;
mod write_back;

pub use apply::Joins;
pub use editable::EditableProgram;
pub use features::Features;
pub use generate::programs;
pub use program::{Atom, Block, Inst, Opcode, Program, Target};
pub use run::Trace;
pub use strategy::{ProgramTree, Programs};
pub use text::ParseProgramError;
