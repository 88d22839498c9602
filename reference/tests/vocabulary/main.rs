//! The interpreter of the vocabulary against known answers, and the core's folding and the passes
//! against it.

mod aliases;
mod answers;
mod folding;
mod integers;
mod passes;
mod planted_bugs;
#[path = "../running/mod.rs"]
mod running;
