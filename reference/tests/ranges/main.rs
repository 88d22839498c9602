//! Ranges, induction variables and the passes on loops, against all small numbers and against runs.

mod loops;
mod operations;
#[path = "../running/mod.rs"]
mod running;
