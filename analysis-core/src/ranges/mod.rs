//! Ranges and known bits of integers, at their definitions or at any point.
//!
//! # Definition
//!
//! A [`Range`] holds of a value at a point if, whenever a run comes there, the value is poison or lies in it.
//!
//! # Algorithm
//!
//! One walk of the dominator tree keeps a table of facts, and undoes them as it leaves their scopes, as Go's
//! `prove` does. A branch narrows the ranges of what it compares, and relates the two by a constant
//! difference. A compare is decided by the ranges, or by a short search through such relations.
//!
//! The first walk knows nothing of what comes round a cycle. If there is one, a second walk starts from what
//! the first saw on the back edges, and from the [induction variables](crate::induction).
//!
//! # Complexity
//!
//! Near-linear, since each search has a budget. A query takes O(log n) time.

mod facts;
mod info;
mod known_bits;
mod learning;
mod operations;
mod range;
mod relations;
mod transfer;
mod walk;

pub(crate) use facts::{Facts, View};
pub use info::{Evidence, Ranges, RangesOf};
pub use known_bits::KnownBits;
pub(crate) use operations::{Operation, Operations};
pub use range::Range;
pub(crate) use range::{extremes, less};
pub(crate) use transfer::promises_no_wrap;
