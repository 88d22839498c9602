//! Poison, undef and freeze, by running every choice.
//!
//! [`Program`] is a tiny IR with integers of two or three bits. An interpreter runs one on every
//! input, with every choice that undef and freeze leave open, and so decides what an analysis can
//! only approximate. It knows nothing of [`Behavior`](meetpoint::poison::Behavior) or of the rules.
//!
//! ```
//! use meetpoint::poison::Model;
//! use meetpoint_reference::poison::{Move, Program};
//!
//! let code: Program = "b0: v2 = freeze v0; print v2; print v2; return 0".parse()?;
//! let runs = code.explore(Model::Deferred);
//! // The two prints could now differ.
//! assert!(runs.check_move(Move::Duplicate(2)).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod describe;
mod generate;
mod machine;
mod moves;
mod program;
mod repetitive;
mod text;
mod write_back;

pub use check::Runs;
pub use generate::programs;
pub use moves::Move;
pub use program::Program;
pub use text::ParseProgramError;
