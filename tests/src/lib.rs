//! What the tests across crates share.

pub mod csmith;
pub mod llvm;
#[cfg(doctest)]
mod manual;
pub mod mutate;
pub mod questions;
pub mod tools;
