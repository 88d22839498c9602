//! What the tests across crates share.

pub mod csmith;
pub mod mutate;
pub mod tools;
