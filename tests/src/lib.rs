//! What the tests across crates share.

pub mod csmith;
pub mod mutate;
#[cfg(doctest)]
mod plugging_docs;
pub mod tools;
