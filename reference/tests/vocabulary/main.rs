//! The interpreter of the vocabulary against known answers, and the core's folding against it.

mod answers;
mod folding;
mod integers;
