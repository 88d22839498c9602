//! Induction variables and trip counts.
//!
//! # Definition
//!
//! A value of a natural loop is an *induction variable* if in iteration `k`, counted from 0, it is
//! `start + k * step`, where neither changes in the loop. The sum wraps at the value's width. It is *basic*
//! if it is a join of the header, and otherwise *derived*. Integers and pointers both count.
//!
//! A *count* is of the back edges that are taken between entering the loop and leaving it by an edge. That
//! is one less than the runs of the header. A run may stop earlier, in a call or a trap.
//!
//! # Algorithm
//!
//! The input of each join of a header is followed back to that join, and one pass derives the rest. An exit
//! has a count if every iteration tests it, by comparing an induction variable with an invariant. With
//! constants, that is solved in the manner of Euclid's algorithm, however often the counter wraps.
//! Otherwise [ranges](crate::ranges) must show that the counter cannot pass its limit.
//!
//! # Complexity
//!
//! Near-linear, however deeply loops nest.

mod congruence;
mod counts;
mod finder;
mod linear;
mod loops;
mod variables;

pub(crate) use finder::{Counter, counters};
pub use linear::Linear;
pub use loops::{Exit, ExitTest, Loop, LoopOf, Obstacle, Variable};
