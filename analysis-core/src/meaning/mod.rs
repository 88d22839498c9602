//! What instructions mean: one description, on which every analysis of meaning and every pass draws.
//!
//! An IR implements [`Semantics`], and describes each instruction as an [`Op`] of the *vocabulary*,
//! with its [`Flags`] and operands, or as *opaque*. For the vocabulary the core works out what the
//! instruction may do, where it points, what it equals and what it [folds](fold) to. An opaque
//! instruction has the [`Behavior`] that the IR gives it, and may bring a key, [`Location`]s and a
//! folding of its own.
//!
//! Opaque is always a safe answer, so an adapter can grow one operation at a time.

mod behavior;
mod constant;
mod contents;
mod derived;
mod description;
mod descriptions;
mod flags;
mod fold;
mod footprint;
mod int;
mod op;
mod semantics;
mod tags;
mod types;

pub use behavior::Behavior;
pub use constant::{Constant, Extent, Object, Pointer, Term};
pub use contents::Contents;
pub(crate) use derived::{Operands, constant_offset, derive};
pub use description::{Access, Description, Field, Folding, Location, Unwinding};
pub(crate) use description::{Detail, Head, callee_named_by};
pub(crate) use descriptions::Descriptions;
pub use flags::Flags;
pub(crate) use fold::overflows;
pub use fold::{fold, taken_slot};
pub(crate) use footprint::{Footprint, UNSPECULATABLE, conflict};
pub use int::Int;
pub use op::{Arithmetic, Op, Predicate, Record};
pub use semantics::{Argument, OperandRole, RegisterAccess, Semantics, described_behavior};
pub use tags::AliasTags;
pub use types::Type;
