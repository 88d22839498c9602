//! Compiler analyses written from their definitions, with proptest strategies and checkers.

pub mod poison;
pub mod ssa;
