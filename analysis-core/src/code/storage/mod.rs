//! What a back end needs to give values a place: interference, pressure, intervals and slots.
//!
//! # Definition
//!
//! A value *occupies* storage where it is live, and also at the moment that it is written, even if
//! nothing reads it. Time in a block passes in these *positions*:
//!
//! - At the top, the values that are live into the block arrive. Then its parameters and the
//!   results of its leading phis are written, all at once.
//! - Each further instruction reads, and then writes, so a result may take the place of an input
//!   that dies there. An early result is written as the instruction reads. An argument of a branch
//!   is passed on the edge, so it outlasts the writing of the branch's own results.
//!
//! `timeline` turns a block into the positions where values start and stop occupying storage, and
//! the other modules each follow those.

mod folded;
mod interference;
mod intervals;
mod pressure;
mod slots;
mod timeline;

pub use folded::Folded;
pub use intervals::{LiveIntervals, LiveIntervalsOf};
pub use slots::{Slots, SlotsOf};
